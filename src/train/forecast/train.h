/* Training a forecast model from the corpus's labels. The test side is never looked at. */
#pragma once

#include "records/scores.h"
#include "train/forecast/settings.h"
#include "train/forecast/split.h"

typedef struct {
    Folders folders;
    Split split;
    TrainSettings settings;
    bool source_only;
    const char *vocabulary;  /* a folder with vocab.json and merges.txt; NULL to learn one */
    const char *embeddings;  /* such a folder that also has model.safetensors; or NULL */
    const Model *kept;       /* whose source networks are taken as they are; or NULL */
    const Model *kept_facts; /* likewise its fact networks */
    const Model *teacher;    /* of the source networks; or NULL */
    const char *output; /* the model's path; the checkpoints are beside it until the run ends */
    double seconds;     /* pause at the first validation after this long; 0 for never */
    int threads;
} TrainRequest;

/* Writes the best model that validation saw, and gives its scores there. */
bool train_model(Arena *arena, const TrainRequest *request, Scores *scores, Error *error);
