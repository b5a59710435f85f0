#include "records/traced/run_facts.h"

#include "records/json.h"

#include <math.h>
#include <string.h>

static const double largest_fact = 1e18;

static const struct {
    const char *key;
    bool is_whole;
} fact_kinds[FACT_COUNT] = {
#define X(constant, key, is_whole) {key, is_whole},
    INSTRUCTION_FACTS(X)
#undef X
};

const char *data_kind_name(DataKind kind)
{
    static const char *const names[DATA_KINDS] = {"heap", "global", "stack", "other", "type"};
    return names[kind];
}

static json_t *text_if_any(const char *text)
{
    return text ? json_text(text) : NULL;
}

static const char *copy_if_any(Arena *arena, const char *text)
{
    return text ? arena_string(arena, text) : NULL;
}

json_t *instruction_facts_to_json(const InstructionFactsList *facts)
{
    json_t *array = json_array();
    for (const InstructionFacts *each = facts->items; each < facts->items + facts->count; each++) {
        json_t *object =
            json_pack("{sI si so so*}", "address", (json_int_t)each->address, "line", each->line,
                      "mnemonic", json_text(each->mnemonic), "target", text_if_any(each->target));
        for (InstructionFact fact = 0; fact < FACT_COUNT; fact++)
            if (fabs(each->of[fact]) < largest_fact)
                json_object_set_new(object, fact_kinds[fact].key,
                                    fact_kinds[fact].is_whole
                                        ? json_integer(llround(each->of[fact]))
                                        : json_fraction(each->of[fact]));
        json_array_append_new(array, object);
    }
    return array;
}

static double number_or_nan(const json_t *value)
{
    return json_is_number(value) && fabs(json_number_value(value)) < largest_fact
               ? json_number_value(value)
               : NAN;
}

bool instruction_facts_from_json(Arena *arena, json_t *array, InstructionFactsList *facts)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_t *object = json_array_get(array, i);
        InstructionFacts each = {0};
        json_int_t address;
        if (json_unpack(object, "{sI si ss s?s}", "address", &address, "line", &each.line,
                        "mnemonic", &each.mnemonic, "target", &each.target) != 0)
            return false;
        each.address = (uint64_t)address;
        each.mnemonic = arena_string(arena, each.mnemonic);
        each.target = copy_if_any(arena, each.target);
        for (InstructionFact fact = 0; fact < FACT_COUNT; fact++)
            each.of[fact] = number_or_nan(json_object_get(object, fact_kinds[fact].key));
        LIST_PUSH(arena, facts, each);
    }
    return !array || json_is_array(array);
}

json_t *data_costs_to_json(const DataCosts *data)
{
    json_t *array = json_array();
    for (const DataCost *cost = data->items; cost < data->items + data->count; cost++) {
        json_t *fields = json_array();
        for (const FieldCost *field = cost->fields.items;
             field < cost->fields.items + cost->fields.count; field++)
            json_array_append_new(fields, json_pack("{so sI sI so}", "name", json_text(field->name),
                                                    "offset", (json_int_t)field->offset, "size",
                                                    (json_int_t)field->size, "weight",
                                                    json_fraction(field->weight)));
        json_array_append_new(
            array,
            json_pack("{ss so so si sI sI so so* so so*}", "kind", data_kind_name(cost->kind),
                      "name", json_text(cost->name), "file", json_text(cost->file), "line",
                      cost->line, "count", (json_int_t)cost->count, "size", (json_int_t)cost->size,
                      "weight", json_fraction(cost->weight), "line_use",
                      isnan(cost->line_use) ? NULL : json_fraction(cost->line_use), "fields",
                      fields, "layout", text_if_any(cost->layout)));
    }
    return array;
}

static bool is_fraction(double value)
{
    return value >= 0 && value <= 1;
}

static bool read_fields(Arena *arena, json_t *array, DataCost *cost)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *name;
        json_int_t offset, size;
        double weight;
        if (json_unpack(json_array_get(array, i), "{ss sI sI sF}", "name", &name, "offset", &offset,
                        "size", &size, "weight", &weight) != 0 ||
            offset < 0 || size < 0 || !is_fraction(weight))
            return false;
        LIST_PUSH(arena, &cost->fields,
                  (FieldCost){arena_string(arena, name), (uint64_t)offset, (uint64_t)size, weight});
    }
    return json_is_array(array);
}

bool data_costs_from_json(Arena *arena, json_t *array, DataCosts *data)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        DataCost cost = {.line_use = NAN};
        const char *kind;
        json_int_t count, size;
        json_t *fields;
        if (json_unpack(json_array_get(array, i), "{ss ss ss si sI sI sF s?F so s?s}", "kind",
                        &kind, "name", &cost.name, "file", &cost.file, "line", &cost.line, "count",
                        &count, "size", &size, "weight", &cost.weight, "line_use", &cost.line_use,
                        "fields", &fields, "layout", &cost.layout) != 0)
            return false;
        while (cost.kind < DATA_KINDS && strcmp(kind, data_kind_name(cost.kind)) != 0)
            cost.kind++;
        if (cost.kind == DATA_KINDS || count < 0 || size < 0 || !is_fraction(cost.weight) ||
            !(isnan(cost.line_use) || is_fraction(cost.line_use)) ||
            !read_fields(arena, fields, &cost))
            return false;
        cost.name = arena_string(arena, cost.name);
        cost.file = arena_string(arena, cost.file);
        cost.layout = copy_if_any(arena, cost.layout);
        cost.count = (uint64_t)count;
        cost.size = (uint64_t)size;
        LIST_PUSH(arena, data, cost);
    }
    return !array || json_is_array(array);
}
