#include "corpus/import_labels.h"

#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/map.h"
#include "base/progress.h"
#include "source/source.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

/* Rows of an export with less weight than this rest on only a few samples. */
static const double least_weight = 0.001;

typedef LIST(Label) Definitions;

typedef struct {
    Map indexes; /* by name */
    LIST(Definitions) named;
} Catalog;

static void catalog_file(Arena *arena, Catalog *catalog, const char *path, const char *file)
{
    Error unreadable;
    Source *source = source_open(path, &(SourceOptions){0}, &unreadable);
    if (!source && access(path, R_OK) != 0)
        progress_note("perfcast: %s, so its functions get no labels", error_line(&unreadable).text);
    for (size_t i = 0; source && i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        if (function->skipped)
            continue;
        size_t index = *map_slot(arena, &catalog->indexes, function->name, strlen(function->name),
                                 catalog->named.count);
        if (index == catalog->named.count)
            LIST_PUSH(arena, &catalog->named, (Definitions){0});
        LIST_PUSH(
            arena, &catalog->named.items[index],
            (Label){file, arena_string(arena, function->name), function->line, function->hash});
    }
    if (source)
        source_close(source);
}

/* How many trailing components two paths share. A result may come from another machine. */
static int shared_parts(const char *path, const char *other)
{
    const char *a = path + strlen(path), *b = other + strlen(other);
    int parts = 0;
    for (;; a--, b--) {
        bool a_starts = a == path || a[-1] == '/';
        bool b_starts = b == other || b[-1] == '/' || b[-1] == '\\';
        parts += a_starts && b_starts;
        if (a == path || b == other || (a[-1] != b[-1] && !(a_starts && b_starts)))
            return parts;
    }
}

/* Returns how many definitions match best, and puts one of them in `*found`. */
static size_t find_definition(const Catalog *catalog, const FunctionResult *function, Label *found)
{
    size_t index, count = 0;
    if (!map_find(&catalog->indexes, function->name, strlen(function->name), &index))
        return 0;
    assert(index < catalog->named.count);
    const Definitions *definitions = &catalog->named.items[index];
    int best = *function->file ? 1 : 0;
    for (size_t i = 0; i < definitions->count; i++) {
        const Label *definition = &definitions->items[i];
        int fit = shared_parts(definition->file, function->file);
        bool is_other = function->hash ? function->hash != definition->hash
                                       : function->line > 0 && function->line != definition->line;
        if (fit < best || is_other)
            continue;
        count = fit > best ? 1 : count + 1;
        best = fit;
        *found = *definition;
    }
    return count;
}

static bool is_brief(const Result *result, const FunctionResult *function)
{
    if (function->origin == ORIGIN_SIMULATED && function->detailed_instructions < FEWEST_DETAILED)
        return true;
    return function->instructions < FEWEST_INSTRUCTIONS || function->scaled_from > 0 ||
           function->is_blurred ||
           (result->import && result->import->weighted_by && function->weight < least_weight);
}

static uint64_t known(uint64_t count)
{
    return count == COUNT_UNKNOWN ? 0 : count;
}

bool import_labels_join(Arena *arena, const ImportedProgram *program, const Result *result,
                        LabelSet *set, ImportCounts *counts, Error *error)
{
    if (result_origin(result) == ORIGIN_PREDICTED)
        return error_set(error, "a forecast cannot be a label; give a saved run or an export");
    Catalog catalog = {0};
    for (size_t i = 0; i < program->files.count; i++) {
        const char *path = program->files.items[i], *file = path + strlen(program->source);
        catalog_file(arena, &catalog, path, file + strspn(file, "/"));
    }
    for (size_t i = 0; i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        Label label;
        size_t fits = find_definition(&catalog, function, &label);
        if (fits != 1 || is_brief(result, function)) {
            ++*(fits == 0  ? &counts->not_found
                : fits > 1 ? &counts->ambiguous
                           : &counts->too_brief);
            continue;
        }
        label.workload = program->workload;
        label.instructions = known(function->instructions);
        label.cycles = known(function->cycles);
        label.shares = shares_from_amounts(function->shares.of);
        label.lines = line_labels(arena, function, function->line ? function->line : label.line);
        LIST_PUSH(arena, &set->labels, label);
        counts->labelled++;
    }
    if (counts->labelled == 0)
        return error_at(error, program->source, 0,
                        "no function can be labelled: %zu are not defined here, %zu are defined "
                        "more than once, and %zu ran too briefly",
                        counts->not_found, counts->ambiguous, counts->too_brief);
    return true;
}

static bool keep_other_workloads(Arena *arena, const char *path, const char *workload,
                                 LabelSet *set, Error *error)
{
    LabelSet old;
    if (!labels_read(arena, path, &old, error))
        return false;
    if (!old.source || strcmp(old.cpu, set->cpu) != 0 || old.origin != set->origin) {
        error_at(error, path, 0, "already holds %s labels for %s%s", origin_name(old.origin),
                 old.cpu, old.source ? "" : ", from the corpus");
        return error_hint(error, "choose another --name or --data");
    }
    for (size_t i = 0; i < old.labels.count; i++)
        if (strcmp(old.labels.items[i].workload, workload) != 0)
            LIST_PUSH(arena, &set->labels, old.labels.items[i]);
    set->side = set->side ? set->side : old.side;
    return true;
}

/* Keeps the file's other workloads, including those that another process is adding right now. */
static bool add_to_file(Arena *arena, const char *folder, const char *path, const char *workload,
                        const LabelSet *own, Error *error)
{
    int lock = lock_folder(folder, error);
    LabelSet set = *own;
    memset(&set.labels, 0, sizeof set.labels);
    bool ok = lock >= 0 &&
              (!file_exists(path) || keep_other_workloads(arena, path, workload, &set, error));
    for (size_t i = 0; i < own->labels.count; i++)
        LIST_PUSH(arena, &set.labels, own->labels.items[i]);
    ok = ok && labels_write(path, &set, error);
    lock_release(lock);
    return ok;
}

bool import_labels_add(Arena *arena, const Folders *folders, const ImportedProgram *program,
                       const Result *result, ImportCounts *counts, Error *error)
{
    const char *folder = folders_labels(arena, folders);
    *counts = (ImportCounts){labels_path(arena, folder, program->program, program->level)};
    LabelSet set = {program->program,      "",          "", program->level,
                    result_origin(result), result->cpu, "", .source = program->source,
                    .side = program->side};
    return import_labels_join(arena, program, result, &set, counts, error) &&
           add_to_file(arena, folder, counts->path, program->workload, &set, error);
}
