/* Parameters take the integer registers in order. That is certain only up to the first struct. */
#include "whatif/passed_values.h"

enum { LARGEST_RESULT_IN_REGISTERS = 16, WORD = 8 };

AssumedValues passed_values_assume(Arena *arena, const Signature *signature,
                                   const PassedValues *passed, const AssumedValues *given)
{
    AssumedValues assumed = {0};
    const Type *result = signature->result;
    size_t next = result->kind == TYPE_STRUCT && result->size > LARGEST_RESULT_IN_REGISTERS;
    for (size_t i = 0; i < signature->parameters.count && next < INTEGER_ARGUMENTS; i++) {
        const Member *parameter = &signature->parameters.items[i];
        TypeKind kind = parameter->type->kind;
        if (kind == TYPE_FLOAT)
            continue;
        if ((kind != TYPE_INTEGER && kind != TYPE_POINTER) || parameter->type->size > WORD)
            break;
        PassedValue value = passed->of[next++];
        if (kind == TYPE_INTEGER && value.kind == PASSED_NUMBER)
            LIST_PUSH(arena, &assumed, (AssumedValue){parameter->name, value.value, true});
        if (kind == TYPE_POINTER && value.kind == PASSED_BLOCK)
            LIST_PUSH(
                arena, &assumed,
                (AssumedValue){assumed_bytes_name(arena, parameter->name), value.value, true});
    }
    for (size_t i = 0; i < given->count; i++)
        LIST_PUSH(arena, &assumed, given->items[i]);
    return assumed;
}
