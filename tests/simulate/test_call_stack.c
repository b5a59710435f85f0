/* Inclusive figures and --function, on a program whose calls have known lengths. */
#include "support/measured_runs.h"

#include <string.h>

#define DATA PROJECT_ROOT "/tests/simulate/data"

static Result run(const char *function, const char *mode)
{
    need_tracer();
    compile_program("-O2 -g -pthread -Wl,-z,now", DATA "/calls.c", "program");
    return measure_command(
        (MeasureRequest){.function = function, .full = strcmp(mode, "short") == 0},
        arena_format(test_arena(), "./program %s", mode));
}

static uint64_t called(const Result *result, const char *name)
{
    const FunctionResult *function = get_measured(result, name);
    return function->inclusive->instructions - function->instructions;
}

static void a_function_includes_just_what_it_calls(void **state)
{
    (void)state;
    Result result = run(NULL, "short");
    assert_int_equal(called(&result, "spin"), 0);
    assert_int_equal(get_measured(&result, "spin")->inclusive->cycles,
                     get_measured(&result, "spin")->cycles);
    assert_int_equal(called(&result, "calls"), 20001);
    assert_int_equal(called(&result, "jumps"), 40001);
    assert_int_equal(called(&result, "inlined"), 60001);
    assert_int_equal(called(&result, "recurses"), 40 * 2001);
    assert_int_equal(called(&result, "in_thread"), 800001);
    assert_in_range(called(&result, "escapes"), 100001, 101000);
    assert_in_range(called(&result, "waits"), 600001, 620000);
    assert_near((double)get_measured(&result, "calls")->inclusive->cycles, 10000, 1000);

    const FunctionResult *copies = get_measured(&result, "copies");
    assert_true(copies->inclusive->cycles > 100 * copies->cycles);
    assert_int_equal(shares_bottleneck(&copies->inclusive->shares, WORKLOAD_CLASS_ANY),
                     SHARE_BACK_END);
}

static void only_what_runs_inside_the_function_counts(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint64_t spun;
    } cases[] = {{"calls", 20001},        {"jumps", 40001},    {"inlined", 60001},
                 {"recurses", 40 * 2001}, {"escapes", 100001}, {"waits", 600001}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Result result = run(cases[i].name, "short");
        assert_string_equal(result.inside, cases[i].name);
        assert_int_equal(get_measured(&result, "spin")->instructions, cases[i].spun);
        assert_int_equal(result.total->detailed_instructions, result.total->instructions);
        assert_near((double)get_measured(&result, cases[i].name)->inclusive->cycles,
                    (double)result.total->cycles, 0.01 * (double)result.total->cycles);
        assert_null(find_measured(&result, "copies"));
    }
}

static void a_long_run_is_counted_exactly_and_shared_out_by_its_samples(void **state)
{
    (void)state;
    Result result = run(NULL, "long");
    assert_int_equal(get_measured(&result, "stride")->instructions, 1000 * (3000000 + 2ULL));
    assert_int_equal(get_measured(&result, "spin")->instructions, 200000001);
    assert_in_range(result.total->detailed_instructions, 1e7, 3e7);
    assert_near((double)get_measured(&result, "stride")->cycles, 3e9 / 4, 5e7);
    assert_near((double)called(&result, "strides"), 2e9, 2e8);
    assert_near((double)called(&result, "jumps"), 2e8, 8e7);
    assert_near((double)called(&result, "lasts"), 3.2e9, 1e7);
}

static void a_function_is_followed_through_untraced_stretches(void **state)
{
    (void)state;
    Result result = run("strides", "long");
    assert_int_equal(get_measured(&result, "stride")->instructions, 1000 * (2000000 + 1ULL));
    assert_null(find_measured(&result, "spin"));
}

static void each_coroutine_has_its_own_calls(void **state)
{
    (void)state;
    need_tracer();
    compile_program("-O2 -g -Wl,-z,now", DATA "/coroutines.c", "coroutines");
    Result result = measure_command((MeasureRequest){0}, "./coroutines");
    assert_int_equal(result.warnings.count, 0);
    static const char *const pairs[][2] = {{"consumer", "light"},
                                           {"producer", "heavy"},
                                           {"filter", "brief"},
                                           {"survivor", "after_jump"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        uint64_t callee = get_measured(&result, pairs[i][1])->instructions;
        assert_in_range(called(&result, pairs[i][0]), callee, callee + 300 * 100);
    }
    assert_true(called(&result, "main") >
                called(&result, "consumer") + called(&result, "survivor"));

    Result inside = measure_command((MeasureRequest){.function = "consumer"}, "./coroutines");
    assert_int_equal(get_measured(&inside, "light")->instructions,
                     get_measured(&result, "light")->instructions);
    assert_null(find_measured(&inside, "heavy"));
    assert_null(find_measured(&inside, "brief"));
}

static void a_function_is_named_with_its_scopes(void **state)
{
    (void)state;
    need_tracer();
    if (run_shell("g++ --version").status != 0)
        skip_for("g++", "g++ is not installed");
    assert_int_equal(run_shell("g++ -O1 -g '%s/same_names.cpp' -o same_names", DATA).status, 0);
    Result result = measure_command((MeasureRequest){.function = "run"}, "./same_names");
    static const char *const names[] = {"A::run(int)", "outer::B::run", "Box<int>::run(int)",
                                        "Box<long>::run(long)"};
    assert_int_equal(result.functions.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_true(get_measured(&result, names[i])->instructions > 1000);
    result = measure_command((MeasureRequest){.function = "main"}, "./same_names");
    assert_non_null(find_measured(&result, "main::operator()"));
    assert_non_null(find_measured(&result, "rerun(int)"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_includes_just_what_it_calls),
        cmocka_unit_test(only_what_runs_inside_the_function_counts),
        cmocka_unit_test(a_long_run_is_counted_exactly_and_shared_out_by_its_samples),
        cmocka_unit_test(a_function_is_followed_through_untraced_stretches),
        cmocka_unit_test(each_coroutine_has_its_own_calls),
        cmocka_unit_test(a_function_is_named_with_its_scopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
