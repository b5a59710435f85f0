/* Version 1 of each stored format still opens, whole. data/README.md describes the files. */
#include "flags/tuning_dataset.h"
#include "pipeline/host_cpu.h"
#include "records/timings.h"
#include "support/support.h"
#include "tune/journal.h"

#include <math.h>
#include <unistd.h>

#define FOLDERS "--corpus corpus --data data --work work"

static int copy_files(void **state)
{
    (void)state;
    return run_shell("cp -r '" PROJECT_ROOT "/tests/formats/data/v1/.' .").status;
}

/* Fails unless `now` has all that `old` has. It may have more fields. */
static void check_holds(const char *path, const json_t *now, const json_t *old, double tolerance)
{
    const char *key;
    size_t index;
    json_t *part;
    REQUIRE(now, "%s is missing", path);
    if (json_is_object(old)) {
        json_object_foreach((json_t *)old, key, part)
            check_holds(arena_format(test_arena(), "%s.%s", path, key), json_object_get(now, key),
                        part, tolerance);
    } else if (json_is_array(old)) {
        REQUIRE(json_array_size(now) == json_array_size(old), "%s has another length", path);
        json_array_foreach(old, index, part)
            check_holds(arena_format(test_arena(), "%s[%zu]", path, index),
                        json_array_get(now, index), part, tolerance);
    } else if (json_is_real(old) && json_is_number(now)) {
        REQUIRE(fabs(json_number_value(now) - json_real_value(old)) <= tolerance,
                "%s is %g, not %g", path, json_number_value(now), json_real_value(old));
    } else {
        REQUIRE(json_equal(now, old), "%s has changed", path);
    }
}

static void check_prints(const char *command, const char *file, double tolerance)
{
    check_holds(file, parse_json(shell_output(command)), parse_json(read_text(scratch_path(file))),
                tolerance);
}

static void results_are_shown_whole(void **state)
{
    (void)state;
    static const char *const names[] = {"run", "saved-run", "forecast", "import"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *file = arena_format(test_arena(), "results/%s.json", names[i]);
        check_prints(arena_format(test_arena(), "perfcast show %s --format json", file), file,
                     1.5e-4); /* shares are stored to four decimals, and scaled to add up to 1 */
    }
}

static void a_trace_is_replayed_whole(void **state)
{
    (void)state;
    const json_t *total =
        json_object_get(parse_json(shell_output("perfcast measure --replay traces/count.trace -o "
                                                "again.json 2>/dev/null && cat again.json")),
                        "total");
    assert_int_equal(json_integer_value(json_object_get(total, "instructions")), 4 * 700000 + 4);
    assert_int_equal(json_integer_value(json_object_get(total, "exit_status")), 0);
    assert_near(json_number_value(json_object_get(total, "cycles")) / 700000, 3, 0.1);
    assert_true(json_integer_value(json_object_get(total, "kernel_cycles")) > 0);
}

static void cpu_tables_keep_every_field(void **state)
{
    (void)state;
    check_prints("perfcast measure --show-cpu --cpu cpus/whole.json --format json",
                 "cpus/whole.json", 0);
    const json_t *shown = parse_json(
        shell_output("perfcast measure --show-cpu --cpu cpus/changes.json --format json"));
    const json_t *changes = parse_json(read_text(scratch_path("cpus/changes.json")));
    check_holds("fields", json_object_get(shown, "fields"), json_object_get(changes, "fields"), 0);
}

static void labels_are_up_to_date_with_their_recipes(void **state)
{
    (void)state;
    need_x86_64();
    const char *expected =
        "[{\"name\": \"alpha\", \"state\": \"up to date\", \"functions\": {\"O0\": 14, \"O2\": "
        "14}},"
        " {\"name\": \"app\", \"state\": \"up to date\", \"functions\": {\"O0\": 2, \"O2\": 2}},"
        " {\"name\": \"beta\", \"state\": \"up to date\", \"functions\": {\"O0\": 14, \"O2\": "
        "14}}]";
    const json_t *summary = parse_json(shell_output("perfcast collect " FOLDERS " --format json"));
    check_holds("programs", json_object_get(summary, "programs"), parse_json(expected), 0);
}

static void forecast_model_gives_its_answers(void **state)
{
    (void)state;
    check_prints("perfcast predict app.c --source-only --model models/forecast.model --format json",
                 "answers/predict.json", 0.002);
    need_x86_64();
    assert_contains(
        shell_output("perfcast predict app.c --model models/forecast.model --format json"),
        "\"basis\": \"compiled\"");
}

