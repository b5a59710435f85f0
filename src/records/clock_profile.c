#include "records/clock_profile.h"

#include "records/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ORIGIN "clock"

/* The model is this far off for many functions, and so is one native run from the next. */
static const double USUAL_ERROR = 0.15;
enum { LEAST_SAMPLES = 30 };

static const ClockFunction *find_function(const ClockProfile *clock, const FunctionPlace *place)
{
    for (size_t i = 0; i < clock->functions.count; i++) {
        const FunctionPlace *other = &clock->functions.items[i].place;
        if (other->line == place->line && strcmp(other->name, place->name) == 0 &&
            strcmp(other->file, place->file) == 0 &&
            (*place->file || !place->object || strcmp(other->object, place->object) == 0))
            return &clock->functions.items[i];
    }
    return NULL;
}

ClockWeight clock_function_rest(const ClockFunction *function)
{
    ClockWeight rest = function->weight;
    for (size_t i = 0; i < function->lines.count; i++) {
        rest.all = fmax(rest.all - function->lines.items[i].weight.all, 0);
        rest.kernel = fmax(rest.kernel - function->lines.items[i].weight.kernel, 0);
    }
    return rest;
}

static double weight_of(const ClockFunction *function, int line, bool inclusive)
{
    if (!function)
        return 0;
    if (line < 0)
        return inclusive ? function->inclusive : function->weight.all;
    for (size_t i = 0; i < function->lines.count; i++)
        if (function->lines.items[i].line == line)
            return function->lines.items[i].weight.all;
    return line == 0 ? clock_function_rest(function).all : 0;
}

/* A sample lands a few instructions after its cause, so a line's time is shown but not judged. */
ClockComparison clock_profile_compare(const ClockProfile *clock, const FunctionPlace *place,
                                      int line, bool inclusive, uint64_t cycles,
                                      uint64_t kernel_cycles)
{
    double weight = place ? weight_of(find_function(clock, place), line, inclusive) : 1;
    double simulated =
        (double)cycles + (clock->places_kernel || !place ? (double)kernel_cycles : 0);
    double real = weight * clock->seconds * clock->hertz, samples = weight * (double)clock->samples;
    ClockComparison comparison = {weight > 0 ? weight * clock->seconds : NAN, NAN};
    if (real > 0 && (!place || (line < 0 && samples >= LEAST_SAMPLES)))
        comparison.error = simulated / real - 1;
    comparison.disagrees = fabs(comparison.error) > USUAL_ERROR + (place ? 2 / sqrt(samples) : 0);
    return comparison;
}

/* ---- Order ---- */

static int falling(double a, double b)
{
    return (a < b) - (a > b);
}

static int compare_lines(const void *left, const void *right)
{
    const ClockLine *a = left, *b = right;
    return a->weight.all != b->weight.all ? falling(a->weight.all, b->weight.all)
                                          : a->line - b->line;
}

static int compare_stacks(const void *left, const void *right)
{
    return falling(((const ClockStack *)left)->weight.all, ((const ClockStack *)right)->weight.all);
}

typedef struct {
    ClockFunction function;
    uint32_t index;
} NumberedFunction;

static int compare_functions(const void *left, const void *right)
{
    const NumberedFunction *a = left, *b = right;
    int order = falling(a->function.weight.all, b->function.weight.all);
    order = order ? order : falling(a->function.inclusive, b->function.inclusive);
    return order ? order : falling(b->index, a->index);
}

