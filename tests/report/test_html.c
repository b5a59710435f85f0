/* The HTML report, in headless Chromium. */
#include "base/buffer.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

/* What data/drive.js saw in page.html, where it filtered by `filter`. */
static const json_t *drive(const char *filter, const char *options)
{
    const char *page = read_text(scratch_path("page.html"));
    scratch_file("driven.html",
                 arena_format(test_arena(), "%s<script>%s</script>", page,
                              read_text(PROJECT_ROOT "/tests/report/data/drive.js")));
    Run run = run_shell("chromium --headless --no-sandbox --disable-gpu "
                        "--disable-background-networking --user-data-dir=profile "
                        "--window-size=1400,900 %s --dump-dom \"file://$PWD/driven.html#%s\"",
                        options, filter);
    const char *seen = strstr(run.out, "<pre id=\"seen\">");
    REQUIRE(seen, "the page's script failed: %s", run.err);
    char *text = arena_string(test_arena(), seen), *end = text;
    for (const char *at = strchr(seen, '>') + 1; *at != '<'; at += *at == '%' ? 3 : 1)
        *end++ = *at == '%' ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at;
    *end = '\0';
    return parse_json(text);
}

static const char *text_of(const json_t *seen, const char *key)
{
    return json_string_value(json_object_get(seen, key));
}

static json_int_t number_of(const json_t *seen, const char *key)
{
    return json_integer_value(json_object_get(seen, key));
}

static void test_an_explanation_keeps_text_as_text(void **state)
{
    (void)state;
    need_x86_64();
    need_browser();
    scratch_file("<img src=x>.c",
                 "int zero(void) { return 0; }\n"
                 "float sum(const float *a, int n)\n{\n    float s = 0;\n"
                 "    /* </script><script>window.injected = 1</script><img src=x><!-- @DATA@ */\n"
                 "    for (int i = 0; i < n; i++)\n        s += a[i];\n    return s;\n}\n");
    assert_int_equal(run_shell("perfcast explain '<img src=x>.c' -o page.html").status, 0);
    const json_t *seen = drive("reduction", "");
    assert_string_equal(text_of(seen, "first"), "sum <img src=x>.c");
    assert_string_equal(text_of(seen, "last"), "zero <img src=x>.c");
    assert_contains(text_of(seen, "source"), "</script><script>window.injected = 1</script>");
    assert_contains(text_of(seen, "findings"), "reduction-chain Back-End, line 7");
    assert_string_equal(text_of(seen, "filtered"), "1 of 2");
    assert_string_equal(text_of(seen, "chosen"), "sum");
    assert_int_equal(number_of(seen, "edges"), 5);
    assert_int_equal(number_of(seen, "injected"), 0);
    assert_string_not_equal(text_of(seen, "paper"),
                            text_of(drive("", "--blink-settings=preferredColorScheme=0"), "paper"));
}

static void test_only_the_rows_in_view_exist(void **state)
{
    (void)state;
    need_browser();
    scratch_file("secret", "f00000 password\n");
    Buffer text = {0};
    buffer_put(
        &text,
        "{\"schema\": 1, \"cpu\": \"x\", \"level\": \"O2\", \"skipped\": [], \"functions\": [");
    for (int i = 0; i < 20000; i++)
        buffer_format(
            &text,
            "%s{\"file\": \"secret\", \"name\": \"f%05d\", \"line\": 1, \"end_line\": 1, "
            "\"origin\": \"predicted\", "
            "\"basis\": \"source\", \"error\": 0.1, \"lines\": [], \"shares\": "
            "{\"retiring\": 1, \"front_end\": 0, "
            "\"bad_speculation\": 0, \"back_end\": 0}, \"interval\": {\"retiring\": [0, 1], "
            "\"front_end\": [0, 0], \"bad_speculation\": [0, 0], \"back_end\": [0, 0]}, "
            "\"leaning\": null, \"chance\": 1, \"cost\": 0}",
            i ? "," : "", i);
    buffer_put(&text, "]}");
    scratch_file("many.json", buffer_text(&text));
    buffer_free(&text);
    assert_int_equal(
        run_shell("perfcast show many.json -o page.html && ! grep -q password page.html").status,
        0);
    const json_t *seen = drive("f1234", "");
    assert_string_equal(text_of(seen, "count"), "20000 of 20000");
    assert_in_range(number_of(seen, "rows"), 20, 80);
    assert_string_equal(text_of(seen, "last"), "f19999 secret");
    assert_string_equal(text_of(seen, "bottom"), "f00000 secret");
    assert_string_equal(text_of(seen, "filtered"), "10 of 20000");
}

#define SHARES(retiring, back_end)                                                                 \
    "\"shares\": {\"retiring\": " #retiring ", \"front_end\": 0, \"bad_speculation\": 0, "         \
    "\"back_end\": " #back_end "}, \"instructions\": 9999"

static void test_a_run_shows_its_command_its_warnings_and_the_chosen_view(void **state)
{
    (void)state;
    need_browser();
    scratch_file(
        "run.json",
        "{\"schema\": 1, \"cpu\": \"x\", \"skipped\": [], \"command\": [\"./app\", \"<img "
        "src=x>\"],"
        "\"warnings\": [{\"kind\": \"crash\", \"message\": \"It crashed <img src=x>.\"}],"
        "\"total\": {\"origin\": \"simulated\", " SHARES(
            0.3, 0.7) ", \"cycles\": 1000,"
                      "\"detailed_instructions\": 9999, \"unknown_instructions\": 0, "
                      "\"exit_status\": 139},"
                      "\"functions\": [{\"file\": \"a.c\", \"name\": \"main\", \"line\": 1, "
                      "\"end_line\": 0,"
                      "\"origin\": \"simulated\", \"basis\": \"compiled\", \"object\": \"app\", "
                      "\"lines\": []," SHARES(
                          1, 0) ", \"cycles\": 100, \"detailed_instructions\": 9999,"
                                "\"inclusive\": {" SHARES(0.3, 0.7) ", \"cycles\": 900}}]}");
    assert_int_equal(run_shell("perfcast show run.json --sort inclusive -o page.html").status, 0);
    const json_t *seen = drive("", "");
    assert_string_equal(text_of(seen, "command"), "$ ./app '<img src=x>'");
    assert_string_equal(text_of(seen, "warnings"), "Warning: It crashed <img src=x>.");
    assert_contains(text_of(seen, "headings"), "Bottleneck|Inclusive");
    assert_string_equal(json_string_value(json_array_get(json_object_get(seen, "table"), 0)),
                        "main a.c|10.0%|30%|0%|0%|70%||90.0%");
    assert_int_equal(number_of(seen, "injected"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_explanation_keeps_text_as_text),
        cmocka_unit_test(test_only_the_rows_in_view_exist),
        cmocka_unit_test(test_a_run_shows_its_command_its_warnings_and_the_chosen_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
