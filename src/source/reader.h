/* The inside of a Source, which source.c fills, patch.c mends and syntax.c uses. */
#pragma once

#include "source/cpp/expand.h"
#include "source/cpp/file_facts.h"
#include "source/cpp/header_cache.h"
#include "source/cpp/relex.h"
#include "source/repair/definition.h"
#include "source/source.h"

#include <tree_sitter/api.h>

enum { FUEL_PER_TOKEN = 4 };

typedef struct {
    SourceFunction function;
    Definition definition;
    size_t first, last;    /* its name and its end, among the file's tokens */
    size_t order;          /* in which it was found */
    int off_line;          /* of the directive that makes it inactive, or 0 */
    OuterBraces braces;    /* of its body, if that can be expanded by itself; or else zeroed */
    Token *patched_tokens; /* those of its definition, if they are on the heap */
    uint64_t digest;
    bool has_digest;
} SourceEntry;

/* Of the file's tokens, less the one at `end`. */
typedef struct {
    uint32_t start, end;
} TokenRun;

struct Source {
    /* Of the latest reading: */
    Arena arena;
    const char *path;
    LIST(SourceEntry) entries;
    Stamps headers;
    uint64_t context_hash;
    LIST(TokenRun) active; /* the code that the compiler sees */
    size_t fuel;           /* that is left for expanding macros */
    bool can_be_patched;
    size_t patch_allowance; /* the size of `arena` at which patches end */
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

/* Its SourceFunction's hash, given all the tokens of its file. */
uint64_t entry_hash(TokenSpan written, const SourceEntry *entry);
/* Gives the reason for which an inactive one is skipped. */
void entry_describe_inactive(Source *source, SourceEntry *entry);
