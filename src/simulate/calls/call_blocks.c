/* A direct call's count is that of its block. The tracer counts the computed ones, and a call of a
 * stub counts for the function that the stub is bound to. */
#include "simulate/calls/call_blocks.h"

#include "base/text.h"

#include <Zydis/Zydis.h>

static void add_segments(CallBlocks *blocks, CallBlock *block, InstructionProfile *const *sites,
                         size_t count)
{
    size_t most = 1;
    for (size_t i = 1; i < count; i++)
        most += sites[i]->inline_stack != sites[i - 1]->inline_stack;
    block->segments = ARENA_NEW(blocks->arena, BlockSegment, most);
    for (size_t i = 0; i < count; i++) {
        const InlineStack *stack = sites[i]->inline_stack;
        if (i + 1 == count || stack != sites[i + 1]->inline_stack)
            block->segments[block->segment_count++] =
                (BlockSegment){stack, (uint32_t)i + 1, profile_is_in_focus(blocks->profile, stack)};
    }
}

static bool is_named(const CallBlocks *blocks, const CallBlock *block)
{
    return blocks->profile->functions.items[block->holder].is_named;
}

/* `end` is the address after it. */
static void decode_ending(const CallBlocks *blocks, CallBlock *block, uint64_t end, size_t count)
{
    enum { LONGEST_STUB = 2, MODRM_RIP = 5 };
    ZydisDecoder decoder;
    ZydisDecodedInstruction last;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, block->last->code,
                                                    block->last->length, &last)) ||
        (last.mnemonic != ZYDIS_MNEMONIC_CALL && last.mnemonic != ZYDIS_MNEMONIC_JMP))
        return;
    if (last.raw.imm[0].is_relative)
        block->target = end + (uint64_t)last.raw.imm[0].value.s;
    else
        block->is_stub = last.mnemonic == ZYDIS_MNEMONIC_JMP && count <= LONGEST_STUB &&
                         last.raw.modrm.mod == 0 && last.raw.modrm.rm == MODRM_RIP &&
                         !is_named(blocks, block);
}

/* Under lazy binding a stub first leads to more of the linker's code, which calls the loader. */
static void bind(CallBlocks *blocks, CallBlock *stub, uint64_t address)
{
    const CallBlock *target = call_blocks_at(blocks, address);
    blocks->unbound = stub;
    blocks->unbound_target = address;
    if (target && (target->last->object != stub->last->object || is_named(blocks, target)))
        stub->bound = target;
}

CallBlock *call_blocks_add(CallBlocks *blocks, const BlockShape *shape,
                           InstructionProfile *const *sites, BlockEnding ending)
{
    size_t count = shape->instruction_count;
    CallBlock *block = ARENA_NEW(blocks->arena, CallBlock, 1);
    *block = (CallBlock){sites[count - 1], inline_stack_outermost(sites[count - 1]->inline_stack),
                         ending};
    uint64_t end = shape->address;
    for (size_t i = 0; i < count; i++)
        end += shape->lengths[i];
    add_segments(blocks, block, sites, count);
    decode_ending(blocks, block, end, count);
    block->earlier = call_blocks_at(blocks, shape->address);
    *map_slot(blocks->arena, &blocks->by_start, &shape->address, sizeof end, 0) = blocks->all.count;
    if (ending == ENDING_CALL)
        *map_slot(blocks->arena, &blocks->by_return, &end, sizeof end, 0) = blocks->all.count;
    LIST_PUSH(blocks->arena, &blocks->all, block);
    if (blocks->unbound && blocks->unbound_target == shape->address)
        bind(blocks, blocks->unbound, shape->address);
    blocks->unbound = NULL;
    return block;
}

CallBlock *call_blocks_at(const CallBlocks *blocks, uint64_t address)
{
    size_t index;
    return map_find(&blocks->by_start, &address, sizeof address, &index) ? blocks->all.items[index]
                                                                         : NULL;
}

const CallBlock *call_blocks_returning_to(const CallBlocks *blocks, uint64_t address)
{
    size_t index;
    return map_find(&blocks->by_return, &address, sizeof address, &index) ? blocks->all.items[index]
                                                                          : NULL;
}

/* The loader ends its work for a stub by jumping to the function. */
void call_blocks_bind(CallBlocks *blocks, CallBlock *from, const MessageTarget *sent)
{
    CallBlock *entry = call_blocks_at(blocks, sent->entry);
    if (from->is_stub)
        bind(blocks, from, sent->target);
    else if (from->ending != ENDING_CALL && entry && entry->is_stub && !entry->bound) {
        bind(blocks, entry, sent->target);
        from->is_loaders =
            !is_named(blocks, from) ||
            text_matches(blocks->profile->functions.items[from->holder].name, "_dl_*");
    }
}

void call_blocks_count(const CallBlocks *blocks, const CallBlock *from, uint64_t target,
                       uint64_t count)
{
    const CallBlock *to = call_blocks_at(blocks, target);
    while (to && from->target && to->earlier && to->last->object != from->last->object)
        to = to->earlier;
    bool stays = to && !to->is_stub && from->ending != ENDING_CALL && from->holder == to->holder;
    to = to && to->is_stub ? to->bound : to;
    if (to && count > 0 && !stays && !from->is_stub && !from->is_loaders)
        profile_count_calls(blocks->profile, from->last, to->holder, count);
}
