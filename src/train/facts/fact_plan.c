/* The programs are dealt into as many folds as there are members, and each member learns from all
 * but its own. So every program has one member to which it is a stranger. */
#include "train/facts/fact_plan.h"

#include "base/progress.h"

#include <math.h>

/* Validation runs twice an epoch, and a part of it is enough to choose by. */
enum { VALIDATED_ONE_IN = 3 };
enum { USUAL_SAMPLES = 300 }; /* of a program */

static Side side_of(const TrainRequest *request, const Recipe *recipe)
{
    return request->split == SPLIT_RANDOM ? SIDE_TRAIN : recipe_side(recipe);
}

/* Code that the validation side has a copy of is not learned from. */
static FactJob plan_member(Arena *arena, const TrainRequest *request, const FactSamples *samples,
                           int member)
{
    FactJob job = {.noise = request->settings.facts.noise, .threads = request->threads};
    const FactSample *end = samples->items + samples->count;
    Map validated = {0};
    for (const FactSample *sample = samples->items; sample < end; sample++) {
        if (side_of(request, sample->recipe) != SIDE_VALIDATION)
            continue;
        map_slot(arena, &validated, &sample->code, sizeof sample->code, 0);
        if ((sample - samples->items) % VALIDATED_ONE_IN == 0)
            LIST_PUSH(arena, &job.validation, sample);
    }
    for (const FactSample *sample = samples->items; sample < end; sample++)
        if (side_of(request, sample->recipe) == SIDE_TRAIN &&
            recipe_fold(sample->recipe, request->settings.facts.members) != member &&
            !map_find(&validated, &sample->code, sizeof sample->code, NULL))
            LIST_PUSH(arena, &job.samples, sample);
    return job;
}

/* A program's functions share their data and their author, so many of them teach less than as many
 * of different programs. Each program's samples are in a row. */
static void weigh_programs(const TrainSettings *settings, FactSamples *samples)
{
    for (size_t first = 0, end = 0; first < samples->count; first = end) {
        const Recipe *recipe = samples->items[first].recipe;
        while (end < samples->count && samples->items[end].recipe == recipe)
            end++;
        double weight = recipe->ours
                            ? settings->fact_own_weight
                            : pow(USUAL_SAMPLES / ((double)(end - first) + USUAL_SAMPLES / 2.0),
                                  settings->balance);
        for (size_t i = first; i < end; i++)
            samples->items[i].weight = (float)weight;
    }
}

/* Each mark starts as the best constant. */
static void start_at_means(const FactJob *job)
{
    double weights[MARK_COUNT] = {0}, sums[MARK_COUNT] = {0};
    for (size_t i = 0; i < job->samples.count; i++) {
        const FactSample *sample = job->samples.items[i];
        for (size_t j = 0; sample->marks && j < sample->input.node_count * MARK_COUNT; j++) {
            weights[j % MARK_COUNT] += sample->marks[j].weight;
            sums[j % MARK_COUNT] += sample->marks[j].weight * sample->marks[j].value;
        }
    }
    float *biases = ggnn_mark_biases(&job->member.shape, job->member.weights);
    for (FactMark kind = 0; kind < MARK_COUNT; kind++)
        biases[kind] = fact_mark_output(kind, sums[kind] / fmax(weights[kind], 1));
}

bool fact_plan(Arena *arena, Arena *scratch, const TrainRequest *request, const Dataset *dataset,
               FactNetworks *facts, FactJob **jobs, Error *error)
{
    const BasisSettings *settings = &request->settings.facts;
    RecipeRefs recipes = {0};
    for (const Recipe *recipe = dataset->recipes.items;
         settings->members > 0 && recipe < dataset->recipes.items + dataset->recipes.count;
         recipe++)
        if (side_of(request, recipe) != SIDE_TEST && dataset_has_code(dataset, recipe))
            LIST_PUSH(scratch, &recipes, recipe);
    FactSamples samples;
    if (!fact_samples_read(scratch, &request->folders, &recipes, request->threads, &samples, error))
        return false;
    weigh_programs(&request->settings, &samples);

    *facts = (FactNetworks){settings->architecture, fact_graph_shape(&settings->architecture),
                            settings->members};
    facts->weights = ARENA_NEW(arena, float, fact_networks_size(facts));
    *jobs = ARENA_NEW(scratch, FactJob, (size_t)facts->members);
    Random random = {(uint64_t)request->settings.fit.seed};
    for (int member = 0; member < facts->members; member++) {
        FactJob *job = &(*jobs)[member];
        *job = plan_member(scratch, request, &samples, member);
        job->member = fact_networks_member(facts, member);
        ggnn_initialize(&facts->shape, job->member.weights, &random);
        start_at_means(job);
        if (job->samples.count > 0)
            continue;
        if (recipes.count > 0)
            progress_note("too few programs have fact labels, so the model will predict no facts");
        *facts = (FactNetworks){0};
    }
    return true;
}
