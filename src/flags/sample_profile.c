/* Within one copy of a function, a line's count is that of its busiest instruction. Copies that
 * have the same place in the profile are added up. */
#include "flags/sample_profile.h"

#include <inttypes.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"
enum { LARGEST_OFFSET = UINT16_MAX, DEEPEST_INLINING = 64 };

static bool is_c_name(const char *name)
{
    return *name && !name[strspn(name, NAME_CHARACTERS)];
}

/* SIZE_MAX for a line that the format cannot place, as one of an included file may be. */
static size_t offset_of(const FunctionPlace *function, int64_t line)
{
    int64_t offset = line - function->line;
    return function->line > 0 && offset >= 0 && offset <= LARGEST_OFFSET ? (size_t)offset
                                                                         : SIZE_MAX;
}

static ProfiledLine *line_at(Arena *arena, ProfiledFunction *function, size_t offset)
{
    while (function->lines.count <= offset)
        LIST_PUSH(arena, &function->lines, (ProfiledLine){0});
    return &function->lines.items[offset];
}

static ProfiledFunction *inlined_at(Arena *arena, ProfiledFunction *outer, const char *name,
                                    size_t offset)
{
    for (size_t i = 0; i < outer->inlined.count; i++)
        if (outer->inlined.items[i]->call_offset == offset &&
            strcmp(outer->inlined.items[i]->name, name) == 0)
            return outer->inlined.items[i];
    ProfiledFunction *copy = ARENA_NEW(arena, ProfiledFunction, 1);
    *copy = (ProfiledFunction){name, offset};
    LIST_PUSH(arena, &outer->inlined, copy);
    return copy;
}

/* Functions by name. */
typedef struct {
    ProfiledFunctions list;
    Map indexes;
} NamedFunctions;

static ProfiledFunction *find_named(const NamedFunctions *named, const char *name)
{
    size_t index;
    return map_find(&named->indexes, name, strlen(name), &index) && index < named->list.count
               ? named->list.items[index]
               : NULL;
}

static ProfiledFunction *provide_named(Arena *arena, NamedFunctions *named, const char *name)
{
    ProfiledFunction *function = find_named(named, name);
    if (function)
        return function;
    map_slot(arena, &named->indexes, name, strlen(name), named->list.count);
    function = ARENA_NEW(arena, ProfiledFunction, 1);
    function->name = name;
    LIST_PUSH(arena, &named->list, function);
    return function;
}

static void add_lines(Arena *arena, ProfiledFunction *sum, const ProfiledFunction *more)
{
    for (size_t i = 0; i < more->lines.count; i++)
        line_at(arena, sum, i)->count += more->lines.items[i].count;
}

/* ---- From a run ---- */

/* One for each scope. */
static ProfiledFunction *count_scopes(Arena *arena, const Assembly *assembly)
{
    ProfiledFunction *scopes = ARENA_NEW(arena, ProfiledFunction, assembly->scopes.count);
    for (size_t i = 0; i < assembly->instructions.count; i++) {
        const AssemblyInstruction *instruction = &assembly->instructions.items[i];
        const AssemblyScope *scope = &assembly->scopes.items[instruction->scope];
        size_t offset = offset_of(&assembly->functions.items[scope->function], instruction->line);
        int64_t count = instruction->cost.of[COST_INSTRUCTIONS];
        if (offset == SIZE_MAX)
            continue;
        ProfiledLine *line = line_at(arena, &scopes[instruction->scope], offset);
        line->count = count > line->count ? count : line->count;
    }
    return scopes;
}

