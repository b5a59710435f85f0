/* Each command that writes, under a full disk, a kill, a closed pipe, a loop of links and a second
 * run. All that they keep is below out/. */
#include "base/buffer.h"
#include "base/files/file.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define MISHAP                                                                                     \
    "ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/mishap.so "                             \
    "MISHAP_FOLDER=$(pwd -P)/out MISHAP="
/* Opens descriptor 4 on a pipe whose reader has gone. */
#define CLOSED_PIPE "rm -f pipe && mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && "
#define LABEL "perfcast label run.csv --cpu Odd --source src "
#define TUNE                                                                                       \
    "perfcast tune --build 'gcc {flags} puppet.c -o puppet' --run ./puppet --builds 4 "            \
    "--time 'took ([0-9.]+) ms' --budget 5m "

enum { FUNCTIONS = 16, KILLED = 128 + SIGKILL };

typedef struct {
    const char *command, *file;
    bool traces;
} Writer;

static const Writer predict = {"perfcast predict src --source-only -o out/a.json", "a.json"};
static const Writer measure = {"env -C out perfcast measure --backend simulated --save -- true",
                               ".perfcast/measurement.json", true};
static const Writer label = {LABEL "--data out", "labels/src.O2.jsonl"};
static const Writer train = {"perfcast train --data data --source-only --width 4 --layers 1 "
                             "--steps 1 --epochs 1 --vocabulary-size 300 --jobs 1 -o out/a.model",
                             "a.model"};
static const Writer adapt = {"perfcast train --from run.csv --cpu Odd --source src --source-only "
                             "--model tiny.model --jobs 1 -o out/a.model",
                             "a.model"};
static const Writer collect = {"perfcast collect --corpus corpus --work work --data out --force",
                               "labels/tiny.O2.jsonl", true};

static void write_program(const char *name, const char *export_name, const char *shares)
{
    Buffer code = {0}, export = {0};
    buffer_put(&export, "Function,Retiring(%),Front-End Bound(%),Bad Speculation(%)\n");
    for (int i = 0; i < FUNCTIONS; i++) {
        buffer_format(&code, "int %s%d(int n) { return n + %d; }\n", name, i, i);
        buffer_format(&export, "%s%d,%s\n", name, i, shares);
    }
    scratch_file(arena_format(test_arena(), "%s/code.c", name), buffer_text(&code));
    scratch_file(export_name, buffer_text(&export));
    buffer_free(&code);
    buffer_free(&export);
}

static int set_up(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    write_program("src", "run.csv", "5,85,5");
    write_program("other", "other.csv", "70,10,10");
    scratch_file("corpus/packages/tiny.recipe", "format: 1\nfolder: tiny\nversion: 1\n"
                                                "build: $CC -o tiny tiny.c\n"
                                                "workload w: build/tiny\n");
    scratch_file("corpus/tiny/tiny.c",
                 "int main(void) { for (volatile int i = 0; i < 50000; i++) continue; }\n");
    shell_output("cp '" PROJECT_ROOT "/tests/cli/data/tune/puppet.c' . && "
                 "gcc -shared -fPIC '" PROJECT_ROOT
                 "/tests/cli/data/mishap.c' -o mishap.so && " LABEL "--data data && mkdir out && "
                 "perfcast label other.csv --cpu Odd --source other --data data --side train");
    shell_output(arena_format(test_arena(), "%s && mv out/a.model tiny.model", train.command));
    return 0;
}

/* Every file's name and contents. */
static const char *inventory(void)
{
    return shell_output("find out ! -type d ! -name .lock | sort | xargs -r cksum");
}

static bool has_nameless_files(void)
{
    int file = open(scratch_path(""), O_TMPFILE | O_WRONLY, 0600);
    return file >= 0 && close(file) == 0;
}

static void check_full(const char *settings, const char *command)
{
    const char *before = inventory();
    Run run = run_shell(MISHAP "%s %s", settings, command);
    assert_in_range(run.status, 1, 2);
    assert_contains(run.err, "cannot write: No space left on device");
    assert_string_equal(inventory(), before);
}

static void keeps_its_files_whole(void **state)
{
    const Writer *writer = *state;
    need_x86_64();
    if (writer->traces)
        need_tracer();
    const char *command = writer->command, *file = writer->file;
    shell_output("rm -rf out && mkdir -p out/.git");
    run_shell(CLOSED_PIPE "%s >&4 2>&4", command);
    shell_output(
        arena_format(test_arena(), "rm out/%2$s && { %1$s & } && %1$s && wait $!", command, file));
    const char *before = inventory();
    assert_null(strstr(before, ".tmp"));
    check_full("full,named", command);

    assert_int_equal(run_shell(MISHAP "kill %s", command).status, KILLED);
    if (!has_nameless_files())
        shell_output("find out -name '.perfcast-*.tmp' -delete");
    assert_string_equal(inventory(), before);

    Run run = run_shell("f=$PWD/out/%s; rm \"$f\" && ln -s \"$f\" \"$f\" && %s", file, command);
    assert_in_range(run.status, 1, 2);
    assert_contains(run.err, "Too many levels of symbolic links");
    shell_output(arena_format(test_arena(), "test -L out/%s", file));
}

static void labels_that_are_added_at_once_all_stay(void **state)
{
    (void)state;
    assert_string_equal(shell_output("for n in 1 2 3 4 5 6; do " LABEL "--data many --workload $n "
                                     ">/dev/null & done; wait; grep -c src0 many/labels/*.jsonl"),
                        "6\n");
}

