/* The run that `measure --save` keeps in a project's .perfcast folder, and whether it still speaks
 * for a function. It does while the function's tokens and its machine code are those that ran. */
#pragma once

#include "binary/object.h"
#include "project/build.h"
#include "project/saved_run/carried_run.h"
#include "records/result.h"

/* Saves it in the folder `project_dir`, and says where. An unfit run goes beside a fit one, and not
 * in its place. */
bool saved_run_write(Arena *arena, const char *project_dir, const Result *run, Error *error);

/* The run in the file at `path`, as it is. */
bool saved_run_read(Arena *arena, const char *path, Result *run, Error *error);

/* It is read-only, so threads may share it. */
typedef struct SavedRun SavedRun;
typedef struct SavedFunction SavedFunction;

/* In `arena`; or NULL, as for a `project_dir` of NULL. What is wrong with it is only a warning. */
const SavedRun *saved_run_open(Arena *arena, const char *project_dir, StringList *warnings);

/* Paths are from file_resolve. Either may be NULL, and so may `run`. */

/* The function of `file` that had this SourceFunction.hash; or NULL. */
const SavedFunction *saved_run_find(const SavedRun *run, const char *file, uint64_t hash);
/* Whether some of its functions were written in `file`. */
bool saved_run_has_file(const SavedRun *run, const char *file);
/* Whether some of them were compiled from `file`. */
bool saved_run_has_unit(const SavedRun *run, const char *file);

/* Those of all its functions, the costliest first, whether or not the code has changed since. */
const Findings *saved_run_all_findings(Arena *arena, const SavedRun *run);

/* The same run, to be carried onto edited code; NULL if `run` is. */
const CarriedRun *saved_run_carried(const SavedRun *run);

/* Of several files' findings on one function, the later in this list prevails. */
typedef enum { CODE_UNKNOWN, CODE_SAME, CODE_DIFFERS } CodeCheck;

/* A CodeCheck for each of its functions, by saved_function_number, in `arena`. `object` is what
 * `unit` compiles to now. */
Bytes saved_run_check_code(Arena *arena, const SavedRun *run, const char *unit,
                           const Object *object);
size_t saved_function_number(const SavedFunction *function);
/* Differs for each saved run. */
uint64_t saved_run_digest(const SavedRun *run);

/* What can be told of a file without compiling it. It borrows both. */
typedef struct {
    const Source *source;
    const CompileArguments *arguments;
    uint64_t newest_header, database; /* their modification_time, or 0 */
    bool uses_given_macro; /* one from the user's -D or -U, of which a program keeps no record */
    uint64_t digest;       /* of all that lies around its functions */
} SourceState;

/* `source` has been read from `text`, with `command`, which is from `build`. */
SourceState source_state_read(const Source *source, Bytes text, const Build *build,
                              const BuildCommand *command);

/* Its figures, or NULL if they may be of other code. `state` is its file's, and is needed only for
 * CODE_UNKNOWN. */
const Measured *saved_function_figures(const SavedFunction *function, CodeCheck check,
                                       const SourceState *state);
/* Whether the run gave it figures, as it does unless its sample is thin. */
bool saved_function_has_figures(const SavedFunction *function);
/* What the run says in place of the guesses of an explanation; or NULL if it has no facts, or they
 * may be of other code. */
const SavedFindings *saved_function_findings(const SavedFunction *function, CodeCheck check,
                                             const SourceState *state);
/* The same for a function that saved_run_find does not find: no findings if it was in the program,
 * and otherwise NULL. */
const SavedFindings *saved_run_find_idle(const SavedRun *run, const char *file, uint64_t hash);
/* The compiler and the options that it was built with, or "". */
const char *saved_function_producer(const SavedFunction *function);
