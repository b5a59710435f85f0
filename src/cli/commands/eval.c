#include "base/parallel.h"
#include "cli/commands/flag_learning.h"
#include "cli/output_check.h"
#include "cli/shared_options.h"
#include "report/scores_view.h"
#include "train/forecast/evaluate.h"

#include <unistd.h>

static bool run(Invocation *invocation)
{
    if (invocation_has_form(invocation, "--flags"))
        return flag_learning_eval(invocation);
    Arena *arena = invocation->arena;
    EvaluateRequest request = {folders_default(arena), .threads = parallel_cores()};
    const char *path = NULL, *flags = NULL, *chosen = side_name(SIDE_VALIDATION);
    const Option options[] = {
        {"--model", "FILE", "a model in place of the shipped one", .text = &path},
        {"--side", SIDE_NAMES, "keep test for a model about to ship", .text = &chosen},
        {"--source-only", NULL, "score the forecast from source, and build nothing",
         .flag = &request.source_only},
        {"--files-alone", NULL, "score files one by one, with no whole program",
         .flag = &request.files_alone},
        {"--linked", NULL, "score the forecast from machine code alone",
         .flag = &request.is_linked},
        {"--cxx", NULL, "score the programs in C++, which have only that", .flag = &request.in_cxx},
        {"--facts", NULL, "also score the predicted facts", .flag = &request.scores_facts},
        {"--packed", NULL, "run the networks in 8 bits, as predict does",
         .flag = &request.is_packed},
        {"--export", "FILE", "also write each function's label, forecast and inputs",
         .text = &request.export},
        FLAGS_OPTION(&flags),
        FOLDER_OPTIONS(&request.folders),
        {"--jobs", "N", "threads", .integer = &request.threads, .least = 1, .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !invocation_refuse_operands(invocation) ||
        (request.export &&
         !output_check(invocation, options, COUNT_OF(options), "--export", request.export)))
        return false;
    if (request.source_only && (request.files_alone || request.is_linked || request.in_cxx))
        return invocation_usage_error(invocation, "--source-only reads no machine code");
    side_parse(chosen, &request.side);

    Scores scores;
    const Model *model = model_open(arena, path, invocation->error);
    if (!model || !evaluate_model(arena, model, &request, &scores, invocation->error))
        return false;
    Buffer text = {0};
    report_scores(&text, &scores, invocation->format, model->record);
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

const CliCommand eval_command = {"eval", "[OPTIONS]", "Score a model beside its simplest rivals",
                                 "text|json", run};
