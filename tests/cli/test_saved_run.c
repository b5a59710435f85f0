/* When a saved run still speaks for a function, and for its lines. */
#include "support/support.h"

#include <string.h>

#define MEASURE "perfcast measure --backend simulated "
#define ROWS "#define AT(i, j) m[i][j]\n#define LIMIT 0.25\n#define ROUNDS 2000000\n"
#define PROGRAM                                                                                    \
    "#include <assert.h>\n#include <stdio.h>\n#include \"cfg.h\"\nint m[99][99]; double share;\n"  \
    "static inline int mix(int x) { return x * x >> 3; }\n"                                        \
    "__attribute__((noinline)) long sum(int n)\n{\n    long s = 0;\n    assert(n > 0);\n"          \
    "    for (int i = 0; i < n; i++)\n        for (int j = 0; j < n; j++)\n"                       \
    "            s += mix(AT(i, j)++); /* hot */\n"                                                \
    "    if (s > ROUNDS || share > LIMIT)\n        puts(\"many\");\n    return s;\n}\n"            \
    "int main(int count, char **words) { sum(98 + count); return !words; }\n"

static const char *succeed(const char *command)
{
    Run run = run_shell("cd app && %s", command);
    REQUIRE(run.status == 0, "%s", run.err);
    return run.out;
}

static void build_and_save(const char *flags)
{
    need_tracer();
    scratch_file("app/cfg.h", ROWS);
    scratch_file("app/a.c", PROGRAM);
    succeed(arena_format(
        test_arena(),
        "cc -O2 -g %s a.c -o a && cp a.c a.kept && " MEASURE "--save -o run.json -- ./a", flags));
}

static const json_t *find(const json_t *result, const char *name)
{
    size_t i;
    json_t *function;
    json_array_foreach(json_object_get(result, "functions"), i, function)
        if (strcmp(json_string_value(json_object_get(function, "name")), name) == 0)
            return function;
    test_fail(__FILE__, __LINE__, "no %s", name);
}

/* "code" or "source", for what the run was checked by; or "stale". */
static const char *state_of_sum(const char *arguments)
{
    const char *out =
        succeed(arena_format(test_arena(), "perfcast predict a.c --format json %s", arguments));
    const json_t *run = json_object_get(find(parse_json(out), "sum"), "measurement");
    return !run ? "stale" : json_is_true(json_object_get(run, "code_checked")) ? "code" : "source";
}

static void it_is_current_while_the_machine_code_is(void **state)
{
    (void)state;
    const char *const builds[] = {"-fPIE -pie", "-fno-pie -no-pie", "-fPIC -fno-plt -no-pie"};
    const char *const arguments[] = {"-- -fPIE", "-- -fno-pie", "-- -fPIC -fno-plt"};
    const char *const edits[] = {"s/m\\[i\\]\\[j\\]/m[j][i]/", "s/0.25/0.75/",
                                 "s/2000000/3000000/"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_and_save(builds[i]);
        succeed("sed -i '1i /* one */\\nint early(int x) { return x * 77; }' a.c && "
                "echo '/* two */' >> cfg.h && rm a");
        assert_string_equal(state_of_sum(arguments[i]), "code");
        for (size_t k = 0; k < COUNT_OF(edits); k++) {
            scratch_file("app/cfg.h", ROWS);
            succeed(arena_format(test_arena(), "sed -i '%s' cfg.h", edits[k]));
            REQUIRE(strcmp(state_of_sum(arguments[i]), "stale") == 0, "%s %s", builds[i], edits[k]);
        }
    }
}

static void other_flags_and_inlined_callees_count(void **state)
{
    (void)state;
    build_and_save("");
    assert_string_equal(state_of_sum(""), "code");
    assert_string_equal(state_of_sum("-O0"), "stale");
    assert_string_equal(state_of_sum("-- -DNDEBUG"), "stale");
    assert_contains(run_shell("cd app && perfcast explain a.c -O1").err, "other machine code ran");
    const char *cached = "XDG_CACHE_HOME=$PWD/cache PERFCAST_CACHE_MB=9 perfcast predict a.c";
    for (int i = 0; i < 2; i++)
        assert_contains(succeed(cached), "\n  simulated, ");
    succeed("sed -i 's/>> 3/>> 4/' a.c");
    assert_string_equal(state_of_sum(""), "stale");
    assert_string_equal(state_of_sum("--source-only"), "stale");
}

static void with_nothing_compiled_all_that_can_be_seen_counts(void **state)
{
    (void)state;
    build_and_save("-grecord-gcc-switches");
    succeed("sed -i 's/return !words/return 0/; 1i /* a comment */' a.c");
    assert_string_equal(state_of_sum("--source-only"), "source");
    assert_contains(succeed("perfcast predict a.c --source-only"), "only the source is known");
    assert_string_equal(state_of_sum("--source-only -O0"), "stale");
    assert_string_equal(state_of_sum("--source-only -- -funroll-loops"), "stale");
    assert_string_equal(state_of_sum("--source-only -- -DLIMIT=1"), "stale");
    succeed("sed -i 's/^int m/long m/' a.c");
    assert_string_equal(state_of_sum("--source-only"), "stale");
    succeed("cp a.kept a.c && sed -i s/0.25/0.5/ cfg.h");
    assert_string_equal(state_of_sum("--source-only"), "stale");
}

