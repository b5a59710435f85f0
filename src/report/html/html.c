/* One page that needs no other file. It holds the result as JSON, with each function's source and
 * control flow, and page/page.js draws that. */
#include "report/rows.h"

#include "base/files/file.h"
#include "base/text.h"
#include "page_template.h"
#include "records/json.h"
#include "report/findings/findings_view.h"
#include "report/quoting.h"
#include "report/sources.h"
#include "source/graph/graph.h"
#include "toolchain/command_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A saved result may name any file, but only code is put in the page. */
#define CODE_FILES "*.[chS] *.cc *.hh *.[ch]pp *.[ch]xx *.inc *.inl"

enum { MOST_FLOW_EDGES = 400 };

typedef struct {
    const FunctionResult *function;
    json_t *object;
} PageFunction;

static int by_file(const void *left, const void *right)
{
    return strcmp(((const PageFunction *)left)->function->file,
                  ((const PageFunction *)right)->function->file);
}

/* The page keeps the result's own line numbers, as the other views do. */
static json_t *source_of(Sources *sources, const FunctionResult *function, Quote quote)
{
    json_t *lines = json_array();
    const char *text;
    for (int i = 0;
         i < quote.count && (text = sources_line(sources, function->file, quote.first + i)); i++)
        json_array_append_new(lines, json_text(text));
    return json_pack("{si si so}", "first", function->line, "now", quote.first, "lines", lines);
}

/* The program graph's control-flow edges, from line to line, each less `shift`. */
static json_t *flow_of(Source *source, size_t index, int shift)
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
                json_array_append_new(flow, json_pack("[iii]", ends[0] - shift, ends[1] - shift,
                                                      kind == EDGE_MAY_EXECUTE));
        }
    if (seen.count > MOST_FLOW_EDGES)
        json_array_clear(flow);
    arena_free(&scratch);
    return flow;
}

static void add_file(const Listing *listing, const PageFunction *entries, size_t count)
{
    Arena scratch = {0};
    Sources sources = {&scratch, listing->view.text};
    Bytes whole;
    Error ignored;
    Map places = {0};
    SourceLines lines = {0};
    Source *source = NULL;
    const char *file = entries->function->file;
    if (sources_read(&sources, &scratch, file, &whole)) {
        source_lines_read(&scratch, whole.bytes, whole.size, &lines);
        source = source_parse(file, whole.bytes, whole.size, &(SourceOptions){.optimizing = true},
                              &ignored);
    }
    for (size_t i = 0; source && i < source_function_count(source); i++)
        map_slot(&scratch, &places, &source_function(source, i)->line, sizeof(int), i);
    for (const PageFunction *entry = entries; entry < entries + count; entry++) {
        const FunctionResult *function = entry->function;
        Quote quote = quote_find(listing->result, function, &lines.lines);
        size_t index;
        bool is_defined = map_find(&places, &quote.first, sizeof(int), &index);
        if (!quote.refusal && !is_defined && !text_matches(file_name(file), CODE_FILES))
            quote.refusal = "Its file is not C, C++ or assembly, so it is not quoted.";
        if (quote.refusal)
            json_object_set_new(entry->object, "no_source", json_string(quote.refusal));
        else
            json_object_set_new(entry->object, "source", source_of(&sources, function, quote));
        if (!quote.refusal && is_defined)
            json_object_set_new(entry->object, "flow",
                                flow_of(source, index, quote.first - function->line));
    }
    source_close(source);
    arena_free(&scratch);
}

/* The page's table then has the row's shares, as the terminal's does. */
static void make_inclusive(const Listing *listing, const Row *row, json_t *object)
{
    Row own = row_of_function(listing->result, row->function, false);
    json_object_set_new(object, "own",
                        json_pack("{sO so}", "shares", json_object_get(object, "shares"), "part",
                                  json_real(own.weight)));
    json_object_set_new(object, "shares", json_shares(&row->shares));
    json_object_set_new(object, "bottleneck", json_stall(row->bottleneck));
}

static void add_functions(const Listing *listing, json_t *functions)
{
    size_t count = listing->rows.count;
    PageFunction *entries = ARENA_NEW(listing->arena, PageFunction, count);
    for (size_t i = 0; i < count; i++) {
        const Row *row = &listing->rows.items[i];
        entries[i] = (PageFunction){row->function, json_array_get(functions, i)};
        if (!isnan(row->weight))
            json_object_set_new(entries[i].object, "part", json_real(row->weight));
        if (listing->view.inclusive && row->function->inclusive && listing->result->total)
            make_inclusive(listing, row, entries[i].object);
        for (size_t j = 0; j < row->function->findings.count; j++)
            json_object_set_new(
                json_array_get(json_object_get(entries[i].object, "findings"), j), "gain_text",
                json_string(finding_gain(listing->arena, &row->function->findings.items[j])));
    }
    qsort(entries, count, sizeof *entries, by_file);
    for (size_t first = 0, end = 1; first < count; end++)
        if (end == count || by_file(&entries[first], &entries[end]) != 0) {
            add_file(listing, &entries[first], end - first);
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
    if (!result->what_if_cpu && result->what_if_assumptions)
        buffer_format(&text, "Findings are from a what-if replay, with %s.",
                      result->what_if_assumptions);
    json_object_set_new(root, "notes", json_text(buffer_text(&text)));
    if (result->command.count > 0)
        json_object_set_new(
            root, "command_line",
            json_text(text_printable(listing->arena,
                                     command_line_join(listing->arena, &result->command))));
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
