/* Files and child processes. */
#include "base/files/file.h"
#include "base/files/stamp.h"
#include "base/parallel.h"
#include "base/process.h"
#include "support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static void reading_stops_at_the_limit(void **state)
{
    (void)state;
    const char *path = scratch_file("five", "12345");
    Bytes contents;
    Error error;
    assert_ok(file_read(test_arena(), path, 5, &contents, &error), &error);
    assert_string_equal(contents.bytes, "12345");
    assert_false(file_read(test_arena(), path, 4, &contents, &error));
    assert_contains(error.message, "limit of 4 bytes");
    assert_false(file_read(test_arena(), scratch_path("absent"), 5, &contents, &error));
    assert_contains(error_line(&error).text, "absent: cannot open: No such file");
}

static void a_failed_write_keeps_the_old_file(void **state)
{
    (void)state;
    const char *path = scratch_file("kept/file", "old"), *other = scratch_file("other", "too long");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    Error error;
    bool written = file_write(path, "much too long", 13, &error) ||
                   file_append_line(path, "more\n", &error) || file_copy(other, path, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_string_equal(read_text(path), "old");
    assert_string_equal(run_shell("ls -A kept").out, "file\n");
}

static void writing_follows_a_link_and_keeps_the_mode(void **state)
{
    (void)state;
    run_shell("echo old > target && chmod 750 target && ln -s target link");
    scratch_file("link", "new");
    assert_string_equal(run_shell("cat target; stat -c ' %%a' target; readlink link").out,
                        "new 750\ntarget\n");
}

static void folders_are_listed_in_order_and_removed_without_following_links(void **state)
{
    (void)state;
    run_shell(
        "mkdir -p tree/b outside && touch tree/a tree/B outside/x && ln -s ../outside tree/c");
    StringList names = {0};
    Error error;
    assert_ok(folder_list(test_arena(), scratch_path("tree"), &names, &error), &error);
    REQUIRE(names.count == 4, "%zu names", names.count);
    assert_string_equal(names.items[0], "B");
    assert_string_equal(names.items[3], "c");
    assert_ok(folder_remove(scratch_path("tree"), &error), &error);
    assert_false(file_exists(scratch_path("tree")));
    assert_true(file_exists(scratch_path("outside/x")));
}

static void a_command_gives_its_status_and_streams(void **state)
{
    (void)state;
    Run run = run_shell("echo out; echo err >&2; exit 3");
    assert_int_equal(run.status, 3);
    assert_string_equal(run.out, "out\n");
    assert_string_equal(run.err, "err\n");
    assert_int_equal(run_shell("kill -TERM $$").status, 128 + SIGTERM);

    ProcessResult outcome;
    Error error;
    assert_false(
        process_run(&(Command){(const char *[]){"no-such-program", NULL}}, &outcome, &error));
    assert_contains(error_line(&error).text, "no-such-program: cannot run");
}

static void a_time_limit_ends_the_command_and_its_children(void **state)
{
    (void)state;
    Command command = {(const char *[]){"sh", "-c", "flock lock sleep 900 & wait", NULL},
                       .folder = scratch_path(""), .seconds = 0.5};
    ProcessResult outcome;
    Error error;
    assert_ok(process_run(&command, &outcome, &error), &error);
    assert_true(outcome.timed_out);
    assert_int_equal(run_shell("flock --wait 60 lock true").status, 0);
}

static void a_link_to_nowhere_is_followed_and_a_loop_is_refused(void **state)
{
    (void)state;
    run_shell(
        "mkdir far && ln -s ../far/new far/first && ln -s far/first start && ln -s loop loop");
    scratch_file("start", "text");
    assert_string_equal(read_text(scratch_path("far/new")), "text");
    Error error;
    assert_false(file_write(scratch_path("loop"), "", 0, &error));
    assert_contains(error.message, "Too many levels");
    assert_string_equal(run_shell("readlink start loop").out, "far/first\nloop\n");
    scratch_file(arena_format(test_arena(), "%0255d", 0), "a name as long as can be");
}

static void add_line(void *path, size_t item, int worker)
{
    (void)worker;
    char line[32];
    snprintf(line, sizeof line, "%zu\n", item);
    file_append_line(path, line, &(Error){0});
}

static void lines_that_are_added_at_once_all_stay(void **state)
{
    (void)state;
    enum { LINES = 40 };
    parallel_for(LINES, 8, add_line, (void *)scratch_file("lines", "unended"));
    assert_int_equal(strtol(run_shell("sort -u lines | wc -l").out, NULL, 10), LINES + 1);
}

static void a_watched_file_keeps_its_first_stamp(void **state)
{
    (void)state;
    Stamps stamps = {0};
    const char *path = scratch_path("watched");
    stamps_add(test_arena(), &stamps, path);
    assert_true(stamps_unchanged(&stamps));
    stamps_add(test_arena(), &stamps, scratch_file("watched", ""));
    assert_int_equal(stamps.list.count, 1);
    assert_false(stamps_unchanged(&stamps));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(a_failed_write_keeps_the_old_file),
        cmocka_unit_test(writing_follows_a_link_and_keeps_the_mode),
        cmocka_unit_test(folders_are_listed_in_order_and_removed_without_following_links),
        cmocka_unit_test(a_command_gives_its_status_and_streams),
        cmocka_unit_test(a_time_limit_ends_the_command_and_its_children),
        cmocka_unit_test(a_link_to_nowhere_is_followed_and_a_loop_is_refused),
        cmocka_unit_test(lines_that_are_added_at_once_all_stay),
        cmocka_unit_test(a_watched_file_keeps_its_first_stamp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
