#include "report/tuning_view.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static void put_line(Buffer *out, const char *text)
{
    text_put_printable(out, text);
    buffer_put_char(out, '\n');
}

static void put_speedup(Buffer *out, Estimate speedup)
{
    buffer_format(out, "%.3fx (%.3f to %.3f)", speedup.value, speedup.low, speedup.high);
}

static void put_time(Buffer *out, const Tuning *tuning, const char *name, double seconds)
{
    bool is_printed = strcmp(tuning->clock, "printed") == 0, is_short = !is_printed && seconds < 1;
    buffer_format(out, "  %-9s %9.4g %-2s", name, is_short ? seconds * 1e3 : seconds,
                  is_printed ? ""
                  : is_short ? "ms"
                             : "s");
}

static void put_times(Buffer *out, const Tuning *tuning)
{
    const char *name = tuning->is_gain ? "tuned" : "best try";
    const char *clock = strcmp(tuning->clock, "cycles") == 0 ? "CPU time"
                        : strcmp(tuning->clock, "wall") == 0 ? "wall-clock time"
                                                             : "the printed time";
    buffer_format(out, "Measured afresh by %s in %d rounds, with 95%% intervals:\n", clock,
                  tuning->rounds);
    if (tuning->finalist.flags) {
        put_time(out, tuning, name, tuning->finalist.seconds);
        buffer_put_char(out, '\n');
    }
    for (size_t i = 0; i < tuning->levels.count; i++) {
        const TunedSet *level = &tuning->levels.items[i];
        put_time(out, tuning, level->flags, level->seconds);
        if (!isnan(level->speedup.value)) {
            buffer_format(out, "   %s is ", name);
            put_speedup(out, level->speedup);
            buffer_put(out, " as fast");
        }
        buffer_put_char(out, '\n');
    }
    if (!isnan(tuning->control.value)) {
        buffer_put(out, "  As a control, -O2 against itself: ");
        put_speedup(out, tuning->control);
        buffer_put_char(out, '\n');
    }
}

static void put_simulated(Buffer *out, const Tuning *tuning)
{
    buffer_put(out, "Speed against -O2, simulated on a model of ");
    text_put_printable(out, tuning->cpu);
    buffer_put(out, ". A real one may differ by several percent:\n");
    const SimulatedSet *sets = tuning->simulated.items;
    for (size_t i = 1; i < tuning->simulated.count; i++) {
        buffer_format(out, "  %.2fx  ", sets[0].cycles / sets[i].cycles);
        put_line(out, sets[i].flags);
    }
}

static void put_workloads(Buffer *out, const char *title, const TunedWorkloads *workloads)
{
    for (size_t i = 0; i < workloads->count && !isnan(workloads->items[i].speedup.value); i++) {
        if (i == 0)
            buffer_format(out, "%s, against the faster level:\n", title);
        buffer_put(out, "  ");
        put_speedup(out, workloads->items[i].speedup);
        buffer_put(out, "  ");
        put_line(out, workloads->items[i].command);
    }
}

static void put_details(Buffer *out, const Tuning *tuning)
{
    for (size_t i = 0; i < tuning->parts.count; i++) {
        const TunedFlag *part = &tuning->parts.items[i];
        if (i == 0)
            buffer_put(out,
                       "Each flag's share of the gain, by the speed with it over that without:\n");
        if (part->without) {
            buffer_format(out, "  %3.0f%%  ", isnan(part->share) ? 0 : 100 * part->share);
            put_speedup(out, part->speedup);
        } else {
            buffer_format(out, "  %-29s", "not timed apart");
        }
        buffer_format(out, "  %s\n", part->flags);
    }
    if (tuning->workloads.count > 1)
        put_workloads(out, "Each workload", &tuning->workloads);
    put_workloads(out, "Outside the search", &tuning->confirmations);
    for (size_t i = 0; i < tuning->steps.count; i++) {
        buffer_put(out, i == 0 ? "To build it again:\n  " : "  ");
        put_line(out, tuning->steps.items[i]);
    }
    for (size_t i = 0; i < tuning->environment.count; i++)
        buffer_format(out, "Run it with %s in its environment.\n", tuning->environment.items[i]);
    if (tuning->cc)
        buffer_format(out, "These flags are for %s.\n", tuning->cc);
}

void report_tuning(Buffer *out, const Tuning *tuning)
{
    if (!tuning->is_gain)
        buffer_format(out, "%s, so keep %s.\n",
                      tuning->control_failed ? "These times cannot be trusted"
                      : tuning->confirmations.count
                          ? "The gain was not confirmed"
                          : "Nothing was clearly faster than both -O2 and -O3",
                      tuning->flags);
    (tuning->simulated.count > 0 ? put_simulated : put_times)(out, tuning);
    put_details(out, tuning);
    buffer_format(out, "%d builds gave %zu binaries, which ran %zu times, in %.0f s.\n",
                  tuning->builds, tuning->binaries, tuning->runs, tuning->seconds);
    buffer_format(out, "The compiler is %s.\n", tuning->compiler);
    const size_t *dropped = tuning->dropped;
    if (dropped[TIMING_UNBUILT] + dropped[TIMING_FAILED] + dropped[TIMING_DIFFERS] > 0) {
        buffer_format(
            out,
            "Dropped: %zu that did not build, %zu that crashed or hung, %zu with other output.\n"
            "The reasons are in the journal in ",
            dropped[TIMING_UNBUILT], dropped[TIMING_FAILED], dropped[TIMING_DIFFERS]);
        put_line(out, tuning->journal);
    }
    for (size_t i = 0; i < tuning->notes.count; i++)
        put_line(out, tuning->notes.items[i]);
    for (size_t i = 0; i < tuning->warnings.count; i++) {
        buffer_put(out, "warning: ");
        put_line(out, tuning->warnings.items[i].message);
    }
}
