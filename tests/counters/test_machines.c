/* The whole counter backend, on models of the machines that it must suit or refuse. */
#include "counters/fake_pmu.h"
#include "support/measured_runs.h"

#include "base/files/file.h"
#include "counters/choose.h"
#include "counters/run.h"
#include "counters/test_loops.h"
#include "records/result_read.h"

#include <stdlib.h>
#include <string.h>

#define DATA PROJECT_ROOT "/tests/counters/data"

static const HostCore cores[] = {HOST_SKYLAKE,      HOST_SUNNY_COVE, HOST_GOLDEN_COVE,
                                 HOST_REDWOOD_COVE, HOST_LION_COVE,  HOST_COYOTE_COVE,
                                 HOST_ZEN_4,        HOST_ZEN_5};

/* A program that adds a line to `log` each time that it runs. */
static const char *const *logging(const char *log)
{
    const char **words = ARENA_NEW(test_arena(), const char *, 4);
    words[0] = "sh";
    words[1] = "-c";
    words[2] = arena_format(test_arena(), "echo ran >>'%s'", scratch_path(log));
    return words;
}

static Result measure_on(FakePmu pmu, Backend backend, const char *log)
{
    need_x86_64();
    CounterMachine machine = fake_pmu_start(pmu);
    MeasureRequest request = {logging(log), backend};
    Result result;
    Error error;
    int interruption;
    assert_ok(measure_run_on(test_arena(), &request, &machine, &result, &interruption, &error),
              &error);
    assert_int_equal(fake_pmu_leaks(), 0);
    return result;
}

static Result count_on(FakePmu pmu)
{
    Result result = measure_on(pmu, BACKEND_AUTO, "log");
    assert_int_equal(result_origin(&result), ORIGIN_COUNTED);
    return result;
}

/* Less the kernel's time, which is the real shell's. */
static const char *kinds_of(const Result *result)
{
    const char *kinds = "";
    for (size_t i = 0; i < result->warnings.count; i++)
        if (result->warnings.items[i].kind != WARNING_SYSTEM_TIME)
            kinds = arena_format(test_arena(), "%s%s%s", kinds, *kinds ? " " : "",
                                 warning_key(result->warnings.items[i].kind));
    return kinds;
}

static void check_total(const Result *result, double milliseconds)
{
    assert_near((double)result->total->cycles / (milliseconds * 4e6), 1, 0.03);
    assert_near((double)result->total->instructions / (milliseconds * 6e6), 1, 0.05);
    for (Share share = 0; share < SHARE_COUNT; share++)
        assert_near(result->total->shares.of[share], (fake_stalled[share] + fake_busy[share]) / 2,
                    0.02);
}

/* Within three of the standard errors that the result itself gives. */
static void check_functions(const Result *result)
{
    const FunctionResult *stalled = get_measured(result, "stalled"),
                         *busy = get_measured(result, "busy");
    assert_true(stalled->sampling_error < 0.1 && busy->sampling_error < 0.1);
    for (Share share = 0; share < SHARE_COUNT; share++) {
        assert_near(stalled->shares.of[share], fake_stalled[share], 3 * stalled->sampling_error);
        assert_near(busy->shares.of[share], fake_busy[share], 3 * busy->sampling_error);
    }
}

static void every_core_tells_brief_calls_apart(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(cores); i++) {
        bool is_crowded = i % 2;
        Result result =
            count_on((FakePmu){cores[i / 2], .has_smt = is_crowded, .has_watchdog = is_crowded});
        assert_string_equal(kinds_of(&result), "");
        check_total(&result, 400);
        check_functions(&result);
        bool must_share = is_crowded && (i / 2 == 0 || cores[i / 2] >= HOST_ZEN_4);
        assert_int_equal(strstr(result.cpu_note, "multiplexed") != NULL, must_share);
    }
}

