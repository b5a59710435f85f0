#include "forecast/prediction.h"

#include <math.h>
#include <string.h>

/* A bottleneck is named only if it is at least this likely. */
static const double least_chance = 0.55;
static const double label_smoothing = 0.6; /* a standard deviation, in bins */
/* A cost is linear in the logarithm of a function's part of the cycles, over this many decades. */
static const double decades = 3;

static double share_at(double position)
{
    return position * position / (BIN_COUNT * BIN_COUNT);
}

static double position_of(double share)
{
    return share >= 1 ? BIN_COUNT : share > 0 ? sqrt(share) * BIN_COUNT : 0;
}

Prediction prediction_from_label(const Shares *shares, double part_of_program)
{
    Prediction prediction = {.cost = (float)fmax(1 + log10(part_of_program) / decades, 0)};
    for (Share share = 0; share < SHARE_COUNT; share++) {
        double heights[BIN_COUNT], total = 0;
        for (int bin = 0; bin < BIN_COUNT; bin++)
            total += heights[bin] =
                exp(-pow((bin + 0.5 - position_of(shares->of[share])) / label_smoothing, 2) / 2);
        for (int bin = 0; bin < BIN_COUNT; bin++)
            prediction.bins[share][bin] = (float)(heights[bin] / total);
        prediction.shares[share] = (float)shares->of[share];
    }
    return prediction;
}

static void move_towards(float *mean, const float *next, size_t count, double part)
{
    for (size_t i = 0; i < count; i++)
        mean[i] += (float)part * ((next ? next[i] : 0) - mean[i]);
}

void prediction_blend(Arena *arena, Prediction *mean, const Prediction *next, double part)
{
    move_towards(mean->shares, next->shares, SHARE_COUNT, part);
    for (Share share = 0; share < SHARE_COUNT; share++)
        move_towards(mean->bins[share], next->bins[share], BIN_COUNT, part);
    move_towards(&mean->cost, &next->cost, 1, part);
    size_t count = next->line_count > mean->line_count ? next->line_count : mean->line_count;
    float(*lines)[SHARE_COUNT] = arena_alloc(arena, count, sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        if (i < mean->line_count)
            memcpy(lines[i], mean->lines[i], sizeof *lines);
        move_towards(lines[i], i < next->line_count ? next->lines[i] : NULL, SHARE_COUNT, part);
    }
    mean->line_count = count;
    mean->lines = lines;
}

Shares prediction_shares(const Prediction *prediction)
{
    double amounts[SHARE_COUNT];
    for (Share share = 0; share < SHARE_COUNT; share++)
        amounts[share] = prediction->shares[share];
    return shares_from_amounts(amounts);
}

double prediction_error(const Prediction *prediction)
{
    double error = 0;
    for (Share share = 0; share < SHARE_COUNT; share++)
        for (int bin = 0; bin < BIN_COUNT; bin++)
            error += prediction->bins[share][bin] *
                     fabs(share_at(bin + 0.5) - prediction->shares[share]);
    return error / SHARE_COUNT;
}

/* A share's histogram, with the sum of the bins before each. */
typedef struct {
    const float *bins;
    double before[BIN_COUNT];
} Histogram;

static Histogram histogram_of(const float *bins)
{
    Histogram histogram = {bins};
    for (int bin = 1; bin < BIN_COUNT; bin++)
        histogram.before[bin] = histogram.before[bin - 1] + bins[bin - 1];
    return histogram;
}

static double chance_below(const Histogram *histogram, double share)
{
    double position = position_of(share);
    int bin = position < BIN_COUNT ? (int)position : BIN_COUNT - 1;
    return histogram->before[bin] + histogram->bins[bin] * (position - bin);
}

static double share_with_chance_below(const float *bins, double chance)
{
    for (int bin = 0; bin < BIN_COUNT; chance -= bins[bin++])
        if (chance < bins[bin])
            return share_at(bin + chance / bins[bin]);
    return 1;
}

/* Shares are shown in whole points, so the ends go outwards to those. */
void prediction_interval(const Prediction *prediction, Share share, double tail, double *low,
                         double *high)
{
    const float *bins = prediction->bins[share];
    *low = floor(100 * fmin(share_with_chance_below(bins, tail), prediction->shares[share])) / 100;
    *high =
        ceil(100 * fmax(share_with_chance_below(bins, 1 - tail), prediction->shares[share])) / 100;
    *high = fmin(*high, 1);
}

/* The probability that every stall but `excluded` is less than `excess` above its threshold.
 * Calibration makes up for taking them as independent. */
static double chance_of_less(const Histogram histograms[SHARE_COUNT], Share excluded, double excess,
                             WorkloadClass workload_class)
{
    double chance = 1;
    for (Share stall = SHARE_FRONT_END; stall < SHARE_COUNT; stall++)
        if (stall != excluded)
            chance *=
                chance_below(&histograms[stall], share_threshold(stall, workload_class) + excess);
    return chance;
}

double prediction_logit(const Prediction *prediction, Share stall, WorkloadClass workload_class)
{
    const double step = 0.02, least = 1e-4;
    Histogram histograms[SHARE_COUNT];
    for (Share share = 0; share < SHARE_COUNT; share++)
        histograms[share] = histogram_of(prediction->bins[share]);
    double chance = stall == SHARE_NONE ? chance_of_less(histograms, stall, 0, workload_class) : 0;
    for (int i = 0; stall != SHARE_NONE && i * step < 1; i++) {
        double from = share_threshold(stall, workload_class) + i * step;
        chance += (chance_below(&histograms[stall], from + step) -
                   chance_below(&histograms[stall], from)) *
                  chance_of_less(histograms, stall, (i + 0.5) * step, workload_class);
    }
    chance = fmin(fmax(chance, least), 1 - least);
    return log(chance / (1 - chance));
}

Confidence prediction_confidence(const Prediction *prediction, const Calibration *calibration,
                                 WorkloadClass workload_class)
{
    Shares shares = prediction_shares(prediction);
    Confidence confidence = {.leaning = shares_bottleneck(&shares, workload_class),
                             .cost = prediction->cost};
    for (Share share = 0; share < SHARE_COUNT; share++)
        prediction_interval(prediction, share, calibration->tail, &confidence.low[share],
                            &confidence.high[share]);
    double logit = prediction_logit(prediction, confidence.leaning, workload_class);
    confidence.chance =
        1 / (1 + exp(-(calibration->slope * logit + calibration->biases[confidence.leaning])));
    confidence.is_sure = confidence.chance >= least_chance;
    return confidence;
}

double prediction_lost(const Prediction *prediction, size_t offset)
{
    double lost = 0;
    for (Share stall = SHARE_FRONT_END; offset < prediction->line_count && stall < SHARE_COUNT;
         stall++)
        lost += prediction->lines[offset][stall];
    return lost;
}
