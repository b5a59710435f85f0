/* Writes binary digests as lines of hexadecimal text. */
#include <stdint.h>
#include <stdio.h>

struct digest {
    uint8_t bytes[20];
};

#ifndef AFTER
size_t write_manifest(const struct digest *digests, size_t count, char *text)
{
    char *at = text;
    for (size_t d = 0; d < count; d++) {
        for (size_t i = 0; i < sizeof digests[d].bytes; i++)
            at += snprintf(at, 3, "%02x", digests[d].bytes[i]); /* STALL retiring */
        *at++ = '\n';
    }
    return (size_t)(at - text);
}
#else
size_t write_manifest(const struct digest *digests, size_t count, char *text)
{
    static const char hex[] = "0123456789abcdef";
    char *at = text;
    for (size_t d = 0; d < count; d++) {
        for (size_t i = 0; i < sizeof digests[d].bytes; i++) {
            uint8_t byte = digests[d].bytes[i];
            *at++ = hex[byte >> 4];
            *at++ = hex[byte & 15];
        }
        *at++ = '\n';
    }
    return (size_t)(at - text);
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 12000 };
static struct digest digests[N];
static char text[N * 41];
void prepare(void)
{
    for (int d = 0; d < N; d++)
        for (int i = 0; i < 20; i++)
            digests[d].bytes[i] = (uint8_t)draw(256);
}
double run(void)
{
    size_t length = write_manifest(digests, N, text);
    int sum = 0;
    for (size_t i = 0; i < length; i += 1009)
        sum += text[i];
    return sum;
}
#endif
