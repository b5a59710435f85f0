#include "nn/ggnn.h"

#include "nn/dropout.h"
#include "nn/ggnn_weights.h"
#include "nn/kernels.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* ---- The layout of a block. Model files depend on this order. ---- */

typedef struct {
    float *block; /* NULL to count only */
    size_t used;
    Random *random; /* not NULL to fill each tensor as it is laid out */
} Layout;

/* The next `count` floats, which start uniform within `bound` of 0. */
static float *tensor(Layout *layout, size_t count, double bound)
{
    float *start = layout->block ? layout->block + layout->used : NULL;
    for (size_t i = 0; start && layout->random && i < count; i++)
        start[i] = (float)((2 * random_unit(layout->random) - 1) * bound);
    layout->used += count;
    return start;
}

static GgnnWeights lay_out(const GgnnShape *shape, const float *block, Random *random)
{
    assert(shape->layers <= GGNN_MAX_LAYERS);
    Layout layout = {(float *)block, 0, random};
    size_t width = shape->readout.width, context = shape->readout.context;
    size_t outputs = shape->readout.heads * readout_head_size(shape->readout);
    double bound = 1 / sqrt((double)width);
    GgnnWeights weights = {.embeddings = tensor(&layout, shape->structural_symbols * width, 0.5)};
    /* Small, so that a symbol which training seldom saw adds little noise. */
    tensor(&layout, (shape->symbols - shape->structural_symbols) * width, 0.05);
    weights.from_features = tensor(&layout, shape->features * width, 0.05);
    weights.from_context = tensor(&layout, context * width, 0.02);
    for (LayerWeights *layer = weights.layers; layer < weights.layers + shape->layers; layer++) {
        layer->messages = tensor(&layout, shape->relations * width * width, bound);
        layer->gru.input = tensor(&layout, width * 3 * width, bound);
        layer->gru.hidden = tensor(&layout, width * 3 * width, bound);
        layer->gru.input_bias = tensor(&layout, 3 * width, bound);
        layer->gru.hidden_bias = tensor(&layout, 3 * width, bound);
    }
    weights.readout.gate = tensor(&layout, width, bound);
    weights.readout.hidden = tensor(&layout, width * width, 2 * bound);
    tensor(&layout, context * width, 0.02);
    weights.readout.hidden_bias = tensor(&layout, width, bound);
    weights.readout.output = tensor(&layout, width * outputs, bound);
    weights.readout.output_bias = tensor(&layout, outputs, 0);
    weights.readout.places =
        tensor(&layout, shape->readout.heads * width * shape->readout.classes, bound);
    weights.readout.marks = tensor(&layout, width * shape->readout.marks, bound);
    weights.readout.marks_bias = tensor(&layout, shape->readout.marks, 0);
    weights.count = layout.used;
    return weights;
}

GgnnWeights ggnn_weights(const GgnnShape *shape, const float *block)
{
    return lay_out(shape, block, NULL);
}

size_t ggnn_weight_count(const GgnnShape *shape)
{
    return lay_out(shape, NULL, NULL).count;
}

void ggnn_initialize(const GgnnShape *shape, float *weights, Random *random)
{
    lay_out(shape, weights, random);
}

float *ggnn_mark_biases(const GgnnShape *shape, float *weights)
{
    return lay_out(shape, weights, NULL).readout.marks_bias;
}

/* ---- The passes ---- */

typedef struct {
    Arena *arena;
    const GgnnShape *shape;
    const GgnnInput *input;
    GgnnWeights weights;
    size_t width, size; /* H, and N * H */
    float *scratch;
    double symbol_dropout;
    uint64_t symbol_seed;
    const float *features, *context; /* the input's, after any dropout */
} GgnnPass;

/* What one step read and wrote. */
typedef struct {
    float *state, *received, *memo;
    const float *mask; /* the dropout of `state`, if this step opens a layer */
} GgnnStep;

