#include "tune/start.h"

#include "base/files/file.h"
#include "base/process.h"
#include "base/progress.h"
#include "flags/conflicts.h"
#include "flags/fma.h"
#include "tune/first_build.h"
#include "tune/search/race.h"
#include "tune/workspace/paths.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_CODE = 20 * LARGE_BLOCKS, FIRST_ROUNDS = 3 }; /* a block is about 20 bytes */

/* ---- The artifacts ---- */

static bool learn_baseline(Tuner *tuner, Error *error)
{
    Artifacts *artifacts = &tuner->artifacts;
    const char *first = artifacts->paths.items[0];
    int watch = tuner->request->binaries.count > 0 ? -1 : artifacts_watch(artifacts);
    progress_status("running at -O2");
    bool ok = runner_learn(&tuner->runner, tuner->budget.deadline, error);
    artifacts_keep_opened(artifacts, watch);
    for (size_t i = 0; ok && i < artifacts->paths.count; i++)
        ok = workspace_claim(&tuner->workspace, artifacts->paths.items[i], error);
    if (!ok || artifacts->paths.count > 0)
        return ok && artifacts_adopt(tuner->arena, artifacts, &tuner->workspace.builds.log, error);
    error_set(error, "no workload uses anything that the build makes, such as %s", first);
    return error_hint(error, "check the path in --run, or name the file with --binary");
}

/* ---- The compiler ---- */

/* The C library's start-up code names GCC in every program, so Clang is looked for first. */
static bool made_it(const Compiler *compiler, const char *comments)
{
    bool by_clang = strstr(comments, "clang version ");
    return !*comments ||
           (compiler->is_clang == by_clang && strstr(comments, strchr(compiler->name, ' ')));
}

static StringList likely_compilers(Arena *arena, const TuneRequest *request, const char *comments)
{
    StringList names = {0};
    const char *clang = strstr(comments, "clang version "), *family = clang ? "clang" : "gcc";
    const char *setting = getenv("CC");
    if (request->compiler || (setting && *setting))
        LIST_PUSH(arena, &names, request->compiler ? request->compiler : setting);
    if (request->compiler)
        return names;
    LIST_PUSH(arena, &names, family);
    if (clang)
        LIST_PUSH(
            arena, &names,
            arena_format(arena, "clang-%ld", strtol(clang + strlen("clang version "), NULL, 10)));
    for (const char *at = comments; !clang && (at = strstr(at, ") ")); at++)
        LIST_PUSH(arena, &names, arena_format(arena, "gcc-%ld", strtol(at + 1, NULL, 10)));
    LIST_PUSH(arena, &names, "cc");
    return names;
}

static const char *find_profdata_tool(Arena *arena, const Compiler *compiler)
{
    long major = strtol(strchr(compiler->name, ' '), NULL, 10);
    const char *name = arena_format(arena, "llvm-profdata-%ld", major),
               *arguments[] = {name, "--help", NULL};
    ProcessResult outcome;
    Error ignored;
    return process_run(&(Command){arguments, .seconds = 5}, &outcome, &ignored) ? name
                                                                                : "llvm-profdata";
}

/* Equal output on the timed input says nothing of how other inputs would round. */
static bool check_rounding(const Tuner *tuner, const Compiler *compiler, Error *error)
{
    const char *target =
        options_find_last(&tuner->own_flags, "-march=* -mfma* -mavx512* -mavx10* -mxop");
    const StringList *paths = &tuner->artifacts.paths;
    if (!target || tuner->request->allowed & NEEDS_UNSAFE_MATH ||
        options_find_last(&tuner->own_flags, "-ffast-math"))
        return true;
    for (size_t i = 0; i < paths->count; i++)
        if (fma_is_optimizers_choice(paths->items[i], compiler, &tuner->own_flags)) {
            error_at(error, path_shown(tuner->arena, paths->items[i]), 0,
                     "under %s the optimizer fuses multiplies with adds, so any other flags may "
                     "change floating-point results",
                     target);
            return error_hint(error,
                              "build with -ffp-contract=off, or allow it with --unsafe-math");
        }
    return true;
}

static bool find_compiler(Tuner *tuner, const char *comments, Error *error)
{
    const TuneRequest *request = tuner->request;
    StringList names = likely_compilers(tuner->arena, request, comments);
    bool ok = true;
    for (size_t i = 0; i < names.count && !tuner->compiler; i++) {
        Compiler compiler;
        if (compiler_open(tuner->arena, names.items[i], &compiler, error) &&
            (request->compiler || made_it(&compiler, comments))) {
            tuner->compiler = compiler.name;
            tuner->space = flag_space_open(tuner->arena, &compiler, request->allowed);
            flag_space_drop_conflicts(&tuner->space, &tuner->own_flags);
            ok = check_rounding(tuner, &compiler, error);
            if (compiler.is_clang && request->allowed & NEEDS_PROFILE)
                tuner->profdata_tool = find_profdata_tool(tuner->arena, &compiler);
        }
        compiler_close(&compiler);
    }
    if (tuner->compiler || request->compiler)
        return tuner->compiler && ok;
    error_set(error, "cannot tell which GCC or Clang for x86-64 the build uses");
    return error_hint(error, "name it with --cc");
}

