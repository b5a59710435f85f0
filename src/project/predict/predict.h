/* From a user's paths to a forecast of every function in them. */
#pragma once

#include "base/files/disk_cache.h"
#include "base/files/file.h"
#include "forecast/model.h"
#include "project/build.h"
#include "project/saved_run/saved_check.h"
#include "source/source.h"
#include "toolchain/compiler.h"

typedef enum {
    SCOPE_AUTO, /* the whole program, unless a few files of a large build are asked for */
    SCOPE_PROGRAM,
    SCOPE_FILE,
} ForecastScope;

/* From "auto", "program" or "file". */
ForecastScope forecast_scope_named(const char *name);

struct WholeProgram;

/* A file whose functions have just been forecast. */
typedef struct {
    Arena *arena; /* that its result lives in */
    size_t number;
    const char *path;
    bool is_compiled_alone; /* it is no header, or the user named it and nothing includes it */
    Bytes text;
    const Source *source;
    const BuildCommand *command;
    Result *result;
    SavedCheck *saved; /* for a sequel that compiles the file */
} PredictedFile;

/* More work on each file, on the thread that forecast it. */
typedef struct {
    /* False if the file does not compile. */
    bool (*run)(const void *context, const PredictedFile *file, void *output);
    const void *context;
    size_t output_size;
    const Compiler *compiler; /* that `run` uses */
    /* Set by project_predict: what `run` left for each file, which starts as zeros. */
    void *outputs;
    size_t count;
    const struct WholeProgram *program; /* this too, before `run` is called */
} FileHook;

typedef struct {
    StringList paths; /* as inputs_find takes them */
    Build build;
    const Model *model; /* NULL for that of the first path's project, or else the shipped one */
    const Compiler *compiler; /* NULL to forecast from source alone */
    WorkloadClass workload_class;
    const char *function; /* only functions of this name; NULL for all */
    int threads;
    bool verbose;     /* show each file's command */
    FileHook *hook;   /* or NULL */
    DiskCache *cache; /* of what the compiler's work gave; or NULL */
    ForecastScope scope;
    const struct WholeProgram *program; /* set by project_predict; or NULL */
} PredictRequest;

/* Functions come in file order, each with any measurement that the first path's project has saved.
 * After a file's own come those that it compiles from the project's headers, each only once.
 * One that cannot be handled is listed as skipped, and so is a file
 * that was found in a folder and cannot be read as C. A file that the user named is an error then.
 * The result's level is that of most functions; the others carry their own. `warnings` gets a line
 * for each thing that was assumed on the user's behalf. Those that tell how the compiles differ
 * from the build are the result's own warnings too. */
bool project_predict(Arena *arena, const PredictRequest *request, Result *result,
                     StringList *warnings, Error *error);
/* The same for paths that are linked files, as predict_linked takes them. No saved run is added. */
bool project_predict_linked(Arena *arena, const PredictRequest *request, Result *result,
                            StringList *warnings, Error *error);
