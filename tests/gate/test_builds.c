/* How `diff --run` builds and runs the two versions: what it copies, keeps, checks and leaves. */
#include "project.h"

#include <stdlib.h>
#include <string.h>

#define TWICE "sed -i 's/^        fill();/& fill();/' app.c"
#define SNAPSHOT "find . -printf '%p %s %T@\\n' | sort"

static void a_failure_is_an_error_and_never_a_pass(void **state)
{
    (void)state;
    project_create();
    static const char *const cases[][3] = {
        {"echo oops >> app.c", RUN, "the build of the working tree exits with status 1: app.c:"},
        {"sed -i 's/^    printf/    abort(); printf/' app.c", RUN,
         "the working tree: The program crashed"},
        {"true", "--run './app absent'", "no input"},
        {"true", "--run ./absent", "./absent"},
        {"true", "--run './app absent | cat'", "status 3"},
        {"true", "--run './app absent; true'", "status 3"},
        {"true", "--run 'cat input'", "--accept not_built"},
        {"sed -i 's/& 1;/\\& 2;/' app.c", RUN, "differ in standard output: line 1 has"},
        {"sed -i 's/& 1;/\\& 2;/' app.c", "--run './app input >> out'", "differ in `out`"},
        {"sed -i 's/^    printf/    fopen(\"log\", \"w\"); printf/' app.c", RUN,
         "Only the new version wrote `log`"},
        {"echo '20 ' > input", RUN, "--accept different_input"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        project_do(arena_format(test_arena(), "git checkout -q . && %s", cases[i][0]));
        assert_gate_error(project_gate(arena_format(test_arena(), BUILD "%s", cases[i][1])),
                          cases[i][2]);
    }
    project_do("git checkout -q . && sed -i 's/& 1;/\\& 2;/' app.c");
    assert_int_equal(project_gate(BUILD RUN "--ignore '^[0-9]+$'").status, 0);
    assert_contains(project_gate(BUILD RUN "--accept different_output").out,
                    "Note: The versions differ");
    project_do("echo oops >> app.c && git add . && " COMMIT " && git checkout -q HEAD^ app.c");
    assert_gate_error(project_gate(BUILD RUN), "the build of HEAD exits");
}

static void the_tree_stays_as_it_is_and_lends_only_its_inputs(void **state)
{
    (void)state;
    project_create();
    scratch_file("project/Makefile", "app: app.o\n\t$(CC) app.o -o app\n");
    project_do("echo data > .gitignore && ln -s \"$PWD\" home && git add . && " COMMIT " && " TWICE
               " && mkdir data && echo 20 > data/rounds && make CFLAGS=-O0");
    const char *before = project_do(SNAPSHOT);
    Run run = project_gate(
        "--build \"make -C $PWD CFLAGS='-O2 -g'\" --run \"$PWD/app data/rounds > home/out\"");
    assert_contains(run.out, "it is called 655,360 times, and was called 327,680");
    assert_contains(run.out, "mix (app.c:11)");
    assert_string_equal(project_do(SNAPSHOT), before);
    assert_string_equal(shell_output("find temporary -mindepth 2 ! -name '*.lock'"), "");
    assert_contains(project_gate_with("PATH=$PWD:$PATH", "--build make --run 'app input'").out,
                    "run): slower");
    assert_gate_error(project_gate(RUN), "until --build makes one");
}

static void no_path_leads_back_to_the_tree(void **state)
{
    (void)state;
    project_create();
    shell_output("ln -sfn project alias");
    project_do("echo 'cc -O2 -g $(cat where)/app.c -o app' > build.sh && echo $PWD > where && git "
               "add . && " COMMIT " && " TWICE);
    assert_contains(
        project_gate_with(
            "TOP=$PWD",
            "--build 'mkdir ../out; cc -O2 -g $TOP/app.c -o ../out/app' --run '../out/app input'")
            .out,
        "run): slower");
    assert_refused(project_gate_with("HOME=${PWD%/*}", "--build 'cc ~/project/app.c -o app' " RUN),
                   "would use your own tree");
    assert_refused(project_gate("--build \"cc app.c -o ${PWD%/*}/alias/app\" " RUN),
                   "would use your own tree");
    Run run = project_gate("--build 'sh build.sh' " RUN "--also ../summary.md");
    assert_gate_error(run, "app.c in your tree, and not from the copy");
    assert_contains(read_text(scratch_path("summary.md")),
                    "### perfcast: no verdict\n\n`./app input` in the working tree: It was built");
}

static void submodules_and_subfolders_are_built_as_they_were(void **state)
{
    (void)state;
    project_create();
    project_do("mkdir sub && git mv input sub && mkdir code && mv app.c code && cd code && git "
               "init -q && git add . && " COMMIT " && cd .. && git add -A 2>/dev/null && " COMMIT
               " && cd code && " TWICE " && git add . && " COMMIT);
    Run run = project_gate_with("cd sub &&", "--build 'cc -O2 -g ../code/app.c -o app' " RUN);
    assert_contains(run.out, "(the whole run): slower");
}

static void the_base_is_kept_until_something_that_made_it_changes(void **state)
{
    (void)state;
    project_create();
    project_do("echo rounds > .gitignore && echo 20 > rounds && " TWICE);
    const char *const options = "--build 'cc ${LEVEL:--O2} -g app.c -o app' --run './app ./$FILE'";
    setenv("FILE", "rounds", true);
    Run first = project_gate(options);
    assert_contains(first.err, "building HEAD");
    Run second = project_gate_with("GITHUB_RUN_ID=7", options);
    assert_contains(second.err, "HEAD was measured before");
    assert_string_equal(second.out, first.out);
    assert_contains(project_gate_with("LEVEL=-O1", options).err, "building HEAD");
    assert_contains(project_gate(arena_format(test_arena(), "%s --no-cache", options)).err,
                    "building HEAD");
    project_do("echo 10 > rounds");
    assert_contains(project_gate(options).out,
                    "it is called 327,680 times, and was called 163,840");
}

static void the_host_and_the_folder_make_no_difference(void **state)
{
    (void)state;
    project_create();
    project_do(TWICE);
    Run here = project_gate(BUILD RUN "--no-cache");
    assert_contains(here.out, "slower");
    Run there =
        project_gate_with("cp -a . ../another_folder && cd ../another_folder && NOTE=$(seq 300) "
                          "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 PATH=$PATH:/some/more",
                          BUILD RUN "--no-cache --format json");
    const json_t *total = json_object_get(parse_json(there.out), "total");
    const json_t *first =
        json_object_get(parse_json(project_gate(BUILD RUN "--format json").out), "total");
    double cycles = json_number_value(json_object_get(json_object_get(first, "after"), "cycles"));
    assert_near(json_number_value(json_object_get(json_object_get(total, "after"), "cycles")),
                cycles, cycles / 1000);
}

static void an_interrupted_gate_leaves_nothing(void **state)
{
    (void)state;
    project_create();
    Run run = project_gate("--build 'touch made; kill -TERM $PPID; sleep 60' " RUN);
    assert_int_equal(run.status, 128 + 15);
    assert_string_equal(shell_output("find temporary -mindepth 2 ! -name '*.lock'"), "");
    shell_output("chmod 777 temporary/perfcast-*");
    assert_refused(project_gate(BUILD RUN), "is not a folder of yours alone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_is_an_error_and_never_a_pass),
        cmocka_unit_test(the_tree_stays_as_it_is_and_lends_only_its_inputs),
        cmocka_unit_test(no_path_leads_back_to_the_tree),
        cmocka_unit_test(submodules_and_subfolders_are_built_as_they_were),
        cmocka_unit_test(the_base_is_kept_until_something_that_made_it_changes),
        cmocka_unit_test(the_host_and_the_folder_make_no_difference),
        cmocka_unit_test(an_interrupted_gate_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
