/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rewrites a block of VEX IR so that it logs its accesses and its exit with plain stores, or in an
 * untraced stretch only adds one to its exit's counter.
 *
 * The log's cursors move only just before an exit. So a fault in mid-block leaves the log whole:
 * it holds the pass up to the last exit that was passed, or no pass at all. */
#include "tracer/tracer.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"

enum { RAX = 0, RDX = 2, RSP = 4, RSI = 6, RDI = 7 };

typedef struct {
    IRSB *out;
    BlockDraft draft;
    Addr instruction; /* the address of the current one */
    Bool logs, focus;
    IRExpr *mark_slot, *address_slots; /* the cursors as the block found them */
    IRExpr *inside;                    /* 1 or 0, in 32 bits */
    const IRExpr *stack_base;          /* for stack_switch_is_possible */
    IRExpr *switched;                  /* whether the stack is another one; NULL if it cannot be */
    /* These get their values once the block is known: */
    IRConst *marks[BLOCK_MAX_EXITS], *counters[BLOCK_MAX_EXITS], *is_focus;
} BlockRewrite;

static IRExpr *word(HWord value)
{
    return mkIRExpr_HWord(value);
}

static IRExpr *bind(BlockRewrite *rewrite, IRType type, IRExpr *value)
{
    IRTemp temporary = newIRTemp(rewrite->out->tyenv, type);
    addStmtToIRSB(rewrite->out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *load(BlockRewrite *rewrite, const void *variable)
{
    return bind(rewrite, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, word((HWord)variable)));
}

static void store(BlockRewrite *rewrite, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(rewrite->out, IRStmt_Store(Iend_LE, address, value));
}

static IRExpr *plus(BlockRewrite *rewrite, IRExpr *base, HWord offset)
{
    return bind(rewrite, Ity_I64, IRExpr_Binop(Iop_Add64, base, word(offset)));
}

static IRDirty *call(BlockRewrite *rewrite, const HChar *name, void *helper, IRExpr **arguments)
{
    IRDirty *dirty = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(helper), arguments);
    addStmtToIRSB(rewrite->out, IRStmt_Dirty(dirty));
    return dirty;
}
#define CALL(rewrite, helper, arguments) call(rewrite, #helper, (void *)(helper), arguments)

static IRExpr *register_value(BlockRewrite *rewrite, Int number)
{
    if (number == NO_REGISTER)
        return word(0);
    Int offset = offsetof(VexGuestAMD64State, guest_RAX) + number * sizeof(ULong);
    return bind(rewrite, Ity_I64, IRExpr_Get(offset, Ity_I64));
}

static void open_log(BlockRewrite *rewrite)
{
    TraceLog *log = trace_log_get();
    IRExpr *end = word((HWord)(log->marks + LOG_RUNS));
    IRExpr *full =
        bind(rewrite, Ity_I1, IRExpr_Binop(Iop_CmpEQ64, load(rewrite, &log->next_mark), end));
    IRDirty *drain = CALL(rewrite, sampler_drain, mkIRExprVec_1(word(rewrite->instruction)));
    drain->guard = full;
    drain->mFx = Ifx_Modify;
    drain->mAddr = word((HWord)log);
    drain->mSize = offsetof(TraceLog, marks);
    rewrite->mark_slot = load(rewrite, &log->next_mark);
    rewrite->address_slots = load(rewrite, &log->next_address);
}

/* A frame stays inside the measured function from its first block there, through any tail call. */
static IRExpr *enter_focus(BlockRewrite *rewrite)
{
    IRExpr *field =
        plus(rewrite, load(rewrite, shadow_stack_top()), offsetof(MessageFrame, inside));
    IRExpr *before = bind(rewrite, Ity_I32, IRExpr_Load(Iend_LE, Ity_I32, field));
    IRExpr *inside =
        bind(rewrite, Ity_I32, IRExpr_Binop(Iop_Or32, before, IRExpr_Const(rewrite->is_focus)));
    store(rewrite, field, inside);
    return inside;
}

