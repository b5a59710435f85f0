#include "client.h"

#include "base/files/uri.h"
#include "base/process.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

Client client_spawn(const char *command)
{
    Arena *arena = test_arena();
    int to[2], from[2];
    REQUIRE(pipe2(to, O_CLOEXEC) == 0 && pipe2(from, O_CLOEXEC) == 0, "cannot make pipes");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, to[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, from[1], STDOUT_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, scratch_path(""));
    const char *build = dirname(arena_string(arena, file_resolve(arena, "/proc/self/exe")));
    const char *words[] = {"sh", "-c", arena_format(arena, "PATH=\"$0:$PATH\"; %s", command), build,
                           NULL};
    const char *settings[] = {arena_format(arena, "XDG_CACHE_HOME=%s", scratch_path("cache")),
                              NULL};
    Client client = {.transport = {from[0], to[1]}, .heard = (json_t *)parse_json("[]")};
    int failure = posix_spawnp(&client.server, "sh", &actions, NULL, (char *const *)words,
                               process_environment(arena, settings));
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(failure == 0, "cannot start the server");
    close(to[0]);
    close(from[1]);
    signal(SIGPIPE, SIG_IGN);
    return client;
}

Client client_start(const char *command, const char *capabilities, const char *settings)
{
    Client client = client_spawn(command);
    int id = client_begin(&client, "initialize",
                          "{'rootUri': '%s', 'capabilities': {%s}, 'initializationOptions': {%s}}",
                          uri_from_path(test_arena(), scratch_path("")), capabilities, settings);
    client.offer = json_at(client_result(&client, id), "capabilities");
    client_tell(&client, "initialized", "{}");
    return client;
}

int client_wait(Client *client)
{
    int status;
    close(client->transport.output);
    while (!client->transport.is_closed)
        transport_receive(&client->transport);
    process_reap(client->server, 0, &status);
    close(client->transport.input);
    transport_free(&client->transport);
    return status;
}

void client_stop(Client *client)
{
    client_result(client, client_begin(client, "shutdown", "null"));
    client_tell(client, "exit", "null");
    assert_int_equal(client_wait(client), 0);
}

void client_write(Client *client, const char *bytes, size_t size)
{
    REQUIRE(write(client->transport.output, bytes, size) == (ssize_t)size, "the server has gone");
}

void client_frame(Client *client, const char *body)
{
    const char *header = arena_format(test_arena(), "Content-Length: %zu\r\n\r\n", strlen(body));
    client_write(client, header, strlen(header));
    client_write(client, body, strlen(body));
}

static void send_call(Client *client, int id, const char *method, json_t *params)
{
    transport_send(&client->transport, json_pack("{so* ss so}", "id", id ? json_integer(id) : NULL,
                                                 "method", method, "params", params));
}

