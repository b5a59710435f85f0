/* Which of a header's functions the compiler has reason to emit. */
#pragma once

#include "source/cpp/joined.h"
#include "source/repair/definition.h"

/* For each of the `definitions` in `code`, the expansion of `joined`: whether it is in the
 * including file, is exported, or is named by one that is used or by a variable's initial value.
 * Without `optimizing`, an unused static function is emitted too, unless it is inline. */
const bool *usage_find(Arena *arena, Words *words, const JoinedCode *joined, TokenSpan code,
                       DefinitionList definitions, bool optimizing);
