/* Macro expansion, complete for directives and sparing for code. */
#pragma once

#include "source/cpp/token.h"

typedef enum {
    EXPAND_ALL,       /* all but the operands of `defined` and its kin */
    EXPAND_SYNTAX,    /* only the uses that would not read as a name or a call */
    EXPAND_FILE_SCOPE /* all outside braces and square brackets, and EXPAND_SYNTAX inside */
} ExpandMode;

/* Appends the expansion of `tokens` to `out`, which grows in `arena`. Each token that is handled
 * costs a unit of `fuel`. A use that is too large, or comes when the fuel is spent, stays as
 * written. */
void expand_macros(Arena *arena, Words *words, TokenSpan tokens, ExpandMode mode, size_t *fuel,
                   TokenList *out);
