#include "records/traced/assembly.h"

#include "records/json.h"

#include <limits.h>

enum { DEEPEST_NESTING = 64 /* of loops, and of scopes */ };

int64_t assembly_holder(const Assembly *assembly, int64_t scope)
{
    while (assembly->scopes.items[scope].outer != NO_VALUE)
        scope = assembly->scopes.items[scope].outer;
    return scope;
}

static const JsonColumn scope_columns[] = {
    {"function", offsetof(AssemblyScope, function), 0, INT_MAX},
    {"outer", offsetof(AssemblyScope, outer), NO_VALUE, INT_MAX},
    {"line", offsetof(AssemblyScope, line), 0, INT_MAX},
};
static const JsonColumn instruction_columns[] = {
    {"address", offsetof(AssemblyInstruction, address), 0, LARGEST_COUNT},
    {"size", offsetof(AssemblyInstruction, size), 0, UINT8_MAX},
    {"scope", offsetof(AssemblyInstruction, scope), 0, INT_MAX},
    {"line", offsetof(AssemblyInstruction, line), 0, INT_MAX},
    RUN_COST_COLUMNS(AssemblyInstruction, "executions"),
    {"mispredicts", offsetof(AssemblyInstruction, mispredicts), NO_VALUE, LARGEST_COUNT},
    {"l1_misses", offsetof(AssemblyInstruction, l1_misses), NO_VALUE, LARGEST_COUNT},
    {"l2_misses", offsetof(AssemblyInstruction, l2_misses), NO_VALUE, LARGEST_COUNT},
    {"l3_misses", offsetof(AssemblyInstruction, l3_misses), NO_VALUE, LARGEST_COUNT},
    {"taken", offsetof(AssemblyInstruction, taken), NO_VALUE, LARGEST_COUNT},
    {"samples", offsetof(AssemblyInstruction, samples), NO_VALUE, LARGEST_COUNT},
    {"loop_depth", offsetof(AssemblyInstruction, loop_depth), 0, DEEPEST_NESTING},
    {"loop_entries", offsetof(AssemblyInstruction, loop_entries), NO_VALUE, LARGEST_COUNT},
};
static const JsonLayout scope_layout = {scope_columns, COUNT_OF(scope_columns),
                                        sizeof(AssemblyScope)},
                        instruction_layout = {instruction_columns, COUNT_OF(instruction_columns),
                                              sizeof(AssemblyInstruction)};

json_t *assembly_to_json(const Assembly *assembly)
{
    json_t *instructions = columns_to_json(instruction_layout, assembly->instructions.items,
                                           assembly->instructions.count);
    json_t *texts = json_array();
    for (size_t i = 0; i < assembly->instructions.count; i++)
        json_array_append_new(texts, json_text(assembly->instructions.items[i].text));
    json_object_set_new(instructions, "text", texts);
    return json_pack("{si so so so}", "version", ASSEMBLY_VERSION, "functions",
                     function_places_to_json(&assembly->functions), "scopes",
                     columns_to_json(scope_layout, assembly->scopes.items, assembly->scopes.count),
                     "instructions", instructions);
}

static bool scopes_are_sound(Arena *arena, const Assembly *assembly)
{
    uint8_t *depths = ARENA_NEW(arena, uint8_t, assembly->scopes.count);
    for (size_t i = 0; i < assembly->scopes.count; i++) {
        const AssemblyScope *scope = &assembly->scopes.items[i];
        if (scope->outer >= (int64_t)i || scope->function >= (int64_t)assembly->functions.count)
            return false;
        depths[i] = scope->outer == NO_VALUE ? 0 : depths[scope->outer] + 1;
        if (depths[i] > DEEPEST_NESTING)
            return false;
    }
    return true;
}

static bool read_texts(Arena *arena, const json_t *texts, Assembly *assembly)
{
    RunCost total = {0};
    for (size_t i = 0; i < assembly->instructions.count; i++) {
        AssemblyInstruction *instruction = &assembly->instructions.items[i];
        const char *text = json_string_value(json_array_get(texts, i));
        if (!text || instruction->scope >= (int64_t)assembly->scopes.count ||
            !run_cost_add_checked(&total, &instruction->cost))
            return false;
        instruction->text = arena_string(arena, text);
    }
    return true;
}

const Assembly *assembly_from_json(Arena *arena, json_t *object)
{
    Assembly *assembly = ARENA_NEW(arena, Assembly, 1);
    const json_t *instructions = json_object_get(object, "instructions");
    assembly->scopes.items = columns_from_json(
        arena, scope_layout, json_object_get(object, "scopes"), &assembly->scopes.count);
    assembly->instructions.items =
        columns_from_json(arena, instruction_layout, instructions, &assembly->instructions.count);
    bool ok = json_integer_value(json_object_get(object, "version")) == ASSEMBLY_VERSION &&
              function_places_from_json(arena, json_object_get(object, "functions"),
                                        &assembly->functions) &&
              assembly->scopes.items && assembly->instructions.items &&
              scopes_are_sound(arena, assembly) &&
              read_texts(arena, json_object_get(instructions, "text"), assembly);
    return ok ? assembly : NULL;
}
