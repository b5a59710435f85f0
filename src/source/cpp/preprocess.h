/* Carries out a file's directives. */
#pragma once

#include "source/cpp/joined.h"
#include "source/reader.h"

/* Code that the compiler sees, or one branch that it does not. */
typedef struct {
    TokenList tokens; /* no directives, and no macro expanded */
    int line;         /* of the outermost directive that switches it off, or 0 */
} ActiveRegion;

typedef LIST(ActiveRegion) RegionList;

/* Splits the tokens of the source's file into regions, which live in `arena`; the first is the
 * active code. An inactive region holds the first branch of each conditional inside it, so that
 * its braces pair. Headers are read for their macros alone, which are left with its words. */
RegionList preprocess(Arena *arena, Source *source, TokenSpan tokens, const SourceOptions *options);

/* The same, but it keeps the active code alone, and that of the project's headers too. */
JoinedCode preprocess_joined(Arena *arena, Source *source, TokenSpan tokens,
                             const SourceOptions *options);
