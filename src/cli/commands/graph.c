/* perfcast graph: prints the program graph of a C function, or the control-flow graph of a binary.
 */
#include "base/progress.h"
#include "base/suggest.h"
#include "binary/image.h"
#include "cli/command.h"
#include "forecast/forecast.h"
#include "project/inputs.h"
#include "project/project_dir.h"
#include "report/graphs/cfg_view.h"
#include "report/graphs/graph_view.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_BINARY = 1 << 30 };

/* Of the definitions of `name`, as in the branches of an #if, finds the first that is not skipped,
 * or else the first. */
static bool find_function(const Source *source, const char *name, size_t *index)
{
    bool found = false;
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        if (strcmp(function->name, name) != 0)
            continue;
        if (!found || (source_function(source, *index)->skipped && !function->skipped))
            *index = i;
        found = true;
    }
    return found;
}

static bool refuse_name(Invocation *invocation, const StringList *names, const char *file,
                        const char *name)
{
    error_at(invocation->error, file, 0, "no function is named '%s'", name);
    if (names->count == 0)
        return error_hint(invocation->error, "the file defines none");
    return error_hint(invocation->error, "the nearest: %s",
                      suggest_names(invocation->arena, names, name));
}

/* The project's own, or else the shipped one. */
static const Model *usual_model(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const char *path =
        project_dir_model(arena, project_dir_find(arena, invocation->operands.items[0]));
    const Model *own = path ? model_open(arena, path, invocation->error) : NULL;
    if (path && !own)
        progress_note("perfcast: %s; using the shipped model", error_line(invocation->error).text);
    return own ? own : model_open(arena, NULL, invocation->error);
}

static bool print_graph(Invocation *invocation, Source *source, const char *file, const char *name,
                        const char *model_path)
{
    size_t index = 0;
    if (!find_function(source, name, &index)) {
        StringList names = {0};
        for (size_t i = 0; i < source_function_count(source); i++)
            LIST_PUSH(invocation->arena, &names, source_function(source, i)->name);
        return refuse_name(invocation, &names, file, name);
    }
    const SourceFunction *function = source_function(source, index);
    Error reason = {0};
    const Graph *graph = graph_build(invocation->arena, source, index, &reason);
    if (!graph)
        return error_at(invocation->error, file, function->line, "'%s' is skipped: %s", name,
                        reason.message);
    const Model *model = model_path ? model_open(invocation->arena, model_path, invocation->error)
                                    : usual_model(invocation);
    if (!model)
        return false;
    const float *attention = forecast_attention(invocation->arena, model, graph);
    Buffer out = {0};
    if (invocation_format_is(invocation, "json"))
        graph_view_json(&out, file, function, graph, attention);
    else if (invocation_format_is(invocation, "text"))
        graph_view_text(&out, file, function, graph);
    else
        graph_view_dot(&out, function, graph, attention);
    return invocation_write_output(invocation, STDOUT_FILENO, &out);
}

static bool print_binary(Invocation *invocation, const char *path, const char *name)
{
    Arena *arena = invocation->arena;
    Bytes file;
    Cfg cfg;
    if (!file_read(arena, path, LARGEST_BINARY, &file, invocation->error) ||
        !cfg_build(arena, path, file, &cfg, invocation->error))
        return false;
    StringList names = {0};
    bool found = !name;
    for (size_t i = 0; i < cfg.functions.count && !found; i++) {
        LIST_PUSH(arena, &names, cfg.functions.items[i].name);
        found = strcmp(names.items[i], name) == 0;
    }
    if (!found)
        return refuse_name(invocation, &names, path, name);
    Buffer out = {0};
    cfg_view(&out, invocation->format, path, &cfg, name);
    return invocation_write_output(invocation, STDOUT_FILENO, &out);
}

static bool run(Invocation *invocation)
{
    const char *name = NULL, *model = NULL;
    const Option options[] = {
        {"--function", "NAME", "the function to show; of a binary, all by default", .text = &name},
        {"--model", "FILE", "the model whose attention shades the nodes", .text = &model}};
    if (!invocation_parse(invocation, options, COUNT_OF(options)))
        return false;
    if (invocation->operands.count != 1)
        return invocation_usage_error(invocation,
                                      "name one C file or ELF file, or - for standard input");
    const char *path = invocation->operands.items[0];
    if (file_is_elf(path))
        return print_binary(invocation, path, name);
    if (!name)
        return invocation_usage_error(invocation, "name a function with --function");
    SourceOptions macros = {.optimizing = true};
    if (!source_options_parse(invocation->arena, invocation->rest.items, invocation->rest.count,
                              &macros, invocation->error))
        return false;
    Source *source = input_open(path, &macros, invocation->error);
    if (!source)
        return false;
    bool ok = print_graph(invocation, source, input_name(path), name, model);
    source_close(source);
    return ok;
}

const CliCommand graph_command = {
    .name = "graph",
    .usage = "FILE --function NAME [OPTIONS] [-- COMPILER_ARGS]",
    .summary = "Print a C function's program graph, or a binary's control-flow graph",
    .formats = "dot|json|text",
    .run = run,
};
