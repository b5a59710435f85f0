/* The files that a run used, as they were then. They tell whether two runs did the same work. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef enum {
    FILE_CODE,   /* a program or library that ran */
    FILE_INPUT,  /* the command names it, and the run left it as it was */
    FILE_OUTPUT, /* the command names it, and the run made or changed it */
    FILE_ROLE_COUNT
} FileRole;

#define STANDARD_INPUT_PATH "-"

typedef struct {
    const char *path; /* as the command or the result's functions have it */
    FileRole role;
    uint64_t hash; /* of its contents; 0 for an output */
} RunFile;

typedef LIST(RunFile) RunFiles;

const char *file_role_name(FileRole role);
/* NULL if there is none. */
const RunFile *run_files_find(const RunFiles *files, const char *path);
/* The parts of an argument that may name files, as in "--in=a.txt" or "./app <a.txt". */
StringList run_files_split(Arena *arena, const char *argument);
