/* Each micro-op is timed once, in program order. It issues in the next slot for which the back end
 * has room and the front end has delivered it; every slot that it passes over is charged then. Its
 * dispatch, completion and retirement follow from what older micro-ops have already booked. */
#include "pipeline/core.h"

/* The steps of one micro-op are small functions, but must compile to one loop. */
#define HOT static inline __attribute__((always_inline))

void core_init(Core *core, Arena *arena, const Cpu *cpu)
{
    const CoreTable *table = &cpu->core;
    assert(table->reorder_buffer <= MAX_WINDOW && table->load_buffer <= MAX_BUFFER);
    assert(table->store_buffer <= MAX_BUFFER && cpu->fetch.queue <= MAX_WINDOW);
    assert(table->scheduler <= MAX_SCHEDULER && table->string_bytes <= LINE_SIZE);
    assert(table->shared_registers <= MAX_SHARED_REGISTERS &&
           table->shared_vectors <= MAX_SHARED_REGISTERS);
    core->table = *table;
    for (uint32_t i = 0; i < table->shared_registers; i++)
        core->shared_value_tops[false] |= UINT64_C(0x8000) << 16 * i;
    for (uint32_t i = 0; i < table->shared_vectors; i++)
        core->shared_value_tops[true] |= UINT64_C(0x8000) << 16 * i;
    core->micro_op_count = core->load_count = core->oldest = core->paced_micro_ops = MAX_WINDOW;
    core->load_ports[false] = port_choices(table->load_ports);
    core->load_ports[true] = port_choices(table->vector_load_ports);
    core->load_ports_alike = table->load_ports == table->vector_load_ports;
    core->store_data_ports[false] = port_choices(table->store_data_ports);
    core->store_data_ports[true] = port_choices(table->vector_store_ports);
    core->blend_ports = port_choices(cpu->timings[OPERATION_VECTOR_ALU].ports);
    core->stores.capacity = table->store_buffer;
    core->stores.pairs = table->pairs_stores;
    core_set_upper(core, false);
    fetch_init(&core->fetch, arena, &cpu->fetch);
    memory_init(&core->memory, arena, &cpu->memory);
    scheduler_init(&core->scheduler, table);
}

void core_set_upper(Core *core, bool is_dirty)
{
    core->watched = RARE_OPERANDS | RARE_LOCKED;
    if (core->table.merges_upper)
        core->watched |= is_dirty ? RARE_CLEANS_UPPER | RARE_KEEPS_UPPER : RARE_DIRTIES_UPPER;
}

/* The micro-op that issued `age` before the next one. */
HOT ReorderEntry *issued_before(Core *core, uint64_t age)
{
    return &core->issued[(core->micro_op_count - age) % MAX_WINDOW];
}

HOT void advance(Core *core, uint64_t cycle)
{
    scheduler_advance(&core->scheduler, core->cycle, cycle);
    core->cycle = cycle;
    core->slot = 0;
}

/* Slots are numbered from the start of the run. */
HOT uint64_t first_slot(const Core *core, uint64_t cycle)
{
    return cycle * core->table.issue_width;
}

HOT uint64_t next_slot(const Core *core)
{
    return first_slot(core, core->cycle) + core->slot;
}

HOT void charge(SlotAccount *account, uint64_t *pass_slots, SlotKind kind, uint64_t slots)
{
    account->slots[kind] += slots;
    pass_slots[kind] += slots;
}

void core_recover(Core *core, uint64_t cycle, SlotAccount *account)
{
    charge(account, core->pass_slots, SLOT_BAD_SPECULATION,
           first_slot(core, cycle) - next_slot(core));
    advance(core, cycle);
}

/* A cycle that delivers nothing counts as fetch latency, and a partly filled one as bandwidth. */
HOT void stall_front_end(Core *core, uint64_t cycle, SlotAccount *account)
{
    uint64_t rest = core->slot ? core->table.issue_width - core->slot : 0;
    charge(account, core->pass_slots, SLOT_FETCH_BANDWIDTH, rest);
    charge(account, core->pass_slots, SLOT_FETCH_LATENCY,
           first_slot(core, cycle) - next_slot(core) - rest);
    advance(core, cycle);
}

/* Each slot before `cycle` goes to the oldest micro-op that has not retired by then, or to the one
 * that is `waiting` if all have. It is lost to memory while that micro-op's load is under way, and
 * before the cycle `stored` in any case. */
