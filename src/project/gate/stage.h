/* The folder in which the gate builds and runs. Both versions use it in turn, so that they have the
 * same paths, and the length of its path is the same on every machine. */
#pragma once

#include "base/error.h"
#include "base/files/file.h"

typedef struct {
    const char *folder;    /* for our own files */
    const char *builds;    /* within that: the copy, and any build folder beside it */
    const char *copy;      /* of the tree */
    const char *root;      /* of the user's working tree */
    const char *subfolder; /* the current folder's path from there, as "" or "/src" */
} GateStage;

/* Finds the repository of the current folder too. The stage is emptied however we end, so `stage`
 * must last until stage_close. */
bool stage_open(Arena *arena, GateStage *stage, Error *error);
void stage_close(const GateStage *stage);

/* `text`, with `to` in place of each mention of the folder `from` or of a path below it. */
const char *paths_replace(Arena *arena, const char *text, const char *from, const char *to);
/* That, from the user's tree to the copy. */
const char *stage_redirect(Arena *arena, const GateStage *stage, const char *text);
/* A file of our own, which does not exist. */
const char *stage_fresh_file(Arena *arena, const GateStage *stage, const char *name);
