/* Changes to an input that keep enough of its form to get past a reader's first checks. */
#pragma once

#include "base/random.h"
#include "fuzz.h"

/* `input` with one change, in `arena`. `words` is a dictionary. */
Bytes mutate(Arena *arena, Random *random, Bytes input, const StringList *words);

/* A number at the edge of some type or range, as JSON spells it. */
const char *mutate_number(Random *random);
/* Changes a value in one of the JSON texts that `*input` holds, if it finds one. */
bool mutate_json(Arena *arena, Random *random, Bytes *input, const StringList *words);
/* `input` with `with` in place of `size` bytes from `start`. */
Bytes mutate_splice(Arena *arena, Bytes input, size_t start, size_t size, Bytes with);
