#include "cli/commands/flag_learning.h"

#include "base/files/file.h"
#include "base/parallel.h"
#include "cli/shared_options.h"
#include "report/flag_scores_view.h"
#include "train/flags/advisor_evaluate.h"
#include "train/flags/advisor_fit.h"
#include "train/flags/gcn_evaluate.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    FlagDatasetRequest request;
    GcnSettings paper;
    const char *cpu, *side, *split, *model;
    GcnProtocol protocol;
    FlagDataset data;
} Learning;

static bool parse(Invocation *invocation, bool scores, Learning *learning)
{
    enum { ONLY_FOR_SCORING = 5 };
    *learning = (Learning){{folders_default(invocation->arena), .threads = parallel_cores()},
                           gcn_settings_default(),
                           "zen3",
                           scores ? "validation" : "test",
                           "families",
                           .protocol.most_folds = INT_MAX};
    GcnSettings *paper = &learning->paper;
    const char *space = "", *neighbours = gather_name(paper->neighbours);
    const char *pooling = gather_name(paper->pooling);
    const Option options[] = {
        {"--flags", "advisor|paper", "which model of compiler flags", .text = &space},
        FOLDER_OPTIONS(&learning->request.folders),
        {"--jobs", "N", "threads", .integer = &learning->request.threads, .least = 1, .most = 1024},
        {"--cpu", "NAME", "advisor: the shipped table that replays loops", .text = &learning->cpu},
        {"--layers", "N", "paper: graph convolutions", .integer = &paper->layers, .least = 1,
         .most = GCN_MOST_LAYERS},
        {"--width", "N", "paper: of a node's state", .integer = &paper->width, .least = 1,
         .most = GCN_MOST_WIDTH},
        {"--neighbours", GATHER_NAMES, "paper: how a node gathers", .text = &neighbours},
        {"--pooling", GATHER_NAMES, "paper: how a graph gathers", .text = &pooling},
        {"--steps", "N", "paper: of Adam, for each classifier", .integer = &paper->steps,
         .least = 1, .most = 1e6},
        {"--epochs", "N", "paper: passes over the examples, in place of --steps",
         .integer = &paper->epochs, .least = 1, .most = 1e4},
        {"--learning-rate", "N", "paper: at the start", .real = &paper->learning_rate,
         .least = 1e-9, .most = 1},
        {"--threshold", "N", "paper: the least gain that is not noise", .real = &paper->threshold,
         .most = 1},
        {"--seed", "N", "paper: of every random choice", .integer = &paper->seed, .most = 2e9},
        {"--side", "validation|test", "test adds the families kept for a model about to ship",
         .text = &learning->side},
        {"--domain", "kernels|applications", "paper: only within this one",
         .text = &learning->protocol.domain},
        {"--split", GCN_SPLITTING_NAMES, "paper: what stays on one side", .text = &learning->split},
        {"--folds", "N", "paper: score only the first N", .integer = &learning->protocol.most_folds,
         .least = 1, .most = INT_MAX},
        {"--model", "FILE", "advisor: score this one, on programs that it has not seen",
         .text = &learning->model},
    };
    if (!invocation_parse(invocation, options,
                          COUNT_OF(options) - (scores ? 0 : ONLY_FOR_SCORING)) ||
        !invocation_refuse_operands(invocation))
        return false;
    gather_parse(neighbours, &paper->neighbours);
    gather_parse(pooling, &paper->pooling);
    gcn_splitting_parse(learning->split, &learning->protocol.split);
    FlagDatasetRequest *request = &learning->request;
    space_parse(space, &request->space);
    request->with_test = learning->model || strcmp(learning->side, "test") == 0;
    request->needs = request->space == SPACE_ADVISOR ? advisor_needs : NULL;
    if (request->space == SPACE_PAPER ? learning->model != NULL : learning->protocol.domain != NULL)
        return invocation_usage_error(invocation,
                                      "--model is for the advisor, and --domain for the paper");
    if (!scores && !invocation->output)
        return invocation_usage_error(invocation, "name the model to write with -o");
    return (!invocation->output || file_check_writable(invocation->output, invocation->error)) &&
           flag_dataset_load(invocation->arena, request, &learning->data, invocation->error);
}

bool flag_learning_train(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    Learning learning;
    if (!parse(invocation, false, &learning))
        return false;
    int threads = learning.request.threads;
    if (learning.request.space == SPACE_PAPER) {
        PaperModel model;
        return gcn_train(arena, &learning.data, &learning.paper, threads, &model, error) &&
               paper_model_save(&model, invocation->output, error);
    }
    Advisor advisor = {.cpu = cpu_find_for_models(arena, learning.cpu, error)};
    return advisor.cpu && advisor_train(arena, &learning.data, threads, &advisor, error) &&
           advisor_save(&advisor, invocation->output, error);
}

static bool score(Arena *arena, const Learning *learning, FlagScores *scores, Error *error)
{
    const FlagDataset *data = &learning->data;
    int threads = learning->request.threads;
    if (learning->request.space == SPACE_PAPER)
        return gcn_evaluate(arena, data, &learning->paper, &learning->protocol, threads, scores,
                            error);
    if (learning->model) {
        const Advisor *advisor = advisor_open(arena, learning->model, error);
        return advisor && advisor_score(arena, data, advisor, threads, scores, error);
    }
    const Cpu *cpu = cpu_find_for_models(arena, learning->cpu, error);
    return cpu && advisor_cross_validate(arena, data, cpu, threads, scores, error);
}

bool flag_learning_eval(Invocation *invocation)
{
    Learning learning;
    if (!parse(invocation, true, &learning))
        return false;
    FlagScores scores = {learning.model ? "outside" : learning.side, learning.data.cpu,
                         learning.data.compiler, learning.split};
    if (!score(invocation->arena, &learning, &scores, invocation->error))
        return false;
    Buffer text = {0};
    report_flag_scores(&text, &scores, invocation->format);
    return invocation_write_output(invocation, STDOUT_FILENO, &text);
}
