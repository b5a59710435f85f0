/* The caps are resource limits, which a compiler's driver hands down to the compiler proper. They
 * must hold before it starts that, and posix_spawn cannot set them, so a shell does. */
#include "toolchain/compiler_limits.h"

#include "base/environment.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define SECONDS_SETTING "PERFCAST_COMPILER_SECONDS"
#define MEMORY_SETTING "PERFCAST_COMPILER_MB"

enum { USUAL_SECONDS = 300, USUAL_MB = 4096, LARGEST_SETTING = 1 << 20, CLOCK_FACTOR = 4 };
enum { PREPROCESSED_MB = 64, OBJECT_MB = 1024, MEGABYTE = 1 << 20, SHELL_BLOCK = 512 };
/* Preprocessing is a small part of the work, and is where most runaways show. */
enum { PREPROCESSING_TIME_PART = 60, PREPROCESSING_MEMORY_PART = 8 };

/* What GCC, LLVM, the C library and the loader say when memory is refused. */
static const char *const OUT_OF_MEMORY[] = {"out of memory",          "memory exhausted",
                                            "Cannot allocate memory", "bad_alloc",
                                            "Allocation failed",      "failed to map segment"};

static long part_of(long whole, long parts)
{
    return (whole + parts - 1) / parts;
}

bool compiler_limits_read(CompilerLimits *compiling, CompilerLimits *preprocessing, Error *error)
{
    long seconds, megabytes;
    if (!environment_number(SECONDS_SETTING, USUAL_SECONDS, 1, LARGEST_SETTING, &seconds, error) ||
        !environment_number(MEMORY_SETTING, USUAL_MB, 1, LARGEST_SETTING, &megabytes, error))
        return false;
    *compiling = (CompilerLimits){seconds, megabytes, OBJECT_MB, "compiling"};
    *preprocessing = (CompilerLimits){part_of(seconds, PREPROCESSING_TIME_PART),
                                      part_of(megabytes, PREPROCESSING_MEMORY_PART),
                                      PREPROCESSED_MB, "preprocessing"};
    return true;
}

/* `limit`, or our own limit on `resource` if that is lower. */
static long within_ours(int resource, long limit)
{
    struct rlimit ours;
    return getrlimit(resource, &ours) == 0 && ours.rlim_cur < (rlim_t)limit ? (long)ours.rlim_cur
                                                                            : limit;
}

StringList compiler_limits_prefix(Arena *arena, const CompilerLimits *limits)
{
    const char *script =
        arena_format(arena, "ulimit -c 0; ulimit -t %ld; ulimit -d %ld; ulimit -f %ld; exec \"$@\"",
                     within_ours(RLIMIT_CPU, limits->seconds),
                     within_ours(RLIMIT_DATA, limits->megabytes * MEGABYTE) / 1024,
                     within_ours(RLIMIT_FSIZE, limits->file_megabytes * MEGABYTE) / SHELL_BLOCK);
    const char *words[] = {"/bin/sh", "-c", script, "sh"};
    StringList prefix = {0};
    strings_append(arena, &prefix, &(StringList){words, COUNT_OF(words)});
    return prefix;
}

double compiler_limits_wall_seconds(const CompilerLimits *limits)
{
    return (double)(CLOCK_FACTOR * limits->seconds);
}

static bool tells_of_memory(const char *log)
{
    for (size_t i = 0; i < COUNT_OF(OUT_OF_MEMORY); i++)
        if (strstr(log, OUT_OF_MEMORY[i]))
            return true;
    return false;
}

bool compiler_limits_were_reached(const CompilerLimits *limits, const char *name,
                                  const ProcessResult *outcome, const char *log, Error *error)
{
    long seconds = within_ours(RLIMIT_CPU, limits->seconds), limit = limits->megabytes * MEGABYTE;
    long bytes = within_ours(RLIMIT_AS, within_ours(RLIMIT_DATA, limit));
    bool was_killed = outcome->status == 128 + SIGKILL || strstr(log, "Killed signal") ||
                      strstr(log, "command: Killed");
    if (outcome->timed_out) {
        error_set(error, "%s was still %s after %.0f s, which is the limit", name, limits->work,
                  compiler_limits_wall_seconds(limits));
        error_hint(error, "see that it includes no pipe or device, or raise $" SECONDS_SETTING);
    } else if (outcome->status == 128 + SIGXFSZ || strstr(log, "File size limit exceeded")) {
        error_set(error, "%s wrote more than the limit of %ld MB in %s", name,
                  within_ours(RLIMIT_FSIZE, limits->file_megabytes * MEGABYTE) / MEGABYTE,
                  limits->work);
        error_hint(error, "look for a macro or an include that does not end");
    } else if (tells_of_memory(log)) {
        error_set(error, "%s ran out of memory in %s, where the limit is %ld MB", name,
                  limits->work, bytes / MEGABYTE);
        error_hint(error, "look for a macro or an include that does not end, or raise %s",
                   bytes < limit ? "your ulimit" : "$" MEMORY_SETTING);
    } else if (was_killed && outcome->cpu_seconds >= 0.5 * (double)seconds) {
        /* The kernel enforces the limit by ticks, which on a busy machine overstate the time. */
        error_set(error, "%s used up the limit of %ld s of CPU time in %s", name, seconds,
                  limits->work);
        error_hint(error, "look for a macro that does not end, or raise $" SECONDS_SETTING);
    } else if (was_killed) {
        error_set(error, "%s was killed in %s", name, limits->work);
        error_hint(error, "see whether the machine or the container ran out of memory");
    } else {
        return false;
    }
    return true;
}
