#include "base/files/file.h"
#include "support/support.h"

#include <signal.h>
#include <string.h>

/* Builds ./program, whose `main` has this body. */
static void compile(const char *body)
{
    need_tracer();
    scratch_file("program.c", arena_format(test_arena(), "int main(void) { %s }\n", body));
    assert_int_equal(run_shell("gcc -g program.c -o program").status, 0);
}

static int reported_status(Run run)
{
    REQUIRE(run.status == 0, "%s", run.err);
    json_t *status = json_object_get(json_object_get(parse_json(run.err), "total"), "exit_status");
    assert_non_null(status);
    return (int)json_integer_value(status);
}

static void the_program_keeps_its_streams_and_arguments(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("script", "#!/bin/sh\ncat; echo \"$1|$LD_PRELOAD\"; echo warning >&2; exit 3\n");
    Run run = run_shell("chmod +x script; echo input | perfcast measure --backend simulated -o out "
                        "-- ./script '-o $x'");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.out, "input\n-o $x|\n");
    assert_contains(run.err, "warning\nWarning: The program ended with exit status 3,");
    assert_contains(read_text(scratch_path("out")), "Simulated");
}

static void the_report_goes_to_standard_error(void **state)
{
    (void)state;
    compile("return 7;");
    Run run = run_shell("perfcast measure --backend simulated --format json -- ./program");
    assert_int_equal(reported_status(run), 7);
    assert_string_equal(run.out, "");
    assert_contains(run.err, "\"main\"");
    assert_contains(run_shell("perfcast measure --backend simulated --format csv ./program").err,
                    "program.c,main,");
}

static void a_crash_still_gives_a_result(void **state)
{
    (void)state;
    static const char command[] =
        "ulimit -c 0; perfcast measure --backend simulated --format json -- ./program";
    compile("return *(volatile int *)8;");
    assert_int_equal(reported_status(run_shell(command)), 128 + SIGSEGV);
    compile("__builtin_trap();");
    assert_int_equal(reported_status(run_shell(command)), 128 + SIGILL);
}

static void avx_512_is_named(void **state)
{
    (void)state;
    compile("__asm__ volatile(\"vpaddd %zmm0, %zmm1, %zmm2\");");
    assert_refused(run_shell("ulimit -c 0; perfcast measure --backend simulated -- ./program"),
                   "AVX-512");
}

static void clangs_debug_information_does_not_stop_valgrind(void **state)
{
    (void)state;
    compile("return 0;");
    if (run_shell("$(command -v clang || echo clang-14) -gdwarf-5 program.c -o program").status)
        skip_for("clang", "Clang is not installed");
    assert_contains(run_shell("perfcast measure --backend simulated --format csv ./program").err,
                    "program.c,main,");
}

static void bad_usage_is_refused(void **state)
{
    (void)state;
    assert_refused(run_shell("perfcast measure"), "name a program");
    assert_refused(run_shell("perfcast measure ls -- -l"), "'ls' belongs after --");
    assert_refused(run_shell("perfcast measure -o none/out -- echo ran"), "none/out");
}

static const char narrow_cpu[] =
    "{\"schema\": 1, \"name\": \"narrow\", \"base\": \"skylake-client\","
    "\"fields\": {\"core.issue_width\": 1}}";

static double cycles_on(const char *choice, const char *name)
{
    Run run = run_shell("perfcast measure --cpu %s --format json ./program", choice);
    assert_int_equal(reported_status(run), 0);
    const json_t *report = parse_json(run.err);
    assert_string_equal(json_string_value(json_object_get(report, "cpu")), name);
    return json_number_value(json_object_get(json_object_get(report, "total"), "cycles"));
}

