/* `perfcast diff` of two runs, and what else must not trust an unfit one. */
#include "base/buffer.h"
#include "support/support.h"

#include <string.h>

#define MEASURE "perfcast measure --backend simulated "
#define SHARES                                                                                     \
    "\"shares\": {\"retiring\": 1, \"front_end\": 0, \"bad_speculation\": 0, \"back_end\": 0}"
#define INPUT(path, hash) "{\"path\": \"" path "\", \"role\": \"input\", \"hash\": \"" hash "\"}"
#define CODE(path, hash) "{\"path\": \"" path "\", \"role\": \"code\", \"hash\": \"" hash "\"}"
#define OUTPUT(path) "{\"path\": \"" path "\", \"role\": \"output\"}"

typedef struct {
    const char *name, *file;
    int line, cycles, text;
} Row;

/* A run as `measure` saves it. `more` is a field of its own, and `rows` end with an empty one. */
static void write_run(const char *path, const char *more, double system_weight, const Row *rows)
{
    Buffer text = {0};
    int total = 0;
    buffer_format(&text, "{\"schema\": 1, \"cpu\": \"x\", \"skipped\": [], %s, \"functions\": [",
                  more ? more : "\"warnings\": []");
    for (const Row *row = rows; row->name; total += row++->cycles)
        buffer_format(&text,
                      "%s{\"file\": \"%s\", \"name\": \"%s\", \"line\": %d, \"end_line\": 0, "
                      "\"origin\": \"simulated\", \"basis\": \"compiled\", \"object\": \"app\", "
                      "\"instructions\": 9999, \"detailed_instructions\": 9999, \"cycles\": %d, "
                      "\"excerpt\": {\"lines\": 1, \"hash\": \"%x\"}, \"lines\": [], " SHARES "}",
                      row > rows ? "," : "", row->file, row->name, row->line, row->cycles,
                      (unsigned)row->text);
    buffer_format(&text,
                  "], \"total\": {\"origin\": \"simulated\", \"instructions\": 9999, \"cycles\": "
                  "%d, \"detailed_instructions\": 9999, \"unknown_instructions\": 0, "
                  "\"exit_status\": 0, \"system_time\": {\"seconds\": %f, \"weight\": %f}, " SHARES
                  "}}",
                  total, total / 1e3 * system_weight / (1 - system_weight), system_weight);
    scratch_file(path, buffer_text(&text));
    buffer_free(&text);
}

static Run compare(const char *options)
{
    return run_shell("perfcast diff old.json new.json %s", options);
}

static void a_crash_gets_no_verdict_and_spoils_nothing(void **state)
{
    (void)state;
    need_tracer();
    scratch_file("crash/p.c",
                 "#include <stdio.h>\nint main(void) { int n = getchar() * 3000;\n"
                 "for (volatile int i = 0; i < n; i++) if (BUG && i == n / 10) __builtin_trap();\n"
                 "}\n");
    Run run = run_shell("cd crash && cc -O2 -g -DBUG=0 p.c -o good && cc -O2 -g -DBUG=1 p.c -o bad "
                        "&& cp good copy && echo x > x && echo y > y && " MEASURE
                        "--save -o good.json -- ./good < x && cp .perfcast/measurement.json kept "
                        "&& " MEASURE "--save -o bad.json -- ./bad < x && " MEASURE
                        "-o copy.json -- ./copy < x && " MEASURE "-o other.json -- ./good < y");
    REQUIRE(run.status == 0, "%s", run.err);
    assert_contains(run.err, "the saved run stays");
    assert_int_equal(run_shell("cd crash && cmp kept .perfcast/measurement.json").status, 0);
    assert_contains(run_shell("perfcast show crash/.perfcast/unfit-measurement.json").out,
                    "SIGILL");

    run = run_shell("cd crash && perfcast diff good.json bad.json --fail-on slower");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "In the new run: The program crashed");
    assert_null(strstr(run.out, "faster"));
    run = run_shell("cd crash && perfcast diff good.json bad.json -o out.json && cat out.json");
    assert_contains(run.err, "crashed");
    assert_null(strstr(run.out, "\"faster\""));
    assert_null(strstr(run.out, "\"unchanged\""));

    run = run_shell("cd crash && perfcast diff good.json copy.json --fail-on unclear");
    REQUIRE(run.status == 0, "%s", run.out);
    run = run_shell("cd crash && perfcast diff good.json other.json --fail-on slower");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "different contents in their standard input");

    assert_refused(run_shell("cd crash && perfcast label bad.json --source . --data data"),
                   "unfit to learn from: The program crashed");
    assert_refused(run_shell("cd crash && perfcast train --from bad.json"), "--accept crash");
    assert_null(strstr(
        run_shell("cd crash && perfcast label bad.json --source . --data data --accept crash").err,
        "unfit"));
}

