/* The rules need only facts, code and costs: here no walk or replay gives those. */
#include "explain/rules/rules.h"
#include "support/support.h"

enum { TRIPS = 1000, LOOP = 1 };

static const char source[] = "void tally(void);\n"
                             "void count(const signed char *text, long n)\n"
                             "{\n"
                             "    for (long i = 0; i < n; i++)\n"
                             "        if (text[i] < 0)\n"
                             "            tally();\n"
                             "}\n";

/* The loop takes 20 cycles an iteration, and 5 once its branch is predicted or its load hits. */
static double loop_cycles(void *context, uint32_t loop, bool is_best_case)
{
    (void)context, (void)loop;
    return (is_best_case ? 5 : 20) * TRIPS;
}

static double run(void *context, Experiment experiment)
{
    const Idealization *ideal = &experiment.ideal;
    return loop_cycles(context, experiment.loop, ideal->predicts_branch || ideal->fix_access);
}

typedef struct {
    Object object;
    CompiledCode compiled;
    Facts facts;
    const CodeBlock *test; /* of the sign */
    const Op *load;
} Fixture;

static Fixture *open_fixture(void)
{
    Arena *arena = test_arena();
    Fixture *fixture = ARENA_NEW(arena, Fixture, 1);
    Error error;
    need_x86_64();
    Run built = run_shell("gcc -O1 -g -c '%s' -o count.o", scratch_file("count.c", source));
    REQUIRE(built.status == 0, "%s", built.err);
    assert_ok(object_open(arena, scratch_path("count.o"), &fixture->object, &error), &error);
    fixture->compiled.code = code_open(arena, &fixture->object);
    const CfgFunction *cfg = object_function(&fixture->object, "count");
    const CodeFunction *function = code_function(fixture->compiled.code, cfg);
    const char *path = object_locate(&fixture->object, cfg->address).items[0].file;
    LIST_PUSH(arena, &fixture->compiled.files, (CompiledFile){path, "count.c", source});

    LoopFacts loop = {0, 1, function, .trips = TRIPS, .iterations = TRIPS, .assumes = ""};
    for (uint32_t i = 0; i < cfg->blocks.count; i++) {
        const CodeBlock *block = &function->blocks[i];
        if (!cfg_loop_holds(cfg, 0, i))
            continue;
        LIST_PUSH(arena, &loop.blocks, (BlockFacts){block, TRIPS});
        if (block->last->operation == OPERATION_BRANCH && block->last->condition / 2 * 2 == IF_SIGN)
            fixture->test = block;
    }
    REQUIRE(fixture->test, "the loop does not test a sign");
    for (fixture->load = fixture->test->last; !fixture->load->loads;)
        fixture->load--;
    LIST_PUSH(arena, &fixture->facts.loops, (LoopFacts){.function = function, .iterations = 1});
    LIST_PUSH(arena, &fixture->facts.loops, loop);
    LIST_PUSH(arena, &fixture->facts.objects, (DataObject){"text", &type_unknown});
    LIST_PUSH(arena, &fixture->facts.fields, (DataField){"text[]", .is_array = true});
    return fixture;
}

static PlacedFindings find(const Fixture *fixture)
{
    Error error;
    RuleContext context = {test_arena(),
                           &fixture->compiled,
                           &fixture->facts,
                           cpu_find(test_arena(), CPU_DEFAULT, &error),
                           {loop_cycles, run}};
    rules_apply(&context, check_all);
    return context.findings;
}

static void test_a_guess_about_data_yields_to_what_was_observed(void **state)
{
    (void)state;
    Fixture *fixture = open_fixture();
    LIST_PUSH(test_arena(), &fixture->facts.branches,
              (BranchFacts){fixture->facts.loops.items[LOOP].function, fixture->test, LOOP,
                            EVIDENCE_ASSUMED, .compared_size = 1, .condition = {field_bit(0), true},
                            .executions = TRIPS, .mispredict_rate = 0.5});
    assert_int_equal(find(fixture).count, 0); /* a byte's top bit is seldom set */

    fixture->facts.branches.items[0].evidence = EVIDENCE_OBSERVED;
    PlacedFindings findings = find(fixture);
    assert_int_equal(findings.count, 1);
    const Finding *finding = &findings.items[0].finding;
    assert_int_equal(finding->rule, RULE_UNPREDICTABLE_BRANCH);
    assert_int_equal(finding->line, 5);
    assert_contains(finding->message, "`text[]` decides this branch");
    assert_near(finding->saved, 15 * TRIPS, 1e-9);

    fixture->facts.branches.items[0].mispredict_rate = 0.01;
    assert_int_equal(find(fixture).count, 0);
    object_close(&fixture->object);
}

static void test_the_stride_in_the_facts_decides_and_not_that_in_the_code(void **state)
{
    (void)state;
    Fixture *fixture = open_fixture();
    LIST_PUSH(test_arena(), &fixture->facts.accesses,
              (AccessFacts){fixture->load, LOOP, .executions = TRIPS, .strides = {0, 1},
                            .misses = {1, 1, 1}, .range = 1 << 22});
    assert_int_equal(find(fixture).count, 0);

    fixture->facts.accesses.items[0].strides[LOOP] = 4096;
    PlacedFindings findings = find(fixture);
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items[0].finding.rule, RULE_STRIDED_ACCESS);
    assert_contains(findings.items[0].finding.message, "4,096 bytes through `text`");
    object_close(&fixture->object);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_guess_about_data_yields_to_what_was_observed),
        cmocka_unit_test(test_the_stride_in_the_facts_decides_and_not_that_in_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
