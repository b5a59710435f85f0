/* Each pair is a task, which compares the functions that have one name in both versions. Its code
 * stays in memory if others are left, since their counterparts may be in any other pair. */
#include "project/diff/file_pairs.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "project/explain.h"
#include "source/lines.h"
#include "source/source.h"

#include <stdlib.h>
#include <string.h>

/* These count for the functions that call them. */
#define CLONES "*.part.* *.isra.* *.constprop.* *.cold* *.localalias* *.specialized.*"

const char *path_from_here(Arena *arena, const char *path)
{
    const char *here = file_resolve(arena, "."), *up = "";
    here = arena_format(arena, "%s/", here ? here : "");
    size_t shared = 0;
    for (size_t i = 0; here[i] && here[i] == path[i]; i++)
        shared = here[i] == '/' ? i + 1 : shared;
    for (const char *at = here + shared; *at; at++)
        up = *at == '/' ? arena_format(arena, "../%s", up) : up;
    return shared > 1 ? arena_format(arena, "%s%s", up, path + shared) : path;
}

FilePair *file_pairs_add(Arena *arena, FilePairs *pairs, const FilePair *pair)
{
    FilePair *added = ARENA_NEW(arena, FilePair, 1);
    *added = *pair;
    for (int side = OLD; side <= NEW; side++)
        added->sides[side].number = 2 * pairs->pairs.count + (size_t)side;
    LIST_PUSH(arena, &pairs->pairs, added);
    return added;
}

/* ---- One pair ---- */

typedef struct {
    const FilePairs *all;
    FilePair *pair;
    Map places;
    LIST(SourceLines) texts;
} PairTask;

/* Where a function is written. */
typedef struct {
    const char *name; /* of the file, for results */
    const char *path; /* NULL for the file that was compiled */
    int line;         /* 0 if unknown */
    bool may_differ;
} FunctionLocation;

static FunctionLocation find_location(const PairTask *task, int side, const CfgFunction *function)
{
    FilePair *pair = task->pair;
    const CompiledUnit *unit = &pair->units[side];
    const Revision *revision = task->all->revision;
    int line = compiled_unit_line(unit, function);
    CodePlaces places = object_locate(&unit->object, function->address);
    const CodePlace *place = &places.items[places.count - 1];
    const char *path = line ? NULL : file_resolve(&pair->arena, place->file);
    if (!path || !types_signature(unit->object.types, function->name))
        return (FunctionLocation){pair->names[side], NULL, line, line > 0};
    const char *own = revision ? revision_original(&pair->arena, revision, path) : path;
    const FileChange *change =
        revision ? file_changes_at(&pair->arena, task->all->changes, own) : NULL;
    return (FunctionLocation){path_from_here(&pair->arena, own), path, place->function_line,
                              change ? change->differs : own != path};
}

static Snippets read_text(PairTask *task, int side, const FunctionLocation *location)
{
    Arena *arena = &task->pair->code;
    const char *key = location->path ? location->path : side == OLD ? "old" : "new";
    size_t place = *map_slot(arena, &task->places, key, strlen(key), task->texts.count);
    if (place == task->texts.count) {
        SourceLines lines = {0};
        Bytes text = task->pair->sides[side].text;
        if (!location->path ||
            (file_is_regular(location->path) &&
             file_read(arena, location->path, LARGEST_SOURCE, &text, &(Error){0})))
            source_lines_read(arena, text.bytes, text.size, &lines);
        LIST_PUSH(arena, &task->texts, lines);
    }
    return excerpt_pairs(arena, &task->texts.items[place].lines, location->line);
}

static bool is_wanted(const FilePair *pair, const char *name)
{
    bool is_listed = !pair->is_synthetic || strings_contain(&pair->only, name);
    return is_listed && !text_matches(name, CLONES);
}

static bool is_chosen(const CompareRequest *request, const char *name)
{
    return !request->function || strcmp(name, request->function) == 0;
}

static const char *if_other(const char *old, const char *new)
{
    return strcmp(old, new) != 0 ? old : NULL;
}

