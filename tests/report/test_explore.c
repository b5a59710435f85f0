/* A real run in the terminal's views, and in the readers of other viewers' formats. */
#include "support/measured_runs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WORDS PROJECT_ROOT "/tests/report/data/words.c"
#define LIBRARY PROJECT_ROOT "/tests/simulate/data/library.cpp"

static Result measure_words(void)
{
    need_tracer();
    shell_output("test -e run.json || { cp '" WORDS "' . && gcc -O2 -g words.c -o words && "
                 "perfcast measure --cpu zen3 --full -o run.json -- ./words; }");
    return read_saved_result("run.json");
}

/* With each run of spaces as one. */
static const char *show(const char *options)
{
    measure_words();
    return shell_output(arena_format(
        test_arena(), "perfcast show run.json %s >shown && tr -s ' ' <shown", options));
}

static int line_of(const char *text)
{
    return (int)strtol(run_shell("grep -nF -m1 '%s' words.c", text).out, NULL, 10);
}

/* The first line of `text` that holds `part`. */
static const char *line_with(const char *text, const char *part)
{
    assert_contains(text, part);
    const char *start = strstr(text, part);
    while (start > text && start[-1] != '\n')
        start--;
    return arena_copy(test_arena(), start, strcspn(start, "\n"));
}

static void callers_have_their_lines_and_exact_counts(void **state)
{
    (void)state;
    const char *text = show("--by caller --function strchr");
    assert_contains(text, "; 12,000 calls\n");
    assert_contains(line_with(text, "find_comma, at"), " 9,000 ");
    assert_contains(line_with(text, " 3,000 "),
                    arena_format(test_arena(), "find_colon, at words.c:%d", line_of("i % 2")));
    assert_contains(line_with(show("--by caller --function pick"), "draw, at"), " inlined ");
    assert_contains(line_with(show("--by caller --format csv"), ",pick,"), ",false,3,");
    assert_contains(line_with(show("--by stack --function find_colon"), "strchr"), " 3,000 ");
    assert_null(strstr(show("--by stack --function find_colon"), "find_comma"));
}

static void source_has_each_lines_cost_stall_calls_and_findings(void **state)
{
    (void)state;
    const char *text = show("--function pick");
    const char *row = line_with(text, "| *kept = i;");
    assert_contains(row, "% Bad Spec ");
    const char *place = arena_format(test_arena(), "words.c:%d pick", line_of("kept = i"));
    assert_near(strtod(row, NULL), strtod(strstr(show("--by line"), place) + strlen(place), NULL),
                0.051);
    assert_contains(text, "-> draw, inlined");
    assert_contains(text, "^^ conditional-store: ");
    assert_contains(
        show("--function walk_the_list_for_as_many_steps_as_the_caller_of_this_function_asks "
             "--level 2"),
        "% Memory ");
}

static void a_functions_source_ends_where_it_does(void **state)
{
    (void)state;
    const char *text = show("--function find_comma");
    assert_contains(text, "| DEFINE_SEARCH(find_comma");
    assert_null(strstr(text, "find_colon"));
    text = show("--function find_colon");
    assert_contains(text, "| return found;");
    assert_null(strstr(text, "main"));
}

static void assembly_has_loops_counts_misses_and_mispredicts(void **state)
{
    (void)state;
    const char *text = show("--by instruction --function pick");
    assert_contains(text, "+- loop");
    assert_contains(text, ": if (draw() & 64)\n");
    assert_contains(text, ", in draw: state = ");
    assert_contains(line_with(text, "% 180,000 50% "), " | j");
    assert_contains(show("--by instruction --function find_comma"), " <__strchr_");

    Result run = measure_words();
    int64_t mispredicts = 0, misses = 0, cycles = 0;
    for (size_t i = 0; i < run.assembly->instructions.count; i++) {
        const AssemblyInstruction *each = &run.assembly->instructions.items[i];
        const char *name =
            run.assembly->functions.items[run.assembly->scopes.items[each->scope].function].name;
        mispredicts += strcmp(name, "pick") == 0 && each->mispredicts > 0 ? each->mispredicts : 0;
        misses += strstr(name, "walk_") && each->l1_misses > 0 ? each->l1_misses : 0;
        cycles += strcmp(name, "pick") == 0 ? each->cost.of[COST_CYCLES] : 0;
    }
    assert_in_range(mispredicts, 180000 * 0.4, 180000 * 0.6);
    assert_in_range(misses, 27000, 60000);
    assert_near((double)cycles, (double)get_measured(&run, "pick")->cycles, 10);
}

