/* Reads one process's stream, and feeds it to a simulator of its own. */
#pragma once

#include "base/files/file.h"
#include "pipeline/simulator.h"
#include "profile/profile.h"
#include "simulate/trace_format.h"

typedef struct TraceReader TraceReader;

/* How a stream ended, and what happened in it. Its parts live in the profile's arena. */
typedef struct {
    bool complete;           /* the process was traced to its end */
    const char *unsupported; /* describes an instruction that Valgrind could not run, or NULL */
    const char *program;     /* its path; NULL if the stream broke off before that */
    int signal;              /* that ended the process, or 0 */
    LIST(MessageIncident) incidents; /* except the fatal signal and lost calls */
    MessageUsage usage;
} TraceEnd;

/* `focus` names the one function to measure, or is NULL. `profile` outlives the reader. */
TraceReader *trace_reader_create(const Cpu *cpu, const char *focus, Profile *profile);
/* Takes the stream's next bytes, which may stop anywhere. The files that they name are opened at
 * once, and the rest waits for trace_reader_work. Either fails on a malformed message. */
bool trace_reader_queue(TraceReader *reader, const void *bytes, size_t size, Error *error);
/* The bytes of the whole messages that wait. */
size_t trace_reader_backlog(const TraceReader *reader);
/* Simulates messages until they make up `size` bytes, or none is left. */
bool trace_reader_work(TraceReader *reader, size_t size, Error *error);
/* Both steps at once. */
bool trace_reader_feed(TraceReader *reader, const void *bytes, size_t size, Error *error);
/* What the tracer now waits for, if anything. It holds until the next call. */
Bytes trace_reader_take_answer(TraceReader *reader);
/* Adds the costs to the profile, and frees the reader. */
TraceEnd trace_reader_finish(TraceReader *reader);

void trace_usage_add(MessageUsage *sum, const MessageUsage *part);
