/* The network is so narrow that a node's state is one vector of the CPU, which is several times
 * quicker than a panel. A matrix is a vector for each input. Lanes past the width are never read,
 * so their weights stay zero. */
#include "nn/gcn.h"

#include "nn/kernels.h"

#include <math.h>
#include <string.h>

typedef float Row
    __attribute__((vector_size(GCN_MOST_WIDTH * sizeof(float)), aligned(4), may_alias));

static const char *const gather_names[] = {"sum", "mean", "max"};

const char *gather_name(Gather gather)
{
    return gather_names[gather];
}

bool gather_parse(const char *name, Gather *gather)
{
    for (*gather = 0; *gather < GATHER_COUNT; ++*gather)
        if (strcmp(name, gather_names[*gather]) == 0)
            return true;
    return false;
}

/* ---- Weights ---- */

/* Offsets among the rows of the weights. The readout is one more layer, with no convolution. */
typedef struct {
    int inputs;
    size_t convolution, linear, bias;
} Layer;

static Layer layer_at(const GcnShape *shape, int number)
{
    size_t width = (size_t)shape->width;
    size_t first =
        number == 0 ? 0 : (size_t)shape->inputs + (size_t)number * (2 * width + 1) - width;
    int inputs = number == shape->layers ? 0 : number == 0 ? shape->inputs : shape->width;
    return (Layer){inputs, first, first + (size_t)inputs, first + (size_t)inputs + width};
}

size_t gcn_weight_count(const GcnShape *shape)
{
    return (layer_at(shape, shape->layers).bias + 1) * GCN_MOST_WIDTH;
}

static void draw_matrix(Row *matrix, int inputs, int outputs, Random *random)
{
    for (int i = 0; i < inputs; i++)
        for (int j = 0; j < outputs; j++)
            matrix[i][j] = (float)((2 * random_unit(random) - 1) * sqrt(6.0 / (inputs + outputs)));
}

void gcn_initialize(float *weights, const GcnShape *shape, Random *random)
{
    memset(weights, 0, gcn_weight_count(shape) * sizeof *weights);
    for (int number = 0; number <= shape->layers; number++) {
        Layer layer = layer_at(shape, number);
        draw_matrix((Row *)weights + layer.convolution, layer.inputs, shape->width, random);
        draw_matrix((Row *)weights + layer.linear, shape->width,
                    number == shape->layers ? shape->classes : shape->width, random);
    }
}

/* ---- Products ---- */

/* Rows of `count` inputs, `stride` floats apart. */
typedef struct {
    const float *values;
    size_t rows, stride;
    int count;
} Inputs;

static Inputs inputs_of(const Row *rows, size_t nodes, int count)
{
    return (Inputs){(const float *)rows, nodes, GCN_MOST_WIDTH, count};
}

/* out[N] = in * matrix + bias, where there is one. */
VECTORIZED static void multiply_forward(Row *out, Inputs in, const Row *matrix, const Row *bias)
{
    for (size_t row = 0; row < in.rows; row++) {
        Row sum = bias ? *bias : (Row){0};
        for (int i = 0; i < in.count; i++)
            sum += in.values[row * in.stride + (size_t)i] * matrix[i];
        out[row] = sum;
    }
}

/* dmatrix += and dbias += their shares of dout[N]; din[N] = its share, unless it is NULL. */
VECTORIZED static void multiply_backward(Row *din, Row *dmatrix, Row *dbias, const Row *dout,
                                         Inputs in, const Row *matrix, int outputs)
{
    for (size_t row = 0; row < in.rows; row++) {
        Row gradient = dout[row];
        for (int i = 0; i < in.count; i++)
            dmatrix[i] += in.values[row * in.stride + (size_t)i] * gradient;
        if (dbias)
            *dbias += gradient;
    }
    if (!din)
        return;
    Row transposed[GCN_MOST_WIDTH] = {0};
    for (int i = 0; i < in.count; i++)
        for (int j = 0; j < outputs; j++)
            transposed[j][i] = matrix[i][j];
    multiply_forward(din, inputs_of(dout, in.rows, outputs), transposed, NULL);
}

