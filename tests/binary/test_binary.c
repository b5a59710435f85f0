#include "support/support.h"

#include "base/files/file.h"
#include "binary/binary.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DATA PROJECT_ROOT "/tests/binary/data"

/* The byte that each marked instruction's constant repeats. */
enum { IN_MIX = 0x11, IN_WRAPPER = 0x22, IN_CLONE = 0x33, IN_COLD_PART = 0x44 };

static Bytes build(const char *compiler, const char *flags)
{
    need_x86_64();
    const char *path = scratch_path("sample");
    Run run = run_shell("cd '%s/..' && %s %s data/sample.c -o '%s'", DATA, compiler, flags, path);
    REQUIRE(run.status == 0, "%s", run.err);
    Bytes contents;
    Error error;
    assert_ok(file_read(test_arena(), path, SIZE_MAX, &contents, &error), &error);
    return contents;
}

static uint64_t marker_offset(Bytes file, int marker)
{
    char constant[8];
    memset(constant, marker, sizeof constant);
    const char *found = memmem(file.bytes, file.size, constant, sizeof constant);
    REQUIRE(found, "no marker %x", marker);
    return (uint64_t)(found - file.bytes);
}

/* "FUNCTION FILE:FUNCTION_LINE:LINE" */
static const char *describe_offset(Bytes file, uint64_t offset, bool no_inline)
{
    int descriptor = open(scratch_bytes("located", file.bytes, file.size), O_RDONLY);
    Binary *binary = binary_open(descriptor);
    CodePlaces places = binary_locate(binary, offset);
    CodePlace place = places.items[no_inline ? places.count - 1 : 0];
    const char *text =
        arena_format(test_arena(), "%s %s:%d:%d", place.function ? place.function : "?", place.file,
                     place.function_line, place.line);
    binary_close(binary);
    close(descriptor);
    return text;
}

static const char *describe(Bytes file, int marker, bool no_inline)
{
    return describe_offset(file, marker_offset(file, marker), no_inline);
}

static void check_places(Bytes file)
{
    assert_string_equal(describe(file, IN_MIX, false), "mix " DATA "/sample.h:1:3");
    assert_string_equal(describe(file, IN_MIX, true), "main " DATA "/sample.c:12:14");
    assert_string_equal(describe(file, IN_CLONE, false), "cloned " DATA "/sample.c:6:8");
    assert_string_equal(describe(file, IN_COLD_PART, false), "split " DATA "/sample.c:23:27");
}

