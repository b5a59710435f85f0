#include "records/labels.h"
#include "support/support.h"

#include <string.h>

static Share bottleneck(double front_end, double bad_speculation, double back_end)
{
    double retiring = 1 - front_end - bad_speculation - back_end;
    return shares_bottleneck(&(Shares){{retiring, front_end, bad_speculation, back_end}},
                             WORKLOAD_CLASS_ANY);
}

static void the_bottleneck_is_the_stall_furthest_above_its_threshold(void **state)
{
    (void)state;
    assert_int_equal(bottleneck(0, 0, 0), SHARE_NONE);
    assert_int_equal(bottleneck(0.15, 0.15, 0.20), SHARE_NONE);
    assert_int_equal(bottleneck(0.151, 0.15, 0.20), SHARE_FRONT_END);
    assert_int_equal(bottleneck(0.15, 0.15, 0.201), SHARE_BACK_END);
    assert_int_equal(bottleneck(0.10, 0.25, 0.28), SHARE_BAD_SPECULATION);
}

static void rounded_shares_keep_their_sum(void **state)
{
    (void)state;
    int parts[SHARE_COUNT];
    shares_round(&(Shares){{0.334, 0.333, 0.333, 0}}, 100, parts);
    assert_memory_equal(parts, ((int[]){34, 33, 33, 0}), sizeof parts);
    shares_round(&(Shares){{0.256, 0.257, 0.258, 0.229}}, 100, parts);
    assert_memory_equal(parts, ((int[]){25, 26, 26, 23}), sizeof parts);
}

#define HEADER                                                                                     \
    "{\"format\":\"perfcast-labels\",\"format_version\":1,\"program\":\"p\",\"version\":\"1.0\","  \
    "\"recipe_hash\":\"ab\",\"level\":\"O2\",\"origin\":\"simulated\",\"cpu\":\"toy\","            \
    "\"compiler\":\"cc 1\",\"labels\":1}"
#define LABEL                                                                                      \
    "{\"file\":\"a.c\",\"function\":\"f\",\"line\":3,\"hash\":\"f00000000000002a\","               \
    "\"workload\":\"w\",\"instructions\":5000000000,\"cycles\":7,\"shares\":{\"retiring\":0.4,"    \
    "\"front_end\":0.3,\"bad_speculation\":0.2,\"back_end\":0.1}}"

static void format_1_reads_and_is_written_back_the_same(void **state)
{
    (void)state;
    const char *saved[] = {HEADER "\n" LABEL "\n", "\xef\xbb\xbf" HEADER "\r\n\r\n" LABEL,
                           HEADER "\r" LABEL "\r"};
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        LabelSet set;
        Error error;
        assert_ok(labels_read(test_arena(), scratch_file("in", saved[i]), &set, &error), &error);
        assert_int_equal(set.level, LEVEL_O2);
        assert_true(set.labels.items[0].hash == UINT64_C(0xf00000000000002a));
        assert_near(set.labels.items[0].shares.of[SHARE_BAD_SPECULATION], 0.2, 0);
        assert_ok(labels_write(scratch_path("out"), &set, &error), &error);
        assert_string_equal(read_text(scratch_path("out")), saved[0]);
    }
}

static void a_cut_label_file_is_refused(void **state)
{
    (void)state;
    const char *whole = HEADER "\n" LABEL;
    for (size_t size = 0; size < strlen(whole); size++) {
        LabelSet set;
        Error error;
        assert_false(labels_read(test_arena(), scratch_bytes("cut", whole, size), &set, &error));
    }
}

static void a_wrong_field_is_named_with_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *edit, *message;
    } cases[] = {
        {"s/_version\":1/_version\":2/", "bad:1: label format 2"},
        {"s/simulated/predicted/", "bad:1: labels must come from a run"},
        {"s/O2/O9/", "bad:1: unknown level 'O9'"},
        {"s/0.4/0.9/", "bad:2: bad label: expected four shares that add up to 1"},
        {"s/f000/g000/", "bad:2: bad label: the hash"},
        {"s/\"cycles\":7/\"cycles\":0/", "bad:2: bad label: instructions and cycles"},
        {"s/workload/job/", "bad:2: bad label: Object item not found: workload"},
    };
    scratch_file("good", HEADER "\n" LABEL "\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_shell("sed '%s' good > bad", cases[i].edit);
        LabelSet set;
        Error error;
        assert_false(labels_read(test_arena(), scratch_path("bad"), &set, &error));
        assert_contains(error_line(&error).text, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bottleneck_is_the_stall_furthest_above_its_threshold),
        cmocka_unit_test(rounded_shares_keep_their_sum),
        cmocka_unit_test(format_1_reads_and_is_written_back_the_same),
        cmocka_unit_test(a_cut_label_file_is_refused),
        cmocka_unit_test(a_wrong_field_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
