/* Where to put the cost of code that no window met. The counts of calls say which functions can
 * have led to it. Where there are several, FUNCTION_NOT_SAMPLED stands for them. */
#pragma once

#include "profile/profile.h"

typedef struct Homes Homes;

/* It lives in `arena`, and adds contexts to the profile. */
Homes *homes_create(Arena *arena, Profile *profile);
/* Whether the function is on the stack of some timed pass or untraced stretch. */
bool homes_was_open(const Homes *homes, uint32_t function);
/* A context of the function, for its work below `root`. That is ROOT_CONTEXT, or the context of
 * some UntracedWork of the function's. */
uint32_t homes_find(Homes *homes, uint32_t root, uint32_t function);