static void only_the_program_may_differ(void **state)
{
    (void)state;
    const struct {
        const char *old_command, *old_files, *new_command, *new_files, *kind;
    } cases[] = {
        {"\"a/app\", \"9\"", "", "\"b/app\", \"9\"", "", NULL},
        {"\"app\", \"9\"", "", "\"app\", \"8\"", "", "different_command"},
        {"\"app\"", "", "\"app\", \"-q\"", "", "different_command"},
        {"\"sh\", \"./a <x >o\"", CODE("./a", "1") "," INPUT("x", "3") "," OUTPUT("o"),
         "\"sh\", \"./b <y >p\"", CODE("./b", "2") "," INPUT("y", "3") "," OUTPUT("p"), NULL},
        {"\"app\", \"x\"", INPUT("x", "3"), "\"app\", \"y\"", INPUT("y", "4"), "different_command"},
        {"\"app\", \"--in=x\"", INPUT("x", "3"), "\"app\", \"--in=x\"", INPUT("x", "4"),
         "different_input"},
    };
    const char *const format = "\"command\": [%s], \"files\": [%s]";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_run("old.json",
                  arena_format(test_arena(), format, cases[i].old_command, cases[i].old_files), 0,
                  (Row[]){{"f", "a.c", 1, 2000}, {0}});
        write_run("new.json",
                  arena_format(test_arena(), format, cases[i].new_command, cases[i].new_files), 0,
                  (Row[]){{"f", "a.c", 1, 1000}, {0}});
        Run run = compare("--fail-on slower");
        REQUIRE(run.status == (cases[i].kind != NULL), "case %zu: %s%s", i, run.out, run.err);
        if (cases[i].kind) {
            assert_contains(run.out, cases[i].kind);
            run = compare(arena_format(test_arena(), "--accept %s", cases[i].kind));
            assert_contains(run.out, "Note: The runs");
        }
        assert_contains(run.out, "(the whole run): faster, -50.0% cycles");
    }
}

static void a_verdict_must_hold_with_the_system_time(void **state)
{
    (void)state;
    const struct {
        double old_weight, new_weight;
        int new_cycles;
        const char *said;
    } cases[] = {
        {0.01, 0.03, 1000, "run): unchanged"},    {0.01, 0.4, 1000, "The system time went"},
        {0.01, 0.4, 800, "The system time went"}, {0.4, 0.01, 1200, "The system time went"},
        {0.4, 0.01, 800, "run): faster"},         {0.01, 0.4, 1200, "run): slower"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_run("old.json", NULL, cases[i].old_weight, (Row[]){{"f", "a.c", 1, 1000}, {0}});
        write_run("new.json", NULL, cases[i].new_weight,
                  (Row[]){{"f", "a.c", 1, cases[i].new_cycles}, {0}});
        assert_contains(compare("").out, cases[i].said);
    }
}

static void accepting_much_system_time_does_not_accept_more(void **state)
{
    (void)state;
    const char *const warned =
        "\"warnings\": [{\"kind\": \"system_time\", \"message\": \"Much.\"}]";
    const Row rows[] = {{"f", "a.c", 1, 1000}, {0}};
    write_run("old.json", warned, 0.6, rows);
    write_run("new.json", warned, 0.6, rows);
    assert_int_equal(compare("--fail-on slower --accept system_time").status, 0);
    write_run("new.json", warned, 0.95, rows);
    Run run = compare("--fail-on slower --accept system_time");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "different_system_time");
}

