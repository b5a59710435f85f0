#include "records/tuning.h"

#include "records/json.h"

#include <math.h>

static const char *const warning_keys[] = {
#define X(constant, key) key,
    TUNING_WARNINGS(X)
#undef X
};

void tuning_warn(Arena *arena, Tuning *tuning, TuningWarningKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    TuningWarning warning = {kind, arena_vformat(arena, format, arguments)};
    va_end(arguments);
    LIST_PUSH(arena, &tuning->warnings, warning);
}

static json_t *warnings_json(const Tuning *tuning)
{
    json_t *warnings = json_array();
    for (size_t i = 0; i < tuning->warnings.count; i++) {
        const TuningWarning *warning = &tuning->warnings.items[i];
        json_array_append_new(warnings, json_pack("{ss so}", "kind", warning_keys[warning->kind],
                                                  "message", json_text(warning->message)));
    }
    return warnings;
}

static json_t *json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *rival_json(const TunedSet *rival)
{
    return json_pack("{so so so}", "flags", json_text(rival->flags), "seconds",
                     json_number(rival->seconds), "speedup", estimate_to_json(rival->speedup));
}

static json_t *parts_json(const Tuning *tuning)
{
    json_t *parts = json_array();
    for (size_t i = 0; i < tuning->parts.count; i++) {
        const TunedFlag *part = &tuning->parts.items[i];
        json_array_append_new(parts, json_pack("{so so so so}", "flags", json_text(part->flags),
                                               "without", json_text(part->without), "speedup",
                                               estimate_to_json(part->speedup), "share",
                                               json_number(round(part->share * 1e4) / 1e4)));
    }
    return parts;
}

static json_t *workloads_json(const TunedWorkloads *workloads)
{
    json_t *array = json_array();
    for (size_t i = 0; i < workloads->count; i++)
        json_array_append_new(array, json_pack("{so so}", "command",
                                               json_text(workloads->items[i].command), "speedup",
                                               estimate_to_json(workloads->items[i].speedup)));
    return array;
}

static json_t *simulated_json(const Tuning *tuning)
{
    json_t *array = json_array();
    for (size_t i = 0; i < tuning->simulated.count; i++) {
        const SimulatedSet *set = &tuning->simulated.items[i];
        json_array_append_new(array, json_pack("{so sI}", "flags", json_text(set->flags), "cycles",
                                               (json_int_t)set->cycles));
    }
    return array;
}

json_t *tuning_to_json(const Tuning *tuning)
{
    json_t *levels = json_array(), *dropped = json_object();
    for (size_t i = 0; i < tuning->levels.count; i++)
        json_array_append_new(levels, rival_json(&tuning->levels.items[i]));
    for (TimingState state = TIMING_TIMED + 1; state < TIMING_STATE_COUNT; state++)
        json_object_set_new(dropped, timing_state_key(state),
                            json_integer((json_int_t)tuning->dropped[state]));
    json_t *seconds =
        json_pack("{so so so so so}", "spent", json_fraction(tuning->seconds), "total",
                  json_fraction(tuning->session_seconds), "building",
                  json_fraction(tuning->building), "running", json_fraction(tuning->running), "own",
                  json_fraction(tuning->session_seconds - tuning->building - tuning->running));
    return json_pack(
        "{si ss so sb so so so si so so so ss so so so si sI sI so so so so so so so so so so so}",
        "schema", 1, "origin", tuning->simulated.count > 0 ? "simulated" : "measured", "flags",
        json_text(tuning->flags), "is_gain", tuning->is_gain, "finalist",
        tuning->finalist.flags ? rival_json(&tuning->finalist) : json_null(), "levels", levels,
        "control", estimate_to_json(tuning->control), "rounds", tuning->rounds, "parts",
        parts_json(tuning), "workloads", workloads_json(&tuning->workloads), "steps",
        json_texts(&tuning->steps), "clock", tuning->clock, "compiler", json_text(tuning->compiler),
        "cpu", json_text(tuning->cpu), "journal", json_text(tuning->journal), "builds",
        tuning->builds, "binaries", (json_int_t)tuning->binaries, "runs", (json_int_t)tuning->runs,
        "dropped", dropped, "seconds", seconds, "peak_mb", json_fraction(tuning->peak), "notes",
        json_texts(&tuning->notes), "kept_flags", json_text(tuning->kept_flags), "compared",
        json_texts(&tuning->compared), "warnings", warnings_json(tuning), "cc",
        json_text(tuning->cc), "environment", json_texts(&tuning->environment), "confirmations",
        workloads_json(&tuning->confirmations), "simulated", simulated_json(tuning));
}
