/* C text, through the pre-pass and the program graph, to the networks' input. */
#include "features/encode_source.h"
#include "fuzz.h"

#include <string.h>

static const Vocabulary *vocabulary;
static const char *path;

static void sow_cases(Seeds *seeds, const char *file, const char *separator, const char *end,
                      const char *format)
{
    StringList cases = fuzz_split(test_arena(), read_text(file), separator);
    for (size_t i = 1; i < cases.count; i++)
        seed_text(seeds, arena_format(test_arena(), format,
                                      fuzz_split(test_arena(), cases.items[i], end).items[0]));
}

static void sow(Seeds *seeds)
{
    vocabulary = vocabulary_train(test_arena(), (const char *[]){"count", "counts"}, 2, 260);
    path = scratch_path("input.c");
    scratch_file("local.h", "#pragma once\n#include \"local.h\"\n#define EACH(i) for (;; i++)\n");
    seed_text(seeds, "#include \"local.h\"\nvoid f(int i) { EACH(i) if (N > i) break; }\n");
#define DATA PROJECT_ROOT "/tests/source/data/"
    seed_files(seeds, DATA "forms/*.c");
    sow_cases(seeds, DATA "reader/definitions.txt", "\n===", "\n---", "//%s\n");
    sow_cases(seeds, DATA "reader/rewrites.txt", "\n===", "\n---", "//%s\n");
    sow_cases(seeds, DATA "reader/conditions.txt", "\n", "\n", "#if %s\nint f() {}\n#endif\n");
    sow_cases(seeds, DATA "graph/control.txt", "code:", "\n", "void f(int x) {%s}");
    sow_cases(seeds, DATA "graph/next_use.txt", "code:", "\n", "void f(int x) {%s}");
    sow_cases(seeds, DATA "graph/compute_from.txt", "code:", "\n", "void f(int x) {%s}");
}

static void check_graph(const Graph *graph)
{
    size_t nodes = graph->nodes.count;
    REQUIRE(graph->edges[EDGE_AST].count == nodes - 1, "the syntax edges are not a tree");
    for (size_t i = 0; i < nodes; i++)
        REQUIRE(graph->nodes.items[i].type < graph_type_count() && graph->nodes.items[i].line > 0,
                "a node has no type or no line");
    for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++) {
        const GraphEdge *edges = graph->edges[kind].items;
        for (size_t i = 0; i < graph->edges[kind].count; i++)
            REQUIRE(edges[i].from < nodes && edges[i].to < nodes, "an edge leaves the graph");
    }
}

static bool run(Arena *arena, Bytes input)
{
    SourceOptions options = {.optimizing = true};
    LIST_PUSH(arena, &options.macros, "-DN=4");
    Error error = {0};
    Source *source = source_parse(path, input.bytes, input.size, &options, &error);
    if (!fuzz_outcome(source, &error))
        return false;
    source_add_included(source, input.bytes, input.size, &options);
    for (size_t i = 0; i < source_function_count(source); i++) {
        const SourceFunction *function = source_function(source, i);
        REQUIRE(0 < function->line && function->line <= function->end_line, "lines out of order");
        *error.message = '\0';
        const Graph *graph = graph_build(arena, source, i, &error);
        if (!fuzz_outcome(graph, &error))
            continue;
        check_graph(graph);
        encode_graph(arena, arena, graph, function->line, &(Architecture){8, 1, 1}, vocabulary);
    }
    source_close(source);
    return true;
}

const FuzzTarget fuzz_source = {
    "source", sow, run,
    "\n#define A(x, ...) |\n#define A |\n#undef A\n|\n#if |\n#ifdef A\n|\n#elif |\n#else\n|"
    "\n#endif\n|\n#include \"local.h\"\n|\n#include A\n|\n#pragma |\n#line 9\n|defined|"
    "__has_include(|__VA_ARGS__|__VA_OPT__(|__LINE__|_Pragma(|##|#|A(|\\\n|\r|/*|*/|//|\"|'|L\"|"
    "R\"(|<%|%>|<:|%:|\xef\xbb\xbf|\xff\xfe|\\u00e9|({|})|[[|]]|...|->|&&|?|:|<<|/ -1|% 0|"
    "9223372036854775807|0x1p-3|1'000|if (|else |for (;;)|while (|do |switch (|case 1:|default:|"
    "goto |goto *|break;|continue;|return |sizeof|typedef |struct |union |enum |static |"
    "extern \"C\" {|typeof(|_Generic(|_Atomic(|_Alignas(|_Static_assert(|__attribute__((|asm(|"
    "asm goto(|__extension__|__label__|__builtin_va_arg(|offsetof(|int f() {|(int){|.a =|"
    "template<|class |namespace "};