/* ---- The journal ---- */

static bool resume(Tuner *tuner, Error *error)
{
    Journal *journal = &tuner->journal;
    History *history = &tuner->history;
    tuner->runner.clock = journal->head.clock;
    tuner->runner.hertz = journal->head.hertz;
    if (!journal_replay(journal, &tuner->space, history, error))
        return false;
    for (TunedBinary *each = history->binaries.items;
         each < history->binaries.items + history->binaries.count; each++)
        each->is_stored = artifacts_are_stored(&tuner->artifacts, each->hash);
    tuner->budget.start -= journal->spent.seconds;
    tuner->budget.builds += journal->spent.builds;
    progress_note("Going on from the journal, which holds %zu sets and %zu runs.",
                  history->candidates.count, history->samples.count);
    history_start_session(history);
    return journal_add_session(journal, tuner_spent(tuner), error);
}

/* One run finds the clock rate that all later times are scaled to. */
static bool begin(Tuner *tuner, const char *baseline, Error *error)
{
    Journal *journal = &tuner->journal;
    Runner *runner = &tuner->runner;
    RunTimes timing;
    if (journal->head.baseline)
        progress_note(
            "The program has changed since the journal was written, so this starts afresh.");
    return folder_remove(tuner->artifacts.store, error) &&
           (runner->clock != CLOCK_BY_CYCLES ||
            runner_pass(tuner->arena, runner, PASS_TIMED | PASS_BASELINE, tuner->budget.deadline,
                        &timing, error)) &&
           journal_begin(tuner->arena, journal, tuner->request,
                         (JournalHead){baseline, journal->head.epoch, runner->clock, runner->hertz},
                         error);
}

/* ---- -O2 and -O3 ---- */

static bool check_flags_reach(Tuner *tuner, uint64_t digest, Error *error)
{
    Identity identity;
    if (!first_build_level(tuner, "-O0", error) ||
        !artifacts_identify(tuner->arena, &tuner->artifacts, &identity, error))
        return false;
    if (identity.digest != digest)
        return true;
    error_set(error, "-O0, -O2 and -O3 all give the same program");
    return error_hint(
        error,
        "make the build compile everything again, and put no -O of its own after " FLAGS_MARK);
}

static bool enter_levels(Tuner *tuner, uint64_t digest, Error *error)
{
    const History *history = &tuner->history;
    size_t *levels = tuner->levels;
    if (!tuner_record_build(tuner, &(Selection){.has[LEVEL_CHOICE] = true}, NULL, &levels[LEVEL_O2],
                            error) ||
        !tuner_build(tuner, &(Selection){0}, &levels[LEVEL_O3], error))
        return false;
    if (levels[LEVEL_O3] == NONE) {
        error_set(error, "the budget is spent before -O2 and -O3 are built");
        return error_hint(error, "raise --budget or --builds");
    }
    tuner->announced = levels[LEVEL_O2];
    history_binary(history, levels[LEVEL_O2])->is_vetted = true;
    bool same =
        history_binary(history, levels[LEVEL_O2]) == history_binary(history, levels[LEVEL_O3]);
    return (!same || history->samples.count > 0 || check_flags_reach(tuner, digest, error)) &&
           race_rounds(tuner, levels, LEVEL_COUNT, FIRST_ROUNDS, error);
}

bool tuner_start(Tuner *tuner, Error *error)
{
    JournalHead *head = &tuner->journal.head;
    head->epoch = head->baseline ? head->epoch : (long long)time(NULL);
    Identity identity;
    if (!first_build_make(tuner, error) || !learn_baseline(tuner, error) ||
        !artifacts_identify(tuner->arena, &tuner->artifacts, &identity, error) ||
        !find_compiler(tuner, identity.comments, error))
        return false;
    tuner->code_size = identity.code_size;
    tuner->domain = identity.code_size < SMALL_CODE ? DOMAIN_KERNELS : DOMAIN_APPLICATIONS;
    const char *baseline = arena_format(tuner->arena, "%016" PRIx64, identity.digest);
    bool is_same = head->baseline && strcmp(head->baseline, baseline) == 0;
    return (is_same ? resume(tuner, error) : begin(tuner, baseline, error)) &&
           enter_levels(tuner, identity.digest, error);
}
