/* The tracer shares its memory with the program, which can overwrite it, so every count and number
 * in a message is checked before the player sees it. */
#include "simulate/trace_reader.h"

#include "base/buffer.h"
#include "simulate/trace_simulator.h"

#include <stdlib.h>
#include <string.h>

struct Replay {
    Arena arena;
    Profile *profile;
    Player *player;
    Buffer unread;
    LIST(size_t) objects;    /* the profile's index for each of the stream's */
    LIST(uint16_t) accesses; /* how many come before each exit */
    int roles;               /* of the last block */
    bool asked;
    ReplayEnd end;
};

/* The part of a message's body that is still to be read. */
typedef struct {
    const char *bytes;
    size_t size;
} Body;

/* Returns NULL if the body is too short. */
static const void *take(Body *body, size_t count, size_t size)
{
    if (count > body->size / size)
        return NULL;
    const char *start = body->bytes;
    body->bytes += count * size;
    body->size -= count * size;
    return start;
}
#define TAKE(body, Type, count) ((const Type *)take(body, count, sizeof(Type)))

Replay *replay_create(const Cpu *cpu, const char *focus, Profile *profile)
{
    Replay *replay = heap_alloc(1, sizeof *replay);
    replay->profile = profile;
    replay->player = player_create(cpu, focus, profile);
    return replay;
}

static bool is_text(Body body)
{
    return body.size > 0 && body.bytes[body.size - 1] == '\0';
}

static bool read_program(Replay *replay, Body body)
{
    if (is_text(body))
        replay->end.program = arena_string(&replay->profile->arena, body.bytes);
    return is_text(body);
}

static bool read_object(Replay *replay, Body body)
{
    if (!is_text(body))
        return false;
    LIST_PUSH(&replay->arena, &replay->objects, profile_object(replay->profile, body.bytes));
    return true;
}

static bool read_accesses(Replay *replay, Body *body, BlockShape *shape)
{
    const StreamAccess *sent = TAKE(body, StreamAccess, shape->access_count);
    if (!sent)
        return false;
    BlockAccess *accesses = ARENA_NEW(&replay->arena, BlockAccess, shape->access_count);
    for (size_t i = 0; i < shape->access_count; i++) {
        if (sent[i].instruction >= shape->instruction_count)
            return false;
        accesses[i] = (BlockAccess){sent[i].instruction, sent[i].size, sent[i].is_store};
    }
    shape->accesses = accesses;
    return true;
}

static bool read_exits(Replay *replay, Body *body, SentBlock *block)
{
    const StreamExit *sent = block->exits = TAKE(body, StreamExit, block->exit_count);
    for (size_t i = 0; sent && i < block->exit_count; i++) {
        if (sent[i].instructions == 0 || sent[i].instructions > block->shape.instruction_count ||
            sent[i].accesses > block->shape.access_count)
            return false;
        LIST_PUSH(&replay->arena, &replay->accesses, sent[i].accesses);
    }
    return sent && block->exit_count > 0;
}

static bool read_code(Replay *replay, Body *body, BlockShape *shape)
{
    const uint8_t *lengths = TAKE(body, uint8_t, shape->instruction_count);
    size_t size = 0;
    for (size_t i = 0; lengths && i < shape->instruction_count; i++)
        size += lengths[i];
    if (!lengths || size != body->size)
        return false;
    shape->lengths = (uint8_t *)arena_copy(&replay->arena, lengths, shape->instruction_count);
    shape->code = (uint8_t *)arena_copy(&replay->arena, body->bytes, size);
    return true;
}

static bool read_block(Replay *replay, Body body)
{
    const StreamBlock *head = TAKE(&body, StreamBlock, 1);
    if (!head || (head->object != STREAM_NO_OBJECT && head->object >= replay->objects.count))
        return false;
    SentBlock block = {
        .shape = {.address = head->address,
                  .instruction_count = head->instruction_count,
                  .access_count = head->access_count},
        .object = head->object == STREAM_NO_OBJECT ? profile_object(replay->profile, "")
                                                   : replay->objects.items[head->object],
        .offset = head->offset,
        .exit_count = head->exit_count,
        .ending = head->ending,
    };
    if (!read_accesses(replay, &body, &block.shape) || !read_exits(replay, &body, &block) ||
        !read_code(replay, &body, &block.shape))
        return false;
    replay->roles = player_add_block(replay->player, &block);
    return true;
}

static bool marks_fit(const Replay *replay, const StreamRuns *head, const uint32_t *marks)
{
    size_t accesses = 0;
    for (size_t i = 0; i < head->run_count; i++) {
        if (marks[i] / 2 >= replay->accesses.count)
            return false;
        accesses += replay->accesses.items[marks[i] / 2];
    }
    return accesses == head->address_count;
}

static bool read_runs(Replay *replay, Body body)
{
    const StreamRuns *head = TAKE(&body, StreamRuns, 1);
    if (!head || head->phase >= PHASE_COUNT || head->weight == 0)
        return false;
    const uint64_t *addresses = TAKE(&body, uint64_t, head->address_count);
    const uint32_t *marks = TAKE(&body, uint32_t, head->run_count);
    if (!addresses || !marks || !marks_fit(replay, head, marks))
        return false;
    player_run(replay->player, head, marks, addresses);
    return true;
}

static bool read_touches(Replay *replay, Body body)
{
    size_t count = body.size / sizeof(uint64_t);
    player_touch(replay->player, TAKE(&body, uint64_t, count), count);
    return body.size == 0;
}