/* ---- Gathering ---- */

/* The nodes that one result is gathered from: `own`, and then `count` more from `others`, or those
 * that follow it if that is NULL. */
typedef struct {
    size_t own, count;
    const uint32_t *others;
} Group;

static inline size_t member(const Group *group, size_t i)
{
    return group->others ? group->others[i] : group->own + 1 + i;
}

static inline float share_of(const Group *group, Gather gather, float sum_scale)
{
    return gather == GATHER_MEAN ? 1 / (float)(group->count + 1) : sum_scale;
}

static size_t largest(const Row *in, const Group *group, int lane)
{
    size_t best = group->own;
    for (size_t i = 0; i < group->count; i++)
        best = in[member(group, i)][lane] > in[best][lane] ? member(group, i) : best;
    return best;
}

/* *out = what is gathered of in[N]. */
__attribute__((always_inline)) static inline void
gather_forward(Row *out, const Row *in, const Group *group, Gather gather, float sum_scale)
{
    if (gather == GATHER_MAX) {
        for (int lane = 0; lane < GCN_MOST_WIDTH; lane++)
            (*out)[lane] = in[largest(in, group, lane)][lane];
        return;
    }
    Row sum = in[group->own];
    for (size_t i = 0; i < group->count; i++)
        sum += in[member(group, i)];
    *out = sum * share_of(group, gather, sum_scale);
}

/* din[N] += its share of *dout. */
__attribute__((always_inline)) static inline void gather_backward(Row *din, const Row *dout,
                                                                  const Row *in, const Group *group,
                                                                  Gather gather, float sum_scale)
{
    if (gather == GATHER_MAX) {
        for (int lane = 0; lane < GCN_MOST_WIDTH; lane++)
            din[largest(in, group, lane)][lane] += (*dout)[lane];
        return;
    }
    Row part = *dout * share_of(group, gather, sum_scale);
    din[group->own] += part;
    for (size_t i = 0; i < group->count; i++)
        din[member(group, i)] += part;
}

static inline Group neighbourhood(const GcnGraph *graph, size_t node)
{
    return (Group){node, graph->starts[node + 1] - graph->starts[node],
                   graph->senders + graph->starts[node]};
}

VECTORIZED static void neighbours_forward(Row *out, const Row *in, const GcnGraph *graph,
                                          Gather gather)
{
    for (size_t node = 0; node < graph->nodes; node++) {
        Group group = neighbourhood(graph, node);
        gather_forward(&out[node], in, &group, gather, 1);
    }
}

/* din[N] = its share of dout[N]. */
VECTORIZED static void neighbours_backward(Row *din, const Row *dout, const Row *in,
                                           const GcnGraph *graph, Gather gather)
{
    memset(din, 0, graph->nodes * sizeof *din);
    for (size_t node = 0; node < graph->nodes; node++) {
        Group group = neighbourhood(graph, node);
        gather_backward(din, &dout[node], in, &group, gather, 1);
    }
}

/* dstate[N] *= the slope of the tanh that gave state[N]. */
VECTORIZED static void activation_backward(Row *dstate, const Row *state, size_t nodes)
{
    for (size_t node = 0; node < nodes; node++)
        dstate[node] *= 1 - state[node] * state[node];
}

/* ---- The network ---- */

typedef struct {
    Inputs inputs[GCN_MOST_LAYERS];
    Row *sent[GCN_MOST_LAYERS], *gathered[GCN_MOST_LAYERS], *states[GCN_MOST_LAYERS];
    Row pooled, probabilities;
} GcnPass;

