/* From a team's own export to labels, scores and a model. In the made-up figures a function with a
 * loop is Back-End Bound, and any other retires. */
#include "base/buffer.h"
#include "records/labels.h"
#include "support/support.h"

#define HEADER "Function,Source File,Retiring(%),Front-End Bound(%),Bad Speculation(%)\n"
#define LABEL "perfcast label --cpu Xeon "

enum { FUNCTIONS = 24 };

static void write_program(const char *name)
{
    Buffer code = {0}, export = {0};
    buffer_put(&export, HEADER);
    for (int i = 0; i < FUNCTIONS; i++) {
        buffer_format(&code, "int %s_%d(int *v, int n) { %s (n-- > %d) *v += v[n]; return *v; }\n",
                      name, i, i % 2 ? "while" : "if", i);
        buffer_format(&export, "%s_%d,code.c,%d,10,10\n", name, i, i % 2 ? 10 : 70);
    }
    scratch_file(arena_format(test_arena(), "%s/src/code.c", name), buffer_text(&code));
    scratch_file(arena_format(test_arena(), "%s.csv", name), buffer_text(&export));
    buffer_free(&code);
    buffer_free(&export);
}

static Run succeed(const char *command)
{
    Run run = run_shell("%s", command);
    REQUIRE(run.status == 0, "%s", run.err);
    return run;
}

static void an_export_scores_the_shipped_model_and_trains_another(void **state)
{
    (void)state;
    write_program("alpha");
    write_program("beta");
    assert_contains(succeed(LABEL "beta.csv --source beta --data ours").out, "Labelled 24");
    Run run = succeed("perfcast eval --data ours");
    assert_contains(run.out, "against imported labels for Xeon");
    assert_contains(run.out, "-O2: 24 functions, 0 compiled, 12 stalled");
    assert_contains(run.out, "median                      0.1500");
    assert_contains(run.err, "learned from skylake-server");

    succeed(LABEL "alpha.csv --source alpha --data ours --side train");
    succeed("perfcast train --data ours --width 8 --layers 1 --steps 2 --epochs 12 --batch 4 "
            "--accumulation 1 --learning-rate 0.03 --vocabulary-size 300 -o own.model");
    run = succeed("perfcast predict beta --function beta_1 --model own.model");
    assert_contains(run.out, "BB  Back-End ");
    assert_contains(run.out, "on Xeon");
    assert_contains(run.out, "against imported runs");
}

static LabelSet read_set(const char *name)
{
    LabelSet set;
    Error error;
    assert_ok(labels_read(test_arena(), scratch_path(name), &set, &error), &error);
    return set;
}

static void a_function_is_found_by_its_file_or_not_at_all(void **state)
{
    (void)state;
    scratch_file("twins/a/util.c", "static int step(void) { return 1; }\nint lone(void) {}\n");
    scratch_file("twins/b/util.c", "static int step(void) { return 2; }\n");
    scratch_file("one.csv", HEADER "step,C:\\work\\b\\util.c,10,10,10\nstep,util.c,20,10,10\n"
                                   "lone,,30,10,10\nlone,other.c,40,10,10\nmemcpy,,50,10,10\n");
    assert_contains(succeed(LABEL "one.csv --source twins --data found").out,
                    "2 not defined in the source, 1 defined more than once");
    LabelSet set = read_set("found/labels/twins.O2.jsonl");
    assert_int_equal(set.labels.count, 2);
    assert_string_equal(set.labels.items[0].file, "b/util.c");
    assert_near(set.labels.items[1].shares.of[SHARE_RETIRING], 0.3, 1e-9);

    succeed(LABEL "one.csv --source twins --data found --workload two --side test");
    succeed(LABEL "one.csv --source twins --data found");
    set = read_set("found/labels/twins.O2.jsonl");
    assert_int_equal(set.labels.count, 4);
    assert_string_equal(set.side, "test");
    assert_refused(run_shell("perfcast label one.csv --cpu EPYC --source twins --data found"),
                   "already holds imported labels for Xeon");
}

static void what_cannot_be_a_label_is_refused(void **state)
{
    (void)state;
    write_program("gamma");
    write_program("delta");
    assert_refused(run_shell(LABEL "gamma.csv --source gamma"), "--data");
    assert_refused(run_shell(LABEL "gamma.csv --source none --data bad"), "none: no such folder");
    assert_refused(run_shell(LABEL "gamma.csv --source delta --data bad"), "24 are not defined");
    assert_refused(run_shell(LABEL "gamma.csv --source gamma --data bad --name a/b"), "no slash");
    assert_refused(run_shell("perfcast label gamma.csv --source gamma --data bad"), "--cpu");
    assert_refused(run_shell("perfcast predict gamma --source-only --format json |"
                             "perfcast label - --source gamma --data bad"),
                   "a forecast cannot be a label");
    assert_int_not_equal(run_shell("test -e bad").status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_scores_the_shipped_model_and_trains_another),
        cmocka_unit_test(a_function_is_found_by_its_file_or_not_at_all),
        cmocka_unit_test(what_cannot_be_a_label_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
