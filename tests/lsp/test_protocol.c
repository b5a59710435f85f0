/* The server stays up, whatever it is sent. */
#include "client.h"

#include "base/files/uri.h"

#define SERVER "exec perfcast lsp --source-only"

static void assert_alive(Client *client)
{
    client_open(client, "alive.c", GRID);
    assert_contains(client_lenses(client), "7: ");
}

static void it_keeps_to_the_life_cycle(void **state)
{
    (void)state;
    Client client = client_spawn(SERVER " --stdio");
    assert_fault(client_answer(&client, client_begin(&client, "shutdown", "null")),
                 RPC_SERVER_NOT_INITIALIZED);
    assert_fault(client_answer(&client, client_begin(&client, "initialize", "3")),
                 RPC_INVALID_PARAMS);
    client_result(&client, client_begin(&client, "initialize", "{}"));
    assert_fault(client_answer(&client, client_begin(&client, "initialize", "{}")),
                 RPC_INVALID_REQUEST);
    assert_alive(&client);
    client_result(&client, client_begin(&client, "shutdown", "null"));
    assert_fault(client_answer(&client, client_command(&client, COMMAND_SHOW)),
                 RPC_INVALID_REQUEST);
    client_tell(&client, "exit", "null");
    assert_int_equal(client_wait(&client), 0);

    client = client_start(SERVER, "", "");
    client_tell(&client, "exit", "null");
    assert_int_equal(client_wait(&client), 1);
    assert_int_equal(run_shell("perfcast lsp </dev/null").status, 1);
    assert_refused(run_shell("perfcast lsp -o x </dev/null"), "-o has no use");
}

static void malformed_messages_get_errors(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "");
    static const char *const frames[] = {
        "Content-Length: 5\r\n\r\n{\"a\":", "Content-Length: 0\r\n\r\n",
        "Content-Length: -4\r\n\r\n{}", "Hello: there\r\n\r\n{}"};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        client_write(&client, frames[i], strlen(frames[i]));
        assert_fault(client_answer(&client, 0), RPC_PARSE_ERROR);
        assert_alive(&client);
    }
    static const char *const bodies[] = {"[]", "7", "{}", "{\"method\": 3}",
                                         "{\"id\": [], \"method\": \"shutdown\"}"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        client_frame(&client, bodies[i]);
        assert_fault(client_answer(&client, 0), RPC_INVALID_REQUEST);
    }
    client_tell(&client, "$/unknown", "{}");
    client_tell(&client, "textDocument/didChange", "{'textDocument': {'uri': 'file:///no.c'}}");
    assert_fault(client_answer(&client, client_begin(&client, "no/such", "{}")),
                 RPC_METHOD_NOT_FOUND);
    assert_contains(text_at(client_latest(&client, "window/logMessage"), "message"), "is not open");
    static const char *const methods[] = {"textDocument/hover", "textDocument/codeAction",
                                          "textDocument/inlayHint", "codeLens/resolve",
                                          "workspace/executeCommand"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        assert_fault(client_answer(&client, client_begin(&client, methods[i], "[]")),
                     RPC_INVALID_PARAMS);
        int id = client_begin(&client, methods[i], "{'textDocument': {'uri': '%s'}}", client.uri);
        assert_fault(client_answer(&client, id), RPC_INVALID_PARAMS);
    }
    client_stop(&client);
}

static void a_message_may_come_in_pieces_with_other_headers(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "");
    const char *message = "\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n"
                          "content-length:26\r\n\r\n{\"id\":77,\"method\":\"other\"}";
    for (; *message; message++)
        client_write(&client, message, 1);
    assert_fault(client_answer(&client, 77), RPC_METHOD_NOT_FOUND);
    client_stop(&client);
}

static void send_padded(Client *client, const char *start, size_t size)
{
    Arena arena = {0};
    client_frame(client, arena_format(&arena, "%-*s", (int)size, start));
    arena_free(&arena);
}

static void both_sides_of_the_limits(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "");
    send_padded(&client, "{\"id\": 77, \"method\": \"other\"}", LARGEST_MESSAGE + 1);
    assert_contains(text_at(client_answer(&client, 0), "error.message"), "over 64 MB");
    send_padded(&client, "{\"id\": 78, \"method\": \"other\"}", LARGEST_MESSAGE);
    assert_fault(client_answer(&client, 78), RPC_METHOD_NOT_FOUND);

    client_open(&client, "huge.c", arena_format(test_arena(), "%-*s", LARGEST_DOCUMENT, GRID));
    assert_contains(client_lenses(&client), "7: ");
    client_edit(&client, 0, 0, 0, " ");
    assert_string_equal(client_lenses(&client), "");
    assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                    "huge.c: the file is over 16 MB");
    assert_alive(&client);
    client_stop(&client);
}

