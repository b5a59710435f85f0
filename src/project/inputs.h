/* The C files that a user's paths stand for. */
#pragma once

#include "base/files/file.h"
#include "records/result.h"
#include "source/source.h"

typedef struct {
    const char *path;
    bool named;          /* by the user, and not found in a folder */
    const char *problem; /* why it is skipped, as for a folder that could not be listed; or NULL */
} Input;

typedef LIST(Input) InputList;

/* A folder stands for the .c and .h files below it, in byte order, less hidden ones and those
 * behind a link to a folder. "-" is standard input. A file that is reached twice is listed once. */
bool inputs_find(Arena *arena, const StringList *paths, InputList *inputs, Error *error);

/* The absolute paths of `folder` and of the C files below it. */
bool inputs_below(Arena *arena, const char *folder, const char **absolute, StringList *files,
                  Error *error);

/* Fails if `result` is empty and none of `paths` is a folder or has a suffix of C, since the input
 * is then probably not C. */
bool inputs_check_found(const StringList *paths, const Result *result, Error *error);

/* What results call the file at `path`. */
const char *input_name(const char *path);
/* The contents of a file, or of standard input for "-". */
bool input_read(Arena *arena, const char *path, Bytes *text, Error *error);
/* source_open, for a file or for "-". */
Source *input_open(const char *path, const SourceOptions *options, Error *error);
