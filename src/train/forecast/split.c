#include "train/forecast/split.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/random.h"

#include <string.h>

const char *split_name(Split split)
{
    return split == SPLIT_PROJECT ? "project" : "random";
}

bool split_parse(const char *name, Split *split)
{
    *split = strcmp(name, split_name(SPLIT_RANDOM)) == 0 ? SPLIT_RANDOM : SPLIT_PROJECT;
    return strcmp(name, split_name(*split)) == 0;
}

const char *side_name(Side side)
{
    static const char *const names[] = {"train", "validation", "test"};
    return names[side];
}

bool side_parse(const char *name, Side *side)
{
    for (*side = 0; *side < SIDE_COUNT; ++*side)
        if (strcmp(name, side_name(*side)) == 0)
            return true;
    return false;
}

Side recipe_side(const Recipe *recipe)
{
    Side side;
    return !recipe->ours && recipe->split && side_parse(recipe->split, &side) ? side : SIDE_TRAIN;
}

int recipe_fold(const Recipe *recipe, int members)
{
    Random random = {hash_bytes(HASH_START, recipe->family, strlen(recipe->family))};
    return (int)random_below(&random, (size_t)members);
}

FactNetworks dataset_facts_for(const FactNetworks *facts, const Recipe *recipe, bool has_seen_all)
{
    return facts->members > 0 && (has_seen_all || recipe_side(recipe) == SIDE_TRAIN)
               ? fact_networks_member(facts, recipe_fold(recipe, facts->members))
               : *facts;
}

/* Drawn from the function's own hash, so its side holds as the corpus grows. */
static Side random_side(const Example *example)
{
    size_t tenth = random_below(&(Random){example->hash}, 10);
    return example->recipe->ours || tenth < 8 ? SIDE_TRAIN
           : tenth == 8                       ? SIDE_VALIDATION
                                              : SIDE_TEST;
}

static bool check_families(const RecipeList *recipes, Error *error)
{
    for (const Recipe *a = recipes->items; a < recipes->items + recipes->count; a++) {
        for (const Recipe *b = recipes->items; b < a; b++) {
            if (strcmp(a->family, b->family) != 0 || recipe_side(a) == recipe_side(b))
                continue;
            error_set(error, "%s and %s share code (family %s), but are on different sides",
                      b->name, a->name, a->family);
            return error_hint(error, "give their recipes the same split");
        }
    }
    return true;
}

bool split_apply(Dataset *dataset, Split split, Error *error)
{
    if (split == SPLIT_PROJECT && !check_families(&dataset->recipes, error))
        return false;
    Arena arena = {0};
    Map latest_sides = {0};
    Example *end = dataset->examples.items + dataset->examples.count;
    for (Example *example = dataset->examples.items; example < end; example++) {
        example->side =
            split == SPLIT_PROJECT ? recipe_side(example->recipe) : random_side(example);
        size_t *side = map_slot(&arena, &latest_sides, &example->hash, sizeof example->hash, 0);
        *side = example->side > *side ? example->side : *side;
    }
    for (Example *example = dataset->examples.items; example < end; example++) {
        if (*map_slot(&arena, &latest_sides, &example->hash, sizeof example->hash, 0) !=
            example->side)
            example->side = SIDE_NONE;
        example->assigned_side = example->side;
    }
    arena_free(&arena);
    return true;
}

size_t split_count(const Dataset *dataset, Side side, Level level)
{
    size_t count = 0;
    for (size_t i = 0; i < dataset->examples.count; i++) {
        const Example *example = &dataset->examples.items[i];
        count +=
            example->side == side && !example->recipe->ours && example_has_label(example, level);
    }
    return count;
}

bool split_check_side(const Dataset *dataset, Side side, Error *error)
{
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (split_count(dataset, side, level) > 0)
            return true;
    error_set(error, "no labelled function of a real program is on the %s side", side_name(side));
    return error_hint(error,
                      "put `split: %1$s` in a package's recipe, give `label` --side %1$s, or train "
                      "with --split random",
                      side_name(side));
}
