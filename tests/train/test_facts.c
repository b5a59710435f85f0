/* From runs of a toy corpus to fact labels, samples and networks. Each program has a loop of 10
 * trips, with one branch that a random bit decides and one that is seldom taken. */
#include "base/buffer.h"
#include "support/support.h"
#include "train/facts/fact_samples.h"
#include "train/forecast/dataset.h"

#include <math.h>

#define FOLDERS " --corpus corpus --data data --work work"
#define TRAIN                                                                                      \
    "perfcast train" FOLDERS " --width 8 --epochs 1 --vocabulary-size 300 --jobs 2 --batch 2 "     \
    "--compiled-width 8 --compiled-epochs 2 --fact-width 16 --fact-epochs 40 --averaging 0.5 "     \
    "--fact-learning-rate 0.02 --without source"

enum { FUNCTIONS = 4 };

static void add_package(const char *name, const char *side)
{
    Buffer code = {0};
    buffer_put(&code, "static unsigned long seed = 1; static volatile long sink;\n");
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_format(&code,
                      "__attribute__((noipa)) void %s_%d(int n) { for (int i = 0; i < n; i++) {\n"
                      "    seed = seed * 6364136223846793005 + %d;\n"
                      "    if (seed >> 63) sink += %zu;\n"
                      "    if (sink == -1) sink = 0; } }\n",
                      name, i, 2 * i + 1, code.size);
    buffer_put(&code, "int main(void) { for (int i = 0; i < 2000; i++) {");
    for (int i = 0; i < FUNCTIONS; i++)
        buffer_format(&code, " %s_%d(10);", name, i);
    buffer_put(&code, " } }\n");
    scratch_file(arena_format(test_arena(), "%s/code.c", name), buffer_text(&code));
    buffer_free(&code);
    const char *sum = shell_output(arena_format(
        test_arena(), "t=work/downloads/%1$s.tar; tar cf $t %1$s && sha256sum $t", name));
    scratch_file(arena_format(test_arena(), "corpus/packages/%s.recipe", name),
                 arena_format(test_arena(),
                              "format: 1\npackage: %s\nversion: 1\ntarball: %s.tar\nsha256: %.64s\n"
                              "split: %s\nbuild: $CC -o app code.c\nworkload w: build/app\n",
                              name, name, sum, side));
}

/* The two that train fall into different folds. */
static void collect_once(void)
{
    need_tracer();
    if (file_exists(scratch_path("data")))
        return;
    const char *names[] = {"alpha", "beta", "gamma", "delta", "omega"};
    size_t other = 1;
    while (recipe_fold(&(Recipe){.family = names[other]}, 2) ==
           recipe_fold(&(Recipe){.family = names[0]}, 2))
        REQUIRE(++other < COUNT_OF(names), "every name is in one fold");
    shell_output("mkdir -p work/downloads");
    add_package(names[0], "train");
    add_package(names[other], "train");
    add_package("stranger", "validation");
    shell_output("perfcast collect" FOLDERS);
}

static FactSamples samples_of(const char *name)
{
    Arena *arena = test_arena();
    Folders folders = {scratch_path("corpus"), scratch_path("data"), scratch_path("work")};
    RecipeList recipes = {0};
    RecipeRefs chosen = {0};
    FactSamples samples;
    Error error;
    assert_ok(recipes_load(arena, folders.corpus, &recipes, &error), &error);
    LIST_PUSH(arena, &chosen, recipes_find(&recipes, name));
    assert_ok(fact_samples_read(arena, &folders, &chosen, 1, &samples, &error), &error);
    return samples;
}

/* How many of a sample's marks of that kind lie between the two. */
static int count_marks(const FactSample *sample, FactMark kind, double low, double high)
{
    int count = 0;
    for (size_t node = 0; node < sample->input.node_count; node++) {
        MarkTarget mark = sample->marks[node * MARK_COUNT + kind];
        count += mark.weight > 0 && mark.value >= low && mark.value <= high;
    }
    return count;
}

static void labels_hold_what_the_code_does(void **state)
{
    (void)state;
    collect_once();
    FactSamples samples = samples_of("alpha");
    int workers = 0;
    for (const FactSample *sample = samples.items; sample < samples.items + samples.count;
         sample++) {
        /* At -O0 a loop's header is its test, which runs once more than its body. */
        double trips = sample->level == LEVEL_O0 ? 11 : 10;
        if (count_marks(sample, MARK_TRIPS, log(trips) - 1e-4, log(trips) + 1e-4) != 1)
            continue;
        workers++;
        assert_int_equal(count_marks(sample, MARK_TAKEN, 0.45, 0.55), 1);
        assert_int_equal(count_marks(sample, MARK_MISPREDICTS, 0.35, 0.65), 1);
        assert_int_equal(count_marks(sample, MARK_L1_MISSES, 0.01, 1), 0);
        assert_true(sample->target.classes[SHARE_BAD_SPECULATION] > 0.2);
    }
    assert_int_equal(workers, FUNCTIONS * LEVEL_COUNT);
}

static void networks_learn_facts_that_hold_in_a_stranger(void **state)
{
    (void)state;
    collect_once();
    shell_output(TRAIN " -o toy.model");
    double loss, constant, right_ways;
    json_t *scores = (json_t *)parse_json(
        shell_output("perfcast eval" FOLDERS " --model toy.model --facts --format json"));
    assert_int_equal(json_unpack(scores, "{s{s{s{sF s{sF sF}}}}}", "levels", "O2", "facts",
                                 "right_ways", &right_ways, "mispredicts", "loss", &loss,
                                 "constant_loss", &constant),
                     0);
    assert_true(loss < 0.3 * constant);
    assert_true(right_ways > 0.7);
    assert_contains(
        shell_output("perfcast predict work/programs/stranger/O2/app --model toy.model"),
        "stranger_3");
    shell_output(TRAIN " -o kept.model --keep-facts toy.model --keep-source toy.model");
    assert_refused(run_shell(TRAIN " -o x --fact-members 1"), "0, or at least 2");
}

static void shards_bring_their_facts_along(void **state)
{
    (void)state;
    collect_once();
    shell_output(
        "perfcast collect --merge data --data merged && diff -r data/labels merged/labels");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_hold_what_the_code_does),
        cmocka_unit_test(networks_learn_facts_that_hold_in_a_stranger),
        cmocka_unit_test(shards_bring_their_facts_along),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
