#include "facts/observed.h"

#include <math.h>

ObservedFunction *observed_function(const ObservedRun *run, const ProfileFunction *function)
{
    return &run->functions[function - run->profile->functions.items];
}

ObservedEdge observed_usual_target(const ObservedInstruction *instruction)
{
    ObservedEdge best = {0};
    for (size_t i = 0; i < instruction->targets.count; i++)
        best =
            instruction->targets.items[i].count > best.count ? instruction->targets.items[i] : best;
    return best;
}

double observed_taken_rate(const ObservedInstruction *branch)
{
    double taken = 0, all = 0;
    for (size_t i = 0; i < branch->targets.count; i++) {
        all += branch->targets.items[i].count;
        taken += branch->targets.items[i].to == branch->next ? 0 : branch->targets.items[i].count;
    }
    return all > 0 ? taken / all : 0;
}

double observed_stride(const ObservedInstruction *instruction, double least_share)
{
    Commonest stride = tally_commonest(&instruction->access->strides);
    return stride.share >= least_share ? (double)(int64_t)stride.value : INFINITY;
}

/* A feeder is tallied as 1 plus its number, and 0 stands for none. */
const ObservedInstruction *observed_feeder(const ObservedRun *run,
                                           const ObservedInstruction *instruction)
{
    uint64_t value = tally_commonest(&instruction->feeders).value;
    return value ? run->instructions.items[value - 1] : NULL;
}

ObservedData *observed_usual_data(const ObservedInstruction *instruction)
{
    DataUse best = {0};
    for (size_t i = 0; i < instruction->access->uses.count; i++)
        if (instruction->access->uses.items[i].cycles > best.cycles)
            best = instruction->access->uses.items[i];
    return best.data;
}

bool observed_loop_holds(const ObservedLoop *loop, const ObservedInstruction *instruction)
{
    const ObservedLoop *around = instruction->loop;
    while (around && around != loop)
        around = around->parent;
    return around == loop;
}

void observed_pointer_registers(const Op *op, uint8_t registers[2])
{
    for (int i = 0; i < 2; i++) {
        const Operand *operand = &op->operands[1 - i];
        bool is_read = operand->kind == OPERAND_REGISTER && operand->number < GENERAL_REGISTERS &&
                       op->reads & REGISTER_BIT(operand->number);
        registers[i] = op->size > 0 ? (i == 0 ? op->base : op->index)
                       : is_read    ? operand->number
                                    : NO_REGISTER;
    }
}
