/* The networks are fitted one after another, each with a checkpoint of its own. One that is
 * finished resumes at its end, so a run goes on from wherever it stopped. */
#include "train/forecast/train.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "base/hash.h"
#include "base/progress.h"
#include "records/json.h"
#include "train/facts/fact_plan.h"
#include "train/forecast/calibrate.h"
#include "train/forecast/evaluate.h"
#include "train/forecast/plan.h"
#include "train/forecast/record.h"

#include <stdio.h>

typedef struct {
    Arena *arena;
    const TrainRequest *request;
    Dataset dataset;
    Model model;
    FactNetworks fitted_facts; /* the model's, once they are finished */
    json_t *record;
    StringList checkpoints;
    double started;
    double best_epoch; /* of the first network */
    bool is_paused;
} Training;

static bool load_data(Training *training, Error *error)
{
    const TrainRequest *request = training->request;
    Dataset *dataset = &training->dataset;
    Arena *arena = training->arena;
    if (!dataset_load(arena, &request->folders, dataset, error) ||
        !split_apply(dataset, request->split, error) ||
        !dataset_read_sources(arena, dataset, SIDE_TRAIN, SIDE_VALIDATION, request->folders.work,
                              request->threads, error) ||
        !split_check_side(dataset, SIDE_TRAIN, error) ||
        !split_check_side(dataset, SIDE_VALIDATION, error))
        return false;
    const Model *reused[] = {request->kept, request->kept_facts, request->teacher};
    for (size_t i = 0; i < COUNT_OF(reused); i++)
        if (reused[i] && !record_check_unseen(reused[i], dataset, request->split, error))
            return false;
    for (Level level = 0; level < LEVEL_COUNT; level++)
        progress_note("-%s: %zu real functions to train on, %zu to validate on", level_name(level),
                      split_count(dataset, SIDE_TRAIN, level),
                      split_count(dataset, SIDE_VALIDATION, level));
    training->model.cpu = dataset->cpu;
    return true;
}

static bool build_line_graphs(Training *training, const Model *reader, Error *error)
{
    const TrainRequest *request = training->request;
    LineGraphPlan plan = {model_needs(reader), request->split == SPLIT_RANDOM,
                          .alone_in_training = request->settings.alone};
    return dataset_build_line_graphs(training->arena, &training->dataset, &plan, &request->folders,
                                     request->threads, error);
}

static bool report(void *owner, const FitStatus *status, bool validated)
{
    const Training *training = owner;
    double elapsed = clock_seconds() - training->started;
    if (validated)
        progress_note("epoch %5.1f  loss %.3f  validation error %.4f%s  %.0f s", status->epoch,
                      status->loss, -status->score, status->stale == 0 ? " best" : "     ",
                      elapsed);
    else
        progress_status("step %zu of %zu", status->step, status->total_steps);
    return training->request->seconds <= 0 || elapsed < training->request->seconds;
}

/* A digest of all that a checkpoint's weights depend on, with the weights that it starts from. */
static Sha256 identify(const Training *training, json_t *record, const float *weights, size_t count)
{
    const FactNetworks *facts = &training->fitted_facts;
    Buffer text = {0};
    json_put(&text, record, false);
    vocabulary_format(training->model.vocabulary, &text, &text);
    buffer_format(&text, "%llx", (unsigned long long)line_graph_fingerprint(facts->members > 0));
    if (facts->members > 0)
        buffer_append(&text, facts->weights, fact_networks_size(facts) * sizeof(float));
    buffer_append(&text, weights, count * sizeof *weights);
    Sha256 identity = hash_sha256(text.bytes, text.size);
    buffer_free(&text);
    return identity;
}

/* `kind` is as in "source". */
static bool fit_member(Training *training, FitTask task, const BasisSettings *own, const char *kind,
                       int member, float *weights, Error *error)
{
    const TrainRequest *request = training->request;
    FitSettings settings = request->settings.fit;
    settings.epochs = own->epochs;
    settings.learning_rate = own->learning_rate;
    settings.weight_decay = own->weight_decay;
    settings.seed += member;
    settings.accumulation = own == &request->settings.facts ? 1 : settings.accumulation;

    Sha256 identity = identify(training, training->record, weights, task.weight_count);
    json_t *released_record = record_as_released(training->record);
    Sha256 released = identify(training, released_record, weights, task.weight_count);
    json_decref(released_record);
    task.released_identity = own == &request->settings.facts ? NULL : released.hex;
    size_t number = training->checkpoints.count + 1;
    task.identity = identity.hex;
    task.checkpoint = arena_format(training->arena, "%s.checkpoint%s", request->output,
                                   number > 1 ? arena_format(training->arena, "-%zu", number) : "");
    LIST_PUSH(training->arena, &training->checkpoints, task.checkpoint);
    progress_note("%s network %d of %d: %zu weights, %zu graphs", kind, member + 1, own->members,
                  task.weight_count, task.example_count);
    if (file_exists(task.checkpoint))
        progress_note("found the checkpoint %s", task.checkpoint);
    FitStatus status;
    if (!fit_run(&task, &settings, weights, &status, error))
        return false;
    training->is_paused = !fit_is_over(&status, &settings);
    training->best_epoch = number == 1 ? status.best_epoch : training->best_epoch;
    return true;
}

