/* Drives `perfcast collect` on tiny corpora, each in a folder of its own. The mirror is a folder.
 */
#include "base/files/file.h"
#include "base/hash.h"
#include "records/labels.h"
#include "support/support.h"

#define LOCAL "format: 1\nfolder: tiny\nversion: 1\n"
#define TARBALL "mirror/pool/main/libt/libtiny/libtiny_1.orig.tar.gz"

static const char program[] = "#include <stdlib.h>\n"
                              "int made(int count);\n"
                              "static volatile int sink;\n"
                              "__attribute__((noinline)) static void hot(int count)\n"
                              "{\n"
                              "    for (int i = 0; i < count; i++)\n"
                              "        sink += i;\n"
                              "}\n"
                              "int main(int count, char **arguments)\n"
                              "{\n"
                              "    hot(atoi(arguments[1]));\n"
                              "    return made(atoi(arguments[1])) + count - 2;\n"
                              "}\n";

/* `made` is as hot as `hot`, but the build writes it. */
#define BUILD                                                                                      \
    "build:\n"                                                                                     \
    "    echo 'int made(int n) { for (volatile int i = 0; i < n; i++); return 0; }' > made.c\n"    \
    "    $CC -O3 -o tiny tiny.c made.c\n"

static void put_file(const char *place, const char *name, const char *text)
{
    scratch_file(arena_format(test_arena(), "%s/%s", place, name), text);
}

static void put_recipe(const char *place, const char *name, const char *text)
{
    put_file(place, "corpus/tiny/tiny.c", program);
    put_file(place, arena_format(test_arena(), "corpus/packages/%s.recipe", name), text);
}

static Run collect(const char *place, const char *arguments)
{
    return run_shell(
        "cd '%s' && PERFCAST_MIRROR=\"copy:$PWD/mirror\" perfcast collect --work work %s", place,
        arguments);
}

static Run collect_ok(const char *place, const char *arguments)
{
    Run run = collect(place, arguments);
    REQUIRE(run.status == 0, "%s", run.err);
    return run;
}

static const char *text_at(const char *place, const char *name)
{
    return read_text(scratch_path(arena_format(test_arena(), "%s/%s", place, name)));
}

static LabelSet labels_of(const char *place, Level level)
{
    const char *folder = scratch_path(arena_format(test_arena(), "%s/data/labels", place));
    LabelSet set;
    Error error;
    assert_ok(
        labels_read(test_arena(), labels_path(test_arena(), folder, "tiny", level), &set, &error),
        &error);
    return set;
}

static void test_labels_hot_functions_of_the_source_and_resumes(void **state)
{
    (void)state;
    need_tracer();
    const char *place = "with space";
    put_recipe(place, "tiny", LOCAL BUILD "workload short: build/tiny 50000\n");
    assert_contains(collect_ok(place, "").out, "labelled");
    LabelSet slow = labels_of(place, LEVEL_O0), fast = labels_of(place, LEVEL_O2);
    assert_int_equal(slow.labels.count, 1);
    assert_int_equal(fast.labels.count, 1);
    const Label *label = fast.labels.items;
    assert_string_equal(label->file, "tiny.c");
    assert_string_equal(label->function, "hot");
    assert_int_equal(label->line, 4);
    assert_int_equal(label->hash, slow.labels.items->hash);
    assert_true(slow.labels.items->instructions > label->instructions); /* -O3 was overruled */

    put_recipe(place, "tiny", LOCAL "split: test\n" BUILD "workload short: build/tiny 50000\n");
    run_shell("sed -zi 's/\\n/\\r/g' '%s'/corpus/packages/tiny.recipe", place);
    assert_contains(collect_ok(place, "").out, "up to date");

    run_shell("rm '%s'/work/programs/tiny/steps/*.log", place);
    put_recipe(place, "tiny",
               LOCAL BUILD "prepare: echo 90000 > size\nworkload long: build/tiny $(cat size)\n");
    collect_ok(place, "");
    assert_string_equal(labels_of(place, LEVEL_O2).labels.items->workload, "long");
    assert_string_equal(run_shell("cd '%s'/work/programs/tiny/steps && echo *.log", place).out,
                        "measure-O0-long.log measure-O2-long.log prepare.log\n");
}

static void test_a_pattern_gives_a_workload_for_each_file(void **state)
{
    (void)state;
    need_tracer();
    put_recipe("each", "tiny",
               LOCAL BUILD "workload *.size: build/tiny $(cat build/$WORKLOAD.size)\n");
    put_file("each", "corpus/tiny/cold.size", "10");
    put_file("each", "corpus/tiny/warm.size", "50000");
    collect_ok("each", "");
    LabelSet set = labels_of("each", LEVEL_O2);
    assert_int_equal(set.labels.count, 1);
    assert_string_equal(set.labels.items->workload, "warm");
}

static void test_a_failing_workload_gives_no_labels(void **state)
{
    (void)state;
    need_tracer();
    put_recipe("exits", "tiny", LOCAL BUILD "workload wrong: build/tiny 50000 extra\n");
    Run run = collect("exits", "");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "with status");
    assert_false(file_exists(scratch_path("exits/data/labels/tiny.O0.jsonl")));
    put_recipe("exits", "tiny", LOCAL BUILD "workload wrong: true && false\n");
    assert_contains(collect("exits", "").err, "failed with status 1");
    put_recipe("exits", "tiny",
               LOCAL BUILD "workload wrong: sh -c '(exec sleep 50) & kill $!; wait'\n");
    assert_contains(collect("exits", "").err, "gives no labels");
}

