/* Prints a time that depends only on its compiler, unsafe math and huge pages. Its argument names
 * real work to do, or a way to differ. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1024 };

int cold(int x);
static float values[COUNT];
static volatile unsigned sink;

__attribute__((noinline)) static float sum(int count)
{
    float total = 0;
    for (int i = 0; i < count; i++)
        total += values[i];
    return total;
}

__attribute__((noinline)) static void call_often(void)
{
    for (int i = 0, last = 0; i < 2000000; i++)
        last = cold(last);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    int sums = strcmp(mode, "busy") == 0 ? 50000 : strcmp(mode, "sum") == 0 ? 2000 : 0, answer = 0;
    for (int i = 0; i < sums; i++) {
        values[i % COUNT] = 1;
        sink = (unsigned)sum(COUNT - count);
    }
    if (strcmp(mode, "calls") == 0)
        call_often();
    for (int i = 0; i < 12; i++)
        sink += sink;
    double time = getenv("GLIBC_TUNABLES") ? 80 : 100;
#ifdef __clang__
    time /= 2;
#endif
#ifdef __FAST_MATH__
    time *= strcmp(mode, "contrary") == 0 ? 2 : 0.5;
    answer = strcmp(mode, "wrong") == 0;
#endif
    printf("answer %d\ntook %.1f ms\n", cold(answer), time);
    return 0;
}
