/* Turns scores into letters. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void grade(const uint8_t *scores, char *letters, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (scores[i] >= 80) /* STALL bad_speculation */
            letters[i] = 'A';
        else if (scores[i] >= 60) /* STALL bad_speculation */
            letters[i] = 'B';
        else if (scores[i] >= 40)
            letters[i] = 'C';
        else if (scores[i] >= 20)
            letters[i] = 'D';
        else
            letters[i] = 'F';
    }
}
#else
void grade(const uint8_t *scores, char *letters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        letters[i] = "FDCBAAAAAAAAA"[scores[i] / 20];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1 << 20 };
static uint8_t scores[N];
static char letters[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        scores[i] = (uint8_t)draw(100);
}
double run(void)
{
    grade(scores, letters, N);
    return letters[9] + 100 * letters[999];
}
#endif