static void stall_back_end(Core *core, uint64_t cycle, SlotAccount *waiting, uint64_t stored)
{
    uint64_t oldest = later(core->oldest, core->micro_op_count - core->table.reorder_buffer);
    uint64_t from = next_slot(core), end = first_slot(core, cycle);
    for (; oldest < core->micro_op_count; oldest++) {
        const ReorderEntry *blocker = &core->issued[oldest % MAX_WINDOW];
        uint64_t to = earlier(first_slot(core, blocker->retired), end);
        if (to <= from)
            continue;
        uint64_t loaded = first_slot(core, later(blocker->loaded, stored));
        loaded = later(from, earlier(loaded, to));
        charge(blocker->account, blocker->pass_slots, SLOT_MEMORY, loaded - from);
        charge(blocker->account, blocker->pass_slots, SLOT_CORE, to - loaded);
        from = to;
        if (to == end)
            break;
    }
    charge(waiting, core->pass_slots, stored ? SLOT_MEMORY : SLOT_CORE, end - from);
    core->oldest = oldest;
    advance(core, cycle);
}

/* The load and store buffers have room from `for_load` and `for_store` on. */
HOT void wait_for_slot(Core *core, SlotAccount *account, uint64_t for_load, uint64_t for_store)
{
    uint64_t vacancy =
        later(later(for_load, for_store), issued_before(core, core->table.reorder_buffer)->retired);
    if (vacancy > core->cycle)
        stall_back_end(core, vacancy, account, for_store);
    while (scheduler_is_full(&core->scheduler))
        stall_back_end(core, scheduler_next_vacancy(&core->scheduler, core->cycle), account, 0);

    Fetch *fetch = &core->fetch;
    if (fetch->clock >= (core->cycle + 1) * TICKS_PER_CYCLE)
        stall_front_end(core, fetch->clock / TICKS_PER_CYCLE, account);
    fetch->clock += fetch->micro_op_ticks;
}

/* Spends the slot, and returns the cycle in which the micro-op retires. */
HOT uint64_t retire(Core *core, SlotAccount *account, uint64_t done, uint64_t loaded)
{
    uint64_t retired =
        later(later(done, issued_before(core, core->table.retire_width)->retired) + 1,
              issued_before(core, 1)->retired);
    *issued_before(core, 0) =
        (ReorderEntry){core->cycle, retired, loaded, account, core->pass_slots};
    core->micro_op_count++;
    core->last_done = done;
    account->slots[SLOT_RETIRING]++;
    if (++core->slot == core->table.issue_width)
        advance(core, core->cycle + 1);
    return retired;
}

HOT uint64_t sources_ready(const Core *core, const MicroOp *micro_op)
{
    const uint8_t *names = micro_op->sources;
    return later(later(core->ready[names[0]], core->ready[names[1]]),
                 later(core->ready[names[2]], core->ready[names[3]]));
}

HOT uint64_t address_ready(const Core *core, const MicroOp *micro_op)
{
    return later(core->ready[micro_op->base], core->ready[micro_op->index]);
}

HOT uint64_t write_results(Core *core, const MicroOp *micro_op, uint64_t done)
{
#pragma GCC unroll 4
    for (int i = 0; i < MAX_RESULTS; i++)
        core->ready[micro_op->results[i]] = done;
    return done;
}

HOT uint64_t within_calendar(const Core *core, uint64_t ready)
{
    return earlier(later(ready, core->cycle + core->table.issue_to_dispatch),
                   core->cycle + CALENDAR_REACH);
}

HOT uint64_t dispatch(Core *core, const PortChoices *ports, uint64_t ready)
{
    Scheduler *scheduler = &core->scheduler;
    ready = within_calendar(core, ready);
    if (!core->table.binds_ports)
        return scheduler_book_any(scheduler, ports->mask, ready);
    return scheduler_book(scheduler, scheduler_bind(scheduler, ports, core->slot), ready);
}

HOT uint64_t compute(Core *core, const MicroOp *micro_op, uint64_t not_before)
{
    uint64_t ready = later(not_before, sources_ready(core, micro_op));
    if (micro_op->divider)
        ready = scheduler_book_divider(&core->scheduler, within_calendar(core, ready),
                                       micro_op->divider);
    uint64_t done = dispatch(core, &micro_op->ports, ready) + micro_op->latency;
    return write_results(core, micro_op, done);
}

/* Zero if the access was masked off or not traced. */
HOT uint64_t address_of(const BlockRun *run, const MicroOp *micro_op)
{
    return micro_op->access < run->access_count ? run->addresses[micro_op->access] : 0;
}

