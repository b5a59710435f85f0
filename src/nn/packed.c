/* A step rounds the state to bytes once, for both the messages and the GRU. It then takes a block
 * of nodes at a time: gathers what they receive, rounds that, and updates them in place. So nothing
 * but the state grows with the graph. Rows are padded with zeros to whole panels. */
#include "nn/packed.h"

#include "nn/ggnn_weights.h"
#include "nn/kernels.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 256, CACHE_LINE = 64 };

typedef struct {
    ByteMatrix *messages; /* [relations] */
    ByteGru gru;
} PackedLayer;

struct PackedGgnn {
    GgnnShape shape;
    GgnnWeights weights;
    size_t width; /* padded */
    PackedLayer layers[GGNN_MAX_LAYERS];
};

static void *alloc_aligned(Arena *arena, size_t count, size_t size)
{
    char *memory = arena_alloc(arena, count + CACHE_LINE / size, size);
    return memory + -(uintptr_t)memory % CACHE_LINE;
}

/* ---- Packing ---- */

/* `values` is [size,size], with its rows `stride` apart. */
VECTORIZED static ByteMatrix pack_matrix(Arena *arena, const float *values, size_t stride,
                                         size_t size, size_t width)
{
    const float rounder = 0x1.8p23F;
    int8_t *bytes = alloc_aligned(arena, width * width, sizeof *bytes);
    float *scales = alloc_aligned(arena, width, sizeof *scales);
    int32_t *sums = alloc_aligned(arena, width, sizeof *sums);
    for (size_t row = 0; row < size; row++)
        for (size_t i = 0; i < size; i++) {
            float magnitude = fabsf(values[row * stride + i]);
            scales[i] = magnitude > scales[i] ? magnitude : scales[i];
        }
    for (size_t i = 0; i < size; i++)
        scales[i] = fmaxf(scales[i], LEAST_PEAK) / LARGEST_BYTE;
    for (size_t row = 0; row < size; row++) {
        int8_t own[GGNN_MAX_WIDTH];
        for (size_t i = 0; i < size; i++) {
            int32_t whole = (int32_t)(values[row * stride + i] / scales[i] + rounder - rounder);
            own[i] = (int8_t)whole;
            sums[i] += whole;
        }
        for (size_t i = 0; i < size; i++)
            bytes[byte_matrix_at(width, row, i)] = own[i];
    }
    return (ByteMatrix){bytes, scales, sums};
}

static const float *pad(Arena *arena, const float *values, size_t size, size_t width)
{
    return memcpy(alloc_aligned(arena, width, sizeof *values), values, size * sizeof *values);
}

static PackedLayer pack_layer(Arena *arena, const LayerWeights *layer, const GgnnShape *shape,
                              size_t width)
{
    size_t size = shape->readout.width, wide = GATE_COUNT * size;
    PackedLayer packed = {ARENA_NEW(arena, ByteMatrix, shape->relations)};
    for (size_t r = 0; r < shape->relations; r++)
        packed.messages[r] =
            pack_matrix(arena, layer->messages + r * size * size, size, size, width);
    for (size_t gate = 0, at = 0; gate < GATE_COUNT; gate++, at += size) {
        packed.gru.input[gate] = pack_matrix(arena, layer->gru.input + at, wide, size, width);
        packed.gru.hidden[gate] = pack_matrix(arena, layer->gru.hidden + at, wide, size, width);
        packed.gru.input_bias[gate] = pad(arena, layer->gru.input_bias + at, size, width);
        packed.gru.hidden_bias[gate] = pad(arena, layer->gru.hidden_bias + at, size, width);
    }
    return packed;
}

const PackedGgnn *packed_make(Arena *arena, const GgnnShape *shape, const float *weights)
{
    PackedGgnn *network = ARENA_NEW(arena, PackedGgnn, 1);
    *network = (PackedGgnn){*shape, ggnn_weights(shape, weights),
                            (shape->readout.width + PANEL - 1) / PANEL * PANEL};
    for (size_t i = 0; i < shape->layers; i++)
        network->layers[i] = pack_layer(arena, &network->weights.layers[i], shape, network->width);
    return network;
}

/* ---- Batches ---- */

/* One relation's links, from a node of the batch to a node of a block. */
typedef struct {
    Link *links;
    size_t *starts; /* [blocks + 1] */
} Traffic;

struct GraphBatch {
    const GgnnInput *inputs;
    size_t count, nodes, blocks;
    Traffic *traffic; /* [relations] */
};

