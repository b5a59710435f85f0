/* What the lenses say of an edit, with a saved run. */
#include "client.h"

#define WORK PROJECT_ROOT "/tests/carry/data/work.c"

enum { TALLY = 33, ROUNDS = 8, SHIFT = 38 }; /* its lines, from 0 */

static Client open_measured(const char *folder, const char *environment)
{
    need_tracer();
    shell_output(arena_format(test_arena(),
                              "mkdir %s && cd %s && cp " WORK
                              " . && cc -O2 -g work.c && %s perfcast measure "
                              "--backend simulated --save -- ./a.out && rm a.out",
                              folder, folder, environment));
    Client client =
        client_start(arena_format(test_arena(), "exec env %s perfcast lsp", environment), ABLE, "");
    client_open(&client, arena_format(test_arena(), "%s/work.c", folder), read_text(WORK));
    client_settle(&client);
    return client;
}

static void add_divisions(Client *client)
{
    client_edit(client, SHIFT, (int)strlen("        total = MIX(total, total "),
                (int)strlen(">> 9"), "/ divisor / divisor");
}

static void an_unsaved_edit_shows_its_effect_on_the_program(void **state)
{
    (void)state;
    Client client = open_measured("unsaved", "");
    assert_contains(client_lenses(&client), "% of the run");
    assert_lacks(client_lenses(&client), "carried");
    add_divisions(&client);
    client_settle(&client);
    assert_contains(client_lenses(&client), "% of the run, program about +");
    assert_contains(client_hover(&client, TALLY, 42), "the whole program is slower, about +");
    client_edit(&client, ROUNDS, 0, 0, "oops ");
    assert_lacks(client_lenses(&client), "carried");
    client_settle(&client);
    assert_lacks(client_lenses(&client), "carried");
    client_stop(&client);
}

static void the_run_is_still_carried_once_the_edit_is_saved(void **state)
{
    (void)state;
    Client client =
        open_measured("saved", arena_format(test_arena(), "PERFCAST_CACHE_MB=64 XDG_CACHE_HOME=%s",
                                            scratch_path("cache")));
    shell_output("sed -i 's|>> 9|/ divisor / divisor|' saved/work.c");
    add_divisions(&client);
    client_settle(&client);
    assert_contains(client_lenses(&client), "program about +");
    client_stop(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unsaved_edit_shows_its_effect_on_the_program),
        cmocka_unit_test(the_run_is_still_carried_once_the_edit_is_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
