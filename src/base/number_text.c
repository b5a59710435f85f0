#include "base/number_text.h"

#include <math.h>

const char *text_count(Arena *arena, double count)
{
    if (count < 0)
        return arena_format(arena, "-%s", text_count(arena, -count));
    count = round(count);
    return count < 1000 ? arena_format(arena, "%.0f", count)
                        : arena_format(arena, "%s,%03.0f", text_count(arena, floor(count / 1000)),
                                       fmod(count, 1000));
}

const char *text_bytes(Arena *arena, double bytes)
{
    static const char *const units[] = {"bytes", "KB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return arena_format(arena, "%.0f %s", bytes,
                        unit == 0 && round(bytes) == 1 ? "byte" : units[unit]);
}
