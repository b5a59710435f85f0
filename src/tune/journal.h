/* A tuning's record on disk, to which each build and run is appended as it ends.
 *
 * The file is JSON Lines. The first line has `format` (perfcast-journal), `version` (1), the
 * commands and options in `tuning`, and the fields of JournalHead. Every other line has an `event`,
 * the `seconds` and `builds` spent so far, and by event:
 * - build: `flags` and the `hash` of the code and data, or an empty hash and a `reason`.
 * - run: `hash`, the `times` of the workloads, and the share that was `disturbed`.
 * - rejection: `hash`, `state` (failed or differs) and `reason`.
 * - sitting: nothing more. A new session begins.
 * - result: the recommended `flags`. The budget starts again. */
#pragma once

#include "tune/history.h"
#include "tune/request.h"

#include <jansson.h>

#define JOURNAL_UNDO "perfcast-undo" /* in the journal's folder, if there is no cache */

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

/* What every session must share. */
typedef struct {
    const char *baseline; /* the hash of the -O2 build; NULL in a new journal */
    long long epoch;      /* the SOURCE_DATE_EPOCH of every build */
    Clock clock;
    double hertz; /* that CPU times are scaled to; or 0 */
} JournalHead;

/* What has been spent since the last result. */
typedef struct {
    double seconds;
    int builds;
} Spent;

typedef struct {
    const char *folder, *path;
    int file, lock;
    JournalHead head;
    Spent spent; /* when the journal was opened */
} Journal;

/* Finds or creates the request's folder, and reads the head there. Fails if another perfcast has it
 * open, or if it belongs to another tuning. Call journal_close whatever this returns. */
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
