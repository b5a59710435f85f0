#include "train/forecast/calibrate.h"

#include <math.h>

enum { BLEND_STEPS = 10, HALVINGS = 20, DESCENTS = 200 };
/* Holds a chance's slope near 1 and its biases near 0, where answers are few. */
static const double prior = 4;

typedef struct {
    Prediction prediction;
    const Shares *label;
} CalibrationCase;

typedef LIST(CalibrationCase) CalibrationCases;

static CalibrationCases list_trials(Arena *arena, const RawPredictions *answers, Basis basis,
                                    Level level, double source_part)
{
    CalibrationCases trials = {0};
    for (size_t i = 0; i < answers->count; i++) {
        const RawPrediction *answer = &answers->items[i];
        if (example_has_label(answer->example, level) &&
            raw_prediction_basis(answer, level) >= basis)
            LIST_PUSH(
                arena, &trials,
                (CalibrationCase){raw_prediction_blend(arena, answer, basis, level, source_part),
                                  &answer->example->shares[level]});
    }
    return trials;
}

static double total_error(const CalibrationCases *trials)
{
    double error = 0;
    for (size_t i = 0; i < trials->count; i++) {
        Shares shares = prediction_shares(&trials->items[i].prediction);
        error += shares_distance(&shares, trials->items[i].label);
    }
    return error;
}

void calibrate_blend(Model *model, const RawPredictions *answers)
{
    Arena scratch = {0};
    double least = INFINITY;
    for (int step = 0; step <= BLEND_STEPS; step++) {
        double part = (double)step / BLEND_STEPS, error = 0;
        for (Level level = 0; level < LEVEL_COUNT; level++) {
            arena_reset(&scratch);
            CalibrationCases trials = list_trials(&scratch, answers, BASIS_COMPILED, level, part);
            error += total_error(&trials);
        }
        model->source_part = error < least ? part : model->source_part;
        least = fmin(least, error);
    }
    arena_free(&scratch);
}

static double coverage(const CalibrationCases *trials, double tail)
{
    double held = 0, low, high;
    for (const CalibrationCase *trial = trials->items; trial < trials->items + trials->count;
         trial++)
        for (Share share = 0; share < SHARE_COUNT; share++) {
            prediction_interval(&trial->prediction, share, tail, &low, &high);
            held += low <= trial->label->of[share] && trial->label->of[share] <= high;
        }
    return held / SHARE_COUNT / (double)trials->count;
}

static double fit_tail(const CalibrationCases *trials)
{
    double wide = 0, narrow = 0.5;
    for (int i = 0; i < HALVINGS; i++) {
        double tail = (wide + narrow) / 2;
        *(coverage(trials, tail) >= INTERVAL_COVERAGE ? &wide : &narrow) = tail;
    }
    return wide;
}

typedef struct {
    Share leaning;
    double logit;
    bool is_right;
} BottleneckGuess;

/* One step of a logistic regression, which is short enough never to overshoot. */
static void descend(const BottleneckGuess *verdicts, size_t count, Calibration *own)
{
    double dslope = prior * (own->slope - 1), slope_bend = prior;
    double dbiases[SHARE_COUNT + 1] = {0}, bends[SHARE_COUNT + 1] = {0};
    for (const BottleneckGuess *each = verdicts; each < verdicts + count; each++) {
        double logit = own->slope * each->logit + own->biases[each->leaning];
        double miss = 1 / (1 + exp(-logit)) - each->is_right;
        dslope += miss * each->logit;
        slope_bend += each->logit * each->logit / 2;
        dbiases[each->leaning] += miss;
        bends[each->leaning] += 0.5;
    }
    own->slope -= dslope / slope_bend;
    for (Share stall = SHARE_FRONT_END; stall <= SHARE_NONE; stall++)
        own->biases[stall] -=
            (dbiases[stall] + prior * own->biases[stall]) / (bends[stall] + prior);
}

static void fit_chance(Arena *arena, const CalibrationCases *trials, Calibration *own)
{
    BottleneckGuess *verdicts = ARENA_NEW(arena, BottleneckGuess, trials->count);
    for (size_t i = 0; i < trials->count; i++) {
        const CalibrationCase *trial = &trials->items[i];
        Shares shares = prediction_shares(&trial->prediction);
        Share leaning = shares_bottleneck(&shares, REGIME_ANY);
        verdicts[i] =
            (BottleneckGuess){leaning, prediction_logit(&trial->prediction, leaning, REGIME_ANY),
                              leaning == shares_bottleneck(trial->label, REGIME_ANY)};
    }
    own->slope = 1;
    for (int step = 0; step < DESCENTS; step++)
        descend(verdicts, trials->count, own);
}

static Calibration calibrate(Arena *arena, const CalibrationCases *trials)
{
    if (trials->count == 0)
        return (Calibration){-1};
    double error = total_error(trials), expected = 0;
    for (size_t i = 0; i < trials->count; i++)
        expected += prediction_error(&trials->items[i].prediction);
    Calibration own = {error / (double)trials->count, error / expected, fit_tail(trials)};
    fit_chance(arena, trials, &own);
    return own;
}

void calibrate_levels(Model *model, const RawPredictions *answers)
{
    Arena scratch = {0};
    for (Basis basis = 0; basis < BASIS_COUNT; basis++)
        for (Level level = 0; level < LEVEL_COUNT; level++) {
            CalibrationCases trials =
                list_trials(&scratch, answers, basis, level, model->source_part);
            if (model_knows(model, basis, level))
                model->bases[basis].levels[level] = calibrate(&scratch, &trials);
        }
    arena_free(&scratch);
}
