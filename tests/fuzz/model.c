/* The files of weights. An input that starts with a brace is a description and then bytes, and gets
 * a valid envelope with as many weights as it says. One that starts with the magic word only has
 * its checksum mended. Any other is for the reader of safetensors. */
#include "base/hash.h"
#include "flags/advisor.h"
#include "flags/paper.h"
#include "forecast/forecast.h"
#include "fuzz.h"
#include "nn/safetensors.h"
#include "nn/weight_file.h"
#include "records/json.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "PERFCAST"
enum { MOST_WEIGHTS = 100000 };

static const Graph *graph;

/* ---- Seeds ---- */

static void sow_description(Seeds *seeds, const char *path, const char *kind)
{
    Error error;
    WeightFile file;
    assert_ok(weight_file_read(test_arena(), path, kind, &file, &error), &error);
    json_object_set_new(file.description, "weights", json_integer((json_int_t)file.count));
    seed_text(seeds, arena_format(test_arena(),
                                  "%s123=456\xbd"
                                  "789>",
                                  json_string_in(test_arena(), file.description)));
    json_decref(file.description);
}

void fuzz_small_model(const char *path, bool has_compiled)
{
    Arena *arena = test_arena();
    Model model = {.vocabulary = vocabulary_train(arena, (const char *[]){"sum", "sum"}, 2, 258),
                   .source_part = 0.5,
                   .cpu = "skylake-server",
                   .record = "{\"data\": {\"label_origin\": \"counted\"}, \"adapted\": {}}"};
    Architecture small = {2, 1, 1};
    Calibration usual = {0.1, 1, 0.1, 1};
    model.facts = (FactNetworks){small, fact_graph_shape(&small), has_compiled};
    model.facts.weights = ARENA_NEW(arena, float, fact_networks_size(&model.facts));
    model.scaling = input_scaling_shape(true);
    model.scaling.means = model.scaling.scales =
        ARENA_NEW(arena, float, LINE_FEATURES + GRAPH_FEATURES);
    GgnnShape shapes[] = {encode_shape(&small, model.vocabulary),
                          encode_line_graph_shape(&small, &model.scaling)};
    for (Basis basis = 0; basis <= has_compiled; basis++)
        model.bases[basis] = (Ensemble){small, shapes[basis], 1,
                                        ARENA_NEW(arena, float, ggnn_weight_count(&shapes[basis])),
                                        .levels = {usual, usual}};
    Error error;
    assert_ok(model_save(&model, path, &error), &error);
}

static void sow_tensor(Seeds *seeds, const char *type, int columns)
{
    const char *header = arena_format(
        test_arena(), "{\"a.weight\":{\"dtype\":\"%s\",\"shape\":[2,%d],\"data_offsets\":[0,8]}}",
        type, columns);
    uint64_t size = strlen(header);
    char *bytes = arena_format(test_arena(), "%8s%s123=456=", "", header);
    memcpy(bytes, &size, sizeof size);
    LIST_PUSH(test_arena(), seeds, (Bytes){bytes, sizeof size + size + 8});
}

static void sow(Seeds *seeds)
{
    static const char code[] = "int f(int *v, int sum) {\nwhile (*v)\nsum += *v++;\nreturn sum; }";
    Error error;
    Source *source = source_parse("f.c", code, strlen(code), NULL, &error);
    assert_ok(source && (graph = graph_build(test_arena(), source, 0, &error)), &error);
    source_close(source);
    for (int has_compiled = 0; has_compiled <= 1; has_compiled++) {
        fuzz_small_model(scratch_path("small.model"), has_compiled);
        sow_description(seeds, scratch_path("small.model"), "forecast model");
    }
    sow_description(seeds, PROJECT_ROOT "/models/flags.model", "flags advisor");
    sow_description(seeds, PROJECT_ROOT "/models/paper-flags.model", "paper flags model");
    seed_files(seeds, PROJECT_ROOT "/models/flags.model");
    sow_tensor(seeds, "F32", 1);
    sow_tensor(seeds, "F16", 2);
}

/* ---- Using what was read ---- */

static void check_forecast(Arena *arena, const Model *model, const FunctionGraphs *graphs,
                           Level level)
{
    FunctionResult result = {0};
    forecast_function(arena, arena, model, graphs, level, WORKLOAD_CLASS_ANY, &result);
    double sum = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        sum += result.shares.of[share];
    assert_near(sum, 1, 1e-3);
    assert_near(result.error, 0.5, 0.5);
    assert_near(result.confidence.chance, 0.5, 0.5);
}

