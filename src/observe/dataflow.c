/* Follows values through a window's registers and stores. That shows which load each address comes
 * from, and gives the critical path of a simplified core: one with a width, a reorder buffer and a
 * penalty for mispredicts, but with any number of ports. */
#include "observe/observer.h"

#include "pipeline/cpu.h"

typedef struct {
    float done;
    float cycles;  /* that it adds after its cause */
    int32_t cause; /* the step that it waited for last, or NO_STEP */
    int32_t load; /* the latest load from beyond the stack that its result comes from, or NO_STEP */
} FlowNode;

typedef struct {
    const Observer *observer;
    const Cpu *cpu;
    FlowNode *nodes;
    int32_t writers[REGISTERS];
    float issued;
    int32_t issue_cause;
} Dataflow;

static void wait_for(const Dataflow *flow, FlowNode *node, int32_t cause, float cycles)
{
    if (cause != NO_STEP && flow->nodes[cause].done + cycles >= node->done) {
        node->done = flow->nodes[cause].done + cycles;
        node->cycles = cycles;
        node->cause = cause;
    }
}

/* Returns the latest load that these registers come from. */
static int32_t wait_for_registers(const Dataflow *flow, FlowNode *node, uint64_t registers,
                                  float cycles)
{
    int32_t load = NO_STEP;
    for (registers &= ~REGISTER_BIT(NO_REGISTER); registers; registers &= registers - 1) {
        int32_t writer = flow->writers[__builtin_ctzll(registers)];
        wait_for(flow, node, writer, cycles);
        load =
            writer != NO_STEP && flow->nodes[writer].load > load ? flow->nodes[writer].load : load;
    }
    return load;
}

static void hold_issue(Dataflow *flow, int32_t cause, float until)
{
    if (until > flow->issued) {
        flow->issued = until;
        flow->issue_cause = cause;
    }
}

static void note_sources(const Dataflow *flow, const ObservedStep *step, int32_t feeder)
{
    const ObservedStep *steps = flow->observer->steps;
    ObservedInstruction *instruction = step->instruction;
    if (instruction->op.size > 0 || op_branches(&instruction->op))
        tally_add(&instruction->feeders,
                  feeder == NO_STEP ? 0 : steps[feeder].instruction->number + 1, step->weight);
    if (instruction->writers[0] || instruction->writers[1])
        return;
    uint8_t registers[2];
    observed_pointer_registers(&instruction->op, registers);
    for (int i = 0; i < 2; i++)
        if (flow->writers[registers[i]] != NO_STEP)
            instruction->writers[i] = steps[flow->writers[registers[i]]].instruction;
}

static void follow_step(Dataflow *flow, int32_t index)
{
    const ObservedStep *step = &flow->observer->steps[index];
    const Op *op = &step->instruction->op;
    float latency = op_is_copy(op) ? 0 : (float)flow->cpu->timings[op->operation].latency;
    float access = op->loads ? (float)observed_latency(flow->cpu, step->hit) : 0;
    FlowNode *node = &flow->nodes[index];
    *node = (FlowNode){flow->issued + access + latency, access + latency, flow->issue_cause};
    int32_t from_address = wait_for_registers(
        flow, node, REGISTER_BIT(op->base) | REGISTER_BIT(op->index), access + latency);
    int32_t from_operands = wait_for_registers(flow, node, op->reads, latency);
    node->load = from_address > from_operands ? from_address : from_operands;
    if (op->loads && step->store != NO_STEP)
        wait_for(flow, node, step->store, (float)flow->cpu->core.forward_latency + latency);
    const ObservedAccess *seen = step->instruction->access;
    if (op->loads && step->store != NO_STEP)
        node->load = flow->nodes[step->store].load;
    else if (op->loads && op->base != RSP && seen && seen->last_stride != 0)
        node->load = index;
    else if (op->stores)
        node->load = from_operands;
    note_sources(flow, step, op->loads || op->stores ? from_address : node->load);
    for (uint64_t written = op->writes; written; written &= written - 1)
        flow->writers[__builtin_ctzll(written)] = index;
}

void observe_dataflow(Observer *observer)
{
    const Cpu *cpu = observer->run->cpu;
    Dataflow flow = {observer, cpu, ARENA_NEW(&observer->scratch, FlowNode, observer->step_count),
                     .issue_cause = NO_STEP};
    for (int i = 0; i < REGISTERS; i++)
        flow.writers[i] = NO_STEP;
    int32_t last = 0, window = (int32_t)cpu->core.reorder_buffer;
    float slot = 1.0F / (float)cpu->core.issue_width;
    for (int32_t i = 0; i < observer->step_count; i++) {
        FlowNode *node = &flow.nodes[i];
        flow.issued += slot;
        if (i >= window)
            hold_issue(&flow, i - window, flow.nodes[i - window].done);
        follow_step(&flow, i);
        if (observer->steps[i].is_mispredicted)
            hold_issue(&flow, i, node->done + (float)(cpu->branch.recovery + cpu->branch.refetch));
        last = node->done >= flow.nodes[last].done ? i : last;
    }
    for (int32_t i = last; i != NO_STEP; i = flow.nodes[i].cause)
        observer->steps[i].instruction->critical_cycles +=
            (double)observer->steps[i].weight * flow.nodes[i].cycles;
}
