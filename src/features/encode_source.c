/* Symbols are the node types, then the node features, then the vocabulary. Relations are the kinds
 * of edge, each followed by its reverse. */
#include "features/encode_source.h"

#include "base/hash.h"
#include "records/labels.h"

#include <string.h>

enum { RELATION_COUNT = 2 * EDGE_KIND_COUNT, USUAL_SYMBOLS = 5 /* of a node */ };

size_t encode_structural_symbols(void)
{
    return graph_type_count() + NODE_FEATURE_COUNT;
}

GgnnShape encode_common_shape(const Architecture *architecture)
{
    return (GgnnShape){
        .layers = (size_t)architecture->layers,
        .steps = (size_t)architecture->steps,
        .readout = {(size_t)architecture->width, LEVEL_COUNT, SHARE_COUNT, BIN_COUNT}};
}

GgnnShape encode_shape(const Architecture *architecture, const Vocabulary *vocabulary)
{
    GgnnShape shape = encode_common_shape(architecture);
    shape.structural_symbols = encode_structural_symbols();
    shape.symbols = shape.structural_symbols + vocabulary_size(vocabulary);
    shape.relations = RELATION_COUNT;
    return shape;
}

size_t encode_node(uint32_t symbols[MOST_STRUCTURAL_SYMBOLS], const GraphNode *node,
                   NodeFeatureSet features)
{
    size_t count = 0;
    symbols[count++] = node->type;
    for (uint32_t types = (uint32_t)graph_type_count(); features; features &= features - 1)
        symbols[count++] = types + (uint32_t)__builtin_ctz(features);
    return count;
}

typedef LIST(uint32_t) Symbols;

/* A function uses a few tokens again and again, so the latest are remembered by their hash. */
enum { TOKENS_REMEMBERED = 256 };

typedef struct {
    const char *token; /* NULL in a free entry */
    uint32_t count, ids[MOST_SUB_TOKENS];
} EncodedToken;

static void add_sub_tokens(Arena *arena, Symbols *symbols, const Vocabulary *vocabulary,
                           EncodedToken memory[TOKENS_REMEMBERED], const char *token)
{
    EncodedToken *known = &memory[hash_quickly(token, strlen(token)) % TOKENS_REMEMBERED];
    if (!known->token || strcmp(known->token, token) != 0) {
        known->token = token;
        known->count = (uint32_t)vocabulary_encode(vocabulary, token, known->ids, MOST_SUB_TOKENS);
    }
    uint32_t first = (uint32_t)encode_structural_symbols();
    for (size_t i = 0; i < known->count; i++)
        LIST_PUSH(arena, symbols, first + known->ids[i]);
}

void encode_links(Arena *arena, Arena *scratch, const Link *links, size_t count, size_t node_count,
                  Relation both[2])
{
    Link *reversed = ARENA_NEW(scratch, Link, count);
    for (size_t i = 0; i < count; i++)
        reversed[i] = (Link){links[i].to, links[i].from};
    both[0] = relation_build(arena, scratch, links, count, node_count);
    both[1] = relation_build(arena, scratch, reversed, count, node_count);
}

static const Relation *encode_edges(Arena *arena, Arena *scratch, const Graph *graph,
                                    unsigned left_out)
{
    Relation *relations = ARENA_NEW(arena, Relation, RELATION_COUNT);
    for (size_t kind = 0; kind < EDGE_KIND_COUNT; kind++) {
        size_t count = left_out >> kind & 1 ? 0 : graph->edges[kind].count;
        Link *links = ARENA_NEW(scratch, Link, count);
        for (size_t i = 0; i < count; i++)
            links[i] = (Link){graph->edges[kind].items[i].from, graph->edges[kind].items[i].to};
        encode_links(arena, scratch, links, count, graph->nodes.count, relations + 2 * kind);
    }
    return relations;
}

static Groups group_by_line(Arena *arena, const Graph *graph, int line)
{
    uint32_t *offsets = ARENA_NEW(arena, uint32_t, graph->nodes.count), last = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        int own = graph->nodes.items[i].line;
        offsets[i] = own > line ? (uint32_t)(own - line) : 0;
        last = offsets[i] > last ? offsets[i] : last;
    }
    return (Groups){last + 1, offsets};
}

GgnnInput encode_graph(Arena *arena, Arena *scratch, const Graph *graph, int line,
                       const Architecture *architecture, const Vocabulary *vocabulary)
{
    size_t count = graph->nodes.count;
    const NodeFeatureSet *features =
        architecture->paper_embedding ? NULL : node_features_find(scratch, graph);
    uint32_t *starts = ARENA_NEW(arena, uint32_t, count + 1);
    Symbols symbols = {ARENA_NEW(scratch, uint32_t, (USUAL_SYMBOLS * count)),
                       .capacity = USUAL_SYMBOLS * count};
    EncodedToken memory[TOKENS_REMEMBERED] = {0};
    for (size_t i = 0; i < count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        uint32_t structural[MOST_STRUCTURAL_SYMBOLS];
        size_t own = features || !node->token
                         ? encode_node(structural, node, features ? features[i] : 0)
                         : 0;
        for (size_t j = 0; j < own; j++)
            LIST_PUSH(scratch, &symbols, structural[j]);
        if (node->token)
            add_sub_tokens(scratch, &symbols, vocabulary, memory, node->token);
        starts[i + 1] = (uint32_t)symbols.count;
    }
    const void *kept = arena_copy(arena, symbols.items, symbols.count * sizeof *symbols.items);
    return (GgnnInput){count, starts, kept,
                       encode_edges(arena, scratch, graph, architecture->left_out),
                       group_by_line(arena, graph, line)};
}

static uint64_t hash_name(uint64_t hash, const char *name)
{
    return hash_bytes(hash, name, strlen(name) + 1);
}

uint64_t encode_fingerprint(void)
{
    uint64_t hash = HASH_START;
    for (size_t type = 0; type < graph_type_count(); type++)
        hash = hash_name(hash, graph_type_name((uint16_t)type));
#define X(name) hash = hash_name(hash, #name);
    NODE_FEATURE_KINDS(X)
#undef X
    for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++)
        hash = hash_name(hash, edge_kind_name(kind));
    for (Level level = 0; level < LEVEL_COUNT; level++)
        hash = hash_name(hash, level_name(level));
    for (Share share = 0; share < SHARE_COUNT; share++)
        hash = hash_name(hash, share_key(share));
    return hash_bytes(hash, &(uint8_t){BIN_COUNT}, 1);
}
