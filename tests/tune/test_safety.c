/* The tuner's judgements: which flags it offers, and when it claims a gain. */
#include "base/files/file.h"
#include "report/tuning_view.h"
#include "support/support.h"
#include "tune/compiler_calls.h"
#include "tune/search/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static FlagSpace open_space(const char *name, unsigned allowed)
{
    need_x86_64();
    Compiler compiler;
    Error error;
    bool ok = compiler_open(test_arena(), name, &compiler, &error);
    FlagSpace space = ok ? flag_space_open(test_arena(), &compiler, allowed) : (FlagSpace){0};
    compiler_close(&compiler);
    assert_ok(ok, &error);
    return space;
}

/* The checks, and the calls that should be jumps. */
static void count_defences(const char *compiler, const char *flags, int counts[2])
{
    Run run =
        run_shell("%s %s -fno-lto -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -S -o code.s '" PROJECT_ROOT
                  "/tests/tune/data/hardened.c' && { grep -c __strcpy_chk code.s; "
                  "grep -cE 'call.*(odd|even)' code.s; }",
                  compiler, flags);
    char *rest;
    counts[0] = (int)strtol(run.out, &rest, 10);
    counts[1] = (int)strtol(rest, NULL, 10);
    REQUIRE(*rest, "%s", run.err);
}

/* Every option at once, with each of its choices in turn. */
static void check_keeps_defences(const char *compiler)
{
    FlagSpace space = open_space(compiler, 0);
    int plain[2], counts[2];
    count_defences(compiler, "-O2", plain);
    count_defences(compiler, "-O2 -fno-inline-functions -fno-optimize-sibling-calls", counts);
    assert_true(counts[0] < plain[0] && counts[1] > plain[1]);
    for (size_t turn = 0; turn < MOST_CHOICES; turn++) {
        Selection selection = {0};
        for (size_t i = 0; i < space.count; i++) {
            const char *const *choices = space.items[i].option->choices;
            selection.has[i] = space.items[i].name == (choices[turn] ? choices[turn] : choices[0]);
        }
        const char *flags = selection_flags(test_arena(), &space, &selection);
        count_defences(compiler, flags, counts);
        REQUIRE(counts[0] >= plain[0] && counts[1] <= plain[1], "%s", flags);
        assert_null(strstr(flags, "-fno-plt"));
    }
}

static void test_no_flag_drops_a_check_or_a_tail_call(void **state)
{
    (void)state;
    check_keeps_defences("gcc");
    check_keeps_defences("clang");
}

static void test_a_native_build_fuses_nothing(void **state)
{
    (void)state;
    FlagSpace space = open_space("gcc", NEEDS_NATIVE);
    Selection selection = selection_parse(&space, "-O3 " NATIVE_FLAGS);
    scratch_file(
        "product.c",
        "void product(_Complex double *restrict c, _Complex double *a, _Complex double *b)\n"
        "{ for (int i = 0; i < 64; i++) { double *x = (double *)(a + i), *y = (double *)(b + i), "
        "*z = (double *)(c + i);\n"
        "z[0] = x[0] * y[0] - x[1] * y[1]; z[1] = x[0] * y[1] + x[1] * y[0]; } }\n");
    Run run = run_shell("gcc $(echo %s | sed s/=native/=skylake-avx512/) -S -o - product.c",
                        selection_flags(test_arena(), &space, &selection));
    assert_contains(run.out, "vmulpd");
    assert_null(strstr(run.out, "vfm"));
}

static void test_an_old_set_with_a_withdrawn_flag_is_kept_but_never_leads(void **state)
{
    (void)state;
    FlagSpace space = open_space("gcc", 0);
    Journal journal = {.head.baseline = "a",
                       .path = scratch_file(
                           "journal.jsonl",
                           "{\"event\":\"build\",\"flags\":\"-O2\",\"hash\":\"a\"}\n"
                           "{\"event\":\"build\",\"flags\":\"-O3 -flto -fno-plt\",\"hash\":\"b\"}\n"
                           "{\"event\":\"run\",\"hash\":\"a\",\"times\":[2]}\n"
                           "{\"event\":\"run\",\"hash\":\"b\",\"times\":[1]}\n")};
    History history = {test_arena()};
    Error error;
    assert_ok(journal_replay(&journal, &space, &history, &error), &error);
    assert_int_equal(history.candidates.count, 2);
    assert_int_equal(history.samples.count, 2);
    assert_string_equal(history.candidates.items[history_best(&history)].flags, "-O2");
}

static CompilerCalls calls_of(const char *command)
{
    scratch_file("a.c", "");
    StartedProgram program = {scratch_path(""), flag_set_split(test_arena(), command)};
    return compiler_calls_find(test_arena(), &(StartedPrograms){&program, 1});
}