/* Where ports are bound at rename, loads get theirs round-robin. */
HOT uint64_t dispatch_load(Core *core, const MicroOp *micro_op)
{
    const PortChoices *ports = &core->load_ports[micro_op->is_vector];
    uint64_t held =
        later(core->fenced_until, micro_op->load_wait_count ? core->stores_addressed : 0);
    uint64_t ready = within_calendar(core, later(address_ready(core, micro_op), held));
    if (!core->table.binds_ports)
        return scheduler_book_any(&core->scheduler, ports->mask, ready);
    uint32_t *turn = &core->load_turns[micro_op->is_vector && !core->load_ports_alike];
    unsigned port = ports->port[*turn];
    *turn = ports->mask >> port == 1 ? 0 : *turn + 1;
    return scheduler_book(&core->scheduler, port, ready);
}

/* A load is renamed if it reads just the word that one integer store wrote, the same store as last
 * time. */
HOT bool is_renamed(MicroOp *load, uint64_t address, const Store *store)
{
    bool expected = load->last_store_hash == store->pc_hash;
    load->last_store_hash = store->pc_hash;
    return expected && store->address == address && store->size == load->size &&
           load->size >= sizeof(uint32_t) && !store->is_vector && !load->is_vector;
}

typedef struct {
    uint64_t value;    /* when it can be used */
    uint64_t complete; /* later if the load was renamed, since its address must still be checked */
} LoadTimes;

HOT void note_hit(Core *core, const MicroOp *micro_op, unsigned hit)
{
    if (core->noted_hits)
        core->noted_hits[micro_op->access] |= hit;
}

HOT uint64_t access_memory(Core *core, const MicroOp *micro_op, uint64_t address, uint64_t start,
                           bool is_store)
{
    if (core->forced_hits)
        return memory_access_forced(&core->memory, address, core->forced_hits[micro_op->access],
                                    start, is_store);
    if (core->noted_hits)
        note_hit(core, micro_op, memory_locate(&core->memory, address));
    uint64_t done = memory_access(&core->memory, address, micro_op->size, start, is_store);
    if (!is_store)
        memory_watch_load(&core->memory, micro_op->pc_hash, address, start);
    return done;
}

HOT uint64_t read_memory(Core *core, const MicroOp *micro_op, uint64_t address, const Store *store,
                         uint64_t start)
{
    if (store && store->committed > start) {
        bool is_within =
            store->address <= address && address + micro_op->size <= store->address + store->size;
        note_hit(core, micro_op, is_within ? HIT_FORWARDED : HIT_FAILED_FORWARD);
        if (is_within)
            return later(start + core->memory.table.l1.latency + micro_op->load_delay,
                         store->ready + core->table.forward_latency + micro_op->load_delay);
        if (core->table.failed_forward_waits)
            start = later(start, store->committed - SOONEST_COMMIT) + micro_op->load_delay;
        return later(start, store->ready) + core->table.failed_forward_latency;
    }
    return access_memory(core, micro_op, address, start, false) + micro_op->load_delay;
}

/* A load that takes its value from a store in flight needs no line. But when another core writes
 * that line, the load is no longer in order, and starts again once the line is back. */
static uint64_t wait_for_shared_line(Core *core, uint64_t address, const Store *store,
                                     uint64_t start)
{
    if (!store || store->committed <= start)
        return memory_claim_line(&core->memory, address, start, false);
    uint64_t back = memory_notice_write(&core->memory, address, store->ready);
    core->must_clear |= back > 0;
    return later(start, back);
}

static uint64_t note_contest(Core *core, const MicroOp *micro_op, uint64_t wanted, uint64_t start)
{
    note_hit(core, micro_op, start > wanted ? HIT_CONTESTED : 0);
    return start;
}

HOT LoadTimes load(Core *core, MicroOp *micro_op, uint64_t address)
{
    uint64_t start = dispatch_load(core, micro_op);
    if (!address) {
        uint64_t from_l1 = start + core->memory.table.l1.latency + micro_op->load_delay;
        return (LoadTimes){from_l1, from_l1};
    }
    start += core->ready[micro_op->base] == core->loaded[micro_op->base] ? 0 : micro_op->base_delay;
    uint64_t aliased_until = 0;
    const Store *store = store_buffer_find(&core->stores, address, micro_op->size, &aliased_until);
    core->must_clear = store && store->addressed > start && !micro_op->load_wait_count;
    if (core->memory.shares_lines)
        start =
            note_contest(core, micro_op, start, wait_for_shared_line(core, address, store, start));
    micro_op->load_wait_count = store && store->committed > start
                                    ? (int)core->table.load_wait_count
                                    : micro_op->load_wait_count - (micro_op->load_wait_count > 0);
    start += aliased_until > start ? core->table.alias_delay : 0;
    uint64_t complete = read_memory(core, micro_op, address, store, start);
    bool renamed = core->table.renames_memory && store && store->committed > core->cycle &&
                   is_renamed(micro_op, address, store);
    return (LoadTimes){renamed ? earlier(store->data, complete) : complete, complete};
}

