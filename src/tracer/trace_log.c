/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A log is sent whole, or is reduced to a count for each exit and to the cache lines that miss
 * in a small filter. The filter is well below an L2 cache in size, so the large caches see nearly
 * every line that they would have seen. The first use of a page always misses in it too. */
#include "tracer/tracer.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

enum { LINE_BITS = 6, FILTER_BITS = 11, COUNTS_PER_MESSAGE = 256, MAX_EXITS = 1 << 22 };

typedef struct {
    ULong passes[2]; /* for each mark, those that are counted but not yet sent */
    Addr block;
    UShort instructions, accesses;
    UChar ending; /* a BlockEnding */
    Bool in_focus;
} ExitCounter;

static TraceLog run_log;

static struct {
    ExitCounter *exits; /* translated code points into them, so they never move */
    UInt exit_count;
    ULong filter[1 << FILTER_BITS];
    ULong misses[LOG_RUNS * BLOCK_MAX_ACCESSES];
} record;

static void empty_log(void)
{
    run_log.next_mark = run_log.marks;
    run_log.next_address = run_log.addresses;
}

void trace_log_init(void)
{
    record.exits = VG_(malloc)("tracer.exits", MAX_EXITS * sizeof(ExitCounter));
    empty_log();
}

TraceLog *trace_log_get(void)
{
    return &run_log;
}

UInt trace_log_add_exit(Addr address, MessageExit reach, BlockEnding ending, Bool in_focus)
{
    tl_assert2(record.exit_count < MAX_EXITS, "the program has too many blocks of code");
    record.exits[record.exit_count] =
        (ExitCounter){{0, 0}, address, reach.instructions, reach.accesses, ending, in_focus};
    return record.exit_count++;
}

ULong *trace_log_counters(UInt exit)
{
    return record.exits[exit].passes;
}

Bool trace_log_has_focus(void)
{
    for (const UInt *mark = run_log.marks; mark < run_log.next_mark; mark++)
        if (*mark % 2 || record.exits[*mark / 2].in_focus)
            return True;
    return False;
}

/* Enters up to 64 addresses in the filter, and returns a bit for each whose line was not there.
 * Misses are too irregular for a branch. */
static ULong filter_lines(const ULong *addresses, SizeT count)
{
    ULong misses = 0;
    for (SizeT i = 0; i < count; i++) {
        ULong line = addresses[i] >> LINE_BITS;
        ULong *slot = &record.filter[line % (1 << FILTER_BITS)];
        misses |= (ULong)(*slot != line) << i;
        *slot = line;
    }
    return misses;
}

/* The shadow stack is as the whole log has left it. So the calls made since the fault are taken
 * off, and those that have returned since are known by where they returned to. */
static void send_fault(MessageKernel fault, SizeT access, Addr next)
{
    static MessageFrame returned[LOG_RUNS];
    const UInt *mark = run_log.marks;
    for (; access >= record.exits[*mark / 2].accesses; mark++)
        access -= record.exits[*mark / 2].accesses;
    fault.mark = *mark;
    fault.access = access;
    page_faults_note_cause(&fault);
    SizeT opened = 0, count = 0, depth;
    for (; mark < run_log.next_mark; mark++) {
        BlockEnding ending = record.exits[*mark / 2].ending;
        UInt caller = mark + 1 < run_log.next_mark ? mark[1] / 2 : 0;
        opened += ending == ENDING_CALL;
        if (ending == ENDING_RETURN && opened > 0)
            opened--;
        else if (ending == ENDING_RETURN && (caller || block_catalog_find(next, &caller)))
            returned[count++] = (MessageFrame){0, 0, caller, 0};
    }
    shadow_stack_frames(&depth);
    system_calls_send(fault, depth - VG_MIN(opened, depth), returned, count);
}

