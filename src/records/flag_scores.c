#include "records/flag_scores.h"

#include "records/json.h"
#include "records/result.h"

#include <math.h>

static const char *chooser_key(Chooser chooser)
{
    static const char *const keys[] = {
#define X(constant, key) key,
        CHOOSERS(X)
#undef X
    };
    return keys[chooser];
}

static const char *classifier_key(ClassifierKind kind)
{
    static const char *const keys[] = {
#define X(constant, key) key,
        CLASSIFIERS(X)
#undef X
    };
    return keys[kind];
}

static json_t *json_figure(double value)
{
    return isfinite(value) ? json_fraction(value) : json_null();
}

json_t *estimate_to_json(Estimate estimate)
{
    if (!isfinite(estimate.value))
        return json_null();
    return json_pack("{so so so}", "value", json_figure(estimate.value), "low",
                     json_figure(estimate.low), "high", json_figure(estimate.high));
}

static json_t *program_json(const ProgramSpeedups *program)
{
    json_t *speedups = json_object();
    for (Chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++)
        json_object_set_new(speedups, chooser_key(chooser),
                            json_figure(program->speedups[chooser]));
    return json_pack("{so so so so so so so so sb}", "name", json_text(program->name), "family",
                     json_text(program->family), "set", json_text(program->set), "fixed_set",
                     json_text(program->fixed_set), "speedups", speedups, "expected",
                     estimate_to_json(program->expected), "slowest", json_figure(program->slowest),
                     "fastest", json_figure(program->fastest), "rejected", program->rejected > 0);
}

static json_t *speedups_json(const SpeedupScores *scores)
{
    json_t *choosers = json_object(), *programs = json_array();
    for (Chooser chooser = 0; chooser < CHOOSER_COUNT; chooser++)
        json_object_set_new(choosers, chooser_key(chooser),
                            json_pack("{so sI}", "speedup",
                                      estimate_to_json(scores->speedups[chooser]), "slowed",
                                      (json_int_t)scores->slowed[chooser]));
    for (size_t i = 0; i < scores->programs.count; i++)
        json_array_append_new(programs, program_json(&scores->programs.items[i]));
    return json_pack("{ss ss ss so so so so sI sI so}", "trained_on", scores->trained_on,
                     "scored_on", scores->scored_on, "flags", scores->flags, "choosers", choosers,
                     "over_fixed", estimate_to_json(scores->over_fixed), "over_all_eight",
                     estimate_to_json(scores->over_all_eight), "gap_closed",
                     estimate_to_json(scores->gap_closed), "moved", (json_int_t)scores->moved,
                     "covered", (json_int_t)scores->covered, "programs", programs);
}

static json_t *task_json(const TaskScores *task)
{
    json_t *classifiers = json_object();
    for (ClassifierKind kind = 0; kind < CLASSIFIER_COUNT; kind++) {
        const ClassScores *scores = &task->of[kind];
        json_t *precisions = json_array();
        for (size_t i = 0; i < RECALL_STEPS; i++)
            json_array_append_new(precisions, json_figure(scores->precisions[i]));
        json_object_set_new(classifiers, classifier_key(kind),
                            json_pack("{so so so so}", "accuracy", json_figure(scores->accuracy),
                                      "f1", json_figure(scores->f1), "average_precision",
                                      json_figure(scores->average_precision), "precision_by_recall",
                                      precisions));
    }
    return json_pack("{ss ss ss sI so s{so so}}", "trained_on", task->trained_on, "scored_on",
                     task->scored_on, "flags", task->flags, "examples", (json_int_t)task->examples,
                     "classifiers", classifiers, "halves", "accuracy",
                     json_figure(task->halves.accuracy), "f1", json_figure(task->halves.f1));
}

json_t *flag_scores_to_json(const FlagScores *scores)
{
    json_t *tasks = json_array(), *speedups = json_array();
    for (size_t i = 0; i < scores->tasks.count; i++)
        json_array_append_new(tasks, task_json(&scores->tasks.items[i]));
    for (size_t i = 0; i < scores->speedups.count; i++)
        json_array_append_new(speedups, speedups_json(&scores->speedups.items[i]));
    return json_pack("{si ss ss so so so so}", "schema", RESULT_SCHEMA, "side", scores->side,
                     "split", scores->split, "cpu", json_text(scores->cpu), "compiler",
                     json_text(scores->compiler), "tasks", tasks, "speedups", speedups);
}
