/* A table whose fields are all in range, and which passes cpu_check_order, is safe to simulate.
 * The ranges keep within the model's arrays and away from division by zero, and they bound its
 * memory and the cycles that one instruction can take. */
#include "pipeline/cpu_fields.h"

#include "pipeline/scheduler.h"

#include <assert.h>
#include <ctype.h>

enum {
    MAX_FIELD_WIDTH = 16,
    MAX_FIELD_DELAY = 100,
    MAX_FIELD_LINE_TIME = 50,
    MAX_FIELD_LATENCY = 2000,
    MAX_FIELD_DIVIDER = MAX_DIVIDER / 2,
    MAX_FIELD_KERNEL = 100 * 1000 * 1000,
};

/* Every waiting micro-op may want the divider, for twice as long if it is wide, and one more may be
 * on its way in. The scheduler's calendar must hold them all. */
enum { MAX_FIELD_SCHEDULER = 200 };
_Static_assert((MAX_FIELD_SCHEDULER + 2) * (MAX_DIVIDER + 1) + MAX_FIELD_WIDTH <=
                   CALENDAR_SIZE - CALENDAR_REACH,
               "the divider's queue must fit in the calendar");

#define PLACE(member) offsetof(Cpu, member), sizeof(((Cpu *)0)->member)
#define FIELD(name, member, kind, least, most)                                                     \
    {                                                                                              \
        name, PLACE(member), kind, least, most                                                     \
    }
#define NUMBER(member, least, most) FIELD(#member, member, FIELD_NUMBER, least, most)
#define FLAG(member) FIELD(#member, member, FIELD_FLAG, 0, 1)
#define PORTS(member) FIELD(#member, member, FIELD_PORTS, 1, MAX_PORT_CHOICES)
#define SETS(member, most) FIELD(#member, member, FIELD_POWER_OF_TWO, 1, most)

