/* A compilation database, as far as the words that a compiler would get. What follows a NUL in the
 * input is a response file. */
#include "fuzz.h"
#include "source/source.h"
#include "toolchain/command_line.h"
#include "toolchain/database.h"

#include <string.h>

static const char *asked[3];

static void sow(Seeds *seeds)
{
    static const char with_response[] =
        "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc @more a.c\"}]\0"
        "-I 'my headers' -D\"A=\\\"b\\\"\"\n-O3";
    asked[0] = scratch_file("a.c", "int a;\n");
    asked[1] = scratch_file("src/b.c", "int b;\n");
    asked[2] = scratch_path("src/deep/b.h");
    LIST_PUSH(test_arena(), seeds, (Bytes){(char *)with_response, sizeof with_response - 1});
    seed_text(
        seeds,
        "[\n{\"directory\": \"src\", \"file\": \"b.c\", \"output\": \"b.o\", \"arguments\": "
        "[\"ccache\", \"gcc\", \"-std=c11\", \"-isystem\", \"..\", \"-include\", \"x.h\", "
        "\"-U\", \"A\", \"-march=native\", \"-o\", \"b.o\", \"-Xclang\", \"-load\"]},\n"
        "{\"directory\": \".\", \"file\": \"src/../a.c\", \"command\": "
        "\"cc -O0 -DN='1 + 2' -Wp,-DM,-MD,a.d -fplugin=x.so -c a.c\"},\n"
        "{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc -Os -iquote. a.c\"},\n]");
}

/* No word may name a program to run or a file to write, and all survive being shown. */
static void check_words(Arena *arena, const StringList *words)
{
    static const char *const banned[] = {"@", "-o", "-B", "-fplugin", "-wrapper", "-specs", "-X"};
    for (size_t i = 0; i < words->count; i++)
        for (size_t k = 0; k < COUNT_OF(banned); k++)
            REQUIRE(strncmp(words->items[i], banned[k], strlen(banned[k])) != 0,
                    "%s reaches the compiler", words->items[i]);
    Error error;
    StringList again = {0};
    assert_ok(command_line_split(arena, command_line_join(arena, words), &again, &error), &error);
    assert_int_equal(again.count, words->count);
    for (size_t i = 0; i < words->count; i++)
        assert_string_equal(again.items[i], words->items[i]);
    error = (Error){0};
    fuzz_outcome(
        source_options_parse(arena, words->items, words->count, &(SourceOptions){0}, &error),
        &error);
}

static bool run(Arena *arena, Bytes input)
{
    size_t size = strlen(input.bytes), rest = size < input.size ? size + 1 : size;
    fuzz_file(arena, "more", (Bytes){input.bytes + rest, input.size - rest});
    const char *path = fuzz_file(arena, "compile_commands.json", (Bytes){input.bytes, size});
    Error error = {0};
    const CompileDatabase *database = database_open(arena, path, &error);
    if (!fuzz_outcome(database, &error))
        return false;
    REQUIRE(database_sources(arena, database).count > 0, "a database has no sources");
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        CompileArguments arguments;
        DatabaseChoice choice;
        if (!fuzz_outcome(
                database_find(arena, database, asked[i], i % 2, &arguments, &choice, &error),
                &error))
            return false;
        StringList words = arguments_list(arena, &arguments);
        check_words(arena, &words);
    }
    return true;
}

const FuzzTarget fuzz_commands = {
    "commands", sow, run,
    " @more | -I| -I-| -D| -U| -O| -std=| -include | -imacros | -idirafter | -isystem | -iquote |"
    " --sysroot=| -isysroot | --include-directory=| --define-macro | -Wp,| -Xpreprocessor |"
    " -Xclang | -x c++ | -o | -B| -specs=| -wrapper | -fplugin=| -mllvm | --param | -m| -f| -- |"
    " && |@|=|'|\\\"|\\\\|../|a.c|src/b.c|\\u0000|\xef\xbb\xbf"};
