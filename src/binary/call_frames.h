/* How to find a function's caller at each of its instructions, from the file's unwind table. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct CallFrames CallFrames;

/* Reads from `descriptor`, which the caller keeps open until call_frames_close. Never fails: a file
 * with no table has no rules. */
CallFrames *call_frames_open(int descriptor);
void call_frames_close(CallFrames *frames);

typedef enum {
    FRAME_NO_RULE,
    FRAME_OUTERMOST,
    FRAME_UNSUPPORTED, /* the rule needs more than the stack and frame pointers */
    FRAME_FROM_STACK_POINTER,
    FRAME_FROM_FRAME_POINTER,
} FrameBase;

/* The caller's stack pointer is the base plus `offset`, and the return address lies just below it.
 */
typedef struct {
    FrameBase base;
    int64_t offset;
    int64_t
        saved_frame_pointer; /* from the caller's stack pointer; 0 if the register still has it */
} FrameRule;

/* For the code at `offset` in the file. */
FrameRule call_frames_find(CallFrames *frames, uint64_t offset);
