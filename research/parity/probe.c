/* Runs one of our networks on random graphs, and prints what check.py needs to do the same with
 * PyTorch. Each line is a name and its numbers. */
#include "nn/gcn.h"
#include "nn/ggnn.h"
#include "nn/optimizer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The last is more than two tiles of any kernel. */
static const size_t graph_sizes[] = {1, 9, 301};
/* A limit for each step. AdamW is blind to one that never changes. */
static const double longest_gradients[] = {1, 0.01, 1000, 0.1, 1};
static const double rate = 0.01, decay = 0.1;
static const LossWeights loss_weights = {.bins = 0.1, .flag = 0.5, .places = 0.3};

enum { GRAPHS = COUNT_OF(graph_sizes), HEADS = 2, RELATIONS = 4 };

typedef struct {
    Arena arena;
    Random random;
    const char *scope; /* goes before each name */
    float *weights;
    size_t weight_count;
} Probe;

/* Returns the loss for one graph, and adds its part of the mean gradient. */
typedef float Learn(Probe *probe, const void *problem, size_t graph, float *gradients);

/* ---- Drawing and printing ---- */

static void put_number(const Probe *probe, const char *name, double value)
{
    printf("%s%s %.17g\n", probe->scope, name, value);
}

static const float *put_floats(const Probe *probe, const char *name, const float *values,
                               size_t count)
{
    printf("%s%s", probe->scope, name);
    for (size_t i = 0; i < count; i++)
        printf(" %.9g", values[i]);
    putchar('\n');
    return values;
}

static const uint32_t *put_indices(const Probe *probe, const char *name, const uint32_t *values,
                                   size_t count)
{
    printf("%s%s", probe->scope, name);
    for (size_t i = 0; i < count; i++)
        printf(" %u", values[i]);
    putchar('\n');
    return values;
}

static void enter_graph(Probe *probe, size_t graph)
{
    probe->scope = arena_format(&probe->arena, "graph%zu.", graph);
}

