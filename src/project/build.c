#include "project/build.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/progress.h"
#include "toolchain/command_line.h"

#include <string.h>

bool build_open(Arena *arena, const char *database, const StringList *arguments, const char *level,
                Build *build, Error *error)
{
    *build = (Build){0};
    if (!arguments_read(arena, arguments, ".", &build->own, error))
        return false;
    if (level)
        build->own.level = level;
    if (database)
        build->database = database_open(arena, database, error);
    return !database || build->database;
}

bool build_open_compiler(Arena *arena, const Build *build, const char *chosen, Compiler *compiler,
                         Error *error)
{
    CompilerFamily family = build->database ? database_family(build->database) : FAMILY_UNKNOWN;
    return compiler_open_like(arena, chosen, family, compiler, error);
}

StringList build_sources(Arena *arena, const Build *build, const StringList *named)
{
    if (named->count > 0 || !build->database)
        return *named;
    StringList sources = database_sources(arena, build->database);
    const char *here = file_resolve(arena, ".");
    size_t length = here ? strlen(here) : 0;
    for (const char **path = sources.items; here && path < sources.items + sources.count; path++)
        if (strncmp(*path, here, length) == 0 && (*path)[length] == '/')
            *path += length + 1;
    return sources;
}

double build_bytes(const Build *build)
{
    return build->database ? database_bytes(build->database) : 0;
}

bool build_command(Arena *arena, const Build *build, const char *path, BuildCommand *command,
                   Error *error)
{
    *command = (BuildCommand){0};
    CompileArguments listed = {0};
    bool optimized = !build->own.level || arguments_optimize(&build->own);
    if (build->database &&
        !database_find(arena, build->database, path, optimized, &listed, &command->choice, error))
        return false;
    command->arguments = arguments_merge(arena, &listed, &build->own);
    if (!command->arguments.level)
        command->arguments.level = build->database ? "0" : "2";
    return true;
}

/* The reader knows the macros and the folders of GCC for x86-64 Linux, and is told the rest. */
bool build_source_options(Arena *arena, const CompileArguments *arguments, const Compiler *compiler,
                          SourceOptions *options, Error *error)
{
    enum { USUAL_CLANG = 14 };
    ForeignTarget target = arguments_target(arguments);
    const char *sysroot = arguments_sysroot(arguments);
    const CommandCompiler *own = &arguments->compiler;
    int major = compiler ? compiler->major : own->major;
    StringList words = {0}, rest = arguments_list(arena, arguments);
    if (target.cpu && !command_line_split(arena, target.macros, &words, error))
        return false;
    if (compiler ? compiler->is_clang : own->family == FAMILY_CLANG) {
        LIST_PUSH(arena, &words, "-D__clang__");
        LIST_PUSH(arena, &words,
                  arena_format(arena, "-D__clang_major__=%d", major ? major : USUAL_CLANG));
    }
    strings_append(arena, &words, &rest);
    if (sysroot)
        LIST_PUSH(arena, &words, arena_format(arena, "-idirafter%s/usr/include", sysroot));
    *options = (SourceOptions){0};
    return source_options_parse(arena, words.items, words.count, options, error);
}

Level build_level(const BuildCommand *command)
{
    return arguments_optimize(&command->arguments) ? LEVEL_O2 : LEVEL_O0;
}

/* A long command goes on over several lines, since a note is cut at a few thousand bytes. */
static void show_words(Arena *arena, const char *label, const StringList *words)
{
    enum { WORDS_A_LINE = 24 };
    for (size_t i = 0; i < words->count; i += WORDS_A_LINE) {
        size_t left = words->count - i;
        StringList line = {words->items + i, left < WORDS_A_LINE ? left : WORDS_A_LINE};
        progress_note("  %-9s %s", i ? "" : label, command_line_join(arena, &line));
    }
}

void build_show(const Build *build, const char *file, const BuildCommand *command)
{
    const DatabaseChoice *choice = &command->choice;
    Buffer origin = {0};
    if (build->database)
        buffer_format(&origin, "%s:%d", database_path(build->database), choice->line);
    else
        buffer_put(&origin, "the command line");
    if (choice->choices > 1)
        buffer_format(&origin, ", one of %zu entries", choice->choices);
    if (choice->borrowed_from)
        buffer_format(&origin, ", borrowed from %s", choice->borrowed_from);
    progress_note("%s: %s", file, buffer_text(&origin));
    buffer_free(&origin);

    Arena scratch = {0};
    StringList used = arguments_list(&scratch, &command->arguments);
    show_words(&scratch, "used:", &used);
    show_words(&scratch, "left out:", &command->arguments.left_out);
    show_words(&scratch, "refused:", &command->arguments.refused);
    arena_free(&scratch);
}