/* Sends the log's page faults, and returns how many of its addresses it has put in `misses`. */
static SizeT find_misses(Addr next)
{
    SizeT count = run_log.next_address - run_log.addresses, kept = 0;
    for (SizeT i = 0; i < count; i += 64) {
        ULong misses = filter_lines(run_log.addresses + i, VG_MIN(count - i, 64));
        for (; misses != 0; misses &= misses - 1) {
            SizeT access = i + __builtin_ctzll(misses);
            MessageKernel fault;
            record.misses[kept++] = run_log.addresses[access];
            if (page_faults_touch(run_log.addresses[access], &fault))
                send_fault(fault, access, next);
        }
    }
    return kept;
}

static void send_misses(SizeT count)
{
    if (count > 0)
        channel_send(MESSAGE_TOUCHES, record.misses, count * sizeof(ULong));
}

void trace_log_forget_lines(void)
{
    VG_(memset)(record.filter, 0, sizeof record.filter);
}

Long trace_log_skip(Addr next)
{
    Long instructions = 0;
    for (const UInt *mark = run_log.marks; mark < run_log.next_mark; mark++) {
        ExitCounter *exit = &record.exits[*mark / 2];
        exit->passes[*mark % 2]++;
        instructions += exit->instructions;
    }
    send_misses(find_misses(next));
    values_empty(False);
    empty_log();
    return instructions;
}

static void send_runs(MessageRuns head, const UInt *marks, const ULong *addresses)
{
    SizeT address_bytes = head.address_count * sizeof *addresses;
    channel_begin(MESSAGE_RUNS, sizeof head + address_bytes + head.run_count * sizeof *marks);
    channel_put(&head, sizeof head);
    channel_put(addresses, address_bytes);
    channel_put(marks, head.run_count * sizeof *marks);
    channel_end();
}

Long trace_log_send(Phase phase, UInt weight, Addr next, Long most_in_window)
{
    MessageRuns head = {next, phase, weight, 0, 0}, rest = {next, PHASE_LEAD_IN, weight, 0, 0};
    SizeT misses = find_misses(next);
    if (phase == PHASE_BRANCHES)
        send_misses(misses);
    Long instructions = 0;
    for (const UInt *mark = run_log.marks; mark < run_log.next_mark; mark++) {
        const ExitCounter *exit = &record.exits[*mark / 2];
        MessageRuns *part = phase == PHASE_WINDOW && instructions >= most_in_window ? &rest : &head;
        part->run_count++;
        part->address_count += phase == PHASE_BRANCHES ? 0 : exit->accesses;
        instructions += exit->instructions;
    }
    const UInt *rest_marks = run_log.marks + head.run_count;
    head.next = rest.run_count > 0 ? record.exits[*rest_marks / 2].block : next;
    Bool is_timed = phase == PHASE_STARTUP || phase == PHASE_WINDOW;
    if (is_timed)
        allocations_send(run_log.addresses, head.address_count);
    values_empty(is_timed);
    send_runs(head, run_log.marks, run_log.addresses);
    if (rest.run_count > 0)
        send_runs(rest, rest_marks, run_log.addresses + head.address_count);
    empty_log();
    return instructions;
}

/* Code takes room in the large caches too, so each block that ran is touched once. */
CountedWork trace_log_send_counts(void)
{
    MessageCount counts[COUNTS_PER_MESSAGE];
    CountedWork sent = {0, 0};
    for (UInt mark = 0; mark < 2 * record.exit_count;) {
        SizeT used = 0, misses = 0;
        for (; mark < 2 * record.exit_count && used < COUNTS_PER_MESSAGE; mark++) {
            ExitCounter *exit = &record.exits[mark / 2];
            ULong passes = exit->passes[mark % 2];
            if (passes == 0)
                continue;
            record.misses[misses] = exit->block;
            misses += filter_lines(&record.misses[misses], 1);
            counts[used++] = (MessageCount){mark, passes};
            sent.instructions += (Long)passes * exit->instructions;
            exit->passes[mark % 2] = 0;
        }
        channel_send(MESSAGE_COUNTS, counts, used * sizeof *counts);
        send_misses(misses);
        sent.blocks += (Long)used;
    }
    return sent;
}