/* A load has passed a store that it overlaps, of any core. Once it is the oldest, all after it
 * start again. */
static __attribute__((noinline)) void clear_machine(Core *core, SlotAccount *account)
{
    core->must_clear = false;
    if (core->table.ordering_clear > 0)
        core_recover(core, issued_before(core, 1)->retired + core->table.ordering_clear, account);
}

HOT void issue_load(Core *core, MicroOp *micro_op, SlotAccount *account, uint64_t address)
{
    uint64_t number = core->load_count++;
    wait_for_slot(core, account,
                  later(core->loads_retired[(number - core->table.load_buffer) % MAX_BUFFER],
                        core->loads_complete[(number - core->table.pending_loads) % MAX_BUFFER]),
                  0);
    uint64_t complete, done;
    if (micro_op->kind == MICRO_OP_PREFETCH) {
        uint64_t start = dispatch_load(core, micro_op);
        done = complete = address ? memory_prefetch(&core->memory, address, start) : start;
    } else {
        LoadTimes loaded = load(core, micro_op, address);
        complete = loaded.complete;
        done = micro_op->kind == MICRO_OP_LOAD ? write_results(core, micro_op, loaded.value)
                                               : compute(core, micro_op, loaded.value);
        core->loaded[micro_op->results[0]] = loaded.value;
    }
    core->loads_complete[number % MAX_BUFFER] =
        later(complete + 1, core->loads_complete[(number - 1) % MAX_BUFFER]);
    core->loads_retired[number % MAX_BUFFER] =
        retire(core, account, later(done, complete), complete + 1);
    if (core->must_clear)
        clear_machine(core, account);
}

/* Younger accesses, which are timed after a store, may push its line out of L1 before it is
 * written. So each store is looked at again once the core has reached that time. Stores are written
 * in order, and the newest one is put off in its place. */
static __attribute__((noinline)) uint64_t refetch_lines(Core *core)
{
    StoreBuffer *buffer = &core->stores;
    uint64_t delay = 0;
    if (buffer->newest - buffer->checked > buffer->capacity)
        buffer->checked = buffer->newest - buffer->capacity;
    for (; buffer->checked != buffer->newest; buffer->checked++) {
        const Store *store = store_buffer_at(buffer, buffer->checked + 1);
        if (store->committed > core->cycle)
            break;
        if (store->size > 0 && core->memory.fills - store->fills >= core->memory.l1.ways &&
            !cache_find(&core->memory.l1, store->address >> LINE_BITS))
            delay += core->memory.table.l2.latency;
    }
    return delay;
}

/* A store asks for its line as soon as its address is known, so that store misses overlap. It
 * retires without the line, but keeps its entry until the line has come. */
HOT void issue_store(Core *core, const MicroOp *micro_op, SlotAccount *account, uint64_t address)
{
    wait_for_slot(core, account, 0, store_buffer_vacancy(&core->stores));
    uint64_t addressed = dispatch(core, &micro_op->ports, address_ready(core, micro_op));
    core->stores_addressed =
        later(core->stores_addressed, addressed + 1 - earlier(core->table.address_lead, addressed));
    Store store = {
        .addressed = addressed,
        .data = sources_ready(core, micro_op),
        .pc_hash = micro_op->pc_hash,
        .is_vector = micro_op->is_vector,
    };
    store.ready =
        later(addressed, dispatch(core, &core->store_data_ports[micro_op->is_vector], store.data));
    store.committed = retire(core, account, store.ready + 1, 0) + 1;
    if (address) {
        store.address = address;
        store.size = micro_op->size;
        if (core->memory.shares_lines)
            addressed = note_contest(core, micro_op, addressed,
                                     memory_claim_line(&core->memory, address, addressed, true));
        store.committed =
            later(store.committed, access_memory(core, micro_op, address, addressed, true));
    }
    store.fills = core->memory.fills;
    StoreBuffer *buffer = &core->stores;
    if (core->table.stores_miss_again && !core->forced_hits &&
        store.fills - store_buffer_at(buffer, buffer->newest + 1 - buffer->capacity)->fills >=
            core->memory.l1.ways) {
        uint64_t delay = refetch_lines(core);
        store.committed = later(store.committed, store_buffer_drained(buffer) + delay);
        if (address && delay)
            note_hit(core, micro_op, HIT_LINE_LOST);
    } else if (address && core->forced_hits &&
               core->forced_hits[micro_op->access] & HIT_LINE_LOST) {
        store.committed =
            later(store.committed, store_buffer_drained(buffer) + core->memory.table.l2.latency);
    }
    store_buffer_add(buffer, store);
}