static void the_cpu_is_chosen_by_name_or_file(void **state)
{
    (void)state;
    compile("for (int i = 0; i < 300000; i++) __asm__(\".rept 20; nop; .endr\");");
    scratch_file("table", narrow_cpu);
    assert_true(cycles_on("table", "narrow") > 2 * cycles_on("skylake-client", "skylake-client"));
    assert_refused(run_shell("perfcast measure --cpu z80 echo ran"),
                   "skylake-server, skylake-client");
    assert_refused(run_shell("perfcast measure --cpu none.json echo ran"), "none.json: cannot");
    assert_refused(run_shell("perfcast measure --cpu table -o table echo ran"), "would overwrite");
}

static void a_cpu_table_can_be_shown(void **state)
{
    (void)state;
    Run run = run_shell("perfcast measure --cpu skylake-client --show-cpu | tr -s ' '");
    assert_contains(run.out, "\nmemory.l2.ways 4 a whole number from 1 to 32\n");
    scratch_file("table", narrow_cpu);
    run = run_shell("perfcast measure --cpu table --show-cpu --format json");
    assert_contains(run.out, "\"base\": \"skylake-client\"");
    assert_contains(run.out, "\"core.issue_width\": 1,");
    assert_refused(run_shell("perfcast measure --show-cpu skylake-client"), "--cpu chooses");
    assert_refused(run_shell("perfcast measure --show-cpu --format csv"), "not csv");
    run = run_shell("touch skylake-server; perfcast measure --show-cpu -o skylake-server");
    assert_int_equal(run.status, 0);
    assert_contains(read_text(scratch_path("skylake-server")), "core.issue_width");
}

static void what_cannot_run_is_refused(void **state)
{
    (void)state;
    compile("return 0;");
    assert_refused(run_shell("perfcast measure -- ./none"), "./none: cannot run");
    assert_refused(run_shell("perfcast measure -- program"), "write ./program");
    assert_refused(run_shell("perfcast measure --backend simulated -- ./program.c"),
                   "./program.c: cannot run");
    assert_refused(run_shell("perfcast measure -- /"), "is a folder");
    assert_refused(
        run_shell("PATH=${PATH%%%%:*} perfcast measure --backend simulated -- ./program"),
        "needs Valgrind");
    scratch_file("orphan", "#!/none/shell\n");
    assert_refused(run_shell("chmod +x orphan; perfcast measure -- ./orphan"), "/none/shell");
    run_shell("printf '\\267' | dd of=program bs=1 seek=18 conv=notrunc"); /* AArch64 */
    assert_refused(run_shell("perfcast measure --backend simulated -- ./program"),
                   "other than x86-64");
}

/* `cat` ends only when every process that holds the pipe has. The sleeper would outlast the time
 * limit, and it takes no notice of a polite signal. */
static Run run_with_sleeper(const char *ending)
{
    need_tracer();
    scratch_file("sleeper", "mkfifo never; (trap '' INT TERM; : >asleep; read line <never) &\n"
                            "until test -e asleep; do :; done; eval \"$1\"\n");
    return run_shell("rm -f never asleep; (perfcast measure --backend simulated -o out -- sh "
                     "sleeper '%s'; echo $?) |"
                     "timeout 60 cat",
                     ending);
}

static void no_process_outlives_the_program(void **state)
{
    (void)state;
    Run run = run_with_sleeper("exit");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.out, "0\n");
}

static void no_process_outlives_an_interruption(void **state)
{
    (void)state;
    signal(SIGINT, SIG_DFL);
    Run run = run_with_sleeper("kill -INT $PPID; wait");
    assert_int_equal(run.status, 0);
    assert_string_equal(run.out, "130\n");
    assert_contains(read_text(scratch_path("out")), "exit status was 130");
}

