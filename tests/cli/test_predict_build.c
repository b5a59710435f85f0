/* `perfcast predict -p`, on a small made-up project that CMake really configures. */
#include "support/support.h"

#include <string.h>

#define CHOICE(name)                                                                               \
    "#include <config.h>\n"                                                                        \
    "#if WIDTH == 8 && defined FAST\nint " name "_fast(int n) { return n + 1; }\n"                 \
    "#else\nint " name "_plain(int n) { return n + 2; }\n#endif\n"

static int configure(void **state)
{
    (void)state;
    scratch_file("my app/CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.24)\nproject(app C)\n"
                 "set(CMAKE_C_USE_RESPONSE_FILE_FOR_INCLUDES ON)\n"
                 "include_directories(include)\nadd_library(app src/a.c src/b.c src/debug.c)\n"
                 "set_property(SOURCE src/a.c PROPERTY COMPILE_DEFINITIONS FAST [[T=\"a b\"]])\n"
                 "set_property(SOURCE src/a.c src/b.c PROPERTY COMPILE_OPTIONS -O2)\n");
    scratch_file("my app/include/config.h", "#define WIDTH 8\n");
    scratch_file("my app/include/a.h", CHOICE("header"));
    scratch_file("my app/src/a.c", CHOICE("a"));
    scratch_file("my app/src/b.c", CHOICE("b"));
    scratch_file("my app/src/debug.c", CHOICE("debug"));
    scratch_file("narrow/config.h", "#define WIDTH 4\n");
    return run_shell("ln -s 'my app' app; env -u CFLAGS -u CMAKE_BUILD_TYPE cmake -S 'my app' "
                     "-B build -G 'Unix Makefiles' -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        .status;
}

static const json_t *forecast(const char *arguments)
{
    Run run = run_shell("perfcast predict --source-only --sort file --format json %s", arguments);
    REQUIRE(run.status == 0, "%s", run.err);
    return parse_json(run.out);
}

static const json_t *function(const json_t *result, size_t index, const char *key)
{
    return json_object_get(json_array_get(json_object_get(result, "functions"), index), key);
}

/* Each function that is forecast, with its level. */
static const char *summary(const char *arguments)
{
    const json_t *result = forecast(arguments);
    const char *text = "";
    for (size_t i = 0; function(result, i, "name"); i++) {
        const json_t *level = function(result, i, "level");
        text = arena_format(test_arena(), "%s%s%s:%s", text, i ? " " : "",
                            json_string_value(function(result, i, "name")),
                            json_string_value(level ? level : json_object_get(result, "level")));
    }
    return text;
}

static void with_no_path_it_takes_the_builds_files(void **state)
{
    (void)state;
    assert_string_equal(summary("-p build"), "a_fast:O2 b_plain:O2 debug_plain:O0");
    assert_string_equal(json_string_value(function(forecast("-p build"), 0, "file")),
                        "my app/src/a.c");
    assert_contains(run_shell("cd app/src; perfcast predict . --source-only").out, "  a.c:");
}

static void each_file_gets_its_own_macros_folders_and_level(void **state)
{
    (void)state;
    assert_string_equal(summary("app"), "header_plain:O2 a_plain:O2 b_plain:O2 debug_plain:O2");
    assert_string_equal(summary("app -p build"),
                        "header_fast:O2 a_fast:O2 b_plain:O2 debug_plain:O0");
    const json_t *shares = function(forecast("app -p build/compile_commands.json"), 3, "shares");
    assert_true(json_equal(shares, function(forecast("app/src/debug.c -O0"), 0, "shares")));
    assert_false(json_equal(shares, function(forecast("app/src/debug.c -O2"), 0, "shares")));
}

static void the_command_line_wins(void **state)
{
    (void)state;
    assert_string_equal(summary("app/src/a.c -p build -- -UFAST -O0"), "a_plain:O0");
    assert_string_equal(summary("app/src/a.c -p build -- -Inarrow"), "a_plain:O2");
    assert_string_equal(summary("app/src/a.c -p build -O0 -- -O2"), "a_fast:O0");
    assert_string_equal(summary("app/src/debug.c -p build -O2 -- -DFAST"), "debug_fast:O2");
}

static void what_was_assumed_is_said(void **state)
{
    (void)state;
    const char *other = "for -O0 instead of -O2, as the build compiles them:\n  app/src/debug.c\n";
    Run run = run_shell("perfcast predict app -p build");
    assert_contains(run.out, other);
    assert_string_equal(run.err, "");
    assert_contains(run_shell("perfcast predict app -p build --format csv").err, other);
    assert_contains(run_shell("perfcast predict app/src/debug.c -p build").err,
                    "does not optimize");
    assert_string_equal(
        run_shell("perfcast predict app/src/debug.c -p build -O0 --source-only").err, "");
    assert_contains(run_shell("perfcast predict - -p build < app/src/b.c").err,
                    "<stdin> has no entry in build/compile_commands.json");
    run = run_shell("perfcast predict app -p build --sort file --format json -o saved.json;"
                    "perfcast import saved.json --format json");
    assert_string_equal(json_string_value(function(parse_json(run.out), 3, "level")), "O0");
}

static void verbose_shows_the_command(void **state)
{
    (void)state;
    Run run = run_shell("perfcast predict app/include/a.h -p build --verbose -- -DMORE");
    assert_contains(run.err, "app/include/a.h: build/compile_commands.json:2, borrowed from ");
    assert_contains(run.err, "used:     -O2 -DFAST '-DT=\"a b\"' -DMORE -I '/");
    assert_contains(run.err, "/my app/include'\n  left out: ");
    assert_contains(run_shell("perfcast predict app/src/a.c --verbose").err,
                    "app/src/a.c: the command line\n  used:     -O2\n");
}

static void nothing_that_the_project_names_is_run(void **state)
{
    (void)state;
    scratch_file("own/cc", "#!/bin/sh\ntouch \"$(dirname \"$0\")/ran\"\n");
    scratch_file("own/compile_commands.json",
                 "[{\"directory\": \".\", \"file\": \"../app/src/a.c\", "
                 "\"command\": \"./cc -wrapper ./cc -DA=$(./cc) -DB=`./cc` ; ./cc\"}]");
    Run run = run_shell("chmod +x own/cc; cd own; perfcast predict ../app/src/a.c -p . --verbose");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "used:     -O0 '-DA=$(./cc)' '-DB=`./cc`'\n");
    assert_int_not_equal(run_shell("test -e own/ran").status, 0);
}