static const CpuField general_fields[] = {
    NUMBER(core.issue_width, 1, MAX_FIELD_WIDTH),
    NUMBER(core.retire_width, 1, MAX_FIELD_WIDTH),
    NUMBER(core.reorder_buffer, 1, MAX_WINDOW),
    NUMBER(core.load_buffer, 1, MAX_BUFFER),
    NUMBER(core.pending_loads, 0, MAX_BUFFER),
    NUMBER(core.store_buffer, 1, MAX_BUFFER),
    NUMBER(core.scheduler, 1, MAX_FIELD_SCHEDULER),
    NUMBER(core.compute_scheduler, 1, MAX_FIELD_SCHEDULER),
    NUMBER(core.release_delay, 0, MAX_FIELD_WIDTH),
    NUMBER(core.issue_to_dispatch, 1, MAX_FIELD_DELAY),
    FLAG(core.binds_ports),
    NUMBER(core.port_imbalance, 0, 16),
    PORTS(core.load_ports),
    PORTS(core.vector_load_ports),
    PORTS(core.store_data_ports),
    PORTS(core.vector_store_ports),
    PORTS(core.store_address_ports),
    PORTS(core.indexed_store_address_ports),
    NUMBER(core.indexed_load_delay, 0, MAX_FIELD_DELAY),
    NUMBER(core.scaled_load_delay, 0, MAX_FIELD_DELAY),
    NUMBER(core.vector_load_delay, 0, MAX_FIELD_DELAY),
    NUMBER(core.computed_base_delay, 0, MAX_FIELD_DELAY),
    NUMBER(core.forward_latency, 0, MAX_FIELD_DELAY),
    NUMBER(core.failed_forward_latency, 0, MAX_FIELD_DELAY),
    NUMBER(core.alias_delay, 0, MAX_FIELD_DELAY),
    FIELD("core.caution", core.load_wait_count, FIELD_NUMBER, 0, UINT8_MAX),
    NUMBER(core.address_lead, 0, MAX_FIELD_DELAY),
    NUMBER(core.ordering_clear, 0, MAX_FIELD_DELAY),
    NUMBER(core.quotient_bits, 0, 64),
    NUMBER(core.wide_dividend, 0, MAX_FIELD_DELAY),
    NUMBER(core.denormal_assist, 0, MAX_FIELD_LATENCY),
    NUMBER(core.split_lock, 0, 10 * MAX_FIELD_LATENCY),
    FIELD("core.string_bytes", core.string_bytes, FIELD_POWER_OF_TWO, 8, LINE_SIZE),
    NUMBER(core.shared_registers, 0, MAX_SHARED_REGISTERS),
    NUMBER(core.shared_vectors, 0, MAX_SHARED_REGISTERS),
    FLAG(core.eliminates_moves),
    FLAG(core.eliminates_extensions),
    FLAG(core.fuses_branches),
    FLAG(core.splits_indexed_avx),
    FLAG(core.splits_wide_divides),
    FLAG(core.pairs_stores),
    FLAG(core.failed_forward_waits),
    FLAG(core.stores_miss_again),
    FLAG(core.counts_wait),
    FLAG(core.merges_upper),
    FLAG(core.renames_memory),

    NUMBER(fetch.queue, 1, MAX_WINDOW),
    SETS(fetch.micro_op_cache.sets, 4096),
    NUMBER(fetch.micro_op_cache.ways, 1, 32),
    NUMBER(fetch.micro_ops_per_way, 1, MAX_FIELD_WIDTH),
    NUMBER(fetch.ways_per_window, 1, 8),
    NUMBER(fetch.cached_width, 1, MAX_FIELD_WIDTH),
    NUMBER(fetch.decode_width, 1, MAX_FIELD_WIDTH),
    NUMBER(fetch.decode_bytes, 1, LINE_SIZE),
    NUMBER(fetch.decode_switch, 0, MAX_FIELD_DELAY),
    NUMBER(fetch.microcode_switch, 0, MAX_FIELD_DELAY),
    NUMBER(fetch.length_prefix_stall, 0, MAX_FIELD_DELAY),
    NUMBER(fetch.taken_branch_spacing, 1, MAX_FIELD_DELAY),
    FLAG(fetch.has_jump_erratum),
    FLAG(fetch.rejects_dense_lines),
    FLAG(fetch.branch_ends_decoding),
    NUMBER(fetch.lines_ahead, 1, 32),
    SETS(fetch.instruction_cache.sets, 4096),
    NUMBER(fetch.instruction_cache.ways, 1, 32),
    SETS(fetch.instruction_tlb.sets, 1024),
    NUMBER(fetch.instruction_tlb.ways, 1, 128),

    NUMBER(branch.counter_bits, 1, 18),
    NUMBER(branch.history_bits, 1, 16),
    NUMBER(branch.indirect_bits, 1, 16),
    NUMBER(branch.history_tables, 1, HISTORY_TABLES),
    NUMBER(branch.history_lengths[0], 1, MAX_HISTORY),
    NUMBER(branch.history_lengths[1], 1, MAX_HISTORY),
    NUMBER(branch.history_lengths[2], 1, MAX_HISTORY),
    NUMBER(branch.history_lengths[3], 1, MAX_HISTORY),
    SETS(branch.target_buffer.sets, 16384),
    NUMBER(branch.target_buffer.ways, 1, 32),
    SETS(branch.near_targets.sets, 16384),
    NUMBER(branch.near_targets.ways, 1, 32),
    NUMBER(branch.late_delay, 0, MAX_FIELD_DELAY),
    NUMBER(branch.return_stack, 0, MAX_RETURN_STACK),
    NUMBER(branch.recovery, 0, MAX_FIELD_DELAY),
    NUMBER(branch.refetch, 0, MAX_FIELD_DELAY),
    NUMBER(branch.return_delay, 0, MAX_FIELD_DELAY),
    NUMBER(branch.decode_resteer, 0, MAX_FIELD_DELAY),

    FIELD("memory.l1.sets", memory.l1.geometry.sets, FIELD_POWER_OF_TWO, 1, 4096),
    FIELD("memory.l1.ways", memory.l1.geometry.ways, FIELD_NUMBER, 1, 32),
    NUMBER(memory.l1.latency, 1, MAX_FIELD_DELAY),
    FIELD("memory.l2.sets", memory.l2.geometry.sets, FIELD_POWER_OF_TWO, 1, 16384),
    FIELD("memory.l2.ways", memory.l2.geometry.ways, FIELD_NUMBER, 1, 32),
    NUMBER(memory.l2.latency, 1, MAX_FIELD_LATENCY),
    NUMBER(memory.l2.cycles_per_line, 0, MAX_FIELD_LINE_TIME),
    NUMBER(memory.l2.write_back, 0, MAX_FIELD_LINE_TIME),
    FIELD("memory.l3.sets", memory.l3.geometry.sets, FIELD_POWER_OF_TWO, 1, 131072),
    FIELD("memory.l3.ways", memory.l3.geometry.ways, FIELD_NUMBER, 1, 32),
    NUMBER(memory.l3.latency, 1, MAX_FIELD_LATENCY),
    NUMBER(memory.l3.cycles_per_line, 0, MAX_FIELD_LINE_TIME),
    NUMBER(memory.l3.write_back, 0, MAX_FIELD_LINE_TIME),
    NUMBER(memory.dram.latency, 1, MAX_FIELD_LATENCY),
    NUMBER(memory.dram.cycles_per_line, 0, MAX_FIELD_LINE_TIME),
    NUMBER(memory.dram.write_back, 0, MAX_FIELD_LINE_TIME),
    NUMBER(memory.fill_buffers, 1, MAX_POOL),
    NUMBER(memory.l2_misses, 1, MAX_POOL),
    NUMBER(memory.split_load_delay, 0, MAX_FIELD_DELAY),
    SETS(memory.tlb.sets, 1024),
    NUMBER(memory.tlb.ways, 1, 128),
    SETS(memory.second_tlb.sets, 4096),
    NUMBER(memory.second_tlb.ways, 1, 32),
    NUMBER(memory.second_tlb_latency, 0, MAX_FIELD_DELAY),
    NUMBER(memory.page_walkers, 1, MAX_POOL),
    NUMBER(memory.page_walk, 0, MAX_FIELD_LATENCY),
    SETS(memory.huge_tlb.sets, 1024),
    NUMBER(memory.huge_tlb.ways, 1, 128),
    FLAG(memory.unasked_huge_pages),
    NUMBER(memory.line_transfer, 0, MAX_FIELD_LATENCY),
    NUMBER(memory.line_hold, 1, MAX_FIELD_LATENCY),
    NUMBER(memory.streams, 1, MAX_STREAMS),
    NUMBER(memory.stream_distance, 0, 64),
    NUMBER(memory.stream_degree, 0, 8),
    NUMBER(memory.stride_limit, 0, 1 << 16),
    NUMBER(memory.stride_distance, 0, 32),
    FLAG(memory.prefetch_crosses_pages),
    FLAG(memory.pairs_lines),

    NUMBER(kernel.call, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.path_call, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.map_call, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.read_call, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.write_call, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.send_call, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.read_kilobyte, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.write_kilobyte, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.send_kilobyte, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.thread, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.fork, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.exec, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.fault, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.file_fault, 0, MAX_FIELD_KERNEL),
    NUMBER(kernel.huge_fault, 0, MAX_FIELD_KERNEL),
};

