#include "features/encode_line_graph.h"

#include <math.h>
#include <string.h>

static const float furthest = 4; /* deviations */

typedef struct {
    double count, sum, squares;
} Moment;

static void observe(Moment *moments, const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isfinite(numbers[i]))
            moments[i] = (Moment){moments[i].count + 1, moments[i].sum + numbers[i],
                                  moments[i].squares + (double)numbers[i] * numbers[i]};
}

static Blind kind_of(size_t number)
{
    if (number < LINE_FEATURES)
        return number < LINE_FEATURES - TALLY_SIZE ? BLIND_MACHINE : BLIND_REPLAY;
    number -= LINE_FEATURES;
    if (number == FACT_REPLAYED_INSTRUCTIONS || number >= CONTEXT_SIZE - 2 * TALLY_SIZE)
        return BLIND_REPLAY;
    return number >= FACT_COUNT && number < FACT_COUNT + MIX_SIZE + COARSE_TRAITS ? BLIND_MACHINE
                                                                                  : BLIND_CONTEXT;
}

void scaling_fit(Scaling *scaling, const Sketch *const *sketches, size_t count, unsigned blind)
{
    Moment moments[NUMBER_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t line = 0; line < sketches[i]->count; line++)
            observe(moments, sketches[i]->features + line * LINE_FEATURES, LINE_FEATURES);
        observe(moments + LINE_FEATURES, sketches[i]->context, CONTEXT_SIZE);
    }
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        double seen = fmax(moments[i].count, 1), mean = moments[i].sum / seen;
        double variance = moments[i].squares / seen - mean * mean;
        scaling->means[i] = (float)mean;
        scaling->scales[i] =
            variance > 1e-6 && !(blind >> kind_of(i) & 1) ? (float)(1 / sqrt(variance)) : 0;
    }
}

GgnnShape encode_sketch_shape(const Architecture *architecture)
{
    GgnnShape shape = encode_common_shape(architecture);
    shape.symbols = encode_firm_symbols();
    shape.relations = 2 * (size_t)SKETCH_EDGE_COUNT;
    shape.features = LINE_FEATURES;
    shape.readout.context = CONTEXT_SIZE;
    return shape;
}

/* What is unknown is taken to be usual. */
static const float *scale(Arena *arena, const float *numbers, size_t rows, size_t columns,
                          const float *means, const float *scales)
{
    float *scaled = ARENA_NEW(arena, float, (rows * columns));
    for (size_t row = 0, at = 0; row < rows; row++)
        for (size_t i = 0; i < columns; i++, at++) {
            float number = (numbers[at] - means[i]) * scales[i];
            scaled[at] = isfinite(number) ? fmaxf(-furthest, fminf(number, furthest)) : 0;
        }
    return scaled;
}

GgnnInput encode_sketch(Arena *arena, Arena *scratch, const Sketch *sketch,
                        const Architecture *architecture, const Scaling *scaling)
{
    bool sees_source = !(architecture->left_out >> BLIND_SOURCE & 1);
    bool sees_machine = !(architecture->left_out >> BLIND_MACHINE & 1);
    Relation *relations = ARENA_NEW(arena, Relation, 2 * (size_t)SKETCH_EDGE_COUNT);
    for (SketchEdge kind = 0; kind < SKETCH_EDGE_COUNT; kind++)
        if (kind < SKETCH_MACHINE_DATA ? sees_source : sees_machine)
            encode_links(arena, scratch, sketch->links[kind].items, sketch->links[kind].count,
                         sketch->count, relations + 2 * (size_t)kind);
    return (GgnnInput){sketch->count,
                       sees_source ? sketch->symbol_starts
                                   : ARENA_NEW(arena, uint32_t, sketch->count + 1),
                       sketch->symbols,
                       relations,
                       {sketch->offsets[sketch->count - 1] + 1, sketch->offsets},
                       scale(arena, sketch->features, sketch->count, LINE_FEATURES, scaling->means,
                             scaling->scales),
                       scale(arena, sketch->context, 1, CONTEXT_SIZE,
                             scaling->means + LINE_FEATURES, scaling->scales + LINE_FEATURES)};
}