static void forward(Arena *scratch, const GcnShape *shape, const Row *weights,
                    const GcnGraph *graph, GcnPass *pass)
{
    size_t nodes = graph->nodes;
    Inputs in = {graph->features, nodes, (size_t)shape->inputs, shape->inputs};
    Row *sent = NULL;
    for (int number = 0; number < shape->layers; number++) {
        Layer layer = layer_at(shape, number);
        pass->inputs[number] = in;
        if (!sent || shape->neighbours == GATHER_MAX) /* only a maximum looks back at it */
            sent = ARENA_NEW(scratch, Row, nodes);
        pass->sent[number] = sent;
        Row *gathered = pass->gathered[number] = ARENA_NEW(scratch, Row, nodes);
        Row *state = pass->states[number] = ARENA_NEW(scratch, Row, nodes);
        multiply_forward(sent, in, weights + layer.convolution, NULL);
        neighbours_forward(gathered, sent, graph, shape->neighbours);
        multiply_forward(state, inputs_of(gathered, nodes, shape->width), weights + layer.linear,
                         weights + layer.bias);
        tanh_forward((float *)state, nodes * GCN_MOST_WIDTH);
        in = inputs_of(state, nodes, shape->width);
    }
    Layer readout = layer_at(shape, shape->layers);
    gather_forward(&pass->pooled, (const Row *)in.values, &(Group){0, nodes - 1}, shape->pooling,
                   graph->sum_scale);
    multiply_forward(&pass->probabilities, inputs_of(&pass->pooled, 1, shape->width),
                     weights + readout.linear, weights + readout.bias);
    softmax_forward((float *)&pass->probabilities, (size_t)shape->classes);
}

static void backward(Arena *scratch, const GcnShape *shape, const Row *weights, Row *gradients,
                     const GcnGraph *graph, const GcnPass *pass, const Row *dlogits)
{
    size_t nodes = graph->nodes;
    Row *dstate = ARENA_NEW(scratch, Row, nodes), *dgathered = ARENA_NEW(scratch, Row, nodes);
    Row *dsent = ARENA_NEW(scratch, Row, nodes), dpooled;
    Layer layer = layer_at(shape, shape->layers);
    multiply_backward(&dpooled, gradients + layer.linear, gradients + layer.bias, dlogits,
                      inputs_of(&pass->pooled, 1, shape->width), weights + layer.linear,
                      shape->classes);
    gather_backward(dstate, &dpooled, pass->states[shape->layers - 1], &(Group){0, nodes - 1},
                    shape->pooling, graph->sum_scale);
    for (int number = shape->layers; number-- > 0;) {
        layer = layer_at(shape, number);
        activation_backward(dstate, pass->states[number], nodes);
        multiply_backward(dgathered, gradients + layer.linear, gradients + layer.bias, dstate,
                          inputs_of(pass->gathered[number], nodes, shape->width),
                          weights + layer.linear, shape->width);
        neighbours_backward(dsent, dgathered, pass->sent[number], graph, shape->neighbours);
        multiply_backward(number > 0 ? dstate : NULL, gradients + layer.convolution, NULL, dsent,
                          pass->inputs[number], weights + layer.convolution, shape->width);
    }
}

void gcn_classify(Arena *scratch, const GcnShape *shape, const float *weights,
                  const GcnGraph *graph, float *probabilities)
{
    GcnPass pass = {0};
    forward(scratch, shape, (const Row *)weights, graph, &pass);
    memcpy(probabilities, &pass.probabilities, (size_t)shape->classes * sizeof *probabilities);
}

float gcn_learn(Arena *scratch, const GcnShape *shape, const float *weights, float *gradients,
                const GcnGraph *graph, int label, float scale)
{
    GcnPass pass = {0};
    forward(scratch, shape, (const Row *)weights, graph, &pass);
    Row dlogits = pass.probabilities;
    dlogits[label] -= 1;
    dlogits *= scale;
    backward(scratch, shape, (const Row *)weights, (Row *)gradients, graph, &pass, &dlogits);
    return -logf(fmaxf(pass.probabilities[label], 1e-30F));
}
