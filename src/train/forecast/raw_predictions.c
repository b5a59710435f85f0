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
    RawPrediction *raw_predictions;
    size_t count;
    PredictionArenas *workers;
    atomic_size_t done;
} PredictionJob;

static void predict_from_source(const PredictionJob *job, PredictionArenas *worker,
                                RawPrediction *raw)
{
    Arena *scratch = &worker->scratch;
    FunctionGraphs graphs = example_graphs(raw->example, LEVEL_O0);
    GgnnInput input = forecast_input(scratch, scratch, job->model, BASIS_SOURCE, &graphs);
    const EnsembleOutput *output =
        forecast_ensemble(scratch, &job->model->bases[BASIS_SOURCE], job->precision, &input, 1);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        prediction_blend(&worker->results, &raw->predictions[BASIS_SOURCE][level],
                         &output->at[level], 1);
    raw->attention = ARENA_NEW(&worker->results, float, input.groups.count);
    raw->nodes = ARENA_NEW(&worker->results, float, input.groups.count);
    for (size_t node = 0; node < input.node_count; node++) {
        raw->attention[input.groups.of_node[node]] += output->attention[node];
        raw->nodes[input.groups.of_node[node]] += 1 / (float)input.node_count;
    }
}

static void predict_example(void *context, size_t item, int worker_index)
{
    PredictionJob *job = context;
    const Model *model = job->model;
    PredictionArenas *worker = &job->workers[worker_index];
    RawPrediction *raw = &job->raw_predictions[item];
    Arena *scratch = &worker->scratch;
    arena_reset(scratch);
    if (raw->example->graph)
        predict_from_source(job, worker, raw);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        FunctionGraphs graphs = example_graphs(raw->example, level);
        if (!graphs.line_graph || !model_knows(model, BASIS_COMPILED, level))
            continue;
        GgnnInput input = forecast_input(scratch, scratch, model, BASIS_COMPILED, &graphs);
        const EnsembleOutput *output =
            forecast_ensemble(scratch, &model->bases[BASIS_COMPILED], job->precision, &input, 1);
        prediction_blend(&worker->results, &raw->predictions[BASIS_COMPILED][level],
                         &output->at[level], 1);
    }
    size_t done = ++job->done;
    if (done % 64 == 0)
        progress_status("scored %zu of %zu functions", done, job->count);
}

void raw_predictions_compute(Arena *arena, const Model *model, Precision precision,
                             const Examples *examples, int threads, RawPredictions *raw_predictions)
{
    size_t before = raw_predictions->count;
    for (size_t i = 0; i < examples->count; i++)
        LIST_PUSH(arena, raw_predictions, (RawPrediction){examples->items[i]});
    if (examples->count == 0)
        return;
    PredictionJob job = {model, precision, raw_predictions->items + before, examples->count,
                         ARENA_NEW(arena, PredictionArenas, (size_t)threads)};
    parallel_for(job.count, threads, predict_example, &job);
    progress_clear();
    for (int i = 0; i < threads; i++) {
        arena_adopt(arena, &job.workers[i].results);
        arena_free(&job.workers[i].scratch);
    }
}

Prediction raw_prediction_blend(Arena *arena, const RawPrediction *raw, Basis basis, Level level,
                                double source_part)
{
    Prediction prediction = raw->predictions[BASIS_SOURCE][level];
    if (basis == BASIS_COMPILED)
        prediction_blend(arena, &prediction, &raw->predictions[BASIS_COMPILED][level],
                         raw->example->recipe->is_cxx ? 1 : 1 - source_part);
    return prediction;
}