static void a_lost_text_has_no_answers_until_it_is_saved(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "");
    client_open(&client, "lost.c", GRID);
    const char *before = client_lenses(&client);
    static const char *const reasons[] = {"starts on line 11 of 9", "no valid range",
                                          "ends before it starts", "could not be read"};
    for (int kind = 0; kind < 4; kind++) {
        if (kind < 3)
            client_edit(&client, (int[]){10, -1, 3}[kind], 5, -2, "x");
        else
            client_frame(&client, "{\"method\": \"textDocument/didChange\", \"params\": {");
        assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                        reasons[kind]);
        assert_string_equal(client_lenses(&client), "");
        client_tell(&client, "textDocument/didSave",
                    "{'textDocument': {'uri': '%s'}, 'text': '%s'}", client.uri,
                    "\\nint f(void)\\n{\\n    return 1;\\n}\\n");
        assert_contains(client_lenses(&client), "1: ");
    }
    client_open(&client, "lost.c", GRID);
    assert_string_equal(client_lenses(&client), before);
    client_stop(&client);
}

/* Each takes the room that the editor counts for it, so the name is where the editor has it. */
static void pairs_and_nuls_are_text(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "");
    client.uri = "untitled:1";
    client_frame(&client, "{\"method\": \"textDocument/didOpen\", \"params\": {\"textDocument\": {"
                          "\"uri\": \"untitled:1\", \"text\": \"/* \\u00e9 \\ufffd \\ud83d\\ude00 "
                          "\\u0000 \\\\ud800 */ int f(void) { return 1; }\"}}}");
    assert_string_equal(client_hover(&client, 0, 25), "");
    assert_contains(client_hover(&client, 0, 26), "`f`");
    client_stop(&client);
}

static void text_that_is_not_utf8_is_refused_aloud(void **state)
{
    (void)state;
    Client client = client_start(SERVER, "", "");
    client_frame(&client, "{\"method\": \"textDocument/didOpen\", \"params\": {\"textDocument\": {"
                          "\"uri\": \"untitled:1\", \"text\": \"/* \xe9 */\"}}}");
    assert_contains(text_at(client_await(&client, "window/showMessage"), "message"),
                    "open the file in its own encoding");
    client_stop(&client);
}

static void odd_uris_are_served(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"file:///a%20b/%C3%a9.c", "/a b/\xc3\xa9.c"},
                                           {"FILE://localhost/100%.c", "/100%.c"},
                                           {"file:/x#1?.c", "/x#1?.c"},
                                           {"file:///", "/"},
                                           {"file:///%ff/x.c", "/\xff/x.c"},
                                           {"file:///dev/stdin", "/dev/stdin"},
                                           {"file://host/x.c"},
                                           {"file:///a%00.c"},
                                           {"file:x.c"},
                                           {"git:/x.c?%7B%7D"},
                                           {""}};
    Client client = client_start("exec perfcast lsp", "", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = uri_to_path(test_arena(), cases[i][0]);
        assert_string_equal(path ? path : "none", cases[i][1] ? cases[i][1] : "none");
        if (path)
            assert_string_equal(uri_to_path(test_arena(), uri_from_path(test_arena(), path)), path);
        client_open_uri(&client, cases[i][0], "int f(int x) { return x; }");
        client_settle(&client);
        assert_contains(client_lenses(&client), "0: ");
        client_tell(&client, "textDocument/didClose", "{'textDocument': {'uri': '%s'}}",
                    client.uri);
    }
    assert_fault(client_answer(&client, client_command(&client, COMMAND_REPORT)),
                 RPC_INVALID_PARAMS);
    client_stop(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_keeps_to_the_life_cycle),
        cmocka_unit_test(malformed_messages_get_errors),
        cmocka_unit_test(a_message_may_come_in_pieces_with_other_headers),
        cmocka_unit_test(both_sides_of_the_limits),
        cmocka_unit_test(a_lost_text_has_no_answers_until_it_is_saved),
        cmocka_unit_test(pairs_and_nuls_are_text),
        cmocka_unit_test(text_that_is_not_utf8_is_refused_aloud),
        cmocka_unit_test(odd_uris_are_served),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