static void issue_fence(Core *core, const MicroOp *micro_op, SlotAccount *account)
{
    wait_for_slot(core, account, 0, 0);
    uint64_t quiet = later(issued_before(core, 1)->retired, store_buffer_drained(&core->stores));
    core->fenced_until = compute(core, micro_op, quiet);
    retire(core, account, core->fenced_until, 0);
}

/* An eliminated move shares a value, which takes a field until no register holds it any more. */
HOT bool eliminate_move(Core *core, const MicroOp *move)
{
    uint64_t *values = &core->shared_values[move->writes_vector];
    unsigned source = (move->sources[0] - REGISTER_INTEGER) % 16;
    uint64_t sharing = (*values >> source) & EACH_VALUE;
    uint64_t unused =
        (*values - EACH_VALUE) & ~*values & core->shared_value_tops[move->writes_vector];
    uint64_t place = sharing ? sharing : (unused & -unused) >> 15;
    *values |= place * (1U << source | (uint16_t)move->shared_bits_written);
    return place;
}

HOT void issue(Core *core, const BlockRun *run, MicroOp *micro_op)
{
    SlotAccount *account = micro_op->account;
    MicroOpKind kind = micro_op->kind;
    if (kind == MICRO_OP_STACK_SYNC) {
        if (!core->stack_moved)
            return;
        core->stack_moved = false;
        kind = MICRO_OP_COMPUTE;
    }
    core->stack_moved |= micro_op->moves_stack;
    core->shared_values[micro_op->writes_vector] &= ~micro_op->shared_bits_written;
    if (kind == MICRO_OP_COPY)
        kind = eliminate_move(core, micro_op) ? MICRO_OP_RENAME : MICRO_OP_COMPUTE;

    if (kind == MICRO_OP_COMPUTE) {
        wait_for_slot(core, account, 0, 0);
        retire(core, account, compute(core, micro_op, 0), 0);
    } else if (kind == MICRO_OP_STORE) {
        issue_store(core, micro_op, account, address_of(run, micro_op));
    } else if (kind == MICRO_OP_RENAME) {
        wait_for_slot(core, account, 0, 0);
        write_results(core, micro_op, core->ready[micro_op->sources[0]]);
        retire(core, account, core->cycle, 0);
    } else if (kind == MICRO_OP_FENCE) {
        issue_fence(core, micro_op, account);
    } else {
        issue_load(core, micro_op, account, address_of(run, micro_op));
    }
}

/* Nothing more issues until `cycles` after the newest micro-op has retired. */
static void hold_pipeline(Core *core, uint32_t cycles, SlotAccount *account)
{
    if (cycles > 0)
        stall_back_end(core, issued_before(core, 1)->retired + cycles, account, 0);
}

static void lengthen_division(const CoreTable *table, MicroOp *division, uint64_t traits)
{
    uint64_t extra = traits & TRAIT_WIDE_DIVIDEND ? table->wide_dividend : 0;
    if (table->quotient_bits)
        extra += (traits & TRAIT_QUOTIENT_BITS) / table->quotient_bits;
    division->latency = earlier(division->latency + extra, UINT8_MAX);
    if (division->divider)
        division->divider = earlier(division->divider + extra, MAX_DIVIDER);
}

/* The result waits for the register's old value. What only moves data now needs a blend. */
static void merge_upper(const Core *core, MicroOp *micro_op)
{
    uint8_t *free_source = memchr(micro_op->sources, REGISTER_NONE, MAX_SOURCES);
    if (free_source)
        *free_source = micro_op->results[0];
    if (micro_op->kind == MICRO_OP_LOAD || micro_op->kind == MICRO_OP_RENAME ||
        micro_op->kind == MICRO_OP_COPY) {
        micro_op->kind = micro_op->kind == MICRO_OP_LOAD ? MICRO_OP_LOAD_COMPUTE : MICRO_OP_COMPUTE;
        micro_op->ports = core->blend_ports;
        micro_op->latency = 1;
    }
}

