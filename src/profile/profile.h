/* What a run cost, instruction by instruction, summed over its processes. An instruction is known
 * by its file and its offset there, so it is the same one wherever the file was loaded. */
#pragma once

#include "base/map.h"
#include "binary/binary.h"
#include "profile/causes.h"
#include "profile/windows.h"
#include "records/shares.h"

/* Passes that went through the timing model, and what they were charged. */
typedef struct {
    double passes;
    double slots[SLOT_KIND_COUNT];
    double time; /* in slots, for which they were the next to retire */
} SampledCost;

/* The functions that an instruction lies in, as indexes into the profile's, each only once. They go
 * from the innermost inlined one, which it counts for, to the one whose symbol holds it. */
typedef struct {
    uint32_t count;
    uint32_t functions[];
} InlineStack;

/* The instructions that tell where Valgrind differs from the real CPU. */
typedef enum {
    INSTRUCTION_OTHER,
    INSTRUCTION_X87, /* arithmetic only */
    INSTRUCTION_CPUID,
    INSTRUCTION_VEX
} InstructionKind;

/* One instruction, also called a site. It makes one pass each time it runs, or one for each
 * repetition under `rep`. */
struct InstructionProfile {
    const InlineStack *inline_stack;
    uint64_t offset;
    uint32_t object, number; /* indexes into the profile's objects and sites */
    int line;                /* in the innermost function; 0 if unknown */
    bool unknown;            /* the model has no timings for it */
    uint8_t kind;            /* an InstructionKind */
    uint64_t passes, executions;
    uint64_t detailed_executions;
    SampledCost startup;  /* from the start of each process, where every pass is timed */
    SampledCost windows;  /* from a sample of the other passes, weighted by how sparse it was */
    double kernel_cycles; /* for its system calls and page faults, none of which is sampled */
};

typedef struct {
    const char *name, *file, *object;
    int line;
    bool is_own; /* it has source, and is not part of the system or of a language's library */
    /* What ran in its calls. Here `passes` counts instructions. */
    SampledCost called_startup, called_windows;
    double inclusive_kernel_cycles; /* with its own */
    uint64_t last_kernel_work;      /* the one that was last added to those */
} ProfileFunction;

typedef struct {
    const char *path; /* "" for code that is in no file */
    int descriptor;   /* -1 if it could not be opened */
    Binary *binary;   /* NULL while it is closed to save memory */
} ProfileObject;

enum { OPEN_BINARIES = 32, SITE_CHUNK_BYTES = 128 };

/* Zeroed is empty. The owner calls profile_free. */
typedef struct {
    Arena arena;
    bool no_inline;     /* inlined code counts for the symbol that holds it */
    bool keeps_windows; /* and causes, so that the run can be explained */
    bool calls_lost;    /* the tracer has met a stack whose callers it does not know */
    uint64_t traced_instructions, kernel_works; /* so far */
    LIST(ProfileObject) objects;
    LIST(ProfileFunction) functions;
    LIST(InstructionProfile *) sites;
    LIST(uint32_t *)
    site_chunks; /* for each byte of a chunk of code, 1 + its site's index, or 0 */
    Map object_indexes, pinned_objects, function_indexes, chunk_indexes, inline_stack_indexes;
    LIST(const InlineStack *) inline_stacks;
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
/* As function_name_matches. */
bool profile_function_is(const Profile *profile, uint32_t function, const char *name);
/* Whether the site lies in a function of this name. */
bool profile_site_is_in(const Profile *profile, const InstructionProfile *site, const char *name);
/* The innermost of its functions that is the program's own; or NULL. */
const ProfileFunction *profile_own_function(const Profile *profile, const InstructionProfile *site);
/* Its line in that function, or else the function's own. The file lives in the profile. */
SourceLine profile_own_line(Profile *profile, const InstructionProfile *site);
/* Whether every open call was followed, so that inclusive costs are known. */
bool profile_knows_calls(const Profile *profile);
void profile_free(Profile *profile);

void sampled_cost_add(SampledCost *sum, const SampledCost *part);

static inline uint32_t inline_stack_outermost(const InlineStack *inline_stack)
{
    return inline_stack->functions[inline_stack->count - 1];
}
