/* The C files of a git revision, laid out in a folder of our own. Only git's plumbing runs, so no
 * hook or filter of the repository does, and the repository is not changed. */
#pragma once

#include "base/files/file.h"
#include "toolchain/arguments.h"

typedef struct {
    const char *root; /* of the working tree, with its links followed */
    const char *copy; /* the folder that stands for it, likewise */
    /* Absolute paths in the working tree, and none of a link: */
    StringList then; /* of the files in the copy, which may be gone from there */
    StringList now;  /* of the C files that git tracks there, or at least does not ignore */
} Revision;

/* `folder` is ours to write in. It all lives in `arena`. */
bool revision_export(Arena *arena, const char *name, const char *folder, Revision *revision,
                     Error *error);

/* Only the file at `path`, as the revision of its own repository has it. */
bool revision_read(Arena *arena, const char *name, const char *path, const char *folder,
                   Bytes *text, Error *error);

/* Where `path` lies in the copy, whether or not it exists there; NULL if it is outside the tree. */
const char *revision_path(Arena *arena, const Revision *revision, const char *path);
/* The same for an absolute path that starts with the root, and need not exist in either. */
const char *revision_copy_of(Arena *arena, const Revision *revision, const char *path);
/* The other way; or `path` itself, if it is not in the copy. */
const char *revision_original(Arena *arena, const Revision *revision, const char *path);
/* The last parts of the paths that the #include lines of `text` name. */
StringList revision_list_includes(Arena *arena, Bytes text);
/* Arguments for the copy of the file at `path`. They find the old headers first, and then those
 * that git does not know, such as generated ones. */
CompileArguments revision_arguments(Arena *arena, const Revision *revision, const char *path,
                                    const CompileArguments *arguments);
