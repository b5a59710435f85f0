/* Keeps only the digits of a text full of phone numbers. */

#ifndef AFTER
char *keep_digits(char *out, const char *text)
{
    for (; *text; text++) {
        char c = *text;
        if (c >= '0' && c <= '9') /* STALL bad_speculation */
            *out++ = c;
    }
    *out = '\0';
    return out;
}
#else
char *keep_digits(char *out, const char *text)
{
    for (; *text; text++) {
        char c = *text;
        *out = c;
        out += (unsigned char)(c - '0') < 10;
    }
    *out = '\0';
    return out;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static char text[N + 1], digits[N + 1];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        text[i] = "0123456789 -()+./x"[draw(18)];
}
double run(void)
{
    return (double)(keep_digits(digits, text) - digits);
}
#endif