void clock_profile_sort(ClockProfile *clock)
{
    Arena scratch = {0};
    size_t count = clock->functions.count;
    NumberedFunction *sorted = ARENA_NEW(&scratch, NumberedFunction, count);
    uint32_t *places = ARENA_NEW(&scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (NumberedFunction){clock->functions.items[i], i};
    qsort(sorted, count, sizeof *sorted, compare_functions);
    for (uint32_t i = 0; i < count; i++) {
        ClockFunction *function = &clock->functions.items[i];
        *function = sorted[i].function;
        places[sorted[i].index] = i;
        if (function->lines.count > 1)
            qsort(function->lines.items, function->lines.count, sizeof(ClockLine), compare_lines);
    }
    for (size_t i = 0; i < clock->stacks.count; i++)
        for (size_t j = 0; j < clock->stacks.items[i].functions.count; j++)
            clock->stacks.items[i].functions.items[j] =
                places[clock->stacks.items[i].functions.items[j]];
    if (clock->stacks.count > 1)
        qsort(clock->stacks.items, clock->stacks.count, sizeof(ClockStack), compare_stacks);
    arena_free(&scratch);
}

/* ---- JSON ---- */

/* One sample of a long run is a small part of it, so these keep more decimals than shares do. */
static json_t *json_figure(double value)
{
    return isnan(value) ? json_null() : json_real(round(value * 1e8) / 1e8);
}

static json_t *with_weight(json_t *object, const ClockProfile *clock, ClockWeight weight)
{
    json_object_set_new(object, "weight", json_figure(weight.all));
    json_object_set_new(object, "kernel_weight", json_figure(weight.kernel));
    json_object_set_new(object, "seconds",
                        json_figure(round(weight.all * clock->seconds * 1e6) / 1e6));
    return object;
}

static json_t *function_to_json(const ClockProfile *clock, const ClockFunction *function)
{
    const FunctionPlace *place = &function->place;
    json_t *lines = json_array();
    for (size_t i = 0; i < function->lines.count; i++) {
        const ClockLine *line = &function->lines.items[i];
        json_array_append_new(
            lines, with_weight(json_pack("{si}", "line", line->line), clock, line->weight));
    }
    json_t *object = json_pack("{so so si ss so sn}", "file", json_text(place->file), "name",
                               json_text(place->name), "line", place->line, "origin", ORIGIN,
                               "object", json_text(place->object), "shares");
    with_weight(object, clock, function->weight);
    json_object_set_new(object, "inclusive_weight", json_figure(function->inclusive));
    json_object_set_new(object, "lines", lines);
    return object;
}

static json_t *stack_to_json(const ClockProfile *clock, const ClockStack *stack)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < stack->functions.count; i++)
        json_array_append_new(functions, json_integer(stack->functions.items[i]));
    return with_weight(json_pack("{so sb}", "functions", functions, "cut", stack->is_cut), clock,
                       stack->weight);
}

json_t *clock_profile_to_json(const ClockProfile *clock)
{
    json_t *functions = json_array(), *stacks = json_array();
    for (size_t i = 0; i < clock->functions.count; i++)
        json_array_append_new(functions, function_to_json(clock, &clock->functions.items[i]));
    for (size_t i = 0; i < clock->stacks.count; i++)
        json_array_append_new(stacks, stack_to_json(clock, &clock->stacks.items[i]));
    json_t *total =
        json_pack("{ss so so sb sn so so so sb sI si si}", "origin", ORIGIN, "source",
                  json_text(clock->source), "cpu", json_text(clock->cpu), "imported",
                  clock->is_imported, "shares", "seconds", json_figure(clock->seconds), "hertz",
                  json_figure(clock->hertz), "kernel_weight", json_figure(clock->kernel),
                  "kernel_placed", clock->places_kernel, "samples", (json_int_t)clock->samples,
                  "runs", clock->runs, "exit_status", clock->exit_status);
    return json_pack("{so so so}", "total", total, "functions", functions, "stacks", stacks);
}

bool clock_profile_is_in(const json_t *object)
{
    const char *origin =
        json_string_value(json_object_get(json_object_get(object, "total"), "origin"));
    return origin && strcmp(origin, ORIGIN) == 0;
}

static bool read_figure(const json_t *object, const char *key, double most, double *figure)
{
    const json_t *value = json_object_get(object, key);
    *figure = json_is_null(value) ? NAN : json_number_value(value);
    return json_is_null(value) || (json_is_number(value) && *figure >= 0 && *figure <= most);
}

