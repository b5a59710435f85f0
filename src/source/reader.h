/* The inside of a Source, which source.c fills and syntax.c uses. */
#pragma once

#include "source/cpp/file_facts.h"
#include "source/cpp/header_cache.h"
#include "source/cpp/relex.h"
#include "source/repair/definition.h"
#include "source/source.h"

#include <tree_sitter/api.h>

typedef struct {
    SourceFunction function;
    Definition definition;
    size_t first, last; /* its name and its end, among the file's tokens */
    size_t order;       /* in which it was found */
    bool inactive;
} SourceEntry;

struct Source {
    /* Of the latest reading: */
    Arena arena;
    const char *path;
    LIST(SourceEntry) entries;
    Stamps headers;
    uint64_t context_hash;
    /* Kept from one reading to the next, until it has grown past `allowance` bytes: */
    Arena lasting;
    size_t allowance;
    Words words;
    HeaderCache cache;
    Lexed lexed;
    FileFacts own_files, *files; /* the latter are its own, or those of the source that it joins */
    bool has_steady_files;
    TSParser *parser; /* made on first use */
    /* Reads the file with its headers' code. It has words of its own, so that what it learns of
     * types and macros changes no graph of the file's own functions. */
    Source *joining;
};
