#include "code/linked_units.h"

#include <assert.h>
#include <string.h>

LinkedUnits linked_units_list(Arena *arena, const Object *linked)
{
    LinkedUnits units = {0};
    Map known = {0};
    for (uint32_t i = 0; linked->debug && i < linked->cfg.functions.count; i++) {
        uint64_t address = linked->cfg.functions.items[i].address;
        DebugScopes scopes = debug_scopes(linked->debug, address);
        if (scopes.count < 2)
            continue;
        const void *unit = scopes.entries[scopes.count - 1].addr;
        size_t index = *map_slot(arena, &known, &unit, sizeof unit, units.count);
        if (index == units.count)
            LIST_PUSH(arena, &units, (LinkedUnit){debug_unit(linked->debug, address)});
        assert(index < units.count);
        LIST_PUSH(arena, &units.items[index].functions, i);
    }
    return units;
}

static CfgFunction detach(Arena *arena, const Cfg *linked, const Map *members, uint32_t index)
{
    CfgFunction function = linked->functions.items[index];
    CallEdge *calls = ARENA_NEW(arena, CallEdge, function.calls.count);
    for (size_t i = 0; i < function.calls.count; i++) {
        CallEdge call = function.calls.items[i];
        size_t local = CFG_NONE;
        if (call.function != CFG_NONE &&
            !map_find(members, &call.function, sizeof call.function, &local))
            call.name = linked->functions.items[call.function].name;
        call.function = (uint32_t)local;
        calls[i] = call;
    }
    function.calls.items = calls;
    function.calls.capacity = function.calls.count;
    return function;
}

const Object *linked_unit_open(Arena *arena, const Object *linked, const LinkedUnit *unit)
{
    assert(unit->functions.count > 0);
    Object *object = ARENA_NEW(arena, Object, 1);
    *object = (Object){linked->image, .elf = linked->elf, .debug = linked->debug};
    Map members = {0};
    for (size_t i = 0; i < unit->functions.count; i++)
        map_slot(arena, &members, &unit->functions.items[i], sizeof(uint32_t), i);
    for (size_t i = 0; i < unit->functions.count; i++)
        LIST_PUSH(arena, &object->cfg.functions,
                  detach(arena, &linked->cfg, &members, unit->functions.items[i]));

    DebugScopes scopes = debug_scopes(linked->debug, object->cfg.functions.items->address);
    object->types = types_read_unit(arena, &scopes.entries[scopes.count - 1]);
    memset(&object->image.data, 0, sizeof object->image.data);
    for (size_t i = 0; i < linked->image.data.count; i++)
        if (types_has_variable_at(object->types, linked->image.data.items[i].address))
            LIST_PUSH(arena, &object->image.data, linked->image.data.items[i]);
    return object;
}
