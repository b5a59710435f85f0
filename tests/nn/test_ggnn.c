/* The whole network: its gradients against finite differences, and its forward passes against
 * each other. */
#include "nn/packed.h"
#include "support/support.h"

#include <math.h>

static const GgnnShape shape = {
    .symbols = 9,
    .structural_symbols = 4,
    .relations = 3,
    .layers = 2,
    .steps = 2,
    .readout = {5, 2, 4, .bins = 3, .context = 2, .marks = 3, .logistic_marks = 2},
    .features = 3};
enum { GROUPS = 2 };
/* Far from any early output, so that no difference crosses the corner of the L1 loss. */
static const float first_target[] = {1, 0, 0, 0}, second_target[] = {0, 0, 0.99F, 0.01F};

typedef struct {
    GgnnInput input;
    float *weights;
    Target targets[2];
    LossWeights loss_weights;
    GgnnNoise noise;
    MarkTarget *marks;
} Problem;

static float *random_numbers(Random *random, size_t count)
{
    float *numbers = ARENA_NEW(test_arena(), float, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (float)(1.6 * random_unit(random) - 0.8);
    return numbers;
}

static Problem make_problem(size_t nodes, GgnnNoise noise)
{
    Arena *arena = test_arena();
    Random random = {nodes};
    uint32_t *starts = ARENA_NEW(arena, uint32_t, nodes + 1);
    uint32_t *symbols = ARENA_NEW(arena, uint32_t, 2 * nodes);
    for (size_t i = 0; i < 2 * nodes; i++) {
        starts[i / 2 + 1] = i + 1;
        symbols[i] = random_below(&random, shape.symbols);
    }
    Relation *relations = ARENA_NEW(arena, Relation, shape.relations);
    for (size_t r = 0; r < shape.relations; r++) {
        size_t count = r * nodes; /* the first is empty */
        Link *links = ARENA_NEW(arena, Link, count);
        for (size_t i = 0; i < count; i++)
            links[i] = (Link){random_below(&random, nodes), random_below(&random, nodes)};
        relations[r] = relation_build(arena, arena, links, count, nodes);
    }
    static const float bins[] = {1, 0, 0, 0.2F, 0.8F, 0, 0, 0, 1, 0.5F, 0, 0.5F},
                       flag[] = {0.3F, 0.7F}, places[] = {0.5F, 0, 0.1F, 0, 0, 0.4F, 0, 0};
    uint32_t *groups = ARENA_NEW(arena, uint32_t, nodes);
    for (size_t i = 0; i < nodes; i++)
        groups[i] = i % GROUPS;
    Problem problem = {{nodes, starts, symbols, relations, {GROUPS, groups}},
                       random_numbers(&random, ggnn_weight_count(&shape)),
                       {{first_target, bins, flag}, {second_target, .places = places}},
                       {0.1, 0.3, 0.2},
                       noise};
    problem.input.features = random_numbers(&random, nodes * shape.features);
    problem.input.context = random_numbers(&random, shape.readout.context);
    problem.marks = ARENA_NEW(arena, MarkTarget, (nodes * shape.readout.marks));
    for (size_t i = 0; i < nodes * shape.readout.marks; i++)
        problem.marks[i] = (MarkTarget){(float)(i % 6 == 5 ? 3 : random_unit(&random)),
                                        i % 7 ? 0.1F / (float)nodes : 0};
    return problem;
}

static double loss_of(const Problem *problem, float *gradients)
{
    Arena arena = {0};
    if (!gradients)
        gradients = ARENA_NEW(&arena, float, ggnn_weight_count(&shape));
    float loss =
        ggnn_learn(&arena, &shape, problem->weights, gradients, &problem->input,
                   &(Objective){problem->targets, problem->loss_weights, 1, problem->marks},
                   problem->noise, &(Random){5});
    arena_free(&arena);
    return loss;
}

static void check_gradients(Problem problem)
{
    size_t count = ggnn_weight_count(&shape), sizeable = 0;
    float *gradients = ARENA_NEW(test_arena(), float, count);
    loss_of(&problem, gradients);
    const float nudge = 4e-3F;
    for (size_t i = 0; i < count; i++) {
        float weight = problem.weights[i];
        problem.weights[i] = weight + nudge;
        double above = loss_of(&problem, NULL);
        problem.weights[i] = weight - nudge;
        double below = loss_of(&problem, NULL);
        problem.weights[i] = weight;
        double slope = (above - below) / (2 * nudge);
        /* The last bit of a loss is worth 1.2e-4 of slope. */
        assert_near(gradients[i], slope, 2.5e-4 + 0.01 * fabs(slope));
        sizeable += fabs(slope) > 1e-3;
    }
    REQUIRE(sizeable > count / 4, "only %zu of %zu slopes are large enough to check", sizeable,
            count);
}

static void gradients_match_finite_differences(void **state)
{
    (void)state;
    check_gradients(make_problem(6, (GgnnNoise){0}));
}

static void gradients_match_across_tiles(void **state)
{
    (void)state;
    check_gradients(make_problem(170, (GgnnNoise){0}));
}

static void gradients_match_under_dropout_with_a_missing_label(void **state)
{
    (void)state;
    Problem problem = make_problem(7, (GgnnNoise){0.2, 0.5, 0.3});
    problem.targets[0].classes = NULL;
    check_gradients(problem);
}

static void prediction_is_the_training_pass_without_noise(void **state)
{
    (void)state;
    for (size_t nodes = 1; nodes < 300; nodes *= 4) {
        Problem problem = make_problem(nodes, (GgnnNoise){0});
        Readout readout = ggnn_predict(test_arena(), &shape, problem.weights, &problem.input);
        double loss = 0, shares = 0, attention = 0;
        problem.loss_weights = (LossWeights){0};
        for (size_t i = 0; i < nodes * shape.readout.marks; i++) {
            double mark = readout.marks[i], target = problem.marks[i].value;
            double miss = fabs(mark - target), chance = 1 / (1 + exp(-mark));
            loss += problem.marks[i].weight *
                    (i % 3 < 2  ? -target * log(chance) - (1 - target) * log(1 - chance)
                     : miss < 1 ? miss * miss / 2
                                : miss - 0.5);
        }
        for (size_t i = 0; i < 8; i++) {
            float share = readout.outputs[i / 4 * readout_head_size(shape.readout) + i % 4];
            loss += fabsf(share - problem.targets[i / 4].classes[i % 4]);
            shares += share;
        }
        for (size_t node = 0; node < nodes; node++)
            attention += readout.attention[node];
        assert_near(loss, loss_of(&problem, NULL), 1e-5);
        assert_near(shares, 2, 1e-5);
        assert_near(attention, 1, 1e-5);
    }
}

enum { GRAPHS = 7 };

/* Some end on the edge of a block of nodes, and some cross it. */
static void make_inputs(GgnnInput inputs[GRAPHS])
{
    const size_t sizes[GRAPHS] = {1, 255, 9, 600, 2, 17, 256};
    for (size_t i = 0; i < GRAPHS; i++)
        inputs[i] = make_problem(sizes[i], (GgnnNoise){0}).input;
}

static const float *make_weights(const GgnnShape *own)
{
    float *weights = ARENA_NEW(test_arena(), float, ggnn_weight_count(own));
    ggnn_initialize(own, weights, &(Random){own->readout.width});
    return weights;
}

static const Readout *predict_packed(const GgnnShape *own, const float *weights,
                                     const GgnnInput *inputs, size_t count)
{
    Arena *arena = test_arena();
    return packed_predict(arena, packed_make(arena, own, weights),
                          packed_batch(arena, inputs, count, own->relations));
}

static void check_close(const float *found, const float *expected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_near(found[i], expected[i], 0.03 * expected[i]);
}

static void the_packed_network_is_close_to_the_full_one(void **state)
{
    (void)state;
    const size_t widths[] = {1, 7, 17, 32, 33, 64};
    GgnnInput inputs[GRAPHS];
    make_inputs(inputs);
    GgnnShape own = shape;
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
        own.readout.width = widths[w];
        const float *weights = make_weights(&own);
        const Readout *packed = predict_packed(&own, weights, inputs, GRAPHS);
        for (size_t i = 0; i < GRAPHS; i++) {
            Readout full = ggnn_predict(test_arena(), &own, weights, &inputs[i]);
            check_close(packed[i].outputs, full.outputs, 2 * readout_head_size(own.readout));
            check_close(packed[i].places, full.places, 8 * inputs[i].node_count);
            check_close(packed[i].attention, full.attention, inputs[i].node_count);
        }
    }
}

static void a_batch_changes_no_bit_of_an_answer(void **state)
{
    (void)state;
    GgnnInput inputs[GRAPHS];
    make_inputs(inputs);
    const float *weights = make_weights(&shape);
    const Readout *together = predict_packed(&shape, weights, inputs, GRAPHS);
    for (size_t i = 0; i < GRAPHS; i++) {
        const Readout *alone = predict_packed(&shape, weights, &inputs[i], 1);
        assert_memory_equal(together[i].outputs, alone->outputs,
                            2 * readout_head_size(shape.readout) * sizeof(float));
        assert_memory_equal(together[i].places, alone->places,
                            8 * inputs[i].node_count * sizeof(float));
    }
}

/* An argument is a pattern for the names of the tests to run. */
int main(int count, char **words)
{
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(gradients_match_across_tiles),
        cmocka_unit_test(gradients_match_under_dropout_with_a_missing_label),
        cmocka_unit_test(prediction_is_the_training_pass_without_noise),
        cmocka_unit_test(the_packed_network_is_close_to_the_full_one),
        cmocka_unit_test(a_batch_changes_no_bit_of_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