static bool read_weight(const json_t *object, ClockWeight *weight)
{
    return read_figure(object, "weight", 1, &weight->all) &&
           read_figure(object, "kernel_weight", 1, &weight->kernel) &&
           weight->kernel <= weight->all;
}

static bool read_function(Arena *arena, json_t *object, ClockFunction *function)
{
    FunctionPlace place;
    json_t *lines;
    if (json_unpack(object, "{ss ss ss si so}", "name", &place.name, "file", &place.file, "object",
                    &place.object, "line", &place.line, "lines", &lines) != 0 ||
        !json_is_array(lines))
        return false;
    *function = (ClockFunction){{arena_string(arena, place.name), arena_string(arena, place.file),
                                 arena_string(arena, place.object), place.line}};
    for (size_t i = 0; i < json_array_size(lines); i++) {
        ClockLine line;
        if (json_unpack(json_array_get(lines, i), "{si}", "line", &line.line) != 0 ||
            !read_weight(json_array_get(lines, i), &line.weight))
            return false;
        LIST_PUSH(arena, &function->lines, line);
    }
    return read_weight(object, &function->weight) &&
           read_figure(object, "inclusive_weight", 1, &function->inclusive);
}

static bool read_stack(Arena *arena, const json_t *object, size_t function_count, ClockStack *stack)
{
    const json_t *functions = json_object_get(object, "functions");
    *stack = (ClockStack){.is_cut = json_is_true(json_object_get(object, "cut"))};
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *index = json_array_get(functions, i);
        if (!json_is_integer(index) || (size_t)json_integer_value(index) >= function_count)
            return false;
        LIST_PUSH(arena, &stack->functions, (uint32_t)json_integer_value(index));
    }
    return stack->functions.count > 0 && read_weight(object, &stack->weight);
}

static bool read_total(Arena *arena, json_t *total, ClockProfile *clock)
{
    int is_imported, places_kernel;
    json_int_t samples;
    if (!total ||
        json_unpack(total, "{ss ss sb sb sI si si}", "source", &clock->source, "cpu", &clock->cpu,
                    "imported", &is_imported, "kernel_placed", &places_kernel, "samples", &samples,
                    "runs", &clock->runs, "exit_status", &clock->exit_status) != 0)
        return false;
    clock->source = arena_string(arena, clock->source);
    clock->cpu = arena_string(arena, clock->cpu);
    clock->is_imported = is_imported;
    clock->places_kernel = places_kernel;
    clock->samples = (uint64_t)samples;
    return samples >= 0 && read_figure(total, "seconds", INT32_MAX, &clock->seconds) &&
           read_figure(total, "hertz", 1e12, &clock->hertz) &&
           read_figure(total, "kernel_weight", 1, &clock->kernel);
}

const ClockProfile *clock_profile_from_json(Arena *arena, json_t *object, const char **fault)
{
    ClockProfile *clock = ARENA_NEW(arena, ClockProfile, 1);
    json_t *functions = json_object_get(object, "functions"),
           *stacks = json_object_get(object, "stacks");
    *fault = !read_total(arena, json_object_get(object, "total"), clock) ? "total"
             : !json_is_array(functions)                                 ? "functions"
             : !json_is_array(stacks)                                    ? "stacks"
                                                                         : NULL;
    for (size_t i = 0; !*fault && i < json_array_size(functions); i++) {
        ClockFunction function = {0};
        if (!read_function(arena, json_array_get(functions, i), &function))
            *fault = arena_format(arena, "functions[%zu]", i);
        LIST_PUSH(arena, &clock->functions, function);
    }
    for (size_t i = 0; !*fault && i < json_array_size(stacks); i++) {
        ClockStack stack;
        if (!read_stack(arena, json_array_get(stacks, i), clock->functions.count, &stack))
            *fault = arena_format(arena, "stacks[%zu]", i);
        LIST_PUSH(arena, &clock->stacks, stack);
    }
    return *fault ? NULL : clock;
}
