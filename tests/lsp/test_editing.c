/* What the server says from source alone, as the text and the settings change. */
#include "client.h"

#include "base/random.h"
#include "lsp/wording.h"
#include "records/json.h"

#include <stdlib.h>

#define SERVER "exec perfcast lsp --source-only"
#define TWO_WAYS                                                                                   \
    "#ifdef FAST\nint fast(void) { return 1; }\n#else\nint slow(void) { return 2; }\n#endif\n"

static void a_lens_and_a_hover_agree_with_predict(void **state)
{
    (void)state;
    scratch_file("grid.c", GRID);
    const json_t *function = json_array_get(
        json_at(
            parse_json(
                run_shell("perfcast predict grid.c --source-only --sort file --format json").out),
            "functions"),
        0);
    Shares shares;
    int percents[SHARE_COUNT];
    assert_true(json_read_shares(json_at(function, "shares"), &shares));
    shares_round(&shares, 100, percents);

    Client client = client_start(SERVER, ABLE, "");
    client_open(&client, "grid.c", GRID);
    assert_contains(client_lenses(&client),
                    arena_format(test_arena(),
                                 "1: Back-End Bound (predicted from source): %d%% Retiring, %d%% "
                                 "Front-End, %d%% Bad Spec, %d%% Back-End\n7: ",
                                 percents[0], percents[1], percents[2], percents[3]));
    const char *hover = client_hover(&client, 1, 6);
    assert_contains(hover, "```text\nRetiring  ");
    assert_contains(hover, "Predicted from source for -O2 on skylake-server");
    assert_contains(hover, "80% intervals");
    assert_contains(hover, "6 | grid[r][c] = r + c;");
    assert_string_equal(client_hover(&client, 1, 2), "");
    assert_string_equal(client_hover(&client, 900, 2), "");
    assert_contains(text_at(json_array_get(client_actions(&client, 4, ""), 0), "title"),
                    "perfcast: Back-End Bound (predicted from source)");
    assert_int_equal(json_array_size(client_actions(&client, 4, "'only': ['quickfix']")), 0);
    assert_int_equal(json_array_size(client_actions(&client, 4, "'only': ['source']")), 2);
    client_result(&client, client_begin(&client, "workspace/executeCommand",
                                        "{'command': '" COMMAND_SHOW "', 'arguments': ['%s', 4]}",
                                        client.uri));
    assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                    "fill: Back-End Bound");
    assert_fault(client_answer(&client, client_command(&client, COMMAND_FLAGS)),
                 RPC_REQUEST_FAILED);
    client_stop(&client);

    client = client_start(SERVER, "", "");
    client_open(&client, "grid.c", GRID);
    assert_lacks(client_hover(&client, 1, 6), "```");
    assert_string_equal(text_at(json_array_get(client_actions(&client, 4, ""), 0), "command"),
                        COMMAND_SHOW);
    client_stop(&client);
}

static void positions_are_utf16_unless_utf8_is_offered(void **state)
{
    (void)state;
    for (int bytes = 0; bytes <= 1; bytes++) {
        Client client = client_start(
            SERVER, bytes ? "'general': {'positionEncodings': ['utf-16', 'utf-8']}" : "", "");
        assert_string_equal(text_at(client.offer, "positionEncoding"), bytes ? "utf-8" : "utf-16");
        client_open(&client, "wide.c",
                    "\r\r\n\n/* \xc3\xa9\xf0\x9f\x98\x80 */ int f(void) { return 1; }");
        int name = bytes ? 17 : 14;
        assert_string_equal(client_hover(&client, 3, name - 1), "");
        client_edit(&client, 3, name, 1, "renamed");
        assert_contains(client_hover(&client, 3, name), "`renamed`");
        assert_string_equal(client_hover(&client, 3, name + 8), "");
        client_stop(&client);
    }
}

static json_t *hints_of(Client *client)
{
    return client_result(
        client, client_begin(client, "textDocument/inlayHint",
                             "{'textDocument': {'uri': '%s'}, 'range': {'start': {'line': 0, "
                             "'character': 0}, 'end': {'line': 5, 'character': 0}}}",
                             client->uri));
}

