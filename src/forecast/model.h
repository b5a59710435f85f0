/* A trained forecast model, and its file. It lives in an arena and is read-only, so threads may
 * share it. */
#pragma once

#include "features/encode_line_graph.h"
#include "forecast/prediction.h"
#include "nn/packed.h"
#include "records/labels.h"

enum { MOST_MEMBERS = 64 };

/* Networks of one shape, whose answers are averaged. */
typedef struct {
    Architecture architecture;
    GgnnShape shape;
    int members; /* 0 if the model lacks this basis */
    float *weights;
    const PackedGgnn **packed; /* [members], of the weights as they were when it was opened */
    Calibration levels[LEVEL_COUNT];
} Ensemble;

typedef struct {
    Ensemble bases[BASIS_COUNT];
    const Vocabulary *vocabulary; /* of the source basis */
    InputScaling scaling;         /* of the compiled one */
    double source_part;           /* the source networks' say in a compiled forecast */
    const char *cpu;              /* the one that its labels are for */
    Origin learned_from;          /* that of its labels, in a model that was opened */
    bool is_adapted;              /* to one project; likewise */
    const char *record;           /* a JSON object: its data, settings and scores */
} Model;

/* Opens the model at `path`, or the shipped one for NULL. The file is not trusted. */
const Model *model_open(Arena *arena, const char *path, Error *error);
bool model_save(const Model *model, const char *path, Error *error);

/* Whether it was trained and validated so. */
bool model_knows(const Model *model, Basis basis, Level level);
/* Fails if it cannot forecast `level` even from source. */
bool model_check_level(const Model *model, Level level, Error *error);

float *ensemble_member(const Ensemble *ensemble, int member);
/* In floats, of all its members. */
size_t ensemble_size(const Ensemble *ensemble);
