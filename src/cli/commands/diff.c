/* perfcast diff: says whether an edit has made each function faster or slower. */
#include "project/diff/diff.h"
#include "diff/run_diff.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "cli/result_file.h"
#include "cli/view_options.h"
#include "cli/what_if_options.h"
#include "report/diff_view.h"
#include "report/html/html.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_result(const char *path)
{
    return file_has_suffix(path, ".json") || file_has_suffix(path, ".csv");
}

static bool compare_runs(Invocation *invocation, const WhatIfOptions *options, const char *function,
                         const StringList *accepted, Result results[2], Diff *diff)
{
    if (options->assumed.count > 0 || options->level || options->database || options->compiler ||
        options->cpu || function || invocation->rest.count > 0)
        return invocation_usage_error(
            invocation,
            "saved results take no options but --fail-on, --accept and those of the output");
    for (size_t i = 0; i < 2; i++)
        if (!result_file_read(invocation, &(StringList){&invocation->operands.items[i], 1}, NULL,
                              &results[i]))
            return false;
    return run_diff_compare(invocation->arena, &results[0], &results[1], accepted, diff,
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

static bool run(Invocation *invocation)
{
    CompareRequest request = {.threads = parallel_cores()};
    WhatIfOptions what_if = {0};
    const char *revision = NULL, *gate = NULL;
    StringList accepted = {0};
    View view = {0};
    const Option options[] = {
        {"--git", "REV", "compare the working tree with this revision", .text = &revision},
        {"--fail-on", "slower|unclear", "exit with 1 on that verdict; unclear takes in slower",
         .text = &gate},
        ACCEPT_OPTION(&accepted),
        FULL_NAMES_OPTION(&view.full_names),
        NO_SOURCE_OPTION(&view.hides_source),
        {"--function", "NAME", "only functions of this name", .text = &request.function},
        WHAT_IF_OPTIONS(&what_if),
        {"--verbose", NULL, "show each command", .flag = &request.verbose},
        {"--jobs", "N", "files to work on at once", .integer = &request.threads, .least = 1,
         .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        (!revision && !check_operands(invocation)))
        return false;
    invocation_infer_format(invocation);
    bool is_page = invocation_format_is(invocation, "html");
    bool of_runs = !revision && is_result(invocation->operands.items[0]);
    if (is_page && !of_runs)
        return invocation_usage_error(invocation,
                                      "a page compares two saved runs, and not C files");
    Diff diff = {0};
    Result runs[2];
    if (!(of_runs ? compare_runs(invocation, &what_if, request.function, &accepted, runs, &diff)
                  : compare_sources(invocation, &what_if, revision, request, &diff)))
        return false;
    Buffer text = {0};
    if (is_page)
        report_comparison_page(&text, &runs[1], &(PageComparison){&runs[0], &diff}, view);
    else
        report_diff(&text, &diff, invocation->format, view.full_names,
                    invocation_colours(invocation, STDOUT_FILENO));
    invocation->gate_failed =
        gate &&
        !diff_passes(&diff, strcmp(gate, "unclear") == 0 ? VERDICT_UNCLEAR : VERDICT_SLOWER);
    if (invocation->output || !invocation_format_is(invocation, "text"))
        print_warnings(&diff);
    if (!invocation_write_output(invocation, STDOUT_FILENO, &text))
        return false;
    view_note_written(invocation, report_diff_summary(invocation->arena, &diff),
                      !view.hides_source);
    return true;
}

const CliCommand diff_command = {
    "diff", "OLD NEW | --git REV [PATH...] [OPTIONS] [-- COMPILER_ARGS]",
    "Tell whether an edit made each function faster or slower", "text|json|html", run};