static bool use_forecast(Arena *arena, const char *path, Error *error)
{
    const Model *model = model_open(arena, path, error);
    if (!model)
        return false;
    LineGraph line_graph = {1,
                            (uint32_t[]){0},
                            (uint32_t[]){0, 1},
                            (uint32_t[]){0},
                            ARENA_NEW(arena, float, LINE_FEATURES),
                            ARENA_NEW(arena, float, GRAPH_FEATURES)};
    forecast_attention(arena, model, graph);
    if (model_knows(model, BASIS_SOURCE, LEVEL_O2))
        check_forecast(arena, model, &(FunctionGraphs){graph, 1, &line_graph}, LEVEL_O2);
    return true;
}

static bool use_advisor(Arena *arena, const char *path, Error *error)
{
    const Advisor *advisor = advisor_open(arena, path, error);
    if (!advisor)
        return false;
    BuildFeatures comparison = {"-O3", .rest = 0.5F};
    LIST_PUSH(arena, &comparison.loops, (LoopChange){.share = 0.5F, .inputs = {1}});
    advisor_choose(advisor, &comparison, 1);
    advisor_speedup(advisor, &comparison);
    for (unsigned mode = 0; mode < ADVISOR_MODES; mode++) {
        const char *set = advisor_usual_set(advisor, mode, &(Estimate){0});
        REQUIRE(!set || !(flag_set_needs(set) & ~mode), "the model chose %s without leave", set);
    }
    return true;
}

static bool use_paper(Arena *arena, const char *path, Error *error)
{
    PaperModel model;
    if (!paper_model_open(arena, path, &model, error))
        return false;
    GcnGraph block = {1, (float[FEATURE_COUNT]){1}, (uint32_t[]){0, 1}, (uint32_t[]){0}, 1};
    classifier_predict(&model.of_flag[PAPER_FLAGS - 1], &block, (float[GCN_MOST_WIDTH]){0});
    return true;
}

/* ---- The envelope ---- */

static bool use_sealed(Arena *arena, Bytes body, Error *error)
{
    Bytes file = {arena_alloc(arena, body.size + sizeof(Sha256), 1), body.size + SHA256_HEX_LENGTH};
    memcpy(mempcpy(file.bytes, body.bytes, body.size), hash_sha256(body.bytes, body.size).hex,
           SHA256_HEX_LENGTH);
    const char *path = fuzz_file(arena, "input", file);
    if (memmem(body.bytes, body.size, "flags advisor", strlen("flags advisor")))
        return use_advisor(arena, path, error);
    if (memmem(body.bytes, body.size, "paper flags", strlen("paper flags")))
        return use_paper(arena, path, error);
    return use_forecast(arena, path, error);
}

static bool use_wrapped(Arena *arena, Bytes input, uint32_t described, uint64_t count, Error *error)
{
    size_t pattern = input.size - described, size = count * sizeof(float);
    struct {
        char magic[8];
        uint32_t version, described;
        uint64_t count;
    } header = {"", 1, described, count};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    Bytes body = {.size = sizeof header + described + size};
    body.bytes = arena_alloc(arena, body.size, 1);
    char *weights = mempcpy(mempcpy(body.bytes, &header, sizeof header), input.bytes, described);
    for (size_t at = 0; pattern && at < size; at += pattern)
        memcpy(weights + at, input.bytes + described, pattern < size - at ? pattern : size - at);
    return use_sealed(arena, body, error);
}

/* A shape that has changed needs another number of weights, which the error tells. */
static bool use_described(Arena *arena, Bytes input, Error *error)
{
    json_error_t end;
    json_t *description = json_loadb(input.bytes, input.size, JSON_DISABLE_EOF_CHECK, &end);
    uint64_t count = (uint64_t)json_integer_value(json_object_get(description, "weights"));
    json_decref(description);
    if (use_wrapped(arena, input, (uint32_t)end.position, count % MOST_WEIGHTS, error))
        return true;
    const char *need = strstr(error->message, "shape needs ");
    count = need ? strtoull(need + strlen("shape needs "), NULL, 10) : MOST_WEIGHTS;
    return count < MOST_WEIGHTS && use_wrapped(arena, input, (uint32_t)end.position, count, error);
}

static bool run(Arena *arena, Bytes input)
{
    Error error = {0};
    if (*input.bytes == '{')
        return fuzz_outcome(use_described(arena, input, &error), &error);
    if (strncmp(input.bytes, MAGIC, strlen(MAGIC)) == 0) {
        input.size -= input.size >= SHA256_HEX_LENGTH ? SHA256_HEX_LENGTH : 0;
        return fuzz_outcome(use_sealed(arena, input, &error), &error);
    }
    const char *path = fuzz_file(arena, "input", input);
    return fuzz_outcome(safetensors_read(arena, path, "*weight", &(Matrix){0}, &error), &error);
}

const FuzzTarget fuzz_model = {"model", sow, run,
                               "checkpoint|BF16|mean|max|zen3|-O3 -ffast-math|-O3 -march=native|"
                               "imported|#version: 0.2\n|s u\n|\xc4\xa0|\xff\xff\x7f\x7f"};
