/* The text of compile_commands.json, read into its entries. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    int line;
    const char *directory, *file; /* as written */
    const char *command;          /* still quoted; NULL if the entry has `arguments` */
    StringList arguments;
} DatabaseEntry;

typedef LIST(DatabaseEntry) DatabaseEntries;

/* Appends the entries of the file at `path`, less those whose command is empty. */
bool database_entries_read(Arena *arena, const char *path, DatabaseEntries *entries, Error *error);
