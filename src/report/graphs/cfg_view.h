/* A binary's control-flow graph, for Graphviz, for other programs and for people. */
#pragma once

#include "base/buffer.h"
#include "binary/cfg.h"

/* Appends every function called `name`, or all of them for NULL, as "dot", "json" or "text". */
void cfg_view(Buffer *out, const char *format, const char *file, const Cfg *cfg, const char *name);
