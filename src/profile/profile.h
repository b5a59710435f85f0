/* What a run cost, instruction by instruction, summed over its processes. An instruction is known
 * by its file and its offset there, so it is the same one wherever the file was loaded. */
#pragma once

#include "base/map.h"
#include "binary/binary.h"
#include "binary/system_paths.h"
#include "profile/causes.h"
#include "profile/contexts.h"
#include "profile/windows.h"
#include "records/function_place.h"

typedef struct {
    uint32_t function; /* an index into the profile's */
    int call_line;     /* where the next frame inlines it; 0 if unknown, or for the last */
} InlineFrame;

/* The functions that an instruction lies in, each only once. They go
 * from the innermost inlined one, which it counts for, to the one whose symbol holds it. */
typedef struct {
    uint32_t number, count; /* the first is an index into the profile's */
    InlineFrame frames[];
} InlineStack;

/* The instructions that tell where Valgrind differs from the real CPU. */
typedef enum {
    INSTRUCTION_OTHER,
    INSTRUCTION_X87, /* arithmetic only */
    INSTRUCTION_CPUID,
    INSTRUCTION_VEX
} InstructionKind;

enum { LONGEST_INSTRUCTION = 15 };

/* One instruction, also called a site. It makes one pass each time it runs, or one for each
 * repetition under `rep`. */
struct InstructionProfile {
    const InlineStack *inline_stack;
    uint64_t offset;
    uint32_t object, number; /* indexes into the profile's objects and sites */
    int line;                /* in the innermost function; 0 if unknown */
    bool unknown;            /* the model has no timings for it */
    bool is_borrowed; /* it is a library's, though it may be inlined in the program's own code */
    uint8_t kind;     /* an InstructionKind */
    uint8_t length, code[LONGEST_INSTRUCTION]; /* from a traced run only */
    uint64_t passes, executions;
    uint64_t detailed_executions;
    SampledCost startup;  /* from the start of each process, where every pass is timed */
    SampledCost windows;  /* from a sample of the other passes, weighted by how sparse it was */
    SampledCost later;    /* all of those other passes, once the run has been extrapolated */
    BatchCosts *batches;  /* `windows` again, split up; or NULL if it has none */
    double kernel_cycles; /* for its system calls and page faults, none of which is sampled */
};

typedef struct {
    const char *name, *file, *object;
    int line;
    bool is_focus; /* it has the name of the profile's focus */
    bool is_own;   /* it has source, and is not part of the system or of a language's library */
    bool is_named; /* or else it stands for the code of its object that has no name */
} ProfileFunction;

/* The calls of one function by one instruction, which may be a jump. */
typedef struct {
    const InstructionProfile *site;
    uint32_t callee;
    uint64_t count;
} ProfileCalls;

typedef struct {
    const char *path; /* "" for code that is in no file */
    int descriptor;   /* -1 if it could not be opened */
    Binary *binary;   /* NULL while it is closed to save memory */
} ProfileObject;

enum { OPEN_BINARIES = 32, SITE_CHUNK_BYTES = 128 };

/* Zeroed is empty. The owner calls profile_free. */
typedef struct {
    Arena arena;
    bool no_inline;       /* inlined code counts for the symbol that holds it */
    bool inline_library;  /* or else a library's inlined code counts for the code that uses it */
    const char *focus;    /* the one function to measure, or NULL */
    bool keeps_windows;   /* and causes, so that the run can be explained */
    bool lists_cold_code; /* its assembly has all of the program's own code that ran */
    bool is_steady;       /* its code is simulated where simulate/placement.h puts it */
    bool calls_lost;      /* the tracer has met a stack whose callers it does not know */
    uint64_t traced_instructions; /* so far */
    LIST(ProfileObject) objects;
    LIST(ProfileFunction) functions;
    LIST(InstructionProfile *) sites;
    LIST(uint32_t *)
    site_chunks; /* for each byte of a chunk of code, 1 + its site's index, or 0 */
    Map object_indexes, pinned_objects, function_indexes, chunk_indexes, inline_stack_indexes;
    LIST(const InlineStack *) inline_stacks;
    ProfileContexts contexts;
    LIST(UntracedWork) untraced;
    LIST(ProfileCalls) calls;
    Map call_indexes;
    KeptWindows kept;
    Causes causes;
    size_t open_count, open_objects[OPEN_BINARIES]; /* a ring */
} Profile;

/* The index of the file that is now at `path`. It is held open, since the program may go on to
 * delete or replace it. */
size_t profile_object(Profile *profile, const char *path);
/* Makes `path` lead to a new object from now on, whose file is `descriptor`, or is -1. The profile
 * closes it. */
void profile_pin_object(Profile *profile, const char *path, int descriptor);
/* It stays open until OPEN_BINARIES others have been opened. */
Binary *profile_binary(Profile *profile, size_t index);
/* Finds or adds a site, which lives as long as the profile. */
InstructionProfile *profile_site(Profile *profile, size_t object, uint64_t offset);
/* NULL if no instruction that starts there has been translated. */
const InstructionProfile *profile_find_site(const Profile *profile, size_t object, uint64_t offset);
bool profile_is_in_focus(const Profile *profile, const InlineStack *inline_stack);
/* The innermost of its functions that is the program's own; or NULL. */
const ProfileFunction *profile_own_function(const Profile *profile, const InstructionProfile *site);
/* Its line in that function, or else the function's own. The file lives in the profile. */
SourceLine profile_own_line(Profile *profile, const InstructionProfile *site);
/* In `arena`. */
FunctionPlace profile_function_place(Arena *arena, const Profile *profile, uint32_t function);
/* Each function's place in an order that does not depend on which process came first. */
const uint32_t *profile_rank_functions(Arena *arena, const Profile *profile);
void profile_count_calls(Profile *profile, const InstructionProfile *site, uint32_t callee,
                         uint64_t count);
/* Whether every open call was followed, so that inclusive costs are known. */
bool profile_knows_calls(const Profile *profile);
void profile_free(Profile *profile);

/* From a context of the stack's outermost function, the one of its innermost. `enter` is
 * contexts_enter or contexts_add. */
uint32_t inline_stack_descend(const InlineStack *inline_stack, ProfileContexts *contexts,
                              uint32_t context,
                              uint32_t (*enter)(ProfileContexts *, uint32_t, ContextStep));

static inline uint32_t inline_stack_innermost(const InlineStack *inline_stack)
{
    return inline_stack->frames[0].function;
}

static inline uint32_t inline_stack_outermost(const InlineStack *inline_stack)
{
    return inline_stack->frames[inline_stack->count - 1].function;
}
