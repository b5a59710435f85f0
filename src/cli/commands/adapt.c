#include "cli/commands/adapt.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/result_file.h"
#include "flags/tuning_dataset.h"
#include "project/adapt.h"
#include "project/project_dir.h"
#include "records/json.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    StringList paths, accepted;
    const char *model, *cpu, *level, *database, *compiler;
    bool source_only;
} AdaptOptions;

/* A project's .perfcast folder stands for its saved measurement. */
static bool read_results(Invocation *invocation, const AdaptOptions *choices, AdaptRequest *request)
{
    for (size_t i = 0; i < choices->paths.count; i++) {
        const char *path = choices->paths.items[i];
        Result result;
        if (!result_file_read(invocation, &(StringList){&path, 1}, choices->cpu, &result) ||
            !result_file_check_fit(invocation, &result, &choices->accepted))
            return false;
        if (strcmp(result.cpu, "unknown") == 0)
            return invocation_usage_error(invocation, "name the export's CPU with --cpu");
        LIST_PUSH(invocation->arena, &request->results, result);
    }
    return true;
}

/* `path` is NULL if no model was written. */
static void put_gain(Buffer *text, Invocation *invocation, const ForecastGain *gain,
                     const char *path)
{
    if (invocation_format_is(invocation, "json")) {
        json_t *root = json_pack(
            "{si sI sI so so so so so}", "schema", 1, "functions", (json_int_t)gain->functions,
            "compiled", (json_int_t)gain->compiled, "before", json_fraction(gain->before), "after",
            json_fraction(gain->after), "median", json_fraction(gain->median), "standard_error",
            json_fraction(gain->standard_error), "model", json_text(path));
        json_put_document(text, root);
        return;
    }
    buffer_format(text,
                  "The error of a share, in points, on %zu functions (%zu compiled), each quarter "
                  "held aside in turn:\n"
                  "  before                %4.1f\n"
                  "  after                 %4.1f  (a gain of %.1f, with a standard error of %.1f)\n"
                  "  the project's median  %4.1f\n",
                  gain->functions, gain->compiled, 100 * gain->before, 100 * gain->after,
                  100 * (gain->before - gain->after), 100 * gain->standard_error,
                  100 * gain->median);
    if (path)
        buffer_format(text, "Wrote %s.\n", text_printable(invocation->arena, path));
    else
        buffer_put(text, "That is no clear gain, so the old model stays.\n");
}

static bool adapt_compiled(Invocation *invocation, AdaptRequest request, const char *named,
                           Model *adapted, ForecastGain *gain)
{
    Compiler compiler;
    request.compiler = &compiler;
    bool ok = build_open_compiler(invocation->arena, &request.build, named, &compiler,
                                  invocation->error) &&
              project_adapt(invocation->arena, &request, adapted, gain, invocation->error);
    compiler_close(&compiler);
    return ok;
}

static bool adapt_forecast(Invocation *invocation, const AdaptOptions *choices,
                           AdaptRequest *request)
{
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    const char *project_dir = project_dir_choose(arena, request->source ? request->source : ".");
    request->source = request->source ? request->source : dirname(arena_string(arena, project_dir));
    request->base = model_open(arena, choices->model, error);
    if (!request->base || !read_results(invocation, choices, request) ||
        !build_open(arena, choices->database, &invocation->rest, choices->level, &request->build,
                    error))
        return false;
    Model adapted;
    ForecastGain gain;
    if (!(choices->source_only
              ? project_adapt(arena, request, &adapted, &gain, error)
              : adapt_compiled(invocation, *request, choices->compiler, &adapted, &gain)))
        return false;
    progress_clear();
    const char *path = invocation->output
                           ? invocation->output
                           : arena_format(arena, "%s/" PROJECT_DIR_MODEL, project_dir);
    if (gain.helps && !((invocation->output || folder_create(project_dir, error)) &&
                        model_save(&adapted, path, error)))
        return false;
    Buffer text = {0};
    put_gain(&text, invocation, &gain, gain.helps ? path : NULL);
    invocation->output = NULL; /* the scores go to standard output */
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

bool adapt_run(Invocation *invocation)
{
    AdaptOptions choices = {0};
    AdaptRequest request = {.threads = parallel_cores()};
    const Option options[] = {
        FROM_OPTION(&choices.paths),
        {"--model", "FILE", "the model to start from, in place of the shipped one",
         .text = &choices.model},
        {"--source", "DIR", "the program's source, as it was built (default: this project)",
         .text = &request.source},
        {"-O", "0|1|2|3|s|z|g|fast", "the level that it was built at (default: the build's, or 2)",
         .text = &choices.level},
        {"-p", "BUILD_DIR", "take each file's arguments from the compile_commands.json there",
         .text = &choices.database},
        {"--cc", "COMMAND", "the compiler (default: $CC, or the build's kind)",
         .text = &choices.compiler},
        {"--source-only", NULL, "compile nothing", .flag = &choices.source_only},
        RESULT_CPU_OPTION(&choices.cpu),
        ACCEPT_OPTION(&choices.accepted),
        {"--jobs", "N", "threads", .integer = &request.threads, .least = 1, .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)))
        return false;
    if (invocation->operands.count > 0 || choices.paths.count == 0)
        return invocation_usage_error(invocation, "give each file with a --from of its own");
    return tuning_dataset_detect(choices.paths.items[0])
               ? adapt_advisor(invocation, &choices.paths, choices.model)
               : adapt_forecast(invocation, &choices, &request);
}