static void a_function_of_a_header_goes_by_the_file_that_compiled_it(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("app/sum.h", "static inline void sum(void)\n"
                              "{ for (volatile int i = 0; i < 90000; i += STEP) {} }\n");
    scratch_file("app/a.c", "#define STEP 1\n#include \"sum.h\"\nint main(void) { sum(); }\n");
    succeed("cc -O2 -g a.c -o a && " MEASURE "--save -- ./a");
    assert_string_equal(state_of_sum(""), "code");
    succeed("sed -i 's/STEP 1/STEP 2/' a.c");
    assert_string_equal(state_of_sum(""), "stale");
    assert_null(strstr(succeed("perfcast predict sum.h --source-only"), "simulated, "));
}

static void a_run_that_names_no_code_is_only_shown(void **state)
{
    (void)state;
    build_and_save("");
    succeed("perfcast show .perfcast -o bare.json && grep -q '\"hash\"' bare.json && "
            "mv bare.json .perfcast/measurement.json");
    assert_string_equal(state_of_sum(""), "stale");
    assert_contains(run_shell("cd app && perfcast predict a.c").err, "which machine code ran");
    assert_contains(succeed("perfcast show .perfcast"), "sum");
}

static void the_better_of_two_unfit_runs_is_kept_and_marked(void **state)
{
    (void)state;
    build_and_save("");
    succeed("rm -r .perfcast && ulimit -c 0 && " MEASURE "--save -- sh -c 'kill -SEGV $$'");
    succeed(MEASURE "--save -- sh -c './a; exit 1' && " MEASURE "--save -- sh -c 'exit 2'");
    assert_contains(succeed("cat .perfcast/measurement.json"), "\"exit_status\": 1");
    const json_t *sum = find(parse_json(succeed("perfcast predict a.c --format json")), "sum");
    assert_true(json_is_true(json_object_get(json_object_get(sum, "measurement"), "unfit")));
    assert_contains(succeed("perfcast predict a.c"), "unfit run");
    succeed("rm -r .perfcast && " MEASURE
            "--save -- sh -c '(exec sh -c \"kill \\$\\$\"); true' && " MEASURE
            "--save -- sh -c 'exit 2'");
    assert_contains(succeed("cat .perfcast/measurement.json"), "child_killed");
}

static const json_t *on_page(const char *arguments, const char *name)
{
    const char *page =
        succeed(arena_format(test_arena(), "perfcast show %s --format html", arguments));
    const char *data = strchr(strstr(page, "<script id=\"data\""), '>') + 1;
    return find(parse_json(arena_copy(test_arena(), data, strcspn(data, "<"))), name);
}

static const char *text_at_line(const json_t *function, int line)
{
    const json_t *source = json_object_get(function, "source");
    REQUIRE(source, "%s", json_string_value(json_object_get(function, "noSource")));
    json_int_t first = json_integer_value(json_object_get(function, "line"));
    return json_string_value(json_array_get(json_object_get(source, "lines"), line - first));
}

static void a_page_quotes_only_the_lines_that_ran(void **state)
{
    (void)state;
    build_and_save("");
    succeed("sed '/\"excerpt\"/s/excerpt/unknown/' run.json > plain.json");
    assert_contains(text_at_line(on_page("plain.json", "sum"), 12), "hot");
    succeed("sed -i '1i \\\\n\\n' a.c");
    assert_contains(text_at_line(on_page("run.json", "sum"), 12), "hot");
    succeed("cp a.kept a.c && sed -i '8a \\\\n\\n' a.c");
    const char *const runs[] = {"run.json", "plain.json"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const json_t *function = on_page(runs[i], "sum");
        assert_null(json_object_get(function, "source"));
        assert_contains(json_string_value(json_object_get(function, "noSource")), "Its source");
    }
    assert_contains(text_at_line(on_page("run.json", "main"), 17), "int main");
}

static void the_check_costs_no_second_compile(void **state)
{
    (void)state;
    build_and_save("");
    scratch_file("app/counting", "#!/bin/sh\necho \"$*\" >>calls\nexec cc \"$@\"\n");
    const char *const commands[] = {"predict", "explain"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *out = succeed(arena_format(
            test_arena(),
            "chmod +x counting; rm -f calls; perfcast %s a.c --cc ./counting --format json",
            commands[i]));
        const json_t *run = json_object_get(find(parse_json(out), "sum"), "measurement");
        assert_true(json_is_true(json_object_get(run, "code_checked")));
        assert_string_equal(succeed("grep -v -e ' -E ' calls | grep -c ' a.c '"), "1\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_current_while_the_machine_code_is),
        cmocka_unit_test(other_flags_and_inlined_callees_count),
        cmocka_unit_test(with_nothing_compiled_all_that_can_be_seen_counts),
        cmocka_unit_test(a_function_of_a_header_goes_by_the_file_that_compiled_it),
        cmocka_unit_test(a_run_that_names_no_code_is_only_shown),
        cmocka_unit_test(the_better_of_two_unfit_runs_is_kept_and_marked),
        cmocka_unit_test(a_page_quotes_only_the_lines_that_ran),
        cmocka_unit_test(the_check_costs_no_second_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
