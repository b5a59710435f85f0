/* Numbers as a sentence gives them. The text lives in `arena`. */
#pragma once

#include "base/arena.h"

/* Rounded, as in "3,072". */
const char *text_count(Arena *arena, double count);
/* As in "32 MB". */
const char *text_bytes(Arena *arena, double bytes);