static __attribute__((noinline)) void issue_rare(Core *core, const BlockRun *run, MicroOp *original)
{
    MicroOp micro_op = *original;
    unsigned rare = micro_op.rare & core->watched;
    uint64_t traits = rare & RARE_OPERANDS && micro_op.operands < run->access_count
                          ? run->addresses[micro_op.operands]
                          : 0;
    lengthen_division(&core->table, &micro_op, traits);
    if (rare & RARE_KEEPS_UPPER)
        merge_upper(core, &micro_op);
    issue(core, run, &micro_op);
    original->load_wait_count = micro_op.load_wait_count;
    original->last_store_hash = micro_op.last_store_hash;
    if (traits & TRAIT_DENORMAL)
        hold_pipeline(core, core->table.denormal_assist, micro_op.account);
    if (rare & RARE_LOCKED && crosses_line(address_of(run, &micro_op), micro_op.size))
        hold_pipeline(core, core->table.split_lock, micro_op.account);
    if (rare & (RARE_DIRTIES_UPPER | RARE_CLEANS_UPPER))
        core_set_upper(core, rare & RARE_DIRTIES_UPPER);
}

void core_issue(Core *core, const BlockRun *run, uint32_t first, uint32_t end)
{
    const MicroOp *stop = run->block->micro_ops + end;
    for (MicroOp *micro_op = run->block->micro_ops + first; micro_op < stop; micro_op++) {
        if (__builtin_expect(micro_op->rare & core->watched, false))
            issue_rare(core, run, micro_op);
        else
            issue(core, run, micro_op);
    }
}

void core_fetch(Core *core, const BlockRun *run, const FetchGroup *group)
{
    Fetch *fetch = &core->fetch;
    fetch_idle(fetch, issued_before(core, fetch->table.queue)->issued);
    bool is_decoded;
    if (run->forced_fetches)
        is_decoded = fetch_force(fetch, group, run->forced_fetches[group->first_instruction]);
    else if (run->noted_fetches)
        is_decoded =
            fetch_note(fetch, &core->memory, group, &run->noted_fetches[group->first_instruction]);
    else
        is_decoded = fetch_look_up(fetch, &core->memory, group);
    fetch_begin_group(fetch, group, is_decoded);
}

static uint64_t reorder_room(Core *core, uint64_t cycle)
{
    uint32_t in_flight = 0;
    while (in_flight < core->table.reorder_buffer &&
           issued_before(core, in_flight + 1)->retired > cycle)
        in_flight++;
    return core->table.reorder_buffer - in_flight;
}

/* The ticks that the front end has needed for a micro-op since the last mispredict. */
static uint64_t recent_fetch_ticks(Core *core)
{
    uint64_t worked = core->fetch.clock - core->fetch.idle;
    uint64_t pace = (worked - core->paced_ticks) / (core->micro_op_count - core->paced_micro_ops);
    core->paced_ticks = worked;
    core->paced_micro_ops = core->micro_op_count;
    return later(pace, 1);
}

/* The trace does not hold the wrong path. It is taken to be fetched at the pace of the code before
 * it, and to issue until the reorder buffer is full; the slots after that are the back end's. */
void core_mispredict(Core *core, SlotAccount *branch)
{
    uint64_t resolved = core->last_done, width = core->table.issue_width;
    uint64_t room = reorder_room(core, resolved), pace = recent_fetch_ticks(core);
    uint64_t clock = core->fetch.clock;
    uint64_t full =
        later(core->cycle + (core->slot + room) / width, (clock + room * pace) / TICKS_PER_CYCLE);
    uint64_t end = earlier(full, resolved);
    if (end > core->cycle) {
        uint64_t slots = (end - core->cycle) * width - core->slot;
        uint64_t fetched = (later(end * TICKS_PER_CYCLE, clock) - clock) / pace;
        uint64_t issued = earlier(slots, fetched);
        charge(branch, core->pass_slots, SLOT_BAD_SPECULATION, issued);
        charge(branch, core->pass_slots, SLOT_FETCH_BANDWIDTH, slots - issued);
        advance(core, end);
    }
    if (resolved > core->cycle)
        stall_back_end(core, resolved, branch, 0);
}
