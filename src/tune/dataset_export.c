/* The binaries will be gone by the time that the advisor learns, so they are compared now. */
#include "tune/dataset_export.h"

#include "pipeline/host_cpu.h"
#include "tune/search/race.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 3, LARGEST_SURVEYED = 100 * LARGE_BLOCKS }; /* bytes of code */

/* With leave for unsafe math, the space has -march=native only in its unsafe form. */
static bool is_wanted(const char *set, unsigned allowed)
{
    unsigned combination, needs = set_needs(set);
    return (needs & ~allowed) == 0 && !(needs == NEEDS_NATIVE && allowed & NEEDS_UNSAFE_MATH) &&
           !paper_combination(set, &combination) && strcmp(set, BASELINE_SET) != 0;
}

static bool survey_candidate(Tuner *tuner, size_t candidate, Survey *survey, Error *error)
{
    *survey = (Survey){0};
    return products_install(&tuner->products, history_contender(&tuner->history, candidate)->hash,
                            error) &&
           survey_take(tuner->products.paths.items[0], tuner->request->advisor->cpu, survey, error);
}

/* A program in several files counts as large. */
static bool compare_all(Tuner *tuner, DatasetExport *lessons, Error *error)
{
    Experience *experience = &lessons->experience;
    Survey baseline = {0};
    bool surveys = tuner->products.paths.count == 1 && tuner->code_size < LARGEST_SURVEYED;
    bool ok = !surveys || survey_candidate(tuner, tuner->levels[LEVEL_O2], &baseline, error);
    experience->is_large = !surveys || baseline.blocks >= LARGE_BLOCKS;
    for (size_t i = 0; ok && !experience->is_large && i < lessons->candidates.count; i++) {
        TimedSet *set = &experience->advised.items[i];
        if (!history_contender(&tuner->history, lessons->candidates.items[i])->is_stored)
            continue;
        Survey candidate;
        BuildFeatures *comparison = ARENA_NEW(tuner->arena, BuildFeatures, 1);
        if ((ok = survey_candidate(tuner, lessons->candidates.items[i], &candidate, error)))
            *comparison = compare_builds(tuner->arena, &baseline, &candidate, set->set);
        set->comparison = comparison;
        survey_free(&candidate);
    }
    survey_free(&baseline);
    return ok;
}

bool lessons_gather(Tuner *tuner, DatasetExport *lessons, Error *error)
{
    StringList sets = space_sets(tuner->arena, SPACE_ADVISOR, false);
    for (size_t i = 0; i < sets.count && tuner_room(tuner) > 0; i++) {
        if (!is_wanted(sets.items[i], tuner->request->allowed))
            continue;
        Selection selection = selection_parse(&tuner->space, sets.items[i]);
        size_t pair[] = {NONE, tuner->levels[LEVEL_O2]};
        if (!tuner_build(tuner, &selection, &pair[0], error))
            return false;
        if (pair[0] == NONE)
            break;
        if (history_contender(&tuner->history, pair[0])->samples.count == 0 &&
            !race_rounds(tuner, pair, COUNT_OF(pair), ROUNDS, error))
            return false;
        LIST_PUSH(tuner->arena, &lessons->candidates, pair[0]);
        LIST_PUSH(tuner->arena, &lessons->experience.advised, (TimedSet){sets.items[i]});
        tuner_show(tuner, "timing the advisor's sets");
    }
    return compare_all(tuner, lessons, error);
}

static void fill_in(const Tuner *tuner, size_t candidate, TimedSet *set)
{
    const Contender *own = history_contender(&tuner->history, candidate);
    const Contender *baseline = history_contender(&tuner->history, tuner->levels[LEVEL_O2]);
    set->gain = contender_is_timed(own) ? baseline->score - own->score : NAN;
    set->runs = (int)own->samples.count;
}

bool lessons_save(Tuner *tuner, DatasetExport *lessons, Error *error)
{
    Experience *experience = &lessons->experience;
    experience->program = tuner->request->name;
    experience->cpu = arena_string(tuner->arena, host_detect().name);
    experience->compiler = tuner->compiler;
    experience->clock = clock_key(tuner->runner.clock);
    for (size_t i = 0; i < lessons->candidates.count; i++)
        fill_in(tuner, lessons->candidates.items[i], &experience->advised.items[i]);
    for (size_t i = 0; i < tuner->history.candidates.count; i++) {
        LIST_PUSH(tuner->arena, &experience->searched,
                  (TimedSet){tuner->history.candidates.items[i].flags});
        fill_in(tuner, i, &experience->searched.items[i]);
    }
    if (!experience->program)
        experience->program = tuner->products.paths.items[0];
    return experiences_add(tuner->request->dataset, experience, error);
}