static uint64_t sum_folded(const char *options)
{
    return strtoull(
        run_shell(
            "perfcast show %s --format folded | awk '{ sum += $NF } END { printf \"%%.0f\", sum }'",
            options)
            .out,
        NULL, 10);
}

static void folded_stacks_add_up_to_the_report(void **state)
{
    (void)state;
    const RunTotal *total = measure_words().total;
    assert_int_equal(sum_folded("run.json"), total->cycles + total->kernel_cycles);
    assert_int_equal(sum_folded("run.json --event instructions"), total->instructions);
    for (Share share = 0; share < SHARE_COUNT; share++)
        assert_near((double)sum_folded(
                        arena_format(test_arena(), "run.json --event %s", share_key(share))) /
                        (double)total->cycles,
                    total->shares.of[share], 1e-4);
    assert_contains(show("--format folded"), ";main;pick;draw ");

    const char *old = PROJECT_ROOT "/tests/fuzz/data/counted.json";
    shell_output(arena_format(test_arena(), "cp '%s' counted.json", old));
    assert_int_equal(sum_folded("counted.json"), read_saved_result("counted.json").total->cycles);
}

static void callgrind_annotate_finds_the_same_figures(void **state)
{
    (void)state;
    Result run = measure_words();
    const FunctionResult *pick = get_measured(&run, "pick");
    shell_output(
        "perfcast show run.json -o run.callgrind && grep -v ^summary: run.callgrind >summed");
    Run read = run_shell("callgrind_annotate --show=Time --show-percs=no --tree=caller summed | tr "
                         "-d , | tr -s ' '");
    assert_string_equal(read.err, "");
    assert_int_equal(strtoull(line_with(read.out, "PROGRAM TOTALS"), NULL, 10),
                     run.total->cycles + run.total->kernel_cycles);
    assert_int_equal(strtoull(line_with(read.out, "* words.c:pick "), NULL, 10),
                     pick->cycles + pick->kernel_cycles);
    assert_contains(read.out, "words.c:find_comma (9000x)");
    assert_true(strtoull(line_with(read.out, "if (draw() & 64)"), NULL, 10) > pick->cycles / 4);
    const char *stalls = shell_output("callgrind_annotate --show=BadSpeculation --show-percs=no "
                                      "--auto=no run.callgrind | tr -d ,");
    assert_near(strtod(line_with(stalls, "PROGRAM TOTALS"), NULL) / (double)run.total->cycles,
                run.total->shares.of[SHARE_BAD_SPECULATION], 1e-4);
}

static void pprof_finds_the_same_figures(void **state)
{
    (void)state;
    Result run = measure_words();
    if (run_shell("command -v go").status != 0)
        skip_for("go", "this test needs Go, which `scripts/setup --go` installs");
    const Inclusive *all = get_measured(&run, "find_comma")->inclusive;
    const char *top =
        shell_output("perfcast show run.json -o run.pprof && go tool pprof -top run.pprof");
    assert_contains(top, arena_format(test_arena(), " of %" PRIu64 "cycles total",
                                      run.total->cycles + run.total->kernel_cycles));
    assert_contains(line_with(top, " find_comma"), arena_format(test_arena(), " %" PRIu64 "cycles ",
                                                                all->cycles + all->kernel_cycles));
    assert_contains(top, "Simulated on a model");
    assert_contains(
        shell_output("go tool pprof -top -sample_index=bad_speculation -nodecount=1 run.pprof"),
        " pick\n");
}

