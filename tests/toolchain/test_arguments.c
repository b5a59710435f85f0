/* Splitting and filtering compile commands, with the shell and GCC as the judges. */
#include "support/support.h"
#include "toolchain/arguments.h"
#include "toolchain/command_line.h"

#include <string.h>

static StringList split(const char *command)
{
    StringList words = {0};
    Error error;
    assert_ok(command_line_split(test_arena(), command, &words, &error), &error);
    return words;
}

static CompileArguments read_in(const char *folder, const char *command)
{
    StringList words = split(command);
    CompileArguments arguments;
    Error error;
    assert_ok(arguments_read(test_arena(), &words, folder, &arguments, &error), &error);
    return arguments;
}

static const char *listed(CompileArguments arguments)
{
    StringList words = arguments_list(test_arena(), &arguments);
    return command_line_join(test_arena(), &words);
}

static const char *failure(const char *command)
{
    StringList words = {0};
    Error error;
    assert_false(
        command_line_split(test_arena(), command, &words, &error) &&
        arguments_read(test_arena(), &words, scratch_path(""), &(CompileArguments){0}, &error));
    return arena_string(test_arena(), error.message);
}

static void words_are_split_and_quoted_as_the_shell_does(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "  cc \t-c   a.c ",
        "-DSOME=\"With spaces, quotes and \\-es.\"",
        "-DEMPTY=\"\" '' \"\"",
        "-DTEXT=\\\"a\\ b\\\" -DCOST=\"\\$1 \\`x\\` \\\\ \\\"\"",
        "'-DTEXT=\"it'\"'\"'s \\n $x é\"'",
        "-DLO\\\nNG '*' ';' '~'",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        StringList words = split(commands[i]);
        const char *ours = "", *joined = command_line_join(test_arena(), &words);
        for (size_t k = 0; k < words.count; k++)
            ours = arena_format(test_arena(), "%s[%s]", ours, words.items[k]);
        assert_string_equal(ours, run_shell("printf '[%%s]' %s", commands[i]).out);
        assert_string_equal(ours, run_shell("printf '[%%s]' %s", joined).out);
    }
    assert_contains(failure("cc -DA=\"b"), "quote is never closed");
}

static void only_safe_arguments_are_kept(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"ccache distcc /opt/cc -c a.c -o a.o -Wall -g -DA", "-DA"},
        {"env CCACHE_DIR=/x ./cc -D A=1 -U B -O3 -O1", "-O1 -DA=1 -UB"},
        {"cc -O", "-O"},
        {"cc -Ofast -Overflow", "-Ofast"},
        {"cc --std=c99 -std=c++17 -std=gnu++11", "-std=c99"},
        {"cc -fno-strict-aliasing -mno-avx2 -march=x86-64-v3 -fPIC",
         "-fno-strict-aliasing -mno-avx2 -march=x86-64-v3 -fPIC"},
        {"cc -isystem s -Ia -I /b -idirafter z -iquoteq -I- -I ''",
         "-iquote /w/q -I /w/a -I /b -isystem /w/s -idirafter /w/z"},
        {"cc --include=a.h --include b.h -imacros c.h", "-imacros c.h -include a.h -include b.h"},
        {"cc -Wp,-UA,-DA=2,-MD,a.d -DA=1 -Xpreprocessor -DB", "-DA=1 -UA -DA=2 -DB"},
        {"cc -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h", "-include p.h"},
        {"cc -include-pch p.pch", ""},
        /* The values of other options. */
        {"cc -Xlinker -O1 -Wl,-O1 -mllvm -O2 -o -DA -MT -Ia -Xassembler -O3", ""},
        /* Programs, plugins and specs. */
        {"cc -fplugin=p.so -fplugin-arg-p-x -fpass-plugin=p.so -Xclang -load -Xclang p.so", ""},
        {"cc -B bin -Bbin -wrapper w -specs=s -specs s --config c -fuse-ld=x", ""},
        {"cc -Wp,-fplugin=p.so -Wp,@more -Wp,-include,@more -D@more -Wa,-a=out -iplugindir=d", ""},
        {"cc -include -o -imacros-B -D-x", ""},
        /* Files to write. */
        {"cc -MD -MF a.d -MJ a.json -save-temps -fdump-tree-all -fopt-info=out -fstack-usage", ""},
        {"cc -ftime-trace -fprofile-generate -fsave-optimization-record -ftree-x=/out -flto", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(listed(read_in("/w", cases[i][0])), cases[i][1]);
    CompileArguments arguments = read_in("/w", "ccache cc -DA -o a.o -fplugin=p.so");
    assert_string_equal(command_line_join(test_arena(), &arguments.left_out),
                        "ccache cc -o a.o -fplugin=p.so");
    assert_contains(failure("cc -I"), "-I needs a value");
}

