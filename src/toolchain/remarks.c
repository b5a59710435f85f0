#include "toolchain/remarks.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *words;
    Obstacle obstacle;
} phrases[] = {
    {" = sqrt", OBSTACLE_ERRNO},
    {"number of iterations cannot be computed", OBSTACLE_BOUND},
    {"would need a runtime alias check", OBSTACLE_ALIASING},
    {"evolution of base is not affine", OBSTACLE_WRAPPING},
    {"evolution of offset is not affine", OBSTACLE_WRAPPING},
    {"scalar iterations would need to be peeled", OBSTACLE_REMAINDER},
    {"control flow in loop", OBSTACLE_CONTROL_FLOW},
    {"possible dependence between data-refs", OBSTACLE_DEPENDENCE},
};

Remarks remarks_read(Arena *arena, const char *text, const char *path)
{
    Remarks remarks = {0};
    size_t start = strlen(path);
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        if (length <= start || strncmp(text, path, start) != 0 || text[start] != ':')
            continue;
        for (size_t i = 0; i < COUNT_OF(phrases); i++)
            if (memmem(text + start, length - start, phrases[i].words, strlen(phrases[i].words)))
                LIST_PUSH(arena, &remarks,
                          (Remark){(int)strtol(text + start + 1, NULL, 10), phrases[i].obstacle});
    }
    return remarks;
}

unsigned remarks_between(const Remarks *remarks, int first_line, int last_line)
{
    unsigned obstacles = 0;
    for (size_t i = 0; i < remarks->count; i++)
        if (remarks->items[i].line >= first_line && remarks->items[i].line <= last_line)
            obstacles |= 1U << remarks->items[i].obstacle;
    return obstacles;
}
