/* How often each node of the new version runs. */
#pragma once

#include "carry/landmarks.h"

typedef struct Fitter Fitter;

/* Adjusts the guesses of branches_guess until the landmarks run about as often as they did, and
 * sets the nodes' counts and the routines' entries. Those always follow from the edges' chances, so
 * as much flows out of a node as into it. The result lives in `arena`. */
Fitter *fit_counts(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks);

/* From 0 to 1: how far to believe that a function is called more or less often than before. */
double fit_belief(const Fitter *fitter);
/* How many times as often as before the fit has a new body run. */
double fit_factor(const Fitter *fitter, uint32_t body);

/* How far the counts would give way to a push on their cost, upwards if `direction` is 1 and
 * downwards if it is -1. `costs` are for one execution of each node, and the result is the change
 * in their sum, both as parts of the run. The counts stay as they were. */
double fit_slack(Fitter *fitter, const double *costs, int direction);
