#include "cli/view_options.h"

#include "report/report.h"

#include <stdio.h>
#include <string.h>

static View view_of(const ViewOptions *options)
{
    return (View){.by_line = strcmp(options->by, "line") == 0,
                  .by_data = strcmp(options->by, "data") == 0,
                  .by_stack = strcmp(options->by, "stack") == 0,
                  .inclusive = strcmp(options->sort, "inclusive") == 0,
                  .level_2 = strcmp(options->level, "2") == 0,
                  .rows = options->top == 0  ? SIZE_MAX
                          : options->top > 0 ? (size_t)options->top
                                             : 0};
}

bool view_options_check(Invocation *invocation, const ViewOptions *options)
{
    invocation_infer_format(invocation);
    View view = view_of(options);
    return !((view.by_line || view.by_stack || view.by_data) && view.inclusive) ||
           invocation_usage_error(invocation, "--sort inclusive ranks functions, not %s%s",
                                  options->by, view.by_data ? "" : "s");
}

bool view_options_check_origin(Invocation *invocation, const ViewOptions *options, Origin origin)
{
    View view = view_of(options);
    if (origin == ORIGIN_CLOCK && (view.level_2 || invocation_format_is(invocation, "html")))
        return invocation_usage_error(invocation, "times by the clock have no shares, so no %s",
                                      view.level_2 ? "level 2" : "page");
    if (origin != ORIGIN_CLOCK && view.by_stack)
        return invocation_usage_error(invocation, "--by stack needs a run with --backend clock");
    return origin != ORIGIN_PREDICTED ||
           !(view.by_line || view.inclusive || view.level_2 || options->top > 0) ||
           invocation_usage_error(invocation, "a forecast has no costs to rank, and no level 2");
}

/* Nobody sees those that go to a file. */
static void print_warnings(const Result *result)
{
    Buffer text = {0};
    report_warnings(&text, &result->warnings);
    fputs(buffer_text(&text), stderr);
    buffer_free(&text);
}

bool view_write_output(Invocation *invocation, const ViewOptions *options, const Result *result,
                       int descriptor)
{
    View view = view_of(options);
    if (!view_options_check_origin(invocation, options, result_origin(result)))
        return false;
    if (view.by_data && !result_check_facts(result, invocation->error))
        return false;
    Result shown = *result;
    if (options->workload)
        workload_class_parse(options->workload, &shown.workload_class);
    if (result_origin(result) == ORIGIN_PREDICTED && shown.workload_class != result->workload_class)
        return invocation_usage_error(invocation,
                                      "a saved forecast keeps its --workload; predict again");
    Buffer text = {0};
    report_view(&text, &shown, view, invocation->format,
                invocation_colours(invocation, descriptor));
    if (invocation->output)
        print_warnings(result);
    return invocation_write_output(invocation, descriptor, &text);
}
