/* What `perfcast tune` does to a user's files. Times are made up, so nothing here is timed. */
#include "tunings.h"

#include <signal.h>
#include <string.h>

#define BUILD "--build 'sh ../build.sh \"{flags}\"' " PRINTED
/* It builds -O2, -O3, one guess and the winner. */
#define BRIEFLY BUILD "--builds 4 "

/* A new tree with a built program, and data beside it that no command names. */
static int set_up(void **state)
{
    (void)state;
    scratch_file("build.sh",
                 "eval \"$BEFORE\"\n"
                 "gcc $1 \"-DFLAGS=\\\"$1\\\"\" -c puppet.c && gcc puppet.o -o puppet $LINK\n"
                 "eval \"$AFTER\"\n");
    return run_shell("rm -rf tree cache outside && mkdir -p tree/data/deep && cd tree && "
                     "cp '" PROJECT_ROOT
                     "/tests/cli/data/tune/puppet.c' . && sh ../build.sh -O1 && "
                     "for f in input log gone data/deep/kept ../outside; do seq 3 > $f; done && "
                     "chmod 400 gone && ln -s input link && ln log second-name && mkfifo pipe")
        .status;
}

/* Names, kinds, permissions, times and contents, less the files that match `built`. */
static const char *inventory(const char *built)
{
    return run_shell(
               "{ find tree outside -type d -printf '%%p %%m\\n' -o -printf '%%p %%y %%m %%n "
               "%%T@ %%l\\n'; find tree outside -type f -exec cksum {} +; } | grep -Ev '%s' | sort",
               built)
        .out;
}

#define ALL "^$"
#define BUILT "puppet(.o)?( |$)"

static void test_every_run_starts_from_the_users_files(void **state)
{
    (void)state;
    scratch_file("work.sh", "set -e\n"
                            "cat link log gone data/deep/kept ../outside\n"
                            "test -p pipe; test ! -e made\n"
                            "echo new > link; echo more | tee -a log >> second-name; rm -f gone "
                            "pipe; echo 4 >> ../outside\n"
                            "mv data moved; echo new > moved/deep/kept; ln -s moved data\n"
                            "mkdir -p made/deep; ./puppet | grep answer > made/deep/answer\n"
                            "sed -i s/new/newer/ input; chmod 700 input; rm link\n");
    const char *before = inventory(BUILT);
    const json_t *result = tune_json_in(
        "tree", "",
        BRIEFLY
        "--run './puppet && sh ../work.sh' --run './puppet; cat made/deep/answer' --output input");
    assert_string_equal(inventory(BUILT), before);
    assert_string_equal(tuning_warnings(result, "not_compared"), "");
    assert_string_equal(run_shell("ls cache/perfcast/tune | grep undo").out, "");
}

static void test_a_wrong_build_is_dropped_before_it_does_harm(void **state)
{
    (void)state;
    const char *before = inventory(BUILT);
    Run run =
        tune_in("tree", "",
                BRIEFLY "--run './puppet | tee /dev/stderr | grep -q \"took 100\" || rm input'");
    assert_string_equal(run.out, "-O2\n");
    assert_contains(run.err, "it changes input, which -O2 does not");
    assert_string_equal(inventory(BUILT), before);
}

static void test_a_file_is_compared_around_the_lines_that_vary(void **state)
{
    (void)state;
    scratch_file("work.sh", "./puppet; date +%N > stamp; echo x > run-$$.log\n"
                            "{ date; ./puppet | tr -d a-z; } > report\n");
    const char *before = inventory(BUILT);
    const json_t *result = tune_json_in("tree", "", BRIEFLY "--run 'sh ../work.sh'");
    assert_contains(tuning_notes(result), "report differs: line 3");
    const char *warning = tuning_warnings(result, "not_compared");
    assert_contains(warning, "stamp");
    assert_contains(warning, "1 line of report");
    assert_contains(warning, "files whose names vary");
    assert_string_equal(inventory(BUILT), before);
}

/* As one that holds the hour. */
static void test_a_file_that_varies_late_is_not_held_against_a_build(void **state)
{
    (void)state;
    const json_t *result =
        tune_json_in("tree", "AFTER='[ \"$1\" = -O2 ] || echo late > ../outside'",
                     BRIEFLY "--run './puppet; cat ../outside > stamp'");
    assert_int_equal(NUMBER(result, "dropped.differs"), 0);
    assert_contains(tuning_warnings(result, "not_compared"), "stamp");
}

