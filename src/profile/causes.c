#include "profile/causes.h"

KernelCause *causes_find(Arena *arena, Causes *causes, KernelCause key)
{
    size_t fresh = causes->kernel.count;
    size_t index =
        *map_slot(arena, &causes->kernel_indexes, &key, offsetof(KernelCause, count), fresh);
    if (index == fresh)
        LIST_PUSH(arena, &causes->kernel, key);
    return &causes->kernel.items[index];
}
