/* Clang's counterparts of gcc_options.c. Most of its knobs are LLVM's own, which come and go
 * between releases; those that a compiler refuses are left out at the start. None turns on a pass
 * that LLVM keeps off, such as loop interchange or GVN hoisting: those are known to make wrong
 * code. */
#include "tune/space/options.h"

static const OptionRow rows[] = {
    COMMON_OPTIONS,
    {{"-ffast-math", "-funsafe-math-optimizations", "-fno-math-errno"},
     .needs = NEEDS_UNSAFE_MATH,
     .profile = PROFILE_OF_ITS_OWN},
    {{"-fno-unroll-loops"}},
    {{"-flto", "-flto=thin"}},
    {{"-falign-loops=64", "-falign-loops=32"}},
    {{"-falign-functions=64", "-falign-functions=32"}},
    {{"-fno-vectorize"}},
    {{"-fno-slp-vectorize"}},
    {{"-fno-jump-tables"}},
    {{"-mbranches-within-32B-boundaries"}},
    {{"-mllvm -inline-threshold=600", "-mllvm -inline-threshold=1500"},
     .profile = PROFILE_INVALIDATED},
    {{"-mllvm -unroll-threshold=1000", "-mllvm -unroll-threshold=50"}},
    {{"-mllvm -unroll-max-count=2", "-mllvm -unroll-max-count=4"}},
    {{"-mllvm -force-vector-interleave=1", "-mllvm -force-vector-interleave=4"}},
    {{"-mllvm -vectorizer-maximize-bandwidth"}},
    {{"-mllvm -enable-misched=false"}},
    {{"-mllvm -x86-cmov-converter=false"}},
    {{"-mllvm -tail-dup-placement-threshold=8"}},
    {{"-mllvm -align-all-nofallthru-blocks=5"}},
    {{"-mllvm -disable-lsr"}},
    {{"-mllvm -disable-machine-licm"}},
};

const OptionTable clang_options = {rows, COUNT_OF(rows)};