static void open_pass(BlockRewrite *rewrite)
{
    if (rewrite->logs)
        open_log(rewrite);
    Allocator allocator = block_catalog_place(&rewrite->draft.head);
    if (allocator < ALLOCATOR_COUNT)
        CALL(rewrite, allocations_enter,
             mkIRExprVec_5(word(allocator), register_value(rewrite, RSP),
                           register_value(rewrite, RDI), register_value(rewrite, RSI),
                           register_value(rewrite, RDX)));
    rewrite->inside = rewrite->focus ? enter_focus(rewrite) : IRExpr_Const(IRConst_U32(0));
}

static void note_instruction(BlockRewrite *rewrite, Addr address, UInt length)
{
    MessageBlock *head = &rewrite->draft.head;
    tl_assert(head->instruction_count < BLOCK_MAX_INSTRUCTIONS);
    rewrite->instruction = address;
    if (head->instruction_count == 0) {
        head->address = address;
        open_pass(rewrite);
    }
    rewrite->draft.lengths[head->instruction_count++] = length;
}

/* `guard` is NULL for an access that always happens. */
static void log_access(BlockRewrite *rewrite, IRExpr *address, Int size, Bool is_store,
                       IRExpr *guard)
{
    MessageBlock *head = &rewrite->draft.head;
    if (!rewrite->logs)
        return;
    tl_assert(head->access_count < BLOCK_MAX_ACCESSES);
    if (guard)
        address = bind(rewrite, Ity_I64, IRExpr_ITE(guard, address, word(0)));
    store(rewrite, plus(rewrite, rewrite->address_slots, head->access_count * sizeof(ULong)),
          address);
    rewrite->draft.accesses[head->access_count++] =
        (MessageAccess){head->instruction_count - 1, size, is_store};
}

static void count_exit(BlockRewrite *rewrite, IRConst *counters, Word change)
{
    IRExpr *inside = bind(rewrite, Ity_I64, IRExpr_Unop(Iop_32Uto64, rewrite->inside));
    IRExpr *offset =
        bind(rewrite, Ity_I64, IRExpr_Binop(Iop_Shl64, inside, IRExpr_Const(IRConst_U8(3))));
    IRExpr *counter =
        bind(rewrite, Ity_I64, IRExpr_Binop(Iop_Add64, IRExpr_Const(counters), offset));
    IRExpr *passes = bind(rewrite, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, counter));
    store(rewrite, counter, plus(rewrite, passes, change));
}

/* `target` is NULL if it is computed. Both ways out of a branch share one exit, since the block
 * that runs next tells them apart. */
static void log_exit(BlockRewrite *rewrite, const IRConst *target)
{
    BlockDraft *draft = &rewrite->draft;
    MessageExit exit = {draft->head.instruction_count, draft->head.access_count,
                        target && target->Ico.U64 == rewrite->instruction};
    UInt count = draft->head.exit_count;
    MessageExit last = count > 0 ? draft->exits[count - 1] : (MessageExit){0};
    if (VG_(memcmp)(&exit, &last, sizeof exit) == 0)
        return;
    tl_assert(count < BLOCK_MAX_EXITS);
    draft->exits[draft->head.exit_count++] = exit;
    rewrite->marks[count] = IRConst_U32(0);
    rewrite->counters[count] = IRConst_U64(0);
    if (!rewrite->logs) {
        if (count > 0)
            count_exit(rewrite, rewrite->counters[count - 1], -1);
        count_exit(rewrite, rewrite->counters[count], 1);
        return;
    }
    store(rewrite, rewrite->mark_slot,
          bind(rewrite, Ity_I32,
               IRExpr_Binop(Iop_Or32, IRExpr_Const(rewrite->marks[count]), rewrite->inside)));
    TraceLog *log = trace_log_get();
    if (count == 0)
        store(rewrite, word((HWord)&log->next_mark),
              plus(rewrite, rewrite->mark_slot, sizeof(UInt)));
    if (exit.accesses != last.accesses)
        store(rewrite, word((HWord)&log->next_address),
              plus(rewrite, rewrite->address_slots, exit.accesses * sizeof(ULong)));
}

