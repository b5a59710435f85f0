/* What matters is which of a program's builds is fastest, so errors that they share count less than
 * those that set them apart. The loss is nearly an absolute error, since a few gains are huge. */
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
static const double soft_below = 0.05, apart_weight = 2, shrinking = 6e-3, learning_rate = 0.02;
static const double refit_pull = 1.5; /* over the number of programs, as `shrinking` is for 250 */

/* ---- Trials ---- */

bool advisor_needs(const char *set, size_t blocks)
{
    bool needs = strcmp(set, BASELINE_SET) == 0;
    for (unsigned mode = 0; mode < ADVISOR_MODES && blocks < LARGE_BLOCKS; mode++)
        for (size_t i = 0; i < CANDIDATES; i++)
            needs = needs || strcmp(set, space_candidate(mode, i)) == 0;
    return needs;
}

typedef struct {
    const FlagDataset *data;
    const Cpu *cpu;
    AdvisorSample *trials;
    Arena *arenas; /* for each worker */
    atomic_bool failed;
    Error *error;
} Surveying;

static bool add_comparisons(Arena *arena, const TimedProgram *program, const Cpu *cpu,
                            LoopSurvey *baseline, AdvisorSample *trial, Error *error)
{
    bool ok = true;
    for (size_t set = 1; ok && set < program->sets->count; set++) {
        if (!program->paths[set])
            continue;
        LoopSurvey candidate;
        ok = loop_survey_take(program->paths[set], cpu, &candidate, error);
        if (ok) {
            LIST_PUSH(
                arena, &trial->comparisons,
                build_features_compare(arena, baseline, &candidate, program->sets->items[set]));
            LIST_PUSH(arena, &trial->gains, program_gain(program, set, RUNS_ALL));
        }
        loop_survey_free(&candidate);
    }
    return ok;
}

static void make_trial(void *context, size_t item, int worker)
{
    Surveying *surveying = context;
    const TimedProgram *program = &surveying->data->programs.items[item];
    progress_status("%s: loops", program->name);
    LoopSurvey baseline = {0};
    Error error;
    bool ok = (program->paths[0] || error_set(&error, "%s has no build at -O2", program->name)) &&
              loop_survey_take(program->paths[0], surveying->cpu, &baseline, &error) &&
              add_comparisons(&surveying->arenas[worker], program, surveying->cpu, &baseline,
                              &surveying->trials[item], &error);
    loop_survey_free(&baseline);
    if (!ok && !atomic_exchange(&surveying->failed, true))
        *surveying->error = error;
}

const AdvisorSample *advisor_samples_make(Arena *arena, const FlagDataset *data, const Cpu *cpu,
                                          int threads, Error *error)
{
    Surveying surveying = {data, cpu, ARENA_NEW(arena, AdvisorSample, data->programs.count),
                           ARENA_NEW(arena, Arena, (size_t)threads), .error = error};
    parallel_for(data->programs.count, threads, make_trial, &surveying);
    progress_clear();
    for (int i = 0; i < threads; i++)
        arena_adopt(arena, &surveying.arenas[i]);
    return surveying.failed ? NULL : surveying.trials;
}

static size_t trial_place(const AdvisorSample *trial, const char *set)
{
    size_t i = 0;
    while (i < trial->comparisons.count && strcmp(trial->comparisons.items[i].set, set) != 0)
        i++;
    return i;
}

size_t advisor_sample_candidates(const AdvisorSample *trial, unsigned mode,
                                 BuildFeatures candidates[MOST_BUILDS])
{
    size_t count = 0;
    for (size_t i = 0; i < CANDIDATES; i++) {
        size_t place = trial_place(trial, space_candidate(mode, i));
        if (place < trial->comparisons.count)
            candidates[count++] = trial->comparisons.items[place];
    }
    return count;
}

/* ---- The networks ---- */

typedef struct {
    LIST(const AdvisorSample *) trials;
    GainWeights anchor; /* that the weights are pulled towards */
    double pull;
} GainTraining;

static double softened(double error)
{
    return sqrt(error * error + soft_below * soft_below);
}

static double slope(double error)
{
    return error / softened(error);
}

static size_t cost_of(void *context, size_t example)
{
    return ((const GainTraining *)context)->trials.items[example]->comparisons.count;
}

