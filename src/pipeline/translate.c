/* Turns an instruction into micro-ops: a load, the operation's own micro-ops and a store, as far as
 * it has them, fused as the CPU fuses them.
 *
 * The operands decide which loads and stores there are. The tracer's accesses only provide their
 * addresses, since it may split an access, repeat it, leave it out or add one of its own. */
#include "pipeline/instruction.h"

#include <string.h>

typedef struct {
    const Instruction *instruction;
    const BlockAccess *accesses;
    const Cpu *cpu;
    Decoder *decoder;
} Translation;

PortChoices port_choices(PortMask mask)
{
    assert(__builtin_popcount(mask) <= MAX_PORT_CHOICES && mask >> MAX_PORTS == 0);
    PortChoices choices = {.mask = mask};
    for (int i = 0; i < MAX_PORT_CHOICES; i++, mask &= mask - 1)
        choices.port[i] = mask ? __builtin_ctz(mask) : NO_PORT;
    return choices;
}

/* The result is valid until the next call. */
static MicroOp *emit(const Translation *translation, MicroOpKind kind)
{
    MicroOpList *list = &translation->decoder->micro_ops;
    MicroOp micro_op = {
        .kind = kind,
        .moves_stack = translation->instruction->moves_stack,
        .access = NO_ACCESS,
        .instruction = translation->instruction->index,
    };
    memset(micro_op.results, REGISTER_SINK, MAX_RESULTS);
    LIST_PUSH(&translation->decoder->scratch, list, micro_op);
    return &list->items[list->count - 1];
}

static void take_sources(MicroOp *micro_op, const Instruction *instruction)
{
    memcpy(micro_op->sources, instruction->sources, instruction->source_count);
}

static void take_results(MicroOp *micro_op, const Instruction *instruction)
{
    memcpy(micro_op->results, instruction->results, instruction->result_count);
    if (micro_op->results[0] < REGISTER_VECTOR || micro_op->results[0] >= REGISTER_X87)
        return;
    if (instruction->decoded.zydis.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        micro_op->rare |= RARE_KEEPS_UPPER;
    else if (instruction->decoded.operands[0].size > 128)
        micro_op->rare |= RARE_DIRTIES_UPPER;
}

void add_register_name(uint8_t *names, size_t count, uint8_t free, uint8_t name)
{
    uint8_t *place = memchr(names, free, count);
    *(place ? place : &names[count - 1]) = name;
}

static uint16_t find_access(const Translation *translation, uint32_t from, bool is_store)
{
    for (uint32_t i = from; i < translation->instruction->end_access; i++)
        if (translation->accesses[i].is_store == is_store && translation->accesses[i].size > 0)
            return i;
    return NO_ACCESS;
}

static void find_operands(MicroOp *micro_op, const Translation *translation)
{
    for (uint32_t i = translation->instruction->end_access;
         i-- > translation->instruction->first_access;)
        if (translation->accesses[i].size == 0) {
            micro_op->operands = i;
            micro_op->rare |= RARE_OPERANDS;
        }
}

static void set_address(MicroOp *micro_op, const Translation *translation, bool is_store)
{
    const Instruction *instruction = translation->instruction;
    const CoreTable *core = &translation->cpu->core;
    const MemoryOperand *operand = is_store ? &instruction->store : &instruction->load;
    bool in_chunks = instruction->repeat == REPEAT_IN_CHUNKS;
    micro_op->base = operand->base;
    micro_op->index = operand->index;
    micro_op->size = in_chunks ? core->string_bytes : later(1, earlier(operand->size, LINE_SIZE));
    micro_op->access = find_access(translation, instruction->first_access, is_store);
    micro_op->pc_hash = (uint8_t)(instruction->decoded.address ^ instruction->decoded.address >> 8);
    micro_op->is_vector = instruction->is_vector;
    if (instruction->is_vector)
        micro_op->load_delay = core->vector_load_delay;
    else if (operand->is_scaled)
        micro_op->load_delay = core->scaled_load_delay;
    else if (operand->index)
        micro_op->load_delay = core->indexed_load_delay;
    else
        micro_op->base_delay = core->computed_base_delay;
}

static MicroOp *emit_load(const Translation *translation, MicroOpKind kind)
{
    MicroOp *load = emit(translation, kind);
    set_address(load, translation, false);
    return load;
}

static MicroOp *emit_store(const Translation *translation)
{
    const CoreTable *core = &translation->cpu->core;
    MicroOp *store = emit(translation, MICRO_OP_STORE);
    set_address(store, translation, true);
    store->ports =
        port_choices(store->index ? core->indexed_store_address_ports : core->store_address_ports);
    return store;
}

static void set_timing(MicroOp *micro_op, const OpTiming *timing, bool is_wide)
{
    micro_op->ports = port_choices(timing->ports);
    micro_op->latency = timing->latency;
    micro_op->divider = timing->divider << is_wide;
}

/* The micro-ops of an operation beyond its first. */
static void emit_others(const Translation *translation, const OpTiming *timing)
{
    for (int i = 1; i < timing->micro_ops; i++) {
        MicroOp *other =
            emit(translation, timing->other_ports ? MICRO_OP_COMPUTE : MICRO_OP_RENAME);
        other->ports = port_choices(timing->other_ports);
        other->latency = 1;
    }
}

/* A whole operation that has no registers to read or write. */
static void emit_plain(const Translation *translation, Operation operation, MicroOpKind kind)
{
    const OpTiming *timing = &translation->cpu->timings[operation];
    set_timing(emit(translation, kind), timing, false);
    emit_others(translation, timing);
}

static void sync_stack(const Translation *translation)
{
    Decoder *decoder = translation->decoder;
    if (translation->instruction->names_stack_pointer && !decoder->stack_synced) {
        MicroOp *sync = emit(translation, MICRO_OP_STACK_SYNC);
        set_timing(sync, &translation->cpu->timings[OPERATION_ALU], false);
        sync->sources[0] = sync->results[0] = REGISTER_STACK_POINTER;
        sync->moves_stack = false;
        decoder->stack_synced = true;
    }
    if (translation->instruction->moves_stack)
        decoder->stack_synced = false;
}

static bool is_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
}

