#include "records/json.h"
#include "records/result_read.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static const char *save(const Result *result)
{
    json_t *root = result_to_json(result);
    const char *text = json_string_in(test_arena(), root);
    json_decref(root);
    return text;
}

/* Front-End is the bottleneck by less than the saved decimals show. */
static Result result_of(Origin origin)
{
    static const Shares shares = {{0.69997, 0.15003, 0.05, 0.1}};
    static const Spread spread = {10, 9, {0.01, 0.02, 0.03, 0.04}, 1.5};
    static const SystemTime system = {1.5, 0.25};
    static const RunTotal total = {
        {{0.1, 0.2, 0.3, 0.4}, true, 0.05, 0.3}, 900, 800, 700, 6, 139, &spread, 44, &system};
    static const Inclusive inclusive = {{{0.4, 0.3, 0.2, 0.1}, true, NAN, 0.1}, 600, 500};
    static const ImportNote note = {"a table", "time"};
    static const Measured measured = {ORIGIN_COUNTED, "Big Chip", {{0.4, 0.3, 0.2, 0.1}}, 0.5};
    FunctionResult function = {
        "grid.c",   "fill", 12, 18,  origin, BASIS_COMPILED, shares, 0.08, .object = "a.out",
        5000000000, 400,    0,  300, 0.25};
    Result result = {"toy"};
    if (origin == ORIGIN_PREDICTED) {
        result.level = "O2";
        result.workload_class = WORKLOAD_CLASS_HPC;
        result.is_adapted = true;
        function.basis = BASIS_SOURCE;
        function.confidence = (Confidence){{0.1}, {0.9, 0.5}, SHARE_FRONT_END, 0.6, true, 0.25};
        function.measured = &measured;
    } else if (origin != ORIGIN_IMPORTED) {
        result = (Result){"toy",
                          .cpu_note = "unvalidated",
                          .host = "Big Chip",
                          .host_table = "big",
                          .inside = "solve",
                          .partial = true,
                          .total = &total};
        LIST_PUSH(test_arena(), &result.command, "./a.out");
        warnings_add(test_arena(), &result.warnings, WARNING_THREADS, "Two threads ran.");
        function.inclusive = &inclusive;
        function.spread = &spread;
        function.samples = 33;
        function.hash = UINT64_MAX - 1;
    } else {
        result.import = &note;
        function.cycles = COUNT_UNKNOWN;
        function.object = NULL;
    }
    LIST_PUSH(test_arena(), &function.lines, (LineResult){14, 0.75, total.shares});
    LIST_PUSH(test_arena(), &result.functions, function);
    LIST_PUSH(test_arena(), &result.skipped, (Skipped){"grid.c", "old", "inactive", 30});
    LIST_PUSH(test_arena(), &result.skipped, (Skipped){"other.c", NULL, "not C"});
    return result;
}

static void every_origin_comes_back_unchanged(void **state)
{
    (void)state;
    for (Origin origin = ORIGIN_PREDICTED; origin <= ORIGIN_COUNTED; origin++) {
        Result first = result_of(origin), again;
        Error error;
        assert_ok(result_read(test_arena(), "saved", save(&first), &again, &error), &error);
        assert_int_equal(again.functions.items[0].origin, origin);
        assert_string_equal(save(&again), save(&first));
    }
}

static void all_that_a_run_knows_is_saved(void **state)
{
    (void)state;
    Result result = result_of(ORIGIN_COUNTED);
    const char *text = save(&result);
    assert_contains(text,
                    "\"cpu_note\":\"unvalidated\",\"host\":\"Big Chip\",\"host_table\":\"big\","
                    "\"inside\":\"solve\",\"partial\":true,\"total\":{\"origin\":\"counted\"");
    assert_contains(text, "\"level_2\":{\"fetch_latency\":0.05,\"fetch_bandwidth\":0.15,"
                          "\"memory\":0.3,\"core\":0.1}");
    assert_contains(text, "{\"fetch_latency\":null,\"fetch_bandwidth\":null,\"memory\":0.1,"
                          "\"core\":0.0},\"bottleneck\":null,\"instructions\":600,\"cycles\":500}");
    assert_contains(
        text, "\"samples\":44,\"spread\":{\"runs\":10,\"kept\":9,\"shares\":{\"retiring\":0.01,");
    assert_contains(text, "\"samples\":33,\"inclusive\"");
    assert_null(strstr(text, "detailed_instructions"));

    RunTotal ended_well = {.shares = result.total->shares};
    result.total = &ended_well;
    result.partial = false;
    result.warnings.count = 0;
    assert_contains(save(&result), "\"bottleneck\":\"front_end\",\"instructions\":600");
}

