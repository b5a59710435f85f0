/* Lexing only what has changed gives the tokens of lexing it all. */
#include "support/support.h"

#include "base/random.h"
#include "source/cpp/relex.h"

static void update(Lexed *lexed, Words *words, const char *bytes)
{
    Arena arena = {0};
    SourceText text;
    assert_true(decode_source(&arena, "", bytes, strlen(bytes), &text, &(Error){0}));
    assert_true(lexed_update(lexed, words, &arena, text));
}

static void assert_as_lexer_gives(const Lexed *lexed, Words *words)
{
    Lexer lexer = lexer_start(words, lexed->text);
    size_t count = 0;
    for (Token token; lexer_next(&lexer, &token); count++) {
        const Token *kept = span_at(TOKEN_SPAN(lexed->tokens), count);
        REQUIRE(kept->word == token.word && kept->line == token.line && kept->index == count &&
                    kept->spaced == token.spaced && kept->starts_line == token.starts_line,
                "token %zu, on line %d, differs", count, token.line);
    }
    assert_int_equal(count, lexed->tokens.count);
}

static void random_edits_give_the_same_tokens(void **state)
{
    (void)state;
    static const char *const scraps[] = {"/*", "*/", "*/", "//", "/",    "*",    "\"",    "'",
                                         "\n", "\n", "\r", "\\", "\\\n", "R\"(", ")\"",   "#",
                                         " ",  "x",  "1e", "+",  "",     "",     "\n\\\n"};
    enum { ROUNDS = 60, EDITS = 50, SEED = 3 };
    print_message("seed %d\n", SEED);
    Random random = {SEED};
    Words words;
    words_init(&words, test_arena());
    Lexed lexed = {0};
    for (int round = 0; round < ROUNDS; round++) {
        Arena arena = {0};
        const char *text = read_text(PROJECT_ROOT "/examples/demo.c");
        for (int i = 0; i < EDITS; i++) {
            size_t at = random_below(&random, strlen(text) - 2);
            at = i % 2 ? at : at - at % 256; /* where the texts are compared */
            text = arena_format(&arena, "%.*s%s%s", (int)at, text,
                                scraps[random_below(&random, COUNT_OF(scraps))],
                                text + at + random_below(&random, 3));
            update(&lexed, &words, text);
            assert_as_lexer_gives(&lexed, &words);
        }
        arena_free(&arena);
    }
    lexed_free(&lexed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_edits_give_the_same_tokens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
