/* Nets what each pair of accounts owe one another, and returns the total left to settle. */
#include <stddef.h>
#include <stdint.h>

#ifndef AFTER
int64_t net_debts(const int32_t *owed, int32_t *net, size_t accounts)
{
    int64_t total = 0;
    for (size_t a = 0; a < accounts; a++) {
        for (size_t b = 0; b < accounts; b++) {
            int32_t balance = owed[a * accounts + b] - owed[b * accounts + a]; /* STALL back_end */
            net[a * accounts + b] = balance;
            total += balance > 0 ? balance : 0;
        }
    }
    return total;
}
#else
static size_t block_end(size_t start, size_t count)
{
    return start + 8 < count ? start + 8 : count;
}

int64_t net_debts(const int32_t *owed, int32_t *net, size_t accounts)
{
    int64_t total = 0;
    for (size_t a0 = 0; a0 < accounts; a0 += 8)
        for (size_t b0 = 0; b0 < accounts; b0 += 8)
            for (size_t a = a0; a < block_end(a0, accounts); a++)
                for (size_t b = b0; b < block_end(b0, accounts); b++) {
                    int32_t balance = owed[a * accounts + b] - owed[b * accounts + a];
                    net[a * accounts + b] = balance;
                    total += balance > 0 ? balance : 0;
                }
    return total;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 2048 };
static int32_t owed[N * N], net[N * N];
void prepare(void)
{
    for (int i = 0; i < N * N; i++)
        owed[i] = (int32_t)draw(100000);
}
double run(void)
{
    return (double)net_debts(owed, net, N);
}
#endif