static GgnnPass start_pass(Arena *arena, const GgnnShape *shape, const float *weights,
                           const GgnnInput *input)
{
    assert(weights && input->node_count > 0);
    size_t width = shape->readout.width;
    size_t for_messages = messages_scratch_size(width), for_gru = gru_scratch_size(width);
    float *scratch = ARENA_NEW(arena, float, for_messages > for_gru ? for_messages : for_gru);
    return (GgnnPass){arena,
                      shape,
                      input,
                      lay_out(shape, weights, NULL),
                      width,
                      input->node_count * width,
                      scratch,
                      .features = input->features,
                      .context = input->context};
}

static bool is_dropped(const GgnnPass *pass, uint32_t symbol)
{
    if (pass->symbol_dropout <= 0 || symbol < pass->shape->structural_symbols)
        return false;
    Random coin = random_stream(pass->symbol_seed, symbol);
    return random_unit(&coin) < pass->symbol_dropout;
}

static const float *drop_numbers(Arena *arena, const float *numbers, size_t count, double rate,
                                 Random *random)
{
    float *kept = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        kept[i] = random_unit(random) < rate ? 0 : numbers[i] / (float)(1 - rate);
    return kept;
}

/* state[N,H] = what the features and the context give. */
VECTORIZED static void numbers_forward(const GgnnPass *pass, float *state)
{
    size_t nodes = pass->input->node_count, width = pass->width;
    float *shared = ARENA_NEW(pass->arena, float, width);
    linear_forward(state, pass->features, pass->weights.from_features, nodes, pass->shape->features,
                   width);
    linear_forward(shared, pass->context, pass->weights.from_context, 1,
                   pass->shape->readout.context, width);
    for (size_t node = 0; node < nodes; node++)
        add_scaled(state + node * width, shared, 1, width);
}

/* dweights += their shares of dstate[N,H]. */
static void numbers_backward(const GgnnPass *pass, const GgnnWeights *dweights, const float *dstate)
{
    size_t nodes = pass->input->node_count, width = pass->width;
    float *dshared = ARENA_NEW(pass->arena, float, width);
    for (size_t node = 0; node < nodes; node++)
        add_scaled(dshared, dstate + node * width, 1, width);
    linear_backward(NULL, dweights->from_features, dstate, pass->features, NULL, nodes,
                    pass->shape->features, width, false);
    linear_backward(NULL, dweights->from_context, dshared, pass->context, NULL, 1,
                    pass->shape->readout.context, width, false);
}

/* state[N,H] += the first state, and must start as zeros. */
VECTORIZED static void embed_forward(const GgnnPass *pass, float *state)
{
    const GgnnInput *input = pass->input;
    if (pass->shape->features > 0)
        numbers_forward(pass, state);
    for (size_t node = 0; node < input->node_count; node++)
        for (uint32_t i = input->symbol_starts[node]; i < input->symbol_starts[node + 1]; i++)
            if (!is_dropped(pass, input->symbols[i]))
                add_scaled(state + node * pass->width,
                           pass->weights.embeddings + input->symbols[i] * pass->width, 1,
                           pass->width);
}

void ggnn_embed(Arena *arena, float *state, const GgnnShape *shape, const GgnnWeights *weights,
                const GgnnInput *input)
{
    embed_forward(&(GgnnPass){arena, shape, input, *weights, shape->readout.width,
                              .features = input->features, .context = input->context},
                  state);
}

/* dweights += their shares of dstate[N,H]. */
VECTORIZED static void embed_backward(const GgnnPass *pass, const GgnnWeights *dweights,
                                      const float *dstate)
{
    const GgnnInput *input = pass->input;
    if (pass->shape->features > 0)
        numbers_backward(pass, dweights, dstate);
    for (size_t node = 0; node < input->node_count; node++)
        for (uint32_t i = input->symbol_starts[node]; i < input->symbol_starts[node + 1]; i++)
            if (!is_dropped(pass, input->symbols[i]))
                add_scaled(dweights->embeddings + input->symbols[i] * pass->width,
                           dstate + node * pass->width, 1, pass->width);
}

