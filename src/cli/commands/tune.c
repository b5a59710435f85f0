/* perfcast tune: prints only the flags on standard output, and their proof on standard error. */
#include "tune/tune.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "cli/command.h"
#include "flags/tuning_dataset.h"
#include "project/project_dir.h"
#include "project/saved_run/saved_run.h"
#include "records/json.h"
#include "report/tuning_view.h"
#include "tune/space/flag_space.h"
#include "tune/workspace/watcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double usual_tolerance = 1e-6, longest_budget = 1e8;

/* As in "90", "90s", "2m" or "1h30m". */
static bool parse_budget(Invocation *invocation, const char *text, double *seconds)
{
    static const char units[] = "smh";
    static const double scales[] = {1, 60, 3600};
    const char *rest = text;
    bool valid = true;
    for (*seconds = 0; valid && *rest;) {
        char *end;
        double number = strtod(rest, &end);
        const char *unit = *end ? strchr(units, *end) : rest == text ? units : NULL;
        valid = end != rest && unit && number >= 0;
        *seconds += valid ? number * scales[unit - units] : 0;
        rest = end + (*end != '\0');
    }
    return (valid && *seconds > 0 && *seconds < longest_budget) ||
           invocation_usage_error(invocation,
                                  "--budget takes a time such as 90s, 2m or 1h30m, not '%s'", text);
}

static void put_space(Buffer *text, const FlagSpace *space, bool as_json)
{
    json_t *options = json_array(), *choices = NULL;
    for (size_t i = 0; i < space->count; i++) {
        const Choice *choice = &space->items[i];
        bool is_last = i + 1 == space->count || choice[1].option != choice->option;
        choices = choices ? choices : json_array();
        json_array_append_new(choices, json_string(choice->flags));
        if (is_last) {
            json_array_append_new(
                options, json_pack("{so ss?}", "choices", choices, "with", choice->option->with));
            choices = NULL;
        }
        if (!as_json)
            buffer_format(text, "%s%s", choice->flags, is_last ? "\n" : " | ");
    }
    json_t *root = json_pack("{si so}", "schema", 1, "options", options);
    if (as_json)
        json_put(text, root, true);
    json_decref(root);
}

static bool list_options(Invocation *invocation, const TuneRequest *request)
{
    Compiler compiler;
    Buffer text = {0};
    bool ok = compiler_open(invocation->arena, request->compiler, &compiler, invocation->error);
    if (ok) {
        FlagSpace space = flag_space_open(invocation->arena, &compiler, request->allowed);
        put_space(&text, &space, invocation_format_is(invocation, "json"));
    }
    compiler_close(&compiler);
    return ok && invocation_write_output(invocation, STDOUT_FILENO, &text);
}

