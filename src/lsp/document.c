#include "lsp/document.h"

#include "base/files/uri.h"
#include "explain/suppress.h"
#include "forecast/forecast.h"
#include "records/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Document *document_create(const char *uri, bool counts_bytes)
{
    Document *document = heap_alloc(1, sizeof *document);
    document->uri = arena_string(&document->arena, uri);
    document->path = uri_to_path(&document->arena, uri);
    document->contents.counts_bytes = counts_bytes;
    document->source = source_create();
    document->analysis = json_object();
    document->published = json_array();
    document->waiters = json_array();
    document->due = INFINITY;
    return document;
}

static void forget_reading(Document *document)
{
    for (size_t i = 0; i < document->count; i++)
        json_decref(document->entries[i].forecast);
    document->count = 0;
    arena_free(&document->reading);
}

void document_free(Document *document)
{
    forget_reading(document);
    source_close(document->source);
    contents_free(&document->contents);
    json_decref(document->analysis);
    json_decref(document->published);
    json_decref(document->waiters);
    arena_free(&document->context.arena);
    arena_free(&document->arena);
    free(document);
}

void document_touch_text(Document *document)
{
    document->is_read = document->is_published = false;
}

void document_touch(Document *document)
{
    document_touch_text(document);
    document->has_same_context = false;
}

void document_set_context(Document *document, DocumentContext context)
{
    bool is_void = context.key != document->context.key;
    arena_free(&document->context.arena);
    document->context = context;
    document_touch(document);
    if (is_void) {
        forget_reading(document);
        json_object_clear(document->analysis);
    }
}

const char *document_name(const Document *document)
{
    return document->path ? document->path : "untitled.c";
}

static DocumentFunction *list_entries(Arena *arena, const Document *document, size_t count)
{
    Map earlier = {0};
    for (size_t i = 0; i < document->count; i++)
        map_slot(arena, &earlier, &document->entries[i].digest, sizeof(uint64_t), i);
    DocumentFunction *entries = ARENA_NEW(arena, DocumentFunction, count);
    for (size_t i = 0, place; i < count; i++) {
        DocumentFunction *entry = &entries[i];
        *entry = (DocumentFunction){source_function(document->source, i),
                                    source_digest(document->source, i)};
        if (map_find(&earlier, &entry->digest, sizeof(uint64_t), &place)) {
            entry->forecast = json_incref(document->entries[place].forecast);
            entry->has_lens = document->entries[place].has_lens;
        }
    }
    return entries;
}

void document_read(Document *document)
{
    if (document->is_read)
        return;
    Arena arena = {0};
    Error error;
    Bytes text = contents_plain(&arena, &document->contents);
    bool is_c =
        (document->has_same_context && source_take_edit(document->source, text.bytes, text.size)) ||
        source_read(document->source, document_name(document), text.bytes, text.size,
                    &document->context.options, &error);
    size_t count = document->context.model ? source_function_count(document->source) : 0;
    DocumentFunction *entries = list_entries(&arena, document, count);
    forget_reading(document);
    document->problem = is_c ? NULL : arena_string(&arena, error_line(&error).text);
    document->reading = arena;
    document->text = text;
    document->entries = entries;
    document->count = count;
    document->may_suppress = suppress_is_used(text.bytes);
    document->lines = NULL;
    const DocumentContext *context = &document->context;
    if (saved_run_has_file(context->run, context->real_path))
        document->state =
            source_state_read(document->source, text, &context->build, &context->command);
    document->is_read = document->has_same_context = true;
}

FunctionResult result_for(const char *file, const SourceFunction *function)
{
    return (FunctionResult){file, function->name, function->line, function->end_line,
                            .hash = function->hash};
}

bool forecast_source(Arena *arena, const DocumentContext *context, Source *source, size_t index,
                     FunctionResult *function, Error *error)
{
    Arena scratch = {0};
    FunctionGraphs graphs = {graph_build(&scratch, source, index, error), function->line};
    if (graphs.graph)
        forecast_function(arena, &scratch, context->model, &graphs, context->level,
                          context->workload_class, function);
    arena_free(&scratch);
    return graphs.graph;
}

static json_t *known_forecast(const Document *document, size_t index)
{
    const DocumentFunction *entry = &document->entries[index];
    json_t *compiled = analysis_json_find(document->analysis, ANALYSIS_FORECASTS, entry->digest);
    return compiled ? compiled : entry->forecast;
}

bool document_knows(const Document *document, size_t index)
{
    return known_forecast(document, index);
}

const SourceLines *document_lines(Document *document)
{
    if (!document->lines) {
        SourceLines *lines = ARENA_NEW(&document->reading, SourceLines, 1);
        source_lines_read(&document->reading, document->text.bytes, document->text.size, lines);
        document->lines = lines;
    }
    return document->lines;
}

uint64_t document_saved_key(const Document *document, uint64_t digest)
{
    return digest ^ document->state.digest ^ saved_run_digest(document->context.run);
}

void document_find_saved(const Document *document, size_t index, FunctionResult *function)
{
    const DocumentContext *context = &document->context;
    const DocumentFunction *entry = &document->entries[index];
    const SavedFunction *saved =
        saved_run_find(context->run, context->real_path, entry->source->hash);
    if (!saved) {
        function->saved =
            saved_run_find_idle(context->run, context->real_path, entry->source->hash);
        return;
    }
    CodeCheck check = (CodeCheck)json_integer_value(analysis_json_find(
        document->analysis, ANALYSIS_SAVED_CODE, document_saved_key(document, entry->digest)));
    function->measured = saved_function_figures(saved, check, &document->state);
    function->saved = saved_function_findings(saved, check, &document->state);
}

FunctionInfo document_function_info(Arena *arena, Document *document, size_t index)
{
    DocumentFunction *entry = &document->entries[index];
    FunctionInfo info = {result_for(document_name(document), entry->source),
                         entry->source->skipped};
    FunctionResult *function = &info.function, fresh = *function;
    Error error;
    if (info.skipped)
        return info;
    if (!document_knows(document, index))
        entry->forecast =
            forecast_source(arena, &document->context, document->source, index, &fresh, &error)
                ? analysis_json_of_forecast(&fresh)
                : json_text(error.message);
    json_t *forecast = known_forecast(document, index);
    if (!json_is_array(forecast)) {
        info.skipped = forecast ? json_string_value(forecast) : "the model gives no number";
        return info;
    }
    analysis_json_read_forecast(arena, forecast, function);
    document_find_saved(document, index, function);
    function->findings = document_findings(arena, document, index);
    info.change = analysis_json_read_change(
        analysis_json_find(document->analysis, ANALYSIS_CHANGES, entry->digest));
    return info;
}

size_t document_function_at(const Document *document, size_t line)
{
    size_t found = document->count;
    for (size_t i = document->count; i-- > 0;) {
        const SourceFunction *function = document->entries[i].source;
        if (line >= (size_t)function->line - 1 && line < (size_t)function->end_line &&
            (found == document->count || !function->skipped))
            found = i;
    }
    return found;
}

TextRange document_name_span(Document *document, size_t index)
{
    const SourceFunction *function = document->entries[index].source;
    return contents_find(&document->contents, (size_t)function->line - 1, function->name);
}