static void test_threads_and_long_double_still_give_labels(void **state)
{
    (void)state;
    need_tracer();
    put_recipe("doubts", "tiny",
               LOCAL "build: $CC -o tiny tiny.c made.c -pthread\nworkload w: build/tiny 50000\n");
    put_file("doubts", "corpus/tiny/made.c",
             "#include <pthread.h>\n"
             "static void *thirds(void *n)\n"
             "{ for (volatile long double x = 0; x < 99999; x++); return n; }\n"
             "int made(int n) { pthread_t t; pthread_create(&t, 0, thirds, 0); thirds(0);\n"
             "return pthread_join(t, 0); }\n");
    collect_ok("doubts", "");
    assert_contains(text_at("doubts", "data/labels/tiny.O0.jsonl"), "\"thirds\"");
    assert_contains(run_shell("find doubts/work -name 'measure-O0*.json' | xargs cat").out,
                    "\"floating_point\"");
}

static void test_goes_on_past_failures(void **state)
{
    (void)state;
    put_recipe("past", "broken",
               LOCAL "build:\n    echo the cause\n    false\n    true\nworkload a: x\n");
    put_recipe("past", "endless", LOCAL "build: sleep 600\nworkload a: x\n");
    put_recipe("past", "needy", LOCAL "needs: no-such-package\nbuild: true\nworkload a: x\n");
    put_recipe("past", "sound", LOCAL "build: true\nworkload a: x\n");
    Run slow = collect("past", "endless --until build --timeout 0.2");
    assert_contains(slow.err, "endless: build-O0 took more than 0.2 s");

    Run run = collect("past", "broken needy sound --until build --jobs 1 --format json");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "broken: build-O0 failed with status 1; see ");
    assert_contains(run.err, "apt-get install no-such-package");
    assert_contains(run.err, "2 of 3 programs failed");
    assert_string_equal(text_at("past", "work/programs/broken/steps/build-O0.log"), "the cause\n");
    const json_t *sound = json_array_get(json_object_get(parse_json(run.out), "programs"), 2);
    assert_string_equal(json_string_value(json_object_get(sound, "state")), "built");
}

static void test_builds_again_only_what_changed(void **state)
{
    (void)state;
    put_recipe("again", "tiny",
               LOCAL "configure: printf c >> ../trail\n"
                     "build: test -e ../go || test $PERFCAST_LEVEL = O0\n"
                     "    cat ../corpus/mark >> ../trail\nworkload a: x\n");
    const char *trail = "work/programs/tiny/trail";
    put_file("again", "corpus/mark", "1");
    assert_int_equal(collect("again", "--until build").status, 2);
    put_file("again", "work/programs/tiny/go", "");
    collect_ok("again", "--until build");
    collect_ok("again", "--until build");
    assert_string_equal(text_at("again", trail), "c11");
    put_file("again", "corpus/mark", "2");
    collect_ok("again", "--until build");
    assert_string_equal(text_at("again", trail), "c1122");
    put_file("again", "corpus/tiny/new.h", "");
    collect_ok("again", "--until build");
    collect_ok("again", "--until build --force");
    assert_string_equal(text_at("again", trail), "c1122c22c22");
}

static void put_package_recipe(const char *sha256)
{
    put_recipe("pool", "tiny",
               arena_format(test_arena(),
                            "format: 1\npackage: libtiny\nversion: 1-1\n"
                            "tarball: libtiny_1.orig.tar.gz\nsha256: %s\n"
                            "build: test -f tiny.c\nworkload a: x\n",
                            sha256));
}

static void test_downloads_only_the_pinned_tarball(void **state)
{
    (void)state;
    if (!file_exists("/usr/lib/apt/apt-helper"))
        skip_for("apt", "downloads need Debian's apt");
    put_package_recipe(hash_sha256("", 0).hex);
    assert_contains(collect("pool", "--until fetch").err, "cannot download libtiny_1.orig.tar.gz");

    put_file("pool", TARBALL, "");
    assert_int_equal(run_shell("cd pool && tar czf " TARBALL " -C corpus tiny").status, 0);
    Run wrong = collect("pool", "--until fetch");
    assert_int_equal(wrong.status, 2);
    assert_contains(wrong.err, "but the recipe pins e3b0c442");
    assert_string_equal(run_shell("ls pool/work/sources").out, "");

    put_package_recipe(run_shell("sha256sum pool/" TARBALL " | cut -c 1-64").out);
    put_file("pool", "work/downloads/libtiny_1.orig.tar.gz", "cut short");
    collect_ok("pool", "--until fetch");
    run_shell("rm -r pool/mirror");
    collect_ok("pool", "--until build");
}

static void test_refuses_bad_usage(void **state)
{
    (void)state;
    put_recipe("usage", "tiny", LOCAL "build: true\nworkload a: x\n");
    assert_refused(collect("usage", "other"), "no recipe 'other'");
    assert_refused(collect("usage", "--corpus nowhere"), "nowhere/packages");
    assert_refused(collect("usage", "-- tiny"), "without --");
    assert_refused(collect("usage", "--work a:b --until build"), "cannot have a ':'");
    assert_refused(collect("usage", "--until later"), "fetch|build|label");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_labels_hot_functions_of_the_source_and_resumes),
        cmocka_unit_test(test_a_pattern_gives_a_workload_for_each_file),
        cmocka_unit_test(test_a_failing_workload_gives_no_labels),
        cmocka_unit_test(test_threads_and_long_double_still_give_labels),
        cmocka_unit_test(test_goes_on_past_failures),
        cmocka_unit_test(test_builds_again_only_what_changed),
        cmocka_unit_test(test_downloads_only_the_pinned_tarball),
        cmocka_unit_test(test_refuses_bad_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
