/* The guard covers what perfcast reads itself. What a compiler or the user's program will read can
 * only be told from the command line, and from the kind of file. */
#include "cli/output_check.h"

#include "base/files/file.h"
#include "base/files/output_guard.h"
#include "base/text.h"
#include "toolchain/command_line.h"

#include <string.h>

#define C_FILES "*.c *.h"
#define OTHER_SOURCES "*.inc *.inl *.def *.[sS] *.cc *.hh *.[ch]pp *.[ch]xx"
#define NAME_ENDS "<>|&;()=,:@"

/* As in --input=FILE, @FILE, <FILE and -iFILE. */
static bool word_names(Arena *arena, const char *word, const char *path)
{
    if (file_is_same(path, word) || (word[0] == '-' && word[1] && file_is_same(path, word + 2)))
        return true;
    for (char *rest = arena_string(arena, word); rest;)
        if (file_is_same(path, strsep(&rest, NAME_ENDS)))
            return true;
    return false;
}

/* An argument may be a whole command, as that of `sh -c` is. */
static bool argument_names(Arena *arena, const char *argument, const char *path)
{
    StringList words = {0};
    LIST_PUSH(arena, &words, argument);
    command_line_split(arena, argument, &words, &(Error){0});
    for (size_t i = 0; i < words.count; i++)
        if (word_names(arena, words.items[i], path))
            return true;
    return false;
}

static StringList list_arguments(const Invocation *invocation, const Option *options, size_t count,
                                 const char *own)
{
    Arena *arena = invocation->arena;
    StringList arguments = {0};
    LIST_PUSH(arena, &arguments, "/dev/stdin");
    strings_append(arena, &arguments, &invocation->operands);
    strings_append(arena, &arguments, &invocation->rest);
    for (const Option *option = options; option < options + count; option++) {
        if (!option->value || !text_matches(option->value, "FILE MODEL *COMMAND*") ||
            strcmp(option->name, own) == 0)
            continue;
        if (option->list)
            strings_append(arena, &arguments, option->list);
        else if (*option->text)
            LIST_PUSH(arena, &arguments, *option->text);
    }
    return arguments;
}

/* What the file is, if no result can be that; as after `-o *.c`, which hands -o the first source.
 */
static const char *protected_kind(Arena *arena, const char *path)
{
    const char *target = file_is_regular(path) ? file_resolve(arena, path) : NULL;
    if (!target)
        return NULL;
    if (text_matches(file_name(path), C_FILES) || text_matches(file_name(target), C_FILES))
        return "C file";
    if (text_matches(file_name(target), OTHER_SOURCES))
        return "source file";
    return file_is_elf(target) ? "program or library" : NULL;
}

bool output_check(Invocation *invocation, const Option *options, size_t count, const char *name,
                  const char *path)
{
    StringList arguments = list_arguments(invocation, options, count, name);
    for (size_t i = 0; i < arguments.count && file_exists(path); i++)
        if (argument_names(invocation->arena, arguments.items[i], path))
            return invocation_usage_error(
                invocation, "%s would overwrite %s, which is also an input", name, path);
    const char *kind = protected_kind(invocation->arena, path);
    if (kind)
        return invocation_usage_error(invocation, "%s would overwrite the %s %s", name, kind, path);
    output_guard_add(name, path);
    return file_check_writable(path, invocation->error);
}