static void hints_are_short_and_only_on_request(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "'inlayHints': true");
    assert_true(json_is_true(json_at(client.offer, "inlayHintProvider")));
    client_stop(&client);

    client =
        client_start(SERVER, "'textDocument': {'inlayHint': {'dynamicRegistration': true}}", "");
    assert_null(json_at(client.offer, "inlayHintProvider"));
    client_open(&client, "grid.c", GRID);
    assert_int_equal(json_array_size(hints_of(&client)), 0);
    assert_null(client_latest(&client, "client/registerCapability"));
    client_tell(&client, "workspace/didChangeConfiguration",
                "{'settings': {'perfcast': {'inlayHints': true}}}");
    assert_int_equal(json_array_size(hints_of(&client)), 1);
    assert_contains(text_at(json_array_get(hints_of(&client), 0), "label"), "predicted R");
    assert_non_null(client_latest(&client, "client/registerCapability"));
    client_tell(&client, "workspace/didChangeConfiguration", "{'settings': {}}");
    assert_non_null(client_await(&client, "client/unregisterCapability"));
    client_stop(&client);

    Measured widest = {ORIGIN_SIMULATED, "", {{0.2, 0.4, 0.2, 0.2}}};
    FunctionInfo info = {{.measured = &widest}};
    assert_in_range(strlen(wording_hint(test_arena(), &(Document){0}, &info)), 40, LONGEST_HINT);
}

static void settings_are_followed_and_checked(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "'workspace': {'configuration': true}",
                                 "'perfcast': {'compilerArguments': ['-DFAST']}");
    client_await(&client, "workspace/configuration");
    client_open(&client, "ways.c", TWO_WAYS);
    assert_contains(client_hover(&client, 3, 5), "`slow` has no forecast: in an inactive branch");
    client_frame(&client, "{\"id\": 1, \"result\": [{\"level\": \"O0\", \"delay\": \"soon\", "
                          "\"model\": \"[a](b)\", \"path\": 1}]}");
    assert_contains(client_lenses(&client), "1: ");
    assert_contains(client_lenses(&client), "from source, -O0)");
    assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                    "perfcast.delay must be milliseconds");
    assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                    "[a] (b): cannot open");
    client_tell(&client, "workspace/didChangeConfiguration",
                "{'settings': {'perfcast': {'codeLens': false}}}");
    assert_string_equal(client_lenses(&client), "");
    client_stop(&client);
}

static void await_lens(Client *client, const char *part)
{
    while (!strstr(client_lenses(client), part))
        client_await(client, "workspace/codeLens/refresh");
}

static void changes_on_disk_are_noticed(void **state)
{
    (void)state;
    Client client = client_start(SERVER, ABLE, "");
    const char *text = "#include \"config.h\"\n" TWO_WAYS;
    scratch_file("disk/src/ways.c", text);
    scratch_file("disk/src/config.h", "\n");
    client_open(&client, "disk/src/ways.c", text);
    assert_contains(client_lenses(&client), "4: ");
    scratch_file(
        "disk/build/compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"../src/ways.c\", \"command\": \"cc -DFAST\"}]");
    await_lens(&client, "2: ");
    assert_contains(client_hover(&client, 2, 5), "The build does not optimize this file");
    scratch_file("disk/src/config.h", "#undef FAST\n");
    await_lens(&client, "4: ");
    scratch_file("disk/build/compile_commands.json", "[{");
    await_lens(&client, "from source)");
    assert_contains(text_at(client_latest(&client, "window/showMessage"), "message"),
                    "going on without compile commands");
    assert_int_equal(run_shell("mkfifo disk/compile_commands.json").status, 0);
    client_settle(&client);
    assert_contains(text_at(client_latest(&client, "window/showMessage"), "message"),
                    "not a regular file");
    client_stop(&client);
}

static void a_save_finds_response_files_and_new_files(void **state)
{
    (void)state;
    scratch_file("late/compile_commands.json",
                 "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc\"},"
                 "{\"directory\": \".\", \"file\": \"b.c\", \"command\": \"cc @b.rsp\"}]");
    scratch_file("late/a.c", TWO_WAYS);
    scratch_file("late/b.rsp", "-DFAST");
    Client client = client_start(SERVER, "", "");
    client_open(&client, "late/a.c", TWO_WAYS);
    scratch_file("late/b.c", TWO_WAYS);
    client_open(&client, "late/b.c", TWO_WAYS);
    assert_contains(client_lenses(&client), "1: ");
    scratch_file("late/b.rsp", "-O2");
    client_tell(&client, "textDocument/didSave", "{'textDocument': {'uri': '%s'}}", client.uri);
    assert_contains(client_lenses(&client), "3: ");
    client_stop(&client);
}

