#include "tune/space/flag_space.h"

#include "base/buffer.h"
#include "flags/conflicts.h"
#include "flags/fma.h"
#include "tune/space/set_parts.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const OptionRow compiler_option = {.profile = PROFILE_OF_ITS_OWN, .is_lever = true};
static const OptionRow partial_option = {.is_lever = true};

/* Tries many flags at once, and bisects only if the compiler refuses them. */
static void mark_accepted(Arena *arena, const Compiler *compiler, const FlagSpace *all,
                          const size_t *asked, size_t count, bool *accepted)
{
    StringList flags = flag_set_split(arena, "-O3");
    for (size_t i = 0; i < count; i++) {
        StringList own = flag_set_split(arena, set_parts(arena, all->items[asked[i]].flags).flags);
        strings_append(arena, &flags, &own);
    }
    if (compiler_accepts(compiler, &flags)) {
        for (size_t i = 0; i < count; i++)
            accepted[asked[i]] = true;
    } else if (count > 1) {
        mark_accepted(arena, compiler, all, asked, count / 2, accepted);
        mark_accepted(arena, compiler, all, asked + count / 2, count - count / 2, accepted);
    }
}

static CompilerFamily family_of(const Compiler *compiler)
{
    return compiler->is_clang ? FAMILY_CLANG : FAMILY_GCC;
}

/* The user's own value of a variable stands. */
static bool is_set_already(Arena *arena, const char *choice)
{
    StringList settings = set_parts(arena, choice).environment;
    return settings.count > 0 &&
           getenv(arena_copy(arena, settings.items[0], strcspn(settings.items[0], "=")));
}

static void add_table(Arena *arena, FlagSpace *space, const OptionTable *table,
                      const Compiler *compiler, unsigned allowed)
{
    CompilerFamily family = table == &shared_options ? FAMILY_UNKNOWN : family_of(compiler);
    FlagSpace all = {0};
    LIST(size_t) asked[MOST_CHOICES] = {0}; /* so that no trial has two choices of one option */
    bool accepted[SPACE_MOST_CHOICES] = {0};
    for (const OptionRow *row = table->rows; row < table->rows + table->count; row++) {
        if (row->needs & ~allowed || row->unless & allowed)
            continue;
        for (size_t i = 0; i < MOST_CHOICES && row->choices[i]; i++) {
            assert(space->count + all.count < SPACE_MOST_CHOICES);
            if (table == &shared_options && !row->is_lever)
                accepted[all.count] = true;
            else if (!is_set_already(arena, row->choices[i]))
                LIST_PUSH(arena, &asked[i], all.count);
            LIST_PUSH(arena, &all,
                      (Choice){fma_disable(arena, row->choices[i], compiler), row, row->choices[i],
                               family});
        }
    }
    for (size_t i = 0; i < MOST_CHOICES; i++)
        if (asked[i].count > 0)
            mark_accepted(arena, compiler, &all, asked[i].items, asked[i].count, accepted);
    for (size_t i = 0; i < all.count; i++)
        if (accepted[i])
            LIST_PUSH(arena, space, all.items[i]);
}

static const OptionTable *table_of(const Compiler *compiler)
{
    return compiler->is_clang ? &clang_options : &gcc_options;
}

FlagSpace flag_space_open(Arena *arena, const Compiler *compiler, unsigned allowed)
{
    FlagSpace space = {.family = family_of(compiler)};
    add_table(arena, &space, &shared_options, compiler, allowed);
    add_table(arena, &space, table_of(compiler), compiler, allowed);
    return space;
}

void flag_space_add_compiler(Arena *arena, FlagSpace *space, const Compiler *compiler,
                             unsigned allowed)
{
    const char *name = arena_format(arena, COMPILER_SETTING "%s", compiler->command.items[0]);
    LIST_PUSH(arena, space, (Choice){name, &compiler_option, name, family_of(compiler)});
    if (family_of(compiler) != space->family)
        add_table(arena, space, table_of(compiler), compiler, allowed);
}

void flag_space_add_partial(Arena *arena, FlagSpace *space)
{
    LIST_PUSH(arena, space, (Choice){PARTIAL_MARK, &partial_option, PARTIAL_MARK});
    assert(space->count <= SPACE_MOST_CHOICES);
}

