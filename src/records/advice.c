#include "records/advice.h"

#include "records/json.h"
#include "records/result.h"

static json_t *loop_json(const AdvisedLoop *loop)
{
    json_t *object =
        json_pack("{so si so so so ss}", "file", json_text(loop->file), "line", loop->line,
                  "function", json_text(loop->function), "share", json_fraction(loop->share),
                  "speedup", json_fraction(loop->speedup), "change", loop->change);
    if (loop->after > 0)
        json_object_set_new(object, "simulated_cycles",
                            json_pack("{so so}", "before", json_fraction(loop->before), "after",
                                      json_fraction(loop->after)));
    return object;
}

static json_t *other_json(const OtherCompiler *other)
{
    return !other->command ? json_null()
                           : json_pack("{so so ss so}", "cc", json_text(other->command), "compiler",
                                       json_text(other->name), "flags", other->set.flags, "speedup",
                                       estimate_to_json(other->set.speedup));
}

json_t *advice_to_json(const Advice *advice)
{
    json_t *candidates = json_array(), *loops = json_array(), *notes = json_array();
    for (size_t i = 0; i < advice->candidates.count; i++) {
        const AdvisedSet *set = &advice->candidates.items[i];
        json_array_append_new(candidates, json_pack("{ss so}", "flags", set->flags, "speedup",
                                                    estimate_to_json(set->speedup)));
    }
    for (size_t i = 0; i < advice->loops.count; i++)
        json_array_append_new(loops, loop_json(&advice->loops.items[i]));
    for (size_t i = 0; i < advice->notes.count; i++)
        json_array_append_new(notes, json_text(advice->notes.items[i]));
    return json_pack(
        "{si ss ss ss so so so so so si sI so so so so}", "schema", RESULT_SCHEMA, "flags",
        advice->chosen.flags, "origin", "predicted", "method", advice->method, "speedup",
        estimate_to_json(advice->chosen.speedup), "loops", loops, "candidates", candidates,
        "compiler", json_text(advice->compiler), "learned_from", json_text(advice->learned_from),
        "builds", advice->builds, "blocks", (json_int_t)advice->blocks, "analysis_seconds",
        json_fraction(advice->analysis_seconds), "notes", notes, "warnings",
        warnings_to_json(&advice->warnings), "other_compiler", other_json(&advice->other_compiler));
}
