/* Each table lists macros as -D would take them, NAME or NAME=BODY, with spaces between. */
#include "source/cpp/predefined.h"

#include <string.h>

static const char COMPILER[] =
    "__STDC__ __STDC_HOSTED__ __STDC_UTF_16__ __STDC_UTF_32__ __STDC_IEC_559__ "
    "__STDC_IEC_559_COMPLEX__ __STDC_ISO_10646__=201706L __GNUC__=12 __GNUC_MINOR__=2 "
    "__GNUC_PATCHLEVEL__=0 __VERSION__=\"12.2.0\" __x86_64__ __x86_64 __amd64__ __amd64 __linux__ "
    "__linux __gnu_linux__ __unix__ __unix __ELF__ __LP64__ _LP64 __MMX__ __SSE__ __SSE2__ "
    "__FXSR__ __SSE_MATH__ __SSE2_MATH__ __PIC__=2 __pic__=2 __PIE__=2 __pie__=2 "
    "__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412 "
    "__BYTE_ORDER__=1234 __FLOAT_WORD_ORDER__=1234 __CHAR_BIT__=8 __BIGGEST_ALIGNMENT__=16 "
    "__SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 "
    "__SIZEOF_INT128__=16 __SIZEOF_POINTER__=8 __SIZEOF_SIZE_T__=8 __SIZEOF_PTRDIFF_T__=8 "
    "__SIZEOF_WCHAR_T__=4 __SIZEOF_WINT_T__=4 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 "
    "__SIZEOF_LONG_DOUBLE__=16 __SIZEOF_FLOAT80__=16 __SIZEOF_FLOAT128__=16 __SCHAR_MAX__=0x7f "
    "__SHRT_MAX__=0x7fff __INT_MAX__=0x7fffffff __LONG_MAX__=0x7fffffffffffffffL "
    "__LONG_LONG_MAX__=__LONG_MAX__ __INTMAX_MAX__=__LONG_MAX__ __INTPTR_MAX__=__LONG_MAX__ "
    "__PTRDIFF_MAX__=__LONG_MAX__ __SIZE_MAX__=0xffffffffffffffffUL __UINTMAX_MAX__=__SIZE_MAX__ "
    "__UINTPTR_MAX__=__SIZE_MAX__ __WCHAR_MAX__=__INT_MAX__ __WCHAR_MIN__=(-__INT_MAX__-1) "
    "__INT_WIDTH__=32 __LONG_WIDTH__=64 __SIZE_WIDTH__=64 __SIZE_TYPE__=size_t "
    "__PTRDIFF_TYPE__=ptrdiff_t __INTPTR_TYPE__=intptr_t __UINTPTR_TYPE__=uintptr_t "
    "__INT32_TYPE__=int __INT64_TYPE__=long __UINT32_TYPE__=uint32_t __UINT64_TYPE__=uint64_t "
    "__WCHAR_TYPE__=int __FLT_RADIX__=2 __FLT_MANT_DIG__=24 __DBL_MANT_DIG__=53 "
    "__LDBL_MANT_DIG__=64 __FLT_EVAL_METHOD__=0 __FINITE_MATH_ONLY__=0 __GCC_IEC_559=2 "
    "__GCC_IEC_559_COMPLEX=2 __ATOMIC_RELAXED=0 __ATOMIC_CONSUME __ATOMIC_ACQUIRE=2 "
    "__ATOMIC_RELEASE=3 __ATOMIC_ACQ_REL=4 __ATOMIC_SEQ_CST=5 __GCC_ATOMIC_INT_LOCK_FREE=2 "
    "__GCC_ATOMIC_POINTER_LOCK_FREE=2 __GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 "
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 "
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 __GCC_ASM_FLAG_OUTPUTS__ __USER_LABEL_PREFIX__= "
    "__FILE__=\"\" __DATE__=\"\" __TIME__=\"\" __LINE__ __COUNTER__=0";

