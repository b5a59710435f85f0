/* The tracer shares its memory with the program, which can overwrite it, so every count and number
 * in a message is checked before it is simulated. */
#include "simulate/trace_reader.h"

#include "base/buffer.h"
#include "simulate/allocation_sites.h"
#include "simulate/trace_simulator.h"

#include <stdlib.h>
#include <string.h>

struct TraceReader {
    Arena arena;
    Profile *profile;
    TraceSimulator *traced;
    Buffer unread;
    size_t worked, queued; /* where in it the whole messages that wait begin and end */
    LIST(size_t) objects;  /* the profile's index for each of the stream's */
    LIST(MessageExit) exits;
    uint8_t roles;               /* of the last block */
    AllocatorOffsets allocators; /* of the last object */
    Bytes answer;
    TraceEnd end;
};

/* The part of a message's body that is still to be read. */
typedef struct {
    const char *bytes;
    size_t size;
} MessageBody;

/* Returns NULL if the body is too short. */
static const void *take(MessageBody *body, size_t count, size_t size)
{
    if (count > body->size / size)
        return NULL;
    const char *start = body->bytes;
    body->bytes += count * size;
    body->size -= count * size;
    return start;
}
#define TAKE(body, Type, count) ((const Type *)take(body, count, sizeof(Type)))

TraceReader *trace_reader_create(const Cpu *cpu, const char *focus, Profile *profile)
{
    TraceReader *reader = heap_alloc(1, sizeof *reader);
    reader->profile = profile;
    reader->traced = trace_simulator_create(cpu, focus, profile);
    return reader;
}

static bool is_text(MessageBody body)
{
    return body.size > 0 && body.bytes[body.size - 1] == '\0';
}

static bool read_program(TraceReader *reader, MessageBody body)
{
    if (is_text(body))
        reader->end.program = arena_string(&reader->profile->arena, body.bytes);
    return is_text(body);
}

static bool read_object(TraceReader *reader, MessageBody body)
{
    if (!is_text(body))
        return false;
    LIST_PUSH(&reader->arena, &reader->objects, profile_object(reader->profile, body.bytes));
    return true;
}

static bool read_accesses(TraceReader *reader, MessageBody *body, BlockShape *shape)
{
    const MessageAccess *sent = TAKE(body, MessageAccess, shape->access_count);
    if (!sent)
        return false;
    BlockAccess *accesses = ARENA_NEW(&reader->arena, BlockAccess, shape->access_count);
    for (size_t i = 0; i < shape->access_count; i++) {
        if (sent[i].instruction >= shape->instruction_count)
            return false;
        accesses[i] = (BlockAccess){sent[i].instruction, sent[i].size, sent[i].is_store};
    }
    shape->accesses = accesses;
    return true;
}

static bool read_exits(TraceReader *reader, MessageBody *body, SentBlock *block)
{
    const MessageExit *sent = block->exits = TAKE(body, MessageExit, block->exit_count);
    for (size_t i = 0; sent && i < block->exit_count; i++) {
        if (sent[i].instructions == 0 || sent[i].instructions > block->shape.instruction_count ||
            sent[i].accesses > block->shape.access_count)
            return false;
        LIST_PUSH(&reader->arena, &reader->exits, sent[i]);
    }
    return sent && block->exit_count > 0;
}

static bool read_code(TraceReader *reader, MessageBody *body, BlockShape *shape)
{
    const uint8_t *lengths = TAKE(body, uint8_t, shape->instruction_count);
    size_t size = 0;
    for (size_t i = 0; lengths && i < shape->instruction_count; i++)
        size += lengths[i];
    if (!lengths || size != body->size)
        return false;
    shape->lengths = (uint8_t *)arena_copy(&reader->arena, lengths, shape->instruction_count);
    shape->code = (uint8_t *)arena_copy(&reader->arena, body->bytes, size);
    return true;
}

