/* The objects of each set of flags have a folder, so a set that differs only for the linker, or
 * that was last built in part, compiles only what is missing. */
#include "tune/rebuild/rebuilder.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "flags/space.h"
#include "timing/shell.h"
#include "toolchain/installed.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_SETS = 24 };
#define LINKS SIZE_MAX

typedef struct {
    size_t rebuild, compile; /* or LINKS */
    int stage;
    double usual_seconds, seconds;
    const char *failure;
} RebuildJob;

typedef struct {
    StringList compile_flags;
    const char *folder; /* of its objects */
    double seconds, usual_seconds, link_seconds;
} RebuildState;

typedef struct {
    const Rebuilder *rebuilder;
    Rebuild *rebuilds;
    RebuildState *states; /* for each rebuild */
    LIST(RebuildJob) jobs;
    size_t done;   /* the jobs of the stages before */
    Arena *arenas; /* one a worker */
    double deadline;
} RebuildBatch;

Rebuilder rebuilder_create(Arena *arena, BuildPlan plan, const char *folder, const char *date,
                           int threads)
{
    size_t count = plan.compiles.count;
    return (Rebuilder){arena,
                       plan,
                       folder,
                       date,
                       threads,
                       memset(ARENA_NEW(arena, bool, count), true, count),
                       ARENA_NEW(arena, double, count)};
}

bool rebuilder_names_profiles(const Rebuilder *rebuilder)
{
    for (size_t i = 0; i < rebuilder->plan.compiles.count; i++) {
        const PlannedCompile *compile = &rebuilder->plan.compiles.items[i];
        if (compile->is_used && compile->aux_names.count == 0)
            return false;
    }
    return true;
}

RebuiltFiles rebuilder_files(const Rebuilder *rebuilder, bool only_hot)
{
    RebuiltFiles files = {0};
    for (size_t i = 0; i < rebuilder->plan.compiles.count; i++)
        if (rebuilder->plan.compiles.items[i].is_used && (!only_hot || rebuilder->is_hot[i]))
            files = (RebuiltFiles){files.count + 1, files.seconds + rebuilder->seconds[i]};
    return files;
}

/* ---- Paths ---- */

static const char *object_in(Arena *arena, const char *folder, size_t compile)
{
    return arena_format(arena, "%s/%zu.o", folder, compile);
}

const char *rebuilder_first_object(Arena *arena, const Rebuilder *rebuilder, size_t compile)
{
    return object_in(arena, rebuilder->kept.items[0], compile);
}

static const char *object_of(Arena *arena, const RebuildBatch *batch, size_t rebuild,
                             size_t compile)
{
    return batch->rebuilds[rebuild].is_partial && !batch->rebuilder->is_hot[compile]
               ? rebuilder_first_object(arena, batch->rebuilder, compile)
               : object_in(arena, batch->states[rebuild].folder, compile);
}

static const char *archive_of(Arena *arena, const RebuildBatch *batch, size_t rebuild,
                              size_t archive)
{
    return arena_format(arena, "%s/%zu-%zu.a", batch->rebuilder->folder, rebuild, archive);
}

const char *rebuilder_output(Arena *arena, const Rebuilder *rebuilder, size_t index,
                             size_t artifact)
{
    return arena_format(arena, "%s/%zu-%zu.out", rebuilder->folder, index, artifact);
}

/* ---- One command ---- */

static bool compiles_in_link(const Rebuild *rebuild)
{
    return flag_set_has(rebuild->flags, "-flto");
}

static void add_words(Arena *arena, const RebuildBatch *batch, size_t rebuild,
                      const PlannedWords *planned, const StringList *flags, StringList *words)
{
    for (const PlannedWord *word = planned->items; word < planned->items + planned->count; word++)
        if (word->kind == PLANNED_FLAGS)
            strings_append(arena, words, flags);
        else
            LIST_PUSH(arena, words,
                      word->kind == PLANNED_OBJECT ? object_of(arena, batch, rebuild, word->index)
                      : word->kind == PLANNED_ARCHIVE
                          ? archive_of(arena, batch, rebuild, word->index)
                          : word->text);
}

static StringList call_words(Arena *arena, const RebuildBatch *batch, size_t rebuild,
                             const PlannedCall *call, const StringList *flags, const char *output)
{
    const char *other = batch->rebuilds[rebuild].compiler;
    StringList words = {0};
    LIST_PUSH(arena, &words,
              !other                                    ? call->compiler
              : strstr(file_name(call->compiler), "++") ? compiler_cxx_command(arena, other)
                                                        : other);
    add_words(arena, batch, rebuild, &call->words, flags, &words);
    LIST_PUSH(arena, &words, "-o");
    LIST_PUSH(arena, &words, output);
    return words;
}

