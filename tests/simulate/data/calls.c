/* Calls work of known length in the ways that its first argument names. */
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATE __attribute__((noipa))
#define NO_TAIL_CALL() __asm__ volatile("")

/* spin(n) runs 2n + 1 instructions, and stride(n) 100n + 1. */
void spin(long rounds);
void stride(long rounds);
__asm__(".text\n.type spin, @function\n"
        "spin: dec %rdi; jnz spin; ret\n.size spin, .-spin\n"
        ".type stride, @function\n"
        "stride: .rept 98; nop; .endr; dec %rdi; jnz stride; ret\n.size stride, .-stride\n");

static jmp_buf escape;

SEPARATE static void calls(long rounds)
{
    spin(rounds);
    NO_TAIL_CALL();
}

SEPARATE static void jumps(long rounds)
{
    spin(rounds);
}

static inline __attribute__((always_inline)) void inlined(long rounds)
{
    spin(rounds);
    __asm__ volatile(".rept 40; nop; .endr");
}

SEPARATE static void recurses(int depth)
{
    if (depth > 0)
        recurses(depth - 1);
    spin(1000);
    NO_TAIL_CALL();
}

SEPARATE static void escapes(void)
{
    spin(50000);
    longjmp(escape, 1);
}

SEPARATE static void copies(size_t size)
{
    static char from[1 << 22], to[1 << 22];
    __asm__ volatile("" : : "r"(from), "r"(memcpy(to, from, size)) : "memory");
}

SEPARATE static void *in_thread(void *unused)
{
    spin(400000);
    return unused;
}

SEPARATE static void waits(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    spin(300000);
    pthread_join(thread, NULL);
}

SEPARATE static void strides(long rounds)
{
    stride(rounds);
    NO_TAIL_CALL();
}

/* Three billion instructions, of which the last two thirds lie beyond the traced part. */
SEPARATE static void lasts(void)
{
    for (int i = 0; i < 1000; i++) {
        strides(20000);
        stride(10000);
    }
    jumps(100000000);
    NO_TAIL_CALL();
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "long") == 0) {
        lasts();
        return 0;
    }
    calls(10000);
    jumps(20000);
    inlined(30000);
    recurses(39);
    if (setjmp(escape) == 0)
        escapes();
    spin(60000);
    copies(1 << 22);
    waits();
    return 0;
}