/* The kept arguments, used from another folder, must define what the whole command does. */
static void gcc_sees_the_same_macros(void **state)
{
    (void)state;
    scratch_file("p/a.c", "#include <pick.h>\n");
    scratch_file("p/system/pick.h", "#define PICKED system\n");
    scratch_file("p/my inc/pick.h", "#define PICKED own\n");
    scratch_file("p/my inc/forced.h", "#define FORCED project\n");
    scratch_file("forced.h", "#define FORCED stranger\n");
    scratch_file("p/sub/outer.rsp", "\"-DA=x\\\"y\\\"\" -DB=a\\-b\\ c\r\n@sub/inner.rsp\r\n");
    scratch_file("p/sub/inner.rsp", "-isystem system -Imy\\ inc");
    const char *command = "-Wp,-UC,-DC=2 -DC=1 -O3 @sub/outer.rsp -include forced.h -Os -std=c99 "
                          "-ffast-math -Wall";
    Run whole = run_shell("cd p && gcc %s -dM -E a.c | sort", command);
    const char *kept = listed(read_in(scratch_path("p"), command));
    assert_contains(whole.out, "#define PICKED own");
    assert_string_equal(run_shell("gcc %s -dM -E p/a.c | sort", kept).out, whole.out);
}

static void response_files_are_filtered_and_bounded(void **state)
{
    (void)state;
    scratch_file("marked.rsp", "\xef\xbb\xbf-DA -fplugin=p.so");
    assert_string_equal(listed(read_in(scratch_path(""), "cc @marked.rsp -DB")), "-DA -DB");
    scratch_file("quoted.rsp", "-DA='x\\'y' \"-DB=a\\-b\"");
    assert_string_equal(listed(read_in(scratch_path(""), "cc @quoted.rsp")),
                        "'-DA=x'\\''y' -DB=a-b");
    scratch_file("loop.rsp", "@loop.rsp @loop.rsp");
    scratch_bytes("wide.rsp", "-\0D\0A\0", 6);
    run_shell("mkfifo pipe.rsp");
    assert_contains(failure("cc @loop.rsp"), "name itself");
    assert_contains(failure("cc @wide.rsp"), "wide.rsp:1: not a text file");
    assert_contains(failure("cc @pipe.rsp"), "not a regular file");
    assert_contains(failure("cc @gone.rsp"), "gone.rsp: cannot open");
}

static void the_winner_has_its_folders_first_and_the_rest_last(void **state)
{
    (void)state;
    CompileArguments base = read_in("/b", "-DA=1 -Ii -O3 -std=c99");
    CompileArguments winner = read_in("/w", "-UA -Ii -O0 -std=c11"), none = {0};
    assert_string_equal(listed(arguments_merge(test_arena(), &base, &winner)),
                        "-O0 -std=c99 -std=c11 -DA=1 -UA -I /w/i -I /b/i");
    assert_string_equal(listed(arguments_merge(test_arena(), &base, &none)), listed(base));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_split_and_quoted_as_the_shell_does),
        cmocka_unit_test(only_safe_arguments_are_kept),
        cmocka_unit_test(gcc_sees_the_same_macros),
        cmocka_unit_test(response_files_are_filtered_and_bounded),
        cmocka_unit_test(the_winner_has_its_folders_first_and_the_rest_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
