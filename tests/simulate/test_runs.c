/* Real programs under the tracer. */
#include "support/measured_runs.h"

#define DATA PROJECT_ROOT "/tests/simulate/data"

static const FunctionResult *counted(const char *mode, const char *name)
{
    need_tracer();
    compile_program("-O2 -pthread", DATA "/counted.c", "counted");
    Result result =
        measure_command((MeasureRequest){0}, arena_format(test_arena(), "./counted %s", mode));
    return get_measured(&result, name);
}

static void a_program_may_close_every_descriptor(void **state)
{
    (void)state;
    assert_int_equal(counted("once", "spin")->instructions, 2001);
}

static void a_repeated_instruction_counts_once(void **state)
{
    (void)state;
    assert_int_equal(counted("fill", "fill")->instructions, 3);
}

static void threads_add_up(void **state)
{
    (void)state;
    assert_int_equal(counted("threads", "spin")->instructions, 3 * 300001);
}

static void forks_and_execs_add_up(void **state)
{
    (void)state;
    assert_int_equal(counted("children", "spin")->instructions, 4 * 2001);
}

static void a_handled_fault_leaves_the_stream_whole(void **state)
{
    (void)state;
    assert_int_equal(counted("faults", "spin")->instructions, 10 * 2001);
}

static void a_library_may_be_loaded_twice(void **state)
{
    (void)state;
    need_tracer();
    compile_program("-O2 -shared -fPIC", DATA "/counted.c", "library.so");
    const FunctionResult *spin = counted("library", "spin");
    assert_int_equal(spin->instructions, 2 * 2001);
    assert_contains(spin->object, "/library.so");
}

static Result stalls(MeasureRequest request, const char *arguments)
{
    need_tracer();
    compile_program("-O2 -g -Wa,-mbranches-within-32B-boundaries", DATA "/stalls.c", "stalls");
    return measure_command(request, arena_format(test_arena(), "./stalls %s", arguments));
}

static void stalls_land_on_their_functions_and_lines(void **state)
{
    (void)state;
    Result result = stalls((MeasureRequest){0}, "0 20");
    const FunctionResult *chase = get_measured(&result, "chase");
    assert_ptr_equal(chase, result.functions.items);
    assert_string_equal(chase->file, DATA "/stalls.c");
    assert_int_equal(chase->line, 17);
    assert_int_equal(chase->lines.items[0].line, 20);
    assert_int_equal(shares_bottleneck(&chase->shares, WORKLOAD_CLASS_ANY), SHARE_BACK_END);
    assert_int_equal(get_measured(&result, "draw")->line, 10);
    assert_int_equal(result.total->detailed_instructions, result.total->instructions);

    Result merged = stalls((MeasureRequest){.no_inline = true}, "0 20");
    const FunctionResult *gamble = get_measured(&merged, "gamble");
    assert_null(find_measured(&merged, "draw"));
    assert_int_equal(gamble->instructions, get_measured(&result, "gamble")->instructions +
                                               get_measured(&result, "draw")->instructions);
    assert_int_equal(shares_bottleneck(&gamble->shares, WORKLOAD_CLASS_ANY), SHARE_BAD_SPECULATION);
}

static void a_prefetch_brings_in_its_line(void **state)
{
    (void)state;
    need_tracer();
    compile_program("-O2 -no-pie -fno-pie", DATA "/prefetches.c", "prefetches");
    Result result = measure_command((MeasureRequest){0}, "./prefetches");
    uint64_t miss = get_measured(&result, "wrong_line")->cycles;
    static const char *const forms[] = {"base",    "short_offset", "long_offset",
                                        "indexed", "index_alone",  "relative"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        REQUIRE(get_measured(&result, forms[i])->cycles < miss / 2, "%s still misses", forms[i]);
}

/* The chase fits in L3, but windows alone would never bring it there. */
static void a_sample_agrees_with_the_full_run(void **state)
{
    (void)state;
    Result full = stalls((MeasureRequest){.no_inline = true, .full = true}, "400000 300");
    Result sampled = stalls((MeasureRequest){.no_inline = true}, "400000 300");
    assert_int_equal(full.total->detailed_instructions, full.total->instructions);
    static const char *const names[] = {"chase", "gamble"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const FunctionResult *exact = get_measured(&full, names[i]),
                             *estimate = get_measured(&sampled, names[i]);
        assert_int_equal(estimate->instructions, exact->instructions);
        assert_in_range(estimate->detailed_instructions, 1, exact->instructions / 10);
        assert_near((double)estimate->cycles / (double)exact->cycles, 1, 0.1);
        for (int share = 0; share < SHARE_COUNT; share++)
            assert_near(estimate->shares.of[share], exact->shares.of[share], 0.02);
    }

    Result again = stalls((MeasureRequest){.no_inline = true}, "400000 300");
    assert_int_equal(get_measured(&again, "chase")->cycles,
                     get_measured(&sampled, "chase")->cycles);
    assert_int_equal(again.total->cycles, sampled.total->cycles);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_may_close_every_descriptor),
        cmocka_unit_test(a_repeated_instruction_counts_once),
        cmocka_unit_test(threads_add_up),
        cmocka_unit_test(forks_and_execs_add_up),
        cmocka_unit_test(a_handled_fault_leaves_the_stream_whole),
        cmocka_unit_test(a_library_may_be_loaded_twice),
        cmocka_unit_test(stalls_land_on_their_functions_and_lines),
        cmocka_unit_test(a_prefetch_brings_in_its_line),
        cmocka_unit_test(a_sample_agrees_with_the_full_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