static bool read_block(TraceReader *reader, MessageBody body)
{
    const MessageBlock *head = TAKE(&body, MessageBlock, 1);
    if (!head || (head->object != TRACE_NO_OBJECT && head->object >= reader->objects.count))
        return false;
    SentBlock block = {
        .shape = {.address = head->address,
                  .instruction_count = head->instruction_count,
                  .access_count = head->access_count},
        .object = head->object == TRACE_NO_OBJECT ? profile_object(reader->profile, "")
                                                  : reader->objects.items[head->object],
        .offset = head->offset,
        .exit_count = head->exit_count,
        .ending = head->ending,
    };
    if (!read_accesses(reader, &body, &block.shape) || !read_exits(reader, &body, &block) ||
        !read_code(reader, &body, &block.shape))
        return false;
    reader->roles = (uint8_t)trace_simulator_add_block(reader->traced, &block);
    return true;
}

static bool marks_fit(TraceReader *reader, const MessageRuns *head, const uint32_t *marks)
{
    size_t accesses = 0;
    for (size_t i = 0; i < head->run_count; i++) {
        if (marks[i] / 2 >= reader->exits.count)
            return false;
        accesses += reader->exits.items[marks[i] / 2].accesses;
        reader->profile->traced_instructions += reader->exits.items[marks[i] / 2].instructions;
    }
    return head->address_count == (head->phase == PHASE_BRANCHES ? 0 : accesses);
}

static bool read_runs(TraceReader *reader, MessageBody body)
{
    const MessageRuns *head = TAKE(&body, MessageRuns, 1);
    if (!head || head->phase >= PHASE_COUNT || head->weight == 0)
        return false;
    const uint64_t *addresses = TAKE(&body, uint64_t, head->address_count);
    const uint32_t *marks = TAKE(&body, uint32_t, head->run_count);
    if (!addresses || !marks || !marks_fit(reader, head, marks))
        return false;
    trace_simulator_run(reader->traced, head, marks, addresses);
    return true;
}

static bool read_touches(TraceReader *reader, MessageBody body)
{
    size_t count = body.size / sizeof(uint64_t);
    trace_simulator_touch(reader->traced, TAKE(&body, uint64_t, count), count);
    return body.size == 0;
}

static bool read_counts(TraceReader *reader, MessageBody body)
{
    for (const MessageCount *count; (count = TAKE(&body, MessageCount, 1));) {
        if (count->mark / 2 >= reader->exits.count)
            return false;
        reader->profile->traced_instructions +=
            count->passes * reader->exits.items[count->mark / 2].instructions;
        trace_simulator_count(reader->traced, count);
    }
    return body.size == 0;
}

/* All that is left of the body. NULL unless that is whole frames of known exits. */
static const MessageFrame *take_frames(const TraceReader *reader, MessageBody body, size_t *count)
{
    *count = body.size / sizeof(MessageFrame);
    const MessageFrame *frames = TAKE(&body, MessageFrame, *count);
    for (size_t i = 0; i < *count; i++)
        if (frames[i].exit >= reader->exits.count)
            return NULL;
    return body.size == 0 ? frames : NULL;
}

static bool read_frames(TraceReader *reader, MessageBody body,
                        void (*use)(TraceSimulator *, const MessageFrame *, size_t))
{
    size_t count;
    const MessageFrame *frames = take_frames(reader, body, &count);
    if (frames)
        use(reader->traced, frames, count);
    return frames != NULL;
}

static bool read_thread(TraceReader *reader, MessageBody body)
{
    const MessageThread *thread = TAKE(&body, MessageThread, 1);
    if (thread)
        trace_simulator_set_thread(reader->traced, thread);
    return thread != NULL;
}

/* Linux moves at most 2 GB in a call, and the tracer looks for faults in 16 MB at a time. */
static bool read_kernel(TraceReader *reader, MessageBody body)
{
    enum { MOST_PAGES = 4096 };
    size_t count;
    const MessageKernel *work = TAKE(&body, MessageKernel, 1);
    const MessageFrame *frames = work ? take_frames(reader, body, &count) : NULL;
    if (!frames || work->kind >= WORK_KIND_COUNT || work->mark / 2 >= reader->exits.count ||
        work->size > (work->kind >= WORK_FAULT ? MOST_PAGES : INT32_MAX))
        return false;
    trace_simulator_charge_kernel(reader->traced, work, frames, count);
    return true;
}

