#include "forecast/model.h"

#include "base/files/resource.h"
#include "nn/weight_file.h"
#include "records/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MODEL_KIND "forecast model"
#define SHIPPED_MODEL "forecast.model"

LineGraphNeeds model_needs(const Model *model)
{
    unsigned left_out = model->bases[BASIS_COMPILED].architecture.left_out;
    return (LineGraphNeeds){&model->facts, !(left_out >> INPUT_GROUP_SOURCE & 1),
                            !(left_out >> INPUT_GROUP_REPLAY & 1)};
}

float *ensemble_member(const Ensemble *ensemble, int member)
{
    return ensemble->weights + (size_t)member * ggnn_weight_count(&ensemble->shape);
}

size_t ensemble_size(const Ensemble *ensemble)
{
    return ensemble->members ? (size_t)ensemble->members * ggnn_weight_count(&ensemble->shape) : 0;
}

static size_t scaled_inputs(const Model *model)
{
    return model->bases[BASIS_COMPILED].members ? model->scaling.features + model->scaling.context
                                                : 0;
}

static size_t model_size(const Model *model)
{
    return ensemble_size(&model->bases[BASIS_SOURCE]) +
           ensemble_size(&model->bases[BASIS_COMPILED]) + 2 * scaled_inputs(model) +
           fact_networks_size(&model->facts);
}

typedef struct {
    char hex[17];
} Fingerprint;

static Fingerprint fingerprint_of(uint64_t hash)
{
    Fingerprint fingerprint;
    snprintf(fingerprint.hex, sizeof fingerprint.hex, "%016" PRIx64, hash);
    return fingerprint;
}

static uint64_t basis_fingerprint(const Model *model, Basis basis)
{
    return basis == BASIS_SOURCE ? encode_fingerprint()
                                 : line_graph_fingerprint(model->facts.members > 0);
}

/* ---- Writing ---- */

static json_t *describe_networks(const Architecture *architecture, int members,
                                 uint64_t fingerprint)
{
    if (members == 0)
        return NULL;
    return json_pack("{ss si si si si sb si}", "fingerprint", fingerprint_of(fingerprint).hex,
                     "members", members, "width", architecture->width, "layers",
                     architecture->layers, "steps", architecture->steps, "paper_embedding",
                     architecture->paper_embedding, "left_out", (int)architecture->left_out);
}

static json_t *describe_ensemble(const Model *model, Basis basis)
{
    const Ensemble *ensemble = &model->bases[basis];
    if (ensemble->members == 0)
        return NULL;
    json_t *levels = json_object();
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        const Calibration *own = &ensemble->levels[level];
        if (own->error >= 0)
            json_object_set_new(
                levels, level_name(level),
                json_pack("{sf sf sf sf s[ffff]}", "error", own->error, "error_scale",
                          own->error_scale, "tail", own->tail, "slope", own->slope, "biases",
                          own->biases[SHARE_FRONT_END], own->biases[SHARE_BAD_SPECULATION],
                          own->biases[SHARE_BACK_END], own->biases[SHARE_NONE]));
    }
    json_t *description = describe_networks(&ensemble->architecture, ensemble->members,
                                            basis_fingerprint(model, basis));
    json_object_set_new(description, "levels", levels);
    return description;
}

static json_t *describe(const Model *model)
{
    Buffer vocab = {0}, merges = {0};
    vocabulary_format(model->vocabulary, &vocab, &merges);
    json_t *description =
        json_pack("{ss so so so* so* sf so ss ss}", "kind", MODEL_KIND, "cpu",
                  json_text(model->cpu), "source", describe_ensemble(model, BASIS_SOURCE),
                  "compiled", describe_ensemble(model, BASIS_COMPILED), "facts",
                  describe_networks(&model->facts.architecture, model->facts.members,
                                    fact_graph_fingerprint()),
                  "source_part", model->source_part, "record", json_loads(model->record, 0, NULL),
                  "vocab.json", buffer_text(&vocab), "merges.txt", buffer_text(&merges));
    buffer_free(&vocab);
    buffer_free(&merges);
    return description;
}

