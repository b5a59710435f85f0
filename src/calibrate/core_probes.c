/* Short loops, each bound by one thing in the core. */
#include "base/clock.h"
#include "base/random.h"
#include "calibrate/readings.h"

bool pattern_is_taken(size_t step)
{
    Random random = random_stream(1, step / 64);
    return random_next(&random) >> step % 64 & 1;
}

#ifdef __x86_64__

enum { COPIES = 32, ROUNDS = 300, TRIES = 8 };

/* rdi points to a word that holds its own address, with room after it. The loop steps over the red
 * zone, since it may call. */
#define LOOP(name, setup, body)                                                                    \
    static void name(void *data)                                                                   \
    {                                                                                              \
        long rounds = ROUNDS;                                                                      \
        __asm__ volatile("sub $128, %%rsp; mov %%rdi, %%rax; mov %%rdi, %%rsi; xor %%ecx, %%ecx;"  \
                         "mov $1, %%edx; cvtsi2sd %%edx, %%xmm0; movaps %%xmm0, %%xmm1;" setup     \
                         "; jmp 1f; 9: ret; .p2align 6; 1: .rept %c2;" body "; .endr;"             \
                         "dec %0; jnz 1b; vzeroupper; add $128, %%rsp"                             \
                         : "+b"(rounds)                                                            \
                         : "D"(data), "i"(COPIES)                                                  \
                         : "rax", "rcx", "rdx", "rsi", "r8", "r9", "xmm0", "xmm1", "xmm2", "xmm3", \
                           "xmm4", "xmm5", "cc", "memory");                                        \
    }

/* An `or` restores the dividend, and so each division waits a cycle more. */
#define DIVIDE_CHAIN "or %%r8, %%rax; mov %%r9, %%rdx; div %%rsi"
#define SSE_WORK "movups (%%rdi), %%xmm2; addps %%xmm3, %%xmm2"
/* Renaming through memory follows only a dozen pairs, so all copies call the same eight. */
#define SAME_SLOT_ROUTINE                                                                          \
    "jmp 2f; 8: .rept 8; mov %%rdx, 8(%%rdi); mov 8(%%rdi), %%rdx; .endr; ret; 2:"
#define SINGLES "cvtsi2ss %%edx, %%xmm0; movaps %%xmm0, %%xmm1"

/* X(reading, instructions or groups in the body, setup, body) */
#define LOOPS(X)                                                                                   \
    X(TIME_CYCLE, 4, "", ".rept 4; add %%rdx, %%rax; .endr")                                       \
    X(RUN_NO_OPS, 12, "", ".rept 4; xor %%eax, %%eax; nop; xorps %%xmm2, %%xmm2; .endr")           \
    X(RUN_LOADS, 4, "", ".rept 4; mov 8(%%rdi), %%eax; .endr")                                     \
    X(RUN_STORES, 2, "", "mov %%edx, 8(%%rdi); mov %%edx, 16(%%rdi)")                              \
    X(RUN_JUMPS, 1, "", "jmp 2f; .p2align 5; 2:")                                                  \
    X(RUN_CALL_AND_RETURN, 1, "", "call 9b; .p2align 4")                                           \
    X(RUN_BIT_COUNTS, 1, "", "popcnt %%rdx, %%rax")                                                \
    X(RUN_SSE_CLEAN, 1, "xorps %%xmm3, %%xmm3", SSE_WORK)                                          \
    X(RUN_SSE_DIRTY, 1, "xorps %%xmm3, %%xmm3; vcmptrueps %%ymm5, %%ymm5, %%ymm5", SSE_WORK)       \
    X(CHAIN_LOAD, 1, "", "mov (%%rax), %%rax")                                                     \
    X(CHAIN_LOAD_AND_ADD, 1, "", "mov (%%rax), %%rax; add %%rcx, %%rax")                           \
    X(CHAIN_INDEXED_LOAD, 1, "", "mov (%%rax, %%rcx), %%rax")                                      \
    X(CHAIN_SCALED_LOAD, 1, "", "mov (%%rax, %%rcx, 8), %%rax")                                    \
    X(CHAIN_FORWARD, 1, "", "mov %%dx, 8(%%rdi); movzwl 8(%%rsi), %%edx")                          \
    X(CHAIN_SAME_SLOT, 8, SAME_SLOT_ROUTINE, "call 8b")                                            \
    X(CHAIN_FAILED_FORWARD, 1, "", "mov %%edx, 8(%%rdi); mov 8(%%rdi), %%rdx")                     \
    X(CHAIN_MULTIPLY, 1, "", "imul %%rdx, %%rax")                                                  \
    X(CHAIN_SLOW_LEA, 1, "", "lea 1(%%rax, %%rdx, 2), %%rax")                                      \
    X(CHAIN_SHIFT_BY_CL, 1, "", "shl %%cl, %%rax")                                                 \
    X(CHAIN_DOUBLE_SHIFT, 1, "", "shld $3, %%rdx, %%rax")                                          \
    X(CHAIN_BIT_COUNT, 1, "", "popcnt %%rax, %%rax")                                               \
    X(CHAIN_BIT_SCAN, 1, "", "bsr %%rax, %%rax")                                                   \
    X(CHAIN_FLOAT_ADD, 1, "", "addsd %%xmm1, %%xmm0")                                              \
    X(CHAIN_FLOAT_COMPARE, 1, "", "maxsd %%xmm1, %%xmm0")                                          \
    X(CHAIN_FLOAT_MULTIPLY, 1, SINGLES, "mulss %%xmm1, %%xmm0")                                    \
    X(CHAIN_DIVIDE_SINGLE, 1, "mov $0x3f800001, %%eax; movd %%eax, %%xmm1; movd %%eax, %%xmm0",    \
      "divss %%xmm1, %%xmm0")                                                                      \
    X(CHAIN_DIVIDE_DOUBLE, 1, "mov $0x3ff0000000100001, %%rax; movq %%rax, %%xmm1",                \
      "divsd %%xmm1, %%xmm0")                                                                      \
    X(CHAIN_ROOT_DOUBLE, 1, "", "sqrtsd %%xmm0, %%xmm0; addsd %%xmm1, %%xmm0")                     \
    X(CHAIN_VECTOR_MULTIPLY, 1, "", "pmaddwd %%xmm1, %%xmm0")                                      \
    X(CHAIN_TRANSFER_PAIR, 1, "", "movd %%edx, %%xmm0; movd %%xmm0, %%edx")                        \
    X(CHAIN_CONVERT_PAIR, 1, "", "cvtsi2sd %%edx, %%xmm0; cvttsd2si %%xmm0, %%edx")                \
    X(CHAIN_DENORMAL, 1, SINGLES "; mov $99, %%eax; movd %%eax, %%xmm0", "mulss %%xmm1, %%xmm0")   \
    X(CHAIN_LOCKED_ADD, 1, "", "lock add %%edx, 8(%%rdi)")                                         \
    X(CHAIN_SHORT_DIVIDE_32, 1, "mov $99, %%esi; mov $127, %%r8d; xor %%eax, %%eax",               \
      "or %%r8d, %%eax; xor %%edx, %%edx; div %%esi")                                              \
    X(CHAIN_SHORT_DIVIDE, 1,                                                                       \
      "mov $99, %%esi; mov $127, %%r8d; xor %%eax, %%eax; xor %%r9d, %%r9d", DIVIDE_CHAIN)         \
    X(CHAIN_LONG_DIVIDE, 1, "mov $3, %%esi; mov $-1, %%r8; xor %%r9d, %%r9d", DIVIDE_CHAIN)        \
    X(CHAIN_WIDE_DIVIDE, 1, "mov $3, %%esi; mov $-1, %%r8; mov $1, %%r9d", DIVIDE_CHAIN)           \
    X(RUN_SHORT_DIVIDES_32, 1, "mov $99, %%esi", "mov $127, %%eax; xor %%edx, %%edx; div %%esi")   \
    X(RUN_SHORT_DIVIDES, 1, "mov $99, %%esi", "mov $127, %%eax; xor %%edx, %%edx; div %%rsi")

