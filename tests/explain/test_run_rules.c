/* The rules that read a run, on a program that has each of their causes and each one's fix. */
#include "support/measured_runs.h"

#include "report/findings/finding_text.h"

#include <string.h>

#define CAUSES PROJECT_ROOT "/tests/explain/data/causes.c"
#define MARK "// finds "

static Result run(const char *flags, const char *program, const char *rule)
{
    need_tracer();
    compile_program(flags, CAUSES, program);
    return measure_command((MeasureRequest){.explains = true},
                           arena_format(test_arena(), "./%s %s", program, rule));
}

static Result run_slow(const char *rule)
{
    static Result results[RULE_COUNT];
    Result *result = &results[rule_find(rule)];
    if (!result->total)
        *result = run("-O2 -g -pthread", "slow", rule);
    return *result;
}

static double cycles_of(const Result *result)
{
    return (double)(result->total->cycles + result->total->kernel_cycles);
}

/* The fixed program is simulated on its own, so it also checks the experiment. */
static bool check_cause(const char *rule, int line)
{
    Result slow = run_slow(rule), fixed = run("-O2 -g -pthread -DFIXED", "fixed", rule);
    RankedFindings before = findings_rank(test_arena(), &slow),
                   after = findings_rank(test_arena(), &fixed);
    const Finding *best = before.count > 0 ? before.items[0].finding : NULL;
    double gain = cycles_of(&slow) / cycles_of(&fixed);
    bool holds = best && strcmp(rule_name(best->rule), rule) == 0 && best->line == line &&
                 best->evidence == EVIDENCE_OBSERVED && best->low_gain <= gain &&
                 1 - 1 / gain <= 2 * (1 - 1 / best->high_gain);
    for (size_t i = 0; holds && i < after.count; i++)
        holds = after.items[i].finding->rule != best->rule || after.items[i].finding->line != line;
    if (!holds && best)
        print_error("%s on line %d gains %.2f, and the best finding is %s on line %d, for %.2f to "
                    "%.2f: %s\n",
                    rule, line, gain, rule_name(best->rule), best->line, best->low_gain,
                    best->high_gain, best->message);
    else if (!holds)
        print_error("%s on line %d gains %.2f, and there is no finding\n", rule, line, gain);
    return holds;
}

static void each_cause_is_the_first_finding_until_it_is_fixed(void **state)
{
    (void)state;
    int causes = 0, missed = 0, line = 1;
    for (const char *at = read_text(CAUSES); *at; line += *at++ == '\n') {
        if (strncmp(at, MARK, strlen(MARK)) != 0)
            continue;
        const char *rule = at + strlen(MARK);
        causes++;
        missed += !check_cause(arena_copy(test_arena(), rule, strcspn(rule, "\n")), line);
    }
    assert_int_equal(causes, 23);
    assert_int_equal(missed, 0);
}

static const Finding *seek_rule(const Result *result, Rule rule)
{
    RankedFindings ranked = findings_rank(test_arena(), result);
    for (size_t i = 0; i < ranked.count; i++)
        if (ranked.items[i].finding->rule == rule)
            return ranked.items[i].finding;
    return NULL;
}

static const Finding *find_rule(const Result *result, Rule rule)
{
    const Finding *finding = seek_rule(result, rule);
    REQUIRE(finding, "there is no finding of %s", rule_name(rule));
    return finding;
}

