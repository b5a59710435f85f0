#include "cluster/slurm.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/process_capture.h"
#include "base/text.h"
#include "toolchain/command_line.h"

#include <stdlib.h>
#include <string.h>

#define LOG_PREFIX "shard-"
enum { QUERY_SECONDS = 300 };

static char *run_slurm_tool(Arena *arena, const char *const *arguments, Error *error)
{
    char *answer = process_capture(arena, arguments, QUERY_SECONDS, error);
    if (!answer && strcmp(error->place, arguments[0]) == 0)
        error_hint(error, "--slurm needs Slurm's sbatch and squeue on PATH; without them, run "
                          "--shard I/N on each machine");
    return answer;
}

/* ---- The queue ---- */

/* A job that is not an array has no index, and is skipped. */
static bool parse_task(char *line, SlurmTask *task)
{
    const char *job = strsep(&line, "|"), *index = strsep(&line, "|");
    task->state = strsep(&line, "|");
    task->name = strsep(&line, "|");
    task->reason = line;
    if (!line)
        return false;
    task->job = strtol(job, NULL, 10);
    task->index = (int)strtol(index, NULL, 10);
    return task->job > 0 && task->index > 0;
}

bool slurm_list(Arena *arena, SlurmTasks *tasks, Error *error)
{
    /* Filters in the user's environment would hide our jobs, which would be submitted twice. */
    static const char *const filters[] = {"SQUEUE_ACCOUNT",   "SQUEUE_LICENSES", "SQUEUE_NAMES",
                                          "SQUEUE_PARTITION", "SQUEUE_QOS",      "SQUEUE_USERS"};
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        unsetenv(filters[i]);
    const char *arguments[] = {"squeue",
                               "--me",
                               "--all",
                               "--array",
                               "--noheader",
                               "--states=all",
                               "--format=%F|%K|%T|%j|%r",
                               NULL};
    char *rest = run_slurm_tool(arena, arguments, error);
    if (!rest)
        return false;
    while (rest) {
        SlurmTask task;
        if (parse_task(strsep(&rest, "\n"), &task))
            LIST_PUSH(arena, tasks, task);
    }
    return true;
}

bool slurm_is_waiting(const SlurmTask *task)
{
    return text_matches(task->state, "PENDING REQUEUE* RESV_DEL_HOLD SPECIAL_EXIT");
}

/* A state that we do not know counts as alive, so that nothing runs twice. */
bool slurm_has_ended(const SlurmTask *task)
{
    return text_matches(task->state, "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL "
                                     "OUT_OF_MEMORY PREEMPTED TIMEOUT");
}

/* ---- Logs ---- */

const char *slurm_stem(Arena *arena, const char *folder, long job, int index)
{
    return arena_format(arena, "%s/" LOG_PREFIX "%d.%ld", folder, index, job);
}

bool slurm_parse_log_name(const char *name, long *job, int *index)
{
    if (strncmp(name, LOG_PREFIX, strlen(LOG_PREFIX)) != 0)
        return false;
    char *end;
    *index = (int)strtol(name + strlen(LOG_PREFIX), &end, 10);
    if (*end != '.')
        return false;
    *job = strtol(end + 1, &end, 10);
    return strcmp(end, ".log") == 0;
}

/* Slurm expands '%' anywhere in a log's path, even in the folder of --chdir, and nowhere in a path
 * that has a backslash. Only the script itself can open a log there. */
static bool slurm_can_log_in(const char *folder)
{
    return !strchr(folder, '\\');
}

static const char *output_option(Arena *arena, const char *folder)
{
    if (!slurm_can_log_in(folder))
        return "--output=/dev/null";
    Buffer text = {0};
    for (; *folder; folder++)
        buffer_format(&text, "%c%s", *folder, *folder == '%' ? "%" : "");
    const char *option =
        arena_format(arena, "--output=%s/" LOG_PREFIX "%%a.%%A.log", buffer_text(&text));
    buffer_free(&text);
    return option;
}

/* ---- Submitting ---- */

bool slurm_check_options(const StringList *options, Error *error)
{
    static const char ours[] =
        "-[aJoeDMW]* --array --array=* --job-name --job-name=* --output --output=* --error "
        "--error=* --chdir --chdir=* --clusters --clusters=* --wait --wrap --wrap=* --test-only";
    for (size_t i = 0; i < options->count; i++)
        if (text_matches(options->items[i], ours)) {
            error_set(error, "'%s' cannot be passed to sbatch", options->items[i]);
            return error_hint(error, "perfcast names the array, its logs and its script itself, "
                                     "and follows it on the default cluster");
        }
    return true;
}

static const char *index_ranges(Arena *arena, const int *indexes, size_t count)
{
    Buffer text = {0};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && indexes[last + 1] == indexes[last] + 1)
            last++;
        buffer_format(&text, "%s%d", first ? "," : "", indexes[first]);
        if (last > first)
            buffer_format(&text, "-%d", indexes[last]);
    }
    const char *ranges = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return ranges;
}

static bool write_script(Arena *arena, const SlurmArray *array, const char *path, Error *error)
{
    const char *folder = array->folder;
    const char *script =
        arena_format(arena,
                     "#!/bin/sh\n"
                     "index=$SLURM_ARRAY_TASK_ID\n"
                     "stem=%s/" LOG_PREFIX "$index.$SLURM_ARRAY_JOB_ID\n"
                     "%s"
                     "exec %s\n",
                     command_line_join(arena, &(StringList){&folder, 1}),
                     slurm_can_log_in(folder) ? "" : "exec >>\"$stem.log\" 2>&1\n", array->command);
    return file_write(path, script, strlen(script), error);
}

bool slurm_submit(Arena *arena, const SlurmArray *array, long *job, Error *error)
{
    const char *script = arena_format(arena, "%s/job.sh", array->folder);
    const char *last[] = {
        "--parsable",
        arena_format(arena, "--job-name=%s", array->name),
        arena_format(arena, "--array=%s",
                     index_ranges(arena, array->indexes.items, array->indexes.count)),
        "--chdir=/",
        "--open-mode=append",
        output_option(arena, array->folder),
        script,
        NULL,
    };
    StringList words = {0};
    LIST_PUSH(arena, &words, "sbatch");
    strings_append(arena, &words, &array->options);
    strings_append(arena, &words, &(StringList){last, COUNT_OF(last)});
    const char *answer = write_script(arena, array, script, error)
                             ? run_slurm_tool(arena, words.items, error)
                             : NULL;
    if (!answer)
        return false;
    *job = strtol(answer, NULL, 10);
    return *job > 0 || error_set(error, "sbatch gave no job's number, but '%.*s'",
                                 (int)strcspn(answer, "\n"), answer);
}
