/* Formulas, ring buffers and diagnoses, none of which needs the counters themselves. */
#include "support/support.h"

#include "counters/choose.h"
#include "counters/samples.h"

#include <errno.h>

/* Counts from real CPUs, in the order of each core's last set, with the percentages that `perf
 * stat` printed for them. They are from Linux's perf documentation and mailing lists, and from a
 * profile of the Abundance project's RISC-V interpreter. */
static void the_formulas_give_what_perf_printed(void **state)
{
    (void)state;
    static const struct {
        HostCore core;
        double counts[MAX_COUNTERS], percents[SHARE_COUNT];
    } cases[] = {
        /* perf takes half of the recovery cycles of both threads. */
        {HOST_SKYLAKE,
         {0, 9553472893, 10735205084, 24180375299, 22893372651, 228406003 / 2.0},
         {59.9, 28.1, 4.6, 7.2}},
        {HOST_SUNNY_COVE,
         {72813380, 18560273, 4568682, 17703645, 31980778, 43171, 55052},
         {25.5, 24.3, 6.0, 44.3}},
        {HOST_GOLDEN_COVE,
         {751979445222, 286047083084, 5897878000, 14744695003, 445289789131, 138674397},
         {38.0, 1.9, 0.8, 59.2}},
        {HOST_ZEN_4,
         {18657737631, 20284275971, 5460578458, 3602363546, 4895089444},
         {63.5, 18.6, 5.5, 12.3}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CounterSet sets[MAX_COUNTER_SETS];
        const CounterSet *set = &sets[counter_sets_for(cases[i].core, false, sets) - 1];
        double counts[EVENT_COUNT] = {0}, slots[SHARE_COUNT];
        for (int at = 0; at < set->count; at++)
            counts[set->counters[at].event] = cases[i].counts[at];
        formula_apply(set->formula, counts, slots);
        Shares shares = shares_from_amounts(slots);
        for (Share share = 0; share < SHARE_COUNT; share++)
            assert_near(100 * shares.of[share], cases[i].percents[share],
                        cases[i].core == HOST_SKYLAKE ? 0.25 : 0.1);
    }
}

/* The same slots, as each set of events would count them. */
static void imports_use_the_counters_formulas(void **state)
{
    (void)state;
    static const char *const reports[][2] = {
        {"topdown.slots_p, uops_retired.slots, idq_uops_not_delivered.core, "
         "topdown.backend_bound_slots, int_misc.uop_dropping, int_misc.clears_count",
         "100 35 17 40 2 1"},
        {"cpu_core/uops_retired.slots/, cpu_core/idq_bubbles.core/, "
         "cpu_core/topdown.backend_bound_slots/, cpu_core/topdown.bad_spec_slots/",
         "35 15 45 5"},
        {"topdown-retiring, topdown-fe-bound, topdown-bad-spec, topdown-be-bound, "
         "int_misc.clears_count",
         "35 15 10 40 1"},
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        scratch_file("report.txt", arena_format(test_arena(),
                                                "# Samples: 9 of events '%s'\n"
                                                "#           Period  Symbol\n"
                                                "# ................  ......\n"
                                                "%18s  [.] blend\n",
                                                reports[i][0], reports[i][1]));
        assert_contains(run_shell("perfcast import --format csv report.txt").out,
                        ",0.3500,0.1500,0.0500,0.4500,");
    }
}

/* What Linux wrote while process 29955 mapped a file, forked and was sampled. */
static const uint64_t recorded[] = {
    0x50000200000001,
    0x750300007503,
    0x7f561fd87000,
    0x1000,
    0x2000,
    0x6e69622f7273752f,
    0x657572742f,
    0x750300007503,
    0x139cf8194e2,
    0x42,
    0x38000000000007,
    0x750300007504,
    0x750300007504,
    0x139cf839a07,
    0x750300007503,
    0x139cf83990c,
    0x42,
    0x48000200000009,
    0x55cebbeb4321,
    0x750300007503,
    0x139d062a7ba,
    0x42,
    0x1,
    0x2e6701,
    0x2e6701,
    0x2ddd8f,
};

enum { RING_WORDS = 32 };

typedef struct {
    struct perf_event_mmap_page page;
    uint64_t data[RING_WORDS];
} SmallRing;

static SmallRing ring_holding(const uint64_t *words, size_t count, size_t start)
{
    SmallRing ring = {.page = {.data_tail = 8 * start,
                               .data_head = 8 * (start + count),
                               .data_offset = offsetof(SmallRing, data),
                               .data_size = sizeof ring.data}};
    for (size_t i = 0; i < count; i++)
        ring.data[(start + i) % RING_WORDS] = words[i];
    return ring;
}

static RecordSpace space;

static void records_are_read_wherever_the_ring_wraps(void **state)
{
    (void)state;
    for (size_t start = 0; start < 2 * RING_WORDS; start++) {
        SmallRing ring = ring_holding(recorded, COUNT_OF(recorded), start);
        RingRecord record;
        assert_true(ring_read(&ring.page, &space, &record));
        assert_string_equal(record.path, "/usr/bin/true");
        assert_true(record.address == 0x7f561fd87000 && record.size == 4096 &&
                    record.offset == 8192 && record.time == 0x139cf8194e2);
        assert_true(ring_read(&ring.page, &space, &record));
        assert_true(record.type == PERF_RECORD_FORK && record.process == 29956 &&
                    record.thread == 29956 && record.parent == 29955);
        assert_true(ring_read(&ring.page, &space, &record));
        assert_true(record.address == 0x55cebbeb4321 && record.process == 29955 &&
                    record.id == 0x42 && record.group.count == 1 &&
                    record.group.values[0] == 0x2ddd8f);
        assert_false(ring_read(&ring.page, &space, &record));
        assert_int_equal(ring.page.data_tail, ring.page.data_head);
    }
}

static void a_damaged_record_counts_as_a_loss(void **state)
{
    (void)state;
    const uint64_t empty[] = {PERF_RECORD_SAMPLE, 1, 2};
    SmallRing rings[] = {ring_holding(recorded, 5, 0), ring_holding(empty, 3, 0)};
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        RingRecord record;
        assert_true(ring_read(&rings[i].page, &space, &record));
        assert_true(record.type == PERF_RECORD_LOST && record.lost == 1);
        assert_false(ring_read(&rings[i].page, &space, &record));
    }
}

