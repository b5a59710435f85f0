#include "tune/caveats.h"

#include "tune/space/set_parts.h"
#include "tune/workspace/paths.h"

#include <string.h>

enum { FEWEST_SETS = 10 };
static const double brief_seconds = 0.005;

/* Counts the timed sets that contain `part`. `*built` also counts those that were dropped. */
static size_t count_timed(const History *history, const char *part, size_t *built)
{
    size_t timed = *built = 0;
    for (size_t i = 0; i < history->candidates.count; i++) {
        const Candidate *candidate = &history->candidates.items[i];
        const TunedBinary *binary = history_binary(history, i);
        if (candidate->is_excluded || !strchr(candidate->flags, ' ') ||
            !strstr(candidate->flags, part))
            continue;
        timed += tuned_binary_is_timed(binary);
        *built += tuned_binary_is_timed(binary) || binary->state != TIMING_TIMED;
    }
    return timed;
}

static void warn_of_little_search(Tuner *tuner, Tuning *tuning)
{
    size_t built, timed = count_timed(&tuner->history, "", &built);
    if (timed < FEWEST_SETS)
        tuning_warn(tuner->arena, tuning, TUNING_LITTLE_SEARCH,
                    "It has hardly searched: beside -O2 and -O3 it timed %zu set%s of flags. %s",
                    timed, timed == 1 ? "" : "s",
                    built > 2 * timed
                        ? "Most that it built were dropped."
                        : "The same command goes on from here; give it a larger budget.");
}

static void warn_of_untried_option(Tuner *tuner, unsigned needs, const char *option,
                                   const char *part, Tuning *tuning)
{
    size_t built;
    if (!(tuner->request->allowed & needs) || count_timed(&tuner->history, part, &built) > 0)
        return;
    bool is_offered = false;
    for (size_t i = 0; i < tuner->space.count; i++)
        is_offered = is_offered || strstr(tuner->space.items[i].flags, part);
    tuning_warn(tuner->arena, tuning, TUNING_LEVER_UNTRIED, "%s was left out: %s.", option,
                built > 0    ? "every build with it was dropped"
                : is_offered ? "the budget ran out before its turn"
                             : "the project's own flags settle that, or the compiler refuses it");
}

static void warn_of_untried_compilers(Tuner *tuner, Tuning *tuning)
{
    for (size_t i = 1; i < tuner->compilers.count; i++) {
        const TunedCompiler *compiler = &tuner->compilers.items[i];
        if (compiler->is_ignored)
            tuning_warn(tuner->arena, tuning, TUNING_LEVER_UNTRIED,
                        "%s was left out: the build pays no heed to $CC. Give it the compiler, as "
                        "in make CC=" CC_MARK ".",
                        compiler->command);
        else
            warn_of_untried_option(
                tuner, NEEDS_ALL, compiler->command,
                arena_format(tuner->arena, COMPILER_SETTING "%s", compiler->command), tuning);
    }
}

static void add_once(Arena *arena, Map *seen, StringList *names, const char *name)
{
    if (++*map_slot(arena, seen, name, strlen(name), 0) == 1)
        LIST_PUSH(arena, names, name);
}

static void report_files(Tuner *tuner, Tuning *tuning)
{
    Arena *arena = tuner->arena;
    const Runner *runner = &tuner->runner;
    StringList left = {0};
    Map seen = {0};
    for (size_t i = 0; i < runner->count; i++)
        for (size_t j = 0; j < runner->workloads[i].files.count; j++) {
            const WrittenFile *file = &runner->workloads[i].files.items[j];
            const char *name = path_shown(arena, file->path);
            size_t lines = file->varying.count;
            add_once(arena, &seen, file->is_compared ? &tuning->compared : &left, name);
            if (file->is_compared && lines > 0)
                add_once(
                    arena, &seen, &left,
                    arena_format(arena, "%zu line%s of %s", lines, lines == 1 ? "" : "s", name));
        }
    if (runner->sporadic_file)
        LIST_PUSH(arena, &left, "files whose names vary");
    if (tuning->compared.count > 0)
        TUNER_NOTE(tuner, "Beside standard output it compared %s.",
                   paths_name_some(arena, &tuning->compared));
    if (left.count > 0)
        tuning_warn(
            arena, tuning, TUNING_NOT_COMPARED,
            "Not compared, because runs at -O2 differ there: %s. If that holds results, judge "
            "them with --check.",
            paths_name_some(arena, &left));
}

