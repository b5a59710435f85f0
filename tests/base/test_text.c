#include "base/files/file.h"
#include "base/text.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define BYTES(literal)                                                                             \
    ((Bytes){arena_copy(test_arena(), literal, sizeof(literal) - 1), sizeof(literal) - 1})

/* The text, or the error's line. */
static const char *decoded(TextKind kind, Bytes text)
{
    Error error;
    if (!text_decode(test_arena(), "f", kind, &text, &error))
        return arena_string(test_arena(), error_line(&error).text);
    assert_int_equal(strlen(text.bytes), text.size);
    return text.bytes;
}

static void a_mark_names_the_encoding(void **state)
{
    (void)state;
    const Bytes saved[] = {
        BYTES("é🙂"),
        BYTES("\xef\xbb\xbfé🙂"),
        BYTES("\xff\xfe\xe9\0\x3d\xd8\x42\xde"),
        BYTES("\xfe\xff\0\xe9\xd8\x3d\xde\x42"),
        BYTES("\xff\xfe\0\0\xe9\0\0\0\x42\xf6\x01\0"),
        BYTES("\0\0\xfe\xff\0\0\0\xe9\0\x01\xf6\x42"),
        BYTES("\xff\xfe\xff\xfe\xe9\0\x3d\xd8\x42\xde"), /* as iconv leaves a file that had one */
    };
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        assert_string_equal(decoded(TEXT_UTF8, saved[i]), "é🙂");
        assert_string_equal(decoded(TEXT_BYTES, saved[i]), "é🙂");
        assert_int_equal(text_needs_conversion(saved[i]), i >= 2);
    }
    assert_string_equal(decoded(TEXT_UTF8, BYTES("")), "");
    assert_string_equal(decoded(TEXT_UTF8, BYTES("\xff\xfe")), "");
}

static void a_long_text_is_converted_whole(void **state)
{
    (void)state;
    Buffer wide = {0}, plain = {0};
    buffer_put(&wide, "\xfe\xff");
    for (int i = 0; i < 9000; i++) {
        buffer_append(&wide, "\0a\xd8\x3d\xde\x42", 6);
        buffer_put(&plain, "a🙂");
    }
    assert_string_equal(decoded(TEXT_UTF8, (Bytes){wide.bytes, wide.size}), plain.bytes);
    buffer_put(&plain, "\n\n\xe9.");
    assert_contains(decoded(TEXT_UTF8, (Bytes){plain.bytes, plain.size}), "f:3: not valid UTF-8");
    buffer_free(&wide);
    buffer_free(&plain);
}

static void no_encoding_is_guessed(void **state)
{
    (void)state;
    assert_string_equal(decoded(TEXT_BYTES, BYTES("\xef\xbb\xbfRen\xe9")), "Ren\xe9");
    assert_contains(decoded(TEXT_UTF8, BYTES("a\nRen\xe9\n")),
                    "f:2: not valid UTF-8; save the file as UTF-8");
    assert_contains(decoded(TEXT_BYTES, BYTES("a\0b\0")), "f:1: not a text file");
    assert_contains(decoded(TEXT_BYTES, BYTES("\xff\xfe\n\0\x3d\xd8.\0")), "f:2: not valid UTF-16");
    assert_contains(decoded(TEXT_BYTES, BYTES("\xff\xfe.\0.")), "f:1: not valid UTF-16");
}

static void text_is_made_valid_and_harmless(void **state)
{
    (void)state;
    Buffer out = {0};
    text_put_valid(&out, "caf\xe9 🙂\t\xc0\x80\xe2\x80");
    assert_string_equal(buffer_text(&out), "caf\\xE9 🙂\t\\xC0\\x80\\xE2\\x80");
    buffer_free(&out);
    text_put_printable_lines(&out, "a\tb\r\n");
    assert_string_equal(buffer_text(&out), "a\tb\\x0D\n");
    buffer_free(&out);
    assert_string_equal(text_printable(test_arena(), "a\033[2J\n\x9b\xc2\x9b\x7fé"),
                        "a\\x1B[2J\\n\\x9B\\u009B\\x7Fé");
    assert_string_equal(
        text_printable(test_arena(), "\xe2\x80\xae.\xe2\x80\xac\xe2\x80\xa8\xf3\xa0\x80\x81"),
        "\\u202E.\\u202C\\u2028\\U000E0001");
    assert_string_equal(text_printable(test_arena(), "👩\u200d💻"), "👩\u200d💻");
}

static void widths_are_a_terminals(void **state)
{
    (void)state;
    assert_int_equal(text_width("a中e\u0301"), 4);
    assert_int_equal(text_prefix_size("a中b", 2), 1);
    assert_int_equal(text_prefix_size("a中b", 3), 4);
    assert_int_equal(text_prefix_size("e\u0301x", 1), 3);
}

static void the_cache_is_never_in_the_current_folder(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", "/x", 1);
    setenv("HOME", "/h", 1);
    assert_string_equal(folder_user_cache(test_arena()), "/x/perfcast");
    setenv("XDG_CACHE_HOME", "x", 1);
    assert_string_equal(folder_user_cache(test_arena()), "/h/.cache/perfcast");
    unsetenv("HOME");
    const char *homeless = folder_user_cache(test_arena());
    assert_int_equal(*homeless, '/');
    setenv("HOME", ".", 1);
    assert_string_equal(folder_user_cache(test_arena()), homeless);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mark_names_the_encoding),
        cmocka_unit_test(a_long_text_is_converted_whole),
        cmocka_unit_test(no_encoding_is_guessed),
        cmocka_unit_test(text_is_made_valid_and_harmless),
        cmocka_unit_test(widths_are_a_terminals),
        cmocka_unit_test(the_cache_is_never_in_the_current_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
