/* Stacks and counts of calls, on programs whose calls are known. */
#include "support/measured_runs.h"

#include "records/function_names.h"

#include <string.h>

#define DATA PROJECT_ROOT "/tests/simulate/data"

static Result run(const char *flags, const char *arguments)
{
    need_tracer();
    shell_output("rm -f stacks");
    compile_program(arena_format(test_arena(), "-O2 -g -pthread %s", flags), DATA "/stacks.c",
                    "stacks");
    return measure_command((MeasureRequest){0},
                           arena_format(test_arena(), "./stacks%s", arguments));
}

static bool is_called(const CallTree *tree, int64_t function, const char *name)
{
    return name_matches(tree->functions.items[function].name, name);
}

static int64_t count_calls(const CallTree *tree, const char *caller, const char *callee)
{
    int64_t count = 0;
    for (const CallCount *each = tree->counts.items; each < tree->counts.items + tree->counts.count;
         each++)
        if (is_called(tree, each->caller, caller) && is_called(tree, each->callee, callee))
            count += each->count;
    return count;
}

/* The sum of the contexts whose stacks end in these names, which have spaces between them. */
static CallContext sum_stacks(const CallTree *tree, const char *names)
{
    CallContext sum = {0};
    for (const CallContext *context = tree->contexts.items;
         context < tree->contexts.items + tree->contexts.count; context++) {
        char *rest = arena_format(test_arena(), " %s", names), *last;
        for (int64_t at = context - tree->contexts.items;
             (last = strrchr(rest, ' ')) && at != NO_VALUE &&
             is_called(tree, tree->contexts.items[at].function, last + 1);
             at = tree->contexts.items[at].parent)
            *last = '\0';
        if (*rest)
            continue;
        run_cost_add(&sum.cost, &context->cost);
        sum.calls += context->calls;
        sum.is_inlined |= context->is_inlined;
    }
    return sum;
}

static int64_t instructions_in(const CallTree *tree, const char *names)
{
    return sum_stacks(tree, names).cost.of[COST_INSTRUCTIONS];
}

static void assert_adds_up(const Result *result)
{
    CallSums sums = call_tree_sum(test_arena(), result->calls);
    assert_int_equal(sums.total.of[COST_CYCLES], result->total->cycles);
    assert_int_equal(sums.total.of[COST_KERNEL_CYCLES], result->total->kernel_cycles);
    assert_int_equal(sums.total.of[COST_INSTRUCTIONS], result->total->instructions);
    Shares shares;
    assert_true(run_cost_shares(&sums.total, &shares));
    assert_near(shares_distance(&shares, &result->total->shares), 0, 1e-5);
}

static void every_call_is_counted_however_the_program_is_linked(void **state)
{
    (void)state;
    static const char *const links[] = {"-Wl,-z,lazy", "-Wl,-z,now", "-fno-plt", "-static"};
    static const struct {
        const char *caller, *callee;
        int count;
    } calls[] = {
        {"main", "first_jump", 7},
        {"first_jump", "second_jump", 7},
        {"second_jump", "leaf", 7},
        {"calls_by_pointer", "leaf", 6},
        {"calls_by_pointer", "other_leaf", 3},
        {"jumps_by_pointer", "other_leaf", 5},
        {"searches", "strchr", 41},
        {"even", "odd", 1000},
        {"odd", "even", 1000},
        {"inlined", "other_leaf", 1},
        {"in_thread", "leaf", 1},
        {"main", "leaf", 0},
    };
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        Result result = run(links[i], "");
        for (size_t j = 0; j < COUNT_OF(calls); j++) {
            int64_t count = count_calls(result.calls, calls[j].caller, calls[j].callee);
            REQUIRE(count == calls[j].count, "%s: %s calls %s %d times", links[i], calls[j].caller,
                    calls[j].callee, (int)count);
        }
        assert_int_equal(sum_stacks(result.calls, "main searches strchr").calls, 41);
        assert_adds_up(&result);
    }
}

