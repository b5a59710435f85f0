/* Debug information says which variable a register holds. Where it names none, the instruction that
 * wrote the register may tell: it copied a known pointer, moved one along, or loaded a field. */
#include "observe/data.h"

#include "binary/variables.h"

#include <math.h>
#include <string.h>

enum { MOST_HOPS = 5 };

/* What a register points into. It has no type if that is unknown. */
typedef struct {
    const char *name;
    const Type *type;
    int64_t offset;
    bool is_variable; /* the name is the thing's own, and not a pointer's */
} Pointee;

static AccessedField find_field(ObservedRun *run, const ObservedInstruction *instruction, int hops);

static Types *types_of(ObservedRun *run, const ObservedInstruction *instruction)
{
    Types **types = &run->types[instruction->site->object];
    return *types = *types ? *types : types_create(run->arena);
}

static DebugInfo *debug_of(const ObservedRun *run, const ObservedInstruction *instruction)
{
    return binary_debug(profile_binary(run->profile, instruction->site->object));
}

static Pointee find_pointee(ObservedRun *run, const ObservedInstruction *instruction, int hops);

static Pointee written_by(ObservedRun *run, const ObservedInstruction *writer, int hops)
{
    const Op *op = &writer->op;
    bool moves = op->mnemonic == ZYDIS_MNEMONIC_MOV && op->operands[0].size == sizeof(uint64_t);
    if (moves && op->loads) {
        AccessedField loaded = find_field(run, writer, hops);
        bool is_pointer = loaded.field.type && loaded.field.type->kind == TYPE_POINTER &&
                          loaded.field.type->target->kind != TYPE_UNKNOWN;
        return is_pointer ? (Pointee){loaded.name, loaded.field.type->target} : (Pointee){0};
    }
    bool adds = op->mnemonic == ZYDIS_MNEMONIC_ADD && !op->loads;
    if (!moves && !adds && op->mnemonic != ZYDIS_MNEMONIC_LEA)
        return (Pointee){0};
    Pointee pointee = find_pointee(run, writer, hops);
    pointee.offset += adds ? op->number : op->displacement;
    return pointee;
}

static Pointee find_pointee(ObservedRun *run, const ObservedInstruction *instruction, int hops)
{
    uint8_t registers[2];
    observed_pointer_registers(&instruction->op, registers);
    DebugInfo *debug = debug_of(run, instruction);
    Pointee found = {0};
    for (int i = 0; debug && hops > 0 && !found.type && i < 2; i++) {
        if (registers[i] >= GENERAL_REGISTERS || registers[i] == RSP ||
            (i == 1 && instruction->op.scale > 1))
            continue;
        Member variable = variables_in_register(debug, types_of(run, instruction),
                                                instruction->op.address, registers[i]);
        if (variable.type)
            found = (Pointee){variable.name, variable.type->target};
        else if (instruction->writers[i])
            found = written_by(run, instruction->writers[i], hops - 1);
    }
    return found;
}

/* Where it last went, if it only ever goes to one piece of data, of this kind; or NULL. */
static const DataRange *sole_range(const ObservedInstruction *instruction, DataKind kind)
{
    const ObservedAccess *access = instruction->access;
    const ObservedData *data = access && access->uses.count == 1 ? access->last_range.data : NULL;
    return data && data->kind == kind ? &access->last_range : NULL;
}

static Pointee find_global(ObservedRun *run, const ObservedInstruction *instruction)
{
    const DataRange *range = sole_range(instruction, DATA_GLOBAL);
    DebugInfo *debug = debug_of(run, instruction);
    if (!debug || !range)
        return (Pointee){0};
    const char *scope = strrchr(range->data->name, ':');
    Member variable = variables_named(debug, types_of(run, instruction), instruction->op.address,
                                      scope ? scope + 1 : range->data->name);
    return (Pointee){range->data->name, variable.type ? variable.type : &type_unknown,
                     (int64_t)(instruction->access->last_address - range->start), true};
}

