#include "forecast/forecast.h"

#include "nn/kernels.h"

#include <math.h>
#include <string.h>

enum { LINES_LISTED = 5 };
static const double least_line = 0.005;

GgnnInput forecast_input(Arena *arena, Arena *scratch, const Model *model, Basis basis,
                         const Subject *subject)
{
    const Architecture *architecture = &model->bases[basis].architecture;
    return basis == BASIS_SOURCE
               ? encode_graph(arena, scratch, subject->graph, subject->line, architecture,
                              model->vocabulary)
               : encode_sketch(arena, scratch, subject->sketch, architecture, &model->scaling);
}

const float *forecast_attention(Arena *arena, const Model *model, const Graph *graph)
{
    const Ensemble *source = &model->bases[BASIS_SOURCE];
    GgnnInput input = forecast_input(arena, arena, model, BASIS_SOURCE,
                                     &(Subject){graph, graph->nodes.items[0].line});
    return ggnn_predict(arena, &source->shape, source->weights, &input).attention;
}

static Belief read_belief(Arena *arena, const Readout *readout, ReadoutShape shape,
                          const GgnnInput *input, Level level)
{
    const float *outputs = readout->outputs + level * readout_head_size(shape);
    const float *places = readout->places + level * input->node_count * SHARE_COUNT;
    Belief belief = {.cost = outputs[readout_flag_at(shape)], .line_count = input->groups.count};
    memcpy(belief.shares, outputs, sizeof belief.shares);
    memcpy(belief.bins, outputs + readout_bins_at(shape, 0), sizeof belief.bins);
    belief.lines = arena_alloc(arena, belief.line_count, sizeof *belief.lines);
    for (size_t node = 0; node < input->node_count; node++)
        add_scaled(belief.lines[input->groups.of_node[node]], places + node * SHARE_COUNT, 1,
                   SHARE_COUNT);
    return belief;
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

const Opinion *forecast_opinions(Arena *arena, const Ensemble *ensemble, Precision precision,
                                 const GgnnInput *inputs, size_t count)
{
    Opinion *opinions = ARENA_NEW(arena, Opinion, count);
    const GraphBatch *batch = precision == PRECISION_PACKED && count > 0
                                  ? packed_batch(arena, inputs, count, ensemble->shape.relations)
                                  : NULL;
    for (int member = 0; member < ensemble->members; member++) {
        const Readout *readouts = batch ? packed_predict(arena, ensemble->packed[member], batch)
                                        : predict_in_full(arena, ensemble, member, inputs, count);
        for (size_t i = 0; i < count; i++) {
            for (Level level = 0; level < LEVEL_COUNT; level++) {
                Belief own =
                    read_belief(arena, &readouts[i], ensemble->shape.readout, &inputs[i], level);
                belief_blend(arena, &opinions[i].at[level], &own, 1.0 / (member + 1));
            }
            opinions[i].attention = member == 0 ? readouts[i].attention : opinions[i].attention;
        }
    }
    return opinions;
}

static Basis best_basis(const Model *model, const Subject *subject, Level level)
{
    return subject->sketch && model_knows(model, BASIS_COMPILED, level) ? BASIS_COMPILED
                                                                        : BASIS_SOURCE;
}

/* An opinion for each subject that has the basis, in their order. */
static const Opinion *consult(Arena *arena, const Model *model, Basis basis,
                              const Subject *subjects, size_t count, Level level)
{
    GgnnInput *inputs = ARENA_NEW(arena, GgnnInput, count);
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (basis == BASIS_SOURCE || best_basis(model, &subjects[i], level) == basis)
            inputs[used++] = forecast_input(arena, arena, model, basis, &subjects[i]);
    return forecast_opinions(arena, &model->bases[basis], PRECISION_PACKED, inputs, used);
}

/* Lists the lines that lose the most slots. */
static void list_lines(Arena *arena, Arena *scratch, const Belief *belief, int first,
                       FunctionResult *result)
{
    double *weights = ARENA_NEW(scratch, double, belief->line_count), total = 0;
    for (size_t i = 0; i < belief->line_count; i++)
        total += weights[i] = belief_lost(belief, i);
    while (result->lines.count < LINES_LISTED) {
        size_t heaviest = 0;
        for (size_t i = 1; i < belief->line_count; i++)
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        if (!(weights[heaviest] / total >= least_line))
            break;
        LIST_PUSH(arena, &result->lines,
                  (LineResult){first + (int)heaviest, weights[heaviest] / total});
        weights[heaviest] = 0;
    }
}

void forecast_functions(Arena *arena, Arena *scratch, const Model *model, const Subject *subjects,
                        size_t count, Level level, Regime regime, FunctionResult *results)
{
    const Opinion *source = consult(scratch, model, BASIS_SOURCE, subjects, count, level);
    const Opinion *compiled = consult(scratch, model, BASIS_COMPILED, subjects, count, level);
    for (size_t i = 0; i < count; i++) {
        FunctionResult *result = &results[i];
        result->origin = ORIGIN_PREDICTED;
        result->basis = best_basis(model, &subjects[i], level);
        Belief belief = source[i].at[level];
        if (result->basis == BASIS_COMPILED)
            belief_blend(scratch, &belief, &compiled++->at[level], 1 - model->source_part);
        const Calibration *calibration = &model->bases[result->basis].levels[level];
        result->shares = belief_shares(&belief);
        result->error = fmin(calibration->error_scale * belief_error(&belief), 1);
        result->outlook = belief_outlook(&belief, calibration, regime);
        list_lines(arena, scratch, &belief, subjects[i].line, result);
    }
}

void forecast_function(Arena *arena, Arena *scratch, const Model *model, const Subject *subject,
                       Level level, Regime regime, FunctionResult *result)
{
    forecast_functions(arena, scratch, model, subject, 1, level, regime, result);
}
