/* Finds the chance that each insured person outlives a term, from daily hazards. */
struct life {
    int age_in_days;
    double risk;
};

#ifndef AFTER
void survival_odds(const struct life *lives, int count, const double *hazard, int term,
                   double *odds)
{
    for (int p = 0; p < count; p++) {
        const double *ahead = hazard + lives[p].age_in_days;
        double alive = 1, risk = lives[p].risk;
        for (int day = 0; day < term; day++)
            alive -= alive * risk * ahead[day]; /* STALL back_end */
        odds[p] = alive;
    }
}
#else
void survival_odds(const struct life *lives, int count, const double *hazard, int term,
                   double *odds)
{
    for (int p = 0; p < count; p++) {
        const double *ahead = hazard + lives[p].age_in_days;
        double even = 1, odd = 1, risk = lives[p].risk;
        int day = 0;
        for (; day + 2 <= term; day += 2) {
            even *= 1 - risk * ahead[day];
            odd *= 1 - risk * ahead[day + 1];
        }
        if (day < term)
            even *= 1 - risk * ahead[day];
        odds[p] = even * odd;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 1000, DAYS = 36500, TERM = 3650 };
static struct life lives[N];
static double hazard[DAYS], odds[N];
void prepare(void)
{
    for (int d = 0; d < DAYS; d++)
        hazard[d] = 1e-9 * (d + draw(1000));
    for (int i = 0; i < N; i++)
        lives[i] = (struct life){(int)draw(DAYS - TERM), 0.5 + 0.01 * draw(200)};
}
double run(void)
{
    survival_odds(lives, N, hazard, TERM, odds);
    return odds[0] + odds[N - 1];
}
#endif