/* Valgrind has room for far less than a terabyte. */
static bool read_pages(TraceReader *reader, MessageBody body)
{
    const MessagePages *pages = TAKE(&body, MessagePages, 1);
    if (!pages || pages->change >= PAGES_CHANGE_COUNT)
        return false;
    if (pages->size >> 40 == 0 && pages->address >> 48 == 0)
        trace_simulator_change_pages(reader->traced, pages);
    return true;
}

static bool read_values(TraceReader *reader, MessageBody body)
{
    size_t count = body.size / sizeof(MessageValue);
    trace_simulator_expect_values(reader->traced, TAKE(&body, MessageValue, count), count);
    return body.size == 0;
}

static bool find_allocators(TraceReader *reader)
{
    if (reader->objects.count == 0)
        return false;
    reader->allocators = allocation_sites_find_allocators(
        reader->profile, reader->objects.items[reader->objects.count - 1]);
    reader->answer = (Bytes){(char *)&reader->allocators, sizeof reader->allocators};
    return true;
}

static bool read_allocation_site(TraceReader *reader, MessageBody body)
{
    const MessageAllocationSite *site = TAKE(&body, MessageAllocationSite, 1);
    if (!site || site->allocator >= ALLOCATOR_COUNT || site->caller_count > ALLOCATION_CALLERS)
        return false;
    for (size_t i = 0; i < site->caller_count; i++)
        if (site->callers[i] >= reader->exits.count)
            return false;
    trace_simulator_add_allocation_site(reader->traced, site);
    return true;
}

static bool read_allocations(TraceReader *reader, MessageBody body)
{
    size_t count = body.size / sizeof(MessageAllocation);
    trace_simulator_expect_allocations(reader->traced, TAKE(&body, MessageAllocation, count),
                                       count);
    return body.size == 0;
}

static bool read_target(TraceReader *reader, MessageBody body)
{
    const MessageTarget *target = TAKE(&body, MessageTarget, 1);
    if (!target || target->mark / 2 >= reader->exits.count || target->count >> 48)
        return false;
    trace_simulator_add_target(reader->traced, target);
    return true;
}

/* ud0, ud1 and ud2 raise SIGILL on any CPU. Clang's checks put a prefix before ud1. */
static bool is_trap(const uint8_t *code)
{
    code += code[0] == 0x67;
    return code[0] == 0x0f && (code[1] == 0xff || code[1] == 0xb9 || code[1] == 0x0b);
}

static bool read_undecodable(TraceReader *reader, MessageBody body)
{
    enum { EVEX_PREFIX = 0x62 };
    const uint8_t *code = TAKE(&body, uint8_t, UNDECODABLE_BYTES);
    if (code && !is_trap(code))
        reader->end.unsupported =
            code[0] == EVEX_PREFIX
                ? "an AVX-512 instruction"
                : arena_format(&reader->profile->arena, "the instruction %02x %02x %02x %02x...",
                               code[0], code[1], code[2], code[3]);
    return code != NULL;
}

static bool read_incident(TraceReader *reader, MessageBody body)
{
    const MessageIncident *incident = TAKE(&body, MessageIncident, 1);
    if (!incident || incident->kind >= INCIDENT_KIND_COUNT)
        return false;
    if (incident->kind == INCIDENT_FATAL_SIGNAL)
        reader->end.signal = (int)incident->number;
    else if (incident->kind == INCIDENT_CALLS_LOST)
        reader->profile->calls_lost = true;
    else
        LIST_PUSH(&reader->profile->arena, &reader->end.incidents, *incident);
    return true;
}

void trace_usage_add(MessageUsage *sum, const MessageUsage *part)
{
    sum->blocks += part->blocks;
    sum->parallel_blocks += part->parallel_blocks;
}

static bool read_usage(TraceReader *reader, MessageBody body)
{
    const MessageUsage *usage = TAKE(&body, MessageUsage, 1);
    if (usage)
        trace_usage_add(&reader->end.usage, usage);
    return usage != NULL;
}

