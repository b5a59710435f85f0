/* Which language a file is in, by the suffix of its name. */
#pragma once

#include "source/cpp/token.h"

/* Whether `path` ends in .c, .h or another suffix that is usual for C. */
bool language_is_c(const char *path);
/* The name of the other language that the suffix of `path` stands for, or NULL. */
const char *language_other_than_c(const char *path);
/* Whether `code` has a class, a namespace, a template or a qualified name. A suffix cannot tell,
 * since C++ headers end in .h too. */
bool language_has_cpp(TokenSpan code);