static void a_tuning_goes_on_from_what_its_journal_holds(void **state)
{
    (void)state;
    need_x86_64();
    shell_output("rm -rf out && mkdir out");
    assert_int_equal(run_shell(MISHAP "kill " TUNE "--journal out/j").status, KILLED);
    assert_string_equal(read_text(scratch_path("out/j/journal.jsonl")), "");
    Run run = run_shell("MISHAP_AFTER=3 " MISHAP "full " TUNE "--journal out/j");
    assert_contains(run.err, "journal.jsonl: cannot write: No space");
    assert_true(file_has_suffix(read_text(scratch_path("out/j/journal.jsonl")), "}\n"));
    assert_int_equal(run_shell("MISHAP_AFTER=1 " MISHAP "kill " TUNE "--journal out/j").status,
                     KILLED);
    const char *kept = shell_output("sed '$d' out/j/journal.jsonl");
    run = run_shell("flock out/j " TUNE "--journal out/j");
    assert_refused(run, "another perfcast");
    run = run_shell(TUNE "--journal out/j");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "Going on from the journal");
    assert_contains(read_text(scratch_path("out/j/journal.jsonl")), kept);

    run = run_shell(
        "sed -i 's/\"disturbed\":[0-9.]*/\"disturbed\":1e308/' out/j/journal.jsonl && " TUNE
        "--journal out/j");
    assert_contains(run.err, "`disturbed` is not a share");
}

static void a_result_that_cannot_go_out_is_an_error(void **state)
{
    (void)state;
#define SHOW "perfcast import run.csv --format json "
    assert_refused(run_shell(SHOW "> /dev/full"), "No space left");
    assert_refused(run_shell(SHOW "-o /dev/full"), "No space left");
    assert_refused(run_shell(SHOW ">&-"), "cannot write the result");
    assert_refused(run_shell("echo old > kept && ulimit -f 1 && " SHOW "-o kept"), "too large");
    assert_string_equal(read_text(scratch_path("kept")), "old\n");
    /* As after `| head`, which is no news. */
    Run run = run_shell(CLOSED_PIPE "env --default-signal=PIPE " SHOW ">&4");
    assert_int_equal(run.status, 128 + SIGPIPE);
    assert_string_equal(run.err, "");
}

static void a_disk_that_is_really_full_keeps_the_old_file(void **state)
{
    (void)state;
#define ON_SMALL_DISK "mkdir -p disk && unshare -Urm sh -c 'mount -t tmpfs -o size=4k none disk && "
    if (run_shell(ON_SMALL_DISK "true'").status != 0)
        skip_for("user-mounts", "this system lets no user mount a file system");
    Run run =
        run_shell(ON_SMALL_DISK "echo old > disk/a; " SHOW "-o disk/a; ls -A disk; cat disk/a'");
    assert_contains(run.err, "disk/a: cannot write: No space left");
    assert_string_equal(run.out, "a\nold\n");
}

/* Root can read everything, until it gives up the capabilities for that. */
static Run run_plainly(const char *command)
{
    const char *drop = getuid() ? "" : "setpriv --bounding-set -dac_override,-dac_read_search ";
    if (run_shell("touch secret && chmod 0 secret && %s sh -c '! cat secret'", drop).status != 0)
        skip_for("unreadable-files", "no file can be made unreadable here");
    return run_shell("%s%s", drop, command);
}

static void what_is_unreadable_is_named_and_left_alone(void **state)
{
    (void)state;
    shell_output(
        "cp -r src part && touch part/shut.c && ln -s loop.c part/loop.c && ln -s . part/again "
        "&& chmod 0 part/shut.c && mkdir fixed && touch fixed/a && chmod 555 fixed");
    Run run = run_plainly("perfcast predict part --source-only --format json");
    assert_int_equal(json_array_size(json_object_get(parse_json(run.out), "functions")), FUNCTIONS);
    assert_contains(run.out, "Permission denied");
    assert_contains(run.out, "Too many levels");
    assert_refused(run_plainly("perfcast predict part/shut.c --source-only"), "Permission denied");
    assert_refused(run_plainly("perfcast measure -o fixed/a -- touch ran"), "Permission denied");
    assert_false(file_exists(scratch_path("ran")));

#define LABEL_PART "perfcast label run.csv --cpu Odd --source part --data shut"
    assert_contains(run_plainly(LABEL_PART).err, "shut.c: cannot open: Permission denied");
    shell_output("chmod 0 shut/labels/part.O2.jsonl && chmod 755 fixed");
    run = run_plainly(LABEL_PART " --workload second");
    assert_int_equal(run.status, 2);
    assert_contains(run.err, "part.O2.jsonl: cannot open: Permission denied");
}

int main(void)
{
#define WRITER(writer)                                                                             \
    {                                                                                              \
#writer, keeps_its_files_whole, .initial_state = (void *)&(writer)                         \
    }
    const struct CMUnitTest tests[] = {
        WRITER(predict),
        WRITER(measure),
        WRITER(label),
        WRITER(train),
        WRITER(adapt),
        WRITER(collect),
        cmocka_unit_test(labels_that_are_added_at_once_all_stay),
        cmocka_unit_test(a_tuning_goes_on_from_what_its_journal_holds),
        cmocka_unit_test(a_result_that_cannot_go_out_is_an_error),
        cmocka_unit_test(a_disk_that_is_really_full_keeps_the_old_file),
        cmocka_unit_test(what_is_unreadable_is_named_and_left_alone),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
