/* In the job's folder, sweep/KEY/PROGRAM holds each distinct executable under its hash, and a link
 * for each set of flags. A kernel is first compiled to assembly, whose hash has a link too, because
 * most sets give code that has been linked before. */
#include "corpus/sweep_build.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/progress.h"
#include "binary/image.h"
#include "corpus/provenance.h"
#include "toolchain/installed.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SUITE_FOLDER "suite"
enum { HASH_DIGITS = 16 };

typedef struct {
    const CorpusJob *job;
    const char *program;
    const char *store; /* the folder of its executables */
    const char *extra; /* flags that follow each set */
    const char *host;
    const SweptClang *clang;
    const StringList *sets;
    StringList libraries; /* of a suite */
    SweepBuild *built;
} Builds;

bool recipe_is_swept(const Recipe *recipe)
{
    return recipe->suite || recipe->timed.count > 0;
}

/* The key of everything that an executable depends on, except the compiler and its flags. */
static const char *code_key(const CorpusJob *job)
{
    const Recipe *recipe = job->recipe;
    return recipe->suite
               ? job_key(job, job_source_key(job), recipe->suite)
               : job_key(job, job->build_key, workload_executable(job->arena, recipe->timed.items));
}

const char *sweep_key(const CorpusJob *job)
{
    const char *key = job->recipe->suite ? code_key(job) : collect_inputs_key(job);
    for (size_t i = 0; i < job->recipe->timed.count; i++)
        key = job_key(job, key, job->recipe->timed.items[i].command);
    return key;
}

