/* Which of our flags would undo a choice that a user's build has made. */
#pragma once

#include "base/arena.h"

/* The flag among `own` that `flag` would override if it came after them, or NULL. A level conflicts
 * with nothing. */
const char *flag_conflict(const char *flag, const StringList *own);

/* Those of `own` that Clang forgets when a level follows them, so that they must be given again. */
StringList flags_undone_by_level(Arena *arena, const StringList *own);

/* The last of `own` that matches one of `patterns`, as text_matches takes them; or NULL. */
const char *flags_find_last(const StringList *own, const char *patterns);
