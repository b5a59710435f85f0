/* `train --flags` and `eval --flags` on a tiny suite whose times are made up by a rule: the kernels
 * that have a loop gain from unrolling, and the others lose. */
#include "corpus/sweep_build.h"
#include "records/timings.h"
#include "support/support.h"

#include <string.h>

#define QUICK_SETTINGS "--layers 2 --steps 200 --learning-rate 0.02"
enum { KERNELS = 10 };

static Run perfcast(const char *arguments)
{
    return run_shell("CC=gcc perfcast %s", arguments);
}

static Run perfcast_ok(const char *arguments)
{
    Run run = perfcast(arguments);
    REQUIRE(run.status == 0, "%s", run.err);
    return run;
}

static void put_suite(void)
{
    for (int i = 0; i < KERNELS; i++)
        scratch_file(arena_format(test_arena(), "corpus/tiny/%s%d.c", i % 2 ? "loop" : "flat", i),
                     arena_format(test_arena(),
                                  "volatile int sink = 9;\nint main(void)\n{\n%s sink += %d;\n}\n",
                                  i % 2 ? "for (int i = sink; i > 0; i--)" : "", i));
    scratch_file("corpus/packages/tiny.recipe",
                 "format: 1\nfolder: tiny\nversion: 1\nsplit: train\nsuite: cp \"$SOURCE\"/* .\n");
}

static Sweep invent_sweep(const char *program, const StringList *sets, const SweepBuild *built)
{
    Arena *arena = test_arena();
    Sweep sweep = {program, "", "cpu", "gcc",
                   .binary_of_set = ARENA_NEW(arena, size_t, sets->count)};
    for (size_t set = 0; set < sets->count; set++) {
        REQUIRE(built[set].hash, "%s", error_line(&built[set].error).text);
        size_t *place = &sweep.binary_of_set[set];
        while (*place < sweep.binaries.count &&
               strcmp(sweep.binaries.items[*place].hash, built[set].hash) != 0)
            ++*place;
        double seconds = *program == 'f' ? 1.2 : strstr(sets->items[set], " -funroll-") ? 0.5 : 1;
        TimedBinary binary = {built[set].hash};
        for (int run = 0; run < 2; run++)
            LIST_PUSH(arena, &binary.runs, (TimedRun){set == 0 ? 1 : seconds});
        while (sweep.binaries.count <= *place || sweep.binaries.count <= BINARY_CONTROL)
            LIST_PUSH(arena, &sweep.binaries, binary);
    }
    return sweep;
}

/* Builds the suite, with the few sets that applications get. Returns the path of its times. */
static const char *invent_times(Space space)
{
    Arena *arena = test_arena();
    Timings timings = {space_sets(arena, space, false)};
    CollectSettings settings = {{.work = scratch_path("work")}, "", STAGE_BUILD, 2};
    RecipeList recipes = {0};
    JobContext context;
    CorpusJob job;
    StringList programs;
    Error error;
    assert_ok(recipes_load(arena, scratch_path("corpus"), &recipes, &error) &&
                  job_context_open(arena, &settings, &context, &error) &&
                  job_open(arena, &context, recipes.items, &job, &error) &&
                  sweep_programs(&job, &programs, &error),
              &error);
    SweepBuild *built = ARENA_NEW(arena, SweepBuild, timings.sets.count);
    for (size_t i = 0; i < programs.count; i++) {
        assert_ok(sweep_build(&job, programs.items[i], space, &timings.sets, built, &error),
                  &error);
        LIST_PUSH(arena, &timings.sweeps, invent_sweep(programs.items[i], &timings.sets, built));
    }
    job_close(&job);
    run_shell("mkdir -p data/timings/%s", space_name(space));
    const char *path = timings_path(arena, scratch_path("data"), space_name(space), "tiny");
    assert_ok(timings_write(path, &timings, &error), &error);
    return path;
}

static double figure(const json_t *object, const char *path)
{
    for (char *rest = arena_string(test_arena(), path); rest;) {
        const char *key = strsep(&rest, ".");
        object = json_is_array(object) ? json_array_get(object, (size_t)(*key - '0'))
                                       : json_object_get(object, key);
    }
    REQUIRE(json_is_number(object), "no number at %s", path);
    return json_number_value(object);
}

