/* Keeping up with the settings, and with the files around the documents. The server looks at those
 * itself, since not every editor watches files, and none watches outside its folders. */
#include "lsp/handlers/handlers.h"

#define HINTS_METHOD "textDocument/inlayHint"

/* Each stays said until a reload no longer gives it. */
static void show_warnings(Session *session, const json_t *earlier)
{
    StringList *warnings = &session->workspace.warnings;
    for (size_t i = 0; i < warnings->count; i++) {
        const char *text = warnings->items[i];
        if (!json_object_get(session->warned, text) && !json_object_get(earlier, text))
            session_show(session, NOTICE_WARNING, text);
        json_object_set_new_nocheck(session->warned, text, json_true());
    }
    warnings->count = 0;
}

/* A null marks it as one that no reload gives. */
void configuration_warn_once(Session *session, const char *text)
{
    if (!json_object_get(session->warned, text))
        session_show(session, NOTICE_WARNING, text);
    json_object_set_new_nocheck(session->warned, text, json_null());
}

static json_t *lasting_warnings(json_t *warned)
{
    json_t *lasting = json_object(), *mark;
    const char *text;
    json_object_foreach(warned, text, mark)
        if (json_is_null(mark))
            json_object_set_nocheck(lasting, text, mark);
    return lasting;
}

static void register_method(Session *session, const char *method, json_t *options)
{
    session_send_request(session, "client/registerCapability",
                         json_pack("{s[{ss ss so}]}", "registrations", "id", method, "method",
                                   method, "registerOptions", options));
}

/* The key "unregisterations" is spelled as the protocol has it. */
static void register_hints(Session *session)
{
    bool is_wanted = session->workspace.settings.shows_hints;
    if (is_wanted == session->has_hints ||
        !client_can(session, "textDocument.inlayHint.dynamicRegistration"))
        return;
    session->has_hints = is_wanted;
    if (is_wanted)
        register_method(session, HINTS_METHOD, json_pack("{sn}", "documentSelector"));
    else
        session_send_request(session, "client/unregisterCapability",
                             json_pack("{s[{ss ss}]}", "unregisterations", "id", HINTS_METHOD,
                                       "method", HINTS_METHOD));
}

static void reload(Session *session)
{
    json_t *settings = json_object(), *earlier = session->warned;
    json_object_update(settings, session->first_settings);
    json_object_update(settings, session->later_settings);
    workspace_reset(&session->workspace, settings, session->folders);
    for (Document *document = session->documents; document; document = document->next) {
        document_set_context(document, workspace_context(&session->workspace, document->path));
        background_schedule(session, document, 0);
    }
    session->warned = lasting_warnings(earlier);
    show_warnings(session, earlier);
    register_hints(session);
    if (session->documents)
        session_refresh(session);
    json_decref(earlier);
    json_decref(settings);
}

void configuration_apply(Session *session, Document *document)
{
    document_set_context(document, workspace_context(&session->workspace, document->path));
    show_warnings(session, NULL);
    if (workspace_predates(&session->workspace, &document->context))
        reload(session);
    else
        configuration_poll(session);
}

static void take_settings(Session *session, json_t *settings)
{
    settings = json_object_size(settings) > 0 ? settings : NULL;
    if (settings == session->later_settings || json_equal(settings, session->later_settings))
        return;
    json_decref(session->later_settings);
    session->later_settings = json_incref(settings);
    reload(session);
}

static void ask_for_settings(Session *session)
{
    if (client_can(session, "workspace.configuration"))
        session->settings_id =
            session_send_request(session, "workspace/configuration",
                                 json_pack("{s[{ss}]}", "items", "section", "perfcast"));
}

void configuration_answered(Session *session, const json_t *result)
{
    take_settings(session, json_array_get(result, 0));
}

void configuration_start(Session *session)
{
    static const char CHANGES[] = "workspace/didChangeConfiguration";
    if (client_can(session, "workspace.didChangeConfiguration.dynamicRegistration"))
        register_method(session, CHANGES, json_pack("{ss}", "section", "perfcast"));
    show_warnings(session, NULL);
    register_hints(session);
    ask_for_settings(session);
}

json_t *handle_settings_change(Request *request)
{
    json_t *settings = json_at(request->params, "settings.perfcast");
    if (json_is_object(settings) || !client_can(request->session, "workspace.configuration"))
        take_settings(request->session, settings);
    else
        ask_for_settings(request->session);
    return NULL;
}

json_t *handle_folders_change(Request *request)
{
    json_t *folders = request->session->folders;
    const json_t *removed = json_at(request->params, "event.removed");
    for (size_t i = 0; i < json_array_size(removed); i++)
        for (size_t k = json_array_size(folders); k-- > 0;)
            if (json_equal(json_at(json_array_get(removed, i), "uri"),
                           json_at(json_array_get(folders, k), "uri")))
                json_array_remove(folders, k);
    json_array_extend(folders, json_at(request->params, "event.added"));
    reload(request->session);
    return NULL;
}

void configuration_poll(Session *session)
{
    if (!stamps_unchanged(&session->workspace.watched)) {
        reload(session);
        return;
    }
    for (Document *document = session->documents; document; document = document->next)
        if (document->is_read && !stamps_unchanged(source_headers(document->source))) {
            document_touch(document);
            background_schedule(session, document, 0);
            session_refresh(session);
        }
}

json_t *handle_files_change(Request *request)
{
    configuration_poll(request->session);
    return NULL;
}
