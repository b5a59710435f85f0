/* Prints a time that depends only on the flags that it was built with, so that tests of the tuner
 * need no clock. Its argument names a way to misbehave. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef FLAGS
#define FLAGS ""
#endif

static const char *volatile flags = FLAGS;

static bool has(const char *flag)
{
    return strstr(flags, flag) != NULL;
}

static void write_file(const char *path, long number)
{
    FILE *file = fopen(path, "w");
    fprintf(file, "%ld\n", number);
    fclose(file);
}

static void hang(void)
{
    if (fork() == 0) {
        setsid();
        write_file("stray", getpid());
    }
    sleep(60);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    bool is_flat = strcmp(mode, "flat") == 0, is_faulty = strcmp(mode, "faulty") == 0;
    bool is_off = has("-flto") && (strcmp(mode, "file") == 0 || is_faulty);
    double time = has("-O3") ? 90 : 100;
    time *= !is_flat && has("-falign-loops=64") ? 0.8 : 1;
    time *= !is_flat && has("-funroll") ? 0.9 : 1;
    time *= is_off || has("-ffast-math") || has("-fprofile-use") ? 0.5 : 1;
    if (is_faulty && has("unlimited"))
        raise(SIGSEGV);
    if (is_faulty && has("-O2 -funroll"))
        hang();
    if (strcmp(mode, "file") == 0)
        write_file("result", is_off);
    if (strcmp(mode, "varying") == 0)
        printf("process %d\n", getpid());
    printf("answer %d, %.7f\n", is_faulty && is_off ? 41 : 42, has("-ffast-math") ? 1.0001 : 1);
    printf("took %.3f ms\n", time);
    return 0;
}
