#include "pipeline/harness.h"

#include "base/files/file.h"

Machine machine_start(const Cpu *cpu)
{
    return (Machine){simulator_create(cpu)};
}

void machine_stop(Machine *machine, int issue_width)
{
    Reading reading = machine_read(machine);
    double slots = 0;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        slots += reading.slots[kind];
    assert_near(slots, reading.cycles * issue_width, 1e-3);
    simulator_destroy(machine->simulator);
}

typedef LIST(BlockAccess) AccessList;

static void list_accesses(AccessList *accesses, const ZydisDecodedInstruction *instruction,
                          const ZydisDecodedOperand *operands, uint16_t index)
{
    for (int is_store = 0; is_store < 2 && instruction->mnemonic != ZYDIS_MNEMONIC_NOP; is_store++)
        for (int i = 0; i < instruction->operand_count; i++) {
            int action =
                is_store ? ZYDIS_OPERAND_ACTION_MASK_WRITE : ZYDIS_OPERAND_ACTION_MASK_READ;
            if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && operands[i].actions & action)
                LIST_PUSH(test_arena(), accesses,
                          (BlockAccess){index, operands[i].size / 8, is_store});
        }
}

BlockShape assemble(uint64_t address, const char *assembly)
{
    need_x86_64();
    scratch_file("code.s",
                 arena_format(test_arena(), ".intel_syntax noprefix\ntop:\n%s\n", assembly));
    Run run = run_shell("as -o code.o code.s && objcopy -O binary -j .text code.o code.bin");
    REQUIRE(run.status == 0, "%s", run.err);
    Error error;
    Bytes contents;
    assert_ok(file_read(test_arena(), scratch_path("code.bin"), 1 << 20, &contents, &error),
              &error);
    const uint8_t *code = (const uint8_t *)contents.bytes;
    size_t size = contents.size;

    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    LIST(uint8_t) lengths = {0};
    AccessList accesses = {0};
    ZydisDecodedInstruction instruction;
    for (size_t at = 0; at < size; at += instruction.length) {
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        assert_true(ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, code + at, size - at, &instruction, operands)));
        list_accesses(&accesses, &instruction, operands, lengths.count);
        LIST_PUSH(test_arena(), &lengths, instruction.length);
    }
    return (BlockShape){address,       code,           lengths.items,
                        lengths.count, accesses.items, accesses.count};
}

Code machine_add_shape(Machine *machine, const BlockShape *shape)
{
    assert_in_range(shape->access_count, 0, MAX_ACCESSES);
    Code code = {simulator_add_block(machine->simulator, shape), shape->address, shape->address,
                 shape->instruction_count, shape->access_count};
    for (size_t i = 0; i < shape->instruction_count; i++)
        code.end += shape->lengths[i];
    LIST_PUSH(test_arena(), &machine->code, code);
    return code;
}

Code machine_add(Machine *machine, uint64_t address, const char *assembly)
{
    BlockShape shape = assemble(address, assembly);
    return machine_add_shape(machine, &shape);
}

BlockRun pass_through(const Code *code, const uint64_t *addresses, uint64_t next)
{
    static uint64_t own_lines[MAX_ACCESSES];
    for (uint64_t i = 0; !addresses && i < code->access_count; i++)
        own_lines[i] = DATA_ADDRESS + LINE_SIZE * i;
    return (BlockRun){code->block, code->instructions, code->access_count,
                      addresses ? addresses : own_lines, next};
}

void machine_run(Machine *machine, const Code *code, const uint64_t *addresses, uint64_t next)
{
    BlockRun run = pass_through(code, addresses, next);
    simulator_run(machine->simulator, &run);
}

Reading machine_read(const Machine *machine)
{
    Reading reading = {simulator_cycles(machine->simulator)};
    for (size_t i = 0; i < machine->code.count; i++)
        for (size_t j = 0; j < machine->code.items[i].instructions; j++) {
            InstructionCost cost = block_cost(machine->code.items[i].block, j);
            for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
                reading.slots[kind] += (double)cost.slots[kind];
        }
    return reading;
}

Reading machine_since(const Machine *machine, Reading start, int passes)
{
    Reading reading = machine_read(machine);
    reading.cycles = (reading.cycles - start.cycles) / passes;
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        reading.slots[kind] = (reading.slots[kind] - start.slots[kind]) / passes;
    return reading;
}

double share_of(Reading reading, Share share)
{
    return shares_from_slots(reading.slots).of[share];
}

Reading time_loop(const Cpu *cpu, const char *body, AddressRule *rule)
{
    enum { SETTLING = 5000, TIMED = 10000 };
    Machine machine = machine_start(cpu);
    Code code = machine_add(&machine, CODE_ADDRESS, arena_format(test_arena(), "%s;jmp top", body));
    Reading start = {0};
    for (int pass = 0; pass < SETTLING + TIMED; pass++) {
        if (pass == SETTLING)
            start = machine_read(&machine);
        uint64_t addresses[MAX_ACCESSES];
        if (rule)
            rule(pass, addresses);
        machine_run(&machine, &code, rule ? addresses : NULL, code.address);
    }
    Reading reading = machine_since(&machine, start, TIMED);
    machine_stop(&machine, cpu_issue_width(cpu));
    return reading;
}
