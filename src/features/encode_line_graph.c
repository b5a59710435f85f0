#include "features/encode_line_graph.h"

#include <math.h>
#include <string.h>

static const float clip_at = 4; /* standard deviations */

typedef struct {
    double count, sum, squares;
} RunningSums;

static void observe(RunningSums *sums, const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isfinite(numbers[i]))
            sums[i] = (RunningSums){sums[i].count + 1, sums[i].sum + numbers[i],
                                    sums[i].squares + (double)numbers[i] * numbers[i]};
}

static InputGroup group_of(size_t number)
{
    if (number < LINE_FEATURES)
        return number < LINE_FEATURES - REPLAY_FEATURE_COUNT ? INPUT_GROUP_MACHINE
                                                             : INPUT_GROUP_REPLAY;
    number -= LINE_FEATURES;
    if (number == CONTEXT_REPLAYED_INSTRUCTIONS ||
        number >= CONTEXT_SIZE - 2 * REPLAY_FEATURE_COUNT)
        return INPUT_GROUP_REPLAY;
    return number >= CONTEXT_SCALAR_COUNT &&
                   number < CONTEXT_SCALAR_COUNT + MIX_SIZE + COARSE_PROPERTIES
               ? INPUT_GROUP_MACHINE
               : INPUT_GROUP_CONTEXT;
}

void input_scaling_fit(InputScaling *scaling, const LineGraph *const *line_graphs, size_t count,
                       unsigned left_out)
{
    RunningSums sums[SCALED_INPUT_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t line = 0; line < line_graphs[i]->count; line++)
            observe(sums, line_graphs[i]->features + line * LINE_FEATURES, LINE_FEATURES);
        observe(sums + LINE_FEATURES, line_graphs[i]->context, CONTEXT_SIZE);
    }
    for (size_t i = 0; i < SCALED_INPUT_COUNT; i++) {
        double seen = fmax(sums[i].count, 1), mean = sums[i].sum / seen;
        double variance = sums[i].squares / seen - mean * mean;
        scaling->means[i] = (float)mean;
        scaling->scales[i] =
            variance > 1e-6 && !(left_out >> group_of(i) & 1) ? (float)(1 / sqrt(variance)) : 0;
    }
}

GgnnShape encode_line_graph_shape(const Architecture *architecture)
{
    GgnnShape shape = encode_common_shape(architecture);
    shape.symbols = encode_structural_symbols();
    shape.relations = 2 * (size_t)LINE_EDGE_COUNT;
    shape.features = LINE_FEATURES;
    shape.readout.context = CONTEXT_SIZE;
    return shape;
}

/* An unknown value is replaced by the mean. */
static const float *scale(Arena *arena, const float *numbers, size_t rows, size_t columns,
                          const float *means, const float *scales)
{
    float *scaled = ARENA_NEW(arena, float, (rows * columns));
    for (size_t row = 0, at = 0; row < rows; row++)
        for (size_t i = 0; i < columns; i++, at++) {
            float number = (numbers[at] - means[i]) * scales[i];
            scaled[at] = isfinite(number) ? fmaxf(-clip_at, fminf(number, clip_at)) : 0;
        }
    return scaled;
}

GgnnInput encode_line_graph(Arena *arena, Arena *scratch, const LineGraph *line_graph,
                            const Architecture *architecture, const InputScaling *scaling)
{
    bool sees_source = !(architecture->left_out >> INPUT_GROUP_SOURCE & 1);
    bool sees_machine = !(architecture->left_out >> INPUT_GROUP_MACHINE & 1);
    Relation *relations = ARENA_NEW(arena, Relation, 2 * (size_t)LINE_EDGE_COUNT);
    for (LineEdgeKind kind = 0; kind < LINE_EDGE_COUNT; kind++)
        if (kind < LINE_EDGE_MACHINE_DATA ? sees_source : sees_machine)
            encode_links(arena, scratch, line_graph->links[kind].items,
                         line_graph->links[kind].count, line_graph->count,
                         relations + 2 * (size_t)kind);
    return (GgnnInput){line_graph->count,
                       sees_source ? line_graph->symbol_starts
                                   : ARENA_NEW(arena, uint32_t, line_graph->count + 1),
                       line_graph->symbols,
                       relations,
                       {line_graph->offsets[line_graph->count - 1] + 1, line_graph->offsets},
                       scale(arena, line_graph->features, line_graph->count, LINE_FEATURES,
                             scaling->means, scaling->scales),
                       scale(arena, line_graph->context, 1, CONTEXT_SIZE,
                             scaling->means + LINE_FEATURES, scaling->scales + LINE_FEATURES)};
}
