/* Two builds at different paths are the usual thing to compare, so the program may differ, as long
 * as the two have code in common. Its arguments may differ only where they name code that ran, an
 * output, or the same input. */
#include "diff/runs/same_work.h"

#include "base/files/file.h"
#include "base/map.h"
#include "toolchain/command_line.h"

#include <string.h>

static bool has_code(const Result *run, uint64_t hash)
{
    for (size_t i = 0; i < run->files.count; i++)
        if (run->files.items[i].role == FILE_CODE && run->files.items[i].hash == hash)
            return true;
    return false;
}

static bool is_same_word(const Result *old, const char *then, const Result *new, const char *now)
{
    const RunFile *a = run_files_find(&old->files, then), *b = run_files_find(&new->files, now);
    return strcmp(then, now) == 0 ||
           (a && b && a->role == b->role && (a->role != FILE_INPUT || a->hash == b->hash));
}

static bool is_same_argument(Arena *arena, const Result *old, const Result *new, size_t index)
{
    const char *then = old->command.items[index], *now = new->command.items[index];
    if (is_same_word(old, then, new, now))
        return true;
    StringList a = run_files_split(arena, then), b = run_files_split(arena, now);
    bool is_same = a.count == b.count;
    for (size_t i = 0; is_same && i < a.count; i++)
        is_same = is_same_word(old, a.items[i], new, b.items[i]);
    return is_same;
}

/* Whether a function identifies its program. Libraries that both runs have do not, nor do an idle
 * `main` and the start-up code, which has no lines. */
static bool is_distinctive(const Result *run, const FunctionResult *function, const Result *other)
{
    const RunFile *file = function->object ? run_files_find(&run->files, function->object) : NULL;
    return file && !has_code(other, file->hash) &&
           (function->cycles >= run->total->cycles / 100 ||
            (function->line > 0 && strcmp(function->name, "main") != 0));
}

/* Whether `run` has distinctive functions, and `other` none of their names. */
static bool is_foreign(const Result *run, const Result *other)
{
    Arena scratch = {0};
    Map names = {0};
    for (size_t i = 0; i < other->functions.count; i++) {
        const char *name = other->functions.items[i].name;
        map_slot(&scratch, &names, name, strlen(name), 0);
    }
    size_t distinctive = 0, shared = 0;
    for (size_t i = 0; i < run->functions.count; i++) {
        const FunctionResult *function = &run->functions.items[i];
        if (is_distinctive(run, function, other)) {
            distinctive++;
            shared += map_find(&names, function->name, strlen(function->name), NULL);
        }
    }
    arena_free(&scratch);
    return distinctive > 0 && shared == 0;
}

static void compare_programs(Arena *arena, const Result *old, const Result *new, Diff *diff)
{
    const char *then = old->command.items[0], *now = new->command.items[0];
    if (strcmp(file_name(then), file_name(now)) != 0 && is_foreign(old, new) &&
        is_foreign(new, old))
        diff_warn(
            arena, diff, "different_program",
            "`%s` and `%s` seem to be different programs: they have no function name in common.",
            then, now);
}

static void compare_commands(Arena *arena, const Result *old, const Result *new, Diff *diff)
{
    if (!old->total || !new->total || old->command.count == 0 || new->command.count == 0)
        return;
    compare_programs(arena, old, new, diff);
    bool is_same = old->command.count == new->command.count;
    for (size_t i = 1; is_same && i < old->command.count; i++)
        is_same = is_same_argument(arena, old, new, i);
    if (!is_same)
        diff_warn(arena, diff, "different_command",
                  "The runs had different arguments: `%s` and `%s`.",
                  command_line_join(arena, &old->command), command_line_join(arena, &new->command));
}

static void compare_inputs(Arena *arena, const Result *old, const Result *new, Diff *diff)
{
    for (size_t i = 0; i < new->files.count; i++) {
        const RunFile *now = &new->files.items[i], *then = run_files_find(&old->files, now->path);
        if (then && then->role == FILE_INPUT && now->role == FILE_INPUT && then->hash != now->hash)
            diff_warn(arena, diff, "different_input", "The runs found different contents in %s.",
                      strcmp(now->path, STANDARD_INPUT_PATH) == 0 ? "their standard input"
                                                                  : now->path);
    }
}

static void pass_on_warnings(Arena *arena, const char *side, const Result *run, Diff *diff)
{
    for (size_t i = 0; i < run->warnings.count; i++) {
        const Warning *warning = &run->warnings.items[i];
        DiffWarning *passed = diff_warn(arena, diff, warning_key(warning->kind),
                                        "In the %s run: %s", side, warning->message);
        passed->is_unfit = warning_is_unfit(warning->kind);
    }
}

void same_work_check(Arena *arena, const Result *old, const Result *new, Diff *diff)
{
    pass_on_warnings(arena, "old", old, diff);
    pass_on_warnings(arena, "new", new, diff);
    if (old->total && new->total && old->total->exit_status != new->total->exit_status)
        diff_warn(arena, diff, "different_status",
                  "The old run ended with exit status %d, and the new one with %d.",
                  old->total->exit_status, new->total->exit_status);
    if (old->total && new->total && old->total->timing_model != new->total->timing_model)
        diff_warn(arena, diff, "different_model",
                  "The old run was simulated with version %d of the timing model, and the new one "
                  "with version %d, which gives the same code other cycles. Measure both again.",
                  old->total->timing_model, new->total->timing_model);
    if (old->is_steady != new->is_steady)
        diff_warn(arena, diff, "different_model",
                  "Only the %s run was measured with --steady, which gives the same code other "
                  "cycles. Measure both in one way.",
                  old->is_steady ? "old" : "new");
    compare_commands(arena, old, new, diff);
    compare_inputs(arena, old, new, diff);
}

static bool has_all_code_of(const Result *run, const Result *other)
{
    size_t found = 0;
    for (size_t i = 0; i < other->files.count; i++) {
        const RunFile *file = &other->files.items[i];
        if (file->role == FILE_CODE && !has_code(run, file->hash))
            return false;
        found += file->role == FILE_CODE;
    }
    return found > 0;
}

/* One run's samples may have missed a library that ran only briefly. */
bool runs_share_code(const Result *old, const Result *new)
{
    return has_all_code_of(old, new) || has_all_code_of(new, old);
}
