/* Dealing the corpus's programs to machines. The deal depends on the recipes alone, never on what
 * is done already, so machines that share nothing still agree on it. */
#pragma once

#include "corpus/recipe.h"

enum { MOST_SHARDS = 10000 };

typedef struct {
    int index, count; /* the first is from 1. Zeroed is a run that is not split. */
} Shard;

/* Reads "I/N". */
bool shard_parse(const char *text, Shard *shard);

/* For each of `all`, the shard of `count` that labels it, or else sweeps it. A swept suite has 0,
 * since every shard takes some of its kernels. */
const int *shard_assign(Arena *arena, int count, const RecipeList *all, bool sweeps);
/* The shard that takes the kernel at `place` among the chosen ones of a suite. */
int shard_of_kernel(int count, size_t place);

/* Those of `all` that `shard` works on, in their order. */
RecipeList shard_recipes(Arena *arena, Shard shard, const RecipeList *all, bool sweeps);
