/* A byte-order mark means the same to every reader. */
#include "support/support.h"

#include <string.h>

/* Each command reads a file, which is saved in turn in each encoding. */
static const char *const readers[][2] = {
    {"a.c", "predict --source-only a.c -- -DON"},
    {"a.h", "predict --source-only a.c -- -DON"},
    {"flags.rsp", "predict --source-only a.c -- @flags.rsp"},
    {"compile_commands.json", "predict --source-only -p ."},
    {"export.csv", "import export.csv"},
    {"saved.json", "show saved.json"},
    {"cpu.json", "measure --show-cpu --cpu cpu.json"},
};

static int set_up(void **state)
{
    (void)state;
    scratch_file("a.c", "#include \"a.h\"\n#if ON\nint NAME(int n) { return n; } // é\n#endif\n");
    scratch_file("a.h", "#define NAME chosen\n");
    scratch_file("flags.rsp", "-DON\r\n");
    scratch_file("compile_commands.json",
                 "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc -DON -c a.c\"}]");
    scratch_file(
        "export.csv",
        "Function,Retiring(%),Front-End Bound(%),Bad Speculation(%)\r\nchosen,35,15,5\r\n");
    scratch_file("cpu.json",
                 "{\"schema\": 1, \"name\": \"chosen\", \"base\": \"zen4\", \"fields\": {}}");
    return run_shell("perfcast import export.csv -o saved.json").status;
}

static void a_marked_file_reads_as_a_plain_one(void **state)
{
    (void)state;
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const char *file = readers[i][0], *command = readers[i][1];
        Run plain = run_shell("cp %s plain; perfcast %s", file, command);
        assert_contains(plain.out, "chosen");
        for (size_t k = 0; k < COUNT_OF(encodings); k++) {
            Run marked =
                run_shell("(printf '\\357\\273\\277'; cat plain) | iconv -f UTF-8 -t %s >%s;"
                          "perfcast %s",
                          encodings[k], file, command);
            REQUIRE(strcmp(marked.out, plain.out) == 0, "%s in %s: %s", file, encodings[k],
                    marked.err);
        }
        run_shell("cp plain %s", file);
    }
}

static void what_cannot_be_decoded_names_its_line(void **state)
{
    (void)state;
    scratch_file("latin.csv",
                 "Function,Retiring(%),Front-End Bound(%),Bad Speculation(%)\nRen\xe9,3,4,5\n");
    assert_refused(run_shell("perfcast import latin.csv"),
                   "latin.csv:2: not valid UTF-8; save the file as UTF-8");
    assert_refused(
        run_shell("iconv -f UTF-8 -t UTF-16LE a.c >bare.c; perfcast predict bare.c"),
        "bare.c:1: not a text file: it holds binary data, or UTF-16 without a byte-order mark");
}

static void c_may_have_a_nul_where_it_means_nothing(void **state)
{
    (void)state;
    static const char code[] = "/* \0 */ // \0\nint f(int x) { return x + '\"'; } /* \0 */\n\0\0";
    static const char stray[] = "char *s = \"/*\";\nint \0x; /* */\n";
    scratch_bytes("nul.c", code, sizeof code - 1);
    scratch_file("clean.c", "\nint f(int x) { return x + '\"'; }\n");
    Run run = run_shell("perfcast predict nul.c | sed s/nul.c/clean.c/");
    assert_string_equal(run.err, "");
    assert_string_equal(run.out, run_shell("perfcast predict clean.c").out);
    scratch_bytes("stray.c", stray, sizeof stray - 1);
    assert_refused(run_shell("perfcast predict stray.c"), "stray.c:2: not a text file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_marked_file_reads_as_a_plain_one),
        cmocka_unit_test(what_cannot_be_decoded_names_its_line),
        cmocka_unit_test(c_may_have_a_nul_where_it_means_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
