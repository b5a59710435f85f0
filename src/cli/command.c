/* Reading a command's arguments from its table of options, and delivering its output. */
#include "cli/command.h"

#include "base/file.h"
#include "cli/output_check.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef LIST(Option) Options;

bool invocation_usage_error(Invocation *invocation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set(invocation->error, "%s", arena_vformat(invocation->arena, format, arguments));
    va_end(arguments);
    return error_hint(invocation->error, "see `perfcast %s --help`", invocation->command->name);
}

static void print_help(Invocation *invocation, const Options *options)
{
    const CliCommand *command = invocation->command;
    printf("usage: perfcast %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    for (size_t i = 0; i < options->count; i++) {
        const Option *option = &options->items[i];
        printf("  %-28s %s",
               arena_format(invocation->arena, "%s%s%s", option->name, option->flag ? "" : " ",
                            option->value ? option->value : ""),
               option->help);
        double preset = option->integer ? *option->integer : option->real ? *option->real : NAN;
        if (preset >= option->least)
            printf(" (default: %g)", preset);
        else if (option->text && *option->text)
            printf(" (default: %s)", *option->text);
        putchar('\n');
    }
}

static bool is_choice(const char *choices, const char *value)
{
    for (;; choices++) {
        size_t length = strcspn(choices, "|");
        if (strlen(value) == length && strncmp(choices, value, length) == 0)
            return true;
        choices += length;
        if (!*choices)
            return false;
    }
}

static bool set_number(Invocation *invocation, const Option *option, const char *value)
{
    char *end;
    double number = strtod(value, &end);
    bool valid = end != value && !*end && number >= option->least && number <= option->most;
    if (!valid || (option->integer && number != floor(number)))
        return invocation_usage_error(
            invocation, "%s takes a %snumber from %.10g to %.10g, not '%s'", option->name,
            option->integer ? "whole " : "", option->least, option->most, value);
    if (option->integer)
        *option->integer = (int)number;
    else
        *option->real = number;
    return true;
}

static bool set_value(Invocation *invocation, const Option *option, const char *value)
{
    if (option->integer || option->real)
        return set_number(invocation, option, value);
    if (strchr(option->value, '|') && !is_choice(option->value, value))
        return invocation_usage_error(invocation, "%s takes %s, not '%s'", option->name,
                                      option->value, value);
    if (option->list)
        LIST_PUSH(invocation->arena, option->list, value);
    else
        *option->text = value;
    return true;
}

/* Finds the option that `argument` names, and the value joined to it: --name=value or -xvalue. */
static const Option *find_option(const Options *options, const char *argument, const char **joined)
{
    for (size_t i = 0; i < options->count; i++) {
        const Option *option = &options->items[i];
        size_t length = strlen(option->name);
        if (strncmp(argument, option->name, length) != 0)
            continue;
        const char *tail = argument + length;
        bool is_short = length == 2 && !option->flag;
        if (*tail && *tail != '=' && !is_short)
            continue;
        *joined = *tail ? tail + (*tail == '=') : NULL;
        return option;
    }
    return NULL;
}

/* Reads the option at `*cursor`, and leaves the cursor on the last argument that it used. */
static bool read_option(Invocation *invocation, const Options *options, char ***cursor)
{
    const char *value;
    const Option *option = find_option(options, **cursor, &value);
    if (!option)
        return invocation_usage_error(invocation, "unknown option '%s'%s", **cursor,
                                      strstr(invocation->command->usage, "-- ")
                                          ? " (another program's options go after --)"
                                          : "");
    if (option->flag) {
        *option->flag = true;
        if (value && option->real)
            return set_number(invocation, option, value);
        return !value || invocation_usage_error(invocation, "%s takes no value", option->name);
    }
    if (!value)
        value = *++*cursor;
    if (!value || !*value)
        return invocation_usage_error(invocation, "%s needs %s", option->name, option->value);
    return set_value(invocation, option, value);
}

static Options with_shared_options(Invocation *invocation, const Option *own, size_t count)
{
    Arena *arena = invocation->arena;
    const char *formats = invocation->command->formats;
    invocation->format = arena_copy(arena, formats, strcspn(formats, "|"));
    Options options = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &options, own[i]);
    LIST_PUSH(arena, &options,
              (Option){"--format", formats, "the form of the result", .text = &invocation->format});
    LIST_PUSH(arena, &options,
              (Option){"-o", "FILE", "write the result to FILE", .text = &invocation->output});
    return options;
}

bool invocation_parse(Invocation *invocation, const Option *options, size_t count)
{
    Options all = with_shared_options(invocation, options, count);
    char **cursor = invocation->arguments;
    for (; *cursor && strcmp(*cursor, "--") != 0; cursor++) {
        const char *argument = *cursor;
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            print_help(invocation, &all);
            invocation->helped = true;
            return false;
        }
        if (argument[0] != '-' || !argument[1])
            LIST_PUSH(invocation->arena, &invocation->operands, argument);
        else if (!read_option(invocation, &all, &cursor))
            return false;
    }
    while (*cursor && *++cursor)
        LIST_PUSH(invocation->arena, &invocation->rest, *cursor);
    return !invocation->output ||
           output_check(invocation, options, count, "-o", invocation->output);
}

bool invocation_mentions(const Invocation *invocation, const char *option)
{
    size_t length = strlen(option);
    for (char **word = invocation->arguments; *word; word++)
        if (strncmp(*word, option, length) == 0 && (!(*word)[length] || (*word)[length] == '='))
            return true;
    return false;
}

bool invocation_refuse_operands(Invocation *invocation)
{
    const StringList *extra =
        invocation->operands.count ? &invocation->operands : &invocation->rest;
    return extra->count == 0 ||
           invocation_usage_error(invocation, "unexpected argument '%s'", extra->items[0]);
}

void invocation_infer_format(Invocation *invocation)
{
    const char *dot = invocation->output ? strrchr(invocation->output, '.') : NULL;
    for (char **word = invocation->arguments; *word && strcmp(*word, "--") != 0; word++)
        if (strncmp(*word, "--format", strlen("--format")) == 0)
            return;
    if (dot && is_choice(invocation->command->formats, dot + 1))
        invocation->format = dot + 1;
}

bool invocation_format_is(const Invocation *invocation, const char *format)
{
    return strcmp(invocation->format, format) == 0;
}

bool invocation_colours(const Invocation *invocation, int descriptor)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !invocation->output && isatty(descriptor) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

bool invocation_write_output(Invocation *invocation, int descriptor, Buffer *text)
{
    bool ok;
    if (invocation->output) {
        ok = file_write(invocation->output, buffer_text(text), text->size, invocation->error);
    } else {
        FILE *stream = descriptor == STDERR_FILENO ? stderr : stdout;
        ok = fwrite(buffer_text(text), 1, text->size, stream) == text->size && fflush(stream) == 0;
        invocation->reader_left = !ok && errno == EPIPE;
        if (!ok)
            error_system(invocation->error, "", "write the result");
    }
    buffer_free(text);
    return ok;
}
