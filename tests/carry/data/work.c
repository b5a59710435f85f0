/* A program for tests to edit. Its data is random, so only a run knows how its branches go. */
#include <stdio.h>
#include <stdlib.h>

#define MIX(sum, value) ((sum) * 31 + (value))

enum { COUNT = 20000 };

unsigned rounds = 60;
unsigned divisor = 7;
static unsigned values[COUNT];

__attribute__((noipa)) static unsigned scramble(unsigned seed)
{
    for (int i = 0; i < 12; i++)
        seed = (seed ^ seed >> 7) * 2654435761U;
    return seed;
}

__attribute__((noipa)) static unsigned fold(const unsigned *items, int count, unsigned seed)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++) {
        unsigned item = items[i] ^ scramble(seed);
        if (item % 64 == 0) {
            putchar_unlocked('.');
            sum += item;
        }
        sum = MIX(sum, item);
    }
    return sum;
}

__attribute__((noipa)) static unsigned tally(const unsigned *items, int count)
{
    unsigned total = 1;
    for (int i = 0; i < count; i++) {
        total += items[i] / divisor;
        total = MIX(total, total >> 9);
        total = MIX(total, total >> 5);
    }
    return total;
}

__attribute__((noipa)) static void complain(int count)
{
    fprintf(stderr, "%d arguments are too many\n", count + 1);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        complain(argc);
    for (int i = 0; i < COUNT; i++)
        values[i] = (unsigned)rand();
    unsigned sum = 0;
    for (unsigned round = 0; round < rounds; round++)
        sum += fold(values, COUNT, round) + tally(values, COUNT);
    printf("%u\n", sum);
    return 0;
}
