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
    SyntheticInputs *synthetic;
    bool is_shallow; /* it calls too much to be followed */
    int64_t size;    /* that suits its arrays: the fewer dimensions they have, the larger */
} FunctionAnalysis;

/* Finds the sizes. Returns false if the function's parameters are unknown, as a clone's are. */
bool whatif_open(Arena *arena, Code *code, const Cpu *cpu, const CfgFunction *function,
                 const AssumedValues *assumed, FunctionAnalysis *analysis);
/* The sizes that have a value of their own, appended in the analysis's arena. */
void whatif_list_fixed(const FunctionAnalysis *analysis, AssumedValues *assumed);

typedef struct {
    int64_t size;
    size_t sample; /* instructions to follow in each loop */
    int seed;      /* an odd one also takes the other route, and shorter runs of data */
    bool has_long_runs;
} ScenarioOptions;

typedef struct {
    WalkTrace trace;
    ReplayCost cost;   /* in the worst case */
    bool collides;     /* the indexes; otherwise they scatter */
    double scattering; /* the cycles if they scatter */
    double colliding;  /* and if they collide; NAN if no index matters */
} Scenario;

/* With indexes that scatter or collide, whichever costs more. The synthetic inputs stay set for
 * that case.
 */
Scenario whatif_worst_case(FunctionAnalysis *analysis, ScenarioOptions options);
/* The same, with sizes that are no larger than the code allows. They stay so for later cases. */
Scenario whatif_worst_case_in_bounds(FunctionAnalysis *analysis, ScenarioOptions options);
/* The cycles of the last whatif_worst_case if its indexes collide, also where it only stores by
 * them; or NAN. */
double whatif_colliding(FunctionAnalysis *analysis, const WalkTrace *trace,
                        ScenarioOptions options);
/* Whether some trip count is the assumed length of a short run of data, such as a word. */
bool whatif_has_runs(const FunctionAnalysis *analysis, const WalkTrace *trace);
ReplayCost whatif_replay(const FunctionAnalysis *analysis, const WalkTrace *trace,
                         Experiment experiment);
