/* A walk must count a function's work rightly, however it was compiled. */
#include "code/fingerprint.h"
#include "support/support.h"
#include "whatif/whatif.h"

#include <stdlib.h>
#include <string.h>

#define WORK PROJECT_ROOT "/tests/whatif/data/work.c"

static Code *compile(const char *command, const char *path, Object *object)
{
    Error error;
    Run run = run_shell("%s -g -w -c '%s' -o walked.o", command, path);
    REQUIRE(run.status == 0, "%s", run.err);
    assert_ok(object_open(test_arena(), scratch_path("walked.o"), object, &error), &error);
    return code_open(test_arena(), object);
}

static Scenario walk(Code *code, const char *name, int64_t size)
{
    static const AssumedValues none;
    Error error;
    FunctionAnalysis analysis;
    const CfgFunction *function = object_function(code->object, name);
    REQUIRE(function, "there is no %s", name);
    assert_true(whatif_open(test_arena(), code, cpu_find(test_arena(), CPU_DEFAULT, &error),
                            function, &none, &analysis));
    return whatif_worst_case(&analysis, (ScenarioOptions){size ? size : analysis.size, 1200});
}

static double count_steps(const WalkTrace *trace)
{
    double count = 0;
    for (size_t i = 0; i < trace->executions.count; i++)
        count += trace->executions.items[i].is_stepped_over ? trace->executions.items[i].weight : 0;
    return count;
}

static void test_work_is_counted(void **state)
{
    (void)state;
    need_x86_64();
    const char *commands[] = {"gcc -O0",       "gcc -O2",
                              "gcc -Os",       "gcc -O3 -funroll-loops -fno-pie",
                              "gcc -O2 -fPIC", "clang -O2"};
    int wrong = 0, cases = 0;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Object object;
        Code *code = compile(commands[i], WORK, &object);
        for (const char *at = read_text(WORK); (at = strstr(at, "\n// ")); cases++) {
            double expected = strtod(at + strlen("\n// "), (char **)&at);
            const char *name = arena_copy(test_arena(), at + strlen("\nvoid "),
                                          strcspn(at, "(") - strlen("\nvoid "));
            Scenario walked = walk(code, name, 2048);
            double ratio = count_steps(&walked.trace) / expected;
            if (!(ratio > 0.93 && ratio < 1.07) && ++wrong)
                print_error("%s: %s makes %.3g times its steps\n", commands[i], name, ratio);
        }
        object_close(&object);
    }
    assert_int_equal(cases, 19 * COUNT_OF(commands));
    assert_int_equal(wrong, 0);
}

/* The share of a function's accesses to its array that miss L1 and the last. */
static void check_misses(const char *body, double first, double last)
{
    Object object;
    const char *text =
        arena_format(test_arena(), "volatile double a[4096][1024]; void f(void) { %s }", body);
    Scenario walked = walk(compile("gcc -O2", scratch_file("misses.c", text), &object), "f", 0);
    double accesses = 0, misses[2] = {0};
    for (size_t i = 0; i < walked.trace.facts.accesses.count; i++) {
        const AccessFacts *access = &walked.trace.facts.accesses.items[i];
        accesses += access->executions;
        misses[0] += access->executions * access->misses[0];
        misses[1] += access->executions * access->misses[2];
    }
    assert_near(misses[0] / accesses, first, 0.01);
    assert_near(misses[1] / accesses, last, 0.01);
    object_close(&object);
}

#define LOOP(i, n) "for (int " #i " = 0; " #i " < " #n "; " #i "++) "

static void test_misses_follow_from_reuse(void **state)
{
    (void)state;
    need_x86_64();
    check_misses(LOOP(i, 4096) LOOP(j, 1024) "a[i][j];", 1.0 / 8, 1.0 / 8);
    check_misses(LOOP(i, 4096) LOOP(j, 1024) "a[0][j];", 0, 0);
    check_misses(LOOP(i, 64) LOOP(j, 1024) "a[i][j];", 1.0 / 8, 0);
    /* One column takes 4,096 lines, all in the few sets of one place in a page. */
    check_misses(LOOP(j, 1024) LOOP(i, 4096) "a[i][j];", 1, 1);
    check_misses(LOOP(i, 4096) LOOP(k, 8) LOOP(j, 1024) "a[i][j];", 1.0 / 64, 1.0 / 64);
    check_misses(LOOP(i, 4095) LOOP(j, 1024) "a[i][j], a[i + 1][j];", 1.0 / 16, 1.0 / 16);
}

static uint64_t fingerprint(const char *flags, const char *before, const char *constant)
{
    Object object;
    const char *text = arena_format(
        test_arena(),
        "#include <assert.h>\n%s\nstatic const int table[] = {3, 1, 4, %s};\nint total;\n"
        "static __attribute__((noinline)) int look(int i) { return table[i]; }\n"
        "double f(int i) { assert(i < 4); total++; return look(i) * 2.5; }",
        before, constant);
    Code *code = compile(arena_format(test_arena(), "gcc -O2 %s", flags),
                         scratch_file("print.c", text), &object);
    uint64_t print = fingerprint_function(code, object_function(&object, "f"));
    object_close(&object);
    return print;
}

static void test_only_its_own_code_changes_a_function(void **state)
{
    (void)state;
    need_x86_64();
    const char *flags[] = {"", "-fno-pie", "-fPIC"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        uint64_t plain = fingerprint(flags[i], "", "1");
        assert_true(plain ==
                    fingerprint(flags[i],
                                "\n\nlong more[99]; double g(int i) { return more[i] * 7.1; }",
                                "1"));
        assert_false(plain == fingerprint(flags[i], "", "9"));
    }
}

/* GCC leaves an empty outer loop for the case of no rows, and a coin that depends on the names may
 * send the walk there. */
static void test_a_matrix_gets_square_sides_whatever_their_names(void **state)
{
    (void)state;
    need_x86_64();
    const char *names[] = {"n", "ni", "rows", "height", "r", "p"}, *text = "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text = arena_format(test_arena(),
                            "%svoid by_%s(int %s, int m, double a[][m]) { for (int j = 0; j < m; "
                            "j++) for (int i = 0; i < %s; i++) a[i][j] += %zu; }\n",
                            text, names[i], names[i], names[i], i + 1);
    Object object;
    Code *code = compile("gcc -O2", scratch_file("matrix.c", text), &object);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        WalkTrace trace = walk(code, arena_format(test_arena(), "by_%s", names[i]), 0).trace;
        assert_int_equal(trace.facts.loops.count, 3);
        assert_near(trace.facts.loops.items[1].trips, 2048, 1);
        assert_near(trace.facts.loops.items[2].trips, 2048, 1);
    }
    object_close(&object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_work_is_counted),
        cmocka_unit_test(test_a_matrix_gets_square_sides_whatever_their_names),
        cmocka_unit_test(test_misses_follow_from_reuse),
        cmocka_unit_test(test_only_its_own_code_changes_a_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
