#include "tune/pgo.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/hash.h"
#include "timing/shell.h"
#include "tune/builds.h"
#include "tune/space/set_parts.h"

#include <inttypes.h>
#include <string.h>

#define MERGED "merged.profdata"

bool pgo_is_used(const FlagSpace *space, const Selection *selection)
{
    for (size_t i = 0; i < space->count; i++)
        if (selection->has[i] && strcmp(space->items[i].flags, PROFILE_FLAG) == 0)
            return true;
    return false;
}

static const char *shaping_flags(Arena *arena, const Tuner *tuner, const Selection *selection)
{
    Selection part = selection_for_profile(&tuner->space, selection);
    return selection_flags(arena, &tuner->space, &part);
}

/* NULL for GCC. */
static const char *profdata_tool(Arena *arena, const Tuner *tuner, const Selection *selection)
{
    const char *command = set_parts(arena, shaping_flags(arena, tuner, selection)).compiler;
    return tuned_compilers_find(&tuner->compilers, command)->profdata_tool;
}

static const char *own_folder(Arena *arena, const Tuner *tuner, const Selection *selection)
{
    const char *key = arena_format(arena, "%s %s", tuner->journal.head.baseline,
                                   shaping_flags(arena, tuner, selection));
    return arena_format(arena, "%s/profile-%016" PRIx64, tuner->journal.folder,
                        hash_bytes(HASH_START, key, strlen(key)));
}

static const char *instrumenting_flags(Arena *arena, const Tuner *tuner, const Selection *selection,
                                       const char *folder)
{
    return arena_format(arena, "%s -fprofile-generate=%s", shaping_flags(arena, tuner, selection),
                        folder);
}

static const char *merging_command(Arena *arena, const char *tool, const char *folder)
{
    return arena_format(arena, "%s merge -o %s/" MERGED " %s/*.profraw", tool, folder, folder);
}

/* Threads leave GCC's counts inconsistent, and a file that never ran has none. */
const char *pgo_flags(Arena *arena, const Tuner *tuner, const Selection *selection,
                      const char *folder)
{
    const char *flags = selection_flags(arena, &tuner->space, selection);
    const char *mark = strstr(flags, PROFILE_FLAG);
    if (!mark)
        return flags;
    const char *rest = mark + strlen(PROFILE_FLAG);
    return arena_format(arena, "%.*s=%s%s%s", (int)(rest - flags), flags,
                        folder ? folder : own_folder(arena, tuner, selection),
                        profdata_tool(arena, tuner, selection)
                            ? "/" MERGED " -Wno-profile-instr-unprofiled"
                            : " -fprofile-correction -Wno-missing-profile",
                        rest);
}

static const char *finish(Arena *arena, const Tuner *tuner, const char *tool, const char *folder)
{
    StringList names = {0};
    Error error;
    if (!folder_list(arena, folder, &names, &error) || names.count == 0)
        return "the instrumented program writes no profile, as when it ends by _exit or a signal";
    if (!tool)
        return NULL;
    const char *log = arena_format(arena, "%s/build.log", tuner->journal.folder);
    Command command = shell_command(arena, merging_command(arena, tool, folder), log, log,
                                    tuner->budget.deadline - clock_seconds());
    ProcessResult outcome;
    if (!shell_run(&command, &outcome, &error))
        return arena_string(arena, error.message);
    return outcome.status == 0
               ? NULL
               : arena_format(arena, "%s %s", tool, shell_failure(arena, &command, outcome));
}

bool pgo_provide_profile(Arena *arena, Tuner *tuner, const Selection *selection,
                         const char **failure, Error *error)
{
    if (!pgo_is_used(&tuner->space, selection))
        return true;
    const char *folder = own_folder(arena, tuner, selection);
    const char *done = arena_format(arena, "%s/done", folder);
    if (file_exists(done))
        return true;
    RunTimes timing = {0};
    runner_set_environment(&tuner->runner, &(StringList){0});
    if (!folder_remove(folder, error) ||
        !builds_make_quickly(arena, tuner, instrumenting_flags(arena, tuner, selection, folder),
                             failure, error) ||
        (!*failure && !runner_pass(arena, &tuner->runner, PASS_TRAINING, tuner->budget.deadline,
                                   &timing, error)))
        return false;
    if (!*failure)
        *failure = timing.reason
                       ? timing.reason
                       : finish(arena, tuner, profdata_tool(arena, tuner, selection), folder);
    if (*failure)
        *failure = arena_format(arena, "no profile can be made: %s", *failure);
    if (*failure && !tuner->lacked_profile)
        TUNER_NOTE(tuner, "For %s, %s", shaping_flags(arena, tuner, selection), *failure);
    tuner->lacked_profile |= *failure != NULL;
    return *failure || file_write(done, "", 0, error);
}

StringList pgo_steps(Arena *arena, const Tuner *tuner, const Selection *selection)
{
    const char *folder = arena_format(arena, "%s/profile", tuner->journal.folder);
    StringList steps = {0};
    LIST_PUSH(arena, &steps, arena_format(arena, "rm -rf %s", folder));
    LIST_PUSH(arena, &steps,
              builds_command(arena, tuner, instrumenting_flags(arena, tuner, selection, folder)));
    strings_append(arena, &steps, &tuner->request->runs);
    const char *tool = profdata_tool(arena, tuner, selection);
    if (tool)
        LIST_PUSH(arena, &steps, merging_command(arena, tool, folder));
    LIST_PUSH(arena, &steps,
              builds_command(arena, tuner, pgo_flags(arena, tuner, selection, folder)));
    return steps;
}
