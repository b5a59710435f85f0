/* `collect --shard` and `--merge`. An unlike machine is played by editing what it would have
 * written. */
#include "base/files/file.h"
#include "corpus/provenance.h"
#include "corpus/shard.h"
#include "support/corpora.h"

#include <string.h>

static Run collect(const char *place, const char *arguments)
{
    return run_shell("cd %s && perfcast collect %s", place, arguments);
}

static void test_each_recipe_goes_to_one_shard_in_any_order(void **state)
{
    (void)state;
    Arena *arena = test_arena();
    RecipeList all = {0}, reversed = {0};
    Error error;
    assert_ok(recipes_load(arena, PROJECT_ROOT "/corpus", &all, &error), &error);
    for (size_t i = all.count; i-- > 0;)
        LIST_PUSH(arena, &reversed, all.items[i]);
    const int counts[] = {1, 2, 7, (int)all.count, 200};
    for (const int *count = counts; count < counts + COUNT_OF(counts); count++) {
        size_t dealt = 0;
        for (int index = 1; index <= *count; index++) {
            RecipeList part = shard_recipes(arena, (Shard){index, *count}, &all, false);
            RecipeList again = shard_recipes(arena, (Shard){index, *count}, &reversed, false);
            assert_int_equal(part.count, again.count);
            assert_int_equal(part.count > 0, (size_t)index <= all.count);
            for (size_t i = 0; i < part.count; i++)
                assert_non_null(recipes_find(&again, part.items[i].name));
            dealt += part.count;
        }
        assert_int_equal(dealt, all.count);
    }
    /* Our own kernels are one recipe with scores of workloads. */
    RecipeList first = shard_recipes(arena, (Shard){1, 12}, &all, false);
    assert_int_equal(first.count, 1);
    assert_string_equal(first.items->name, "kernels");
}

static void test_shards_give_the_bytes_of_one_run(void **state)
{
    (void)state;
    need_tracer();
    put_label_corpus("bytes");
    succeeded(collect("bytes", "a b --data whole --work work"));
    /* Side by side in one new work folder, with another path and another environment. */
    succeeded(run_shell("cd bytes; part() { perfcast collect a b --shard $1/2 --data part$1 "
                        "--work 'another work folder'; }; part 1 & "
                        "FILLER=$(seq 300) PATH=$PATH:/nowhere part 2 && wait $!"));
    assert_string_equal(run_shell("cd bytes && echo part*/labels/*.O2.*").out,
                        "part1/labels/a.O2.facts.zst part1/labels/a.O2.jsonl "
                        "part2/labels/b.O2.facts.zst part2/labels/b.O2.jsonl\n");
    assert_contains(succeeded(collect("bytes", "--merge part1 part2 --format json")).out,
                    "\"added\": 4");
    succeeded(run_shell("diff -r bytes/whole bytes/data"));
    assert_contains(succeeded(collect("bytes", "a b --shard 2/2 --work work")).out, "up to date");
    succeeded(collect("bytes", "a b --shard 3/3 --work work"));

    run_shell("sed -i '1s/\"gcc [^\"]*/\"gcc 1.0/' bytes/data/labels/a.*");
    Run run = collect("bytes", "c --work work");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "with gcc 1.0 cannot be mixed with");
    assert_false(file_exists(scratch_path("bytes/work/programs/c/O0")));
    succeeded(collect("bytes", "a --force --work work"));
    succeeded(run_shell("diff -r bytes/whole bytes/data"));
}

static const char *without_times(const char *folder)
{
    return succeeded(run_shell("cat %s/timings/advisor/* | sed -E "
                               "'s/\"(us|mhz)\":[^]]*]//g; s/\"(repeated|noisy)\":[0-9]+//g'",
                               folder))
        .out;
}

