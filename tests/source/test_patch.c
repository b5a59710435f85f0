/* After any edit, a patched reading equals a fresh one. */
#include "support/support.h"

#include "base/random.h"
#include "source/reader.h"

/* Bodies with conditionals, macros whose shape depends on the line, and names that may be types. */
static const char SAMPLE[] = "#include \"patched.h\"\n"
                             "#define STEP(x) INNER(x)\n"
                             "#define INNER(x) ((x) + 1)\n"
                             "#define OPEN {\n"
                             "#define CLOSE }\n"
                             "#define WRAP(x) x\n"
                             "#define API static\n"
                             "typedef long len;\n"
                             "int table[2] = {1, 2};\n"
                             "API int first(int *a, len n)\n"
                             "{\n"
                             "    int s = 0; /* the sum */\n"
                             "    EACH(i, n)\n"
                             "        s += STEP(a[i]);\n"
                             "#if LIMIT > 2\n"
                             "    s = (cell)(s) * 2;\n"
                             "#else\n"
                             "    s--;\n"
                             "#endif\n"
                             "    return s;\n"
                             "}\n"
                             "#undef INNER\n"
                             "#define INNER(x) for (;;) x\n"
                             "#ifdef ABSENT\n"
                             "int hidden(void) { STEP(1); return 0; }\n"
                             "#endif\n"
                             "API void second(char *p)\n"
                             "{\n"
                             "    __attribute__((unused)) int t;\n"
                             "    STEP(p++);\n"
                             "    while (*p) {\n"
                             "        p += (len)(cell) * p[1];\n"
                             "    }\n"
                             "}\n"
                             "WRAP(int wrapped(void) {\n"
                             "    return 1;\n"
                             "}\n"
                             ")\n"
                             "int old(a, b) int a; char *b;\n"
                             "{\n"
                             "    a = (cell) - *b;\n"
                             "    return STEP(a) + \\\n"
                             "        LIMIT;\n"
                             "} int last(void) { return (s)(1); }\n";

static const char HEADER[] = "#define LIMIT 3\n#define EACH(i, n) for (int i = 0; i < n; i++)\n";

static Source *read_fresh(const char *text)
{
    return source_parse(scratch_path("patched.c"), text, strlen(text), NULL, &(Error){0});
}

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool same_tokens(TokenSpan a, TokenSpan b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++) {
        const Token *x = &a.items[i], *y = &b.items[i];
        if (!same_text(x->word->text, y->word->text) || x->line != y->line ||
            x->index != y->index || x->word->type_uses != y->word->type_uses)
            return false;
    }
    return a.count == b.count;
}

static bool same_function(const Source *a, const Source *b, size_t i)
{
    const SourceFunction *x = source_function(a, i), *y = source_function(b, i);
    return same_text(x->name, y->name) && same_text(x->skipped, y->skipped) && x->line == y->line &&
           x->end_line == y->end_line && x->hash == y->hash &&
           source_digest(a, i) == source_digest(b, i) &&
           same_tokens(a->entries.items[i].definition.tokens,
                       b->entries.items[i].definition.tokens);
}

/* Returns whether a patch was enough. */
static bool edit_to(Source *source, const char *text)
{
    for (size_t i = 0; i < source_function_count(source); i++)
        source_digest(source, i); /* so that a stale one would show */
    if (!source_take_edit(source, text, strlen(text))) {
        source_read(source, scratch_path("patched.c"), text, strlen(text), NULL, &(Error){0});
        return false;
    }
    Source *fresh = read_fresh(text);
    REQUIRE(fresh && source_function_count(fresh) == source_function_count(source) &&
                source_context_hash(fresh) == source_context_hash(source),
            "the functions or their context differ in:\n%s", text);
    for (size_t i = 0; i < source_function_count(fresh); i++)
        REQUIRE(same_function(source, fresh, i), "%s differs in:\n%s",
                source_function(fresh, i)->name, text);
    source_close(fresh);
    return true;
}

static const char *splice(Arena *arena, const char *text, size_t at, size_t size, const char *new)
{
    return arena_format(arena, "%.*s%s%s", (int)at, text, new, text + at + size);
}

static bool patches(const char *old, const char *new)
{
    const char *at = strstr(SAMPLE, old);
    assert_non_null(at);
    Source *source = read_fresh(SAMPLE);
    bool is_patched = edit_to(source, splice(test_arena(), SAMPLE, at - SAMPLE, strlen(old), new));
    source_close(source);
    return is_patched;
}

