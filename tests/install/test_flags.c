/* perfcast_apply_flags, from the installed CMake package. */
#include "install/installed.h"

#include <string.h>

#define CONFIGURE "cmake -DCMAKE_PREFIX_PATH=\"$prefix\" "
#define ASKS "Asking perfcast"

static void example_is_built_with_the_advice(void **state)
{
    (void)state;
    need_x86_64();
    must_run(CONFIGURE "-G Ninja -S \"$examples/cmake-flags\" -B blur "
                       "-DCMAKE_BUILD_TYPE=Release && cmake --build blur");
    const char *advice =
        must_run("perfcast flags --quiet \"$examples\"/tune/main.c \"$examples\"/tune/blur.c");
    assert_string_equal(read_text(scratch_path("blur/blur.perfcast/recommended.rsp")), advice);
    assert_contains(must_run("blur/blur 1"), "224: ");
    assert_contains(must_run("cmake --build blur"), "no work to do");
}

/* The stand-in answers with the file `answer`, and keeps what it was asked. */
static void write_project(const char *call)
{
    scratch_file("stand-in", "#!/bin/sh\nhere=$(dirname \"$0\")\n"
                             "{ echo \"$@\"; cat \"$3/compile_commands.json\"; } >\"$here/asked\"\n"
                             "cat \"$here/answer\"\n");
    scratch_file("my app/main.c", "int part(void);\nint main(void) { return part() != ANSWER; }\n");
    scratch_file("my app/part.c", "#include \"made.h\"\nint part(void) { return ANSWER; }\n");
    scratch_file(
        "my app/CMakeLists.txt",
        arena_format(
            test_arena(),
            "cmake_minimum_required(VERSION 3.20)\nproject(app C)\n"
            "find_package(perfcast REQUIRED)\n"
            "set_target_properties(perfcast::program PROPERTIES IMPORTED_CONFIGURATIONS \"\"\n"
            "  IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/../stand-in)\n"
            "add_custom_command(OUTPUT made.h COMMAND touch made.h)\n"
            "add_executable(app main.c part.c made.h)\n"
            "target_include_directories(app PRIVATE ${PROJECT_BINARY_DIR})\n%s\n",
            call));
    must_run("chmod +x stand-in; echo -DANSWER=1 >answer");
}

static void advice_follows_the_sources(void **state)
{
    (void)state;
    write_project("perfcast_apply_flags(app NATIVE)");
    assert_contains(
        must_run(CONFIGURE "-G 'Unix Makefiles' -S 'my app' -B app; make -C app; app/app"), ASKS);
    const char *asked = read_text(scratch_path("asked"));
    assert_contains(asked, "my app/part.c --cc ");
    assert_contains(asked, " --native\n");
    assert_null(strstr(asked, "recommended.rsp"));
    assert_null(strstr(must_run("make -C app"), ASKS));

    /* With new advice, the file that was not edited is compiled again too. */
    assert_contains(must_run("echo -DANSWER=2 >answer\n"
                             "until [ -n \"$(find 'my app/main.c' -newer app/app)\" ]; do\n"
                             "  touch 'my app/main.c'\ndone\nmake -C app; app/app"),
                    "part.c.o");

    /* The old advice might override a new choice. */
    assert_contains(must_run("cmake -DCMAKE_C_FLAGS=-fno-unroll-loops app; make -C app"), ASKS);
    must_run("cmake -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF app; make -C app");
    assert_contains(read_text(scratch_path("asked")), " --native -- -fno-lto\n");

    Run failed = run_installed("rm answer app/app.perfcast/advice; make -C app");
    assert_int_not_equal(failed.status, 0);
    assert_contains(failed.err, "/answer");
}

static void debug_builds_and_misuse_get_no_advice(void **state)
{
    (void)state;
    write_project("perfcast_apply_flags(app)\ntarget_compile_definitions(app PRIVATE ANSWER=3)");
    assert_null(strstr(must_run(CONFIGURE "-G 'Unix Makefiles' -S 'my app' -B app "
                                          "-DCMAKE_BUILD_TYPE=Debug; make -C app; app/app"),
                       ASKS));
    write_project("perfcast_apply_flags(app FAST)");
    Run run = run_installed("cmake app");
    assert_int_not_equal(run.status, 0);
    assert_contains(run.err, "not FAST");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(example_is_built_with_the_advice),
        cmocka_unit_test(advice_follows_the_sources),
        cmocka_unit_test(debug_builds_and_misuse_get_no_advice),
    };
    return cmocka_run_group_tests(tests, install_once, NULL);
}
