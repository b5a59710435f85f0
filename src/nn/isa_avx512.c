/* The kernels for AVX-512 with VNNI, whose dot product wants one side unsigned. */
#include "nn/isa.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512vnni")))

enum { LANES = 16, FLOAT_ROWS = 8, BYTE_ROWS = 8, BYTE_OFFSET = 128 };
typedef __m512 Avx512Floats;
typedef int32_t Avx512Ints __attribute__((vector_size(sizeof(Avx512Floats))));

TARGET static inline Avx512Floats splat(float x)
{
    return _mm512_set1_ps(x);
}

TARGET static inline Avx512Ints splat_int(int32_t x)
{
    return (Avx512Ints)_mm512_set1_epi32(x);
}

TARGET static inline Avx512Floats fused(Avx512Floats a, Avx512Floats b, Avx512Floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

TARGET static inline Avx512Floats larger(Avx512Floats a, Avx512Floats b)
{
    return _mm512_max_ps(a, b);
}

TARGET static inline Avx512Floats smaller(Avx512Floats a, Avx512Floats b)
{
    return _mm512_min_ps(a, b);
}

TARGET static inline Avx512Floats magnitude(Avx512Floats x)
{
    return _mm512_abs_ps(x);
}

TARGET static inline float largest_lane(Avx512Floats x)
{
    return _mm512_reduce_max_ps(x);
}

TARGET static inline Avx512Floats to_floats(Avx512Ints x)
{
    return _mm512_cvtepi32_ps((__m512i)x);
}

TARGET static inline void store_bytes(int8_t *to, Avx512Floats x)
{
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8(
                                     (__m512i)((Avx512Ints)_mm512_cvtps_epi32(x) + BYTE_OFFSET)));
}

TARGET static inline Avx512Ints add_dots(Avx512Ints sums, Avx512Ints row, Avx512Ints weights)
{
    return (Avx512Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)row, (__m512i)weights);
}

#define Floats Avx512Floats
#define Ints Avx512Ints
#include "nn/isa_vector.h"

static bool is_usable(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vnni");
}

const Isa isa_avx512 = {"avx512", is_usable, multiply, quantize, send, update};
#endif
