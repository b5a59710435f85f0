/* A machine's speed drifts. A run's drift is estimated from how far the runs around it were from
 * their binaries' scores, and scores and drifts are refined in turn. The estimate is shrunk, or
 * else the later runs of each lucky leader would look like a slower machine, and the scores would
 * creep ever lower. */
#include "tune/history.h"

#include "base/statistics.h"

#include <math.h>
#include <string.h>

enum {
    NEIGHBOURS = 6,
    RECENT_RUNS = 64,
    NOISE_SAMPLES = 200,
    FEWEST_STEPS = 4,
    SETTLED_RUNS = 3,
    SESSION_PROBES = 2
};
static const double least_noise = 0.003, first_noise = 0.02;
static const double drift_shrinkage = 0.6;
static const double typical = 0.3; /* a low quantile, since a disturbance only ever slows a run */
static const double disturbance_error = 0.3; /* of a run that was disturbed throughout */

static size_t find(const Map *map, const char *key)
{
    size_t index = NONE;
    map_find(map, key, strlen(key), &index);
    return index;
}

size_t history_find_candidate(const History *history, const char *flags)
{
    return find(&history->by_flags, flags);
}

size_t history_find_binary(const History *history, const char *hash)
{
    return find(&history->by_hash, hash);
}

size_t history_add_build(History *history, const char *flags, const Selection *selection,
                         const char *hash)
{
    Arena *arena = history->arena;
    size_t binary =
        *map_slot(arena, &history->by_hash, hash, strlen(hash), history->binaries.count);
    if (binary == history->binaries.count)
        LIST_PUSH(arena, &history->binaries,
                  (TunedBinary){arena_string(arena, hash), *hash ? TIMING_TIMED : TIMING_UNBUILT});
    size_t index =
        *map_slot(arena, &history->by_flags, flags, strlen(flags), history->candidates.count);
    if (index == history->candidates.count)
        LIST_PUSH(arena, &history->candidates, (Candidate){arena_string(arena, flags), *selection});
    history->candidates.items[index].binary = binary;
    return index;
}

/* ---- Scores ---- */

void history_start_session(History *history)
{
    history->session_start = history->samples.count;
}

static double sample_weight(const History *history, const Sample *sample)
{
    return 1 / (1 + pow(disturbance_error * sample->disturbed / history->noise, 2));
}

static bool is_quiet(const History *history, const Sample *sample)
{
    return sample_weight(history, sample) > 0.1;
}

/* Uses the differences between one binary's successive runs, since drift hardly affects those. */
static void find_noise(History *history)
{
    double steps[NOISE_SAMPLES];
    size_t count = 0, total = history->samples.count;
    const Sample *samples = history->samples.items;
    for (size_t i = total; i-- > 0 && total - i <= NOISE_SAMPLES;)
        for (size_t j = i; j-- > 0 && i - j <= NEIGHBOURS;)
            if (samples[j].binary == samples[i].binary) {
                if (samples[i].disturbed + samples[j].disturbed < 0.2)
                    steps[count++] = fabs(samples[i].time - samples[j].time);
                break;
            }
    history->noise =
        count < FEWEST_STEPS ? first_noise : fmax(least_noise, 1.05 * quantile(steps, count, 0.5));
}

/* A weighted mean in which a run counts for less the further it is from the typical one. */
static void find_score(const History *history, TunedBinary *binary)
{
    double times[RECENT_RUNS], weights[RECENT_RUNS], sorted[RECENT_RUNS];
    size_t count = 0;
    for (size_t i = binary->samples.count; i-- > 0 && count < RECENT_RUNS; count++) {
        const Sample *sample = &history->samples.items[binary->samples.items[i]];
        sorted[count] = times[count] = sample->time - sample->drift;
        weights[count] = sample_weight(history, sample);
    }
    binary->score = quantile(sorted, count, typical);
    for (int pass = 0; pass < 2; pass++) {
        double sum = 0, total = 0;
        for (size_t i = 0; i < count; i++) {
            double weight =
                weights[i] / (1 + pow((times[i] - binary->score) / (3 * history->noise), 2));
            sum += weight * times[i];
            total += weight;
        }
        binary->score = sum / total;
        binary->weight = total;
    }
}

