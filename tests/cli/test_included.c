/* Functions in the files that a C file includes, through `predict` and `explain`. */
#include "support/support.h"

#include <string.h>

#define COLUMNS(name)                                                                              \
    "long " name "(int (*m)[2048])\n{\n    long s = 0;\n    for (int c = 0; c < 2048; c++)\n"      \
    "        for (int r = 0; r < 2048; r++)\n            s += m[r][c];\n    return s;\n}\n"

static int set_up(void **state)
{
    (void)state;
    scratch_file("p/inc/lib.h", "#ifndef LIB_H\n#define LIB_H\n"
                                "static inline int deep(int x) { return x * x + 3; }\n"
                                "static inline int used_int(int x) { return deep(x) ^ 5; }\n"
                                "static inline int unused(int x) { return x - 1; }\n"
                                "#define USE(type, x) used_##type(x)\n#endif\n"
                                "#ifdef LIB_CODE\n" COLUMNS("total") "#endif\n");
    scratch_file("p/vendor/far.h", "int far(int x) { return x / 7; }\n");
    scratch_file("p/a.c", "#include <stdlib.h>\n#include <far.h>\n#include \"lib.h\"\n"
                          "int a(char *s) { return USE(int, atoi(s)); }\n");
    scratch_file("p/b.c", "#include \"inc/../inc/lib.h\"\n#define LIB_CODE\n#include \"lib.h\"\n"
                          "int b(int x) { return used_int(x); }\n");
    scratch_file(
        "p/compile_commands.json",
        arena_format(test_arena(),
                     "[{\"directory\": \"%1$s\", \"file\": \"a.c\", \"command\": \"cc -O2 "
                     "-Iinc -isystem vendor -c a.c\"}, {\"directory\": \"%1$s\", \"file\": "
                     "\"b.c\", \"command\": \"cc -O2 -Iinc -c b.c\"}]",
                     scratch_path("p")));
    return 0;
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int line_of(const json_t *object)
{
    return (int)json_integer_value(json_object_get(object, "line"));
}

/* "name@file:line" for each function, with its findings; a ~ marks those that are from source
 * alone, and a ! the skipped. */
static const char *rows(const char *command)
{
    Run run = run_shell("%s --format json", command);
    REQUIRE(run.status == 0 && !*run.err, "%s", run.err);
    const json_t *result = parse_json(run.out);
    const char *text = "";
    size_t i, j;
    json_t *row, *finding;
    json_array_foreach(json_object_get(result, "functions"), i, row) {
        text = arena_format(test_arena(), "%s %s%s@%s:%d", text,
                            strcmp(text_of(row, "basis"), "source") == 0 ? "~" : "",
                            text_of(row, "name"), text_of(row, "file"), line_of(row));
        json_array_foreach(json_object_get(row, "findings"), j, finding)
            text = arena_format(test_arena(), "%s[%s:%d]", text, text_of(finding, "rule"),
                                line_of(finding));
    }
    json_array_foreach(json_object_get(result, "skipped"), i, row)
        text = arena_format(test_arena(), "%s !%s@%s:%d", text, text_of(row, "name"),
                            text_of(row, "file"), line_of(row));
    return text + (*text == ' ');
}

static void each_compiled_function_comes_once(void **state)
{
    (void)state;
    assert_string_equal(rows("cd p; perfcast predict -p . --sort file --source-only"),
                        "~a@a.c:4 ~deep@inc/lib.h:3 ~used_int@inc/lib.h:4 ~b@b.c:4 "
                        "~total@inc/lib.h:9");
    need_x86_64();
    const char *all = "a@a.c:4 deep@inc/lib.h:3 used_int@inc/lib.h:4 b@b.c:4 total@inc/lib.h:9";
    assert_string_equal(rows("cd p; perfcast predict -p . --sort file --jobs 2"), all);
    assert_string_equal(rows("cd p; perfcast predict -p . --function total"), "total@inc/lib.h:9");
}

static void a_named_header_goes_through_its_includers(void **state)
{
    (void)state;
    need_x86_64();
    assert_string_equal(rows("cd p; perfcast predict inc/lib.h -p . --sort file"),
                        "~unused@inc/lib.h:5 deep@inc/lib.h:3 used_int@inc/lib.h:4 "
                        "total@inc/lib.h:9");
    const char *explained = rows("cd p; perfcast explain inc/lib.h -p .");
    assert_contains(explained, "total@inc/lib.h:9[column-order:14]");
    assert_null(strstr(explained, ".c:"));
}

static void a_template_has_the_macros_of_each_inclusion(void **state)
{
    (void)state;
    scratch_file("t/body.inc", "static TYPE NAME(TYPE x)\n{\n#include \"steps.h\"\n}\n"
                               "#undef NAME\n#undef TYPE\n");
    scratch_file("t/steps.h", "STEP(x) { x++; }\nreturn x;\n");
    scratch_file("t/more.c", "int more(void) { return 1; }\n");
    scratch_file("t/main.c", "#define NAME one\n#define TYPE int\n#include \"body.inc\"\n"
                             "#define NAME two\n#define TYPE long\n#include \"body.inc\"\n"
                             "#define NAME idle\n#define TYPE long\n#include \"body.inc\"\n"
                             "#include \"more.c\"\nvoid *table[] = {one, two};\n");
    assert_string_equal(rows("perfcast predict t/main.c --source-only --sort file"),
                        "~one@t/body.inc:1 ~two@t/body.inc:1 ~more@t/more.c:1");
    assert_string_equal(rows("perfcast predict t --source-only --function more"),
                        "~more@t/more.c:1");
}

static void a_c_file_that_compiles_only_when_included_is_no_fault(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("u/part.c", COLUMNS("part") "word small(void) { return 1; }\n");
    scratch_file("u/whole.c", "typedef int word;\n#include \"part.c\"\n");
    assert_string_equal(rows("perfcast predict u --sort file"), "part@u/part.c:1 small@u/part.c:9");
    assert_string_equal(rows("perfcast explain u"),
                        "part@u/part.c:1[column-order:6] ~small@u/part.c:9");
    scratch_file("self.c", "#ifndef AGAIN\n#define AGAIN\n#include \"self.c\"\n#else\n" COLUMNS(
                               "self") "#endif\n");
    assert_string_equal(rows("perfcast explain ./self.c"), "self@./self.c:5[column-order:10]");
}

static void a_finding_is_in_the_header_that_holds_its_loop(void **state)
{
    (void)state;
    need_x86_64();
#define CALLER(comment) "#include \"sum.h\"\nlong f(int (*m)[2048]) { return sum(m); }" comment "\n"
    scratch_file("sum.h", "\n\nstatic inline " COLUMNS("sum"));
    scratch_file("f.c", CALLER(""));
    assert_string_equal(rows("perfcast explain f.c"), "sum@sum.h:3[column-order:8] f@f.c:2");
    assert_contains(run_shell("perfcast explain f.c").out, "8 | s += m[r][c];");
    assert_contains(run_shell("perfcast explain f.c --format sarif").out, "\"uri\": \"sum.h\"");
    assert_string_equal(rows("perfcast explain f.c --function f"), "f@f.c:2[column-order:2]");
    scratch_file("f.c", CALLER(" // perfcast: ignore column-order"));
    assert_string_equal(rows("perfcast explain f.c"), "f@f.c:2 sum@sum.h:3");
    scratch_file("f.c", CALLER(""));
    scratch_file("sum.h", "\n// perfcast: ignore all\nstatic inline " COLUMNS("sum"));
    assert_string_equal(rows("perfcast explain f.c"), "f@f.c:2 sum@sum.h:3");
}

static void a_loop_in_another_file_is_named_with_it(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("column.h", "static inline long column(int (*m)[2048], int c)\n{\n"
                             "    long s = 0;\n    for (int r = 0; r < 2048; r++)\n"
                             "        s += m[r][c];\n    return s;\n}\n");
    scratch_file("g.c",
                 "#include \"column.h\"\nlong g(int (*m)[2048]) {\n    long s = 0;\n"
                 "    for (int c = 0; c < 2048; c++) s += column(m, c);\n    return s;\n}\n");
    assert_contains(run_shell("perfcast explain g.c --format json").out,
                    "swap the loop at g.c:4 with the loop on line 4");
}

/* Every compiler defines these macros, and the reader does not. */
static void what_only_the_compiler_sees_is_skipped(void **state)
{
    (void)state;
    need_x86_64();
    scratch_file("hidden.h", "int hidden(int x) { return x + 2; }\n");
    scratch_file("h.c", "#ifdef __SIZEOF_WINT_T__\n#ifdef __DBL_DECIMAL_DIG__\n"
                        "#include \"hidden.h\"\n#endif\n#endif\n");
    const char *cached = "XDG_CACHE_HOME=$PWD/cache PERFCAST_CACHE_MB=8 perfcast predict h.c";
    assert_string_equal(rows(cached), "!hidden@hidden.h:1");
    assert_string_equal(rows(cached), "!hidden@hidden.h:1");
    assert_string_equal(rows("perfcast explain h.c"), "!hidden@hidden.h:1");
    scratch_bytes("blob.h", "\1\0\0\0\2", 5);
    scratch_file("blob.c", "#include \"blob.h\"\n");
    assert_string_equal(rows("perfcast predict blob.c --source-only"), "!@blob.h:0");
}

static void the_cache_holds_included_functions(void **state)
{
    (void)state;
    need_x86_64();
    const char *command = "cd p; XDG_CACHE_HOME=$PWD/../cache PERFCAST_CACHE_MB=8 perfcast predict "
                          "b.c -p . --format json --verbose";
    Run first = run_shell("%s", command), second = run_shell("%s", command);
    assert_contains(second.err, "unchanged since it was last compiled");
    assert_contains(second.out, "total");
    assert_string_equal(first.out, second.out);
}

static void a_name_may_stand_in_parentheses_after_a_typedef(void **state)
{
    (void)state;
    scratch_file("rows.c",
                 "typedef unsigned char pixel;\nstatic pixel palette[16][4];\n"
                 "pixel (*colours(int first))[4] { return palette + first; }\n"
                 "static pixel (plain(int a)) { return a; }\n"
                 "struct s { int a; }; struct s (tagged(void)) { return (struct s){1}; }\n"
                 "pixel (*old(a))[4] int a; { return 0; }\n"
                 "pixel ((*twice(void)))[4] { return 0; }\n");
    assert_string_equal(rows("perfcast predict rows.c --source-only --sort file"),
                        "~colours@rows.c:3 ~plain@rows.c:4 ~tagged@rows.c:5 ~old@rows.c:6 "
                        "~twice@rows.c:7");
}

static void a_search_that_is_cut_short_says_so(void **state)
{
    (void)state;
    scratch_file("many/h.h", "static inline int near(int x) { return x + 1; }\n");
    Run run = run_shell(
        "cd many && for i in $(seq 100 356); do echo '#include \"h.h\"' > $i.c; "
        "echo '{\"directory\": \".\", \"file\": \"'$i'.c\", \"command\": \"cc -O2\"}'; done | "
        "paste -sd, | sed 's/.*/[&]/' > compile_commands.json && "
        "perfcast predict -p . h.h --source-only --format json");
    assert_contains(run.err, "Only 256 of the build's files were searched");
    assert_contains(run.out, "none of them compiles some functions of h.h");
    run = run_shell("cd many && echo 'int f(int x) { return near(x); }' >> 200.c && "
                    "perfcast predict -p . h.h --source-only");
    assert_string_equal(run.err, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_compiled_function_comes_once),
        cmocka_unit_test(a_named_header_goes_through_its_includers),
        cmocka_unit_test(a_template_has_the_macros_of_each_inclusion),
        cmocka_unit_test(a_c_file_that_compiles_only_when_included_is_no_fault),
        cmocka_unit_test(a_finding_is_in_the_header_that_holds_its_loop),
        cmocka_unit_test(a_loop_in_another_file_is_named_with_it),
        cmocka_unit_test(what_only_the_compiler_sees_is_skipped),
        cmocka_unit_test(the_cache_holds_included_functions),
        cmocka_unit_test(a_name_may_stand_in_parentheses_after_a_typedef),
        cmocka_unit_test(a_search_that_is_cut_short_says_so),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
