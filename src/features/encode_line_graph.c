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

InputScaling input_scaling_shape(bool has_facts)
{
    return has_facts ? (InputScaling){LINE_FEATURES, GRAPH_FEATURES}
                     : (InputScaling){FACTLESS_LINE_FEATURES, CONTEXT_SIZE};
}

static InputGroup group_of_line_feature(size_t index)
{
    return index >= FACTLESS_LINE_FEATURES                          ? INPUT_GROUP_FACTS
           : index >= FACTLESS_LINE_FEATURES - REPLAY_FEATURE_COUNT ? INPUT_GROUP_REPLAY
                                                                    : INPUT_GROUP_MACHINE;
}

static InputGroup group_of_context(size_t index)
{
    if (index >= CONTEXT_SIZE)
        return index < PROGRAM_FEATURES_AT ? INPUT_GROUP_FACTS : INPUT_GROUP_PROGRAM;
    if (index == CONTEXT_REPLAYED_INSTRUCTIONS || index >= CONTEXT_SIZE - 2 * REPLAY_FEATURE_COUNT)
        return INPUT_GROUP_REPLAY;
    return index >= CONTEXT_SCALAR_COUNT &&
                   index < CONTEXT_SCALAR_COUNT + MIX_SIZE + COARSE_PROPERTIES
               ? INPUT_GROUP_MACHINE
               : INPUT_GROUP_CONTEXT;
}

/* The networks learn from linked files, which tell neither a file's own links nor its size. */
static bool is_hidden(const InputScaling *scaling, size_t index, unsigned left_out)
{
    if (index < scaling->features)
        return left_out >> group_of_line_feature(index) & 1;
    index -= scaling->features;
    return left_out >> group_of_context(index) & 1 || index == CONTEXT_FILE_LINKS ||
           index == CONTEXT_PROGRAM_SIZE;
}

InputScaling input_scaling_fit(Arena *arena, bool has_facts, const LineGraph *const *line_graphs,
                               size_t count, unsigned left_out)
{
    InputScaling scaling = input_scaling_shape(has_facts);
    size_t inputs = scaling.features + scaling.context;
    RunningSums sums[LINE_FEATURES + GRAPH_FEATURES] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t line = 0; line < line_graphs[i]->count; line++)
            observe(sums, line_graphs[i]->features + line * LINE_FEATURES, scaling.features);
        observe(sums + scaling.features, line_graphs[i]->context, scaling.context);
    }
    scaling.means = ARENA_NEW(arena, float, inputs);
    scaling.scales = ARENA_NEW(arena, float, inputs);
    for (size_t i = 0; i < inputs; i++) {
        double seen = fmax(sums[i].count, 1), mean = sums[i].sum / seen;
        double variance = sums[i].squares / seen - mean * mean;
        scaling.means[i] = (float)mean;
        scaling.scales[i] =
            variance > 1e-6 && !is_hidden(&scaling, i, left_out) ? (float)(1 / sqrt(variance)) : 0;
    }
    return scaling;
}

GgnnShape encode_line_graph_shape(const Architecture *architecture, const InputScaling *scaling)
{
    GgnnShape shape = encode_common_shape(architecture);
    shape.symbols = encode_structural_symbols();
    shape.relations = 2 * (size_t)LINE_EDGE_COUNT;
    shape.features = scaling->features;
    shape.readout.context = scaling->context;
    return shape;
}

/* The first `columns` of each row. An unknown value is replaced by the mean. */
static const float *scale(Arena *arena, const float *numbers, size_t rows, size_t columns,
                          const float *means, const float *scales)
{
    float *scaled = ARENA_NEW(arena, float, (rows * columns));
    for (size_t row = 0, at = 0; row < rows; row++)
        for (size_t i = 0; i < columns; i++, at++) {
            float number = (numbers[row * LINE_FEATURES + i] - means[i]) * scales[i];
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
    return (GgnnInput){
        line_graph->count,
        sees_source ? line_graph->symbol_starts : ARENA_NEW(arena, uint32_t, line_graph->count + 1),
        line_graph->symbols,
        relations,
        {line_graph->offsets[line_graph->count - 1] + 1, line_graph->offsets},
        scale(arena, line_graph->features, line_graph->count, scaling->features, scaling->means,
              scaling->scales),
        scale(arena, line_graph->context, 1, scaling->context, scaling->means + scaling->features,
              scaling->scales + scaling->features)};
}
