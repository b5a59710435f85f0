/* Intel's formulas are those of TMA_Metrics-full.csv in github.com/intel/perfmon, and AMD's those
 * of Linux's tools/perf/pmu-events. */
#include "records/topdown_formulas.h"

#include <math.h>

const char *const *event_names(TopDownEvent event)
{
    enum { MOST_NAMES = 5 };
    static const char *const names[EVENT_COUNT][MOST_NAMES + 1] = {
#define X(constant, ...) {__VA_ARGS__},
        TOP_DOWN_EVENTS(X)
#undef X
    };
    return names[event];
}

#define BIT(name) (1U << EVENT_##name)
#define RETIRING(slots) [SHARE_RETIRING] = (slots)
#define FRONT(slots) [SHARE_FRONT_END] = (slots)
#define BAD(slots) [SHARE_BAD_SPECULATION] = (slots)
#define BACK(slots) [SHARE_BACK_END] = (slots)

#define DROPPED [EVENT_DROPPED] = {FRONT(-1), BAD(1)}
#define CLEARS [EVENT_CLEARS] = {BACK(5), BAD(-5)} /* only Ice Lake's cores need it */
#define SKYLAKE_NEEDS (BIT(NOT_DELIVERED) | BIT(ISSUED) | BIT(RETIRE_SLOTS))
#define SKYLAKE_SLOTS                                                                              \
    [EVENT_NOT_DELIVERED] = {FRONT(1), BACK(-1)}, [EVENT_ISSUED] = {BAD(1), BACK(-1)},             \
    [EVENT_RETIRE_SLOTS] = {RETIRING(1), BAD(-1)}
#define SLOTS_NEEDS (BIT(RETIRED_SLOTS) | BIT(NOT_DELIVERED) | BIT(BACK_END_SLOTS))

const EventFormula event_formulas[FORMULA_COUNT] = {
    /* Linux gives the four parts of PERF_METRICS in slots. */
    [FORMULA_METRICS] = {"the CPU's Top-Down metrics",
                         "slots",
                         BIT(RETIRING) | BIT(FRONT_END) | BIT(BAD_SPECULATION) | BIT(BACK_END),
                         {[EVENT_RETIRING] = {RETIRING(1)},
                          [EVENT_FRONT_END] = {FRONT(1)},
                          [EVENT_BAD_SPECULATION] = {BAD(1)},
                          [EVENT_BACK_END] = {BACK(1)},
                          DROPPED,
                          CLEARS}},
    /* The slots that a sibling thread takes are a fifth share, which is left out. */
    [FORMULA_ZEN] = {"AMD's formulas",
                     "slots",
                     BIT(ZEN_UNFED) | BIT(ZEN_STALLED) | BIT(ZEN_DISPATCHED) | BIT(ZEN_RETIRED),
                     {[EVENT_ZEN_UNFED] = {FRONT(1)},
                      [EVENT_ZEN_STALLED] = {BACK(1)},
                      [EVENT_ZEN_DISPATCHED] = {BAD(1)},
                      [EVENT_ZEN_RETIRED] = {RETIRING(1), BAD(-1)}}},
    [FORMULA_FOUR_SLOTS] = {"the slots of each share",
                            "slots",
                            SLOTS_NEEDS | BIT(BAD_SPECULATION_SLOTS),
                            {[EVENT_RETIRED_SLOTS] = {RETIRING(1)},
                             [EVENT_NOT_DELIVERED] = {FRONT(1)},
                             [EVENT_BAD_SPECULATION_SLOTS] = {BAD(1)},
                             [EVENT_BACK_END_SLOTS] = {BACK(1)},
                             DROPPED}},
    [FORMULA_THREE_SLOTS] = {"Ice Lake's formulas",
                             "slots",
                             SLOTS_NEEDS | BIT(SLOTS),
                             {[EVENT_SLOTS] = {BAD(1)},
                              [EVENT_RETIRED_SLOTS] = {RETIRING(1), BAD(-1)},
                              [EVENT_NOT_DELIVERED] = {FRONT(1), BAD(-1)},
                              [EVENT_BACK_END_SLOTS] = {BACK(1), BAD(-1)},
                              DROPPED,
                              CLEARS}},
    /* Each thread has half of the core's four slots a cycle. */
    [FORMULA_SKYLAKE_SMT] = {"Skylake's formulas for SMT",
                             "cycles",
                             SKYLAKE_NEEDS | BIT(CORE_CYCLES) | BIT(CORE_RECOVERY),
                             {[EVENT_CORE_CYCLES] = {BACK(2)},
                              [EVENT_CORE_RECOVERY] = {BAD(2), BACK(-2)},
                              SKYLAKE_SLOTS}},
    [FORMULA_SKYLAKE] =
        {"Skylake's formulas",
         "cycles",
         SKYLAKE_NEEDS | BIT(CYCLES) | BIT(RECOVERY),
         {[EVENT_CYCLES] = {BACK(4)}, [EVENT_RECOVERY] = {BAD(4), BACK(-4)}, SKYLAKE_SLOTS}},
};

double formula_apply(const EventFormula *formula, const double counts[EVENT_COUNT],
                     double slots[SHARE_COUNT])
{
    double sum = 0;
    for (Share share = 0; share < SHARE_COUNT; share++) {
        slots[share] = 0;
        for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
            slots[share] += isnan(counts[event]) ? 0 : counts[event] * formula->slots[event][share];
        sum += slots[share];
    }
    return sum;
}
