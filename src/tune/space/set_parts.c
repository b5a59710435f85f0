#include "tune/space/set_parts.h"

#include "flags/space.h"

#include <string.h>

SetParts set_parts(Arena *arena, const char *set)
{
    StringList words = flag_set_split(arena, set);
    SetParts parts = {""};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (*word == '-')
            parts.flags = arena_format(arena, "%s%s%s", parts.flags, *parts.flags ? " " : "", word);
        else if (strcmp(word, PARTIAL_MARK) == 0)
            parts.is_partial = true;
        else if (strncmp(word, COMPILER_SETTING, strlen(COMPILER_SETTING)) == 0)
            parts.compiler = word + strlen(COMPILER_SETTING);
        else
            LIST_PUSH(arena, &parts.environment, word);
    }
    return parts;
}
