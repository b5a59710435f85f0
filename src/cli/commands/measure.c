/* perfcast measure: runs a program and reports where its slots went. */
#include "measure/measure.h"
#include "base/progress.h"
#include "cli/view_options.h"
#include "pipeline/cpu_file.h"
#include "pipeline/host_cpu.h"
#include "project/project_dir.h"
#include "project/saved_run/run_inputs.h"
#include "project/saved_run/saved_run.h"
#include "report/report.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The program follows "--". One that takes no options may do without it. */
static bool find_program(Invocation *invocation, MeasureRequest *request)
{
    StringList *words = invocation->rest.count > 0 ? &invocation->rest : &invocation->operands;
    if (words->count == 0)
        return invocation_usage_error(invocation, "name a program to run, after --");
    if (invocation->rest.count > 0 && invocation->operands.count > 0)
        return invocation_usage_error(invocation, "'%s' belongs after --, with the program",
                                      invocation->operands.items[0]);
    LIST_PUSH(invocation->arena, words, NULL);
    request->arguments = words->items;
    return true;
}

static bool show_cpu(Invocation *invocation, const char *choice)
{
    if (invocation->operands.count > 0 || invocation->rest.count > 0)
        return invocation_usage_error(invocation,
                                      "--show-cpu takes no program; --cpu chooses the table");
    if (!invocation_format_is(invocation, "text") && !invocation_format_is(invocation, "json"))
        return invocation_usage_error(invocation, "--show-cpu gives text or json, not %s",
                                      invocation->format);
    Host host = host_detect();
    const Cpu *cpu = host_choose_cpu(invocation->arena, &host, choice, invocation->error);
    if (!cpu)
        return false;
    Buffer text = {0};
    if (invocation_format_is(invocation, "json"))
        cpu_put_json(&text, cpu);
    else
        cpu_put_text(&text, cpu);
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

/* The signal then takes its course, so that a script or a loop around us stops too. */
static void finish_interrupted(int interruption)
{
    progress_note("perfcast: this result is partial: %s interrupted the run",
                  interruption == SIGINT ? "SIGINT" : "SIGTERM");
    raise(interruption);
}

static bool save(Invocation *invocation, const Result *result)
{
    Arena *arena = invocation->arena;
    return saved_run_write(arena, project_dir_choose(arena, "."), result, invocation->error);
}

static bool run(Invocation *invocation)
{
    MeasureRequest request = {.repeat = 1};
    bool shows_cpu = false, saves = false;
    const char *backend = "auto";
    ViewOptions view = VIEW_DEFAULTS;
    const Option options[] = {
        {"--backend", "auto|counters|simulated", "where the figures come from", .text = &backend},
        {"--cpu", "TABLE", "host, a shipped table's name or a JSON file", .text = &request.cpu},
        {"--show-cpu", NULL, "list that table's fields, and run nothing", .flag = &shows_cpu},
        {"--no-inline", NULL, "count inlined code for the function that holds it",
         .flag = &request.no_inline},
        {"--function", "NAME", "count only what runs inside this function",
         .text = &request.function},
        {"--repeat", "N", "average N runs, less their outliers", .integer = &request.repeat,
         .least = 1, .most = 1000},
        {"--full", NULL, "simulate every instruction, not a sample", .flag = &request.full},
        {"--normal-status", "N", "an exit status that is no failure, besides 0",
         .integer = &request.normal_status, .least = 0, .most = 255},
        {"--save", NULL, "keep the result in the project's .perfcast folder", .flag = &saves},
        VIEW_OPTIONS(&view),
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !view_options_check(invocation, &view))
        return false;
    const char *table = request.cpu ? request.cpu : CPU_DEFAULT;
    if (shows_cpu)
        return show_cpu(invocation, table);
    if (!find_program(invocation, &request))
        return false;
    request.backend = strcmp(backend, "auto") == 0       ? BACKEND_AUTO
                      : strcmp(backend, "counters") == 0 ? BACKEND_COUNTERS
                                                         : BACKEND_SIMULATED;
    Result result;
    int interruption;
    Stamps before = run_inputs_watch(invocation->arena, request.arguments);
    if (!measure_run(invocation->arena, &request, &result, &interruption, invocation->error))
        return false;
    run_inputs_note(invocation->arena, &before, &result);
    /* A run is dear, so it goes to each place that will take it. */
    bool is_shown = view_write_output(invocation, &view, &result, STDERR_FILENO);
    bool ok = (!saves || save(invocation, &result)) && is_shown;
    if (ok && interruption)
        finish_interrupted(interruption);
    return ok;
}

const CliCommand measure_command = {
    .name = "measure",
    .usage = "[OPTIONS] -- PROGRAM [ARGUMENTS]",
    .summary = "Run a program and break down each function's slots, by counters or simulation",
    .formats = REPORT_FORMATS,
    .run = run,
};
