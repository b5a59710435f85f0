/* Scores advertisements with a linear model over hashed features and quantized weights. */
#include <stddef.h>
#include <stdint.h>

struct model {
    const double *weights;
    const int8_t *steps;
    double step, bias;
    uint32_t mask;
};

static inline uint32_t slot_of(uint32_t feature, uint32_t mask)
{
    return (feature * 2654435761U >> 7) & mask;
}

#ifndef AFTER
void score_all(const struct model *m, const uint32_t *features, size_t ads, size_t each,
               double *scores)
{
    for (size_t a = 0; a < ads; a++) {
        const uint32_t *own = features + a * each;
        double score = m->bias;
        for (size_t k = 0; k < each; k++) {
            uint32_t slot = slot_of(own[k], m->mask);
            score += m->weights[slot]; /* STALL back_end */
        }
        scores[a] = score;
    }
}
#else
void score_all(const struct model *m, const uint32_t *features, size_t ads, size_t each,
               double *scores)
{
    for (size_t a = 0; a < ads; a++) {
        const uint32_t *own = features + a * each;
        int steps = 0;
        for (size_t k = 0; k < each; k++)
            steps += m->steps[slot_of(own[k], m->mask)];
        scores[a] = m->bias + m->step * steps;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { SLOTS = 1 << 22, ADS = 100000, EACH = 16 };
static double weights[SLOTS], scores[ADS];
static int8_t steps[SLOTS];
static uint32_t features[ADS * EACH];
void prepare(void)
{
    for (int i = 0; i < SLOTS; i++) {
        steps[i] = (int8_t)((int)draw(200) - 100);
        weights[i] = steps[i] / 64.0;
    }
    for (int i = 0; i < ADS * EACH; i++)
        features[i] = draw(UINT32_MAX);
}
double run(void)
{
    struct model m = {weights, steps, 1 / 64.0, 20, SLOTS - 1};
    score_all(&m, features, ADS, EACH, scores);
    return scores[0] + scores[ADS - 1];
}
#endif
