/* Byte-level BPE, in the format of RoBERTa's vocab.json and merges.txt. A vocabulary lives in its
 * arena and is read-only, so threads may share it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

typedef struct Vocabulary Vocabulary;

/* Reads the contents of the two files. `place` names their home in errors. */
const Vocabulary *vocabulary_parse(Arena *arena, const char *vocab_json, const char *merges_txt,
                                   const char *place, Error *error);
/* Reads FOLDER/vocab.json and FOLDER/merges.txt. */
const Vocabulary *vocabulary_open(Arena *arena, const char *folder, Error *error);
/* Appends the contents of the two files. */
void vocabulary_format(const Vocabulary *vocabulary, Buffer *vocab_json, Buffer *merges_txt);

/* Learns at most `size` entries from `texts`, each of which counts as often as it is listed. The
 * 256 bytes are always there. The result depends on nothing but the arguments. */
const Vocabulary *vocabulary_train(Arena *arena, const char *const *texts, size_t count,
                                   size_t size);

/* One more than the largest id. */
size_t vocabulary_size(const Vocabulary *vocabulary);
/* Stores the first sub-tokens of `text`, at most `capacity`, and returns how many it stored. */
size_t vocabulary_encode(const Vocabulary *vocabulary, const char *text, uint32_t *ids,
                         size_t capacity);
