/* What matters is which of a program's builds is fastest, so errors that they share count less than
 * errors in their differences. The loss is nearly an absolute error, since a few gains are huge. */
#include "train/flags/advisor_fit.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/statistics.h"
#include "nn/fit.h"
#include "nn/kernels.h"
#include "train/flags/speedup_metrics.h"

#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { ERROR_FOLDS = 4, FEWEST_ERRORS = 10, BATCH = 32, STEPS = 400 };
static const double loss_smoothing = 0.05, difference_weight = 2, l2_penalty = 6e-3,
                    learning_rate = 0.02;
static const double refit_penalty = 1.5; /* divided by the programs; for 250 it is `l2_penalty` */

/* ---- Samples ---- */

bool advisor_needs(const char *set, size_t blocks)
{
    bool needs = strcmp(set, BASELINE_SET) == 0 ||
                 (blocks < LARGE_BLOCKS && strcmp(set, CLANG_CANDIDATE) == 0);
    for (unsigned mode = 0; mode < ADVISOR_MODES && blocks < LARGE_BLOCKS; mode++)
        for (size_t i = 0; i < CANDIDATES; i++)
            needs = needs || strcmp(set, space_candidate(mode, i)) == 0;
    return needs;
}

typedef struct {
    const FlagDataset *data;
    const Cpu *cpu;
    AdvisorSample *samples;
    Arena *arenas; /* for each worker */
    atomic_bool failed;
    Error *error;
} SampleBuild;

static bool add_comparisons(Arena *arena, const TimedProgram *program, const Cpu *cpu,
                            LoopSurvey *baseline, AdvisorSample *sample, Error *error)
{
    bool ok = true;
    for (size_t set = 1; ok && set < program->sets->count; set++) {
        if (!program->paths[set])
            continue;
        LoopSurvey candidate;
        ok = loop_survey_take(program->paths[set], cpu, &candidate, error);
        if (ok) {
            LIST_PUSH(
                arena, &sample->comparisons,
                build_features_compare(arena, baseline, &candidate, program->sets->items[set]));
            LIST_PUSH(arena, &sample->gains, program_gain(program, set, RUNS_ALL));
        }
        loop_survey_free(&candidate);
    }
    return ok;
}

static void make_sample(void *context, size_t item, int worker)
{
    SampleBuild *build = context;
    const TimedProgram *program = &build->data->programs.items[item];
    progress_status("%s: loops", program->name);
    LoopSurvey baseline = {0};
    Error error;
    bool ok = (program->paths[0] || error_set(&error, "%s has no build at -O2", program->name)) &&
              loop_survey_take(program->paths[0], build->cpu, &baseline, &error) &&
              add_comparisons(&build->arenas[worker], program, build->cpu, &baseline,
                              &build->samples[item], &error);
    loop_survey_free(&baseline);
    if (!ok && !atomic_exchange(&build->failed, true))
        *build->error = error;
}

const AdvisorSample *advisor_samples_make(Arena *arena, const FlagDataset *data, const Cpu *cpu,
                                          int threads, Error *error)
{
    SampleBuild build = {data, cpu, ARENA_NEW(arena, AdvisorSample, data->programs.count),
                         ARENA_NEW(arena, Arena, (size_t)threads), .error = error};
    parallel_for(data->programs.count, threads, make_sample, &build);
    progress_clear();
    for (int i = 0; i < threads; i++)
        arena_adopt(arena, &build.arenas[i]);
    return build.failed ? NULL : build.samples;
}

static size_t find_set(const AdvisorSample *sample, const char *set)
{
    size_t i = 0;
    while (i < sample->comparisons.count && strcmp(sample->comparisons.items[i].set, set) != 0)
        i++;
    return i;
}

const BuildFeatures *advisor_sample_find(const AdvisorSample *sample, const char *set)
{
    size_t place = find_set(sample, set);
    return place < sample->comparisons.count ? &sample->comparisons.items[place] : NULL;
}

size_t advisor_sample_candidates(const AdvisorSample *sample, unsigned mode,
                                 BuildFeatures candidates[MOST_BUILDS])
{
    size_t count = 0;
    for (size_t i = 0; i < CANDIDATES; i++) {
        size_t place = find_set(sample, space_candidate(mode, i));
        if (place < sample->comparisons.count)
            candidates[count++] = sample->comparisons.items[place];
    }
    return count;
}

