/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind works out each fused multiply-add in software, which takes a hundred times as long as
 * the instruction. The linker puts these in place of its two routines. */
#include "tracer/tracer.h"

#include <cpuid.h>

static Bool has_instruction(void)
{
    static UInt features;
    UInt unused;
    if (!features)
        __cpuid(1, unused, unused, features, unused);
    return (features & bit_FMA) && (features & bit_OSXSAVE);
}

#define MULTIPLY_ADD(Type, bits, mnemonic)                                                         \
    typedef Type Number##bits;                                                                     \
    typedef void Routine##bits(Number##bits *sum, const Number##bits *x, const Number##bits *y,    \
                               const Number##bits *z);                                             \
    Routine##bits in_software_##bits WRAPPED(h_generic_calc_MAddF##bits);                          \
    Routine##bits multiply_add_##bits WRAPS(h_generic_calc_MAddF##bits);                           \
    void multiply_add_##bits(Number##bits *sum, const Number##bits *x, const Number##bits *y,      \
                             const Number##bits *z)                                                \
    {                                                                                              \
        Number##bits value = *z;                                                                   \
        if (has_instruction())                                                                     \
            __asm__ volatile(mnemonic " %2, %1, %0" : "+x"(value) : "x"(*x), "x"(*y));             \
        else                                                                                       \
            in_software_##bits(&value, x, y, z);                                                   \
        *sum = value;                                                                              \
    }

MULTIPLY_ADD(Float, 32, "vfmadd231ss")
MULTIPLY_ADD(Double, 64, "vfmadd231sd")
