/* A small program with several functions, whose lines the tests edit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1 << 14 };

static unsigned values[COUNT], salt;
static char words[4096];

static __attribute__((noinline)) unsigned mix(unsigned value)
{
    value ^= value >> 7;
    value *= 2654435761u;
    return value ^ value >> 11;
}

__attribute__((noinline)) void fill(void)
{
    for (unsigned i = 0; i < COUNT; i++)
        values[i] = mix(i + salt);
}

__attribute__((noinline)) unsigned tally(void)
{
    unsigned odd = salt += COUNT;
    for (int i = 0; i < COUNT; i++) {
        odd += values[i] & 1;
    }
    return odd;
}

__attribute__((noinline)) size_t count_spaces(const char *text)
{
    size_t spaces = 0, length = strlen(text);
    for (size_t i = 0; i < length; i++)
        spaces += text[i] == ' ';
    return spaces;
}

int main(int count, char **arguments)
{
    FILE *input = count > 1 ? fopen(arguments[1], "r") : stdin;
    int rounds = 0;
    if (!input || fscanf(input, "%d", &rounds) != 1)
        return fputs("no input\n", stderr), 3;
    memset(words, 'x', sizeof words - 1);
    unsigned sum = 0;
    for (int round = 0; round < rounds; round++) {
        fill();
        words[round] = ' ';
        sum += tally() + (unsigned)count_spaces(words);
    }
    printf("%u\n", sum);
    return 0;
}
