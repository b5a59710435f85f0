/* The innermost loops of one build of a program: where they are from, and how often they may run.
 * One thread uses a survey at a time. */
#pragma once

#include "binary/binary.h"
#include "code/block_frequency.h"
#include "flags/loop_cost.h"

typedef struct {
    uint32_t function, loop;
    double iterations;    /* in one run of the program, as estimated */
    double trips;         /* the trip count, or 0 if the code does not show it */
    double instructions;  /* that it executes in those iterations */
    LIST(uint64_t) lines; /* a hash of each source line that it has code from, sorted */
    SourceLine place;     /* of its exit, or of the first of several */
    const char *name;     /* of the function that this line is in */
    bool is_costed;
    LoopCost cost; /* see loop_survey_cost */
} SurveyedLoop;

typedef struct {
    Arena arena;
    Image image;
    uint64_t digest; /* of the image */
    Cfg cfg;
    const Frequencies *frequencies;
    LIST(SurveyedLoop) loops; /* those with the most instructions first */
    size_t blocks;
    double instructions;       /* in one run of the whole program, as estimated */
    IntegerEmulator **entries; /* the state on entry to each function's loops; lazy */
    Simulator *simulator;
} LoopSurvey;

/* Reads the executable at `path`. `cpu` outlives the survey. Call loop_survey_free whatever this
 * returns.
 */
bool loop_survey_take(const char *path, const Cpu *cpu, LoopSurvey *survey, Error *error);
void loop_survey_free(LoopSurvey *survey);

/* Replays `loop` on the first call. The cycles are 0 if it is too long to replay. */
const LoopCost *loop_survey_cost(LoopSurvey *survey, SurveyedLoop *loop);
