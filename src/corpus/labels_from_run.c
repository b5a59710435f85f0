/* A report names files in the build tree, so each function is traced back to the unmodified source,
 * where training will look for it. Library code, and code that the build generated or changed,
 * cannot be found there and get no labels. */
#include "base/files/file.h"
#include "corpus/job.h"
#include "records/result_read.h"
#include "source/source.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_COUNTED = 64 << 20, LARGEST_REPORT = 1 << 30 };

typedef LIST(Label) LabelList;

const char *collect_path_within(Arena *arena, const char *tree, const char *path)
{
    const char *resolved = file_resolve(arena, path);
    size_t length = strlen(tree);
    bool within = resolved && strncmp(resolved, tree, length) == 0 && resolved[length] == '/';
    return within ? resolved + length + 1 : NULL;
}

static LabelList list_busy(const CorpusJob *job, const Result *result, const char *workload,
                           Level level)
{
    Arena *arena = job->arena;
    const char *tree = job_path(job, level_name(level));
    LabelList found = {0};
    for (size_t i = 0; i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        if (function->instructions < FEWEST_INSTRUCTIONS ||
            function->detailed_instructions < FEWEST_DETAILED || function->cycles == 0)
            continue;
        Label label = {collect_path_within(arena, tree, function->file),
                       arena_string(arena, function->name),
                       function->line,
                       .workload = workload,
                       function->instructions,
                       function->cycles,
                       shares_as_stored(&function->shares),
                       line_labels(arena, function, function->line)};
        if (label.file)
            LIST_PUSH(arena, &found, label);
    }
    return found;
}

/* Whether the build neither made nor changed `file`. */
static bool is_untouched(const CorpusJob *job, Level level, const char *file)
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
    arena_free(&arena);
    return untouched;
}

/* NULL unless it is untouched, and is C. */
static Source *open_untouched(const CorpusJob *job, Level level, const char *file)
{
    const char *path = arena_format(job->arena, "%s/%s", job->source, file);
    return is_untouched(job, level, file) ? source_open(path, &(SourceOptions){0}, &(Error){0})
                                          : NULL;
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

/* By position. Where a definition was compiled more than once, the busiest copy comes first. */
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

/* We have no reader of C++, so there a function is known by its name and its place. */
static void keep_named(const CorpusJob *job, const LabelList *found, LabelSet *set)
{
    uint64_t previous = 0;
    for (size_t i = 0; i < found->count; i++) {
        Label label = found->items[i];
        const char *place =
            arena_format(job->arena, "%s:%d %s", label.file, label.line, label.function);
        label.hash = hash_bytes(HASH_START, place, strlen(place));
        if (label.hash != previous && is_untouched(job, set->level, label.file))
            LIST_PUSH(job->arena, &set->labels, label);
        previous = label.hash;
    }
}

static void keep_defined(const CorpusJob *job, const LabelList *found, LabelSet *set)
{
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

/* A label is the shares of a function's own instructions on one simulated core. Threads, system
 * time and Valgrind's arithmetic spoil a comparison of whole runs, but not a label. */
static bool check_run(const Result *result, const char *workload, Error *error)
{
    if (!result->total)
        return error_set(error, "not the report of a measurement");
    if (result->total->exit_status != 0)
        return error_set(error, "workload '%s' exited with status %d", workload,
                         result->total->exit_status);
    const Warning *cut = warnings_cut_short(&result->warnings);
    return !cut || error_set(error, "workload '%s' gives no labels. %s", workload, cut->message);
}

bool collect_read_report(const CorpusJob *job, const char *report, const char *workload,
                         LabelSet *set, FactLabels *facts, Error *error)
{
    Arena scratch = {0};
    Bytes text;
    Result result;
    bool ok = file_read(&scratch, report, LARGEST_REPORT, &text, error) &&
              result_read(&scratch, report, text.bytes, &result, error) &&
              (check_run(&result, workload, error) || error_place(error, report, 0));
    if (ok) {
        set->cpu = arena_string(job->arena, result.cpu);
        LabelList found = list_busy(job, &result, workload, set->level);
        if (found.count > 0)
            qsort(found.items, found.count, sizeof *found.items, by_place);
        (job->recipe->is_cxx ? keep_named : keep_defined)(job, &found, set);
        if (result.assembly)
            collect_read_facts(job, set->level, result.assembly, facts);
    }
    arena_free(&scratch);
    return ok;
}
