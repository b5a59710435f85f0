/* workspace/executeCommand. A command's first argument is a document's URI, and a last one of
 * {"quiet": true} leaves it to the client to show the result. */
#include "lsp/handlers/handlers.h"
#include "lsp/slow_commands.h"
#include "lsp/wording.h"

#include "base/clock.h"
#include "base/text.h"
#include "records/json.h"

#include <string.h>

typedef struct {
    Request *request;
    Document *document;
    const json_t *arguments;
    bool is_quiet;
    SlowCommandTask *task;
} CommandCall;

static json_t *show_function(const CommandCall *call)
{
    Request *request = call->request;
    Document *document = call->document;
    const json_t *line = json_array_get(call->arguments, 1);
    size_t index = json_is_integer(line)
                       ? document_function_at(document, (size_t)json_integer_value(line))
                       : document->count;
    if (index == document->count)
        return request_refuse(request, RPC_INVALID_PARAMS, "there is no function on that line");
    FunctionInfo info = document_function_info(request->arena, document, index);
    const char *text = wording_message(request->arena, document, &info);
    if (!call->is_quiet)
        session_show(request->session, NOTICE_INFO, text);
    return json_pack("{so}", "message", json_text(text));
}

/* Work that is under way is on the present text, so it goes on. */
static json_t *analyze_now(const CommandCall *call)
{
    Session *session = call->request->session;
    configuration_poll(session);
    json_array_append(call->document->waiters, call->request->id);
    call->document->touched = clock_seconds();
    if (session->analyzed != call->document)
        background_schedule(session, call->document, 0);
    return NULL;
}

static void run_slow_command(void *context, MessageSink sink)
{
    const CommandCall *call = context;
    Error error;
    json_t *result =
        call->task(call->request->arena, call->request->session, call->document, &error);
    sink.send(sink.context,
              result ? result : json_pack("{so}", "error", json_text(error_line(&error).text)));
}

static void keep_answer(void *context, json_t *answer)
{
    SlowCommand *slow_command = context;
    json_decref(slow_command->answer);
    slow_command->answer = answer;
}

static void clear(SlowCommand *slow_command)
{
    worker_stop(&slow_command->worker);
    json_decref(slow_command->id);
    json_decref(slow_command->answer);
    *slow_command = (SlowCommand){0};
}

static void deliver(Session *session, SlowCommand *slow_command)
{
    json_t *answer = slow_command->answer, *uri = json_at(answer, "uri");
    const char *message = json_string_value(json_at(answer, "message"));
    const char *failure = json_string_value(json_at(answer, "error"));
    if (message && !slow_command->is_quiet) {
        if (uri && client_can(session, "window.showDocument.support"))
            session_send_request(session, "window/showDocument",
                                 json_pack("{sO sb}", "uri", uri, "external", true));
        session_show(session, NOTICE_INFO, message);
    }
    if (message)
        session_answer(session, slow_command->id, json_incref(answer));
    else
        session_refuse(session, slow_command->id, RPC_REQUEST_FAILED,
                       failure ? failure : "the command ended abnormally");
    clear(slow_command);
}

void slow_command_receive(Session *session, SlowCommand *slow_command)
{
    if (worker_receive(&slow_command->worker, (MessageSink){keep_answer, slow_command}) !=
        WORKER_BUSY)
        deliver(session, slow_command);
}

void slow_command_cancel(Session *session, SlowCommand *slow_command)
{
    if (slow_command->id)
        session_refuse(session, slow_command->id, RPC_REQUEST_CANCELLED,
                       "the command was cancelled");
    clear(slow_command);
}

/* With no compiler to wait for, it is done here and now. */
static json_t *start_slow_command(CommandCall *call, SlowCommandTask *task)
{
    Request *request = call->request;
    Session *session = request->session;
    SlowCommand *slow_command = session->slow_commands;
    while (slow_command->id)
        if (++slow_command == session->slow_commands + MOST_SLOW_COMMANDS)
            return request_refuse(request, RPC_REQUEST_FAILED, "%d commands are still running",
                                  MOST_SLOW_COMMANDS);
    *slow_command = (SlowCommand){.id = json_incref(request->id), .is_quiet = call->is_quiet};
    call->task = task;
    Error error;
    if (session->options.is_source_only) {
        run_slow_command(call, (MessageSink){keep_answer, slow_command});
        deliver(session, slow_command);
    } else if (!worker_start(&slow_command->worker, run_slow_command, call, &error)) {
        clear(slow_command);
        return request_refuse(request, RPC_REQUEST_FAILED, "%s", error.message);
    }
    return NULL;
}

json_t *handle_command(Request *request)
{
    const char *name = json_string_value(json_at(request->params, "command"));
    const json_t *arguments = json_at(request->params, "arguments");
    if (!name ||
        !text_matches(name, COMMAND_SHOW " " COMMAND_REPORT " " COMMAND_FLAGS " " COMMAND_ANALYZE))
        return request_refuse(request, RPC_INVALID_PARAMS, "there is no command '%s'",
                              name ? name : "");
    const json_t *last = json_array_get(arguments, json_array_size(arguments) - 1);
    CommandCall call = {request, request_document_named(request, json_array_get(arguments, 0)),
                        arguments, json_is_true(json_at(last, "quiet"))};
    if (!call.document)
        return NULL;
    if (strcmp(name, COMMAND_SHOW) == 0)
        return show_function(&call);
    if (strcmp(name, COMMAND_ANALYZE) == 0)
        return analyze_now(&call);
    return start_slow_command(&call, strcmp(name, COMMAND_REPORT) == 0 ? slow_command_report
                                                                       : slow_command_flags);
}

/* Every other request has been answered by the time that this is read. */
json_t *handle_cancel(Request *request)
{
    Session *session = request->session;
    json_t *id = json_at(request->params, "id");
    for (size_t i = 0; i < MOST_SLOW_COMMANDS; i++)
        if (json_equal(session->slow_commands[i].id, id))
            slow_command_cancel(session, &session->slow_commands[i]);
    for (Document *document = session->documents; document; document = document->next)
        for (size_t i = json_array_size(document->waiters); i-- > 0;)
            if (json_equal(json_array_get(document->waiters, i), id)) {
                session_refuse(session, id, RPC_REQUEST_CANCELLED, "the command was cancelled");
                json_array_remove(document->waiters, i);
            }
    return NULL;
}
