/* All that a tuning has learned: the sets that it built, their binaries, and every run. */
#pragma once

#include "base/map.h"
#include "records/timings.h"
#include "tune/space/flag_space.h"

#define NONE SIZE_MAX

/* The artifacts of one build. Several sets of flags may give the same binary. */
typedef struct {
    const char *hash; /* "" for every build that failed */
    TimingState state;
    LIST(size_t) samples;
    double score;  /* the logarithm of its time, corrected for the machine's drift */
    double weight; /* the effective number of quiet runs */
    bool is_stored;
    bool is_vetted; /* it has passed a watched run in this session */
    int checks;     /* runs whose output was checked in this session */
} TunedBinary;

typedef struct {
    const char *flags;
    Selection selection;
    size_t binary;
    bool is_excluded;  /* it may not lead, as when it has a flag that the space lacks */
    double build_cost; /* its build's CPU time over that of -O2; 0 if unknown */
} Candidate;

/* One run of every workload. */
typedef struct {
    size_t binary;
    double time;      /* the mean logarithm of their seconds */
    double disturbed; /* the share of it during which something else ran */
    double drift;     /* how much slower than usual the machine was, as a logarithm */
} Sample;

typedef struct {
    Arena *arena;
    LIST(Candidate) candidates;
    LIST(TunedBinary) binaries;
    LIST(Sample) samples;
    Map by_flags, by_hash;
    size_t session_start; /* the index of this session's first sample */
    double session_drift; /* the usual drift in this session */
    double noise;         /* the standard deviation of a quiet sample */
} History;

/* A session is one invocation of `perfcast tune`. The machine's speed may differ between them. */
void history_start_session(History *history);

/* Each returns an index, or NONE. */
size_t history_find_candidate(const History *history, const char *flags);
size_t history_find_binary(const History *history, const char *hash);

/* Adds the set as a candidate, or updates its binary. Returns the candidate's index. */
size_t history_add_build(History *history, const char *flags, const Selection *selection,
                         const char *hash);
void history_add_sample(History *history, size_t binary, double time, double disturbed);

TunedBinary *history_binary(const History *history, size_t candidate);
/* Whether it has run, and has not been dropped. */
bool tuned_binary_is_timed(const TunedBinary *binary);
/* The standard error of its score. */
double tuned_binary_error(const History *history, const TunedBinary *binary);

/* Finds the best `most` candidates that are not excluded and have distinct binaries, and returns
 * their number. They are ranked by score plus standard error. Of the sets that give one binary, the
 * shortest is taken. */
size_t history_leaders(const History *history, size_t *leaders, size_t most);
size_t history_best(const History *history);