static void gcc_debug_information_gives_functions_and_lines(void **state)
{
    (void)state;
    static const char *const flags[] = {"-g -O0",
                                        "-g -O2",
                                        "-gdwarf-4 -O2 -no-pie",
                                        "-g -gz -O2 -flto",
                                        "-g -O2 -shared -fPIC",
                                        "-g -O2 -gsplit-dwarf"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        check_places(build("gcc", flags[i]));
}

static void discarded_code_claims_nothing(void **state)
{
    (void)state;
    const char *source =
        scratch_file("discarded.c",
                     "static inline void pad(void) { __asm__ volatile(\".fill 400, 1, 0x90\"); }\n"
                     "#define FOUR(x) x x x x\n"
                     "void unused(volatile int *p) { FOUR(FOUR(FOUR(*p = 1; pad();))) }\n"
                     "int main(void) { __asm__ volatile(\"movabs $0x1111111111111111, %%rax\" ::: "
                     "\"rax\"); }\n");
    need_x86_64();
    shell_output(
        "gcc -g -O2 -fPIE -pie -ffunction-sections -Wl,--gc-sections discarded.c -o linked");
    Bytes file;
    Error error;
    assert_ok(file_read(test_arena(), scratch_path("linked"), SIZE_MAX, &file, &error), &error);
    assert_string_equal(describe(file, IN_MIX, false),
                        arena_format(test_arena(), "main %s:4:0", source));
}

static void an_artificial_function_counts_for_its_caller(void **state)
{
    (void)state;
    assert_string_equal(describe(build("gcc", "-g -O2"), IN_WRAPPER, false),
                        "main " DATA "/sample.c:12:15");
}

static void clang_debug_information_does_too(void **state)
{
    (void)state;
    Run found = run_shell("printf %%s \"$(command -v clang || command -v clang-14)\"");
    if (!*found.out)
        skip_for("clang", "Clang is not installed");
    check_places(build(found.out, "-gdwarf-5 -O2"));
}

static void symbols_serve_without_debug_information(void **state)
{
    (void)state;
    Bytes file = build("gcc", "-O2");
    assert_non_null(memmem(file.bytes, file.size, "split.cold", 10));
    assert_non_null(memmem(file.bytes, file.size, "cloned.", 7));
    assert_string_equal(describe(file, IN_MIX, false), "main :0:0");
    assert_string_equal(describe(file, IN_CLONE, false), "cloned :0:0");
    assert_string_equal(describe(file, IN_COLD_PART, false), "split :0:0");
}

static void a_stripped_file_names_only_what_it_exports(void **state)
{
    (void)state;
    Bytes file = build("gcc", "-O2 -s -rdynamic");
    assert_string_equal(describe(file, IN_MIX, false), "main :0:0");
    assert_string_equal(describe(file, IN_CLONE, false), "? :0:0");
    assert_string_equal(describe_offset(file, UINT64_MAX, false), "? :0:0");
}

/* Builds the sample, and splits it into what it returns and the file sample.debug. */
static Bytes build_split(const char *flags, const char *link)
{
    build("gcc", flags);
    Run run = run_shell("rm -rf .debug store *.debug && objcopy --only-keep-debug sample "
                        "sample.debug && objcopy --strip-all %s sample",
                        link);
    REQUIRE(run.status == 0, "%s", run.err);
    Bytes contents;
    Error error;
    assert_ok(file_read(test_arena(), scratch_path("sample"), SIZE_MAX, &contents, &error), &error);
    return contents;
}

static void a_linked_debug_file_serves_only_its_own_build(void **state)
{
    (void)state;
    static const char *const flags[] = {"-g -O2 -Wl,--build-id", "-g -gz -O2 -Wl,--build-id=none"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        Bytes file = build_split(flags[i], "--add-gnu-debuglink=sample.debug");
        check_places(file);
        run_shell("mkdir .debug && mv sample.debug .debug");
        check_places(file);
        build_split(arena_format(test_arena(), "%s -O1", flags[i]), "");
        assert_string_equal(describe(file, IN_CLONE, false), "? :0:0");
    }
}

static void a_build_id_finds_a_debug_file_with_no_link(void **state)
{
    (void)state;
    Bytes file = build_split("-g -O2 -Wl,--build-id=0xabcdef01", "");
    assert_string_equal(describe(file, IN_CLONE, false), "? :0:0");
    run_shell("mv sample.debug located.debug");
    check_places(file);
    run_shell("mkdir -p store/.build-id/ab && mv located.debug store/.build-id/ab/cdef01.debug");
    setenv("PERFCAST_DEBUG_PATH", arena_format(test_arena(), "absent:%s", scratch_path("store")),
           1);
    check_places(file);
    unsetenv("PERFCAST_DEBUG_PATH");
}

static void a_debug_file_without_dwarf_gives_its_symbols(void **state)
{
    (void)state;
    Bytes file = build_split("-O2", "--add-gnu-debuglink=sample.debug");
    assert_string_equal(describe(file, IN_CLONE, false), "cloned :0:0");
}

static void a_cut_file_never_gives_a_wrong_place(void **state)
{
    (void)state;
    Bytes file = build("gcc", "-g -O2");
    uint64_t offset = marker_offset(file, IN_CLONE);
    for (size_t size = 0; size < file.size; size += 97)
        assert_string_equal(describe_offset((Bytes){file.bytes, size}, offset, false), "? :0:0");
}

static bool is_foreign(const void *bytes, size_t size)
{
    int descriptor = open(scratch_bytes("program", bytes, size), O_RDONLY);
    Binary *binary = binary_open(descriptor);
    bool foreign = binary_is_foreign(binary);
    binary_close(binary);
    close(descriptor);
    return foreign;
}

static void only_another_machines_file_is_foreign(void **state)
{
    (void)state;
    Bytes file = build("gcc", "-O2");
    assert_false(is_foreign(file.bytes, file.size));
    assert_false(is_foreign("#!/bin/sh\n", 10));
    file.bytes[offsetof(Elf64_Ehdr, e_machine)] = (char)EM_AARCH64;
    assert_true(is_foreign(file.bytes, file.size));
}

static void strings_that_never_end_leave_only_the_symbols(void **state)
{
    (void)state;
    build("gcc", "-g -O2");
    run_shell("objcopy --dump-section .debug_line_str=names sample && printf x >> names && "
              "objcopy --update-section .debug_line_str=names sample");
    Bytes file;
    Error error;
    assert_ok(file_read(test_arena(), scratch_path("sample"), SIZE_MAX, &file, &error), &error);
    assert_string_equal(describe(file, IN_CLONE, false), "cloned :0:0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_debug_information_gives_functions_and_lines),
        cmocka_unit_test(discarded_code_claims_nothing),
        cmocka_unit_test(an_artificial_function_counts_for_its_caller),
        cmocka_unit_test(clang_debug_information_does_too),
        cmocka_unit_test(symbols_serve_without_debug_information),
        cmocka_unit_test(a_stripped_file_names_only_what_it_exports),
        cmocka_unit_test(a_linked_debug_file_serves_only_its_own_build),
        cmocka_unit_test(a_build_id_finds_a_debug_file_with_no_link),
        cmocka_unit_test(a_debug_file_without_dwarf_gives_its_symbols),
        cmocka_unit_test(a_cut_file_never_gives_a_wrong_place),
        cmocka_unit_test(only_another_machines_file_is_foreign),
        cmocka_unit_test(strings_that_never_end_leave_only_the_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
