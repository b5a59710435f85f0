#include "train/forecast/record.h"

#include "base/hash.h"
#include "base/text.h"
#include "records/json.h"

#include <inttypes.h>

static json_t *record_settings(const TrainSettings *settings)
{
    json_t *object = json_object();
#define X(member, type, name, preset, least, most, help)                                           \
    json_object_set_new(object, name, json_##type(settings->member));
    TRAIN_SETTINGS(X)
#undef X
    json_object_set_new(object, "paper-embedding",
                        json_boolean(settings->source.architecture.paper_embedding));
    json_object_set_new(object, "left_out",
                        json_pack("[ii]", settings->source.architecture.left_out,
                                  settings->compiled.architecture.left_out));
    return object;
}

static json_t *record_side(const Dataset *dataset, Side side)
{
    json_t *programs = json_object(), *functions = json_object();
    uint64_t digest = HASH_START;
    json_int_t own = 0;
    for (size_t i = 0; i < dataset->examples.count; i++) {
        const Example *example = &dataset->examples.items[i];
        if (example->side != side)
            continue;
        json_object_set_new(programs, example->recipe->name, json_text(example->recipe->version));
        digest = hash_bytes(digest, &example->hash, sizeof example->hash);
        digest = hash_bytes(digest, example->shares, sizeof example->shares);
        own += example->recipe->ours;
    }
    for (Level level = 0; level < LEVEL_COUNT; level++)
        json_object_set_new(functions, level_name(level),
                            json_integer((json_int_t)split_count(dataset, side, level)));
    return json_pack("{so sI so so}", "real_functions", functions, "own_functions", own, "digest",
                     json_sprintf("%016" PRIx64, digest), "programs", programs);
}

static json_t *record_data(const Dataset *dataset, Split split)
{
    return json_pack("{ss ss so so}", "split", split_name(split), "label_origin",
                     origin_name(dataset->origin), side_name(SIDE_TRAIN),
                     record_side(dataset, SIDE_TRAIN), side_name(SIDE_VALIDATION),
                     record_side(dataset, SIDE_VALIDATION));
}

/* Its own scores would only lengthen the record. */
static json_t *record_of(const Model *model)
{
    json_t *record = model ? json_loads(model->record, 0, NULL) : NULL;
    json_object_del(record, "scores");
    return record;
}

json_t *record_training(const TrainRequest *request, const Dataset *dataset)
{
    return json_pack("{so sb so so* so* so*}", "settings", record_settings(&request->settings),
                     "pretrained_embeddings", request->embeddings != NULL, "data",
                     record_data(dataset, request->split), "source_from", record_of(request->kept),
                     "facts_from", record_of(request->kept_facts), "teacher",
                     record_of(request->teacher));
}

json_t *record_as_released(const json_t *record)
{
    json_t *copy = json_deep_copy(record), *settings = json_object_get(copy, "settings"), *value;
    const char *name;
    void *next;
    json_object_foreach_safe(settings, next, name, value)
    {
        if (text_matches(name, "alone fact-*"))
            json_object_del(settings, name);
    }
    return copy;
}

bool record_split(const Model *model, Split *split, Error *error)
{
    json_t *record = record_of(model);
    const char *name = json_string_value(json_object_get(json_object_get(record, "data"), "split"));
    bool ok = (name && split_parse(name, split)) ||
              error_set(error, "the model does not record how its data was split");
    json_decref(record);
    return ok;
}

bool record_check_side(const Model *model, const Dataset *dataset, Side side, Error *error)
{
    json_t *record = record_of(model), *data = json_object_get(record, "data");
    bool ok = true;
    for (Side seen = SIDE_TRAIN; seen < side; seen++) {
        const json_t *programs =
            json_object_get(json_object_get(data, side_name(seen)), "programs");
        for (size_t i = 0; ok && i < dataset->examples.count; i++) {
            const Example *example = &dataset->examples.items[i];
            if (example->side == side && json_object_get(programs, example->recipe->name))
                ok = error_set(error, "%s is on the %s side, but the model had it on its %s side",
                               example->recipe->name, side_name(side), side_name(seen));
        }
    }
    json_decref(record);
    return ok;
}

bool record_check_unseen(const Model *model, const Dataset *dataset, Split split, Error *error)
{
    Split own;
    if (!record_split(model, &own, error))
        return false;
    if (own != split)
        return error_set(error,
                         "a model of the %s split cannot be used to train one of the %s split",
                         split_name(own), split_name(split));
    return split == SPLIT_RANDOM || (record_check_side(model, dataset, SIDE_VALIDATION, error) &&
                                     record_check_side(model, dataset, SIDE_TEST, error));
}
