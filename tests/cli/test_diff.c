/* `perfcast diff`, as a user runs it. */
#include "support/support.h"

#include <string.h>

#define GRID(store)                                                                                \
    "double grid[2048][2048];\nstatic __attribute__((noinline)) void fill(void) { for (int i = "   \
    "0; i < 2048; i++) for (int j = 0; j < 2048; j++) " store                                      \
    " = i; }\nvoid reset(void) { fill(); }\nint same(int x) { return x + 1; }\n"
#define GIT "git -c user.name=test -c user.email=test@example.org "

static int set_up(void **state)
{
    (void)state;
    scratch_file("slow.c", GRID("grid[j][i]"));
    scratch_file("fast.c", "\n\n" GRID("grid[i][j]"));
    return 0;
}

static const json_t *find(Run run, const char *name)
{
    REQUIRE(run.status == 0, "%s", run.err);
    size_t i;
    json_t *function;
    json_array_foreach(json_object_get(parse_json(run.out), "functions"), i, function)
        if (strcmp(json_string_value(json_object_get(function, "name")), name) == 0)
            return function;
    test_fail(__FILE__, __LINE__, "no %s in %s", name, run.out);
}

static const char *verdict(Run run, const char *name)
{
    return json_string_value(json_object_get(find(run, name), "verdict"));
}

static Run compare(const char *old, const char *new)
{
    scratch_file("old.c", old);
    scratch_file("new.c", new);
    return run_shell("perfcast diff old.c new.c --format json");
}

static void test_both_directions_and_callers(void **state)
{
    (void)state;
    need_x86_64();
    Run run = run_shell("perfcast diff slow.c fast.c --format json --fail-on slower");
    assert_string_equal(verdict(run, "fill"), "faster");
    assert_string_equal(verdict(run, "reset"), "faster");
    assert_string_equal(verdict(run, "same"), "unchanged");
    assert_non_null(json_object_get(json_object_get(find(run, "fill"), "before"), "shares"));
    run = run_shell("perfcast diff fast.c - --fail-on slower < slow.c");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "2 slower, 0 faster, 0 unclear, 1 unchanged.");
    assert_int_equal(run_shell("perfcast diff fast.c slow.c").status, 0);
}

static void test_unrolling_is_the_same_work(void **state)
{
    (void)state;
    need_x86_64();
    Run run = compare("long f(const long *a, int n) { long s = 0; for (int i = 0; i < n; i++) s += "
                      "a[i]; return s; }",
                      "long f(const long *a, int n) { long s = 0; for (int i = 0; i < n; i += 2) s "
                      "+= a[i] + a[i + 1]; return s; }");
    assert_string_equal(verdict(run, "f"), "unclear");
    assert_near(json_number_value(json_object_get(find(run, "f"), "speedup")), 1, 0.1);
    assert_int_equal(run_shell("perfcast diff old.c new.c --fail-on unclear").status, 1);
}

static void test_friendly_data_may_reverse_it(void **state)
{
    (void)state;
    need_x86_64();
    Run run = compare(
        "void f(int *a, int *b, int n) { for (int i = 0; i < n; i++) if (a[i] > 5) b[i] = 1; }",
        "void f(int *a, int *b, int n) { for (int i = 0; i < n; i++) { volatile int m = a[i] > 5; "
        "b[i] = b[i] * (1 - m) + m * m * m; } }");
    assert_string_equal(verdict(run, "f"), "faster");
    assert_contains(json_string_value(json_object_get(find(run, "f"), "warning")), "slower");
}

static void test_what_it_cannot_see_is_unclear(void **state)
{
    (void)state;
    need_x86_64();
    Run run =
        compare("void f(long *a, int n, long m) { for (int i = 0; i < n; i++) a[i] %= m; }\n"
                "long g(long n) { return n < 2 ? n : g(n - 1) + g(n - 2); }",
                "void all(long *, int, long); void f(long *a, int n, long m) { all(a, n, m); }\n"
                "long g(long n) { long a = 0, b = 1; while (n--) { long c = a + b; a = b; b = c; } "
                "return a; }");
    assert_string_equal(verdict(run, "f"), "unclear");
    assert_contains(json_string_value(json_object_get(find(run, "f"), "reason")), "`all`");
    assert_string_equal(verdict(run, "g"), "unclear");
}

