/* The loop: answer what has come, then do what can wait, then sleep until there is more. */
#include "lsp/handlers/handlers.h"

#include "base/clock.h"

#include <math.h>
#include <poll.h>
#include <string.h>

static const double poll_interval = 1;

static const struct {
    const char *name;
    Handler *handler;
    bool is_request;
} METHODS[] = {
    {"initialize", handle_initialize, true},
    {"initialized", handle_initialized},
    {"shutdown", handle_shutdown, true},
    {"$/cancelRequest", handle_cancel},
    {"workspace/didChangeConfiguration", handle_settings_change},
    {"workspace/didChangeWorkspaceFolders", handle_folders_change},
    {"workspace/didChangeWatchedFiles", handle_files_change},
    {"workspace/executeCommand", handle_command, true},
    {"textDocument/didOpen", handle_open},
    {"textDocument/didChange", handle_change},
    {"textDocument/didSave", handle_save},
    {"textDocument/didClose", handle_close},
    {"textDocument/codeLens", handle_lenses, true},
    {"codeLens/resolve", handle_lens_resolve, true},
    {"textDocument/inlayHint", handle_hints, true},
    {"textDocument/hover", handle_hover, true},
    {"textDocument/codeAction", handle_actions, true},
};

static json_t *dispatch(Request *request, const char *method)
{
    Session *session = request->session;
    bool starts = strcmp(method, "initialize") == 0;
    if (session->phase == PHASE_NEW && !starts)
        return request_refuse(request, RPC_SERVER_NOT_INITIALIZED, "%s came before initialize",
                              method);
    if (session->phase == PHASE_SHUT_DOWN || (starts && session->phase != PHASE_NEW))
        return request_refuse(request, RPC_INVALID_REQUEST, "%s came after %s", method,
                              session->phase == PHASE_RUNNING ? "initialize" : "shutdown");
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (strcmp(method, METHODS[i].name) == 0 && METHODS[i].is_request == (request->id != NULL))
            return METHODS[i].handler(request);
    return request_refuse(request, RPC_METHOD_NOT_FOUND, "there is no request %s", method);
}

/* A notification has no answer, so what is wrong with one goes to the editor's log. */
static void handle_call(Session *session, json_t *message, const char *method)
{
    Arena arena = {0};
    Request request = {session, &arena, json_object_get(message, "id"),
                       json_object_get(message, "params")};
    json_t *result = dispatch(&request, method);
    if (result)
        session_answer(session, request.id, result);
    else if (request.error_code && request.id)
        session_refuse(session, request.id, request.error_code, request.error.message);
    else if (request.error_code == RPC_INVALID_PARAMS)
        session_log(session, NOTICE_WARNING,
                    arena_format(&arena, "%s: %s", method, request.error.message));
    arena_free(&arena);
}

static void handle_message(Session *session, json_t *message)
{
    json_t *id = json_object_get(message, "id"), *result = json_object_get(message, "result");
    const char *method = json_string_value(json_object_get(message, "method"));
    bool has_id = json_is_integer(id) || json_is_string(id);
    if (method && strcmp(method, "exit") == 0)
        session->must_exit = true;
    else if (method && (has_id || !id))
        handle_call(session, message, method);
    else if (json_object_get(message, "method") || !(id || json_object_get(message, "error")))
        session_refuse(session, has_id ? id : NULL, RPC_INVALID_REQUEST,
                       "the message is no request, answer or notification");
    else if (result && session->phase == PHASE_RUNNING && session->settings_id &&
             json_integer_value(id) == session->settings_id)
        configuration_answered(session, result);
}

static void handle_received(Session *session)
{
    for (ReceivedMessage received;
         !session->must_exit && transport_next(&session->transport, &received);) {
        if (received.message) {
            handle_message(session, received.message);
            json_decref(received.message);
            continue;
        }
        session_refuse(session, NULL, RPC_PARSE_ERROR, received.error.message);
        if (received.may_be_opening)
            session_show(session, NOTICE_WARNING, error_line(&received.error).text);
        else
            session_log(session, NOTICE_ERROR, error_line(&received.error).text);
        for (Document *document = session->documents; document && received.may_be_edit;
             document = document->next)
            sync_lose(session, document, "an edit could not be read");
    }
}

/* Returns the milliseconds until it has more to do, or -1. */
static int do_idle_work(Session *session)
{
    workers_reap(false);
    if (session->phase != PHASE_RUNNING || !session->documents)
        return -1;
    if (clock_seconds() >= session->next_poll) {
        configuration_poll(session);
        session->next_poll = clock_seconds() + poll_interval;
    }
    for (Document *document = session->documents; document; document = document->next)
        diagnostics_publish(session, document);
    double next = fmin(background_start_due(session), session->next_poll);
    return (int)ceil(1e3 * fmax(next - clock_seconds(), 0));
}

static struct pollfd wait_on(const Worker *worker)
{
    return (struct pollfd){worker->child ? worker->pipe : -1, POLLIN};
}

/* Chores wait while the editor has more to say. Workers are heard first, since a message may stop
 * one and start another. */
static void take_turn(Session *session)
{
    struct pollfd ends[2 + MOST_SLOW_COMMANDS] = {{session->transport.input, POLLIN}};
    int timeout = poll(ends, 1, 0) > 0 ? 0 : do_idle_work(session);
    ends[1] = wait_on(&session->analysis_worker);
    for (size_t i = 0; i < MOST_SLOW_COMMANDS; i++)
        ends[2 + i] = wait_on(&session->slow_commands[i].worker);
    if (session->transport.is_closed || poll(ends, COUNT_OF(ends), timeout) <= 0)
        return;
    if (ends[1].revents)
        background_receive(session);
    for (size_t i = 0; i < MOST_SLOW_COMMANDS; i++)
        if (ends[2 + i].revents)
            slow_command_receive(session, &session->slow_commands[i]);
    if (ends[0].revents) {
        transport_receive(&session->transport);
        handle_received(session);
    }
}

static void end_session(Session *session)
{
    worker_stop(&session->analysis_worker);
    for (size_t i = 0; i < MOST_SLOW_COMMANDS; i++)
        slow_command_cancel(session, &session->slow_commands[i]);
    workers_reap(true);
    for (Document *document; (document = session->documents);) {
        session->documents = document->next;
        document_free(document);
    }
    json_t *values[] = {session->capabilities, session->folders, session->first_settings,
                        session->later_settings, session->warned};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        json_decref(values[i]);
    workspace_free(&session->workspace);
    transport_free(&session->transport);
}

bool server_run(int input, int output, ServerOptions options)
{
    Session session = {{input, output}, options, .warned = json_object()};
    while (!session.must_exit && !session.transport.is_closed)
        take_turn(&session);
    end_session(&session);
    return session.phase == PHASE_SHUT_DOWN;
}
