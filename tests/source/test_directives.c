/* The index of directives, and what is remembered of headers from one reading to the next. */
#include "support/support.h"

#include "source/cpp/header_cache.h"
#include "source/source.h"

static void a_branch_ends_at_the_next_of_its_own_conditional(void **state)
{
    (void)state;
    Words words;
    words_init(&words, test_arena());
    Directives found = header_builtin(&(HeaderCache){&words}, "#else\n" /* with no #if */
                                                              "#if A\n"
                                                              "#  ifdef B\n"
                                                              "code # if\n"
                                                              "#  else\n"
                                                              "#  endif\n"
                                                              "#elif C\n"
                                                              "#\n"
                                                              "#endif\n"
                                                              "#ifndef D\n" /* with no #endif */
                                                              "#define D 1\n");
    static const uint32_t ends[][2] = {{1, 5}, {2, 3}, {3, 4}, {5, 7}, {8, 10}};
    assert_int_equal(found.count, 10);
    assert_int_equal(found.size, 25);
    assert_int_equal(found.items[6].kind, DIRECTIVE_OTHER);
    assert_int_equal(found.items[9].kind, DIRECTIVE_DEFINE);
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        assert_int_equal(found.items[ends[i][0]].branch_end, ends[i][1]);
}

static bool sees_macro(Source *source)
{
    static const char text[] = "#include \"late.h\"\n#ifdef LATE\nint f(void) {}\n#endif\n";
    Error error;
    assert_ok(source_read(source, scratch_path("late.c"), text, sizeof text - 1, NULL, &error),
              &error);
    return !source_function(source, 0)->skipped;
}

static void only_a_source_for_steady_files_asks_once(void **state)
{
    (void)state;
    Source *plain = source_create(), *steady = source_create_for_steady_files();
    assert_false(sees_macro(plain));
    assert_false(sees_macro(steady));
    scratch_file("late.h", "#define LATE\n");
    assert_true(sees_macro(plain));
    assert_false(sees_macro(steady));
    source_close(plain);
    source_close(steady);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_branch_ends_at_the_next_of_its_own_conditional),
        cmocka_unit_test(only_a_source_for_steady_files_asks_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
