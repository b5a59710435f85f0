/* A command as text, and as the words that a program receives. Nothing is run or substituted. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Appends the words of `text`, with quotes and backslashes read as a POSIX shell reads them. Fails
 * if a quote is left open. */
bool command_line_split(Arena *arena, const char *text, StringList *words, Error *error);

/* Appends `words` to `expanded`, with the contents of each response file (@FILE) in its place.
 * Relative names, nested ones too, start from `folder`. Fails if one cannot be read. */
bool command_line_expand(Arena *arena, const StringList *words, const char *folder,
                         StringList *expanded, Error *error);

/* `words` on one line, quoted so that a shell would give them back. */
const char *command_line_join(Arena *arena, const StringList *words);

/* What `path` means to a command that runs in `folder`. */
const char *command_line_path(Arena *arena, const char *folder, const char *path);
