/* Decodes each instruction of the kept blocks once, lays out each window as steps, and hands those
 * to one observer after another. */
#include "observe/observer.h"

#include "pipeline/cpu.h"
#include "pipeline/predictor.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ObservedInstruction **by_site;
    ZydisDecoder zydis;
    OperationIndex operations;
} BlockDecoder;

/* The startup was timed in full, and the rest is charged at the rate of the windows. */
static double scale_cost(const InstructionProfile *site, double startup, double windows)
{
    double rest = (double)site->passes - site->startup.passes;
    return startup + (site->windows.passes > 0 ? windows * rest / site->windows.passes : 0);
}

static ObservedInstruction *decode(ObservedRun *run, BlockDecoder *decoder,
                                   const InstructionProfile *site, const uint8_t *code,
                                   size_t length)
{
    Profile *profile = run->profile;
    double width = cpu_issue_width(run->cpu);
    ObservedInstruction *instruction = ARENA_NEW(run->arena, ObservedInstruction, 1);
    *instruction = (ObservedInstruction){
        site,
        profile_own_function(profile, site),
        &profile->functions.items[inline_stack_outermost(site->inline_stack)],
        .op = {.length = (uint8_t)length, .base = NO_REGISTER, .index = NO_REGISTER},
        .executions = (double)site->executions,
        .cycles = scale_cost(site, site->startup.time, site->windows.time) / width,
        .memory_cycles =
            scale_cost(site, site->startup.slots[SLOT_MEMORY], site->windows.slots[SLOT_MEMORY]) /
            width};
    Decoded decoded = {binary_address(profile_binary(profile, site->object), site->offset)};
    if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder->zydis, code, length, &decoded.zydis,
                                            decoded.operands)))
        instruction->op = op_make(&decoder->operations, &decoded);
    LIST_PUSH(run->arena, &run->instructions, instruction);
    return instruction;
}

static void decode_block(Observation *observation, BlockDecoder *decoder, const KeptBlock *block)
{
    if (!block || observation->blocks[block->number])
        return;
    const BlockShape *shape = &block->shape;
    ObservedInstruction **instructions =
        ARENA_NEW(observation->run.arena, ObservedInstruction *, shape->instruction_count);
    const uint8_t *code = shape->code;
    for (size_t i = 0; i < shape->instruction_count; code += shape->lengths[i++]) {
        ObservedInstruction **known = &decoder->by_site[block->sites[i]->number];
        if (!*known)
            *known = decode(&observation->run, decoder, block->sites[i], code, shape->lengths[i]);
        instructions[i] = *known;
    }
    observation->blocks[block->number] = instructions;
}

static int by_place(const void *left, const void *right)
{
    const InstructionProfile *a = (*(ObservedInstruction *const *)left)->site,
                             *b = (*(ObservedInstruction *const *)right)->site;
    return a->object != b->object ? (a->object > b->object) - (a->object < b->object)
                                  : (a->offset > b->offset) - (a->offset < b->offset);
}

