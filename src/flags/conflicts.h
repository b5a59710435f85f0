/* Which of our flags would undo a choice that a user's build has made. */
#pragma once

#include "toolchain/option_rules.h"

/* The flag among `own` that `flag` would override if it came after them, or NULL. A level conflicts
 * with nothing. */
const char *flag_conflict(const char *flag, const StringList *own);

/* Those of `own` that Clang forgets when a level follows them, so that they must be given again. */
StringList flags_undone_by_level(Arena *arena, const StringList *own);
