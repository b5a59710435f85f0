#include "timing/shell.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SIGNALLED = 128, LONGEST_QUOTE = 300, MOST_LINES = 100000, MOST_GIGABYTES = 2 };

Command shell_command(Arena *arena, const char *script, const char *output, const char *errors,
                      double seconds)
{
    const char **arguments = ARENA_NEW(arena, const char *, 4);
    arguments[0] = "sh";
    arguments[1] = "-c";
    arguments[2] = script;
    unlink(output);
    unlink(errors);
    return (Command){arguments, .output = output, .errors = errors, .seconds = fmax(seconds, 1e-3),
                     .output_limit = (off_t)MOST_GIGABYTES << 30};
}

bool shell_run(const Command *command, ProcessResult *outcome, Error *error)
{
    bool ok = process_run(command, outcome, error);
    process_end_orphans();
    return ok;
}

/* The first line that reports an error, or else the last line. */
static const char *find_error_line(Arena *arena, const char *log)
{
    char line[LONGEST_QUOTE], kept[LONGEST_QUOTE] = "";
    FILE *stream = fopen(log, "re");
    for (int count = 0; stream && count < MOST_LINES && !strstr(kept, "error: ") &&
                        !strstr(kept, "undefined reference") && fgets(line, sizeof line, stream);
         count++)
        if (line[strspn(line, " \t\r\n")])
            memcpy(kept, line, sizeof line);
    if (stream)
        fclose(stream);
    return arena_copy(arena, kept, strcspn(kept, "\r\n"));
}

const char *shell_failure(Arena *arena, const Command *command, ProcessResult outcome)
{
    if (process_output_exceeded(command))
        return arena_format(arena, "prints more than %d GB", MOST_GIGABYTES);
    if (outcome.timed_out)
        return "does not end in time";
    if (outcome.status == 0)
        return "exits with status 0";
    int signal_number = outcome.status - SIGNALLED;
    if (signal_number > 0 && signal_number < SIGRTMIN)
        return arena_format(arena, "is ended by a signal (%s)", strsignal(signal_number));
    const char *line = find_error_line(arena, command->errors);
    return arena_format(arena, "exits with status %d%s%s", outcome.status, *line ? ": " : "", line);
}