static const struct {
    const char *name, *macros;
} HEADERS[] = {
    {"limits.h",
     "CHAR_BIT=8 SCHAR_MIN=(-128) SCHAR_MAX=127 UCHAR_MAX=255 CHAR_MIN=(-128) CHAR_MAX=127 "
     "SHRT_MIN=(-32768) SHRT_MAX=32767 USHRT_MAX=65535 INT_MIN=(-INT_MAX-1) INT_MAX=__INT_MAX__ "
     "UINT_MAX=0xffffffffU LONG_MIN=(-LONG_MAX-1) LONG_MAX=__LONG_MAX__ ULONG_MAX=__SIZE_MAX__ "
     "LLONG_MIN=LONG_MIN LLONG_MAX=LONG_MAX ULLONG_MAX=ULONG_MAX _GCC_LIMITS_H_"},
    {"stdint.h",
     "INT8_MIN=(-128) INT8_MAX=127 UINT8_MAX=255 INT16_MIN=(-32768) INT16_MAX=32767 "
     "UINT16_MAX=65535 INT32_MIN=(-INT32_MAX-1) INT32_MAX=__INT_MAX__ UINT32_MAX=0xffffffffU "
     "INT64_MIN=(-INT64_MAX-1) INT64_MAX=__LONG_MAX__ UINT64_MAX=__SIZE_MAX__ "
     "INTPTR_MAX=INT64_MAX UINTPTR_MAX=UINT64_MAX INTMAX_MAX=INT64_MAX UINTMAX_MAX=UINT64_MAX "
     "PTRDIFF_MAX=INT64_MAX SIZE_MAX=UINT64_MAX"},
    {"float.h",
     "FLT_RADIX=2 FLT_MANT_DIG=24 DBL_MANT_DIG=53 LDBL_MANT_DIG=64 FLT_DIG=6 DBL_DIG=15 "
     "LDBL_DIG=18 FLT_MAX_EXP=128 DBL_MAX_EXP=1024 LDBL_MAX_EXP=16384 FLT_MIN_EXP=(-125) "
     "DBL_MIN_EXP=(-1021) LDBL_MIN_EXP=(-16381) FLT_MAX_10_EXP=38 DBL_MAX_10_EXP=308 "
     "FLT_EVAL_METHOD=0 FLT_MAX=__FLT_MAX__ DBL_MAX=__DBL_MAX__ LDBL_MAX=__LDBL_MAX__ "
     "FLT_MIN=__FLT_MIN__ DBL_MIN=__DBL_MIN__ FLT_EPSILON=__FLT_EPSILON__ "
     "DBL_EPSILON=__DBL_EPSILON__"},
    {"stdbool.h", "bool=bool true false=0 __bool_true_false_are_defined"},
    {"stddef.h", "NULL=NULL offsetof=offsetof"},
    {"stdarg.h", "va_start=va_start va_arg=va_arg va_end=va_end va_copy=va_copy"},
    {"stdalign.h", "alignof=_Alignof __alignas_is_defined __alignof_is_defined"},
    {"stdnoreturn.h", "noreturn=_Noreturn"},
    {"stdatomic.h", "ATOMIC_INT_LOCK_FREE=2 ATOMIC_LONG_LOCK_FREE=2 ATOMIC_POINTER_LOCK_FREE=2"},
    {"iso646.h",
     "and=&& and_eq=&= bitand=& bitor=| compl=~ not=! not_eq=!= or=|| or_eq=|= xor=^ xor_eq=^="},
    {"cpuid.h", ""},
    {"omp.h", ""},
    {"unwind.h", ""},
};

/* Later ones bring the earlier ones with them. */
static const struct {
    const char *flag, *macros;
} VECTOR_LEVELS[] = {
    {"sse3", "__SSE3__"},       {"ssse3", "__SSSE3__"},
    {"sse4.1", "__SSE4_1__"},   {"sse4.2", "__SSE4_2__ __POPCNT__"},
    {"avx", "__AVX__"},         {"avx2", "__AVX2__"},
    {"avx512f", "__AVX512F__"},
};

static const struct {
    const char *flags, *macros;
} FLAG_MACROS[] = {
    {"-fopenmp", "_OPENMP=201511"},
    {"-pthread", "_REENTRANT"},
    {"-ffast-math -Ofast", "__FAST_MATH__ __FINITE_MATH_ONLY__"},
    {"-Os -Oz", "__OPTIMIZE_SIZE__"},
    {"-funsigned-char", "__CHAR_UNSIGNED__"},
    {"-mpopcnt", "__POPCNT__"},
    {"-mfma", "__FMA__"},
    {"-mbmi", "__BMI__"},
    {"-mbmi2", "__BMI2__"},
    {"-maes", "__AES__"},
    {"-mpclmul", "__PCLMUL__"},
};

static bool is_listed(const char *word, const char *list)
{
    size_t size = strlen(word);
    for (const char *at = list; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strcspn(at, " ") == size && strncmp(at, word, size) == 0)
            return true;
    return false;
}

static void put_definition(Buffer *directives, const char *text, size_t size)
{
    const char *equals = memchr(text, '=', size);
    size_t name = equals ? (size_t)(equals - text) : size;
    buffer_put(directives, "#define ");
    buffer_append(directives, text, name);
    buffer_put_char(directives, ' ');
    buffer_append(directives, equals ? equals + 1 : "1", equals ? size - name - 1 : 1);
    buffer_put_char(directives, '\n');
}

