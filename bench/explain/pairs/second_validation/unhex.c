/* Decodes a hexadecimal dump into bytes. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
void decode_hex(const char *hex, size_t digits, uint8_t *bytes)
{
    unsigned value = 0;
    for (size_t i = 0; i < digits; i++) {
        char c = hex[i];
        value <<= 4;
        if (c >= '0' && c <= '9') /* STALL bad_speculation */
            value |= (unsigned)(c - '0');
        else if (c >= 'a' && c <= 'f') /* STALL bad_speculation */
            value |= (unsigned)(c - 'a' + 10);
        else if (c >= 'A' && c <= 'F')
            value |= (unsigned)(c - 'A' + 10);
        bytes[i / 2] = (uint8_t)value;
    }
}
#else
void decode_hex(const char *hex, size_t digits, uint8_t *bytes)
{
    uint8_t nibble[256] = {0};
    for (uint8_t n = 0; n < 16; n++)
        nibble[(int)"0123456789abcdef"[n]] = nibble[(int)"0123456789ABCDEF"[n]] = n;
    unsigned value = 0;
    for (size_t i = 0; i < digits; i++) {
        value = value << 4 | nibble[(unsigned char)hex[i]];
        bytes[i / 2] = (uint8_t)value;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static char hex[N];
static uint8_t bytes[N / 2];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        hex[i] = "0123456789abcdef"[draw(16)];
}
double run(void)
{
    decode_hex(hex, N, bytes);
    return bytes[5] + 256.0 * bytes[70000];
}
#endif
