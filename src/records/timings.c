/* A line that names the format and the sets, and then a line for each program. Times are stored as
 * whole microseconds. */
#include "records/timings.h"

#include "base/file.h"
#include "base/statistics.h"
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

const char *timings_path(Arena *arena, const char *data_folder, const char *space,
                         const char *recipe)
{
    return arena_format(arena, "%s/timings/%s/%s.jsonl", data_folder, space, recipe);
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
    return json_pack("{so ss so so si si so so}", "program", json_text(sweep->program),
                     "recipe_hash", sweep->recipe_hash, "cpu", json_text(sweep->cpu), "compiler",
                     json_text(sweep->compiler), "repeated", sweep->repeated, "noisy", sweep->noisy,
                     "binary_of_set", of_set, "binaries", binaries);
}

static void put_line(Buffer *out, json_t *line)
{
    json_put(out, line, false);
    json_decref(line);
}

bool timings_write(const char *path, const Timings *timings, Error *error)
{
    json_t *sets = json_array();
    for (size_t i = 0; i < timings->sets.count; i++)
        json_array_append_new(sets, json_text(timings->sets.items[i]));
    Buffer out = {0};
    put_line(&out, json_pack("{ss si so}", "format", FORMAT_NAME, "version", FORMAT_VERSION, "sets",
                             sets));
    for (size_t i = 0; i < timings->sweeps.count; i++)
        put_line(&out, sweep_json(&timings->sweeps.items[i], timings->sets.count));
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    return ok;
}

/* ---- Reading ---- */

static bool read_header(Arena *arena, json_t *line, Timings *timings, Error *error)
{
    const char *format;
    int version;
    if (json_unpack(line, "{ss si}", "format", &format, "version", &version) != 0 ||
        strcmp(format, FORMAT_NAME) != 0)
        return error_set(error, "not a file of timings");
    if (version != FORMAT_VERSION) {
        error_set(error, "timings of version %d, but this perfcast reads %d", version,
                  FORMAT_VERSION);
        return error_hint(error, "use a newer perfcast");
    }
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
    while (binary->state < TIMING_STATE_COUNT && strcmp(state, state_keys[binary->state]) != 0)
        binary->state++;
    if (binary->state == TIMING_STATE_COUNT)
        return error_set(error, "unknown state '%s'", state);
    for (size_t i = 0; i < json_array_size(times); i++) {
        double time = json_number_value(json_array_get(times, i));
        if (time <= 0)
            return error_set(error, "a time is not a positive number");
        double rate = json_number_value(json_array_get(json_object_get(object, "mhz"), i));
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

static bool read_line(Arena *arena, const char *text, Timings *timings, Error *error)
{
    if (!text[strspn(text, " \t\r")])
        return true;
    json_error_t problem;
    json_t *line = json_loads(text, 0, &problem);
    if (!line)
        return error_set(error, "not JSON: %s", problem.text);
    bool ok = (timings->sets.count == 0 ? read_header : read_sweep)(arena, line, timings, error);
    json_decref(line);
    return ok;
}

bool timings_read(Arena *arena, const char *path, Timings *timings, Error *error)
{
    *timings = (Timings){0};
    Bytes file;
    if (!file_read(arena, path, LARGEST_FILE, &file, error))
        return false;
    char *rest = file.bytes + (strncmp(file.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (int number = 1; rest; number++)
        if (!read_line(arena, strsep(&rest, "\n"), timings, error))
            return error_place(error, path, number);
    return timings->sets.count > 0 || error_at(error, path, 0, "is empty");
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
