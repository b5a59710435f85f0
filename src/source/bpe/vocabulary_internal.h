/* What the vocabulary's encoder, files and training share. Private to src/source. */
#pragma once

#include "base/map.h"
#include "source/bpe/vocabulary.h"

/* A longer word is cut into words of this many bytes, which bounds the cost of merging. */
enum { WORD_MAX_BYTES = 512, BYTE_VALUES = 256 };

/* Two neighbouring entries, by id. */
typedef struct {
    uint32_t left, right;
} EntryPair;

typedef struct {
    EntryPair pair;
    uint32_t joined;
} Merge;

/* From a pair to its rank: open addressing, at most a quarter full. Encoding lives in it. */
typedef struct {
    struct {
        EntryPair pair;
        uint32_t after; /* the rank plus 1, or 0 in a free slot */
    } * slots;
    size_t size; /* a power of 2, or 0 */
} RankTable;

struct Vocabulary {
    StringList entries; /* by id, spelled as in vocab.json; NULL for an id that is not used */
    Map ids;            /* spelling to id */
    uint32_t byte_ids[BYTE_VALUES];
    LIST(Merge) merges; /* by rank: the first applies first */
    RankTable ranks;
};

/* The printable character that stands for `byte` in the two files, in UTF-8. */
const char *vocabulary_spell_byte(Arena *arena, unsigned char byte);
/* Gives `merge` the next rank. */
void vocabulary_add_merge(Arena *arena, Vocabulary *vocabulary, Merge merge);
/* The length in bytes of the first word of `text`; 0 only at its end. No merge crosses words. */
size_t vocabulary_word_length(const char *text);
