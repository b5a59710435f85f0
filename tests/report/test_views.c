/* The views of a made-up run. */
#include "base/text.h"
#include "records/result_read.h"
#include "report/report.h"
#include "support/support.h"

#include <string.h>

static const char *render(const Result *result, View view, const char *format)
{
    Buffer out = {0};
    report_view(&out, result, view, format, false);
    const char *text = arena_string(test_arena(), buffer_text(&out));
    buffer_free(&out);
    return text;
}

/* `main` calls `fill`, whose line 15 waits for memory, and `memset`, which has no lines. */
static Result run_of(Origin origin)
{
    static const Spread spread = {10, 9, {0.004, 0.001, 0.002, 0.012}, 0.025};
    static const Inclusive all = {{{0.3, 0.1, 0.1, 0.5}, true, 0.02, 0.4}, 900, 1000};
    Arena *arena = test_arena();
    RunTotal *total = ARENA_NEW(arena, RunTotal, 1);
    *total = (RunTotal){all.shares, 900, 1000, 800, 4, .samples = 77};
    total->spread = origin == ORIGIN_COUNTED ? &spread : NULL;
    Result result = {"toy", .total = total};
    FunctionResult fill = {"src/grid.c",
                           "fill",
                           12,
                           .shares = {{0.2, 0, 0, 0.8}, true, 0, 0.6},
                           .cycles = 600,
                           .spread = total->spread,
                           .samples = 46};
    LIST_PUSH(arena, &fill.lines, (LineResult){15, 0.75, {{0, 0, 0, 1}, true, 0, 0.8}});
    LIST_PUSH(arena, &fill.lines, (LineResult){14, 0.1, {{1}, true}});
    LIST_PUSH(arena, &result.functions, fill);
    /* Rounded first to four decimals and then to two, 0.12496 gains a point. */
    LIST_PUSH(arena, &result.functions,
              (FunctionResult){"", "memset", .shares = {{0.12496, 0.5, 0, 0.37504}, true, 0.1, 0},
                               .object = "/lib/libc.so.6", .cycles = 300});
    LIST_PUSH(arena, &result.functions,
              (FunctionResult){"src/main.c", "main", 3, .shares = {{1}, true}, .cycles = 100,
                               .inclusive = &all});
    for (size_t i = 0; i < result.functions.count; i++)
        result.functions.items[i].origin = origin;
    return result;
}

/* `text` with each run of spaces as one, and without bars. */
static const char *table_of(const Result *result, View view)
{
    const char *path = scratch_file("table", render(result, view, "text"));
    return run_shell("sed -E 's/ +[=FSB]{10,}//; s/ +/ /g' '%s'", path).out;
}

static void the_bottleneck_names_a_column_in_view(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_SIMULATED);
    assert_contains(table_of(&result, (View){0}),
                    " Function Cycles Incl. Retiring Front-End Bad Spec Back-End Bottleneck\n"
                    " fill 60.0% 20% 0% 0% 80% Back-End\n"
                    " memset 30.0% 13% 50% 0% 37% Front-End\n"
                    " main 10.0% 100.0% 100% 0% 0% 0% -\n"
                    " Total 100.0% 30% 10% 10% 50% Back-End\n");
    assert_contains(table_of(&result, (View){.level_2 = true}),
                    " Retiring Fetch Lat Fetch BW Bad Spec Memory Core Bottleneck\n"
                    " fill 60.0% 20% 0% 0% 0% 60% 20% Memory\n");
}

static void lines_of_all_functions_are_ranked_together(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_SIMULATED);
    assert_contains(table_of(&result, (View){.by = BY_LINE}),
                    " grid.c:15 fill 45.0% 0% 0% 0% 100% Back-End\n"
                    " memset (no line) 30.0% 13% 50% 0% 37% Front-End\n"
                    " main (no line) 10.0% 100% 0% 0% 0% -\n"
                    " fill (no line) 9.0% 67% 0% 0% 33% Back-End\n"
                    " grid.c:14 fill 6.0% 100% 0% 0% 0% -\n");
    assert_contains(render(&result, (View){.by = BY_LINE, .rows = 1}, "csv"),
                    ",cycles,skipped,cpu,weight,fetch_latency,fetch_bandwidth,memory,core\n"
                    "src/grid.c,fill,15,15,simulated,source,0.0000,0.0000,0.0000,1.0000,back_end,,,"
                    "450,,toy,0.4500,0.0000,0.0000,0.8000,0.2000\n");
    result.functions.items[0].lines.count = 0;
    assert_contains(table_of(&result, (View){.by = BY_LINE}), "build the program with -g");
}

