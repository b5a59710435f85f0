#include "nn/optimizer.h"

#include "nn/kernels.h"

#include <math.h>

static const float beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-8F;

/* The moments of an unused embedding shrink toward subnormal numbers, which are slow. */
static inline float flush(float value)
{
    return fabsf(value) < 1e-30F ? 0 : value;
}

VECTORIZED void adamw_step(float *weights, const float *gradients, const Moments *moments,
                           size_t step, double rate, double decay)
{
    float keep = (float)(1 - rate * decay);
    float stride = (float)(rate / (1 - pow(beta1, (double)step)));
    float unbias = (float)(1 / (1 - pow(beta2, (double)step)));
    float *restrict mean = moments->mean, *restrict square = moments->square;
    for (size_t i = 0, count = moments->count; i < count; i++) {
        mean[i] = flush(beta1 * mean[i] + (1 - beta1) * gradients[i]);
        square[i] = flush(beta2 * square[i] + (1 - beta2) * gradients[i] * gradients[i]);
        weights[i] = keep * weights[i] - stride * mean[i] / (sqrtf(unbias * square[i]) + epsilon);
    }
}

double clip_gradients(float *gradients, size_t count, double longest)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (double)gradients[i] * gradients[i];
    double length = sqrt(squares);
    for (size_t i = 0; length > longest && i < count; i++)
        gradients[i] *= (float)(longest / length);
    return length;
}

double schedule_fraction(size_t step, size_t total)
{
    size_t warm_up = total / 20 + 1;
    if (step <= warm_up)
        return (double)step / (double)warm_up;
    return 0.5 * (1 + cos(M_PI * (double)(step - warm_up) / (double)(total - warm_up + 1)));
}

double schedule_in_stages(size_t step, size_t total, int stages)
{
    return ldexp(1, -(int)((step - 1) * (size_t)stages / total));
}
