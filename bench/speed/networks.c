/* Runs the shipped source network on the functions of some C files, with their reading left out.
 *
 * usage: networks TASK MODEL MACRO FILE...
 *   dump             prints the weights, the graphs and the answers, for research/parity/speed.py
 *   full, packed     prints the seconds that the answers take, a function at a time
 *   epoch1, epoch2   prints the seconds of a training epoch on that many threads
 *
 * Seconds are elapsed, and then CPU.
 * Training starts from the model's weights, and aims at even distributions. */
#include "base/clock.h"
#include "forecast/forecast.h"
#include "records/json.h"
#include "train/forecast/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const float *even(Arena *arena, size_t rows, size_t size)
{
    float *values = ARENA_NEW(arena, float, (rows * size));
    for (size_t i = 0; i < rows * size; i++)
        values[i] = 1 / (float)size;
    return values;
}

/* Only lines that have a node can be aimed at. */
static Target even_target(Arena *arena, const GgnnInput *input)
{
    float *places = ARENA_NEW(arena, float, (input->groups.count * SHARE_COUNT));
    for (size_t i = 0; i < input->node_count * SHARE_COUNT; i++)
        places[input->groups.of_node[i / SHARE_COUNT] * SHARE_COUNT + i % SHARE_COUNT] +=
            1 / (float)(input->node_count * SHARE_COUNT);
    return (Target){even(arena, 1, SHARE_COUNT), even(arena, SHARE_COUNT, BIN_COUNT),
                    even(arena, 1, 2), places};
}

static bool add_file(Arena *arena, const Model *model, const char *path, const char *macro,
                     TrainingSamples *samples, Error *error)
{
    Source *source = source_open(path, &(SourceOptions){{&macro, 1}, .optimizing = true}, error);
    for (size_t i = 0; source && i < source_function_count(source); i++) {
        FunctionGraphs graphs = {graph_build(arena, source, i, error),
                                 source_function(source, i)->line};
        if (!graphs.graph)
            continue;
        GgnnInput input = forecast_input(arena, arena, model, BASIS_SOURCE, &graphs);
        Target target = even_target(arena, &input);
        LIST_PUSH(arena, samples, (TrainingSample){input, {target, target}, 1});
    }
    source_close(source);
    return source != NULL;
}

static json_t *floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(values[i]));
    return array;
}

