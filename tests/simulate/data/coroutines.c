/* Two coroutines take turns. One stack is static, and the other an array in main's frame. */
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

static ucontext_t home, first, second;
static sigjmp_buf recovery;
static volatile long sink;

#define LOOP(name, count)                                                                          \
    __attribute__((noipa)) void name(void)                                                         \
    {                                                                                              \
        for (int i = 0; i < (count); i++)                                                          \
            sink += i;                                                                             \
    }
LOOP(heavy, 900)
LOOP(brief, 3)
LOOP(light, 100)
LOOP(after_jump, 1000)

__attribute__((noipa)) void producer(void)
{
    for (;;) {
        heavy();
        swapcontext(&first, &second);
    }
}

__attribute__((noipa)) void filter(void)
{
    for (;;) {
        brief();
        swapcontext(&second, &home);
    }
}

__attribute__((noipa)) void consumer(void)
{
    for (int i = 0; i < 300; i++) {
        swapcontext(&home, &first);
        light();
    }
    sink++;
}

static void jump_back(int number)
{
    siglongjmp(recovery, number);
}

/* The stack pointer is loaded here too, but the stack stays the same. */
__attribute__((noipa)) void survivor(int size)
{
    volatile char padding[1000] = {0};
    signal(SIGSEGV, jump_back);
    if (!sigsetjmp(recovery, 1)) {
        volatile char more[size];
        more[0] = padding[0];
        *(volatile char *)8 = more[0];
    }
    after_jump();
    sink++;
}

static void prepare(ucontext_t *context, void (*function)(void), char *stack, size_t size)
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    makecontext(context, function, 0);
}

int main(void)
{
    static char far[65536];
    char near[65536];
    prepare(&first, producer, far, sizeof far);
    prepare(&second, filter, near, sizeof near);
    consumer();
    survivor(5000);
    return sink == 0;
}
