/* Reaches a few loops by every kind of call, a known number of times. */
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

#define SEPARATE __attribute__((noipa))
#define NO_TAIL_CALL() __asm__ volatile("")
#define SPIN(rounds)                                                                               \
    for (int spun = 0; spun < (rounds); spun++)                                                    \
    NO_TAIL_CALL()

static jmp_buf escape;
static const char *volatile text = "a short text";
static volatile long sink;

SEPARATE static void leaf(void)
{
    SPIN(1000);
}

SEPARATE static void other_leaf(void)
{
    SPIN(1000);
}

SEPARATE static void second_jump(void)
{
    leaf();
}

SEPARATE static void first_jump(void)
{
    second_jump();
}

SEPARATE static void jumps_by_pointer(void (*function)(void))
{
    function();
}

SEPARATE static void calls_by_pointer(void (*function)(void))
{
    function();
    NO_TAIL_CALL();
}

SEPARATE static void searches(int count)
{
    while (count--)
        sink += strchr(text, 'x') != NULL;
}

SEPARATE static void odd(int depth);

SEPARATE static void even(int depth)
{
    if (depth > 0)
        odd(depth - 1);
    else
        other_leaf();
    NO_TAIL_CALL();
}

SEPARATE static void odd(int depth)
{
    even(depth - 1);
    NO_TAIL_CALL();
}

SEPARATE static void pong(int left);

SEPARATE static void ping(int left)
{
    if (left > 0)
        pong(left - 1);
}

SEPARATE static void pong(int left)
{
    ping(left);
}

SEPARATE static void escapes(void)
{
    longjmp(escape, 1);
}

SEPARATE static void recovers(void)
{
    if (setjmp(escape) == 0)
        escapes();
    SPIN(20000);
}

SEPARATE static void *in_thread(void *unused)
{
    leaf();
    NO_TAIL_CALL();
    return unused;
}

static inline __attribute__((always_inline)) void inlined(void)
{
    other_leaf();
    NO_TAIL_CALL();
}

SEPARATE static void works(long rounds)
{
    for (long i = 0; i < rounds; i++)
        __asm__ volatile(".rept 1; nop; .endr");
}

SEPARATE static void shared_step(void)
{
    works(2500);
    NO_TAIL_CALL();
}

#define PHASE(name)                                                                                \
    SEPARATE static void name(int count)                                                           \
    {                                                                                              \
        while (count--)                                                                            \
            shared_step();                                                                         \
    }
PHASE(long_phase)
PHASE(brief_phase)

/* The brief phase begins after the traced 600 million instructions, and ends before the next burst. */
SEPARATE static void phases(void)
{
    long_phase(60200);
    brief_phase(2000);
    long_phase(100);
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count > 1) {
        phases();
        return 0;
    }
    for (int i = 0; i < 7; i++)
        first_jump();
    for (int i = 0; i < 9; i++)
        calls_by_pointer(i % 3 ? leaf : other_leaf);
    for (int i = 0; i < 5; i++)
        jumps_by_pointer(other_leaf);
    searches(1);
    searches(40);
    even(2000);
    ping(2000);
    recovers();
    inlined();
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    return pthread_join(thread, NULL);
}
