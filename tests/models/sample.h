/* data/sample.c as the networks get it. Everything lasts until the test program ends. */
#pragma once

#include "flags/build_features.h"
#include "forecast/forecast.h"

typedef struct {
    const char *name;
    FunctionGraphs graphs;
} SampleFunction;

typedef LIST(SampleFunction) SampleFunctions;

const Model *shipped_model(void);
/* With BASIS_COMPILED each has its line graph at -O2. That skips the test but on x86-64, as the
 * calls below do. */
SampleFunctions sample_functions(Basis basis);

/* The path of the linked program. `level` is "O2" or "O3". */
const char *sample_program(const char *level);
/* The second of those against the first. */
BuildFeatures sample_build_features(const Cpu *cpu);
