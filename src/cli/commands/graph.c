/* perfcast graph: prints the program graph of a C function, or the control-flow graph of a binary.
 */
#include "base/progress.h"
#include "binary/image.h"
#include "cli/command.h"
#include "forecast/forecast.h"
#include "project/inputs.h"
#include "project/project_dir.h"
#include "report/graphs/cfg_view.h"
#include "report/graphs/graph_view.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { COMPARED_BYTES = 64, MAX_SUGGESTIONS = 3, LARGEST_BINARY = 1 << 30 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many characters must be added, dropped or changed, whatever their case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[COMPARED_BYTES + 1], length = strnlen(b, COMPARED_BYTES);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < COMPARED_BYTES && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t changed =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(changed, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[length];
}

/* The few names nearest to `wanted`, with commas between. */
static const char *nearest_names(Arena *arena, const StringList *names, const char *wanted)
{
    size_t count = names->count;
    size_t *distances = ARENA_NEW(arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = names->items[i];
        distances[i] = smaller(edit_distance(name, wanted), strstr(name, wanted) ? 1 : SIZE_MAX);
    }
    const char *list = "";
    for (int listed = 0; listed < MAX_SUGGESTIONS; listed++) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            best = distances[i] < distances[best] ? i : best;
        if (distances[best] == SIZE_MAX)
            break;
        const char *name = names->items[best];
        list = arena_format(arena, "%s%s%s", list, listed ? ", " : "", name);
        for (size_t i = 0; i < count; i++)
            if (strcmp(names->items[i], name) == 0)
                distances[i] = SIZE_MAX;
    }
    return list;
}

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
                      nearest_names(invocation->arena, names, name));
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

/* A pipe can be read only once, and is taken to hold C. */
static bool is_binary(const char *path)
{
    char start[4];
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    ssize_t size = descriptor < 0 ? 0 : pread(descriptor, start, sizeof start, 0);
    if (descriptor >= 0)
        close(descriptor);
    return size > 0 && image_is_elf((Bytes){start, (size_t)size});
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
    if (is_binary(path))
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
