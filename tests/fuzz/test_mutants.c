/* Each reader takes its seeds, and takes or clearly refuses their mutants. FUZZ_SEED=N tries other
 * mutants than the usual ones. */
#include "mutate.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MUTANTS = 400, MOST_CHANGES = 3 };

static uint64_t seed = 1;

static void survives_mutants(void **state)
{
    const FuzzTarget *target = *state;
    Seeds seeds = {0};
    target->sow(&seeds);
    size_t taken = 0;
    for (size_t i = 0; i < seeds.count; i++)
        taken += fuzz_run(target, seeds.items[i].bytes, seeds.items[i].size);
    REQUIRE(seeds.count > 0 && 10 * taken >= 8 * seeds.count, "took only %zu of %zu seeds", taken,
            seeds.count);

    StringList words = fuzz_split(test_arena(), target->words, "|");
    taken = 0;
    for (size_t i = 0; i < MUTANTS; i++) {
        Arena arena = {0};
        Random random = random_stream(seed, i);
        Bytes input = seeds.items[random_below(&random, seeds.count)];
        for (size_t left = 1 + random_below(&random, MOST_CHANGES); left > 0; left--)
            input = mutate(&arena, &random, input, &words);
        taken += fuzz_run(target, input.bytes, input.size);
        arena_free(&arena);
    }
    /* Or else the mutants do not get past the first checks, or change nothing. */
    assert_in_range(taken, MUTANTS / 40, MUTANTS - 1);
}

int main(void)
{
    const char *chosen = getenv("FUZZ_SEED");
    seed = chosen ? strtoull(chosen, NULL, 10) : seed;
    print_message("FUZZ_SEED=%" PRIu64 "\n", seed);
#define X(name) {#name, survives_mutants, .initial_state = (void *)&fuzz_##name},
    const struct CMUnitTest tests[] = {FUZZ_TARGETS(X)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
