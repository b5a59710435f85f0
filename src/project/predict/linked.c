/* Every unit is read first, since a function's forecast rests on all the rest. Code that the
 * system's headers and a language's library brought in is part of the program, but gets no
 * forecast. */
#include "project/predict/linked.h"

#include "base/progress.h"
#include "binary/system_paths.h"
#include "forecast/forecast.h"
#include "records/function_names.h"

#include <stdlib.h>
#include <string.h>

/* Of an unoptimized file's instructions, more than this part go to the stack's variables. */
static const double unoptimized_stack_use = 0.25;

/* The copy of a function that has most code. */
typedef struct {
    FunctionResult forecast;
    const LineGraph *line_graph;
    size_t unit, instructions;
    Level level;
} LinkedFunction;

typedef struct {
    Arena *arena, own;
    const PredictRequest *request;
    LIST(UnitSummary) units;
    LIST(LinkedFunction) functions;
    Map indexes;
} LinkedReading;

/* GCC lists its options. Other compilers do not, so there the code tells. */
static Level level_of(const LinkedUnit *unit, const PlacedInstructions *instructions)
{
    const char *producer = unit->origin.producer, *level = NULL;
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    if (level || strstr(producer, " -g"))
        return level && *level != '0' ? LEVEL_O2 : LEVEL_O0;
    double on_stack = 0;
    for (size_t i = 0; i < instructions->all.count; i++)
        on_stack +=
            (instructions->all.items[i].properties.set &
             (UINT64_C(1) << PROPERTY_STACK_LOAD | UINT64_C(1) << PROPERTY_STACK_STORE)) != 0;
    return on_stack > unoptimized_stack_use * (double)instructions->all.count ? LEVEL_O0 : LEVEL_O2;
}

static void add_owner(LinkedReading *reading, LineGraphBuilder *builder, const OwnerFunction *owner,
                      Level level)
{
    const char *wanted = reading->request->function;
    if (owner->line == 0 || !*owner->file || path_is_of_system(owner->file) ||
        (wanted && !name_matches(owner->name, wanted)))
        return;
    size_t index = *function_place_slot(&reading->own, &reading->indexes,
                                        (FunctionPlace){owner->name, owner->file, "", owner->line},
                                        reading->functions.count);
    if (index == reading->functions.count)
        LIST_PUSH(&reading->own, &reading->functions,
                  (LinkedFunction){
                      {file_from_here(reading->arena, arena_string(reading->arena, owner->file)),
                       arena_string(reading->arena, owner->name), owner->line}});
    LinkedFunction *function = &reading->functions.items[index];
    if (owner->instructions.count <= function->instructions)
        return;
    function->forecast.end_line = owner->last_line;
    *function =
        (LinkedFunction){function->forecast, line_graph_build_for(&reading->own, builder, owner),
                         reading->units.count, owner->instructions.count, level};
}

static void read_unit(LinkedReading *reading, Arena *scratch, const Object *linked,
                      const LinkedUnit *unit)
{
    CompiledCode compiled = compiled_code_of_linked(scratch, linked, unit);
    LineGraphBuilder *builder =
        line_graph_builder_open(scratch, &compiled, model_needs(reading->request->model), 0);
    const PlacedInstructions *instructions = line_graph_builder_instructions(builder);
    Level level = level_of(unit, instructions);
    for (size_t i = 0; i < instructions->owners.count; i++)
        add_owner(reading, builder, &instructions->owners.items[i], level);
    LIST_PUSH(&reading->own, &reading->units, line_graph_builder_summary(&reading->own, builder));
}

