/* A setting such as CFLAGS="{flags}" replaces the project's own flags. To find those, the build is
 * run once without the setting and then undone, and the compiler's command lines are compared. That
 * needs no knowledge of make, CMake, Meson or configure. */
#include "tune/first_build.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "toolchain/command_line.h"
#include "tune/builds.h"
#include "tune/compiler_calls.h"
#include "tune/workspace/paths.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_SET = 1 << 16 };

static bool refuse_failure(const Tuner *tuner, const char *level, const char *failure, Error *error)
{
    error_set(error, "with %s, %s", level, failure);
    return clock_seconds() >= tuner->budget.deadline
               ? error_hint(error, "raise --budget")
               : error_hint(error, "see %s/build.log", tuner->journal.folder);
}

static bool make_level(Tuner *tuner, const char *level, const char **failure, Error *error)
{
    progress_status("building with %s", level);
    return builds_make(tuner->arena, tuner,
                       arena_format(tuner->arena, "%s%s", level, tuner->extra_flags), failure,
                       error);
}

bool first_build_level(Tuner *tuner, const char *level, Error *error)
{
    const char *failure;
    return make_level(tuner, level, &failure, error) &&
           (!failure || refuse_failure(tuner, level, failure, error));
}

/* ---- The build with our flags ---- */

typedef struct {
    const char *failure;
    StartedPrograms programs;
    CompilerCalls calls;
} ObservedBuild;

static void look_at_build(Tuner *tuner, ObservedBuild *seen)
{
    seen->programs = watcher_programs(tuner->arena, &tuner->workspace.builds);
    seen->calls = compiler_calls_find(tuner->arena, &seen->programs);
}

static bool make_and_find(Tuner *tuner, ObservedBuild *seen, Error *error)
{
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start);
    if (!make_level(tuner, BASELINE_SET, &seen->failure, error))
        return false;
    look_at_build(tuner, seen);
    artifacts_find(tuner->arena, &tuner->artifacts, tuner->request, start);
    return true;
}

/* The builds so far do not count against --builds, nor towards the estimate of a build's time. */
static void restart_count(Budget *budget)
{
    budget->builds = 0;
    budget->slowest_build = budget->recent_build = 0;
}

/* Starts from the user's original tree. A build that tracks its flags, as CMake's does, has nothing
 * to do if they were already -O2, so it is then run at -O3 first. */
static bool make_baseline(Tuner *tuner, ObservedBuild *seen, Error *error)
{
    tuner->artifacts.paths = (StringList){0};
    restart_count(&tuner->budget);
    return workspace_undo_builds(&tuner->workspace, error) && make_and_find(tuner, seen, error) &&
           (seen->failure || tuner->artifacts.paths.count > 0 ||
            (first_build_level(tuner, "-O3", error) && make_and_find(tuner, seen, error)));
}

/* Builds again with the kept flags. If that recompiles everything, a new build folder need not be
 * configured a second time. */
static bool remake_baseline(Tuner *tuner, ObservedBuild *seen, Error *error)
{
    size_t count = seen->calls.list.count;
    if (seen->failure)
        return make_baseline(tuner, seen, error);
    restart_count(&tuner->budget);
    return make_and_find(tuner, seen, error) &&
           ((!seen->failure && seen->calls.list.count >= count) ||
            make_baseline(tuner, seen, error));
}

static bool check_artifacts(const Tuner *tuner, Error *error)
{
    const StringList *named = &tuner->request->binaries, *found = &tuner->artifacts.paths;
    for (size_t i = 0; i < named->count; i++) {
        size_t j = 0;
        while (j < found->count && !file_is_same(named->items[i], found->items[j]))
            j++;
        if (j == found->count)
            return error_at(error, named->items[i], 0,
                            "the build makes no executable or shared library there");
    }
    if (found->count > 0)
        return true;
    error_set(error, "the build makes no new executable or shared library");
    return error_hint(error,
                      "make it clean first, or name the file with --binary if it is elsewhere");
}

/* ---- The build with the project's flags ---- */

static bool sets_level(const char *word)
{
    const char *value = strchr(word, '=');
    return *word != '-' && value && strstr(value, BASELINE_SET);
}

static bool is_make(const StringList *words)
{
    return words->count > 0 && text_matches(file_name(words->items[0]), "make gmake");
}

/* A script's `make CFLAGS="$F"` does this when F is unset, which also hides the Makefile's
 * flags. */
static bool empties_flags(const StartedPrograms *programs)
{
    for (size_t i = 0; i < programs->count; i++) {
        const StringList *words = &programs->items[i].words;
        for (size_t j = 1; is_make(words) && j < words->count; j++)
            if (text_matches(words->items[j], "CFLAGS= CXXFLAGS="))
                return true;
    }
    return false;
}

/* For a setting that is inside a script: the first make command that gets it, without it; or
 * NULL. */
static const char *plain_make(Arena *arena, const StartedPrograms *programs)
{
    for (size_t i = 0; i < programs->count; i++) {
        const StringList *words = &programs->items[i].words;
        if (!is_make(words))
            continue;
        StringList plain = {0}, move = {0};
        for (size_t j = 0; j < words->count; j++)
            if (!sets_level(words->items[j]))
                LIST_PUSH(arena, &plain, words->items[j]);
        LIST_PUSH(arena, &move, "cd");
        LIST_PUSH(arena, &move, programs->items[i].folder);
        if (plain.count < words->count)
            return arena_format(arena, "%s && %s", command_line_join(arena, &move),
                                command_line_join(arena, &plain));
    }
    return NULL;
}

