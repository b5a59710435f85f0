#include "project/saved_run/saved_check.h"

/* A copy of the file has another name and other line numbers, which may be in its code. */
void saved_check_fill(Arena *arena, SavedCheck *check, const CompiledUnit *unit)
{
    if (check->run && file_is_same(unit->compiled.files.items->path, check->unit))
        check->checks = saved_run_check_code(arena, check->run, check->unit, &unit->object);
}
