/* Chooses among -O2 and a few builds of a program. Read-only, so threads may share it. */
#pragma once

#include "flags/gain_net.h"
#include "flags/space.h"
#include "records/flag_scores.h"

/* Each combination of what the user allows, as NEEDS_ bits, is a mode. */
enum { ADVISOR_MODES = 4, ADVISOR_NETWORKS = 4, ERROR_QUANTILES = 19 };

/* From this many blocks on, the graph does not show where the time goes, and no model that we tried
 * did better than the set that is best for applications on the whole. */
enum { LARGE_BLOCKS = 1000 };

typedef struct {
    GainWeights networks[ADVISOR_NETWORKS]; /* whose answers are averaged */
    /* The 5th, 10th and so on percentile of how far the best guess was out on programs that it had
     * not seen, in units of advisor_spread. */
    float errors[ERROR_QUANTILES];
    /* The same percentiles of the gains that applications got from their best fixed set. */
    float usual_gains[ADVISOR_MODES][ERROR_QUANTILES];
} AdvisorWeights;

typedef struct {
    AdvisorWeights weights;
    const char *compiler, *host;                         /* that its times are from */
    const Cpu *cpu;                                      /* that replays loops */
    StringList families;                                 /* that it learned from */
    const char *fixed_sets[ADVISOR_MODES][DOMAIN_COUNT]; /* the best on the whole */
} Advisor;

/* `path` is NULL for the shipped one. */
const Advisor *advisor_open(Arena *arena, const char *path, Error *error);
bool advisor_save(const Advisor *advisor, const char *path, Error *error);

bool advisor_has_seen(const Advisor *advisor, const char *family);

/* The logarithm of the expected speed-up. */
double advisor_gain(const Advisor *advisor, const BuildFeatures *comparison);
double advisor_loop_gain(const Advisor *advisor, const BuildFeatures *comparison,
                         const LoopChange *loop);
/* Errors grow with the gain, in step with this. */
double advisor_spread(double gain);
/* As a factor, with the interval that holds 9 programs in 10. */
Estimate advisor_speedup(const Advisor *advisor, const BuildFeatures *comparison);

/* For a large program: that set, with its speed-up; or NULL to keep -O2. */
const char *advisor_usual_set(const Advisor *advisor, unsigned mode, Estimate *speedup);

/* The candidate with the best expected gain, where a loss counts more than a gain; or NULL to keep
 * -O2. Of two that are nearly equal it takes the earlier. */
const BuildFeatures *advisor_choose(const Advisor *advisor, const BuildFeatures *candidates,
                                    size_t count);