/* ---- The networks ---- */

typedef struct {
    LIST(const AdvisorSample *) samples;
    GainWeights anchor; /* the L2 penalty is on the distance from this */
    double penalty;
} GainTraining;

static double softened(double error)
{
    return sqrt(error * error + loss_smoothing * loss_smoothing);
}

static double slope(double error)
{
    return error / softened(error);
}

static size_t cost_of(void *context, size_t example)
{
    return ((const GainTraining *)context)->samples.items[example]->comparisons.count;
}

/* The baseline is one of the builds, with no error. */
static float learn(void *context, Arena *scratch, const float *values, float *gradients,
                   size_t example, float scale, Random *random)
{
    (void)random;
    const GainTraining *training = context;
    const AdvisorSample *sample = training->samples.items[example];
    const GainWeights *weights = (const GainWeights *)values;
    size_t count = sample->comparisons.count;
    double *errors = ARENA_NEW(scratch, double, count), builds = 1, shared = 0;
    for (size_t i = 0; i < count; i++) {
        const BuildFeatures *comparison = &sample->comparisons.items[i];
        errors[i] = comparison->is_same
                        ? NAN
                        : gain_net_forward(weights, comparison) - sample->gains.items[i];
        builds += !isnan(errors[i]);
        shared += isnan(errors[i]) ? 0 : errors[i];
    }
    shared /= builds;
    double loss = difference_weight * softened(shared), mean_slope = slope(-shared) / builds;
    for (size_t i = 0; i < count; i++)
        mean_slope += isnan(errors[i]) ? 0 : slope(errors[i] - shared) / builds;
    for (size_t i = 0; i < count; i++) {
        if (isnan(errors[i]))
            continue;
        loss += softened(errors[i]) + difference_weight * softened(errors[i] - shared);
        double derror =
            slope(errors[i]) + difference_weight * (slope(errors[i] - shared) - mean_slope);
        gain_net_backward((GainWeights *)gradients, weights, &sample->comparisons.items[i],
                          errors[i] + sample->gains.items[i], scale * derror / builds);
    }
    add_scaled(gradients, values, scale * (float)training->penalty, GAIN_WEIGHT_COUNT);
    add_scaled(gradients, (const float *)&training->anchor, -scale * (float)training->penalty,
               GAIN_WEIGHT_COUNT);
    return (float)(loss / builds);
}

static bool fit_network(GainTraining *training, int seed, double rate, GainWeights *weights,
                        Error *error)
{
    size_t count = training->samples.count;
    FitTask task = {GAIN_WEIGHT_COUNT, count, training, cost_of, learn, .threads = 1};
    FitSettings settings = {.epochs = (int)(STEPS / ceil((double)count / BATCH)) + 1,
                            .batch = BATCH,
                            .accumulation = 1,
                            .patience = INT_MAX,
                            .seed = seed,
                            .learning_rate = rate};
    FitStatus status;
    return fit_run(&task, &settings, (float *)weights, &status, error);
}

static bool fit_networks(const FlagDataset *data, const AdvisorSample *samples, const bool *trains,
                         Advisor *advisor, Error *error)
{
    Arena scratch = {0};
    GainTraining training = {.penalty = l2_penalty};
    for (size_t i = 0; i < data->programs.count; i++)
        if (trains[i] && samples[i].comparisons.count > 0)
            LIST_PUSH(&scratch, &training.samples, &samples[i]);
    bool ok = training.samples.count > 0 ||
              error_set(error, "too few families of programs to learn from");
    for (int i = 0; ok && i < ADVISOR_NETWORKS; i++) {
        GainWeights *weights = &advisor->weights.networks[i];
        gain_net_initialize(weights, &(Random){(uint64_t)i});
        ok = fit_network(&training, i, learning_rate, weights, error);
    }
    arena_free(&scratch);
    return ok;
}

bool advisor_refit(Advisor *advisor, const AdvisorSample *samples, size_t count, Error *error)
{
    Arena scratch = {0};
    GainTraining training = {0};
    for (size_t i = 0; i < count; i++)
        if (samples[i].comparisons.count > 0)
            LIST_PUSH(&scratch, &training.samples, &samples[i]);
    bool ok = true;
    for (int i = 0; ok && training.samples.count > 0 && i < ADVISOR_NETWORKS; i++) {
        training.anchor = advisor->weights.networks[i];
        training.penalty = refit_penalty / (double)training.samples.count;
        ok = fit_network(&training, i, learning_rate / 4, &advisor->weights.networks[i], error);
    }
    arena_free(&scratch);
    return ok;
}

