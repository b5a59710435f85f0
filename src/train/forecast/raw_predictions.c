#include "train/forecast/raw_predictions.h"

#include "base/parallel.h"
#include "base/progress.h"

#include <stdatomic.h>

typedef struct {
    Arena results, scratch;
} PredictionArenas;

typedef struct {
    const Model *model;
    Precision precision;
    RawPrediction *answers;
    size_t count;
    PredictionArenas *workers;
    atomic_size_t done;
} PredictionJob;

static void answer_from_source(const PredictionJob *job, PredictionArenas *worker,
                               RawPrediction *answer)
{
    Arena *scratch = &worker->scratch;
    FunctionGraphs graphs = example_graphs(answer->example, LEVEL_O0);
    GgnnInput input = forecast_input(scratch, scratch, job->model, BASIS_SOURCE, &graphs);
    const EnsembleOutput *output =
        forecast_ensemble(scratch, &job->model->bases[BASIS_SOURCE], job->precision, &input, 1);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        prediction_blend(&worker->results, &answer->predictions[BASIS_SOURCE][level],
                         &output->at[level], 1);
    answer->attention = ARENA_NEW(&worker->results, float, input.groups.count);
    answer->nodes = ARENA_NEW(&worker->results, float, input.groups.count);
    for (size_t node = 0; node < input.node_count; node++) {
        answer->attention[input.groups.of_node[node]] += output->attention[node];
        answer->nodes[input.groups.of_node[node]] += 1 / (float)input.node_count;
    }
}

static void answer_example(void *context, size_t item, int worker_index)
{
    PredictionJob *job = context;
    const Model *model = job->model;
    PredictionArenas *worker = &job->workers[worker_index];
    RawPrediction *answer = &job->answers[item];
    Arena *scratch = &worker->scratch;
    arena_reset(scratch);
    answer_from_source(job, worker, answer);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        FunctionGraphs graphs = example_graphs(answer->example, level);
        if (!graphs.line_graph || !model_knows(model, BASIS_COMPILED, level))
            continue;
        GgnnInput input = forecast_input(scratch, scratch, model, BASIS_COMPILED, &graphs);
        const EnsembleOutput *output =
            forecast_ensemble(scratch, &model->bases[BASIS_COMPILED], job->precision, &input, 1);
        prediction_blend(&worker->results, &answer->predictions[BASIS_COMPILED][level],
                         &output->at[level], 1);
    }
    size_t done = ++job->done;
    if (done % 64 == 0)
        progress_status("scored %zu of %zu functions", done, job->count);
}

void raw_predictions_compute(Arena *arena, const Model *model, Precision precision,
                             const Examples *examples, int threads, RawPredictions *answers)
{
    size_t before = answers->count;
    for (size_t i = 0; i < examples->count; i++)
        LIST_PUSH(arena, answers, (RawPrediction){examples->items[i]});
    if (examples->count == 0)
        return;
    PredictionJob job = {model, precision, answers->items + before, examples->count,
                         ARENA_NEW(arena, PredictionArenas, (size_t)threads)};
    parallel_for(job.count, threads, answer_example, &job);
    progress_clear();
    for (int i = 0; i < threads; i++) {
        arena_adopt(arena, &job.workers[i].results);
        arena_free(&job.workers[i].scratch);
    }
}

Prediction raw_prediction_blend(Arena *arena, const RawPrediction *answer, Basis basis, Level level,
                                double source_part)
{
    Prediction prediction = answer->predictions[BASIS_SOURCE][level];
    if (basis == BASIS_COMPILED)
        prediction_blend(arena, &prediction, &answer->predictions[BASIS_COMPILED][level],
                         1 - source_part);
    return prediction;
}
