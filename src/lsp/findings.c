/* A function's findings, moved to where the text has them now. */
#include "lsp/document.h"

#include "explain/suppress.h"
#include "project/saved_run/run_findings.h"

#include <stdlib.h>
#include <string.h>

/* Where `line` has gone, or 0 if its function has changed. Function `near` is tried first. */
static long line_now(const Document *document, size_t near, long line)
{
    for (size_t i = 0; i < document->count; i++) {
        const DocumentFunction *entry = &document->entries[(near + i) % document->count];
        const json_t *place =
            analysis_json_find(document->analysis, ANALYSIS_PLACES, entry->digest);
        long first = (long)json_integer_value(json_array_get(place, 0));
        if (line >= first && line <= json_integer_value(json_array_get(place, 1)))
            return line - first + entry->source->line;
    }
    return 0;
}

static const char *renumber(Arena *arena, const Document *document, size_t index, const char *text)
{
    const char *found = strstr(text, LOOP_WORDS LINE_WORDS);
    if (!found)
        return text;
    char *rest;
    long line = line_now(document, index, strtol(found + strlen(LOOP_WORDS LINE_WORDS), &rest, 10));
    return arena_format(arena, "%.*s" LOOP_WORDS "%s%s", (int)(found - text), text,
                        line ? arena_format(arena, LINE_WORDS "%ld", line) : "",
                        renumber(arena, document, index, rest));
}

/* Those on a line of another file have no place here. */
static Findings saved_findings(Arena *arena, Document *document, const FunctionResult *function)
{
    Findings here = {0};
    if (function->saved->findings.count == 0)
        return here;
    Findings all = run_findings_carry(arena, function->saved, document_lines(document), function);
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].file)
            LIST_PUSH(arena, &here, all.items[i]);
    return here;
}

Findings document_findings(Arena *arena, Document *document, size_t index)
{
    const DocumentFunction *entry = &document->entries[index];
    FunctionResult function = result_for("", entry->source);
    document_find_saved(document, index, &function);
    if (function.saved)
        return saved_findings(arena, document, &function);
    analysis_json_read_findings(
        arena, analysis_json_find(document->analysis, ANALYSIS_FINDINGS, entry->digest), &function);
    if (function.findings.count > 0 && document->may_suppress)
        suppress_findings(document_lines(document), &function);
    for (size_t i = 0; i < function.findings.count; i++) {
        Finding *finding = &function.findings.items[i];
        finding->message = renumber(arena, document, index, finding->message);
        finding->fix = renumber(arena, document, index, finding->fix);
        finding->assumes = renumber(arena, document, index, finding->assumes);
    }
    return function.findings;
}
