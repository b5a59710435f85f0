/* perfcast measure: runs a program and reports where its slots went. */
#include "measure/measure.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/output_check.h"
#include "cli/run_options.h"
#include "cli/view_options.h"
#include "pipeline/cpu_file.h"
#include "pipeline/host_cpu.h"
#include "project/project_dir.h"
#include "project/saved_run/run_findings.h"
#include "project/saved_run/run_inputs.h"
#include "project/saved_run/saved_run.h"
#include "report/stacks/run_stacks.h"
#include "simulate/trace_replay.h"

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
    StringList arguments = {0};
    strings_append(invocation->arena, &arguments, words);
    LIST_PUSH(invocation->arena, &arguments, NULL);
    request->arguments = arguments.items;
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

static Backend backend_named(const char *name)
{
    return strcmp(name, "auto") == 0       ? BACKEND_AUTO
           : strcmp(name, "counters") == 0 ? BACKEND_COUNTERS
           : strcmp(name, "clock") == 0    ? BACKEND_CLOCK
                                           : BACKEND_SIMULATED;
}

static bool refuse_pair(Invocation *invocation, const char *option, const char *others)
{
    for (size_t i = 0; i < invocation->given.count; i++)
        if (strings_contain(&invocation->given, option) &&
            text_matches(invocation->given.items[i], others))
            return invocation_usage_error(invocation, "%s does not go with %s", option,
                                          invocation->given.items[i]);
    return true;
}

static bool check_options(Invocation *invocation, const MeasureRequest *request, const char *trace)
{
    if (request->replay && invocation->operands.count + invocation->rest.count > 0)
        return invocation_usage_error(invocation, "--replay runs no program");
    if (request->backend == BACKEND_CLOCK && strings_contain(&invocation->given, "--save"))
        return invocation_usage_error(invocation, "--save keeps shares, and the clock gives none");
    if (trace && invocation->output &&
        (strcmp(trace, invocation->output) == 0 || file_is_same(trace, invocation->output)))
        return invocation_usage_error(invocation, "--trace and -o name the same file");
    if (!request->is_steady && (request->is_unseeded || request->variables.count > 0))
        return invocation_usage_error(invocation, "--env and --unseeded go with --steady");
    return refuse_pair(invocation, "--steady", "--trace --replay --clock") &&
           refuse_pair(invocation, "--replay",
                       "--trace --clock --function --repeat --full --density --normal-status") &&
           refuse_pair(invocation, "--trace", "--repeat") &&
           refuse_pair(invocation, "--clock", "--function") &&
           refuse_pair(invocation, "--no-inline", "--inline-library") &&
           refuse_pair(invocation, "--no-findings", "--cold-code") &&
           refuse_pair(invocation, "--full", "--density");
}

/* A view that counters cannot give chooses simulation, and is refused before the run if it cannot.
 * One that shows a single function shows the one that is measured. */
static bool fit_to_view(Invocation *invocation, MeasureRequest *request, ViewOptions *view)
{
    bool has[STACK_EVENT_COUNT];
    for (StackEvent event = 0; event < STACK_EVENT_COUNT; event++)
        has[event] = request->backend == BACKEND_CLOCK ? event <= STACK_KERNEL
                     : request->backend == BACKEND_COUNTERS
                         ? event != STACK_KERNEL && event < STACK_FETCH_LATENCY
                         : true;
    if (!stack_event_parse(view->event, has, &(StackEvent){0}, invocation->error))
        return false;
    bool needs_facts = text_matches(view->by, "data instruction");
    bool needs_stacks = text_matches(view->by, "caller stack");
    if (needs_facts && (!request->explains || request->backend == BACKEND_COUNTERS ||
                        request->backend == BACKEND_CLOCK))
        return invocation_usage_error(invocation,
                                      "--by %s needs a simulated run, with its findings", view->by);
    if (needs_stacks && request->backend == BACKEND_COUNTERS)
        return invocation_usage_error(invocation, "--by %s needs stacks, and counters give none",
                                      view->by);
    if (request->backend == BACKEND_AUTO &&
        (needs_facts || needs_stacks || text_matches(invocation->format, EXPORT_FORMATS)))
        request->backend = BACKEND_SIMULATED;
    if (text_matches(view->by, "instruction caller") &&
        text_matches(invocation->format, "text csv"))
        view->function = request->function;
    return true;
}

