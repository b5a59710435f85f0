#include "train/forecast/samples.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

/* Lines teach nothing unless the graph has this much of the function's slots. */
static const double least_placed = 0.5;

static const float *keep(Arena *arena, const float *values, size_t count)
{
    return memcpy(ARENA_NEW(arena, float, count), values, count * sizeof *values);
}

static const float *make_places(Arena *arena, const GgnnInput *input, const Belief *belief)
{
    float(*places)[SHARE_COUNT] = arena_alloc(arena, input->groups.count, sizeof *places);
    for (size_t node = 0; node < input->node_count; node++)
        if (input->groups.of_node[node] < belief->line_count)
            memcpy(places[input->groups.of_node[node]], belief->lines[input->groups.of_node[node]],
                   sizeof *places);
    float *all = *places, total = 0;
    for (size_t i = 0; i < input->groups.count * SHARE_COUNT; i++)
        total += all[i];
    for (size_t i = 0; total > 0 && i < input->groups.count * SHARE_COUNT; i++)
        all[i] /= total;
    return total >= least_placed ? all : NULL;
}

static Target make_target(Arena *arena, const GgnnInput *input, const Belief *belief)
{
    Target target = {.flag = keep(arena, (float[]){belief->cost, 1 - belief->cost}, 2)};
    bool has_shares = false;
    for (Share share = 0; share < SHARE_COUNT; share++)
        has_shares |= belief->shares[share] > 0;
    if (!has_shares)
        return target;
    target.classes = keep(arena, belief->shares, SHARE_COUNT);
    target.bins =
        memcpy(arena_alloc(arena, 1, sizeof belief->bins), belief->bins, sizeof belief->bins);
    target.places = make_places(arena, input, belief);
    return target;
}

void lessons_add(Arena *arena, TrainingSamples *lessons, const Model *model, Basis basis,
                 const Example *example, const Belief *const taught[LEVEL_COUNT], double weight)
{
    Arena scratch = {0};
    size_t before = lessons->count;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        Subject subject = example_subject(example, level);
        if (!taught[level] || (basis == BASIS_COMPILED && !subject.sketch))
            continue;
        if (basis == BASIS_COMPILED || lessons->count == before)
            LIST_PUSH(arena, lessons,
                      (TrainingSample){forecast_input(arena, &scratch, model, basis, &subject),
                                       .weight = (float)weight});
        TrainingSample *lesson = &lessons->items[lessons->count - 1];
        lesson->targets[level] = make_target(arena, &lesson->input, taught[level]);
    }
    arena_free(&scratch);
}

void lessons_add_labelled(Arena *arena, TrainingSamples *lessons, const Model *model, Basis basis,
                          const Example *example, double weight)
{
    Arena scratch = {0};
    Belief beliefs[LEVEL_COUNT];
    const Belief *taught[LEVEL_COUNT] = {0};
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        beliefs[level] = example_belief(&scratch, example, level);
        if (example_has_label(example, level) || example_is_idle(example))
            taught[level] = &beliefs[level];
    }
    lessons_add(arena, lessons, model, basis, example, taught, weight);
    arena_free(&scratch);
}

/* ---- What the fitting loop calls ---- */

static size_t lesson_cost(void *context, size_t index)
{
    const Course *course = context;
    return course->lessons.items[index].input.node_count;
}

static float learn_lesson(void *context, Arena *scratch, const float *weights, float *gradients,
                          size_t index, float scale, Random *random)
{
    const Course *course = context;
    const TrainingSample *lesson = &course->lessons.items[index];
    return ggnn_learn(scratch, course->shape, weights, gradients, &lesson->input,
                      &(Objective){lesson->targets, course->emphasis, scale * lesson->weight},
                      course->noise, random);
}

typedef struct {
    const Course *course;
    const float *weights;
    Arena *scratch; /* one a worker */
    double *misses, *counts;
} Check;

static void check_lesson(void *context, size_t item, int worker)
{
    const Check *check = context;
    const GgnnShape *shape = check->course->shape;
    const TrainingSample *lesson = &check->course->checks.items[item];
    arena_reset(&check->scratch[worker]);
    const float *outputs =
        ggnn_predict(&check->scratch[worker], shape, check->weights, &lesson->input).outputs;
    for (Level level = 0; level < LEVEL_COUNT;
         level++, outputs += readout_head_size(shape->readout))
        for (Share share = 0; lesson->targets[level].classes && share < SHARE_COUNT; share++) {
            check->misses[item] += fabsf(outputs[share] - lesson->targets[level].classes[share]);
            check->counts[item]++;
        }
}

static double validate(void *context, const float *weights)
{
    const Course *course = context;
    Arena arena = {0};
    size_t count = course->checks.count;
    Check check = {course, weights, ARENA_NEW(&arena, Arena, (size_t)course->threads),
                   ARENA_NEW(&arena, double, count), ARENA_NEW(&arena, double, count)};
    parallel_for(count, course->threads, check_lesson, &check);
    double miss = 0, shares = 0;
    for (size_t i = 0; i < count; i++) {
        miss += check.misses[i];
        shares += check.counts[i];
    }
    for (int i = 0; i < course->threads; i++)
        arena_free(&check.scratch[i]);
    arena_free(&arena);
    return -miss / shares;
}

static bool report(void *context, const FitStatus *status, bool validated)
{
    const Course *course = context;
    return !course->report || course->report(course->owner, status, validated);
}

FitTask course_task(Course *course)
{
    return (FitTask){.weight_count = ggnn_weight_count(course->shape),
                     .example_count = course->lessons.count,
                     .context = course,
                     .cost = lesson_cost,
                     .learn = learn_lesson,
                     .validate = course->checks.count > 0 ? validate : NULL,
                     .report = report,
                     .threads = course->threads};
}
