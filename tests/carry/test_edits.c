/* `diff` of source with a saved run. Each case edits data/work.c with sed. */
#include "lsp/session.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

#define BUILD "cc -O2 -g work.c -o app"
#define MEASURE "perfcast measure --backend simulated --steady"

#define DIVIDE "s|total >> 9)|total / divisor / divisor)|"
#define HOIST                                                                                      \
    "s|^    unsigned sum = 0;$|& unsigned key = scramble(SEED);|; 0,/SEED/s//seed/; s/SEED/0/; "   \
    "s|\\^ scramble(seed)|^ key|"

static void need_project(void)
{
    need_tracer();
    shell_output(
        "test -d project || { mkdir project && cd project && cp " PROJECT_ROOT
        "/tests/carry/data/work.c . && git init -q && git add work.c && git -c user.name=t "
        "-c user.email=t commit -qm old && " BUILD " && " MEASURE " --save -- ./app; }");
}

static Run diff_after(const char *edit, const char *options)
{
    need_project();
    return run_shell(
        "cd project && git checkout -q work.c && sed -i '%s' work.c && perfcast diff --git HEAD %s",
        edit, options);
}

static const json_t *carried_of(Run run)
{
    REQUIRE(run.status == 0, "%s", run.err);
    const json_t *carried = json_at(parse_json(run.out), "carried");
    REQUIRE(json_is_object(carried), "%s", run.out);
    return carried;
}

static const json_t *carry(const char *edit)
{
    return carried_of(diff_after(edit, "--format json"));
}

static const char *text_of(const json_t *object, const char *keys)
{
    const char *text = json_string_value(json_at(object, keys));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *keys)
{
    return json_is_number(json_at(object, keys)) ? json_number_value(json_at(object, keys)) : NAN;
}

static const json_t *function_of(const json_t *carried, const char *name)
{
    const json_t *functions = json_at(carried, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strcmp(text_of(json_array_get(functions, i), "name"), name) == 0)
            return json_array_get(functions, i);
    test_fail(__FILE__, __LINE__, "no function %s", name);
}

/* By a run of the edited program. */
static double simulated_change(void)
{
    const json_t *new =
        parse_json(shell_output("cd project && cc -O2 -g work.c -o new && " MEASURE
                                " -o ../new.json -- ./new >/dev/null && cat ../new.json"));
    const json_t *old = parse_json(read_text(scratch_path("project/.perfcast/measurement.json")));
    return number_of(new, "total.cycles") / number_of(old, "total.cycles") - 1;
}

static void the_estimate_agrees_with_a_run_of_the_edit(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {DIVIDE, "slower"},
        {HOIST, "faster"},
        {"s|(sum) \\* 31 + (value)|(sum) * 31 / divisor + (value)|", "slower"},
        {"s|>> 7) \\* 2654435761U|>> 7) + 2654435761U|; s/scramble/stir/g", "faster"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *carried = carry(cases[i][0]);
        REQUIRE(strcmp(text_of(carried, "verdict"), cases[i][1]) == 0, "%s: %s", cases[i][0],
                json_dumps(carried, 0));
        assert_string_equal(text_of(carried, "evidence"), "carried");
        double truth = simulated_change();
        assert_near(number_of(carried, "change.value"), truth, 0.02 + fabs(truth) / 4);
        assert_true(number_of(carried, "change.low") < truth &&
                    truth < number_of(carried, "change.high"));
    }
}

static void a_callee_follows_its_calls(void **state)
{
    (void)state;
    const json_t *callee = function_of(carry(HOIST), "scramble");
    assert_string_equal(text_of(callee, "code"), "same");
    assert_true(number_of(callee, "before") > 0.3);
    assert_true(number_of(callee, "after") < 0.001);
}

