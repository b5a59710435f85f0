/* The forecast of one file: its functions are read, and compiled if that is asked for and works. */
#pragma once

#include "project/inputs.h"
#include "project/predict/predict.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    /* Set beforehand: */
    const Input *input;
    size_t number;
    BuildCommand command;
    Level level;
    SourceOptions options;
    bool has_includers;             /* other parts stand for it, so it is not compiled */
    const StringList *wanted_files; /* the only files whose functions are wanted of it; or NULL */
    SavedCheck saved;               /* whoever compiles the file fills in its checks */
    /* Set by predict_file: */
    Result result;
    const Error *failure;      /* of a file that the user named */
    const char *compile_error; /* the compiler's, or NULL */
    bool hook_compile_failed;  /* by the sequel's compiler */
} FileTask;

/* Whether it is meant to be included, rather than compiled. */
bool file_task_is_header(const FileTask *task);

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
    /* For header_copies_may_keep: */
    pthread_mutex_t copies_lock;
    Arena copies_arena;
    Map best_copies;
} PredictJob;

/* A task of parallel_for, on that `worker`. The part's results live in those of any worker. */
void predict_file(PredictJob *job, PredictWorker *worker, FileTask *task);