static void test_no_trick_is_called_slower(void **state)
{
    (void)state;
    need_x86_64();
    const char *cases = read_text(PROJECT_ROOT "/tests/cli/data/tricks.c");
    Run run = compare(cases, arena_format(test_arena(), "#define AFTER\n%s", cases));
    assert_string_equal(verdict(run, "prefetched_rows"), "faster");
    /* The replay finds each of these slower, and each has its own reason to distrust that. */
    static const struct {
        const char *name, *reason;
    } unclear[] = {
        {"prefetched_batches", "prefetch"},
        {"partitioned", "order"},
        {"counted", "search"},
        {"grouped", "scatter"},
        {"merged", "much work"},
        {"packed", "sizes"},
    };
    for (size_t i = 0; i < COUNT_OF(unclear); i++) {
        const json_t *function = find(run, unclear[i].name);
        assert_string_equal(verdict(run, unclear[i].name), "unclear");
        assert_contains(json_string_value(json_object_get(function, "reason")), unclear[i].reason);
        double speedup = json_number_value(json_object_get(function, "speedup"));
        REQUIRE(speedup > 0 && speedup < 1, "%s: %g", unclear[i].name, speedup);
    }
    run = run_shell(
        "perfcast diff old.c new.c --function packed --assume count=4000000 --format json");
    assert_string_equal(verdict(run, "packed"), "faster");
}

static void test_no_change_goes_unseen(void **state)
{
    (void)state;
    need_x86_64();
    const char *const edits[] = {
        "void f(int *p) { V(*p += 1, __atomic_fetch_add(p, 1, __ATOMIC_RELAXED)); }",
        "int count = V(10, 1000); void g(void); void f(void) { for (int i = 0; i < count; i++) "
        "g(); }",
        "int g(const char *); int f(void) { return g(V(\"a\", \"abc\")); }",
        "static const char *const t[] = {\"x\", V(\"a\", \"b\")}; const char *f(int i) { return "
        "t[i]; }",
        "static const long t[] = {1, V(4099, 4100), 7}; long f(int i) { return t[i]; }",
        "__thread int a, b; int f(void) { return V(a, b); }",
        "#line 10 \"gram.y\"\nint f(int x) { return x * V(3, 77); }",
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        Run run = compare(arena_format(test_arena(), "#define V(a, b) a\n%s", edits[i]),
                          arena_format(test_arena(), "#define V(a, b) b\n%s", edits[i]));
        REQUIRE(strcmp(verdict(run, "f"), "unchanged") != 0, "%s", edits[i]);
    }
}

static void test_less_work_is_no_speed_up(void **state)
{
    (void)state;
    need_x86_64();
    const char *sum =
        "long f(int *a, int n) { long s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }";
    assert_string_equal(
        verdict(compare(sum, "long f(int *a, int n) { if (n > 1000000) return -1; long s = 0; for "
                             "(int i = 0; i < n; i++) s += a[i] / n; return s; }"),
                "f"),
        "slower");
    compare(sum, "long f(int *a, int m) { long s = 0; for (int i = 0; i < m; i++) s += 5 * a[i]; "
                 "return s; }");
    assert_string_equal(
        verdict(run_shell("perfcast diff old.c new.c --assume n=100 --format json"), "f"),
        "unclear");
    assert_string_equal(
        verdict(
            compare(
                "#include <string.h>\nvoid f(char *d, char *s) { strcpy(d, s); }",
                "#include <string.h>\nvoid f(char *d, char *s) { memmove(d, s, strlen(s) + 1); }"),
            "f"),
        "unclear");
}

