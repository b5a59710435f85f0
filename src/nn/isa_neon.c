/* The kernels for NEON, as every 64-bit Arm has it. */
#include "nn/isa.h"

#ifdef __aarch64__
#include <arm_neon.h>
#include <string.h>

#define TARGET

enum { LANES = 4, FLOAT_ROWS = 8, BYTE_ROWS = 8, BYTE_OFFSET = 0 };
typedef float32x4_t NeonFloats;
typedef int32x4_t NeonInts;

TARGET static inline NeonFloats splat(float x)
{
    return vdupq_n_f32(x);
}

TARGET static inline NeonInts splat_int(int32_t x)
{
    return vdupq_n_s32(x);
}

TARGET static inline NeonFloats fused(NeonFloats a, NeonFloats b, NeonFloats c)
{
    return vfmaq_f32(c, a, b);
}

TARGET static inline NeonFloats larger(NeonFloats a, NeonFloats b)
{
    return vmaxq_f32(a, b);
}

TARGET static inline NeonFloats smaller(NeonFloats a, NeonFloats b)
{
    return vminq_f32(a, b);
}

TARGET static inline NeonFloats magnitude(NeonFloats x)
{
    return vabsq_f32(x);
}

TARGET static inline float largest_lane(NeonFloats x)
{
    return vmaxvq_f32(x);
}

TARGET static inline NeonFloats to_floats(NeonInts x)
{
    return vcvtq_f32_s32(x);
}

TARGET static inline void store_bytes(int8_t *to, NeonFloats x)
{
    int16x4_t shorts = vmovn_s32(vcvtnq_s32_f32(x));
    int8x8_t bytes = vmovn_s16(vcombine_s16(shorts, shorts));
    memcpy(to, &bytes, LANES);
}

/* No pair of products overflows 16 bits. */
TARGET static inline NeonInts add_dots(NeonInts sums, NeonInts row, NeonInts weights)
{
    int8x16_t a = vreinterpretq_s8_s32(row), b = vreinterpretq_s8_s32(weights);
    return vpadalq_s16(sums,
                       vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
}

#define Floats NeonFloats
#define Ints NeonInts
#include "nn/isa_vector.h"

static bool is_usable(void)
{
    return true;
}

const Isa isa_neon = {"neon", is_usable, multiply, quantize, send, update};
#endif
