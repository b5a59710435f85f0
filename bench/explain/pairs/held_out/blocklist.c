/* Counts the bytes that came from blocked hosts in a log of network flows. */
#include <stddef.h>
#include <stdint.h>

struct flow {
    uint32_t host, bytes;
};

struct policy {
    const uint32_t *blocked;
    const uint64_t *blocked_bits;
};

#ifndef AFTER
uint64_t blocked_bytes(const struct policy *p, const struct flow *flows, size_t count)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t host = flows[i].host;
        uint64_t hit = p->blocked[host]; /* STALL back_end */
        bytes += hit * flows[i].bytes;
    }
    return bytes;
}
#else
uint64_t blocked_bytes(const struct policy *p, const struct flow *flows, size_t count)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t host = flows[i].host;
        uint64_t hit = p->blocked_bits[host / 64] >> (host % 64) & 1;
        bytes += hit * flows[i].bytes;
    }
    return bytes;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { HOSTS = 1 << 24, N = 1500000 };
static uint32_t blocked[HOSTS];
static uint64_t bits[HOSTS / 64];
static struct flow flows[N];
void prepare(void)
{
    for (int h = 0; h < HOSTS; h++) {
        blocked[h] = draw(8) == 0;
        bits[h / 64] |= (uint64_t)blocked[h] << (h % 64);
    }
    for (int i = 0; i < N; i++)
        flows[i] = (struct flow){draw(HOSTS), 40 + draw(1460)};
}
double run(void)
{
    struct policy p = {blocked, bits};
    return (double)blocked_bytes(&p, flows, N);
}
#endif
