/* A landmark is one kind of operation that one token asks for, in both versions: the load of
 * `a[i]`, or the branch of an `if`. However the compiler copies, unrolls or inlines it, all copies
 * together should run as often after an edit as before. */
#pragma once

#include "carry/program.h"

typedef struct {
    CarryIndexes sites[2]; /* in each version, one to a node */
    double count;          /* in the run */
    double weight;         /* of its vote */
} Landmark;

typedef struct {
    LIST(Landmark) all;
    uint32_t *of_site[2]; /* the narrowest one, or CARRY_NONE */
} Landmarks;

/* The words have their kin, and the old nodes their counts. */
Landmarks landmarks_find(Arena *arena, const CarryProgram programs[2]);

/* How often it runs in the new version, by the nodes' present counts. */
double landmark_fitted_count(const CarryProgram *new, const Landmark *landmark);
/* About how often a new node should run, with all its copies; NAN if it has no landmark. */
double landmarks_expect(const Landmarks *landmarks, const CarryNode *node);

/* Equal for instructions that do the same kind of work; 0 for those that only move things about. */
uint32_t landmark_kind(const Op *op);
bool op_touches_data(const Op *op);
