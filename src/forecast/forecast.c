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

const float *forecast_beliefs(Arena *arena, const Ensemble *ensemble, const GgnnInput *input,
                              Belief beliefs[LEVEL_COUNT])
{
    const float *attention = NULL;
    memset(beliefs, 0, LEVEL_COUNT * sizeof *beliefs);
    for (int member = 0; member < ensemble->members; member++) {
        Readout readout =
            ggnn_predict(arena, &ensemble->shape, ensemble_member(ensemble, member), input);
        for (Level level = 0; level < LEVEL_COUNT; level++) {
            Belief own = read_belief(arena, &readout, ensemble->shape.readout, input, level);
            belief_blend(arena, &beliefs[level], &own, 1.0 / (member + 1));
        }
        attention = attention ? attention : readout.attention;
    }
    return attention;
}

static Belief believe(Arena *arena, const Model *model, Basis basis, const Subject *subject,
                      Level level)
{
    Belief beliefs[LEVEL_COUNT];
    GgnnInput input = forecast_input(arena, arena, model, basis, subject);
    forecast_beliefs(arena, &model->bases[basis], &input, beliefs);
    return beliefs[level];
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

void forecast_function(Arena *arena, Arena *scratch, const Model *model, const Subject *subject,
                       Level level, Regime regime, FunctionResult *result)
{
    bool is_compiled = subject->sketch && model_knows(model, BASIS_COMPILED, level);
    Belief belief = believe(scratch, model, BASIS_SOURCE, subject, level);
    if (is_compiled) {
        Belief compiled = believe(scratch, model, BASIS_COMPILED, subject, level);
        belief_blend(scratch, &belief, &compiled, 1 - model->source_part);
    }
    result->origin = ORIGIN_PREDICTED;
    result->basis = is_compiled ? BASIS_COMPILED : BASIS_SOURCE;
    const Calibration *calibration = &model->bases[result->basis].levels[level];
    result->shares = belief_shares(&belief);
    result->error = fmin(calibration->error_scale * belief_error(&belief), 1);
    result->outlook = belief_outlook(&belief, calibration, regime);
    list_lines(arena, scratch, &belief, subject->line, result);
}
