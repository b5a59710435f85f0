#include "base/progress.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { STATUS_WIDTH = 79 };

static bool status_shown; /* guarded by the lock of stderr */

static void show(const char *text, bool passing)
{
    Buffer line = {0};
    text_put_printable(&line, text);
    if (passing && line.bytes) /* a line that wraps cannot be erased */
        line.bytes[text_prefix_size(line.bytes, STATUS_WIDTH)] = '\0';
    flockfile(stderr);
    fprintf(stderr, "%s%s%s", status_shown ? "\r\033[K" : "", buffer_text(&line),
            passing ? "" : "\n");
    status_shown = passing && *text;
    funlockfile(stderr);
    buffer_free(&line);
}

void progress_status(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show(text, true);
}

void progress_clear(void)
{
    show("", true);
}

void progress_note(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show(text, false);
}
