/* The code is that of the trace, so it is what ran, even if its file has changed or it has none. */
#include "observe/disassembly.h"

#include "pipeline/cpu.h"
#include "records/function_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const ObservedRun *run;
    Assembly *assembly;
    const double *paces; /* by function: its cycles for each slot */
    const uint32_t *ranks;
    double *held; /* by function: the cycles of the code in its symbol */
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    const ObservedInstruction **observed; /* by site; NULL if no kept window has it */
    const ProfileCalls **calls;           /* by site: to its only named callee, or NULL */
    Map function_indexes, scope_indexes;
    double carries[COST_KINDS];
} Disassembler;

typedef LIST(const InstructionProfile *) SiteList;

static int by_holder_and_place(const void *left, const void *right, void *context)
{
    const Disassembler *state = context;
    const ProfileObject *objects = state->run->profile->objects.items;
    const InstructionProfile *a = *(InstructionProfile *const *)left,
                             *b = *(InstructionProfile *const *)right;
    uint32_t first = inline_stack_outermost(a->inline_stack),
             second = inline_stack_outermost(b->inline_stack);
    double longer = round(state->held[second]) - round(state->held[first]);
    return longer != 0              ? (longer > 0) - (longer < 0)
           : first != second        ? (int)state->ranks[first] - (int)state->ranks[second]
           : a->object != b->object ? strcmp(objects[a->object].path, objects[b->object].path)
                                    : (a->offset > b->offset) - (a->offset < b->offset);
}

static double slots_of(const InstructionProfile *site)
{
    return slots_total(site->startup.slots) + slots_total(site->later.slots);
}

/* A function's cycles are shared among its instructions by their slots, as among its lines. */
static const double *find_paces(const ObservedRun *run)
{
    const Profile *profile = run->profile;
    double *paces = ARENA_NEW(run->arena, double, profile->functions.count);
    double *slots = ARENA_NEW(run->arena, double, profile->functions.count);
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        paces[inline_stack_innermost(site->inline_stack)] += site->startup.time + site->later.time;
        slots[inline_stack_innermost(site->inline_stack)] += slots_of(site);
    }
    for (size_t i = 0; i < profile->functions.count; i++)
        paces[i] = slots[i] > 0 ? paces[i] / slots[i] / cpu_issue_width(run->cpu) : 0;
    return paces;
}

static double cycles_of(const Disassembler *state, const InstructionProfile *site)
{
    return slots_of(site) * state->paces[inline_stack_innermost(site->inline_stack)];
}

/* The code with no name, of a whole library, is listed only where it is hot itself. */
static SiteList choose_sites(Disassembler *state)
{
    const ObservedRun *run = state->run;
    const Profile *profile = run->profile;
    double *held = state->held = ARENA_NEW(run->arena, double, profile->functions.count);
    double least = LEAST_ASSEMBLY_WEIGHT * run->cycles;
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        held[inline_stack_outermost(site->inline_stack)] +=
            cycles_of(state, site) + site->kernel_cycles;
    }
    SiteList sites = {0};
    for (size_t i = 0; i < profile->sites.count; i++) {
        const InstructionProfile *site = profile->sites.items[i];
        uint32_t holder = inline_stack_outermost(site->inline_stack);
        const ProfileFunction *function = &profile->functions.items[holder];
        bool is_hot =
            held[holder] >= least && (function->is_named || site->windows.passes > 0 ||
                                      cycles_of(state, site) + site->kernel_cycles >= least / 10);
        if (site->passes > 0 && (is_hot || (profile->lists_cold_code && *function->file &&
                                            !path_is_of_system(function->object))))
            LIST_PUSH(run->arena, &sites, site);
    }
    if (sites.count > 1)
        qsort_r(sites.items, sites.count, sizeof(void *), by_holder_and_place, state);
    return sites;
}

static void index_sites(Disassembler *state)
{
    const Profile *profile = state->run->profile;
    Arena *scratch = state->run->arena;
    state->observed = ARENA_NEW(scratch, const ObservedInstruction *, profile->sites.count);
    state->calls = ARENA_NEW(scratch, const ProfileCalls *, profile->sites.count);
    bool *has_called = ARENA_NEW(scratch, bool, profile->sites.count);
    EACH_OBSERVED(instruction, &state->run->instructions)
        state->observed[instruction->site->number] = instruction;
    for (const ProfileCalls *calls = profile->calls.items;
         calls < profile->calls.items + profile->calls.count; calls++) {
        if (!profile->functions.items[calls->callee].is_named)
            continue;
        state->calls[calls->site->number] = has_called[calls->site->number] ? NULL : calls;
        has_called[calls->site->number] = true;
    }
}

