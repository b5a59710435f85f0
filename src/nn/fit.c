/* Every random choice is drawn from the seed and the position in the run, so a checkpoint needs
 * only the blocks of floats and the status. Each thread has a lane with gradients of its own, and
 * examples are assigned to lanes by cost, not to whichever is free, so that sums keep their order.
 */
#include "nn/fit.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "nn/kernels.h"
#include "nn/optimizer.h"
#include "nn/weight_file.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CHECKPOINT_KIND "checkpoint"
static const double longest_gradient = 1;

/* A checkpoint is a weight file with these blocks, in order: the current weights, AdamW's two
 * moments, the weights' moving average, and the best weights so far. */
enum { CURRENT, MEAN, SQUARE, AVERAGE, BEST, BLOCK_COUNT };

typedef struct {
    size_t example, cost, lane;
} Assignment;

typedef struct {
    Arena scratch;
    float *gradients;
    size_t load;
    double loss;
} Lane;

typedef struct {
    const FitTask *task;
    const FitSettings *settings;
    FitStatus *status;
    float *blocks[BLOCK_COUNT]; /* one allocation */
    Lane *lanes;
    size_t *order, ordered_epoch;
    size_t step_size, steps_per_epoch;
    size_t seen; /* examples since the last validation */
    /* The current batch: */
    Assignment *batch;
    size_t batch_size;
    float scale;
} Fit;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* ---- Checkpoints ---- */

static bool save_checkpoint(const Fit *fit, Error *error)
{
    const FitStatus *status = fit->status;
    WeightFile file = {json_pack("{ss ss sI sf sf si}", "kind", CHECKPOINT_KIND, "identity",
                                 fit->task->identity, "step", (json_int_t)status->step,
                                 "best_score", status->best_score, "best_epoch", status->best_epoch,
                                 "stale", status->stale),
                       fit->blocks[0], BLOCK_COUNT * fit->task->weight_count};
    bool ok = weight_file_write(fit->task->checkpoint, &file, error);
    json_decref(file.description);
    return ok;
}

static bool load_checkpoint(Arena *arena, Fit *fit, Error *error)
{
    const FitTask *task = fit->task;
    FitStatus *status = fit->status;
    WeightFile file;
    if (!weight_file_read(arena, task->checkpoint, CHECKPOINT_KIND, &file, error))
        return false;
    const char *identity;
    json_int_t step;
    bool ours = json_unpack(file.description, "{ss sI sF sF si}", "identity", &identity, "step",
                            &step, "best_score", &status->best_score, "best_epoch",
                            &status->best_epoch, "stale", &status->stale) == 0 &&
                (strcmp(identity, task->identity) == 0 ||
                 (task->released_identity && strcmp(identity, task->released_identity) == 0)) &&
                file.count == BLOCK_COUNT * task->weight_count;
    json_decref(file.description);
    if (!ours) {
        error_at(error, task->checkpoint, 0, "a checkpoint of other data or other settings");
        return error_hint(error, "repeat the command that made it, or delete it to start again");
    }
    status->step = (size_t)step;
    memcpy(fit->blocks[0], file.values, file.count * sizeof *file.values);
    return true;
}

/* ---- One step ---- */

static void shuffle_for(Fit *fit, size_t epoch)
{
    for (size_t i = 0; i < fit->task->example_count; i++)
        fit->order[i] = i;
    Random random = random_stream((uint64_t)fit->settings->seed, ~epoch);
    random_shuffle(&random, fit->order, fit->task->example_count);
    fit->ordered_epoch = epoch;
}

static int by_falling_cost(const void *left, const void *right)
{
    const Assignment *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->example > b->example) - (a->example < b->example);
}

static void deal_batch(Fit *fit, const size_t *examples, size_t count)
{
    const FitTask *task = fit->task;
    fit->batch_size = count;
    for (size_t i = 0; i < count; i++)
        fit->batch[i] = (Assignment){examples[i], task->cost(task->context, examples[i])};
    qsort(fit->batch, count, sizeof *fit->batch, by_falling_cost);
    for (int lane = 0; lane < task->threads; lane++)
        fit->lanes[lane].load = 0;
    for (Assignment *next = fit->batch; next < fit->batch + count; next++) {
        for (int lane = 1; lane < task->threads; lane++)
            if (fit->lanes[lane].load < fit->lanes[next->lane].load)
                next->lane = (size_t)lane;
        fit->lanes[next->lane].load += next->cost;
    }
}

static void run_lane(void *context, size_t index, int worker)
{
    (void)worker;
    const Fit *fit = context;
    const FitTask *task = fit->task;
    Lane *lane = &fit->lanes[index];
    for (const Assignment *next = fit->batch; next < fit->batch + fit->batch_size; next++) {
        if (next->lane != index)
            continue;
        Random random = random_stream((uint64_t)fit->settings->seed,
                                      fit->ordered_epoch * task->example_count + next->example);
        arena_reset(&lane->scratch);
        lane->loss += task->learn(task->context, &lane->scratch, fit->blocks[CURRENT],
                                  lane->gradients, next->example, fit->scale, &random);
    }
}

