/* A simulated core for each thread of a process, and the lines that they fight over. */
#pragma once

#include "pipeline/simulator.h"
#include "simulate/trace_format.h"

enum { MAX_CORES = 16 }; /* further threads share these */

/* A core, and the lines that its thread used when it last took over. */
typedef struct {
    Simulator *simulator; /* NULL until it is needed */
    Arena arena;
    SharedLines lines;
    bool goes_on; /* natively it would be running now */
} ThreadCore;

typedef struct {
    ThreadCore cores[MAX_CORES];
    ThreadCore *running;
    uint32_t thread;
    uint32_t passes_to_watch, watched_instructions;
    LIST(SharedLine) watched; /* one for each access */
    SharedLines shared;       /* those of the others that are running now */
} ThreadCores;

/* The first core decodes the blocks for all. */
void thread_cores_init(ThreadCores *cores, const Cpu *cpu);
void thread_cores_free(ThreadCores *cores);
void thread_cores_switch(ThreadCores *cores, const MessageThread *thread);
/* Call this for a pass with addresses, while `passes_to_watch` is not 0. */
void thread_cores_watch(ThreadCores *cores, const BlockShape *shape, const BlockRun *run);
