/* Each layer's forward pass against its equations written plainly, at awkward sizes. */
#include "nn/dropout.h"
#include "nn/gru.h"
#include "nn/kernels.h"
#include "nn/messages.h"
#include "nn/optimizer.h"
#include "support/support.h"

#include <math.h>

static const size_t widths[] = {1, 7, 8, 9, 17};

static float *random_floats(Random *random, size_t count)
{
    float *values = ARENA_NEW(test_arena(), float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * random_unit(random) - 1);
    return values;
}

static double plain_sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double dot_column(const float *row, const float *matrix, size_t length, size_t columns,
                         size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += (double)row[i] * matrix[i * columns + column];
    return sum;
}

static void check_products(Random *random, size_t rows, size_t inputs, size_t outputs)
{
    const float *in = random_floats(random, rows * inputs);
    const float *weights = random_floats(random, inputs * outputs);
    float *out = random_floats(random, rows * outputs), *din = random_floats(random, rows * inputs);
    float *dweights = ARENA_NEW(test_arena(), float, (inputs * outputs));
    linear_forward(out, in, weights, rows, inputs, outputs);
    for (size_t i = 0; i < rows * outputs; i++)
        assert_near(out[i],
                    dot_column(in + i / outputs * inputs, weights, inputs, outputs, i % outputs),
                    1e-4);
    linear_backward(din, dweights, out, in, weights, rows, inputs, outputs, false);
    for (size_t i = 0; i < rows * inputs; i++)
        assert_near(
            din[i],
            dot_column(out + i / inputs * outputs, weights + i % inputs * outputs, outputs, 1, 0),
            1e-3);
    for (size_t i = 0; i < inputs * outputs; i++) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += (double)in[row * inputs + i / outputs] * out[row * outputs + i % outputs];
        assert_near(dweights[i], sum, 1e-3);
    }
}

static void products_match_their_sums(void **state)
{
    (void)state;
    Random random = {4};
    const size_t sizes[] = {0, 1, 7, 36, 193};
    for (size_t rows = 0; rows < COUNT_OF(sizes); rows++)
        for (size_t inputs = 0; inputs < COUNT_OF(sizes); inputs++)
            for (size_t outputs = 0; outputs < COUNT_OF(sizes); outputs++)
                check_products(&random, sizes[rows], sizes[inputs], sizes[outputs]);
}

static void activations_match_libm(void **state)
{
    (void)state;
    enum { COUNT = 20001 };
    static float inputs[COUNT], sigmoids[COUNT], tanhs[COUNT];
    for (int i = 0; i < COUNT; i++)
        inputs[i] = sigmoids[i] = tanhs[i] = sinhf((float)(i - 10000) / 1000);
    sigmoid_forward(sigmoids, COUNT);
    tanh_forward(tanhs, COUNT);
    for (int i = 0; i < COUNT; i++) {
        assert_near(sigmoids[i], plain_sigmoid(inputs[i]), 1e-6);
        assert_near(tanhs[i], tanhf(inputs[i]), 1e-6);
    }
}

static void softmax_survives_large_inputs(void **state)
{
    (void)state;
    float values[] = {1000, 1000 + logf(3), -1000};
    softmax_forward(values, 3);
    assert_near(values[0], 0.25, 1e-4);
    assert_near(values[1], 0.75, 1e-4);
    assert_near(values[2], 0, 0);
}

static void messages_match_a_sum_over_edges(void **state)
{
    (void)state;
    enum { NODES = 300, LINKS = 500 };
    Random random = {1};
    Link links[LINKS];
    for (size_t i = 0; i < LINKS; i++)
        links[i] = (Link){random_below(&random, NODES), random_below(&random, NODES)};
    Relation relation = relation_build(test_arena(), test_arena(), links, LINKS, NODES);
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        size_t width = widths[w];
        const float *nodes = random_floats(&random, NODES * width);
        const float *weights = random_floats(&random, width * width);
        float *out = ARENA_NEW(test_arena(), float, (NODES * width));
        messages_forward(out, nodes, weights, &relation, width,
                         random_floats(&random, messages_scratch_size(width)));
        for (size_t i = 0; i < NODES * width; i++) {
            double sum = 0;
            for (const Link *link = links; link < links + LINKS; link++)
                if (link->to == i / width)
                    sum += dot_column(nodes + link->from * width, weights, width, width, i % width);
            assert_near(out[i], sum, 1e-4);
        }
    }
}

