/* A program of two files, as object files and as one linked file. */
#include "code/linked_units.h"
#include "features/program/program_arguments.h"
#include "forecast/model.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static const char library[] =
    "#define KEEP __attribute__((noipa))\n"
    "KEEP long sum(const int *v, int n) { long s = 0; while (n--) s += v[n] % 7; return s; }\n"
    "KEEP long handed_on(const int *v, int n) { return n ? handed_on(v, n) + sum(v, n) : 0; }\n"
    "KEEP long varies(int n) { return n * 3; }\n"
    "KEEP long changed(int n) { return n * 5; }\n"
    "KEEP long pointed_to(int n) { return n * 7; }\n"
    "KEEP void change(int *n) { *n *= 1000; }\n"
    "KEEP long never(const int *v, int n) { long s = 0; while (n--) s += v[n] % 7; return s; }\n";

static const char program[] =
    "#include <stdlib.h>\n"
    "long sum(const int *, int), handed_on(const int *, int), varies(int), changed(int);\n"
    "long pointed_to(int);\n"
    "void change(int *);\n"
    "static int table[64];\n"
    "long (*hook)(int) = pointed_to;\n"
    "int main(int count, char **words)\n"
    "{\n"
    "    int n = 4;\n"
    "    long all = varies(2) + varies(count) + pointed_to(1) + hook(count);\n"
    "    change(&n);\n"
    "    for (int i = 0; i < count; i++)\n"
    "        all += handed_on(table, 15) + sum(calloc(10, 4), 9);\n"
    "    return all + changed(n) > 0 && words;\n"
    "}\n";

typedef struct {
    const ProgramFlow *flow;
    const PassedValues *passed;
    UnitSummary units[2];
} Joined;

static UnitSummary summarize(const CompiledCode *compiled)
{
    Error error;
    const Model *model = model_open(test_arena(), NULL, &error);
    assert_ok(model, &error);
    PlacedInstructions instructions = instructions_list(test_arena(), compiled);
    PredictedFacts facts = fact_networks_predict(test_arena(), &model->facts, &instructions);
    return unit_summary_make(test_arena(), &instructions, &facts);
}

static const Joined *join(const char *level, bool is_linked, bool is_closed)
{
    need_x86_64();
    Arena *arena = test_arena();
    scratch_file("library.c", library);
    scratch_file("program.c", program);
    shell_output(arena_format(
        arena, "gcc -g -w -O%s -c library.c program.c && gcc -o program library.o program.o",
        level));
    Joined *joined = ARENA_NEW(arena, Joined, 1);
    static const char *const names[] = {"library", "program"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Error error;
        Object object;
        const char *path = is_linked ? "program" : arena_format(arena, "%s.o", names[i]);
        assert_ok(object_open(arena, scratch_path(path), &object, &error), &error);
        CompiledCode compiled = {code_open(arena, &object)};
        LinkedUnits units = is_linked ? linked_units_list(arena, &object) : (LinkedUnits){0};
        for (size_t j = 0; j < units.count; j++)
            if (strncmp(file_name(units.items[j].origin.file), names[i], strlen(names[i])) == 0)
                compiled = compiled_code_of_linked(arena, &object, &units.items[j]);
        joined->units[i] = summarize(&compiled);
        object_close(&object);
    }
    joined->flow = program_flow_solve(arena, joined->units, COUNT_OF(names), true);
    joined->passed = program_arguments_solve(arena, program_flow_graph(joined->flow), is_closed);
    return joined;
}

/* Its place in the first file, which is also that in the program. */
static uint32_t place_of(const Joined *joined, const char *name)
{
    for (uint32_t i = 0; i < joined->units->functions.count; i++)
        if (strcmp(joined->units->names.items + joined->units->functions.items[i].name, name) == 0)
            return i;
    test_fail(__FILE__, __LINE__, "no function is called %s", name);
}

