/* When the background work runs. One document is worked on at a time, and the one that was touched
 * last goes first. */
#include "lsp/analysis.h"
#include "lsp/carried.h"
#include "lsp/handlers/handlers.h"

#include "base/clock.h"
#include "base/parallel.h"

#include <math.h>

static void answer_waiters(Session *session, Document *document)
{
    for (size_t i = 0; i < json_array_size(document->waiters); i++)
        session_answer(session, json_array_get(document->waiters, i), json_null());
    json_array_clear(document->waiters);
}

void background_schedule(Session *session, Document *document, double seconds)
{
    if (session->analyzed == document) {
        worker_stop(&session->analysis_worker);
        session->analyzed = NULL;
    }
    carried_forget(document);
    bool is_allowed = session->workspace.settings.compiles && !session->options.is_source_only;
    document->due = is_allowed && !document->is_lost ? clock_seconds() + seconds : INFINITY;
    if (isinf(document->due))
        answer_waiters(session, document);
}

bool background_is_pending(const Session *session, const Document *document)
{
    return session->analyzed == document || !isinf(document->due);
}

typedef struct {
    const Session *session;
    MessageSink sink;
    Compiler compiler; /* for the carried run */
} BackgroundWork;

static void do_part(void *context, size_t part, int worker)
{
    (void)worker;
    const BackgroundWork *work = context;
    const Session *session = work->session;
    if (part == 0)
        analyze(session->analyzed, session->options.compiler,
                session->workspace.settings.shows_changes, work->sink);
    else
        carried_analyze(session->analyzed, &work->compiler, work->sink);
}

/* A saved run is carried on a thread of its own, since that takes another compile. */
static void do_work(void *context, MessageSink sink)
{
    Arena arena = {0};
    BackgroundWork work = {context, sink};
    const Document *document = work.session->analyzed;
    bool carries = carried_applies(document) &&
                   compiler_open_like(&arena, work.session->options.compiler,
                                      document->context.command.arguments.compiler.family,
                                      &work.compiler, &(Error){0});
    parallel_for(carries ? 2 : 1, 2, do_part, &work);
    compiler_close(&work.compiler);
    arena_free(&arena);
}

static void take_analysis(void *context, json_t *analysis)
{
    Session *session = context;
    Document *document = session->analyzed;
    const json_t *warnings = json_object_get(analysis, ANALYSIS_WARNINGS);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        configuration_warn_once(session, json_string_value(json_array_get(warnings, i)));
    json_object_del(analysis, ANALYSIS_WARNINGS);
    json_t *before = json_copy(document->analysis);
    json_object_update_new(document->analysis, analysis);
    if (!json_equal(before, document->analysis)) {
        document->is_published = false;
        session_refresh(session);
    }
    json_decref(before);
}

/* `failure` is NULL if all went well. */
static void finish(Session *session, const char *failure)
{
    Document *document = session->analyzed;
    session->analyzed = NULL;
    if (failure) {
        session_log(session, NOTICE_WARNING, failure);
        json_object_clear(document->analysis);
        json_object_set_new(document->analysis, ANALYSIS_REFUSAL, json_string(failure));
        document->is_published = false;
    }
    diagnostics_confirm(session, document);
    session_refresh(session);
    answer_waiters(session, document);
}

static void start(Session *session, Document *document)
{
    if (session->analyzed)
        background_schedule(session, session->analyzed, 0);
    document->due = INFINITY;
    session->analyzed = document;
    document_read(document);
    Error error;
    if (document->count == 0)
        finish(session, document->problem);
    else if (!worker_start(&session->analysis_worker, do_work, session, &error))
        finish(session, error.message);
}

double background_start_due(Session *session)
{
    double now = clock_seconds(), next = INFINITY;
    Document *first = session->analyzed;
    for (Document *document = session->documents; document; document = document->next)
        if (document->due > now)
            next = fmin(next, document->due);
        else if (!first || document->touched > first->touched)
            first = document;
    if (first == session->analyzed)
        return next;
    start(session, first);
    return session->analyzed ? next : now;
}

void background_receive(Session *session)
{
    WorkerState state =
        worker_receive(&session->analysis_worker, (MessageSink){take_analysis, session});
    if (state != WORKER_BUSY)
        finish(session, state == WORKER_DONE ? NULL : "the background work ended abnormally");
}
