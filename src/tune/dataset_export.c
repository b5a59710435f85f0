/* The binaries will be gone by the time the advisor is fine-tuned, so they are compared now. */
#include "tune/dataset_export.h"

#include "pipeline/host_cpu.h"
#include "tune/builds.h"
#include "tune/search/race.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 3, LARGEST_SURVEYED = 100 * LARGE_BLOCKS }; /* bytes of code */

/* When unsafe math is allowed, the space has -march=native only in its unsafe form. */
static bool is_wanted(const char *set, unsigned allowed)
{
    unsigned combination, needs = flag_set_needs(set);
    return (needs & ~allowed) == 0 && !(needs == NEEDS_NATIVE && allowed & NEEDS_UNSAFE_MATH) &&
           !paper_combination(set, &combination) && strcmp(set, BASELINE_SET) != 0;
}

static bool survey_candidate(Tuner *tuner, size_t candidate, LoopSurvey *survey, Error *error)
{
    *survey = (LoopSurvey){0};
    return artifacts_install(&tuner->artifacts, history_binary(&tuner->history, candidate)->hash,
                             error) &&
           loop_survey_take(tuner->artifacts.paths.items[0], tuner->request->advisor->cpu, survey,
                            error);
}

/* A program with several artifacts counts as large. */
static bool compare_all(Tuner *tuner, DatasetExport *export, Error *error)
{
    TuningRecord *record = &export->record;
    LoopSurvey baseline = {0};
    bool surveys = tuner->artifacts.paths.count == 1 && tuner->code_size < LARGEST_SURVEYED;
    bool ok = !surveys || survey_candidate(tuner, tuner->levels[LEVEL_O2], &baseline, error);
    record->is_large = !surveys || baseline.blocks >= LARGE_BLOCKS;
    for (size_t i = 0; ok && !record->is_large && i < export->candidates.count; i++) {
        TimedSet *set = &record->advised.items[i];
        if (!history_binary(&tuner->history, export->candidates.items[i])->is_stored)
            continue;
        LoopSurvey candidate;
        BuildFeatures *comparison = ARENA_NEW(tuner->arena, BuildFeatures, 1);
        if ((ok = survey_candidate(tuner, export->candidates.items[i], &candidate, error)))
            *comparison = build_features_compare(tuner->arena, &baseline, &candidate, set->set);
        set->comparison = comparison;
        loop_survey_free(&candidate);
    }
    loop_survey_free(&baseline);
    return ok;
}

bool dataset_export_gather(Tuner *tuner, DatasetExport *export, Error *error)
{
    StringList sets = space_sets(tuner->arena, SPACE_ADVISOR, tuner->domain == DOMAIN_KERNELS);
    for (size_t i = 0; i < sets.count && tuner_candidates_left(tuner) > 0; i++) {
        if (!is_wanted(sets.items[i], tuner->request->allowed))
            continue;
        Selection selection = selection_parse(&tuner->space, sets.items[i]);
        size_t pair[] = {NONE, tuner->levels[LEVEL_O2]};
        if (!builds_provide(tuner, &selection, 1, &pair[0], error))
            return false;
        if (pair[0] == NONE)
            break;
        if (history_binary(&tuner->history, pair[0])->samples.count == 0 &&
            !race_rounds(tuner, pair, COUNT_OF(pair), ROUNDS, error))
            return false;
        LIST_PUSH(tuner->arena, &export->candidates, pair[0]);
        LIST_PUSH(tuner->arena, &export->record.advised, (TimedSet){sets.items[i]});
        tuner_show(tuner, "timing the advisor's sets");
    }
    return compare_all(tuner, export, error);
}

static void fill_in(const Tuner *tuner, size_t candidate, TimedSet *set)
{
    const TunedBinary *own = history_binary(&tuner->history, candidate);
    const TunedBinary *baseline = history_binary(&tuner->history, tuner->levels[LEVEL_O2]);
    set->gain = tuned_binary_is_timed(own) ? baseline->score - own->score : NAN;
    set->runs = (int)own->samples.count;
}

bool dataset_export_save(Tuner *tuner, DatasetExport *export, Error *error)
{
    TuningRecord *record = &export->record;
    record->program = tuner->request->name;
    record->cpu = arena_string(tuner->arena, host_detect().name);
    record->compiler = tuner->compilers.items[0].name;
    record->clock = clock_key(tuner->runner.clock);
    for (size_t i = 0; i < export->candidates.count; i++)
        fill_in(tuner, export->candidates.items[i], &record->advised.items[i]);
    for (size_t i = 0; i < tuner->history.candidates.count; i++) {
        LIST_PUSH(tuner->arena, &record->searched,
                  (TimedSet){tuner->history.candidates.items[i].flags});
        fill_in(tuner, i, &record->searched.items[i]);
    }
    if (!record->program)
        record->program = tuner->artifacts.paths.items[0];
    return tuning_dataset_add(tuner->request->dataset, record, error);
}