#define X(reading, count, setup, body) LOOP(loop_##reading, setup, body)
LOOPS(X)
#undef X

static const struct {
    Reading reading;
    int count;
    void (*run)(void *data);
} loops[] = {
#define X(reading, count, setup, body) {reading, count, loop_##reading},
    LOOPS(X)
#undef X
};

enum { LONGEST_PATTERN = 1 << 18, BRANCHES_TIMED = 1 << 17 };

/* Each outcome is ready long before its branch, so a mispredict costs only the refill. */
static void take_branches(const uint64_t *words, size_t word_mask)
{
    for (size_t i = 0; i < BRANCHES_TIMED / 64; i++) {
        uint64_t word = words[i & word_mask];
        int left = 64;
        __asm__ volatile(".p2align 5; 1: shr %0; jc 2f; nop; 2: dec %1; jnz 1b"
                         : "+r"(word), "+r"(left)
                         :
                         : "cc");
    }
}

static void time_branches(Readings *readings, int reading, const uint64_t *words, size_t length)
{
    take_branches(words, length / 64 - 1);
    double start = clock_seconds();
    take_branches(words, length / 64 - 1);
    readings_note(readings, reading, (clock_seconds() - start) / BRANCHES_TIMED);
}

static void probe_branches(Readings *readings)
{
    uint64_t words[LONGEST_PATTERN / 64] = {0};
    time_branches(readings, BRANCH_STEADY, words, 64);
    for (size_t step = 0; step < LONGEST_PATTERN; step++)
        words[step / 64] |= (uint64_t)pattern_is_taken(step) << step % 64;
    time_branches(readings, BRANCH_RANDOM, words, LONGEST_PATTERN);
    for (int i = 0; i < PATTERNS; i++)
        time_branches(readings, BRANCH_PATTERN + i, words, (size_t)SHORTEST_PATTERN << i);
}

void probe_core(Readings *readings)
{
    _Alignas(LINE_SIZE) void *data[8] = {data};
    for (size_t i = 0; i < COUNT_OF(loops); i++)
        for (int try = 0; try < TRIES; try++) {
            double start = clock_seconds();
            loops[i].run(data);
            readings_note(readings, loops[i].reading,
                          (clock_seconds() - start) / (ROUNDS * COPIES * loops[i].count));
        }
    probe_branches(readings);
}

#endif
