#include "train/flags/speedup_metrics.h"

#include "base/map.h"
#include "base/statistics.h"

#include <math.h>
#include <string.h>

enum { RESAMPLES = 2000 };
static const double slowed_below = 1 / 1.05;

static bool is_allowed(const char *set, unsigned allowed)
{
    return (flag_set_needs(set) & ~allowed) == 0;
}

/* A user who finds that a set breaks the program goes back to -O2. */
static double gain_or_none(const TimedProgram *program, size_t set, Runs runs)
{
    double gain = program_gain(program, set, runs);
    return isnan(gain) && set != SIZE_MAX ? 0 : gain;
}

const char *best_fixed_set(const FlagDataset *data, const bool *trains, Domain domain,
                           unsigned allowed)
{
    const TimedProgram *programs = data->programs.items;
    size_t first = 0;
    while (first < data->programs.count && programs[first].domain != domain)
        first++;
    const char *best = BASELINE_SET;
    double best_total = 0;
    for (size_t set = 0; first < data->programs.count && set < programs[first].sets->count; set++) {
        const char *flags = programs[first].sets->items[set];
        double total = is_allowed(flags, allowed) ? 0 : NAN;
        for (size_t i = first; i < data->programs.count && !isnan(total); i++)
            if (trains[i] && programs[i].domain == domain)
                total += gain_or_none(&programs[i], program_set(&programs[i], flags), RUNS_ALL);
        if (total > best_total) {
            best_total = total;
            best = flags;
        }
    }
    return best;
}

static double best_gain(const TimedProgram *program, unsigned allowed, Runs choosing, Runs scoring)
{
    size_t best = 0;
    for (size_t set = 1; set < program->sets->count; set++)
        if (is_allowed(program->sets->items[set], allowed) &&
            program_gain(program, set, choosing) > program_gain(program, best, choosing))
            best = set;
    return program_gain(program, best, scoring);
}

ProgramSpeedups speedup_metrics_program(const TimedProgram *program, const char *set,
                                        const char *fixed_set, unsigned allowed)
{
    ProgramSpeedups found = {
        program->name, program->family, set, fixed_set, .expected = {NAN, NAN, NAN},
        .slowest = 1,  .fastest = 1};
    Arena scratch = {0};
    const char *sets[] = {set, fixed_set, "-O3", paper_set(&scratch, PAPER_SETS - 1)};
    for (Chooser chooser = 0; chooser < CHOOSER_BEST; chooser++)
        found.speedups[chooser] =
            exp(gain_or_none(program, program_set(program, sets[chooser]), RUNS_ALL));
    arena_free(&scratch);
    found.speedups[CHOOSER_BEST] = exp((best_gain(program, allowed, RUNS_EVEN, RUNS_ODD) +
                                        best_gain(program, allowed, RUNS_ODD, RUNS_EVEN)) /
                                       2);
    found.rejected = isnan(program_gain(program, program_set(program, set), RUNS_ALL));
    for (size_t i = 0; i < program->sets->count; i++) {
        if (!is_allowed(program->sets->items[i], allowed))
            continue;
        found.slowest = fmin(found.slowest, exp(program_gain(program, i, RUNS_ALL)));
        found.fastest = fmax(found.fastest, exp(program_gain(program, i, RUNS_ALL)));
    }
    return found;
}

/* ---- Means and their intervals ---- */

typedef struct {
    double programs, gains[CHOOSER_COUNT];
} Totals;

enum { FIGURE_OVER_FIXED = CHOOSER_COUNT, FIGURE_OVER_ALL_EIGHT, FIGURE_GAP };

static void add_totals(Totals *to, const Totals *from)
{
    to->programs += from->programs;
    for (Chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++)
        to->gains[chooser] += from->gains[chooser];
}

static double figure_of(const Totals *totals, int figure)
{
    const double *gains = totals->gains, model = gains[CHOOSER_MODEL], fixed = gains[CHOOSER_FIXED];
    if (figure == FIGURE_GAP)
        return gains[CHOOSER_BEST] > fixed ? (model - fixed) / (gains[CHOOSER_BEST] - fixed) : 0;
    double gain = figure == FIGURE_OVER_FIXED       ? model - fixed
                  : figure == FIGURE_OVER_ALL_EIGHT ? model - gains[CHOOSER_ALL_EIGHT]
                                                    : gains[figure];
    return exp(gain / totals->programs);
}

typedef struct {
    const Totals *families;
    int figure;
} FamilyFigure;

static double resampled_figure(const void *context, const size_t *picks, size_t count)
{
    const FamilyFigure *wanted = context;
    Totals totals = {0};
    for (size_t i = 0; i < count; i++)
        add_totals(&totals, &wanted->families[picks[i]]);
    return figure_of(&totals, wanted->figure);
}

/* The programs of a family are alike, so the bootstrap draws whole families. */
static Estimate estimate(const Totals *all, const Totals *families, size_t count, int figure)
{
    double value = figure_of(all, figure);
    if (isnan(value))
        return (Estimate){NAN, NAN, NAN};
    return bootstrap(value, resampled_figure, &(FamilyFigure){families, figure}, count, RESAMPLES);
}

static Totals count_program(SpeedupScores *scores, const ProgramSpeedups *program)
{
    Totals totals = {1};
    for (Chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++) {
        totals.gains[chooser] = log(program->speedups[chooser]);
        scores->slowed[chooser] += program->speedups[chooser] < slowed_below;
    }
    double speedup = program->speedups[CHOOSER_MODEL];
    scores->moved += !isnan(program->expected.value);
    scores->covered += speedup >= program->expected.low && speedup <= program->expected.high;
    scores->rejected += program->rejected;
    return totals;
}

void speedup_metrics_summarize(SpeedupScores *scores)
{
    Arena scratch = {0};
    Map numbers = {0};
    Totals all = {0}, *families = ARENA_NEW(&scratch, Totals, scores->programs.count);
    for (size_t i = 0; i < scores->programs.count; i++) {
        const char *family = scores->programs.items[i].family;
        Totals own = count_program(scores, &scores->programs.items[i]);
        add_totals(&families[*map_slot(&scratch, &numbers, family, strlen(family), numbers.count)],
                   &own);
        add_totals(&all, &own);
    }
    for (Chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++)
        scores->speedups[chooser] = estimate(&all, families, numbers.count, (int)chooser);
    scores->over_fixed = estimate(&all, families, numbers.count, FIGURE_OVER_FIXED);
    scores->over_all_eight = estimate(&all, families, numbers.count, FIGURE_OVER_ALL_EIGHT);
    scores->gap_closed = estimate(&all, families, numbers.count, FIGURE_GAP);
    arena_free(&scratch);
}
