/* One version of the files that differ, as flat lists: routines hold nodes, which hold sites, and
 * each site comes from a token in some function's body. The stages fill in the counts and rates.
 * It all lives in one arena. */
#pragma once

#include "carry/expansion.h"
#include "records/fact_labels.h"

#define CARRY_NONE UINT32_MAX

enum { CARRY_OLD, CARRY_NEW };
enum { DEEPEST_CONTEXT = 6 };

typedef LIST(uint32_t) CarryIndexes;

/* A function as it is written. Files that include the same one share it. */
typedef struct {
    const char *name;
    uint32_t first_word, end_word;
    bool has_run; /* in the old version */
} CarryBody;

typedef struct {
    const ExpandedToken *token;
    uint32_t body;
    uint32_t kin;    /* equal for words of either version that stand for each other */
    uint32_t phrase; /* equal for those whose surroundings read alike, as in uses of one macro */
    bool is_matched, is_replaced; /* it has kin in the other version; and that has another text */
} CarryWord;

/* An instruction. */
typedef struct {
    const Op *op;
    uint32_t node;
    uint32_t word;                     /* or CARRY_NONE */
    uint32_t callers[DEEPEST_CONTEXT]; /* the calls that inline it, innermost first; likewise */
    double misses[MISS_LEVELS];        /* for each execution, of L1, L2 and L3 */
    double outside; /* for each execution, the cycles of a `rep` or of code that is not here */
} CarrySite;

typedef struct {
    uint32_t to; /* a node */
    bool is_jump;
    double chance;
} CarryEdge;

/* A basic block. */
typedef struct {
    const CodeBlock *code;
    uint32_t routine, first_site, end_site, first_edge, end_edge;
    uint32_t callee;      /* a routine, or CARRY_NONE */
    uint32_t counterpart; /* of a branch: the most similar one in the other version; likewise */
    double count;
    double stop;        /* the chance that control takes none of its edges */
    double mispredicts; /* for each execution */
    double trust;       /* from 0 to 1: how far the run speaks for its edges' chances */
    double cycles;      /* for each execution, in a replay */
} CarryNode;

/* A function as it is compiled: perhaps a clone, and with others inlined. */
typedef struct {
    const char *name; /* in the source */
    const CfgFunction *cfg;
    const ExpandedUnit *unit;
    size_t unit_number;
    uint32_t body; /* or CARRY_NONE */
    uint32_t first_node, end_node;
    uint32_t twin;     /* the other version's routine with the same instructions, or CARRY_NONE */
    uint32_t namesake; /* its twin, or else the one with the same symbol; likewise */
    double entries;    /* how often it starts */
    double from_afar;  /* how many of those are not by a direct call from a routine */
    double ran_cycles; /* its own, in the run */
    bool is_pointed_to;
} CarryRoutine;

typedef LIST(const ExpandedUnit *) ExpandedUnits;

typedef struct {
    ExpandedUnits units;
    LIST(CarryBody) bodies;
    LIST(CarryWord) words;
    LIST(CarryRoutine) routines;
    LIST(CarryNode) nodes;
    LIST(CarryEdge) edges;
    LIST(CarrySite) sites;
} CarryProgram;

/* The units have been compiled, and outlast it. One that this version lacks is NULL. */
CarryProgram carry_program_build(Arena *arena, const ExpandedUnits *units);

/* The instructions that it executes, by its nodes' counts. */
double program_work(const CarryProgram *program);

/* Adds a call of its callee to each node's cost for one execution, as a part of the run. */
double *program_include_callees(Arena *arena, const CarryProgram *program, const double *own);

/* Gives routines their twins and namesakes. */
void carry_find_twins(Arena *arena, CarryProgram programs[2]);

#define EACH_OF(item, list)                                                                        \
    for (__typeof__(*(list)->items) *(item) = (list)->items;                                       \
         (size_t)((item) - (list)->items) < (list)->count; (item)++)
#define EACH_EDGE(edge, program, node)                                                             \
    for (CarryEdge * (edge) = (program)->edges.items + (node)->first_edge;                         \
         (edge) < (program)->edges.items + (node)->end_edge; (edge)++)
#define EACH_SITE(site, program, node)                                                             \
    for (CarrySite * (site) = (program)->sites.items + (node)->first_site;                         \
         (site) < (program)->sites.items + (node)->end_site; (site)++)
#define EACH_NODE(node, program, routine)                                                          \
    for (CarryNode * (node) = (program)->nodes.items + (routine)->first_node;                      \
         (node) < (program)->nodes.items + (routine)->end_node; (node)++)

static inline uint32_t node_ways(const CarryNode *node)
{
    return node->end_edge - node->first_edge;
}

static inline uint32_t node_size(const CarryNode *node)
{
    return node->end_site - node->first_site;
}

static inline bool node_has_twin(const CarryProgram *program, const CarryNode *node)
{
    return program->routines.items[node->routine].twin != CARRY_NONE;
}

/* Its own word at depth 0, and then those of the calls that inline it. */
static inline uint32_t site_word(const CarrySite *site, size_t depth)
{
    return depth == 0 ? site->word : site->callers[depth - 1];
}

/* Its word's kin if that is in both versions, or else CARRY_NONE. */
static inline uint32_t shared_kin(const CarryProgram *program, uint32_t word)
{
    return word != CARRY_NONE && program->words.items[word].is_matched
               ? program->words.items[word].kin
               : CARRY_NONE;
}

static inline uint32_t shared_phrase(const CarryProgram *program, uint32_t word)
{
    return shared_kin(program, word) != CARRY_NONE ? program->words.items[word].phrase : CARRY_NONE;
}

static inline double node_outside(const CarryProgram *program, const CarryNode *node)
{
    double cycles = 0;
    EACH_SITE(site, program, node)
        cycles += site->outside;
    return cycles;
}

/* Whether it calls, or jumps to, code that is no routine or is reached through a pointer. */
static inline bool node_calls_out(const CarryNode *node)
{
    return node->code->call && node->callee == CARRY_NONE;
}
