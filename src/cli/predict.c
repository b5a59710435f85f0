#include "project/predict.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "report/report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The table and CSV know of one level, so this names the files that are at the other. */
static void put_other_level(Buffer *out, const Result *result)
{
    const char *last = NULL;
    for (size_t i = 0; i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        if (!function->level || (last && strcmp(last, function->file) == 0))
            continue;
        if (!last)
            buffer_format(out, "\nForecast for -%s instead of -%s, as the build compiles them:\n",
                          function->level, result->level);
        last = function->file;
        buffer_put(out, "  ");
        text_put_printable(out, last);
        buffer_put_char(out, '\n');
    }
}

static bool deliver(Invocation *invocation, const Result *result)
{
    Buffer text = {0}, aside = {0};
    report_result(&text, result, invocation->format, invocation_colours(invocation, STDOUT_FILENO));
    if (!invocation_format_is(invocation, "json"))
        put_other_level(invocation_format_is(invocation, "text") ? &text : &aside, result);
    fputs(buffer_text(&aside), stderr);
    buffer_free(&aside);
    return invocation_deliver(invocation, STDOUT_FILENO, &text);
}

static bool run(Invocation *invocation)
{
    PredictRequest request = {.threads = parallel_cores()};
    const char *level = NULL, *model = NULL, *database = NULL;
    bool source_only = false;
    const Option options[] = {
        {"-O", "0|1|2|3|s|z|g|fast",
         "the optimization level, as in -O0 (default: the build's, or 2)", .text = &level},
        {"-p", "BUILD_DIR", "take each file's arguments from the compile_commands.json there",
         .text = &database},
        {"--verbose", NULL, "show the arguments chosen for each file", .flag = &request.verbose},
        {"--function", "NAME", "only functions of this name", .text = &request.function},
        {"--source-only", NULL, "compile nothing, as every forecast does today",
         .flag = &source_only},
        {"--model", "FILE", "a model in place of the shipped one", .text = &model},
        {"--jobs", "N", "files to work on at once", .integer = &request.threads, .least = 1,
         .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)))
        return false;
    invocation_infer_format(invocation);
    request.paths = invocation->operands;
    if (request.paths.count == 0)
        return invocation_misuse(invocation, "name a C file, a folder, or - for standard input");

    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    const StringList *arguments = &invocation->rest;
    if (!build_open(arena, database, arguments, level, &request.build, error))
        return false;
    if (database && invocation->output &&
        file_is_same(invocation->output, database_path(request.build.database)))
        return invocation_misuse(invocation, "-o would overwrite the compilation database %s",
                                 invocation->output);

    Result result;
    StringList warnings = {0};
    request.model = model_open(arena, model, error);
    if (!request.model || !project_predict(arena, &request, &result, &warnings, error))
        return false;
    for (size_t i = 0; i < warnings.count; i++)
        progress_note("perfcast: %s", warnings.items[i]);
    for (size_t i = 0; i < arguments->count; i++)
        if (file_has_suffix(arguments->items[i], ".c"))
            progress_note("perfcast: %s follows --, so it is not forecast", arguments->items[i]);
    return deliver(invocation, &result);
}

const CliCommand predict_command = {"predict", "PATH... [OPTIONS] [-- COMPILER_ARGS]",
                                    "Forecast each C function's Top-Down shares from its source",
                                    REPORT_FORMATS, run};
