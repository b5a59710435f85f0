/* Applies a day's transactions to their accounts. */
#include <stddef.h>
#include <stdint.h>

struct account {
    int64_t balance, fees;
};
struct transaction {
    uint16_t account, type;
    int32_t cents;
};
typedef void handler(struct account *, int32_t);

#ifndef AFTER
void post_all(struct account *accounts, const struct transaction *t, size_t count,
              handler *const *handlers)
{
    for (const struct transaction *end = t + count; t < end; t++) {
        struct account *account = &accounts[t->account];
        handler *post = handlers[t->type];
        post(account, t->cents); /* STALL bad_speculation */
    }
}
#else
void post_all(struct account *accounts, const struct transaction *t, size_t count)
{
    static const int64_t to_balance[] = {1, -1, -1, 1}, to_fees[] = {0, 0, 1, -1};
    for (const struct transaction *end = t + count; t < end; t++) {
        struct account *account = &accounts[t->account];
        account->balance += to_balance[t->type] * t->cents;
        account->fees += to_fees[t->type] * t->cents;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 600000, ACCOUNTS = 1000 };
static struct account accounts[ACCOUNTS];
static struct transaction day[N];
void deposit(struct account *a, int32_t cents)
{
    a->balance += cents;
}
void withdraw(struct account *a, int32_t cents)
{
    a->balance -= cents;
}
void charge(struct account *a, int32_t cents)
{
    a->balance -= cents;
    a->fees += cents;
}
void refund(struct account *a, int32_t cents)
{
    a->balance += cents;
    a->fees -= cents;
}
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        day[i].account = (uint16_t)draw(ACCOUNTS);
        day[i].type = (uint16_t)draw(4);
        day[i].cents = (int32_t)draw(10000);
    }
}
double run(void)
{
#ifndef AFTER
    handler *const handlers[] = {deposit, withdraw, charge, refund};
    post_all(accounts, day, N, handlers);
#else
    post_all(accounts, day, N);
#endif
    return (double)(accounts[4].balance + accounts[9].fees);
}
#endif
