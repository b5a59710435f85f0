/* Assigning the corpus's programs to machines. The assignment depends only on the recipes, never on
 * what is already done, so machines that share nothing still agree on it. */
#pragma once

#include "corpus/recipe.h"

enum { MOST_SHARDS = 10000 };

typedef struct {
    int index, count; /* `index` starts at 1. Both are 0 in a run that is not split. */
} Shard;

/* Reads "I/N". */
bool shard_parse(const char *text, Shard *shard);

/* For each recipe of `all`, which of `count` shards labels it, or with `sweeps` which sweeps it. A
 * swept suite gets 0, since every shard takes some of its kernels. */
const int *shard_assign(Arena *arena, int count, const RecipeList *all, bool sweeps);
/* The shard that takes the kernel at `place` among the chosen ones of a suite. */
int shard_of_kernel(int count, size_t place);

/* Those of `all` that `shard` works on, in their order. */
RecipeList shard_recipes(Arena *arena, Shard shard, const RecipeList *all, bool sweeps);
