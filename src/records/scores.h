/* How close a model comes to the labels of one side of a split, beside its dumbest rivals. */
#pragma once

#include "records/labels.h"

/* The rivals answer every function with the mean, or each share's median, of the training side. */
typedef enum { PREDICTOR_MODEL, PREDICTOR_MEDIAN, PREDICTOR_MEAN, PREDICTOR_COUNT } ScoredPredictor;

const char *predictor_name(ScoredPredictor predictor);

/* The paper's measures, each a mean over functions and shares. */
typedef struct {
    double absolute_error;
    double within_5, within_10; /* Acc@5% and Acc@10%, as fractions */
    Shares error_by_share;      /* these do not add up to 1 */
} Metrics;

typedef struct {
    const char *name;
    size_t functions;
    Metrics of[PREDICTOR_COUNT];
} ScoreGroup;

/* How often a stall is the bottleneck of the label, of the forecast, and of both. */
typedef struct {
    size_t labelled, named, both;
} BottleneckCounts;

/* The model's error over a rival's, with its 95% interval from resampling programs. */
typedef struct {
    double value, low, high;
} Ratio;

/* Over the functions that ran on several inputs: the distance from one input's label. */
typedef struct {
    size_t functions;
    double between, model; /* of another input's, and of the forecast */
} InputScores;

/* Ways to tell where a function loses its slots. The last goes by each line's nodes. */
typedef enum { LOCATOR_TRAINED, LOCATOR_ATTENTION, LOCATOR_SIZE, LOCATOR_COUNT } Locator;

const char *locator_name(Locator locator);

typedef struct {
    size_t functions;
    double first[LOCATOR_COUNT];   /* how often its first line is the label's */
    double overlap[LOCATOR_COUNT]; /* the part of the lost slots that it puts on the right lines */
} LineScores;

/* The part of a program's cost that is in the first tenth of its functions, in each order. */
typedef struct {
    size_t programs;
    double by_cost, by_size;
} RankScores;

/* How far one kind of predicted fact is from its labels, beside the best constant. */
typedef struct {
    const char *key;
    size_t cases;
    double loss, constant_loss;
} FactScore;

enum { SCORED_FACTS = 7 };

/* Zeroed if they were not scored. */
typedef struct {
    FactScore of[SCORED_FACTS];
    double right_ways; /* the part of the branches whose usual way is predicted */
} FactScores;

typedef struct {
    ScoreGroup all;
    ScoreGroup stalled; /* functions labelled over 30% Bad Speculation or Back-End */
    LIST(ScoreGroup) programs;
    size_t compiled; /* functions that were forecast on that basis */
    Ratio to_mean, to_median;
    BottleneckCounts bottlenecks[SHARE_COUNT + 1]; /* the last is for none */
    size_t unsure;                                 /* forecasts that name neither one nor none */
    BottleneckCounts stalls; /* stalled functions; those with any stall named; with theirs */
    double coverage, interval_width;
    InputScores inputs;
    LineScores lines;
    RankScores ranking;
    FactScores facts;
} LevelScores;

typedef struct {
    const char *split, *side;
    const char *cpu;
    Origin origin;                   /* of the labels */
    LevelScores levels[LEVEL_COUNT]; /* one with no functions was not scored */
} Scores;

/* The caller releases it. */
json_t *scores_to_json(const Scores *scores);