static Int size_of(const BlockRewrite *rewrite, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(rewrite->out->tyenv, value));
}

/* VEX gives a locked update as a load and then a swap, and `cmpxchg` as the swap alone. */
static void log_swap(BlockRewrite *rewrite, const IRCAS *swap)
{
    const BlockDraft *draft = &rewrite->draft;
    UInt count = draft->head.access_count;
    Int size = size_of(rewrite, swap->dataLo) * (swap->dataHi ? 2 : 1);
    if (count == 0 || draft->accesses[count - 1].instruction + 1U != draft->head.instruction_count)
        log_access(rewrite, swap->addr, size, False, NULL);
    log_access(rewrite, swap->addr, size, True, NULL);
}

static void log_helper(BlockRewrite *rewrite, const IRDirty *helper)
{
    if (helper->mFx == Ifx_Read || helper->mFx == Ifx_Modify)
        log_access(rewrite, helper->mAddr, helper->mSize, False, helper->guard);
    if (helper->mFx == Ifx_Write || helper->mFx == Ifx_Modify)
        log_access(rewrite, helper->mAddr, helper->mSize, True, helper->guard);
}

static void log_guarded_load(BlockRewrite *rewrite, const IRLoadG *guarded)
{
    IRType widened, loaded;
    typeOfIRLoadGOp(guarded->cvt, &widened, &loaded);
    log_access(rewrite, guarded->addr, sizeofIRType(loaded), False, guarded->guard);
}

/* A prefetch is logged as a load, which the timing model knows not to wait for. */
static void log_prefetch(BlockRewrite *rewrite, UInt length)
{
    TracedOperand operand;
    if (!prefetch_decode(rewrite->instruction, length, &operand))
        return;
    IRExpr *base = plus(rewrite, register_value(rewrite, operand.base), operand.displacement);
    IRExpr *index = register_value(rewrite, operand.index);
    IRExpr *shift = IRExpr_Const(IRConst_U8(operand.shift));
    IRExpr *scaled = bind(rewrite, Ity_I64, IRExpr_Binop(Iop_Shl64, index, shift));
    log_access(rewrite, bind(rewrite, Ity_I64, IRExpr_Binop(Iop_Add64, base, scaled)), 1, False,
               NULL);
}

static void log_statement(BlockRewrite *rewrite, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Load)
            log_access(rewrite, value->Iex.Load.addr, size_of(rewrite, value), False, NULL);
        break;
    }
    case Ist_Store:
        log_access(rewrite, statement->Ist.Store.addr, size_of(rewrite, statement->Ist.Store.data),
                   True, NULL);
        break;
    case Ist_LoadG:
        log_guarded_load(rewrite, statement->Ist.LoadG.details);
        break;
    case Ist_StoreG: {
        const IRStoreG *guarded = statement->Ist.StoreG.details;
        log_access(rewrite, guarded->addr, size_of(rewrite, guarded->data), True, guarded->guard);
        break;
    }
    case Ist_CAS:
        log_swap(rewrite, statement->Ist.CAS.details);
        break;
    case Ist_Dirty:
        log_helper(rewrite, statement->Ist.Dirty.details);
        break;
    case Ist_Exit:
        /* The other kinds lead to a signal or a warning, and are treated as faults are. */
        if (statement->Ist.Exit.jk == Ijk_Boring)
            log_exit(rewrite, statement->Ist.Exit.dst);
        break;
    default:
        break;
    }
}

/* This follows the statement, whose result it may need. */
static void log_operands(BlockRewrite *rewrite, const IRStmt *statement)
{
    IRExpr *operands = rewrite->logs && rewrite->draft.head.instruction_count > 0
                           ? operands_describe(rewrite->out, statement, float_modes_has_denormals())
                           : NULL;
    if (operands)
        log_access(rewrite, operands, 0, False, NULL);
}

static void log_values(BlockRewrite *rewrite, IRExpr *first, IRExpr *second, IRExpr *third)
{
    IRExpr *wanted =
        bind(rewrite, Ity_I1, IRExpr_Binop(Iop_CmpNE64, load(rewrite, values_wanted()), word(0)));
    IRExpr *instruction = word(rewrite->draft.head.instruction_count - 1);
    CALL(rewrite, values_note, mkIRExprVec_5(rewrite->mark_slot, instruction, first, second, third))
        ->guard = wanted;
}

