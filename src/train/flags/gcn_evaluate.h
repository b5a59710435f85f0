/* Training the paper's model of flags, and scoring it as the paper does. */
#pragma once

#include "records/flag_scores.h"
#include "train/flags/gcn_tasks.h"

bool gcn_train(Arena *arena, const FlagDataset *data, const GcnSettings *settings, int threads,
               PaperModel *model, Error *error);

/* What cross-validation keeps on one side. */
typedef enum {
    SPLIT_FAMILIES,
    SPLIT_PROGRAMS, /* each is left out in turn */
    SPLIT_BINARIES, /* so a program's other builds are learned from */
    SPLIT_GRAPHS,   /* one for each combination, so even identical builds are */
    SPLIT_COUNT
} GcnSplitting;

#define GCN_SPLITTING_NAMES "families|programs|binaries|graphs"
bool gcn_splitting_parse(const char *name, GcnSplitting *split);

typedef struct {
    GcnSplitting split;
    int most_folds;
    const char *domain; /* the only one; or NULL */
} GcnProtocol;

/* Scores every task within each domain and pooled, and for SPLIT_FAMILIES also across domains.
 * Where programs stay whole, it scores the speed-ups of the sets that the predictions lead to. */
bool gcn_evaluate(Arena *arena, const FlagDataset *data, const GcnSettings *settings,
                  const GcnProtocol *protocol, int threads, FlagScores *scores, Error *error);
