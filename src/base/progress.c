#include "base/progress.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { STATUS_WIDTH = 79 };

static ProgressSink *current_sink;
static bool status_shown; /* guarded by the lock of stderr */

void progress_set_sink(ProgressSink *sink)
{
    current_sink = sink;
}

void progress_to_stderr(const char *text, bool is_transient)
{
    if (is_transient && !isatty(STDERR_FILENO))
        return;
    Buffer line = {0};
    text_put_printable(&line, text);
    if (is_transient && line.bytes) /* a line that wraps cannot be erased */
        line.bytes[text_prefix_size(line.bytes, STATUS_WIDTH)] = '\0';
    flockfile(stderr);
    fprintf(stderr, "%s%s%s", status_shown ? "\r\033[K" : "", buffer_text(&line),
            is_transient ? "" : "\n");
    status_shown = is_transient && *text;
    funlockfile(stderr);
    buffer_free(&line);
}

static void report(const char *format, va_list arguments, bool is_transient)
{
    if (!current_sink)
        return;
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    current_sink(text, is_transient);
}

void progress_status(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments, true);
    va_end(arguments);
}

void progress_clear(void)
{
    progress_status("%s", "");
}

void progress_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(format, arguments, false);
    va_end(arguments);
}
