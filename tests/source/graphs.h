/* Program graphs of small texts, for tests. They last until the test program ends. */
#pragma once

#include "source/graph/graph.h"

/* The graph of the first function in `code`, or NULL with the reason. */
const Graph *try_graph_of(const char *code, Error *error);
/* The same, but fails the test if there is none. */
const Graph *graph_of(const char *code);
