/* What keeps advice from undoing a build's choices, or changing its results. */
#include "flags/conflicts.h"
#include "flags/fma.h"
#include "flags/space.h"
#include "support/support.h"

#include <string.h>

static void a_builds_own_choices_stand(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"-flto", "-fPIC -fno-lto", "-fno-lto"},
        {"-flto", "-flto=thin", "-flto=thin"},
        {"-flto", "-fno-lto -flto", ""},
        {"-funroll-loops", "-fno-unroll-loops", "-fno-unroll-loops"},
        {"-funroll-all-loops", "-fno-unroll-loops", "-fno-unroll-loops"},
        {"-funroll-all-loops", "-fno-unroll-loops -funroll-loops", ""},
        {"-falign-loops=64", "-falign-loops=16", "-falign-loops=16"},
        {"-falign-loops=64", "-fno-align-loops", "-fno-align-loops"},
        {"-falign-loops=64", "-falign-functions=16", ""},
        {"-finline-limit=300", "-fno-inline", "-fno-inline"},
        {"--param=max-unroll-times=4", "--param=max-unroll-times=2", "--param=max-unroll-times=2"},
        {"--param=max-unroll-times=4", "--param=ssp-buffer-size=4", ""},
        {"-fvect-cost-model=unlimited", "-fno-tree-vectorize", "-fno-tree-vectorize"},
        {"-march=native", "-march=x86-64-v2", "-march=x86-64-v2"},
        {"-mno-fma", "-march=native", "-march=native"},
        {"-march=native", "-mavx2 -mfma", "-mfma"},
        {"-march=native", "-msse4.2 -mtune=generic", ""},
        {"-ffast-math", "-frounding-math", "-frounding-math"},
        {"-O3", "-O2 -Os", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        StringList own = flag_set_split(test_arena(), cases[i][1]);
        const char *rival = flag_conflict(cases[i][0], &own);
        assert_string_equal(rival ? rival : "", cases[i][2]);
    }
}

static Compiler gcc;

static int open_gcc(void **state)
{
    (void)state;
    scratch_file("complex.c", "void mul(double *restrict r, const double *a, const double *b)\n"
                              "{\n"
                              "    for (int i = 0; i < 64; i += 2) {\n"
                              "        r[i] = a[i] * b[i] - a[i + 1] * b[i + 1];\n"
                              "        r[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];\n"
                              "    }\n"
                              "}\n");
    compiler_open(test_arena(), "gcc", &gcc, &(Error){0});
    return 0;
}

static int close_gcc(void **state)
{
    (void)state;
    compiler_close(&gcc);
    return 0;
}

static void a_native_build_fuses_nothing_on_any_cpu(void **state)
{
    (void)state;
    need_x86_64();
    const char *set = fma_disable(test_arena(), "-O3 " NATIVE_FLAGS " -funroll-loops", &gcc);
    const char *cpus[] = {"haswell", "skylake-avx512", "sapphirerapids", "bdver2"};
    for (size_t i = 0; i < COUNT_OF(cpus); i++) {
        Run run = run_shell("gcc %s -march=%s -S -o - complex.c", set, cpus[i]);
        assert_contains(run.out, "vmul");
        REQUIRE(!strstr(run.out, "vfm") && !strstr(run.out, "vfnm"), "%s fuses", cpus[i]);
    }
    assert_string_equal(fma_disable(test_arena(), set, &gcc), set);
    assert_string_equal(fma_disable(test_arena(), "-O3", &gcc), "-O3");
}

static bool is_chosen(const char *code, const char *flags)
{
    StringList own = flag_set_split(test_arena(), flags);
    scratch_file("f.c", code);
    assert_int_equal(run_shell("gcc -O2 %s -c f.c", flags).status, 0);
    return fma_is_optimizers_choice(scratch_path("f.o"), &gcc, &own);
}

static void only_the_optimizers_fusions_count(void **state)
{
    (void)state;
    need_x86_64();
    const char *implied = "double f(double a, double b, double c) { return a * b + c; }";
    const char *stated = "double f(double a, double b) { return __builtin_fma(a, b, a); }";
    assert_true(is_chosen(implied, "-march=x86-64-v3"));
    assert_true(is_chosen(implied, "-mfma -std=c11 -ffp-contract=fast"));
    assert_false(is_chosen(implied, "-march=x86-64-v2"));
    assert_false(is_chosen("int f(int a, int b) { return a * b + a; }", "-march=x86-64-v3"));
    assert_false(is_chosen(stated, "-march=x86-64-v3 -ffp-contract=off"));
    assert_false(is_chosen(stated, "-march=x86-64-v3 -std=c11"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_builds_own_choices_stand),
        cmocka_unit_test(a_native_build_fuses_nothing_on_any_cpu),
        cmocka_unit_test(only_the_optimizers_fusions_count),
    };
    return cmocka_run_group_tests(tests, open_gcc, close_gcc);
}
