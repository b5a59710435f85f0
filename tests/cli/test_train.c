/* `train`, `eval` and `predict --model` on a toy corpus of three packages, whose made-up labels say
 * that a function with a loop is Back-End Bound and any other retires. */
#include "base/buffer.h"
#include "records/labels.h"
#include "source/source.h"
#include "support/support.h"

#include <string.h>

#if defined(__x86_64__)
#define BASIS ""
#else
#define BASIS " --source-only"
#endif
#define FOLDERS "--corpus corpus --data data --work work" BASIS
#define TRAIN                                                                                      \
    "perfcast train " FOLDERS                                                                      \
    " --width 8 --layers 1 --steps 2 --epochs 12 --batch 4 --accumulation 1 "                      \
    "--learning-rate 0.03 --vocabulary-size 300 --jobs 2 --compiled-width 8 --compiled-members 2 " \
    "--compiled-epochs 6 --compiled-learning-rate 0.03"

enum { FUNCTIONS = 24 };

static const char *write_source(const char *package)
{
    Buffer code = {0};
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_format(&code,
                      "int %s_%d(int *v, int n) { %s (n-- > %d) v[0] += v[n]; return *v; }\n",
                      package, i, i % 2 ? "while" : "if", i);
    const char *path =
        scratch_file(arena_format(test_arena(), "%s/code.c", package), buffer_text(&code));
    buffer_free(&code);
    return path;
}

static void write_labels(const char *package, const char *source_path)
{
    Error error;
    Source *source = source_open(source_path, &(SourceOptions){0}, &error);
    assert_ok(source, &error);
    LabelSet set = {package, "1", "", LEVEL_O2, ORIGIN_SIMULATED, "toy", "none"};
    for (size_t i = 0; i < FUNCTIONS; i++) {
        const SourceFunction *function = source_function(source, i);
        Shares shares = i % 2 ? (Shares){{0.1, 0.1, 0.1, 0.7}} : (Shares){{0.7, 0.1, 0.1, 0.1}};
        LIST_PUSH(
            test_arena(), &set.labels,
            (Label){"code.c", function->name, function->line, function->hash, "w", 9, 9, shares});
    }
    const char *path = labels_path(test_arena(), scratch_path("data/labels"), package, LEVEL_O2);
    assert_ok(labels_write(path, &set, &error), &error);
    source_close(source);
}

/* The tarball is put where a download would be, so nothing is fetched. */
static void add_package(const char *name, const char *side)
{
    write_labels(name, write_source(name));
    Run run = run_shell("t=work/downloads/%1$s.tar; tar cf $t %1$s && sha256sum $t", name);
    assert_int_equal(run.status, 0);
    scratch_file(arena_format(test_arena(), "corpus/packages/%s.recipe", name),
                 arena_format(test_arena(),
                              "format: 1\npackage: %s\nversion: 1\ntarball: %s.tar\nsha256: %.64s\n"
                              "split: %s\nbuild: $CC -c code.c\nworkload w: true\n",
                              name, name, run.out, side));
}

static int train_once(void **state)
{
    (void)state;
    run_shell("mkdir -p data/labels work/downloads");
    add_package("alpha", "train");
    add_package("beta", "validation");
    add_package("gamma", "test");
    Run run = run_shell(TRAIN " -o toy.model");
    REQUIRE(run.status == 0, "%s", run.err);
    assert_contains(run.err, "epoch   3.0");
    assert_contains(run.out, "The validation side of the project split");
    return 0;
}

static void the_model_learns_what_holds_on_an_unseen_package(void **state)
{
    (void)state;
    Run run = run_shell("perfcast eval " FOLDERS " --model toy.model --side test --format json");
    REQUIRE(run.status == 0, "%s", run.err);
    int functions, trained, width;
    double model, mean;
    assert_int_equal(json_unpack((json_t *)parse_json(run.out),
                                 "{s{s{s{si s{sF} s{sF}}}} s{s{si} s{s{s{si}}}}}", "levels", "O2",
                                 "all", "functions", &functions, "model", "absolute_error", &model,
                                 "mean", "absolute_error", &mean, "model", "settings", "width",
                                 &width, "data", "train", "real_functions", "O2", &trained),
                     0);
    assert_int_equal(functions, FUNCTIONS);
    assert_int_equal(trained, FUNCTIONS);
    assert_int_equal(width, 8);
    assert_near(mean, 0.15, 1e-4);
    assert_near(model, 0, 0.05);
    need_x86_64();
    assert_contains(run.out, "\"compiled\": 24");
    assert_contains(run_shell("perfcast eval " FOLDERS " --model toy.model --source-only").out,
                    "24 functions, 0 compiled");
}

static void predict_takes_the_model_at_the_levels_it_learned(void **state)
{
    (void)state;
    Run run = run_shell("perfcast predict --model toy.model gamma --function gamma_3");
    assert_contains(run.out, "BBBB  Back-End ");
    assert_contains(run.out, "on toy;");
    assert_refused(run_shell("perfcast predict --model toy.model -O0 gamma"),
                   "not trained on labels for -O0");
}

