/* `collect --slurm` against a real one-node Slurm. This program starts itself again under
 * scripts/with-slurm, which keeps the cluster up for as long as it runs. */
#include "base/files/file.h"
#include "support/corpora.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WITH_SLURM PROJECT_ROOT "/scripts/with-slurm"
#define INSIDE "--inside"

static const char *absence; /* why there is no cluster */

static void need_slurm(void)
{
    if (absence)
        skip_for("slurm", "%s", absence);
}

/* Tests name their folder in $PLACE, so that no quoting of ours is needed. */
static Run collect(const char *arguments)
{
    return run_shell("cd \"$PLACE\" && perfcast collect --work work %s", arguments);
}

static void wait_for_the_queue(void)
{
    succeeded(run_shell("while squeue --noheader | grep -q .; do sleep 0.1; done"));
}

/* One field of every shard, with commas between. */
static const char *column(Run run, const char *field)
{
    const json_t *shards = json_object_get(parse_json(run.out), "shards");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(shards); i++) {
        const char *value = json_string_value(json_object_get(json_array_get(shards, i), field));
        text = arena_format(test_arena(), "%s%s%s", text, i ? "," : "", value ? value : "");
    }
    return text;
}

static void test_the_cluster_listens_on_loopback_only(void **state)
{
    (void)state;
    need_slurm();
    assert_string_equal(
        run_shell("for port in $(sed -n 's/^Slurm.*Port=//p' \"$SLURM_CONF\"); do "
                  "ss -Hltn \"sport = :$port\" | awk '{ print substr($4, 1, 4) }'; done")
            .out,
        "127.\n127.\n");
}

static void test_a_second_call_runs_only_what_failed(void **state)
{
    (void)state;
    need_slurm();
    need_tracer();
    const char *place = "it's \"100%a\" of $HOME; `x` *";
    setenv("PLACE", place, 1);
    put_label_corpus(place);
    run_shell("touch \"$PLACE/corpus/.broken-b\"");
    assert_refused(collect("--slurm -- --partition=none"), "invalid partition specified");
    assert_string_equal(column(collect("--slurm --status --format json"), "state"),
                        "not run,not run,not run");

    /* Two calls at once, and one with a filter that would hide the queue. */
    succeeded(run_shell("cd \"$PLACE\"; call() { perfcast collect --work work --slurm -- --hold "
                        "--time=9; }; call & call && wait $! && SQUEUE_NAMES=other call"));
    assert_string_equal(run_shell("squeue --noheader --array --format='%%K %%l' | sort").out,
                        "1 9:00\n2 9:00\n3 9:00\n");
    Run run = succeeded(collect("--slurm"));
    assert_contains(run.out, "JobHeldUser");
    assert_contains(run.out, "3 shards: 3 queued.");
    assert_refused(collect("--slurm --shards 2"), "is collecting here");

    succeeded(run_shell("job=$(squeue --noheader --format=%%F | head -n 1) && "
                        "scancel ${job}_3 && scontrol release ${job}_1,${job}_2"));
    wait_for_the_queue();
    run = collect("--slurm --status --format json");
    assert_int_equal(run.status, 1);
    assert_contains(column(run, "state"), "done,failed,");
    assert_contains(column(run, "reason"), ",b: build-O0 failed with status 1");
    char *logs = arena_string(test_arena(), column(run, "log"));
    assert_contains(read_text(strsep(&logs, ",")), "a: done in");

    run_shell("rm \"$PLACE/corpus/.broken-b\"");
    assert_string_equal(column(succeeded(collect("--slurm --format json")), "state"),
                        "done,submitted,submitted");
    succeeded(collect("--data whole --work elsewhere"));
    wait_for_the_queue();
    assert_contains(succeeded(collect("--slurm --status")).out, "3 shards: 3 done.");
    succeeded(run_shell("cd \"$PLACE\" && diff -r data whole"));
    assert_true(json_is_null(
        json_object_get(parse_json(succeeded(collect("--slurm --format json")).out), "submitted")));
}

static void test_a_sweep_gets_whole_nodes_of_one_kind(void **state)
{
    (void)state;
    need_slurm();
    need_x86_64();
    const char *place = "back\\slash %j";
    setenv("PLACE", place, 1);
    put_sweep_corpus(place);
    succeeded(collect(QUICK_SWEEP " --kernels 'k1 k[2]' suite --slurm --shards 2 -- --hold"));
    assert_string_equal(run_shell("squeue --noheader --format=%%h").out, "NO\n");
    succeeded(run_shell("scontrol release $(squeue --noheader --format=%%F)"));
    wait_for_the_queue();
    assert_contains(
        succeeded(collect(QUICK_SWEEP " --kernels 'k1 k[2]' suite --slurm --shards 2")).out,
        "2 shards: 2 done.");

    /* As if those had run on a node of another kind. */
    run_shell("sed -i 's/\"cpu\":\"[^\"]*/\"cpu\":\"Other/' \"$PLACE\"/data/timings/advisor/*");
    succeeded(collect(QUICK_SWEEP " suite --slurm"));
    wait_for_the_queue();
    Run run = collect(QUICK_SWEEP " suite --slurm --status");
    assert_contains(run.out, " 2/3  suite\n");
    assert_contains(run.out, "cannot be mixed with");
    assert_contains(run.out, "The data is from Other");
}

static void test_a_running_shard_is_left_alone_until_it_is_ended(void **state)
{
    (void)state;
    need_slurm();
    setenv("PLACE", "ended", 1);
    put_label_corpus("ended");
    run_shell("sed -i 's/^build:/build: touch ..\\/started; sleep 600/' ended/corpus/packages/a.*");
    succeeded(collect("a --slurm"));
    succeeded(run_shell("until [ -e ended/work/programs/a/started ]; do sleep 0.1; done"));
    assert_string_equal(column(succeeded(collect("a --slurm --format json")), "state"), "running");
    succeeded(run_shell("scancel $(squeue --noheader --format=%%F)"));
    wait_for_the_queue();
    assert_string_equal(column(collect("a --slurm --status --format json"), "reason"),
                        "Slurm ended it as CANCELLED");
    /* Once Slurm has forgotten the job, its log still tells. */
    succeeded(run_shell("mkdir forgetful && ln -s /bin/true forgetful/squeue"));
    assert_contains(run_shell("PATH=$PWD/forgetful:$PATH; cd ended && "
                              "perfcast collect --work work a --slurm --status")
                        .out,
                    "CANCELLED AT");
}

static const char *find_absence(void)
{
    Run check = run_shell("'" WITH_SLURM "' --check");
    return check.status == 0 ? NULL : check.err;
}

int main(int count, char **arguments)
{
    bool is_inside = count > 1 && strcmp(arguments[1], INSIDE) == 0;
    absence = is_inside ? NULL : find_absence();
    if (!is_inside && !absence) {
        Error ignored;
        folder_remove(scratch_path(""), &ignored);
        execl(WITH_SLURM, WITH_SLURM, file_resolve(test_arena(), "/proc/self/exe"), INSIDE, NULL);
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_cluster_listens_on_loopback_only),
        cmocka_unit_test(test_a_second_call_runs_only_what_failed),
        cmocka_unit_test(test_a_sweep_gets_whole_nodes_of_one_kind),
        cmocka_unit_test(test_a_running_shard_is_left_alone_until_it_is_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
