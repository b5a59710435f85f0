/* Each line stands alone, so files may be joined. A comparison's inputs are stored by name. */
#include "flags/tuning_dataset.h"

#include "base/files/file.h"
#include "base/map.h"
#include "base/text.h"
#include "records/json.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define FORMAT_NAME "perfcast-tuned"
enum { FORMAT_VERSION = 1, LARGEST_FILE = 256 << 20 };

#define X(constant) #constant,
static const char *const loop_names[] = {LOOP_INPUTS(X)}, *const build_names[] = {BUILD_INPUTS(X)};
#undef X

/* ---- Writing ---- */

static json_t *inputs_json(const char *const *names, const float *values, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0)
            json_object_set_new(object, names[i], json_fraction(values[i]));
    return object;
}

static json_t *comparison_json(const BuildFeatures *comparison)
{
    json_t *loops = json_array();
    for (size_t i = 0; i < comparison->loops.count; i++) {
        const LoopChange *loop = &comparison->loops.items[i];
        json_array_append_new(loops,
                              json_pack("{sf so}", "share", (double)loop->share, "inputs",
                                        inputs_json(loop_names, loop->inputs, LOOP_INPUT_COUNT)));
    }
    return json_pack("{sb sf so so}", "same", comparison->is_same, "rest", (double)comparison->rest,
                     "inputs", inputs_json(build_names, comparison->inputs, BUILD_INPUT_COUNT),
                     "loops", loops);
}

static json_t *sets_json(const TimedSets *sets)
{
    json_t *array = json_array();
    for (size_t i = 0; i < sets->count; i++) {
        const TimedSet *set = &sets->items[i];
        json_array_append_new(
            array, json_pack("{ss so si so*}", "flags", set->set, "speedup",
                             isnan(set->gain) ? json_null() : json_fraction(exp(set->gain)), "runs",
                             set->runs, "comparison",
                             set->comparison ? comparison_json(set->comparison) : NULL));
    }
    return array;
}

bool tuning_dataset_add(const char *path, const TuningRecord *record, Error *error)
{
    json_t *line =
        json_pack("{ss si so so so ss sb so so}", "format", FORMAT_NAME, "version", FORMAT_VERSION,
                  "program", json_text(record->program), "cpu", json_text(record->cpu), "compiler",
                  json_text(record->compiler), "clock", record->clock, "large", record->is_large,
                  "advised", sets_json(&record->advised), "searched", sets_json(&record->searched));
    Buffer text = {0};
    json_put_line(&text, line);
    bool ok = file_append_line(path, text.bytes, error);
    buffer_free(&text);
    return ok;
}

/* ---- Reading ---- */

/* Real inputs are logarithms and shares, so they lie far inside these bounds. */
static float number_in(const json_t *object, const char *key)
{
    return (float)fmax(-1e3, fmin(json_number_value(json_object_get(object, key)), 1e3));
}

static void read_inputs(const json_t *owner, const char *const *names, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = number_in(json_object_get(owner, "inputs"), names[i]);
}

static const BuildFeatures *read_comparison(Arena *arena, const json_t *object, const char *set)
{
    BuildFeatures *comparison = ARENA_NEW(arena, BuildFeatures, 1);
    *comparison = (BuildFeatures){set, .rest = number_in(object, "rest"),
                                  .is_same = json_is_true(json_object_get(object, "same"))};
    read_inputs(object, build_names, comparison->inputs, BUILD_INPUT_COUNT);
    const json_t *loops = json_object_get(object, "loops");
    double total = comparison->rest;
    for (size_t i = 0; i < json_array_size(loops); i++) {
        LoopChange loop = {.share = number_in(json_array_get(loops, i), "share")};
        read_inputs(json_array_get(loops, i), loop_names, loop.inputs, LOOP_INPUT_COUNT);
        LIST_PUSH(arena, &comparison->loops, loop);
        total += loop.share;
    }
    return comparison->is_same || fabs(total - 1) < 0.01 ? comparison : NULL;
}

static bool read_sets(Arena *arena, json_t *array, TimedSets *sets, Error *error)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        TimedSet set = {0};
        json_t *speedup, *comparison = NULL;
        if (json_unpack(json_array_get(array, i), "{ss so si s?o}", "flags", &set.set, "speedup",
                        &speedup, "runs", &set.runs, "comparison", &comparison) != 0 ||
            !(json_is_null(speedup) || json_number_value(speedup) > 0))
            return error_set(error, "a set lacks its flags, its runs or a speed-up above zero");
        set.set = arena_string(arena, set.set);
        set.gain = json_is_null(speedup) ? NAN : log(json_number_value(speedup));
        if (comparison && !(set.comparison = read_comparison(arena, comparison, set.set)))
            return error_set(error, "the shares of the loops under %s do not add up to 1", set.set);
        LIST_PUSH(arena, sets, set);
    }
    return true;
}

typedef struct {
    Arena *arena;
    TuningDataset *dataset;
    Map places;
} DatasetReader;

/* The index of the first tuning with the same program, CPU and compiler; or else `fresh`. */
static size_t place_of(DatasetReader *reader, const TuningRecord *own, size_t fresh)
{
    const char *key =
        arena_format(reader->arena, "%s\n%s\n%s", own->program, own->cpu, own->compiler);
    return *map_slot(reader->arena, &reader->places, key, strlen(key), fresh);
}

static bool read_record(void *context, json_t *line, Error *error)
{
    Arena *arena = ((DatasetReader *)context)->arena;
    TuningDataset *all = ((DatasetReader *)context)->dataset;
    TuningRecord own = {0};
    json_t *advised, *searched;
    int is_large;
    if (!json_check_format(line, FORMAT_NAME, FORMAT_VERSION, "a dataset of tunings", error))
        return false;
    if (json_unpack(line, "{ss ss ss ss sb so so}", "program", &own.program, "cpu", &own.cpu,
                    "compiler", &own.compiler, "clock", &own.clock, "large", &is_large, "advised",
                    &advised, "searched", &searched) != 0)
        return error_set(error, "a tuning lacks one of its fields");
    own =
        (TuningRecord){arena_string(arena, own.program), arena_string(arena, own.cpu),
                       arena_string(arena, own.compiler), arena_string(arena, own.clock), is_large};
    if (!read_sets(arena, advised, &own.advised, error) ||
        !read_sets(arena, searched, &own.searched, error))
        return false;
    size_t place = place_of(context, &own, all->count);
    if (place == all->count)
        LIST_PUSH(arena, all, own);
    all->items[place] = own;
    return true;
}

bool tuning_dataset_read(Arena *arena, const char *path, TuningDataset *dataset, Error *error)
{
    DatasetReader reader = {arena, dataset};
    for (size_t i = 0; i < dataset->count; i++)
        place_of(&reader, &dataset->items[i], i);
    Bytes file;
    return text_read(arena, path, LARGEST_FILE, TEXT_UTF8, &file, error) &&
           json_read_lines(path, file.bytes, read_record, &reader, error);
}

bool tuning_dataset_check(const char *path, Error *error)
{
    Arena scratch = {0};
    bool ok =
        file_check_writable(path, error) &&
        (!file_exists(path) || tuning_dataset_read(&scratch, path, &(TuningDataset){0}, error));
    arena_free(&scratch);
    return ok;
}

bool tuning_dataset_detect(const char *path)
{
    char start[128];
    int file = file_is_regular(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = file < 0 ? 0 : read(file, start, sizeof start);
    if (file >= 0)
        close(file);
    return size > 0 && memmem(start, (size_t)size, FORMAT_NAME, strlen(FORMAT_NAME));
}