static void a_guest_needs_no_metrics_and_offline_cpus_no_rings(void **state)
{
    (void)state;
    Result result = count_on(
        (FakePmu){HOST_GOLDEN_COVE, .is_virtual = true, .online = "0,2", .lacks_metrics = true});
    assert_string_equal(kinds_of(&result), "");
    check_functions(&result);
}

static void a_hybrid_keeps_to_its_performance_cores(void **state)
{
    (void)state;
    Result result = count_on((FakePmu){HOST_GOLDEN_COVE, .is_hybrid = true});
    assert_string_equal(kinds_of(&result), "");
    assert_contains(result.cpu_note, "kept to the performance cores");
    check_total(&result, 400);

    CounterMachine machine = fake_pmu_start((FakePmu){HOST_LION_COVE, .is_hybrid = true});
    CounterSet set;
    Error obstacle;
    assert_int_equal(counters_choose(&machine, &set, &obstacle), COUNTERS_WORK);
    cpu_set_t after;
    machine.calls->get_affinity(0, sizeof after, &after);
    assert_int_equal(CPU_COUNT(&after), 8);
}

static void time_on_efficiency_cores_is_left_out_and_told(void **state)
{
    (void)state;
    for (int is_blurred = 0; is_blurred < 2; is_blurred++) {
        Result result = count_on((FakePmu){HOST_GOLDEN_COVE, .is_hybrid = true, .escapes = 0.25,
                                           .filtered = is_blurred ? 0x02a4 : 0});
        assert_string_equal(kinds_of(&result),
                            is_blurred ? "efficiency_cores blurred" : "efficiency_cores");
        assert_contains(warnings_find(&result.warnings, WARNING_EFFICIENCY_CORES)->message, "25%");
        check_total(&result, 300);
        assert_near((double)get_measured(&result, "busy")->cycles / (double)result.total->cycles,
                    0.5, 0.06);
    }
}

static void a_busy_sibling_does_not_become_back_end(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        Result result = count_on((FakePmu){cores[i], .has_smt = true, .sibling = 1});
        assert_string_equal(kinds_of(&result), "busy_sibling");
        check_total(&result, 400);
    }
    Result result = count_on((FakePmu){HOST_SKYLAKE, .has_smt = true, .sibling = 0.1});
    assert_string_equal(kinds_of(&result), "");
    check_functions(&result);
}

static void the_kernels_limit_is_kept_or_its_throttling_told(void **state)
{
    (void)state;
    Result result = count_on((FakePmu){HOST_ZEN_5, .stated_rate = 1000, .milliseconds = 2000});
    assert_string_equal(kinds_of(&result), "");
    check_total(&result, 2000);
    result = count_on((FakePmu){HOST_ZEN_5, .true_rate = 1000});
    assert_string_equal(kinds_of(&result), "throttled");
    result = count_on((FakePmu){HOST_ZEN_5, .overflows = true});
    assert_string_equal(kinds_of(&result), "lost_samples");
    assert_non_null(warnings_unfit(&result.warnings));
}

static void a_brief_program_gets_a_total_and_no_error(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        Result result =
            count_on((FakePmu){cores[i], .has_smt = true, .has_watchdog = true, .milliseconds = 2});
        bool must_share = i == 0 || cores[i] >= HOST_ZEN_4;
        assert_string_equal(kinds_of(&result),
                            must_share ? "few_samples multiplexing" : "few_samples");
        assert_int_equal(result.total->cycles, 8000000);
        assert_near(result.total->shares.of[SHARE_RETIRING], 0.35, 0.1);
    }
    Result result = count_on((FakePmu){HOST_ZEN_4, .has_watchdog = true, .milliseconds = 20});
    assert_string_equal(kinds_of(&result), "multiplexing");
}

static Result saved(const Result *result)
{
    json_t *json = result_to_json(result);
    char *text = json_dumps(json, 0);
    Result read;
    Error error;
    assert_ok(result_read(test_arena(), "saved", text, &read, &error), &error);
    scratch_file("saved.json", text);
    free(text);
    json_decref(json);
    return read;
}

