#include "report/flag_scores_view.h"

#include "base/text.h"
#include "records/json.h"

#include <math.h>
#include <string.h>

static const char *const chooser_titles[CHOOSER_COUNT] = {
    "The model", "The best fixed set", "-O3", "All eight flags", "The best for each program"};

/* The classifiers' columns are in the order of ClassifierKind. */
static void put_classes(Buffer *out, const char *title, size_t examples, const ClassScores *of)
{
    buffer_format(out, "  %-48s %8zu", title, examples);
    for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++) {
        buffer_format(out, "   %4.1f", 100 * of[kind].accuracy);
        if (isnan(of[kind].f1))
            buffer_put(out, "    -    -");
        else
            buffer_format(out, " %.2f %.2f", of[kind].f1, of[kind].average_precision);
    }
    buffer_put_char(out, '\n');
}

static void put_mean(Buffer *out, const TaskScores *first, const TaskScores *end)
{
    ClassScores means[CLASSIFIER_COUNT] = {0};
    size_t examples = 0;
    double with_f1 = 0, agreement = 0;
    for (const TaskScores *task = first; task < end; task++) {
        examples += task->examples;
        agreement += task->halves.accuracy / (double)(end - first);
        with_f1 += !isnan(task->of[0].f1);
    }
    for (const TaskScores *task = first; task < end; task++)
        for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++) {
            const ClassScores *own = &task->of[kind];
            means[kind].accuracy += own->accuracy / (double)(end - first);
            means[kind].f1 += fmax(own->f1, 0) / with_f1;
            means[kind].average_precision += fmax(own->average_precision, 0) / with_f1;
        }
    put_classes(out, "Mean", examples, means);
    buffer_format(out, "  Two halves of the runs agree on %.1f%% of the labels.\n",
                  100 * agreement);
}

static bool belong_together(const TaskScores *a, const TaskScores *b)
{
    return strcmp(a->trained_on, b->trained_on) == 0 && strcmp(a->scored_on, b->scored_on) == 0 &&
           !strchr(a->flags, ' ') == !strchr(b->flags, ' ');
}

static void put_tasks(Buffer *out, const FlagScores *scores)
{
    const TaskScores *end = scores->tasks.items + scores->tasks.count;
    for (const TaskScores *first = scores->tasks.items, *task = first; task < end; task++) {
        if (task == first)
            buffer_format(out,
                          "\n%s, trained on %s and scored on %s: accuracy in %%, F1 and average "
                          "precision\n  %48s Examples   %-14s   %-14s   %-14s   Majority\n",
                          strchr(task->flags, ' ') ? "Two flags" : "One flag", task->trained_on,
                          task->scored_on, "", "Graph network", "Plain network", "Nearest");
        put_classes(out, task->flags, task->examples, task->of);
        if (task + 1 == end || !belong_together(first, task + 1)) {
            put_mean(out, first, task + 1);
            first = task + 1;
        }
    }
}

static void put_change(Buffer *out, const char *title, Estimate estimate, double none)
{
    if (!isnan(estimate.value))
        buffer_format(out, "  %-28s %+6.1f%% (%+6.1f to %+6.1f)", title,
                      100 * (estimate.value - none), 100 * (estimate.low - none),
                      100 * (estimate.high - none));
}

static void put_speedups(Buffer *out, const SpeedupScores *scores)
{
    buffer_format(out, "\n%zu %s with %s flags, trained on %s\n", scores->programs.count,
                  scores->scored_on, scores->flags, scores->trained_on);
    buffer_format(out, "  %-28s %-26s  Over 5%% slower\n", "", "Over -O2 (95% interval)");
    for (Chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++) {
        put_change(out, chooser_titles[chooser], scores->speedups[chooser], 1);
        if (!isnan(scores->speedups[chooser].value))
            buffer_format(out, "  %zu\n", scores->slowed[chooser]);
    }
    put_change(out, "Model over the fixed set", scores->over_fixed, 1);
    buffer_put_char(out, '\n');
    put_change(out, "Model over all eight", scores->over_all_eight, 1);
    buffer_put_char(out, '\n');
    put_change(out, "Gap closed", scores->gap_closed, 0);
    buffer_put_char(out, '\n');
    if (scores->moved > 0)
        buffer_format(out, "  It leaves -O2 for %zu, and %zu of those lie in its 90%% interval.\n",
                      scores->moved, scores->covered);
    if (scores->rejected > 0)
        buffer_format(
            out, "  For %zu the model's set failed or changed the output, and counts as -O2.\n",
            scores->rejected);
}

void report_flag_scores(Buffer *out, const FlagScores *scores, const char *format)
{
    if (strcmp(format, "json") == 0) {
        json_put_document(out, flag_scores_to_json(scores));
        return;
    }
    buffer_put(out, strcmp(scores->side, "outside") == 0 ? "Programs that the model has not seen"
                    : strcmp(scores->side, "test") == 0
                        ? "Cross-validated over all families"
                        : "Cross-validated without the test families");
    if (strcmp(scores->split, "families") != 0)
        buffer_format(out, ", split by %s", scores->split);
    buffer_put(out, ". Times are from ");
    text_put_printable(out, scores->cpu);
    buffer_put(out, " with ");
    text_put_printable(out, scores->compiler);
    buffer_put(out, ".\n");
    put_tasks(out, scores);
    for (size_t i = 0; i < scores->speedups.count; i++)
        put_speedups(out, &scores->speedups.items[i]);
}