static void check_passed(const Joined *joined, const char *name, size_t index, PassedValue expected)
{
    PassedValue found = joined->passed[place_of(joined, name)].of[index];
    REQUIRE(found.kind == expected.kind && found.value == expected.value,
            "argument %zu of %s is %d of kind %d", index, name, found.value, found.kind);
}

static void constants_and_sizes_follow_calls_across_files(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        const Joined *joined = join(variant % 2 ? "2" : "0", variant / 2, true);
        check_passed(joined, "handed_on", 0, (PassedValue){PASSED_BLOCK, 256});
        check_passed(joined, "handed_on", 1, (PassedValue){PASSED_NUMBER, 15});
        check_passed(joined, "sum", 0, (PassedValue){PASSED_BLOCK, 256});
        check_passed(joined, "sum", 1, (PassedValue){PASSED_NUMBER, 15});
        static const char *const unknown[] = {"varies", "changed", "pointed_to", "never"};
        for (size_t i = 0; i < COUNT_OF(unknown); i++)
            check_passed(joined, unknown[i], 0, (PassedValue){PASSED_UNKNOWN});
    }
}

static void unseen_callers_may_pass_anything(void **state)
{
    (void)state;
    check_passed(join("2", false, false), "sum", 1, (PassedValue){PASSED_UNKNOWN});
}

static const float *features_of(const Joined *joined, const char *name)
{
    float *features = ARENA_NEW(test_arena(), float, PROGRAM_FEATURE_COUNT);
    program_flow_describe(features, joined->flow, 0, &(HostedCode){place_of(joined, name), 10}, 1);
    return features;
}

static void calls_tell_twins_apart(void **state)
{
    (void)state;
    const Joined *joined = join("2", false, true);
    const float *called = features_of(joined, "sum"), *idle = features_of(joined, "never");
    assert_near(called[PROGRAM_IS_REACHED], 1, 0);
    assert_near(idle[PROGRAM_IS_REACHED], 0, 0);
    assert_true(called[PROGRAM_PART] > idle[PROGRAM_PART] + 5);
    assert_near(features_of(joined, "pointed_to")[PROGRAM_IS_ADDRESS_TAKEN], 1, 0);
    assert_near(called[PROGRAM_IS_ADDRESS_TAKEN], 0, 0);
}

/* The networks learn from linked files, and `predict -p` shows them object files. */
static void a_linked_file_looks_as_its_objects_do(void **state)
{
    (void)state;
    for (int level = 0; level <= 2; level += 2) {
        const char *name = level ? "2" : "0";
        const float *apart = features_of(join(name, false, true), "sum");
        const float *linked = features_of(join(name, true, true), "sum");
        for (size_t i = 0; i < PROGRAM_FEATURE_COUNT; i++)
            REQUIRE(fabsf(apart[i] - linked[i]) < 0.05 || (isnan(apart[i]) && isnan(linked[i])),
                    "%s is %g apart and %g linked", program_feature_name(test_arena(), i), apart[i],
                    linked[i]);
    }
}

static void a_summary_is_taken_back_whole_or_not_at_all(void **state)
{
    (void)state;
    const UnitSummary *summary = &join("2", false, true)->units[1];
    Buffer bytes = {0}, again = {0};
    UnitSummary taken;
    unit_summary_put(&bytes, summary);
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(unit_summary_take((Bytes){bytes.bytes, size}, &taken));
    assert_true(unit_summary_take((Bytes){bytes.bytes, bytes.size}, &taken));
    assert_int_equal(taken.calls.count, summary->calls.count);
    unit_summary_put(&again, &taken);
    assert_int_equal(again.size, bytes.size);
    assert_memory_equal(again.bytes, bytes.bytes, bytes.size);
    buffer_free(&bytes);
    buffer_free(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_and_sizes_follow_calls_across_files),
        cmocka_unit_test(unseen_callers_may_pass_anything),
        cmocka_unit_test(calls_tell_twins_apart),
        cmocka_unit_test(a_linked_file_looks_as_its_objects_do),
        cmocka_unit_test(a_summary_is_taken_back_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