/* One function, as version 2 of the timing model records it. */
static void write_modelled_run(const char *path, int cycles, int kernel_cycles, double front_end,
                               int instructions)
{
    const char *figures = arena_format(
        test_arena(),
        "\"origin\": \"simulated\", \"instructions\": %d, \"detailed_instructions\": %d, "
        "\"cycles\": %d, \"kernel_cycles\": %d, \"shares\": {\"retiring\": %f, \"front_end\": %f, "
        "\"bad_speculation\": 0, \"back_end\": 0}",
        instructions, instructions, cycles, kernel_cycles, 1 - front_end, front_end);
    scratch_file(
        path,
        arena_format(
            test_arena(),
            "{\"schema\": 1, \"cpu\": \"x\", \"skipped\": [], \"functions\": [{\"file\": \"a.c\", "
            "\"name\": \"f\", \"line\": 1, \"end_line\": 0, \"basis\": \"compiled\", \"object\": "
            "\"app\", \"lines\": [], %s}], \"total\": {\"unknown_instructions\": 0, "
            "\"exit_status\": 0, \"timing_model\": 2, %s}}",
            figures, figures));
}

static void the_kernels_cycles_count_in_a_verdict(void **state)
{
    (void)state;
    write_modelled_run("old.json", 1000, 0, 0, 4000);
    write_modelled_run("new.json", 500, 1500, 0, 2000);
    assert_contains(compare("").out, "f (a.c:1): slower");
    assert_contains(compare("").out, "run): slower");
}

static void code_that_only_moved_gets_no_verdict(void **state)
{
    (void)state;
    write_modelled_run("old.json", 1000, 0, 0, 4000);
    write_modelled_run("new.json", 2000, 0, 0.5, 4000);
    assert_contains(compare("").out, "where the linker put the code");
    assert_int_equal(compare("--fail-on slower").status, 0);
    write_modelled_run("new.json", 2000, 0, 0.25, 4000);
    assert_int_equal(compare("--fail-on slower").status, 1);
}

static void runs_on_two_versions_of_the_model_are_not_compared(void **state)
{
    (void)state;
    write_run("old.json", NULL, 0, (Row[]){{"f", "a.c", 1, 1000}, {0}});
    write_modelled_run("new.json", 500, 0, 0, 2000);
    assert_contains(compare("").out, "different_model");
    assert_null(strstr(compare("").out, ": faster"));
}

static void programs_with_nothing_in_common_get_no_verdict(void **state)
{
    (void)state;
    const struct {
        const char *program;
        Row rows[3];
        bool is_other;
    } cases[] = {
        {"b", {{"g", "b.c", 1, 1000}, {"main", "b.c", 9, 1}}, true},
        {"b", {{"g", "b.c", 1, 1000}, {"parse", "b.c", 5, 1}}, false},
        {"b", {{"f", "", 0, 1000}}, false},
        {"new/a", {{"g", "b.c", 1, 1000}}, false},
    };
    write_run("old.json", "\"command\": [\"a\"], \"files\": [" CODE("app", "1") "]", 0,
              (Row[]){{"f", "a.c", 1, 2000}, {"parse", "a.c", 5, 1}, {"main", "a.c", 9, 1}, {0}});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_run("new.json",
                  arena_format(test_arena(),
                               "\"command\": [\"%s\"], \"files\": [" CODE("app", "2") "]",
                               cases[i].program),
                  0, cases[i].rows);
        assert_contains(compare("").out, cases[i].is_other ? "different_program" : "run): faster");
    }
}