static void each_stack_has_its_own_work(void **state)
{
    (void)state;
    Result result = run("", "");
    const CallTree *tree = result.calls;
    int64_t once = (int64_t)get_measured(&result, "leaf")->instructions / (7 + 6 + 1);
    assert_int_equal(instructions_in(tree, "main first_jump second_jump leaf"), 7 * once);
    assert_int_equal(instructions_in(tree, "main calls_by_pointer leaf"), 6 * once);
    assert_int_equal(instructions_in(tree, "main jumps_by_pointer other_leaf"), 5 * once);
    assert_int_equal(instructions_in(tree, "main inlined other_leaf"), once);
    assert_true(sum_stacks(tree, "main inlined").is_inlined);
    assert_int_equal(instructions_in(tree, "start_thread in_thread leaf"), once);
    assert_int_equal(instructions_in(tree, "main even odd even other_leaf"), once);
    assert_int_equal(instructions_in(tree, "odd even odd even odd"), 0);
    assert_int_equal(get_measured(&result, "ping")->inclusive->instructions,
                     get_measured(&result, "ping")->instructions +
                         get_measured(&result, "pong")->instructions);
    assert_true(get_measured(&result, "pong")->inclusive->instructions + 10 >
                get_measured(&result, "ping")->inclusive->instructions);
    assert_int_equal(instructions_in(tree, "main recovers"),
                     get_measured(&result, "recovers")->instructions);
    assert_true(get_measured(&result, "escapes")->inclusive->instructions < 5000);
}

static void an_exception_ends_the_calls_that_it_leaves(void **state)
{
    (void)state;
    need_tracer();
    if (run_shell("g++ -O2 -g '%s/library.cpp' -o library", DATA).status != 0)
        skip_for("g++", "g++ is not installed");
    Result result = measure_command((MeasureRequest){.full = true}, "./library");
    assert_int_equal(instructions_in(result.calls, "main recover"),
                     get_measured(&result, "shapes::recover(int)")->instructions);
    assert_int_equal(count_calls(result.calls, "fail", "__cxa_throw"), 1);
    assert_true(instructions_in(result.calls, "main recover fail __cxa_throw") > 0);
}

static void a_phase_that_no_window_meets_keeps_its_cost(void **state)
{
    (void)state;
    Result result = run("", " phases");
    assert_int_equal(count_calls(result.calls, "brief_phase", "shared_step"), 2000);
    assert_int_equal(get_measured(&result, "brief_phase")->detailed_instructions, 0);
    assert_near((double)instructions_in(result.calls, "phases brief_phase shared_step works"),
                2000 * 1e4, 9e6);
    assert_adds_up(&result);
}

static void a_library_may_take_the_address_of_one_that_was_closed(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("plugin.c", "void NAME(void) { for (volatile int i = 0; i < 1000000; i++); }\n"
                             "int entry(void) { NAME(); return 0; }\n");
    scratch_file("host.c",
                 "#include <dlfcn.h>\nint main(int count, char **names) { while (--count) {\n"
                 "void *own = dlopen(names[count], RTLD_NOW);\n"
                 "((int (*)(void))dlsym(own, \"entry\"))(); dlclose(own); } }\n");
    shell_output("for name in one two; do gcc -O1 -fPIC -shared -DNAME=$name plugin.c -o $name.so; "
                 "done; gcc host.c -o host");
    Result result = measure_command((MeasureRequest){0}, "./host ./two.so ./one.so");
    assert_int_equal(count_calls(result.calls, "entry", "one"), 1);
    assert_int_equal(count_calls(result.calls, "entry", "two"), 1);
    assert_int_equal(instructions_in(result.calls, "main entry two"),
                     get_measured(&result, "two")->instructions);
}

static void repeated_runs_have_a_tree_of_their_mean(void **state)
{
    (void)state;
    run("", "");
    Result result = measure_command((MeasureRequest){.repeat = 2}, "./stacks");
    assert_int_equal(count_calls(result.calls, "even", "odd"), 1000);
    assert_adds_up(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_is_counted_however_the_program_is_linked),
        cmocka_unit_test(each_stack_has_its_own_work),
        cmocka_unit_test(an_exception_ends_the_calls_that_it_leaves),
        cmocka_unit_test(a_phase_that_no_window_meets_keeps_its_cost),
        cmocka_unit_test(a_library_may_take_the_address_of_one_that_was_closed),
        cmocka_unit_test(repeated_runs_have_a_tree_of_their_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
