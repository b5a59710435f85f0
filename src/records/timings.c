/* A line that names the format and the sets, and then a line for each program. Times are stored as
 * whole microseconds. */
#include "records/timings.h"

#include "base/files/file.h"
#include "base/statistics.h"
#include "base/text.h"
#include "records/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_NAME "perfcast-timings"
enum { FORMAT_VERSION = 1, LARGEST_FILE = 256 << 20, FEWEST_RUNS = 2 };
static const double million = 1e6;

static const char *const state_keys[] = {
#define X(constant, key) key,
    TIMING_STATES(X)
#undef X
};

const char *timing_state_key(TimingState state)
{
    return state_keys[state];
}

bool timing_state_parse(const char *key, TimingState *state)
{
    for (*state = 0; *state < TIMING_STATE_COUNT; ++*state)
        if (strcmp(key, state_keys[*state]) == 0)
            return true;
    return false;
}

const char *timings_folder(Arena *arena, const char *data_folder, const char *space)
{
    return arena_format(arena, "%s/timings/%s", data_folder, space);
}

const char *timings_path(Arena *arena, const char *data_folder, const char *space,
                         const char *recipe)
{
    return arena_format(arena, "%s/%s.jsonl", timings_folder(arena, data_folder, space), recipe);
}

bool timings_have_sets(const Timings *timings, const StringList *sets)
{
    size_t i = 0;
    while (i < timings->sets.count && i < sets->count &&
           strcmp(timings->sets.items[i], sets->items[i]) == 0)
        i++;
    return i == timings->sets.count && i == sets->count;
}

const Sweep *timings_find(const Timings *timings, const char *program)
{
    for (size_t i = 0; i < timings->sweeps.count; i++)
        if (strcmp(timings->sweeps.items[i].program, program) == 0)
            return &timings->sweeps.items[i];
    return NULL;
}

void timings_put(Arena *arena, Timings *timings, const Sweep *sweep)
{
    const Sweep *old = timings_find(timings, sweep->program);
    if (old) {
        timings->sweeps.items[old - timings->sweeps.items] = *sweep;
        return;
    }
    LIST_PUSH(arena, &timings->sweeps, *sweep);
    Sweep *place = &timings->sweeps.items[timings->sweeps.count - 1];
    for (; place > timings->sweeps.items && strcmp(place[-1].program, sweep->program) > 0; place--)
        *place = place[-1];
    *place = *sweep;
}

/* ---- Writing ---- */

static json_t *binary_json(const TimedBinary *binary)
{
    json_t *times = json_array(), *rates = json_array();
    for (size_t i = 0; i < binary->runs.count; i++) {
        const TimedRun *run = &binary->runs.items[i];
        json_array_append_new(times, json_integer(llround(fmax(run->seconds * million, 1))));
        json_array_append_new(rates, json_integer(llround(run->hertz / million)));
    }
    return json_pack("{ss ss so so}", "hash", binary->hash, "state", state_keys[binary->state],
                     "us", times, "mhz", rates);
}

static json_t *sweep_json(const Sweep *sweep, size_t set_count)
{
    json_t *binaries = json_array(), *of_set = json_array();
    for (size_t i = 0; i < sweep->binaries.count; i++)
        json_array_append_new(binaries, binary_json(&sweep->binaries.items[i]));
    for (size_t i = 0; i < set_count; i++)
        json_array_append_new(of_set, json_integer((json_int_t)sweep->binary_of_set[i]));
    return json_pack("{so ss so so* so so* si si so so}", "program", json_text(sweep->program),
                     "recipe_hash", sweep->recipe_hash, "cpu", json_text(sweep->cpu), "cpu_model",
                     sweep->cpu_model ? json_text(sweep->cpu_model) : NULL, "compiler",
                     json_text(sweep->compiler), "clang",
                     sweep->clang ? json_text(sweep->clang) : NULL, "repeated", sweep->repeated,
                     "noisy", sweep->noisy, "binary_of_set", of_set, "binaries", binaries);
}

bool sweep_equals(const Sweep *sweep, const Sweep *other, size_t set_count)
{
    json_t *a = sweep_json(sweep, set_count), *b = sweep_json(other, set_count);
    bool equal = json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return equal;
}

bool timings_write(const char *path, const Timings *timings, Error *error)
{
    Buffer out = {0};
    json_put_line(&out, json_pack("{ss si so}", "format", FORMAT_NAME, "version", FORMAT_VERSION,
                                  "sets", json_texts(&timings->sets)));
    for (size_t i = 0; i < timings->sweeps.count; i++)
        json_put_line(&out, sweep_json(&timings->sweeps.items[i], timings->sets.count));
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    return ok;
}

/* ---- Reading ---- */

static bool read_header(Arena *arena, json_t *line, Timings *timings, Error *error)
{
    if (!json_check_format(line, FORMAT_NAME, FORMAT_VERSION, "a file of timings", error))
        return false;
    const json_t *sets = json_object_get(line, "sets");
    for (size_t i = 0; i < json_array_size(sets); i++) {
        const char *set = json_string_value(json_array_get(sets, i));
        if (!set)
            return error_set(error, "a set of flags is not a string");
        LIST_PUSH(arena, &timings->sets, arena_string(arena, set));
    }
    return timings->sets.count > 0 || error_set(error, "names no set of flags");
}

