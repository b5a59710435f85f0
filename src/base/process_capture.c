#include "base/process_capture.h"

#include "base/files/file.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/text.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_ANSWER = 256 << 20 };

static const char *on_one_line(Arena *arena, char *text)
{
    const char *line = "";
    while (text) {
        const char *part = strsep(&text, "\n");
        if (*part)
            line = arena_format(arena, "%s%s%s", line, *line ? "; " : "", part);
    }
    return text_printable(arena, line);
}

static char *run_into(Arena *arena, const Command *command, Error *error)
{
    ProcessResult outcome;
    Bytes output, errors;
    if (!process_run(command, &outcome, error) ||
        !file_read(arena, command->output, LARGEST_ANSWER, &output, error) ||
        !file_read(arena, command->errors, LARGEST_ANSWER, &errors, error))
        return NULL;
    const char *tool = command->arguments[0], *complaint = on_one_line(arena, errors.bytes);
    if (outcome.timed_out)
        error_set(error, "%s gave no answer in %g s", tool, command->seconds);
    else if (outcome.status != 0)
        error_set(error, "%s failed with status %d%s%s", tool, outcome.status,
                  *complaint ? ": " : "", complaint);
    else if (*complaint)
        progress_note("%s", complaint);
    return outcome.timed_out || outcome.status != 0 ? NULL : output.bytes;
}

char *process_capture(Arena *arena, const char *const *arguments, double seconds, Error *error)
{
    int output = memfd_create("output", MFD_CLOEXEC), errors = memfd_create("errors", MFD_CLOEXEC);
    Command command = {arguments, .output = arena_format(arena, "/proc/self/fd/%d", output),
                       .errors = arena_format(arena, "/proc/self/fd/%d", errors),
                       .seconds = seconds};
    char *answer = NULL;
    if (output < 0 || errors < 0)
        error_system(error, arguments[0], "run");
    else
        answer = run_into(arena, &command, error);
    if (output >= 0)
        close(output);
    if (errors >= 0)
        close(errors);
    return answer;
}
