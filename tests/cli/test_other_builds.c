/* Builds that perfcast cannot compile as they stand, and files that make a compiler run away. */
#include "support/support.h"

#include <string.h>

#define JSON " --format json"

static int set_up(void **state)
{
    (void)state;
    return run_shell("cp -r " PROJECT_ROOT "/tests/cli/data/builds/. .").status;
}

static Run succeed(const char *command)
{
    need_x86_64();
    Run run = run_shell("unset CC; %s", command);
    REQUIRE(run.status == 0, "%s", run.err);
    return run;
}

static void write_entry(const char *file, const char *command)
{
    scratch_file("compile_commands.json",
                 arena_format(test_arena(),
                              "[{\"directory\": \".\", \"file\": \"%s\", \"command\": \"%s\"}]",
                              file, command));
}

static const json_t *of_function(Run run, const char *key)
{
    const json_t *functions = json_object_get(parse_json(run.out), "functions");
    return json_object_get(json_array_get(functions, 0), key);
}

static const char *basis(Run run)
{
    return json_string_value(of_function(run, "basis"));
}

static const char *warning_kinds(Run run)
{
    const json_t *warnings = json_object_get(parse_json(run.out), "warnings");
    const char *kinds = "";
    for (size_t i = 0; i < json_array_size(warnings); i++)
        kinds =
            arena_format(test_arena(), "%s%s%s", kinds, i ? " " : "",
                         json_string_value(json_object_get(json_array_get(warnings, i), "kind")));
    return kinds;
}

static void flags_reach_the_compiler_and_the_cache(void **state)
{
    (void)state;
    const char *predict = "XDG_CACHE_HOME=$PWD/cache PERFCAST_CACHE_MB= perfcast predict ind.c" JSON
                          " --function h -- -Wall -MD -o x.o";
    Run plain = succeed(predict);
    Run single = succeed(arena_format(test_arena(), "%s -fsingle-precision-constant", predict));
    assert_string_equal(single.err, "");
    assert_false(json_equal(of_function(plain, "shares"), of_function(single, "shares")));

    scratch_file("root/usr/include/own.h", "#define OWN 1\n");
    scratch_file("rooted.c", "#include <own.h>\n#if OWN\nvoid flush(void *line) "
                             "{ __builtin_ia32_clflushopt(line); }\n#endif\n");
    assert_string_equal(
        basis(succeed("perfcast predict rooted.c" JSON " -- --sysroot root -mclflushopt")),
        "compiled");
}

static void what_is_dropped_is_named_once(void **state)
{
    (void)state;
    static const char *const commands[] = {"predict m1.c ind.c", "explain m1.c ind.c", "flags m1.c",
                                           "diff m1.c m1.c"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *line = "perfcast %s %s -- -flto -fno-such-pass 2>%s";
        Run run = succeed(arena_format(test_arena(), line, commands[i], JSON, "/dev/null"));
        assert_string_equal(warning_kinds(run), "dropped_arguments dropped_arguments");
        assert_contains(run.out, "does not accept -fno-such-pass.");
        const char *text = succeed(arena_format(test_arena(), line, commands[i], "", "&1")).out;
        assert_contains(text, "without -flto.");
        assert_null(strstr(strstr(text, "without -flto.") + 1, "without -flto."));
    }
}

static void a_hint_blames_the_flag_that_is_missing(void **state)
{
    (void)state;
    scratch_file("needy.c", "int f(void) { return made_by_plugin; }\n");
    assert_contains(succeed("perfcast predict needy.c -- -flto -fplugin=p.so").err,
                    "it may need -fplugin=p.so");
    assert_refused(run_shell("perfcast flags needy.c -- -fnew-dialect"), "need -fnew-dialect");
    assert_refused(run_shell("perfcast flags needy.c -- -flto"), "give the -I and -D");
}

/* The stand-in is GCC under Clang's name and macros, so that the test needs no Clang. */
static void a_clang_build_gets_the_paths_clang(void **state)
{
    (void)state;
    scratch_file("bin/clang",
                 "#!/bin/sh\necho \"$*\" >>calls\nfor word; do shift; case $word in\n"
                 "-fno-crash-* | -fno-slp-*) ;; *) set -- \"$@\" \"$word\";; esac; done\n"
                 "exec gcc -D__clang_major__=17 \"$@\"\n");
    scratch_file("own/clang-17", "#!/bin/sh\ntouch ran\n");
    scratch_file("both.c", "#if __clang_major__ == 17\nint theirs(void) { return 1; }\n#else\n"
                           "int others(void) { return 2; }\n#endif\n");
    write_entry("both.c", "own/clang-17 -O2 -fno-slp-vectorize -c both.c");
    Run run = succeed("chmod +x bin/clang own/*; PATH=$PWD/bin:$PATH perfcast predict -p ." JSON);
    assert_string_equal(run.err, "");
    assert_string_equal(json_string_value(of_function(run, "name")), "theirs");
    assert_string_equal(basis(run), "compiled");
    assert_contains(succeed("cat calls; test ! -e ran").out, "-O2 -fno-slp-vectorize");

    run = succeed("rm calls; PATH=$PWD/bin:$PATH CC=gcc perfcast explain -p ." JSON);
    assert_string_equal(warning_kinds(run), "dropped_arguments");
    run = succeed(
        "test ! -e calls && mkdir bare && for tool in cc as perfcast; do "
        "ln -s \"$(command -v $tool)\" bare; done; PATH=$PWD/bare perfcast predict -p ." JSON);
    assert_contains(run.err, "The build uses clang-17, but ");
    assert_contains(run.err, "the PATH has no clang");
    assert_string_equal(basis(run), "compiled");
}

