/* Asking git about the repository of the current folder. It fetches nothing. */
#pragma once

#include "base/files/file.h"

typedef struct {
    Arena *arena;       /* for the answers */
    const char *folder; /* ours to write in */
    Error *error;
} Git;

/* `arguments` start with the program and end with NULL. `input` is a file, or NULL. */
bool git_run(const Git *git, const char *const *arguments, const char *input, Bytes *answer);
/* The answer less its newline; or NULL. */
const char *git_run_line(const Git *git, const char *const *arguments);
/* The top of the working tree, with its links followed; or NULL. */
const char *git_root(const Git *git);
/* The ID of the object of this `type`, such as "tree", that the revision `name` leads to; or NULL.
 */
const char *git_resolve(const Git *git, const char *name, const char *type);
