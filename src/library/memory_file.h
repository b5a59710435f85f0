/* Text in memory, as a file in memory that both we and a compiler can open. */
#pragma once

#include "base/error.h"
#include "records/result.h"

typedef struct {
    int descriptor;
    char path[64];    /* under /proc */
    const char *name; /* of the file that it stands for; borrowed */
} StandIn;

/* On success, the caller closes it. */
bool stand_in_open(const char *name, const char *text, size_t size, StandIn *file, Error *error);
void stand_in_close(const StandIn *file);

/* Where its quoted headers are, in `arena`. */
const char *stand_in_folder(Arena *arena, const StandIn *file);
/* Puts its name, in `arena`, in place of its path throughout a result and its warnings. */
void stand_in_rename(Arena *arena, const StandIn *file, Result *result, StringList *warnings);
