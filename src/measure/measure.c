#include "measure/measure.h"

#include "base/progress.h"
#include "measure/attribute.h"
#include "measure/counter_access.h"
#include "measure/counter_run.h"
#include "measure/repeat.h"
#include "measure/trace.h"

#include <string.h>
#include <unistd.h>

/* One of the last two is set. */
typedef struct {
    const MeasureRequest *request;
    Host host;
    const Cpu *cpu;
    const CounterSet *counters;
} Method;

static const char *simulation_option(const MeasureRequest *request)
{
    return request->cpu        ? "--cpu"
           : request->function ? "--function"
           : request->full     ? "--full"
                               : NULL;
}

static bool choose_method(Arena *arena, Method *method, Error *error)
{
    const MeasureRequest *request = method->request;
    const char *option = simulation_option(request);
    if (request->backend == BACKEND_COUNTERS && option) {
        error_set(error, "%s applies to simulation, not to counters", option);
        return error_hint(error, "leave it out, or use --backend simulated");
    }
    if (!host_check_x86_64("measuring", error))
        return false;
    if (request->backend != BACKEND_SIMULATED && !option) {
        Error obstacle;
        if (counters_check(&method->host, &obstacle) == COUNTERS_WORK) {
            method->counters = counter_set_for(method->host.core);
            return true;
        }
        if (request->backend == BACKEND_COUNTERS) {
            *error = obstacle;
            return false;
        }
    }
    method->cpu =
        host_choose_cpu(arena, &method->host, request->cpu ? request->cpu : CPU_DEFAULT, error);
    return method->cpu != NULL;
}

static void name_cpu(Arena *arena, const Method *method, Result *result)
{
    const Host *host = &method->host;
    if (method->counters) {
        result->cpu = arena_string(arena, host->name);
        result->cpu_note = method->counters->caveat;
        return;
    }
    result->cpu = cpu_name(method->cpu);
    result->cpu_note = cpu_caveat(method->cpu);
    if (!host->table || strcmp(host->table, result->cpu) != 0) {
        result->host = arena_string(arena, host->name);
        result->host_table = host->table;
    }
}

static bool refuse_empty_run(const MeasureRequest *request, const Profile *profile, RunEnd end,
                             Error *error)
{
    const char *program = request->arguments[0];
    if (request->function && profile->sites.count > 0) {
        error_at(error, program, 0, "no function called '%s' ran (exit status %d)",
                 request->function, end.status);
        return error_hint(error, "check the name; a function that is inlined needs %s",
                          request->no_inline ? "a run without --no-inline" : "a build with -g");
    }
    return error_at(error, program, 0, "was %s before any of its run was seen",
                    end.interruption ? "interrupted" : "killed");
}

static void note_ending(Arena *arena, const RunEnd *end, RunTotal *total, Result *result)
{
    total->exit_status = end->status;
    result->partial = end->interruption != 0;
    warnings_add_ending(arena, &result->warnings, end->status, result->partial);
    if (end->user_seconds <= 0)
        return;
    SystemTime *time = ARENA_NEW(arena, SystemTime, 1);
    *time = (SystemTime){end->system_seconds,
                         end->system_seconds / (end->system_seconds + end->user_seconds)};
    total->system_time = time;
}

static bool run_once(Arena *arena, const Method *method, Result *result, int *interruption,
                     Error *error)
{
    const MeasureRequest *request = method->request;
    Profile profile = {.no_inline = request->no_inline};
    RunTotal *total = ARENA_NEW(arena, RunTotal, 1);
    *result = (Result){.total = total, .inside = request->function};
    for (const char *const *word = request->arguments; *word; word++)
        LIST_PUSH(arena, &result->command, arena_string(arena, *word));
    name_cpu(arena, method, result);
    RunEnd end = {0};
    bool ok;
    if (method->counters) {
        Samples *samples = samples_create(method->counters, &profile);
        ok = count_program(request->arguments, method->counters, samples, &end, error);
        if (ok)
            *total = samples_attribute(arena, samples, result);
        samples_destroy(samples);
    } else {
        ok = trace_program(request, method->cpu, &profile, &end, error);
        if (ok)
            *total = attribute_profile(arena, &profile, cpu_issue_width(method->cpu), result);
    }
    note_ending(arena, &end, total, result);
    ok = ok && (total->cycles > 0 || refuse_empty_run(request, &profile, end, error));
    *interruption = end.interruption;
    profile_free(&profile);
    return ok;
}

/* Runs that are cut short, or end otherwise than the first, did other work and are left out. */
static bool run_repeatedly(Arena *arena, const Method *method, Result *result, int *interruption,
                           Error *error)
{
    int wanted = method->request->repeat, count = 0;
    Result *runs = ARENA_NEW(arena, Result, wanted);
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (; count < wanted && !*interruption; count++) {
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        bool ok = run_once(arena, method, &runs[count], interruption, error);
        if (count > 0 && *interruption)
            break;
        if (!ok)
            return false;
        int status = runs[count].total->exit_status, first = runs[0].total->exit_status;
        if (status != first) {
            progress_note("perfcast: run %d ended with status %d, and the first with %d; only the "
                          "runs before it are averaged",
                          count + 1, status, first);
            break;
        }
    }
    *result = repeat_average(arena, runs, (size_t)count);
    return true;
}

bool measure_run(Arena *arena, const MeasureRequest *request, Result *result, int *interruption,
                 Error *error)
{
    Method method = {request, host_detect()};
    *interruption = 0;
    return choose_method(arena, &method, error) &&
           (request->repeat > 1 ? run_repeatedly : run_once)(arena, &method, result, interruption,
                                                             error);
}