/* The baseline is one of the builds, with no error. */
static float learn(void *context, Arena *scratch, const float *values, float *gradients,
                   size_t example, float scale, Random *random)
{
    (void)random;
    const GainTraining *sample = context;
    const AdvisorSample *trial = sample->trials.items[example];
    const GainWeights *weights = (const GainWeights *)values;
    size_t count = trial->comparisons.count;
    double *errors = ARENA_NEW(scratch, double, count), builds = 1, shared = 0;
    for (size_t i = 0; i < count; i++) {
        const BuildFeatures *comparison = &trial->comparisons.items[i];
        errors[i] = comparison->is_same
                        ? NAN
                        : gain_net_forward(weights, comparison) - trial->gains.items[i];
        builds += !isnan(errors[i]);
        shared += isnan(errors[i]) ? 0 : errors[i];
    }
    shared /= builds;
    double loss = apart_weight * softened(shared), mean_slope = slope(-shared) / builds;
    for (size_t i = 0; i < count; i++)
        mean_slope += isnan(errors[i]) ? 0 : slope(errors[i] - shared) / builds;
    for (size_t i = 0; i < count; i++) {
        if (isnan(errors[i]))
            continue;
        loss += softened(errors[i]) + apart_weight * softened(errors[i] - shared);
        double derror = slope(errors[i]) + apart_weight * (slope(errors[i] - shared) - mean_slope);
        gain_net_backward((GainWeights *)gradients, weights, &trial->comparisons.items[i],
                          errors[i] + trial->gains.items[i], scale * derror / builds);
    }
    add_scaled(gradients, values, scale * (float)sample->pull, GAIN_WEIGHT_COUNT);
    add_scaled(gradients, (const float *)&sample->anchor, -scale * (float)sample->pull,
               GAIN_WEIGHT_COUNT);
    return (float)(loss / builds);
}

static bool fit_network(GainTraining *sample, int seed, double rate, GainWeights *weights,
                        Error *error)
{
    size_t count = sample->trials.count;
    FitTask task = {GAIN_WEIGHT_COUNT, count, sample, cost_of, learn, .threads = 1};
    FitSettings settings = {.epochs = (int)(STEPS / ceil((double)count / BATCH)) + 1,
                            .batch = BATCH,
                            .accumulation = 1,
                            .patience = INT_MAX,
                            .seed = seed,
                            .learning_rate = rate};
    FitStatus status;
    return fit_run(&task, &settings, (float *)weights, &status, error);
}

static bool fit_networks(const FlagDataset *data, const AdvisorSample *trials, const bool *trains,
                         Advisor *advisor, Error *error)
{
    Arena scratch = {0};
    GainTraining sample = {.pull = shrinking};
    for (size_t i = 0; i < data->programs.count; i++)
        if (trains[i] && trials[i].comparisons.count > 0)
            LIST_PUSH(&scratch, &sample.trials, &trials[i]);
    bool ok =
        sample.trials.count > 0 || error_set(error, "too few families of programs to learn from");
    for (int i = 0; ok && i < ADVISOR_NETWORKS; i++) {
        GainWeights *weights = &advisor->weights.networks[i];
        gain_net_initialize(weights, &(Random){(uint64_t)i});
        ok = fit_network(&sample, i, learning_rate, weights, error);
    }
    arena_free(&scratch);
    return ok;
}

bool advisor_refit(Advisor *advisor, const AdvisorSample *trials, size_t count, Error *error)
{
    Arena scratch = {0};
    GainTraining sample = {0};
    for (size_t i = 0; i < count; i++)
        if (trials[i].comparisons.count > 0)
            LIST_PUSH(&scratch, &sample.trials, &trials[i]);
    bool ok = true;
    for (int i = 0; ok && sample.trials.count > 0 && i < ADVISOR_NETWORKS; i++) {
        sample.anchor = advisor->weights.networks[i];
        sample.pull = refit_pull / (double)sample.trials.count;
        ok = fit_network(&sample, i, learning_rate / 4, &advisor->weights.networks[i], error);
    }
    arena_free(&scratch);
    return ok;
}

/* ---- Their errors ---- */

typedef LIST(double) ErrorList;

/* Only of the best guess, which is more often too high than the others are. */
static void add_errors(Arena *arena, const Advisor *advisor, const AdvisorSample *trial,
                       ErrorList *errors)
{
    for (unsigned mode = 0; mode < ADVISOR_MODES; mode++) {
        BuildFeatures candidates[MOST_BUILDS];
        size_t count = advisor_sample_candidates(trial, mode, candidates);
        const BuildFeatures *best = NULL;
        for (const BuildFeatures *next = candidates; next < candidates + count; next++)
            if (!next->is_same &&
                (!best || advisor_gain(advisor, next) > advisor_gain(advisor, best)))
                best = next;
        double timed = best ? trial->gains.items[trial_place(trial, best->set)] : NAN;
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

static bool find_errors(Arena *scratch, const FlagDataset *data, const AdvisorSample *trials,
                        const bool *trains, Advisor *advisor, Error *error)
{
    size_t count = data->programs.count;
    const int *folds = flag_dataset_folds(scratch, data, ERROR_FOLDS);
    bool *others = ARENA_NEW(scratch, bool, count);
    ErrorList errors = {0};
    for (int fold = 0; fold < ERROR_FOLDS; fold++) {
        for (size_t i = 0; i < count; i++)
            others[i] = trains[i] && folds[i] != fold;
        if (!fit_networks(data, trials, others, advisor, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (trains[i] && !others[i])
                add_errors(scratch, advisor, &trials[i], &errors);
    }
    find_quantiles(&errors, advisor->weights.errors);
    return errors.count >= FEWEST_ERRORS ||
           error_set(error, "too few small programs to tell how far the advisor errs");
}

bool advisor_fit(Arena *arena, const FlagDataset *data, const AdvisorSample *trials,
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
    bool ok = find_errors(&scratch, data, trials, trains, advisor, error) &&
              fit_networks(data, trials, trains, advisor, error);
    arena_free(&scratch);
    return ok;
}
