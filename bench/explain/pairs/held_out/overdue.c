/* Totals the fines that a library's borrowers owe. */
#include <stddef.h>
#include <stdint.h>

struct borrower {
    char name[64], street[96], email[80];
    uint32_t card;
    int32_t days_late, daily_fine, renewals;
};

struct roll {
    struct borrower *people;
    int32_t *days_late, *daily_fine;
    size_t count;
};

#ifndef AFTER
int64_t fines_due(const struct roll *roll, int grace)
{
    int64_t due = 0;
    for (size_t i = 0; i < roll->count; i++) {
        const struct borrower *b = &roll->people[i];
        int days = b->days_late - grace;                       /* STALL back_end */
        due += (int64_t)(days > 0 ? days : 0) * b->daily_fine; /* STALL back_end */
    }
    return due;
}
#else
int64_t fines_due(const struct roll *roll, int grace)
{
    int64_t due = 0;
    for (size_t i = 0; i < roll->count; i++) {
        int days = roll->days_late[i] - grace;
        due += (int64_t)(days > 0 ? days : 0) * roll->daily_fine[i];
    }
    return due;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 600000 };
static struct borrower people[N];
static int32_t late[N], fine[N];
void prepare(void)
{
    for (int i = 0; i < N; i++) {
        people[i].days_late = late[i] = 3 + (int)draw(60);
        people[i].daily_fine = fine[i] = 10 + (int)draw(40);
    }
}
double run(void)
{
    struct roll roll = {people, late, fine, N};
    return (double)fines_due(&roll, 3);
}
#endif
