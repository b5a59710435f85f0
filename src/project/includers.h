/* Finding the C files that compile a header's functions. Nothing is compiled. */
#pragma once

#include "project/build.h"

typedef struct {
    const char *path;
    size_t functions;       /* of the headers, that it compiles */
    int earlier_inclusions; /* of the header, before the one that gives the first of those */
} Includer;

typedef LIST(Includer) IncluderList;

/* It lives in an arena. */
typedef struct {
    IncluderList includers; /* each compiles some function that no earlier one does */
    StringList included;    /* the headers that they compile some of */
    /* A header with a function that none of them compiles, if candidates were left unread. */
    const char *unfinished;
} IncluderSearch;

/* Reads at most `most` of the `candidates`, starting with those that name a header. */
IncluderSearch includers_find(Arena *arena, const Build *build, const StringList *headers,
                              const StringList *candidates, size_t most);