static void test_only_flags_that_matter_count_as_lost(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"cc -O3 -g -Wall -Wno-parentheses -Wpadded -MD -MF a.d -pipe -c a.c -o a.o", "cc -O2 a.c",
         ""},
        {"ccache gcc -D X=1 -Wp,-DY -Wl,-z,now --param a=1 a.c", "gcc a.c",
         "-DX=1|-Wp,-DY|-Wl,-z,now|--param=a=1|"},
        {"cc -std=c99 -DDEBUG=1 -fwrapv a.c", "cc -std=c11 -UDEBUG -fno-wrapv a.c", ""},
        {"cc -Ofast a.c", "cc -O2 a.c", "-ffast-math|"},
        {"true", "clang -fno-vectorize -O2 a.c", "-fno-vectorize|"},
        {"cc -flto -fwrapv a.c", "cc a.c", "-fwrapv|"}, /* which a tuning left */
        {"/bin/cc -I x/y -MF x/a.d -ffile-prefix-map=/a=/b -o x/a.o ./a.c", "cc a.c", "-Ix/y|"},
        {"cc -fwrapv gone.c", "cc gone.c", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CompilerCalls theirs = calls_of(cases[i][0]), ours = calls_of(cases[i][1]);
        StringList lost = compiler_calls_missing(test_arena(), &ours, &theirs, "-O3 -flto").flags;
        const char *text = "";
        for (size_t j = 0; j < lost.count; j++)
            text = arena_format(test_arena(), "%s%s|", text, lost.items[j]);
        assert_string_equal(text, cases[i][2]);
    }
}

static void test_the_plain_build_has_no_setting(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"make CFLAGS=\"-g {flags}\" all", "make  all"},
        {"CFLAGS='{flags}' CC=cc ./configure&&make", " CC=cc ./configure&&make"},
        {"export F=\"{flags}\"; cc $FX {flags} a.c", "export $(); cc $FX -O2 a.c"},
        {"D=\"{flags}\"; mkdir ./\"$D\"; make -C ./\"${D}\" clean", "none"},
        {"OUT=\"out{flags}\" ./build.sh", "none"},
        {"OUT=\"{flags}.d\" ./build.sh", "none"},
        {"meson configure o \"-Dc_args={flags}\" -Db=c", "meson configure o  -Db=c"},
        {"make --eval=\"%: private CFLAGS += {flags}\" A=b", "none"},
        {"cc -DA=1 {flags} a.c", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *plain = request_plain_build(test_arena(), &(TuneRequest){cases[i][0]});
        assert_string_equal(plain ? plain : "none", cases[i][1]);
    }
}

/* /dev/shm is a tmpfs. A page that is first read is then written with no further fault. */
static void test_a_write_through_mmap_is_undone(void **state)
{
    (void)state;
    char path[] = "/dev/shm/perfcast-test-XXXXXX";
    int file = mkstemp(path);
    if (file < 0)
        skip_for("shared-memory", "no file can be made in /dev/shm");
    UndoLog log = {test_arena(), scratch_path("undo")};
    Error error;
    bool ok = write(file, "a", 1) == 1 && undo_begin(&log, &error) &&
              undo_save(&log, file_resolve(test_arena(), path), &error);
    volatile char *bytes = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    bytes[0] = (char)(bytes[0] + 1);
    munmap((void *)bytes, 1);
    close(file);
    ok = ok && undo_restore(&log, NULL, NULL, &error);
    const char *text = read_text(path);
    unlink(path);
    assert_ok(ok, &error);
    assert_string_equal(text, "a");
}

static Tuning decide(Estimate control)
{
    Tuning tuning = {"-O3", .finalist = {"-O3 -flto"}, .control = control, .clock = "wall",
                     .compiler = "cc"};
    LIST_PUSH(test_arena(), &tuning.levels, (TunedSet){"-O2", 1, {1.2, 1.1, 1.3}});
    verdict_decide(test_arena(), &tuning);
    return tuning;
}

static void test_a_failed_control_claims_no_gain(void **state)
{
    (void)state;
    Tuning passed = decide((Estimate){1.01, 1.004, 1.02}),
           unrun = decide((Estimate){NAN, NAN, NAN});
    assert_true(passed.is_gain && passed.warnings.count == 0);
    assert_true(unrun.warnings.count == 1 && unrun.warnings.items[0].kind == TUNING_NO_CONTROL);
    assert_false(decide((Estimate){0.98, 0.97, 0.994}).is_gain);
    Tuning failed = decide((Estimate){1.01, 1.006, 1.02});
    assert_false(failed.is_gain);
    Buffer text = {0};
    report_tuning(&text, &failed);
    assert_contains(buffer_text(&text), "warning: The control failed");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_flag_drops_a_check_or_a_tail_call),
        cmocka_unit_test(test_a_native_build_fuses_nothing),
        cmocka_unit_test(test_an_old_set_with_a_withdrawn_flag_is_kept_but_never_leads),
        cmocka_unit_test(test_only_flags_that_matter_count_as_lost),
        cmocka_unit_test(test_the_plain_build_has_no_setting),
        cmocka_unit_test(test_a_write_through_mmap_is_undone),
        cmocka_unit_test(test_a_failed_control_claims_no_gain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