/* The program loops, runs `interrupt` and then waits for ever. It gets `number` as `ending`. */
static Run run_interrupted(int number, const char *interrupt)
{
    need_tracer();
    signal(number, SIG_DFL);
    scratch_file("program.c",
                 arena_format(test_arena(),
                              "#include <signal.h>\n#include <unistd.h>\n"
                              "void spin(void) { for (int i = 0; i < 1000; i++) continue; }\n"
                              "int main(void) { int ending = %d; spin(); %s; for (;;) pause(); }\n",
                              number, interrupt));
    return run_shell("rm -f out; gcc -g program.c -o program &&"
                     "exec perfcast measure --backend simulated --format json -o out ./program");
}

static void assert_partial(Run run, int number)
{
    assert_int_equal(run.status, 128 + number);
    assert_contains(run.err, "this result is partial");
    const char *report = read_text(scratch_path("out"));
    assert_int_equal(reported_status((Run){.err = report}), 128 + number);
    assert_contains(report, "\"spin\"");
}

static void an_interruption_gives_the_result_so_far(void **state)
{
    (void)state;
    assert_partial(run_interrupted(SIGINT, "kill(getppid(), ending)"), SIGINT);
    assert_partial(run_interrupted(SIGTERM, "kill(getppid(), ending)"), SIGTERM);
    assert_partial(run_interrupted(SIGINT, "kill(0, ending)"), SIGINT);
}

#define INTERRUPT_AND_HEAR_BACK                                                                    \
    "sigset_t set; sigemptyset(&set); sigaddset(&set, ending); sigprocmask(SIG_BLOCK, &set, 0);"   \
    "kill(getppid(), ending); sigwait(&set, &ending);"

static void an_interrupted_program_can_tidy_up(void **state)
{
    (void)state;
    Run run = run_interrupted(SIGTERM, INTERRUPT_AND_HEAR_BACK "return !write(1, \"tidy\", 4)");
    assert_partial(run, SIGTERM);
    assert_string_equal(run.out, "tidy");
}

static void a_second_interruption_or_a_hang_up_gives_no_result(void **state)
{
    (void)state;
    Run run =
        run_interrupted(SIGINT, INTERRUPT_AND_HEAR_BACK "usleep(300000); kill(getppid(), ending)");
    assert_int_equal(run.status, 128 + SIGINT);
    assert_false(file_exists(scratch_path("out")));
    assert_int_equal(run_interrupted(SIGHUP, "kill(getppid(), ending)").status, 128 + SIGHUP);
    assert_false(file_exists(scratch_path("out")));
}

static void it_works_from_any_folder(void **state)
{
    (void)state;
    compile("return 5;");
    Run run = run_shell(
        "build=${PATH%%%%:*} home='a b%%p'; mkdir -p \"$home/bin\" \"$home/lib/perfcast\";"
        "cp \"$build/perfcast\" \"$home/bin\";"
        "cp -r \"$build/lib/perfcast/tracer\" \"$home/lib/perfcast\";"
        "\"$home/bin/perfcast\" measure --backend simulated --format json -- sh -c ./program");
    assert_int_equal(reported_status(run), 5);
}

static void one_function_can_be_measured_and_runs_repeated(void **state)
{
    (void)state;
    compile("char letter; int read(int, char *, int); return read(0, &letter, 1) + 4;");
    Run run =
        run_shell("echo -n x >input; perfcast measure --function main --repeat 3 ./program <input");
    assert_contains(run.err, "Only what ran inside main");
    assert_contains(run.err, "The mean of 3 runs");
    assert_contains(run.err, "exit status was 5");
    run = run_shell(
        "perfcast measure --full --repeat 3 -- sh -c 'test -e ran && exit 4; >ran; exit 5'");
    assert_contains(run.err, "run 2 ended with status 4, and the first with 5");
    assert_contains(run.err, "The mean of 1 run,");
    assert_refused(run_shell("perfcast measure --function mane ./program"),
                   "no function called 'mane' ran");
    assert_refused(run_shell("perfcast measure --backend counters --function main ./program"),
                   "--function applies to simulation");
}

