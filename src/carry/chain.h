/* A routine as a Markov chain: how often each node runs, given the chances of its edges. */
#pragma once

#include "carry/program.h"

typedef struct Chain Chain;

/* Plans the work. An edge that has no chance now never gets one. It lives in `arena`, and borrows
 * the program. */
Chain *chain_open(Arena *arena, const CarryProgram *program, const CarryRoutine *routine);
/* Those that can run, by their numbers in the program. The arrays below count from the routine's
 * first node, and the other nodes' places in them are left alone. */
CarryIndexes chain_nodes(Arena *arena, const Chain *chain);
/* Takes in the edges' present chances. */
void chain_update(Chain *chain);
/* Sets `visits` to each node's executions in one call. */
void chain_visits(const Chain *chain, double *visits);
/* Turns what each node yields into what is still to come from there until the routine returns. */
void chain_values(const Chain *chain, double *values);
