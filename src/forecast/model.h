/* A trained forecast model, and its file. It lives in an arena and is read-only, so threads may
 * share it.
 *
 * The file is a weight file of kind "forecast model". Its weights are the source networks', then
 * any compiled-code networks', each in the order of lay_out in nn/ggnn.c, and then their
 * InputScaling, and then any fact networks'. In its description, `source`, `compiled` and `facts`
 * (the last two may be absent) each have their `members`, their shape, a calibration for each of
 * any `levels`, and a `fingerprint` of their inputs and outputs; a model with another fingerprint
 * is refused. `cpu`, `source_part` and `record` are as in Model, and `vocab.json` and `merges.txt`
 * hold the vocabulary. */
#pragma once

#include "features/encode_line_graph.h"
#include "forecast/prediction.h"
#include "nn/packed.h"
#include "records/labels.h"

enum { MOST_MEMBERS = 64 };

/* Networks of one shape, whose outputs are averaged. */
typedef struct {
    Architecture architecture;
    GgnnShape shape;
    int members; /* 0 if the model lacks this basis */
    float *weights;
    const PackedGgnn **packed; /* [members], quantized when the model was opened */
    Calibration levels[LEVEL_COUNT];
} Ensemble;

typedef struct {
    Ensemble bases[BASIS_COUNT];
    const Vocabulary *vocabulary; /* of the source basis */
    InputScaling scaling;         /* of the compiled basis */
    FactNetworks facts;           /* whose predictions the compiled basis reads */
    double source_part;           /* the source networks' weight in a compiled forecast */
    const char *cpu;              /* the CPU that its labels are for */
    Origin learned_from;          /* the origin of its labels; set by model_open */
    bool is_adapted;              /* fine-tuned to one project; set by model_open */
    const char *record;           /* a JSON object: its data, settings and scores */
} Model;

/* Opens the model at `path`, or the shipped one for NULL. The file is not trusted. */
const Model *model_open(Arena *arena, const char *path, Error *error);
bool model_save(const Model *model, const char *path, Error *error);

/* Whether it was trained and validated on that basis at that level. */
bool model_knows(const Model *model, Basis basis, Level level);
/* Fails if it cannot forecast `level` even from source. */
bool model_check_level(const Model *model, Level level, Error *error);

LineGraphNeeds model_needs(const Model *model);

float *ensemble_member(const Ensemble *ensemble, int member);
/* The number of weights of all its members. */
size_t ensemble_size(const Ensemble *ensemble);