bool model_save(const Model *model, const char *path, Error *error)
{
    Buffer values = {0};
    for (Basis basis = 0; basis < BASIS_COUNT && model->bases[basis].members; basis++)
        buffer_append(&values, model->bases[basis].weights,
                      ensemble_size(&model->bases[basis]) * sizeof(float));
    if (model->bases[BASIS_COMPILED].members) {
        buffer_append(&values, model->scaling.means, scaled_inputs(model) * sizeof(float));
        buffer_append(&values, model->scaling.scales, scaled_inputs(model) * sizeof(float));
    }
    if (model->facts.members)
        buffer_append(&values, model->facts.weights,
                      fact_networks_size(&model->facts) * sizeof(float));
    WeightFile file = {describe(model), (void *)values.bytes, model_size(model)};
    bool ok = weight_file_write(path, &file, error);
    json_decref(file.description);
    buffer_free(&values);
    return ok;
}

/* ---- Reading ---- */

static bool read_calibration(json_t *object, Calibration *own)
{
    own->error = -1;
    return !object ||
           (json_unpack(object, "{sF sF sF sF s[FFFF!]}", "error", &own->error, "error_scale",
                        &own->error_scale, "tail", &own->tail, "slope", &own->slope, "biases",
                        &own->biases[SHARE_FRONT_END], &own->biases[SHARE_BAD_SPECULATION],
                        &own->biases[SHARE_BACK_END], &own->biases[SHARE_NONE]) == 0 &&
            own->error_scale >= 0 && own->tail >= 0 && own->tail <= 0.5);
}

static bool within(int value, int most)
{
    return value >= 1 && value <= most;
}

static bool read_networks(json_t *object, uint64_t ours, Architecture *architecture, int *members,
                          Error *error)
{
    const char *fingerprint;
    int paper_embedding, left_out;
    json_error_t why;
    if (json_unpack_ex(object, &why, 0, "{ss si si si si sb si}", "fingerprint", &fingerprint,
                       "members", members, "width", &architecture->width, "layers",
                       &architecture->layers, "steps", &architecture->steps, "paper_embedding",
                       &paper_embedding, "left_out", &left_out) != 0)
        return error_set(error, "damaged model: %s", why.text);
    if (strcmp(fingerprint, fingerprint_of(ours).hex) != 0) {
        error_set(error, "the model's inputs have the fingerprint %s, but this perfcast's have %s",
                  fingerprint, fingerprint_of(ours).hex);
        return error_hint(error, "use the perfcast that trained it, or train it again");
    }
    architecture->paper_embedding = paper_embedding;
    architecture->left_out = (unsigned)left_out;
    if (!within(*members, MOST_MEMBERS) || !within(architecture->width, GGNN_MAX_WIDTH) ||
        !within(architecture->layers, GGNN_MAX_LAYERS) ||
        !within(architecture->steps, GGNN_MAX_STEPS))
        return error_set(error, "damaged model: its width, layers or steps are out of range");
    return true;
}

static bool read_ensemble(json_t *object, Model *model, Basis basis, Error *error)
{
    Ensemble *ensemble = &model->bases[basis];
    const json_t *levels = json_object_get(object, "levels");
    if (!read_networks(object, basis_fingerprint(model, basis), &ensemble->architecture,
                       &ensemble->members, error))
        return false;
    if (!levels)
        return error_set(error, "damaged model: it has no calibration");
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (!read_calibration(json_object_get(levels, level_name(level)), &ensemble->levels[level]))
            return error_set(error, "damaged model: its calibration is out of range");
    return true;
}

