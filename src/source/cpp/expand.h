/* Macro expansion, complete for directives and sparing for code. */
#pragma once

#include "source/cpp/token.h"

typedef enum {
    EXPAND_ALL,       /* all but the operands of `defined` and its kin */
    EXPAND_SYNTAX,    /* only the uses that would not read as a name or a call */
    EXPAND_FILE_SCOPE /* all outside braces and square brackets, and EXPAND_SYNTAX inside */
} ExpandMode;

/* Braces at file scope that no use of a macro reaches across, so that what is between them could be
 * expanded by itself. */
typedef struct {
    uint32_t open, close;            /* among the file's tokens */
    size_t shapes_start, shapes_end; /* the `shaped` of the words that were first needed there */
} OuterBraces;

typedef struct {
    LIST(OuterBraces) braces; /* in order, and only for EXPAND_FILE_SCOPE */
    bool has_overflowed;      /* a use stayed as written, for its size or for want of fuel */
} Expansion;

/* Appends the expansion of `tokens` to `out`, which grows in `arena`. Each token that is handled
 * costs a unit of `fuel`. A use that is too large, or comes when the fuel is spent, stays as
 * written. */
Expansion expand_macros(Arena *arena, Words *words, TokenSpan tokens, ExpandMode mode, size_t *fuel,
                        TokenList *out);
