/* The forecast of one file: its functions are read, and compiled if that is asked for and works. */
#pragma once

#include "project/inputs.h"
#include "project/predict.h"

#include <stdatomic.h>

typedef struct {
    /* Set beforehand: */
    const Input *input;
    size_t number;
    BuildCommand command;
    Level level;
    SourceOptions options;
    /* Set by predict_part: */
    Result result;
    const Error *failure; /* of a file that the user named */
    const char *refusal;  /* the compiler's, or NULL */
} Part;

/* What a thread keeps from one file to the next. Zeroed is ready. */
typedef struct {
    Arena results, scratch;
    Source *source;
    GraphParser parser;
} PredictWorker;

/* What the files of a run share. */
typedef struct {
    const PredictRequest *request;
    double program_bytes;
    PredictWorker *workers; /* [threads] */
    size_t files;
    atomic_size_t files_done, functions_done;
} PredictJob;

/* A task of parallel_for, on that `worker`. The part's results live in those of any worker. */
void predict_part(PredictJob *job, PredictWorker *worker, Part *part);