static void find_drift(History *history, size_t index)
{
    Sample *samples = history->samples.items;
    double gaps[2 * NEIGHBOURS];
    size_t count = 0;
    size_t first =
        index > history->session_start + NEIGHBOURS ? index - NEIGHBOURS : history->session_start;
    for (size_t i = first; i <= index + NEIGHBOURS && i < history->samples.count; i++) {
        const TunedBinary *other = &history->binaries.items[samples[i].binary];
        if (i != index && other->samples.count >= SETTLED_RUNS && is_quiet(history, &samples[i]))
            gaps[count++] = samples[i].time - other->score;
    }
    double gap = count >= SETTLED_RUNS ? quantile(gaps, count, typical) : history->session_drift;
    samples[index].drift = drift_shrinkage * gap + (1 - drift_shrinkage) * history->session_drift;
}

/* The machine may run at a quite different speed in a later session. The first runs show that. */
static void find_session_drift(History *history, const TunedBinary *own, double time)
{
    size_t runs = history->samples.count - history->session_start;
    if (history->session_start == 0 || runs >= SESSION_PROBES || own->samples.count == 0)
        return;
    if (runs == 0 || time - own->score < history->session_drift)
        history->session_drift = time - own->score;
}

void history_add_sample(History *history, size_t binary, double time, double disturbed)
{
    size_t index = history->samples.count;
    TunedBinary *own = &history->binaries.items[binary];
    find_session_drift(history, own, time);
    LIST_PUSH(history->arena, &history->samples,
              (Sample){binary, time, disturbed, history->session_drift});
    LIST_PUSH(history->arena, &own->samples, index);
    find_noise(history);
    find_score(history, own);
    size_t first =
        index > history->session_start + NEIGHBOURS ? index - NEIGHBOURS : history->session_start;
    for (size_t i = first; i <= index; i++) {
        find_drift(history, i);
        find_score(history, &history->binaries.items[history->samples.items[i].binary]);
    }
}

/* ---- Rankings ---- */

TunedBinary *history_binary(const History *history, size_t candidate)
{
    return &history->binaries.items[history->candidates.items[candidate].binary];
}

bool tuned_binary_is_timed(const TunedBinary *binary)
{
    return binary->state == TIMING_TIMED && binary->samples.count > 0;
}

double tuned_binary_error(const History *history, const TunedBinary *binary)
{
    return history->noise / sqrt(fmax(binary->weight, 1e-6));
}

static bool is_ahead(const History *history, size_t candidate, size_t other)
{
    const TunedBinary *a = history_binary(history, candidate);
    const TunedBinary *b = history_binary(history, other);
    if (a == b)
        return strlen(history->candidates.items[candidate].flags) <
               strlen(history->candidates.items[other].flags);
    return a->score + tuned_binary_error(history, a) < b->score + tuned_binary_error(history, b);
}

size_t history_leaders(const History *history, size_t *leaders, size_t most)
{
    for (size_t count = 0; count < most; count++) {
        leaders[count] = NONE;
        for (size_t i = 0; i < history->candidates.count; i++) {
            const TunedBinary *binary = history_binary(history, i);
            bool is_open =
                tuned_binary_is_timed(binary) && !history->candidates.items[i].is_excluded;
            for (size_t j = 0; is_open && j < count; j++)
                is_open = history_binary(history, leaders[j]) != binary;
            if (is_open && (leaders[count] == NONE || is_ahead(history, i, leaders[count])))
                leaders[count] = i;
        }
        if (leaders[count] == NONE)
            return count;
    }
    return most;
}

size_t history_best(const History *history)
{
    size_t best;
    history_leaders(history, &best, 1);
    return best;
}