static void a_bad_entry_stops_only_its_own_file(void **state)
{
    (void)state;
    scratch_file("stale.json",
                 "[{\"directory\": \"app/src\", \"file\": \"a.c\", \"command\": \"cc -O2\"},\n"
                 "{\"directory\": \"app/src\", \"file\": \"b.c\", \"command\": \"cc @gone.rsp\"},\n"
                 "{\"directory\": \"app/src\", \"file\": \"debug.c\", \"command\": \"cc -D1\"}]");
    assert_string_equal(summary("app/src -p stale.json"), "a_plain:O2");
    assert_contains(run_shell("perfcast predict app/src -p stale.json").out,
                    "app/src/debug.c: stale.json:3: -D needs the name of a macro");
    assert_refused(run_shell("perfcast predict app/src/b.c -p stale.json"),
                   "stale.json:2: response file");
    assert_refused(run_shell("perfcast predict app -p build -- -D1"), "perfcast: -D needs");
    assert_refused(run_shell("perfcast predict app -p app"), "CMAKE_EXPORT_COMPILE_COMMANDS");
    assert_refused(run_shell("perfcast predict app -p build -o build/compile_commands.json"),
                   "which is also an input");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_path_it_takes_the_builds_files),
        cmocka_unit_test(each_file_gets_its_own_macros_folders_and_level),
        cmocka_unit_test(the_command_line_wins),
        cmocka_unit_test(what_was_assumed_is_said),
        cmocka_unit_test(verbose_shows_the_command),
        cmocka_unit_test(nothing_that_the_project_names_is_run),
        cmocka_unit_test(a_bad_entry_stops_only_its_own_file),
    };
    return cmocka_run_group_tests(tests, configure, NULL);
}
