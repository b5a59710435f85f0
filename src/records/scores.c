#include "records/scores.h"

#include "records/json.h"

#include <stdio.h>

const char *predictor_name(ScoredPredictor predictor)
{
    static const char *const names[] = {"model", "median", "mean"};
    return names[predictor];
}

const char *locator_name(Locator locator)
{
    static const char *const names[] = {"trained", "attention", "size"};
    return names[locator];
}

static json_t *metrics_to_json(const Metrics *metrics)
{
    json_t *by_share = json_object();
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_object_set_new(by_share, share_key(share),
                            json_fraction(metrics->error_by_share.of[share]));
    return json_pack("{so so so so}", "absolute_error", json_fraction(metrics->absolute_error),
                     "acc_5", json_fraction(metrics->within_5), "acc_10",
                     json_fraction(metrics->within_10), "error_by_share", by_share);
}

static json_t *group_to_json(const ScoreGroup *group)
{
    json_t *object = json_pack("{sI}", "functions", (json_int_t)group->functions);
    for (ScoredPredictor predictor = 0; group->functions > 0 && predictor < PREDICTOR_COUNT;
         predictor++)
        json_object_set_new(object, predictor_name(predictor),
                            metrics_to_json(&group->of[predictor]));
    return object;
}

static json_t *counts_to_json(const BottleneckCounts *counts)
{
    return json_pack("{sI sI sI}", "labelled", (json_int_t)counts->labelled, "named",
                     (json_int_t)counts->named, "both", (json_int_t)counts->both);
}

static void set_ratio(json_t *object, ScoredPredictor rival, Ratio ratio)
{
    char key[32];
    snprintf(key, sizeof key, "ratio_to_%s", predictor_name(rival));
    json_object_set_new(object, key, json_fraction(ratio.value));
    snprintf(key, sizeof key, "ratio_to_%s_interval", predictor_name(rival));
    json_object_set_new(object, key,
                        json_pack("[oo]", json_fraction(ratio.low), json_fraction(ratio.high)));
}

static json_t *lines_to_json(const LineScores *lines)
{
    json_t *object = json_pack("{sI}", "functions", (json_int_t)lines->functions);
    for (Locator locator = 0; locator < LOCATOR_COUNT; locator++)
        json_object_set_new(object, locator_name(locator),
                            json_pack("{so so}", "first", json_fraction(lines->first[locator]),
                                      "overlap", json_fraction(lines->overlap[locator])));
    return object;
}

static json_t *facts_to_json(const FactScores *facts)
{
    json_t *object = json_pack("{so}", "right_ways", json_fraction(facts->right_ways));
    for (const FactScore *score = facts->of; score < facts->of + SCORED_FACTS; score++)
        json_object_set_new(object, score->key,
                            json_pack("{sI so so}", "cases", (json_int_t)score->cases, "loss",
                                      json_fraction(score->loss), "constant_loss",
                                      json_fraction(score->constant_loss)));
    return object;
}

static json_t *level_to_json(const LevelScores *level)
{
    json_t *programs = json_object(), *bottlenecks = json_object();
    for (size_t i = 0; i < level->programs.count; i++)
        json_object_set_new(programs, level->programs.items[i].name,
                            group_to_json(&level->programs.items[i]));
    for (Share stall = SHARE_FRONT_END; stall <= SHARE_NONE; stall++)
        json_object_set_new(bottlenecks, stall == SHARE_NONE ? "none" : share_key(stall),
                            counts_to_json(&level->bottlenecks[stall]));
    json_t *object = json_pack(
        "{so sI so so sI so s{so so} s{sI so so} so s{sI so so}}", "all",
        group_to_json(&level->all), "compiled", (json_int_t)level->compiled, "stalled",
        group_to_json(&level->stalled), "bottlenecks", bottlenecks, "unsure",
        (json_int_t)level->unsure, "stalls", counts_to_json(&level->stalls), "intervals",
        "coverage", json_fraction(level->coverage), "width", json_fraction(level->interval_width),
        "inputs", "functions", (json_int_t)level->inputs.functions, "between",
        json_fraction(level->inputs.between), "model", json_fraction(level->inputs.model), "lines",
        lines_to_json(&level->lines), "ranking", "programs", (json_int_t)level->ranking.programs,
        "by_cost", json_fraction(level->ranking.by_cost), "by_size",
        json_fraction(level->ranking.by_size));
    set_ratio(object, PREDICTOR_MEAN, level->to_mean);
    set_ratio(object, PREDICTOR_MEDIAN, level->to_median);
    if (level->facts.of->cases > 0)
        json_object_set_new(object, "facts", facts_to_json(&level->facts));
    json_object_set_new(object, "programs", programs);
    return object;
}

json_t *scores_to_json(const Scores *scores)
{
    json_t *levels = json_object();
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (scores->levels[level].all.functions > 0)
            json_object_set_new(levels, level_name(level), level_to_json(&scores->levels[level]));
    return json_pack("{si so ss ss ss so}", "schema", RESULT_SCHEMA, "cpu", json_text(scores->cpu),
                     "label_origin", origin_name(scores->origin), "split", scores->split, "side",
                     scores->side, "levels", levels);
}
