/* Which options pass and which are named, and what a command's words tell of its target. */
#include "support/support.h"
#include "toolchain/command_line.h"
#include "toolchain/flag_filter.h"
#include "toolchain/preprocessed.h"

#include <string.h>

static CompileArguments read_command(const char *command)
{
    StringList words = {0};
    CompileArguments arguments;
    Error error;
    assert_ok(command_line_split(test_arena(), command, &words, &error) &&
                  arguments_read(test_arena(), &words, "/w", &arguments, &error),
              &error);
    return arguments;
}

static const char *joined(StringList words)
{
    const char *text = "";
    for (size_t i = 0; i < words.count; i++)
        text = arena_format(test_arena(), "%s%s%s", text, i ? " " : "", words.items[i]);
    return text;
}

static void check(const char *command, const char *passed, const char *dropped)
{
    CompileArguments arguments = read_command(command);
    assert_string_equal(joined(arguments_list(test_arena(), &arguments)), passed);
    assert_string_equal(joined(arguments.dropped), dropped);
}

static void options_that_only_change_code_pass(void **state)
{
    (void)state;
    static const char *const same[] = {
        "-mindirect-branch=thunk -mretpoline -mclflushopt -mamx-tile -masm=intel -mrecip=all,!sqrt",
        "-fsingle-precision-constant -fpack-struct -fpack-struct=4 -fno-crossjumping -ffixed-r12",
        "-fzero-call-used-regs=used -fhardened -ffp-model=fast -fopenmp=libomp -fveclib=libmvec",
        "-fsched-pressure -fipa-profile -fmodulo-sched -fkeep-static-functions -fblocks -pg",
        "-fpermissive -Wno-implicit-function-declaration -Wno-error=int-conversion",
        "--param=max-unroll-times=4 -mllvm -inline-threshold=600 --target=x86_64-linux-gnu",
        "-Wa,-mbranches-within-32B-boundaries --sysroot=/r -isysroot/s -I =/usr/include/x",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++)
        check(same[i], same[i], "");
    check("--param a=1 -mllvm=-disable-lsr -target x86_64-linux-musl --sysroot r -isysroot s",
          "--param=a=1 -mllvm -disable-lsr --target=x86_64-linux-musl --sysroot=/w/r -isysroot/w/s",
          "");
    check("clang -O2 -fno-vectorize", "-O2 -fno-vectorize", "");
}

static void unsafe_and_unknown_options_are_named(void **state)
{
    (void)state;
    static const char *const named[] = {
        "-flto -flto=thin -fprofile-use=/p -fprofile-generate -fauto-profile --coverage",
        "-fplugin=p.so -fpass-plugin=p.so -fplugin-arg-p-x -specs=s -B bin --config c",
        "-fmodules -fmodule-mapper=p -foffload=x -fsycl -fsanitize=address -ffuture=out",
        "-mllvm -load=p.so -mllvm -info-output-file=x -mllvm -view-isel-dags -mllvm -print-changed",
        "-mllvm -inliner-interactive-channel-base=x -mllvm -enable-x=/y -module-dependency-dir d",
        "-march=a/b -Wa,-mx,-o,y -Wa,@more --param a=/b -x c++ -iwithprefix d",
    };
    for (size_t i = 0; i < COUNT_OF(named); i++)
        check(named[i], "", named[i]);
    check("-Xclang -load -Xclang p.so", "", "-load p.so");
}

static void options_that_leave_the_code_alone_are_quiet(void **state)
{
    (void)state;
    static const char *const quiet[] = {
        "ccache cc -c a.c -o /b/a.o -MD -MT a.o -MF /b/a.d -MP -pipe -x c -g3 -gsplit-dwarf -w",
        "-Wall -Werror=format-security -Wdate-time -pedantic -Wl,-z,relro -L/lib -lm -shared -pie",
        "-ffile-prefix-map=/a=. -fdiagnostics-color=always -fcolor-diagnostics -fmessage-length=0",
        "-fdiagnostics-add-output=sarif:file=x -fdeps-file=x -fdump-ada-spec -fstack-usage",
        "-ffunction-sections -fno-asynchronous-unwind-tables -Wa,--noexecstack -fuse-ld=lld",
        "-Qunused-arguments -fno-integrated-as -Xclang -fno-pch-timestamp -Wp,-MMD,a.d -save-temps",
        "-flto=auto -ffat-lto-objects -fno-lto",
    };
    for (size_t i = 0; i < COUNT_OF(quiet); i++)
        check(quiet[i], "", "");
    CompileArguments base = read_command("-flto -fplugin=p"), own = read_command("-fno-lto");
    assert_string_equal(joined(arguments_merge(test_arena(), &base, &own).dropped), "-fplugin=p");
}

