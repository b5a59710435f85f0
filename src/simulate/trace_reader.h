/* Reads one process's stream, and plays it into a simulator of its own. */
#pragma once

#include "pipeline/simulator.h"
#include "profile/profile.h"
#include "simulate/trace_format.h"

typedef struct Replay Replay;

/* How a stream ended, and what happened in it. Its parts live in the profile's arena. */
typedef struct {
    bool complete;           /* the process was traced to its end */
    const char *unsupported; /* words for an instruction that Valgrind could not run, or NULL */
    const char *program;     /* its path; NULL if the stream broke off before that */
    int signal;              /* that ended the process, or 0 */
    LIST(StreamIncident) incidents; /* all others, each of a known kind */
    StreamUsage usage;
} ReplayEnd;

/* `focus` names the one function to measure, or is NULL. `profile` outlives the replay. */
Replay *replay_create(const Cpu *cpu, const char *focus, Profile *profile);
/* Takes the stream's next bytes, which may stop anywhere. Fails on a malformed message. */
bool replay_feed(Replay *replay, const void *bytes, size_t size, Error *error);
/* Whether the tracer now waits for the byte `*answer`. */
bool replay_take_answer(Replay *replay, uint8_t *answer);
/* Adds the costs to the profile, and frees the replay. */
ReplayEnd replay_finish(Replay *replay);

void usage_add(StreamUsage *sum, const StreamUsage *part);