static bool place_weights(const WeightFile *file, Model *model, Error *error)
{
    Ensemble *source = &model->bases[BASIS_SOURCE], *compiled = &model->bases[BASIS_COMPILED];
    source->shape = encode_shape(&source->architecture, model->vocabulary);
    model->scaling = input_scaling_shape(model->facts.members > 0);
    compiled->shape = encode_line_graph_shape(&compiled->architecture, &model->scaling);
    model->facts.shape = fact_graph_shape(&model->facts.architecture);
    if (file->count != model_size(model))
        return error_set(error, "damaged model: it has %zu weights, but its shape needs %zu",
                         file->count, model_size(model));
    source->weights = file->values;
    compiled->weights = source->weights + ensemble_size(source);
    model->scaling.means = compiled->weights + ensemble_size(compiled);
    model->scaling.scales = model->scaling.means + scaled_inputs(model);
    model->facts.weights = model->scaling.scales + scaled_inputs(model);
    return true;
}

static void pack_ensemble(Arena *arena, Ensemble *ensemble)
{
    ensemble->packed = ARENA_NEW(arena, const PackedGgnn *, (size_t)ensemble->members);
    for (int member = 0; member < ensemble->members; member++)
        ensemble->packed[member] =
            packed_make(arena, &ensemble->shape, ensemble_member(ensemble, member));
}

static bool read_model(Arena *arena, const WeightFile *file, Model *model, Error *error)
{
    const char *cpu, *vocab, *merges;
    json_t *bases[BASIS_COUNT] = {0}, *record;
    json_error_t why;
    if (json_unpack_ex(file->description, &why, 0, "{ss so s?o sF so ss ss}", "cpu", &cpu, "source",
                       &bases[BASIS_SOURCE], "compiled", &bases[BASIS_COMPILED], "source_part",
                       &model->source_part, "record", &record, "vocab.json", &vocab, "merges.txt",
                       &merges) != 0)
        return error_set(error, "damaged model: %s", why.text);
    if (!(model->source_part >= 0 && model->source_part <= 1))
        return error_set(error, "damaged model: `source_part` is out of range");
    json_t *facts = json_object_get(file->description, "facts");
    if (facts && !read_networks(facts, fact_graph_fingerprint(), &model->facts.architecture,
                                &model->facts.members, error))
        return false;
    for (Basis basis = 0; basis < BASIS_COUNT && bases[basis]; basis++)
        if (!read_ensemble(bases[basis], model, basis, error))
            return false;
    model->vocabulary = vocabulary_parse(arena, vocab, merges, "its vocabulary", error);
    if (!model->vocabulary || !place_weights(file, model, error))
        return false;
    for (Basis basis = 0; basis < BASIS_COUNT; basis++)
        pack_ensemble(arena, &model->bases[basis]);
    const char *origin =
        json_string_value(json_object_get(json_object_get(record, "data"), "label_origin"));
    if (!origin || !origin_parse(origin, &model->learned_from))
        model->learned_from = ORIGIN_SIMULATED;
    model->is_adapted = json_object_get(record, "adapted") != NULL;
    model->cpu = arena_string(arena, cpu);
    model->record = json_string_in(arena, record);
    return true;
}

const Model *model_open(Arena *arena, const char *path, Error *error)
{
    if (!path)
        path = resource_find(arena, SHIPPED_MODEL, error);
    WeightFile file;
    if (!path || !weight_file_read(arena, path, MODEL_KIND, &file, error))
        return NULL;
    Model *model = ARENA_NEW(arena, Model, 1);
    bool ok = read_model(arena, &file, model, error) || error_place(error, path, 0);
    json_decref(file.description);
    return ok ? model : NULL;
}

bool model_knows(const Model *model, Basis basis, Level level)
{
    return model->bases[basis].members > 0 && model->bases[basis].levels[level].error >= 0;
}

bool model_check_level(const Model *model, Level level, Error *error)
{
    return model_knows(model, BASIS_SOURCE, level) ||
           error_set(error, "the model was not trained on labels for -%s", level_name(level));
}
