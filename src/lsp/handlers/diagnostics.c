/* Findings, as diagnostics that are neither errors nor warnings. */
#include "base/files/uri.h"
#include "lsp/handlers/handlers.h"
#include "lsp/wording.h"

#include "base/files/resource.h"
#include "records/json.h"

enum { SEVERITY_INFORMATION = 3 };

static json_t *link_to(Arena *arena, Rule rule)
{
    const char *page =
        resource_find(arena, arena_format(arena, "rules/%s.md", rule_name(rule)), &(Error){0});
    page = page ? file_resolve(arena, page) : NULL;
    return page ? json_pack("{ss}", "href", uri_from_path(arena, page)) : NULL;
}

json_t *diagnostic_of(Arena *arena, Document *document, const Finding *finding)
{
    TextRange code = contents_code(&document->contents, (size_t)finding->line - 1);
    return json_pack("{so si ss ss so* so}", "range", contents_range(&document->contents, code),
                     "severity", SEVERITY_INFORMATION, "source", "perfcast", "code",
                     rule_name(finding->rule), "codeDescription", link_to(arena, finding->rule),
                     "message", json_text(wording_finding(arena, finding, "\n")));
}

static json_t *list_diagnostics(const Session *session, Document *document)
{
    json_t *diagnostics = json_array();
    if (!session->workspace.settings.shows_findings ||
        (json_object_size(json_at(document->analysis, ANALYSIS_FINDINGS)) == 0 &&
         !saved_run_has_file(document->context.run, document->context.real_path)))
        return diagnostics;
    Arena arena = {0};
    document_read(document);
    for (size_t i = 0; i < document->count; i++) {
        Findings findings = document_findings(&arena, document, i);
        for (size_t k = 0; k < findings.count; k++)
            json_array_append_new(diagnostics, diagnostic_of(&arena, document, &findings.items[k]));
    }
    arena_free(&arena);
    return diagnostics;
}

static void send_diagnostics(Session *session, Document *document)
{
    document->published_version = document->version;
    session_notify(session, "textDocument/publishDiagnostics",
                   json_pack("{ss sI sO}", "uri", document->uri, "version", document->version,
                             "diagnostics", document->published));
}

void diagnostics_publish(Session *session, Document *document)
{
    if (document->is_published)
        return;
    json_t *earlier = document->published;
    document->published = list_diagnostics(session, document);
    document->is_published = true;
    if (!json_equal(earlier, document->published))
        send_diagnostics(session, document);
    json_decref(earlier);
}

void diagnostics_confirm(Session *session, Document *document)
{
    diagnostics_publish(session, document);
    if (document->published_version != document->version)
        send_diagnostics(session, document);
}
