/* The linker changes addresses, and turns some loads and calls through the GOT into direct ones.
 * So a hash covers neither. In a linked file an address cannot be told from a large constant: both
 * go into a list, in which the object file has a wildcard wherever it has a relocation. Any other
 * rewriting, as of thread-local accesses, makes the code differ, which errs on the safe side. */
#include "binary/code_copies.h"

#include "base/hash.h"
#include "binary/debug_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* No linker puts code lower. __LINE__ may be that of a later line of the statement. */
enum { LOWEST_ADDRESS = 1 << 20, STATEMENT_LINES = 4 };

typedef struct {
    uint64_t address, hash;
    uint64_t target; /* of a direct jump, or 0 */
    uint64_t numbers[3];
    int number_count;
    CodePlaces places;
} CodeStep;

typedef LIST(CodeStep) CodeSteps;

static void add_number(CodeStep *step, uint64_t number)
{
    step->hash = hash_bytes(step->hash, &number, sizeof number);
}

/* Zydis numbers its names differently from version to version. */
static void add_name(CodeStep *step, const char *name)
{
    step->hash = hash_bytes(step->hash, name ? name : "", name ? strlen(name) + 1 : 1);
}

static bool may_be_address(uint64_t value)
{
    return value >= LOWEST_ADDRESS && value <= INT32_MAX;
}

static void add_field(CodeStep *step, const Image *image, uint8_t offset, uint64_t value)
{
    bool is_open = offset > 0 && image_is_relocated(image, step->address + offset);
    if (is_open || may_be_address(value))
        step->numbers[step->number_count++] = is_open ? ANY_NUMBER : value;
    else
        add_number(step, value);
}

/* What a floating-point or vector instruction reads at `address`, if no program may change it. */
static uint64_t hash_constant(const Image *image, uint64_t address, size_t size)
{
    const Section *section = image_section(image, address);
    if (!section || !section->is_constant || size > section->size - (address - section->address))
        return ANY_NUMBER;
    for (size_t at = 0; at < size; at += sizeof(uint64_t))
        if (image_is_relocated(image, address + at))
            return ANY_NUMBER;
    return hash_bytes(HASH_START, section->bytes + (address - section->address), size) >> 32;
}

static bool uses_vectors(const Decoded *instruction)
{
    for (int i = 0; i < instruction->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        ZydisRegisterClass class = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                       ? ZydisRegisterGetClass(operand->reg.value)
                                       : ZYDIS_REGCLASS_INVALID;
        if (class == ZYDIS_REGCLASS_X87 || class == ZYDIS_REGCLASS_XMM ||
            class == ZYDIS_REGCLASS_YMM || class == ZYDIS_REGCLASS_ZMM)
            return true;
    }
    return false;
}

static void add_memory(CodeStep *step, const Image *image, const Decoded *instruction,
                       const ZydisDecodedOperand *operand)
{
    uint64_t displacement = (uint64_t)operand->mem.disp.value;
    add_name(step, ZydisRegisterGetString(operand->mem.base));
    add_name(step, ZydisRegisterGetString(operand->mem.index));
    add_number(step, (uint64_t)operand->mem.scale << 16 | operand->size);
    if (operand->mem.base == ZYDIS_REGISTER_RIP && uses_vectors(instruction))
        step->numbers[step->number_count++] = hash_constant(
            image, step->address + instruction->zydis.length + displacement, operand->size / 8);
    else if (operand->mem.base != ZYDIS_REGISTER_RIP && operand->mem.segment != ZYDIS_REGISTER_FS)
        add_field(step, image, instruction->zydis.raw.disp.offset, displacement);
}

static void add_immediate(CodeStep *step, const Image *image, const Decoded *instruction,
                          uint64_t value)
{
    ZydisMnemonic mnemonic = instruction->zydis.mnemonic;
    uint8_t offset = instruction->zydis.raw.imm[0].offset;
    int line = step->places.items[0].line;
    if ((mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_PUSH) && line > 0 &&
        value - (uint64_t)line < STATEMENT_LINES &&
        !image_is_relocated(image, step->address + offset))
        add_name(step, "__LINE__");
    else
        add_field(step, image, offset, value);
}