static json_t *indices(const uint32_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

/* Each relation as a list of senders and one of receivers. */
static json_t *links(const GgnnInput *input, size_t relations)
{
    json_t *all = json_array();
    for (const Relation *own = input->relations; own < input->relations + relations; own++) {
        json_t *receivers = json_array();
        for (size_t row = 0; row < own->row_count; row++)
            for (uint32_t i = own->starts[row]; i < own->starts[row + 1]; i++)
                json_array_append_new(receivers, json_integer(own->receivers[row]));
        json_t *senders = indices(own->senders, json_array_size(receivers));
        json_array_append_new(all, json_pack("[oo]", senders, receivers));
    }
    return all;
}

static void dump(Arena *arena, const Ensemble *ensemble, const TrainingSamples *samples)
{
    const GgnnShape *shape = &ensemble->shape;
    const ReadoutShape *readout = &shape->readout;
    TrainSettings usual = train_defaults();
    Buffer out = {0};
    json_put_line(&out,
                  json_pack("{s{si si si si si si si si si si sf sf sf} sf sf si si so}", "shape",
                            "symbols", (int)shape->symbols, "relations", (int)shape->relations,
                            "layers", (int)shape->layers, "steps", (int)shape->steps, "features", 0,
                            "context", 0, "width", (int)readout->width, "heads",
                            (int)readout->heads, "classes", (int)readout->classes, "bins",
                            (int)readout->bins, "emphasis.bins", usual.loss_weights.bins,
                            "emphasis.flag", usual.loss_weights.flag, "emphasis.places",
                            usual.loss_weights.places, "rate", usual.source.learning_rate, "decay",
                            usual.source.weight_decay, "batch",
                            usual.fit.batch * usual.fit.accumulation, "max_nodes", usual.max_nodes,
                            "weights", floats(ensemble->weights, ggnn_weight_count(shape))));
    for (size_t i = 0; i < samples->count; i++) {
        const GgnnInput *input = &samples->items[i].input;
        size_t nodes = input->node_count;
        const EnsembleOutput *output = forecast_ensemble(arena, ensemble, PRECISION_FULL, input, 1);
        float loss = ggnn_learn(arena, shape, ensemble->weights,
                                ARENA_NEW(arena, float, ggnn_weight_count(shape)), input,
                                &(Objective){samples->items[i].targets, usual.loss_weights, 1},
                                (GgnnNoise){0}, &(Random){0});
        json_put_line(&out, json_pack("{so so so so so sf}", "starts",
                                      indices(input->symbol_starts, nodes), "symbols",
                                      indices(input->symbols, input->symbol_starts[nodes]), "links",
                                      links(input, shape->relations), "groups",
                                      indices(input->groups.of_node, nodes), "shares",
                                      floats(output->at[0].shares, SHARE_COUNT), "loss", loss));
        arena_reset(arena);
    }
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
}

typedef struct {
    double wall;
    clock_t cpu;
} Moment;

static void print_time_since(Moment start)
{
    printf("%g %g\n", clock_seconds() - start.wall, (double)(clock() - start.cpu) / CLOCKS_PER_SEC);
}

static void answer(Arena *arena, const Ensemble *ensemble, const TrainingSamples *samples,
                   Precision precision)
{
    Moment start = {clock_seconds(), clock()};
    for (size_t i = 0; i < samples->count; i++) {
        arena_reset(arena);
        forecast_ensemble(arena, ensemble, precision, &samples->items[i].input, 1);
    }
    print_time_since(start);
}

static bool train(const Ensemble *ensemble, const TrainingSamples *samples, int threads,
                  Error *error)
{
    TrainSettings usual = train_defaults();
    usual.fit.epochs = 1;
    usual.fit.learning_rate = usual.source.learning_rate;
    usual.fit.weight_decay = usual.source.weight_decay;
    TrainingJob job = {
        &ensemble->shape, {samples->items}, .loss_weights = usual.loss_weights, .threads = threads};
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].input.node_count <= (size_t)usual.max_nodes)
            job.samples.items[job.samples.count++] = samples->items[i];
    FitTask task = training_job_task(&job);
    Moment start = {clock_seconds(), clock()};
    bool ok = fit_run(&task, &usual.fit, ensemble->weights, &(FitStatus){0}, error);
    print_time_since(start);
    return ok;
}

static bool run(Arena *arena, Arena *scratch, int count, char **words, Error *error)
{
    if (count < 5)
        return error_set(error, "usage: networks TASK MODEL MACRO FILE...");
    const Model *model = model_open(arena, words[2], error);
    if (!model)
        return false;
    TrainingSamples samples = {0};
    for (int i = 4; i < count; i++)
        if (!add_file(arena, model, words[i], words[3], &samples, error))
            return false;
    const Ensemble *ensemble = &model->bases[BASIS_SOURCE];
    if (strncmp(words[1], "epoch", strlen("epoch")) == 0)
        return train(ensemble, &samples, strcmp(words[1], "epoch2") == 0 ? 2 : 1, error);
    if (strcmp(words[1], "dump") == 0)
        dump(scratch, ensemble, &samples);
    else
        answer(scratch, ensemble, &samples,
               strcmp(words[1], "full") == 0 ? PRECISION_FULL : PRECISION_PACKED);
    return true;
}

int main(int count, char **words)
{
    Arena arena = {0}, scratch = {0};
    Error error;
    bool ok = run(&arena, &scratch, count, words, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error_line(&error).text);
    arena_free(&arena);
    arena_free(&scratch);
    return ok ? EXIT_SUCCESS : 2;
}
