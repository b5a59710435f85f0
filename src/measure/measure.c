#include "measure/measure.h"

#include "counters/choose.h"
#include "counters/run.h"
#include "explain/run/explain_run.h"
#include "measure/real_time.h"
#include "measure/repeat.h"
#include "measure/repeat_input.h"
#include "profile/system_time.h"
#include "simulate/extrapolate.h"
#include "simulate/trace_replay.h"
#include "simulate/trace_server.h"
#include "simulate/valgrind.h"

typedef struct {
    const MeasureRequest *request;
    CounterMachine machine;
    const Cpu *cpu;       /* NULL while counting */
    CounterSet counters;  /* only while counting */
    const char *obstacle; /* why counters that the machine has go unused, or NULL */
    bool has_counted;     /* so the program has run, and the backend is settled */
} BackendChoice;

static const char *simulation_option(const MeasureRequest *request)
{
    return request->cpu           ? "--cpu"
           : request->function    ? "--function"
           : request->is_steady   ? "--steady"
           : request->full        ? "--full"
           : request->density > 1 ? "--density"
           : request->with_clock  ? "--clock"
           : request->trace       ? "--trace"
           : request->replay      ? "--replay"
                                  : NULL;
}

static bool choose_simulation(Arena *arena, BackendChoice *choice, Error *error)
{
    const char *table = choice->request->cpu;
    choice->cpu = host_choose_cpu(arena, &choice->machine.host, table ? table : CPU_DEFAULT, error);
    return choice->cpu != NULL;
}

static bool choose_backend(Arena *arena, BackendChoice *choice, Error *error)
{
    const MeasureRequest *request = choice->request;
    const char *option = simulation_option(request);
    if ((request->backend == BACKEND_COUNTERS || request->backend == BACKEND_CLOCK) && option) {
        error_set(error, "%s applies to simulation, not to %s", option,
                  request->backend == BACKEND_CLOCK ? "the clock" : "counters");
        return error_hint(error, "leave it out, or use --backend simulated");
    }
    if (!request->replay && !host_check_x86_64("measuring", error))
        return false;
    if (request->backend == BACKEND_CLOCK)
        return true;
    if (request->backend != BACKEND_SIMULATED && !option) {
        CounterState state = counters_choose(&choice->machine, &choice->counters, error);
        if (state == COUNTERS_WORK || request->backend == BACKEND_COUNTERS)
            return state == COUNTERS_WORK;
        if (state != COUNTERS_MISSING && choice->machine.host.core != HOST_OTHER)
            choice->obstacle = arena_string(arena, error->message);
    }
    return choose_simulation(arena, choice, error);
}

/* Chooses a CPU table for simulation instead, if the counters fail before the program has ever
 * started. */
static bool count_or_fall_back(Arena *arena, BackendChoice *choice, Result *result, RunTotal *total,
                               RunEnd *end, Error *error)
{
    CountingEnd outcome = counters_run(arena, choice->request, &choice->machine, &choice->counters,
                                       result, total, end, error);
    bool may_fall_back = choice->request->backend == BACKEND_AUTO && !choice->has_counted;
    choice->has_counted = true;
    if (outcome != COUNTING_NOT_SET_UP || !may_fall_back || end->interruption)
        return outcome == COUNTING_DONE;
    choice->obstacle = arena_string(arena, error->message);
    return choose_simulation(arena, choice, error);
}

static void name_table(const Cpu *cpu, const char *host, const char *host_table, Result *result)
{
    bool models_host = cpu_models(cpu, host, host_table);
    result->cpu = cpu_name(cpu);
    result->cpu_note = cpu_caveat(cpu);
    result->host = models_host ? NULL : host;
    result->host_table = models_host ? NULL : host_table;
}

