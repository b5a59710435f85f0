/* Posts transactions to an account, noting the balance after each for its statement. */
#include <stddef.h>

struct account {
    long number;
    double balance;
};

#ifndef AFTER
void post_all(struct account *account, const double *amounts, double *balances, size_t count,
              double fee)
{
    for (size_t i = 0; i < count; i++) {
        double change = amounts[i] - fee;
        balances[i] = account->balance + change; /* STALL back_end */
        account->balance += change;              /* STALL back_end */
    }
}
#else
void post_all(struct account *account, const double *amounts, double *balances, size_t count,
              double fee)
{
    double balance = account->balance;
    for (size_t i = 0; i < count; i++) {
        balance += amounts[i] - fee;
        balances[i] = balance;
    }
    account->balance = balance;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 5000 };
static double amounts[N], balances[N];
void prepare(void)
{
    for (int i = 0; i < N; i++)
        amounts[i] = draw(20000) * 0.01 - 90;
}
double run(void)
{
    struct account account = {1, 500};
    for (int month = 0; month < 400; month++)
        post_all(&account, amounts, balances, N, 0.25);
    return account.balance + balances[N / 2];
}
#endif
