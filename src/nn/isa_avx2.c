/* The kernels for AVX2 with FMA. */
#include "nn/isa.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))

enum { LANES = 8, FLOAT_ROWS = 6, BYTE_ROWS = 4, BYTE_OFFSET = 0 };
typedef __m256 Avx2Floats;
typedef int32_t Avx2Ints __attribute__((vector_size(sizeof(Avx2Floats))));

TARGET static inline Avx2Floats splat(float x)
{
    return _mm256_set1_ps(x);
}

TARGET static inline Avx2Ints splat_int(int32_t x)
{
    return (Avx2Ints)_mm256_set1_epi32(x);
}

TARGET static inline Avx2Floats fused(Avx2Floats a, Avx2Floats b, Avx2Floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

TARGET static inline Avx2Floats larger(Avx2Floats a, Avx2Floats b)
{
    return _mm256_max_ps(a, b);
}

TARGET static inline Avx2Floats smaller(Avx2Floats a, Avx2Floats b)
{
    return _mm256_min_ps(a, b);
}

TARGET static inline Avx2Floats magnitude(Avx2Floats x)
{
    return _mm256_andnot_ps(splat(-0.0F), x);
}

TARGET static inline float largest_lane(Avx2Floats x)
{
    x = larger(x, _mm256_permute2f128_ps(x, x, 1));
    x = larger(x, _mm256_permute_ps(x, _MM_SHUFFLE(1, 0, 3, 2)));
    return larger(x, _mm256_movehdup_ps(x))[0];
}

TARGET static inline Avx2Floats to_floats(Avx2Ints x)
{
    return _mm256_cvtepi32_ps((__m256i)x);
}

TARGET static inline void store_bytes(int8_t *to, Avx2Floats x)
{
    __m256i whole = _mm256_cvtps_epi32(x);
    __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    _mm_storel_epi64((void *)to, _mm_packs_epi16(shorts, shorts));
}

/* The product wants one side unsigned, so the signs move over. No pair of them overflows. */
TARGET static inline Avx2Ints add_dots(Avx2Ints sums, Avx2Ints row, Avx2Ints weights)
{
    __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8((__m256i)row),
                                         _mm256_sign_epi8((__m256i)weights, (__m256i)row));
    return sums + (Avx2Ints)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

#define Floats Avx2Floats
#define Ints Avx2Ints
#include "nn/isa_vector.h"

static bool is_usable(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

const Isa isa_avx2 = {"avx2", is_usable, multiply, quantize, send, update};
#endif
