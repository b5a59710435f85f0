/* `train --flags` and `eval --flags` on a tiny suite whose times are made up by a rule: the kernels
 * that have a loop gain from unrolling, and the others lose. */
#include "flags/space.h"
#include "records/timings.h"
#include "support/support.h"

#include <string.h>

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
                     arena_format(test_arena(), "volatile int sink = 9;\nint main(void)\n{\n%s sink += %d;\n}\n",
                                  i % 2 ? "for (int i = sink; i > 0; i--)" : "", i));
    scratch_file("corpus/packages/tiny.recipe",
                 "format: 1\nfolder: tiny\nversion: 1\nsplit: train\nsuite: cp \"$SOURCE\"/* .\n");
}

/* Sweeps for real, and then replaces the times. Returns the path of the file. */
static const char *invent_times(const char *space)
{
    Arena *arena = test_arena();
    perfcast_ok(arena_format(arena, "collect --work work --patience 0 --runs 2 --sweep %s", space));
    const char *path = timings_path(arena, scratch_path("data"), space, "tiny");
    Timings timings;
    Error error;
    assert_ok(timings_read(arena, path, &timings, &error), &error);
    for (Sweep *sweep = timings.sweeps.items; sweep < timings.sweeps.items + KERNELS; sweep++) {
        for (size_t i = 0; i < sweep->binaries.count; i++)
            for (size_t run = 0; run < sweep->binaries.items[i].runs.count; run++)
                sweep->binaries.items[i].runs.items[run] = (TimedRun){1};
        for (size_t set = 0; set < timings.sets.count; set++) {
            TimedBinary *binary = &sweep->binaries.items[sweep->binary_of_set[set]];
            bool unrolls = strstr(timings.sets.items[set], " -funroll-") != NULL;
            for (size_t run = 0; run < binary->runs.count && sweep->binary_of_set[set] > 0; run++)
                binary->runs.items[run].seconds = *sweep->program == 'f' ? 1.2 : unrolls ? 0.5 : 1;
        }
    }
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
    const char *path = invent_times("advisor");
    const json_t *scores = parse_json(perfcast_ok("eval --flags advisor --work work --format json").out);
    assert_near(figure(scores, "speedups.0.choosers.model.speedup.value"), 1.4142, 1e-3);
    assert_near(figure(scores, "speedups.0.choosers.model.slowed"), 0, 0);

    perfcast_ok("train --flags advisor --work work -o own.model");
    assert_contains(perfcast_ok("flags --model own.model corpus/tiny/loop1.c").out, "-funroll-loops");
    assert_string_equal(perfcast_ok("flags --model own.model corpus/tiny/flat0.c").out, "-O2\n");
    assert_refused(perfcast("eval --flags advisor --work work --model own.model"), "has learned from");

    run_shell("sed -i '3s/\"cpu\":\"/&other /' '%s'", path);
    assert_refused(perfcast("eval --flags advisor --work work"), "but others on");
    run_shell("sed -i '2s/\"hash\":\"/&0/' '%s'", path);
    assert_refused(perfcast("eval --flags advisor --work work"), "is not the code that was timed");
}

static void test_the_papers_network_learns_the_rule(void **state)
{
    (void)state;
    need_x86_64();
    put_suite();
    invent_times("paper");
    const json_t *scores =
        parse_json(perfcast_ok("eval --flags paper --work work --format json --layers 2 --steps 60").out);
    assert_true(figure(scores, "tasks.7.classifiers.graph_network.accuracy") >
                figure(scores, "tasks.7.classifiers.majority.accuracy"));
    assert_near(figure(scores, "speedups.0.choosers.model.speedup.value"),
                figure(scores, "speedups.0.choosers.all_eight.speedup.value"), 0.15);

    perfcast_ok("train --flags paper --work work --layers 2 --steps 60 -o paper.model");
    assert_contains(perfcast_ok("flags --paper --model paper.model corpus/tiny/loop1.c").out, " -funroll-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_advisor_learns_the_rule),
        cmocka_unit_test(test_the_papers_network_learns_the_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
