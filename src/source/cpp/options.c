/* Picks from a compiler's arguments those that change what the preprocessor does. */
#include "source/source.h"

#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The option that `argument` starts with, among those whose value is attached or comes next. */
static const char *option_with_value(const char *argument)
{
    static const char *const OPTIONS[] = {"-D",       "-U",         "-I",       "-iquote",
                                          "-isystem", "-idirafter", "-include", "-imacros"};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        if (starts_with(argument, OPTIONS[i]))
            return OPTIONS[i];
    return NULL;
}

static bool add_value(Arena *arena, const char *option, const char *value, SourceOptions *options,
                      Error *error)
{
    if (option[1] == 'D' || option[1] == 'U') {
        if ((unsigned char)value[0] < 'A' && value[0] != '$')
            return error_set(error, "%s needs the name of a macro, not '%s'", option, value);
        LIST_PUSH(arena, &options->macros, arena_format(arena, "%s%s", option, value));
    } else if (strcmp(option, "-include") == 0 || strcmp(option, "-imacros") == 0) {
        LIST_PUSH(arena, &options->forced_headers, arena_string(arena, value));
    } else {
        LIST_PUSH(arena, &options->include_folders, arena_string(arena, value));
        if (strcmp(option, "-isystem") == 0 || strcmp(option, "-idirafter") == 0)
            LIST_PUSH(arena, &options->system_folders, arena_string(arena, value));
    }
    return true;
}

static void add_flag(Arena *arena, const char *flag, SourceOptions *options)
{
    if (starts_with(flag, "-O"))
        options->optimizing = strcmp(flag, "-O0") != 0;
    if (starts_with(flag, "-std="))
        options->standard = arena_string(arena, flag + 5);
    else if (strcmp(flag, "-ansi") == 0)
        options->standard = "c90";
    else if (flag[0] == '-' && flag[1] && strchr("Ofmp", flag[1]))
        LIST_PUSH(arena, &options->flags, arena_string(arena, flag));
}

bool source_options_parse(Arena *arena, const char *const *arguments, size_t count,
                          SourceOptions *options, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        const char *option = option_with_value(arguments[i]);
        if (!option) {
            add_flag(arena, arguments[i], options);
            continue;
        }
        const char *value = arguments[i] + strlen(option);
        if (!*value && ++i == count)
            return error_set(error, "the compiler argument %s needs a value", option);
        if (!add_value(arena, option, *value ? value : arguments[i], options, error))
            return false;
    }
    return true;
}