/* With the offsets of operation 0, which add_timing moves. */
static const CpuField timing_fields[] = {
    FIELD("micro_ops", timings[0].micro_ops, FIELD_NUMBER, 1, 100),
    FIELD("latency", timings[0].latency, FIELD_NUMBER, 0, UINT8_MAX),
    FIELD("ports", timings[0].ports, FIELD_PORTS, 1, MAX_PORT_CHOICES),
    FIELD("other_ports", timings[0].other_ports, FIELD_PORTS, 0, MAX_PORT_CHOICES),
    FIELD("divider", timings[0].divider, FIELD_NUMBER, 0, MAX_FIELD_DIVIDER),
};

static const char *const operation_names[] = {
#define X(constant, mnemonics) #constant,
    OPERATIONS(X)
#undef X
};

static void add_timing(Arena *arena, CpuFields *fields, Operation operation, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        CpuField field = timing_fields[i];
        char *name = arena_format(arena, "timings.%s.%s", operation_names[operation], field.name);
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        field.name = name;
        field.offset += operation * sizeof(OpTiming);
        LIST_PUSH(arena, fields, field);
    }
}

CpuFields cpu_fields(Arena *arena, const Cpu *base)
{
    CpuFields fields = {0};
    for (size_t i = 0; i < COUNT_OF(general_fields); i++)
        LIST_PUSH(arena, &fields, general_fields[i]);
    /* An operation that is done at rename stays so, and has only its count of micro-ops. */
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        add_timing(arena, &fields, operation,
                   base->timings[operation].ports ? COUNT_OF(timing_fields) : 1);
    return fields;
}