static void put_table(Buffer *directives, const char *table)
{
    for (const char *at = table; *at; at += strcspn(at, " "), at += *at == ' ')
        put_definition(directives, at, strcspn(at, " "));
}

static void put_standard(Buffer *directives, const char *standard)
{
    static const char *const VERSIONS[][2] = {
        {"89 90 1990", NULL},      {"199409", "199409L"},     {"99 9x 1999", "199901L"},
        {"11 1x 2011", "201112L"}, {"2x 23 2024", "202000L"},
    };
    const char *colon = strchr(standard, ':'), *version = "201710L";
    const char *year = colon ? colon + 1 : standard + strcspn(standard, "0123456789");
    for (size_t i = 0; i < COUNT_OF(VERSIONS); i++)
        if (is_listed(year, VERSIONS[i][0]))
            version = VERSIONS[i][1];
    if (version)
        buffer_format(directives, "#define __STDC_VERSION__ %s\n", version);
    put_table(directives, version ? "__GNUC_STDC_INLINE__" : "__GNUC_GNU_INLINE__");
    put_table(directives, standard[0] == 'g' ? "linux unix" : "__STRICT_ANSI__");
}

static void put_vector_level(Buffer *directives, const char *flag)
{
    size_t count = COUNT_OF(VECTOR_LEVELS);
    while (count && strcmp(flag, VECTOR_LEVELS[count - 1].flag) != 0)
        count--;
    for (size_t i = 0; i < count; i++)
        put_table(directives, VECTOR_LEVELS[i].macros);
}

/* `native` is the Skylake server that forecasts are about. */
static void put_architecture(Buffer *directives, const char *name)
{
    bool wide = is_listed(name, "x86-64-v4 skylake-avx512 cascadelake icelake-server native");
    if (wide || is_listed(name, "x86-64-v3 haswell broadwell skylake znver1 znver2 znver3")) {
        put_vector_level(directives, wide ? "avx512f" : "avx2");
        put_table(directives, "__FMA__ __BMI__ __BMI2__ __LZCNT__ __F16C__");
    } else if (is_listed(name, "x86-64-v2 nehalem westmere")) {
        put_vector_level(directives, "sse4.2");
    }
    if (wide)
        put_table(directives, "__AVX512BW__ __AVX512CD__ __AVX512DQ__ __AVX512VL__");
}

static void put_flag(Buffer *directives, const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(FLAG_MACROS); i++)
        if (is_listed(flag, FLAG_MACROS[i].flags))
            put_table(directives, FLAG_MACROS[i].macros);
    if (strncmp(flag, "-march=", 7) == 0)
        put_architecture(directives, flag + 7);
    else if (strncmp(flag, "-m", 2) == 0)
        put_vector_level(directives, flag + 2);
}

void predefined_macros(Buffer *directives, const SourceOptions *options)
{
    put_table(directives, COMPILER);
    put_table(directives, options->optimizing ? "__OPTIMIZE__" : "__NO_INLINE__");
    put_standard(directives, options->standard ? options->standard : "gnu17");
    for (size_t i = 0; i < options->flags.count; i++)
        put_flag(directives, options->flags.items[i]);
    for (size_t i = 0; i < options->macros.count; i++) {
        const char *text = options->macros.items[i] + 2;
        int size = (int)strcspn(text, "\r\n");
        if (text[-1] == 'U')
            buffer_format(directives, "#undef %.*s\n", size, text);
        else
            put_definition(directives, text, (size_t)size);
    }
}

bool predefined_header(Buffer *directives, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++) {
        if (strcmp(name, HEADERS[i].name) == 0) {
            put_table(directives, HEADERS[i].macros);
            return true;
        }
    }
    return strstr(name, "mmintrin.h") || strcmp(name, "x86intrin.h") == 0;
}

/* Code asks about real features, so it is enough to know those that only Clang has. */
bool predefined_has(const char *test, const char *subject)
{
    if (strcmp(test, "__has_builtin") == 0)
        return (strncmp(subject, "__builtin_", 10) == 0 || strncmp(subject, "__atomic_", 9) == 0 ||
                strncmp(subject, "__sync_", 7) == 0) &&
               !strstr(subject, "_rotate") && !strstr(subject, "_bitreverse") &&
               !strstr(subject, "_addc") && !strstr(subject, "_subc") &&
               !is_listed(subject, "__builtin_assume __builtin_debugtrap __builtin_unpredictable "
                                   "__builtin_readcyclecounter __builtin_nontemporal_store");
    return !is_listed(subject, "musttail overloadable enable_if diagnose_if availability optnone "
                               "ext_vector_type minsize nodebug noescape counted_by preserve_most "
                               "preserve_none flag_enum enum_extensibility");
}
