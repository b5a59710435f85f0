#include "train/forecast/calibrate.h"

#include <math.h>

enum { BLEND_STEPS = 10, BISECTIONS = 20, DESCENT_STEPS = 200 };
/* An L2 penalty that holds the slope near 1 and the biases near 0 when there are few cases. */
static const double prior = 4;

typedef struct {
    Prediction prediction;
    const Shares *label;
} CalibrationCase;

typedef LIST(CalibrationCase) CalibrationCases;

static CalibrationCases list_cases(Arena *arena, const RawPredictions *raw_predictions, Basis basis,
                                   Level level, double source_part)
{
    CalibrationCases cases = {0};
    for (size_t i = 0; i < raw_predictions->count; i++) {
        const RawPrediction *raw = &raw_predictions->items[i];
        if (example_has_label(raw->example, level) && raw_prediction_basis(raw, level) >= basis)
            LIST_PUSH(arena, &cases,
                      (CalibrationCase){raw_prediction_blend(arena, raw, basis, level, source_part),
                                        &raw->example->shares[level]});
    }
    return cases;
}

static double total_error(const CalibrationCases *cases)
{
    double error = 0;
    for (size_t i = 0; i < cases->count; i++) {
        Shares shares = prediction_shares(&cases->items[i].prediction);
        error += shares_distance(&shares, cases->items[i].label);
    }
    return error;
}

void calibrate_blend(Model *model, const RawPredictions *raw_predictions)
{
    Arena scratch = {0};
    double least = INFINITY;
    for (int step = 0; step <= BLEND_STEPS; step++) {
        double part = (double)step / BLEND_STEPS, error = 0;
        for (Level level = 0; level < LEVEL_COUNT; level++) {
            arena_reset(&scratch);
            CalibrationCases cases =
                list_cases(&scratch, raw_predictions, BASIS_COMPILED, level, part);
            error += total_error(&cases);
        }
        model->source_part = error < least ? part : model->source_part;
        least = fmin(least, error);
    }
    arena_free(&scratch);
}

static double coverage(const CalibrationCases *cases, double tail)
{
    double held = 0, low, high;
    for (const CalibrationCase *each = cases->items; each < cases->items + cases->count; each++)
        for (Share share = 0; share < SHARE_COUNT; share++) {
            prediction_interval(&each->prediction, share, tail, &low, &high);
            held += low <= each->label->of[share] && each->label->of[share] <= high;
        }
    return held / SHARE_COUNT / (double)cases->count;
}

static double fit_tail(const CalibrationCases *cases)
{
    double wide = 0, narrow = 0.5;
    for (int i = 0; i < BISECTIONS; i++) {
        double tail = (wide + narrow) / 2;
        *(coverage(cases, tail) >= INTERVAL_COVERAGE ? &wide : &narrow) = tail;
    }
    return wide;
}

typedef struct {
    Share leaning;
    double logit;
    bool is_right;
} BottleneckGuess;

/* One step of a logistic regression, which is short enough never to overshoot. */
static void descend(const BottleneckGuess *guesses, size_t count, Calibration *own)
{
    double dslope = prior * (own->slope - 1), slope_curvature = prior;
    double dbiases[SHARE_COUNT + 1] = {0}, curvatures[SHARE_COUNT + 1] = {0};
    for (const BottleneckGuess *each = guesses; each < guesses + count; each++) {
        double logit = own->slope * each->logit + own->biases[each->leaning];
        double miss = 1 / (1 + exp(-logit)) - each->is_right;
        dslope += miss * each->logit;
        slope_curvature += each->logit * each->logit / 2;
        dbiases[each->leaning] += miss;
        curvatures[each->leaning] += 0.5;
    }
    own->slope -= dslope / slope_curvature;
    for (Share stall = SHARE_FRONT_END; stall <= SHARE_NONE; stall++)
        own->biases[stall] -=
            (dbiases[stall] + prior * own->biases[stall]) / (curvatures[stall] + prior);
}

static void fit_chance(Arena *arena, const CalibrationCases *cases, Calibration *own)
{
    BottleneckGuess *guesses = ARENA_NEW(arena, BottleneckGuess, cases->count);
    for (size_t i = 0; i < cases->count; i++) {
        const CalibrationCase *each = &cases->items[i];
        Shares shares = prediction_shares(&each->prediction);
        Share leaning = shares_bottleneck(&shares, WORKLOAD_CLASS_ANY);
        guesses[i] = (BottleneckGuess){
            leaning, prediction_logit(&each->prediction, leaning, WORKLOAD_CLASS_ANY),
            leaning == shares_bottleneck(each->label, WORKLOAD_CLASS_ANY)};
    }
    own->slope = 1;
    for (int step = 0; step < DESCENT_STEPS; step++)
        descend(guesses, cases->count, own);
}

static Calibration calibrate(Arena *arena, const CalibrationCases *cases)
{
    if (cases->count == 0)
        return (Calibration){-1};
    double error = total_error(cases), expected = 0;
    for (size_t i = 0; i < cases->count; i++)
        expected += prediction_error(&cases->items[i].prediction);
    Calibration own = {error / (double)cases->count, error / expected, fit_tail(cases)};
    fit_chance(arena, cases, &own);
    return own;
}

void calibrate_levels(Model *model, const RawPredictions *raw_predictions)
{
    Arena scratch = {0};
    for (Basis basis = 0; basis < BASIS_COUNT; basis++)
        for (Level level = 0; level < LEVEL_COUNT; level++) {
            CalibrationCases cases =
                list_cases(&scratch, raw_predictions, basis, level, model->source_part);
            if (model_knows(model, basis, level))
                model->bases[basis].levels[level] = calibrate(&scratch, &cases);
        }
    arena_free(&scratch);
}
