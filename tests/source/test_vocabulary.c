/* Byte-level BPE: splitting, merging, training and the two files. */
#include "source/bpe/vocabulary_internal.h"
#include "support/support.h"

#include <string.h>

typedef struct {
    const char *entries, *merges;
} Files;

static Files files_of(const Vocabulary *vocabulary)
{
    Buffer entries = {0}, merges = {0};
    vocabulary_format(vocabulary, &entries, &merges);
    Files files = {arena_string(test_arena(), buffer_text(&entries)),
                   arena_string(test_arena(), buffer_text(&merges))};
    buffer_free(&entries);
    buffer_free(&merges);
    return files;
}

/* A vocab.json with `members` and the 256 bytes. */
static const char *entries_with(const char *members)
{
    const char *bytes = files_of(vocabulary_train(test_arena(), NULL, 0, 0)).entries;
    return arena_format(test_arena(), "{%s,%s", members, bytes + 1);
}

static const Vocabulary *parse(const char *entries, const char *merges)
{
    Error error = {0};
    const Vocabulary *vocabulary = vocabulary_parse(test_arena(), entries, merges, "home", &error);
    assert_ok(vocabulary, &error);
    return vocabulary;
}

/* The sub-tokens of `text`, each followed by a bar. */
static const char *split(const Vocabulary *vocabulary, const char *text)
{
    uint32_t ids[64];
    size_t count = vocabulary_encode(vocabulary, text, ids, COUNT_OF(ids));
    const char *parts = "";
    for (size_t i = 0; i < count; i++)
        parts = arena_format(test_arena(), "%s%s|", parts, vocabulary->entries.items[ids[i]]);
    return parts;
}

static void words_split_as_in_gpt2(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"row_count2", "row|_|count|2|"},
        {"it's 'sad' I'LL", "it|'s| '|sad|'| I|'|LL|"},
        {"a   b \n", "a|  | b| \n|"},
        {"a\t\tb ", "a|\t|\t|b| |"},
        {"\"%d += 0x1F\"", "\"%|d| +=| 0|x|1|F|\"|"},
        {"größe中²€\xff", "größe中|²|€\xff|"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *words = "";
        size_t length;
        for (const char *text = cases[i][0]; (length = vocabulary_word_length(text));
             text += length)
            words = arena_format(test_arena(), "%s%.*s|", words, (int)length, text);
        assert_string_equal(words, cases[i][1]);
    }
}

static void bytes_are_spelled_as_in_gpt2(void **state)
{
    (void)state;
    const Vocabulary *bytes = vocabulary_train(test_arena(), NULL, 0, 1000);
    assert_int_equal(vocabulary_size(bytes), 256);
    assert_string_equal(split(bytes, "a \n\x7f\xad\xe9"), "a|Ġ|Ċ|ġ|Ń|é|");
}

static void merges_apply_by_rank_and_within_words(void **state)
{
    (void)state;
    const char *entries = entries_with("\"ab\":300,\"bc\":301,\"aa\":302,\"a1\":303,\"##\":304");
    const Vocabulary *vocabulary = parse(entries, "#version: 0.2\r\nb c\r\na b\na a\na 1\n# #");
    assert_int_equal(vocabulary_size(vocabulary), 305);
    assert_string_equal(split(vocabulary, "abc"), "a|bc|");
    assert_string_equal(split(vocabulary, "aaa"), "aa|a|");
    assert_string_equal(split(vocabulary, "a1##"), "a|1|##|");
    assert_string_equal(split(vocabulary, ""), "");
    assert_string_equal(split(parse(entries, "a b\nb c\n"), "abc"), "ab|c|");
}

static void a_huge_token_fills_only_the_capacity(void **state)
{
    (void)state;
    const size_t size = 1 << 20;
    char *text = memset(ARENA_NEW(test_arena(), char, size + 1), 'a', size);
    uint32_t ids[4] = {0};
    assert_int_equal(vocabulary_encode(parse(entries_with("\"aa\":256"), "a a"), text, ids, 3), 3);
    assert_memory_equal(ids, ((uint32_t[]){256, 256, 256, 0}), sizeof ids);
}

static void training_merges_the_commonest_pair_first(void **state)
{
    (void)state;
    const char *texts[] = {"low", "lower", "slow", "aaaa", "er", "xy"};
    const char *shuffled[] = {"xy", "er", "aaaa", "slow", "lower", "low"};
    const Vocabulary *vocabulary = vocabulary_train(test_arena(), texts, COUNT_OF(texts), 1000);
    Files files = files_of(vocabulary);
    assert_string_equal(files.merges, "#version: 0.2\na a\nl o\nlo w\ne r\n");
    assert_string_equal(split(vocabulary, "slower"), "s|low|er|");
    assert_string_equal(files_of(vocabulary_train(test_arena(), shuffled, 6, 1000)).entries,
                        files.entries);
    assert_int_equal(vocabulary_size(vocabulary_train(test_arena(), texts, 6, 258)), 258);
}

static void files_round_trip(void **state)
{
    (void)state;
    const char *text = read_text(PROJECT_ROOT "/src/source/bpe/vocabulary.c");
    const Vocabulary *trained = vocabulary_train(test_arena(), &text, 1, 400);
    Files files = files_of(trained);
    scratch_file("saved/vocab.json", files.entries);
    scratch_file("saved/merges.txt", files.merges);
    Error error = {0};
    const Vocabulary *opened = vocabulary_open(test_arena(), scratch_path("saved"), &error);
    assert_ok(opened, &error);
    assert_int_equal(vocabulary_size(opened), 400);
    assert_string_equal(files_of(opened).entries, files.entries);
    assert_string_equal(files_of(opened).merges, files.merges);
    assert_string_equal(split(opened, text), split(trained, text));
}

static void damaged_files_are_refused(void **state)
{
    (void)state;
    const char *good = entries_with("\"ab\":256");
    const char *cases[][3] = {
        {"{\"a\": 1", "a b", "vocab.json is damaged at line 1"},
        {"[]", "a b", "not a JSON object"},
        {"{\"a\": 0}", "a b", "no entry for byte 0x00"},
        {entries_with("\"ab\":-1"), "a b", "the id of 'ab'"},
        {entries_with("\"ab\":4000000000"), "a b", "the id of 'ab'"},
        {entries_with("\"ab\":\"1\""), "a b", "the id of 'ab'"},
        {entries_with("\"ab\":97"), "a b", "'ab' and 'a' have the same id"},
        {good, "", "merges.txt is empty"},
        {good, "a b\nab", "line 2 of merges.txt is not two entries"},
        {good, "a b c", "line 1 of merges.txt is not two entries"},
        {good, "a c", "makes 'ac'"},
    };
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(vocabulary_parse(test_arena(), cases[i][0], cases[i][1], "home", &error));
        assert_contains(error.message, cases[i][2]);
        assert_string_equal(error.place, "home");
    }
    scratch_file("half/vocab.json", good);
    assert_null(vocabulary_open(test_arena(), scratch_path("half"), &error));
    assert_contains(error.place, "half/merges.txt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_split_as_in_gpt2),
        cmocka_unit_test(bytes_are_spelled_as_in_gpt2),
        cmocka_unit_test(merges_apply_by_rank_and_within_words),
        cmocka_unit_test(a_huge_token_fills_only_the_capacity),
        cmocka_unit_test(training_merges_the_commonest_pair_first),
        cmocka_unit_test(files_round_trip),
        cmocka_unit_test(damaged_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
