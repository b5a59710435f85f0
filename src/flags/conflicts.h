/* Which of our flags would undo a choice that a user's build has made. */
#pragma once

#include "toolchain/option_rules.h"

/* The flag among `own` that `flag` would override if it came after them, or NULL. An -O level
 * conflicts with nothing. */
const char *flag_conflict(const char *flag, const StringList *own);

/* The flags of `own` that Clang forgets when an -O level follows, so they must be given again. */
StringList flags_undone_by_level(Arena *arena, const StringList *own);