static void test_a_revision_has_its_own_headers(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("repo/real.h", "#include \"cell.cfg\"\n");
    scratch_file("repo/include/cell.cfg", "#define CELL grid[i][j]\n");
    scratch_file("repo/src/a b.c", "#include <cell.h>\n#include \"made.h\"\n" GRID("CELL"));
    assert_int_equal(
        run_shell("cd repo && ln -s ../real.h include/cell.h && git init -q && git add . && " GIT
                  "commit -qm first")
            .status,
        0);
    scratch_file("repo/src/made.h", "");
    assert_contains(run_shell("cd repo && perfcast diff --git HEAD -- -Iinclude").out,
                    "0 slower, 0 faster, 0 unclear, 0 unchanged");
    scratch_file("repo/include/cell.cfg", "#define CELL grid[j][i]\n");
    scratch_file("repo/src/fresh.c", "void fresh(void) {}\n");
    assert_string_equal(
        verdict(run_shell("cd repo/src && perfcast diff --git HEAD --format json -- -I../include"),
                "fill"),
        "slower");
    assert_contains(run_shell("cd repo && perfcast diff --git HEAD src -- -Iinclude").out,
                    "src/fresh.c:1: fresh: only the new version");
    assert_refused(run_shell("cd repo && perfcast diff --git=--all"), "no revision '--all'");
    assert_refused(run_shell("cd repo && perfcast diff --git HEAD ../slow.c"),
                   "not in this git repository");
    assert_refused(run_shell("GIT_CEILING_DIRECTORIES=$(dirname $PWD) perfcast diff --git HEAD"),
                   "not a git repository");
}

static void test_two_measurements(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("main.c", "void reset(void); int main(void) { reset(); }");
    assert_int_equal(run_shell("for v in slow fast; do gcc -O2 -g $v.c main.c -o $v && perfcast "
                               "measure --backend simulated -o $v.json -- ./$v || exit; done")
                         .status,
                     0);
    assert_string_equal(
        verdict(run_shell("perfcast diff slow.json fast.json --format json"), "fill"), "faster");
    assert_contains(run_shell("perfcast diff slow.json slow.json").out, "run): unchanged");
    assert_int_equal(run_shell("perfcast diff fast.json slow.json --fail-on slower").status, 1);
    assert_refused(
        run_shell(
            "sed s/skylake-server/zen4/ fast.json > zen.json && perfcast diff slow.json zen.json"),
        "for zen4");
    assert_refused(
        run_shell("perfcast predict slow.c -o p.json 2>/dev/null && perfcast diff p.json p.json"),
        "a forecast has no costs");
}

static void test_refusals(void **state)
{
    (void)state;
    need_x86_64();
    assert_refused(run_shell("perfcast diff slow.c"), "the old file and the new one");
    assert_refused(run_shell("perfcast diff slow.c fast.json"), "not one of each");
    assert_refused(run_shell("perfcast diff slow.c gone.c"), "gone.c");
    assert_refused(run_shell("perfcast diff slow.c fast.c --function nope"),
                   "no function named 'nope'");
    assert_refused(compare("int f(void) { return 0; }", "int f(void) { return oops; }"), "oops");
}

static void test_sizes_stay_within_the_code(void **state)
{
    (void)state;
    need_x86_64();
    Run run = compare("int t[64]; int f(int n) { int s = 1; for (int i = 0; i < n; i++) "
                      "s = t[i] / (s | 1); return s; }",
                      "int f(int n) { int s = 1; for (int i = 0; i < n; i++) s = s * 5 ^ i; "
                      "return s; }");
    assert_string_equal(verdict(run, "f"), "faster");
    assert_string_equal(json_string_value(json_object_get(find(run, "f"), "assumes")), "n = 64");
    run = compare("char t[16]; int f(void) { int i = 0; while (t[i]) i += 2; return i; }",
                  "char t[4096]; int f(void) { int i = 0; while (t[i]) i += 3; return i; }");
    assert_string_equal(verdict(run, "f"), "unclear");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_directions_and_callers),
        cmocka_unit_test(test_unrolling_is_the_same_work),
        cmocka_unit_test(test_friendly_data_may_reverse_it),
        cmocka_unit_test(test_what_it_cannot_see_is_unclear),
        cmocka_unit_test(test_no_trick_is_called_slower),
        cmocka_unit_test(test_no_change_goes_unseen),
        cmocka_unit_test(test_less_work_is_no_speed_up),
        cmocka_unit_test(test_a_revision_has_its_own_headers),
        cmocka_unit_test(test_two_measurements),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_sizes_stay_within_the_code),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
