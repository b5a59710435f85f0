/* What becomes of each option of GCC's and Clang's that is no macro, folder, header or level. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef enum {
    OPTION_PASSED,  /* it only changes the code */
    OPTION_IGNORED, /* the code is the same without it */
    OPTION_DROPPED, /* it is unsafe or unknown, and the code may differ without it */
} OptionHandling;

/* Whether the word after this one is its value. */
bool option_takes_next(const char *word);

/* `value` is the next word where option_takes_next says so, and otherwise NULL. */
OptionHandling option_handling(Arena *scratch, const char *word, const char *value);

/* The last of `options` that matches one of `patterns`, as text_matches takes them; or NULL. */
const char *options_find_last(const StringList *options, const char *patterns);