/* Returns how it failed, or NULL. */
static const char *run_words(Arena *arena, const RebuildBatch *batch, const char *folder,
                             StringList words, const char *output, double *seconds)
{
    const char *log = arena_format(arena, "%s.log", output);
    const char *environment[] = {batch->rebuilder->date, NULL};
    LIST_PUSH(arena, &words, NULL);
    Command command = {words.items,   environment,   folder,
                       .output = log, .errors = log, .seconds = batch->deadline - clock_seconds()};
    ProcessResult outcome;
    Error error;
    unlink(output);
    if (command.seconds <= 0)
        return "the build does not end in time";
    if (!process_run(&command, &outcome, &error))
        return arena_string(arena, error.message);
    *seconds += outcome.cpu_seconds;
    const char *failure =
        outcome.status == 0
            ? NULL
            : arena_format(arena, "the build %s", shell_failure(arena, &command, outcome));
    unlink(log);
    if (failure)
        unlink(output);
    return failure;
}

static void run_compile(Arena *arena, const RebuildBatch *batch, RebuildJob *job)
{
    const PlannedCompile *compile = &batch->rebuilder->plan.compiles.items[job->compile];
    const Rebuild *rebuild = &batch->rebuilds[job->rebuild];
    const char *object = object_of(arena, batch, job->rebuild, job->compile);
    StringList words = call_words(arena, batch, job->rebuild, &compile->call,
                                  &batch->states[job->rebuild].compile_flags, object);
    LIST_PUSH(arena, &words, "-c");
    if (strstr(rebuild->flags, "-fprofile-") && !rebuild->is_clang)
        strings_append(arena, &words, &compile->aux_names);
    job->failure = run_words(arena, batch, compile->call.folder, words, object, &job->seconds);
}

/* GCC's link-time optimizer gives the same code on any number of cores. */
static void run_links(Arena *arena, const RebuildBatch *batch, size_t item)
{
    const BuildPlan *plan = &batch->rebuilder->plan;
    Rebuild *rebuild = &batch->rebuilds[item];
    double *seconds = &batch->states[item].link_seconds;
    for (size_t i = 0; i < plan->archives.count && !rebuild->failure; i++) {
        if (!plan->archives.items[i].is_used)
            continue;
        const char *archive = archive_of(arena, batch, item, i);
        StringList words = flag_set_split(arena, "ar qcs");
        LIST_PUSH(arena, &words, archive);
        add_words(arena, batch, item, &plan->archives.items[i].members, NULL, &words);
        rebuild->failure = run_words(arena, batch, NULL, words, archive, seconds);
    }
    StringList flags = flag_set_split(arena, rebuild->flags);
    if (!rebuild->is_clang && compiles_in_link(rebuild))
        LIST_PUSH(arena, &flags, arena_format(arena, "-flto=%d", batch->rebuilder->threads));
    for (size_t i = 0; i < plan->links.count && !rebuild->failure; i++) {
        const PlannedCall *link = &plan->links.items[i];
        const char *output = rebuilder_output(arena, batch->rebuilder, item, i);
        rebuild->failure =
            run_words(arena, batch, link->folder,
                      call_words(arena, batch, item, link, &flags, output), output, seconds);
    }
}

static void run_job(void *context, size_t item, int worker)
{
    RebuildBatch *batch = context;
    RebuildJob *job = &batch->jobs.items[batch->done + item];
    if (job->compile == LINKS)
        run_links(&batch->arenas[worker], batch, job->rebuild);
    else
        run_compile(&batch->arenas[worker], batch, job);
}

/* ---- A batch. The slow links of -flto run beside the other sets' compiles. ---- */

static bool keep_folder(Rebuilder *rebuilder, const char *folder, Error *error)
{
    StringList *kept = &rebuilder->kept;
    if (kept->count > 0 && strcmp(kept->items[0], folder) == 0)
        return true;
    size_t at = 1;
    while (at < kept->count && strcmp(kept->items[at], folder) != 0)
        at++;
    if (at == KEPT_SETS && !folder_remove(kept->items[at = 1], error))
        return false;
    if (at < kept->count)
        memmove(kept->items + at, kept->items + at + 1, (--kept->count - at) * sizeof *kept->items);
    LIST_PUSH(rebuilder->arena, kept, arena_string(rebuilder->arena, folder));
    return folder_create(folder, error);
}

