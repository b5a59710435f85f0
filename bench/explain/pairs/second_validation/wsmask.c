/* Unmasks the payload of a WebSocket frame. */
#include <stddef.h>
#include <stdint.h>

struct frame {
    uint8_t *payload;
    size_t length;
    uint8_t key[4];
};

#ifndef AFTER
void unmask(struct frame *frame)
{
    for (size_t i = 0; i < frame->length; i++) {
        uint8_t key = frame->key[i & 3];
        frame->payload[i] ^= key; /* STALL retiring */
    }
}
#else
void unmask(struct frame *frame)
{
    uint8_t *payload = frame->payload, key[16];
    size_t length = frame->length, i = 0;
    for (int k = 0; k < 16; k++)
        key[k] = frame->key[k & 3];
    for (; i + 16 <= length; i += 16)
        for (size_t k = 0; k < 16; k++)
            payload[i + k] ^= key[k];
    for (; i < length; i++)
        payload[i] ^= key[i & 3];
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 60000 };
static uint8_t payload[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        payload[i] = (uint8_t)draw(256);
}
double run(void)
{
    struct frame frame = {payload, N, {0x37, 0xfa, 0x21, 0x3d}};
    for (int i = 0; i < 101; i++)
        unmask(&frame);
    return payload[2] + 256.0 * payload[N - 1];
}
#endif