static void log_value(BlockRewrite *rewrite, const IRStmt *statement)
{
    IROp to_word;
    IRExpr *value = rewrite->logs ? values_find(statement, rewrite->instruction, &to_word) : NULL;
    if (!value)
        return;
    if (to_word == Iop_V128to32) {
        value = bind(rewrite, Ity_I32, IRExpr_Unop(to_word, value));
        to_word = Iop_32Uto64;
    }
    if (to_word != Iop_INVALID)
        value = bind(rewrite, Ity_I64, IRExpr_Unop(to_word, value));
    log_values(rewrite, value, word(0), word(0));
}

static void report_undecodable(Addr address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    channel_send(MESSAGE_UNDECODABLE, (const void *)address, UNDECODABLE_BYTES);
}

static void follow_calls(BlockRewrite *rewrite, const IRSB *block, UWord mark)
{
    IRExpr *stack = register_value(rewrite, RSP);
    if (block->jumpkind == Ijk_Call && rewrite->logs)
        log_values(rewrite, register_value(rewrite, RDI), register_value(rewrite, RSI),
                   register_value(rewrite, RDX));
    if (block->jumpkind == Ijk_Call && block->next->tag != Iex_Const)
        CALL(rewrite, call_targets_count, mkIRExprVec_2(word(mark), block->next));
    if (block->jumpkind == Ijk_Call)
        CALL(rewrite, shadow_stack_call, mkIRExprVec_3(stack, block->next, word(mark)));
    else if (block->jumpkind == Ijk_Ret)
        CALL(rewrite, shadow_stack_return,
             mkIRExprVec_2(plus(rewrite, stack, -sizeof(Addr)), register_value(rewrite, RAX)));
}

/* The program may have loaded MXCSR, which VEX hands to a helper of its own. */
static void follow_float_mode(BlockRewrite *rewrite, const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    if (value && value->tag == Iex_CCall &&
        VG_(strcmp)(value->Iex.CCall.cee->name, "amd64g_check_ldmxcsr") == 0)
        CALL(rewrite, float_modes_set, mkIRExprVec_1(value->Iex.CCall.args[0]));
}

static void follow_stack(BlockRewrite *rewrite, const IRSB *block, Int index)
{
    if (!stack_switch_is_possible(block, index, &rewrite->stack_base))
        return;
    Bool jumps = block->jumpkind == Ijk_Boring && block->next->tag != Iex_Const;
    IRDirty *move = CALL(rewrite, shadow_stack_move,
                         mkIRExprVec_3(register_value(rewrite, RSP),
                                       block->stmts[index]->Ist.Put.data, word(jumps)));
    move->tmp = newIRTemp(rewrite->out->tyenv, Ity_I64);
    IRExpr *switched = IRExpr_RdTmp(move->tmp);
    rewrite->switched =
        rewrite->switched
            ? bind(rewrite, Ity_I64, IRExpr_Binop(Iop_Or64, rewrite->switched, switched))
            : switched;
}

static void change_stack(Addr next)
{
    sampler_drain(next);
    sampler_change_stack();
}

/* This empties the log, so it must come after the last of the block's logging. */
static void send_switched_stack(BlockRewrite *rewrite, IRExpr *next)
{
    if (!rewrite->switched)
        return;
    IRExpr *guard = bind(rewrite, Ity_I1, IRExpr_Binop(Iop_CmpNE64, rewrite->switched, word(0)));
    CALL(rewrite, change_stack, mkIRExprVec_1(next))->guard = guard;
    rewrite->switched = NULL;
}

static void take_jump(UWord mark, Addr target, Addr stack)
{
    if (shadow_stack_unwind(stack))
        change_stack(target);
    else
        call_targets_count(mark, target);
}

/* A computed jump can leave its function only if that has nothing on the stack. This may empty the
 * log too. */
