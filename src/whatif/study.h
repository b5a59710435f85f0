/* One function under stated assumptions: which of its inputs are sizes, how large those are, and
 * what it then costs. It lives in an arena, and one thread uses it. */
#pragma once

#include "whatif/replay.h"
#include "whatif/walk.h"

typedef struct {
    Arena *arena;
    Code *code;
    const Cpu *cpu;
    const CodeFunction *function;
    const Signature *signature;
    World *world;
    bool is_shallow; /* it calls too much to be followed */
    int64_t size;    /* that suits its arrays: the fewer dimensions they have, the larger */
} Study;

/* Finds the sizes. Returns false if the function's parameters are unknown, as a clone's are. */
bool study_open(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                const Assumptions *assumptions, Study *study);
/* The same, but an empty loop may mislead it. The shipped forecast model learned from such studies.
 */
bool study_open_roughly(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                        Study *study);
/* The sizes that have a value of their own, appended in the study's arena. */
void study_list_fixed(const Study *study, Assumptions *assumptions);

typedef struct {
    int64_t size;
    size_t sample;
    int seed; /* an odd one also takes the other route, and shorter runs of data */
    bool has_long_runs;
} Terms;

typedef struct {
    Trace trace;
    Cost hostile;
    bool collides; /* the indexes; otherwise they scatter */
    double scattering,
        colliding; /* the cycles in each case; the second is NAN if no index matters */
} Case;

/* With indexes that scatter or collide, whichever costs more. The world is left as it was for that.
 */
Case study_hostile(Study *study, Terms terms);
/* The same, with sizes that are no larger than the code allows. They stay so for later cases. */
Case study_hostile_in_bounds(Study *study, Terms terms);
/* The cycles of the last study_hostile if its indexes collide, also where it only stores by them;
 * or NAN. */
double study_colliding(Study *study, const Trace *trace, Terms terms);
/* Whether the length of some loop is that assumed of a run. */
bool study_has_runs(const Study *study, const Trace *trace);
Cost study_replay(const Study *study, const Trace *trace, ReplayPlan plan);
