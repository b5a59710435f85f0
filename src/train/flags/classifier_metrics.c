#include "train/flags/classifier_metrics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    float score;
    bool is_member;
} Ranked;

static int by_falling_score(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

static int chosen_class(const ClassPrediction *prediction, int classes)
{
    int best = 0;
    for (int class = 1; class < classes; class ++)
        best = prediction->probabilities[class] > prediction->probabilities[best] ? class : best;
    return best;
}

/* Predictions with equal scores are taken together, so that their order cannot matter. */
static void add_curve(ClassScores *sums, Ranked *ranked, size_t count, size_t members)
{
    qsort(ranked, count, sizeof *ranked, by_falling_score);
    double best[RECALL_STEPS] = {0};
    size_t found = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        found += ranked[i].is_member;
        if (i + 1 < count && ranked[i + 1].score == ranked[i].score)
            continue;
        double precision = (double)found / (double)(i + 1);
        sums->average_precision += precision * (double)(found - before) / (double)members;
        before = found;
        for (size_t step = 0; step < found * RECALL_STEPS / members; step++)
            best[step] = fmax(best[step], precision);
    }
    for (size_t step = 0; step < RECALL_STEPS; step++)
        sums->precisions[step] += best[step];
}

ClassScores classifier_metrics(const ClassPrediction *predictions, size_t count, int classes)
{
    ClassScores scores = {0};
    for (size_t i = 0; i < count; i++)
        scores.accuracy +=
            (chosen_class(&predictions[i], classes) == predictions[i].label) / (double)count;
    Ranked *ranked = heap_alloc(count, sizeof *ranked);
    int occurring = 0;
    for (int class = 1; class < classes; class ++) {
        size_t members = 0, chosen = 0, both = 0;
        for (size_t i = 0; i < count; i++) {
            ranked[i] =
                (Ranked){predictions[i].probabilities[class], predictions[i].label == class};
            bool is_chosen = chosen_class(&predictions[i], classes) == class;
            members += ranked[i].is_member;
            chosen += is_chosen;
            both += is_chosen && ranked[i].is_member;
        }
        if (members == 0)
            continue;
        occurring++;
        scores.f1 += 2 * (double)both / (double)(members + chosen);
        add_curve(&scores, ranked, count, members);
    }
    free(ranked);
    double share = occurring > 0 ? 1.0 / occurring : NAN;
    scores.f1 *= share;
    scores.average_precision *= share;
    for (size_t step = 0; step < RECALL_STEPS; step++)
        scores.precisions[step] *= share;
    return scores;
}