static void the_cpu_is_told_from_the_compiler_or_the_options(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"ccache /opt/bin/aarch64-linux-gnu-gcc-13 -O2", "AArch64"},
        {"gcc -mlittle-endian -mgeneral-regs-only -mabi=lp64 -mbranch-protection=pac-ret",
         "AArch64"},
        {"clang --target=aarch64-none-linux-android21", "AArch64"},
        {"cc -arch arm64", "AArch64"},
        {"arm-none-eabi-gcc.exe", "32-bit Arm"},
        {"cc -mcpu=cortex-m4", "32-bit Arm"},
        {"zig cc -target riscv64-linux", "RISC-V"},
        {"emcc -O3", "WebAssembly"},
        {"sparc64-linux-gnu-gcc -m64", "one that is not x86"},
        {"gcc -m64 -m32", "32-bit x86"},
        {"i686-linux-gnu-gcc", "32-bit x86"},
        {"gcc -mx32", "x32"},
        {"i686-linux-gnu-gcc -m32 -m64", ""},
        {"x86_64-linux-gnu-gcc-12 -march=znver3 -mcmodel=medium -mgeneral-regs-only", ""},
        {"musl-gcc -mcpu=haswell arm-gcc.c", ""},
        {"aarch64-linux-gnu-clang -mcpu=cortex-a53 --target=x86_64-linux-gnu", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CompileArguments arguments = read_command(cases[i][0]);
        const char *cpu = arguments_target(&arguments).cpu;
        assert_string_equal(cpu ? cpu : "", cases[i][1]);
    }
    CommandCompiler clang = read_command("env CC=gcc sccache /x/clang-19 -c a.c").compiler;
    assert_true(clang.family == FAMILY_CLANG && clang.major == 19);
    assert_int_equal(read_command("/usr/bin/cc -c a.c").compiler.family, FAMILY_UNKNOWN);
}

static void only_the_refused_flags_are_taken_out(void **state)
{
    (void)state;
    need_x86_64();
    Compiler gcc;
    Error error;
    assert_ok(compiler_open(test_arena(), "gcc", &gcc, &error), &error);
    CompileArguments arguments =
        read_command("-fwrapv -fno-slp-vectorize -Wno-error=none -mllvm -disable-lsr -mavx2");
    flag_filter_apply(test_arena(), &gcc, &(FlagFilter){0}, &arguments);
    compiler_close(&gcc);
    assert_string_equal(joined(arguments.of[ARGUMENT_FLAG]), "-fwrapv -mavx2");
    assert_string_equal(joined(arguments.refused), "-fno-slp-vectorize -mllvm -disable-lsr");
}

static bool is_small(const char *opening, size_t tokens)
{
    size_t start = strlen(opening);
    char *text = arena_alloc(test_arena(), start + tokens + 1, 1);
    memset(stpcpy(text, opening), ';', tokens);
    return preprocessed_check_size((Bytes){text, start + tokens}, &(Error){0});
}

static void preprocessed_code_is_limited_but_data_is_not(void **state)
{
    (void)state;
    enum { LIMIT = 4 << 20 };
    assert_true(is_small("# 1 \"a.c\"\nf(\"= {\") {", LIMIT - 5));
    assert_false(is_small("# 1 \"a.c\"\nf(\"= {\") {", LIMIT - 4));
    assert_true(is_small("int a[][1] = {{1},", LIMIT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_that_only_change_code_pass),
        cmocka_unit_test(unsafe_and_unknown_options_are_named),
        cmocka_unit_test(options_that_leave_the_code_alone_are_quiet),
        cmocka_unit_test(the_cpu_is_told_from_the_compiler_or_the_options),
        cmocka_unit_test(only_the_refused_flags_are_taken_out),
        cmocka_unit_test(preprocessed_code_is_limited_but_data_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