static void damage_is_named(void **state)
{
    (void)state;
    static const struct {
        const char *old, *changed, *message;
    } cases[] = {
        {"\"schema\":1", "\"schema\":2", "has schema 2"},
        {"\"schema\"", "\"other\"", "`schema`"},
        {"\"cpu\"", "cpu", "saved:1: not valid JSON"},
        {"simulated", "predicted", "`total.origin`"},
        {"simulated\",\"basis", "counted\",\"basis", "`functions[0].origin`"},
        {"\"memory\":0.3", "\"memory\":0.5", "`total.level_2.memory`"},
        {"\"kept\":9", "\"kept\":11", "`total.spread.kept`"},
        {"\"cycles\":500", "\"cycles\":-1", "`functions[0].inclusive.cycles`"},
        {"\"cycles\":400", "\"cycles\":null", "`functions[0].cycles`"},
        {"\"retiring\":0.1", "\"retiring\":0.9", "`total.shares`"},
        {"\"./a.out\"", "7", "`command`"},
        {"\"message\"", "\"other\"", "`warnings[0].message`"},
        {"\"seconds\":1.5", "\"seconds\":-1", "`total.system_time.seconds`"},
        {"0.75", "7.5", "`functions[0].lines[].weight`"},
        {"\"line\":30", "\"line\":-1", "`skipped[0].line`"},
    };
    Result result = result_of(ORIGIN_SIMULATED);
    const char *text = save(&result);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *at = strstr(text, cases[i].old);
        REQUIRE(at, "no %s", cases[i].old);
        const char *damaged = arena_format(test_arena(), "%.*s%s%s", (int)(at - text), text,
                                           cases[i].changed, at + strlen(cases[i].old));
        Error error;
        assert_false(result_read(test_arena(), "saved", damaged, &result, &error));
        assert_contains(error_line(&error).text, cases[i].message);
    }
}

static Result read_with(const char *old, const char *changed, Result result)
{
    const char *text = save(&result), *at = strstr(text, old);
    REQUIRE(at, "no %s", old);
    text =
        arena_format(test_arena(), "%.*s%s%s", (int)(at - text), text, changed, at + strlen(old));
    Error error;
    assert_ok(result_read(test_arena(), "saved", text, &result, &error), &error);
    return result;
}

static void a_run_saved_without_warnings_is_judged_by_its_ending(void **state)
{
    (void)state;
    Result run = result_of(ORIGIN_SIMULATED);
    RunTotal total = *run.total;
    run.total = &total;
    Result read = read_with("\"warnings\"", "\"unknown\"", run);
    assert_non_null(warnings_find(&read.warnings, WARNING_INTERRUPTED));
    run.partial = false;
    read = read_with("\"warnings\"", "\"unknown\"", run);
    assert_contains(warnings_unfit(&read.warnings)->message, "SIGSEGV");
    total.exit_status = 1;
    read = read_with("\"warnings\"", "\"unknown\"", run);
    assert_non_null(warnings_find(&read.warnings, WARNING_EXIT_STATUS));
    total.exit_status = 0;
    assert_int_equal(read_with("\"warnings\"", "\"unknown\"", run).warnings.count, 0);
}

static void a_warning_of_a_later_version_makes_a_run_unfit(void **state)
{
    (void)state;
    Result read = read_with("\"threads\"", "\"moon_phase\"", result_of(ORIGIN_SIMULATED));
    assert_string_equal(warnings_unfit(&read.warnings)->message, "Two threads ran.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_origin_comes_back_unchanged),
        cmocka_unit_test(all_that_a_run_knows_is_saved),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_run_saved_without_warnings_is_judged_by_its_ending),
        cmocka_unit_test(a_warning_of_a_later_version_makes_a_run_unfit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
