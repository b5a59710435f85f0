/* Each pair gets a score: how alike the two texts are, and more for each sign that they are one
 * function. The best pairs are taken first. A pair that is no better than a rival is not taken. */
#include "project/diff/counterparts.h"

#include "code/fingerprint.h"

#include <stdlib.h>
#include <string.h>

/* The likeness that suffices by itself; and that with which a shared name counts. */
static const double alike = 0.6, akin = 0.35;
static const double same_name = 4, same_code = 2, same_callers = 1, tie = 0.005;

static Map callees_of(Arena *arena, FunctionVersion version, StringList *names)
{
    Map seen = {0};
    for (size_t i = 0; i < version.function->calls.count; i++) {
        const CallEdge *call = &version.function->calls.items[i];
        const char *name = call->function == CFG_NONE
                               ? call->name
                               : version.code->object->cfg.functions.items[call->function].name;
        if (name && ++*map_slot(arena, &seen, name, strlen(name), 0) == 1)
            LIST_PUSH(arena, names, name);
    }
    return seen;
}

/* NULL unless just one of `names` is not among `others`. */
static const char *only_missing(const StringList *names, const Map *others)
{
    const char *found = NULL;
    for (size_t i = 0; i < names->count; i++) {
        if (map_find(others, names->items[i], strlen(names->items[i]), NULL))
            continue;
        if (found)
            return NULL;
        found = names->items[i];
    }
    return found;
}

void counterparts_note_calls(Arena *arena, FunctionVersion old, FunctionVersion new,
                             StringList *swaps)
{
    Arena scratch = {0};
    StringList before = {0}, after = {0};
    Map had = callees_of(&scratch, old, &before), has = callees_of(&scratch, new, &after);
    const char *dropped = only_missing(&before, &has), *taken = only_missing(&after, &had);
    if (dropped && taken)
        LIST_PUSH(arena, swaps, arena_format(arena, "%s %s", dropped, taken));
    arena_free(&scratch);
}

static bool is_swapped(const StringList *swaps, const UnmatchedFunction *old,
                       const UnmatchedFunction *new)
{
    size_t size = strlen(old->name);
    for (size_t i = 0; i < swaps->count; i++)
        if (strncmp(swaps->items[i], old->name, size) == 0 && swaps->items[i][size] == ' ' &&
            strcmp(swaps->items[i] + size + 1, new->name) == 0)
            return old->signature->parameters.count == new->signature->parameters.count;
    return false;
}

/* A program has one exported function of a name, but a project has many programs. */
static double score_pair(const UnmatchedFunction *old, const UnmatchedFunction *new,
                         const StringList *swaps, bool has_same_code)
{
    double likeness = excerpt_likeness(&old->text, &new->text);
    bool is_main = strcmp(new->name, "main") == 0;
    bool is_exported = old->signature->is_exported || new->signature->is_exported;
    double signs = has_same_code * same_code + is_swapped(swaps, old, new) * same_callers;
    if (strcmp(old->name, new->name) == 0 && !is_main &&
        (is_exported || likeness >= akin || strcmp(old->file, new->file) == 0))
        signs += same_name;
    return signs > 0 || likeness >= alike ? signs + likeness : 0;
}

typedef struct {
    UnmatchedFunction *old, *new;
    double score;
} Match;

static int best_first(const void *left, const void *right)
{
    const Match *a = left, *b = right;
    if (a->score != b->score)
        return a->score < b->score ? 1 : -1;
    return a->old != b->old ? (a->old > b->old) - (a->old < b->old)
                            : (a->new > b->new) - (a->new < b->new);
}

static bool is_open(const Match *match)
{
    return !match->old->counterpart && !match->new->counterpart;
}

static bool competes(const Match *match, const Match *other)
{
    return other != match && is_open(other) &&
           (other->old == match->old || other->new == match->new);
}

/* Where the code is the same, it does not matter which is which. */
static bool is_ambiguous(const Match *matches, size_t count, const Match *match)
{
    if (match->score >= same_code && match->score < same_name)
        return false;
    const Match *other = match;
    while (other > matches && other[-1].score < match->score + tie)
        other--;
    for (; other < matches + count && other->score > match->score - tie; other++)
        if (competes(match, other))
            return true;
    return false;
}

static uint64_t *fingerprints_of(Arena *arena, const UnmatchedFunctions *functions)
{
    uint64_t *prints = ARENA_NEW(arena, uint64_t, functions->count);
    for (size_t i = 0; i < functions->count; i++)
        prints[i] = fingerprint_function(functions->items[i].version.code,
                                         functions->items[i].version.function);
    return prints;
}

void counterparts_find(UnmatchedFunctions *old, UnmatchedFunctions *new, const StringList *swaps)
{
    Arena scratch = {0};
    LIST(Match) matches = {0};
    const uint64_t *before = fingerprints_of(&scratch, old),
                   *after = fingerprints_of(&scratch, new);
    for (size_t i = 0; i < old->count; i++)
        for (size_t k = 0; k < new->count; k++) {
            double score = score_pair(&old->items[i], &new->items[k], swaps, before[i] == after[k]);
            if (score > 0)
                LIST_PUSH(&scratch, &matches, (Match){&old->items[i], &new->items[k], score});
        }
    if (matches.count > 1)
        qsort(matches.items, matches.count, sizeof(Match), best_first);
    for (size_t i = 0; i < matches.count; i++) {
        const Match *match = &matches.items[i];
        if (is_open(match) && !is_ambiguous(matches.items, matches.count, match)) {
            match->old->counterpart = match->new;
            match->new->counterpart = match->old;
        }
    }
    arena_free(&scratch);
}