static void test_the_advisor_learns_the_rule(void **state)
{
    (void)state;
    need_x86_64();
    put_suite();
    assert_refused(perfcast("eval --flags advisor --work work"), "holds no times");
    const char *path = invent_times(SPACE_ADVISOR);
    const json_t *scores =
        parse_json(perfcast_ok("eval --flags advisor --work work --format json").out);
    assert_near(figure(scores, "speedups.0.choosers.model.speedup.value"), 1.4142, 1e-3);
    assert_near(figure(scores, "speedups.0.choosers.model.slowed"), 0, 0);

    perfcast_ok("train --flags advisor --work work -o own.model");
    assert_contains(perfcast_ok("flags --model own.model corpus/tiny/loop1.c").out,
                    "-funroll-loops");
    assert_string_equal(perfcast_ok("flags --model own.model corpus/tiny/flat0.c").out, "-O2\n");
    assert_refused(perfcast("eval --flags advisor --work work --model own.model"),
                   "has learned from");

    run_shell("cp -r corpus renamed && cd renamed/packages && mv tiny.recipe new.recipe");
    run_shell("mkdir -p far/timings/advisor && "
              "sed 's/\"cpu\":\"/&far /' '%s' > far/timings/advisor/new.jsonl && "
              "ln -s tiny work/programs/new",
              path);
    assert_contains(
        perfcast_ok(
            "eval --flags advisor --work work --corpus renamed --data far --model own.model")
            .err,
        "learned from cpu with gcc, and is scored on far cpu with gcc");

    run_shell("sed -i '3s/\"cpu\":\"/&other /' '%s'", path);
    assert_refused(perfcast("eval --flags advisor --work work"),
                   "from other cpu with gcc cannot be mixed with figures from cpu with gcc");
    run_shell("sed -i 's/\"other cpu/\"cpu/' '%s'", path);
    run_shell("sed -i '2s/\"hash\":\"/&0/' '%s'", path);
    assert_refused(perfcast("eval --flags advisor --work work"), "is not the code that was timed");
}

static void test_the_papers_network_learns_the_rule(void **state)
{
    (void)state;
    need_x86_64();
    put_suite();
    invent_times(SPACE_PAPER);
    const json_t *scores =
        parse_json(perfcast_ok("eval --flags paper --work work --format json " QUICK_SETTINGS).out);
    assert_near(figure(scores, "tasks.7.classifiers.graph_network.accuracy"), 1, 0.05);
    assert_true(figure(scores, "tasks.7.classifiers.majority.accuracy") < 0.9);
    assert_near(figure(scores, "speedups.0.choosers.model.speedup.value"), 1.35, 0.07);

    assert_near(figure(scores, "tasks.7.halves.accuracy"), 1, 1e-6);

    perfcast_ok("train --flags paper --work work -o paper.model " QUICK_SETTINGS);
    assert_contains(perfcast_ok("flags --paper --model paper.model corpus/tiny/loop1.c").out,
                    " -funroll-");
}

static const json_t *score_paper(const char *protocol)
{
    return parse_json(
        perfcast_ok(
            arena_format(test_arena(),
                         "eval --flags paper --work work --format json --layers 1 --epochs 1 %s",
                         protocol))
            .out);
}

/* It uses the suite of the test before. */
static void test_each_split_scores_its_own_examples(void **state)
{
    (void)state;
    need_x86_64();
    double distinct = figure(score_paper("--split families"), "tasks.7.examples");
    const json_t *programs = score_paper("--split programs"),
                 *graphs = score_paper("--split graphs");
    assert_near(figure(programs, "tasks.7.examples"), distinct, 0);
    assert_near(figure(score_paper("--split binaries"), "tasks.7.examples"), distinct, 0);
    assert_true(figure(graphs, "tasks.7.examples") > distinct);
    assert_true(figure(score_paper("--split programs --folds 1"), "tasks.7.examples") <
                distinct / 4);
    assert_int_equal(json_array_size(json_object_get(programs, "speedups")), 1);
    assert_int_equal(json_array_size(json_object_get(graphs, "speedups")), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_advisor_learns_the_rule),
        cmocka_unit_test(test_the_papers_network_learns_the_rule),
        cmocka_unit_test(test_each_split_scores_its_own_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