static void test_shards_of_a_sweep_share_a_suite(void **state)
{
    (void)state;
    need_x86_64();
    put_sweep_corpus("times");
    succeeded(collect("times", QUICK_SWEEP " --data whole --work work"));
    succeeded(run_shell("cd times; part() { perfcast collect " QUICK_SWEEP
                        " --shard $1/2 --work work; }; part 1 & part 2 && wait $!"));
    assert_contains(without_times("times/data"), "\"program\":\"k3\"");
    assert_string_equal(without_times("times/data"), without_times("times/whole"));

    succeeded(collect("times", QUICK_SWEEP " --shard 2/2 --data part --work work"));
    assert_string_equal(run_shell("grep -rho '\"k.\"\\|\"app\"' times/part").out,
                        "\"k1\"\n\"k3\"\n");

    run_shell("sed -i 's/\"cpu\":\"[^\"]*/\"cpu\":\"Other/' times/part/timings/advisor/*");
    assert_refused(collect("times", QUICK_SWEEP " --shard 1/2 --data part --work work"),
                   "figures from Other");
    assert_contains(
        succeeded(collect("times", QUICK_SWEEP " suite --kernels k3 --data part --work work")).err,
        "from another CPU or compiler, and none are missing");
    assert_refused(collect("times", QUICK_SWEEP " --force app --data part --work work"),
                   "figures from Other");
    succeeded(collect("times", QUICK_SWEEP " --until build --data part --work work"));
}

static void put_times(const char *data, const char *program, const char *cpu, const char *model,
                      double seconds)
{
    Arena *arena = test_arena();
    TimedRun runs[] = {{seconds}, {seconds}};
    TimedBinary binaries[] = {{"a", TIMING_TIMED, {runs, 2}}, {"a", TIMING_TIMED, {runs, 2}}};
    Sweep sweep = {program, "key", cpu, "gcc", 0, 0, {binaries, 2}, (size_t[]){0}, model};
    const char *path = timings_path(arena, scratch_path(data), "paper", "suite");
    Timings timings = {{(const char *[]){"-O2"}, 1}};
    Error error;
    assert_ok(folder_create(timings_folder(arena, scratch_path(data), "paper"), &error) &&
                  (!file_exists(path) || timings_read(arena, path, &timings, &error)),
              &error);
    timings_put(arena, &timings, &sweep);
    assert_ok(timings_write(path, &timings, &error), &error);
}

static void put_labels(const char *data, const char *program, const char *cpu, const char *compiler)
{
    const char *folder = scratch_path(arena_format(test_arena(), "%s/labels", data));
    LabelSet set = {program, "1", "key", LEVEL_O2, ORIGIN_SIMULATED, cpu, compiler};
    Error error;
    assert_ok(folder_create(folder, &error) &&
                  labels_write(labels_path(test_arena(), folder, program, LEVEL_O2), &set, &error),
              &error);
}

static void assert_merge_refused(const char *arguments, const char *part)
{
    const char *listing = "cat merge/data/labels/* merge/data/timings/*/*";
    const char *before = run_shell("%s", listing).out;
    assert_refused(collect("merge", arguments), part);
    assert_string_equal(run_shell("%s", listing).out, before);
}

