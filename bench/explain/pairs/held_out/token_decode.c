/* Decodes base64 text into its six-bit values. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void decode_sextets(const unsigned char *text, size_t length, uint8_t *values)
{
    for (size_t i = 0; i < length; i++) {
        int c = text[i], value;
        if (c >= 'A' && c <= 'Z') /* STALL bad_speculation */
            value = c - 'A';
        else if (c >= 'a' && c <= 'z') /* STALL bad_speculation */
            value = c - 'a' + 26;
        else if (c >= '0' && c <= '9') /* STALL bad_speculation */
            value = c - '0' + 52;
        else
            value = c == '+' ? 62 : 63;
        values[i] = (uint8_t)value;
    }
}
#else
void decode_sextets(const unsigned char *text, size_t length, uint8_t *values)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+";
    uint8_t table[256];
    for (int c = 0; c < 256; c++)
        table[c] = 63;
    for (int v = 0; v < 63; v++)
        table[(int)alphabet[v]] = (uint8_t)v;
    for (size_t i = 0; i < length; i++)
        values[i] = table[text[i]];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static unsigned char text[N];
static uint8_t values[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        text[i] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[draw(64)];
}
double run(void)
{
    decode_sextets(text, N, values);
    int sum = 0;
    for (int i = 0; i < N; i += 3001)
        sum += values[i];
    return sum;
}
#endif
