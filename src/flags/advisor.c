#include "flags/advisor.h"

#include "flags/model_file.h"
#include "records/json.h"

#include <math.h>
#include <string.h>

#define MODEL_KIND "flags advisor"
#define SHIPPED_MODEL "flags.model"
static const double loss_penalty = 1, least_reason = 0.002;

bool advisor_has_seen(const Advisor *advisor, const char *family)
{
    for (size_t i = 0; i < advisor->families.count; i++)
        if (strcmp(advisor->families.items[i], family) == 0)
            return true;
    return false;
}

double advisor_gain(const Advisor *advisor, const Comparison *comparison)
{
    double sum = 0;
    for (int i = 0; i < ADVISOR_NETWORKS; i++)
        sum += gain_forward(&advisor->weights.networks[i], comparison);
    return sum / ADVISOR_NETWORKS;
}

double advisor_loop_gain(const Advisor *advisor, const Comparison *comparison, const LoopChange *loop)
{
    double sum = 0;
    for (int i = 0; i < ADVISOR_NETWORKS; i++)
        sum += gain_of_loop(&advisor->weights.networks[i], comparison, loop);
    return sum / ADVISOR_NETWORKS;
}

double advisor_spread(double gain)
{
    return 0.1 + fabs(gain);
}

static double outcome(const Advisor *advisor, const Comparison *comparison, double gain, int quantile)
{
    double error = advisor->weights.errors[comparison->is_large][quantile];
    return comparison->is_same ? 0 : gain + error * advisor_spread(gain);
}

Estimate advisor_speedup(const Advisor *advisor, const Comparison *comparison)
{
    double gain = advisor_gain(advisor, comparison);
    return (Estimate){exp(outcome(advisor, comparison, gain, ERROR_QUANTILES / 2)),
                      exp(outcome(advisor, comparison, gain, 0)),
                      exp(outcome(advisor, comparison, gain, ERROR_QUANTILES - 1))};
}

static double worth(const Advisor *advisor, const Comparison *comparison)
{
    double gain = advisor_gain(advisor, comparison), sum = 0;
    for (int quantile = 0; quantile < ERROR_QUANTILES; quantile++) {
        double possible = outcome(advisor, comparison, gain, quantile);
        sum += possible + loss_penalty * fmin(possible, 0);
    }
    return sum / ERROR_QUANTILES;
}

const Comparison *advisor_choose(const Advisor *advisor, const Comparison *candidates, size_t count)
{
    const Comparison *best = NULL;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        double own = worth(advisor, &candidates[i]);
        if (own > most + least_reason) {
            most = own;
            best = &candidates[i];
        }
    }
    return best;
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
                                 cpu_name(advisor->cpu), "families", families, "fixed_sets", fixed_sets),
                       (float *)&weights, sizeof weights / sizeof(float)};
    return flags_model_write(path, MODEL_KIND, advisor->compiler, &file, error);
}

static const char *text_in(Arena *arena, const json_t *value)
{
    return arena_string(arena, json_is_string(value) ? json_string_value(value) : "");
}

const Advisor *advisor_open(Arena *arena, const char *path, Error *error)
{
    Advisor *advisor = ARENA_NEW(arena, Advisor, 1);
    WeightFile file;
    path = flags_model_read(arena, path, SHIPPED_MODEL, MODEL_KIND, &advisor->compiler, &file, error);
    if (!path)
        return NULL;
    const json_t *families = json_object_get(file.description, "families");
    const json_t *fixed_sets = json_object_get(file.description, "fixed_sets");
    for (size_t i = 0; i < json_array_size(families); i++)
        LIST_PUSH(arena, &advisor->families, text_in(arena, json_array_get(families, i)));
    for (size_t mode = 0; mode < ADVISOR_MODES; mode++)
        for (size_t domain = 0; domain < 2; domain++)
            advisor->fixed_sets[mode][domain] =
                text_in(arena, json_array_get(json_array_get(fixed_sets, mode), domain));
    advisor->host = text_in(arena, json_object_get(file.description, "host"));
    advisor->cpu = cpu_find(arena, text_in(arena, json_object_get(file.description, "cpu")), error);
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