static void test_a_merge_is_whole_or_nothing(void **state)
{
    (void)state;
    const char *const names[] = {"k1", "k2", "k3"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        put_times(i % 2 ? "merge/one" : "merge/two", names[i], "Zen", i ? "7763" : NULL, 1);
        put_times("merge/whole", names[i], "Zen", i ? "7763" : NULL, 1);
    }
    put_labels("merge/one", "a", "skylake-server", "gcc 12");
    assert_contains(succeeded(collect("merge", "--merge one two")).out,
                    "Timed programs        3         0      0");
    succeeded(run_shell("cd merge && cmp data/timings/paper/* whole/timings/paper/*"));
    assert_contains(succeeded(collect("merge", "--merge two whole data")).out,
                    "Timed programs        0         0      3");

    put_labels("merge/more", "b", "skylake-server", "gcc 12");
    put_times("merge/design", "k4", "Skylake", NULL, 1);
    assert_merge_refused("--merge more design --force",
                         "design/timings/paper/suite.jsonl: figures from Skylake with gcc cannot");
    put_times("merge/model", "k4", "Zen", "5800X", 1);
    assert_merge_refused("--merge more model", "Zen (5800X) with gcc cannot");
    put_labels("merge/table", "c", "zen3", "gcc 12");
    assert_merge_refused("--merge table", "figures from zen3");
    put_labels("merge/compiler", "c", "skylake-server", "gcc 13");
    assert_merge_refused("--merge compiler", "with gcc 13 cannot");
    scratch_file("merge/torn/labels/d.O2.jsonl", "{\"format\":");
    assert_merge_refused("--merge more torn", "d.O2.jsonl:1: not JSON");
    put_times("merge/sets", "k4", "Zen", NULL, 1);
    run_shell("sed -i 1s/-O2/-O3/ merge/sets/timings/paper/*");
    assert_merge_refused("--merge sets", "other sets of flags");
    assert_merge_refused("--merge more nowhere", "nowhere: no such folder");
    assert_merge_refused("--merge more/labels", "holds neither labels nor timings");

    put_times("merge/again", "k2", "Zen", "7763", 2);
    assert_merge_refused("--merge more again", "has other times for k2 than data/");
    assert_merge_refused("--merge one again --force", "has other times for k2 than one/");
    assert_contains(succeeded(collect("merge", "--merge again --force")).out,
                    "Timed programs        0         1      0");
    assert_contains(run_shell("grep k2 merge/data/timings/paper/*").out, "[2000000,2000000]");
}

/* Both machines found the folder empty when they started. */
static void test_the_first_machine_to_write_has_the_folder(void **state)
{
    (void)state;
    const char *folder = timings_folder(test_arena(), scratch_path("race"), "paper");
    DataOwner first = {folder, {"Zen", "7763", "gcc"}}, second = {folder, {"Zen", "5800X", "gcc"}};
    Error error;
    assert_true(data_owner_check(&first, &error) && data_owner_check(&second, &error));
    int lock = data_owner_enter(&first, &error);
    assert_ok(lock >= 0, &error);
    assert_int_equal(run_shell("flock -n '%s/.lock' true", folder).status, 1);
    put_times("race", "k1", "Zen", "7763", 1);
    data_owner_leave(&first, lock, true);
    assert_int_equal(data_owner_enter(&second, &error), -1);
    assert_contains(error.message, "cannot be mixed");
    succeeded(run_shell("flock -n '%s/.lock' true", folder));
}

static void test_refuses_bad_usage(void **state)
{
    (void)state;
    put_label_corpus("usage");
    const char *const shards[] = {"0/2",  "3/2",  "1",    "1/",      "/2",
                                  "1/2x", "-1/2", "1/+2", "1/10001", "4294967297/4294967298"};
    for (size_t i = 0; i < COUNT_OF(shards); i++)
        assert_refused(collect("usage", arena_format(test_arena(), "--shard %s", shards[i])),
                       "--shard takes I/N");
    assert_refused(collect("usage", "--merge"), "needs the data folders");
    assert_refused(collect("usage", "--slurm --shard 1/2"), "--slurm does not go with --shard");
    assert_refused(collect("usage", "--slurm --force"), "takes no --force");
    assert_refused(collect("usage", "--shards 2"), "go with --slurm");
    assert_refused(collect("usage", "--slurm -- --array=1-3"), "cannot be passed to sbatch");
    assert_refused(run_shell("cd usage && program=$(command -v perfcast) && "
                             "PATH=/nowhere \"$program\" collect --slurm --work work"),
                   "needs Slurm's sbatch and squeue on PATH");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_recipe_goes_to_one_shard_in_any_order),
        cmocka_unit_test(test_shards_give_the_bytes_of_one_run),
        cmocka_unit_test(test_shards_of_a_sweep_share_a_suite),
        cmocka_unit_test(test_a_merge_is_whole_or_nothing),
        cmocka_unit_test(test_the_first_machine_to_write_has_the_folder),
        cmocka_unit_test(test_refuses_bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
