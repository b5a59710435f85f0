#include "project/predict/predict.h"
#include "project/inputs.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/view_options.h"
#include "project/predict/rank.h"
#include "report/report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The table and CSV know of one level, so this names the files that are at the other. */
static void put_other_level(Arena *arena, Buffer *out, const Result *result)
{
    Map named = {0};
    for (size_t i = 0; i < result->functions.count; i++) {
        const FunctionResult *function = &result->functions.items[i];
        if (!function->level ||
            ++*map_slot(arena, &named, function->file, strlen(function->file), 0) > 1)
            continue;
        if (named.count == 1)
            buffer_format(out, "\nForecast for -%s instead of -%s, as the build compiles them:\n",
                          function->level, result->level);
        buffer_put(out, "  ");
        text_put_printable(out, function->file);
        buffer_put_char(out, '\n');
    }
}

static bool deliver(Invocation *invocation, const Result *result, View view)
{
    Buffer text = {0}, aside = {0};
    report_view(&text, result, view, invocation->format,
                invocation_colours(invocation, STDOUT_FILENO));
    if (!invocation_format_is(invocation, "json"))
        put_other_level(invocation->arena,
                        invocation_format_is(invocation, "text") ? &text : &aside, result);
    fputs(buffer_text(&aside), stderr);
    buffer_free(&aside);
    if (!invocation_write_output(invocation, STDOUT_FILENO, &text))
        return false;
    view_note_written(invocation, report_summary(invocation->arena, result), !view.hides_source);
    return true;
}

/* Having no compiler is an error only if the user named one. */
static bool predict(Invocation *invocation, PredictRequest request, const char *named,
                    Result *result, StringList *warnings)
{
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    Compiler compiler;
    if (build_open_compiler(arena, &request.build, named, &compiler, error))
        request.compiler = &compiler;
    else
        LIST_PUSH(arena, warnings,
                  arena_format(arena, "%s; the forecast is from source alone", error->message));
    bool ok =
        (request.compiler || !named) && project_predict(arena, &request, result, warnings, error);
    compiler_close(&compiler);
    disk_cache_close(request.cache);
    return ok;
}

static bool run(Invocation *invocation)
{
    PredictRequest request = {.threads = parallel_cores()};
    const char *level = NULL, *model = NULL, *database = NULL, *compiler = NULL;
    const char *workload = workload_class_name(WORKLOAD_CLASS_ANY), *order = "cost",
               *scope = "auto";
    bool source_only = false, no_cache = false;
    View view = {0};
    int top = 0;
    const Option options[] = {
        {"-O", "0|1|2|3|s|z|g|fast",
         "the optimization level, as in -O0 (default: the build's, or 2)", .text = &level},
        {"-p", "BUILD_DIR", "take each file's arguments from the compile_commands.json there",
         .text = &database},
        SCOPE_OPTION(&scope),
        {"--verbose", NULL, "show the arguments chosen for each file", .flag = &request.verbose},
        {"--function", "NAME", "only functions of this name", .text = &request.function},
        {"--source-only", NULL, "compile nothing: quicker, and less accurate",
         .flag = &source_only},
        {"--no-cache", NULL, "compile every file, and keep nothing", .flag = &no_cache},
        {"--cc", "COMMAND", "the compiler (default: $CC, or the build's kind)", .text = &compiler},
        WORKLOAD_OPTION(&workload),
        {"--sort", "cost|file", "put the likely hot functions first, or keep their order",
         .text = &order},
        {"--top", "N", "show only the first N functions; 0 for all", .integer = &top, .least = 0,
         .most = 1e9},
        NO_SOURCE_OPTION(&view.hides_source),
        {"--model", "FILE", "a model in place of the shipped one", .text = &model},
        {"--jobs", "N", "threads", .integer = &request.threads, .least = 1, .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)))
        return false;
    invocation_infer_format(invocation);
    if (invocation->operands.count == 0 && !database)
        return invocation_usage_error(
            invocation, "name a C file, a folder, a program, or - for standard input");

    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    const StringList *arguments = &invocation->rest;
    if (!build_open(arena, database, arguments, level, &request.build, error))
        return false;
    request.paths = build_sources(arena, &request.build, &invocation->operands);

    bool is_linked = file_is_elf(request.paths.items[0]);
    if (is_linked && (source_only || level || compiler || arguments->count > 0))
        return invocation_usage_error(
            invocation,
            "%s is compiled already, so it takes no compiler, level, arguments or --source-only",
            request.paths.items[0]);

    heap_keep_freed();
    Result result;
    StringList warnings = {0};
    request.scope = forecast_scope_named(scope);
    workload_class_parse(workload, &request.workload_class);
    request.model = model ? model_open(arena, model, error) : NULL;
    if ((model && !request.model) ||
        (!source_only && !no_cache && !disk_cache_open(arena, &request.cache, error)) ||
        !(is_linked     ? project_predict_linked(arena, &request, &result, &warnings, error)
          : source_only ? project_predict(arena, &request, &result, &warnings, error)
                        : predict(invocation, request, compiler, &result, &warnings)) ||
        !inputs_check_found(&request.paths, &result, error))
        return false;
    if (strcmp(order, "cost") == 0)
        rank_by_cost(arena, &result);
    for (size_t i = 0; i < warnings.count; i++)
        progress_note("perfcast: %s", warnings.items[i]);
    for (size_t i = 0; i < arguments->count; i++)
        if (file_has_suffix(arguments->items[i], ".c"))
            progress_note("perfcast: %s follows --, so it is not forecast", arguments->items[i]);
    if (invocation_format_is(invocation, "text") && !invocation->output)
        result.warnings.count = 0; /* they are on the screen already */
    view.rows = (size_t)top;
    return deliver(invocation, &result, view);
}

const CliCommand predict_command = {"predict", "PATH...|PROGRAM [OPTIONS] [-- COMPILER_ARGS]",
                                    "Forecast each function's Top-Down shares, without running it",
                                    REPORT_FORMATS, run};
