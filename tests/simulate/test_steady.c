/* `measure --steady`: a run that its placement, its environment and the time of day do not move. */
#include "support/measured_runs.h"

#include <math.h>
#include <string.h>

#define STEADY "perfcast measure --steady --no-findings -o run.json "

static void build_seeds(void)
{
    need_tracer();
    compile_program("-O2 -pthread", PROJECT_ROOT "/tests/simulate/data/seeds.c", "seeds");
}

static void every_seed_is_the_same_each_time(void **state)
{
    (void)state;
    build_seeds();
    const char *first = shell_output(STEADY "-- ./seeds");
    assert_string_equal(shell_output("COLOUR=red PATH=$PATH:/more/and/more " STEADY "-- ./seeds"),
                        first);
    assert_contains(first, " 1767225600 ");
    assert_true(strncmp(first, strchr(first, '\n') + 1, 8) != 0);
    assert_contains(shell_output("COLOUR=red " STEADY "--env COLOUR -- ./seeds"), " red\n");
    assert_null(strstr(shell_output(STEADY "--unseeded -- ./seeds"), " 1767225600 "));
    assert_refused(run_shell("perfcast measure --env COLOUR -- ./seeds"), "go with --steady");
}

static void a_wait_lasts_until_its_deadline(void **state)
{
    (void)state;
    build_seeds();
    assert_string_equal(shell_output(STEADY "-- ./seeds wait"), "1 1\n");
}

/* On Skylake this loop is slow where its jump touches a 32-byte boundary. */
static double cycles_at(int offset, bool is_steady)
{
    const char *name = arena_format(test_arena(), "at_%d", offset);
    const char *source = scratch_file(
        "loop.c",
        arena_format(
            test_arena(),
            "__asm__(\".text; .p2align 6; .fill %d; .type spin, @function; spin: mov $900000, "
            "%%ecx;\"\n"
            "\"1: .rept 3; lea 1000(%%rdi), %%rax; .endr; nopl (%%rax); dec %%ecx; jnz 1b; ret;\"\n"
            "\".size spin, . - spin\");\nvoid spin(void); int main(void) { spin(); }\n",
            offset));
    compile_program("-O2", source, name);
    Result run = measure_command((MeasureRequest){.is_steady = is_steady},
                                 arena_format(test_arena(), "./%s", name));
    return (double)get_measured(&run, "spin")->cycles;
}

static void a_steady_run_is_the_mean_of_the_placements(void **state)
{
    (void)state;
    need_tracer();
    double least = INFINITY, most = 0, mean = 0;
    for (int offset = 0; offset < 64; offset += 16) {
        double cycles = cycles_at(offset, false);
        least = fmin(least, cycles);
        most = fmax(most, cycles);
        mean += cycles / 4;
    }
    REQUIRE(most > 1.1 * least, "%.0f to %.0f cycles", least, most);
    assert_near(cycles_at(0, true) / mean, 1, 0.02);
    assert_near(cycles_at(16, true) / cycles_at(0, true), 1, 1e-3);
}

static void a_link_is_no_verdict_between_plain_runs(void **state)
{
    (void)state;
    need_tracer();
    cycles_at(0, false);
    cycles_at(16, false);
    const char *text = shell_output(
        "for at in 0 16; do perfcast measure --backend simulated -o $at.json -- ./at_$at; done; "
        "perfcast diff 0.json 16.json --fail-on unclear");
    assert_contains(text, "put down to luck");
    assert_contains(shell_output(STEADY "-- ./at_0; perfcast diff 0.json run.json"),
                    "Only the new run was measured with --steady");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_seed_is_the_same_each_time),
        cmocka_unit_test(a_wait_lasts_until_its_deadline),
        cmocka_unit_test(a_steady_run_is_the_mean_of_the_placements),
        cmocka_unit_test(a_link_is_no_verdict_between_plain_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
