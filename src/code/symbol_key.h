/* A name for a symbol's code that holds wherever the code is linked. */
#pragma once

#include "binary/image.h"

/* Its name, a space, and a hash of its instructions' mnemonics and lengths. Another compiler's code
 * gets another key. In `arena`. */
const char *symbol_key(Arena *arena, const Image *image, const CodeRange *range);