static void a_caller_can_be_ranked_with_its_callees(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_SIMULATED);
    View view = {.inclusive = true, .rows = 2};
    assert_contains(table_of(&result, view), "Bottleneck\n"
                                             " main 10.0% 100.0% 30% 10% 10% 50% Back-End\n"
                                             " fill 60.0% 20% 0% 0% 80% Back-End\n"
                                             " and 1 more, which --top 0 lists\n");
    assert_contains(render(&result, view, "csv"),
                    ",inclusive_cycles,detailed_instructions\nsrc/main.c,main,3,0,simulated,source,"
                    "1.0000,0.0000,0.0000,0.0000,,,0,100,,toy,0.1000,0.0000,0.0000,0.0000,0.0000,"
                    "0.3000,0.1000,0.1000,0.5000,900,1000,0\n");
    const json_t *functions =
        json_object_get(parse_json(render(&result, view, "json")), "functions");
    assert_int_equal(json_array_size(functions), 2);
    assert_string_equal(json_string_value(json_object_get(json_array_get(functions, 0), "name")),
                        "main");
    result.functions.items[2].inclusive = NULL;
    assert_contains(table_of(&result, view), "no inclusive figures");
}

static void the_notes_say_what_the_figures_rest_on(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_SIMULATED);
    assert_null(strstr(table_of(&result, (View){0}), "another CPU"));
    result.host = "Big Chip";
    assert_contains(table_of(&result, (View){0}), "ran on another CPU, Big Chip.\n");
    result.host_table = "big";
    result.cpu_note = "never checked";
    result.inside = "solve";
    warnings_add_ending(test_arena(), &result.warnings, 130, true);
    static const char *const notes[] = {
        "Simulated on a model of toy, not read from hardware counters.\n",
        "Caution about toy: never checked.\n",
        "Big Chip; `--cpu host` models it with big.\n",
        "inside solve",
        "900 instructions in 1000 cycles (IPC 0.90), scaled from a sample of 800.\n",
        "4 of the simulated instructions (0.5%) have no timings.\n",
        "\nWarning: The run was interrupted"};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        assert_contains(table_of(&result, (View){0}), notes[i]);
}

static void a_counted_run_has_samples_and_a_spread(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_COUNTED);
    const char *text = table_of(&result, (View){0});
    assert_contains(text, " Incl. Samples Spread Retiring");
    assert_contains(text, " fill 60.0% 46 1.2 20%");
    assert_contains(text, "Counted by the hardware of toy.\n");
    assert_contains(text, "9 runs, after dropping 1 of 10 as outliers.\nCycles vary by 2.5%");
    assert_null(strstr(text, "imulated"));
    assert_contains(render(&result, (View){0}, "csv"), ",46,0.0040,0.0010,0.0020,0.0120,0.0250\n");
}

static const View views[] = {{0}, {.by = BY_LINE}, {.inclusive = true}, {.level_2 = true}};

static void a_saved_run_looks_the_same_in_every_view(void **state)
{
    (void)state;
    static const char *const formats[] = {"text", "csv", "json"};
    static const Origin origins[] = {ORIGIN_SIMULATED, ORIGIN_COUNTED};
    for (size_t o = 0; o < COUNT_OF(origins); o++) {
        Result first = run_of(origins[o]), again;
        Error error;
        assert_ok(result_read(test_arena(), "", render(&first, (View){0}, "json"), &again, &error),
                  &error);
        for (size_t v = 0; v < COUNT_OF(views); v++)
            for (size_t f = 0; f < COUNT_OF(formats); f++)
                assert_string_equal(render(&again, views[v], formats[f]),
                                    render(&first, views[v], formats[f]));
    }
}

static void no_name_pushes_a_table_past_100_columns(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_COUNTED);
    result.host = arena_format(test_arena(), "%060d %060d", 1, 2);
    for (int length = 1; length < 120; length++) {
        result.functions.items[1].name = arena_format(test_arena(), "é%0*d", length, 0);
        for (size_t v = 0; v < COUNT_OF(views); v++) {
            char *rest = arena_string(test_arena(), render(&result, views[v], "text"));
            for (const char *line; (line = strsep(&rest, "\n"));)
                REQUIRE(text_width(line) <= 100, "%s", line);
        }
    }
}

static void functions_of_one_name_are_told_apart(void **state)
{
    (void)state;
    Result result = run_of(ORIGIN_SIMULATED);
    result.functions.items[1].name = "fill";
    assert_contains(table_of(&result, (View){0}), " fill (grid.c) 60.0%");
    assert_contains(table_of(&result, (View){0}), " fill (libc.so.6) 30.0%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bottleneck_names_a_column_in_view),
        cmocka_unit_test(lines_of_all_functions_are_ranked_together),
        cmocka_unit_test(a_caller_can_be_ranked_with_its_callees),
        cmocka_unit_test(the_notes_say_what_the_figures_rest_on),
        cmocka_unit_test(a_counted_run_has_samples_and_a_spread),
        cmocka_unit_test(a_saved_run_looks_the_same_in_every_view),
        cmocka_unit_test(no_name_pushes_a_table_past_100_columns),
        cmocka_unit_test(functions_of_one_name_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
