/* libperfcast: forecasts and explains the pipeline stalls of C functions, without running them.
 *
 * Failure. A function that can fail returns NULL, and then fills `error` unless that is NULL. Bad
 * input is such a failure. The library prints nothing and never exits. It aborts, with a line on
 * standard error, only if memory runs out, a precondition is broken, or it finds a bug of its own.
 *
 * Threads. Models and results are read-only, so any threads may use one at once, until it is
 * released.
 *
 * Versions. Only the library makes a PerfcastFunction or a PerfcastFinding, and later versions may
 * add fields at their ends. Lists are arrays of pointers that end with NULL. */
#ifndef PERFCAST_H
#define PERFCAST_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* That of the library that is running, as in "0.1.0". */
const char *perfcast_version(void);

typedef struct {
    char message[2048]; /* one line: the place if there is one, the cause, and any remedy */
} PerfcastError;

/* ---- Models ---- */

typedef struct PerfcastModel PerfcastModel;

/* Opens the model file at `path`, or for NULL the shipped one, which is in the folder perfcast
 * beside the library. The file is not trusted. The caller closes the model. */
PerfcastModel *perfcast_model_open(const char *path, PerfcastError *error);
/* Takes NULL too. Results outlive their model. */
void perfcast_model_close(PerfcastModel *model);

/* ---- Analysis ---- */

/* The last two run $CC, or else cc, which must be GCC or Clang for x86-64. For that they fork, and
 * wait for their own children, so SIGCHLD must not be ignored. Where SIGINT, SIGTERM and SIGHUP
 * have their default action, they get a handler that first ends the compiler. A file that does not
 * compile gets a forecast from source, and a warning. */
typedef enum {
    PERFCAST_FORECAST_SOURCE,   /* as `perfcast predict --source-only`; starts no process */
    PERFCAST_FORECAST_COMPILED, /* as `perfcast predict` */
    PERFCAST_EXPLAIN            /* as `perfcast explain`; only this gives findings */
} PerfcastMethod;

typedef struct PerfcastResult PerfcastResult;

/* Analyzes each function in the C file at `path`, or in the files below that folder. `arguments`
 * are a compiler's, such as -I, -D and -O0, and end with NULL; or NULL for none. None that would
 * run a program or write a file is used. `model` and `path` must not be NULL. The caller frees the
 * result, which keeps no pointer to anything that it was given. */
PerfcastResult *perfcast_analyze_file(const PerfcastModel *model, PerfcastMethod method,
                                      const char *path, const char *const *arguments,
                                      PerfcastError *error);
/* The same for `size` bytes at `text`, which need no NUL. They stand for the file `name`, which
 * need not exist: the result uses that name, and `#include "..."` searches its folder. */
PerfcastResult *perfcast_analyze_text(const PerfcastModel *model, PerfcastMethod method,
                                      const char *name, const char *text, size_t size,
                                      const char *const *arguments, PerfcastError *error);
/* Takes NULL too. */
void perfcast_result_free(PerfcastResult *result);

/* ---- Results. All that these give belongs to the result, which must not be NULL. ---- */

typedef enum {
    PERFCAST_RETIRING,
    PERFCAST_FRONT_END,
    PERFCAST_BAD_SPECULATION,
    PERFCAST_BACK_END,
    PERFCAST_NO_SHARE
} PerfcastShare;

/* As in "Back-End"; NULL for anything but the four shares. */
const char *perfcast_share_name(PerfcastShare share);

typedef struct {
    const char *rule; /* as in "column-order" */
    int line;
    PerfcastShare stall;
    const char *message, *fix;
    double low_gain, high_gain; /* the speed-up that the fix would give its loop */
} PerfcastFinding;

typedef struct {
    const char *file, *name;
    int line, end_line;       /* of its name and of its closing brace, from 1 */
    const char *origin;       /* "predicted", or "what-if" if an explanation replayed it */
    const char *basis;        /* "source" or "compiled" */
    double shares[4];         /* by PerfcastShare; they add up to 1 */
    double low[4], high[4];   /* each share's 80% interval; NaN unless it is predicted */
    PerfcastShare bottleneck; /* PERFCAST_NO_SHARE if it has none, or that depends on the data */
    const PerfcastFinding *const *findings; /* the costliest first */
} PerfcastFunction;

/* A forecast's functions come in the order of the source, and an explanation's by their costliest
 * finding. */
const PerfcastFunction *const *perfcast_result_functions(const PerfcastResult *result);
/* A line for each thing that was assumed, and for each function or file that was skipped. */
const char *const *perfcast_result_warnings(const PerfcastResult *result);
/* The whole result, as the command's --format json gives it. It holds more than the fields above,
 * such as each function's costliest lines. */
const char *perfcast_result_json(const PerfcastResult *result);

#ifdef __cplusplus
}
#endif

#endif
