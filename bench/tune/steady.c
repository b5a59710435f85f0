/* A program whose binaries differ from flag to flag, but whose speed no flag can change: nearly all
 * of its time is one chain of multiplications, in assembly. */
#include <stdio.h>

static unsigned long table[256];

static unsigned long fill(unsigned long seed)
{
    unsigned long sum = 0;
    for (int i = 0; i < 256; i++)
        table[i] = seed % 3 ? seed * (unsigned long)i : seed + (unsigned long)i / 7;
    for (int i = 0; i < 256; i++)
        sum += table[i] & 1 ? table[table[i] % 256] : table[i] >> 3;
    return sum;
}

int main(int count, char **arguments)
{
    (void)arguments;
    unsigned long value = fill((unsigned long)count) | 1, rounds = 10000000;
    __asm__ volatile("1: imul %0, %0\n dec %1\n jnz 1b" : "+r"(value), "+r"(rounds) : : "cc");
    printf("%lu\n", value + fill(value));
    return 0;
}