static bool read_file(LinkedReading *reading, const char *path, Error *error)
{
    if (!file_is_elf(path)) {
        error_at(error, path, 0, "is not a linked file, as the first path is");
        return error_hint(error, "forecast a program and source files apart");
    }
    Arena own = {0}, scratch = {0};
    Object linked;
    bool ok = object_open_linked(&own, path, &linked, error);
    LinkedUnits units = ok ? linked_units_list(&own, &linked) : (LinkedUnits){0};
    if (ok && units.count == 0) {
        error_at(error, path, 0, "has no debug information");
        ok = error_hint(error, "build it with -g, and do not strip it");
    }
    for (size_t i = 0; i < units.count; i++) {
        progress_status("read %zu of the %zu files in %s", i, units.count, path);
        arena_reset(&scratch);
        read_unit(reading, &scratch, &linked, &units.items[i]);
    }
    progress_clear();
    object_close(&linked);
    arena_free(&scratch);
    arena_free(&own);
    return ok;
}

static int by_place(const void *left, const void *right)
{
    const FunctionResult *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : a->line != b->line ? a->line - b->line : strcmp(a->name, b->name);
}

static Level usual_level(const LinkedReading *reading)
{
    size_t unoptimized = 0;
    for (size_t i = 0; i < reading->functions.count; i++)
        unoptimized += reading->functions.items[i].level == LEVEL_O0;
    return 2 * unoptimized > reading->functions.count ? LEVEL_O0 : LEVEL_O2;
}

static bool forecast_all(LinkedReading *reading, Result *result, Error *error)
{
    const PredictRequest *request = reading->request;
    const Model *model = request->model;
    const ProgramFlow *flow =
        program_flow_solve(&reading->own, reading->units.items, reading->units.count, true);
    Level usual = usual_level(reading);
    *result = (Result){model->cpu, level_name(usual), .learned_from = model->learned_from,
                       .is_adapted = model->is_adapted, .workload_class = request->workload_class};
    for (size_t i = 0; i < reading->functions.count; i++)
        if (!model_knows(model, BASIS_COMPILED, reading->functions.items[i].level))
            return error_set(error, "the model was not trained on machine code for -%s",
                             level_name(reading->functions.items[i].level));
    Arena scratch = {0};
    for (LinkedFunction *function = reading->functions.items;
         function < reading->functions.items + reading->functions.count; function++) {
        arena_reset(&scratch);
        line_graph_place(function->line_graph, flow, function->unit);
        forecast_function(reading->arena, &scratch, model,
                          &(FunctionGraphs){NULL, function->forecast.line, function->line_graph},
                          function->level, request->workload_class, &function->forecast);
        function->forecast.level = function->level == usual ? NULL : level_name(function->level);
        LIST_PUSH(reading->arena, &result->functions, function->forecast);
    }
    arena_free(&scratch);
    qsort(result->functions.items, result->functions.count, sizeof(FunctionResult), by_place);
    return true;
}

static bool check_found(const LinkedReading *reading, Error *error)
{
    const char *wanted = reading->request->function;
    if (reading->functions.count > 0)
        return true;
    if (wanted) {
        error_set(error, "no function named '%s' has code there", wanted);
        return error_hint(error, "leave out --function to list them all");
    }
    error_set(error, "only the system's libraries have debug information there");
    return error_hint(error, "build your own code with -g");
}

bool predict_linked(Arena *arena, const PredictRequest *request, Result *result,
                    StringList *warnings, Error *error)
{
    if (request->model->facts.members == 0 || model_needs(request->model).reads_source) {
        error_set(error, "this model cannot forecast without source");
        return error_hint(error, "name the C files, or use a model trained with --without source");
    }
    LinkedReading reading = {arena, .request = request};
    bool ok = true;
    for (size_t i = 0; ok && i < request->paths.count; i++)
        ok = read_file(&reading, request->paths.items[i], error);
    ok = ok && check_found(&reading, error) && forecast_all(&reading, result, error);
    if (ok && strcmp(result->level, level_name(LEVEL_O0)) == 0)
        LIST_PUSH(arena, warnings,
                  "this code was built without optimization, so the forecast is for -O0");
    arena_free(&reading.own);
    return ok;
}