static void metrics_alone_give_marked_functions(void **state)
{
    (void)state;
    Result run = count_on((FakePmu){HOST_SUNNY_COVE, .filtered = 0x02a4}), result = saved(&run);
    assert_string_equal(kinds_of(&result), "blurred");
    check_total(&result, 400);
    const FunctionResult *busy = get_measured(&result, "busy");
    assert_true(busy->is_blurred && busy->shares.of[SHARE_BACK_END] > 0.25);
    assert_int_equal(result_bottleneck(&result, busy), SHARE_NONE);
    assert_contains(run_shell("perfcast show saved.json").out, "[busy] ~");
    assert_contains(run_shell("perfcast show saved.json --by line").out, "[busy] (no line) ~");
}

static void a_difference_of_few_samples_is_marked_as_rough(void **state)
{
    (void)state;
    Result run = count_on((FakePmu){HOST_SUNNY_COVE, .milliseconds = 80}), result = saved(&run);
    assert_true(result_is_undersampled(get_measured(&result, "busy")));
    assert_contains(run_shell("perfcast show saved.json").out, "marked ? has a share");
    result = count_on((FakePmu){HOST_GOLDEN_COVE, .milliseconds = 80});
    assert_false(result_is_undersampled(get_measured(&result, "busy")));
}

static void check_choice(FakePmu pmu, CounterState verdict, const char *words)
{
    CounterMachine machine = fake_pmu_start(pmu);
    CounterSet set;
    Error obstacle = {0};
    assert_int_equal(counters_choose(&machine, &set, &obstacle), verdict);
    if (verdict != COUNTERS_WORK)
        assert_contains(error_line(&obstacle).text, words);
    assert_int_equal(fake_pmu_leaks(), 0);
}

static void each_obstacle_is_named(void **state)
{
    (void)state;
    check_choice((FakePmu){HOST_SKYLAKE, .paranoia = 2}, COUNTERS_WORK, "");
    check_choice((FakePmu){HOST_SKYLAKE, .spoiled_loops = 10}, COUNTERS_WORK, "");
    check_choice((FakePmu){HOST_SKYLAKE, .spoiled_loops = 1000}, COUNTERS_WRONG,
                 "Back-End loop reads as 5.00 times its cycles");
    check_choice((FakePmu){HOST_SKYLAKE, .paranoia = 3}, COUNTERS_FORBIDDEN,
                 "paranoid=2`; it is 3");
    check_choice((FakePmu){HOST_OTHER}, COUNTERS_UNSUITED, "knows no Top-Down events");
    check_choice((FakePmu){HOST_GOLDEN_COVE, HOST_SKYLAKE, .is_virtual = true}, COUNTERS_UNSUITED,
                 "UOPS_ISSUED.ANY counts nothing; the hypervisor");
    check_choice((FakePmu){HOST_SUNNY_COVE, HOST_SKYLAKE}, COUNTERS_WRONG, "its core's slots");
    check_choice((FakePmu){HOST_ZEN_4, .lacks_interrupts = true}, COUNTERS_WRONG, "no samples");
    check_choice((FakePmu){HOST_ZEN_4, .taken_counters = 3}, COUNTERS_WRONG, "another profiler");
    check_choice((FakePmu){HOST_GOLDEN_COVE, .is_hybrid = true, .affinity = 0xF0},
                 COUNTERS_UNSUITED, "only the performance cores");
}

/* Another set may take over, but never one that holds the faulty event. */
static void no_faulty_event_of_a_formula_passes(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        CounterSet sets[MAX_COUNTER_SETS];
        int count = counter_sets_for(cores[i], true, sets);
        for (const CounterSet *set = sets; set < sets + count; set++) {
            for (int at = 0; at < 2 * set->count; at++) {
                const Counter *counter = &set->counters[at / 2];
                bool is_doubled = at % 2;
                if (counter->event > EVENT_INSTRUCTIONS &&
                    (!(set->formula->needs & 1U << counter->event) ||
                     (is_doubled && counter->event == EVENT_RECOVERY)))
                    continue;
                FakePmu pmu = {cores[i], .is_virtual = true};
                *(is_doubled ? &pmu.doubled : &pmu.filtered) = counter->config;
                CounterMachine machine = fake_pmu_start(pmu);
                Error obstacle;
                REQUIRE(counter_self_test(&machine, set, &obstacle) != COUNTERS_WORK,
                        "core %d passes with %s %s", cores[i], *event_names(counter->event),
                        is_doubled ? "doubled" : "filtered");
            }
        }
    }
}