static void list_instructions(Observation *observation)
{
    ObservedRun *run = &observation->run;
    const KeptWindows *kept = &run->profile->kept;
    BlockDecoder decoder = {
        ARENA_NEW(run->arena, ObservedInstruction *, run->profile->sites.count)};
    ZydisDecoderInit(&decoder.zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (const KeptWindow *window = kept->windows; window < kept->windows + kept->count; window++) {
        for (size_t i = 0; i < window->passes.count; i++)
            decode_block(observation, &decoder, window->passes.items[i].block);
        for (size_t i = 0; i < window->frames.count; i++) {
            decode_block(observation, &decoder, window->frames.items[i].caller);
            decode_block(observation, &decoder, window->frames.items[i].callee);
        }
    }
    if (run->instructions.count > 1)
        qsort(run->instructions.items, run->instructions.count, sizeof(void *), by_place);
    ObservedInstruction *last = NULL;
    EACH_OBSERVED(instruction, &run->instructions) {
        instruction->number = last ? last->number + 1 : 0;
        if (last && last->site->object == instruction->site->object &&
            last->site->offset + last->op.length == instruction->site->offset) {
            last->next = instruction;
            instruction->previous = last;
        }
        LIST_PUSH(run->arena, &observed_function(run, instruction->holder)->held, instruction);
        if (instruction->own)
            LIST_PUSH(run->arena, &observed_function(run, instruction->own)->own, instruction);
        last = instruction;
    }
}

/* The worst of an instruction's accesses stands for all of them. */
static void add_access(ObservedStep *step, const BlockAccess *access, uint64_t address,
                       unsigned hit)
{
    if (access->size == 0) {
        step->instruction->denormals += address & TRAIT_DENORMAL ? step->weight : 0;
        return;
    }
    if (!step->address) {
        step->address = address;
        step->size = access->size;
    }
    step->stores |= access->is_store;
    hit &= access->is_store ? ~(unsigned)HIT_LINE_LOST : ~0U;
    step->hit = ((step->hit | hit) & ~HIT_LEVEL_MASK) |
                later(step->hit & HIT_LEVEL_MASK, hit & HIT_LEVEL_MASK);
}

static void find_stores(Observer *observer)
{
    enum { PLACES = 1024 };
    int32_t *last = ARENA_NEW(&observer->scratch, int32_t, PLACES);
    for (int32_t i = 0; i < observer->step_count; i++) {
        ObservedStep *step = &observer->steps[i];
        int32_t *place = &last[(step->address ^ step->address >> 10) % PLACES];
        bool is_found = step->address && *place < i && observer->steps[*place].stores &&
                        observer->steps[*place].address == step->address;
        step->store = is_found ? *place : NO_STEP;
        *place = step->stores ? i : *place;
    }
}

static void lay_out(Observer *observer)
{
    const KeptWindow *window = observer->window;
    observer->step_count = (int32_t)window->fetches.count;
    ObservedStep *steps = observer->steps =
        ARENA_NEW(&observer->scratch, ObservedStep, window->fetches.count);
    size_t step = 0, access = 0;
    for (const KeptPass *pass = window->passes.items;
         pass < window->passes.items + window->passes.count; pass++) {
        ObservedInstruction **instructions = observer_block(observer, pass->block);
        float weight = pass->counts ? (float)window->scale : 0;
        instructions[0]->starts += weight;
        bool is_decoded = false;
        for (size_t i = 0; i < pass->instructions; i++) {
            FetchOutcome fetch = window->fetches.items[step + i];
            steps[step + i] = (ObservedStep){instructions[i], 0, weight,
                                             .is_mispredicted = fetch.branch == MISPREDICTED};
            is_decoded |= fetch.is_decoded;
            instructions[i]->decodes += is_decoded ? weight : 0;
        }
        for (const BlockAccess *own = pass->block->shape.accesses;
             own < pass->block->shape.accesses + pass->accesses; own++, access++)
            if (own->instruction < pass->instructions)
                add_access(&steps[step + own->instruction], own, window->addresses.items[access],
                           window->hits[access]);
        step += pass->instructions;
    }
    find_stores(observer);
}

static void add_target(Arena *arena, ObservedInstruction *from, ObservedInstruction *to,
                       double weight)
{
    for (size_t i = 0; i < from->targets.count; i++)
        if (from->targets.items[i].to == to) {
            from->targets.items[i].count += weight;
            return;
        }
    LIST_PUSH(arena, &from->targets, (ObservedEdge){to, weight});
}

static void observe_control(Observer *observer)
{
    ObservedInstruction *handler = NULL;
    for (int32_t i = 0; i < observer->step_count; i++) {
        const ObservedStep *step = &observer->steps[i];
        ObservedInstruction *instruction = step->instruction;
        const Op *op = &instruction->op;
        instruction->sampled += step->weight;
        instruction->samples += step->weight > 0;
        if (!op_branches(op) || step->weight == 0)
            continue;
        instruction->mispredicts += step->is_mispredicted ? step->weight : 0;
        if (i + 1 == observer->step_count || op->category == ZYDIS_CATEGORY_RET)
            continue;
        ObservedInstruction *target = step[1].instruction;
        add_target(observer->run->arena, instruction, target, step->weight);
        if (!op_is_indirect(op) || op_calls(op) || target->holder != instruction->holder)
            continue;
        if (handler && handler->holder == target->holder)
            tally_add(&handler->sequels, target->number, step->weight);
        handler = target;
    }
}

static void observe_values(Observer *observer)
{
    const KeptWindow *window = observer->window;
    for (const KeptValue *kept = window->values.items;
         kept < window->values.items + window->values.count; kept++) {
        const ObservedStep *step = &observer->steps[kept->step];
        ObservedInstruction *instruction = step->instruction;
        size_t count = op_calls(&instruction->op) ? COUNT_OF(kept->words) : 1;
        if (!instruction->values)
            instruction->values = ARENA_NEW(observer->run->arena, ObservedValue, count);
        for (size_t i = 0; i < count; i++) {
            ObservedValue *value = &instruction->values[i];
            uint32_t word = kept->words[i];
            tally_add(&value->values, word, step->weight);
            value->repeats += word == value->last ? step->weight : 0;
            value->small += word < KEPT_VALUE_LIMIT ? step->weight : 0;
            value->small_sum += word < KEPT_VALUE_LIMIT ? (double)step->weight * word : 0;
            value->last = word;
        }
    }
}

static void observe_upper_halves(Observer *observer)
{
    ObservedInstruction *dirtier = NULL;
    for (const ObservedStep *step = observer->steps; step < observer->steps + observer->step_count;
         step++) {
        const Op *op = &step->instruction->op;
        const Operand *result = &op->operands[0];
        if (op->operation == OPERATION_ZERO_UPPER)
            dirtier = NULL;
        if (result->kind != OPERAND_REGISTER || result->number < XMM0 || result->number >= X87)
            continue;
        if (result->size > 16)
            dirtier = step->instruction;
        else if (dirtier && *ZydisMnemonicGetString(op->mnemonic) != 'v')
            dirtier->merges += step->weight;
    }
}

static void sum_functions(ObservedRun *run)
{
    EACH_OBSERVED(instruction, &run->instructions)
        if (instruction->own)
            observed_function(run, instruction->own)->cycles +=
                instruction->cycles + (instruction->call ? instruction->call->library_cycles : 0);
}

Observation *observe_run(Arena *arena, Profile *profile, const Cpu *cpu, double cycles)
{
    KeptWindows *kept = &profile->kept;
    kept_windows_finish(kept);
    Observation *observation = ARENA_NEW(arena, Observation, 1);
    *observation =
        (Observation){{arena, profile, cpu, cycles,
                       .functions = ARENA_NEW(arena, ObservedFunction, profile->functions.count),
                       .types = ARENA_NEW(arena, Types *, profile->objects.count)},
                      ARENA_NEW(arena, ObservedInstruction **, kept->block_count),
                      ARENA_NEW(arena, PassRole *, kept->count)};
    Observer observer = {observation, &observation->run};
    list_instructions(observation);
    observe_allocations(&observer);
    for (size_t i = 0; i < kept->count; i++) {
        arena_reset(&observer.scratch);
        observer.window = &kept->windows[i];
        lay_out(&observer);
        observe_control(&observer);
        observe_values(&observer);
        observe_upper_halves(&observer);
        observation->roles[i] = observe_calls(&observer);
        observe_accesses(&observer);
        observe_dataflow(&observer);
        observe_data(&observer);
    }
    observe_footprints(&observer);
    observe_data_stalls(observer.run);
    observe_loops(observer.run);
    sum_functions(observer.run);
    arena_free(&observer.scratch);
    return observation;
}
