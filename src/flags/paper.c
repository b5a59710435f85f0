#include "flags/paper.h"

#include "flags/model_file.h"

#include <math.h>
#include <string.h>

#define MODEL_KIND "paper flags model"
#define SHIPPED_MODEL "paper-flags.model"
enum { NORMALIZER_FLOATS = sizeof(Normalizer) / sizeof(float) };

/* ---- Graphs ---- */

typedef struct {
    uint32_t from, to;
} BlockEdge;

typedef LIST(BlockEdge) BlockEdges;

static BlockEdges list_edges(Arena *scratch, const Cfg *cfg, const uint32_t *firsts)
{
    BlockEdges edges = {0};
    for (size_t i = 0; i < cfg->functions.count; i++) {
        const CfgFunction *function = &cfg->functions.items[i];
        for (size_t j = 0; j < function->edges.count; j++) {
            const FlowEdge *edge = &function->edges.items[j];
            LIST_PUSH(scratch, &edges, (BlockEdge){firsts[i] + edge->from, firsts[i] + edge->to});
        }
        for (size_t j = 0; j < function->calls.count; j++) {
            const CallEdge *call = &function->calls.items[j];
            if (call->function != CFG_NONE)
                LIST_PUSH(scratch, &edges,
                          (BlockEdge){firsts[i] + call->block, firsts[call->function]});
        }
    }
    return edges;
}

GcnGraph paper_graph(Arena *arena, const Cfg *cfg)
{
    Arena scratch = {0};
    uint32_t *firsts = ARENA_NEW(&scratch, uint32_t, cfg->functions.count + 1);
    for (size_t i = 0; i < cfg->functions.count; i++)
        firsts[i + 1] = firsts[i] + (uint32_t)cfg->functions.items[i].blocks.count;
    size_t nodes = firsts[cfg->functions.count] > 0 ? firsts[cfg->functions.count] : 1;
    float *features = ARENA_NEW(arena, float, (nodes * FEATURE_COUNT)), *next = features;
    for (size_t i = 0; i < cfg->functions.count; i++)
        for (size_t block = 0; block < cfg->functions.items[i].blocks.count; block++)
            for (int feature = 0; feature < FEATURE_COUNT; feature++)
                *next++ =
                    log1pf((float)cfg->functions.items[i].blocks.items[block].features[feature]);

    BlockEdges edges = list_edges(&scratch, cfg, firsts);
    uint32_t *starts = ARENA_NEW(arena, uint32_t, nodes + 2);
    uint32_t *senders = ARENA_NEW(arena, uint32_t, edges.count);
    for (size_t i = 0; i < edges.count; i++)
        starts[edges.items[i].to + 2]++;
    for (size_t node = 0; node < nodes; node++)
        starts[node + 2] += starts[node + 1];
    for (size_t i = 0; i < edges.count; i++)
        senders[starts[edges.items[i].to + 1]++] = edges.items[i].from;
    arena_free(&scratch);
    return (GcnGraph){nodes, features, starts, senders, 1};
}

bool paper_graph_read(Arena *arena, const char *path, GcnGraph *graph, Error *error)
{
    Arena scratch = {0};
    Bytes file;
    Cfg cfg;
    bool ok = file_read(&scratch, path, LARGEST_EXECUTABLE, &file, error) &&
              cfg_build(&scratch, path, file, &cfg, error);
    if (ok)
        *graph = paper_graph(arena, &cfg);
    arena_free(&scratch);
    return ok;
}

GcnGraph paper_flatten(Arena *arena, const GcnGraph *graph)
{
    float *sums = ARENA_NEW(arena, float, FEATURE_COUNT);
    for (size_t i = 0; i < graph->nodes * FEATURE_COUNT; i++)
        sums[i % FEATURE_COUNT] += expm1f(graph->features[i]);
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        sums[feature] = log1pf(sums[feature]);
    const uint32_t *none = ARENA_NEW(arena, uint32_t, 2);
    return (GcnGraph){1, sums, none, none, 1};
}