/* Returns the gradient of the mean loss over the examples of the next step. */
static float *gather_gradients(Fit *fit)
{
    const FitTask *task = fit->task;
    size_t epoch = fit->status->step / fit->steps_per_epoch, batch = (size_t)fit->settings->batch;
    if (epoch != fit->ordered_epoch)
        shuffle_for(fit, epoch);
    size_t first = fit->status->step % fit->steps_per_epoch * fit->step_size;
    size_t end = smaller(first + fit->step_size, task->example_count);
    fit->scale = 1 / (float)(end - first);
    fit->seen += end - first;

    for (int lane = 0; lane < task->threads; lane++)
        memset(fit->lanes[lane].gradients, 0, task->weight_count * sizeof(float));
    for (; first < end; first += batch) {
        deal_batch(fit, fit->order + first, smaller(batch, end - first));
        parallel_for((size_t)task->threads, task->threads, run_lane, fit);
    }
    for (int lane = 1; lane < task->threads; lane++)
        add_scaled(fit->lanes[0].gradients, fit->lanes[lane].gradients, 1, task->weight_count);
    return fit->lanes[0].gradients;
}

static void update_average(const Fit *fit)
{
    /* Early on the mean forgets faster, or the initial weights would linger in it. */
    double step = (double)fit->status->step;
    float pull = (float)(1 - fmin(fit->settings->averaging, step / (step + 9)));
    float *average = fit->blocks[AVERAGE];
    const float *current = fit->blocks[CURRENT];
    for (size_t i = 0; i < fit->task->weight_count; i++)
        average[i] += pull * (current[i] - average[i]);
}

static bool take_step(Fit *fit, Error *error)
{
    FitStatus *status = fit->status;
    size_t count = fit->task->weight_count;
    float *gradients = gather_gradients(fit);
    if (!isfinite(clip_gradients(gradients, count, longest_gradient))) {
        error_set(error, "training diverged at step %zu", status->step + 1);
        return error_hint(error, "lower the learning rate");
    }
    status->step++;
    status->epoch = (double)status->step / (double)fit->steps_per_epoch;
    int stages = fit->settings->stages;
    double rate = fit->settings->learning_rate *
                  (stages > 0 ? schedule_in_stages(status->step, status->total_steps, stages)
                              : schedule_fraction(status->step, status->total_steps));
    adamw_step(fit->blocks[CURRENT], gradients,
               &(Moments){fit->blocks[MEAN], fit->blocks[SQUARE], count}, status->step, rate,
               fit->settings->weight_decay);
    update_average(fit);
    return true;
}

/* ---- The run ---- */

static void validate(Fit *fit)
{
    const FitTask *task = fit->task;
    FitStatus *status = fit->status;
    status->loss = 0;
    for (int lane = 0; lane < task->threads; lane++) {
        status->loss += fit->lanes[lane].loss / (double)fit->seen;
        fit->lanes[lane].loss = 0;
    }
    fit->seen = 0;
    status->score =
        task->validate ? task->validate(task->context, fit->blocks[AVERAGE]) : status->epoch;
    status->stale++;
    if (status->best_epoch == 0 || status->score > status->best_score) {
        status->best_score = status->score;
        status->best_epoch = status->epoch;
        status->stale = 0;
        memcpy(fit->blocks[BEST], fit->blocks[AVERAGE], task->weight_count * sizeof(float));
    }
}

bool fit_is_over(const FitStatus *status, const FitSettings *settings)
{
    return status->step >= status->total_steps || status->stale >= settings->patience;
}

static bool run_steps(Fit *fit, Error *error)
{
    const FitTask *task = fit->task;
    const FitStatus *status = fit->status;
    while (!fit_is_over(status, fit->settings)) {
        if (!take_step(fit, error))
            return false;
        size_t within = status->step % fit->steps_per_epoch;
        bool due = within == 0 || within == fit->steps_per_epoch / 2;
        if (due)
            validate(fit);
        if (due && task->checkpoint && !save_checkpoint(fit, error))
            return false;
        if (task->report && !task->report(task->context, status, due) && due)
            break;
    }
    return true;
}

bool fit_run(const FitTask *task, const FitSettings *settings, float *weights, FitStatus *status,
             Error *error)
{
    assert(task->example_count > 0 && task->threads > 0);
    Arena arena = {0};
    size_t count = task->weight_count;
    Fit fit = {task, settings, status, .ordered_epoch = SIZE_MAX};
    fit.step_size = (size_t)settings->batch * (size_t)settings->accumulation;
    fit.steps_per_epoch = (task->example_count + fit.step_size - 1) / fit.step_size;
    *status = (FitStatus){.total_steps = fit.steps_per_epoch * (size_t)settings->epochs};
    fit.order = ARENA_NEW(&arena, size_t, task->example_count);
    fit.batch = ARENA_NEW(&arena, Assignment, (size_t)settings->batch);
    fit.lanes = ARENA_NEW(&arena, Lane, (size_t)task->threads);
    for (int lane = 0; lane < task->threads; lane++)
        fit.lanes[lane].gradients = ARENA_NEW(&arena, float, count);
    fit.blocks[0] = ARENA_NEW(&arena, float, (BLOCK_COUNT * count));
    for (int block = 1; block < BLOCK_COUNT; block++)
        fit.blocks[block] = fit.blocks[block - 1] + count;
    memcpy(fit.blocks[CURRENT], weights, count * sizeof *weights);
    memcpy(fit.blocks[AVERAGE], weights, count * sizeof *weights);

    bool resumes = task->checkpoint && file_exists(task->checkpoint);
    bool ok = (!resumes || load_checkpoint(&arena, &fit, error)) && run_steps(&fit, error);
    if (ok)
        memcpy(weights, fit.blocks[BEST], count * sizeof *weights);
    for (int lane = 0; lane < task->threads; lane++)
        arena_free(&fit.lanes[lane].scratch);
    arena_free(&arena);
    return ok;
}
