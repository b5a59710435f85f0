#include "flags/advisor.h"

#include "flags/model_file.h"
#include "records/json.h"

#include <math.h>
#include <string.h>

#define MODEL_KIND "flags advisor"
#define SHIPPED_MODEL "flags.model"
static const double loss_penalty = 1, least_advantage = 0.002;
static const double least_compiler_advantage = 0.02;

bool advisor_has_seen(const Advisor *advisor, const char *family)
{
    for (size_t i = 0; i < advisor->families.count; i++)
        if (strcmp(advisor->families.items[i], family) == 0)
            return true;
    return false;
}

double advisor_gain(const Advisor *advisor, const BuildFeatures *comparison)
{
    double sum = 0;
    for (int i = 0; i < ADVISOR_NETWORKS; i++)
        sum += gain_net_forward(&advisor->weights.networks[i], comparison);
    return sum / ADVISOR_NETWORKS;
}

double advisor_loop_gain(const Advisor *advisor, const BuildFeatures *comparison,
                         const LoopChange *loop)
{
    double sum = 0;
    for (int i = 0; i < ADVISOR_NETWORKS; i++)
        sum += gain_net_loop(&advisor->weights.networks[i], comparison, loop);
    return sum / ADVISOR_NETWORKS;
}

double advisor_spread(double gain)
{
    return 0.1 + fabs(gain);
}

/* Equally likely gains, in ascending order. */
typedef struct {
    float gains[ERROR_QUANTILES];
} GainQuantiles;

static GainQuantiles gain_quantiles(const Advisor *advisor, const BuildFeatures *comparison)
{
    GainQuantiles quantiles = {0};
    double gain = advisor_gain(advisor, comparison);
    for (int i = 0; i < ERROR_QUANTILES && !comparison->is_same; i++)
        quantiles.gains[i] = (float)(gain + advisor->weights.errors[i] * advisor_spread(gain));
    return quantiles;
}

static Estimate speedup_of(const float *gains)
{
    return (Estimate){expf(gains[ERROR_QUANTILES / 2]), expf(gains[0]),
                      expf(gains[ERROR_QUANTILES - 1])};
}

static double expected_utility(const float *gains)
{
    double sum = 0;
    for (int i = 0; i < ERROR_QUANTILES; i++)
        sum += gains[i] + loss_penalty * fminf(gains[i], 0);
    return sum / ERROR_QUANTILES;
}

Estimate advisor_speedup(const Advisor *advisor, const BuildFeatures *comparison)
{
    GainQuantiles quantiles = gain_quantiles(advisor, comparison);
    return speedup_of(quantiles.gains);
}

const char *advisor_usual_set(const Advisor *advisor, unsigned mode, Estimate *speedup)
{
    const float *gains = advisor->weights.usual_gains[mode];
    if (expected_utility(gains) <= least_advantage)
        return NULL;
    *speedup = speedup_of(gains);
    return advisor->fixed_sets[mode][DOMAIN_APPLICATIONS];
}

const BuildFeatures *advisor_choose(const Advisor *advisor, const BuildFeatures *candidates,
                                    size_t count)
{
    const BuildFeatures *best = NULL;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        GainQuantiles quantiles = gain_quantiles(advisor, &candidates[i]);
        double own = expected_utility(quantiles.gains);
        if (own > most + least_advantage) {
            most = own;
            best = &candidates[i];
        }
    }
    return best;
}

bool advisor_prefers_compiler(const Advisor *advisor, const BuildFeatures *other,
                              const BuildFeatures *chosen)
{
    double own = chosen ? advisor_gain(advisor, chosen) : 0;
    return advisor_gain(advisor, other) > own + least_compiler_advantage;
}

/* ---- Files ---- */

bool advisor_save(const Advisor *advisor, const char *path, Error *error)
{
    json_t *families = json_array(), *fixed_sets = json_array();
    for (size_t i = 0; i < advisor->families.count; i++)
        json_array_append_new(families, json_text(advisor->families.items[i]));
    for (int mode = 0; mode < ADVISOR_MODES; mode++)
        json_array_append_new(fixed_sets, json_pack("[so]", advisor->fixed_sets[mode][0],
                                                    json_text(advisor->fixed_sets[mode][1])));
    AdvisorWeights weights = advisor->weights;
    WeightFile file = {json_pack("{so ss so so}", "host", json_text(advisor->host), "cpu",
                                 cpu_name(advisor->cpu), "families", families, "fixed_sets",
                                 fixed_sets),
                       (float *)&weights, sizeof weights / sizeof(float)};
    return flags_model_write(path, MODEL_KIND, advisor->compiler, &file, error);
}

static const char *text_in(Arena *arena, const json_t *value)
{
    return arena_string(arena, json_is_string(value) ? json_string_value(value) : "");
}

/* A model file is untrusted, so it may only name sets of flags that we know. */
static const char *known_set(Arena *arena, const char *set, size_t mode)
{
    StringList sets = space_known_sets(arena);
    for (size_t i = 0; i < sets.count; i++)
        if (strcmp(set, sets.items[i]) == 0 && (flag_set_needs(set) & ~mode) == 0)
            return set;
    return BASELINE_SET;
}

const Advisor *advisor_open(Arena *arena, const char *path, Error *error)
{
    Advisor *advisor = ARENA_NEW(arena, Advisor, 1);
    WeightFile file;
    path =
        flags_model_read(arena, path, SHIPPED_MODEL, MODEL_KIND, &advisor->compiler, &file, error);
    if (!path)
        return NULL;
    const json_t *families = json_object_get(file.description, "families");
    const json_t *fixed_sets = json_object_get(file.description, "fixed_sets");
    for (size_t i = 0; i < json_array_size(families); i++)
        LIST_PUSH(arena, &advisor->families, text_in(arena, json_array_get(families, i)));
    for (size_t mode = 0; mode < ADVISOR_MODES; mode++)
        for (size_t domain = 0; domain < DOMAIN_COUNT; domain++)
            advisor->fixed_sets[mode][domain] = known_set(
                arena, text_in(arena, json_array_get(json_array_get(fixed_sets, mode), domain)),
                mode);
    advisor->host = text_in(arena, json_object_get(file.description, "host"));
    advisor->cpu =
        cpu_find_for_models(arena, text_in(arena, json_object_get(file.description, "cpu")), error);
    json_decref(file.description);
    if (!advisor->cpu) {
        error_place(error, path, 0);
        return NULL;
    }
    if (file.count * sizeof(float) != sizeof advisor->weights) {
        error_at(error, path, 0, "damaged " MODEL_KIND ": it has the wrong number of weights");
        return NULL;
    }
    memcpy(&advisor->weights, file.values, sizeof advisor->weights);
    return advisor;
}