static void checkpoint_is_trained_to_the_same_end(void **state)
{
    (void)state;
    Run run = run_shell("perfcast train " FOLDERS " --source-only --width 8 --steps 2 --epochs 4 "
                        "--batch 4 --accumulation 1 --vocabulary-size 300 --jobs 1 "
                        "-o models/paused.model");
    REQUIRE(run.status == 0, "%s", run.err);
    assert_contains(run.err, "found the checkpoint");
    check_prints("perfcast eval " FOLDERS
                 " --source-only --model models/paused.model --format json",
                 "answers/eval.json", 0.002);
}

static void models_of_flags_give_advice(void **state)
{
    (void)state;
    need_x86_64();
    assert_contains(shell_output("perfcast flags app.c --model models/flags.model"), "-O3");
    assert_contains(shell_output("perfcast flags app.c --paper --model models/paper-flags.model"),
                    "-O2 -f");
}

static void timings_keep_every_run(void **state)
{
    (void)state;
    Error error;
    Timings timings;
    assert_ok(timings_read(test_arena(), scratch_path("data/timings/advisor/app.jsonl"), &timings,
                           &error),
              &error);
    const Sweep *sweep = timings_find(&timings, "app");
    REQUIRE(sweep, "the program is missing");
    size_t runs = 0;
    for (size_t i = 0; i < sweep->binaries.count; i++)
        runs += sweep->binaries.items[i].runs.count;
    assert_int_equal(runs, 52);
    assert_int_equal(timings.sets.count, 20);
    assert_string_equal(timings.sets.items[4], "-O3");
    assert_near(sweep_speedup(sweep, sweep->binary_of_set[4], RUNS_ALL), 3.28, 0.02);
}

static void tunings_keep_every_set(void **state)
{
    (void)state;
    Error error;
    TuningDataset tunings = {0};
    assert_ok(tuning_dataset_read(test_arena(), scratch_path("tunings.jsonl"), &tunings, &error),
              &error);
    REQUIRE(tunings.count == 1, "%zu tunings", tunings.count);
    assert_int_equal(tunings.items[0].advised.count, 14);
    assert_int_equal(tunings.items[0].searched.count, 18);
    assert_near(exp(tunings.items[0].searched.items[1].gain), 2.6088, 1e-4);
    assert_contains(shell_output("perfcast train --from tunings.jsonl -o team.model --format json"),
                    "\"small\": 1");
}

/* A journal belongs to one folder and CPU, so the copy is given ours. */
static void journal_keeps_every_run(void **state)
{
    (void)state;
    need_x86_64();
    Arena *arena = test_arena();
    shell_output(
        arena_format(arena,
                     "sed -i '1s|\"/project\"|\"%s\"|; 1s|\"cpu\":\"[^\"]*\"|\"cpu\":\"%s\"|' "
                     "journal/journal.jsonl",
                     getcwd(arena_alloc(arena, 4096, 1), 4096), host_detect().name));
    TuneRequest request = {.build = "cc {flags} app.c -o app", .journal = scratch_path("journal")};
    LIST_PUSH(arena, &request.runs, "./app");
    Error error;
    Journal journal;
    assert_ok(journal_open(arena, &request, &journal, &error), &error);
    assert_string_equal(journal.head.baseline, "d4e4af92514214df");

    Compiler compiler;
    assert_ok(compiler_open(arena, "gcc", &compiler, &error), &error);
    FlagSpace space = flag_space_open(arena, &compiler, 0);
    History history = {.arena = arena};
    assert_ok(journal_replay(&journal, &space, &history, &error), &error);
    assert_int_equal(history.candidates.count, 18);
    assert_int_equal(history.samples.count, 210);
    compiler_close(&compiler);
    journal_close(&journal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_shown_whole),
        cmocka_unit_test(a_trace_is_replayed_whole),
        cmocka_unit_test(cpu_tables_keep_every_field),
        cmocka_unit_test(labels_are_up_to_date_with_their_recipes),
        cmocka_unit_test(forecast_model_gives_its_answers),
        cmocka_unit_test(checkpoint_is_trained_to_the_same_end),
        cmocka_unit_test(models_of_flags_give_advice),
        cmocka_unit_test(timings_keep_every_run),
        cmocka_unit_test(tunings_keep_every_set),
        cmocka_unit_test(journal_keeps_every_run),
    };
    return cmocka_run_group_tests(tests, copy_files, NULL);
}
