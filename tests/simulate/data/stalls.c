/* Stalls in known ways, after a prelude that uses up the part of a run that is never sampled.
 * The tests know these line numbers. */
#include <stdint.h>
#include <stdlib.h>

enum { NODES = 1 << 16, NODE_WORDS = 16 };

static uint64_t seed = 88172645463325252;

static inline uint64_t draw(void)
{
    seed ^= seed << 13;
    seed ^= seed >> 7;
    return seed ^= seed << 17;
}

__attribute__((noipa)) static uint32_t chase(const uint32_t *nodes, uint32_t at, int steps)
{
    while (steps-- > 0)
        at = nodes[at * NODE_WORDS];
    return at;
}

__attribute__((noipa)) static void gamble(int rounds)
{
    while (rounds-- > 0)
        if (draw() & 64)
            __asm__ volatile("nop");
}

int main(int count, char **arguments)
{
    static uint32_t nodes[NODES * NODE_WORDS];
    for (uint32_t i = 0; i < NODES; i++)
        nodes[i * NODE_WORDS] = (i * 20077 + 12345) % NODES;
    for (long i = atol(arguments[1]); i > 0; i--)
        __asm__ volatile(".rept 48; nop; .endr");
    uint32_t at = 0;
    for (int i = atoi(arguments[2]); i > 0; i--) {
        at = chase(nodes, at, 5000);
        gamble(2000);
    }
    return at >= NODES;
}