static bool read_message(TraceReader *reader, MessageKind kind, MessageBody body)
{
    switch (kind) {
    case MESSAGE_HELLO: {
        const uint32_t *version = TAKE(&body, uint32_t, 1);
        return version && *version >= OLDEST_TRACE_VERSION && *version <= TRACE_VERSION;
    }
    case MESSAGE_OBJECT:
        return true;
    case MESSAGE_BLOCK:
        return read_block(reader, body);
    case MESSAGE_RUNS:
        return read_runs(reader, body);
    case MESSAGE_TOUCHES:
        return read_touches(reader, body);
    case MESSAGE_COUNTS:
        return read_counts(reader, body);
    case MESSAGE_FRAMES:
        return read_frames(reader, body, trace_simulator_set_frames);
    case MESSAGE_STRETCH:
        return read_frames(reader, body, trace_simulator_place_counts);
    case MESSAGE_QUESTION:
        reader->answer = (Bytes){(char *)&reader->roles, sizeof reader->roles};
        return true;
    case MESSAGE_UNDECODABLE:
        return read_undecodable(reader, body);
    case MESSAGE_END:
        reader->end.complete = true;
        return true;
    case MESSAGE_PROGRAM:
        return read_program(reader, body);
    case MESSAGE_INCIDENT:
        return read_incident(reader, body);
    case MESSAGE_USAGE:
        return read_usage(reader, body);
    case MESSAGE_THREAD:
        return read_thread(reader, body);
    case MESSAGE_KERNEL:
        return read_kernel(reader, body);
    case MESSAGE_PAGES:
        return read_pages(reader, body);
    case MESSAGE_VALUES:
        return read_values(reader, body);
    case MESSAGE_ALLOCATORS:
        return find_allocators(reader);
    case MESSAGE_ALLOCATION_SITE:
        return read_allocation_site(reader, body);
    case MESSAGE_ALLOCATIONS:
        return read_allocations(reader, body);
    case MESSAGE_TARGET:
        return read_target(reader, body);
    }
    return false;
}

static bool refuse(const MessageHead *head, Error *error)
{
    error_set(error, "the tracer sent a malformed message (kind %u, %u bytes)", head->kind,
              head->size);
    return error_hint(error, "rebuild perfcast, and check the program for stray writes");
}

static size_t whole_size(const MessageHead *head)
{
    return sizeof *head + head->size + -head->size % MESSAGE_ALIGNMENT;
}

bool trace_reader_queue(TraceReader *reader, const void *bytes, size_t size, Error *error)
{
    Buffer *unread = &reader->unread;
    if (!unread->bytes)
        trace_simulator_begin(reader->traced);
    else if (reader->worked > unread->size / 2) {
        unread->size -= reader->worked;
        memmove(unread->bytes, unread->bytes + reader->worked, unread->size + 1);
        reader->queued -= reader->worked;
        reader->worked = 0;
    }
    buffer_append(unread, bytes, size);
    while (unread->size - reader->queued >= sizeof(MessageHead)) {
        const MessageHead *head = (const MessageHead *)(unread->bytes + reader->queued);
        if (head->size > MESSAGE_MAX_SIZE)
            return refuse(head, error);
        if (whole_size(head) > unread->size - reader->queued)
            break;
        if (head->kind == MESSAGE_OBJECT &&
            !read_object(reader, (MessageBody){(const char *)(head + 1), head->size}))
            return refuse(head, error);
        reader->queued += whole_size(head);
    }
    return true;
}

size_t trace_reader_backlog(const TraceReader *reader)
{
    return reader->queued - reader->worked;
}

bool trace_reader_work(TraceReader *reader, size_t size, Error *error)
{
    for (size_t start = reader->worked;
         reader->worked < reader->queued && reader->worked - start < size;) {
        const MessageHead *head = (const MessageHead *)(reader->unread.bytes + reader->worked);
        if (!read_message(reader, head->kind, (MessageBody){(const char *)(head + 1), head->size}))
            return refuse(head, error);
        reader->worked += whole_size(head);
    }
    return true;
}

bool trace_reader_feed(TraceReader *reader, const void *bytes, size_t size, Error *error)
{
    return trace_reader_queue(reader, bytes, size, error) &&
           trace_reader_work(reader, SIZE_MAX, error);
}

Bytes trace_reader_take_answer(TraceReader *reader)
{
    Bytes answer = reader->answer;
    reader->answer.size = 0;
    return answer;
}

TraceEnd trace_reader_finish(TraceReader *reader)
{
    trace_simulator_finish(reader->traced);
    TraceEnd end = reader->end;
    buffer_free(&reader->unread);
    arena_free(&reader->arena);
    free(reader);
    return end;
}
