/* `perfcast diff --git`, where files and functions have moved. */
#include "support/support.h"

#include <string.h>

#define GIT "git -c user.name=test -c user.email=test@example.org "
#define LOOP(name, cell)                                                                           \
    "long " name "(int (*m)[2048])\n{\n    long s = 0;\n    for (int i = 0; i < 2048; i++)\n"      \
    "        for (int j = 0; j < 2048; j++)\n            s += " cell ";\n    return s;\n}\n"
#define FAST(name) LOOP(name, "m[i][j]")
#define SLOW(name) LOOP(name, "m[j][i]")
#define OTHER "int other(int x) { return x + 1; }\n"
#define CALLER(name) "long use(int (*m)[2048]) { return " name "(m) + 1; }\n"
#define DECLARED(name) "long " name "(int (*m)[2048]);\n"

static void put(const char *name, const char *text)
{
    scratch_file(arena_format(test_arena(), "repo/%s", name), text);
}

static void shell(const char *command)
{
    Run run = run_shell("cd repo && %s", command);
    REQUIRE(run.status == 0, "%s", run.err);
}

static void commit(void)
{
    need_x86_64();
    shell("git init -q && git add -A && " GIT "commit -qm first");
}

static int tear_down(void **state)
{
    (void)state;
    return run_shell("rm -rf repo").status;
}

static Run compare(const char *arguments)
{
    return run_shell("cd repo && perfcast diff --git HEAD --fail-on slower %s", arguments);
}

static Run expect_slower(const char *arguments, const char *said)
{
    Run run = compare(arguments);
    REQUIRE(run.status == 1, "%s%s", run.out, run.err);
    assert_contains(run.out, said);
    return run;
}

static void a_renamed_file_is_followed(void **state)
{
    (void)state;
    put("src/a.c", FAST("sum") OTHER);
    commit();
    shell("mkdir lib && mv src/a.c lib/b.c");
    assert_contains(compare("").out, "0 slower, 0 faster, 0 unclear, 2 unchanged.");
    put("lib/b.c", SLOW("sum") OTHER);
    assert_contains(expect_slower("", "sum (lib/b.c:1): slower").out, "was      sum (src/a.c)");
    shell("git add -A");
    expect_slower("lib/b.c", "sum (lib/b.c:1): slower");
}

static void a_renamed_function_is_followed(void **state)
{
    (void)state;
    put("a.c", FAST("by_rows") OTHER);
    put("b.c", DECLARED("by_rows") CALLER("by_rows"));
    commit();
    put("a.c", OTHER SLOW("by_columns"));
    put("b.c", DECLARED("by_columns") CALLER("by_columns"));
    expect_slower("", "was      by_rows (a.c)");
    assert_contains(compare("--format json --function by_rows").out, "\"old_name\": \"by_rows\"");
    /* Nothing of its text is left, but its caller tells. */
    put("a.c",
        "long by_columns(int (*grid)[2048]) { long total = 0; unsigned k = 2048 * 2048;\n"
        "do { --k; total = total + grid[k % 2048][k / 2048]; } while (k); return total; }\n");
    expect_slower("", "was      by_rows (a.c)");
}

static void a_moved_function_is_followed(void **state)
{
    (void)state;
    put("a.c", FAST("sum") OTHER);
    put("b.c", DECLARED("sum") CALLER("sum"));
    commit();
    put("a.c", OTHER);
    put("c.c", SLOW("sum"));
    expect_slower("", "sum (c.c:1): slower");
    expect_slower("a.c", "sum (c.c:1): slower");
    expect_slower("c.c", "was      sum (a.c)");
    shell("rm c.c");
    put("b.c", "static " SLOW("sum") CALLER("sum"));
    expect_slower("", "sum (b.c:1): slower");
    put("sum.h", "static inline " SLOW("sum"));
    put("b.c", "#include \"sum.h\"\n" CALLER("sum"));
    expect_slower("", "sum (sum.h:1): slower");
}