static void cxx_names_are_short_and_the_librarys_inlined_code_is_the_users(void **state)
{
    (void)state;
    need_tracer();
    if (run_shell("g++ -O2 -g '" LIBRARY "' -o library && g++ -O2 '" LIBRARY "' -o bare").status !=
        0)
        skip_for("g++", "g++ is not installed");
    shell_output("for each in library bare; do perfcast measure --backend simulated --full -o "
                 "$each.json -- ./$each; done");
    const char *table = shell_output("perfcast show library.json --top 0");
    assert_contains(table, "  shapes::sum<unsigned int>");
    assert_contains(table, "  std::_Hash_bytes ");
    assert_null(strstr(table, "std::max"));
    assert_null(strstr(table, "_ZN"));
    assert_contains(shell_output("perfcast show library.json --top 0 --full-names"),
                    "std::_Hash_bytes(void const*, unsigned long, unsigned long)");
    assert_contains(run_shell("perfcast measure --inline-library --function sum -- ./library").err,
                    "std::max");
    assert_contains(shell_output("perfcast show library.json --function 'sum<unsigned int>'"),
                    "total = total * 3");
    assert_contains(run_shell("perfcast measure --function _ZN6shapes7recoverEi -- ./bare").err,
                    "shapes::recover");
    assert_contains(
        shell_output("perfcast show library.json --function 'main::operator()' | tr -s ' '"),
        "| return a % 7");
    const char *paired =
        shell_output("perfcast diff library.json bare.json --format json | tr -d ' \\n'");
    assert_contains(paired, "\"name\":\"shapes::recover(int)\",\"line\":0,\"before\":{");
}

static void a_file_gets_a_summary_and_a_page_says_that_it_holds_source(void **state)
{
    (void)state;
    measure_words();
    Run run = run_shell("perfcast show run.json -o page.html && grep -q 'draw() & 64' page.html");
    assert_int_equal(run.status, 0);
    assert_contains(run.err, "perfcast: wrote page.html: ");
    assert_contains(run.err, " simulated cycles; ");
    assert_contains(run.err, "holds your source code; --no-source");
    run = run_shell("perfcast show run.json --no-source -o page.html && ! grep -E 'draw\\(\\) & "
                    "64|\"imul ' page.html");
    assert_int_equal(run.status, 0);
    assert_null(strstr(run.err, "source code"));
    assert_contains(shell_output("perfcast predict words.c --source-only --top 2"),
                    "more, which --top 0 lists");
}

static void a_view_that_cannot_be_had_is_refused(void **state)
{
    (void)state;
    measure_words();
    shell_output("perfcast predict words.c --source-only -o forecast.json && perfcast show "
                 "run.json --top 3 -o few.json");
    static const char *const cases[][2] = {
        {"show run.json --function absent", "no function called 'absent'"},
        {"show run.json --format folded --event cycles", "it has time, kernel"},
        {"show run.json --event memory", "--event is for --format folded"},
        {"show run.json --format callgrind --top 3", "takes no --top"},
        {"show run.json --format pprof", "needs -o FILE"},
        {"show few.json --by caller", "has no stacks"},
        {"show few.json --by instruction", "has no assembly"},
        {"show forecast.json --format folded", "has no costs"},
        {"measure --no-findings --by instruction -- touch ran", "needs a simulated run"},
        {"measure --format folded --event none -- touch ran", "no event called 'none'"},
        {"diff words.c words.c -o page.html", "compares two runs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(run_shell("perfcast %s", cases[i][0]), cases[i][1]);
    shell_output("test ! -e ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_have_their_lines_and_exact_counts),
        cmocka_unit_test(source_has_each_lines_cost_stall_calls_and_findings),
        cmocka_unit_test(a_functions_source_ends_where_it_does),
        cmocka_unit_test(assembly_has_loops_counts_misses_and_mispredicts),
        cmocka_unit_test(folded_stacks_add_up_to_the_report),
        cmocka_unit_test(callgrind_annotate_finds_the_same_figures),
        cmocka_unit_test(pprof_finds_the_same_figures),
        cmocka_unit_test(cxx_names_are_short_and_the_librarys_inlined_code_is_the_users),
        cmocka_unit_test(a_file_gets_a_summary_and_a_page_says_that_it_holds_source),
        cmocka_unit_test(a_view_that_cannot_be_had_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