static json_t *loose_json(const char *format, va_list arguments)
{
    char *text = arena_vformat(test_arena(), format, arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    REQUIRE(value, "not JSON: %s", text);
    return value;
}

void client_tell(Client *client, const char *method, const char *params, ...)
{
    va_list arguments;
    va_start(arguments, params);
    send_call(client, 0, method, loose_json(params, arguments));
    va_end(arguments);
}

int client_begin(Client *client, const char *method, const char *params, ...)
{
    va_list arguments;
    va_start(arguments, params);
    send_call(client, ++client->last_id, method, loose_json(params, arguments));
    va_end(arguments);
    return client->last_id;
}

static json_t *message_at(Client *client, size_t index)
{
    while (index == json_array_size(client->heard)) {
        ReceivedMessage arrival;
        if (transport_next(&client->transport, &arrival)) {
            assert_ok(arrival.message, &arrival.error);
            json_array_append_new(client->heard, arrival.message);
        } else {
            REQUIRE(!client->transport.is_closed, "the server has gone");
            transport_receive(&client->transport);
        }
    }
    return json_array_get(client->heard, index);
}

const json_t *client_answer(Client *client, int id)
{
    for (size_t i = id ? 0 : client->noticed;; i++) {
        const json_t *message = message_at(client, i);
        if (!json_at(message, "method") && json_integer_value(json_at(message, "id")) == id) {
            client->noticed = id ? client->noticed : i + 1;
            return message;
        }
    }
}

json_t *client_result(Client *client, int id)
{
    const json_t *answer = client_answer(client, id);
    REQUIRE(json_at(answer, "result"), "refused: %s", text_at(answer, "error.message"));
    return json_at(answer, "result");
}

const char *text_at(const json_t *object, const char *keys)
{
    const char *text = json_string_value(json_at(object, keys));
    return text ? text : "";
}

const json_t *client_await(Client *client, const char *method)
{
    for (;;) {
        const json_t *message = message_at(client, client->noticed++);
        if (strcmp(text_at(message, "method"), method) == 0)
            return json_at(message, "params");
    }
}

const json_t *client_latest(const Client *client, const char *method)
{
    for (size_t i = json_array_size(client->heard); i-- > 0;)
        if (strcmp(text_at(json_array_get(client->heard, i), "method"), method) == 0)
            return json_at(json_array_get(client->heard, i), "params");
    return NULL;
}

void client_open_uri(Client *client, const char *uri, const char *text)
{
    client->uri = uri;
    send_call(client, 0, "textDocument/didOpen",
              json_pack("{s{ss si ss}}", "textDocument", "uri", uri, "version", 1, "text", text));
}

void client_open(Client *client, const char *name, const char *text)
{
    client_open_uri(client, uri_from_path(test_arena(), scratch_path(name)), text);
}

void client_edit(Client *client, int line, int character, int length, const char *text)
{
    send_call(client, 0, "textDocument/didChange",
              json_pack("{s{ss si} s[{s{s{si si} s{si si}} ss}]}", "textDocument", "uri",
                        client->uri, "version", 2, "contentChanges", "range", "start", "line", line,
                        "character", character, "end", "line", line, "character",
                        character + length, "text", text));
}

int client_command(Client *client, const char *name)
{
    return client_begin(client, "workspace/executeCommand",
                        "{'command': '%s', 'arguments': ['%s']}", name, client->uri);
}

void client_settle(Client *client)
{
    client_result(client, client_command(client, COMMAND_ANALYZE));
}

const char *client_lenses(Client *client)
{
    const char *text = "";
    json_t *lenses =
        client_result(client, client_begin(client, "textDocument/codeLens",
                                           "{'textDocument': {'uri': '%s'}}", client->uri));
    for (size_t i = 0; i < json_array_size(lenses); i++) {
        json_t *lens = json_array_get(lenses, i);
        if (!json_at(lens, "command")) {
            send_call(client, ++client->last_id, "codeLens/resolve", json_incref(lens));
            lens = client_result(client, client->last_id);
        }
        text = arena_format(test_arena(), "%s%d: %s\n", text,
                            (int)json_integer_value(json_at(lens, "range.start.line")),
                            text_at(lens, "command.title"));
    }
    return text;
}

const char *client_hover(Client *client, int line, int character)
{
    int id =
        client_begin(client, "textDocument/hover",
                     "{'textDocument': {'uri': '%s'}, 'position': {'line': %d, 'character': %d}}",
                     client->uri, line, character);
    return text_at(client_result(client, id), "contents.value");
}

json_t *client_actions(Client *client, int line, const char *context)
{
    return client_result(
        client, client_begin(client, "textDocument/codeAction",
                             "{'textDocument': {'uri': '%s'}, 'context': {%s}, 'range': {'start': "
                             "{'line': %d, 'character': 0}, 'end': {'line': %d, 'character': 0}}}",
                             client->uri, context, line, line));
}

const json_t *client_diagnostics(Client *client)
{
    return json_at(client_latest(client, "textDocument/publishDiagnostics"), "diagnostics");
}
