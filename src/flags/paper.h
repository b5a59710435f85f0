/* The paper's way to choose flags: a classifier for each of its eight, which is shown a build
 * without the flag and says whether adding it will make that build faster. */
#pragma once

#include "binary/cfg.h"
#include "flags/space.h"
#include "nn/gcn.h"

/* A whole program as one graph: its blocks, with edges for flow and for calls. Each feature is the
 * logarithm of 1 plus its count. */
GcnGraph paper_graph(Arena *arena, const Cfg *cfg);
/* The same for the executable at `path`. */
bool paper_graph_read(Arena *arena, const char *path, GcnGraph *graph, Error *error);
/* One node that holds the sums of `graph`'s counts, for the rivals that see no edges. */
GcnGraph paper_flatten(Arena *arena, const GcnGraph *graph);

/* What a classifier learns before its weights. */
typedef struct {
    float means[FEATURE_COUNT], scales[FEATURE_COUNT];
    float sum_scale;
} Normalizer;

typedef struct {
    GcnShape shape;
    Normalizer normalizer;
    float *weights;
} Classifier;

GcnGraph normalizer_apply(Arena *arena, const Normalizer *normalizer, const GcnGraph *graph);
void classifier_predict(const Classifier *classifier, const GcnGraph *graph, float *probabilities);

typedef struct {
    Classifier of_flag[PAPER_FLAGS];
    const char *compiler; /* that it learned from */
} PaperModel;

/* `path` is NULL for the shipped model. */
bool paper_model_open(Arena *arena, const char *path, PaperModel *model, Error *error);
bool paper_model_save(const PaperModel *model, const char *path, Error *error);

/* The graph of the program under `*combination`, or NULL with `error` set. Where only some
 * combinations can be had, it changes `*combination` to the one that it gives. */
typedef const GcnGraph *GraphSource(void *context, unsigned *combination, Error *error);

/* Starts with the flags that -O2 has on, adds each other that its classifier favours, and asks
 * again of the new build. Only flags in `allowed` are added. */
bool paper_choose(const PaperModel *model, unsigned allowed, GraphSource *source, void *context,
                  unsigned *combination, Error *error);
