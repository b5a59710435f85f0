/* Each change picks a place, and puts something else there. */
#include "mutate.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Random *random;
    const StringList *words;
    Bytes input;
    size_t at, left; /* the place, and the bytes from there on */
} Site;

const char *mutate_number(Random *random)
{
    static const char *const numbers[] = {
        "0",          "1",          "-1",         "2",           "3",
        "65",         "255",        "65536",      "0.5",         "-0.5",
        "1e-320",     "1e30",       "1e308",      "-1e308",      "2147483647",
        "2147483648", "4294967295", "4294967296", "-2147483648", "9223372036854775807"};
    return numbers[random_below(random, COUNT_OF(numbers))];
}

Bytes mutate_splice(Arena *arena, Bytes input, size_t start, size_t size, Bytes with)
{
    Bytes result = {.size = input.size - size + with.size};
    result.bytes = arena_alloc(arena, result.size + 1, 1);
    char *to = mempcpy(result.bytes, input.bytes, start);
    to = mempcpy(to, with.bytes, with.size);
    memcpy(to, input.bytes + start + size, input.size - start - size);
    return result;
}

static Bytes put(const Site *site, size_t size, const char *with, size_t with_size)
{
    return mutate_splice(site->arena, site->input, site->at, size < site->left ? size : site->left,
                         (Bytes){(char *)with, with_size});
}

static size_t some_length(const Site *site, size_t most)
{
    size_t length = 1 + random_below(site->random, (size_t)1 << random_below(site->random, 8));
    return length < most ? length : most;
}

static Bytes flip_bit(Site *site)
{
    char byte = (char)(site->input.bytes[site->at] ^ 1 << random_below(site->random, 8));
    return put(site, 1, &byte, 1);
}

static Bytes cut_out(Site *site)
{
    bool to_the_end = random_below(site->random, 8) == 0;
    return put(site, to_the_end ? site->left : some_length(site, site->left), "", 0);
}

static Bytes copy_in(Site *site)
{
    size_t from = random_below(site->random, site->input.size + 1);
    return put(site, 0, site->input.bytes + from, some_length(site, site->input.size - from));
}

/* This makes deep nests and long lists. */
static Bytes stutter(Site *site)
{
    size_t size = some_length(site, site->left), times = some_length(site, SIZE_MAX);
    char *copies = arena_alloc(site->arena, times, size);
    for (size_t i = 0; i < times; i++)
        memcpy(copies + i * size, site->input.bytes + site->at, size);
    return put(site, 0, copies, times * size);
}

static Bytes insert_word(Site *site)
{
    const char *word = site->words->items[random_below(site->random, site->words->count)];
    return put(site, 0, word, strlen(word));
}

static Bytes replace_number(Site *site)
{
    size_t skipped = strcspn(site->input.bytes + site->at, "0123456789");
    site->at += skipped;
    site->left -= skipped;
    const char *number = mutate_number(site->random);
    return put(site, strspn(site->input.bytes + site->at, "0123456789."), number, strlen(number));
}

/* An aligned field of a binary file gets a small value or a huge one. Nothing moves. */
static Bytes replace_field(Site *site)
{
    size_t size = (size_t)1 << random_below(site->random, 4);
    site->left += site->at % size;
    site->at -= site->at % size;
    uint64_t value = random_below(site->random, 64);
    if (random_below(site->random, 2))
        value = ~value >> random_below(site->random, 2) >> (64 - 8 * size);
    return put(site, size, (const char *)&value, size < site->left ? size : site->left);
}

Bytes mutate(Arena *arena, Random *random, Bytes input, const StringList *words)
{
    static Bytes (*const changes[])(Site *) = {flip_bit,    cut_out,        copy_in,      stutter,
                                               insert_word, replace_number, replace_field};
    if (random_below(random, 4) && mutate_json(arena, random, &input, words))
        return input;
    size_t at = random_below(random, input.size + 1);
    Site site = {arena, random, words, input, at, input.size - at};
    return changes[random_below(random, COUNT_OF(changes))](&site);
}
