/* Notes what one process ran in its untraced stretches, and below which calls. */
#pragma once

#include "simulate/calls/call_stack.h"

/* Zeroed is empty, once it has an arena and a profile. */
typedef struct {
    Arena *arena;
    Profile *profile;
    LIST(double) instructions; /* by inline stack, since the last stretch or traced pass */
    LIST(uint32_t) used;       /* the inline stacks that have any */
    bool has_begun;            /* so each later window stands for a stretch too */
} Stretches;

/* Passes that were only counted. They may be of a stretch, or of a skip between two windows. */
void stretches_count(Stretches *stretches, const CallBlock *block, MessageExit exit,
                     uint64_t passes, bool only_in_focus);
/* Those were of a skip. */
void stretches_drop(Stretches *stretches);
/* Those were of a stretch, during all of which these frames were open. */
void stretches_keep(Stretches *stretches, const SentFrame *frames, size_t count);
