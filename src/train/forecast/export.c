#include "train/forecast/export.h"

#include "base/files/file.h"
#include "records/json.h"

#include <inttypes.h>
#include <math.h>

enum { FORMAT_VERSION = 1 };

static json_t *header(Arena *scratch, const Model *model)
{
    json_t *names = json_array();
    for (size_t i = 0; i < GRAPH_FEATURES; i++)
        json_array_append_new(names, json_string(line_graph_feature_name(scratch, i)));
    return json_pack("{ss si sI so}", "format", "perfcast-answers", "format_version",
                     FORMAT_VERSION, "vocabulary_size",
                     (json_int_t)vocabulary_size(model->vocabulary), "features", names);
}

static json_t *level_to_json(Arena *scratch, const Model *model, const RawPrediction *raw,
                             Level level)
{
    const Example *example = raw->example;
    if (!raw_prediction_is_scored(raw, level))
        return NULL;
    Basis basis = raw_prediction_basis(raw, level);
    Prediction prediction = raw_prediction_blend(scratch, raw, basis, level, model->source_part);
    Shares shares = prediction_shares(&prediction),
           source =
               example->graph ? prediction_shares(&raw->predictions[BASIS_SOURCE][level]) : shares;
    Confidence confidence =
        prediction_confidence(&prediction, &model->bases[basis].levels[level], WORKLOAD_CLASS_ANY);
    json_t *features = example->line_graphs[level] ? json_array() : json_null();
    for (size_t i = 0; example->line_graphs[level] && i < GRAPH_FEATURES; i++) {
        double value = example->line_graphs[level]->context[i];
        json_array_append_new(features, isfinite(value) ? json_fraction(value) : json_null());
    }
    return json_pack("{so ss so so so so so}", "label", json_shares(&example->shares[level]),
                     "basis", basis_name(basis), "forecast", json_shares(&shares), "from_source",
                     json_shares(&source), "leaning", json_stall(confidence.leaning), "chance",
                     json_fraction(confidence.chance), "features", features);
}

static json_t *function_to_json(Arena *scratch, const Model *model, const RawPrediction *raw)
{
    const Example *example = raw->example;
    json_t *tokens = json_array(), *sub_tokens = json_array();
    for (size_t i = 0; example->graph && i < example->graph->nodes.count; i++) {
        const char *token = example->graph->nodes.items[i].token;
        uint32_t ids[MOST_SUB_TOKENS];
        size_t count = token ? vocabulary_encode(model->vocabulary, token, ids, COUNT_OF(ids)) : 0;
        for (size_t j = 0; j < count; j++)
            json_array_append_new(sub_tokens, json_integer(ids[j]));
        if (token)
            json_array_append_new(tokens, json_text(token));
    }
    return json_pack("{so so so so so* so* so so}", "program", json_text(example->recipe->name),
                     "file", json_text(example->file), "function", json_text(example->name), "hash",
                     json_sprintf("%016" PRIx64, example->hash), "O0",
                     level_to_json(scratch, model, raw, LEVEL_O0), "O2",
                     level_to_json(scratch, model, raw, LEVEL_O2), "tokens", tokens, "sub_tokens",
                     sub_tokens);
}

bool export_predictions(const char *path, const Model *model, const RawPredictions *raw_predictions,
                        Error *error)
{
    Arena scratch = {0};
    Buffer out = {0};
    json_put_line(&out, header(&scratch, model));
    for (size_t i = 0; i < raw_predictions->count; i++) {
        arena_reset(&scratch);
        if (!example_is_idle(raw_predictions->items[i].example))
            json_put_line(&out, function_to_json(&scratch, model, &raw_predictions->items[i]));
    }
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    arena_free(&scratch);
    return ok;
}
