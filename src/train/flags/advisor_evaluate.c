#include "train/flags/advisor_evaluate.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "train/flags/advisor_fit.h"
#include "train/flags/speedup_metrics.h"

#include <math.h>
#include <string.h>

enum { FOLDS = 10 };

bool advisor_train(Arena *arena, const FlagDataset *data, int threads, Advisor *advisor,
                   Error *error)
{
    if (data->lacks_native) {
        error_set(error, "-march=native gives other code here than was timed on %s", data->cpu);
        return error_hint(error, "train on such a CPU, or time the corpus here with --data DIR");
    }
    const AdvisorSample *samples = advisor_samples_make(arena, data, advisor->cpu, threads, error);
    bool *all = memset(ARENA_NEW(arena, bool, data->programs.count), true, data->programs.count);
    return samples && advisor_fit(arena, data, samples, all, advisor, error);
}

static ProgramSpeedups advise(const Advisor *advisor, const TimedProgram *program,
                              const AdvisorSample *sample, unsigned allowed)
{
    unsigned mode = allowed & (ADVISOR_MODES - 1);
    BuildFeatures candidates[MOST_BUILDS];
    const BuildFeatures *chosen =
        advisor_choose(advisor, candidates, advisor_sample_candidates(sample, mode, candidates));
    const BuildFeatures *other =
        allowed & NEEDS_CLANG ? advisor_sample_find(sample, CLANG_CANDIDATE) : NULL;
    chosen = other && advisor_prefers_compiler(advisor, other, chosen) ? other : chosen;
    Estimate expected = chosen ? advisor_speedup(advisor, chosen) : (Estimate){NAN, NAN, NAN};
    const char *set = chosen ? chosen->set : NULL;
    if (program->blocks >= LARGE_BLOCKS)
        set = advisor_usual_set(advisor, mode, &expected);
    ProgramSpeedups speedups = speedup_metrics_program(
        program, set ? set : BASELINE_SET, advisor->fixed_sets[mode][program->domain], allowed);
    speedups.expected = expected;
    return speedups;
}

/* Each program is advised by `advisors[folds[program]]`. */
static void add_scores(Arena *arena, const FlagDataset *data, const AdvisorSample *samples,
                       const Advisor *advisors, const int *folds, FlagScores *scores)
{
    static const struct {
        unsigned allowed;
        const char *title;
    } modes[] = {{0, "safe"},
                 {NEEDS_NATIVE, "native"},
                 {NEEDS_UNSAFE_MATH, "unsafe-math"},
                 {NEEDS_NATIVE | NEEDS_UNSAFE_MATH, "native and unsafe-math"},
                 {NEEDS_CLANG, "safe and Clang"}};
    if (data->lacks_native)
        progress_note(
            "perfcast: -march=native gives other code here than was timed, so it is left out");
    for (size_t row = 0; row < COUNT_OF(modes); row++)
        for (Domain domain = 0; domain < DOMAIN_COUNT; domain++) {
            unsigned mode = modes[row].allowed;
            SpeedupScores group = {"other programs", domain_name(domain), modes[row].title};
            for (size_t i = 0; i < data->programs.count; i++)
                if (data->programs.items[i].domain == domain)
                    LIST_PUSH(
                        arena, &group.programs,
                        advise(&advisors[folds[i]], &data->programs.items[i], &samples[i], mode));
            if (group.programs.count == 0 || (data->lacks_native && mode & NEEDS_NATIVE))
                continue;
            speedup_metrics_summarize(&group);
            LIST_PUSH(arena, &scores->speedups, group);
        }
}

typedef struct {
    const FlagDataset *data;
    const AdvisorSample *samples;
    const int *folds;
    Advisor advisors[FOLDS];
    Arena arenas[FOLDS];
    bool fitted[FOLDS];
    Error errors[FOLDS];
} Validation;

static void fit_fold(void *context, size_t fold, int worker)
{
    (void)worker;
    Validation *validation = context;
    const FlagDataset *data = validation->data;
    progress_status("fold %zu of %d", fold + 1, FOLDS);
    bool *trains = ARENA_NEW(&validation->arenas[fold], bool, data->programs.count);
    for (size_t i = 0; i < data->programs.count; i++)
        trains[i] = validation->folds[i] != (int)fold;
    validation->fitted[fold] =
        advisor_fit(&validation->arenas[fold], data, validation->samples, trains,
                    &validation->advisors[fold], &validation->errors[fold]);
}

bool advisor_cross_validate(Arena *arena, const FlagDataset *data, const Cpu *cpu, int threads,
                            FlagScores *scores, Error *error)
{
    Validation *validation = ARENA_NEW(arena, Validation, 1);
    validation->data = data;
    validation->folds = flag_dataset_folds(arena, data, FOLDS);
    validation->samples = advisor_samples_make(arena, data, cpu, threads, error);
    if (!validation->samples)
        return false;
    parallel_for(FOLDS, threads, fit_fold, validation);
    progress_clear();
    bool ok = true;
    for (int fold = 0; fold < FOLDS; fold++) {
        arena_adopt(arena, &validation->arenas[fold]);
        if (ok && !validation->fitted[fold])
            *error = validation->errors[fold];
        ok = ok && validation->fitted[fold];
    }
    if (ok)
        add_scores(arena, data, validation->samples, validation->advisors, validation->folds,
                   scores);
    return ok;
}

bool advisor_score(Arena *arena, const FlagDataset *data, const Advisor *advisor, int threads,
                   FlagScores *scores, Error *error)
{
    for (size_t i = 0; i < data->programs.count; i++) {
        if (!advisor_has_seen(advisor, data->programs.items[i].family))
            continue;
        error_set(error, "the model has learned from %s", data->programs.items[i].name);
        return error_hint(error, "score it on other programs, or cross-validate without --model");
    }
    if (strcmp(advisor->host, data->cpu) != 0 || strcmp(advisor->compiler, data->compiler) != 0)
        progress_note("the model learned from %s with %s, and is scored on %s with %s",
                      advisor->host, advisor->compiler, data->cpu, data->compiler);
    const AdvisorSample *samples = advisor_samples_make(arena, data, advisor->cpu, threads, error);
    if (samples)
        add_scores(arena, data, samples, advisor, ARENA_NEW(arena, int, data->programs.count),
                   scores);
    return samples != NULL;
}