/* next[N,H] = the state after `step`, whose `received` must start as zeros. */
static void step_forward(const GgnnPass *pass, const LayerWeights *layer, const GgnnStep *step,
                         float *next)
{
    size_t width = pass->width;
    for (size_t r = 0; r < pass->shape->relations; r++)
        messages_forward(step->received, step->state, layer->messages + r * width * width,
                         &pass->input->relations[r], width, pass->scratch);
    gru_forward(next, step->memo, step->received, step->state, &layer->gru, pass->input->node_count,
                width, pass->scratch);
}

/* Turns dstate[N,H] from the gradient after `step` into that before it. dlayer +=. */
static void step_backward(const GgnnPass *pass, const LayerWeights *layer,
                          const LayerWeights *dlayer, const GgnnStep *step, float *dstate,
                          float *dreceived)
{
    size_t width = pass->width;
    gru_backward(dstate, dreceived, &dlayer->gru, step->memo, step->received, step->state,
                 &layer->gru, pass->input->node_count, width, pass->scratch);
    for (size_t r = 0; r < pass->shape->relations; r++)
        messages_backward(dstate, dlayer->messages + r * width * width, dreceived, step->state,
                          layer->messages + r * width * width, &pass->input->relations[r], width,
                          pass->scratch);
    dropout_backward(dstate, step->mask, pass->size);
}

Readout ggnn_predict(Arena *arena, const GgnnShape *shape, const float *weights,
                     const GgnnInput *input)
{
    GgnnPass pass = start_pass(arena, shape, weights, input);
    GgnnStep step = {ARENA_NEW(arena, float, pass.size), ARENA_NEW(arena, float, pass.size)};
    embed_forward(&pass, step.state);
    for (size_t i = 0; i < shape->layers * shape->steps; i++) {
        memset(step.received, 0, pass.size * sizeof *step.received);
        step_forward(&pass, &pass.weights.layers[i / shape->steps], &step, step.state);
    }
    return readout_forward(arena, step.state, pass.context, input->node_count,
                           &pass.weights.readout, shape->readout, 0, NULL);
}

float ggnn_learn(Arena *arena, const GgnnShape *shape, const float *weights, float *gradients,
                 const GgnnInput *input, const Objective *objective, GgnnNoise noise,
                 Random *random)
{
    GgnnPass pass = start_pass(arena, shape, weights, input);
    pass.symbol_dropout = noise.symbol_dropout;
    pass.symbol_seed = random_next(random);
    size_t count = shape->layers * shape->steps, nodes = input->node_count;
    pass.features =
        drop_numbers(arena, input->features, nodes * shape->features, noise.number_dropout, random);
    pass.context =
        drop_numbers(arena, input->context, shape->readout.context, noise.number_dropout, random);
    GgnnStep *steps = ARENA_NEW(arena, GgnnStep, count);

    float *state = ARENA_NEW(arena, float, pass.size);
    embed_forward(&pass, state);
    for (size_t i = 0; i < count; i++) {
        double dropout = i % shape->steps == 0 ? noise.dropout : 0;
        steps[i] = (GgnnStep){state, ARENA_NEW(arena, float, pass.size),
                              ARENA_NEW(arena, float, (pass.size * GRU_MEMO)),
                              dropout_forward(arena, state, pass.size, dropout, random)};
        state = ARENA_NEW(arena, float, pass.size);
        step_forward(&pass, &pass.weights.layers[i / shape->steps], &steps[i], state);
    }
    Readout readout = readout_forward(arena, state, pass.context, nodes, &pass.weights.readout,
                                      shape->readout, noise.dropout, random);

    Readout dlogits;
    float loss =
        objective_loss(arena, &dlogits, &readout, shape->readout, nodes, input->groups, objective);

    assert(gradients);
    GgnnWeights dweights = lay_out(shape, gradients, NULL);
    float *dstate = ARENA_NEW(arena, float, pass.size);
    float *dreceived = ARENA_NEW(arena, float, pass.size);
    readout_backward(arena, dstate, &dweights.readout, &dlogits, &readout, state, nodes,
                     &pass.weights.readout, shape->readout);
    for (size_t i = count; i-- > 0;)
        step_backward(&pass, &pass.weights.layers[i / shape->steps],
                      &dweights.layers[i / shape->steps], &steps[i], dstate, dreceived);
    embed_backward(&pass, &dweights, dstate);
    return loss;
}
