#include "corpus/job.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/process.h"
#include "base/progress.h"
#include "toolchain/installed.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CORPUS_LINK "../corpus/"
enum { LARGEST_INPUT = 64 << 20, KEY_DIGITS = 16 };

const char *job_path(const CorpusJob *job, const char *name)
{
    return arena_format(job->arena, "%s/%s", job->folder, name);
}

/* An unreadable file adds only its name. The script that needs it will report the error. */
static void digest_path(const char *path, const char *name, Buffer *digests)
{
    Arena arena = {0};
    Error ignored;
    StringList names = {0};
    Bytes file = {0};
    if (file_is_folder(path))
        folder_list(&arena, path, &names, &ignored);
    else if (file_read(&arena, path, LARGEST_INPUT, &file, &ignored))
        buffer_put(digests, hash_sha256(file.bytes, file.size).hex);
    buffer_format(digests, " %s\n", name);
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.')
            digest_path(arena_format(&arena, "%s/%s", path, names.items[i]), names.items[i],
                        digests);
    arena_free(&arena);
}

static const char *finish_key(const CorpusJob *job, Buffer *text)
{
    Sha256 digest = hash_sha256(buffer_text(text), text->size);
    buffer_free(text);
    return arena_copy(job->arena, digest.hex, KEY_DIGITS);
}

const char *job_key(const CorpusJob *job, const char *before, const char *script)
{
    Buffer text = {0};
    buffer_format(&text, "%s\n%s\n", before, script);
    for (const char *at = strstr(script, CORPUS_LINK); at; at = strstr(at, CORPUS_LINK)) {
        at += strlen(CORPUS_LINK);
        const char *name = arena_copy(job->arena, at, strcspn(at, " \t\n\"';|&<>()"));
        digest_path(arena_format(job->arena, "%s/%s", job->recipe->corpus, name), name, &text);
    }
    return finish_key(job, &text);
}

const char *job_source_key(const CorpusJob *job)
{
    if (!job->recipe->ours)
        return job->recipe->sha256;
    Buffer text = {0};
    digest_path(job->source, "", &text);
    return finish_key(job, &text);
}

static const char *step_file(const CorpusJob *job, const char *name, const char *suffix)
{
    return arena_format(job->arena, "%s/steps/%s.%s", job->folder, name, suffix);
}

bool job_is_done(const CorpusJob *job, const char *name, const char *key)
{
    Bytes stamp;
    Error ignored;
    return !job->settings->force &&
           file_read(job->arena, step_file(job, name, "done"), KEY_DIGITS, &stamp, &ignored) &&
           strcmp(stamp.bytes, key) == 0;
}

bool job_mark_done(const CorpusJob *job, const char *name, const char *key, Error *error)
{
    return file_write(step_file(job, name, "done"), key, strlen(key), error);
}

bool job_run(CorpusJob *job, const JobStep *step, Error *error)
{
    Arena *arena = job->arena;
    const char *log = step_file(job, step->name, "log"), *path = getenv("PATH");
    unlink(step_file(job, step->name, "done"));
    unlink(log);
    const char *arguments[] = {"sh", "-ec", step->script, NULL};
    const char *flags =
        step->flags ? step->flags : arena_format(arena, "-%s -g", level_name(step->level));
    const char *compiler = step->compiler ? step->compiler : "gcc";
    const char *environment[] = {
        arena_format(arena, "PATH=%s:%s", job->tools, path ? path : "/usr/bin:/bin"),
        "CC=perfcast-cc",
        "CXX=perfcast-c++",
        arena_format(arena, "PERFCAST_CC=%s", compiler),
        arena_format(arena, "PERFCAST_CXX=%s", compiler_cxx_command(arena, compiler)),
        arena_format(arena, "CFLAGS=%s", flags),
        arena_format(arena, "PERFCAST_FLAGS=%s", flags),
        arena_format(arena, "PERFCAST_LEVEL=%s", level_name(step->level)),
        arena_format(arena, "PERFCAST=%s", job->settings->perfcast),
        arena_format(arena, "SOURCE=%s", job->source),
        arena_format(arena, "WORKLOAD=%s", step->workload ? step->workload : ""),
        "LC_ALL=C",
        "MAKEFLAGS=",
        "SOURCE_DATE_EPOCH=0", /* or __TIME__ would make each build differ */
        NULL,
    };
    Command command = {arguments,     environment,   job_path(job, step->folder),
                       .output = log, .errors = log, .seconds = job->settings->seconds};
    progress_status("%s: %s", job->recipe->name, step->name);
    job->steps++;
    ProcessResult outcome;
    if (!process_run(&command, &outcome, error))
        return false;
    if (outcome.timed_out) {
        error_set(error, "%s took more than %g s", step->name, command.seconds);
        return error_hint(error, "raise --timeout, or see %s", log);
    }
    if (outcome.status != 0) {
        error_set(error, "%s failed with status %d", step->name, outcome.status);
        return error_hint(error, "see %s", log);
    }
    return true;
}
