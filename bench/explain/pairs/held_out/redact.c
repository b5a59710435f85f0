/* Masks the digits of log messages in place, and counts them. */
#include <string.h>

#ifndef AFTER
size_t redact(char *const *messages, size_t count, char mask)
{
    size_t masked = 0;
    for (size_t m = 0; m < count; m++) {
        char *text = messages[m];
        for (size_t i = 0; i < strlen(text); i++) { /* STALL retiring */
            int digit = (unsigned char)(text[i] - '0') < 10;
            text[i] = digit ? mask : text[i];
            masked += digit;
        }
    }
    return masked;
}
#else
size_t redact(char *const *messages, size_t count, char mask)
{
    size_t masked = 0;
    for (size_t m = 0; m < count; m++) {
        char *text = messages[m];
        size_t length = strlen(text);
        for (size_t i = 0; i < length; i++) {
            int digit = (unsigned char)(text[i] - '0') < 10;
            text[i] = digit ? mask : text[i];
            masked += digit;
        }
    }
    return masked;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 300, LONGEST = 4000 };
static char original[N][LONGEST], working[N][LONGEST], *messages[N];
void prepare(void)
{
    for (int m = 0; m < N; m++) {
        int length = 1000 + (int)draw(LONGEST - 1000);
        for (int i = 0; i < length; i++)
            original[m][i] = (char)(draw(50) ? 'a' + draw(26) : '0' + draw(10));
        messages[m] = working[m];
    }
}
double run(void)
{
    memcpy(working, original, sizeof working);
    return (double)redact(messages, N, '#');
}
#endif