/* A register combined with itself so that the result is zero, whatever it held. */
static bool is_zero_idiom(const Instruction *instruction)
{
    static const ZydisMnemonic mnemonics[] = {
        ZYDIS_MNEMONIC_XOR,   ZYDIS_MNEMONIC_SUB,    ZYDIS_MNEMONIC_PXOR,  ZYDIS_MNEMONIC_VPXOR,
        ZYDIS_MNEMONIC_XORPS, ZYDIS_MNEMONIC_VXORPS, ZYDIS_MNEMONIC_XORPD, ZYDIS_MNEMONIC_VXORPD,
    };
    int count = instruction->decoded.zydis.operand_count_visible;
    if (count < 2)
        return false;
    const ZydisDecodedOperand *pair = &instruction->decoded.operands[count - 2];
    if (!is_register(&pair[0]) || !is_register(&pair[1]) || instruction->merges ||
        pair[0].reg.value != pair[1].reg.value)
        return false;
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++)
        if (instruction->decoded.zydis.mnemonic == mnemonics[i])
            return true;
    return false;
}

static bool is_eliminated_move(const Instruction *instruction, const CoreTable *core)
{
    const ZydisDecodedOperand *operands = instruction->decoded.operands;
    ZydisMnemonic mnemonic = instruction->decoded.zydis.mnemonic;
    bool copies =
        mnemonic == ZYDIS_MNEMONIC_MOV || instruction->operation == OPERATION_VECTOR_MOVE ||
        (mnemonic == ZYDIS_MNEMONIC_MOVZX && operands[1].size == 8 && core->eliminates_extensions);
    return core->eliminates_moves && copies && is_register(&operands[0]) &&
           is_register(&operands[1]) && !instruction->merges && instruction->source_count == 1 &&
           instruction->result_count == 1 && instruction->sources[0] != instruction->results[0];
}

