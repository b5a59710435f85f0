/* What a what-if replay says about one function: its shares, its costly lines and its findings. */
#pragma once

#include "records/result.h"
#include "toolchain/remarks.h"
#include "whatif/study.h"

/* A file that findings may be in. */
typedef struct {
    const char *path; /* as DWARF gives it */
    const char *name; /* as results do */
    const char *text;
    Remarks remarks;
} CompiledFile;

/* A C file and what it compiled to. One thread uses it at a time. */
typedef struct {
    Code *code;
    LIST(CompiledFile) files; /* itself, and then some that it includes */
} Compiled;

/* What a user may say in place of the usual assumptions. */
typedef struct {
    const Cpu *cpu;
    Assumptions values;
    int64_t size; /* of all else; 0 to choose one */
    bool cached, predictable;
} Premises;

/* The cost of a function, or of all the copies of one that is inlined in it. */
typedef struct {
    const char *name; /* as long as the object lives */
    Shares shares;
    double cycles; /* in one call of the outer function */
    LineResults lines;
} Portion;

typedef struct {
    Finding finding;
    const CompiledFile *file; /* that holds its line */
    const char *function;     /* that holds its loop, or NULL */
    int call_line;            /* where the compiled file itself has that loop inlined, or 0 */
} PlacedFinding;

typedef LIST(PlacedFinding) PlacedFindings;

typedef struct {
    Portion own;
    double instructions;
    LIST(Portion) inlined;
    const char *assumes;
    PlacedFindings findings;           /* also in what it calls */
    LIST(const CfgFunction *) entered; /* the other functions whose loops it went through */
    StringList used;                   /* the names of the premises' values that it has */
} Explanation;

/* The explanation lives in `arena`. Returns false, with a `reason`, if the function cannot be
 * replayed. */
bool explain_function(Arena *arena, const Compiled *compiled, const Premises *premises,
                      const CfgFunction *function, Explanation *explanation, const char **reason);

/* For `diff` too: */
/* As in "large data and unpredictable branches". */
const char *premises_describe(const Premises *premises);
/* Takes out of `hostile` what the premises rule out, and replays it again if there was any. */
void premises_apply(const Premises *premises, const Study *study, Case *hostile);
/* The sizes that a nest rests on, as in "n = 2,048, taps = 32". In `arena`. */
const char *describe_sizes(Arena *arena, const World *world, const Trace *trace, uint32_t nest);
/* Appends the names of the premises' values that `world` has. */
void premises_list_used(Arena *arena, const Premises *premises, const World *world,
                        StringList *used);