static void a_paused_run_resumes_to_the_same_model(void **state)
{
    (void)state;
    Run run = run_shell(TRAIN " -o again.model --time-limit 0.001");
    assert_contains(run.err, "paused");
    assert_refused(run_shell("perfcast predict --model again.model.checkpoint gamma"),
                   "a checkpoint, not a forecast model");
    run = run_shell(TRAIN " -o again.model --seed 2");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "other data or other settings");

    run = run_shell(TRAIN " -o again.model && cmp toy.model again.model");
    assert_contains(run.err, "found the checkpoint");
    assert_int_equal(run.status, 0);
    assert_string_equal(run_shell("ls again*").out, "again.model\n");
}

static void line_graphs_are_cached_and_made_again_if_damaged(void **state)
{
    (void)state;
    need_x86_64();
    const char *command =
        "perfcast eval " FOLDERS " --model toy.model --export answers && cat answers";
    const char *before = run_shell("%s", command).out;
    assert_contains(before, "\"function\":\"beta_3\"");
    assert_string_equal(
        run_shell("rm -r work/programs/beta && PERFCAST_CACHE_MB=0 %s", command).out, before);
    assert_int_not_equal(run_shell("test -d work/programs/beta/O2").status, 0);
    assert_int_equal(run_shell("truncate -s -9 work/line-graphs/*/*").status, 0);
    assert_string_equal(run_shell("%s", command).out, before);
    assert_int_equal(run_shell("test -d work/programs/beta/O2").status, 0);
}

static void a_student_follows_its_teacher_against_the_labels(void **state)
{
    (void)state;
    run_shell(
        "cp -r data swapped && sed -i 's/retiring/x/; s/back_end/retiring/; s/\"x\"/\"back_end\"/' "
        "swapped/labels/alpha*");
    const char *student = TRAIN " --data swapped --source-only -o student.model %s >&2 && "
                                "perfcast predict --model student.model gamma --function gamma_3";
    assert_contains(run_shell(student, "--teacher toy.model --teacher-weight 1").out,
                    "BBBB  Back-End ");
    assert_null(strstr(run_shell(student, "").out, "BBBB  Back-End "));
    assert_refused(run_shell(TRAIN " -o x --split random --keep-source toy.model"),
                   "a model of the project split cannot be used");
}

static void a_seen_package_is_never_scored_as_unseen(void **state)
{
    (void)state;
    Run run =
        run_shell("cp -r corpus moved && sed -i s/validation/test/ moved/packages/beta.recipe"
                  " && perfcast eval " FOLDERS " --corpus moved --model toy.model --side test");
    assert_refused(run, "beta is on the test side, but the model had it on its validation side");
}

static void changed_code_is_left_out_with_a_note(void **state)
{
    (void)state;
    Run run = run_shell("cp -r work edited && sed -i 1s/if/while/ edited/sources/beta*/code.c && "
                        "perfcast eval " FOLDERS " --work edited --model toy.model");
    assert_contains(run.err, "left out 1 function");
    assert_contains(run.out, "-O2: 23 functions");
}

static void labels_from_two_compilers_get_a_note(void **state)
{
    (void)state;
    Run run = run_shell("cp -r data newer && sed -i '1s/\"none/\"other/' newer/labels/beta* && "
                        "perfcast eval " FOLDERS " --data newer --model toy.model");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "labels from other are mixed with labels from none");
}

static void bad_requests_are_refused_before_any_work(void **state)
{
    (void)state;
    assert_refused(run_shell(TRAIN), "name the model to write with -o");
    assert_refused(run_shell(TRAIN " -o absent/x.model"), "absent/x.model: cannot write");
    assert_refused(run_shell(TRAIN " -o x --width 0"), "--width takes a whole number from 1 to");
    assert_refused(run_shell(TRAIN " -o x --dropout lots"), "not 'lots'");
    assert_refused(run_shell(TRAIN " -o x --data alpha"), "alpha/labels: holds no labels");
    assert_refused(run_shell(TRAIN " -o x --without luck"), "not 'luck'");
    assert_refused(run_shell("perfcast eval toy.model"), "unexpected argument 'toy.model'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_learns_what_holds_on_an_unseen_package),
        cmocka_unit_test(predict_takes_the_model_at_the_levels_it_learned),
        cmocka_unit_test(a_paused_run_resumes_to_the_same_model),
        cmocka_unit_test(line_graphs_are_cached_and_made_again_if_damaged),
        cmocka_unit_test(a_student_follows_its_teacher_against_the_labels),
        cmocka_unit_test(a_seen_package_is_never_scored_as_unseen),
        cmocka_unit_test(changed_code_is_left_out_with_a_note),
        cmocka_unit_test(labels_from_two_compilers_get_a_note),
        cmocka_unit_test(bad_requests_are_refused_before_any_work),
    };
    return cmocka_run_group_tests(tests, train_once, NULL);
}
