/* Chooses among -O2 and a few builds of a program. Read-only, so threads may share it. */
#pragma once

#include "flags/gain_net.h"
#include "records/flag_scores.h"

/* Each combination of what the user allows, as NEEDS_ bits, is a mode. */
enum { ADVISOR_MODES = 4, ADVISOR_NETWORKS = 4, ERROR_QUANTILES = 19 };

typedef struct {
    GainWeights networks[ADVISOR_NETWORKS]; /* whose answers are averaged */
    /* By whether the program is large: the 5th, 10th and so on percentile of how far the best guess
     * was out on programs that it had not seen, in units of advisor_spread. */
    float errors[2][ERROR_QUANTILES];
} AdvisorWeights;

typedef struct {
    AdvisorWeights weights;
    const char *compiler, *host; /* that its times are from */
    const Cpu *cpu;              /* that replays loops */
    StringList families;         /* that it learned from */
    const char *fixed_sets[ADVISOR_MODES][2]; /* the best for its kernels, and for its applications */
} Advisor;

/* `path` is NULL for the shipped one. */
const Advisor *advisor_open(Arena *arena, const char *path, Error *error);
bool advisor_save(const Advisor *advisor, const char *path, Error *error);

bool advisor_has_seen(const Advisor *advisor, const char *family);

/* The logarithm of the expected speed-up. */
double advisor_gain(const Advisor *advisor, const Comparison *comparison);
double advisor_loop_gain(const Advisor *advisor, const Comparison *comparison, const LoopChange *loop);
/* Errors grow with the gain, in step with this. */
double advisor_spread(double gain);
/* As a factor, with the interval that holds 9 programs in 10. */
Estimate advisor_speedup(const Advisor *advisor, const Comparison *comparison);

/* The candidate with the best expected gain, where a loss counts more than a gain; or NULL to keep
 * -O2. Of two that are nearly equal it takes the earlier. */
const Comparison *advisor_choose(const Advisor *advisor, const Comparison *candidates, size_t count);