/* Just after the allocator returns, its result is often a variable's. */
static Pointee find_block(ObservedRun *run, const ObservedInstruction *instruction)
{
    enum { SHORTEST_CALL = 5, NEXT_MOVE_END = 9 };
    const DataRange *range = sole_range(instruction, DATA_HEAP);
    const InstructionProfile *call = range ? range->data->site : NULL;
    DebugInfo *debug =
        call && call->object == instruction->site->object ? debug_of(run, instruction) : NULL;
    for (uint64_t after = SHORTEST_CALL; debug && after <= NEXT_MOVE_END; after++) {
        uint64_t address =
            instruction->op.address - instruction->site->offset + call->offset + after;
        Member variable = variables_in_register(debug, types_of(run, instruction), address, RAX);
        if (variable.type)
            return (Pointee){variable.name, variable.type->target,
                             (int64_t)(instruction->access->last_address - range->start)};
    }
    return (Pointee){0};
}

/* A loop over an array of structs often has a pointer of the compiler's own. */
static Pointee find_by_stride(ObservedRun *run, const ObservedInstruction *instruction)
{
    enum { SMALLEST_STRUCT = 24 }; /* shorter strides are often those of vectors */
    const DataRange *range = sole_range(instruction, DATA_HEAP);
    DebugInfo *debug = debug_of(run, instruction);
    double stride = range && debug ? fabs(observed_stride(instruction, 0.7)) : 0;
    if (!(stride >= SMALLEST_STRUCT) || fmod((double)range->size, stride) != 0)
        return (Pointee){0};
    Member variable = variables_pointing_to(debug, types_of(run, instruction),
                                            instruction->op.address, (uint64_t)stride);
    return (Pointee){variable.name, variable.type ? variable.type->target : NULL,
                     (int64_t)(instruction->access->last_address - range->start)};
}

/* Past its end lies the rest of its last array, or else the next one of its kind. */
static uint64_t offset_within(const Type *type, int64_t offset)
{
    const Member *last =
        type->members.count > 0 ? &type->members.items[type->members.count - 1] : NULL;
    int64_t size = (int64_t)type->size;
    if (size == 0 || (last && last->type->kind == TYPE_ARRAY && offset >= size))
        return last ? last->offset : 0;
    return (uint64_t)((offset % size + size) % size);
}

static AccessedField find_field(ObservedRun *run, const ObservedInstruction *instruction, int hops)
{
    Pointee pointee = find_global(run, instruction);
    if (!pointee.type) {
        pointee = find_pointee(run, instruction, hops);
        pointee.offset += instruction->op.displacement;
    }
    pointee = pointee.type ? pointee : find_block(run, instruction);
    pointee = pointee.type ? pointee : find_by_stride(run, instruction);
    if (!pointee.type)
        return (AccessedField){0};
    bool is_array = pointee.type->kind == TYPE_ARRAY;
    const Type *type = is_array ? pointee.type->target : pointee.type;
    Member field = type_leaf(run->arena, type, offset_within(type, pointee.offset)).member;
    const char *step = !pointee.is_variable && *field.name ? "->"
                       : is_array || !pointee.is_variable  ? (*field.name ? "[]." : "[]")
                                                           : (*field.name ? "." : "");
    return (AccessedField){arena_format(run->arena, "%s%s%s", pointee.name, step, field.name),
                           type->kind == TYPE_STRUCT ? type : NULL, field};
}

const AccessedField *observed_field(ObservedRun *run, const ObservedInstruction *instruction)
{
    ObservedAccess *access = instruction->access;
    if (!access->field) {
        AccessedField *field = ARENA_NEW(run->arena, AccessedField, 1);
        *field = instruction->own ? find_field(run, instruction, MOST_HOPS) : (AccessedField){0};
        access->field = field;
    }
    return access->field;
}