static void every_run_gets_piped_input(void **state)
{
    (void)state;
    need_tracer();
    static const char repeat[] = "perfcast measure --backend simulated --repeat 2 -o out --";
    const char *once = run_shell("seq 50000 | cksum").out;
    assert_string_equal(run_shell("seq 50000 | %s cksum", repeat).out,
                        arena_format(test_arena(), "%s%s", once, once));
    assert_string_equal(run_shell("yes | %s head -n 1", repeat).out, "y\ny\n");
    /* What no run reads is left for the next command. */
    assert_string_equal(run_shell("seq 3 | { %s sh -c 'read a; echo $a'; cat; }", repeat).out,
                        "1\n1\n2\n3\n");
}

static void the_backend_is_the_one_that_the_doctor_names(void **state)
{
    (void)state;
    compile("for (volatile int i = 0; i < 30000000; i++) continue;");
    const json_t *report = parse_json(run_shell("perfcast doctor --format json").out);
    const json_t *counters = json_object_get(report, "counters");
    Run chosen = run_shell("perfcast measure ./program");
    Run counted = run_shell("perfcast measure --backend counters ./program");
    if (strcmp(json_string_value(json_object_get(report, "auto_backend")), "counters") == 0) {
        assert_contains(chosen.err, "Counted by");
        assert_contains(counted.err, "Counted by");
    } else {
        assert_contains(chosen.err, "Simulated on");
        assert_refused(counted, json_string_value(json_object_get(counters, "detail")));
    }
    assert_contains(run_shell("perfcast doctor").out, "Simulation  available");
    assert_contains(run_shell("perfcast doctor").out, "Compiler    available");
    assert_contains(run_shell("CC=none perfcast doctor").out, "Compiler    missing: none");
    assert_contains(run_shell("PATH=${PATH%%%%:*} perfcast doctor").out, "needs Valgrind");
}

static void an_unvalidated_table_says_so(void **state)
{
    (void)state;
    compile("return 0;");
    assert_contains(run_shell("perfcast measure --cpu zen4 ./program").err, "not been validated");
    assert_contains(run_shell("perfcast measure --cpu golden-cove ./program").err,
                    "not been validated");
}

static void a_long_run_shows_progress_in_a_log(void **state)
{
    (void)state;
    need_tracer();
    Run run =
        run_shell("perfcast measure --backend simulated -o slow.json sleep 5.5 2>log & "
                  "perfcast measure --backend simulated --format json sleep 5.5; wait; cat log");
    assert_contains(run.out, "billion instructions so far, after ");
    assert_non_null(json_object_get(parse_json(run.err), "total"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_shows_progress_in_a_log),
        cmocka_unit_test(the_program_keeps_its_streams_and_arguments),
        cmocka_unit_test(the_report_goes_to_standard_error),
        cmocka_unit_test(a_crash_still_gives_a_result),
        cmocka_unit_test(avx_512_is_named),
        cmocka_unit_test(clangs_debug_information_does_not_stop_valgrind),
        cmocka_unit_test(bad_usage_is_refused),
        cmocka_unit_test(the_cpu_is_chosen_by_name_or_file),
        cmocka_unit_test(a_cpu_table_can_be_shown),
        cmocka_unit_test(what_cannot_run_is_refused),
        cmocka_unit_test(no_process_outlives_the_program),
        cmocka_unit_test(no_process_outlives_an_interruption),
        cmocka_unit_test(an_interruption_gives_the_result_so_far),
        cmocka_unit_test(an_interrupted_program_can_tidy_up),
        cmocka_unit_test(a_second_interruption_or_a_hang_up_gives_no_result),
        cmocka_unit_test(it_works_from_any_folder),
        cmocka_unit_test(one_function_can_be_measured_and_runs_repeated),
        cmocka_unit_test(every_run_gets_piped_input),
        cmocka_unit_test(the_backend_is_the_one_that_the_doctor_names),
        cmocka_unit_test(an_unvalidated_table_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
