/* Starting and stopping, and what each side can do. */
#include "lsp/handlers/handlers.h"

#include <math.h>

enum { SYNC_INCREMENTAL = 2 };

static json_t *folders_of(json_t *params)
{
    json_t *folders = json_object_get(params, "workspaceFolders");
    return json_array_size(folders) > 0 ? json_copy(folders)
                                        : json_pack("[{sO?}]", "uri", json_at(params, "rootUri"));
}

static json_t *list_capabilities(const Session *session)
{
    json_t *sync = json_pack("{sb si s{sb}}", "openClose", true, "change", SYNC_INCREMENTAL, "save",
                             "includeText", true);
    json_t *actions = client_can(session, "textDocument.codeAction.codeActionLiteralSupport")
                          ? json_pack("{s[ss]}", "codeActionKinds", "quickfix", "source.perfcast")
                          : json_true();
    return json_pack("{ss so sb s{sb} so s{s[ssss]} s{s{sb sb}} so*}", "positionEncoding",
                     session->counts_bytes ? "utf-8" : "utf-16", "textDocumentSync", sync,
                     "hoverProvider", true, "codeLensProvider", "resolveProvider", true,
                     "codeActionProvider", actions, "executeCommandProvider", "commands",
                     COMMAND_SHOW, COMMAND_REPORT, COMMAND_FLAGS, COMMAND_ANALYZE, "workspace",
                     "workspaceFolders", "supported", true, "changeNotifications", true,
                     "inlayHintProvider", session->has_hints ? json_true() : NULL);
}

json_t *handle_initialize(Request *request)
{
    Session *session = request->session;
    json_t *params = request->params, *options = json_object_get(params, "initializationOptions");
    if (!json_is_object(params))
        return request_refuse(request, RPC_INVALID_PARAMS,
                              "initialize needs an object of parameters");
    json_t *own = json_object_get(options, "perfcast");
    session->phase = PHASE_RUNNING;
    session->capabilities = json_incref(json_object_get(params, "capabilities"));
    session->folders = folders_of(params);
    session->first_settings = json_incref(own ? own : options);
    session->counts_bytes = client_lists(session, "general.positionEncodings", "utf-8");
    workspace_reset(&session->workspace, session->first_settings, session->folders);
    session->has_hints = session->workspace.settings.shows_hints &&
                         !client_can(session, "textDocument.inlayHint.dynamicRegistration");
    return json_pack("{so s{ss ss}}", "capabilities", list_capabilities(session), "serverInfo",
                     "name", "perfcast", "version", PERFCAST_VERSION);
}

json_t *handle_initialized(Request *request)
{
    configuration_start(request->session);
    return NULL;
}

json_t *handle_shutdown(Request *request)
{
    Session *session = request->session;
    for (Document *document = session->documents; document; document = document->next)
        background_schedule(session, document, INFINITY);
    for (size_t i = 0; i < MOST_SLOW_COMMANDS; i++)
        slow_command_cancel(session, &session->slow_commands[i]);
    session->phase = PHASE_SHUT_DOWN;
    return json_null();
}