static void test_what_the_build_does_not_make_stays(void **state)
{
    (void)state;
    run_shell(
        "cd tree && echo 'int f(void) { return 1; }' | gcc -g -shared -fPIC -xc - -o libs.so && "
        "cp libs.so libt.so");
    const char *before = inventory(BUILT "|libt.so f");
    tune_json_in("tree",
                 "LINK='-Wl,--no-as-needed ./libs.so ./libt.so' "
                 "BEFORE='rm -f gone; strip libs.so && touch -c libt.so || exit'",
                 BRIEFLY "--run ./puppet");
    assert_string_equal(inventory(BUILT "|libt.so f"), before);
    assert_contains(run_shell("cd tree && ./puppet").out, "took 64.8");
}

/* The workload leaves a process outside its group, which goes on writing. */
static Run tune_until_signal(const char *signal_name, const char *others)
{
    scratch_file(
        "work.sh",
        arena_format(
            test_arena(),
            "./puppet; echo changed > input; rm -f gone; echo > made\n"
            "grep -q '\"event\":\"run\"' $XDG_CACHE_HOME/perfcast/tune/*/journal.jsonl || exit 0\n"
            "./puppet | grep -q 'took 100' || exit 0\n"
            "setsid timeout 100 sh -c 'while sleep 0.01; do echo > input; done' &\n"
            "pid=$(cat ../pid); kill -s %s %s $pid; sleep 100\n",
            signal_name, others));
    return tune_in("tree", "",
                   BRIEFLY "--fresh --journal ../cache/perfcast/tune/j --run 'sh ../work.sh'");
}

static void test_the_tree_is_as_it_was_after_a_signal(void **state)
{
    (void)state;
    const char *before = inventory(ALL);
    assert_int_equal(tune_until_signal("TERM", "").status, 128 + SIGTERM);
    assert_string_equal(inventory(ALL), before);
    run_shell("rm -r cache");
    assert_int_equal(tune_until_signal("KILL", "").status, 128 + SIGKILL);
    run_shell("flock tree true"); /* which the janitor holds */
    assert_string_equal(inventory(ALL), before);
}

/* The janitor is the tuning's first child. */
static void test_the_next_tuning_mends_what_no_janitor_did(void **state)
{
    (void)state;
    const char *before = inventory("gone");
    tune_until_signal("KILL", "$(cut -d' ' -f1 /proc/$pid/task/$pid/children)");
    run_shell("cd tree; echo soon after > made; echo a day later > gone; touch -d tomorrow gone");
    assert_string_not_equal(inventory("gone"), before);
    Run run = tune_in("tree", "", "--build 'false {flags}' --run true");
    assert_contains(run.err, "Left as written since then: gone.");
    assert_string_equal(inventory("gone"), before);
    assert_string_equal(read_text(scratch_path("tree/gone")), "a day later\n");
    assert_string_equal(run_shell("cat $(find cache -name made) $(find cache -name gone)").out,
                        "soon after\n1\n2\n3\n");
}

/* The user does `edit` while a build is in WAIT. */
#define WAIT ": > ../ready; read line < ../done"
static Run tune_during_edit(const char *settings, const char *edit)
{
    need_x86_64();
    return run_shell("export XDG_CACHE_HOME=$PWD/cache; rm -f ready done; mkfifo ready done; "
                     "cd tree; { cat ../ready; %s; echo > ../done; } & "
                     "%s perfcast tune " BRIEFLY "--fresh --budget 5m --run ./puppet",
                     edit, settings);
}

static void test_a_failed_tuning_keeps_edits_to_files_that_the_build_touches(void **state)
{
    (void)state;
    const char *before = inventory("puppet.c|notes");
    Run run = tune_during_edit("BEFORE='touch puppet.c; sed -i s/1/one/ input' "
                               "AFTER='" WAIT "; false'",
                               "echo '/* edited */' | tee -a puppet.c input > notes");
    assert_contains(run.err, "with -O2, the build exits with status 1");
    assert_contains(run.err, "the other versions are in /");
    assert_string_equal(inventory("puppet.c|notes"), before);
    assert_contains(read_text(scratch_path("tree/puppet.c")), "edited");
    assert_contains(read_text(scratch_path("tree/notes")), "edited");
    assert_string_equal(run_shell("cat $(find cache -path '*/replaced-*' -type f)").out,
                        "one\n2\n3\n/* edited */\n");
}

