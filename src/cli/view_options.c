#include "cli/view_options.h"

#include "base/progress.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static View view_of(const ViewOptions *options)
{
    View view = {.inclusive = strcmp(options->sort, "inclusive") == 0,
                 .level_2 = strcmp(options->level, "2") == 0,
                 .rows = options->top == 0  ? SIZE_MAX
                         : options->top > 0 ? (size_t)options->top
                                            : 0,
                 .function = options->function,
                 .full_names = options->full_names,
                 .event = options->event,
                 .hides_source = options->no_source};
    while (strcmp(options->by, view_by_name(view.by)) != 0)
        view.by++;
    return view;
}

static bool check_format(Invocation *invocation, const ViewOptions *options)
{
    static const char *const for_rows[] = {"--by", "--sort", "--top", "--level"};
    bool is_export = text_matches(invocation->format, EXPORT_FORMATS);
    const char *unused = options->function ? "--function" : NULL;
    for (size_t i = 0; i < COUNT_OF(for_rows); i++)
        unused = invocation_was_given(invocation, for_rows[i]) ? for_rows[i] : unused;
    if (is_export && unused)
        return invocation_usage_error(invocation,
                                      "--format %s holds the whole run, so it takes no %s",
                                      invocation->format, unused);
    if (options->event && !invocation_format_is(invocation, "folded"))
        return invocation_usage_error(
            invocation, "--event is for --format folded, which has room for only one");
    return !invocation_format_is(invocation, "pprof") || invocation->output ||
           invocation_usage_error(invocation, "--format pprof is not text, so it needs -o FILE");
}

bool view_options_check(Invocation *invocation, const ViewOptions *options)
{
    invocation_infer_format(invocation);
    View view = view_of(options);
    if (view.inclusive && view.by != BY_FUNCTION && view.by != BY_CALLER)
        return invocation_usage_error(invocation, "--sort inclusive ranks functions, not %s%s",
                                      options->by, view.by == BY_DATA ? "" : "s");
    if (view.function && view.by == BY_DATA)
        return invocation_usage_error(invocation,
                                      "--by data is of the whole run, so it takes no --function");
    return check_format(invocation, options);
}

bool view_options_check_origin(Invocation *invocation, const ViewOptions *options, Origin origin)
{
    View view = view_of(options);
    if (origin == ORIGIN_CLOCK && (view.level_2 || invocation_format_is(invocation, "html")))
        return invocation_usage_error(invocation, "times by the clock have no shares, so no %s",
                                      view.level_2 ? "level 2" : "page");
    return origin != ORIGIN_PREDICTED || !(view.by == BY_LINE || view.inclusive || view.level_2) ||
           invocation_usage_error(invocation, "a forecast has no costs to rank, and no level 2");
}

void view_note_written(const Invocation *invocation, const char *summary, bool has_source)
{
    if (invocation->output)
        progress_note("perfcast: wrote %s: %s", invocation->output, summary);
    if (has_source && invocation_format_is(invocation, "html"))
        progress_note("perfcast: the page holds your source code; --no-source leaves that out");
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
    if (!report_check_view(result, view, invocation->format, invocation->error))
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
    if (!invocation_write_output(invocation, descriptor, &text))
        return false;
    if (invocation->output || descriptor != STDERR_FILENO)
        view_note_written(invocation, report_summary(invocation->arena, &shown),
                          !view.hides_source);
    return true;
}
