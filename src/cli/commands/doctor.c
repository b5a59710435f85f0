/* perfcast doctor: tells what works on this machine, and what to do about the rest. */
#include "base/progress.h"
#include "calibrate/calibrate.h"
#include "cli/command.h"
#include "counters/choose.h"
#include "forecast/model.h"
#include "pipeline/cpu_file.h"
#include "records/json.h"
#include "simulate/valgrind.h"
#include "toolchain/compiler.h"

#include <unistd.h>

typedef struct {
    const char *key, *title;
    const char *state;
    const char *detail, *hint; /* the hint may be "" */
} DoctorCheck;

static DoctorCheck make_check(Arena *arena, DoctorCheck check, const Error *obstacle)
{
    check.hint = obstacle ? arena_string(arena, obstacle->hint) : "";
    if (obstacle)
        check.detail = arena_format(arena, "%s%s%s", obstacle->place, *obstacle->place ? ": " : "",
                                    obstacle->message);
    return check;
}

static DoctorCheck check_forecast(Arena *arena)
{
    Error obstacle;
    bool works = model_open(arena, NULL, &obstacle);
    DoctorCheck check = {"forecast", "Forecast", works ? "available" : "missing",
                         "the shipped model loads"};
    return make_check(arena, check, works ? NULL : &obstacle);
}

static DoctorCheck check_compiler(Arena *arena)
{
    Error obstacle;
    Compiler compiler;
    bool works = compiler_open(arena, NULL, &compiler, &obstacle);
    compiler_close(&compiler);
    DoctorCheck check = {
        "compiler", "Compiler", works ? "available" : "missing",
        works ? arena_format(arena, "%s, for predict, explain, diff, flags and the editor",
                             compiler.name)
              : ""};
    return make_check(arena, check, works ? NULL : &obstacle);
}

static DoctorCheck check_simulation(Arena *arena, const Host *host)
{
    Error obstacle;
    bool works = valgrind_find_tracer(arena, &obstacle);
    DoctorCheck check = {
        "simulation", "Simulation", works ? "available" : "missing",
        host->table ? arena_format(arena, "`--cpu host` models this CPU with %s", host->table)
                    : "no shipped table models this CPU, but --calibrate makes one; the default "
                      "is " CPU_DEFAULT};
    return make_check(arena, check, works ? NULL : &obstacle);
}

static DoctorCheck check_counters(Arena *arena, bool *works)
{
    Error obstacle;
    CounterMachine machine = counter_machine_detect();
    CounterSet set;
    CounterState state = counters_choose(&machine, &set, &obstacle);
    *works = state == COUNTERS_WORK;
    DoctorCheck check = {
        "counters", "Counters", counter_state_name(state),
        *works && set.is_blurred
            ? "four built-in loops read as they should, but only by PERF_METRICS, so "
              "`measure` gives blurred functions"
            : "four built-in loops read as they should, so `measure` counts"};
    return make_check(arena, check, *works ? NULL : &obstacle);
}

static void put_text(Buffer *out, const Host *host, const DoctorCheck *checks, size_t count)
{
    buffer_format(out, "%-11s %s%s\n", "CPU", host->name,
                  host->is_virtual ? ", in a virtual machine" : "");
    for (const DoctorCheck *check = checks; check < checks + count; check++) {
        buffer_format(out, "%-11s %s: %s\n", check->title, check->state, check->detail);
        if (*check->hint)
            buffer_format(out, "%-11s hint: %s\n", "", check->hint);
    }
}

static void put_json(Buffer *out, const Host *host, const DoctorCheck *checks, size_t count,
                     bool counts)
{
    json_t *root =
        json_pack("{si ss sb ss? ss}", "schema", 1, "host", host->name, "virtual", host->is_virtual,
                  "host_table", host->table, "auto_backend", counts ? "counters" : "simulated");
    for (const DoctorCheck *check = checks; check < checks + count; check++)
        json_object_set_new(root, check->key,
                            json_pack("{ss so so}", "state", check->state, "detail",
                                      json_text(check->detail), "hint", json_text(check->hint)));
    json_put(out, root, true);
    json_decref(root);
}

static bool calibrate(Invocation *invocation, const Host *host, double seconds)
{
    if (!host_check_x86_64("calibrating", invocation->error))
        return false;
    progress_note("perfcast: timing this machine for about %.0f s; keep it otherwise idle",
                  seconds);
    const Cpu *cpu = calibrate_host(invocation->arena, host, seconds, invocation->error);
    if (!cpu)
        return false;
    Buffer text = {0};
    cpu_put_json(&text, cpu);
    if (!invocation_write_output(invocation, STDOUT_FILENO, &text))
        return false;
    progress_note("perfcast: to use the table, give `--cpu %s`",
                  invocation->output ? invocation->output : "FILE");
    return true;
}

static bool run(Invocation *invocation)
{
    bool calibrates = false;
    double seconds = 50;
    const Option options[] = {
        {"--calibrate", NULL, "time this machine, and write a CPU table for it",
         .flag = &calibrates},
        {"--time-limit", "SECONDS", "how long to calibrate", .real = &seconds, .least = 0,
         .most = 3600},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !invocation_refuse_operands(invocation))
        return false;
    if (!calibrates && strings_contain(&invocation->given, "--time-limit"))
        return invocation_usage_error(invocation, "--time-limit needs --calibrate");
    Arena *arena = invocation->arena;
    Host host = host_detect();
    if (calibrates)
        return calibrate(invocation, &host, seconds);
    bool counts;
    DoctorCheck checks[] = {check_forecast(arena), check_compiler(arena),
                            check_simulation(arena, &host), check_counters(arena, &counts)};
    Buffer text = {0};
    if (invocation_format_is(invocation, "json"))
        put_json(&text, &host, checks, COUNT_OF(checks), counts);
    else
        put_text(&text, &host, checks, COUNT_OF(checks));
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

const CliCommand doctor_command = {
    .name = "doctor",
    .usage = "[OPTIONS]",
    .summary = "Tell what works on this machine, and why the rest does not",
    .formats = "text|json",
    .run = run,
};
