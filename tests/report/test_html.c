/* The HTML report. The tests in browser/ use it in headless Chromium. */
#include "support/support.h"

#define BROWSER PROJECT_ROOT "/tests/report/browser"

static void the_pages_work_by_mouse_and_by_keyboard(void **state)
{
    (void)state;
    need_tracer();
    if (run_shell("command -v chromium && test -d '" BROWSER "/node_modules'").status != 0)
        skip_for("chromium", "this test needs `scripts/setup --browser`, and `npm ci` in " BROWSER);
    Run run = run_shell("node --test-reporter=spec '" BROWSER "/all.js'");
    REQUIRE(run.status == 0, "%s%s", run.out, run.err);
}

static void a_saved_result_cannot_put_any_file_in_a_page(void **state)
{
    (void)state;
    scratch_file("code.c", "int zero(void) { return 0; } // password\n");
    shell_output(
        "cp code.c secret && perfcast predict code.c --source-only -o code.json && "
        "sed 's/code\\.c/secret/' code.json >secret.json && "
        "perfcast show code.json -o code.html && perfcast show secret.json -o secret.html");
    assert_contains(read_text(scratch_path("code.html")), "// password");
    assert_int_equal(run_shell("grep -q password secret.html").status, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pages_work_by_mouse_and_by_keyboard),
        cmocka_unit_test(a_saved_result_cannot_put_any_file_in_a_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
