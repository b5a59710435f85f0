/* An editor, as far as the tests need one. All that it returns lasts until the test program ends.
 */
#pragma once

#include "lsp/session.h"
#include "support/support.h"

#include <string.h>

/* A function with a finding on its sixth line, and one with none. */
#define GRID                                                                                       \
    "int grid[2048][2048];\n"                                                                      \
    "void fill(void)\n"                                                                            \
    "{\n"                                                                                          \
    "    for (int c = 0; c < 2048; c++)\n"                                                         \
    "        for (int r = 0; r < 2048; r++)\n"                                                     \
    "            grid[r][c] = r + c;\n"                                                            \
    "}\n"                                                                                          \
    "int twice(int x) { return 2 * x; }\n"

/* What a well-equipped editor can do, less its braces. */
#define ABLE                                                                                       \
    "'textDocument': {'hover': {'contentFormat': ['markdown']}, "                                  \
    "'codeAction': {'codeActionLiteralSupport': {}}}, 'window': {'showDocument': {'support': "     \
    "true}}, 'workspace': {'codeLens': {'refreshSupport': true}}"

typedef struct {
    pid_t server;
    Transport transport;
    int last_id;
    json_t *heard;       /* every message so far */
    size_t noticed;      /* how many of them client_await has passed */
    const json_t *offer; /* the server's capabilities */
    const char *uri;     /* of the latest file to be opened */
} Client;

/* JSON may be written with ' for ". */

/* `command` is for the shell, and ends by running the server. */
Client client_spawn(const char *command);
/* The same, and initializes it with the scratch folder as its root. */
Client client_start(const char *command, const char *capabilities, const char *settings);
/* Returns the server's exit status. */
int client_wait(Client *client);
/* Shuts it down, and checks that it ends well. */
void client_stop(Client *client);

void client_write(Client *client, const char *bytes, size_t size);
/* Frames `body` as it is. */
void client_frame(Client *client, const char *body);
void client_tell(Client *client, const char *method, const char *params, ...)
    __attribute__((format(printf, 3, 4)));
/* Returns the request's id. */
int client_begin(Client *client, const char *method, const char *params, ...)
    __attribute__((format(printf, 3, 4)));
/* The whole answer to that id; for 0, the next one whose id is null. */
const json_t *client_answer(Client *client, int id);
/* The result of a request that must succeed. */
json_t *client_result(Client *client, int id);
/* The parameters of the next message of this method from the server. */
const json_t *client_await(Client *client, const char *method);
/* Those of the last one that has been heard, or NULL. */
const json_t *client_latest(const Client *client, const char *method);

/* Opens `name` of the scratch folder, which need not exist. */
void client_open(Client *client, const char *name, const char *text);
void client_open_uri(Client *client, const char *uri, const char *text);
/* Replaces `length` units from that place, on one line. */
void client_edit(Client *client, int line, int character, int length, const char *text);
int client_command(Client *client, const char *name);
/* Waits for the background work. */
void client_settle(Client *client);

/* Each lens's line, a colon and its title, a line each. */
const char *client_lenses(Client *client);
/* "" if there is none. */
const char *client_hover(Client *client, int line, int character);
json_t *client_actions(Client *client, int line, const char *context);
/* As last published. */
const json_t *client_diagnostics(Client *client);

const char *text_at(const json_t *object, const char *keys);
#define assert_fault(answer, fault)                                                                \
    assert_int_equal(json_integer_value(json_at(answer, "error.code")), fault)
#define assert_lacks(text, part) REQUIRE(!strstr(text, part), "unwanted \"%s\"", part)
