/* A header is read and compiled through a file that includes it. */
#include "client.h"

#define HEADER "int early;\n#ifdef GRID_CODE\n" GRID "#endif\n"

static void a_header_has_its_includers_macros_and_machine_code(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("grid.h", HEADER);
    scratch_file("a.c", "#include \"grid.h\"\nint a(void) { return 1; }\n");
    scratch_file("b.c", "#include \"grid.h\"\n#define GRID_CODE\n#include \"grid.h\"\n"
                        "#undef GRID_CODE\n");
    Client client = client_start("exec perfcast lsp", ABLE, "'delay': 0");
    client_open(&client, "grid.h", HEADER);
    client_settle(&client);
    const json_t *finding = json_array_get(client_diagnostics(&client), 0);
    assert_string_equal(text_at(finding, "code"), "column-order");
    assert_int_equal(json_integer_value(json_at(finding, "range.start.line")), 7);
    assert_contains(client_lenses(&client), "3: Back-End Bound (predicted): ");

    client_edit(&client, 9, 26, 1, "3");
    client_settle(&client);
    assert_contains(client_lenses(&client), "3: Back-End Bound (predicted): ");
    assert_contains(client_hover(&client, 9, 5), "compiled once it is saved");
    client_stop(&client);
}

static void a_header_that_nothing_includes_is_read_alone(void **state)
{
    (void)state;
    scratch_file("alone.h", GRID);
    Client client = client_start("exec perfcast lsp", ABLE, "'delay': 0");
    client_open(&client, "alone.h", GRID);
    client_settle(&client);
    assert_contains(client_lenses(&client), "1: Back-End Bound (predicted from source): ");
    assert_contains(client_hover(&client, 1, 6), "no file is known");
    client_stop(&client);
}

static void a_search_that_is_cut_short_says_so(void **state)
{
    (void)state;
    scratch_file("many/far.h", GRID);
    run_shell("cd many && for i in $(seq 13); do echo 'int x;' > $i.c; done");
    Client client = client_start("exec perfcast lsp", ABLE, "'delay': 0");
    client_open(&client, "many/far.h", GRID);
    assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                    "far.h is read alone, since none of the first 12");
    client_stop(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_has_its_includers_macros_and_machine_code),
        cmocka_unit_test(a_header_that_nothing_includes_is_read_alone),
        cmocka_unit_test(a_search_that_is_cut_short_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
