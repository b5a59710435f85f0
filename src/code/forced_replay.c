#include "code/forced_replay.h"

Cpu forced_replay_cpu(const Cpu *real)
{
    Cpu cpu = *real;
    cpu.memory.l3.geometry = cpu.branch.target_buffer = (CacheGeometry){1, 1};
    cpu.branch.counter_bits = cpu.branch.history_bits = cpu.branch.indirect_bits = 4;
    return cpu;
}

Block *forced_replay_add_block(Arena *scratch, Simulator *simulator, const Image *image,
                               const CodeBlock *code, uint64_t address)
{
    uint8_t *lengths = ARENA_NEW(scratch, uint8_t, code->count);
    BlockAccess *accesses = ARENA_NEW(scratch, BlockAccess, code->access_count);
    size_t count = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        const Op *op = &code->ops[i];
        lengths[i] = op->length;
        if (op->loads)
            accesses[count++] = (BlockAccess){(uint16_t)i, op->size, false};
        if (op->stores)
            accesses[count++] = (BlockAccess){(uint16_t)i, op->size, true};
    }
    const Section *section = image_section(image, code->cfg->address);
    const uint8_t *bytes = section->bytes + (code->cfg->address - section->address);
    return simulator_add_block(
        simulator, &(BlockShape){address, bytes, lengths, code->count, accesses, count});
}
