/* The compiles, archives and links by which a watched build made its artifacts. It lives in an
 * arena and is read-only, so threads may share it. */
#pragma once

#include "tune/workspace/watcher.h"

typedef enum {
    PLANNED_TEXT,
    PLANNED_FLAGS,   /* where the tuned flags go */
    PLANNED_OBJECT,  /* that of compile `index` */
    PLANNED_ARCHIVE, /* archive `index` */
} PlannedKind;

typedef struct {
    PlannedKind kind;
    const char *text;
    size_t index;
} PlannedWord;

typedef LIST(PlannedWord) PlannedWords;

/* Its words name no output. */
typedef struct {
    const char *folder, *compiler;
    PlannedWords words;
} PlannedCall;

typedef struct {
    PlannedCall call;
    const char *source;   /* absolute */
    StringList aux_names; /* GCC's options that name its profile; or none */
    bool is_used;         /* some artifact needs it */
} PlannedCompile;

typedef struct {
    const char *path;
    PlannedWords members;
    bool is_used;
} PlannedArchive;

typedef struct {
    LIST(PlannedCompile) compiles;
    LIST(PlannedArchive) archives;
    LIST(PlannedCall) links; /* one for each artifact */
} BuildPlan;

/* `programs` are those of a build that had `level` for its flags. A file that they did not make in
 * a known way is taken as it is, so only a rebuild shows whether the plan is whole. */
bool build_plan_read(Arena *arena, const StartedPrograms *programs, const StringList *artifacts,
                     const char *level, BuildPlan *plan, Error *error);
