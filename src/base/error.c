#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void set_message(Error *error, const char *format, va_list arguments)
{
    Error fresh = {0}; /* the arguments may point into `error` */
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    *error = fresh;
}

bool error_set(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(error, format, arguments);
    va_end(arguments);
    return false;
}

bool error_at(Error *error, const char *place, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_message(error, format, arguments);
    va_end(arguments);
    return error_place(error, place, line);
}

bool error_system(Error *error, const char *place, const char *action)
{
    return error_at(error, place, 0, "cannot %s: %s", action, strerror(errno));
}

bool error_hint(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
    return false;
}

bool error_place(Error *error, const char *place, int line)
{
    snprintf(error->place, sizeof error->place, "%s", place);
    error->line = line;
    return false;
}

ErrorLine error_line(const Error *error)
{
    char number[16] = "";
    if (error->line > 0)
        snprintf(number, sizeof number, ":%d", error->line);
    Buffer whole = {0}, shown = {0};
    buffer_format(&whole, "%s%s%s%s%s%s", error->place, number, error->place[0] ? ": " : "",
                  error->message, error->hint[0] ? "; " : "", error->hint);
    text_put_printable(&shown, buffer_text(&whole));
    ErrorLine line;
    snprintf(line.text, sizeof line.text, "%s", buffer_text(&shown));
    buffer_free(&whole);
    buffer_free(&shown);
    return line;
}