static void add_scopes(Arena *arena, const Assembly *assembly, const StringList *objects,
                       NamedFunctions *named)
{
    const ProfiledFunction *counted = count_scopes(arena, assembly);
    ProfiledFunction **homes = ARENA_NEW(arena, ProfiledFunction *, assembly->scopes.count);
    int *depths = ARENA_NEW(arena, int, assembly->scopes.count);
    for (size_t i = 0; i < assembly->scopes.count; i++) {
        const AssemblyScope *scope = &assembly->scopes.items[i];
        const FunctionPlace *place = &assembly->functions.items[scope->function];
        if (!*place->file || !is_c_name(place->name) || !strings_contain(objects, place->object))
            continue;
        if (scope->outer == NO_VALUE) {
            homes[i] = provide_named(arena, named, place->name);
        } else {
            int64_t caller = assembly->scopes.items[scope->outer].function;
            size_t offset = offset_of(&assembly->functions.items[caller], scope->line);
            depths[i] = depths[scope->outer] + 1;
            if (!homes[scope->outer] || offset == SIZE_MAX || depths[i] > DEEPEST_INLINING)
                continue;
            homes[i] = inlined_at(arena, homes[scope->outer], place->name, offset);
        }
        add_lines(arena, homes[i], &counted[i]);
    }
}

static void add_calls(Arena *arena, const CallTree *calls, const NamedFunctions *named)
{
    for (const CallCount *call = calls->counts.items;
         call < calls->counts.items + calls->counts.count; call++) {
        const FunctionPlace *from = &calls->functions.items[call->caller];
        const char *name = calls->functions.items[call->callee].name;
        ProfiledFunction *caller = find_named(named, from->name), *callee = find_named(named, name);
        size_t offset = offset_of(from, call->line);
        if (callee)
            callee->entries += call->count;
        if (caller && is_c_name(name) && offset < caller->lines.count &&
            caller->lines.items[offset].count > 0)
            LIST_PUSH(arena, &caller->lines.items[offset].targets, (CallTarget){name, call->count});
    }
}

ProfiledFunctions sample_profile_gather(Arena *arena, const Result *run, const StringList *objects)
{
    NamedFunctions named = {0};
    add_scopes(arena, run->assembly, objects, &named);
    if (run->calls)
        add_calls(arena, run->calls, &named);
    return named.list;
}

/* ---- As text. A line with no count is written too, or it would be guessed. ---- */

static int64_t total_of(const ProfiledFunction *function)
{
    int64_t total = 0;
    for (size_t i = 0; i < function->lines.count; i++)
        total += function->lines.items[i].count;
    for (size_t i = 0; i < function->inlined.count; i++)
        total += total_of(function->inlined.items[i]);
    return total;
}

static bool inlines_at(const ProfiledFunction *function, size_t offset)
{
    for (size_t i = 0; i < function->inlined.count; i++)
        if (function->inlined.items[i]->call_offset == offset)
            return true;
    return false;
}

static void put_body(Buffer *out, const ProfiledFunction *function, int depth)
{
    for (size_t i = 0; i < function->lines.count; i++) {
        const ProfiledLine *line = &function->lines.items[i];
        if (line->count == 0 && inlines_at(function, i))
            continue;
        buffer_format(out, "%*s%zu: %" PRId64, depth, "", i, line->count);
        for (size_t j = 0; j < line->targets.count; j++)
            buffer_format(out, " %s:%" PRId64, line->targets.items[j].name,
                          line->targets.items[j].count);
        buffer_put_char(out, '\n');
    }
    for (size_t i = 0; i < function->inlined.count; i++) {
        const ProfiledFunction *copy = function->inlined.items[i];
        buffer_format(out, "%*s%zu: %s:%" PRId64 "\n", depth, "", copy->call_offset, copy->name,
                      total_of(copy));
        put_body(out, copy, depth + 1);
    }
}

void sample_profile_put(Buffer *out, const ProfiledFunctions *functions)
{
    for (size_t i = 0; i < functions->count; i++) {
        const ProfiledFunction *function = functions->items[i];
        buffer_format(out, "%s:%" PRId64 ":%" PRId64 "\n", function->name, total_of(function),
                      function->entries);
        put_body(out, function, 1);
    }
}
