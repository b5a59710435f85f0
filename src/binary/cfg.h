/* The control-flow graph of an x86-64 ELF file. It lives in an arena and is read-only, so threads
 * may share it. docs/binary-graph.md describes it. */
#pragma once

#include "binary/image.h"

#include <stdint.h>

/* The flags paper's features of a block. X(constant, JSON key) */
#define BLOCK_FEATURES(X)                                                                          \
    X(ARITHMETIC, "arithmetic")                                                                    \
    X(FLOAT_ARITHMETIC, "float_arithmetic")                                                        \
    X(MEMORY, "memory")                                                                            \
    X(FLOAT_MEMORY, "float_memory")                                                                \
    X(COMPARES, "compares")                                                                        \
    X(JUMPS, "jumps")                                                                              \
    X(CALLS, "calls")                                                                              \
    X(RETURNS, "returns")                                                                          \
    X(REGISTERS, "registers")                                                                      \
    X(INSTRUCTIONS, "instructions")                                                                \
    X(PREDECESSORS, "predecessors")                                                                \
    X(SUCCESSORS, "successors")                                                                    \
    X(LOOP_DEPTH, "loop_depth")

typedef enum {
#define X(constant, key) FEATURE_##constant,
    BLOCK_FEATURES(X)
#undef X
        FEATURE_COUNT
} BlockFeature;

#define FLOW_KINDS(X)                                                                              \
    X(NEXT, "next") /* to the instruction that follows, also after a call */                       \
    X(JUMP, "jump")                                                                                \
    X(TABLE, "table")

typedef enum {
#define X(constant, key) FLOW_##constant,
    FLOW_KINDS(X)
#undef X
} FlowKind;

#define CFG_NONE UINT32_MAX

/* Blocks are numbered within their function, and functions within the graph. */
typedef struct {
    uint32_t from, to;
    FlowKind kind;
} FlowEdge;

typedef struct {
    uint32_t block;
    uint32_t function; /* or CFG_NONE, for a library's function or a call through a pointer */
    const char *name;  /* of a library's function, or else NULL */
    bool is_tail;
} CallEdge;

typedef struct {
    uint64_t address;
    uint32_t size;
    uint32_t features[FEATURE_COUNT];
    bool is_cold;
    uint32_t dominator;  /* the nearest one; CFG_NONE for the entry */
    uint32_t first_edge; /* of those that leave it, which FEATURE_SUCCESSORS counts */
    uint32_t loop;       /* the innermost one that holds it, or CFG_NONE */
} CfgBlock;

/* A natural loop. Those with one header are one loop. */
typedef struct {
    uint32_t header;
    uint32_t parent; /* the loop around it, or CFG_NONE */
    uint32_t depth;  /* from 1 */
} CfgLoop;

typedef struct {
    const char *name; /* its symbol, or "sub_" and its address in hexadecimal */
    uint64_t address;
    bool returns;
    /* The entry, which is empty if no known instruction is there, and then the rest by address. */
    LIST(CfgBlock) blocks;
    LIST(FlowEdge) edges; /* by `from`; no two join the same blocks */
    LIST(CallEdge) calls;
    LIST(CfgLoop) loops;  /* each after the one around it */
    LIST(uint32_t) order; /* the blocks in reverse postorder, so each after its dominator */
} CfgFunction;

typedef struct {
    LIST(CfgFunction) functions;
} Cfg;

/* `file` is the contents of `path`, and is not trusted. The graph keeps no pointer into it. Fails
 * if it has no function. */
bool cfg_build(Arena *arena, const char *path, Bytes file, Cfg *cfg, Error *error);
/* The same for a file that is loaded. */
bool cfg_from_image(Arena *arena, const char *path, const Image *image, Cfg *cfg, Error *error);

/* Whether `block` lies in `loop`, or in a loop inside it. */
bool cfg_loop_holds(const CfgFunction *function, uint32_t loop, uint32_t block);

const char *feature_key(BlockFeature feature);
const char *flow_name(FlowKind kind);
