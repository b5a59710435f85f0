/* Uses Judy arrays: `numbers COUNT` with clustered keys, or `strings` with the input's lines. */
#include <Judy.h>
#include <stdio.h>
#include <stdlib.h>

static Word_t next_key(Word_t *seed)
{
    *seed = *seed * 16807 % 2147483647;
    return *seed >> *seed % 13;
}

static Word_t numbers(long count)
{
    Pvoid_t array = NULL;
    Word_t seed = 1, sum = 0, key = 0;
    for (long i = 0; i < count; i++)
        ++*(Word_t *)JudyLIns(&array, next_key(&seed), PJE0);
    for (PPvoid_t at = JudyLFirst(array, &key, PJE0); at; at = JudyLNext(array, &key, PJE0))
        sum += *(Word_t *)at;
    seed = 1;
    for (long i = 0; i < count; i++) {
        key = next_key(&seed);
        if (JudyLGet(array, key, PJE0))
            sum += i % 16 ? (Word_t)JudyLDel(&array, key, PJE0) : JudyLCount(array, 0, key, PJE0);
    }
    return sum + JudyLFreeArray(&array, PJE0);
}

static Word_t strings(void)
{
    Pvoid_t array = NULL;
    uint8_t line[256];
    Word_t sum = 0;
    while (fgets((char *)line, sizeof line, stdin))
        ++*(Word_t *)JudySLIns(&array, line, PJE0);
    line[0] = 0;
    for (PPvoid_t at = JudySLFirst(array, line, PJE0); at; at = JudySLNext(array, line, PJE0))
        sum += *(Word_t *)at;
    return sum + JudySLFreeArray(&array, PJE0);
}

int main(int argc, char **argv)
{
    printf("%lu\n", argc == 3 ? numbers(atol(argv[2])) : strings());
    return 0;
}
