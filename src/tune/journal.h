/* A tuning's record on disk, to which each build and run is added as it ends. docs/formats.md
 * describes the file. */
#pragma once

#include "tune/history.h"
#include "tune/request.h"

#include <jansson.h>

#define JOURNAL_UNDO "perfcast-undo" /* in its folder, where there is no cache */

#define CLOCKS(X)                                                                                  \
    X(CYCLES, "cycles") /* CPU time on a quiet core, at a fixed clock rate */                      \
    X(WALL, "wall")                                                                                \
    X(PRINTED, "printed")

typedef enum {
#define X(constant, key) CLOCK_BY_##constant,
    CLOCKS(X)
#undef X
        CLOCK_COUNT
} Clock;

const char *clock_key(Clock clock);

/* What every sitting must share. */
typedef struct {
    const char *baseline; /* the hash of the -O2 build; NULL in a new journal */
    long long epoch;      /* the date that builds are given */
    Clock clock;
    double hertz; /* that CPU times are scaled to; or 0 */
} JournalHead;

/* Since the last result. */
typedef struct {
    double seconds;
    int builds;
} Spent;

typedef struct {
    const char *folder, *path;
    int file, lock;
    JournalHead head;
    Spent spent; /* when it was opened */
} Journal;

/* Finds or makes the request's folder, and reads the terms there. Fails if another perfcast has it
 * open, or if it is of another tuning. Call journal_close whatever this returns. */
bool journal_open(Arena *arena, const TuneRequest *request, Journal *journal, Error *error);
void journal_close(Journal *journal);

/* Moves the file aside, and starts an empty one with `head`. */
bool journal_begin(Arena *arena, Journal *journal, const TuneRequest *request, JournalHead head,
                   Error *error);
bool journal_replay(const Journal *journal, const FlagSpace *space, History *history, Error *error);

/* `hash` is "" if the build failed, and `reason` then says how. */
bool journal_add_build(Journal *journal, Spent spent, const char *flags, const char *hash,
                       const char *reason, Error *error);
bool journal_add_run(Journal *journal, Spent spent, const char *hash, const double *seconds,
                     size_t workloads, double disturbed, Error *error);
bool journal_add_rejection(Journal *journal, Spent spent, const char *hash, TimingState state,
                           const char *reason, Error *error);
bool journal_add_session(Journal *journal, Spent spent, Error *error);
bool journal_add_result(Journal *journal, const char *flags, Error *error);
