/* Whole files and folders. Errors name the path. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    char *bytes; /* followed by a NUL */
    size_t size;
} Bytes;

/* Reads all of `path`, which may be a pipe. Fails past `limit` bytes. */
bool file_read(Arena *arena, const char *path, size_t limit, Bytes *contents, Error *error);
/* The same from an open descriptor, which errors call `name`. */
bool file_read_descriptor(Arena *arena, int descriptor, const char *name, size_t limit,
                          Bytes *contents, Error *error);

/* Replaces `path` in one step: a kill or a full disk leaves the old contents. A symbolic link is
 * followed, and a device, a pipe or /dev/stdout is simply appended to. */
bool file_write(const char *path, const void *bytes, size_t size, Error *error);
/* The same, for its old contents and then `line`, which ends in a newline. The file may be missing.
 * Processes that add at once take turns. */
bool file_append_line(const char *path, const char *line, Error *error);
/* Makes `to` a new file with the contents and permissions of `from`, also in one step. */
bool file_copy(const char *from, const char *to, Error *error);
/* A file that is written bit by bit, and replaces `path` as in file_write. */
typedef struct FileDraft FileDraft;
FileDraft *file_draft_open(const char *path, Error *error);
/* Fails with errno set. */
bool file_draft_write(FileDraft *draft, const void *bytes, size_t size);
/* Frees the draft. Unless it `is_whole`, the file stays as it was. */
bool file_draft_close(FileDraft *draft, const char *path, bool is_whole, Error *error);
/* Checks that file_write could create `path`, so that a long job fails before it starts. */
bool file_check_writable(const char *path, Error *error);
/* Writes all of the bytes, waiting if the descriptor is non-blocking, or fails with errno set. */
bool descriptor_write(int descriptor, const void *bytes, size_t size);

/* `path` made absolute, with its links followed. NULL, with errno set, if it leads nowhere. */
const char *file_resolve(Arena *arena, const char *path);
bool file_exists(const char *path);
/* Not a pipe or a device, nor our standard input, so it can be read again. */
bool file_is_regular(const char *path);
bool file_is_folder(const char *path);
/* Whether it starts as an ELF file does. Nothing is taken from a pipe, which gives false. */
bool file_is_elf(const char *path);
/* Whether both paths exist and lead to one regular file. */
bool file_is_same(const char *path, const char *other);
/* Whether both exist, and `path` was changed later. */
bool file_is_newer(const char *path, const char *other);
/* The end of an absolute `path` that leads to it from the current folder; or else all of it. */
const char *file_from_here(Arena *arena, const char *path);
/* Whether `path` is `folder` or lies below it. Both are absolute. */
bool path_is_within(const char *path, const char *folder);
/* What follows the last slash. */
const char *file_name(const char *path);
bool file_has_suffix(const char *path, const char *suffix);

/* perfcast's folder in the user's cache: under $XDG_CACHE_HOME, or else .cache in their home. It
 * is absolute, and may not exist yet. */
const char *folder_user_cache(Arena *arena);
/* Creates `path` and its missing parents. */
bool folder_create(const char *path, Error *error);
/* Appends the names in `path`, less "." and "..", in byte order. */
bool folder_list(Arena *arena, const char *path, StringList *names, Error *error);
/* Deletes `path` and all below it, following no links. A missing path is no error. */
bool folder_remove(const char *path, Error *error);
