/* All that a tuning has learned: the sets that it built, their binaries, and every run. */
#pragma once

#include "base/map.h"
#include "records/timings.h"
#include "tune/space/flag_space.h"

#define NONE SIZE_MAX

/* All that one build makes, which several sets may give. */
typedef struct {
    const char *hash; /* "" for every build that failed */
    TimingState state;
    LIST(size_t) samples;
    double score;  /* the logarithm of its time, with the machine's drift taken out */
    double weight; /* as a number of quiet runs */
    bool is_stored;
    bool is_vetted; /* by a watched run, in this sitting */
    int checks;     /* runs whose output was looked at, in this sitting */
} TunedBinary;

typedef struct {
    const char *flags;
    Selection selection;
    size_t binary;
    bool is_excluded; /* it has a flag that may not be offered, so `selection` is only a part */
} Candidate;

/* One run of every workload. */
typedef struct {
    size_t binary;
    double time;      /* the mean logarithm of their seconds */
    double disturbed; /* the share of it during which something else ran */
    double drift;     /* by how much every program was slower than usual then */
} Sample;

typedef struct {
    Arena *arena;
    LIST(Candidate) candidates;
    LIST(TunedBinary) binaries;
    LIST(Sample) samples;
    Map by_flags, by_hash;
    size_t session_start; /* its first sample */
    double session_drift; /* in this sitting */
    double noise;         /* the standard deviation of a quiet sample */
} History;

/* The runs that follow may be from a machine in quite another state. */
void history_start_session(History *history);

/* Each returns an index, or NONE. */
size_t history_find_candidate(const History *history, const char *flags);
size_t history_find_binary(const History *history, const char *hash);

/* Adds the set, or points it to another binary. Returns its index. */
size_t history_add_build(History *history, const char *flags, const Selection *selection,
                         const char *hash);
void history_add_sample(History *history, size_t binary, double time, double disturbed);

TunedBinary *history_binary(const History *history, size_t candidate);
/* Whether it has run, and has done nothing wrong. */
bool tuned_binary_is_timed(const TunedBinary *binary);
/* The standard error of its score. */
double tuned_binary_error(const History *history, const TunedBinary *binary);

/* The best `most` candidates that are not barred, with distinct binaries, and how many there are. A
 * score counts as worse by its error, and of the sets that give a binary the shortest stands for
 * it. */
size_t history_leaders(const History *history, size_t *leaders, size_t most);
size_t history_best(const History *history);