GcnGraph normalizer_apply(Arena *arena, const Normalizer *normalizer, const GcnGraph *graph)
{
    float *features = ARENA_NEW(arena, float, (graph->nodes * FEATURE_COUNT));
    for (size_t at = 0; at < graph->nodes * FEATURE_COUNT; at += FEATURE_COUNT)
        for (size_t i = 0; i < FEATURE_COUNT; i++)
            features[at + i] =
                (graph->features[at + i] - normalizer->means[i]) * normalizer->scales[i];
    return (GcnGraph){graph->nodes, features, graph->starts, graph->senders, normalizer->sum_scale};
}

/* ---- Predictions ---- */

void classifier_predict(const Classifier *classifier, const GcnGraph *graph, float *probabilities)
{
    Arena scratch = {0};
    GcnGraph normalized = normalizer_apply(&scratch, &classifier->normalizer, graph);
    gcn_classify(&scratch, &classifier->shape, classifier->weights, &normalized, probabilities);
    arena_free(&scratch);
}

bool paper_choose(const PaperModel *model, unsigned allowed, GraphSource *source, void *context,
                  unsigned *combination, Error *error)
{
    *combination = PAPER_USUAL;
    for (int build = 0; build < MOST_BUILDS; build++) {
        unsigned built = *combination, before = *combination;
        const GcnGraph *graph = source(context, &built, error);
        if (!graph)
            return false;
        for (int flag = 0; flag < PAPER_FLAGS; flag++) {
            float probabilities[GCN_MOST_WIDTH] = {0};
            if ((allowed & ~(before | built)) >> flag & 1)
                classifier_predict(&model->of_flag[flag], graph, probabilities);
            *combination |= (unsigned)(probabilities[1] > 0.5F) << flag;
        }
        if (*combination == before)
            break;
    }
    return true;
}

/* ---- Files ---- */

bool paper_model_save(const PaperModel *model, const char *path, Error *error)
{
    const GcnShape *shape = &model->of_flag[0].shape;
    size_t count = gcn_weight_count(shape), each = NORMALIZER_FLOATS + count;
    Arena scratch = {0};
    WeightFile file = {json_pack("{si si ss ss}", "layers", shape->layers, "width", shape->width,
                                 "neighbours", gather_name(shape->neighbours), "pooling",
                                 gather_name(shape->pooling)),
                       ARENA_NEW(&scratch, float, (PAPER_FLAGS * each)), PAPER_FLAGS * each};
    for (size_t flag = 0; flag < PAPER_FLAGS; flag++) {
        memcpy(file.values + flag * each, &model->of_flag[flag].normalizer, sizeof(Normalizer));
        memcpy(file.values + flag * each + NORMALIZER_FLOATS, model->of_flag[flag].weights,
               count * sizeof(float));
    }
    bool ok = flags_model_write(path, MODEL_KIND, model->compiler, &file, error);
    arena_free(&scratch);
    return ok;
}

static bool read_shape(json_t *description, GcnShape *shape)
{
    const char *neighbours, *pooling;
    *shape = (GcnShape){.inputs = FEATURE_COUNT, .classes = 2};
    return json_unpack(description, "{si si ss ss}", "layers", &shape->layers, "width",
                       &shape->width, "neighbours", &neighbours, "pooling", &pooling) == 0 &&
           gather_parse(neighbours, &shape->neighbours) && gather_parse(pooling, &shape->pooling) &&
           shape->layers >= 1 && shape->layers <= GCN_MOST_LAYERS && shape->width >= 1 &&
           shape->width <= GCN_MOST_WIDTH;
}

bool paper_model_open(Arena *arena, const char *path, PaperModel *model, Error *error)
{
    WeightFile file;
    path = flags_model_read(arena, path, SHIPPED_MODEL, MODEL_KIND, &model->compiler, &file, error);
    if (!path)
        return false;
    GcnShape shape;
    size_t each =
        read_shape(file.description, &shape) ? NORMALIZER_FLOATS + gcn_weight_count(&shape) : 0;
    json_decref(file.description);
    if (each == 0 || file.count != PAPER_FLAGS * each)
        return error_at(error, path, 0, "damaged " MODEL_KIND ": its shape and weights disagree");
    for (size_t flag = 0; flag < PAPER_FLAGS; flag++) {
        Classifier *classifier = &model->of_flag[flag];
        *classifier = (Classifier){shape, .weights = file.values + flag * each + NORMALIZER_FLOATS};
        memcpy(&classifier->normalizer, file.values + flag * each, sizeof(Normalizer));
    }
    return true;
}
