#include "train/forecast/samples.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

/* A label's lines are a target only if the graph's lines have this much of the function's slots. */
static const double least_coverage = 0.5;

static const float *keep(Arena *arena, const float *values, size_t count)
{
    return memcpy(ARENA_NEW(arena, float, count), values, count * sizeof *values);
}

static const float *make_places(Arena *arena, const GgnnInput *input, const Prediction *prediction)
{
    float(*places)[SHARE_COUNT] = arena_alloc(arena, input->groups.count, sizeof *places);
    for (size_t node = 0; node < input->node_count; node++)
        if (input->groups.of_node[node] < prediction->line_count)
            memcpy(places[input->groups.of_node[node]],
                   prediction->lines[input->groups.of_node[node]], sizeof *places);
    float *all = *places, total = 0;
    for (size_t i = 0; i < input->groups.count * SHARE_COUNT; i++)
        total += all[i];
    for (size_t i = 0; total > 0 && i < input->groups.count * SHARE_COUNT; i++)
        all[i] /= total;
    return total >= least_coverage ? all : NULL;
}

static Target make_target(Arena *arena, const GgnnInput *input, const Prediction *prediction)
{
    Target target = {.flag = keep(arena, (float[]){prediction->cost, 1 - prediction->cost}, 2)};
    bool has_shares = false;
    for (Share share = 0; share < SHARE_COUNT; share++)
        has_shares |= prediction->shares[share] > 0;
    if (!has_shares)
        return target;
    target.classes = keep(arena, prediction->shares, SHARE_COUNT);
    target.bins = memcpy(arena_alloc(arena, 1, sizeof prediction->bins), prediction->bins,
                         sizeof prediction->bins);
    target.places = make_places(arena, input, prediction);
    return target;
}

void training_samples_add(Arena *arena, TrainingSamples *samples, const Model *model, Basis basis,
                          const Example *example, const Prediction *const targets[LEVEL_COUNT],
                          double weight)
{
    Arena scratch = {0};
    size_t before = samples->count;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        FunctionGraphs graphs = example_graphs(example, level);
        if (!targets[level] || (basis == BASIS_COMPILED ? !graphs.line_graph : !graphs.graph))
            continue;
        if (basis == BASIS_COMPILED || samples->count == before)
            LIST_PUSH(arena, samples,
                      (TrainingSample){forecast_input(arena, &scratch, model, basis, &graphs),
                                       .weight = (float)weight});
        TrainingSample *sample = &samples->items[samples->count - 1];
        sample->targets[level] = make_target(arena, &sample->input, targets[level]);
        if (!graphs.graph) /* C++ has no idle examples, so all of it would seem hot */
            sample->targets[level].flag = NULL;
    }
    arena_free(&scratch);
}

void training_samples_add_labelled(Arena *arena, TrainingSamples *samples, const Model *model,
                                   Basis basis, const Example *example, double weight)
{
    Arena scratch = {0};
    Prediction predictions[LEVEL_COUNT];
    const Prediction *targets[LEVEL_COUNT] = {0};
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        predictions[level] = example_target(&scratch, example, level);
        if (example_has_label(example, level) || example_is_idle(example))
            targets[level] = &predictions[level];
    }
    training_samples_add(arena, samples, model, basis, example, targets, weight);
    arena_free(&scratch);
}

/* ---- What the fitting loop calls ---- */

static size_t sample_cost(void *context, size_t index)
{
    const TrainingJob *job = context;
    return job->samples.items[index].input.node_count;
}

static float learn_sample(void *context, Arena *scratch, const float *weights, float *gradients,
                          size_t index, float scale, Random *random)
{
    const TrainingJob *job = context;
    const TrainingSample *sample = &job->samples.items[index];
    return ggnn_learn(scratch, job->shape, weights, gradients, &sample->input,
                      &(Objective){sample->targets, job->loss_weights, scale * sample->weight},
                      job->noise, random);
}

typedef struct {
    const TrainingJob *job;
    const float *weights;
    Arena *scratch; /* one a worker */
    double *errors, *counts;
} ValidationPass;

static void validate_sample(void *context, size_t item, int worker)
{
    const ValidationPass *pass = context;
    const GgnnShape *shape = pass->job->shape;
    const TrainingSample *sample = &pass->job->validation.items[item];
    arena_reset(&pass->scratch[worker]);
    const float *outputs =
        ggnn_predict(&pass->scratch[worker], shape, pass->weights, &sample->input).outputs;
    for (Level level = 0; level < LEVEL_COUNT;
         level++, outputs += readout_head_size(shape->readout))
        for (Share share = 0; sample->targets[level].classes && share < SHARE_COUNT; share++) {
            pass->errors[item] += fabsf(outputs[share] - sample->targets[level].classes[share]);
            pass->counts[item]++;
        }
}

static double validate(void *context, const float *weights)
{
    const TrainingJob *job = context;
    Arena arena = {0};
    size_t count = job->validation.count;
    ValidationPass pass = {job, weights, ARENA_NEW(&arena, Arena, (size_t)job->threads),
                           ARENA_NEW(&arena, double, count), ARENA_NEW(&arena, double, count)};
    parallel_for(count, job->threads, validate_sample, &pass);
    double error = 0, shares = 0;
    for (size_t i = 0; i < count; i++) {
        error += pass.errors[i];
        shares += pass.counts[i];
    }
    for (int i = 0; i < job->threads; i++)
        arena_free(&pass.scratch[i]);
    arena_free(&arena);
    return -error / shares;
}

static bool report(void *context, const FitStatus *status, bool validated)
{
    const TrainingJob *job = context;
    return !job->report || job->report(job->owner, status, validated);
}

FitTask training_job_task(TrainingJob *job)
{
    return (FitTask){.weight_count = ggnn_weight_count(job->shape),
                     .example_count = job->samples.count,
                     .context = job,
                     .cost = sample_cost,
                     .learn = learn_sample,
                     .validate = job->validation.count > 0 ? validate : NULL,
                     .report = report,
                     .threads = job->threads};
}
