/* Reading compile_commands.json and choosing an entry. The databases here are made up, in the forms
 * that CMake, Meson, Bear and Clang write. */
#include "support/support.h"
#include "toolchain/command_line.h"
#include "toolchain/database.h"

#include <string.h>

#define ENTRY(file, arguments)                                                                     \
    "{\"directory\": \"..\", \"file\": \"" file "\", \"command\": \"cc " arguments "\"},\n"

static const CompileDatabase *open_text(const char *text)
{
    Error error;
    const char *path = scratch_file("build/compile_commands.json", text);
    const CompileDatabase *database = database_open(test_arena(), path, &error);
    assert_ok(database, &error);
    return database;
}

static const char *find(const CompileDatabase *database, const char *file, bool optimized,
                        DatabaseChoice *choice)
{
    CompileArguments arguments;
    Error error;
    assert_ok(database_find(test_arena(), database, scratch_path(file), optimized, &arguments,
                            choice, &error),
              &error);
    StringList words = arguments_list(test_arena(), &arguments);
    return command_line_join(test_arena(), &words);
}

static const char *arguments_of(const CompileDatabase *database, const char *file)
{
    return find(database, file, true, &(DatabaseChoice){0});
}

static const char *failure(const char *text, size_t size)
{
    Error error;
    assert_null(database_open(test_arena(), scratch_bytes("bad.json", text, size), &error));
    return arena_string(test_arena(), error_line(&error).text);
}

static void every_form_of_an_entry_reads_alike(void **state)
{
    (void)state;
    const char *file = scratch_file("a.c", ""), *build = scratch_path("build");
    const char *const forms[] = {
        arena_format(test_arena(),
                     "[{\"directory\": \"%s\", \"file\": \"%s\", "
                     "\"command\": \"/usr/bin/cc -DT=\\\"a b\\\" -O2 -o a.o -c %s\"}]",
                     build, file, file),
        "[{\"directory\": \".\", \"file\": \"../a.c\", \"output\": \"a.o\", \"new\": 1,"
        "\"command\": \"ccache cc '-DT=a b' -O2 -MD -MQ a.o -c ../a.c\"}]",
        "[{\"directory\": \"..\", \"file\": \"./a.c\", \"command\": \"cc -DLOSES\","
        "\"arguments\": [\"gcc\", \"-DT=a b\", \"-O2\", \"-c\", \"a.c\"]},\n]\n",
        "\xef\xbb\xbf[\r\n{\"directory\": \"..\", \"file\": \"a.c\", \"command\": \"\"},\r\n" ENTRY(
            "a.c", "-DT=a\\\\ b -O2") "]\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        DatabaseChoice choice;
        assert_string_equal(find(open_text(forms[i]), "a.c", true, &choice), "-O2 '-DT=a b'");
        assert_int_equal(choice.choices, 1);
        assert_null(choice.borrowed_from);
    }
}

static void links_lead_to_the_entry(void **state)
{
    (void)state;
    run_shell("mkdir real; touch real/a.c real/b.c; ln -s real alias; ln -s real/a.c own.c;"
              "ln -s real/b.c unlisted.c; ln -s build/compile_commands.json .");
    open_text("[" ENTRY("own.c", "-DOWN") ENTRY("alias/a.c", "-DA") ENTRY("real/b.c", "-DB") "]");
    Error error;
    const CompileDatabase *database = database_open(test_arena(), scratch_path(""), &error);
    assert_ok(database, &error);
    assert_string_equal(arguments_of(database, "real/a.c"), "-DA");
    assert_string_equal(arguments_of(database, "own.c"), "-DOWN");
    assert_string_equal(arguments_of(database, "alias/b.c"), "-DB");
    assert_string_equal(arguments_of(database, "unlisted.c"), "-DB");
}

static void of_several_entries_the_first_at_the_wanted_level_counts(void **state)
{
    (void)state;
    run_shell("touch a.c b.c");
    const CompileDatabase *database = open_text("[\n" ENTRY("a.c", "-DDEBUG") ENTRY(
        "b.c", "-DFIRST") ENTRY("./a.c", "-O3") ENTRY("a.c", "-O2") ENTRY("b.c", "-DSECOND") "]");
    DatabaseChoice choice;
    assert_string_equal(find(database, "a.c", true, &choice), "-O3");
    assert_int_equal(choice.line, 4);
    assert_int_equal(choice.choices, 3);
    assert_string_equal(find(database, "a.c", false, &choice), "-DDEBUG");
    assert_string_equal(arguments_of(database, "b.c"), "-DFIRST");
}

static void a_file_without_an_entry_borrows_from_the_nearest_c_file(void **state)
{
    (void)state;
    run_shell("mkdir -p src/deep lib include; touch src/deep/d.c src/main.c src/list.c lib/x.cpp "
              "lib/y.c");
    const CompileDatabase *database =
        open_text("[" ENTRY("src/deep/d.c", "-DDEEP") ENTRY("src/gone.c", "-DGONE")
                      ENTRY("src/main.c", "-DMAIN") ENTRY("src/list.c", "-DLIST")
                          ENTRY("lib/x.cpp", "-DCXX") ENTRY("lib/y.c", "-DLIB") "]");
    DatabaseChoice choice;
    assert_string_equal(find(database, "include/list.h", true, &choice), "-DLIST");
    assert_contains(choice.borrowed_from, "/src/list.c");
    assert_string_equal(arguments_of(database, "src/list.h"), "-DLIST");
    assert_string_equal(arguments_of(database, "src/gone.h"), "-DMAIN");
    assert_string_equal(arguments_of(database, "src/deep/other.h"), "-DDEEP");
    assert_string_equal(arguments_of(database, "lib/list.h"), "-DLIB");
    assert_string_equal(arguments_of(database, "lib/x.h"), "-DLIB");
    assert_string_equal(arguments_of(database, "no/such/folder.c"), "-DMAIN");
}

static void a_bad_database_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "the file ends where a list"},
        {"{}", ":1: not a compilation database"},
        {"[]", "lists no C files"},
        {"[\n1]", ":2: not a compilation database: expected an entry"},
        {"[\n{\n\"file\": oops}]", ":3: not valid JSON"},
        {"[{\"file\": \"a.c\", \"command\": \"cc\"}]", "needs `directory`"},
        {"[{\"directory\": \".\", \"file\": 1}]", "needs `file`"},
        {"[{\"directory\": \".\", \"file\": \"a.c\"}]", "or `command`"},
        {"[{\"directory\": \".\", \"file\": \"a.c\", \"arguments\": [1]}]", "each of its"},
        {"[" ENTRY("moved/a.c", "") "]", "none of its C files exists"},
        {"[" ENTRY("a.c", "") "][]", "nothing after"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(failure(cases[i][0], strlen(cases[i][0])), cases[i][1]);
    assert_contains(failure("[\0]\0", 4), "without a byte-order mark");

    scratch_file("a.c", "");
    const char *whole = "[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc\"} , ]";
    for (size_t size = 0; size < strlen(whole); size++)
        assert_contains(failure(whole, size), "bad.json:1: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_an_entry_reads_alike),
        cmocka_unit_test(links_lead_to_the_entry),
        cmocka_unit_test(of_several_entries_the_first_at_the_wanted_level_counts),
        cmocka_unit_test(a_file_without_an_entry_borrows_from_the_nearest_c_file),
        cmocka_unit_test(a_bad_database_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
