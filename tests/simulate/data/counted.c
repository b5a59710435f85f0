/* Calls a function of known length from the places that its argument names. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* spin(n) runs 2n + 1 instructions. fill(buffer, size) runs 3. */
void spin(long rounds);
void fill(char *buffer, long size);
__asm__(".text\n.globl spin\n.type spin, @function\n"
        "spin: dec %rdi; jnz spin; ret\n.size spin, .-spin\n"
        ".type fill, @function\n"
        "fill: mov %rsi, %rcx; rep stosb; ret\n.size fill, .-fill\n");

static sigjmp_buf recovery;

static void *spin_thread(void *unused)
{
    spin(150000);
    return unused;
}

static void recover(int signal_number)
{
    siglongjmp(recovery, signal_number);
}

static void use_threads(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, spin_thread, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void use_children(char *self)
{
    spin(1000);
    if (fork() == 0) {
        spin(1000);
        execl("./missing", "missing", NULL);
        spin(1000);
        execl(self, self, "once", NULL);
    }
    wait(NULL);
}

static void use_faults(void)
{
    signal(SIGSEGV, recover);
    for (int i = 0; i < 10; i++) {
        if (sigsetjmp(recovery, 1) == 0)
            *(volatile int *)8 = 1;
        spin(1000);
    }
}

static void use_library(void)
{
    for (int i = 0; i < 2; i++) {
        void *library = dlopen("./library.so", RTLD_NOW);
        ((void (*)(long))dlsym(library, "spin"))(1000);
        dlclose(library);
    }
}

int main(int count, char **arguments)
{
    static char buffer[5000];
    const char *mode = arguments[count - 1];
    if (strcmp(mode, "threads") == 0)
        use_threads();
    else if (strcmp(mode, "children") == 0)
        use_children(arguments[0]);
    else if (strcmp(mode, "faults") == 0)
        use_faults();
    else if (strcmp(mode, "library") == 0)
        use_library();
    else if (strcmp(mode, "fill") == 0)
        fill(buffer, sizeof buffer);
    else
        for (int descriptor = 3; descriptor < 2000; descriptor++)
            close(descriptor);
    if (strcmp(mode, "once") == 0)
        spin(1000);
    return 0;
}
