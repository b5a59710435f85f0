/* libFuzzer's way into the target that $FUZZ_TARGET names. If $FUZZ_FOLDER is set, the seeds go to
 * its corpus/ and the dictionary to its file words. scripts/fuzz runs this. */
#include "base/buffer.h"
#include "fuzz/mutate.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const FuzzTarget *target;
static StringList words;

static void save(const char *folder, const char *name, const char *bytes, size_t size)
{
    Error error;
    assert_ok(file_write(arena_format(test_arena(), "%s/%s", folder, name), bytes, size, &error),
              &error);
}

static void save_words(const char *folder)
{
    Buffer text = {0};
    for (size_t i = 0; i < words.count; i++) {
        buffer_put_char(&text, '"');
        for (const char *c = words.items[i]; *c; c++)
            buffer_format(&text, "\\x%02x", (unsigned char)*c);
        buffer_put(&text, "\"\n");
    }
    save(folder, "words", text.bytes, text.size);
    buffer_free(&text);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    const char *name = getenv("FUZZ_TARGET"), *folder = getenv("FUZZ_FOLDER");
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    REQUIRE(name && (target = fuzz_find(name)), "set FUZZ_TARGET to a target of tests/fuzz/fuzz.h");
    words = fuzz_split(test_arena(), target->words, "|");
    Seeds seeds = {0};
    target->sow(&seeds);
    for (size_t i = 0; folder && i < seeds.count; i++)
        save(folder, arena_format(test_arena(), "corpus/seed-%zu", i), seeds.items[i].bytes,
             seeds.items[i].size);
    if (folder)
        save_words(folder);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_run(target, bytes, size);
    return 0;
}

/* Half of the changes are ours, and half libFuzzer's. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    Random random = {seed};
    if (random_below(&random, 2))
        return LLVMFuzzerMutate(bytes, size, room);
    Arena arena = {0};
    Bytes changed = mutate(&arena, &random, (Bytes){arena_copy(&arena, bytes, size), size}, &words);
    size = changed.size < room ? changed.size : room;
    memcpy(bytes, changed.bytes, size);
    arena_free(&arena);
    return size;
}
