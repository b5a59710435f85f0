/* What the editor says of a build that is not compiled as it stands. */
#include "client.h"

static Client open_with(const char *command, const char *text)
{
    need_x86_64();
    scratch_file("grid.c", text);
    scratch_file("compile_commands.json",
                 arena_format(test_arena(),
                              "[{\"directory\": \".\", \"file\": \"grid.c\", \"command\": \"%s\"}]",
                              command));
    Client client = client_start("CC=gcc exec perfcast lsp", ABLE, "'delay': 0");
    client_open(&client, "grid.c", text);
    client_settle(&client);
    return client;
}

static int times_shown(const Client *client, const char *part)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(client->heard); i++) {
        const char *text =
            json_string_value(json_at(json_array_get(client->heard, i), "params.message"));
        count += text && strstr(text, part);
    }
    return count;
}

static void dropped_flags_are_named_once(void **state)
{
    (void)state;
    Client client = open_with("cc -O2 -flto -fno-slp-vectorize", GRID);
    client_edit(&client, 0, 0, 0, "\n");
    client_tell(&client, "workspace/didChangeConfiguration",
                "{'settings': {'perfcast': {'delay': 1}}}");
    client_settle(&client);
    assert_int_equal(json_array_size(client_diagnostics(&client)), 1);
    assert_int_equal(times_shown(&client, "without -flto"), 1);
    assert_int_equal(times_shown(&client, "does not accept -fno-slp-vectorize"), 1);
    client_stop(&client);
}

static void a_cross_build_has_no_findings(void **state)
{
    (void)state;
    Client client = open_with("aarch64-linux-gnu-gcc -O2", GRID);
    assert_int_equal(times_shown(&client, "another CPU: AArch64"), 1);
    assert_contains(client_hover(&client, 1, 6), "another CPU: AArch64");
    assert_contains(client_lenses(&client), "predicted from source");
    assert_lacks(client_lenses(&client), "finding");
    client_stop(&client);
}

static void a_runaway_compiler_leaves_the_source_forecast(void **state)
{
    (void)state;
    Client client = open_with("cc -O2", "#include \"/dev/zero\"\n" GRID);
    assert_contains(client_hover(&client, 2, 6), "out of memory in preprocessing");
    assert_contains(client_lenses(&client), "predicted from source");
    client_stop(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dropped_flags_are_named_once),
        cmocka_unit_test(a_cross_build_has_no_findings),
        cmocka_unit_test(a_runaway_compiler_leaves_the_source_forecast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
