/* Shifts each letter of a text. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef AFTER
void shift(char *text)
{
    for (size_t i = 0; i < strlen(text); i++) /* STALL retiring */
        text[i] ^= 1;
}
#else
void shift(char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++)
        text[i] ^= 1;
}
#endif

#ifdef DRIVER
#include "pair.h"

static char text[20001];
void prepare(void)
{
    memset(text, 'b', sizeof text - 1);
}
double run(void)
{
    shift(text);
    return text[7];
}
#endif