static void it_abstains_where_the_run_cannot_speak(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"s/i < 12/i < 48/", "controls the loop on line 15 of work.c"},
        {"s/rounds = 60/rounds = 600/", "initial value"},
        {"s/item % 64 == 0/item % 2 == 0/", "constant on line 25"},
        {"s|items.i. / divisor|items[i] / rounds|", "under 2%"},
        {"s/COUNT = 20000/COUNT = 10000/", "constant"},
        {"s/^        unsigned item = /        if (items[i] < seed * 40000000) continue; &/",
         "line 24 of work.c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *carried = carry(cases[i][0]);
        REQUIRE(strcmp(text_of(carried, "verdict"), "unclear") == 0, "%s: %s", cases[i][0],
                json_dumps(carried, 0));
        assert_contains(text_of(carried, "reason"), cases[i][1]);
    }
}

static void a_new_loop_leaves_the_range_wide_open(void **state)
{
    (void)state;
    const json_t *carried = carry("s/^        total += items/for (unsigned k = items[i]; k % 3; k "
                                  "= k * total + 1) total ^= k; &/");
    assert_string_not_equal(text_of(carried, "verdict"), "faster");
    assert_true(json_is_null(json_at(carried, "change")) || number_of(carried, "change.high") > 1);
}

static void code_that_never_ran_changes_nothing(void **state)
{
    (void)state;
    assert_string_equal(text_of(carry("s/count + 1/count * count/"), "verdict"), "unchanged");
    assert_string_equal(text_of(carry("1i /* a note */"), "verdict"), "unchanged");
}

static void a_run_of_the_new_version_is_carried_back(void **state)
{
    (void)state;
    double forward = number_of(carry(DIVIDE), "change.value");
    const json_t *back =
        carried_of(run_shell("cd project && cp work.c slow.c && git checkout -q work.c && "
                             "perfcast diff slow.c work.c --format json; rm slow.c"));
    assert_string_equal(text_of(back, "verdict"), "faster");
    assert_near((1 + number_of(back, "change.value")) * (1 + forward), 1, 0.01);
}

static void a_run_of_other_code_is_not_carried(void **state)
{
    (void)state;
    const json_t *carried = carried_of(diff_after(DIVIDE, "-O1 --format json"));
    assert_string_equal(text_of(carried, "verdict"), "unclear");
    assert_contains(text_of(carried, "reason"), "neither version");
    assert_true(json_is_null(json_at(carried, "change")));
}

static void a_moved_project_keeps_its_run_and_is_never_run(void **state)
{
    (void)state;
    diff_after(DIVIDE, "");
    Run run = run_shell(
        "cp -r project moved && cd moved && rm app && perfcast diff --git HEAD --format json");
    assert_string_equal(text_of(carried_of(run), "verdict"), "slower");
    assert_null(
        json_at(parse_json(shell_output(
                    "cd moved && rm -r .perfcast && perfcast diff --git HEAD --format json")),
                "carried"));
}

static void every_format_shows_it(void **state)
{
    (void)state;
    Run text = diff_after(DIVIDE, "");
    assert_contains(text.out, "(the whole program, carried): slower, about +");
    assert_contains(text.out, "edited   `tally`: ");
    assert_contains(diff_after(DIVIDE, "--format markdown").out,
                    "### perfcast: by the carried run, the whole program is slower");
    assert_contains(diff_after(DIVIDE, "--format sarif").out,
                    "by the carried run, the whole program is slower");
    assert_null(strstr(diff_after(DIVIDE, "--function tally").out, "carried"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_estimate_agrees_with_a_run_of_the_edit),
        cmocka_unit_test(a_callee_follows_its_calls),
        cmocka_unit_test(it_abstains_where_the_run_cannot_speak),
        cmocka_unit_test(a_new_loop_leaves_the_range_wide_open),
        cmocka_unit_test(code_that_never_ran_changes_nothing),
        cmocka_unit_test(a_run_of_the_new_version_is_carried_back),
        cmocka_unit_test(a_run_of_other_code_is_not_carried),
        cmocka_unit_test(a_moved_project_keeps_its_run_and_is_never_run),
        cmocka_unit_test(every_format_shows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
