/* What the user's commands mean in the stage, where every path into their tree must lead into the
 * copy. It all lives in an arena. */
#pragma once

#include "project/gate/gate.h"
#include "project/gate/stage.h"

/* Fails if one reaches the user's tree in a way that cannot be redirected, as through a link. */
bool commands_check(Arena *arena, const GateStage *stage, const GateRequest *request, Error *error);
/* The files and folders that the workloads name, as absolute paths outside the copy. */
StringList commands_find_inputs(Arena *arena, const GateStage *stage, const GateRequest *request);

/* The settings, each NAME=VALUE, that the build has over our own environment. */
StringList commands_build_variables(Arena *arena, const GateStage *stage);
/* All that the workloads have. */
StringList commands_run_variables(Arena *arena, const GateStage *stage, const GateRequest *request);
/* The names that `command` reads, as $NAME or ${NAME}. */
StringList commands_name_variables(Arena *arena, const char *command);

typedef struct {
    StringList words;           /* ending with NULL */
    const char *input, *output; /* where it redirects those streams; or NULL */
} Launch;

Launch commands_plan_launch(Arena *arena, const GateStage *stage, const char *workload);
