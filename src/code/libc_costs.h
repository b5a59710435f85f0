/* What a call to the C library costs, and what it gives back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    LIBRARY_UNKNOWN,   /* not the library's: its cost is the least that a call can have */
    LIBRARY_COMPUTES,  /* its result follows from its arguments */
    LIBRARY_DRAWS,     /* a random number, or input */
    LIBRARY_SCANS,     /* a string, to its end */
    LIBRARY_MEASURES,  /* the same, and gives its length */
    LIBRARY_MOVES,     /* as many bytes as its third argument says */
    LIBRARY_TRANSFERS, /* as many as its second and third make */
    LIBRARY_SEARCHES,  /* as far as the data goes, so its cost is only the least */
    LIBRARY_ALLOCATES,
    LIBRARY_WRITES,
    LIBRARY_REPORTS, /* an error or the like, so it is seldom called */
} LibraryKind;

typedef struct {
    const char *names; /* patterns, as for text_matches */
    LibraryKind kind;
    double cycles, cycles_per_byte;
    double retiring; /* its share of those cycles' slots; the rest are the back end's */
    const char *fix; /* for a loop that it dominates, or NULL */
} LibraryFunction;

/* Takes NULL, for a call through a pointer. Never returns NULL. */
const LibraryFunction *libc_cost_find(const char *name);