static bool list_suite(const CorpusJob *job, const char *suffix, StringList *stems, Error *error)
{
    StringList names = {0};
    if (!folder_list(job->arena, job_path(job, SUITE_FOLDER), &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (file_has_suffix(names.items[i], suffix))
            LIST_PUSH(
                job->arena, stems,
                arena_copy(job->arena, names.items[i], strlen(names.items[i]) - strlen(suffix)));
    return true;
}

static bool make_suite(CorpusJob *job, Error *error)
{
    const char *key = job_key(job, code_key(job), job->compiler);
    if (job_is_done(job, SUITE_FOLDER, key) && file_is_folder(job_path(job, SUITE_FOLDER)))
        return true;
    const char *script = arena_format(
        job->arena, "rm -rf " SUITE_FOLDER "\nmkdir " SUITE_FOLDER "\ncd " SUITE_FOLDER "\n%s",
        job->recipe->suite);
    return job_run(job, &(JobStep){SUITE_FOLDER, script, ".", LEVEL_O2}, error) &&
           job_mark_done(job, SUITE_FOLDER, key, error);
}

bool sweep_programs(CorpusJob *job, StringList *programs, Error *error)
{
    *programs = (StringList){0};
    if (!job->recipe->suite) {
        LIST_PUSH(job->arena, programs, job->recipe->name);
        return true;
    }
    return make_suite(job, error) && list_suite(job, ".c", programs, error) &&
           (programs->count > 0 || error_set(error, "its suite has no C file"));
}

/* ---- The store ---- */

static const char *short_hash(Arena *arena, const char *bytes, size_t size)
{
    return arena_copy(arena, hash_sha256(bytes, size).hex, HASH_DIGITS);
}

static const char *file_hash(Arena *arena, const char *path, Error *error)
{
    Bytes file;
    return file_read(arena, path, LARGEST_EXECUTABLE, &file, error)
               ? short_hash(arena, file.bytes, file.size)
               : NULL;
}

/* Different machines may share the work folder, and -march=native differs between them. */
static const char *set_link(Arena *arena, const Builds *builds, const char *set)
{
    if (flag_set_needs(set) & NEEDS_NATIVE)
        set = arena_format(arena, "%s on %s", set, builds->host);
    if (flag_set_needs(set) & NEEDS_CLANG)
        set = arena_format(arena, "%s of %s", set, builds->clang->name);
    return arena_format(arena, "%s/set-%s", builds->store, short_hash(arena, set, strlen(set)));
}

/* The hash of the executable that `link` leads to, or NULL. */
static const char *follow(Arena *arena, const char *link)
{
    char *hash = arena_alloc(arena, HASH_DIGITS + 1, 1);
    return file_exists(link) && readlink(link, hash, HASH_DIGITS) == HASH_DIGITS ? hash : NULL;
}

static bool point(const char *link, const char *hash, Error *error)
{
    unlink(link);
    return symlink(hash, link) == 0 || errno == EEXIST || error_system(error, link, "create");
}

/* Moves `executable` into the store, and returns its hash. */
static const char *keep(Arena *arena, const Builds *builds, const char *executable, Error *error)
{
    Bytes file;
    Image image;
    Error foreign;
    if (!file_read(arena, executable, LARGEST_EXECUTABLE, &file, error))
        return NULL;
    const char *hash = image_load(arena, executable, file, &image, &foreign)
                           ? arena_format(arena, "%016" PRIx64, image_digest(&image))
                           : short_hash(arena, file.bytes, file.size);
    if (rename(executable, arena_format(arena, "%s/%s", builds->store, hash)) == 0)
        return hash;
    error_system(error, executable, "move");
    return NULL;
}

/* ---- Building ---- */

const SweptClang *sweep_clang(void)
{
    static Arena arena;
    static SweptClang clang;
    if (clang.command)
        return &clang;
    Compiler compiler;
    bool is_found = compiler_open_newest(&arena, true, &compiler, &(Error){0});
    clang = is_found ? (SweptClang){compiler.command.items[0], compiler.name}
                     : (SweptClang){"clang", ""};
    compiler_close(&compiler);
    return &clang;
}

static const char *compiler_of(const Builds *builds, const char *set)
{
    return flag_set_needs(set) & NEEDS_CLANG ? builds->clang->command : "gcc";
}

/* Clang makes errors of some old C that GCC only warns of. */
static const char *flags_of(Arena *arena, const char *set)
{
    return arena_format(arena, "%s%s", flag_set_flags(set),
                        flag_set_needs(set) & NEEDS_CLANG ? " -Wno-everything" : "");
}

static const char *build_application(CorpusJob *job, const Builds *builds, const char *set,
                                     int worker, Error *error)
{
    const char *tree = arena_format(job->arena, "sweep-%d", worker);
    if (!collect_build_with(job, compiler_of(builds, set), flags_of(job->arena, set), tree, error))
        return NULL;
    return keep(job->arena, builds,
                arena_format(job->arena, "%s/%s", job_path(job, tree),
                             workload_executable(job->arena, job->recipe->timed.items)),
                error);
}

static bool run_compiler(const CorpusJob *job, const char *line, const StringList *rest,
                         const char *log, Error *error)
{
    StringList words = flag_set_split(job->arena, line);
    strings_append(job->arena, &words, rest);
    LIST_PUSH(job->arena, &words, NULL);
    unlink(log);
    Command command = {words.items, .folder = job_path(job, SUITE_FOLDER), .errors = log,
                       .seconds = job->settings->seconds};
    ProcessResult outcome;
    if (!process_run(&command, &outcome, error))
        return false;
    if (outcome.status == 0)
        return true;
    error_set(error, "%s failed", line);
    return error_hint(error, "see %s", log);
}

static const char *build_kernel(CorpusJob *job, const Builds *builds, const char *set, int worker,
                                Error *error)
{
    Arena *arena = job->arena;
    const char *draft = arena_format(arena, "%s/draft-%d", builds->store, worker);
    bool is_clang = flag_set_needs(set) & NEEDS_CLANG; /* which cannot read its own line tables */
    const char *assembly = arena_format(arena, "%s.%c", draft, is_clang ? 'o' : 's');
    const char *log = arena_format(arena, "%s.log", draft);
    const char *compile[] = {is_clang ? "-c" : "-S", "-o", assembly,
                             arena_format(arena, "./%s.c", builds->program)};
    const char *line = arena_format(arena, "%s %s", compiler_of(builds, set), flags_of(arena, set));
    if (!run_compiler(job, line, &(StringList){compile, COUNT_OF(compile)}, log, error))
        return NULL;
    const char *hash = file_hash(arena, assembly, error);
    if (!hash)
        return NULL;
    /* Unsafe math also links code that flushes subnormal numbers to zero. */
    const char *link = arena_format(arena, "%s/code-%s-%u", builds->store, hash,
                                    flag_set_needs(set) & NEEDS_UNSAFE_MATH);
    if ((hash = follow(arena, link)))
        return hash;
    StringList words = {0};
    LIST_PUSH(arena, &words, arena_format(arena, "-o%s", draft));
    LIST_PUSH(arena, &words, assembly);
    for (size_t i = 0; i < builds->libraries.count; i++)
        LIST_PUSH(arena, &words, arena_format(arena, "./%s.so", builds->libraries.items[i]));
    LIST_PUSH(arena, &words, "-lm");
    hash = run_compiler(job, line, &words, log, error) ? keep(arena, builds, draft, error) : NULL;
    return hash && point(link, hash, error) ? hash : NULL;
}

static void build_one(void *context, size_t item, int worker)
{
    const Builds *builds = context;
    Arena arena = {0};
    CorpusJob job = *builds->job;
    job.arena = &arena;
    const char *set = builds->sets->items[item], *link = set_link(&arena, builds, set);
    Error *error = &builds->built[item].error;
    if (!file_exists(link)) {
        progress_status("%s: build %zu of %zu", builds->program, item + 1, builds->sets->count);
        set = arena_format(&arena, "%s%s", set, builds->extra);
        const char *hash = (job.recipe->suite ? build_kernel : build_application)(&job, builds, set,
                                                                                  worker, error);
        if (hash)
            point(link, hash, error);
    }
    arena_free(&arena);
}

static bool find_built(const Builds *builds)
{
    Arena *arena = builds->job->arena;
    bool all = true;
    for (size_t i = 0; i < builds->sets->count; i++) {
        SweepBuild *built = &builds->built[i];
        built->hash = follow(arena, set_link(arena, builds, builds->sets->items[i]));
        built->path = built->hash ? arena_format(arena, "%s/%s", builds->store, built->hash) : NULL;
        all = all && built->hash;
    }
    return all;
}

bool sweep_build(CorpusJob *job, const char *program, Space space, const StringList *sets,
                 SweepBuild *built, Error *error)
{
    /* The advisor matches loops by source line. Recorded flags would make all assembly differ. */
    const char *extra = space == SPACE_ADVISOR ? " -g1 -gno-record-gcc-switches" : "";
    const char *key = job_key(job, job_key(job, code_key(job), job->compiler), extra);
    const char *store = arena_format(job->arena, "%s/sweep/%s/%s", job->folder, key, program);
    Provenance host = provenance_of_host(job->arena, NULL);
    Builds builds = {
        job,           program, store,         extra, provenance_text(job->arena, &host),
        sweep_clang(), sets,    .built = built};
    if (job->settings->force && !folder_remove(store, error))
        return false;
    if (find_built(&builds))
        return true;
    if (!folder_create(store, error) ||
        !(job->recipe->suite ? list_suite(job, ".so", &builds.libraries, error)
                             : collect_configure(job, error)))
        return false;
    job->steps++;
    parallel_for(sets->count, job->settings->jobs, build_one, &builds);
    find_built(&builds);
    return true;
}