/* ---- Their errors ---- */

typedef LIST(double) ErrorList;

/* Only the best-rated candidate counts, since its predicted gain is biased upwards. */
static void add_errors(Arena *arena, const Advisor *advisor, const AdvisorSample *sample,
                       ErrorList *errors)
{
    for (unsigned mode = 0; mode < ADVISOR_MODES; mode++) {
        BuildFeatures candidates[MOST_BUILDS];
        size_t count = advisor_sample_candidates(sample, mode, candidates);
        const BuildFeatures *best = NULL;
        for (const BuildFeatures *next = candidates; next < candidates + count; next++)
            if (!next->is_same &&
                (!best || advisor_gain(advisor, next) > advisor_gain(advisor, best)))
                best = next;
        double timed = best ? sample->gains.items[find_set(sample, best->set)] : NAN;
        if (!best || isnan(timed))
            continue;
        double gain = advisor_gain(advisor, best);
        LIST_PUSH(arena, errors, (timed - gain) / advisor_spread(gain));
    }
}

static void find_quantiles(ErrorList *values, float *quantiles)
{
    for (int i = 0; i < ERROR_QUANTILES && values->count > 0; i++)
        quantiles[i] =
            (float)quantile(values->items, values->count, (i + 1.0) / (ERROR_QUANTILES + 1));
}

static void find_usual_gains(Arena *scratch, const FlagDataset *data, const bool *trains,
                             unsigned mode, Advisor *advisor)
{
    ErrorList gains = {0};
    for (size_t i = 0; i < data->programs.count; i++) {
        const TimedProgram *program = &data->programs.items[i];
        size_t set = program_set(program, advisor->fixed_sets[mode][DOMAIN_APPLICATIONS]);
        double gain = program_gain(program, set, RUNS_ALL);
        if (trains[i] && program->domain == DOMAIN_APPLICATIONS)
            LIST_PUSH(scratch, &gains, isnan(gain) ? 0 : gain);
    }
    find_quantiles(&gains, advisor->weights.usual_gains[mode]);
}

static bool find_errors(Arena *scratch, const FlagDataset *data, const AdvisorSample *samples,
                        const bool *trains, Advisor *advisor, Error *error)
{
    size_t count = data->programs.count;
    const int *folds = flag_dataset_folds(scratch, data, ERROR_FOLDS);
    bool *others = ARENA_NEW(scratch, bool, count);
    ErrorList errors = {0};
    for (int fold = 0; fold < ERROR_FOLDS; fold++) {
        for (size_t i = 0; i < count; i++)
            others[i] = trains[i] && folds[i] != fold;
        if (!fit_networks(data, samples, others, advisor, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (trains[i] && !others[i])
                add_errors(scratch, advisor, &samples[i], &errors);
    }
    find_quantiles(&errors, advisor->weights.errors);
    return errors.count >= FEWEST_ERRORS ||
           error_set(error, "too few small programs to estimate the advisor's error");
}

bool advisor_fit(Arena *arena, const FlagDataset *data, const AdvisorSample *samples,
                 const bool *trains, Advisor *advisor, Error *error)
{
    advisor->compiler = data->compiler;
    advisor->host = data->cpu;
    for (size_t i = 0; i < data->programs.count; i++)
        if (trains[i] && !advisor_has_seen(advisor, data->programs.items[i].family))
            LIST_PUSH(arena, &advisor->families, data->programs.items[i].family);
    for (unsigned mode = 0; mode < ADVISOR_MODES; mode++)
        for (Domain domain = 0; domain < DOMAIN_COUNT; domain++)
            advisor->fixed_sets[mode][domain] = best_fixed_set(data, trains, domain, mode);
    Arena scratch = {0};
    for (unsigned mode = 0; mode < ADVISOR_MODES; mode++)
        find_usual_gains(&scratch, data, trains, mode, advisor);
    bool ok = find_errors(&scratch, data, samples, trains, advisor, error) &&
              fit_networks(data, samples, trains, advisor, error);
    arena_free(&scratch);
    return ok;
}
