/* The forecast of one file: its functions are read, and compiled if that is asked for and works. */
#pragma once

#include "project/inputs.h"
#include "project/predict.h"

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

/* The part's results live in `arena`. */
void predict_part(Arena *arena, Arena *scratch, const PredictRequest *request, double program_bytes,
                  Part *part);