static void a_cross_build_gets_no_advice(void **state)
{
    (void)state;
    const char *said = "another CPU: 32-bit Arm, as arm-none-eabi-gcc shows";
    Run run = succeed("perfcast explain -p cross" JSON);
    assert_contains(run.err, said);
    assert_string_equal(warning_kinds(run), "other_cpu");
    assert_string_equal(basis(run), "source");
    assert_int_equal(json_array_size(of_function(run, "findings")), 0);
    assert_refused(run_shell("perfcast flags -p cross"), said);
    assert_refused(run_shell("perfcast diff -p cross cross/main.c cross/main.c"), said);

    scratch_file("cpus.c", "#ifdef __x86_64__\nint x86(void) { return 1; }\n#endif\n"
                           "#ifdef __aarch64__\nint arm(void) { return 2; }\n#endif\n");
    write_entry("cpus.c", "gcc -mlittle-endian -mbranch-protection=pac-ret -O2 -c cpus.c");
    run = succeed("perfcast predict -p ." JSON);
    assert_string_equal(warning_kinds(run), "other_cpu");
    assert_string_equal(json_string_value(of_function(run, "name")), "arm");
}

static void check_stopped(const char *command, const char *reason)
{
    Run run = succeed(arena_format(test_arena(), "%s" JSON, command));
    assert_contains(run.err, reason);
    assert_contains(run.out, reason);
    assert_string_equal(basis(run), "source");
    assert_null(strstr(run.err, "-I and -D"));
}

static void a_runaway_compiler_is_stopped(void **state)
{
    (void)state;
    scratch_file("pipe.c", "#include \"pipe\"\nint f(void) { return 1; }\n");
    scratch_file("wide.c", "__asm__(\".fill 1 << 20, 8, 1\");\nint f(void) { return 1; }\n");
    check_stopped("CC=gcc perfcast predict zero.c", "out of memory in preprocessing");
    check_stopped("CC=gcc PERFCAST_COMPILER_SECONDS=60 perfcast predict bomb.c", "the limit");
    check_stopped("mkfifo pipe; CC=gcc PERFCAST_COMPILER_SECONDS=60 perfcast predict pipe.c",
                  "still preprocessing after 4 s");
    check_stopped("ulimit -f 4096; CC=gcc perfcast predict wide.c", "more than the limit of 2 MB");
    check_stopped("CC=gcc perfcast explain zero.c", "out of memory in preprocessing");
    assert_refused(run_shell("CC=gcc perfcast flags zero.c"), "zero.c: gcc ran out of memory");
    assert_refused(run_shell("PERFCAST_COMPILER_MB=x perfcast explain m1.c"), "not a number");
}

static void a_function_past_the_readers_limit_is_not_compiled(void **state)
{
    (void)state;
    run_shell("(echo 'int small(void) { return 1; } void large(int s) {'; "
              "yes 's += 1;' | head -n 50001; echo '}') > large.c");
    check_stopped("perfcast predict large.c", "large is too large to compile");
}

static void no_precompiled_header_is_loaded(void **state)
{
    (void)state;
    scratch_file("pre.h", "#define BODY oops\n");
    scratch_file("pre.c", "#include \"pre.h\"\nint f(int x) { return BODY; }\n");
    succeed("cc -O2 -g -x c-header pre.h -o pre.h.gch && echo '#define BODY x' > pre.h");
    assert_string_equal(basis(succeed("perfcast predict pre.c" JSON)), "compiled");
    assert_string_equal(basis(succeed("perfcast predict pre.c" JSON " -- -include pre.h")),
                        "compiled");
    succeed("perfcast flags pre.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_reach_the_compiler_and_the_cache),
        cmocka_unit_test(what_is_dropped_is_named_once),
        cmocka_unit_test(a_hint_blames_the_flag_that_is_missing),
        cmocka_unit_test(a_clang_build_gets_the_paths_clang),
        cmocka_unit_test(a_cross_build_gets_no_advice),
        cmocka_unit_test(a_runaway_compiler_is_stopped),
        cmocka_unit_test(a_function_past_the_readers_limit_is_not_compiled),
        cmocka_unit_test(no_precompiled_header_is_loaded),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
