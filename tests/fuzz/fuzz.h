/* A target feeds any bytes to one of our readers, and uses what was read as the commands do.
 * libFuzzer drives the targets for minutes (driver/), and test_mutants.c for a moment. */
#pragma once

#include "base/files/file.h"
#include "records/result.h"
#include "support/support.h"

typedef LIST(Bytes) Seeds; /* in test_arena() */

typedef struct {
    const char *name;
    /* Adds valid inputs, and sets up the scratch folder. It is called once, before `run`. */
    void (*sow)(Seeds *seeds);
    /* Whether the reader took `input`. A fault ends the test or the process. */
    bool (*run)(Arena *arena, Bytes input);
    const char *words; /* a dictionary, with | between entries */
} FuzzTarget;

#define FUZZ_TARGETS(X) X(source) X(binary) X(model) X(dataset) X(import) X(commands) X(lsp)

#define X(name) extern const FuzzTarget fuzz_##name;
FUZZ_TARGETS(X)
#undef X

/* NULL if there is none. */
const FuzzTarget *fuzz_find(const char *name);
/* Runs `target` on a copy of the bytes, in an arena of its own. */
bool fuzz_run(const FuzzTarget *target, const void *bytes, size_t size);
/* The parts of `text` between each `separator`. */
StringList fuzz_split(Arena *arena, const char *text, const char *separator);

void seed_text(Seeds *seeds, const char *text);
/* Each file that the shell pattern matches. There must be one. */
void seed_files(Seeds *seeds, const char *pattern);

/* Saves a forecast model that is as small as can be. */
void fuzz_small_model(const char *path, bool has_compiled);
/* Writes `input` to a scratch file, without waiting for the disk, and returns its path. */
const char *fuzz_file(Arena *arena, const char *name, Bytes input);
/* Returns `ok`, having checked that a refusal gives a reason. `error` must have started zeroed. */
bool fuzz_outcome(bool ok, const Error *error);
/* Makes the view of `result` that `choice` picks, and checks that its JSON reads back. */
void fuzz_views(Arena *arena, const Result *result, size_t choice);