/* Whether its memory forms need nothing but the load or the store. */
static bool only_moves(const Instruction *instruction)
{
    switch (instruction->operation) {
    case OPERATION_MOVE:
    case OPERATION_VECTOR_MOVE:
    case OPERATION_SCALAR_MOVE:
    case OPERATION_BROADCAST:
    case OPERATION_X87_MOVE:
        return !instruction->merges;
    case OPERATION_VECTOR_TRANSFER:
    case OPERATION_SHUFFLE:
    case OPERATION_LANE_SHUFFLE:
        return instruction->store.present ||
               (instruction->operation == OPERATION_VECTOR_TRANSFER && !instruction->source_count);
    default:
        return instruction->repeat == REPEAT_IN_CHUNKS;
    }
}

static void translate_move(const Translation *translation)
{
    const Instruction *instruction = translation->instruction;
    if (instruction->load.present) {
        MicroOp *load = emit_load(translation, MICRO_OP_LOAD);
        if (instruction->store.present)
            load->results[0] = REGISTER_LOADED;
        else
            take_results(load, instruction);
    }
    if (instruction->store.present) {
        MicroOp *store = emit_store(translation);
        if (instruction->load.present)
            store->sources[0] = REGISTER_LOADED;
        else
            take_sources(store, instruction);
    }
}

static bool load_stays_fused(const Translation *translation)
{
    const Instruction *instruction = translation->instruction;
    if (instruction->operation == OPERATION_GATHER ||
        (instruction->is_rip_relative && instruction->has_immediate))
        return false;
    bool is_avx = instruction->decoded.zydis.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    return !(instruction->load.index && translation->cpu->core.splits_indexed_avx &&
             (is_avx || instruction->store.present));
}

/* A gather loads each element by itself. */
static void emit_separate_loads(const Translation *translation)
{
    MicroOp *load = emit_load(translation, MICRO_OP_LOAD);
    load->results[0] = REGISTER_LOADED;
    while (translation->instruction->operation == OPERATION_GATHER && load->access != NO_ACCESS) {
        uint16_t access = find_access(translation, load->access + 1, false);
        if (access == NO_ACCESS)
            break;
        load = emit_load(translation, MICRO_OP_LOAD);
        load->access = access;
        load->results[0] = REGISTER_LOADED;
    }
}

static void translate_computation(const Translation *translation)
{
    const Instruction *instruction = translation->instruction;
    const OpTiming *timing = &translation->cpu->timings[instruction->operation];
    bool is_call = instruction->branch != BRANCH_NONE && instruction->store.present;
    if (is_call)
        emit_store(translation);

    bool fused = instruction->load.present && load_stays_fused(translation);
    bool separate = instruction->load.present && !fused;
    if (separate)
        emit_separate_loads(translation);
    MicroOp *first =
        fused ? emit_load(translation, MICRO_OP_LOAD_COMPUTE) : emit(translation, MICRO_OP_COMPUTE);
    set_timing(first, timing,
               instruction->is_wide_vector && translation->cpu->core.splits_wide_divides);
    take_sources(first, instruction);
    take_results(first, instruction);
    find_operands(first, translation);
    if (instruction->decoded.zydis.mnemonic == ZYDIS_MNEMONIC_POPCNT &&
        translation->cpu->core.counts_wait)
        add_register_name(first->sources, MAX_SOURCES, REGISTER_NONE, first->results[0]);
    if (separate)
        add_register_name(first->sources, MAX_SOURCES, REGISTER_NONE, REGISTER_LOADED);
    bool stores = instruction->store.present && !is_call;
    if (stores)
        add_register_name(first->results, MAX_RESULTS, REGISTER_SINK, REGISTER_RESULT);

    emit_others(translation, timing);
    if (stores)
        emit_store(translation)->sources[0] = REGISTER_RESULT;
}

/* `leave` is a move to the stack pointer and a pop. */
static void translate_leave(const Translation *translation)
{
    MicroOp *move = emit(translation, MICRO_OP_COMPUTE);
    set_timing(move, &translation->cpu->timings[OPERATION_ALU], false);
    move->sources[0] = translation->instruction->load.base;
    move->results[0] = REGISTER_STACK_POINTER;
    emit_load(translation, MICRO_OP_LOAD)->results[0] = translation->instruction->load.base;
}

