/* The library's face on src/project: it runs what `predict` and `explain` run, on the caller's
 * thread. */
#include "base/files/resource.h"
#include "library/memory_file.h"
#include "library/public_result.h"
#include "project/explain.h"

#include <assert.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct PerfcastModel {
    Arena arena;
    const Model *model;
};

static const char version[] = PERFCAST_VERSION;

/* Now, because the loader's name for us may be relative to a folder that the program will leave. */
__attribute__((constructor)) static void find_own_file(void)
{
    Dl_info own;
    if (dladdr(version, &own))
        resource_set_library(own.dli_fname);
}

const char *perfcast_version(void)
{
    return version;
}

static void *fail(PerfcastError *shown, const Error *error)
{
    if (shown)
        snprintf(shown->message, sizeof shown->message, "%.*s", (int)sizeof shown->message - 1,
                 error_line(error).text);
    return NULL;
}

PerfcastModel *perfcast_model_open(const char *path, PerfcastError *error)
{
    Error cause;
    PerfcastModel *model = heap_alloc(1, sizeof *model);
    model->model = model_open(&model->arena, path, &cause);
    if (model->model)
        return model;
    perfcast_model_close(model);
    return fail(error, &cause);
}

void perfcast_model_close(PerfcastModel *model)
{
    if (model)
        arena_free(&model->arena);
    free(model);
}

/* One at a time: two janitors that were forked together would each keep the other alive. */
static bool open_compiler(Arena *arena, Compiler *compiler, Error *error)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    bool ok = compiler_open(arena, NULL, compiler, error);
    pthread_mutex_unlock(&turn);
    return ok;
}

/* The janitor is left only for a crash. It was forked beside the program's other threads, so it may
 * wait for ever in an allocator that one of them had locked. */
static void close_compiler(const Compiler *compiler)
{
    Error ignored;
    if (compiler->folder)
        folder_remove(compiler->folder, &ignored);
    if (compiler->cleaner > 0)
        kill(compiler->cleaner, SIGKILL);
    compiler_close(compiler);
}

static bool run_method(Arena *arena, PerfcastMethod method, PredictRequest request, Result *result,
                       StringList *warnings, Error *error)
{
    if (method == PERFCAST_FORECAST_SOURCE)
        return project_predict(arena, &request, result, warnings, error);
    if (method != PERFCAST_FORECAST_COMPILED && method != PERFCAST_EXPLAIN)
        return error_set(error, "libperfcast %s has no method %d", version, (int)method);
    Compiler compiler;
    bool ok = open_compiler(arena, &compiler, error);
    if (ok && method == PERFCAST_EXPLAIN) {
        ExplainRequest explain = {request, &compiler, {cpu_find(arena, CPU_DEFAULT, error)}};
        ok = project_explain(arena, &explain, result, warnings, error);
    } else if (ok) {
        request.compiler = &compiler;
        ok = project_predict(arena, &request, result, warnings, error);
    }
    close_compiler(&compiler);
    return ok;
}

/* `memory_file` is NULL for a real file. */
static PerfcastResult *analyze(const PerfcastModel *model, PerfcastMethod method, const char *path,
                               const MemoryFile *memory_file, const char *const *arguments,
                               Error *error)
{
    PerfcastResult *answer = heap_alloc(1, sizeof *answer);
    Arena *arena = &answer->arena;
    PredictRequest request = {.model = model->model, .threads = 1};
    LIST_PUSH(arena, &request.paths, arena_string(arena, path));
    StringList words = {0};
    if (memory_file) {
        LIST_PUSH(arena, &words, "-iquote");
        LIST_PUSH(arena, &words, memory_file_folder(arena, memory_file));
    }
    while (arguments && *arguments)
        LIST_PUSH(arena, &words, *arguments++);

    Result result;
    if (!build_open(arena, NULL, &words, NULL, &request.build, error) ||
        !run_method(arena, method, request, &result, &answer->warnings, error)) {
        perfcast_result_free(answer);
        return NULL;
    }
    if (memory_file)
        memory_file_rename(arena, memory_file, &result, &answer->warnings);
    public_result_fill(answer, &result);
    return answer;
}

PerfcastResult *perfcast_analyze_file(const PerfcastModel *model, PerfcastMethod method,
                                      const char *path, const char *const *arguments,
                                      PerfcastError *error)
{
    assert(model && path);
    Error cause;
    /* To src/project, a lone dash is standard input. */
    PerfcastResult *result =
        analyze(model, method, strcmp(path, "-") == 0 ? "./-" : path, NULL, arguments, &cause);
    return result ? result : fail(error, &cause);
}

PerfcastResult *perfcast_analyze_text(const PerfcastModel *model, PerfcastMethod method,
                                      const char *name, const char *text, size_t size,
                                      const char *const *arguments, PerfcastError *error)
{
    assert(model && name && (text || size == 0));
    Error cause;
    MemoryFile file;
    if (!memory_file_open(name, text, size, &file, &cause))
        return fail(error, &cause);
    PerfcastResult *result = analyze(model, method, file.path, &file, arguments, &cause);
    memory_file_close(&file);
    if (!result && strcmp(cause.place, file.path) == 0)
        error_place(&cause, name, cause.line);
    return result ? result : fail(error, &cause);
}
