/* Top-Down: the four ways in which a pipeline slot is spent, and the halves of two of them. */
#pragma once

#include <stdbool.h>

/* X(constant, JSON key, title) */
#define SHARE_KINDS(X)                                                                             \
    X(RETIRING, "retiring", "Retiring")                                                            \
    X(FRONT_END, "front_end", "Front-End")                                                         \
    X(BAD_SPECULATION, "bad_speculation", "Bad Speculation")                                       \
    X(BACK_END, "back_end", "Back-End")

typedef enum {
#define X(constant, key, title) SHARE_##constant,
    SHARE_KINDS(X)
#undef X
        SHARE_COUNT,
    SHARE_NONE = SHARE_COUNT
} Share;

/* The ways to spend a slot, at level 2. */
typedef enum {
    SLOT_RETIRING,
    SLOT_FETCH_LATENCY,
    SLOT_FETCH_BANDWIDTH,
    SLOT_BAD_SPECULATION,
    SLOT_MEMORY,
    SLOT_CORE,
    SLOT_KIND_COUNT
} SlotKind;

/* Level 2 splits two shares in two. X(constant, JSON key, the share that it is a part of) */
#define SUBSHARE_KINDS(X)                                                                          \
    X(FETCH_LATENCY, "fetch_latency", SHARE_FRONT_END)                                             \
    X(FETCH_BANDWIDTH, "fetch_bandwidth", SHARE_FRONT_END)                                         \
    X(MEMORY, "memory", SHARE_BACK_END)                                                            \
    X(CORE, "core", SHARE_BACK_END)

typedef enum {
#define X(constant, key, share) SUBSHARE_##constant,
    SUBSHARE_KINDS(X)
#undef X
        SUBSHARE_COUNT
} Subshare;

/* The kind of program, which sets how much of each stall is usual. */
typedef enum {
    WORKLOAD_CLASS_ANY,
    WORKLOAD_CLASS_CLIENT,
    WORKLOAD_CLASS_SERVER,
    WORKLOAD_CLASS_HPC,
    WORKLOAD_CLASS_COUNT
} WorkloadClass;

#define WORKLOAD_CLASS_NAMES "any|client|server|hpc"

const char *workload_class_name(WorkloadClass workload_class);
bool workload_class_parse(const char *name, WorkloadClass *workload_class);

/* Stored fractions have four decimals. */
enum { STORED_PARTS = 10000 };

/* Fractions of all slots. */
typedef struct {
    double of[SHARE_COUNT]; /* they add up to 1 */
    bool has_level_2;       /* if so, one of these two may still be NAN, for unknown */
    double fetch_latency;   /* the rest of Front-End is fetch bandwidth */
    double memory;          /* the rest of Back-End is core */
} Shares;

const char *share_key(Share share);
const char *share_title(Share share);
/* Above it, a stall deserves attention. */
double share_threshold(Share share, WorkloadClass workload_class);
const char *subshare_key(Subshare subshare);
Share subshare_parent(Subshare subshare);

double slots_total(const double slots[SLOT_KIND_COUNT]);
/* Scales amounts in any unit so that they add up to 1. Their sum must be positive. */
Shares shares_from_amounts(const double amounts[SHARE_COUNT]);
/* The same, with level 2. */
Shares shares_from_slots(const double slots[SLOT_KIND_COUNT]);
/* Moves a mean to take in `next`, which is `part` of all that it then stands for. */
void shares_blend(Shares *mean, const Shares *next, double part);
/* The mean of their four differences. */
double shares_distance(const Shares *a, const Shares *b);
#define STALLED_ABOVE 0.30
/* Whether Bad Speculation or Back-End is above that. */
bool shares_are_stalled(const Shares *shares);
/* The stall that is furthest above its threshold, or SHARE_NONE. */
Share shares_bottleneck(const Shares *shares, WorkloadClass workload_class);
/* Rounds to whole parts that add up to `whole`, such as 100, by largest remainder. */
void shares_round(const Shares *shares, int whole, int parts[SHARE_COUNT]);
/* Rounds level 2 so that each pair adds up to its share from shares_round. Unknown is -1. */
void shares_round_subshares(const Shares *shares, int whole, int parts[SUBSHARE_COUNT]);
/* The shares as a file holds them. A view of these is the same before and after saving. */
Shares shares_as_stored(const Shares *shares);
double fraction_as_stored(double fraction);