static void a_header_stands_for_those_that_include_it(void **state)
{
    (void)state;
    put("include/cell.h", "#define CELL m[i][j]\n/* one */\n/* two */\n");
    put("include/all.h", "#include \"cell.h\"\n");
    put("src/a.c", "#include <all.h>\n" LOOP("sum", "CELL"));
    put("alone.h", "static inline " FAST("lonely"));
    commit();
    put("include/cell.h", "#define CELL m[j][i]\n/* one */\n/* two */\n");
    expect_slower("include/cell.h -- -Iinclude", "sum (src/a.c:2): slower");
    expect_slower("include -- -Iinclude", "sum (src/a.c:2): slower");
    assert_refused(compare("include/cell.h"), "all.h");
    shell("mv include headers");
    expect_slower("-- -Iheaders", "sum (src/a.c:2): slower");
    put("alone.h", "static inline " SLOW("lonely"));
    expect_slower("alone.h", "lonely (alone.h:1): slower");
}

static void a_function_of_a_header_has_one_verdict(void **state)
{
    (void)state;
    put("sum.h", "static __attribute__((noipa, noinline, used)) " FAST("sum"));
    put("a.c", "#include \"sum.h\"\n");
    put("b.c", "#include \"sum.h\"\n");
    commit();
    put("sum.h", "static __attribute__((noipa, noinline, used)) " SLOW("sum"));
    assert_contains(expect_slower("", "sum (sum.h:1): slower").out, "\n1 slower, 0 faster, 0 unc");
}

static void what_has_no_counterpart_is_said(void **state)
{
    (void)state;
    put("a.c", "int parse(const char *text) { return *text == '#'; }\n" OTHER);
    put("test_one.c", "int main(void) { return 0; }\n");
    put("broken.c", "int broken(void) { return oops; }\n");
    commit();
    shell("rm test_one.c");
    put("a.c", OTHER SLOW("sum"));
    put("test_two.c",
        "int t[999999];\nint main(void) { for (int i = 0; i < 999999; i++) t[i] = i; }\n");
    Run run = compare("--fail-on unclear");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "0 slower, 0 faster, 0 unclear, 1 unchanged.");
    assert_contains(run.out, "parse: only the old version");
    assert_contains(run.out, "sum: only the new version");
    assert_contains(run.out, "test_one.c: main: only the old version");
    put("broken.c", "int broken(void) { return 1; }\n");
    run = compare("--fail-on unclear");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "1 file(s) could not be compared");
    assert_contains(compare("-o verdicts.txt").err, "5 function(s) or file(s) were skipped");
}

static void the_repository_runs_nothing(void **state)
{
    (void)state;
    put("a.c", OTHER);
    commit();
    shell("git config core.fsmonitor 'touch ran; false' && perfcast diff --git HEAD && ! test -e "
          "ran");
}

static void a_header_that_breaks_a_file_passes_no_gate(void **state)
{
    (void)state;
    put("cell.h", "#define CELL m[i][j]\n");
    put("a.c", "#include \"cell.h\"\n" LOOP("sum", "CELL"));
    put("b.c", "#include \"cell.h\"\n" OTHER);
    put("never.c", "#include \"cell.h\"\n#include <missing.h>\n");
    put(".gitignore", "made.c\n");
    put("made.c", OTHER);
    commit();
    assert_int_equal(compare("made.c --fail-on unclear").status, 1);
    put("cell.h", "#define CELL (m[i][j])\n");
    assert_int_equal(compare("").status, 0);
    put("cell.h", "#define CELL m[j][oops]\n");
    assert_refused(compare(""), "oops");
    put("cell.h", "#define CELL m[i][j]\n");
    put("b.c", "#include \"cell.h\"\n#if 0\n#include \"a.c\"\n#endif\n" OTHER);
    put("a.c", LOOP("sum", "oops"));
    assert_refused(compare(""), "oops");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_renamed_file_is_followed, tear_down),
        cmocka_unit_test_teardown(a_renamed_function_is_followed, tear_down),
        cmocka_unit_test_teardown(a_moved_function_is_followed, tear_down),
        cmocka_unit_test_teardown(a_header_stands_for_those_that_include_it, tear_down),
        cmocka_unit_test_teardown(a_function_of_a_header_has_one_verdict, tear_down),
        cmocka_unit_test_teardown(what_has_no_counterpart_is_said, tear_down),
        cmocka_unit_test_teardown(the_repository_runs_nothing, tear_down),
        cmocka_unit_test_teardown(a_header_that_breaks_a_file_passes_no_gate, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
