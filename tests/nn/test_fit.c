/* The fitting loop on a straight line, and the files that it and models are kept in. */
#include "base/files/file.h"
#include "nn/fit.h"
#include "nn/weight_file.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum { EXAMPLES = 50 };

typedef struct {
    int validations, pause_after;
    bool best_is_first; /* makes every later validation worse */
    float first_weights[2];
} Line;

static size_t cost(void *context, size_t example)
{
    (void)context;
    return example % 7;
}

/* y = 2x - 1, with a little noise. */
static float learn(void *context, Arena *scratch, const float *weights, float *gradients,
                   size_t example, float scale, Random *random)
{
    (void)context, (void)scratch;
    float x = (float)example / EXAMPLES, y = 2 * x - 1 + (float)(random_unit(random) - 0.5) / 100;
    float miss = weights[0] * x + weights[1] - y;
    gradients[0] += scale * 2 * miss * x;
    gradients[1] += scale * 2 * miss;
    return miss * miss;
}

static double validate(void *context, const float *weights)
{
    Line *line = context;
    if (line->validations++ == 0)
        memcpy(line->first_weights, weights, sizeof line->first_weights);
    return line->best_is_first ? -line->validations : -hypotf(weights[0] - 2, weights[1] + 1);
}

static bool report(void *context, const FitStatus *status, bool validated)
{
    (void)status, (void)validated;
    const Line *line = context;
    return line->validations != line->pause_after;
}

static const FitSettings settings = {.epochs = 60,
                                     .batch = 4,
                                     .accumulation = 2,
                                     .patience = 1000,
                                     .learning_rate = 0.1,
                                     .averaging = 0.5};

static FitTask task_for(Line *line)
{
    return (FitTask){2, EXAMPLES, line, cost, learn, validate, report, 3, NULL, "line"};
}

static FitStatus fit(const FitTask *task, const FitSettings *with, float weights[2])
{
    Error error;
    FitStatus status;
    assert_ok(fit_run(task, with, weights, &status, &error), &error);
    return status;
}

static void finds_the_line(void **state)
{
    (void)state;
    Line line = {0};
    FitTask task = task_for(&line);
    float weights[2] = {0};
    fit(&task, &settings, weights);
    assert_near(weights[0], 2, 0.01);
    assert_near(weights[1], -1, 0.01);
    assert_int_equal(line.validations, 2 * settings.epochs);
}

static void accumulating_batches_equals_one_larger_batch(void **state)
{
    (void)state;
    FitSettings small = settings, large = settings;
    small.epochs = large.epochs = 2;
    large.batch = 8;
    large.accumulation = 1;
    FitTask task = task_for(&(Line){0});
    float accumulated[2] = {0}, whole[2] = {0};
    fit(&task, &small, accumulated);
    task.threads = 1;
    fit(&task, &large, whole);
    assert_true(fabsf(whole[0]) > 0.1F);
    assert_near(accumulated[0], whole[0], 1e-5);
    assert_near(accumulated[1], whole[1], 1e-5);
}

static void stops_early_and_keeps_the_best(void **state)
{
    (void)state;
    Line line = {.best_is_first = true};
    FitTask task = task_for(&line);
    FitSettings impatient = settings;
    impatient.patience = 3;
    float weights[2] = {0};
    fit(&task, &impatient, weights);
    assert_int_equal(line.validations, 4);
    assert_memory_equal(weights, line.first_weights, sizeof weights);
}

static void a_resumed_run_ends_where_an_unbroken_one_does(void **state)
{
    (void)state;
    FitSettings brief = settings;
    brief.epochs = 6;
    FitTask task = task_for(&(Line){0});
    float unbroken[2] = {0}, paused[2] = {0}, resumed[2] = {0};
    fit(&task, &brief, unbroken);

    task = task_for(&(Line){.pause_after = 5});
    task.checkpoint = scratch_path("line.checkpoint");
    FitStatus status = fit(&task, &brief, paused);
    assert_true(status.step < status.total_steps);
    Line rest = {0};
    task.context = &rest;
    fit(&task, &brief, resumed);
    assert_int_equal(rest.validations, 2 * 6 - 5);
    assert_memory_equal(resumed, unbroken, sizeof resumed);

    Error error;
    task.identity = "another line";
    assert_false(fit_run(&task, &brief, resumed, &status, &error));
    assert_contains(error.message, "other data or other settings");
}

static void divergence_is_an_error(void **state)
{
    (void)state;
    FitTask task = task_for(&(Line){0});
    float weights[2] = {NAN, 0};
    FitStatus status;
    Error error;
    assert_false(fit_run(&task, &settings, weights, &status, &error));
    assert_contains(error.message, "diverged");
}

static const char *write_sample(float last)
{
    float values[] = {1, -2, last};
    WeightFile file = {json_pack("{ss}", "kind", "sample"), values, COUNT_OF(values)};
    Error error;
    const char *path = scratch_path("sample");
    assert_ok(weight_file_write(path, &file, &error), &error);
    json_decref(file.description);
    return path;
}

static const char *refusal(const char *path, const char *kind)
{
    WeightFile file;
    Error error;
    assert_false(weight_file_read(test_arena(), path, kind, &file, &error));
    assert_string_equal(error.place, path);
    return arena_string(test_arena(), error.message);
}

static void a_file_reads_back_only_whole(void **state)
{
    (void)state;
    const char *path = write_sample(0.5F);
    WeightFile file;
    Error error;
    assert_ok(weight_file_read(test_arena(), path, "sample", &file, &error), &error);
    assert_int_equal(file.count, 3);
    assert_near(file.values[2], 0.5, 0);
    json_decref(file.description);
    assert_contains(refusal(path, "model"), "a sample, not a model");

    Bytes whole;
    assert_ok(file_read(test_arena(), path, SIZE_MAX, &whole, &error), &error);
    for (size_t i = 0; i < whole.size; i++) {
        refusal(scratch_bytes("cut", whole.bytes, i), "sample");
        whole.bytes[i] ^= 0x10;
        refusal(scratch_bytes("flipped", whole.bytes, whole.size), "sample");
        whole.bytes[i] ^= 0x10;
    }
    whole.bytes[8] = 2;
    assert_contains(refusal(scratch_bytes("newer", whole.bytes, whole.size), "sample"), "format 2");
    assert_contains(refusal(write_sample(NAN), "sample"), "not a finite number");
    assert_contains(refusal(write_sample(-1e30F), "sample"), "far too large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_line),
        cmocka_unit_test(accumulating_batches_equals_one_larger_batch),
        cmocka_unit_test(stops_early_and_keeps_the_best),
        cmocka_unit_test(a_resumed_run_ends_where_an_unbroken_one_does),
        cmocka_unit_test(divergence_is_an_error),
        cmocka_unit_test(a_file_reads_back_only_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