static void far_lenses_wait_until_they_are_resolved(void **state)
{
    (void)state;
    Buffer text = {0};
    for (int i = 0; i < 3; i++) {
        buffer_format(&text, "int f%d(void) {", i);
        for (int line = 0; line < 300; line++)
            buffer_put_char(&text, '\n');
        buffer_put(&text, "return 1; }\n");
    }
    Client client = client_start(SERVER, "", "");
    client_open(&client, "far.c", text.bytes);
    buffer_free(&text);
    const json_t *far = json_array_get(
        client_result(&client, client_begin(&client, "textDocument/codeLens",
                                            "{'textDocument': {'uri': '%s'}}", client.uri)),
        2);
    assert_null(json_at(far, "command"));
    assert_contains(client_lenses(&client), "602: ");
    client_edit(&client, 603, 0, 0, "f0();");
    int id = client_begin(&client, "codeLens/resolve", "%s", json_string_in(test_arena(), far));
    assert_fault(client_answer(&client, id), RPC_CONTENT_MODIFIED);
    client_stop(&client);
}

static const char *all_answers(Client *client, const Buffer *text)
{
    const char *lenses = client_lenses(client), *answers = lenses;
    for (const char *at = lenses; *at; at = strchr(at, '\n') + 1) {
        int line = (int)strtol(at, NULL, 10);
        const char *start = text->bytes;
        for (int i = 0; i < line; i++)
            start = strchr(start, '\n') + 1;
        answers = arena_format(test_arena(), "%s%s", answers,
                               client_hover(client, line, (int)strcspn(start, "(\n")));
    }
    return answers;
}

/* Returns what was there. */
static const char *edit_both(Client *client, Buffer *text, size_t start, size_t length,
                             const char *new)
{
    int line = 0, character = 0;
    for (size_t i = 0; i < start; i++) {
        line += text->bytes[i] == '\n';
        character = text->bytes[i] == '\n' ? 0 : character + 1;
    }
    client_edit(client, line, character, (int)length, new);
    const char *old = arena_copy(test_arena(), text->bytes + start, length);
    Buffer edited = {0};
    buffer_format(&edited, "%.*s%s%s", (int)start, text->bytes, new, text->bytes + start + length);
    buffer_free(text);
    *text = edited;
    return old;
}

/* The scraps change what other functions mean, too. bench/editor makes 10,000 in a large file. */
static void random_edits_give_the_answers_of_a_fresh_text(void **state)
{
    (void)state;
    static const char *const scraps[] = {"{",
                                         "}",
                                         "(",
                                         ";",
                                         "/*",
                                         "*/",
                                         "\"",
                                         " ",
                                         "x",
                                         "",
                                         "* row",
                                         "typedef int row;",
                                         "\n",
                                         "\n#define total\n",
                                         "\n#define low if (1)\n",
                                         "\n#undef COUNT\n",
                                         "\\\n"};
    enum { ROUNDS = 12, EDITS = 40, SEED = 8 };
    print_message("seed %d\n", SEED);
    Random random = {SEED};
    Client client = client_start(SERVER, ABLE, ""), fresh = client_start(SERVER, ABLE, "");
    Buffer text = {0};
    buffer_put(&text, read_text(PROJECT_ROOT "/examples/demo.c"));
    client_open(&client, "random.c", text.bytes);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < EDITS; i++) {
            size_t start = random_below(&random, text.size),
                   room = strcspn(text.bytes + start, "\n");
            const char *new = scraps[random_below(&random, COUNT_OF(scraps))];
            const char *old =
                edit_both(&client, &text, start, random_below(&random, room < 4 ? 1 : 4), new);
            client_lenses(&client);
            if (!strchr(new, '\n') && (i % 8 != 0 || *new == '/'))
                edit_both(&client, &text, start, strlen(new), old);
        }
        client_open(&fresh, arena_format(test_arena(), "fresh%d.c", round), text.bytes);
        assert_contains(client_lenses(&fresh), "predicted");
        assert_string_equal(all_answers(&client, &text), all_answers(&fresh, &text));
    }
    buffer_free(&text);
    client_stop(&client);
    client_stop(&fresh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lens_and_a_hover_agree_with_predict),
        cmocka_unit_test(positions_are_utf16_unless_utf8_is_offered),
        cmocka_unit_test(hints_are_short_and_only_on_request),
        cmocka_unit_test(settings_are_followed_and_checked),
        cmocka_unit_test(changes_on_disk_are_noticed),
        cmocka_unit_test(a_save_finds_response_files_and_new_files),
        cmocka_unit_test(far_lenses_wait_until_they_are_resolved),
        cmocka_unit_test(random_edits_give_the_answers_of_a_fresh_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
