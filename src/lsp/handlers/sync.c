/* Following the editor's text. Nothing is read or forecast here. */
#include "lsp/handlers/handlers.h"

#include "base/clock.h"

#include <math.h>

static void note_edit(Session *session, Document *document, double delay)
{
    document->touched = clock_seconds();
    document_touch_text(document);
    background_schedule(session, document, delay);
}

/* No answer is better than one about other text. */
void sync_lose(Session *session, Document *document, const char *reason)
{
    Arena arena = {0};
    if (!document->is_lost)
        session_show(
            session, NOTICE_WARNING,
            arena_format(&arena, "%s: %s, so it has no forecasts until it is saved or opened again",
                         file_name(document_name(document)), reason));
    document->is_lost = true;
    contents_free(&document->contents);
    note_edit(session, document, INFINITY);
    arena_free(&arena);
}

static void check_size(Request *request, Document *document)
{
    if (document->contents.size > LARGEST_DOCUMENT)
        sync_lose(request->session, document,
                  arena_format(request->arena, "the file is over %d MB", LARGEST_DOCUMENT >> 20));
}

static void take_text(Request *request, Document *document, const json_t *text)
{
    document->is_lost &= json_string_length(text) > LARGEST_DOCUMENT;
    contents_set(&document->contents, json_string_value(text), json_string_length(text));
    check_size(request, document);
}

static Document *find_open(Request *request)
{
    const json_t *uri = json_at(request->params, "textDocument.uri");
    Document *document = session_find(request->session, json_string_value(uri));
    return document ? document : request_document_named(request, uri);
}

json_t *handle_open(Request *request)
{
    Session *session = request->session;
    const json_t *item = json_at(request->params, "textDocument"), *text = json_at(item, "text");
    const char *uri = json_string_value(json_at(item, "uri"));
    if (!uri || !json_is_string(text))
        return request_refuse(request, RPC_INVALID_PARAMS, "the document has no URI or no text");
    Document *document = session_find(session, uri);
    if (!document) {
        document = document_create(uri, session->counts_bytes);
        document->next = session->documents;
        session->documents = document;
    }
    configuration_apply(session, document);
    document->version = json_integer_value(json_at(item, "version"));
    take_text(request, document, text);
    note_edit(session, document, 0);
    return NULL;
}

json_t *handle_change(Request *request)
{
    Session *session = request->session;
    Document *document = find_open(request);
    const json_t *changes = json_at(request->params, "contentChanges");
    if (!document)
        return NULL;
    document->version = json_integer_value(json_at(request->params, "textDocument.version"));
    if (!json_is_array(changes))
        sync_lose(session, document, "an edit has no list of changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i), *text = json_at(change, "text");
        const json_t *range = json_at(change, "range");
        Error error;
        if (json_is_string(text) && (!range || json_is_null(range)))
            take_text(request, document, text);
        else if (!document->is_lost && !contents_change(&document->contents, change, &error))
            sync_lose(session, document, error.message);
        check_size(request, document);
    }
    note_edit(session, document, session->workspace.settings.delay);
    return NULL;
}

/* The saved text only stands in for one that is lost: an editor may add a last line end to it. */
json_t *handle_save(Request *request)
{
    Session *session = request->session;
    Document *document = find_open(request);
    const json_t *text = json_at(request->params, "text");
    if (!document)
        return NULL;
    if (document->is_lost && json_is_string(text)) {
        take_text(request, document, text);
        session_refresh(session);
    }
    configuration_apply(session, document);
    note_edit(session, document, 0);
    return NULL;
}

json_t *handle_close(Request *request)
{
    Session *session = request->session;
    Document *document = find_open(request), **link = &session->documents;
    if (!document)
        return NULL;
    contents_free(&document->contents);
    note_edit(session, document, INFINITY);
    diagnostics_publish(session, document);
    while (*link != document)
        link = &(*link)->next;
    *link = document->next;
    document_free(document);
    return NULL;
}
