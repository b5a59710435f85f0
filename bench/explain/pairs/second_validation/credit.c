/* Scores loan applications with a complete decision tree. */
#include <stdint.h>

enum { FEATURES = 8, DEPTH = 8, SPLITS = (1 << DEPTH) - 1 };
struct tree {
    uint8_t feature[SPLITS];
    float cut[SPLITS], score[SPLITS + 1];
};

#ifndef AFTER
double total_risk(const struct tree *tree, const float *rows, int count)
{
    double risk = 0;
    for (; count > 0; count--, rows += FEATURES) {
        unsigned node = 0;
        while (node < SPLITS) {
            if (rows[tree->feature[node]] > tree->cut[node]) /* STALL bad_speculation */
                node = 2 * node + 2;
            else
                node = 2 * node + 1;
        }
        risk += tree->score[node - SPLITS];
    }
    return risk;
}
#else
double total_risk(const struct tree *tree, const float *rows, int count)
{
    double risk = 0;
    for (; count > 0; count--, rows += FEATURES) {
        unsigned node = 0;
        for (int level = 0; level < DEPTH; level++)
            node = 2 * node + 1 + (rows[tree->feature[node]] > tree->cut[node]);
        risk += tree->score[node - SPLITS];
    }
    return risk;
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { N = 200000 };
static struct tree tree;
static float rows[N * FEATURES];
void prepare(void)
{
    for (int i = 0; i < SPLITS; i++) {
        tree.feature[i] = (uint8_t)(31 - __builtin_clz(i + 1));
        tree.cut[i] = (float)(400 + draw(200));
        tree.score[i] = (float)draw(100);
    }
    for (int i = 0; i < N * FEATURES; i++)
        rows[i] = (float)draw(1000);
}
double run(void)
{
    return total_risk(&tree, rows, N);
}
#endif