static void compare_function(PairTask *task, int side, const CfgFunction *function)
{
    FilePair *pair = task->pair;
    const CompareRequest *request = task->all->request;
    const CompiledUnit *sides = pair->units;
    const CfgFunction *other = object_function(&sides[!side].object, function->name);
    if (!is_wanted(pair, function->name) || (other && side == OLD))
        return;
    FunctionLocation location = find_location(task, side, function);
    const char *name = arena_string(&pair->arena, function->name);
    FunctionVersion own = {sides[side].compiled.code, function},
                    old = {sides[OLD].compiled.code, other};
    if (!other && location.may_differ)
        LIST_PUSH(&pair->arena, &pair->unmatched[side],
                  (UnmatchedFunction){location.name, name, location.line, own,
                                      types_signature(sides[side].object.types, name),
                                      read_text(task, side, &location), pair->is_asked});
    if (other)
        counterparts_note_calls(&pair->arena, old, own, &pair->swaps);
    if (!other || !pair->is_asked || !is_chosen(request, name))
        return;
    FunctionDiff diff = {location.name, name, location.line,
                         .old_file = if_other(find_location(task, OLD, other).name, location.name)};
    static_diff_compare(&pair->arena, &request->assumptions, old, own, &diff, &pair->used);
    LIST_PUSH(&pair->arena, &pair->diff.functions, diff);
}

static bool compile(FilePair *pair, int side)
{
    if (!pair->sides[side].path ||
        compiled_unit_open(&pair->code, &pair->sides[side], &pair->units[side], &pair->error))
        return true;
    pair->has_failed =
        !pair->may_fail[side] ||
        (side == NEW && pair->must_not_break &&
         compiled_unit_open(&pair->code, &pair->sides[OLD], &pair->units[OLD], &(Error){0}));
    if (!pair->is_asked || pair->is_synthetic || pair->is_covered)
        return false;
    const char *reason = arena_format(&pair->arena, "%s does not compile: %s",
                                      side == OLD ? "the old version" : "it", pair->error.message);
    LIST_PUSH(&pair->arena, &pair->diff.skipped,
              (Skipped){pair->names[pair->sides[NEW].path ? NEW : OLD], NULL, reason});
    return false;
}

static void free_code(FilePair *pair)
{
    compiled_unit_close(&pair->units[OLD]);
    compiled_unit_close(&pair->units[NEW]);
    arena_free(&pair->code);
}

static int by_place(const void *left, const void *right)
{
    const FunctionDiff *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order != 0 ? order : a->line != b->line ? a->line - b->line : strcmp(a->name, b->name);
}

static void compare_pair(void *context, size_t item, int worker)
{
    (void)worker;
    const FilePairs *all = context;
    FilePair *pair = all->pairs.items[all->done + item];
    PairTask task = {all, pair};
    progress_status("comparing file %zu of %zu", all->done + item + 1, all->pairs.count);
    pair->new_compiles = compile(pair, NEW);
    pair->is_compiled = pair->new_compiles && compile(pair, OLD);
    for (int side = NEW; pair->is_compiled && side >= OLD; side--) {
        const Cfg *cfg = &pair->units[side].object.cfg;
        for (size_t i = 0; i < cfg->functions.count; i++)
            compare_function(&task, side, &cfg->functions.items[i]);
    }
    if (pair->diff.functions.count > 1)
        qsort(pair->diff.functions.items, pair->diff.functions.count, sizeof(FunctionDiff),
              by_place);
    if (pair->unmatched[OLD].count + pair->unmatched[NEW].count == 0)
        free_code(pair);
}

void file_pairs_compare(FilePairs *pairs)
{
    parallel_for(pairs->pairs.count - pairs->done, pairs->request->threads, compare_pair, pairs);
    progress_clear();
    pairs->done = pairs->pairs.count;
}

/* ---- All together ---- */

typedef struct {
    Arena *arena;
    const CompareRequest *request;
    Diff *diff;
    Map known[2]; /* by file and name: a function's place in the diff, or UNMATCHED */
    UnmatchedFunctions unmatched[2];
    StringList used, swaps;
} Joining;

#define UNMATCHED SIZE_MAX

static size_t *find_known(Joining *joining, int side, const char *file, const char *name,
                          size_t fresh)
{
    const char *key = arena_format(joining->arena, "%s %s", name, file);
    return map_slot(joining->arena, &joining->known[side], key, strlen(key), fresh);
}

/* Many files may compile a header's function. The gravest of its verdicts stands. */
static void add_verdict(Joining *joining, const FunctionDiff *function)
{
    Diff *diff = joining->diff;
    size_t fresh = diff->functions.count;
    size_t place = *find_known(joining, NEW, function->file, function->name, fresh);
    find_known(joining, OLD, function->old_file ? function->old_file : function->file,
               function->name, place);
    if (place == fresh)
        LIST_PUSH(joining->arena, &diff->functions, *function);
    else if (function->verdict < diff->functions.items[place].verdict)
        diff->functions.items[place] = *function;
}

static void add_unmatched(Joining *joining, int side, const UnmatchedFunction *function)
{
    size_t before = joining->known[side].count;
    find_known(joining, side, function->file, function->name, UNMATCHED);
    if (joining->known[side].count > before)
        LIST_PUSH(joining->arena, &joining->unmatched[side], *function);
}

