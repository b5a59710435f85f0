/* The line over each function, and the short form beside it. */
#include "lsp/handlers/handlers.h"
#include "lsp/wording.h"

#include "records/json.h"

#include <stdlib.h>

/* Of functions that are forecast to answer one request. The others wait until they are in view. */
enum { EAGER_LINES = 400 };

static json_t *command_of(Arena *arena, Document *document, size_t index)
{
    FunctionInfo info = document_function_info(arena, document, index);
    return json_pack("{so ss s[si]}", "title", json_text(wording_line(arena, document, &info)),
                     "command", COMMAND_SHOW, "arguments", document->uri, info.function.line - 1);
}

/* Neovim indents a lens to the start of its range. */
static json_t *range_of(Document *document, size_t index)
{
    TextRange span = document_name_span(document, index);
    span.start = contents_code(&document->contents, span.line).start;
    return contents_range(&document->contents, span);
}

/* The functions that have just been written come first, since those are in view. */
json_t *handle_lenses(Request *request)
{
    Document *document = request_document(request);
    if (!document)
        return NULL;
    json_t *lenses = json_array();
    int budget = EAGER_LINES;
    for (size_t i = 0; i < document->count && request->session->workspace.settings.shows_lenses;
         i++) {
        DocumentFunction *entry = &document->entries[i];
        if (entry->source->skipped)
            continue;
        json_t *lens = json_pack("{so}", "range", range_of(document, i));
        bool is_eager = !document_knows(document, i) && !entry->has_lens && budget > 0;
        budget -= is_eager ? entry->source->end_line - entry->source->line + 1 : 0;
        if (is_eager || document_knows(document, i))
            json_object_set_new(lens, "command", command_of(request->arena, document, i));
        else
            json_object_set_new(lens, "data",
                                json_pack("[ss]", document->uri, digest_key(entry->digest).text));
        entry->has_lens = true;
        json_array_append_new(lenses, lens);
    }
    return lenses;
}

json_t *handle_lens_resolve(Request *request)
{
    json_t *lens = request->params, *data = json_at(lens, "data");
    const char *key = json_string_value(json_array_get(data, 1));
    if (json_is_object(json_at(lens, "command")))
        return json_incref(lens);
    if (!key)
        return request_refuse(request, RPC_INVALID_PARAMS, "this is not one of our lenses");
    Document *document = request_document_named(request, json_array_get(data, 0));
    uint64_t digest = strtoull(key, NULL, 16);
    for (size_t i = 0; document && i < document->count; i++)
        if (document->entries[i].digest == digest)
            return json_pack("{sO* so}", "range", json_at(lens, "range"), "command",
                             command_of(request->arena, document, i));
    return request_refuse(request, RPC_CONTENT_MODIFIED, "the function has changed");
}

static json_t *hint_of(Arena *arena, Document *document, const FunctionInfo *info)
{
    TextRange line = contents_line(&document->contents, (size_t)info->function.line - 1);
    json_t *range = contents_range(&document->contents, line);
    json_t *hint = json_pack("{sO ss so sb}", "position", json_at(range, "end"), "label",
                             wording_hint(arena, document, info), "tooltip",
                             json_text(wording_line(arena, document, info)), "paddingLeft", true);
    json_decref(range);
    return hint;
}

json_t *handle_hints(Request *request)
{
    Document *document = request_document(request);
    TextRange first, last;
    if (!document || !request_range(request, document, &first, &last))
        return NULL;
    json_t *hints = json_array();
    for (size_t i = 0; i < document->count && request->session->workspace.settings.shows_hints;
         i++) {
        size_t line = (size_t)document->entries[i].source->line - 1;
        if (line < first.line || line > last.line)
            continue;
        FunctionInfo info = document_function_info(request->arena, document, i);
        if (!info.skipped)
            json_array_append_new(hints, hint_of(request->arena, document, &info));
    }
    return hints;
}