static void follow_jump(BlockRewrite *rewrite, const IRSB *block, UWord mark)
{
    if (block->jumpkind != Ijk_Boring || block->next->tag == Iex_Const)
        return;
    IRExpr *stack = register_value(rewrite, RSP);
    IRExpr *field =
        plus(rewrite, load(rewrite, shadow_stack_top()), offsetof(MessageFrame, stack_slot));
    IRExpr *slot = bind(rewrite, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, field));
    IRExpr *leaves = bind(rewrite, Ity_I1, IRExpr_Binop(Iop_CmpLE64U, slot, stack));
    CALL(rewrite, take_jump, mkIRExprVec_3(word(mark), block->next, stack))->guard = leaves;
}

/* Whether statement `index` is the conditional branch that ends the block. */
static Bool is_last_branch(const IRSB *block, Int index)
{
    const IRStmt *statement = block->stmts[index];
    return statement->tag == Ist_Exit && statement->Ist.Exit.jk == Ijk_Boring &&
           index + 1 == block->stmts_used;
}

static void close_pass(BlockRewrite *rewrite, const IRSB *block, const IRConst *target)
{
    MessageBlock *head = &rewrite->draft.head;
    log_exit(rewrite, target);
    head->ending = block->jumpkind == Ijk_Call  ? ENDING_CALL
                   : block->jumpkind == Ijk_Ret ? ENDING_RETURN
                                                : ENDING_OTHER;
    BlockIdentity identity = block_catalog_add(&rewrite->draft, rewrite->focus);
    for (UInt i = 0; i < head->exit_count; i++) {
        rewrite->marks[i]->Ico.U32 = 2 * (identity.first_exit + i);
        rewrite->counters[i]->Ico.U64 = (HWord)trace_log_counters(identity.first_exit + i);
    }
    rewrite->is_focus->Ico.U32 = (identity.roles & FOCUS_WHOLE) != 0;
    UWord last_exit = identity.first_exit + head->exit_count - 1;
    if (block->jumpkind == Ijk_Sys_syscall)
        store(rewrite, word((HWord)system_calls_mark()),
              bind(rewrite, Ity_I32,
                   IRExpr_Binop(Iop_Or32, IRExpr_Const(IRConst_U32(2 * last_exit)),
                                rewrite->inside)));
    UWord mark = 2 * last_exit + ((identity.roles & FOCUS_AT_END) != 0);
    follow_calls(rewrite, block, mark);
    send_switched_stack(rewrite, block->next);
    follow_jump(rewrite, block, mark);
}

IRSB *instrument_block(const IRSB *block, Bool logs, Bool focus)
{
    BlockRewrite rewrite;
    rewrite.out = deepCopyIRSBExceptStmts(block);
    rewrite.draft.head = (MessageBlock){0};
    rewrite.logs = logs;
    rewrite.focus = focus;
    rewrite.stack_base = rewrite.switched = NULL;
    rewrite.is_focus = IRConst_U32(0);
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        /* An instruction that cannot be decoded has no length. */
        if (statement->tag == Ist_IMark && statement->Ist.IMark.len > 0) {
            note_instruction(&rewrite, statement->Ist.IMark.addr, statement->Ist.IMark.len);
            log_prefetch(&rewrite, statement->Ist.IMark.len);
        } else if (rewrite.draft.head.instruction_count > 0) {
            log_statement(&rewrite, statement);
            log_value(&rewrite, statement);
            follow_float_mode(&rewrite, statement);
            follow_stack(&rewrite, block, i);
            if (is_last_branch(block, i))
                send_switched_stack(&rewrite, word(0));
        }
        addStmtToIRSB(rewrite.out, statement);
        log_operands(&rewrite, statement);
    }
    const IRConst *target = block->next->tag == Iex_Const ? block->next->Iex.Const.con : NULL;
    if (rewrite.draft.head.instruction_count > 0)
        close_pass(&rewrite, block, target);
    if (block->jumpkind == Ijk_NoDecode && target)
        CALL(&rewrite, report_undecodable, mkIRExprVec_1(word(target->Ico.U64)));
    return rewrite.out;
}
