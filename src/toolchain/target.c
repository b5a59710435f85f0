#include "toolchain/target.h"

#include "base/files/file.h"
#include "base/text.h"
#include "toolchain/option_rules.h"

#include <stdlib.h>
#include <string.h>

#define X86_64 "x86_64* amd64*"
#define NOT_X86                                                                                    \
    "-U__x86_64__ -U__x86_64 -U__amd64__ -U__amd64 -U__MMX__ -U__SSE__ -U__SSE2__ -U__FXSR__ "     \
    "-U__SSE_MATH__ -U__SSE2_MATH__"
#define ILP32                                                                                      \
    " -U__LP64__ -U_LP64 -U__SIZEOF_INT128__ -D__SIZEOF_LONG__=4 -D__SIZEOF_POINTER__=4 "          \
    "-D__SIZEOF_SIZE_T__=4 -D__LONG_MAX__=0x7fffffffL -D__SIZE_MAX__=0xffffffffU"

typedef struct {
    const char *name, *triples;
    const char *options; /* that only its compilers take */
    const char *macros;
} TargetCpu;

static const TargetCpu X86_32 = {"32-bit x86", "i[3-6]86*", "-m32 -m16",
                                 NOT_X86 ILP32 " -D__i386__"};
static const TargetCpu X32 = {"x32", "x86_64*x32", "-mx32", "-D__ILP32__" ILP32};
static const TargetCpu UNLISTED = {
    "one that is not x86", "", "-m*-endian -mmcu=* -mlongcalls -mabi=ilp32* -mabi=lp64*", NOT_X86};

/* The first that fits is taken. */
static const TargetCpu OTHERS[] = {
    {"32-bit Arm", "arm arm-* armeb* armv* armhf* thumb*",
     "-mthumb* -marm -mfloat-abi=* -mabi=aapcs* -mfpu=neon* -mfpu=*vfp* -mfpu=fpv* "
     "-mcpu=cortex-[mr]* -mcpu=arm* -mcpu=cortex-a[5789] -march=armv[4-7]* -march=armv8*-m*",
     NOT_X86 ILP32 " -D__arm__"},
    {"AArch64", "aarch64* arm64*",
     "-march=armv[89]* -mcpu=cortex-* -mcpu=neoverse-* -mcpu=apple-* -mtune=cortex-* "
     "-mtune=neoverse-* -mbranch-protection=* -msign-return-address=* -m*outline-atomics "
     "-mfix-cortex-* -msve-vector-bits=* -ffixed-x18 -mstack-protector-guard=sysreg",
     NOT_X86 " -D__aarch64__ -D__ARM_NEON"},
    {"RISC-V", "riscv*", "-march=rv[36]* -mcmodel=med[la][on][wy]", NOT_X86 " -D__riscv"},
    {"PowerPC", "powerpc* ppc*", "-mcpu=power* -mtune=power* -maltivec -mvsx -mabi=elfv*",
     NOT_X86 " -D__powerpc__"},
    {"MIPS", "mips*", "-march=mips* -mips[1-6]* -mabicalls", NOT_X86 " -D__mips__"},
    {"IBM Z", "s390*", "-march=z[0-9]* -march=zEC12 -mzarch", NOT_X86 " -D__s390__"},
    {"LoongArch", "loongarch*", "-march=loongarch* -march=la[0-9]*", NOT_X86 " -D__loongarch__"},
    {"AVR", "avr*", "-mmcu=at* -mmcu=avr*", NOT_X86 " -D__AVR__"},
    {"Xtensa", "xtensa*", "", NOT_X86 " -D__XTENSA__"},
    {"WebAssembly", "wasm*", "-msimd128", NOT_X86 ILP32 " -D__wasm__"},
    {"BPF", "bpf*", "", NOT_X86 " -D__bpf__"},
};

/* What else may stand before "-gcc", as "musl" and "afl" do, is a wrapper and no target. */
static const char OTHER_TRIPLES[] = "*-linux-* *-linux *-elf *-eabi* *-none* *-unknown* msp430*";

/* These make code for one kind of CPU, whatever they are told. */
static const char *const SINGLE_TARGET_COMPILERS[][2] = {
    {"emcc", "wasm32"}, {"armcc iccarm", "arm"}, {"sdcc", "mcs51"}};
