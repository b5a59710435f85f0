#include "report/report.h"
#include "support/support.h"

#include <string.h>

static Result forecast_of(const char *file)
{
    Result result = {"toy", "O2"};
    LIST_PUSH(test_arena(), &result.functions,
              (FunctionResult){
                  file, "fill", 12, 18, .shares = {{0.18, 0.02, 0.07, 0.73}}, .error = 0.08,
                  .confidence = {
                      {0.05, 0, 0.01, 0.4}, {0.5, 0.1, 0.2, 1}, SHARE_BACK_END, 0.9, true, 0.5}});
    LIST_PUSH(test_arena(), &result.skipped, (Skipped){file, "old", "inactive, so unread", 30});
    return result;
}

static const char *render(Result result, const char *format, bool colour)
{
    Buffer out = {0};
    report_result(&out, &result, format, colour);
    const char *text = arena_string(test_arena(), buffer_text(&out));
    buffer_free(&out);
    return text;
}

static void the_table_has_shares_a_bar_the_bottleneck_and_the_origin(void **state)
{
    (void)state;
    const char *text = render(forecast_of("grid.c"), "text", false);
    assert_contains(text, "grid.c\nFunction  Retiring    Front-End   Bad Spec    Back-End ");
    assert_contains(text, "\nfill      18% 5-50     2% 0-10     7% 1-20    73% 40-100  ==SBBBBBBB"
                          "  Back-End         12\n");
    assert_contains(text, "Predicted from source for -O2 on toy");
    assert_contains(text, "80% intervals, against simulated runs");
    assert_null(strstr(text, "measure"));
    assert_contains(text, "grid.c:30: old: inactive, so unread\n");
    assert_null(strchr(text, '\033'));
    assert_contains(render(forecast_of("grid.c"), "text", true), "\033[32m██\033[34m\033[33m█");
}

static void an_unsure_forecast_names_no_bottleneck(void **state)
{
    (void)state;
    Result result = forecast_of("grid.c");
    result.functions.items[0].confidence.is_sure = false;
    const char *text = render(result, "text", false);
    assert_contains(text, "BBB  depends on data");
    assert_contains(text, "`perfcast measure` will tell");
    assert_contains(render(result, "json", false), "\"bottleneck\": null");
    assert_contains(render(result, "csv", false), "0.7300,,0.0800");
}

static void a_run_is_called_simulated(void **state)
{
    (void)state;
    Result result = forecast_of("grid.c");
    result.functions.items[0].origin = ORIGIN_SIMULATED;
    result.functions.items[0].cycles = 250;
    result.total = &(RunTotal){{{1, 0, 0, 0}}, .instructions = 900, .cycles = 1000};
    const char *text = render(result, "text", false);
    assert_contains(text, "  fill      25.0%");
    assert_contains(text, "Simulated on a model of toy");
    assert_contains(render(result, "csv", false), ",simulated,");
}

static void json_has_the_fields_of_the_contract(void **state)
{
    (void)state;
    const json_t *expected = parse_json(
        "{\"schema\": 1, \"cpu\": \"toy\", \"level\": \"O2\", \"functions\": [{\"file\": \"é.c\","
        " \"name\": \"fill\", \"line\": 12, \"end_line\": 18, \"origin\": \"predicted\","
        " \"basis\": \"source\", \"shares\": {\"retiring\": 0.18, \"front_end\": 0.02,"
        " \"bad_speculation\": 0.07, \"back_end\": 0.73}, \"bottleneck\": \"back_end\","
        " \"interval\": {\"retiring\": [0.05, 0.5], \"front_end\": [0.0, 0.1],"
        " \"bad_speculation\": [0.01, 0.2], \"back_end\": [0.4, 1.0]},"
        " \"depends_on_data\": false, \"leaning\": \"back_end\", \"chance\": 0.9, \"cost\": 0.5,"
        " \"error\": 0.08, \"lines\": [], \"findings\": []}], \"skipped\": [{\"file\": \"é.c\","
        " \"name\": \"old\", \"line\": 30, \"reason\": \"inactive, so unread\"}]}");
    const char *text = render(forecast_of("é.c"), "json", true);
    REQUIRE(json_equal(parse_json(text), expected), "%s", text);
}

static void csv_has_a_row_for_every_function(void **state)
{
    (void)state;
    assert_string_equal(render(forecast_of("grid.c"), "csv", true),
                        "file,name,line,end_line,origin,basis,retiring,front_end,bad_speculation,"
                        "back_end,bottleneck,error,instructions,cycles,skipped,low_retiring,low_"
                        "front_end,low_bad_speculation,low_back_end,high_retiring,high_front_end,"
                        "high_bad_speculation,high_back_end,depends_on_data,leaning,chance,cost\n"
                        "grid.c,fill,12,18,predicted,source,0.1800,0.0200,0.0700,0.7300,back_end,"
                        "0.0800,,,,0.0500,0.0000,0.0100,0.4000,0.5000,0.1000,0.2000,1.0000,false,"
                        "back_end,0.9000,0.5000\n"
                        "grid.c,old,30,,,,,,,,,,,,\"inactive, so unread\",,,,,,,,,,,,\n");
}

static void a_file_name_stays_text(void **state)
{
    (void)state;
    Result result = forecast_of("=SUM(1,\"2\")\033[2J.c");
    assert_contains(render(result, "csv", false), "\n\"'=SUM(1,\"\"2\"\")");
    assert_contains(render(result, "csv", false), ")\\x1B[2J.c");
    assert_null(strchr(render(result, "text", false), '\033'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_has_shares_a_bar_the_bottleneck_and_the_origin),
        cmocka_unit_test(an_unsure_forecast_names_no_bottleneck),
        cmocka_unit_test(a_run_is_called_simulated),
        cmocka_unit_test(json_has_the_fields_of_the_contract),
        cmocka_unit_test(csv_has_a_row_for_every_function),
        cmocka_unit_test(a_file_name_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