static double plain_gru(const float *in, const float *old, const GruWeights *weights, size_t width,
                        size_t i)
{
    double from_in[3], from_old[3];
    for (size_t part = 0, column = i; part < 3; part++, column += width) {
        from_in[part] =
            dot_column(in, weights->input, width, 3 * width, column) + weights->input_bias[column];
        from_old[part] = dot_column(old, weights->hidden, width, 3 * width, column) +
                         weights->hidden_bias[column];
    }
    double reset = plain_sigmoid(from_in[0] + from_old[0]);
    double update = plain_sigmoid(from_in[1] + from_old[1]);
    return (1 - update) * tanh(from_in[2] + reset * from_old[2]) + update * old[i];
}

static void gru_matches_its_equations(void **state)
{
    (void)state;
    enum { ROWS = 131 };
    Random random = {2};
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        size_t width = widths[w], size = ROWS * width;
        GruWeights weights = {random_floats(&random, 3 * width * width),
                              random_floats(&random, 3 * width * width),
                              random_floats(&random, 3 * width), random_floats(&random, 3 * width)};
        const float *in = random_floats(&random, size), *old = random_floats(&random, size);
        float *next = random_floats(&random, size);
        gru_forward(next, NULL, in, old, &weights, ROWS, width,
                    random_floats(&random, gru_scratch_size(width)));
        for (size_t i = 0; i < size; i++) {
            size_t row = i - i % width;
            assert_near(next[i], plain_gru(in + row, old + row, &weights, width, i % width), 1e-5);
        }
    }
}

static void dropout_keeps_the_mean(void **state)
{
    (void)state;
    enum { COUNT = 40000 };
    static float values[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 1;
    dropout_forward(test_arena(), values, COUNT, 0.3, &(Random){3});
    double zeros = 0, sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        zeros += values[i] == 0;
        sum += values[i];
    }
    assert_near(zeros / COUNT, 0.3, 0.01);
    assert_near(sum / COUNT, 1, 0.02);
}

static void adamw_matches_its_equations(void **state)
{
    (void)state;
    float weight = 0.5F, mean = 0, square = 0;
    double plain = 0.5, m = 0, v = 0;
    for (int step = 1; step <= 20; step++) {
        float gradient = sinf((float)step);
        adamw_step(&weight, &gradient, &(Moments){&mean, &square, 1}, step, 0.01, 0.1);
        m = 0.9 * m + 0.1 * gradient;
        v = 0.999 * v + 0.001 * gradient * gradient;
        plain -= 0.01 * 0.1 * plain;
        plain -= 0.01 * m / (1 - pow(0.9, step)) / (sqrt(v / (1 - pow(0.999, step))) + 1e-8);
        assert_near(weight, plain, 1e-5);
    }
}

static void schedule_rises_then_falls(void **state)
{
    (void)state;
    assert_near(schedule_fraction(1, 1000), 1.0 / 51, 1e-9);
    assert_near(schedule_fraction(51, 1000), 1, 1e-9);
    assert_near(schedule_fraction(526, 1000), 0.5, 1e-9);
    assert_near(schedule_fraction(1000, 1000), 0, 1e-4);
    assert_near(schedule_fraction(1, 1), 1, 0);
}

static void clipping_shortens_only_long_gradients(void **state)
{
    (void)state;
    float gradients[] = {3, 4};
    assert_near(clip_gradients(gradients, 2, 10), 5, 1e-6);
    assert_near(gradients[1], 4, 0);
    clip_gradients(gradients, 2, 1);
    assert_near(gradients[1], 0.8, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_match_their_sums),
        cmocka_unit_test(activations_match_libm),
        cmocka_unit_test(softmax_survives_large_inputs),
        cmocka_unit_test(messages_match_a_sum_over_edges),
        cmocka_unit_test(gru_matches_its_equations),
        cmocka_unit_test(dropout_keeps_the_mean),
        cmocka_unit_test(adamw_matches_its_equations),
        cmocka_unit_test(schedule_rises_then_falls),
        cmocka_unit_test(clipping_shortens_only_long_gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
