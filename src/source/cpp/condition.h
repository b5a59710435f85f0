/* The arithmetic of #if. */
#pragma once

#include "source/cpp/token.h"

/* Whether `tokens` come to anything but 0. Macros, `defined` and the `__has_...` tests must have
 * been replaced already. A malformed condition is false. */
bool condition_holds(TokenSpan tokens);