static void warn_of_unchecked(Tuner *tuner, Tuning *tuning)
{
    if (tuner->request->is_unwatched && !tuner->request->check)
        tuning_warn(
            tuner->arena, tuning, TUNING_NOT_COMPARED,
            "Under --unwatched, only standard output and the files of --output were compared.");
    if (tuner->flags_are_unchecked)
        tuning_warn(
            tuner->arena, tuning, TUNING_FLAGS_UNCHECKED,
            "The project's own flags could not all be seen. Check that the build keeps them, "
            "and that these do not override them.");
}

static void note_hot_files(Tuner *tuner)
{
    const Rebuilder *rebuilder = tuner->rebuilder;
    StringList names = {0};
    for (size_t i = 0; i < rebuilder->plan.compiles.count; i++)
        if (rebuilder->is_hot[i])
            LIST_PUSH(tuner->arena, &names,
                      path_shown(tuner->arena, rebuilder->plan.compiles.items[i].source));
    TUNER_NOTE(tuner, "The search compiled only the hot files, %zu of %zu: %s.", names.count,
               rebuilder_files(rebuilder, false).count, paths_name_some(tuner->arena, &names));
}

static void add_notes(Tuner *tuner, const char *flags)
{
    if (tuner->runner.note)
        TUNER_NOTE(tuner, "%s", tuner->runner.note);
    if (history_binary(&tuner->history, tuner->levels[LEVEL_O3])->state != TIMING_TIMED)
        TUNER_NOTE(tuner, "Plain -O3 was dropped, so only -O2 stands against the result.");
    if (tuner->runner.sporadic_file)
        TUNER_NOTE(tuner,
                   "Only some runs change %s, so all were watched, which adds to their time.",
                   path_shown(tuner->arena, tuner->runner.sporadic_file));
    if (!tuner->runner.time_pattern &&
        tuner_run_seconds(tuner) < brief_seconds * (double)tuner->runner.count)
        TUNER_NOTE(tuner,
                   "A run is so short that starting it is much of its time; try a larger input.");
    if (*tuner->kept_flags)
        TUNER_NOTE(tuner, "The flags end with the project's own, which the build would lose:%s",
                   tuner->kept_flags);
    if (tuner->is_partial)
        note_hot_files(tuner);
    if (tuner->followed.count > 0)
        TUNER_NOTE(tuner, "It started from the saved run's findings: %s.",
                   paths_name_some(tuner->arena, &tuner->followed));
    if (strstr(flags, "-flto") || strstr(flags, "-Wl,"))
        TUNER_NOTE(tuner, "Link with the same flags.");
    if (strstr(flags, "-l:"))
        TUNER_NOTE(tuner, "The program then needs that allocator's library wherever it runs.");
    if (strstr(flags, COMPILER_SETTING))
        TUNER_NOTE(tuner, "Compilers differ in the hardening that they turn on unasked, so give "
                          "yours as flags.");
    if (flag_set_has(flags, "-march=native"))
        TUNER_NOTE(tuner, "The program may not run on another kind of CPU.");
    if (strstr(flags, "math") ||
        (flag_set_has(flags, "-march=native") && !strstr(flags, NATIVE_FLAGS)))
        TUNER_NOTE(tuner, "Floating-point results may change.");
}

void caveats_add(Tuner *tuner, const char *flags, Tuning *tuning)
{
    if (tuner->first_failure)
        TUNER_NOTE(tuner, "The first was dropped because %s", tuner->first_failure);
    if (!tuner->request->simulated_cpu)
        warn_of_little_search(tuner, tuning);
    warn_of_untried_option(tuner, NEEDS_NATIVE, "--native", "-march=native", tuning);
    warn_of_untried_option(tuner, NEEDS_UNSAFE_MATH, "--unsafe-math", "-math", tuning);
    warn_of_untried_option(tuner, NEEDS_PROFILE, "--pgo", PROFILE_FLAG, tuning);
    warn_of_untried_compilers(tuner, tuning);
    if (!tuner->request->check)
        report_files(tuner, tuning);
    warn_of_unchecked(tuner, tuning);
    add_notes(tuner, flags);
}
