/* Made-up streams, which need no Valgrind. */
#include "support/support.h"

#include "base/buffer.h"
#include "simulate/trace_format.h"
#include "simulate/trace_reader.h"

enum { LATE_WEIGHT = 7 };

/* A loop of a load and a jump. */
typedef struct {
    MessageBlock head;
    MessageAccess access;
    MessageExit exit;
    uint8_t lengths[2], code[4];
} LoopMessage;

typedef struct {
    MessageRuns head;
    uint64_t addresses[2];
    uint32_t marks[2];
} RunsMessage;

typedef struct {
    uint32_t version;
    LoopMessage loop;
    RunsMessage runs;
    MessageCount count;
    MessageFrame frame;
    MessageIncident incident;
    MessageAllocationSite site;
    MessageValue value;
} Script;

static const Script sound = {
    .version = TRACE_VERSION,
    .loop = {{0x1000, 64, 0, 2, 1, 1}, {0, 1, false}, {2, 1}, {2, 2}, {0x8a, 0x07, 0xeb, 0xfc}},
    .runs = {{0x1000, PHASE_STARTUP, 1, 2, 2}, {0x8000, 0x9000}, {0, 0}},
    .count = {0, 100},
    .frame = {0x7000, 0x1000, 0},
    .site = {.caller_count = 1},
    .value = {0, UINT16_MAX},
};

static void put(Buffer *stream, MessageKind kind, const void *body, size_t size)
{
    buffer_append(stream, &(MessageHead){kind, size}, sizeof(MessageHead));
    buffer_append(stream, body, size);
    while (stream->size % MESSAGE_ALIGNMENT != 0)
        buffer_put_char(stream, 0);
}

static Buffer write_stream(Script script)
{
    Buffer stream = {0};
    put(&stream, MESSAGE_HELLO, &script.version, sizeof script.version);
    put(&stream, MESSAGE_OBJECT, "/none", sizeof "/none");
    put(&stream, MESSAGE_BLOCK, &script.loop, offsetof(LoopMessage, code) + 4);
    put(&stream, MESSAGE_ALLOCATORS, "", 0);
    put(&stream, MESSAGE_ALLOCATION_SITE, &script.site, sizeof script.site);
    put(&stream, MESSAGE_ALLOCATIONS, &(MessageAllocation){0x8000, 16, 99},
        sizeof(MessageAllocation));
    put(&stream, MESSAGE_VALUES, &script.value, sizeof script.value);
    put(&stream, MESSAGE_RUNS, &script.runs, sizeof script.runs);
    put(&stream, MESSAGE_COUNTS, &script.count, sizeof script.count);
    put(&stream, MESSAGE_FRAMES, &script.frame, sizeof script.frame);
    put(&stream, MESSAGE_INCIDENT, &script.incident, sizeof script.incident);
    for (Phase phase = PHASE_WARM; phase <= PHASE_WINDOW; phase++) {
        script.runs.head.phase = phase;
        put(&stream, MESSAGE_RUNS, &script.runs, sizeof script.runs);
    }
    script.runs.head.weight = LATE_WEIGHT;
    put(&stream, MESSAGE_RUNS, &script.runs, sizeof script.runs);
    put(&stream, MESSAGE_END, "", 0);
    return stream;
}

typedef struct {
    bool accepted, complete;
    InstructionProfile load;
} Played;

/* Feeds the first `size` bytes, one at a time. */
static Played play(const Buffer *stream, size_t size)
{
    Error error;
    Profile profile = {.keeps_windows = true};
    TraceReader *reader =
        trace_reader_create(cpu_find(test_arena(), CPU_DEFAULT, &error), NULL, &profile);
    Played played = {.accepted = true};
    for (size_t i = 0; i < size && played.accepted; i++)
        played.accepted = trace_reader_feed(reader, stream->bytes + i, 1, &error);
    played.complete = trace_reader_finish(reader).complete;
    played.load =
        *profile_site(&profile, profile_object(&profile, "/none"), sound.loop.head.offset);
    profile_free(&profile);
    return played;
}

static void each_phase_is_counted_apart(void **state)
{
    (void)state;
    Buffer stream = write_stream(sound);
    Played played = play(&stream, stream.size);
    buffer_free(&stream);
    assert_true(played.accepted && played.complete);
    assert_int_equal(played.load.executions, 110);
    assert_int_equal(played.load.detailed_executions, 6);
    assert_int_equal(played.load.startup.passes, 2);
    assert_int_equal(played.load.startup.slots[SLOT_RETIRING], 2);
    assert_int_equal(played.load.windows.passes, 2 + 2 * LATE_WEIGHT);
    assert_int_equal(played.load.windows.slots[SLOT_RETIRING], 2 + 2 * LATE_WEIGHT);
}

static void a_cut_stream_is_incomplete(void **state)
{
    (void)state;
    Buffer stream = write_stream(sound);
    for (size_t size = 0; size < stream.size; size += 13) {
        Played played = play(&stream, size);
        assert_true(played.accepted && !played.complete);
    }
    buffer_free(&stream);
}

static bool accepts(Script script)
{
    Buffer stream = write_stream(script);
    bool accepted = play(&stream, stream.size).accepted;
    buffer_free(&stream);
    return accepted;
}

#define assert_rejects(field, value)                                                               \
    do {                                                                                           \
        Script script = sound;                                                                     \
        script.field = (value);                                                                    \
        assert_false(accepts(script));                                                             \
    } while (0)

static void numbers_out_of_range_are_refused(void **state)
{
    (void)state;
    assert_rejects(version, TRACE_VERSION + 1);
    assert_rejects(loop.head.object, 1);
    assert_rejects(loop.head.access_count, UINT32_MAX);
    assert_rejects(loop.access.instruction, 2);
    assert_rejects(loop.exit.instructions, 3);
    assert_rejects(loop.exit.accesses, 2);
    assert_rejects(loop.lengths[1], 3);
    assert_rejects(runs.head.phase, PHASE_COUNT);
    assert_rejects(runs.head.weight, 0);
    assert_rejects(frame.exit, 1);
    assert_rejects(runs.head.run_count, 1);
    assert_rejects(runs.head.run_count, 3);
    assert_rejects(runs.marks[1], 2);
    assert_rejects(count.mark, 2);
    assert_rejects(site.allocator, ALLOCATOR_COUNT);
    assert_rejects(site.caller_count, ALLOCATION_CALLERS + 1);
    assert_rejects(site.callers[0], 1);
    assert_rejects(incident.kind, INCIDENT_KIND_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_phase_is_counted_apart),
        cmocka_unit_test(a_cut_stream_is_incomplete),
        cmocka_unit_test(numbers_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
