/* Reading a command's arguments from its table of options, and delivering its output. */
#include "cli/command.h"

#include "base/files/file.h"
#include "cli/output_check.h"

#include <errno.h>
#include <getopt.h>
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

/* An option with its value, or an operand. */
typedef struct {
    const char *word;     /* as typed */
    const Option *option; /* NULL for an operand or an unknown option */
    const char *value;    /* NULL if there is none */
    bool is_operand;
} CommandWord;
typedef LIST(CommandWord) CommandWords;

/* What getopt_long returns for an operand, and for the first entry of the table if that is long. */
enum { CODE_OPERAND = 1, CODE_FIRST_LONG = 256 };

static bool is_long(const Option *option)
{
    return option->name[1] == '-';
}

static int code_of(const Options *options, size_t index)
{
    const Option *option = &options->items[index];
    return is_long(option) ? CODE_FIRST_LONG + (int)index : option->name[1];
}

/* getopt_long accepts abbreviations. They are refused, since a new option could break them. */
static const Option *find_option(const Options *options, int code, const char *word)
{
    for (size_t i = 0; i < options->count; i++) {
        const Option *option = &options->items[i];
        if (code_of(options, i) == code && strncmp(word, option->name, strlen(option->name)) == 0)
            return option;
    }
    return NULL;
}

/* Returns the arguments before "--" in their order, and appends those after it to `rest`. */
static CommandWords split_arguments(const Invocation *invocation, const Options *options,
                                    StringList *rest)
{
    Arena *arena = invocation->arena;
    const char *shorts = "-:"; /* keep the order, and print no errors */
    struct option *longs = ARENA_NEW(arena, struct option, options->count + 1), *next = longs;
    for (size_t i = 0; i < options->count; i++) {
        const Option *option = &options->items[i];
        if (is_long(option))
            *next++ = (struct option){option->name + 2,
                                      option->flag ? optional_argument : required_argument, NULL,
                                      code_of(options, i)};
        else
            shorts = arena_format(arena, "%s%c:", shorts, option->name[1]);
    }

    CommandWords arguments = {0};
    char **argv = invocation->argv;
    optind = 0; /* start afresh */
    for (int at = 1, code; (code = getopt_long(invocation->argc, argv, shorts, longs, NULL)) != -1;
         at = optind) {
        const char *word = argv[at], *value = code == ':' ? NULL : optarg;
        const Option *option = find_option(options, code == ':' ? optopt : code, word);
        if (option && !is_long(option) && word[2] == '=') /* as in -o=FILE */
            value = word + strlen("-o=");
        LIST_PUSH(arena, &arguments, (CommandWord){word, option, value, code == CODE_OPERAND});
    }
    for (int i = optind; i < invocation->argc; i++)
        LIST_PUSH(arena, rest, argv[i]);
    return arguments;
}

static bool apply_option(Invocation *invocation, const CommandWord *argument)
{
    const Option *option = argument->option;
    const char *value = argument->value;
    if (!option)
        return invocation_usage_error(invocation, "unknown option '%s'%s", argument->word,
                                      strstr(invocation->command->usage, "-- ")
                                          ? " (another program's options go after --)"
                                          : "");
    LIST_PUSH(invocation->arena, &invocation->given, option->name);
    if (option->flag) {
        *option->flag = true;
        if (value && option->real)
            return set_number(invocation, option, value);
        return !value || invocation_usage_error(invocation, "%s takes no value", option->name);
    }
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
    CommandWords arguments = split_arguments(invocation, &all, &invocation->rest);
    for (size_t i = 0; i < arguments.count; i++) {
        const CommandWord *argument = &arguments.items[i];
        if (strcmp(argument->word, "--help") == 0 || strcmp(argument->word, "-h") == 0) {
            print_help(invocation, &all);
            invocation->helped = true;
            return false;
        }
        if (argument->is_operand)
            LIST_PUSH(invocation->arena, &invocation->operands, argument->word);
        else if (!apply_option(invocation, argument))
            return false;
    }
    return !invocation->output ||
           output_check(invocation, options, count, "-o", invocation->output);
}

bool invocation_has_form(const Invocation *invocation, const char *option)
{
    CommandWords arguments =
        split_arguments(invocation, &(Options){&(Option){option}, 1}, &(StringList){0});
    for (size_t i = 0; i < arguments.count; i++)
        if (arguments.items[i].option)
            return true;
    return false;
}

bool invocation_was_given(const Invocation *invocation, const char *option)
{
    return strings_contain(&invocation->given, option);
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
    if (dot && !invocation_was_given(invocation, "--format") &&
        is_choice(invocation->command->formats, dot + 1))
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
