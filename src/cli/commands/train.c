#include "train/forecast/train.h"

#include "base/parallel.h"
#include "cli/commands/adapt.h"
#include "cli/commands/flag_learning.h"
#include "cli/shared_options.h"
#include "report/scores_view.h"

#include <string.h>
#include <unistd.h>

static bool leave_out(Invocation *invocation, const char *name, TrainSettings *settings)
{
#define X(constant, word) word,
    static const char *const groups[] = {INPUT_GROUPS(X)};
#undef X
    unsigned edges = 0, inputs = 0;
    for (EdgeKind kind = 0; kind < EDGE_KIND_COUNT; kind++)
        edges |= (unsigned)(strcmp(name, edge_kind_name(kind)) == 0) << kind;
    for (InputGroup group = 0; group < INPUT_GROUP_COUNT; group++)
        inputs |= (unsigned)(strcmp(name, groups[group]) == 0) << group;
    settings->source.architecture.left_out |= edges;
    settings->compiled.architecture.left_out |= inputs;
    return edges || inputs ||
           invocation_usage_error(invocation,
                                  "--without takes a kind of edge, such as next-use, or source, "
                                  "machine, replay, context, facts or program; not '%s'",
                                  name);
}

static bool open_if_named(Invocation *invocation, const char *path, const Model **model)
{
    *model = path ? model_open(invocation->arena, path, invocation->error) : NULL;
    return !path || *model;
}

static bool run(Invocation *invocation)
{
    if (invocation_has_form(invocation, "--from"))
        return adapt_run(invocation);
    if (invocation_has_form(invocation, "--flags"))
        return flag_learning_train(invocation);
    TrainRequest request = {.folders = folders_default(invocation->arena),
                            .settings = train_defaults(),
                            .threads = parallel_cores()};
    const char *split = split_name(SPLIT_PROJECT), *flags = NULL, *kept = NULL, *kept_facts = NULL,
               *teacher = NULL;
    StringList without = {0};
    const Option options[] = {
        FLAGS_OPTION(&flags),
        FROM_OPTION(&(StringList){0}),
        FOLDER_OPTIONS(&request.folders),
        {"--split", SPLIT_NAMES, "by project, or by function as the paper does", .text = &split},
        {"--vocabulary", "DIR", "take vocab.json and merges.txt from DIR",
         .text = &request.vocabulary},
        {"--init-embeddings", "DIR",
         "start from the vocabulary and embeddings of a Hugging Face model",
         .text = &request.embeddings},
        {"--paper-embedding", NULL, "embed nodes exactly as the paper does, without loop features",
         .flag = &request.settings.source.architecture.paper_embedding},
        {"--without", "PART", "a kind of edge, or of a compiled input; may be repeated",
         .list = &without},
        {"--source-only", NULL, "train no compiled basis, and build nothing",
         .flag = &request.source_only},
        {"--keep-source", "MODEL", "take that model's source networks as they are", .text = &kept},
        {"--keep-facts", "MODEL", "take that model's fact networks as they are",
         .text = &kept_facts},
        {"--teacher", "MODEL", "distil that model into the source networks", .text = &teacher},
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
        return invocation_usage_error(invocation, "name the model to write with -o");
    for (size_t i = 0; i < without.count; i++)
        if (!leave_out(invocation, without.items[i], &request.settings))
            return false;
    if (!open_if_named(invocation, kept, &request.kept) ||
        !open_if_named(invocation, kept_facts, &request.kept_facts) ||
        !open_if_named(invocation, teacher, &request.teacher))
        return false;
    if (request.settings.facts.members == 1)
        return invocation_usage_error(invocation, "--fact-members takes 0, or at least 2");
    if (request.embeddings && request.vocabulary)
        return invocation_usage_error(invocation, "--init-embeddings brings its own vocabulary");
    request.vocabulary = request.embeddings ? request.embeddings : request.vocabulary;
    split_parse(split, &request.split);
    request.output = invocation->output;
    invocation->output = NULL; /* the scores go to standard output */

    Scores scores;
    if (!train_model(invocation->arena, &request, &scores, invocation->error))
        return false;
    Buffer text = {0};
    report_scores(&text, &scores, invocation->format, NULL);
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}

const CliCommand train_command = {
    "train", "-o MODEL [OPTIONS]",
    "Train a model on the corpus's labels or times, and write it to the file of -o", "text|json",
    run};
