/* The paper's way to choose flags (see docs/flags.md). Each of its eight flags has a classifier,
 * which sees a build without the flag and predicts whether adding it makes that build faster.
 *
 * The model file has the kind `paper flags model`. The description gives `version`, `compiler`,
 * `layers`, `width`, `neighbours` and `pooling`. The weights are, for each flag, a Normalizer and
 * then those of nn/gcn.h. */
#pragma once

#include "binary/cfg.h"
#include "flags/space.h"
#include "nn/gcn.h"

/* A whole program as one graph: its blocks, with edges for flow and for calls. Each feature is the
 * logarithm of 1 plus its count. */
GcnGraph paper_graph(Arena *arena, const Cfg *cfg);
/* The same for the executable at `path`. */
bool paper_graph_read(Arena *arena, const char *path, GcnGraph *graph, Error *error);
/* One node that holds the sums of `graph`'s counts, for baseline models that see no edges. */
GcnGraph paper_flatten(Arena *arena, const GcnGraph *graph);

/* The scaling of a classifier's inputs, which is fitted before its weights. */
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
    const char *compiler; /* that built its training programs */
} PaperModel;

/* `path` is NULL for the shipped model. */
bool paper_model_open(Arena *arena, const char *path, PaperModel *model, Error *error);
bool paper_model_save(const PaperModel *model, const char *path, Error *error);

/* The graph of the program built with `*combination`, or NULL with `error` set. If only some
 * combinations are available, it changes `*combination` to the one that it returns. */
typedef const GcnGraph *GraphSource(void *context, unsigned *combination, Error *error);

/* Starts with the flags that are on at -O2, adds every other flag that its classifier favours, and
 * repeats on the new build. Only flags in `allowed` are added. */
bool paper_choose(const PaperModel *model, unsigned allowed, GraphSource *source, void *context,
                  unsigned *combination, Error *error);
