/* From a measurement to labels. A report names files in the build tree, so each function is traced
 * back to the untouched source, where training will look for it. Code that the build generated or
 * changed, and library code, have no place there and are dropped. */
#include "base/file.h"
#include "learn/collect_job.h"
#include "records/json.h"
#include "source/source.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_COUNTED = 64 << 20 };

typedef LIST(Label) LabelList;

/* The part of `path` below `tree`, or NULL. */
static const char *path_within(Arena *arena, const char *tree, const char *path)
{
    const char *resolved = file_resolve(arena, path);
    size_t length = strlen(tree);
    bool within = resolved && strncmp(resolved, tree, length) == 0 && resolved[length] == '/';
    return within ? resolved + length + 1 : NULL;
}

static bool read_function(Arena *arena, const char *tree, json_t *function, const char *workload,
                          LabelList *found)
{
    Label label = {.workload = workload};
    const char *file, *name;
    json_int_t instructions, detailed, cycles;
    json_t *shares;
    if (json_unpack(function, "{ss ss si sI sI sI so}", "file", &file, "name", &name, "line",
                    &label.line, "instructions", &instructions, "detailed_instructions", &detailed,
                    "cycles", &cycles, "shares", &shares) != 0 ||
        !json_read_shares(shares, &label.shares))
        return false;
    if (instructions < FEWEST_INSTRUCTIONS || detailed < FEWEST_DETAILED || cycles <= 0)
        return true;
    label.file = path_within(arena, tree, file);
    label.function = arena_string(arena, name);
    label.instructions = (uint64_t)instructions;
    label.cycles = (uint64_t)cycles;
    if (label.file)
        LIST_PUSH(arena, found, label);
    return true;
}

static bool read_functions(const Job *job, json_t *root, const char *workload, LabelSet *set,
                           LabelList *found, Error *error)
{
    const char *cpu, *tree = job_path(job, level_name(set->level));
    int status;
    json_t *functions;
    if (json_unpack(root, "{ss s{si} so}", "cpu", &cpu, "total", "exit_status", &status,
                    "functions", &functions) != 0)
        return error_set(error, "not the report of a measurement");
    if (status != 0)
        return error_set(error, "workload '%s' exited with status %d", workload, status);
    set->cpu = arena_string(job->arena, cpu);
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (!read_function(job->arena, tree, json_array_get(functions, i), workload, found))
            return error_set(error, "function %zu of the report is incomplete", i + 1);
    return true;
}

/* The source of `file`, unless the build made or changed it, or it is not C. */
static Source *open_untouched(const Job *job, Level level, const char *file)
{
    Arena arena = {0};
    Error ignored;
    Bytes original, built;
    const char *path = arena_format(&arena, "%s/%s", job->source, file);
    const char *copy = arena_format(&arena, "%s/%s/%s", job->folder, level_name(level), file);
    bool untouched = file_read(&arena, path, LARGEST_COUNTED, &original, &ignored) &&
                     file_read(&arena, copy, LARGEST_COUNTED, &built, &ignored) &&
                     original.size == built.size &&
                     memcmp(original.bytes, built.bytes, built.size) == 0;
    Source *source = untouched ? source_open(path, &(SourceOptions){0}, &ignored) : NULL;
    arena_free(&arena);
    return source;
}

static const SourceFunction *find_definition(const Source *source, const Label *label)
{
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        if (function->line == label->line && strcmp(function->name, label->function) == 0)
            return function;
    }
    return NULL;
}

/* By place, and the busiest first where one definition was compiled more than once. */
static int by_place(const void *first, const void *second)
{
    const Label *a = first, *b = second;
    int order = strcmp(a->file, b->file);
    if (order == 0)
        order = a->line - b->line;
    if (order == 0)
        order = strcmp(a->function, b->function);
    return order ? order
                 : (a->instructions < b->instructions) - (a->instructions > b->instructions);
}

static void keep_defined(const Job *job, LabelList *found, LabelSet *set)
{
    if (found->count > 0)
        qsort(found->items, found->count, sizeof *found->items, by_place);
    Source *source = NULL;
    const SourceFunction *previous = NULL;
    for (size_t i = 0; i < found->count; i++) {
        Label label = found->items[i];
        if (i == 0 || strcmp(label.file, found->items[i - 1].file) != 0) {
            if (source)
                source_close(source);
            source = open_untouched(job, set->level, label.file);
            previous = NULL;
        }
        const SourceFunction *definition = source ? find_definition(source, &label) : NULL;
        if (!definition || definition == previous)
            continue;
        previous = definition;
        label.hash = definition->hash;
        LIST_PUSH(job->arena, &set->labels, label);
    }
    if (source)
        source_close(source);
}

bool collect_read_report(const Job *job, const char *report, const char *workload, LabelSet *set,
                         Error *error)
{
    json_error_t why;
    json_t *root = json_load_file(report, 0, &why);
    if (!root)
        return error_at(error, report, 0, "not JSON: %s", why.text);
    LabelList found = {0};
    bool ok = read_functions(job, root, workload, set, &found, error);
    json_decref(root);
    if (ok)
        keep_defined(job, &found, set);
    return ok || error_place(error, report, 0);
}
