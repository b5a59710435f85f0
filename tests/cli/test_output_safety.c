/* What is written must harm neither the user's files nor their terminal. */
#include "support/support.h"

#include <string.h>

#define SUM "int sum(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }\n"

static void an_output_never_replaces_an_input(void **state)
{
    (void)state;
    scratch_file("s.c", "#include \"table\"\n" SUM);
    scratch_file("p.c", SUM);
    scratch_file("src/q.c", SUM);
    scratch_file("table", "#define N 1\n");
    scratch_file("rows.inc", "1, 2,\n");
    scratch_file("in.txt", "words\n");
    scratch_file("my in.txt", "words\n");
    scratch_file("outer.rsp", "@inner.rsp\n");
    scratch_file("inner.rsp", "-DA\n");
    scratch_file("compile_commands.json",
                 "[{\"directory\": \".\", \"file\": \"p.c\", \"command\": \"cc -c p.c\"}]");
    scratch_file("saved/measurement.json", "{}");
    run_shell("ln -s p.c x.txt; ln src/q.c hard.txt; mkdir bin; cp /bin/true bin/tool;"
              "cp \"${PATH%%%%:*}/lib/perfcast/forecast.model\" own.model");
    static const char *const cases[][2] = {
        {"x.txt", "perfcast predict s.c -o x.txt"},
        {"hard.txt", "perfcast predict --source-only src -o hard.txt"},
        {"table", "perfcast predict --source-only s.c -o table"},
        {"rows.inc", "perfcast flags s.c -o rows.inc"},
        {"inner.rsp", "perfcast predict s.c -o inner.rsp -- @outer.rsp"},
        {"compile_commands.json", "perfcast explain -p . -o compile_commands.json"},
        {"saved/measurement.json", "perfcast show saved -o saved/measurement.json"},
        {"own.model", "perfcast train --teacher own.model -o own.model"},
        {"own.model", "perfcast eval --model own.model --export own.model"},
        {"in.txt", "perfcast measure -o in.txt -- wc <in.txt"},
        {"in.txt", "perfcast measure -o in.txt -- dd if=in.txt"},
        {"in.txt", "perfcast measure -o in.txt -- grep -fin.txt p.c"},
        {"in.txt", "perfcast measure -o in.txt -- sh -c 'wc -l<in.txt;true'"},
        {"my in.txt",
         "perfcast tune --build 'cc {flags} p.c' --run 'wc \"my in.txt\"' -o my\\ in.txt"},
        {"bin/tool", "PATH=$PATH:$PWD/bin; perfcast measure -o bin/tool -- tool"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        run_shell("cp '%s' before", cases[i][0]);
        assert_refused(run_shell("%s", cases[i][1]), "would overwrite");
        assert_int_equal(run_shell("cmp '%s' before", cases[i][0]).status, 0);
    }
}

static void an_earlier_result_is_replaced(void **state)
{
    (void)state;
    scratch_file("again/p.c", SUM);
    scratch_file("again/out.json", "old");
    assert_int_equal(run_shell("perfcast predict --source-only again -o again/out.json").status, 0);
    assert_contains(read_text(scratch_path("again/out.json")), "\"sum\"");
}

#define HOSTILE "\033[2J\xe2\x80\xae\xe2\x80\xac\xc2\x9b\r"

static void check_harmless(const char *command)
{
    Run run = run_shell("perfcast %s 2>&1", command);
    REQUIRE(strcasestr(run.out, "202E"), "%s does not show the text: %s", command, run.out);
    REQUIRE(!strpbrk(run.out, "\033\r") && !strstr(run.out, "\xe2\x80\xae") &&
                !strstr(run.out, "\xc2\x9b") && !strstr(run.out, "\xe9."),
            "%s lets a control through", command);
}

static void control_characters_are_shown_as_text(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("odd/a" HOSTILE "\xe9.c",
                 "long f(long (*m)[2048]) { long s = 0;\n"
                 "for (int i = 0; i < 2048; i++) for (int j = 0; j < 2048; j++)\n"
                 "s += m[j][i] * (i + 1); /* \033[2J\xe2\x80\xae\xe2\x80\xac \xe9. */\n"
                 "return s; }\n");
    scratch_file("odd.csv", "Function,Retiring(%),Front-End Bound(%),Bad Speculation(%)\n"
                            "\"f" HOSTILE "\",35,15,5\n\"g" HOSTILE "\",\"" HOSTILE "\",1,1\n");
    static const char *const commands[] = {
        "predict --source-only odd",
        "predict --source-only odd --format csv",
        "predict --source-only odd --format json",
        "predict --source-only odd --format html",
        "explain odd",
        "explain odd --format json",
        "graph odd/* --function f --format text",
        "graph odd/* --function absent",
        "import odd.csv",
        "import odd.csv --format csv",
        "import odd.csv --format json",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        check_harmless(commands[i]);
    assert_contains(run_shell("perfcast explain odd --format html").out, "/* \\\\x1B[2J\\\\u202E");
}

static void wide_characters_keep_the_columns(void **state)
{
    (void)state;
    scratch_file("wide.csv", "Function,Retiring(%),Front-End Bound(%),Bad Speculation(%)\n"
                             "合計,35,15,5\nsums,35,15,5\n");
    const char *table = run_shell("perfcast import wide.csv").out;
    const char *wide = strstr(table, "合計") + strlen("合計"), *narrow = strstr(table, "sums") + 4;
    assert_int_equal(strspn(wide, " "), strspn(narrow, " "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_output_never_replaces_an_input),
        cmocka_unit_test(an_earlier_result_is_replaced),
        cmocka_unit_test(control_characters_are_shown_as_text),
        cmocka_unit_test(wide_characters_keep_the_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
