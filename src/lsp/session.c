#include "lsp/session.h"

#include "records/json.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

json_t *request_refuse(Request *request, RpcError error_code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set(&request->error, "%s", arena_vformat(request->arena, format, arguments));
    va_end(arguments);
    request->error_code = error_code;
    return NULL;
}

Document *session_find(const Session *session, const char *uri)
{
    Document *document = uri ? session->documents : NULL;
    while (document && strcmp(document->uri, uri) != 0)
        document = document->next;
    return document;
}

Document *request_document_named(Request *request, const json_t *uri)
{
    Document *document = session_find(request->session, json_string_value(uri));
    if (document)
        document_read(document);
    else if (json_is_string(uri))
        request_refuse(request, RPC_INVALID_PARAMS, "%s is not open", json_string_value(uri));
    else
        request_refuse(request, RPC_INVALID_PARAMS, "the document's URI is missing");
    return document;
}

Document *request_document(Request *request)
{
    return request_document_named(request, json_at(request->params, "textDocument.uri"));
}

bool request_range(Request *request, Document *document, TextRange *first, TextRange *last)
{
    if (contents_locate(&document->contents, json_at(request->params, "range.start"), first) &&
        contents_locate(&document->contents, json_at(request->params, "range.end"), last))
        return true;
    request_refuse(request, RPC_INVALID_PARAMS, "the range is not valid");
    return false;
}

json_t *json_at(const json_t *object, const char *keys)
{
    char key[64];
    size_t length = strcspn(keys, ".");
    assert(length < sizeof key);
    snprintf(key, sizeof key, "%.*s", (int)length, keys);
    json_t *value = json_object_get(object, key);
    return keys[length] ? json_at(value, keys + length + 1) : value;
}

bool client_can(const Session *session, const char *capability)
{
    const json_t *value = json_at(session->capabilities, capability);
    return json_is_true(value) || json_is_object(value);
}

bool client_lists(const Session *session, const char *capability, const char *choice)
{
    const json_t *choices = json_at(session->capabilities, capability);
    for (size_t i = 0; i < json_array_size(choices); i++) {
        const char *name = json_string_value(json_array_get(choices, i));
        if (name && strcmp(name, choice) == 0)
            return true;
    }
    return false;
}

void session_answer(Session *session, json_t *id, json_t *result)
{
    transport_send(&session->transport, json_pack("{sO so}", "id", id, "result", result));
}

void session_refuse(Session *session, json_t *id, RpcError error_code, const char *message)
{
    transport_send(&session->transport, json_pack("{sO? s{si so}}", "id", id, "error", "code",
                                                  error_code, "message", json_text(message)));
}

void session_notify(Session *session, const char *method, json_t *params)
{
    transport_send(&session->transport, json_pack("{ss so}", "method", method, "params", params));
}

json_int_t session_send_request(Session *session, const char *method, json_t *params)
{
    transport_send(&session->transport, json_pack("{sI ss so*}", "id", ++session->last_id, "method",
                                                  method, "params", params));
    return session->last_id;
}

/* VS Code makes a link of "[words](target)" in a message, which may quote a project's files. */
static void send_notice(Session *session, const char *method, NoticeKind kind, const char *text)
{
    Buffer safe = {0};
    buffer_put(&safe, "perfcast: ");
    for (const char *at = text; *at; at++) {
        buffer_put_char(&safe, *at);
        buffer_put(&safe, at[0] == ']' && at[1] == '(' ? " " : "");
    }
    session_notify(session, method,
                   json_pack("{si so}", "type", kind, "message", json_text(safe.bytes)));
    buffer_free(&safe);
}

void session_show(Session *session, NoticeKind kind, const char *text)
{
    send_notice(session, "window/showMessage", kind, text);
}

void session_log(Session *session, NoticeKind kind, const char *text)
{
    send_notice(session, "window/logMessage", kind, text);
}

void session_refresh(Session *session)
{
    if (client_can(session, "workspace.codeLens.refreshSupport"))
        session_send_request(session, "workspace/codeLens/refresh", NULL);
    if (session->has_hints && client_can(session, "workspace.inlayHint.refreshSupport"))
        session_send_request(session, "workspace/inlayHint/refresh", NULL);
}