static bool read_counts(Replay *replay, Body body)
{
    for (const StreamCount *count; (count = TAKE(&body, StreamCount, 1));) {
        if (count->mark / 2 >= replay->accesses.count)
            return false;
        player_count(replay->player, count);
    }
    return body.size == 0;
}

static bool read_frames(Replay *replay, Body body)
{
    size_t count = body.size / sizeof(StreamFrame);
    const StreamFrame *frames = TAKE(&body, StreamFrame, count);
    for (size_t i = 0; i < count; i++)
        if (frames[i].exit >= replay->accesses.count)
            return false;
    player_set_frames(replay->player, frames, count);
    return body.size == 0;
}

/* ud0, ud1 and ud2 raise SIGILL on any CPU. Clang's checks put a prefix before ud1. */
static bool is_trap(const uint8_t *code)
{
    code += code[0] == 0x67;
    return code[0] == 0x0f && (code[1] == 0xff || code[1] == 0xb9 || code[1] == 0x0b);
}

static bool read_undecodable(Replay *replay, Body body)
{
    enum { EVEX_PREFIX = 0x62 };
    const uint8_t *code = TAKE(&body, uint8_t, UNDECODABLE_BYTES);
    if (code && !is_trap(code))
        replay->end.unsupported =
            code[0] == EVEX_PREFIX
                ? "an AVX-512 instruction"
                : arena_format(&replay->profile->arena, "the instruction %02x %02x %02x %02x...",
                               code[0], code[1], code[2], code[3]);
    return code != NULL;
}

static bool read_incident(Replay *replay, Body body)
{
    const StreamIncident *incident = TAKE(&body, StreamIncident, 1);
    if (!incident || incident->kind >= INCIDENT_KIND_COUNT)
        return false;
    if (incident->kind == INCIDENT_FATAL_SIGNAL)
        replay->end.signal = (int)incident->number;
    else if (incident->kind == INCIDENT_CALLS_LOST)
        replay->profile->calls_lost = true;
    else
        LIST_PUSH(&replay->profile->arena, &replay->end.incidents, *incident);
    return true;
}

void usage_add(StreamUsage *sum, const StreamUsage *part)
{
    sum->call_nanoseconds += part->call_nanoseconds;
    sum->page_faults += part->page_faults;
    sum->blocks += part->blocks;
    sum->parallel_blocks += part->parallel_blocks;
}

static bool read_usage(Replay *replay, Body body)
{
    const StreamUsage *usage = TAKE(&body, StreamUsage, 1);
    if (usage)
        usage_add(&replay->end.usage, usage);
    return usage != NULL;
}

static bool read_message(Replay *replay, MessageKind kind, Body body)
{
    switch (kind) {
    case MESSAGE_HELLO: {
        const uint32_t *version = TAKE(&body, uint32_t, 1);
        return version && *version == STREAM_VERSION;
    }
    case MESSAGE_OBJECT:
        return read_object(replay, body);
    case MESSAGE_BLOCK:
        return read_block(replay, body);
    case MESSAGE_RUNS:
        return read_runs(replay, body);
    case MESSAGE_TOUCHES:
        return read_touches(replay, body);
    case MESSAGE_COUNTS:
        return read_counts(replay, body);
    case MESSAGE_FRAMES:
        return read_frames(replay, body);
    case MESSAGE_QUESTION:
        replay->asked = true;
        return true;
    case MESSAGE_UNDECODABLE:
        return read_undecodable(replay, body);
    case MESSAGE_END:
        replay->end.complete = true;
        return true;
    case MESSAGE_PROGRAM:
        return read_program(replay, body);
    case MESSAGE_INCIDENT:
        return read_incident(replay, body);
    case MESSAGE_USAGE:
        return read_usage(replay, body);
    }
    return false;
}

static bool refuse(const MessageHead *head, Error *error)
{
    error_set(error, "the tracer sent a malformed message (kind %u, %u bytes)", head->kind,
              head->size);
    return error_hint(error, "rebuild perfcast, and check the program for stray writes");
}

bool replay_feed(Replay *replay, const void *bytes, size_t size, Error *error)
{
    Buffer *unread = &replay->unread;
    buffer_append(unread, bytes, size);
    Body rest = {unread->bytes, unread->size};
    size_t used = 0;
    for (const MessageHead *head; (head = TAKE(&rest, MessageHead, 1));) {
        if (head->size > MESSAGE_MAX_SIZE)
            return refuse(head, error);
        const char *body = TAKE(&rest, char, head->size + -head->size % MESSAGE_ALIGNMENT);
        if (!body)
            break;
        if (!read_message(replay, head->kind, (Body){body, head->size}))
            return refuse(head, error);
        used = unread->size - rest.size;
    }
    if (used > 0) {
        unread->size -= used;
        memmove(unread->bytes, unread->bytes + used, unread->size + 1);
    }
    return true;
}

bool replay_take_answer(Replay *replay, uint8_t *answer)
{
    bool asked = replay->asked;
    replay->asked = false;
    *answer = (uint8_t)replay->roles;
    return asked;
}

ReplayEnd replay_finish(Replay *replay)
{
    player_finish(replay->player);
    ReplayEnd end = replay->end;
    buffer_free(&replay->unread);
    arena_free(&replay->arena);
    free(replay);
    return end;
}
