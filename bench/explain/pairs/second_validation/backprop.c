/* Carries a dense layer's error back to its inputs. */
#include <stddef.h>

#ifndef AFTER
void propagate_error(const float *weights, const float *error, float *back, size_t outputs,
                     size_t inputs)
{
    for (size_t i = 0; i < inputs; i++) {
        const float *w = weights + i;
        float sum = 0;
        for (size_t o = 0; o < outputs; o++, w += inputs)
            sum += *w * error[o]; /* STALL back_end */
        back[i] = sum;
    }
}
#else
void propagate_error(const float *weights, const float *error, float *back, size_t outputs,
                     size_t inputs)
{
    for (size_t i = 0; i < inputs; i++)
        back[i] = 0;
    for (size_t o = 0; o < outputs; o++) {
        float e = error[o];
        for (size_t i = 0; i < inputs; i++)
            back[i] += *weights++ * e;
    }
}
#endif

#ifdef DRIVER
#include "pair.h"

enum { OUT = 1200, IN = 3072 };
static float weights[OUT * IN], error[OUT], back[IN];
void prepare(void)
{
    for (int i = 0; i < OUT * IN; i++)
        weights[i] = (float)draw(100) / 100;
    for (int i = 0; i < OUT; i++)
        error[i] = (float)draw(100) / 100;
}
double run(void)
{
    propagate_error(weights, error, back, OUT, IN);
    return back[3] + back[IN - 1];
}
#endif
