/* Fact labels: joining workloads, and their file. */
#include "base/files/file.h"
#include "records/fact_labels.h"
#include "support/support.h"

static void add(FactLabels *labels, const char *key, InstructionLabel *instructions, size_t count)
{
    fact_labels_add(test_arena(), labels, &(SymbolLabels){key, {instructions, count, count}});
}

static FactLabels two_workloads(void)
{
    FactLabels labels = {"0123"};
    LIST_PUSH(test_arena(), &labels.objects, "bin/app");
    add(&labels, "f 1",
        (InstructionLabel[]){{4, 100, 10, 0.5, 0.2, {0.1}, {0.25, 0, 3}}, {9, 7}, {20, 50, 5, 1}},
        3);
    add(&labels, "g 2", (InstructionLabel[]){{0, 123456789}}, 1);
    add(&labels, "f 1", (InstructionLabel[]){{0, 1}, {4, 300, 30, 0.1}, {9, 9, 3, 0.75}, {20, 950}},
        4);
    return labels;
}

static void check_joined(const FactLabels *labels)
{
    const SymbolLabels *symbol = fact_labels_find(labels, "f 1");
    REQUIRE(symbol && symbol->instructions.count == 4, "the symbol has not four instructions");
    const InstructionLabel *both = symbol_labels_at(symbol, 4);
    assert_near(both->executions, 400, 0);
    assert_near(both->samples, 40, 0);
    assert_near(both->taken, 0.2, 1e-9);
    assert_near(both->mispredicts, 0.05, 1e-9);
    assert_near(both->misses[0], 0.025, 1e-9);
    assert_near(both->cycles[SHARE_BAD_SPECULATION], 0.75, 1e-9);
    /* A workload with no samples adds its executions, and leaves the rates. */
    assert_near(symbol_labels_at(symbol, 9)->taken, 0.75, 1e-9);
    assert_near(symbol_labels_at(symbol, 20)->taken, 1, 1e-9);
    assert_near(symbol_labels_at(symbol, 20)->executions, 1000, 0);
    assert_null(symbol_labels_at(symbol, 5));
    assert_near(symbol_labels_at(fact_labels_find(labels, "g 2"), 0)->executions, 123456789, 0);
    assert_null(fact_labels_find(labels, "f 2"));
}

static void workloads_are_weighted_by_their_executions(void **state)
{
    (void)state;
    FactLabels labels = two_workloads();
    check_joined(&labels);
}

static void a_file_is_read_whole_or_refused(void **state)
{
    (void)state;
    FactLabels labels = two_workloads(), again;
    const char *path = fact_labels_path(test_arena(), scratch_path("app.O2.jsonl"));
    Error error;
    Bytes file;
    assert_string_equal(file_name(path), "app.O2.facts.zst");
    assert_ok(fact_labels_write(path, &labels, &error) &&
                  fact_labels_read(test_arena(), path, &again, &error) &&
                  file_read(test_arena(), path, 1 << 20, &file, &error),
              &error);
    check_joined(&again);
    assert_string_equal(again.recipe_hash, "0123");
    assert_string_equal(again.objects.items[0], "bin/app");
    for (size_t size = 0; size < file.size; size++) {
        assert_false(
            fact_labels_read(test_arena(), scratch_bytes("cut", file.bytes, size), &again, &error));
        assert_contains(error_line(&error).text, "cut short");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workloads_are_weighted_by_their_executions),
        cmocka_unit_test(a_file_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
