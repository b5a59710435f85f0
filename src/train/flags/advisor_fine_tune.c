/* The networks are trained further, with an L2 penalty on leaving their old weights. The fixed sets
 * are chosen again, with the old set's median gain as a prior. */
#include "train/flags/advisor_fine_tune.h"

#include "train/flags/advisor_fit.h"

#include <math.h>
#include <string.h>

enum { MOST_FOLDS = 8 };
static const double prior_weight = 1; /* in programs */

typedef LIST(const TuningRecord *) ProgramTunings;

/* A set that was dropped or never timed counts as -O2. */
static double gain_of(const TuningRecord *record, const char *set)
{
    for (size_t i = 0; set && i < record->advised.count; i++)
        if (strcmp(record->advised.items[i].set, set) == 0 && !isnan(record->advised.items[i].gain))
            return record->advised.items[i].gain;
    return 0;
}

static AdvisorSample sample_of(Arena *arena, const TuningRecord *record)
{
    AdvisorSample sample = {0};
    for (const TimedSet *set = record->advised.items;
         set < record->advised.items + record->advised.count; set++)
        if (set->comparison) {
            LIST_PUSH(arena, &sample.comparisons, *set->comparison);
            LIST_PUSH(arena, &sample.gains, set->gain);
        }
    return sample;
}

static void adapt_fixed_set(Arena *arena, const ProgramTunings *records, unsigned mode,
                            Domain domain, Advisor *advisor)
{
    float *usual = advisor->weights.usual_gains[mode];
    const char *old = advisor->fixed_sets[mode][domain];
    StringList sets = space_known_sets(arena);
    double old_gain = usual[ERROR_QUANTILES / 2], most = -INFINITY;
    for (size_t i = 0; i < sets.count; i++) {
        double sum = strcmp(sets.items[i], old) == 0 ? prior_weight * old_gain : 0,
               count = prior_weight;
        for (size_t j = 0; j < records->count; j++)
            if (records->items[j]->is_large == (domain == DOMAIN_APPLICATIONS)) {
                sum += gain_of(records->items[j], sets.items[i]);
                count++;
            }
        if ((flag_set_needs(sets.items[i]) & ~mode) == 0 && count > prior_weight &&
            sum / count > most) {
            most = sum / count;
            advisor->fixed_sets[mode][domain] = sets.items[i];
        }
    }
    for (int i = 0; domain == DOMAIN_APPLICATIONS && isfinite(most) && i < ERROR_QUANTILES; i++)
        usual[i] += (float)(most - old_gain);
}

static bool adapt(Arena *arena, const ProgramTunings *records, Advisor *advisor, Error *error)
{
    LIST(AdvisorSample) samples = {0};
    for (size_t i = 0; i < records->count; i++)
        LIST_PUSH(arena, &samples, sample_of(arena, records->items[i]));
    for (unsigned mode = 0; mode < ADVISOR_MODES; mode++)
        for (Domain domain = 0; domain < DOMAIN_COUNT; domain++)
            adapt_fixed_set(arena, records, mode, domain, advisor);
    return advisor_refit(advisor, samples.items, samples.count, error);
}

static double advised_gain(Arena *arena, const Advisor *advisor, const TuningRecord *record)
{
    Estimate ignored;
    if (record->is_large)
        return gain_of(record, advisor_usual_set(advisor, 0, &ignored));
    AdvisorSample sample = sample_of(arena, record);
    BuildFeatures candidates[MOST_BUILDS];
    const BuildFeatures *chosen =
        advisor_choose(advisor, candidates, advisor_sample_candidates(&sample, 0, candidates));
    return gain_of(record, chosen ? chosen->set : NULL);
}

static double best_gain(const TuningRecord *record)
{
    double best = 0;
    for (size_t i = 0; i < record->advised.count; i++)
        if (flag_set_needs(record->advised.items[i].set) == 0)
            best = fmax(best, record->advised.items[i].gain);
    return best;
}

static bool validate(Arena *arena, const Advisor *base, const TuningDataset *all,
                     Adaptation *adaptation, Error *error)
{
    size_t folds = all->count < MOST_FOLDS ? all->count : MOST_FOLDS;
    double before = 0, after = 0, best = 0, count = all->count > 1 ? (double)all->count : NAN;
    for (size_t fold = 0; fold < folds; fold++) {
        ProgramTunings others = {0};
        for (size_t i = 0; i < all->count; i++)
            if (i % folds != fold)
                LIST_PUSH(arena, &others, &all->items[i]);
        Advisor advisor = *base;
        if (!adapt(arena, &others, &advisor, error))
            return false;
        for (size_t i = fold; i < all->count; i += folds) {
            before += advised_gain(arena, base, &all->items[i]);
            after += advised_gain(arena, &advisor, &all->items[i]);
            best += best_gain(&all->items[i]);
            *(all->items[i].is_large ? &adaptation->large : &adaptation->small) += 1;
        }
    }
    adaptation->before = exp(before / count);
    adaptation->after = exp(after / count);
    adaptation->best = exp(best / count);
    return true;
}

bool advisor_fine_tune(Arena *arena, const Advisor *base, const TuningDataset *dataset,
                       Advisor *adapted, Adaptation *adaptation, Error *error)
{
    if (dataset->count == 0)
        return error_set(error, "the dataset holds no tuning");
    const TuningRecord *first = dataset->items;
    ProgramTunings records = {0};
    *adapted = *base;
    *adaptation = (Adaptation){0};
    adapted->host = first->cpu;
    adapted->compiler = first->compiler;
    adapted->families = (StringList){0};
    strings_append(arena, &adapted->families, &base->families);
    for (const TuningRecord *each = first; each < first + dataset->count; each++) {
        if (strcmp(each->cpu, first->cpu) != 0 || strcmp(each->compiler, first->compiler) != 0) {
            error_set(error, "%s was timed on %s with %s, but %s on %s with %s", each->program,
                      each->cpu, each->compiler, first->program, first->cpu, first->compiler);
            return error_hint(error, "keep a dataset for each CPU and compiler");
        }
        LIST_PUSH(arena, &records, each);
        LIST_PUSH(arena, &adapted->families, each->program);
    }
    return validate(arena, base, dataset, adaptation, error) &&
           adapt(arena, &records, adapted, error);
}
