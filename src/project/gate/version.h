/* Builds one version in the stage, and measures its workloads. */
#pragma once

#include "project/gate/gate.h"
#include "project/gate/outputs.h"

typedef struct {
    Result result; /* with the stage's paths */
    Outputs outputs;
} MeasuredWorkload;

typedef struct {
    Arena *arena;
    const GateRequest *request;
    GateStage stage;
    StringList inputs; /* as commands_find_inputs gives them */
    Error *error;
} Gate;

typedef struct {
    const char *name;       /* as a message calls it */
    const char *commit;     /* NULL for the working tree */
    MeasuredWorkload *runs; /* one for each workload */
    StringList makers;      /* what the compilers and linkers wrote into the programs that ran */
} Version;

/* Fills in the last two, in the gate's arena. Fails if the build does, or if a run is unfit. */
bool version_measure(const Gate *gate, Version *version);