static bool add_jobs(Arena *arena, Rebuilder *rebuilder, RebuildBatch *batch, size_t index,
                     Map *planned, Error *error)
{
    const Rebuild *rebuild = &batch->rebuilds[index];
    StringList flags = flag_set_split(arena, rebuild->flags);
    const char *key = rebuild->compiler ? rebuild->compiler : "";
    for (size_t i = 0; i < flags.count; i++)
        if (strncmp(flags.items[i], "-Wl,", strlen("-Wl,")) != 0) {
            LIST_PUSH(arena, &batch->states[index].compile_flags, flags.items[i]);
            key = arena_format(arena, "%s %s", key, flags.items[i]);
        }
    batch->states[index].folder = arena_format(arena, "%s/%016" PRIx64, rebuilder->folder,
                                               hash_bytes(HASH_START, key, strlen(key)));
    if (!keep_folder(rebuilder, batch->states[index].folder, error))
        return false;
    int stage = compiles_in_link(rebuild) ? 0 : 1;
    LIST_PUSH(arena, &batch->jobs, (RebuildJob){index, LINKS, stage + 1, INFINITY});
    for (size_t i = 0; i < rebuilder->plan.compiles.count; i++) {
        const char *object = object_of(arena, batch, index, i);
        if (rebuilder->plan.compiles.items[i].is_used && !file_exists(object) &&
            ++*map_slot(arena, planned, object, strlen(object), 0) == 1)
            LIST_PUSH(arena, &batch->jobs, (RebuildJob){index, i, stage, rebuilder->seconds[i]});
    }
    return true;
}

static int by_stage_and_falling_time(const void *left, const void *right)
{
    const RebuildJob *a = left, *b = right;
    if (a->stage != b->stage)
        return a->stage - b->stage;
    return (a->usual_seconds < b->usual_seconds) - (a->usual_seconds > b->usual_seconds);
}

static void run_stages(RebuildBatch *batch)
{
    RebuildJob *jobs = batch->jobs.items;
    assert(jobs); /* each rebuild has its links */
    qsort(jobs, batch->jobs.count, sizeof *jobs, by_stage_and_falling_time);
    for (size_t end = 0; end < batch->jobs.count;) {
        while (end < batch->jobs.count && jobs[end].stage == jobs[batch->done].stage)
            end++;
        parallel_for(end - batch->done, batch->rebuilder->threads, run_job, batch);
        for (; batch->done < end; batch->done++) {
            Rebuild *rebuild = &batch->rebuilds[jobs[batch->done].rebuild];
            rebuild->failure = rebuild->failure ? rebuild->failure : jobs[batch->done].failure;
        }
    }
}

static void sum_compiles(Rebuilder *rebuilder, const RebuildBatch *batch, size_t index)
{
    RebuildState *state = &batch->states[index];
    for (const RebuildJob *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count;
         job++) {
        if (job->rebuild != index || job->compile == LINKS)
            continue;
        if (rebuilder->seconds[job->compile] == 0)
            rebuilder->seconds[job->compile] = fmax(job->seconds, 1e-3);
        state->seconds += job->seconds;
        state->usual_seconds += rebuilder->seconds[job->compile];
    }
}

/* Under -flto, the link does most of the compiling. */
static double cost_of(Rebuilder *rebuilder, const RebuildState *state)
{
    if (rebuilder->link_seconds == 0)
        rebuilder->link_seconds = state->link_seconds;
    double seconds = state->seconds + fmax(state->link_seconds - rebuilder->link_seconds, 0);
    return state->usual_seconds > 0 ? seconds / state->usual_seconds : 0;
}

bool rebuilder_run(Arena *arena, Rebuilder *rebuilder, Rebuild *rebuilds, size_t count,
                   double deadline, Error *error)
{
    RebuildBatch batch = {rebuilder, rebuilds, ARENA_NEW(arena, RebuildState, count),
                          .arenas = ARENA_NEW(arena, Arena, (size_t)rebuilder->threads), deadline};
    Map planned = {0};
    for (size_t i = 0; i < count; i++)
        if (!add_jobs(arena, rebuilder, &batch, i, &planned, error))
            return false;
    run_stages(&batch);
    process_end_orphans();
    for (size_t i = 0; i < count; i++) {
        sum_compiles(rebuilder, &batch, i);
        rebuilds[i].cost = cost_of(rebuilder, &batch.states[i]);
    }
    for (int i = 0; i < rebuilder->threads; i++)
        arena_adopt(arena, &batch.arenas[i]);
    return true;
}
