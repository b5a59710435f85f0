/* A C file with its macros expanded, compiled with one token to a line. The code is that of the
 * file itself, but DWARF's line of an instruction now names a token, even inside a macro. */
#pragma once

#include "base/files/disk_cache.h"
#include "code/compiled_unit.h"

typedef struct {
    const char *text; /* with no NUL after it */
    uint32_t size;
    int line; /* in `file`, as its author sees it */
    const char *file;
    bool is_opaque; /* a directive, or a whole line of a system header */
} ExpandedToken;

typedef struct {
    LIST(ExpandedToken) tokens; /* the first is on line 1 of what is compiled */
    uint64_t digest;            /* of their text, less that of __FILE__ */
    Object object;
    Code *code; /* NULL until it is compiled */
} ExpandedUnit;

/* Splits the preprocessor's output, which must outlast the result. */
void expansion_split(Arena *arena, const char *text, ExpandedUnit *expansion);
/* Runs the preprocessor. The result lives in `arena`, must not move, and needs expansion_close. */
bool expansion_read(Arena *arena, const CompileRequest *request, ExpandedUnit *expansion,
                    Error *error);
/* `cache` may be NULL. */
bool expansion_compile(Arena *arena, const CompileRequest *request, DiskCache *cache,
                       ExpandedUnit *expansion, Error *error);
void expansion_close(ExpandedUnit *expansion);

bool token_is(const ExpandedToken *token, const char *text);
bool token_is_number(const ExpandedToken *token);
bool token_is_name(const ExpandedToken *token);
/* As __FILE__ does, which differs between two copies of a file. */
bool token_names_source_file(const ExpandedToken *token);
