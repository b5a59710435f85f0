/* One page that needs no other file. It holds the result as JSON, with each function's source and
 * control flow, and page/page.js draws that. */
#include "report/rows.h"

#include "base/file.h"
#include "base/text.h"
#include "page_template.h"
#include "records/json.h"
#include "report/findings_view.h"
#include "report/sources.h"
#include "source/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A saved result may name any file, but only code is put in the page. */
#define CODE_FILES "*.[chS] *.cc *.hh *.[ch]pp *.[ch]xx *.inc *.inl"

enum { MOST_FLOW_EDGES = 400, LINES_AFTER = 2 };

typedef struct {
    const FunctionResult *function;
    json_t *object;
} Entry;

static int by_file(const void *left, const void *right)
{
    return strcmp(((const Entry *)left)->function->file, ((const Entry *)right)->function->file);
}

/* A saved run may be older than the file. A function that a macro names is not on its line. */
static json_t *source_of(Sources *sources, const FunctionResult *function)
{
    const char *head = sources_line(sources, function->file, function->line), *text;
    bool is_fresh = function->origin == ORIGIN_PREDICTED || function->assumes;
    if (!head || (!strstr(head, function->name) && !(is_fresh && strchr(head, '('))))
        return NULL;
    int last = function->end_line;
    for (size_t i = 0; !function->end_line && i < function->lines.count; i++)
        last = function->lines.items[i].line > last - LINES_AFTER
                   ? function->lines.items[i].line + LINES_AFTER
                   : last;
    json_t *lines = json_array();
    for (int line = function->line;
         line <= last && (text = sources_line(sources, function->file, line)); line++)
        json_array_append_new(lines, json_text(text));
    return json_pack("{si so}", "first", function->line, "lines", lines);
}

/* The program graph's control-flow edges, from line to line. */
static json_t *flow_of(Source *source, size_t index)
{
    Arena scratch = {0};
    Error ignored;
    Map seen = {0};
    const Graph *graph = graph_build(&scratch, source, index, &ignored);
    json_t *flow = json_array();
    for (EdgeKind kind = EDGE_MUST_EXECUTE; graph && kind <= EDGE_MAY_EXECUTE; kind++)
        for (size_t i = 0; i < graph->edges[kind].count; i++) {
            GraphEdge edge = graph->edges[kind].items[i];
            int ends[] = {graph->nodes.items[edge.from].line, graph->nodes.items[edge.to].line};
            if (ends[0] != ends[1] && ++*map_slot(&scratch, &seen, ends, sizeof ends, 0) == 1)
                json_array_append_new(
                    flow, json_pack("[iii]", ends[0], ends[1], kind == EDGE_MAY_EXECUTE));
        }
    if (seen.count > MOST_FLOW_EDGES)
        json_array_clear(flow);
    arena_free(&scratch);
    return flow;
}

static void add_file(const View *view, const Entry *entries, size_t count)
{
    Arena scratch = {0};
    Sources sources = {&scratch, view->text};
    Bytes whole;
    Error ignored;
    Map places = {0};
    const char *file = entries->function->file;
    Source *source = sources_read(&sources, &scratch, file, &whole)
                         ? source_parse(file, whole.bytes, whole.size,
                                        &(SourceOptions){.optimizing = true}, &ignored)
                         : NULL;
    for (size_t i = 0; source && i < source_function_count(source); i++)
        map_slot(&scratch, &places, &source_function(source, i)->line, sizeof(int), i);
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        size_t index;
        bool is_defined = map_find(&places, &entry->function->line, sizeof(int), &index);
        json_t *text = is_defined || text_matches(file_name(file), CODE_FILES)
                           ? source_of(&sources, entry->function)
                           : NULL;
        if (text)
            json_object_set_new(entry->object, "source", text);
        if (text && is_defined)
            json_object_set_new(entry->object, "flow", flow_of(source, index));
    }
    source_close(source);
    arena_free(&scratch);
}

static void add_functions(const Listing *listing, json_t *functions)
{
    size_t count = listing->rows.count;
    Entry *entries = ARENA_NEW(listing->arena, Entry, count);
    for (size_t i = 0; i < count; i++) {
        const Row *row = &listing->rows.items[i];
        entries[i] = (Entry){row->function, json_array_get(functions, i)};
        if (!isnan(row->weight))
            json_object_set_new(entries[i].object, "part", json_fraction(row->weight));
        for (size_t j = 0; j < row->function->findings.count; j++)
            json_object_set_new(
                json_array_get(json_object_get(entries[i].object, "findings"), j), "gain_text",
                json_string(finding_gain(listing->arena, &row->function->findings.items[j])));
    }
    qsort(entries, count, sizeof *entries, by_file);
    for (size_t first = 0, end = 1; first < count; end++)
        if (end == count || by_file(&entries[first], &entries[end]) != 0) {
            add_file(&listing->view, &entries[first], end - first);
            first = end;
        }
}

static void add_words(const Listing *listing, json_t *root)
{
    const Result *result = listing->result;
    StringList notes =
        result->what_if_cpu ? findings_notes(listing->arena, result) : notes_on_origin(listing);
    Buffer text = {0};
    for (size_t i = 0; i < notes.count; i++)
        buffer_format(&text, "%s ", notes.items[i]);
    if (!result->what_if_cpu && result->what_if_terms)
        buffer_format(&text, "Findings are simulated, with %s.", result->what_if_terms);
    json_object_set_new(root, "notes", json_text(buffer_text(&text)));
    json_object_set_new(root, "title",
                        json_sprintf("perfcast: %s", result->what_if_cpu ? "explanation"
                                                     : result->total     ? "run"
                                                     : result->import    ? "import"
                                                                         : "forecast"));
    buffer_free(&text);
}

/* In JSON a "<" can stand only in a string, and without one nothing can end the script element. */
void report_html(Buffer *out, const Listing *listing)
{
    json_t *root = listing_to_json(listing);
    add_functions(listing, json_object_get(root, "functions"));
    add_words(listing, root);
    Buffer data = {0};
    json_put(&data, root, false);
    json_decref(root);
    const char *page = (const char *)page_template, *mark = strstr(page, "@DATA@");
    buffer_append(out, page, (size_t)(mark - page));
    for (const char *rest = buffer_text(&data); *rest;) {
        size_t plain = strcspn(rest, "<");
        buffer_append(out, rest, plain);
        buffer_put(out, rest[plain] ? "\\u003c" : "");
        rest += plain + (rest[plain] != '\0');
    }
    buffer_put(out, mark + strlen("@DATA@"));
    buffer_free(&data);
}
