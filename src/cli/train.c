#include "learn/train.h"

#include "base/parallel.h"
#include "cli/adapt.h"
#include "cli/flag_learning.h"
#include "cli/folder_options.h"
#include "report/scores_view.h"

#include <unistd.h>

static bool run(Invocation *invocation)
{
    if (invocation_mentions(invocation, "--from"))
        return adapt_run(invocation);
    if (invocation_mentions(invocation, "--flags"))
        return flag_learning_train(invocation);
    TrainRequest request = {.folders = folders_default(invocation->arena),
                            .threads = parallel_cores()};
#define X(member, type, name, preset, least, most, help) request.settings.member = (preset);
    TRAIN_SETTINGS(X)
#undef X
    const char *split = split_name(SPLIT_PROJECT), *flags = NULL;
    const Option options[] = {
        FLAGS_OPTION(&flags),
        FROM_OPTION(&(StringList){0}),
        FOLDER_OPTIONS(&request.folders),
        {"--split", SPLIT_NAMES, "by project, or by function as the paper does", .text = &split},
        {"--vocabulary", "DIR", "take vocab.json and merges.txt from DIR",
         .text = &request.vocabulary},
        {"--paper-embedding", NULL, "embed nodes exactly as the paper does, without loop hints",
         .flag = &request.settings.architecture.paper_embedding},
#define X(member, type, name, preset, lowest, highest, help)                                       \
    {"--" name, "N", help, .type = &request.settings.member, .least = (lowest), .most = (highest)},
        TRAIN_SETTINGS(X)
#undef X
            {"--time-limit", "SECONDS", "pause at the first validation after this long",
             .real = &request.seconds, .least = 0.001, .most = 1e9},
        {"--jobs", "N", "threads", .integer = &request.threads, .least = 1, .most = 1024},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !invocation_refuse_operands(invocation))
        return false;
    if (!invocation->output)
        return invocation_misuse(invocation, "name the model to write with -o");
    split_parse(split, &request.split);
    request.output = invocation->output;
    invocation->output = NULL; /* the scores go to standard output */

    Scores scores;
    if (!train_model(invocation->arena, &request, &scores, invocation->error))
        return false;
    Buffer text = {0};
    report_scores(&text, &scores, invocation->format, NULL);
    return invocation_deliver(invocation, STDOUT_FILENO, &text);
}

const CliCommand train_command = {
    "train", "-o MODEL [OPTIONS]",
    "Train a model on the corpus's labels or times, and write it to the file of -o", "text|json",
    run};