/* The objects and programs of earlier builds are deleted first, or nothing might be compiled. Even
 * a build that fails shows some of its flags. */
static bool make_plain(Tuner *tuner, const char *script, ObservedBuild *seen, Error *error)
{
    const UndoLog *log = &tuner->workspace.builds.log;
    if (!workspace_undo_builds(&tuner->workspace, error))
        return false;
    for (size_t i = 0; i < log->files.count; i++)
        if (file_has_suffix(log->files.items[i].path, ".o") ||
            path_is_within_any(log->files.items[i].path, &tuner->artifacts.paths))
            unlink(log->files.items[i].path);
    progress_status("building with the project's own flags");
    if (!builds_run_script(tuner->arena, tuner, script, &seen->failure, error))
        return false;
    look_at_build(tuner, seen);
    return true;
}

static const char *last_flags_path(const Tuner *tuner)
{
    return arena_format(tuner->arena, "%s/last-flags", tuner->workspace.folder);
}

void first_build_remember(const Tuner *tuner, const char *flags)
{
    if (strstr(tuner->request->build, "-D"))
        file_write(last_flags_path(tuner), flags, strlen(flags), &(Error){0});
}

static MissingFlags find_lost(const Tuner *tuner, const ObservedBuild *ours,
                              const ObservedBuild *theirs)
{
    Bytes last = {""};
    file_read(tuner->arena, last_flags_path(tuner), LONGEST_SET, &last, &(Error){0});
    return compiler_calls_missing(tuner->arena, &ours->calls, &theirs->calls, last.bytes);
}

static bool refuse_loss(Tuner *tuner, const MissingFlags *lost, Error *error)
{
    error_set(error, "the build loses flags of the project's, as for %s: %s",
              path_shown(tuner->arena, lost->file), command_line_join(tuner->arena, &lost->flags));
    return error_hint(error, "add to its flags in place of setting them, as in --build 'make clean "
                             "all --eval=\"%%: private CFLAGS += " FLAGS_MARK "\"'");
}

/* Lost flags can be appended to ours if they need no quotes, and if every file had them. */
static bool keep_lost(Tuner *tuner, ObservedBuild *ours, const ObservedBuild *theirs, Error *error)
{
    MissingFlags lost = find_lost(tuner, ours, theirs);
    if (lost.flags.count == 0)
        return true;
    const char *kept = "";
    for (size_t i = 0; i < lost.flags.count; i++)
        kept = arena_format(tuner->arena, "%s %s", kept, lost.flags.items[i]);
    if (kept[strspn(kept, PLAIN_CHARACTERS " =,:")])
        return refuse_loss(tuner, &lost, error);
    tuner->kept_flags = kept;
    if (!remake_baseline(tuner, ours, error))
        return false;
    MissingFlags still = find_lost(tuner, ours, theirs);
    if (still.flags.count > 0 || compiler_calls_spread(&ours->calls, &theirs->calls, &lost.flags))
        return refuse_loss(tuner, still.flags.count > 0 ? &still : &lost, error);
    progress_note("Keeping the project's own%s.", kept);
    return true;
}

static bool make_both(Tuner *tuner, ObservedBuild *ours, ObservedBuild *theirs, Error *error)
{
    const char *plain =
        tuner->workspace.watches ? request_plain_build(tuner->arena, tuner->request) : NULL;
    if ((plain && !make_plain(tuner, plain, theirs, error)) || !make_baseline(tuner, ours, error))
        return false;
    const char *by_make = plain_make(tuner->arena, &ours->programs);
    if (by_make && (!plain || empties_flags(&theirs->programs))) {
        plain = by_make;
        *theirs = (ObservedBuild){0};
    }
    if (!plain || ours->calls.list.count == 0)
        return true;
    size_t paired = compiler_calls_paired(&ours->calls, &theirs->calls);
    if (paired < ours->calls.list.count && !theirs->failure &&
        !(make_plain(tuner, plain, theirs, error) && make_baseline(tuner, ours, error)))
        return false;
    paired = compiler_calls_paired(&ours->calls, &theirs->calls);
    tuner->flags_are_unchecked =
        paired == 0 || (theirs->failure && paired < ours->calls.list.count);
    return true;
}

bool first_build_make(Tuner *tuner, Error *error)
{
    ObservedBuild ours = {0}, theirs = {0};
    time_t start = time(NULL);
    if (!make_both(tuner, &ours, &theirs, error) || !keep_lost(tuner, &ours, &theirs, error))
        return false;
    if (ours.failure)
        return refuse_failure(tuner, BASELINE_SET, ours.failure, error);
    tuner->own_flags = compiler_calls_flags(tuner->arena, &ours.calls);
    tuner->has_several_sources = ours.calls.has_several_sources;
    tuner->sources =
        source_edits_snapshot(tuner->arena, &ours.calls, &tuner->workspace.builds, start);
    tuner->flags_are_unchecked |= ours.calls.list.count == 0;
    return check_artifacts(tuner, error);
}
