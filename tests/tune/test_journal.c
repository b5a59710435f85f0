/* Opening a journal that a kill or a crash has damaged. */
#include "base/files/file.h"
#include "support/support.h"
#include "tune/journal.h"

#include <string.h>

static bool open_and_close(Journal *journal, Error *error)
{
    TuneRequest request = {"make", .journal = scratch_path("tuning")};
    bool ok = journal_open(test_arena(), &request, journal, error);
    if (ok && !journal->head.baseline)
        ok = journal_begin(test_arena(), journal, &request, (JournalHead){"a"}, error) &&
             journal_add_build(journal, (Spent){1.5, 2}, "-O2", "a", NULL, error);
    journal_close(journal);
    return ok;
}

static const char *whole_journal(void)
{
    Journal journal;
    Error error;
    scratch_file("tuning/journal.jsonl", "");
    assert_ok(open_and_close(&journal, &error), &error);
    return read_text(journal.path);
}

static void test_a_torn_line_is_cut_off_unless_it_is_the_first(void **state)
{
    (void)state;
    const char *whole = whole_journal();
    size_t header = strcspn(whole, "\n") + 1;
    for (size_t size = 1; size <= strlen(whole); size++) {
        const char *path = scratch_bytes("tuning/journal.jsonl", whole, size);
        bool is_whole = size == strlen(whole);
        Journal journal;
        Error error;
        assert_int_equal(open_and_close(&journal, &error), size >= header);
        assert_int_equal(strlen(read_text(path)), size < header || is_whole ? size : header);
        assert_int_equal(journal.spent.builds, is_whole ? 2 : 0);
    }
}

static void test_damage_before_the_last_line_is_refused_and_left_alone(void **state)
{
    (void)state;
    const char *whole = whole_journal();
    const char *cases[][2] = {{"x", "not JSON"}, {"", "NUL"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = arena_format(test_arena(), "%s{\"torn", whole);
        size_t size = strlen(text);
        text[strcspn(text, "\n") + 1] = *cases[i][0];
        const char *path = scratch_bytes("tuning/journal.jsonl", text, size);
        Journal journal;
        Error error;
        assert_false(open_and_close(&journal, &error));
        assert_contains(error.message, cases[i][1]);
        Bytes left;
        assert_ok(file_read(test_arena(), path, size, &left, &error), &error);
        assert_int_equal(left.size, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_torn_line_is_cut_off_unless_it_is_the_first),
        cmocka_unit_test(test_damage_before_the_last_line_is_refused_and_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
