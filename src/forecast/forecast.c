#include "forecast/forecast.h"

#include "nn/kernels.h"

#include <math.h>
#include <string.h>

enum { LINES_LISTED = 5 };
static const double least_line = 0.005;

GgnnInput forecast_input(Arena *arena, Arena *scratch, const Model *model, Basis basis,
                         const FunctionGraphs *graphs)
{
    const Architecture *architecture = &model->bases[basis].architecture;
    return basis == BASIS_SOURCE ? encode_graph(arena, scratch, graphs->graph, graphs->line,
                                                architecture, model->vocabulary)
                                 : encode_line_graph(arena, scratch, graphs->line_graph,
                                                     architecture, &model->scaling);
}

const float *forecast_attention(Arena *arena, const Model *model, const Graph *graph)
{
    const Ensemble *source = &model->bases[BASIS_SOURCE];
    GgnnInput input = forecast_input(arena, arena, model, BASIS_SOURCE,
                                     &(FunctionGraphs){graph, graph->nodes.items[0].line});
    return ggnn_predict(arena, &source->shape, source->weights, &input).attention;
}

static Prediction read_prediction(Arena *arena, const Readout *readout, ReadoutShape shape,
                                  const GgnnInput *input, Level level)
{
    const float *outputs = readout->outputs + level * readout_head_size(shape);
    const float *places = readout->places + level * input->node_count * SHARE_COUNT;
    Prediction prediction = {.cost = outputs[readout_flag_at(shape)],
                             .line_count = input->groups.count};
    memcpy(prediction.shares, outputs, sizeof prediction.shares);
    memcpy(prediction.bins, outputs + readout_bins_at(shape, 0), sizeof prediction.bins);
    prediction.lines = arena_alloc(arena, prediction.line_count, sizeof *prediction.lines);
    for (size_t node = 0; node < input->node_count; node++)
        add_scaled(prediction.lines[input->groups.of_node[node]], places + node * SHARE_COUNT, 1,
                   SHARE_COUNT);
    return prediction;
}

static const Readout *predict_in_full(Arena *arena, const Ensemble *ensemble, int member,
                                      const GgnnInput *inputs, size_t count)
{
    Readout *readouts = ARENA_NEW(arena, Readout, count);
    for (size_t i = 0; i < count; i++)
        readouts[i] =
            ggnn_predict(arena, &ensemble->shape, ensemble_member(ensemble, member), &inputs[i]);
    return readouts;
}

const EnsembleOutput *forecast_ensemble(Arena *arena, const Ensemble *ensemble, Precision precision,
                                        const GgnnInput *inputs, size_t count)
{
    EnsembleOutput *outputs = ARENA_NEW(arena, EnsembleOutput, count);
    const GraphBatch *batch = precision == PRECISION_PACKED && count > 0
                                  ? packed_batch(arena, inputs, count, ensemble->shape.relations)
                                  : NULL;
    for (int member = 0; member < ensemble->members; member++) {
        const Readout *readouts = batch ? packed_predict(arena, ensemble->packed[member], batch)
                                        : predict_in_full(arena, ensemble, member, inputs, count);
        for (size_t i = 0; i < count; i++) {
            for (Level level = 0; level < LEVEL_COUNT; level++) {
                Prediction own = read_prediction(arena, &readouts[i], ensemble->shape.readout,
                                                 &inputs[i], level);
                prediction_blend(arena, &outputs[i].at[level], &own, 1.0 / (member + 1));
            }
            outputs[i].attention = member == 0 ? readouts[i].attention : outputs[i].attention;
        }
    }
    return outputs;
}

static Basis best_basis(const Model *model, const FunctionGraphs *graphs, Level level)
{
    return graphs->line_graph && model_knows(model, BASIS_COMPILED, level) ? BASIS_COMPILED
                                                                           : BASIS_SOURCE;
}

static bool needs_source(const Model *model, const FunctionGraphs *graphs, Level level)
{
    return graphs->graph &&
           (model->source_part > 0 || best_basis(model, graphs, level) == BASIS_SOURCE);
}

/* An output for each function that has the inputs of `basis`, in their order. */
static const EnsembleOutput *predict_on_basis(Arena *arena, const Model *model, Basis basis,
                                              const FunctionGraphs *graphs, size_t count,
                                              Level level)
{
    GgnnInput *inputs = ARENA_NEW(arena, GgnnInput, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (basis == BASIS_SOURCE ? needs_source(model, &graphs[i], level)
                                  : best_basis(model, &graphs[i], level) == basis)
            inputs[used++] = forecast_input(arena, arena, model, basis, &graphs[i]);
    return forecast_ensemble(arena, &model->bases[basis], PRECISION_PACKED, inputs, used);
}

/* Lists the lines that lose the most slots. */
static void list_lines(Arena *arena, Arena *scratch, const Prediction *prediction, int first,
                       FunctionResult *result)
{
    double *weights = ARENA_NEW(scratch, double, prediction->line_count), total = 0;
    for (size_t i = 0; i < prediction->line_count; i++)
        total += weights[i] = prediction_lost(prediction, i);
    while (result->lines.count < LINES_LISTED) {
        size_t heaviest = 0;
        for (size_t i = 1; i < prediction->line_count; i++)
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        if (!(weights[heaviest] / total >= least_line))
            break;
        LIST_PUSH(arena, &result->lines,
                  (LineResult){first + (int)heaviest, weights[heaviest] / total});
        weights[heaviest] = 0;
    }
}

void forecast_functions(Arena *arena, Arena *scratch, const Model *model,
                        const FunctionGraphs *graphs, size_t count, Level level,
                        WorkloadClass workload_class, FunctionResult *results)
{
    const EnsembleOutput *source =
        predict_on_basis(scratch, model, BASIS_SOURCE, graphs, count, level);
    const EnsembleOutput *compiled =
        predict_on_basis(scratch, model, BASIS_COMPILED, graphs, count, level);
    for (size_t i = 0; i < count; i++) {
        FunctionResult *result = &results[i];
        result->origin = ORIGIN_PREDICTED;
        result->basis = best_basis(model, &graphs[i], level);
        bool has_source = needs_source(model, &graphs[i], level);
        Prediction prediction = has_source ? source++->at[level] : (Prediction){0};
        if (result->basis == BASIS_COMPILED)
            prediction_blend(scratch, &prediction, &compiled++->at[level],
                             has_source ? 1 - model->source_part : 1);
        const Calibration *calibration = &model->bases[result->basis].levels[level];
        result->shares = prediction_shares(&prediction);
        result->error = fmin(calibration->error_scale * prediction_error(&prediction), 1);
        result->confidence = prediction_confidence(&prediction, calibration, workload_class);
        list_lines(arena, scratch, &prediction, graphs[i].line, result);
    }
}

void forecast_function(Arena *arena, Arena *scratch, const Model *model,
                       const FunctionGraphs *graphs, Level level, WorkloadClass workload_class,
                       FunctionResult *result)
{
    forecast_functions(arena, scratch, model, graphs, 1, level, workload_class, result);
}
