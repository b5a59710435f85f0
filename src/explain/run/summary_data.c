/* Memory stalls by the data that they wait for, and again by its types and their fields. */
#include "explain/run/summary.h"

#include "base/files/file.h"
#include "records/function_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the run. Finding an instruction's type is slow, so the cheapest are left out. */
static const double least_data = 0.0005, least_typed = 0.0002;

typedef struct {
    DataCost cost;
    double miss_cycles;
} TypeCost;

typedef LIST(TypeCost) TypeCosts;

static DataCost cost_of_data(Arena *arena, const RunReview *review, const ObservedData *data)
{
    Profile *profile = review->run->profile;
    SourceLine source = data->site ? profile_own_line(profile, data->site) : (SourceLine){""};
    const char *name = data->site                ? profile_own_function(profile, data->site)->name
                       : data->kind == DATA_HEAP ? "a library"
                                                 : data->name;
    return (DataCost){data->kind,
                      name_shorten(arena, name),
                      arena_string(arena, source.file),
                      source.line,
                      data->count,
                      data->count ? data->bytes / data->count : 0,
                      fmin(data->stall_cycles / review->run->cycles, 1),
                      data->misses > 0 ? data->bytes_used / data->misses / LINE_SIZE : NAN};
}

static void add_field(Arena *arena, DataCost *type, const Member *member, double weight)
{
    type->weight += weight;
    for (FieldCost *field = type->fields.items; field < type->fields.items + type->fields.count;
         field++)
        if (field->offset == member->offset) {
            field->weight += weight;
            return;
        }
    LIST_PUSH(
        arena, &type->fields,
        (FieldCost){arena_string(arena, member->name), member->offset, member->type->size, weight});
}

/* Each file has its own description of a type. */
static TypeCost *find_type(Arena *arena, const RunReview *review, TypeCosts *types,
                           const Type *type)
{
    const char *name =
        *type->name ? name_shorten(review->arena, type->name) : "a struct with no name";
    for (TypeCost *known = types->items; known < types->items + types->count; known++)
        if (known->cost.size == type->size && strcmp(known->cost.name, name) == 0)
            return known;
    LIST_PUSH(review->arena, types,
              (TypeCost){
                  {DATA_TYPE, arena_string(arena, name), "", .size = type->size, .line_use = NAN}});
    return &types->items[types->count - 1];
}

static int by_falling_field_weight(const void *left, const void *right)
{
    const FieldCost *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1)
                                  : (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_falling_weight(const void *left, const void *right)
{
    const DataCost *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : strcmp(a->name, b->name);
}

/* A layout helps only where lines are missed, and not where L1's own latency is what costs. */
static const char *advise_layout(Arena *arena, const RunReview *review, const TypeCost *type)
{
    const DataCost *cost = &type->cost;
    StringList names = {0};
    uint64_t bytes = 0, first = UINT64_MAX, end = 0;
    for (const FieldCost *field = cost->fields.items;
         field < cost->fields.items + cost->fields.count; field++) {
        if (file_has_suffix(field->name, "[]"))
            return NULL;
        LIST_PUSH(review->arena, &names, PHRASE(review, "`%s`", field->name));
        bytes += field->size;
        first = earlier(first, field->offset);
        end = later(end, field->offset + field->size);
    }
    if (!review_matters(review, type->miss_cycles) || bytes > LINE_SIZE || 2 * bytes > cost->size)
        return NULL;
    if (end - first > LINE_SIZE)
        return arena_format(arena,
                            "put %s next to each other: they take %d bytes, and are spread over %d",
                            phrase_list(review, &names), (int)bytes, (int)(end - first));
    return arena_format(
        arena,
        "keep %s apart from the other fields, so that a line holds %d of them in place of %.2g",
        phrase_list(review, &names), (int)(LINE_SIZE / later(bytes, 1)),
        fmax((double)LINE_SIZE / (double)cost->size, 1));
}

/* A field may never stall only because another one's miss fetches its line. A layout must keep it
 * close too. */
static void add_companions(Arena *arena, ObservedRun *run, const ObservedInstruction *missing,
                           DataCost *type)
{
    EACH_OBSERVED(other, &observed_function(run, missing->own)->own)
        if (other->access && other->op.size > 0 && other->executions >= missing->executions / 2 &&
            observed_usual_data(other) == observed_usual_data(missing) &&
            observed_field(run, other)->holder == observed_field(run, missing)->holder)
            add_field(arena, type, &observed_field(run, other)->field, 0);
}

static void add_types(Arena *arena, const RunReview *review, DataCosts *costs)
{
    ObservedRun *run = review->run;
    TypeCosts types = {0};
    EACH_OBSERVED(instruction, &run->instructions) {
        if (!instruction->access || instruction->op.size == 0 ||
            instruction->memory_cycles < least_typed * run->cycles)
            continue;
        const AccessedField *accessed = observed_field(run, instruction);
        if (!accessed->holder)
            continue;
        TypeCost *type = find_type(arena, review, &types, accessed->holder);
        add_field(arena, &type->cost, &accessed->field, instruction->memory_cycles / run->cycles);
        type->miss_cycles += fmin(instruction->access->miss_cycles, instruction->memory_cycles);
        if (review_matters(review, instruction->access->miss_cycles))
            add_companions(arena, run, instruction, &type->cost);
    }
    for (TypeCost *type = types.items; type < types.items + types.count; type++) {
        qsort(type->cost.fields.items, type->cost.fields.count, sizeof(FieldCost),
              by_falling_field_weight);
        type->cost.layout = advise_layout(arena, review, type);
        type->cost.weight = fmin(type->cost.weight, 1);
        if (type->cost.weight >= least_data)
            LIST_PUSH(arena, costs, type->cost);
    }
}

void summary_add_data(Arena *arena, const RunReview *review, Result *result)
{
    const ObservedRun *run = review->run;
    for (size_t i = 0; i < run->data.count; i++)
        if (run->data.items[i]->stall_cycles >= least_data * run->cycles)
            LIST_PUSH(arena, &result->data, cost_of_data(arena, review, run->data.items[i]));
    add_types(arena, review, &result->data);
    if (result->data.count > 1)
        qsort(result->data.items, result->data.count, sizeof(DataCost), by_falling_weight);
}
