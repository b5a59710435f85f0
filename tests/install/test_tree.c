/* The installed program and library, and the examples that use them. */
#include "install/installed.h"

static void program_works_through_a_link(void **state)
{
    (void)state;
    assert_contains(must_run("mkdir links; ln -s \"$prefix/bin/perfcast\" links/forecast\n"
                             "links/forecast predict --source-only \"$examples/demo.c\""),
                    "fill_by_column");
}

static void program_finds_its_tracer(void **state)
{
    (void)state;
    need_tracer();
    must_run("perfcast measure --backend simulated -o true.json -- true");
    const json_t *total =
        json_object_get(parse_json(read_text(scratch_path("true.json"))), "total");
    assert_true(json_integer_value(json_object_get(total, "instructions")) > 1000);
}

static void tracer_has_the_licence_of_its_valgrind(void **state)
{
    (void)state;
    need_tracer();
    const char *version = must_run("sed -n 's/.*either version \\([0-9]\\) of the$/\\1/p' "
                                   "'" VALGRIND_HEADERS "/pub_tool_basics.h'");
    assert_contains(must_run("head -2 \"$prefix/lib/perfcast/tracer/COPYING\""),
                    arena_format(test_arena(), "Version %c,", *version));
    assert_contains(must_run("cat \"$prefix/share/doc/perfcast/copyright\""),
                    arena_format(test_arena(), "License, version %c or", *version));
}

static void editor_has_a_page_for_each_rule(void **state)
{
    (void)state;
    const char *pages = must_run("ls \"$prefix/lib/perfcast/rules\"");
    assert_contains(pages, "column-order.md\n");
    assert_string_equal(pages, must_run("sed -n 's/^### \\([a-z-]*\\)$/\\1.md/p' "
                                        "\"$prefix/share/doc/perfcast/docs/rules.md\" | sort"));
}

static void program_looks_nowhere_but_in_its_tree(void **state)
{
    (void)state;
    Run run = run_installed("mkdir -p lone/bin; cp \"$prefix/bin/perfcast\" lone/bin\n"
                            "lone/bin/perfcast predict --source-only \"$examples/demo.c\"");
    assert_refused(run, "cannot find lib/perfcast/forecast.model");
    assert_string_equal(
        must_run("readelf -d \"$prefix/bin/perfcast\" \"$prefix/lib/libperfcast.so\" "
                 "| sed -n '/R.*PATH/p'\n"
                 "grep -rl /opt/first \"$prefix\" || true"),
        "");
}

static void library_exports_just_its_header(void **state)
{
    (void)state;
    const char *declared =
        must_run("grep -o 'perfcast_[a-z_]*(' \"$prefix/include/perfcast.h\" | tr -d '(' | sort");
    assert_contains(declared, "perfcast_version\n");
    assert_string_equal(must_run("nm -D --defined-only \"$prefix/lib/libperfcast.so\" | "
                                 "awk '$2 != \"A\" { sub(/@.*/, \"\"); print $3 }' | sort"),
                        declared);
    assert_contains(must_run("readelf -d \"$prefix/lib/libperfcast.so\""), "[libperfcast.so.0]");
}

/* pkg-config escapes the space in the prefix, for a shell or make to read. */
static void example_builds_with_pkg_config(void **state)
{
    (void)state;
    assert_string_equal(must_run("PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --modversion "
                                 "perfcast"),
                        PERFCAST_VERSION "\n");
    assert_contains(
        must_run("cp \"$examples/library/stalls.c\" .\n"
                 "eval " EXAMPLE_CC " -std=c99 -pedantic -Wall -Werror stalls.c -o stalls "
                 "$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs perfcast)\n"
                 "mkdir libraries; ln -s \"$prefix/lib/libperfcast.so.0\" libraries\n"
                 "LD_LIBRARY_PATH=libraries ./stalls \"$examples/demo.c\""),
        ": fill_by_column: ");
}

static void example_builds_with_cmake(void **state)
{
    (void)state;
    must_run("CC='" EXAMPLE_CC "' cmake -S \"$examples/library\" -B stalls-build -G Ninja "
             "-DCMAKE_PREFIX_PATH=\"$prefix\" && cmake --build stalls-build");
    assert_refused(run_installed("stalls-build/stalls missing.c"), "missing.c: cannot open");
    need_x86_64();
    assert_contains(must_run("stalls-build/stalls --explain \"$examples/demo.c\""),
                    "[column-order]");
}

static void ci_jobs_fail_only_a_slower_change(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("project/CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\nproject(p C)\n"
                                           "add_executable(app fill.c)\n");
    const char *fill = "double a[512][512];\nint main(void)\n{\n  for (int i = 0; i < 512; i++)\n"
                       "    for (int j = 0; j < 512; j++)\n      a[i][j] += 1;\n}\n";
    scratch_file("project/fill.c", fill);
#define COMMIT "git -c user.name=test -c user.email= commit -qam change\n"
#define RUN_STEP "TMPDIR=$PWD/.. \"$examples/ci/run-step\" "
    must_run("cd project; cp \"$examples/ci/perfcast.json\" .; git init -q; git add .\n" COMMIT);
    Run slower = run_installed("cd project; sed -i 's/a.i..j./a[j][i]/' fill.c\n" COMMIT
                               "GITHUB_STEP_SUMMARY=../summary " RUN_STEP "Compare");
    REQUIRE(slower.status == 1, "%s", slower.err);
    assert_contains(read_text(scratch_path("summary")), "### perfcast: the whole run is slower");
    assert_contains(read_text(scratch_path("gate.sarif")), "\"uri\": \"fill.c\"");
    scratch_file("project/fill.c", fill);
    assert_contains(
        must_run("cd project\n" COMMIT "CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD^ " RUN_STEP "script"),
        "run): faster");
    assert_contains(read_text(scratch_path("project/gate.md")), "**faster**");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(program_works_through_a_link),
        cmocka_unit_test(program_finds_its_tracer),
        cmocka_unit_test(tracer_has_the_licence_of_its_valgrind),
        cmocka_unit_test(editor_has_a_page_for_each_rule),
        cmocka_unit_test(program_looks_nowhere_but_in_its_tree),
        cmocka_unit_test(library_exports_just_its_header),
        cmocka_unit_test(example_builds_with_pkg_config),
        cmocka_unit_test(example_builds_with_cmake),
        cmocka_unit_test(ci_jobs_fail_only_a_slower_change),
    };
    return cmocka_run_group_tests(tests, install_once, NULL);
}