static bool is_locked(const Instruction *instruction)
{
    return instruction->decoded.zydis.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
           (instruction->decoded.zydis.mnemonic == ZYDIS_MNEMONIC_XCHG &&
            instruction->store.present);
}

static void translate_body(const Translation *translation)
{
    const Instruction *instruction = translation->instruction;
    Operation operation = instruction->operation;
    bool uses_memory = instruction->load.present || instruction->store.present;
    if (operation == OPERATION_PREFETCH) {
        emit_load(translation, MICRO_OP_PREFETCH)->size = 1;
    } else if (!translation->cpu->timings[operation].ports) {
        emit_plain(translation, operation, MICRO_OP_RENAME);
    } else if (operation == OPERATION_FENCE || operation == OPERATION_PAUSE ||
               operation == OPERATION_SYSTEM) {
        emit_plain(translation, operation, MICRO_OP_FENCE);
    } else if (is_zero_idiom(instruction)) {
        take_results(emit(translation, MICRO_OP_RENAME), instruction);
    } else if (is_eliminated_move(instruction, &translation->cpu->core)) {
        bool always = !(instruction->is_vector ? translation->cpu->core.shared_vectors
                                               : translation->cpu->core.shared_registers);
        MicroOp *move = emit(translation, always ? MICRO_OP_RENAME : MICRO_OP_COPY);
        set_timing(move, &translation->cpu->timings[operation], false);
        take_sources(move, instruction);
        take_results(move, instruction);
    } else if (instruction->decoded.zydis.mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        translate_leave(translation);
    } else if (uses_memory && only_moves(instruction)) {
        translate_move(translation);
    } else {
        translate_computation(translation);
    }
}

void instruction_translate(const Instruction *instruction, Decoder *decoder,
                           const BlockAccess *accesses)
{
    Translation translation = {instruction, accesses, decoder->cpu, decoder};
    if (instruction->decoded.zydis.mnemonic != ZYDIS_MNEMONIC_LEAVE)
        sync_stack(&translation);
    if (is_locked(instruction))
        emit_plain(&translation, OPERATION_FENCE, MICRO_OP_FENCE);
    if (instruction->repeat)
        emit_plain(&translation, OPERATION_STRING_START, MICRO_OP_COMPUTE);
    translate_body(&translation);
    MicroOp *last = &decoder->micro_ops.items[decoder->micro_ops.count - 1];
    if (is_locked(instruction) && last->kind == MICRO_OP_STORE)
        last->rare |= RARE_LOCKED;
    if (instruction->operation == OPERATION_ZERO_UPPER)
        last->rare |= RARE_CLEANS_UPPER;
}

/* `test` and `and` fuse with any condition. The others cannot with one on the sign, parity or
 * overflow flag alone, and `inc` and `dec` cannot with one on the carry. */
static bool conditions_fuse(ZydisMnemonic first, ZydisAccessedFlagsMask tested)
{
    bool is_odd =
        tested == ZYDIS_CPUFLAG_SF || tested == ZYDIS_CPUFLAG_PF || tested == ZYDIS_CPUFLAG_OF;
    switch (first) {
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
        return true;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        return !is_odd;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return !is_odd && !(tested & ZYDIS_CPUFLAG_CF);
    default:
        return false;
    }
}

bool instruction_fuse(const Instruction *first, const Instruction *branch, Decoder *decoder)
{
    const Cpu *cpu = decoder->cpu;
    const ZydisAccessedFlags *flags = branch->decoded.zydis.cpu_flags;
    if (!cpu->core.fuses_branches || branch->branch != BRANCH_CONDITIONAL || !flags ||
        !flags->tested || !conditions_fuse(first->decoded.zydis.mnemonic, flags->tested))
        return false;
    if (first->store.present || first->is_rip_relative || is_zero_idiom(first) ||
        (first->load.present && first->has_immediate) || branch->decoded.address % LINE_SIZE == 0)
        return false;
    MicroOp *last = &decoder->micro_ops.items[decoder->micro_ops.count - 1];
    set_timing(last, &cpu->timings[OPERATION_BRANCH], false);
    return true;
}