static void blurred_or_unfit_shares_name_no_bottleneck(void **state)
{
    (void)state;
    const Row rows[] = {{"f", "a.c", 1, 1000}, {0}};
    write_run("old.json", NULL, 0, rows);
    const char *const count = "--format json | grep -c '\"bottleneck\": \"'";
    run_shell("sed -i 's/\"retiring\": 1/\"retiring\": 0/g; s/\"back_end\": 0/\"back_end\": 1/g' "
              "old.json; cp old.json new.json");
    assert_string_equal(compare(count).out, "4\n");
    run_shell("sed 's/\"object\"/\"blurred\": true, &/' old.json > new.json");
    assert_string_equal(compare(count).out, "3\n");
    run_shell("sed 's/\"exit_status\": 0/\"exit_status\": 1/' old.json > new.json");
    assert_string_equal(compare(count).out, "0\n");
}

static void noise_fails_no_gate_where_the_code_is_the_same(void **state)
{
    (void)state;
    const Row before[] = {
        {"f", "a.c", 1, 10000}, {"tiny", "a.c", 5, 10}, {"gone", "a.c", 7, 9}, {0}};
    const Row after[] = {{"f", "a.c", 1, 10300}, {"tiny", "a.c", 5, 30}, {0}};
    write_run("old.json", "\"files\": [" CODE("a", "1") "]", 0, before);
    write_run("new.json", "\"files\": [" CODE("b", "1") "]", 0, after);
    Run run = compare("--fail-on unclear");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "Another +3.2% is in code that did not change");
    write_run("new.json", "\"files\": [" CODE("b", "2") "]", 0, after);
    assert_int_equal(compare("--fail-on unclear").status, 1);
}

static void what_sampling_explains_is_no_verdict(void **state)
{
    (void)state;
    write_run("old.json", NULL, 0, (Row[]){{"f", "a.c", 1, 10000}, {0}});
    write_run("new.json", NULL, 0, (Row[]){{"f", "a.c", 1, 11500}, {0}});
    assert_contains(compare("").out, "run): slower");
    const char *const sample = "sed -i 's/\"instructions\": [0-9]*/&000/g; "
                               "s/detailed_instructions\": [0-9]*/&0/g' old.json new.json";
    assert_int_equal(run_shell("%s", sample).status, 0);
    assert_contains(compare("").out, "run): unclear");
    assert_int_equal(run_shell("%s", sample).status, 0);
    assert_contains(compare("").out, "run): slower");
}

static void the_verdict_is_on_the_whole_run_and_goes_by_the_threshold(void **state)
{
    (void)state;
    write_run("old.json", NULL, 0, (Row[]){{"f", "a.c", 1, 10000}, {"g", "a.c", 5, 5000}, {0}});
    write_run("new.json", NULL, 0, (Row[]){{"f", "a.c", 1, 5000}, {"g", "a.c", 5, 7000}, {0}});
    Run run = compare("--fail-on unclear");
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "g (a.c:5): slower, +13.3% of the run");
    assert_contains(run.out, "run): faster, -20.0% cycles (-24.0% to -16.0%)");
    assert_contains(compare("--threshold 22%").out, "run): unclear");
    assert_contains(compare("--threshold 25%").out, "run): unchanged");
    assert_refused(compare("--build make"), "--build does not apply to saved results");
}

/* Two samples whose batches are off alike, or in opposite ways. */
static void errors_that_two_runs_share_cancel(void **state)
{
    (void)state;
    write_run("old.json", NULL, 0, (Row[]){{"f", "a.c", 1, 10000, 1}, {0}});
    write_run("new.json", NULL, 0, (Row[]){{"f", "a.c", 1, 10400, 2}, {0}});
    shell_output("sed -i 's/\"exit_status\"/\"batches\": [900, -900, 0, 0, 0, 0, 0, 0], &/' "
                 "old.json new.json; "
                 "sed -i 's/\"object\"/\"code_hash\": \"1\", &/' new.json");
    assert_contains(compare("").out, "run): slower, +4.0% cycles (+3.2% to +4.8%)");
    shell_output("sed -i 's/900, -900/-900, 900/' new.json");
    assert_contains(compare("").out, "run): unclear, +4.0% cycles (-4.1% to +12.1%)");
    shell_output("sed -i 's/-900, 900, //' new.json");
    assert_refused(compare(""), "total.batches");
}

