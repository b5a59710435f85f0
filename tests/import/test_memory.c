#include "base/buffer.h"
#include "import/import.h"
#include "support/support.h"

/* VTune's reports have some hundred columns, most of them a few bytes wide. */
static void a_wide_export_takes_less_than_its_size_again(void **state)
{
    (void)state;
    enum { ROWS = 500, COLUMNS = 300 };
    Buffer text = {0};
    for (int row = 0; row <= ROWS; row++) {
        if (row == 0)
            buffer_put(&text,
                       "Function,Clockticks,Retiring(%),Front-End Bound(%),Bad Speculation(%)");
        else
            buffer_format(&text, "f%d,9,35,15,5", row);
        for (int column = 0; column < COLUMNS; column++)
            buffer_put(&text, row == 0 ? ",Other" : ",0.0");
        buffer_put_char(&text, '\n');
    }
    Arena arena = {0};
    Result result;
    Error error;
    assert_ok(import_result(&arena, "wide", (Bytes){text.bytes, text.size}, &result, &error),
              &error);
    assert_int_equal(result.functions.count, ROWS);
    assert_in_range(arena_size(&arena), 1, text.size);
    arena_free(&arena);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_export_takes_less_than_its_size_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
