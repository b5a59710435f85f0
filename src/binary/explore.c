/* Instructions are decoded path by path, each once, and then cut into blocks. A call ends a block.
 * A jump to the start of another function is a tail call, unless that is a cold part. */
#include "binary/explore.h"

#include "binary/block_features.h"
#include "binary/register_values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_TABLE = 1 << 12, DECODES_PER_BYTE = 16 };
/* The entries of tables that may be followed: this many, and one more for each byte of the image.
 */
enum { BASE_ENTRIES = 4 << 20 };

typedef struct {
    uint64_t address;
    uint8_t length, features[FEATURE_COUNT];
    bool goes_on, ends_block, is_target, has_call;
    CallEdge call;
    uint32_t first_target, target_count;
    FlowKind kind; /* of the edges to those */
    uint32_t block;
} ExploredInstruction;

typedef struct {
    uint64_t address;
    const RegisterValues *values; /* shared by all that a jump leads to */
} PendingPath;

struct Explorer {
    Arena *arena;
    const Image *image;
    Cfg *cfg;
    Arena own;
    Map function_indexes;
    Map mentioned; /* the addresses that the code takes */
    uint64_t decodes_left, entries_left;
    /* For the current function: */
    Arena scratch;
    uint64_t entry;
    bool returns;
    LIST(ExploredInstruction) steps;
    Map step_indexes; /* by address */
    LIST(uint64_t) targets;
    LIST(PendingPath) paths;
};

/* Looks for the bytes of `lea REGISTER, [rip + OFFSET]`, since the code is yet to be followed. */
static void note_mentions(Explorer *explorer, const Section *code)
{
    enum { LENGTH = 7 };
    for (uint64_t i = 0; code->is_code && i + LENGTH <= code->size; i++) {
        const uint8_t *bytes = code->bytes + i;
        if (bytes[1] != 0x8d || (bytes[0] & 0xfb) != 0x48 || (bytes[2] & 0xc7) != 0x05)
            continue;
        int32_t offset;
        memcpy(&offset, bytes + 3, sizeof offset);
        uint64_t address = code->address + i + LENGTH + (uint64_t)offset;
        map_slot(&explorer->own, &explorer->mentioned, &address, sizeof address, 0);
    }
}

Explorer *explorer_create(Arena *arena, const Image *image, Cfg *cfg)
{
    Explorer *explorer = heap_alloc(1, sizeof *explorer);
    *explorer = (Explorer){arena, image, cfg, .entries_left = BASE_ENTRIES};
    for (size_t i = 0; i < image->sections.count; i++) {
        explorer->decodes_left += DECODES_PER_BYTE * image->sections.items[i].size;
        explorer->entries_left += image->sections.items[i].size;
        note_mentions(explorer, &image->sections.items[i]);
    }
    return explorer;
}

void explorer_destroy(Explorer *explorer)
{
    arena_free(&explorer->own);
    arena_free(&explorer->scratch);
    free(explorer);
}

static const CodeRange *range_starting(const Explorer *explorer, uint64_t address)
{
    const CodeRange *range = image_range_before(explorer->image, address);
    return range && range->start == address ? range : NULL;
}

static const CodeRange *range_holding(const Explorer *explorer, uint64_t address)
{
    const CodeRange *range = image_range_before(explorer->image, address);
    return range && address < range->end ? range : NULL;
}

uint32_t explorer_function(Explorer *explorer, uint64_t address)
{
    size_t fresh = explorer->cfg->functions.count;
    size_t index =
        *map_slot(&explorer->own, &explorer->function_indexes, &address, sizeof address, fresh);
    if (index == fresh) {
        const CodeRange *range = range_starting(explorer, address);
        const char *name = range && range->name
                               ? arena_string(explorer->arena, range->name)
                               : arena_format(explorer->arena, "sub_%" PRIx64, address);
        LIST_PUSH(explorer->arena, &explorer->cfg->functions, (CfgFunction){name, address, true});
    }
    return (uint32_t)index;
}

/* ---- Calls ---- */

