/* The costs are those that `perfcast measure` simulates for glibc 2.36 on skylake-server, less the
 * call itself. bench/explain/library.c repeats them. Functions that share a row with the first of
 * their names were not simulated. */
#include "code/libc_costs.h"

#include "base/text.h"

static const char TABLE[] = "if its argument takes few values, look the result up in a table; if "
                            "it does not change, call it once before the loop";
static const char POWER[] =
    "for a small whole exponent, multiply; for a fixed base, keep a running "
    "product or a table";
static const char ANGLES[] = "keep the results in a table, or step from one angle to the next by a "
                             "rotation";
static const char BLOCKS[] = "read or write some thousands of bytes at a time, through a buffer";

static const LibraryFunction functions[] = {
    {"pow", LIBRARY_COMPUTES, 46, 0, 0.7, POWER},
    {"powf", LIBRARY_COMPUTES, 24, 0, 0.8, POWER},
    {"exp exp2 log log2", LIBRARY_COMPUTES, 18, 0, 0.75, TABLE},
    {"expf exp2f logf log2f", LIBRARY_COMPUTES, 10, 0, 0.9, TABLE},
    {"log10 log10f log1p* expm1*", LIBRARY_COMPUTES, 28, 0, 0.8, TABLE},
    {"sin cos", LIBRARY_COMPUTES, 26, 0, 0.8, ANGLES},
    {"sinf cosf sincosf", LIBRARY_COMPUTES, 12, 0, 0.8, ANGLES},
    {"tan tanf sincos asin* acos* atan atanf", LIBRARY_COMPUTES, 33, 0, 0.7, ANGLES},
    {"atan2 atan2f", LIBRARY_COMPUTES, 52, 0, 0.7, "compare signs and ratios, or use a polynomial"},
    {"tanh tanhf sinh* cosh* erf* cbrt*", LIBRARY_COMPUTES, 47, 0, 0.6, TABLE},
    {"hypot hypotf cabs*", LIBRARY_COMPUTES, 20, 0, 0.7,
     "compare squares, or use sqrt(x * x + y * y) where that cannot overflow"},
    {"fmod fmodf remainder*", LIBRARY_COMPUTES, 31, 0, 0.8,
     "subtract the period when it is passed, or compute in integers"},
    {"round roundf lround* floor* ceil* trunc* rint* lrint* ldexp* frexp*", LIBRARY_COMPUTES, 8, 0,
     0.6, "convert with a cast where the range allows it"},
    {"fmax fmaxf fmin fminf", LIBRARY_COMPUTES, 7, 0, 0.6,
     "write a > b ? a : b, if no value is NaN"},
    {"sqrt sqrtf", LIBRARY_REPORTS, 10, 0, 0.5}, /* called only to set errno */
    {"toupper tolower __ctype_* __errno_location", LIBRARY_COMPUTES, 3, 0, 0.9},
    {"__popcount*", LIBRARY_COMPUTES, 3, 0, 0.9, "compile with -mpopcnt, or a -march that has it"},
    {"rand random drand48 lrand48", LIBRARY_DRAWS, 60, 0, 0.3,
     "use a small generator that can be inlined and takes no lock, such as xorshift"},
    {"strlen strnlen", LIBRARY_MEASURES, 6, 0.02, 0.9,
     "take the length once, before the loop, and keep it up to date"},
    {"strcat strncat __strcat_chk", LIBRARY_SCANS, 12, 0.02, 0.9,
     "keep a pointer to the end of the string, and copy to there"},
    {"strcmp strncmp strcasecmp strncasecmp memcmp bcmp", LIBRARY_SEARCHES, 8, 0, 0.8,
     "turn each string into a number once and compare those, or compare a hash first"},
    {"strchr", LIBRARY_SEARCHES, 8, 0, 0.8,
     "if it tests for one of a set of characters, look that up in a table of 256 flags"},
    {"strrchr strcpy stpcpy strspn strcspn memchr", LIBRARY_SEARCHES, 8, 0, 0.8},
    {"memmove", LIBRARY_MOVES, 7, 0.03, 0.7,
     "move an index in place of the data, as a ring does, or close all the gaps in one pass"},
    {"memcpy memset __mem*_chk", LIBRARY_MOVES, 7, 0.03, 0.7},
    {"malloc calloc strdup aligned_alloc", LIBRARY_ALLOCATES, 17, 0, 0.85,
     "allocate once before the loop, and reuse the memory or hand out parts of it"},
    {"free", LIBRARY_WRITES, 17, 0, 0.85},
    {"strtol strtoul strtoll strtoull atoi atol", LIBRARY_DRAWS, 54, 0, 0.6,
     "read the digits in a loop of your own, if the format is fixed"},
    {"strtod strtof atof *sscanf", LIBRARY_DRAWS, 268, 0, 0.7,
     "read the digits in a loop of your own, if the format is fixed"},
    {"snprintf sprintf __s*printf_chk", LIBRARY_WRITES, 214, 0, 0.8,
     "write the digits in a loop of your own, and copy strings with memcpy"},
    {"fputc putc putchar", LIBRARY_WRITES, 8, 0, 0.7, BLOCKS},
    {"fgetc getc getchar", LIBRARY_DRAWS, 8, 0, 0.7, BLOCKS},
    {"fwrite fread", LIBRARY_TRANSFERS, 80, 0.03, 0.45, BLOCKS},
    {"fputs puts fgets", LIBRARY_SEARCHES, 80, 0, 0.45},
    {"printf fprintf vfprintf __*printf_chk perror syslog fflush realloc", LIBRARY_REPORTS, 214, 0,
     0.8},
};

const LibraryFunction *libc_cost_find(const char *name)
{
    static const LibraryFunction unknown = {"", LIBRARY_UNKNOWN, 3, 0, 0.7};
    for (size_t i = 0; name && i < COUNT_OF(functions); i++)
        if (text_matches(name, functions[i].names))
            return &functions[i];
    return &unknown;
}
