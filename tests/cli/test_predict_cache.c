/* The compile cache of `perfcast predict`, with a compiler that notes each file that it compiles.
 */
#include "base/files/disk_cache.h"
#include "base/files/file.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define LOOP(name, step)                                                                           \
    "int " name "(const int *a, int n)\n{\n    int s = 0;\n    for (int i = 0; i < n; i += " step  \
    ")\n        s += a[i];\n    return s;\n}\n"
#define ENTRIES "cache/perfcast/compiled-1"
#define SETTINGS "export XDG_CACHE_HOME=\"$PWD/cache\" PERFCAST_CACHE_MB=;"
#define PREDICT "perfcast predict --cc ./cc --format json a.c b.c"

static void write_database(const char *extra)
{
    const char *entry = "{\"directory\": \".\", \"file\": \"%s\", \"command\": \"cc -O2 -Ifirst "
                        "-I'second $#' -c %s\"}";
    const char *a = arena_format(test_arena(), entry, "a.c", extra);
    const char *b = arena_format(test_arena(), entry, "b.c", "");
    scratch_file("compile_commands.json", arena_format(test_arena(), "[%s, %s]", a, b));
}

static int start_afresh(void **state)
{
    (void)state;
    run_shell("rm -rf cache first during");
    scratch_file("second $#/step.h", "#define STEP 1\n");
    scratch_file("a.c", "#include <step.h>\n" LOOP("one", "STEP") LOOP("two", "2"));
    scratch_file("b.c", "#if __has_include(<wide.h>)\n#define STEP 512\n#else\n#define STEP 1\n"
                        "#endif\n" LOOP("three", "STEP"));
    write_database("");
    scratch_file(
        "cc", "#!/bin/sh\ncase \" $* \" in *' -E '*) exec gcc \"$@\";; esac\n"
              "for word; do case $word in [ab].c|*/[ab].c) basename \"$word\" >>log;; esac; done\n"
              "[ ! -f during ] || exec sh during \"$@\"\nexec gcc \"$@\"\n");
    return run_shell("chmod +x cc; sleep 0.05").status;
}

/* Checks which files a run compiles, and that it says just what a run with no cache says. */
static void check_run(const char *settings, const char *options, const char *compiled)
{
    Run run = run_shell(SETTINGS "sleep 0.02; : >log; %s " PREDICT " -p . %s", settings, options);
    REQUIRE(run.status == 0 && !*run.err, "%s", run.err);
    assert_string_equal(run_shell("sort log | xargs printf '%%s '").out,
                        arena_format(test_arena(), "%s ", compiled));
    assert_contains(run.out, "\"compiled\"");
    assert_string_equal(run.out,
                        run_shell("%s " PREDICT " --no-cache -p . %s", settings, options).out);
}

static void only_what_changed_is_compiled(void **state)
{
    (void)state;
    need_x86_64();
    check_run("", "", "a.c b.c");
    check_run("", "", "");
    check_run("", "--function two", "");
    run_shell("touch a.c; head -c 9000 /dev/zero | tr '\\0' ' ' >>b.c");
    check_run("", "", "b.c");
    scratch_file("second $#/step.h", "#define STEP 64\n");
    check_run("", "", "a.c");
    write_database("-funroll-loops");
    check_run("", "", "a.c");
    run_shell("echo >>cc");
    check_run("", "", "a.c b.c");
}

static void a_header_that_newly_appears_counts(void **state)
{
    (void)state;
    need_x86_64();
    check_run("", "", "a.c b.c");
    scratch_file("first/step.h", "#define STEP 64\n");
    check_run("", "", "a.c");
    scratch_file("elsewhere/wide.h", "\n");
    check_run("CPATH=elsewhere", "", "b.c");
}

static void a_part_of_a_file_does_not_stand_for_all_of_it(void **state)
{
    (void)state;
    need_x86_64();
    check_run("", "--scope file --function two", "a.c");
    check_run("", "--scope file --function two", "");
    check_run("", "--scope file", "a.c b.c");
}

static void an_edit_during_the_compile_is_not_kept(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("during", "echo '#define STEP 64' >'second $#/step.h'; gcc \"$@\"\n"
                           "echo '#define STEP 1' >'second $#/step.h'\n");
    assert_int_equal(run_shell(SETTINGS PREDICT " -p . --jobs 1 && rm during").status, 0);
    check_run("", "", "a.c");
}

static void a_broken_cache_is_only_a_miss(void **state)
{
    (void)state;
    need_x86_64();
    check_run("", "", "a.c b.c");
    run_shell("set -- " ENTRIES "/*; truncate -s -1 $1 $2; for f in $3 $4; do printf X | "
              "dd of=$f seek=99 bs=1 conv=notrunc; done");
    check_run("", "", "a.c b.c");
    run_shell("set -- " ENTRIES "/*; mv $1 $2; mv $3 $4; mkfifo $1 $3");
    check_run("", "", "a.c b.c");
    check_run("", "", "");
    check_run("XDG_CACHE_HOME=\"$PWD/a.c\"", "", "a.c b.c");
}

static void it_can_be_turned_off(void **state)
{
    (void)state;
    need_x86_64();
    Run run =
        run_shell(SETTINGS PREDICT " -p . --no-cache && PERFCAST_CACHE_MB=0 " PREDICT " -p .");
    assert_int_equal(run.status, 0);
    assert_false(file_exists(scratch_path("cache")));
    assert_refused(run_shell("PERFCAST_CACHE_MB=lots " PREDICT), "$PERFCAST_CACHE_MB is 'lots'");
}

static void runs_may_share_it_at_once(void **state)
{
    (void)state;
    need_x86_64();
    Run run =
        run_shell(SETTINGS "for i in 1 2 3; do " PREDICT " -p . -o $i.json & done; wait;"
                           "cmp 1.json 2.json && cmp 1.json 3.json && ls -A " ENTRIES " | wc -l");
    assert_string_equal(run.out, "4\n"); /* a summary and line graphs for each file */
    check_run("", "", "");
}

static void what_was_used_longest_ago_goes_first(void **state)
{
    (void)state;
    enum { SIZE = 400 << 10 };
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    setenv("PERFCAST_CACHE_MB", "1", 1);
    Error error;
    DiskCache *cache;
    assert_ok(disk_cache_open(test_arena(), &cache, &error), &error);
    const char *bytes = arena_alloc(test_arena(), SIZE, 1);
    Sha256 keys[] = {hash_sha256("0", 1), hash_sha256("1", 1), hash_sha256("2", 1)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        disk_cache_store(cache, &keys[i], bytes, SIZE);
        run_shell("touch -d 200%zu-01-01 " ENTRIES "/%s", i, keys[i].hex);
    }
    Bytes found;
    assert_true(disk_cache_find(test_arena(), cache, &keys[0], &found));
    assert_int_equal(found.size, SIZE);
    disk_cache_close(cache);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(disk_cache_find(test_arena(), cache, &keys[i], &found), i != 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_what_changed_is_compiled, start_afresh),
        cmocka_unit_test_setup(a_header_that_newly_appears_counts, start_afresh),
        cmocka_unit_test_setup(a_part_of_a_file_does_not_stand_for_all_of_it, start_afresh),
        cmocka_unit_test_setup(an_edit_during_the_compile_is_not_kept, start_afresh),
        cmocka_unit_test_setup(a_broken_cache_is_only_a_miss, start_afresh),
        cmocka_unit_test_setup(it_can_be_turned_off, start_afresh),
        cmocka_unit_test_setup(runs_may_share_it_at_once, start_afresh),
        cmocka_unit_test_setup(what_was_used_longest_ago_goes_first, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