static bool never_returns(const char *name)
{
    static const char *const names[] = {
        "abort",
        "exit",
        "_exit",
        "_Exit",
        "quick_exit",
        "thrd_exit",
        "pthread_exit",
        "longjmp",
        "_longjmp",
        "siglongjmp",
        "__longjmp_chk",
        "err",
        "errx",
        "verr",
        "verrx",
        "__assert_fail",
        "__assert_perror_fail",
        "__stack_chk_fail",
        "__chk_fail",
        "__fortify_fail",
        "__libc_start_main",
        "_Unwind_Resume",
        "__cxa_throw",
        "__cxa_rethrow",
        "_ZSt9terminatev",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (*name == *names[i] && strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* The link that a call or jump goes through: by its slot, or by a stub that jumps through that. */
static const ImageLink *find_link(const Explorer *explorer, const Decoded *instruction)
{
    uint64_t address;
    if (!operand_address(instruction, 0, &address))
        return NULL;
    const Section *section = image_section(explorer->image, address);
    Decoded stub;
    if (section && section->is_stubs && image_decode(explorer->image, address, &stub) &&
        (stub.zydis.mnemonic != ZYDIS_MNEMONIC_ENDBR64 ||
         image_decode(explorer->image, address + stub.zydis.length, &stub)) &&
        stub.zydis.mnemonic == ZYDIS_MNEMONIC_JMP)
        operand_address(&stub, 0, &address);
    return image_link(explorer->image, address);
}

static bool is_own_code(const Explorer *explorer, uint64_t address)
{
    const Section *section = image_section(explorer->image, address);
    return section && section->is_code && !section->is_stubs;
}

static bool direct_target(const Decoded *instruction, uint64_t *target)
{
    return instruction->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           operand_address(instruction, 0, target);
}

/* Returns whether the callee may return. */
static bool add_call(Explorer *explorer, ExploredInstruction *step, const Decoded *instruction,
                     bool is_tail)
{
    const ImageLink *link = find_link(explorer, instruction);
    uint64_t target = link ? link->address : 0;
    step->has_call = true;
    step->call = (CallEdge){.function = CFG_NONE, .is_tail = is_tail};
    if ((link || direct_target(instruction, &target)) && is_own_code(explorer, target)) {
        step->call.function = explorer_function(explorer, target);
        const CfgFunction *callee = &explorer->cfg->functions.items[step->call.function];
        return callee->returns && !never_returns(callee->name);
    }
    step->call.name = link ? link->name : NULL;
    return !link || !never_returns(link->name);
}

/* ---- Jumps ---- */

static const RegisterValues *keep_values(Explorer *explorer, const RegisterValues *values)
{
    return memcpy(ARENA_NEW(&explorer->scratch, RegisterValues, 1), values, sizeof *values);
}

/* `values` come from keep_values. */
static void add_target(Explorer *explorer, ExploredInstruction *step, uint64_t target,
                       const RegisterValues *values)
{
    LIST_PUSH(&explorer->scratch, &explorer->targets, target);
    step->target_count++;
    if (!map_find(&explorer->step_indexes, &target, sizeof target, NULL))
        LIST_PUSH(&explorer->scratch, &explorer->paths, (PendingPath){target, values});
}

static bool leaves_function(const Explorer *explorer, uint64_t target)
{
    const CodeRange *range = range_starting(explorer, target);
    return target != explorer->entry &&
           (!is_own_code(explorer, target) || (range && !range->is_cold));
}

/* A table ends at its bound or where other data begins. With no bound, it also ends at an entry
 * that leads elsewhere. */
static bool follow_table(Explorer *explorer, ExploredInstruction *step, KnownValue table,
                         const RegisterValues *values)
{
    const CodeRange *here = range_holding(explorer, step->address);
    const CodeRange *home = range_holding(explorer, explorer->entry);
    step->kind = FLOW_TABLE;
    Arena brief = {0};
    Map seen = {0};
    uint64_t most = table.count ? table.count : LARGEST_TABLE;
    for (uint64_t i = 0; i < most && explorer->entries_left > 0; i++) {
        explorer->entries_left--;
        uint64_t place = table.number + i * table.size, entry;
        if (!image_read(explorer->image, place, table.size, &entry) ||
            (i > 0 && map_find(&explorer->mentioned, &place, sizeof place, NULL)))
            break;
        uint64_t target = table.base + (table.size == 4 ? (uint64_t)(int32_t)entry : entry);
        const CodeRange *range = range_holding(explorer, target);
        bool inside = is_own_code(explorer, target) && !leaves_function(explorer, target) &&
                      (range == here || range == home || (range && range->is_cold));
        if (!inside && !table.count)
            break;
        if (inside && *map_slot(&brief, &seen, &target, sizeof target, i) == i)
            add_target(explorer, step, target, values);
    }
    arena_free(&brief);
    return step->target_count > 0;
}

static void follow_jump(Explorer *explorer, ExploredInstruction *step, const Decoded *jump,
                        RegisterValues *values)
{
    uint64_t target;
    step->goes_on = jump->zydis.meta.category == ZYDIS_CATEGORY_COND_BR;
    step->kind = FLOW_JUMP;
    KnownValue value = register_values_read(values, jump, 0);
    if (direct_target(jump, &target) && !leaves_function(explorer, target)) {
        RegisterValues taken = *values;
        register_values_branch(&taken, jump, true);
        add_target(explorer, step, target, keep_values(explorer, &taken));
    } else if (value.kind != VALUE_ENTRY ||
               !follow_table(explorer, step, value, keep_values(explorer, values))) {
        explorer->returns |= add_call(explorer, step, jump, true);
    }
    register_values_branch(values, jump, false);
}

static ExploredInstruction take_step(Explorer *explorer, const Decoded *instruction,
                                     RegisterValues *values)
{
    ExploredInstruction step = {instruction->address, instruction->zydis.length,
                                .first_target = (uint32_t)explorer->targets.count};
    block_features_of(instruction, step.features);
    ZydisMnemonic mnemonic = instruction->zydis.mnemonic;
    step.ends_block = true;
    if (step.features[FEATURE_JUMPS] && instruction->zydis.operand_count_visible > 0)
        follow_jump(explorer, &step, instruction, values);
    else if (step.features[FEATURE_CALLS])
        step.goes_on = add_call(explorer, &step, instruction, false);
    else if (step.features[FEATURE_RETURNS])
        explorer->returns = true;
    else if (mnemonic != ZYDIS_MNEMONIC_UD2 && mnemonic != ZYDIS_MNEMONIC_HLT &&
             mnemonic != ZYDIS_MNEMONIC_INT3)
        step.goes_on = !(step.ends_block = false);
    register_values_step(values, instruction);
    return step;
}

/* Code runs off the end of its function only after a call that the compiler knew never returns. */
static bool runs_off(const Explorer *explorer, uint64_t address, uint64_t next)
{
    const CodeRange *range = range_holding(explorer, address);
    return range ? next >= range->end : range_starting(explorer, next) != NULL;
}

static void follow_path(Explorer *explorer, PendingPath path)
{
    Decoded instruction;
    RegisterValues values = *path.values;
    while (explorer->decodes_left > 0 &&
           !map_find(&explorer->step_indexes, &path.address, sizeof path.address, NULL)) {
        if (!image_decode(explorer->image, path.address, &instruction)) {
            explorer->returns = true;
            return;
        }
        explorer->decodes_left--;
        map_slot(&explorer->scratch, &explorer->step_indexes, &path.address, sizeof path.address,
                 0);
        ExploredInstruction step = take_step(explorer, &instruction, &values);
        path.address += instruction.zydis.length;
        if (step.goes_on && runs_off(explorer, step.address, path.address)) {
            step.goes_on = false;
            explorer->returns |= !step.has_call && step.features[FEATURE_REGISTERS] > 0;
        }
        LIST_PUSH(&explorer->scratch, &explorer->steps, step);
        if (!step.goes_on)
            return;
    }
}

/* ---- Blocks ---- */

static int by_address(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static ExploredInstruction *step_at(const Explorer *explorer, uint64_t address)
{
    return bsearch(&address, explorer->steps.items, explorer->steps.count,
                   sizeof(ExploredInstruction), by_address);
}

static uint64_t address_after(const ExploredInstruction *step)
{
    return step->address + step->length;
}

/* One instruction may start inside another, as when a jump skips a `lock` prefix. */
static void mark_targets(Explorer *explorer)
{
    ExploredInstruction *steps = explorer->steps.items, *target;
    for (size_t i = 0; i < explorer->targets.count; i++)
        if ((target = step_at(explorer, explorer->targets.items[i])))
            target->is_target = true;
    for (size_t i = 0; i + 1 < explorer->steps.count; i++) {
        if (steps[i].goes_on && steps[i + 1].address == address_after(&steps[i]))
            continue;
        steps[i].ends_block = true;
        if (steps[i].goes_on && (target = step_at(explorer, address_after(&steps[i]))))
            target->is_target = true;
    }
    for (size_t i = 0; i < explorer->steps.count; i++)
        steps[i].ends_block |= i + 1 == explorer->steps.count || steps[i + 1].is_target ||
                               steps[i + 1].address == explorer->entry;
}

static void cut_blocks(Explorer *explorer, CfgFunction *function)
{
    LIST_PUSH(explorer->arena, &function->blocks, (CfgBlock){0});
    uint32_t number = 0;
    for (size_t i = 0; i < explorer->steps.count; i++) {
        ExploredInstruction *step = &explorer->steps.items[i];
        if (i == 0 || step[-1].ends_block) {
            number = step->address == explorer->entry ? 0 : (uint32_t)function->blocks.count;
            if (number > 0)
                LIST_PUSH(explorer->arena, &function->blocks, (CfgBlock){0});
            const CodeRange *range = range_holding(explorer, step->address);
            function->blocks.items[number] =
                (CfgBlock){step->address, .is_cold = range && range->is_cold};
        }
        step->block = number;
        CfgBlock *block = &function->blocks.items[number];
        block->size += step->length;
        for (int feature = 0; feature < FEATURE_COUNT; feature++)
            block->features[feature] += step->features[feature];
    }
}

static void add_edge(Explorer *explorer, CfgFunction *function, const ExploredInstruction *from,
                     uint64_t target, FlowKind kind)
{
    const ExploredInstruction *to = step_at(explorer, target);
    if (!to)
        return;
    LIST_PUSH(explorer->arena, &function->edges, (FlowEdge){from->block, to->block, kind});
    function->blocks.items[from->block].features[FEATURE_SUCCESSORS]++;
    function->blocks.items[to->block].features[FEATURE_PREDECESSORS]++;
}

static void link_block(Explorer *explorer, CfgFunction *function, const ExploredInstruction *last)
{
    if (last->goes_on)
        add_edge(explorer, function, last, address_after(last), FLOW_NEXT);
    for (uint32_t i = 0; i < last->target_count; i++) {
        uint64_t target = explorer->targets.items[last->first_target + i];
        if (!last->goes_on || target != address_after(last))
            add_edge(explorer, function, last, target, last->kind);
    }
    if (last->has_call) {
        CallEdge call = last->call;
        call.block = last->block;
        call.name = call.name ? arena_string(explorer->arena, call.name) : NULL;
        LIST_PUSH(explorer->arena, &function->calls, call);
    }
}

static void make_blocks(Explorer *explorer, CfgFunction *function)
{
    qsort(explorer->steps.items, explorer->steps.count, sizeof(ExploredInstruction), by_address);
    mark_targets(explorer);
    cut_blocks(explorer, function);
    for (int of_entry = 1; of_entry >= 0; of_entry--)
        for (const ExploredInstruction *step = explorer->steps.items;
             step < explorer->steps.items + explorer->steps.count; step++)
            if (step->ends_block && (step->block == 0) == of_entry)
                link_block(explorer, function, step);
}

bool explorer_explore(Explorer *explorer, uint32_t index, Error *error)
{
    static const RegisterValues unknown;
    arena_reset(&explorer->scratch);
    size_t start = offsetof(Explorer, entry);
    memset((char *)explorer + start, 0, sizeof *explorer - start);
    explorer->entry = explorer->cfg->functions.items[index].address;
    LIST_PUSH(&explorer->scratch, &explorer->paths, (PendingPath){explorer->entry, &unknown});
    while (explorer->paths.count > 0)
        follow_path(explorer, explorer->paths.items[--explorer->paths.count]);

    CfgFunction *function = &explorer->cfg->functions.items[index];
    if (explorer->entries_left == 0)
        return error_set(error, "%s has too many jumps through tables", function->name);
    function->returns = explorer->returns;
    function->blocks.count = function->edges.count = function->calls.count = 0;
    if (explorer->steps.count > 0)
        make_blocks(explorer, function);
    else
        LIST_PUSH(explorer->arena, &function->blocks, (CfgBlock){explorer->entry});
    return explorer->decodes_left > 0 ||
           error_set(error, "its functions share too much code to be told apart");
}