static Traffic list_traffic(Arena *arena, const GraphBatch *batch, size_t which)
{
    const GgnnInput *end = batch->inputs + batch->count;
    size_t count = 0;
    for (const GgnnInput *input = batch->inputs; input < end; input++) {
        const Relation *relation = &input->relations[which];
        count += relation->row_count ? relation->starts[relation->row_count] : 0;
    }
    Traffic traffic = {ARENA_NEW(arena, Link, count), ARENA_NEW(arena, size_t, batch->blocks + 1)};
    Link *next = traffic.links;
    uint32_t first = 0;
    for (const GgnnInput *input = batch->inputs; input < end; first += input++->node_count) {
        const Relation *relation = &input->relations[which];
        for (size_t row = 0; row < relation->row_count; row++) {
            uint32_t to = first + relation->receivers[row];
            for (uint32_t i = relation->starts[row]; i < relation->starts[row + 1]; i++)
                *next++ = (Link){first + relation->senders[i], to % BLOCK};
            traffic.starts[to / BLOCK + 1] = (size_t)(next - traffic.links);
        }
    }
    for (size_t block = 1; block <= batch->blocks; block++)
        if (traffic.starts[block] == 0)
            traffic.starts[block] = traffic.starts[block - 1];
    return traffic;
}

const GraphBatch *packed_batch(Arena *arena, const GgnnInput *inputs, size_t count,
                               size_t relations)
{
    GraphBatch *batch = ARENA_NEW(arena, GraphBatch, 1);
    *batch = (GraphBatch){inputs, count, .traffic = ARENA_NEW(arena, Traffic, relations)};
    for (size_t i = 0; i < count; i++)
        batch->nodes += inputs[i].node_count;
    batch->blocks = (batch->nodes + BLOCK - 1) / BLOCK;
    for (size_t r = 0; r < relations; r++)
        batch->traffic[r] = list_traffic(arena, batch, r);
    return batch;
}

/* ---- The pass ---- */

typedef struct {
    const PackedGgnn *network;
    const GraphBatch *batch;
    float *state, *received; /* [nodes,width], [BLOCK,width] */
    ByteRows state_bytes, received_bytes;
} PackedPass;

static ByteRows new_byte_rows(Arena *arena, size_t rows, size_t width)
{
    return (ByteRows){alloc_aligned(arena, rows * width, 1), ARENA_NEW(arena, float, rows)};
}

/* Moves rows of `size` numbers, in place, to stand `width` apart with zeros between. */
static void spread_rows(float *rows, size_t count, size_t size, size_t width)
{
    for (size_t row = count; size < width && row-- > 0;) {
        memmove(rows + row * width, rows + row * size, size * sizeof *rows);
        memset(rows + row * width + size, 0, (width - size) * sizeof *rows);
    }
}

static void close_up_rows(float *rows, size_t count, size_t size, size_t width)
{
    for (size_t row = 0; size < width && row < count; row++)
        memmove(rows + row * size, rows + row * width, size * sizeof *rows);
}

static void take_step(const PackedPass *pass, const PackedLayer *layer)
{
    const Isa *isa = isa_chosen();
    const GraphBatch *batch = pass->batch;
    size_t width = pass->network->width;
    isa->quantize(pass->state_bytes, pass->state, batch->nodes, width);
    for (size_t block = 0, first = 0; block < batch->blocks; block++, first += BLOCK) {
        size_t rows = batch->nodes - first < BLOCK ? batch->nodes - first : BLOCK;
        memset(pass->received, 0, rows * width * sizeof *pass->received);
        for (size_t r = 0; r < pass->network->shape.relations; r++) {
            const size_t *starts = batch->traffic[r].starts + block;
            isa->send(pass->received, pass->state_bytes, &layer->messages[r],
                      batch->traffic[r].links + starts[0], starts[1] - starts[0], width);
        }
        isa->quantize(pass->received_bytes, pass->received, rows, width);
        isa->update(pass->state + first * width, pass->received_bytes,
                    byte_rows_from(pass->state_bytes, first, width), &layer->gru, rows, width);
    }
}

const Readout *packed_predict(Arena *arena, const PackedGgnn *network, const GraphBatch *batch)
{
    const GgnnShape *shape = &network->shape;
    size_t size = shape->readout.width, width = network->width, nodes = batch->nodes;
    size_t block = nodes < BLOCK ? nodes : BLOCK;
    PackedPass pass = {network,
                       batch,
                       alloc_aligned(arena, nodes * width, sizeof(float)),
                       alloc_aligned(arena, block * width, sizeof(float)),
                       new_byte_rows(arena, nodes, width),
                       new_byte_rows(arena, block, width)};
    for (size_t i = 0, first = 0; i < batch->count; first += batch->inputs[i++].node_count)
        ggnn_embed(arena, pass.state + first * size, shape, &network->weights, &batch->inputs[i]);

    spread_rows(pass.state, nodes, size, width);
    for (size_t i = 0; i < shape->layers * shape->steps; i++)
        take_step(&pass, &network->layers[i / shape->steps]);
    close_up_rows(pass.state, nodes, size, width);

    Readout *readouts = ARENA_NEW(arena, Readout, batch->count);
    for (size_t i = 0, first = 0; i < batch->count; first += batch->inputs[i++].node_count)
        readouts[i] = readout_forward(arena, pass.state + first * size, batch->inputs[i].context,
                                      batch->inputs[i].node_count, &network->weights.readout,
                                      shape->readout, 0, NULL);
    return readouts;
}
