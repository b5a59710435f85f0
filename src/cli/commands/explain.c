/* perfcast explain: says why each function stalls, and what would help. */
#include "project/explain.h"
#include "project/inputs.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/result_file.h"
#include "cli/view_options.h"
#include "cli/what_if_options.h"
#include "project/project_dir.h"
#include "project/saved_run/run_findings.h"
#include "report/findings/findings_view.h"
#include "report/findings/sarif.h"
#include "report/report.h"

#include <string.h>
#include <unistd.h>

typedef void FindingsView(Buffer *out, const Result *result, bool lists_all, bool colour);

static bool deliver(Invocation *invocation, const Result *result, const StringList *warnings,
                    FindingsView *as_text, bool lists_all)
{
    Buffer text = {0};
    View view = {.hides_source = invocation_was_given(invocation, "--no-source")};
    if (invocation_format_is(invocation, "text"))
        as_text(&text, result, lists_all, invocation_colours(invocation, STDOUT_FILENO));
    else if (invocation_format_is(invocation, "sarif"))
        report_sarif(&text, result, warnings);
    else
        report_view(&text, result, view, invocation->format, false);
    if (!invocation_write_output(invocation, STDOUT_FILENO, &text))
        return false;
    view_note_written(invocation, report_summary(invocation->arena, result), !view.hides_source);
    return true;
}

static bool names_a_run(const StringList *paths)
{
    return paths->count > 0 && (text_matches(file_name(paths->items[0]), "*.[jJ][sS][oO][nN]") ||
                                strcmp(file_name(paths->items[0]), PROJECT_DIR_NAME) == 0);
}

static bool explain_saved_run(Invocation *invocation, const char *function)
{
    for (size_t i = 0; i < invocation->given.count; i++)
        if (!text_matches(invocation->given.items[i], "--function --format -o --no-source"))
            return invocation_usage_error(invocation,
                                          "%s is for source files, and not for a saved run",
                                          invocation->given.items[i]);
    Result run;
    if (!result_file_read(invocation, &invocation->operands, NULL, &run) ||
        !result_check_facts(&run, invocation->error) ||
        (function && !run_findings_choose(&run, function, invocation->error)))
        return false;
    run_findings_check(invocation->arena, &run, text_matches(invocation->format, "text sarif"));
    StringList warnings = {0};
    for (size_t i = 0; i < run.warnings.count; i++)
        LIST_PUSH(invocation->arena, &warnings, run.warnings.items[i].message);
    return deliver(invocation, &run, &warnings, report_run_findings, function != NULL);
}

static bool run(Invocation *invocation)
{
    Compiler compiler;
    ExplainRequest request = {{.threads = parallel_cores()}, &compiler};
    WhatIfOptions what_if = {0};
    const char *model = NULL, *workload = workload_class_name(WORKLOAD_CLASS_ANY), *scope = "auto";
    bool lists_all = false, lists_rules = false;
    const Option options[] = {
        {"--function", "NAME", "only functions of this name", .text = &request.files.function},
        WHAT_IF_OPTIONS(&what_if),
        SCOPE_OPTION(&scope),
        WORKLOAD_OPTION(&workload),
        {"--all", NULL, "also show functions with no finding, and findings in cold code",
         .flag = &lists_all},
        NO_SOURCE_OPTION(&(bool){false}),
        {"--rules", NULL, "list the rules, and explain nothing", .flag = &lists_rules},
        {"--model", "FILE", "a model in place of the shipped one", .text = &model},
        {"--verbose", NULL, "show each file's command", .flag = &request.files.verbose},
        {"--jobs", "N", "files to work on at once", .integer = &request.files.threads, .least = 1,
         .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)))
        return false;
    invocation_infer_format(invocation);
    if (lists_rules) {
        Buffer text = {0};
        report_rules(&text, invocation->format);
        return invocation_write_output(invocation, STDOUT_FILENO, &text);
    }
    if (names_a_run(&invocation->operands))
        return explain_saved_run(invocation, request.files.function);
    workload_class_parse(workload, &request.files.workload_class);
    request.files.scope = forecast_scope_named(scope);
    request.keeps_cold = lists_all || request.files.function;
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    if (!what_if_options_apply(invocation, &what_if, &request.files.build, &request.assumptions))
        return false;
    request.files.paths = build_sources(arena, &request.files.build, &invocation->operands);
    if (request.files.paths.count == 0)
        return invocation_usage_error(
            invocation, "name a C file, a folder, a saved run, or - for standard input");
    request.files.model = model ? model_open(arena, model, error) : NULL;
    if ((model && !request.files.model) ||
        (request.files.build.database && !disk_cache_open(arena, &request.files.cache, error)))
        return false;
    Result result;
    StringList warnings = {0};
    bool ok =
        build_open_compiler(arena, &request.files.build, what_if.compiler, &compiler, error) &&
        project_explain(arena, &request, &result, &warnings, error) &&
        inputs_check_found(&request.files.paths, &result, error);
    compiler_close(&compiler);
    disk_cache_close(request.files.cache);
    for (size_t i = 0; ok && i < warnings.count; i++)
        progress_note("perfcast: %s", warnings.items[i]);
    return ok && deliver(invocation, &result, &warnings, report_findings, lists_all);
}

const CliCommand explain_command = {
    "explain", "RUN.json|PATH... [OPTIONS] [-- COMPILER_ARGS]",
    "Give each stall's line, cause and fix, from a saved run or from source",
    "text|json|html|sarif", run};
