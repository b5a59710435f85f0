/* Encoding text as sub-tokens.
 *
 * As in GPT-2, text is first split into words: an English contraction, a run of letters, of digits
 * or of other signs (each with at most one space before it), or a run of white space. Each word
 * starts as its bytes, and the neighbours with the best rank merge until none can. */
#include "source/bpe/vocabulary_internal.h"

#include <string.h>
#include <utf8proc.h>

typedef enum { CLASS_END, CLASS_LETTER, CLASS_NUMBER, CLASS_SPACE, CLASS_OTHER } CharacterClass;

typedef struct {
    CharacterClass class;
    size_t length;
} Character;

enum { NEXT_LINE = 0x85 };

#define NO_RANK SIZE_MAX

static CharacterClass classify(uint32_t code)
{
    if (code >= ' ' && code < 0x80)
        return (code | 0x20) >= 'a' && (code | 0x20) <= 'z' ? CLASS_LETTER
               : code >= '0' && code <= '9'                 ? CLASS_NUMBER
               : code == ' '                                ? CLASS_SPACE
                                                            : CLASS_OTHER;
    if ((code >= '\t' && code <= '\r') || code == NEXT_LINE)
        return CLASS_SPACE;
    switch (utf8proc_category((utf8proc_int32_t)code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
        return CLASS_LETTER;
    case UTF8PROC_CATEGORY_ND:
    case UTF8PROC_CATEGORY_NL:
    case UTF8PROC_CATEGORY_NO:
        return CLASS_NUMBER;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return CLASS_SPACE;
    default:
        return CLASS_OTHER;
    }
}

/* A byte that is not UTF-8 counts as a sign. */
static Character read_character(const char *text)
{
    utf8proc_int32_t code = (unsigned char)*text;
    if (code == 0)
        return (Character){CLASS_END, 0};
    utf8proc_ssize_t length =
        code < 0x80 ? 1 : utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
    return length > 0 ? (Character){classify((uint32_t)code), (size_t)length}
                      : (Character){CLASS_OTHER, 1};
}

static size_t contraction_length(const char *text)
{
    static const char *const contractions[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (size_t i = 0; *text == '\'' && i < COUNT_OF(contractions); i++)
        if (strncmp(text, contractions[i], strlen(contractions[i])) == 0)
            return strlen(contractions[i]);
    return 0;
}

size_t vocabulary_word_length(const char *text)
{
    size_t end = contraction_length(text);
    if (end || !*text)
        return end;
    if (text[0] == ' ' && text[1])
        end = 1;
    Character next = read_character(text + end);
    CharacterClass class = next.class;
    size_t last = 0;
    while (next.class == class && end + next.length <= WORD_MAX_BYTES) {
        last = end;
        end += next.length;
        next = read_character(text + end);
    }
    /* White space leaves its last character to what follows. */
    bool yields = class == CLASS_SPACE && next.class != CLASS_END && last > 0;
    return yields ? last : end;
}

/* That of `pair`, or else the free one that it would take. */
static size_t find_slot(const RankTable *table, EntryPair pair)
{
    uint64_t mixed = ((uint64_t)pair.left << 21 ^ pair.right) * UINT64_C(0x9e3779b97f4a7c15);
    size_t at = mixed >> 32 & (table->size - 1);
    while (table->slots[at].after &&
           (table->slots[at].pair.left != pair.left || table->slots[at].pair.right != pair.right))
        at = (at + 1) & (table->size - 1);
    return at;
}

void vocabulary_add_merge(Arena *arena, Vocabulary *vocabulary, Merge merge)
{
    RankTable *table = &vocabulary->ranks;
    size_t first = vocabulary->merges.count;
    LIST_PUSH(arena, &vocabulary->merges, merge);
    if (4 * vocabulary->merges.count > table->size) {
        table->size = table->size ? 2 * table->size : 1024;
        table->slots = arena_alloc(arena, table->size, sizeof *table->slots);
        first = 0;
    }
    for (size_t rank = first; rank < vocabulary->merges.count; rank++) {
        EntryPair pair = vocabulary->merges.items[rank].pair;
        size_t at = find_slot(table, pair);
        table->slots[at].pair = pair;
        table->slots[at].after = (uint32_t)rank + 1;
    }
}

size_t vocabulary_size(const Vocabulary *vocabulary)
{
    return vocabulary->entries.count;
}

/* The rank of the merge of `parts[0]` and `parts[1]`. */
static size_t rank_at(const Vocabulary *vocabulary, const uint32_t *parts)
{
    const RankTable *table = &vocabulary->ranks;
    size_t after =
        table->size ? table->slots[find_slot(table, (EntryPair){parts[0], parts[1]})].after : 0;
    return after ? after - 1 : NO_RANK;
}

/* Merges the `count` parts of a word in place, and returns how many are left. */
static size_t merge_parts(const Vocabulary *vocabulary, uint32_t *parts, size_t count)
{
    size_t ranks[WORD_MAX_BYTES];
    for (size_t i = 0; i < count; i++)
        ranks[i] = i + 1 < count ? rank_at(vocabulary, &parts[i]) : NO_RANK;
    while (count > 1) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            if (ranks[i] < ranks[best])
                best = i;
        if (ranks[best] == NO_RANK)
            break;
        uint32_t joined = vocabulary->merges.items[ranks[best]].joined;
        count--;
        memmove(&parts[best], &parts[best + 1], (count - best) * sizeof *parts);
        memmove(&ranks[best], &ranks[best + 1], (count - best) * sizeof *ranks);
        parts[best] = joined;
        if (best > 0)
            ranks[best - 1] = rank_at(vocabulary, &parts[best - 1]);
        if (best + 1 < count)
            ranks[best] = rank_at(vocabulary, &parts[best]);
    }
    return count;
}

size_t vocabulary_encode(const Vocabulary *vocabulary, const char *text, uint32_t *ids,
                         size_t capacity)
{
    size_t stored = 0;
    while (*text && stored < capacity) {
        uint32_t parts[WORD_MAX_BYTES];
        size_t length = vocabulary_word_length(text);
        for (size_t i = 0; i < length; i++)
            parts[i] = vocabulary->byte_ids[(unsigned char)text[i]];
        size_t count = merge_parts(vocabulary, parts, length);
        for (size_t i = 0; i < count && stored < capacity; i++)
            ids[stored++] = parts[i];
        text += length;
    }
    return stored;
}