static void namesakes_are_not_mixed_up(void **state)
{
    (void)state;
    const struct {
        Row old[3], new[3];
        const char *said;
    } cases[] = {
        /* They stay where they are, and their texts are not known. */
        {{{"run", "a.cc", 3, 2000}, {"run", "a.cc", 4, 1000}},
         {{"run", "a.cc", 4, 2000}, {"run", "a.cc", 3, 1000}},
         "run (a.cc:4): slower, +33.3%"},
        /* They change places, and one is edited. */
        {{{"run", "a.cc", 3, 2000, 7}, {"run", "a.cc", 4, 1000, 8}},
         {{"run", "a.cc", 4, 2000, 7}, {"run", "a.cc", 3, 3000, 9}},
         "run (a.cc:3): slower, +66.7%"},
        /* Both are edited, and the first lands on the second's line. */
        {{{"run", "a.cc", 3, 2000, 5}, {"run", "a.cc", 4, 1000, 6}},
         {{"run", "a.cc", 4, 2000, 7}, {"run", "a.cc", 5, 1000, 8}},
         "run (a.cc:4): unclear, +66.7%"},
        {{{"step", "/old/x/util.c", 1, 2000}, {"step", "/old/y/util.c", 1, 1000}},
         {{"step", "/new/y/util.c", 1, 2000}, {"step", "/new/x/util.c", 1, 1000}},
         "step (/new/y/util.c:1): slower, +33.3%"},
        {{{"step", "a.c", 1, 2000}, {"step", "b.c", 1, 1000}},
         {{"step", "a.c", 1, 2000}, {"step", "c.c", 1, 3000}},
         "step (c.c:1): unclear, +100%"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_run("old.json", NULL, 0, cases[i].old);
        write_run("new.json", NULL, 0, cases[i].new);
        assert_contains(compare("").out, cases[i].said);
    }
}

static void static_namesakes_need_no_debug_information(void **state)
{
    (void)state;
    need_tracer();
    const char *const files[] = {"A", "B"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_file(arena_format(test_arena(), "bare/%s.c", files[i]),
                     arena_format(test_arena(),
                                  "static void step(void) { for (int i = 0; i < %s; i++) {} }\n"
                                  "void run_%s(void) { step(); }\n",
                                  files[i], files[i]));
    scratch_file("bare/main.c",
                 "void run_A(void), run_B(void); int main(void) { run_A(); run_B(); }");
    Run run =
        run_shell("cd bare && cc -DA=90000 -DB=30000 *.c -o old && cc -DA=30000 -DB=90000 *.c "
                  "-o new && for v in old new; do " MEASURE "-o $v.json -- ./$v; done && "
                  "perfcast diff old.json new.json");
    assert_contains(run.out, "step (B.c): slower");
    assert_contains(run.out, "step (A.c): faster");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_gets_no_verdict_and_spoils_nothing),
        cmocka_unit_test(only_the_program_may_differ),
        cmocka_unit_test(a_verdict_must_hold_with_the_system_time),
        cmocka_unit_test(accepting_much_system_time_does_not_accept_more),
        cmocka_unit_test(the_kernels_cycles_count_in_a_verdict),
        cmocka_unit_test(code_that_only_moved_gets_no_verdict),
        cmocka_unit_test(runs_on_two_versions_of_the_model_are_not_compared),
        cmocka_unit_test(programs_with_nothing_in_common_get_no_verdict),
        cmocka_unit_test(blurred_or_unfit_shares_name_no_bottleneck),
        cmocka_unit_test(noise_fails_no_gate_where_the_code_is_the_same),
        cmocka_unit_test(what_sampling_explains_is_no_verdict),
        cmocka_unit_test(the_verdict_is_on_the_whole_run_and_goes_by_the_threshold),
        cmocka_unit_test(errors_that_two_runs_share_cancel),
        cmocka_unit_test(namesakes_are_not_mixed_up),
        cmocka_unit_test(static_namesakes_need_no_debug_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