static bool is_by_rip(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP;
}

/* The linker may turn a load of an address into a `lea`, or into a `mov` of a number. Returns false
 * if the instruction is none of the three. */
static bool describe_address_load(CodeStep *step, const Image *image, const Decoded *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = &instruction->operands[1];
    if ((zydis->mnemonic != ZYDIS_MNEMONIC_LEA && zydis->mnemonic != ZYDIS_MNEMONIC_MOV) ||
        to->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    bool is_number = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if ((is_by_rip(from) && to->size == 64) ||
        (is_number && image_is_relocated(image, step->address + zydis->raw.imm[0].offset)))
        step->numbers[step->number_count++] = ANY_NUMBER;
    else if (is_number && may_be_address(from->imm.value.u))
        step->numbers[step->number_count++] = from->imm.value.u;
    else
        return false;
    add_name(step, ZydisRegisterGetString(ZydisRegisterGetLargestEnclosing(
                       ZYDIS_MACHINE_MODE_LONG_64, to->reg.value)));
    return true;
}

static void describe(CodeStep *step, const Image *image, const Decoded *instruction)
{
    const ZydisDecodedInstruction *zydis = &instruction->zydis;
    const ZydisDecodedOperand *operands = instruction->operands;
    if (describe_address_load(step, image, instruction))
        return;
    add_name(step, ZydisMnemonicGetString(zydis->mnemonic));
    add_number(step, !!(zydis->attributes & ZYDIS_ATTRIB_HAS_LOCK));
    for (int i = 0; i < zydis->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            step->target = zydis->mnemonic == ZYDIS_MNEMONIC_CALL
                               ? 0
                               : step->address + zydis->length + operand->imm.value.u;
        else if (zydis->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE && is_by_rip(operand))
            continue;
        else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_name(step, ZydisRegisterGetString(operand->reg.value));
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(step, image, instruction, operand);
        else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            add_immediate(step, image, instruction, operand->imm.value.u);
    }
}

static CodeSteps decode(Arena *arena, const Image *image, DebugInfo *debug, const CodeRange *range)
{
    CodeSteps steps = {0};
    Decoded instruction;
    for (uint64_t at = range->start; at < range->end && image_decode(image, at, &instruction);
         at += instruction.zydis.length) {
        CodeStep step = {at, HASH_START};
        if (instruction.zydis.mnemonic == ZYDIS_MNEMONIC_NOP ||
            !debug_locate(debug, at, &step.places))
            continue;
        describe(&step, image, &instruction);
        LIST_PUSH(arena, &steps, step);
    }
    return steps;
}

static bool is_same_function(const CodePlace *a, const CodePlace *b)
{
    return a->function_line == b->function_line && strcmp(a->function, b->function) == 0 &&
           strcmp(a->file, b->file) == 0;
}

static CodePlace keep_place(Arena *arena, const CodePlace *place)
{
    return (CodePlace){arena_string(arena, place->function), arena_string(arena, place->file),
                       place->function_line};
}

/* One function's steps, by their addresses. */
typedef struct {
    CodeCopy copy;
    LIST(const CodeStep *) steps;
} FunctionSteps;

typedef LIST(FunctionSteps) FunctionStepsList;

static FunctionSteps *find_function(Arena *arena, Arena *scratch, FunctionStepsList *all,
                                    const CodePlace *place)
{
    for (size_t i = all->count; i-- > 0;)
        if (is_same_function(&all->items[i].copy.place, place))
            return &all->items[i];
    LIST_PUSH(scratch, all, (FunctionSteps){{HASH_START, .place = keep_place(arena, place)}});
    return &all->items[all->count - 1];
}

static void note_inlined(Arena *arena, CodeCopy *copy, const CodePlace *place)
{
    for (size_t i = copy->inlined.count; i-- > 0;)
        if (is_same_function(&copy->inlined.items[i], place))
            return;
    LIST_PUSH(arena, &copy->inlined, keep_place(arena, place));
}

/* How many of its steps lie before a target within the symbol. */
static uint64_t count_before(const FunctionSteps *function, const CodeRange *range, uint64_t target)
{
    if (target < range->start || target >= range->end)
        return UINT64_MAX;
    size_t low = 0, high = function->steps.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (function->steps.items[middle]->address < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static CodeCopy sum_up(Arena *arena, const FunctionSteps *function, const CodeRange *range)
{
    CodeCopy copy = function->copy;
    copy.hash = hash_bytes(copy.hash, copy.place.function, strlen(copy.place.function));
    for (size_t i = 0; i < function->steps.count; i++) {
        const CodeStep *step = function->steps.items[i];
        uint64_t parts[] = {step->hash, count_before(function, range, step->target)};
        copy.hash = hash_bytes(copy.hash, parts, sizeof parts);
        for (int k = 0; k < step->number_count; k++)
            LIST_PUSH(arena, &copy.numbers, step->numbers[k]);
    }
    return copy;
}

static void add_symbol(Arena *arena, const Image *image, DebugInfo *debug, const CodeRange *range,
                       CodeCopies *copies)
{
    Arena scratch = {0};
    CodeSteps steps = decode(&scratch, image, debug, range);
    FunctionStepsList all = {0};
    for (const CodeStep *step = steps.items; step && step < steps.items + steps.count; step++)
        for (int i = 0; i < step->places.count; i++) {
            FunctionSteps *own = find_function(arena, &scratch, &all, &step->places.items[i]);
            LIST_PUSH(&scratch, &own->steps, step);
            for (int k = 0; k < i; k++)
                note_inlined(arena, &own->copy, &step->places.items[k]);
        }
    CompileUnit unit = debug_unit(debug, range->start);
    unit = (CompileUnit){arena_string(arena, unit.file), arena_string(arena, unit.producer)};
    for (size_t i = 0; i < all.count; i++) {
        all.items[i].copy.unit = unit;
        LIST_PUSH(arena, copies, sum_up(arena, &all.items[i], range));
    }
    arena_free(&scratch);
}

static CodeCopies list_some(Arena *arena, const Image *image, DebugInfo *debug,
                            SymbolFilter *filter, const void *context)
{
    CodeCopies copies = {0};
    CodePlaces places;
    for (size_t i = 0; debug && i < image->ranges.count; i++)
        if (debug_locate(debug, image->ranges.items[i].start, &places) &&
            (!filter || filter(context, &places.items[places.count - 1])))
            add_symbol(arena, image, debug, &image->ranges.items[i], &copies);
    return copies;
}

CodeCopies code_copies_list(Arena *arena, const Image *image, DebugInfo *debug)
{
    return list_some(arena, image, debug, NULL, NULL);
}

CodeCopies code_copies_read(Arena *arena, const char *path, SymbolFilter *filter,
                            const void *context)
{
    Arena scratch = {0};
    CodeCopies copies = {0};
    Bytes file;
    Image image;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return copies;
    if (file_read_descriptor(&scratch, descriptor, path, LARGEST_EXECUTABLE, &file, &(Error){0}) &&
        image_load(&scratch, path, file, &image, &(Error){0})) {
        Elf *elf = elf_memory(file.bytes, file.size);
        DebugInfo *debug = debug_open(&scratch, elf);
        DebugFile detached = debug ? (DebugFile){0} : debug_file_open(elf, descriptor);
        debug = detached.elf ? debug_open(&scratch, detached.elf) : debug;
        copies = list_some(arena, &image, debug, filter, context);
        debug_close(debug);
        debug_file_close(&detached);
        elf_end(elf);
    }
    close(descriptor);
    arena_free(&scratch);
    return copies;
}

static bool links_to(const CodeCopy *own, const CodeCopy *linked)
{
    bool is_same = own->hash == linked->hash && own->numbers.count == linked->numbers.count;
    for (size_t i = 0; is_same && i < own->numbers.count; i++)
        is_same = own->numbers.items[i] == ANY_NUMBER ||
                  own->numbers.items[i] == linked->numbers.items[i];
    return is_same;
}

bool code_copies_have(const CodeCopies *copies, const CodeCopy *linked)
{
    for (size_t i = 0; i < copies->count; i++)
        if (links_to(&copies->items[i], linked))
            return true;
    return false;
}