static void a_finding_says_what_the_run_showed(void **state)
{
    (void)state;
    static const struct {
        Rule rule;
        const char *words;
    } cases[] = {
        {RULE_DIVISION, "500,000 divisions run on line"},
        {RULE_DIVISION, "100% have the divisor 1,021"},
        {RULE_ALLOCATION_CHURN, "for 100,000 blocks"},
        {RULE_ALLOCATION_CHURN, "of 40 bytes on average"},
        {RULE_COSTLY_CALL, "calls of `strlen`"},
        {RULE_COSTLY_CALL, "100% have the same first argument"},
        {RULE_SET_CONFLICT, "steps 4,096 bytes"},
        {RULE_ALIASING, "`reader->at`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Result result = run_slow(rule_name(cases[i].rule));
        assert_contains(find_rule(&result, cases[i].rule)->message, cases[i].words);
    }
}

static void a_cause_that_a_cpu_lacks_is_no_finding_there(void **state)
{
    (void)state;
    need_tracer();
    compile_program("-O2 -g -pthread", CAUSES, "slow");
    Result result =
        measure_command((MeasureRequest){.cpu = "zen4", .explains = true}, "./slow denormals");
    assert_null(seek_rule(&result, RULE_DENORMALS));
    assert_true(result.has_facts);
}

static void code_without_optimization_is_told_so(void **state)
{
    (void)state;
    Result result = run("-O0 -g -pthread", "plain", "reduction-chain");
    assert_true(find_rule(&result, RULE_UNOPTIMIZED)->high_gain > 1.3);
    result = run("-O0 -g -pthread", "plain", "call-overhead");
    assert_true(find_rule(&result, RULE_UNOPTIMIZED)->high_gain > 1.3);
}

static void code_without_debug_information_has_no_findings(void **state)
{
    (void)state;
    Result result = run("-O2 -pthread", "bare", "division");
    assert_int_equal(findings_rank(test_arena(), &result).count, 0);
}

/* The rule is found with `slow` flags and not with `fixed` ones, which are then quicker. */
static void check_build(Rule rule, const char *cpu, const char *slow, const char *fixed)
{
    need_tracer();
    shell_output(
        arena_format(test_arena(), "cc -O2 -g %s -o before && cc -O2 -g %s -o after", slow, fixed));
    MeasureRequest request = {.cpu = cpu, .explains = true};
    Result before = measure_command(request, "./before"),
           after = measure_command(request, "./after");
    assert_true(find_rule(&before, rule)->low_gain <= cycles_of(&before) / cycles_of(&after));
    assert_null(seek_rule(&after, rule));
}

static void jumps_on_boundaries_are_told_from_code_that_is_too_large(void **state)
{
    (void)state;
    scratch_file("jumps.c",
                 "int main(void) {\n"
                 "    long n = 400000, a = 0, b = 0;\n"
                 "    __asm__ volatile(\".p2align 6; 1: .rept 8;\"\n"
                 "        \".rept 2; add $1000, %1; add $1000, %2; .endr; test %0, %0; js 2f;\"\n"
                 "        \".endr; dec %0; jnz 1b; 2:\" : \"+c\"(n), \"+d\"(a), \"+b\"(b));\n"
                 "}\n");
    check_build(RULE_JUMP_ERRATUM, "skylake-server", "jumps.c",
                "jumps.c -Wa,-mbranches-within-32B-boundaries");
    Result skylake = measure_command((MeasureRequest){.explains = true}, "./before"),
           zen = measure_command((MeasureRequest){.cpu = "zen4", .explains = true}, "./before");
    assert_null(seek_rule(&skylake, RULE_LARGE_CODE));
    assert_null(seek_rule(&zen, RULE_JUMP_ERRATUM));
}

static void code_that_outgrows_the_micro_op_cache_is_found(void **state)
{
    (void)state;
    scratch_file(
        "long.c",
        "int main(void) {\n"
        "    long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;\n"
        "    for (int i = 0; i < 2000000 / STEPS; i++)\n"
        "        __asm__ volatile(\".rept %c6; .irp r, %0, %1, %2, %3, %4, %5;\"\n"
        "            \"add $1000, \\\\r; .endr; .endr\" : \"+r\"(a), \"+r\"(b), \"+r\"(c),\n"
        "            \"+r\"(d), \"+r\"(e), \"+r\"(f) : \"i\"(STEPS));\n"
        "}\n");
    check_build(RULE_LARGE_CODE, "skylake-server", "-DSTEPS=500 long.c", "-DSTEPS=20 long.c");
}

static void short_calls_across_files_are_told_to_link_as_one(void **state)
{
    (void)state;
    scratch_file("parts.c", "int low(int x) { return x & 15; }\n"
                            "int high(int x) { return x >> 4; }\n"
                            "int odd(int x) { return x & 1; }\n"
                            "int twice(int x) { return 2 * x; }\n");
    scratch_file("whole.c", "int low(int), high(int), odd(int), twice(int);\n"
                            "volatile int sum;\n"
                            "int main(void) {\n"
                            "    for (int i = 0; i < 300000; i++)\n"
                            "        sum = low(i) + high(i) + odd(i) + twice(i);\n"
                            "}\n");
    check_build(RULE_MISSED_INLINING, "skylake-server", "whole.c parts.c", "-flto whole.c parts.c");
}

static void a_path_that_keeps_jumping_over_rare_code_is_found(void **state)
{
    (void)state;
    scratch_file("rare.c",
                 "volatile int flags[4], rare;\n"
                 "#define TEST(k) if (__builtin_expect(flags[k], HINT)) rare = k, rare = i;\n"
                 "int main(void) {\n"
                 "    for (int i = 0; i < 500000; i++) { TEST(0) TEST(1) TEST(2) TEST(3) }\n"
                 "}\n");
    check_build(RULE_TAKEN_BRANCHES, "zen3", "-DHINT=1 rare.c", "-DHINT=0 rare.c");
}

static void faults_in_a_variable_are_not_blamed_on_the_heap(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("table.c",
                 "#include <stdlib.h>\n"
                 "static volatile char table[16 << 20];\n"
                 "void fill(void) {\n"
                 "    for (int i = 0; i < 1 << 22; i++) table[i * 4099U % sizeof table]++;\n"
                 "}\n");
    scratch_file(
        "user.c",
        "#include <stdlib.h>\n"
        "void fill(void);\n"
        "int main(void) {\n"
        "    fill();\n"
        "    for (int i = 0; i < 400000; i++) { char *volatile p = malloc(48); free(p); }\n"
        "}\n");
    shell_output(
        "cc -O2 -g -shared -fPIC table.c -o libtable.so && cc -O2 -g user.c ./libtable.so -o user");
    Result result = measure_command((MeasureRequest){.explains = true}, "./user");
    assert_null(strstr(find_rule(&result, RULE_ALLOCATION_CHURN)->message, "page faults"));
    assert_contains(find_rule(&result, RULE_PAGE_FAULTS)->message, "in variables");
    assert_string_equal(result.data.items[0].name, "table");
}

static void advice_for_rust_is_in_its_terms(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("records.c",
                 "#include <fcntl.h>\n"
                 "#include <unistd.h>\n"
                 "#line 1 NAME\n"
                 "int main(void) {\n"
                 "    int file = open(\"records.txt\", O_WRONLY | O_CREAT, 0600), sum = 0;\n"
                 "    for (int i = 0; i < 40000; i++) sum += write(file, \"x\", 1);\n"
                 "    return sum == 0;\n"
                 "}\n");
    for (int is_rust = 0; is_rust < 2; is_rust++) {
        shell_output(arena_format(test_arena(),
                                  "cc -O2 -g -DNAME='\"main.%s\"' records.c -o records",
                                  is_rust ? "rs" : "c"));
        Result result = measure_command((MeasureRequest){.explains = true}, "./records");
        const char *fix = find_rule(&result, RULE_SMALL_SYSTEM_CALLS)->fix;
        assert_int_equal(strstr(fix, "BufWriter") != NULL, is_rust);
    }
}

static const InstructionFacts *find_facts(const FunctionResult *function, InstructionFact fact)
{
    const InstructionFacts *found = NULL;
    for (size_t i = 0; i < function->facts.count; i++)
        if (function->facts.items[i].of[fact] > (found ? found->of[fact] : 0))
            found = &function->facts.items[i];
    REQUIRE(found, "no instruction of %s has fact %d", function->name, fact);
    return found;
}

static void the_facts_are_those_of_the_program(void **state)
{
    (void)state;
    Result result = run_slow("conditional-store");
    const InstructionFacts *branch =
        find_facts(get_measured(&result, "conditional_store"), FACT_MISPREDICTS);
    assert_near(branch->of[FACT_EXECUTIONS], 20 << 15, 0);
    assert_near(branch->of[FACT_MISPREDICTS], 0.45, 0.1);
    assert_near(branch->of[FACT_TAKEN], 0.5, 0.05);

    result = run_slow("set-conflict");
    const InstructionFacts *load = find_facts(get_measured(&result, "set_conflict"), FACT_STRIDE);
    assert_near(load->of[FACT_STRIDE], 4096, 0);
    assert_near(load->of[FACT_L1], 0, 0.02);
    assert_in_range(load->of[FACT_FOOTPRINT], 20 << 10, 48 << 10);
    assert_string_equal(load->target, "grid[]");

    result = run_slow("not-vectorized");
    assert_near(find_facts(get_measured(&result, "line_end"), FACT_TRIPS)->of[FACT_TRIPS], 296, 30);

    result = run_slow("denormals");
    const InstructionFacts *step =
        find_facts(get_measured(&result, "denormals"), FACT_CRITICAL_CYCLES);
    assert_near(step->of[FACT_CRITICAL_CYCLES] / step->of[FACT_EXECUTIONS], 4, 0.5);
}

static const DataCost *costliest(const Result *result, DataKind kind)
{
    for (size_t i = 0; i < result->data.count; i++)
        if (result->data.items[i].kind == kind)
            return &result->data.items[i];
    test_fail(__FILE__, __LINE__, "there is no %s data", data_kind_name(kind));
}

static void stalls_go_to_the_block_and_to_its_fields(void **state)
{
    (void)state;
    Result result = run_slow("sparse-fields");
    const DataCost *block = costliest(&result, DATA_HEAP), *type = costliest(&result, DATA_TYPE);
    assert_string_equal(block->name, "sparse_fields");
    assert_contains(run_shell("sed -n %dp " CAUSES, block->line).out, "the orders");
    assert_int_equal(block->count, 1);
    assert_int_equal(block->size, 6000 * 256);
    assert_in_range(100 * block->line_use, 12, 26);
    assert_near(block->weight,
                result.total->shares.memory * result_weight(&result, result.total->cycles, 0), 0.1);
    assert_string_equal(type->name, "order");
    assert_int_equal(type->size, 256);
    assert_contains(type->layout, "`amount`");
    assert_near(type->weight, block->weight, 0.02);

    result = run_slow("set-conflict");
    assert_string_equal(costliest(&result, DATA_GLOBAL)->name, "grid");
    assert_int_equal(costliest(&result, DATA_GLOBAL)->size, 64 * 4096);
}

static void a_library_call_in_cpp_goes_to_the_users_line(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("words.cpp", "#include <sstream>\n"
                              "static size_t spell(int number) {\n"
                              "    std::ostringstream text;\n"
                              "    text << number;\n"
                              "    return text.str().size();\n"
                              "}\n"
                              "int main() {\n"
                              "    size_t sum = 0;\n"
                              "    for (int i = 0; i < 10000; i++) sum += spell(i);\n"
                              "    return sum == 0;\n"
                              "}\n");
    shell_output("g++ -O2 -g words.cpp -o words");
    Result result = measure_command((MeasureRequest){.explains = true}, "./words");
    const Findings *findings = &get_measured(&result, "spell")->findings;
    assert_true(findings->count > 0);
    assert_int_equal(findings->items[0].rule, RULE_COSTLY_CALL);
    assert_int_equal(findings->items[0].line, 3);
    assert_contains(findings->items[0].message, "`std::basic_ios::init`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cause_is_the_first_finding_until_it_is_fixed),
        cmocka_unit_test(a_finding_says_what_the_run_showed),
        cmocka_unit_test(a_cause_that_a_cpu_lacks_is_no_finding_there),
        cmocka_unit_test(code_without_optimization_is_told_so),
        cmocka_unit_test(code_without_debug_information_has_no_findings),
        cmocka_unit_test(jumps_on_boundaries_are_told_from_code_that_is_too_large),
        cmocka_unit_test(code_that_outgrows_the_micro_op_cache_is_found),
        cmocka_unit_test(short_calls_across_files_are_told_to_link_as_one),
        cmocka_unit_test(a_path_that_keeps_jumping_over_rare_code_is_found),
        cmocka_unit_test(faults_in_a_variable_are_not_blamed_on_the_heap),
        cmocka_unit_test(advice_for_rust_is_in_its_terms),
        cmocka_unit_test(the_facts_are_those_of_the_program),
        cmocka_unit_test(stalls_go_to_the_block_and_to_its_fields),
        cmocka_unit_test(a_library_call_in_cpp_goes_to_the_users_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
