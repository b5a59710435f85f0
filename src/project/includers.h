/* Finding the C files that compile a header's functions. Nothing is compiled. */
#pragma once

#include "project/build.h"

typedef struct {
    const char *path;
    size_t functions;       /* of the headers, that it compiles */
    int earlier_inclusions; /* of the header, before the one that gives the first of those */
} Includer;

typedef LIST(Includer) IncluderList;

/* Those of the `candidates` that each compile some function of the `headers` that no earlier one
 * does. It reads at most `most` of them, starting with those that name a header. Appends the
 * headers that they compile some of to `included`. In `arena`. */
IncluderList includers_find(Arena *arena, const Build *build, const StringList *headers,
                            const StringList *candidates, size_t most, StringList *included);
