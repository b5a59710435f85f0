/* What a saved run notes of the code that ran, so that it can be told later whether a function is
 * still that one. docs/formats.md describes its JSON. It all lives in an arena. */
#pragma once

#include "binary/code_copies.h"
#include "records/result.h"

typedef struct {
    CodeCopies copies; /* each with its hash, its numbers and its unit; none if they are unknown */
    uint64_t context_hash; /* its file's source_context_hash */
    CodeNumbers inlined;   /* the SourceFunction.hash of those of its file that it has inlined */
    uint64_t built;        /* the program's time of change */
} FunctionCode;

/* Sets each function's hash, and returns the JSON, which the caller releases. */
json_t *run_code_note(Arena *arena, Result *run);

/* One for each of the run's functions. NULL unless `code` is such JSON, of this version. */
FunctionCode *run_code_read(Arena *arena, const json_t *code, const Result *run);

/* A source file of the program that ran. */
typedef struct {
    const char *path;
    CodeNumbers
        idle; /* the SourceFunction.hash of each of its functions that the run does not list */
} IdleCode;

typedef LIST(IdleCode) IdleCodeList;

IdleCodeList run_code_read_idle(Arena *arena, json_t *code);

/* In nanoseconds; 0 if there is no such file. */
uint64_t modification_time(const char *path);
