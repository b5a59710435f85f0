/* Each function's source and control flow. The page keeps the result's own line numbers, as the
 * other views do. */
#include "report/html/page_data.h"

#include "base/text.h"
#include "records/json.h"
#include "report/quoting.h"
#include "source/graph/graph.h"
#include "source/source.h"

#include <stdlib.h>
#include <string.h>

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

static json_t *source_of(Sources *sources, const FunctionResult *function, Quote quote)
{
    json_t *lines = json_array();
    const char *text;
    for (int i = 0; (text = quote_line(sources, function, quote, function->line + i)); i++)
        json_array_append_new(lines, json_text(text));
    return json_pack("{si so}", "now", quote.first, "lines", lines);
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
    Map places = {0};
    Source *source = NULL;
    const char *file = entries->function->file;
    if (!text_matches(file_name(file), "*.rs *.cc *.hh *.[ch]pp *.[ch]xx") &&
        sources_read(&sources, &scratch, file, &whole))
        source = source_parse(file, whole.bytes, whole.size, &(SourceOptions){.optimizing = true},
                              &(Error){0});
    for (size_t i = 0; source && i < source_function_count(source); i++)
        map_slot(&scratch, &places, &source_function(source, i)->line, sizeof(int), i);
    for (const PageFunction *entry = entries; entry < entries + count; entry++) {
        const FunctionResult *function = entry->function;
        Quote quote = quote_open(&sources, listing->result, function);
        size_t index;
        if (quote.refusal)
            json_object_set_new(entry->object, "noSource", json_string(quote.refusal));
        else
            json_object_set_new(entry->object, "source", source_of(&sources, function, quote));
        if (!quote.refusal && map_find(&places, &quote.first, sizeof(int), &index))
            json_object_set_new(entry->object, "flow",
                                flow_of(source, index, quote.first - function->line));
    }
    source_close(source);
    arena_free(&scratch);
}

void page_add_sources(const Listing *listing, json_t *functions)
{
    size_t count = listing->rows.count;
    PageFunction *entries = ARENA_NEW(listing->arena, PageFunction, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (PageFunction){listing->rows.items[i].function, json_array_get(functions, i)};
    qsort(entries, count, sizeof *entries, by_file);
    for (size_t first = 0, end = 1; first < count; end++)
        if (end == count || by_file(&entries[first], &entries[end]) != 0) {
            add_file(listing, &entries[first], end - first);
            first = end;
        }
}