static bool deliver(Invocation *invocation, const Tuning *tuning)
{
    Buffer text = {0}, proof = {0};
    if (invocation_format_is(invocation, "json")) {
        json_put_document(&text, tuning_to_json(tuning));
    } else {
        buffer_format(&text, "%s\n", tuning->flags);
        report_tuning(&proof, tuning);
    }
    fputs(buffer_text(&proof), stderr);
    buffer_free(&proof);
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

static bool check_usage(Invocation *invocation, const TuneRequest *request)
{
    if (!request->build || request->runs.count == 0)
        return invocation_usage_error(
            invocation, "say how to build the program with --build, and how to run it with --run");
    if (request->check && request->ignored)
        return invocation_usage_error(
            invocation, "--check takes the place of the comparison that --ignore is for");
    if (request->time_pattern && request->by_wall_clock)
        return invocation_usage_error(invocation, "--time and --wall-clock each choose the clock");
    if (request->simulated_cpu &&
        (request->time_pattern || request->by_wall_clock || request->dataset ||
         request->confirmations.count > 0 || request->allowed & NEEDS_NATIVE))
        return invocation_usage_error(
            invocation, "--simulate times nothing and may model another CPU, so it takes no "
                        "--time, --wall-clock, --confirm, --dataset or --native");
    if (request->dataset && invocation->output && strcmp(request->dataset, invocation->output) == 0)
        return invocation_usage_error(invocation, "-o would overwrite the dataset");
    return !request->dataset || tuning_dataset_check(request->dataset, invocation->error);
}

/* They only order the first guesses, so a run of other code does no harm. */
static const Findings *saved_findings(Arena *arena)
{
    const SavedRun *run = saved_run_open(arena, project_dir_find(arena, "."), &(StringList){0});
    return run ? saved_run_all_findings(arena, run) : NULL;
}

static bool run(Invocation *invocation)
{
    if (invocation->argc > 1 && strcmp(invocation->argv[1], WATCHER_OPTION) == 0)
        watcher_main(invocation->argv + 2);
    TuneRequest request = {.tolerance = usual_tolerance,
                           .threads = parallel_cores(),
                           .cache = folder_user_cache(invocation->arena)};
    const char *budget = "2m", *model = NULL;
    bool native = false, unsafe_math = false, pgo = false, all = false, lists = false;
    const Option options[] = {
        {"--build", "COMMAND", "builds the program from scratch, with " FLAGS_MARK " for its flags",
         .text = &request.build},
        {"--run", "COMMAND", "a workload; repeat it for several", .list = &request.runs},
        {"--confirm", "COMMAND", "a workload that only checks the winner; may be repeated",
         .list = &request.confirmations},
        {"--budget", "TIME", "for everything, such as 90s or 1h", .text = &budget},
        {"--builds", "N", "also stop after this many", .integer = &request.builds, .least = 4,
         .most = 1e9},
        {"--native", NULL, "also try flags that tie the program to this CPU", .flag = &native},
        {"--unsafe-math", "[=TOLERANCE]",
         "also try flags that change decimal fractions, by this share", .flag = &unsafe_math,
         .real = &request.tolerance, .most = 1},
        {"--pgo", NULL, "also try profile-guided builds", .flag = &pgo},
        {"--all", NULL, "also try profiles, other compilers, allocators and huge pages",
         .flag = &all},
        {"--output", "FILE", "a file that a workload must write alike every time; may be repeated",
         .list = &request.outputs},
        {"--ignore", "REGEX", "lines of output not to compare", .text = &request.ignored},
        {"--check", "COMMAND", "judges a run in place of the comparison", .text = &request.check},
        {"--time", "REGEX", "take the time that the program prints, in the first group",
         .text = &request.time_pattern},
        {"--wall-clock", NULL, "never time by CPU time", .flag = &request.by_wall_clock},
        {"--simulate", "TABLE", "simulate a few sets on host or another CPU, and time none",
         .text = &request.simulated_cpu},
        {"--unwatched", NULL, "do not trace the commands; only files of --output are protected",
         .flag = &request.is_unwatched},
        {"--binary", "FILE", "what the build makes, if that is not found; may be repeated",
         .list = &request.binaries},
        {"--cc", "COMMAND", "the compiler that the build uses, if that is not found",
         .text = &request.compiler},
        {"--journal", "DIR", "where to keep the journal, in place of the cache",
         .text = &request.journal},
        {"--fresh", NULL, "do not go on from the journal", .flag = &request.fresh},
        {"--dataset", "FILE", "add the timings to this file, for `train --from`",
         .text = &request.dataset},
        {"--name", "NAME", "of the program in the dataset, in place of its path",
         .text = &request.name},
        {"--model", "FILE", "an advisor in place of the shipped one", .text = &model},
        {"--jobs", "N", "files to compile at once", .integer = &request.threads, .least = 1,
         .most = 1024},
        {"--seed", "N", "of the search", .integer = &request.seed, .most = 2e9},
        {"--verbose", NULL, "tell of each set that is dropped", .flag = &request.verbose},
        {"--list", NULL, "print the options that would be searched, and stop", .flag = &lists},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !invocation_refuse_operands(invocation) ||
        !parse_budget(invocation, budget, &request.seconds))
        return false;
    request.allowed = (native ? NEEDS_NATIVE : 0) | (unsafe_math ? NEEDS_UNSAFE_MATH : 0) |
                      (pgo ? NEEDS_PROFILE : 0) | (all ? NEEDS_ALL | NEEDS_PROFILE : 0);
    request.tolerance = unsafe_math ? request.tolerance : 0;
    if (lists)
        return list_options(invocation, &request);
    if (!check_usage(invocation, &request))
        return false;
    Tuning tuning;
    request.findings = request.simulated_cpu ? NULL : saved_findings(invocation->arena);
    return (request.advisor = advisor_open(invocation->arena, model, invocation->error)) &&
           tune_run(invocation->arena, &request, &tuning, invocation->error) &&
           deliver(invocation, &tuning);
}

const CliCommand tune_command = {
    "tune", "--build 'COMMAND with " FLAGS_MARK "' --run 'COMMAND' [OPTIONS]",
    "Find faster compiler flags by building, checking and timing a program", "text|json", run};
