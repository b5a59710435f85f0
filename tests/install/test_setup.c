/* Setting up on systems other than this one, with stand-ins for their tools and their Valgrind. */
#include "support/support.h"

/* Runs scripts/setup where PATH has only the tools that it needs, and `stand_ins`. Each of those
 * succeeds unless its last argument starts with "valgrind". */
static Run set_up_with(const char *stand_ins)
{
    scratch_file("stand-in", "#!/bin/sh\nfor last; do :; done\n"
                             "case $last in valgrind*) exit 1 ;; esac\n");
    return run_shell("rm -rf bin; mkdir bin; chmod +x stand-in\n"
                     "for tool in awk tr grep; do ln -s \"$(command -v $tool)\" bin; done\n"
                     "for tool in %s; do cp stand-in bin/$tool; done\n"
                     "PATH=$PWD/bin '" PROJECT_ROOT "/scripts/setup'",
                     stand_ins);
}

static void missing_packages_are_named_for_dnf_and_pacman(void **state)
{
    (void)state;
    Run fedora = set_up_with("dnf rpm"), arch = set_up_with("pacman"), other = set_up_with("");
    assert_int_equal(fedora.status + arch.status + other.status, 0);
    assert_contains(fedora.err, "sudo dnf install valgrind valgrind-devel valgrind-tools-devel\n");
    assert_contains(arch.err, "sudo pacman -S --needed valgrind\n");
    assert_contains(other.out, "Debian packages: gcc libc6-dev make");
}

/* Builds a program that prints what cmake/Tracer.cmake tells perfcast about the Valgrind in the
 * scratch folder. */
static Run build_beside_tracer(const char *options)
{
    scratch_file("project/main.c", "#include \"tracer_build.h\"\n#include <stdio.h>\n"
                                   "int main(void) { puts(TRACER_OBSTACLE); }\n");
    scratch_file("project/CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.22)\nproject(p C)\n"
                 "set(PROJECT_SOURCE_DIR \"" PROJECT_ROOT "\")\nfind_package(PkgConfig)\n"
                 "add_executable(module_simulate main.c)\n"
                 "include(${PROJECT_SOURCE_DIR}/cmake/Tracer.cmake)\n");
    return run_shell("cmake -S project -B build -G Ninja -DPERFCAST_VALGRIND=$PWD/valgrind %s "
                     ">&2 && cmake --build build >&2 && build/module_simulate",
                     options);
}

static void build_goes_on_without_the_tracer_and_keeps_the_reason(void **state)
{
    (void)state;
    need_x86_64();
    assert_string_equal(build_beside_tracer("").out, "pkg-config found no Valgrind\n");

    scratch_file("valgrind/lib/pkgconfig/valgrind.pc",
                 "valt_load_address=0x58000000\nName: Valgrind\nDescription: none\n"
                 "Version: 9.1.0\nCflags: -I${pcfiledir}/../../include\n");
    assert_contains(build_beside_tracer("").out, "9.1.0 was installed without its headers");

    scratch_file("valgrind/include/pub_tool_tooliface.h", "");
    scratch_file("valgrind/include/pub_tool_basics.h", "#error \"a \\ change\"\n");
    Run changed = build_beside_tracer("");
    assert_contains(changed.out, "does not build with Valgrind 9.1.0");
    assert_contains(changed.out, "\"a \\ change\"");
    assert_contains(read_text(scratch_path("build/tracer.log")), "pub_tool_basics.h");

    Run required = build_beside_tracer("-DPERFCAST_REQUIRE_TRACER=ON");
    assert_int_not_equal(required.status, 0);
    assert_contains(required.err, "The tracer cannot be built");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_packages_are_named_for_dnf_and_pacman),
        cmocka_unit_test(build_goes_on_without_the_tracer_and_keeps_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
