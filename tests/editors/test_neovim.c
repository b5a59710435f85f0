/* The server under headless Neovim, through the set-up in editors/. The steps are in neovim.lua. */
#include "support/support.h"

#include <stdio.h>

static void test_a_session_in_neovim(void **state)
{
    (void)state;
    need_x86_64();
    if (run_shell("command -v nvim").status != 0)
        skip_for("neovim", "this test needs Neovim, which `scripts/setup --neovim` installs");
    scratch_file("my project/grid.c", read_text(PROJECT_ROOT "/tests/editors/data/grid.c"));
    Run run = run_shell("unset XDG_CACHE_HOME XDG_STATE_HOME; HOME=$PWD ROOT='%s' nvim --clean "
                        "--headless -c 'lua dofile(vim.env.ROOT .. \"/tests/editors/neovim.lua\")' "
                        "-c cquit </dev/null",
                        PROJECT_ROOT);
    printf("%s%s", run.out, run.err); /* cmocka would cut the screen of a failed step short */
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "all steps passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_session_in_neovim)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
