/* A flag is always tried beside those that are already accepted, since some need others, as
 * -mpreferred-stack-boundary=3 needs -mno-sse, and some exclude others. */
#include "toolchain/flag_filter.h"

#include "toolchain/command_line.h"

#include <string.h>

typedef struct {
    const Compiler *compiler;
    const StringList *flags;
    bool *accepted;
} FlagTrial;

static bool compiles(const FlagTrial *trial)
{
    Arena scratch = {0};
    CompileArguments chosen = {0};
    for (size_t i = 0; i < trial->flags->count; i++)
        if (trial->accepted[i])
            LIST_PUSH(&scratch, &chosen.of[ARGUMENT_FLAG], trial->flags->items[i]);
    StringList words = arguments_list(&scratch, &chosen);
    bool ok = compiler_tolerates(trial->compiler, &words);
    arena_free(&scratch);
    return ok;
}

static void try_range(const FlagTrial *trial, size_t first, size_t count)
{
    memset(trial->accepted + first, true, count);
    if (compiles(trial))
        return;
    memset(trial->accepted + first, false, count);
    if (count > 1) {
        try_range(trial, first, count / 2);
        try_range(trial, first + count / 2, count - count / 2);
    }
}

/* A compiler that fails with no flags at all tells nothing about them. */
static const bool *ask(Arena *arena, const Compiler *compiler, const StringList *flags)
{
    FlagTrial trial = {compiler, flags, ARENA_NEW(arena, bool, flags->count)};
    try_range(&trial, 0, flags->count);
    if (!memchr(trial.accepted, true, flags->count) && !compiles(&trial))
        return memset(trial.accepted, true, flags->count);
    for (size_t i = 0; i + 1 < flags->count; i++)
        if (!trial.accepted[i])
            try_range(&trial, i, 1);
    return trial.accepted;
}

void flag_filter_apply(Arena *arena, const Compiler *compiler, FlagFilter *filter,
                       CompileArguments *arguments)
{
    StringList flags = arguments->of[ARGUMENT_FLAG];
    if (flags.count == 0)
        return;
    const char *key = command_line_join(arena, &flags);
    size_t place = *map_slot(arena, &filter->places, key, strlen(key), filter->accepted.count);
    if (place == filter->accepted.count)
        LIST_PUSH(arena, &filter->accepted, ask(arena, compiler, &flags));
    arguments->of[ARGUMENT_FLAG] = arguments->refused = (StringList){0};
    for (size_t i = 0; i < flags.count; i++)
        if (filter->accepted.items[place][i])
            LIST_PUSH(arena, &arguments->of[ARGUMENT_FLAG], flags.items[i]);
        else if (strncmp(flags.items[i], "-Wno-", strlen("-Wno-")) != 0)
            LIST_PUSH(arena, &arguments->refused, flags.items[i]);
}
