#include "report/scores_view.h"

#include "base/text.h"
#include "records/json.h"

#include <string.h>

static void put_predictors(Buffer *out, const char *title, const ScoreGroup *group)
{
    buffer_format(out, "  %-22s AbsoluteError  Acc@5%%  Acc@10%%\n", title);
    for (ScoredPredictor predictor = 0; predictor < PREDICTOR_COUNT; predictor++) {
        const Metrics *metrics = &group->of[predictor];
        buffer_format(out, "    %-20s %13.4f  %5.1f%%  %6.1f%%\n", predictor_name(predictor),
                      metrics->absolute_error, 100 * metrics->within_5, 100 * metrics->within_10);
    }
}

static void put_bottlenecks(Buffer *out, const LevelScores *level)
{
    buffer_put(out, "  Bottleneck             Labelled  Named  Both\n");
    for (Share stall = SHARE_FRONT_END; stall <= SHARE_NONE; stall++) {
        const BottleneckCounts *counts = &level->bottlenecks[stall];
        buffer_format(out, "    %-20s %8zu  %5zu  %4zu\n",
                      stall == SHARE_NONE ? "none" : share_title(stall), counts->labelled,
                      counts->named, counts->both);
    }
    buffer_format(out, "    %-20s %8s  %5zu\n", "depends on the data", "", level->unsure);
    buffer_format(out, "    %-20s %8zu  %5zu  %4zu\n", "of the stalled", level->stalls.labelled,
                  level->stalls.named, level->stalls.both);
}

static void put_details(Buffer *out, const LevelScores *level)
{
    if (level->lines.functions > 0)
        buffer_format(out, "  Lines of %-5zu functions   First  Overlap\n", level->lines.functions);
    for (Locator locator = 0; level->lines.functions > 0 && locator < LOCATOR_COUNT; locator++)
        buffer_format(out, "    %-22s %6.1f%% %7.1f%%\n", locator_name(locator),
                      100 * level->lines.first[locator], 100 * level->lines.overlap[locator]);
    buffer_format(out,
                  "  The 80%% intervals hold %.1f%% of the shares, and are %.1f points wide.\n",
                  100 * level->coverage, 100 * level->interval_width);
    if (level->inputs.functions > 0)
        buffer_format(out,
                      "  In %zu functions with several inputs, one's label is %.4f from another's, "
                      "and %.4f from the forecast.\n",
                      level->inputs.functions, level->inputs.between, level->inputs.model);
    if (level->ranking.programs > 0)
        buffer_format(out,
                      "  The first tenth of a program's functions has %.0f%% of its cost; the "
                      "largest tenth has %.0f%%.\n",
                      100 * level->ranking.by_cost, 100 * level->ranking.by_size);
}

static void put_facts(Buffer *out, const FactScores *facts)
{
    buffer_put(out, "  Predicted facts           Cases    Loss  Of a constant's\n");
    for (const FactScore *score = facts->of; score < facts->of + SCORED_FACTS; score++)
        if (score->constant_loss > 0)
            buffer_format(out, "    %-20s %8zu  %.4f  %15.3f\n", score->key, score->cases,
                          score->loss, score->loss / score->constant_loss);
    buffer_format(out, "  The usual way of %.1f%% of the branches is predicted.\n",
                  100 * facts->right_ways);
}

static void put_ratio(Buffer *out, const LevelScores *level, ScoredPredictor baseline, Ratio ratio)
{
    if (level->all.of[baseline].absolute_error == 0)
        return;
    buffer_format(out, "  The model's error is %.3f of the %s predictor's", ratio.value,
                  predictor_name(baseline));
    if (level->programs.count > 1)
        buffer_format(out, " (95%% interval: %.3f to %.3f)", ratio.low, ratio.high);
    buffer_put(out, ".\n");
}

static void put_programs(Buffer *out, const LevelScores *level)
{
    buffer_put(out, "  Functions   model  median    mean  AbsoluteError by program\n");
    for (size_t i = 0; i < level->programs.count; i++) {
        const ScoreGroup *program = &level->programs.items[i];
        buffer_format(out, "  %9zu", program->functions);
        for (ScoredPredictor predictor = 0; predictor < PREDICTOR_COUNT; predictor++)
            buffer_format(out, "  %.4f", program->of[predictor].absolute_error);
        buffer_put(out, "  ");
        text_put_printable(out, program->name);
        buffer_put_char(out, '\n');
    }
}

static void put_level(Buffer *out, Level level, const LevelScores *scores)
{
    buffer_format(out,
                  "\n-%s: %zu functions, %zu compiled, %zu stalled (over 30%% Bad Speculation or "
                  "Back-End)\n",
                  level_name(level), scores->all.functions, scores->compiled,
                  scores->stalled.functions);
    put_predictors(out, "All", &scores->all);
    if (scores->stalled.functions > 0)
        put_predictors(out, "Stalled", &scores->stalled);
    put_bottlenecks(out, scores);
    put_programs(out, scores);
    if (scores->facts.of->cases > 0)
        put_facts(out, &scores->facts);
    put_details(out, scores);
    put_ratio(out, scores, PREDICTOR_MEAN, scores->to_mean);
    put_ratio(out, scores, PREDICTOR_MEDIAN, scores->to_median);
}

static void put_table(Buffer *out, const Scores *scores)
{
    buffer_format(out, "The %s side of the %s split, against %s labels for ", scores->side,
                  scores->split, origin_name(scores->origin));
    text_put_printable(out, scores->cpu);
    buffer_put(out, ".\n");
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (scores->levels[level].all.functions > 0)
            put_level(out, level, &scores->levels[level]);
}

void report_scores(Buffer *out, const Scores *scores, const char *format, const char *record)
{
    if (strcmp(format, "json") != 0) {
        put_table(out, scores);
        return;
    }
    json_t *root = scores_to_json(scores);
    if (record)
        json_object_set_new(root, "model", json_loads(record, 0, NULL));
    json_put_document(out, root);
}
