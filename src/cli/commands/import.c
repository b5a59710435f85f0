/* perfcast import and perfcast show: a profiler's export, or a saved result, in any format. They
 * differ only in what their help says, so that each is found by those who need it. */
#include "cli/result_file.h"
#include "cli/view_options.h"
#include "report/report.h"

#include <unistd.h>

static bool run(Invocation *invocation)
{
    const char *cpu = NULL;
    ViewOptions view = VIEW_DEFAULTS;
    const Option options[] = {
        RESULT_CPU_OPTION(&cpu),
        {"--function", "NAME", "only this function, with its source", .text = &view.function},
        VIEW_OPTIONS(&view),
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !view_options_check(invocation, &view))
        return false;
    for (size_t i = 0; i < invocation->rest.count; i++)
        LIST_PUSH(invocation->arena, &invocation->operands, invocation->rest.items[i]);
    Result result;
    return result_file_read(invocation, &invocation->operands, cpu, &result) &&
           view_write_output(invocation, &view, &result, STDOUT_FILENO);
}

const CliCommand import_command = {
    .name = "import",
    .usage = "FILE [OPTIONS]",
    .summary = "Read Top-Down figures from a VTune export or a grouped perf report",
    .formats = RUN_FORMATS,
    .run = run,
};

const CliCommand show_command = {
    .name = "show",
    .usage = "FILE [OPTIONS]",
    .summary = "Show a result that was saved as JSON again, in any view and format",
    .formats = RUN_FORMATS,
    .run = run,
};