static const char OTHER_COMPILERS[] = "cl clang-cl icc icx tcc nvc nvcc pgcc xlc suncc ccomp";

static bool is_triple(const char *prefix)
{
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (text_matches(prefix, OTHERS[i].triples))
            return true;
    return text_matches(prefix, X86_64) || text_matches(prefix, X86_32.triples) ||
           text_matches(prefix, OTHER_TRIPLES);
}

/* Reads TRIPLE-DRIVER-VERSION, whose first and last parts may be missing. */
static bool read_driver(Arena *arena, const char *driver, CommandCompiler *compiler)
{
    const char *name = compiler->name;
    for (const char *at = name; (at = strstr(at, driver)); at++) {
        const char *rest = at + strlen(driver);
        if ((at > name && at[-1] != '-') ||
            (*rest && !text_matches(rest, "-[0-9]* [0-9]* -posix -win32")))
            continue;
        const char *prefix = arena_copy(arena, name, at > name ? (size_t)(at - name) - 1 : 0);
        compiler->triple = is_triple(prefix) ? prefix : NULL;
        compiler->major = (int)(strtoul(rest + (*rest == '-'), NULL, 10) % 1000);
        return true;
    }
    return false;
}

static bool read_name(Arena *arena, CommandCompiler *compiler)
{
    compiler->family = FAMILY_OTHER;
    for (size_t i = 0; i < COUNT_OF(SINGLE_TARGET_COMPILERS); i++)
        if (text_matches(compiler->name, SINGLE_TARGET_COMPILERS[i][0]))
            compiler->triple = SINGLE_TARGET_COMPILERS[i][1];
    if (compiler->triple || text_matches(compiler->name, OTHER_COMPILERS))
        return true;
    compiler->family = read_driver(arena, "clang", compiler) ? FAMILY_CLANG
                       : read_driver(arena, "gcc", compiler) ? FAMILY_GCC
                                                             : FAMILY_UNKNOWN;
    return compiler->family != FAMILY_UNKNOWN || read_driver(arena, "cc", compiler);
}

CommandCompiler command_compiler(Arena *arena, const StringList *words)
{
    for (size_t i = 0; i < words->count && words->items[i][0] != '-'; i++) {
        const char *name = file_name(words->items[i]);
        size_t length = strlen(name) - (file_has_suffix(name, ".exe") ? strlen(".exe") : 0);
        CommandCompiler compiler = {arena_copy(arena, name, length)};
        if (!strchr(name, '=') && !file_has_suffix(name, ".c") && read_name(arena, &compiler))
            return compiler;
    }
    return (CommandCompiler){0};
}

static ForeignTarget foreign(const TargetCpu *cpu, const char *sign)
{
    return (ForeignTarget){cpu->name, sign, cpu->macros};
}

/* An x86 compiler makes code of any width, and the last choice counts. */
static ForeignTarget identify_x86(const char *triple, const StringList *options)
{
    const char *width = options_find_last(options, "-m16 -m32 -mx32 -m64");
    const TargetCpu *const narrow[] = {&X86_32, &X32};
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        if (width ? text_matches(width, narrow[i]->options)
                  : triple && text_matches(triple, narrow[i]->triples))
            return foreign(narrow[i], width ? width : triple);
    return (ForeignTarget){0};
}

ForeignTarget target_identify(const char *triple, const StringList *options)
{
    if (triple && (text_matches(triple, X86_64) || text_matches(triple, X86_32.triples)))
        return identify_x86(triple, options);
    for (const TargetCpu *cpu = OTHERS; cpu < OTHERS + COUNT_OF(OTHERS); cpu++) {
        const char *sign = triple ? triple : options_find_last(options, cpu->options);
        if (triple ? text_matches(triple, cpu->triples) : sign != NULL)
            return foreign(cpu, sign);
    }
    const char *sign = triple ? triple : options_find_last(options, UNLISTED.options);
    return sign ? foreign(&UNLISTED, sign) : identify_x86(NULL, options);
}

bool target_is_elf(const char *triple)
{
    return !text_matches(triple, "*windows* *mingw* *cygwin* *msys* *win32* *uefi* *apple* "
                                 "*darwin* *macho* *coff*");
}