static void test_an_edit_is_not_taken_for_the_work_of_flags(void **state)
{
    (void)state;
#define SETTINGS                                                                                   \
    "BEFORE='touch *.[ch]; echo \"// $1\" > config.h; [ \"$1\" != -O3 ] || { " WAIT "; }'"
    scratch_file("tree/sizes.h", "#define SIZE 1\n");
    assert_refused(tune_during_edit(SETTINGS, "sed -i 's/? 90/? 45/' puppet.c"),
                   "puppet.c: it was edited during the tuning");
    assert_contains(read_text(scratch_path("tree/puppet.c")), "? 45");
    assert_refused(tune_during_edit(SETTINGS, "sed -i s/1/2/ sizes.h"), "sizes.h: it was edited");
    assert_int_equal(tune_during_edit(SETTINGS, "sed -i s/1/2/ sizes.h; echo > notes").status, 0);
}

static void test_a_build_may_run_a_program_that_checks_for_leaks(void **state)
{
    (void)state;
    if (run_shell("echo 'int main(void) {}' | gcc -fsanitize=leak -xc - -o tidy && ./tidy").status)
        skip_for("gcc-sanitizers", "GCC's LeakSanitizer does not work here");
    assert_refused(tune_in("tree", "", "--build ': {flags}; ../tidy && exit 7' --run true"),
                   "the build exits with status 7");
}

/* The first tuning's build starts the others. */
static void test_a_second_tuning_is_refused(void **state)
{
    (void)state;
    scratch_file(
        "others.sh",
        "unset AFTER PERFCAST_TUNING; mkdir -p ../elsewhere\n"
        "other() { (cd $1; perfcast tune --unwatched --build \"$2\" --run \"$3\") 2> ../$4; }\n"
        "other . 'true {flags}' true same & other data 'true {flags}' true below &\n"
        "other ../elsewhere 'gcc {flags} ../tree/puppet.c -o ../tree/puppet' ../tree/puppet apart\n"
        "wait; false\n");
    tune_in("tree", "AFTER='[ \"$1\" = -O2 ] || sh ../others.sh'", BRIEFLY "--run ./puppet");
    assert_contains(read_text(scratch_path("same")), "another perfcast is tuning in this folder");
    assert_contains(read_text(scratch_path("below")), "another perfcast is tuning in this folder");
    assert_contains(read_text(scratch_path("apart")), "another perfcast is tuning this program");
}

static void test_it_ends_whatever_its_commands_do(void **state)
{
    (void)state;
#define STUBBORN "trap \"\" TERM INT HUP; setsid sleep 1000 & kill -STOP $$; sleep 1000"
    const char *before = inventory(ALL);
    assert_refused(tune_in("tree", "AFTER='" STUBBORN "'", BUILD "--run ./puppet --budget 1s"),
                   "--budget");
    assert_refused(
        tune_in("tree", "", BUILD "--run './puppet; rm input; " STUBBORN "' --budget 2s"),
        "--budget");
    assert_string_equal(inventory(ALL), before);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_every_run_starts_from_the_users_files, set_up),
        cmocka_unit_test_setup(test_a_wrong_build_is_dropped_before_it_does_harm, set_up),
        cmocka_unit_test_setup(test_a_file_is_compared_around_the_lines_that_vary, set_up),
        cmocka_unit_test_setup(test_a_file_that_varies_late_is_not_held_against_a_build, set_up),
        cmocka_unit_test_setup(test_what_the_build_does_not_make_stays, set_up),
        cmocka_unit_test_setup(test_the_tree_is_as_it_was_after_a_signal, set_up),
        cmocka_unit_test_setup(test_the_next_tuning_mends_what_no_janitor_did, set_up),
        cmocka_unit_test_setup(test_a_failed_tuning_keeps_edits_to_files_that_the_build_touches,
                               set_up),
        cmocka_unit_test_setup(test_an_edit_is_not_taken_for_the_work_of_flags, set_up),
        cmocka_unit_test_setup(test_a_build_may_run_a_program_that_checks_for_leaks, set_up),
        cmocka_unit_test_setup(test_a_second_tuning_is_refused, set_up),
        cmocka_unit_test_setup(test_it_ends_whatever_its_commands_do, set_up),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
