/* Labels of a graph's nodes. */
#pragma once

#include "base/buffer.h"

/* Appends the start of `text`, fit for a terminal. */
void dot_put_short(Buffer *out, const char *text);
/* The same as a quoted string for Graphviz. */
void dot_put_string(Buffer *out, const char *text);
