/* Greedy assignment: the costliest recipe that is left goes to the least loaded shard. */
#include "corpus/shard.h"

#include "base/files/file.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { BUILD_COST = 2 }; /* in workloads */

typedef struct {
    const Recipe *recipe;
    size_t cost;
} RecipeCost;

bool shard_parse(const char *text, Shard *shard)
{
    char *end;
    long index = strtol(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end != '/' || !isdigit((unsigned char)end[1]))
        return false;
    long count = strtol(end + 1, &end, 10);
    *shard = (Shard){(int)index, (int)count};
    return !*end && 1 <= index && index <= count && count <= MOST_SHARDS;
}

/* A pattern in a downloaded package counts as one, since not every machine has its files. */
static size_t count_workloads(Arena *arena, const Recipe *recipe, const Workload *workload)
{
    StringList files = {0};
    Error ignored;
    if (!recipe->ours || !strchr(workload->name, '*') ||
        !folder_list(arena, arena_format(arena, "%s/%s", recipe->corpus, recipe->folder), &files,
                     &ignored))
        return 1;
    size_t count = 0;
    for (size_t i = 0; i < files.count; i++)
        count += *files.items[i] != '.' && text_matches(files.items[i], workload->name);
    return count;
}

static size_t cost_of(Arena *arena, const Recipe *recipe, bool sweeps)
{
    if (sweeps)
        return recipe->suite ? 0 : BUILD_COST + recipe->timed.count;
    size_t cost = BUILD_COST;
    for (size_t i = 0; i < recipe->workloads.count; i++)
        cost += count_workloads(arena, recipe, &recipe->workloads.items[i]);
    return cost;
}

static int by_falling_cost(const void *left, const void *right)
{
    const RecipeCost *a = left, *b = right;
    int order = (a->cost < b->cost) - (a->cost > b->cost);
    return order ? order : strcmp(a->recipe->name, b->recipe->name);
}

const int *shard_assign(Arena *arena, int count, const RecipeList *all, bool sweeps)
{
    RecipeCost *costs = ARENA_NEW(arena, RecipeCost, all->count);
    for (size_t i = 0; i < all->count; i++)
        costs[i] = (RecipeCost){&all->items[i], cost_of(arena, &all->items[i], sweeps)};
    qsort(costs, all->count, sizeof *costs, by_falling_cost);
    size_t *loads = ARENA_NEW(arena, size_t, all->count);
    int *owners = ARENA_NEW(arena, int, all->count);
    for (size_t i = 0; i < all->count; i++) {
        int lightest = 0;
        for (int other = 1; other < count && (size_t)other <= i; other++)
            lightest = loads[other] < loads[lightest] ? other : lightest;
        loads[lightest] += costs[i].cost;
        owners[costs[i].recipe - all->items] = sweeps && costs[i].recipe->suite ? 0 : lightest + 1;
    }
    return owners;
}

RecipeList shard_recipes(Arena *arena, Shard shard, const RecipeList *all, bool sweeps)
{
    if (shard.count == 0)
        return *all;
    const int *owners = shard_assign(arena, shard.count, all, sweeps);
    RecipeList chosen = {0};
    for (size_t i = 0; i < all->count; i++)
        if (owners[i] == shard.index || owners[i] == 0)
            LIST_PUSH(arena, &chosen, all->items[i]);
    return chosen;
}

/* Counts from the last shard down, since the first shards get the leftover applications. */
int shard_of_kernel(int count, size_t place)
{
    return count - (int)(place % (size_t)count);
}
