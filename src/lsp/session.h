/* The server's state, and what its handlers share. There is one thread, which never waits for
 * anything but the next message. */
#pragma once

#include "lsp/document.h"
#include "lsp/protocol/transport.h"
#include "lsp/server.h"
#include "lsp/worker.h"

#define COMMAND_SHOW "perfcast.show"
#define COMMAND_REPORT "perfcast.report"
#define COMMAND_FLAGS "perfcast.flags"
#define COMMAND_ANALYZE "perfcast.analyze"

typedef enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_METHOD_NOT_FOUND = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_SERVER_NOT_INITIALIZED = -32002,
    RPC_REQUEST_CANCELLED = -32800,
    RPC_CONTENT_MODIFIED = -32801,
    RPC_REQUEST_FAILED = -32803,
} RpcError;

typedef enum { NOTICE_ERROR = 1, NOTICE_WARNING, NOTICE_INFO } NoticeKind;

/* A command that a worker is carrying out. */
typedef struct {
    Worker worker;
    json_t *id, *answer;
    bool is_quiet;
} SlowCommand;

enum { MOST_SLOW_COMMANDS = 4 };

typedef struct {
    Transport transport;
    ServerOptions options;
    enum { PHASE_NEW, PHASE_RUNNING, PHASE_SHUT_DOWN } phase;
    bool must_exit;

    json_t *capabilities, *folders; /* the client's */
    json_t *first_settings, *later_settings;
    json_int_t last_id, settings_id; /* of our own requests */
    bool counts_bytes, has_hints;    /* the latter: they are registered */
    json_t *warned;                  /* the warnings that have been shown */

    EditorWorkspace workspace;
    double next_poll; /* at the files that it watches */
    Document *documents;

    Worker analysis_worker;
    Document *analyzed; /* by that, or NULL */
    SlowCommand slow_commands[MOST_SLOW_COMMANDS];
} Session;

/* A request, or with no id a notification. */
typedef struct {
    Session *session;
    Arena *arena; /* lasts until it is answered */
    json_t *id, *params;
    RpcError error_code; /* set by request_refuse */
    Error error;
} Request;

/* Returns the result, which the caller releases. NULL means a refusal if the request has a fault,
 * and otherwise that the answer will come later, or that it needs none. */
typedef json_t *Handler(Request *request);

json_t *request_refuse(Request *request, RpcError error_code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The open document that `uri` names, once it is read. Otherwise NULL, and the request is refused.
 */
Document *request_document_named(Request *request, const json_t *uri);
/* That of its textDocument. */
Document *request_document(Request *request);
/* Reads its range, or refuses it. */
bool request_range(Request *request, Document *document, TextRange *first, TextRange *last);

/* Goes down keys that have dots between them. NULL if one is missing. */
json_t *json_at(const json_t *object, const char *keys);
bool client_can(const Session *session, const char *capability);
bool client_lists(const Session *session, const char *capability, const char *choice);
Document *session_find(const Session *session, const char *uri);

/* Each takes over its last argument. */
void session_answer(Session *session, json_t *id, json_t *result);
void session_notify(Session *session, const char *method, json_t *params);
json_int_t session_send_request(Session *session, const char *method, json_t *params);

void session_refuse(Session *session, json_t *id, RpcError error_code, const char *message);
void session_show(Session *session, NoticeKind kind, const char *text);
void session_log(Session *session, NoticeKind kind, const char *text);
/* Has the editor ask again for what it shows. */
void session_refresh(Session *session);