static bool measure(Invocation *invocation, const MeasureRequest *request, Result *result,
                    int *interruption)
{
    Arena *arena = invocation->arena;
    Stamps before = request->replay ? (Stamps){0} : run_inputs_watch(arena, request->arguments);
    if (!measure_run(arena, request, result, interruption, invocation->error))
        return false;
    if (request->replay)
        run_inputs_note_excerpts(result);
    else if (result->total)
        run_inputs_note(arena, &before, result);
    run_findings_check(invocation->arena, result, false);
    Host host = host_detect();
    if (request->trace && result->total)
        trace_save_run(request->trace, result, host.name, host.table);
    return true;
}

/* A run is dear, so it goes to each place that will take it. */
static bool measure_and_report(Invocation *invocation, const MeasureRequest *request,
                               const ViewOptions *view, bool saves)
{
    Result result;
    int interruption;
    bool has_run = measure(invocation, request, &result, &interruption);
    bool ok = has_run && view_write_output(invocation, view, &result, STDERR_FILENO);
    ok = (!has_run || !saves || !result.total || save(invocation, &result)) && ok;
    ok = (!request->trace ||
          trace_writer_close(request->trace, ok ? invocation->error : &(Error){0})) &&
         ok;
    if (ok && interruption)
        finish_interrupted(interruption);
    return ok;
}

static bool run(Invocation *invocation)
{
    MeasureRequest request = {.repeat = 1, .density = 1};
    bool shows_cpu = false, saves = false, skips_findings = false;
    const char *backend = "auto", *trace = NULL;
    ViewOptions view = VIEW_DEFAULTS;
    const Option options[] = {
        {"--backend", "auto|counters|simulated|clock", "where the figures come from",
         .text = &backend},
        {"--clock", NULL, "also run it natively, and show real time beside simulated",
         .flag = &request.with_clock},
        {"--cpu", "TABLE", "host, a shipped table's name or a JSON file", .text = &request.cpu},
        {"--show-cpu", NULL, "list that table's fields, and run nothing", .flag = &shows_cpu},
        {"--no-inline", NULL, "count inlined code for the function that holds it",
         .flag = &request.no_inline},
        {"--inline-library", NULL, "count a library's inlined code for its own functions",
         .flag = &request.inline_library},
        {"--function", "NAME", "count only what runs inside this function",
         .text = &request.function},
        {"--repeat", "N", "average N runs, less their outliers", .integer = &request.repeat,
         .least = 1, .most = 1000},
        SAMPLE_OPTIONS(&request),
        {"--steady", NULL, "leave out the luck of layout, environment and seeds, for diff",
         .flag = &request.is_steady},
        STEADY_OPTIONS(&request),
        {"--no-findings", NULL, "only measure, and look for no causes", .flag = &skips_findings},
        {"--cold-code", NULL, "keep the instructions of cold functions too",
         .flag = &request.lists_cold_code},
        {"--trace", "FILE", "keep the trace, for --replay", .text = &trace},
        {"--replay", "FILE", "simulate a saved trace, and run nothing", .text = &request.replay},
        {"--save", NULL, "keep the result in the project's .perfcast folder", .flag = &saves},
        VIEW_OPTIONS(&view),
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !view_options_check(invocation, &view))
        return false;
    const char *table = request.cpu ? request.cpu : CPU_DEFAULT;
    if (shows_cpu)
        return show_cpu(invocation, table);
    request.backend = backend_named(backend);
    request.explains = !skips_findings;
    if (!fit_to_view(invocation, &request, &view))
        return false;
    /* Lines of progress would spoil a report that a program reads from the same stream. */
    request.shows_progress = invocation->output || invocation_format_is(invocation, "text");
    if (!check_options(invocation, &request, trace) ||
        (!request.replay && !find_program(invocation, &request)) ||
        !view_options_check_origin(
            invocation, &view, request.backend == BACKEND_CLOCK ? ORIGIN_CLOCK : ORIGIN_SIMULATED))
        return false;
    if (trace && (!output_check(invocation, options, COUNT_OF(options), "--trace", trace) ||
                  !(request.trace = trace_writer_open(trace, invocation->error))))
        return false;
    request.lists_cold_code |= saves; /* so that the run can be carried onto edited code */
    return measure_and_report(invocation, &request, &view, saves);
}

const CliCommand measure_command = {
    .name = "measure",
    .usage = "[OPTIONS] -- PROGRAM [ARGUMENTS]",
    .summary = "Run a program and break down each function's slots, or its real time",
    .formats = RUN_FORMATS,
    .run = run,
};