static const float *draw_numbers(Probe *probe, const char *name, size_t count)
{
    float *values = ARENA_NEW(&probe->arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(2 * random_unit(&probe->random) - 1);
    return put_floats(probe, name, values, count);
}

static const float *draw_distributions(Probe *probe, const char *name, size_t rows, size_t size)
{
    float *values = ARENA_NEW(&probe->arena, float, (rows * size));
    for (float *row = values; row < values + rows * size; row += size) {
        float total = 0;
        for (size_t i = 0; i < size; i++)
            total += row[i] = (float)random_unit(&probe->random);
        for (size_t i = 0; i < size; i++)
            row[i] /= total;
    }
    return put_floats(probe, name, values, rows * size);
}

static const uint32_t *draw_indices(Probe *probe, const char *name, size_t count, size_t bound)
{
    uint32_t *values = ARENA_NEW(&probe->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (uint32_t)random_below(&probe->random, bound);
    return put_indices(probe, name, values, count);
}

/* Where each node's list begins. A list has up to three items, and may be empty. */
static const uint32_t *draw_starts(Probe *probe, size_t nodes)
{
    uint32_t *starts = ARENA_NEW(&probe->arena, uint32_t, nodes + 1);
    for (size_t node = 0; node < nodes; node++)
        starts[node + 1] = starts[node] + (uint32_t)random_below(&probe->random, 4);
    return put_indices(probe, "starts", starts, nodes + 1);
}

/* ---- Training ---- */

static void start_weights(Probe *probe, size_t count)
{
    probe->weight_count = count;
    probe->weights = ARENA_NEW(&probe->arena, float, count);
}

static void train(Probe *probe, Learn *learn, const void *problem)
{
    size_t count = probe->weight_count;
    Moments moments = {ARENA_NEW(&probe->arena, float, count),
                       ARENA_NEW(&probe->arena, float, count), count};
    probe->scope = "";
    put_number(probe, "graphs", GRAPHS);
    put_number(probe, "updates", (int)COUNT_OF(longest_gradients));
    put_number(probe, "rate", rate);
    put_number(probe, "decay", decay);
    put_floats(probe, "weights", probe->weights, count);
    for (size_t step = 0; step < COUNT_OF(longest_gradients); step++) {
        float *gradients = ARENA_NEW(&probe->arena, float, count);
        double loss = 0;
        for (size_t graph = 0; graph < GRAPHS; graph++)
            loss += learn(probe, problem, graph, gradients) / GRAPHS;
        probe->scope = arena_format(&probe->arena, "update%zu.", step);
        put_number(probe, "loss", loss);
        if (step == 0)
            put_floats(probe, "gradients", gradients, count);
        put_number(probe, "longest", longest_gradients[step]);
        put_number(probe, "length", clip_gradients(gradients, count, longest_gradients[step]));
        adamw_step(probe->weights, gradients, &moments, step + 1, rate, decay);
    }
    probe->scope = "";
    put_floats(probe, "trained", probe->weights, count);
}

/* ---- The GGNN ---- */

typedef struct {
    GgnnShape shape;
    GgnnInput inputs[GRAPHS];
    Target targets[GRAPHS][HEADS];
} GgnnProblem;

/* The first has no edges. Others may repeat an edge, or lead from a node to itself. */
static const Relation *draw_relations(Probe *probe, size_t nodes)
{
    Arena *arena = &probe->arena;
    Relation *relations = ARENA_NEW(arena, Relation, RELATIONS);
    for (size_t r = 0; r < RELATIONS; r++) {
        size_t count = r * r * nodes / 4;
        const uint32_t *ends =
            draw_indices(probe, arena_format(arena, "links%zu", r), 2 * count, nodes);
        Link *links = ARENA_NEW(arena, Link, count);
        for (size_t i = 0; i < count; i++)
            links[i] = (Link){ends[2 * i], ends[2 * i + 1]};
        relations[r] = relation_build(arena, arena, links, count, nodes);
    }
    return relations;
}

static GgnnInput draw_input(Probe *probe, const GgnnShape *shape, size_t nodes)
{
    GgnnInput input = {nodes, draw_starts(probe, nodes)};
    input.symbols = draw_indices(probe, "symbols", input.symbol_starts[nodes], shape->symbols);
    input.relations = draw_relations(probe, nodes);
    input.features = draw_numbers(probe, "features", nodes * shape->features);
    input.context = draw_numbers(probe, "context", shape->readout.context);
    uint32_t *groups = ARENA_NEW(&probe->arena, uint32_t, nodes);
    input.groups.count = nodes / 3 + 1;
    for (size_t node = 0; node < nodes; node++)
        groups[node] = (uint32_t)(node % input.groups.count);
    input.groups.of_node = put_indices(probe, "groups", groups, nodes);
    return input;
}

/* The second head knows nothing of the first graph, and only the flag of the next. */
static Target draw_target(Probe *probe, ReadoutShape shape, size_t groups, size_t graph,
                          size_t head)
{
    Target target = {0};
    probe->scope = arena_format(&probe->arena, "graph%zu.target%zu.", graph, head);
    if (head == 0 || graph > 0)
        target.flag = draw_distributions(probe, "flag", 1, 2);
    if (head == 0 || graph > 1) {
        target.classes = draw_distributions(probe, "classes", 1, shape.classes);
        target.bins = draw_distributions(probe, "bins", shape.classes, shape.bins);
        target.places = draw_distributions(probe, "places", 1, groups * shape.classes);
    }
    return target;
}

static void put_shape(const Probe *probe, const GgnnShape *shape)
{
    put_number(probe, "symbols", (double)shape->symbols);
    put_number(probe, "relations", (double)shape->relations);
    put_number(probe, "layers", (double)shape->layers);
    put_number(probe, "steps", (double)shape->steps);
    put_number(probe, "features", (double)shape->features);
    put_number(probe, "width", (double)shape->readout.width);
    put_number(probe, "heads", (double)shape->readout.heads);
    put_number(probe, "classes", (double)shape->readout.classes);
    put_number(probe, "bins", (double)shape->readout.bins);
    put_number(probe, "context", (double)shape->readout.context);
    put_number(probe, "emphasis.bins", loss_weights.bins);
    put_number(probe, "emphasis.flag", loss_weights.flag);
    put_number(probe, "emphasis.places", loss_weights.places);
}

static float learn_ggnn(Probe *probe, const void *context, size_t graph, float *gradients)
{
    const GgnnProblem *problem = context;
    return ggnn_learn(&probe->arena, &problem->shape, probe->weights, gradients,
                      &problem->inputs[graph],
                      &(Objective){problem->targets[graph], loss_weights, 1.0F / GRAPHS},
                      (GgnnNoise){0}, &probe->random);
}

static void probe_ggnn(Probe *probe, size_t width, bool has_numbers)
{
    ReadoutShape readout = {width, HEADS, .classes = 4, .bins = 5, .context = has_numbers ? 3 : 0};
    GgnnProblem problem = {{.symbols = 23,
                            .structural_symbols = 11,
                            .relations = RELATIONS,
                            .layers = 2,
                            .steps = 3,
                            .readout = readout,
                            .features = has_numbers ? 5 : 0}};
    put_shape(probe, &problem.shape);
    start_weights(probe, ggnn_weight_count(&problem.shape));
    ggnn_initialize(&problem.shape, probe->weights, &probe->random);
    for (size_t graph = 0; graph < GRAPHS; graph++) {
        size_t nodes = graph_sizes[graph];
        enter_graph(probe, graph);
        GgnnInput *input = &problem.inputs[graph];
        *input = draw_input(probe, &problem.shape, nodes);
        Readout answer = ggnn_predict(&probe->arena, &problem.shape, probe->weights, input);
        put_floats(probe, "outputs", answer.outputs, HEADS * readout_head_size(readout));
        put_floats(probe, "places", answer.places, HEADS * nodes * readout.classes);
        put_floats(probe, "attention", answer.attention, nodes);
        for (size_t head = 0; head < HEADS; head++)
            problem.targets[graph][head] =
                draw_target(probe, readout, input->groups.count, graph, head);
    }
    train(probe, learn_ggnn, &problem);
}

/* ---- The GCN ---- */

typedef struct {
    GcnShape shape;
    GcnGraph graphs[GRAPHS];
    int labels[GRAPHS];
} GcnProblem;

static GcnGraph draw_graph(Probe *probe, const GcnShape *shape, size_t nodes)
{
    GcnGraph graph = {nodes, draw_numbers(probe, "features", nodes * (size_t)shape->inputs),
                      .sum_scale = 0.03F};
    graph.starts = draw_starts(probe, nodes);
    graph.senders = draw_indices(probe, "senders", graph.starts[nodes], nodes);
    put_number(probe, "sum_scale", graph.sum_scale);
    return graph;
}

static float learn_gcn(Probe *probe, const void *context, size_t graph, float *gradients)
{
    const GcnProblem *problem = context;
    return gcn_learn(&probe->arena, &problem->shape, probe->weights, gradients,
                     &problem->graphs[graph], problem->labels[graph], 1.0F / GRAPHS);
}

static void probe_gcn(Probe *probe, int width, Gather neighbours, Gather pooling)
{
    GcnProblem problem = {{.inputs = 11, .layers = 3, width, .classes = 3, neighbours, pooling}};
    put_number(probe, "inputs", problem.shape.inputs);
    put_number(probe, "layers", problem.shape.layers);
    put_number(probe, "width", width);
    put_number(probe, "classes", problem.shape.classes);
    put_number(probe, "lanes", GCN_MOST_WIDTH);
    start_weights(probe, gcn_weight_count(&problem.shape));
    gcn_initialize(probe->weights, &problem.shape, &probe->random);
    for (size_t graph = 0; graph < GRAPHS; graph++) {
        enter_graph(probe, graph);
        problem.graphs[graph] = draw_graph(probe, &problem.shape, graph_sizes[graph]);
        /* With one graph of each class the gradients would cancel, and leave only rounding. */
        problem.labels[graph] = graph == 1 ? 0 : 2;
        put_number(probe, "label", problem.labels[graph]);
        float answer[GCN_MOST_WIDTH];
        gcn_classify(&probe->arena, &problem.shape, probe->weights, &problem.graphs[graph], answer);
        put_floats(probe, "outputs", answer, (size_t)problem.shape.classes);
    }
    train(probe, learn_gcn, &problem);
}

static bool run_case(Probe *probe, int count, char **words)
{
    long width = count > 3 ? strtol(words[2], NULL, 10) : 0;
    if (width < 1 || width > GGNN_MAX_WIDTH)
        return false;
    if (count == 4 && strcmp(words[1], "ggnn") == 0) {
        bool has_numbers = strcmp(words[3], "numbers") == 0;
        if (!has_numbers && strcmp(words[3], "symbols") != 0)
            return false;
        probe_ggnn(probe, (size_t)width, has_numbers);
        return true;
    }
    Gather neighbours, pooling;
    if (count != 5 || strcmp(words[1], "gcn") != 0 || width > GCN_MOST_WIDTH ||
        !gather_parse(words[3], &neighbours) || !gather_parse(words[4], &pooling))
        return false;
    probe_gcn(probe, (int)width, neighbours, pooling);
    return true;
}

int main(int count, char **words)
{
    Probe probe = {.random = {1}, .scope = ""};
    bool ok = run_case(&probe, count, words);
    if (!ok)
        fputs("usage: probe ggnn WIDTH symbols|numbers\n"
              "       probe gcn WIDTH NEIGHBOURS POOLING    each " GATHER_NAMES "\n",
              stderr);
    arena_free(&probe.arena);
    return ok ? 0 : 2;
}
