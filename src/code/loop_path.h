/* One path through a loop's body, and the state in which the loop is entered. */
#pragma once

#include "code/integer_emulator.h"

typedef struct {
    const CfgBlock *block;
    size_t first, end; /* among the path's instructions */
    bool may_leave;    /* it can leave the loop */
    bool chooses;      /* it has several successors within the loop */
} PathBlock;

typedef struct {
    LIST(PathBlock) blocks; /* from the header; none if the loop is too long to follow */
    LIST(Decoded) instructions;
} LoopPath;

/* The path with the most instructions, which is the one that every build of a loop has in common.
 * It passes once through any loop inside. */
LoopPath loop_path_find(Arena *arena, const Image *image, const CfgFunction *function,
                        uint32_t loop);

/* The state at the start of each loop, as the blocks that dominate it leave it. In `arena`. */
IntegerEmulator *loop_entry_states(Arena *arena, const Image *image, const CfgFunction *function);

/* The trip count, or 0 if the code does not say. */
double loop_path_trips(const LoopPath *path, IntegerEmulator entry);