static void an_edit_in_a_body_or_a_comment_is_patched(void **state)
{
    (void)state;
    assert_true(patches("return s;", "return s + 1;"));
    assert_true(patches("return s;", "s++;\n\n    return s;"));
    assert_true(patches("    return s;\n", "    return a[s;\n"));
    assert_true(patches("s = (cell)", "cell c; s = (cell)")); /* which makes casts elsewhere */
    assert_true(patches("the sum", "the\nsum"));
    assert_true(patches("typedef", "/* A\n * length. */\ntypedef"));
}

static void an_edit_that_reaches_further_is_not(void **state)
{
    (void)state;
    assert_false(patches("LIMIT > 2", "LIMIT > 3"));
    assert_false(patches("    return s;", "#define t s\n    return s;"));
    assert_false(patches("return s;", "return s; }"));
    assert_false(patches("return s;", "OPEN return s;"));
    assert_false(patches("return s;", "return STEP(s;"));
    assert_false(patches("return s;", "static int g(void) { return s; }"));
    assert_false(patches("STEP(a[i])", "a[i]")); /* STEP is then first met as a loop */
    assert_false(patches("s--;", "s++;"));
    assert_false(patches("len n", "int n"));
    assert_false(patches("return 1;", "return 2;"));
}

static void a_changed_header_ends_the_patches(void **state)
{
    (void)state;
    Source *source = read_fresh(SAMPLE);
    assert_true(edit_to(source, SAMPLE));
    scratch_file("patched.h", "#define LIMIT 1\n");
    assert_false(edit_to(source, SAMPLE));
    assert_true(edit_to(source, SAMPLE));
    scratch_file("patched.h", HEADER);
    source_close(source);
}

static const char *edit_at_random(Arena *arena, Random *random, const char *text)
{
    /* clang-format off */
    static const char *const scraps[] = {
        "", "", "", " ", "\n", "\n", "\n\n", "x", ";", ",", "{", "}", "{\n}", "(", ")", "[", "]",
        "\"", "\\\n", "/*", "*/", "/* a\nb */", "//", "#", "\n#if 0\n", "\n#if 1\n", "\n#else\n",
        "\n#endif\n", "\n#define s }\n", "\n#undef STEP\n", "\n#define INNER(x) x;\n", " OPEN ",
        " CLOSE ", " STEP(s); ", " INNER(1) ", " WRAP( ", " EACH(k, 2) ", " API ", " cell c; ",
        " s t; ", " typedef ", " typedef int cell; ", " [[a]] ", " __attribute__( ", " a::b ",
        " static int g(void) { } ", " return 0; ", " s += 1;\n"};
    /* clang-format on */
    size_t size = strlen(text), at = random_below(random, size + 1);
    if (random_below(random, 2))
        at += strcspn(text + at, "\n");
    size_t cut = random_below(random, 3) ? 0 : random_below(random, 20);
    return splice(arena, text, at, cut < size - at ? cut : size - at,
                  scraps[random_below(random, COUNT_OF(scraps))]);
}

/* An edit that needed a fresh reading is usually undone, or little would be left to patch. */
static void random_edits_give_the_same_reading(void **state)
{
    (void)state;
    enum { ROUNDS = 300, EDITS = 25, SEED = 5 };
    print_message("seed %d\n", SEED);
    Random random = {SEED};
    size_t patched = 0;
    Source *source = source_create();
    for (int round = 0; round < ROUNDS; round++) {
        Arena arena = {0};
        const char *text = round % 10 ? SAMPLE : read_text(PROJECT_ROOT "/examples/demo.c");
        edit_to(source, text);
        for (int i = 0; i < EDITS; i++) {
            const char *edited = edit_at_random(&arena, &random, text);
            bool is_patched = edit_to(source, edited);
            patched += is_patched;
            if (random_below(&random, 8) < (is_patched ? 7U : 1U))
                text = edited;
            else
                edit_to(source, text);
        }
        arena_free(&arena);
    }
    source_close(source);
    print_message("%zu of %d edits were patched\n", patched, ROUNDS * EDITS);
    assert_true(patched > ROUNDS * EDITS / 5);
}

int main(void)
{
    scratch_file("patched.h", HEADER);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_in_a_body_or_a_comment_is_patched),
        cmocka_unit_test(an_edit_that_reaches_further_is_not),
        cmocka_unit_test(a_changed_header_ends_the_patches),
        cmocka_unit_test(random_edits_give_the_same_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