static void add_samples(CounterSamples *samples, int count, uint32_t process, uint64_t time)
{
    for (int i = 0; i < count; i++)
        counter_samples_add(
            samples, &(RingRecord){.process = process, .time = time, .address = 0x1100},
            (double[EVENT_COUNT]){100, [EVENT_ISSUED] = 100, [EVENT_RETIRE_SLOTS] = 100});
}

static void map_file(CounterSamples *samples, uint64_t time, const char *path)
{
    counter_samples_note(samples, &(RingRecord){PERF_RECORD_MMAP, 1, .time = time,
                                                .address = 0x1000, .size = 0x1000, .path = path});
}

/* Each file that cannot be opened is one function. */
static void a_sample_finds_the_mapping_of_its_time(void **state)
{
    (void)state;
    Profile profile = {0};
    CounterSet sets[MAX_COUNTER_SETS];
    counter_sets_for(HOST_SKYLAKE, false, sets);
    CounterSamples *samples = counter_samples_create(sets, &profile);
    add_samples(samples, 40, 1, 15);
    add_samples(samples, 50, 2, 35);
    add_samples(samples, 30, 1, 35);
    add_samples(samples, 29, 1, 45);
    counter_samples_end_poll(samples);
    map_file(samples, 30, "/none/second");
    map_file(samples, 10, "/none/first");
    map_file(samples, 40, "/none/third");
    counter_samples_note(samples, &(RingRecord){PERF_RECORD_FORK, 2, 2, .parent = 1, .time = 20});
    CounterTotals totals = {.running = {0.5, [EVENT_ISSUED] = 1, [EVENT_RETIRE_SLOTS] = 1},
                            .followed_seconds = 1};
    Result result = {0};
    counter_samples_attribute(test_arena(), samples, &totals, &result);
    counter_samples_destroy(samples);
    profile_free(&profile);

    assert_int_equal(result.functions.count, 2);
    assert_string_equal(result.functions.items[0].name, "first");
    assert_int_equal(result.functions.items[0].samples, 90);
    assert_int_equal(result.functions.items[1].cycles, 30 * 200);
    assert_near(result.functions.items[1].shares.of[SHARE_RETIRING], 0.125, 1e-9);
    assert_string_equal(result.skipped.items[0].name, "third");
}

static int open_in_sandbox(struct perf_event_attr *settings, pid_t task, int cpu, int leader)
{
    (void)settings, (void)task, (void)cpu, (void)leader;
    errno = EPERM;
    return -1;
}

static void missing_counters_are_told_from_missing_permission(void **state)
{
    (void)state;
    PerfCalls calls = linux_perf_calls;
    calls.open = open_in_sandbox;
    for (int has_pmu = 0; has_pmu < 2; has_pmu++) {
        if (has_pmu)
            scratch_file("root/sys/bus/event_source/devices/cpu/type", "4\n");
        CounterMachine machine =
            counter_machine_read(&calls, (Host){"Some CPU", HOST_SKYLAKE}, scratch_path("root"));
        Error obstacle;
        assert_int_equal(counters_choose(&machine, &(CounterSet){0}, &obstacle),
                         has_pmu ? COUNTERS_FORBIDDEN : COUNTERS_MISSING);
        assert_contains(error_line(&obstacle).text,
                        has_pmu ? "PERFMON" : "whatever the permissions");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_formulas_give_what_perf_printed),
        cmocka_unit_test(imports_use_the_counters_formulas),
        cmocka_unit_test(records_are_read_wherever_the_ring_wraps),
        cmocka_unit_test(a_damaged_record_counts_as_a_loss),
        cmocka_unit_test(a_sample_finds_the_mapping_of_its_time),
        cmocka_unit_test(missing_counters_are_told_from_missing_permission),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