uint32_t cpu_field_get(const Cpu *cpu, const CpuField *field)
{
    const void *place = (const char *)cpu + field->offset;
    if (field->size == sizeof(uint32_t))
        return *(const uint32_t *)place;
    return field->size == sizeof(uint16_t) ? *(const uint16_t *)place : *(const uint8_t *)place;
}

bool cpu_field_allows(const CpuField *field, uint32_t value)
{
    uint32_t bits = __builtin_popcount(value);
    if (field->kind == FIELD_PORTS)
        return value >> MAX_PORTS == 0 && bits >= field->least && bits <= field->most;
    return value >= field->least && value <= field->most &&
           (field->kind != FIELD_POWER_OF_TWO || bits == 1);
}

void cpu_field_set(Cpu *cpu, const CpuField *field, uint32_t value)
{
    assert(cpu_field_allows(field, value));
    void *place = (char *)cpu + field->offset;
    if (field->size == sizeof(uint32_t))
        *(uint32_t *)place = value;
    else if (field->size == sizeof(uint16_t))
        *(uint16_t *)place = (uint16_t)value;
    else
        *(uint8_t *)place = (uint8_t)value;
}

const char *cpu_field_range(Arena *arena, const CpuField *field)
{
    if (field->kind == FIELD_FLAG)
        return "true or false";
    if (field->kind == FIELD_PORTS)
        return arena_format(arena, "a list of %u to %u different ports, from 0 to %d", field->least,
                            field->most, MAX_PORTS - 1);
    return arena_format(arena, "a %s from %u to %u",
                        field->kind == FIELD_NUMBER ? "whole number" : "power of two", field->least,
                        field->most);
}

static bool in_order(const char *name, uint32_t value, const char *next_name, uint32_t next,
                     Error *error)
{
    return value <= next ||
           error_set(error, "%s (%u) must not be more than %s (%u)", name, value, next_name, next);
}
#define IN_ORDER(member, next) in_order(#member, cpu->member, #next, cpu->next, error)

bool cpu_check_order(const Cpu *cpu, Error *error)
{
    return IN_ORDER(memory.l1.latency, memory.l2.latency) &&
           IN_ORDER(memory.l2.latency, memory.l3.latency) &&
           IN_ORDER(memory.l3.latency, memory.dram.latency) &&
           IN_ORDER(branch.history_lengths[0], branch.history_lengths[1]) &&
           IN_ORDER(branch.history_lengths[1], branch.history_lengths[2]) &&
           IN_ORDER(branch.history_lengths[2], branch.history_lengths[3]);
}
