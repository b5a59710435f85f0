/* A compiled copy beats one from source, a C file's own beats an included one, and a header that is
 * read alone, without its includer's macros, comes last. Among equals the costliest replay is kept,
 * and then the first file's. A C file that does not compile counts as a header. */
#include "project/predict/header_copies.h"

#include <assert.h>
#include <string.h>

typedef enum {
    RANK_OWN_COMPILED,
    RANK_INCLUDED_COMPILED,
    RANK_OWN,
    RANK_INCLUDED,
    RANK_HEADER_ALONE,
    RANK_SKIPPED_INCLUDED,
    RANK_SKIPPED_OWN,
} Rank;

static const char *function_key(Arena *arena, const char *file, int line, const char *name)
{
    return arena_format(arena, "%d %s %s", line, name ? name : "", file);
}

bool header_copies_may_keep(PredictJob *job, const FileTask *task, const FunctionResult *function)
{
    size_t order = task->number + (function->basis == BASIS_COMPILED ? 0 : job->files);
    Arena scratch = {0};
    const char *key = function_key(&scratch, function->file, function->line, function->name);
    pthread_mutex_lock(&job->copies_lock);
    size_t *best = map_slot(&job->copies_arena, &job->best_copies, key, strlen(key), order);
    bool is_best = order <= *best;
    *best = is_best ? order : *best;
    pthread_mutex_unlock(&job->copies_lock);
    arena_free(&scratch);
    return is_best;
}

typedef struct {
    const char *key, *line_key;
    Rank rank;
    bool is_included;
    double saved, cycles;
    size_t task;
} Copy;

typedef struct {
    Arena scratch;
    Map by_name, by_path; /* into `names` */
    StringList names;
    LIST(Copy) copies;
    Map best, included_lines;
} Join;

/* The first name that the file was met by. */
static const char *one_name(Join *join, const char *name)
{
    size_t index;
    if (!map_find(&join->by_name, name, strlen(name), &index)) {
        const char *real = file_resolve(&join->scratch, name);
        real = real ? real : name;
        index = *map_slot(&join->scratch, &join->by_path, real, strlen(real), join->names.count);
        if (index == join->names.count)
            LIST_PUSH(&join->scratch, &join->names, name);
        map_slot(&join->scratch, &join->by_name, name, strlen(name), index);
    }
    assert(index < join->names.count);
    return join->names.items[index];
}

static bool is_better(const Copy *a, const Copy *b)
{
    if (a->rank != b->rank)
        return a->rank < b->rank;
    return a->saved != b->saved ? a->saved > b->saved : a->cycles > b->cycles;
}

static void add_copy(Join *join, Copy copy, const char **file, int line, const char *name)
{
    Arena *scratch = &join->scratch;
    *file = one_name(join, *file);
    copy.key = function_key(scratch, *file, line, name);
    copy.line_key = function_key(scratch, *file, line, NULL);
    LIST_PUSH(scratch, &join->copies, copy);
    size_t *best =
        map_slot(scratch, &join->best, copy.key, strlen(copy.key), join->copies.count - 1);
    *best = is_better(&copy, &join->copies.items[*best]) ? join->copies.count - 1 : *best;
    if (copy.is_included && copy.rank != RANK_SKIPPED_INCLUDED)
        map_slot(scratch, &join->included_lines, copy.line_key, strlen(copy.line_key), 0);
}

static Rank rank_of(const FileTask *task, const FunctionResult *function, bool is_included)
{
    if (function->basis == BASIS_COMPILED)
        return is_included ? RANK_INCLUDED_COMPILED : RANK_OWN_COMPILED;
    bool needs_includer =
        file_task_is_header(task) || task->compile_error || task->hook_compile_failed;
    return is_included ? RANK_INCLUDED : needs_includer ? RANK_HEADER_ALONE : RANK_OWN;
}

static void add_task(Join *join, FileTask *task)
{
    const char *own = input_name(task->input->path);
    for (size_t i = 0; i < task->result.functions.count; i++) {
        FunctionResult *function = &task->result.functions.items[i];
        bool is_included = strcmp(function->file, own) != 0;
        add_copy(join,
                 (Copy){.rank = rank_of(task, function, is_included),
                        is_included,
                        function->findings.count ? function->findings.items->saved : 0,
                        (double)function->cycles,
                        task->number},
                 &function->file, function->line, function->name);
    }
    for (size_t i = 0; i < task->result.skipped.count; i++) {
        Skipped *skipped = &task->result.skipped.items[i];
        bool is_included = strcmp(skipped->file, own) != 0;
        add_copy(join,
                 (Copy){.rank = is_included ? RANK_SKIPPED_INCLUDED : RANK_SKIPPED_OWN,
                        is_included,
                        .task = task->number},
                 &skipped->file, skipped->line, skipped->name);
    }
}

/* Read alone, a template's function may have another name, or none. */
static bool is_kept(const Join *join, const Copy *copy)
{
    size_t best = 0;
    map_find(&join->best, copy->key, strlen(copy->key), &best);
    if ((copy->rank == RANK_HEADER_ALONE || copy->rank == RANK_SKIPPED_OWN) &&
        map_find(&join->included_lines, copy->line_key, strlen(copy->line_key), NULL))
        return false;
    const Copy *winner = &join->copies.items[best];
    return winner == copy ||
           (!copy->is_included && winner->task == copy->task && winner->rank == copy->rank);
}

void header_copies_choose(FileTask *tasks, size_t count)
{
    Join join = {0};
    for (size_t i = 0; i < count; i++)
        one_name(&join, input_name(tasks[i].input->path));
    for (size_t i = 0; i < count; i++)
        add_task(&join, &tasks[i]);
    const Copy *copy = join.copies.items;
    for (FileTask *task = tasks; copy && task < tasks + count; task++) {
        Result all = task->result, *kept = &task->result;
        kept->functions.count = kept->skipped.count = 0;
        for (size_t i = 0; i < all.functions.count; i++)
            if (is_kept(&join, copy++))
                kept->functions.items[kept->functions.count++] = all.functions.items[i];
        for (size_t i = 0; i < all.skipped.count; i++)
            if (is_kept(&join, copy++))
                kept->skipped.items[kept->skipped.count++] = all.skipped.items[i];
    }
    arena_free(&join.scratch);
}
