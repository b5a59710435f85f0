#include "train/facts/fact_job.h"

#include "base/parallel.h"

#include <math.h>
#include <string.h>

/* Mispredicts and misses are rare, so their losses are small unless they are given weight. */
static const float mark_weights[MARK_COUNT] = {
    [MARK_TAKEN] = 0.6F,     [MARK_MISPREDICTS] = 2, [MARK_L1_MISSES] = 1, [MARK_L2_MISSES] = 1,
    [MARK_L3_MISSES] = 0.5F, [MARK_TRIPS] = 0.3F,    [MARK_RUNS] = 0.08F};
static const LossWeights loss_weights = {.flag = 1, .places = 1};

static size_t sample_cost(void *context, size_t index)
{
    const FactJob *job = context;
    return job->samples.items[index]->input.node_count;
}

/* A large function has many marks, and counts for the square root of that. */
static float learn_sample(void *context, Arena *scratch, const float *weights, float *gradients,
                          size_t index, float scale, Random *random)
{
    const FactJob *job = context;
    const FactSample *sample = job->samples.items[index];
    size_t count = sample->marks ? sample->input.node_count * MARK_COUNT : 0;
    MarkTarget *marks = ARENA_NEW(scratch, MarkTarget, count);
    float each = 1 / sqrtf((float)sample->input.node_count);
    for (size_t i = 0; i < count; i++)
        marks[i] = (MarkTarget){sample->marks[i].value,
                                sample->marks[i].weight * mark_weights[i % MARK_COUNT] * each};
    return ggnn_learn(
        scratch, &job->member.shape, weights, gradients, &sample->input,
        &(Objective){&sample->target, loss_weights, scale * sample->weight, count ? marks : NULL},
        job->noise, random);
}

/* ---- Scores ---- */

/* A fact is scored only where it is known this well. */
static const float least_weight = 0.5F;

typedef struct {
    double cases, targets, loss;
} MarkSums;

typedef struct {
    MarkSums marks[MARK_COUNT];
    double right_ways;
} SampleSums;

typedef struct {
    const FactNetworks *networks;
    const FactSampleRefs *samples;
    Arena *scratch; /* one a worker */
    SampleSums *sums;
} FactScoring;

/* For a rate, the cross-entropy less the label's own entropy; for a logarithm, the distance. */
static double excess_loss(FactMark kind, float output, float target)
{
    if (kind >= LOGISTIC_MARKS)
        return fabsf(output - target);
    double entropy =
        target > 0 && target < 1 ? -target * logf(target) - (1 - target) * log1pf(-target) : 0;
    return objective_mark_loss(output, target, true, &(float){0}) - entropy;
}

static void score_sample(void *context, size_t item, int worker)
{
    const FactScoring *scoring = context;
    const FactSample *sample = scoring->samples->items[item];
    if (!sample->marks)
        return;
    arena_reset(&scoring->scratch[worker]);
    const float *outputs =
        fact_networks_run(&scoring->scratch[worker], scoring->networks, &sample->input).marks;
    SampleSums *sums = &scoring->sums[item];
    for (size_t i = 0; i < sample->input.node_count * MARK_COUNT; i++) {
        FactMark kind = (FactMark)(i % MARK_COUNT);
        MarkTarget target = sample->marks[i];
        if (target.weight < least_weight)
            continue;
        sums->marks[kind].cases++;
        sums->marks[kind].targets += target.value;
        sums->marks[kind].loss += excess_loss(kind, outputs[i], target.value);
        sums->right_ways += kind == MARK_TAKEN && (outputs[i] > 0) == (target.value > 0.5F);
    }
}

float fact_mark_output(FactMark kind, double target)
{
    const double least = 1e-6;
    return (float)(kind < LOGISTIC_MARKS ? log((target + least) / (1 - target + least)) : target);
}

static double constant_loss(const FactSampleRefs *samples, FactMark kind, double mean)
{
    float output = fact_mark_output(kind, mean);
    double loss = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const FactSample *sample = samples->items[i];
        for (size_t node = 0; sample->marks && node < sample->input.node_count; node++) {
            MarkTarget target = sample->marks[node * MARK_COUNT + kind];
            loss += target.weight < least_weight ? 0 : excess_loss(kind, output, target.value);
        }
    }
    return loss;
}

FactScores fact_scores(const FactNetworks *networks, const FactSampleRefs *samples, int threads)
{
#define X(constant, key) key,
    static const char *const keys[] = {FACT_MARKS(X)};
#undef X
    _Static_assert(MARK_COUNT == (int)SCORED_FACTS, "every fact is scored");
    Arena arena = {0};
    FactScoring scoring = {networks, samples, ARENA_NEW(&arena, Arena, (size_t)threads),
                           ARENA_NEW(&arena, SampleSums, samples->count)};
    parallel_for(samples->count, threads, score_sample, &scoring);
    FactScores scores = {0};
    for (FactMark kind = 0; kind < MARK_COUNT; kind++) {
        MarkSums all = {0};
        for (const SampleSums *sums = scoring.sums; sums < scoring.sums + samples->count; sums++) {
            all = (MarkSums){all.cases + sums->marks[kind].cases,
                             all.targets + sums->marks[kind].targets,
                             all.loss + sums->marks[kind].loss};
            scores.right_ways += kind == MARK_TAKEN ? sums->right_ways : 0;
        }
        double cases = fmax(all.cases, 1);
        scores.of[kind] = (FactScore){keys[kind], (size_t)all.cases, all.loss / cases,
                                      constant_loss(samples, kind, all.targets / cases) / cases};
    }
    scores.right_ways /= fmax((double)scores.of[MARK_TAKEN].cases, 1);
    for (int i = 0; i < threads; i++)
        arena_free(&scoring.scratch[i]);
    arena_free(&arena);
    return scores;
}

static double validate(void *context, const float *weights)
{
    const FactJob *job = context;
    FactNetworks member = job->member;
    member.weights = (float *)weights;
    FactScores scores = fact_scores(&member, &job->validation, job->threads);
    double loss = 0, facts = 0;
    for (FactMark kind = 0; kind < MARK_COUNT; kind++) {
        const FactScore *score = &scores.of[kind];
        facts += score->constant_loss > 0;
        loss += score->constant_loss > 0 ? score->loss / score->constant_loss : 0;
    }
    return -loss / fmax(facts, 1);
}

static bool report(void *context, const FitStatus *status, bool validated)
{
    const FactJob *job = context;
    return !job->report || job->report(job->owner, status, validated);
}

FitTask fact_job_task(FactJob *job)
{
    return (FitTask){.weight_count = ggnn_weight_count(&job->member.shape),
                     .example_count = job->samples.count,
                     .context = job,
                     .cost = sample_cost,
                     .learn = learn_sample,
                     .validate = job->validation.count > 0 ? validate : NULL,
                     .report = report,
                     .threads = job->threads};
}