static bool fit_basis(Training *training, Basis basis, Error *error)
{
    const TrainRequest *request = training->request;
    Model *model = &training->model;
    Ensemble *ensemble = &model->bases[basis];
    if (!plan_basis(training->arena, request, &training->dataset, basis, model, error))
        return false;
    TrainingJob job = plan_job(training->arena, request, &training->dataset, basis, model);
    job.report = report;
    job.owner = training;
    if (ensemble->members > 0 && job.samples.count == 0)
        return error_set(error, "every function on the training side is over --max-nodes");
    for (int member = 0; member < ensemble->members; member++) {
        if (!fit_member(training, training_job_task(&job), plan_settings(request, basis),
                        basis_name(basis), member, ensemble_member(ensemble, member), error))
            return false;
        ensemble->members = training->is_paused ? member + 1 : ensemble->members;
    }
    return true;
}

static bool fit_facts(Training *training, Error *error)
{
    const TrainRequest *request = training->request;
    FactNetworks *facts = &training->model.facts;
    Arena own = {0};
    FactJob *jobs;
    bool ok = fact_plan(training->arena, &own, request, &training->dataset, facts, &jobs, error);
    for (int member = 0; ok && member < facts->members && !training->is_paused; member++) {
        jobs[member].report = report;
        jobs[member].owner = training;
        ok = fit_member(training, fact_job_task(&jobs[member]), &request->settings.facts, "fact",
                        member, jobs[member].member.weights, error);
    }
    if (training->is_paused)
        *facts = (FactNetworks){0};
    arena_free(&own);
    return ok;
}

static bool fit_compiled(Training *training, Error *error)
{
    const TrainRequest *request = training->request;
    Model *model = &training->model;
    if (request->kept_facts)
        model->facts = request->kept_facts->facts;
    else if (!fit_facts(training, error))
        return false;
    training->fitted_facts = model->facts;
    model->bases[BASIS_COMPILED].architecture = request->settings.compiled.architecture;
    return training->is_paused || (build_line_graphs(training, model, error) &&
                                   fit_basis(training, BASIS_COMPILED, error));
}

static bool fit_model(Training *training, Error *error)
{
    const TrainRequest *request = training->request;
    training->started = clock_seconds();
    if (request->kept) {
        training->model.bases[BASIS_SOURCE] = request->kept->bases[BASIS_SOURCE];
        training->model.vocabulary = request->kept->vocabulary;
    }
    const Model *teacher = request->kept ? NULL : request->teacher;
    if (teacher && teacher->bases[BASIS_COMPILED].members > 0 &&
        !build_line_graphs(training, teacher, error))
        return false;
    return (request->kept || fit_basis(training, BASIS_SOURCE, error)) &&
           (request->source_only || training->is_paused || fit_compiled(training, error));
}

static bool save_model(Training *training, Scores *scores, Error *error)
{
    const TrainRequest *request = training->request;
    Arena *arena = training->arena;
    Model *model = &training->model;
    RawPredictions raw_predictions = evaluate_predictions(
        arena, model, PRECISION_FULL, &training->dataset, SIDE_VALIDATION, false, request->threads);
    calibrate_blend(model, &raw_predictions);
    calibrate_levels(model, &raw_predictions);
    *scores = evaluate_scores(arena, model, &training->dataset, request->split, SIDE_VALIDATION,
                              &raw_predictions);
    json_t *record = training->record;
    json_object_set_new(record, "perfcast", json_string(PERFCAST_VERSION));
    json_object_set_new(record, "best_epoch", json_fraction(training->best_epoch));
    json_object_set_new(record, "finished", json_boolean(!training->is_paused));
    json_object_set_new(record, "scores", scores_to_json(scores));
    model->record = json_string_in(arena, record);
    if (!model_save(model, request->output, error))
        return false;
    progress_note("wrote %s", request->output);
    if (training->is_paused)
        progress_note("paused at the time limit; the same command goes on from here");
    for (size_t i = 0; !training->is_paused && i < training->checkpoints.count; i++)
        remove(training->checkpoints.items[i]);
    return true;
}

bool train_model(Arena *arena, const TrainRequest *request, Scores *scores, Error *error)
{
    Training training = {arena, request};
    if (!load_data(&training, error))
        return false;
    training.record = record_training(request, &training.dataset);
    bool ok = fit_model(&training, error) && save_model(&training, scores, error);
    json_decref(training.record);
    return ok;
}
