/* The advisor chooses among -O2 and a few other builds of a program. It is read-only, so threads
 * may share it.
 *
 * Its model file has the kind `flags advisor`. The description gives the `version` of its inputs,
 * the `compiler` and `host` that were timed, the `cpu` table that replays loops, the `families`
 * that it was trained on, and the best `fixed_sets`. The weights are an AdvisorWeights. */
#pragma once

#include "flags/gain_net.h"
#include "flags/space.h"
#include "records/flag_scores.h"

/* A mode is a combination of the NEEDS_ bits that the user allows. */
enum { ADVISOR_MODES = 4, ADVISOR_NETWORKS = 4, ERROR_QUANTILES = 19 };

/* From this many basic blocks on, static estimates do not show where the time goes. No model then
 * beats the fixed set that is best for applications on average. */
enum { LARGE_BLOCKS = 1000 };

typedef struct {
    GainWeights networks[ADVISOR_NETWORKS]; /* an ensemble, which is averaged */
    /* The 5th, 10th, ... 95th percentiles of the prediction's error on held-out programs, in units
     * of advisor_spread. */
    float errors[ERROR_QUANTILES];
    /* The same percentiles of the gains that applications got from their best fixed set. */
    float usual_gains[ADVISOR_MODES][ERROR_QUANTILES];
} AdvisorWeights;

typedef struct {
    AdvisorWeights weights;
    const char *compiler, *host;                         /* that the training times came from */
    const Cpu *cpu;                                      /* that replays loops */
    StringList families;                                 /* that it was trained on */
    const char *fixed_sets[ADVISOR_MODES][DOMAIN_COUNT]; /* the best on average */
} Advisor;

/* `path` is NULL for the shipped one. */
const Advisor *advisor_open(Arena *arena, const char *path, Error *error);
bool advisor_save(const Advisor *advisor, const char *path, Error *error);

bool advisor_has_seen(const Advisor *advisor, const char *family);

/* The logarithm of the expected speed-up. */
double advisor_gain(const Advisor *advisor, const BuildFeatures *comparison);
double advisor_loop_gain(const Advisor *advisor, const BuildFeatures *comparison,
                         const LoopChange *loop);
/* The scale of the prediction's error, which grows with the gain. */
double advisor_spread(double gain);
/* The speed-up as a factor, with a 90% interval. */
Estimate advisor_speedup(const Advisor *advisor, const BuildFeatures *comparison);

/* For a large program: the best fixed set, with its speed-up; or NULL to keep -O2. */
const char *advisor_usual_set(const Advisor *advisor, unsigned mode, Estimate *speedup);

/* The candidate with the best expected gain, where a loss counts more than a gain; or NULL to keep
 * -O2. Of two that are nearly equal it takes the earlier. */
const BuildFeatures *advisor_choose(const Advisor *advisor, const BuildFeatures *candidates,
                                    size_t count);

/* Whether `other`, a build by another compiler, is expected to beat `chosen` by enough to be worth
 * the change. `chosen` is NULL for -O2. */
bool advisor_prefers_compiler(const Advisor *advisor, const BuildFeatures *other,
                              const BuildFeatures *chosen);
