/* What the fact networks learn from: the graphs of a corpus's functions, with their fact labels. */
#pragma once

#include "features/fact_networks.h"
#include "train/forecast/corpus_builds.h"

typedef struct {
    const Recipe *recipe;
    Level level;
    uint64_t code; /* a hash of its symbol's key, which copies of it share */
    float weight;  /* in training */
    GgnnInput input;
    Target target;
    /* [nodes,MARK_COUNT], each weighted by how well it is known; NULL if it never ran. */
    MarkTarget *marks;
} FactSample;

typedef LIST(FactSample) FactSamples;

/* The sample of one function, in `arena`. `program_cycles` are those of all the labels. False if it
 * has no code, or too much. */
bool fact_sample_make(Arena *arena, const PlacedInstructions *instructions, uint32_t host,
                      const FactLabels *labels, double program_cycles, FactSample *sample);
/* Those of every function that ran for long, and of some others, in the order of `recipes`. It
 * builds the programs. */
bool fact_samples_read(Arena *arena, const Folders *folders, const RecipeRefs *recipes, int threads,
                       FactSamples *samples, Error *error);
