/* From a project's measurements and its source to a model of its own. */
#pragma once

#include "project/build.h"
#include "toolchain/compiler.h"
#include "train/forecast/fine_tune.h"

typedef struct {
    const Model *base;
    LIST(Result) results; /* runs or imports, for one CPU */
    const char *source;   /* the folder, as it was built */
    Build build;
    const Compiler *compiler; /* or NULL, to learn from source alone */
    int threads;
} AdaptRequest;

/* As fine_tune_forecast. The level is that at which the build compiles the first measured file. */
bool project_adapt(Arena *arena, const AdaptRequest *request, Model *adapted, ForecastGain *gain,
                   Error *error);