static int64_t list_scope(Disassembler *state, const InlineStack *stack)
{
    Assembly *assembly = state->assembly;
    Arena *scratch = state->run->arena;
    int64_t scope = NO_VALUE;
    for (uint32_t i = stack->count; i-- > 0;) {
        uint32_t function = stack->frames[i].function;
        size_t place = *map_slot(scratch, &state->function_indexes, &function, sizeof function,
                                 assembly->functions.count);
        if (place == assembly->functions.count)
            LIST_PUSH(state->arena, &assembly->functions,
                      profile_function_place(state->arena, state->run->profile, function));
        AssemblyScope inner = {(int64_t)place, scope, stack->frames[i].call_line};
        place =
            *map_slot(scratch, &state->scope_indexes, &inner, sizeof inner, assembly->scopes.count);
        if (place == assembly->scopes.count)
            LIST_PUSH(state->arena, &assembly->scopes, inner);
        scope = (int64_t)place;
    }
    return scope;
}

static const char *text_of(const Disassembler *state, const InstructionProfile *site,
                           uint64_t address)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char text[256];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&state->decoder, site->code, site->length,
                                             &instruction, operands)) ||
        !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&state->formatter, &instruction, operands,
                                                      instruction.operand_count_visible, text,
                                                      sizeof text, address, NULL)))
        return "(unknown)";
    const ProfileCalls *calls = state->calls[site->number];
    if (!calls)
        return arena_string(state->arena, text);
    const char *callee = state->run->profile->functions.items[calls->callee].name;
    return arena_format(state->arena, "%s <%s>", text, name_shorten(state->run->arena, callee));
}

static RunCost cost_of(Disassembler *state, const InstructionProfile *site)
{
    double exact[COST_KINDS] = {
        [COST_CYCLES] = cycles_of(state, site), site->kernel_cycles, (double)site->executions};
    for (int kind = 0; kind < SLOT_KIND_COUNT; kind++)
        exact[kind] = (site->startup.slots[kind] + site->later.slots[kind]) /
                      cpu_issue_width(state->run->cpu);
    RunCost cost;
    for (int kind = 0; kind < COST_KINDS; kind++)
        cost.of[kind] = round_with_carry(exact[kind], &state->carries[kind]);
    return cost;
}

static int64_t depth_of(const ObservedLoop *loop)
{
    int64_t depth = 0;
    for (; loop; loop = loop->parent)
        depth++;
    return depth;
}

static void add_observed(const ObservedInstruction *observed, AssemblyInstruction *instruction)
{
    const ObservedAccess *access = observed->access;
    const ObservedLoop *loop = observed->loop;
    if (op_is_conditional_jump(&observed->op) || op_is_indirect(&observed->op) ||
        observed->mispredicts > 0)
        instruction->mispredicts =
            llround(observed->executions * observed_rate(observed, observed->mispredicts));
    if (access && access->count > 0 && observed->op.size > 0) {
        instruction->l1_misses =
            llround(observed->executions * fmax(1 - access->levels[HIT_L1] / access->count, 0));
        instruction->l2_misses =
            llround(observed->executions * (access->levels[HIT_L3] + access->levels[HIT_DRAM]) /
                    access->count);
        instruction->l3_misses =
            llround(observed->executions * access->levels[HIT_DRAM] / access->count);
    }
    if (op_is_conditional_jump(&observed->op))
        instruction->taken = llround(observed->executions * observed_taken_rate(observed));
    instruction->samples = observed->samples;
    instruction->loop_depth = depth_of(loop);
    if (loop && loop->header == observed)
        instruction->loop_entries =
            isfinite(loop->trips) ? llround(fmax(observed->executions / fmax(loop->trips, 1), 1))
                                  : 0;
}

const Assembly *disassemble_run(Arena *arena, const ObservedRun *run)
{
    Disassembler state = {arena, run, ARENA_NEW(arena, Assembly, 1), find_paces(run),
                          profile_rank_functions(run->arena, run->profile)};
    ZydisDecoderInit(&state.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&state.formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    static const ZydisFormatterProperty paddings[] = {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                                      ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                                      ZYDIS_FORMATTER_PROP_IMM_PADDING};
    for (size_t i = 0; i < COUNT_OF(paddings); i++)
        ZydisFormatterSetProperty(&state.formatter, paddings[i], ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&state.formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
    index_sites(&state);
    SiteList sites = choose_sites(&state);
    for (size_t i = 0; i < sites.count; i++) {
        const InstructionProfile *site = sites.items[i];
        const ObservedInstruction *observed = state.observed[site->number];
        uint64_t address = binary_address(profile_binary(run->profile, site->object), site->offset);
        address = (address ? address : site->offset) % LARGEST_COUNT;
        AssemblyInstruction instruction = {(int64_t)address,
                                           site->length,
                                           list_scope(&state, site->inline_stack),
                                           site->line,
                                           cost_of(&state, site),
                                           .mispredicts = NO_VALUE,
                                           .l1_misses = NO_VALUE,
                                           .l2_misses = NO_VALUE,
                                           .l3_misses = NO_VALUE,
                                           .taken = NO_VALUE,
                                           .loop_entries = NO_VALUE,
                                           .text = text_of(&state, site, address)};
        if (observed && observed->sampled > 0)
            add_observed(observed, &instruction);
        LIST_PUSH(arena, &state.assembly->instructions, instruction);
    }
    return state.assembly;
}
