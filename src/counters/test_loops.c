/* The loops are assembly and touch no memory, so neither a compiler, a sanitizer nor a cache can
 * change what they do. */
#include "counters/test_loops.h"

#ifdef __x86_64__

/* Independent additions, thinned with no-ops so that the widest core has units enough. */
__attribute__((noinline)) static void retiring_loop(void)
{
    uint64_t iterations = RETIRING_LOOP_INSTRUCTIONS / 50;
    __asm__ volatile(".p2align 6\n"
                     "1:\n"
                     ".rept 4\n"
                     ".irp sum, rax, rdx, rsi, rdi, r8, r9\n"
                     "add %%rcx, %%\\sum\n"
                     ".byte 0x0f, 0x1f, 0x40, 0\n"
                     ".endr\n"
                     ".endr\n"
                     "dec %%rcx\n"
                     "jnz 1b"
                     : "+c"(iterations)
                     :
                     : "rax", "rdx", "rsi", "rdi", "r8", "r9", "cc");
}

/* No core fetches past more than two jumps in a cycle. There are too many for a loop buffer. */
__attribute__((noinline)) static void front_end_loop(void)
{
    uint64_t iterations = 600;
    __asm__ volatile(".p2align 6\n"
                     "1:\n"
                     ".rept 512\n"
                     "jmp 2f\n"
                     ".p2align 4\n"
                     "2:\n"
                     ".endr\n"
                     "dec %0\n"
                     "jnz 1b"
                     : "+r"(iterations)
                     :
                     : "cc");
}

/* A branch on a random bit. Multiplications hold the bit back, so that the core goes far down the
 * wrong path: AMD counts only that as Bad Speculation, and not the refill. */
__attribute__((noinline)) static void bad_speculation_loop(uint64_t state)
{
    uint64_t iterations = 20000, bits;
    __asm__ volatile(".p2align 6\n"
                     "1:\n"
                     "imul %[factor], %[state]\n"
                     "inc %[state]\n"
                     "mov %[state], %[bits]\n"
                     ".rept 3\n"
                     "imul %[factor], %[bits]\n"
                     ".endr\n"
                     "test %[bits], %[bits]\n"
                     "js 2f\n"
                     "inc %[bits]\n"
                     "2:\n"
                     ".rept 20\n"
                     ".byte 0x0f, 0x1f, 0x40, 0\n"
                     ".endr\n"
                     "dec %[iterations]\n"
                     "jnz 1b"
                     : [iterations] "+&r"(iterations), [state] "+&r"(state), [bits] "=&r"(bits)
                     : [factor] "r"(UINT64_C(6364136223846793005))
                     : "cc");
}

/* A chain of multiplications, each of which waits three cycles for the one before. */
__attribute__((noinline)) static void back_end_loop(void)
{
    uint64_t iterations = BACK_END_LOOP_CYCLES / (16 * 3), product = 3;
    __asm__ volatile(".p2align 6\n"
                     "1:\n"
                     ".rept 16\n"
                     "imul %1, %1\n"
                     ".endr\n"
                     "dec %0\n"
                     "jnz 1b"
                     : "+r"(iterations), "+r"(product)
                     :
                     : "cc");
}

void counter_test_loop_run(Share share, uint64_t seed)
{
    if (share == SHARE_RETIRING)
        retiring_loop();
    else if (share == SHARE_FRONT_END)
        front_end_loop();
    else if (share == SHARE_BAD_SPECULATION)
        bad_speculation_loop(seed);
    else
        back_end_loop();
}

#else

void counter_test_loop_run(Share share, uint64_t seed)
{
    (void)share;
    (void)seed;
}

#endif