bool choice_is_compiler(const Choice *choice)
{
    return choice->option == &compiler_option;
}

/* An LLVM option is identified by what follows -mllvm. */
static bool is_settled(Arena *arena, const char *set, const StringList *own)
{
    StringList flags = flag_set_split(arena, set_parts(arena, set).flags);
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (strcmp(flag, "-mllvm") == 0 && i + 1 < flags.count)
            flag = arena_format(arena, "-mllvm %s", flags.items[++i]);
        if (flag_conflict(flag, own) || (flags.count == 1 && options_find_last(own, flag)))
            return true;
    }
    return false;
}

void flag_space_drop_conflicts(FlagSpace *space, const StringList *own)
{
    Arena scratch = {0};
    size_t count = LEVEL_CHOICE + 1;
    for (size_t i = count; i < space->count; i++)
        if (!is_settled(&scratch, space->items[i].flags, own))
            space->items[count++] = space->items[i];
    space->count = count;
    arena_free(&scratch);
}

void selection_set(const FlagSpace *space, Selection *selection, size_t choice)
{
    for (size_t i = 0; i < space->count; i++)
        if (space->items[i].option == space->items[choice].option)
            selection->has[i] = i == choice;
}

static bool has_start(const FlagSpace *space, const Selection *selection, const char *start)
{
    if (strcmp(start, "-O3") == 0)
        return !selection->has[LEVEL_CHOICE];
    for (size_t i = 0; i < space->count; i++)
        if (selection->has[i] && strncmp(space->items[i].flags, start, strlen(start)) == 0)
            return true;
    return false;
}

static bool suits_compiler(const FlagSpace *space, const Selection *selection, const Choice *choice)
{
    CompilerFamily family = space->family;
    for (size_t i = 0; i < space->count; i++)
        if (selection->has[i] && choice_is_compiler(&space->items[i]))
            family = space->items[i].family;
    return choice->family == FAMILY_UNKNOWN || choice->family == family ||
           choice_is_compiler(choice);
}

bool selection_admits(const FlagSpace *space, const Selection *selection, size_t choice)
{
    const OptionRow *option = space->items[choice].option;
    return suits_compiler(space, selection, &space->items[choice]) &&
           (!option->with || has_start(space, selection, option->with)) &&
           !(option->profile == PROFILE_INVALIDATED && has_start(space, selection, PROFILE_FLAG));
}

void selection_tidy(const FlagSpace *space, Selection *selection)
{
    for (size_t i = 0; i < space->count; i++)
        selection->has[i] = selection->has[i] && selection_admits(space, selection, i);
}

size_t selection_size(const FlagSpace *space, const Selection *selection)
{
    size_t size = 0;
    for (size_t i = LEVEL_CHOICE + 1; i < space->count; i++)
        size += selection->has[i] && space->items[i].option != &partial_option;
    return size;
}

const char *selection_flags(Arena *arena, const FlagSpace *space, const Selection *selection)
{
    Buffer text = {0};
    buffer_put(&text, selection->has[LEVEL_CHOICE] ? space->items[LEVEL_CHOICE].flags : "-O3");
    for (size_t i = LEVEL_CHOICE + 1; i < space->count; i++)
        if (selection->has[i])
            buffer_format(&text, " %s", space->items[i].flags);
    const char *flags = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return flags;
}

/* If two choices of an option both match, the longer contains the other and is first in the
 * table. */
Selection selection_with(const FlagSpace *space, Selection selection, const char *set)
{
    for (size_t i = space->count; i-- > 0;)
        if (flag_set_has(set, space->items[i].name))
            selection_set(space, &selection, i);
    selection_tidy(space, &selection);
    return selection;
}

Selection selection_parse(const FlagSpace *space, const char *set)
{
    return selection_with(space, (Selection){0}, set);
}

Selection selection_for_profile(const FlagSpace *space, const Selection *selection)
{
    Selection part = {0};
    for (size_t i = 0; i < space->count; i++)
        part.has[i] = selection->has[i] && space->items[i].option->profile == PROFILE_OF_ITS_OWN;
    return part;
}
