/* Lists the sequencing reads whose quality passes a threshold. */
#include <stdint.h>

struct read {
    uint32_t id;
    uint16_t length, quality;
};

#ifndef AFTER
int keep_good(const struct read *reads, int count, int threshold, uint32_t *kept)
{
    int n = 0;
    for (int i = 0; i < count; i++) {
        const struct read *r = &reads[i];
        if (r->quality >= threshold) { /* STALL bad_speculation */
            kept[n] = r->id;
            n++;
        }
    }
    return n;
}
#else
int keep_good(const struct read *reads, int count, int threshold, uint32_t *kept)
{
    int n = 0;
    for (int i = 0; i < count; i++) {
        const struct read *r = &reads[i];
        kept[n] = r->id;
        n += r->quality >= threshold;
    }
    return n;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1500000 };
static struct read reads[N];
static uint32_t kept[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        reads[i] = (struct read){(uint32_t)i, 150, (uint16_t)(10 + draw(32))};
}
double run(void)
{
    int n = keep_good(reads, N, 25, kept);
    return (double)n + kept[n / 2];
}
#endif
