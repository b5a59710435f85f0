/* perfcast diff: says whether an edit has made a program, or each function, faster or slower. */
#include "project/diff/diff.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/output_check.h"
#include "cli/result_file.h"
#include "cli/run_options.h"
#include "cli/view_options.h"
#include "cli/what_if_options.h"
#include "project/gate/gate_file.h"
#include "project/project_dir.h"
#include "project/saved_run/saved_run.h"
#include "report/diff/diff_view.h"
#include "report/html/html.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USUAL_THRESHOLD "2%"
/* The options that only some kinds of comparison take. */
#define FOR_SOURCE "--assume -O -p --cc --function --jobs"
#define FOR_GATE "--build --ignore --env --unseeded --density --full --normal-status --no-cache"

typedef struct {
    GateRequest gate;
    const char *threshold, *file, *failing;
    WhatIfOptions what_if;
    CompareRequest source;
    View view;
    StringList more_files;
    bool has_page; /* among all that it writes */
} DiffOptions;

static bool is_result(const char *path)
{
    return file_has_suffix(path, ".json") || file_has_suffix(path, ".csv");
}

/* NULL if its suffix names none. */
static const char *format_of_file(const char *path)
{
    static const char *const formats[][2] = {{"*.txt *.text", "text"},
                                             {"*.json", "json"},
                                             {"*.md *.markdown", "markdown"},
                                             {"*.sarif", "sarif"},
                                             {"*.html", "html"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_matches(file_name(path), formats[i][0]))
            return formats[i][1];
    return NULL;
}

static bool refuse_options(Invocation *invocation, const char *names, const char *what)
{
    for (size_t i = 0; i < invocation->given.count; i++)
        if (text_matches(invocation->given.items[i], names))
            return invocation_usage_error(invocation, "%s does not apply to %s",
                                          invocation->given.items[i], what);
    return true;
}

/* Without its sign, 0.05 could mean 5% too. */
static bool read_threshold(Invocation *invocation, const char *text, double *threshold)
{
    const double least = 0.1, most = 1000;
    char *end;
    double percent = strtod(text ? text : USUAL_THRESHOLD, &end);
    *threshold = percent / 100;
    return (percent >= least && percent <= most && strcmp(end + strspn(end, " "), "%") == 0) ||
           invocation_usage_error(
               invocation,
               "the threshold needs a percent sign, as in 2%%, and is from %g%% to %g%%; not '%s'",
               least, most, text);
}

static bool check_accepted(Invocation *invocation, const StringList *kinds)
{
    for (size_t i = 0; i < kinds->count; i++)
        if (strcmp(warning_key(warning_parse(kinds->items[i])), kinds->items[i]) != 0 &&
            !text_matches(kinds->items[i], DIFF_WARNING_KINDS))
            return invocation_usage_error(invocation, "--accept: no warning is of the kind '%s'",
                                          kinds->items[i]);
    return true;
}

/* A job's summary would otherwise stay empty. */
static void report_failure(const Invocation *invocation, const DiffOptions *options)
{
    Error ignored;
    for (size_t i = 0; i <= options->more_files.count; i++) {
        Invocation each = *invocation;
        each.error = &ignored;
        if (i > 0)
            each.format = format_of_file(each.output = options->more_files.items[i - 1]);
        if (!invocation_format_is(&each, "markdown"))
            continue;
        Buffer text = {0};
        report_error_markdown(&text, invocation->arena, invocation->error);
        invocation_write_output(&each, STDOUT_FILENO, &text);
    }
}

static bool compare_builds(Invocation *invocation, DiffOptions *options, GateResult *result)
{
    GateRequest *request = &options->gate;
    request->measure.cpu = options->what_if.cpu;
    request->verbose = options->source.verbose;
    if (!refuse_options(invocation, FOR_SOURCE, "--run") ||
        !invocation_refuse_operands(invocation) ||
        (options->file && !gate_file_read(invocation->arena, options->file, request,
                                          &options->threshold, invocation->error)))
        return false;
    if (!request->revision)
        return invocation_usage_error(invocation,
                                      "name the revision to compare with, as in --git main");
    if (request->workloads.count == 0)
        return invocation_usage_error(invocation, "%s names no command to run", options->file);
    if (!read_threshold(invocation, options->threshold, &request->terms.threshold) ||
        !check_accepted(invocation, &request->terms.accepted))
        return false;
    bool ok = gate_run(invocation->arena, request, result, invocation->error);
    if (!ok)
        report_failure(invocation, options);
    return ok;
}

static bool compare_runs(Invocation *invocation, DiffOptions *options, GateResult *result)
{
    RunDiffTerms *terms = &options->gate.terms;
    if (!refuse_options(invocation, "--assume -O -p --cc --function --cpu " FOR_GATE,
                        "saved results") ||
        !read_threshold(invocation, options->threshold, &terms->threshold) ||
        !check_accepted(invocation, &terms->accepted))
        return false;
    if (invocation->rest.count > 0)
        return invocation_usage_error(invocation, "saved results take no compiler arguments");
    result->old = ARENA_NEW(invocation->arena, Result, 2);
    result->new = result->old + 1;
    for (size_t i = 0; i < 2; i++)
        if (!result_file_read(invocation, &(StringList){&invocation->operands.items[i], 1}, NULL,
                              &result->old[i]))
            return false;
    return run_diff_compare(invocation->arena, result->old, result->new, terms, result->diffs.items,
                            invocation->error);
}

static bool compare_sources(Invocation *invocation, const WhatIfOptions *options,
                            const char *revision, CompareRequest request, Diff *diff)
{
    Arena *arena = invocation->arena;
    const StringList *paths = &invocation->operands;
    Compiler compiler;
    request.compiler = &compiler;
    if (!what_if_options_apply(invocation, options, &request.build, &request.assumptions))
        return false;
    const char *start = paths->count > 0 ? paths->items[revision ? 0 : 1] : ".";
    if (!request.function)
        request.run = saved_run_carried(
            saved_run_open(arena, project_dir_find(arena, start), &(StringList){0}));
    bool ok = build_open_compiler(arena, &request.build, options->compiler, &compiler,
                                  invocation->error) &&
              (revision ? project_compare_revision(arena, &request, revision, paths, diff,
                                                   invocation->error)
                        : project_compare_files(arena, &request, paths->items[0], paths->items[1],
                                                diff, invocation->error));
    compiler_close(&compiler);
    return ok;
}

static bool check_operands(Invocation *invocation)
{
    const char *const *paths = invocation->operands.items;
    if (invocation->operands.count != 2)
        return invocation_usage_error(
            invocation, "name the old file and the new one, or a revision with --git");
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return invocation_usage_error(invocation, "only one version can come from standard input");
    return is_result(paths[0]) == is_result(paths[1]) ||
           invocation_usage_error(invocation,
                                  "name two C files, or two saved results, but not one of each");
}

static bool compare(Invocation *invocation, DiffOptions *options, GateResult *result)
{
    const char *revision = options->gate.revision;
    if (options->gate.workloads.count > 0 || options->file)
        return compare_builds(invocation, options, result);
    LIST_PUSH(invocation->arena, &result->diffs, (Diff){0});
    if (!revision && !check_operands(invocation))
        return false;
    if (!revision && is_result(invocation->operands.items[0]))
        return compare_runs(invocation, options, result);
    if (options->has_page)
        return invocation_usage_error(invocation, "a page compares two runs, and not C files");
    return refuse_options(invocation, "--threshold " FOR_GATE,
                          "C files; name a workload with --run") &&
           compare_sources(invocation, &options->what_if, revision, options->source,
                           result->diffs.items);
}

/* Nobody sees what goes to a file. */
static void print_warnings(const Diff *diff)
{
    Buffer text = {0};
    report_diff_warnings(&text, diff);
    fputs(buffer_text(&text), stderr);
    if (diff->skipped.count > 0)
        progress_note("perfcast: %zu function(s) or file(s) were skipped, and have no verdict",
                      diff->skipped.count);
    buffer_free(&text);
}

static bool write_report(Invocation *invocation, const DiffOptions *options,
                         const GateResult *result)
{
    const Diffs *diffs = &result->diffs;
    size_t worst = (size_t)(diffs_worst(diffs) - diffs->items);
    Buffer text = {0};
    if (invocation_format_is(invocation, "html"))
        report_comparison_page(&text, &result->new[worst],
                               &(PageComparison){&result->old[worst], diffs}, options->view);
    else
        report_diff(&text, diffs, invocation->format, options->view.full_names,
                    invocation_colours(invocation, STDOUT_FILENO));
    if (!invocation_write_output(invocation, STDOUT_FILENO, &text))
        return false;
    view_note_written(invocation, report_diff_summary(invocation->arena, diffs),
                      !options->view.hides_source);
    return true;
}

/* A comparison is dear, so it goes to each place that will take it. */
static bool report(Invocation *invocation, const DiffOptions *options, const GateResult *result)
{
    const Diffs *diffs = &result->diffs;
    invocation->gate_failed =
        options->failing &&
        !diff_passes(diffs_worst(diffs),
                     strcmp(options->failing, "unclear") == 0 ? VERDICT_UNCLEAR : VERDICT_SLOWER);
    for (size_t i = 0; i < diffs->count; i++)
        if (invocation->output || !invocation_format_is(invocation, "text"))
            print_warnings(&diffs->items[i]);
    bool ok = true;
    for (size_t i = 0; i < options->more_files.count; i++) {
        Invocation another = *invocation;
        another.output = options->more_files.items[i];
        another.format = format_of_file(another.output);
        ok = write_report(&another, options, result) && ok;
    }
    return write_report(invocation, options, result) && ok;
}

static bool check_outputs(Invocation *invocation, const Option *table, size_t count,
                          DiffOptions *options)
{
    if (invocation->output && format_of_file(invocation->output) &&
        !invocation_was_given(invocation, "--format"))
        invocation->format = format_of_file(invocation->output);
    options->has_page = invocation_format_is(invocation, "html");
    for (size_t i = 0; i < options->more_files.count; i++) {
        const char *path = options->more_files.items[i];
        if (!format_of_file(path))
            return invocation_usage_error(
                invocation, "--also takes a .txt, .json, .md, .sarif or .html file, not %s", path);
        if (!output_check(invocation, table, count, "--also", path))
            return false;
        options->has_page |= file_has_suffix(path, ".html");
    }
    return true;
}

static bool run(Invocation *invocation)
{
    DiffOptions own = {.gate.measure.density = 1, .source.threads = parallel_cores()};
    GateRequest *gate = &own.gate;
    const Option options[] = {
        {"--git", "REV", "compare the working tree with this revision", .text = &gate->revision},
        {"--run", "COMMAND", "measure this workload in both; may be repeated",
         .list = &gate->workloads},
        {"--build", "COMMAND", "build each with this first, in a copy", .text = &gate->build},
        {"--config", "FILE", "take those commands from a project's file", .text = &own.file},
        {"--fail-on", "slower|unclear", "exit with 1 on that verdict; unclear takes in slower",
         .text = &own.failing},
        {"--threshold", "PERCENT",
         "the least change of a run that gets a verdict (default: " USUAL_THRESHOLD ")",
         .text = &own.threshold},
        {"--also", "FILE", "write one more report, in the format of its suffix",
         .list = &own.more_files},
        {"--ignore", "PATTERN", "lines of a workload's output that may differ",
         .text = &gate->ignored},
        ACCEPT_OPTION(&gate->terms.accepted),
        STEADY_OPTIONS(&gate->measure),
        SAMPLE_OPTIONS(&gate->measure),
        {"--no-cache", NULL, "measure the revision again", .flag = &gate->skips_cache},
        FULL_NAMES_OPTION(&own.view.full_names),
        NO_SOURCE_OPTION(&own.view.hides_source),
        {"--function", "NAME", "only functions of this name", .text = &own.source.function},
        WHAT_IF_OPTIONS(&own.what_if),
        {"--verbose", NULL, "show each command, or the builds' output",
         .flag = &own.source.verbose},
        {"--jobs", "N", "files to work on at once", .integer = &own.source.threads, .least = 1,
         .most = 1024},
    };
    GateResult result = {0};
    return invocation_parse(invocation, options, COUNT_OF(options)) &&
           check_outputs(invocation, options, COUNT_OF(options), &own) &&
           compare(invocation, &own, &result) && report(invocation, &own, &result);
}

const CliCommand diff_command = {
    "diff", "OLD NEW | --git REV [PATH... | --run COMMAND] [OPTIONS] [-- COMPILER_ARGS]",
    "Tell whether an edit made a program, or each function, faster or slower", DIFF_FORMATS, run};
