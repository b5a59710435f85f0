/* A program is configured once, and that tree is copied for each build. Projects put their own
 * flags after ours, so $CC and $CXX are a wrapper that overrides them. It also logs each call,
 * for a compilation database. */
#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/process_capture.h"
#include "corpus/job.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUERY_SECONDS = 60 };

static const char wrapper[] =
    "#!/bin/sh\n"
    "case $0 in *++) compiler=${PERFCAST_CXX:-g++} ;; *) compiler=${PERFCAST_CC:-gcc} ;; esac\n"
    "for argument; do\n"
    "    shift\n"
    "    case $argument in\n"
    "    -O* | -march=* | -mtune=* | -funroll* | -flto* | -ffast-math | -Werror | -s) ;;\n"
    "    *) set -- \"$@\" \"$argument\" ;;\n"
    "    esac\n"
    "done\n"
    "[ -z \"$PERFCAST_CALLS\" ] ||\n"
    "    printf '%s\\0' \"$PWD\" $compiler \"$@\" $PERFCAST_FLAGS > \"$(mktemp -p "
    "\"$PERFCAST_CALLS\")\"\n"
    "exec $compiler \"$@\" $PERFCAST_FLAGS\n";

/* Others may be running the wrapper from a shared folder, so it is rewritten only if it differs. */
static bool install_wrapper(Arena *arena, const char *path, Error *error)
{
    Bytes old;
    Error ignored;
    return ((file_read(arena, path, sizeof wrapper, &old, &ignored) &&
             strcmp(old.bytes, wrapper) == 0) ||
            file_write(path, wrapper, strlen(wrapper), error)) &&
           (access(path, X_OK) == 0 || chmod(path, 0755) == 0 ||
            error_system(error, path, "make executable"));
}

const char *collect_install_compiler(Arena *arena, const char *tools, Error *error)
{
    int lock = lock_folder(tools, error);
    bool ok = lock >= 0 &&
              install_wrapper(arena, arena_format(arena, "%s/perfcast-cc", tools), error) &&
              install_wrapper(arena, arena_format(arena, "%s/perfcast-c++", tools), error);
    lock_release(lock);
    const char *arguments[] = {"gcc", "-dumpfullversion", NULL};
    const char *version = ok ? process_capture(arena, arguments, QUERY_SECONDS, error) : NULL;
    return version ? arena_format(arena, "gcc %.*s", (int)strcspn(version, "\n"), version) : NULL;
}

static bool check_needs(CorpusJob *job, Error *error)
{
    const char *needs = job->recipe->needs;
    if (!*needs)
        return true;
    const char *script = arena_format(
        job->arena, "for package in %s; do dpkg-query -s $package | grep 'ok installed'; done",
        needs);
    if (job_run(job, &(JobStep){"needs", script, "."}, error))
        return true;
    error_set(error, "a Debian package that it needs is missing");
    return error_hint(error, "apt-get install %s", needs);
}

/* Runs `step` in the folder `tree`, a fresh copy of `origin`, which is a shell word. */
static bool run_in_copy(CorpusJob *job, JobStep step, const char *origin, const char *tree,
                        Error *error)
{
    step.folder = ".";
    step.script = arena_format(job->arena, "rm -rf %s\ncp -a %s/. %s\nchmod -R u+w %s\ncd %s\n%s",
                               tree, origin, tree, tree, tree, step.script);
    return job_run(job, &step, error);
}

bool collect_configure(CorpusJob *job, Error *error)
{
    JobStep step = {"configure", job->recipe->configure, .level = LEVEL_O0};
    const char *key = job_key(job, job_source_key(job), step.script);
    if (job->is_configured)
        return true;
    if (!check_needs(job, error))
        return false;
    job->is_configured = true;
    if (!*step.script ||
        (job_is_done(job, step.name, key) && file_is_folder(job_path(job, "configured"))))
        return true;
    return run_in_copy(job, step, "\"$SOURCE\"", "configured", error) &&
           job_mark_done(job, step.name, key, error);
}

static bool build_in(CorpusJob *job, JobStep step, const char *tree, Error *error)
{
    return run_in_copy(job, step, *job->recipe->configure ? "configured" : "\"$SOURCE\"", tree,
                       error);
}

bool collect_build_with(CorpusJob *job, const char *compiler, const char *flags, const char *tree,
                        Error *error)
{
    JobStep step = {tree, job->recipe->build, .level = LEVEL_O2, .flags = flags, compiler};
    return build_in(job, step, tree, error);
}

bool collect_build(CorpusJob *job, Level level, Error *error)
{
    const char *key = job_key(job, job->build_key, job->compiler), *tree = level_name(level);
    const char *calls = job_path(job, "calls"), *commands = collect_commands_path(job, level);
    JobStep step = {
        arena_format(job->arena, "build-%s", tree),
        arena_format(job->arena, "export PERFCAST_CALLS=\"$PWD/../calls\"\n%s", job->recipe->build),
        .level = level};
    if (job_is_done(job, step.name, key) && file_is_folder(job_path(job, tree)) &&
        file_exists(commands))
        return true;
    return collect_configure(job, error) && folder_remove(calls, error) &&
           folder_create(calls, error) && build_in(job, step, tree, error) &&
           collect_write_commands(calls, commands, error) && folder_remove(calls, error) &&
           job_mark_done(job, step.name, key, error);
}