static void no_failure_in_setting_up_lets_the_program_start(void **state)
{
    (void)state;
    need_x86_64();
    for (int is_blurred = 0; is_blurred < 2; is_blurred++) {
        const char *log = is_blurred ? "blurred" : "sampled";
        CountingEnd outcome = COUNTING_NOT_SET_UP;
        int call = 0;
        while (outcome == COUNTING_NOT_SET_UP) {
            assert_false(file_exists(scratch_path(log)));
            CounterMachine machine = fake_pmu_start(
                (FakePmu){HOST_LION_COVE, .is_hybrid = true, .online = "0,4",
                          .filtered = is_blurred ? 0x02a4 : 0, .failing_call = ++call});
            CounterSet set;
            Error error;
            assert_int_equal(counters_choose(&machine, &set, &error), COUNTERS_WORK);
            outcome = counters_run(test_arena(), &(MeasureRequest){logging(log)}, &machine, &set,
                                   &(Result){0}, &(RunTotal){0}, &(RunEnd){0}, &error);
            assert_int_equal(fake_pmu_leaks(), 0);
        }
        assert_int_equal(outcome, COUNTING_DONE);
        assert_true(call > 10);
        assert_string_equal(read_text(scratch_path(log)), "ran\n");
    }
}

static void auto_simulates_once_and_says_why(void **state)
{
    (void)state;
    need_tracer();
    static const struct {
        FakePmu pmu;
        const char *words;
    } cases[] = {{{HOST_ZEN_4, .filtered = 0x07aa}, "de_src_op_disp.all counts nothing"},
                 {{HOST_ZEN_4, .failing_call = 5}, "cannot open the counters"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *log = i ? "set_up" : "checked";
        Result result = measure_on(cases[i].pmu, BACKEND_AUTO, log);
        assert_int_equal(result_origin(&result), ORIGIN_SIMULATED);
        assert_string_equal(kinds_of(&result), "counters_unused");
        assert_contains(warnings_find(&result.warnings, WARNING_COUNTERS_UNUSED)->message,
                        cases[i].words);

        CounterMachine machine = fake_pmu_start(cases[i].pmu);
        MeasureRequest request = {logging(log), BACKEND_COUNTERS};
        Error error;
        assert_false(measure_run_on(test_arena(), &request, &machine, &result, &(int){0}, &error));
        assert_contains(error.message, cases[i].words);
        assert_string_equal(read_text(scratch_path(log)), "ran\n");
    }
}

static void a_program_that_ran_uncounted_is_not_run_again(void **state)
{
    (void)state;
    need_x86_64();
    CounterMachine machine =
        fake_pmu_start((FakePmu){HOST_GOLDEN_COVE, .is_hybrid = true, .escapes = 1});
    MeasureRequest request = {logging("escaped"), BACKEND_AUTO};
    Error error;
    assert_false(measure_run_on(test_arena(), &request, &machine, &(Result){0}, &(int){0}, &error));
    assert_contains(error_line(&error).text,
                    "nothing was counted; it kept to the efficiency cores");
    assert_string_equal(read_text(scratch_path("escaped")), "ran\n");
}

/* The real program takes 400 ms, of which the made-up one is only 100. */
static void time_that_no_event_saw_is_told(void **state)
{
    (void)state;
    need_x86_64();
    compile_program("-O2 -pthread", DATA "/busy.c", "busy");
    CounterMachine machine = fake_pmu_start((FakePmu){HOST_ZEN_4, .milliseconds = 100});
    MeasureRequest request = {(const char *[]){scratch_path("busy"), NULL}, BACKEND_AUTO};
    Result result;
    Error error;
    assert_ok(measure_run_on(test_arena(), &request, &machine, &result, &(int){0}, &error), &error);
    assert_string_equal(kinds_of(&result), "lost_samples exit_status");
    assert_non_null(result.total->system_time);
}

static void the_native_run_beside_a_simulation_uses_the_counters(void **state)
{
    (void)state;
    need_tracer();
    CounterMachine machine = fake_pmu_start((FakePmu){HOST_ZEN_4});
    MeasureRequest request = {logging("both"), BACKEND_AUTO, .with_clock = true};
    Result result;
    Error error;
    assert_ok(measure_run_on(test_arena(), &request, &machine, &result, &(int){0}, &error), &error);
    assert_int_equal(result_origin(&result), ORIGIN_SIMULATED);
    assert_string_equal(result.clock->source, "cycle counter");
    assert_near(result.clock->functions.items[0].weight.all, 0.5, 0.05);
    assert_string_equal(read_text(scratch_path("both")), "ran\nran\n");
}

static void the_built_in_loops_have_their_stalls_on_every_table(void **state)
{
    (void)state;
    need_tracer();
    static const char *const tables[] = {"skylake-server", "skylake-client", "golden-cove", "zen1",
                                         "zen3",           "zen4",           "zen5"};
    compile_program("-O2 -I" PROJECT_ROOT "/src " PROJECT_ROOT "/src/counters/test_loops.c",
                    DATA "/known_loops.c", "known_loops");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        MeasureRequest request = {(const char *[]){scratch_path("known_loops"), NULL},
                                  .cpu = tables[i], .full = true};
        Result result;
        Error error;
        assert_ok(measure_run(test_arena(), &request, &result, &(int){0}, &error), &error);
        for (Share share = 0; share < SHARE_COUNT; share++) {
            const FunctionResult *loop =
                get_measured(&result, arena_format(test_arena(), "%s_loop", share_key(share)));
            assert_ok(counter_self_test_shares(share, loop->shares.of, &error), &error);
            assert_false(
                counter_self_test_shares((share + 1) % SHARE_COUNT, loop->shares.of, &error));
        }
        assert_near((double)get_measured(&result, "retiring_loop")->instructions,
                    RETIRING_LOOP_INSTRUCTIONS, 100);
        assert_near((double)get_measured(&result, "back_end_loop")->cycles / BACK_END_LOOP_CYCLES,
                    1, 0.01);
    }
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_core_tells_brief_calls_apart),
        cmocka_unit_test(a_guest_needs_no_metrics_and_offline_cpus_no_rings),
        cmocka_unit_test(a_hybrid_keeps_to_its_performance_cores),
        cmocka_unit_test(time_on_efficiency_cores_is_left_out_and_told),
        cmocka_unit_test(a_busy_sibling_does_not_become_back_end),
        cmocka_unit_test(the_kernels_limit_is_kept_or_its_throttling_told),
        cmocka_unit_test(a_brief_program_gets_a_total_and_no_error),
        cmocka_unit_test(metrics_alone_give_marked_functions),
        cmocka_unit_test(a_difference_of_few_samples_is_marked_as_rough),
        cmocka_unit_test(each_obstacle_is_named),
        cmocka_unit_test(no_faulty_event_of_a_formula_passes),
        cmocka_unit_test(no_failure_in_setting_up_lets_the_program_start),
        cmocka_unit_test(auto_simulates_once_and_says_why),
        cmocka_unit_test(a_program_that_ran_uncounted_is_not_run_again),
        cmocka_unit_test(time_that_no_event_saw_is_told),
        cmocka_unit_test(the_native_run_beside_a_simulation_uses_the_counters),
        cmocka_unit_test(the_built_in_loops_have_their_stalls_on_every_table),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