static bool read_binary(Arena *arena, json_t *object, TimedBinary *binary, Error *error)
{
    const char *hash, *state;
    json_t *times;
    if (json_unpack(object, "{ss ss so}", "hash", &hash, "state", &state, "us", &times) != 0)
        return error_set(error, "a binary lacks its hash, state or times");
    *binary = (TimedBinary){arena_string(arena, hash)};
    if (!timing_state_parse(state, &binary->state))
        return error_set(error, "unknown state '%s'", state);
    for (size_t i = 0; i < json_array_size(times); i++) {
        double time = json_number_value(json_array_get(times, i));
        if (time <= 0)
            return error_set(error, "a time is not a positive number");
        double rate = json_number_value(json_array_get(json_object_get(object, "mhz"), i));
        if (time < 1 / million || time > million * million || rate > million)
            return error_set(error, "a time or a clock rate is beyond all reason");
        LIST_PUSH(arena, &binary->runs, (TimedRun){time / million, fmax(rate, 0) * million});
    }
    return binary->state != TIMING_TIMED || binary->runs.count >= FEWEST_RUNS ||
           error_set(error, "a timed binary has fewer than %d times", FEWEST_RUNS);
}

static bool read_binaries(Arena *arena, const json_t *binaries, Sweep *sweep, Error *error)
{
    for (size_t i = 0; i < json_array_size(binaries); i++) {
        TimedBinary binary;
        if (!read_binary(arena, json_array_get(binaries, i), &binary, error))
            return false;
        LIST_PUSH(arena, &sweep->binaries, binary);
    }
    const TimedBinary *all = sweep->binaries.items;
    return (sweep->binaries.count > BINARY_CONTROL && all[BINARY_BASELINE].state == TIMING_TIMED &&
            all[BINARY_CONTROL].state == TIMING_TIMED) ||
           error_set(error, "the baseline or its control has no times");
}

static bool read_sweep(Arena *arena, json_t *line, Timings *timings, Error *error)
{
    Sweep sweep = {0};
    json_t *of_set, *binaries;
    json_error_t problem;
    if (json_unpack_ex(line, &problem, 0, "{ss ss ss ss si si so so}", "program", &sweep.program,
                       "recipe_hash", &sweep.recipe_hash, "cpu", &sweep.cpu, "compiler",
                       &sweep.compiler, "repeated", &sweep.repeated, "noisy", &sweep.noisy,
                       "binary_of_set", &of_set, "binaries", &binaries) != 0)
        return error_set(error, "not a sweep: %s", problem.text);
    const char **strings[] = {&sweep.program, &sweep.recipe_hash, &sweep.cpu, &sweep.compiler};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = arena_string(arena, *strings[i]);
    const char *model = json_string_value(json_object_get(line, "cpu_model"));
    sweep.cpu_model = model ? arena_string(arena, model) : NULL;
    const char *clang = json_string_value(json_object_get(line, "clang"));
    sweep.clang = clang ? arena_string(arena, clang) : NULL;
    if (!read_binaries(arena, binaries, &sweep, error))
        return false;
    sweep.binary_of_set = ARENA_NEW(arena, size_t, timings->sets.count);
    for (size_t i = 0; i < timings->sets.count; i++) {
        const json_t *index = json_array_get(of_set, i);
        sweep.binary_of_set[i] = (size_t)json_integer_value(index);
        if (!json_is_integer(index) || sweep.binary_of_set[i] >= sweep.binaries.count)
            return error_set(error, "set %zu has no binary", i + 1);
    }
    LIST_PUSH(arena, &timings->sweeps, sweep);
    return true;
}

typedef struct {
    Arena *arena;
    Timings *timings;
} TimingsReader;

static bool read_line(void *context, json_t *line, Error *error)
{
    const TimingsReader *reader = context;
    return (reader->timings->sets.count == 0 ? read_header : read_sweep)(reader->arena, line,
                                                                         reader->timings, error);
}

bool timings_read(Arena *arena, const char *path, Timings *timings, Error *error)
{
    *timings = (Timings){0};
    Bytes file;
    return text_read(arena, path, LARGEST_FILE, TEXT_UTF8, &file, error) &&
           json_read_lines(path, file.bytes, read_line, &(TimingsReader){arena, timings}, error) &&
           (timings->sets.count > 0 || error_at(error, path, 0, "is empty"));
}

/* ---- Figures ---- */

double binary_median(const TimedBinary *binary, Runs runs)
{
    double *chosen = heap_alloc(binary->runs.count, sizeof *chosen);
    size_t count = 0;
    for (size_t i = runs == RUNS_ODD; i < binary->runs.count; i += runs == RUNS_ALL ? 1 : 2)
        chosen[count++] = binary->runs.items[i].seconds * fmax(binary->runs.items[i].hertz, 1);
    double median = quantile(chosen, count, 0.5);
    free(chosen);
    return median;
}

double sweep_speedup(const Sweep *sweep, size_t binary, Runs runs)
{
    const TimedBinary *all = sweep->binaries.items;
    if (all[binary].state != TIMING_TIMED)
        return 0;
    return binary_median(&all[BINARY_BASELINE], runs) / binary_median(&all[binary], runs);
}
