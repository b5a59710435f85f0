/* What the methods of advice share: building under the allowed flags, and the closing notes. */
#pragma once

#include "project/advise/allowed_flags.h"
#include "records/advice.h"

typedef struct {
    Arena *arena;
    Program *program;
    Advice *advice;
    AllowedFlags allowed_flags;
} AdviceJob;

#define ADVICE_NOTE(job, ...)                                                                      \
    LIST_PUSH((job)->arena, &(job)->advice->notes, arena_format((job)->arena, __VA_ARGS__))

AdviceJob advice_job_begin(Arena *arena, Program *program, unsigned allowed, Advice *advice);
/* Returns the executable, and looks in it for an obstacle to any advice. */
const char *advice_job_build(AdviceJob *job, const char *set, Error *error);
/* Withdraws the advice if there is such an obstacle. `learned_from` is the model's compiler. */
void advice_job_finish(AdviceJob *job, const char *method, const char *learned_from);
