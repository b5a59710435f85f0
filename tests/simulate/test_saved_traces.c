/* `measure --trace` and `--replay`, through the command. */
#include "support/measured_runs.h"

#include <string.h>

#define DATA PROJECT_ROOT "/tests/simulate/data"

static void save_trace(const char *options)
{
    need_tracer();
    compile_program("-O2 -g -Wl,--build-id", DATA "/stalls.c", "stalls");
    shell_output(arena_format(
        test_arena(), "perfcast measure %s --trace run.trace -o live.json ./stalls 99999 60",
        options));
}

static void a_replay_gives_what_a_live_run_does_on_any_table(void **state)
{
    (void)state;
    save_trace("");
    shell_output("perfcast measure --replay run.trace -o same.json && cmp same.json live.json");
    shell_output("perfcast measure --replay run.trace --cpu zen4 --no-inline -o replayed.json");
    save_trace("--cpu zen4 --no-inline");
    shell_output("cmp replayed.json live.json && ! cmp -s same.json live.json");
}

static void a_trace_keeps_its_function_and_its_processes(void **state)
{
    (void)state;
    save_trace("--function gamble");
    shell_output("perfcast measure --replay run.trace -o same.json && cmp same.json live.json");
    shell_output(
        "perfcast measure --trace shell.trace -o live.json -- sh -c './stalls 0 1; ./stalls 0 "
        "2; exit 3'"
        " && perfcast measure --replay shell.trace -o same.json && cmp same.json live.json");
}

static void a_program_that_has_changed_lends_no_names(void **state)
{
    (void)state;
    save_trace("");
    shell_output("cp stalls kept && cc -O1 -g -Wl,--build-id '" DATA "/stalls.c' -o stalls");
    Run run = run_shell("perfcast measure --replay run.trace -o other.json; mv kept stalls");
    assert_contains(run.err, "stalls` is missing or has changed");
    const char *text = read_text(scratch_path("other.json"));
    assert_null(strstr(text, "\"chase\""));
    const json_t *live = json_object_get(parse_json(read_text(scratch_path("live.json"))), "total");
    assert_true(
        json_equal(json_object_get(json_object_get(parse_json(text), "total"), "instructions"),
                   json_object_get(live, "instructions")));
}

static Run replay_changed(const char *filter)
{
    return run_shell("(%s) <run.trace >bad.trace; perfcast measure --replay bad.trace", filter);
}

static void a_damaged_trace_is_refused(void **state)
{
    (void)state;
    save_trace("");
    assert_refused(replay_changed("head -c 0"), "not a saved trace");
    assert_refused(replay_changed("head -c 17"), "cut short");
    assert_refused(replay_changed("head -c 90000"), "cut short");
    assert_refused(replay_changed("head -c -1"), "cut short");
    assert_refused(replay_changed("head -c -4; printf abcd"), "damaged");
    assert_refused(replay_changed("echo perfcast trace 2; tail -n +2"), "version 2");
    assert_refused(run_shell("perfcast measure --replay live.json"), "not a saved trace");
}

static void no_file_is_lost_to_a_trace(void **state)
{
    (void)state;
    save_trace("");
    shell_output("cp run.trace kept.trace && cp stalls kept");
    assert_refused(run_shell("perfcast measure --trace run.trace ./missing"), "missing");
    assert_refused(run_shell("perfcast measure --replay run.trace -o run.trace"), "run.trace");
    assert_refused(run_shell("perfcast measure --trace stalls ./stalls 0 1"), "stalls");
    assert_refused(run_shell("perfcast measure --trace a.json -o a.json ./stalls 0 1"),
                   "same file");
    assert_refused(run_shell("perfcast measure --replay run.trace --full"), "does not go with");
    shell_output("cmp run.trace kept.trace && cmp stalls kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_gives_what_a_live_run_does_on_any_table),
        cmocka_unit_test(a_trace_keeps_its_function_and_its_processes),
        cmocka_unit_test(a_program_that_has_changed_lends_no_names),
        cmocka_unit_test(a_damaged_trace_is_refused),
        cmocka_unit_test(no_file_is_lost_to_a_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
