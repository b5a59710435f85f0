/* Calls each function of src/code/libc_costs.c in a loop of its own. Build it with -fno-builtin,
 * run `perfcast measure --full --sort inclusive` on it, and divide the cycles by CALLS. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { CALLS = 20000, INPUTS = 256, LONG = 8192 };
static double numbers[INPUTS];
static char text[LONG + 1], copy[LONG + 1], word[32] = "1234.5678";
static char *volatile brief = word, *volatile whole = text;
static volatile size_t few = 16, many = LONG;
static volatile double sink;
static FILE *null;
// clang-format off
#define CASES(X) \
    X(pow, pow(x, 1.0 + x)) \
    X(powf, powf(x, 1.0F + x)) \
    X(exp, exp(x)) \
    X(expf, expf(x)) \
    X(log, log(x)) \
    X(logf, logf(x)) \
    X(log10, log10(x)) \
    X(sin, sin(x)) \
    X(sinf, sinf(x)) \
    X(tan, tan(x)) \
    X(atan2, atan2(x, 1.5)) \
    X(tanh, tanh(x)) \
    X(hypot, hypot(x, 2)) \
    X(cbrt, cbrt(x)) \
    X(fmod, fmod(100 * x, 7.5)) \
    X(floor, floor(x)) \
    X(round, round(x)) \
    X(fmax, fmax(x, 1)) \
    X(rand, rand()) \
    X(toupper, (toupper)(i % 128)) \
    X(strlen_brief, strlen(brief)) \
    X(strlen_long, strlen(whole)) \
    X(strcmp, strcmp(brief, copy)) \
    X(memcpy_brief, !memcpy(copy, whole, few)) \
    X(memcpy_long, !memcpy(copy, whole, many)) \
    X(malloc, (free(malloc(few)), 0)) \
    X(strtol, strtol(brief, NULL, 10)) \
    X(strtod, strtod(brief, NULL)) \
    X(snprintf, snprintf(copy, few, "%d,", i)) \
    X(fputc, fputc(i, null)) \
    X(fwrite, fwrite(brief, 1, few, null))
// clang-format on
#define X(name, call)                                                                              \
    __attribute__((noinline)) static void case_##name(void)                                        \
    {                                                                                              \
        for (int i = 0; i < CALLS; i++) {                                                          \
            double x = numbers[i % INPUTS];                                                        \
            sink = (double)(call);                                                                 \
            (void)x;                                                                               \
        }                                                                                          \
    }
CASES(X)
#undef X
int main(void)
{
    for (int i = 0; i < INPUTS; i++)
        numbers[i] = 0.1 + 3.0 * i / INPUTS;
    memset(text, 'a', LONG);
    null = fopen("/dev/null", "w");
#define X(name, call) case_##name();
    CASES(X)
    return null ? fclose(null) : 1;
}