static void join_pairs(Joining *joining, const FilePairs *pairs)
{
    Arena *arena = joining->arena;
    for (size_t i = 0; i < pairs->pairs.count; i++) {
        const FilePair *pair = pairs->pairs.items[i];
        strings_append(arena, &joining->used, &pair->used);
        strings_append(arena, &joining->swaps, &pair->swaps);
        for (size_t k = 0; k < pair->diff.functions.count; k++)
            add_verdict(joining, &pair->diff.functions.items[k]);
        for (size_t k = 0; k < pair->diff.skipped.count; k++)
            LIST_PUSH(arena, &joining->diff->skipped, pair->diff.skipped.items[k]);
        joining->diff->uncompared += pair->diff.skipped.count;
    }
    for (size_t i = 0; i < pairs->pairs.count; i++)
        for (int side = OLD; side <= NEW; side++)
            for (size_t k = 0; k < pairs->pairs.items[i]->unmatched[side].count; k++)
                add_unmatched(joining, side, &pairs->pairs.items[i]->unmatched[side].items[k]);
}

static bool is_reported(const Joining *joining, const UnmatchedFunction *function)
{
    const UnmatchedFunction *other = function->counterpart ? function->counterpart : function;
    return (function->is_asked || other->is_asked) &&
           (is_chosen(joining->request, function->name) ||
            is_chosen(joining->request, other->name));
}

/* A static function may have lost its symbol, or gained one, only by being inlined. */
static void report_unmatched(Joining *joining, int side, const UnmatchedFunction *function)
{
    const UnmatchedFunction *old = function->counterpart;
    if (!is_reported(joining, function) || (old && side == OLD))
        return;
    if (!old) {
        LIST_PUSH(joining->arena, &joining->diff->skipped,
                  (Skipped){function->file, function->name,
                            side == NEW ? "only the new version has it as a function of its own"
                                        : "only the old version has it as a function of its own",
                            side == NEW ? function->line : 0});
        return;
    }
    FunctionDiff diff = {function->file, function->name, function->line,
                         .old_file = if_other(old->file, function->file),
                         .old_name = if_other(old->name, function->name)};
    static_diff_compare(joining->arena, &joining->request->assumptions, old->version,
                        function->version, &diff, &joining->used);
    LIST_PUSH(joining->arena, &joining->diff->functions, diff);
}

/* If no file at all compiles, its arguments are the likely cause. */
static const FilePair *find_failure(const FilePairs *pairs)
{
    const FilePair *skipped = NULL;
    bool any_compiles = false;
    for (size_t i = 0; i < pairs->pairs.count; i++) {
        const FilePair *pair = pairs->pairs.items[i];
        if (pair->has_failed)
            return pair;
        any_compiles |= pair->is_asked && pair->new_compiles;
        if (!skipped && pair->diff.skipped.count > 0 && pair->sides[OLD].path &&
            pair->sides[NEW].path)
            skipped = pair;
    }
    return any_compiles ? NULL : skipped;
}

static bool check_outcome(const Joining *joining, const FilePairs *pairs, Error *error)
{
    const CompareRequest *request = joining->request;
    const Diff *diff = joining->diff;
    const FilePair *failed = find_failure(pairs);
    if (failed) {
        *error = failed->error;
        return false;
    }
    if (request->function && pairs->pairs.count > 0 &&
        diff->functions.count + diff->skipped.count == 0) {
        error_set(error, "no function named '%s' is compiled there", request->function);
        return error_hint(error, "a static function may be inlined: name its caller");
    }
    return diff_count(diff, VERDICT_UNCHANGED) == diff->functions.count ||
           assumptions_check_used(&request->assumptions, &joining->used, error);
}

bool file_pairs_finish(Arena *arena, FilePairs *pairs, Diff *diff, Error *error)
{
    Joining joining = {arena, pairs->request, diff};
    join_pairs(&joining, pairs);
    counterparts_find(&joining.unmatched[OLD], &joining.unmatched[NEW], &joining.swaps);
    for (int side = NEW; side >= OLD; side--)
        for (size_t i = 0; i < joining.unmatched[side].count; i++)
            report_unmatched(&joining, side, &joining.unmatched[side].items[i]);
    Warnings warnings = {0};
    build_review_warn(arena, &pairs->review, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        LIST_PUSH(arena, &diff->warnings,
                  (DiffWarning){warning_key(warnings.items[i].kind), warnings.items[i].message});
    bool ok = check_outcome(&joining, pairs, error);
    for (size_t i = 0; i < pairs->pairs.count; i++) {
        free_code(pairs->pairs.items[i]);
        arena_adopt(arena, &pairs->pairs.items[i]->arena);
    }
    return ok;
}
