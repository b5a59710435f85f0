/* The graph convolution network against a plain rewrite of it, and against finite differences. */
#include "nn/gcn.h"
#include "support/support.h"

#include <math.h>

enum { NODES = 6, INPUTS = 11, ROW = GCN_MOST_WIDTH };

/* Node 0 has no senders, and node 3 is its own. */
static const uint32_t starts[NODES + 1] = {0, 0, 2, 3, 6, 7, 9};
static const uint32_t senders[] = {0, 4, 1, 1, 2, 3, 3, 0, 4};

static GcnGraph make_graph(Random *random)
{
    float *features = ARENA_NEW(test_arena(), float, (NODES * INPUTS));
    for (int i = 0; i < NODES * INPUTS; i++)
        features[i] = (float)random_unit(random) - 0.5F;
    return (GcnGraph){NODES, features, starts, senders, 0.3F};
}

/* Biases start at zero, where they could hide a mistake, so one step moves them. */
static float *make_weights(const GcnShape *shape, const GcnGraph *graph, Random *random)
{
    size_t count = gcn_weight_count(shape);
    float *weights = ARENA_NEW(test_arena(), float, count);
    float *gradients = ARENA_NEW(test_arena(), float, count);
    gcn_initialize(weights, shape, random);
    gcn_learn(test_arena(), shape, weights, gradients, graph, 0, 1);
    for (size_t i = 0; i < count; i++)
        weights[i] -= 0.1F * gradients[i];
    return weights;
}

static double gather(Gather how, const double *values, size_t count, double sum_scale)
{
    double sum = 0, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        most = fmax(most, values[i]);
    }
    return how == GATHER_MAX ? most : how == GATHER_MEAN ? sum / (double)count : sum * sum_scale;
}

static double product(const double *in, int inputs, const float *matrix, int output)
{
    double sum = 0;
    for (int i = 0; i < inputs; i++)
        sum += in[i] * matrix[i * ROW + output];
    return sum;
}

static const float *plain_layer(const GcnShape *shape, const float *weights, int inputs,
                                double state[NODES][INPUTS])
{
    double gathered[NODES][ROW] = {0};
    for (size_t node = 0; node < NODES; node++)
        for (int j = 0; j < shape->width; j++) {
            double values[NODES + 1] = {product(state[node], inputs, weights, j)};
            size_t count = 1;
            for (uint32_t edge = starts[node]; edge < starts[node + 1]; edge++)
                values[count++] = product(state[senders[edge]], inputs, weights, j);
            gathered[node][j] = gather(shape->neighbours, values, count, 1);
        }
    const float *linear = weights + inputs * ROW, *bias = linear + shape->width * ROW;
    for (size_t node = 0; node < NODES; node++)
        for (int j = 0; j < shape->width; j++)
            state[node][j] = tanh(product(gathered[node], shape->width, linear, j) + bias[j]);
    return bias + ROW;
}

static double plain_loss(const GcnShape *shape, const float *weights, const GcnGraph *graph,
                         int label)
{
    double state[NODES][INPUTS], pooled[ROW] = {0}, total = 0, own = 0;
    for (int i = 0; i < NODES * INPUTS; i++)
        state[i / INPUTS][i % INPUTS] = graph->features[i];
    for (int layer = 0; layer < shape->layers; layer++)
        weights = plain_layer(shape, weights, layer == 0 ? INPUTS : shape->width, state);
    for (int j = 0; j < shape->width; j++) {
        double column[NODES];
        for (int node = 0; node < NODES; node++)
            column[node] = state[node][j];
        pooled[j] = gather(shape->pooling, column, NODES, graph->sum_scale);
    }
    for (int class = 0; class < shape->classes; class ++) {
        double logit =
            product(pooled, shape->width, weights, class) + weights[shape->width * ROW + class];
        total += exp(logit);
        own = class == label ? logit : own;
    }
    return log(total) - own;
}

static void check_shape(GcnShape shape)
{
    Random random = {7};
    GcnGraph graph = make_graph(&random);
    float *weights = make_weights(&shape, &graph, &random), probabilities[ROW];
    size_t count = gcn_weight_count(&shape), moving = 0;
    float *gradients = ARENA_NEW(test_arena(), float, count);
    double loss = plain_loss(&shape, weights, &graph, 1);
    assert_near(gcn_learn(test_arena(), &shape, weights, gradients, &graph, 1, 2), loss, 1e-4);
    gcn_classify(test_arena(), &shape, weights, &graph, probabilities);
    assert_near(probabilities[1], exp(-loss), 1e-4);
    for (size_t i = 0; i < count; i++) {
        float kept = weights[i], above = kept + 1e-5F, below = kept - 1e-5F;
        weights[i] = above;
        double higher = plain_loss(&shape, weights, &graph, 1);
        weights[i] = below;
        double slope = (higher - plain_loss(&shape, weights, &graph, 1)) / (above - below);
        weights[i] = kept;
        assert_near(gradients[i], 2 * slope, 2e-3);
        moving += fabs(slope) > 2e-3;
    }
    assert_true(moving >= (size_t)shape.width * 4);
}

static void test_every_way_of_gathering(void **state)
{
    (void)state;
    for (Gather neighbours = 0; neighbours < GATHER_COUNT; neighbours++)
        for (Gather pooling = 0; pooling < GATHER_COUNT; pooling++)
            check_shape((GcnShape){INPUTS, 3, 5, 4, neighbours, pooling});
}

static void test_the_narrowest_and_the_widest(void **state)
{
    (void)state;
    check_shape((GcnShape){INPUTS, 1, 1, 2, GATHER_SUM, GATHER_SUM});
    check_shape((GcnShape){INPUTS, 10, GCN_MOST_WIDTH, 2, GATHER_MEAN, GATHER_SUM});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_way_of_gathering),
        cmocka_unit_test(test_the_narrowest_and_the_widest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