static void name_cpu(Arena *arena, const BackendChoice *choice, Result *result)
{
    const Host *host = &choice->machine.host;
    if (!choice->cpu) {
        result->cpu = arena_string(arena, host->name);
        return;
    }
    if (choice->obstacle)
        warnings_add(
            arena, &result->warnings, WARNING_COUNTERS_UNUSED,
            "The run was simulated and not counted: %s. Run `perfcast doctor` for details.",
            choice->obstacle);
    name_table(choice->cpu, arena_string(arena, host->name), host->table, result);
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

static void note_ending(Arena *arena, const MeasureRequest *request, const RunEnd *end,
                        RunTotal *total, Result *result)
{
    total->exit_status = end->status;
    result->partial = end->interruption != 0;
    if (result->partial || end->status != request->normal_status)
        warnings_add_ending(arena, &result->warnings, end->status, result->partial);
    total->system_time = system_time_create(arena, end->system_seconds, end->user_seconds);
}

static Profile empty_profile(const MeasureRequest *request)
{
    return (Profile){.no_inline = request->no_inline,
                     .inline_library = request->inline_library,
                     .keeps_windows = request->explains,
                     .lists_cold_code = request->lists_cold_code,
                     .is_steady = request->is_steady};
}

static bool run_once(Arena *arena, BackendChoice *choice, Result *result, int *interruption,
                     Error *error)
{
    const MeasureRequest *request = choice->request;
    Profile profile = empty_profile(request);
    RunTotal *total = ARENA_NEW(arena, RunTotal, 1);
    *result =
        (Result){.total = total, .inside = request->function, .is_steady = request->is_steady};
    for (const char *const *word = request->arguments; *word; word++)
        LIST_PUSH(arena, &result->command, arena_string(arena, *word));
    RunEnd end = {0};
    bool ok = choice->cpu || count_or_fall_back(arena, choice, result, total, &end, error);
    name_cpu(arena, choice, result);
    if (ok && choice->cpu) {
        ok =
            trace_server_run(arena, request, choice->cpu, &profile, &end, &result->warnings, error);
        if (ok)
            *total = extrapolate_profile(arena, &profile, cpu_issue_width(choice->cpu), result);
    }
    note_ending(arena, request, &end, total, result);
    ok = ok && (total->cycles > 0 || refuse_empty_run(request, &profile, end, error));
    if (ok && choice->cpu && request->explains)
        explain_run(arena, &profile, choice->cpu, result);
    *interruption = end.interruption;
    profile_free(&profile);
    return ok;
}

static bool replay(Arena *arena, const BackendChoice *choice, Result *result, Error *error)
{
    Profile profile = empty_profile(choice->request);
    bool ok = trace_replay(arena, choice->request->replay, choice->cpu, &profile, result, error);
    if (ok) {
        RunTotal *total = ARENA_NEW(arena, RunTotal, 1);
        *total = extrapolate_profile(arena, &profile, cpu_issue_width(choice->cpu), result);
        total->exit_status = result->total->exit_status;
        result->total = total;
        name_table(choice->cpu, result->host, result->host_table, result);
        ok = total->cycles > 0 ||
             error_at(error, choice->request->replay, 0, "the trace holds no timed code");
    }
    if (ok && choice->request->explains)
        explain_run(arena, &profile, choice->cpu, result);
    profile_free(&profile);
    return ok;
}

static bool run_with_input(Arena *arena, BackendChoice *choice, RepeatedInput *input,
                           Result *result, int *interruption, Error *error)
{
    if (!repeat_input_begin(input, error))
        return false;
    bool ok = run_once(arena, choice, result, interruption, error);
    return repeat_input_end(input, error) && ok;
}

/* Runs that are cut short, or end differently from the first, did other work and are left out. */
static bool run_repeatedly(Arena *arena, BackendChoice *choice, RepeatedInput *input,
                           Result *result, int *interruption, Error *error)
{
    int wanted = choice->request->repeat, count = 0, status = 0;
    Result *runs = ARENA_NEW(arena, Result, wanted);
    bool ok = true;
    for (; count < wanted && !*interruption; count++) {
        ok = run_with_input(arena, choice, input, &runs[count], interruption, error);
        if (!ok || (count > 0 && *interruption))
            break;
        status = runs[count].total->exit_status;
        if (status != runs[0].total->exit_status)
            break;
    }
    if (!ok && !(count > 0 && *interruption))
        return false;
    *result = repeat_average(arena, runs, (size_t)count);
    result->partial = *interruption != 0;
    if (result->partial)
        warnings_add_ending(arena, &result->warnings, status, true);
    else if (count < wanted)
        warnings_add(arena, &result->warnings, WARNING_REPEATS_DIFFER,
                     "The runs end differently: run %d ended with status %d, and the first with "
                     "%d. Only the runs before it are averaged.",
                     count + 1, status, runs[0].total->exit_status);
    return true;
}

/* The native runs come first, since they are quick and may be refused. */
static bool run_several_times(Arena *arena, BackendChoice *choice, Result *result,
                              int *interruption, Error *error)
{
    const MeasureRequest *request = choice->request;
    RepeatedInput input;
    if (!repeat_input_open(&input, error))
        return false;
    Result native = {0};
    bool is_timed = request->with_clock || request->backend == BACKEND_CLOCK;
    bool ok = !is_timed ||
              real_time_run(arena, request, &choice->machine, &input, &native, interruption, error);
    if (request->backend == BACKEND_CLOCK || *interruption) {
        *result = native;
    } else if (ok) {
        ok = (request->repeat > 1 ? run_repeatedly : run_with_input)(arena, choice, &input, result,
                                                                     interruption, error);
        if (ok && is_timed && !*interruption)
            real_time_attach(arena, &native, result);
    }
    repeat_input_close(&input);
    return ok;
}

bool measure_run_on(Arena *arena, const MeasureRequest *request, const CounterMachine *machine,
                    Result *result, int *interruption, Error *error)
{
    BackendChoice choice = {request, *machine};
    *interruption = 0;
    if (!choose_backend(arena, &choice, error))
        return false;
    if (request->replay)
        return replay(arena, &choice, result, error);
    bool runs_once = request->repeat <= 1 && !request->with_clock;
    if (runs_once && request->backend == BACKEND_CLOCK)
        return real_time_run(arena, request, machine, NULL, result, interruption, error);
    if (!(runs_once ? run_once : run_several_times)(arena, &choice, result, interruption, error))
        return false;
    if (result->total)
        system_time_review(arena, result);
    return true;
}

bool measure_check(Arena *arena, const MeasureRequest *request, Error *error)
{
    BackendChoice choice = {request, counter_machine_detect()};
    return choose_simulation(arena, &choice, error) && valgrind_find_tracer(arena, error);
}

bool measure_run(Arena *arena, const MeasureRequest *request, Result *result, int *interruption,
                 Error *error)
{
    CounterMachine machine = counter_machine_detect();
    return measure_run_on(arena, request, &machine, result, interruption, error);
}
