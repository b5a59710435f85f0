/* Tells C, however broken, from other text. */
#pragma once

#include "source/repair/definition.h"

/* Returns what the file seems to be instead, such as "C++", or NULL if it may be C. `written` is
 * all its tokens, `code` the active ones, and `definitions` those found in `code`. */
const char *language_other_than_c(TokenSpan written, TokenSpan code, DefinitionList definitions);
