/* Learning a vocabulary: merge the commonest pair of neighbours, again and again.
 *
 * Each distinct word is kept once, with its frequency, and each pair lists the words that it has
 * been seen in, so a merge revisits only those. */
#include "source/bpe/vocabulary_internal.h"

#include <string.h>

/* A pair that was seen once tells nothing about other text. */
enum { LEAST_FREQUENCY = 2 };

typedef struct {
    uint32_t *parts;
    size_t count;
    int64_t frequency;
} TrainingWord;

typedef struct {
    EntryPair pair;
    int64_t frequency;
    LIST(uint32_t) words; /* every word that holds the pair, and some that no longer do */
} MergeCandidate;

typedef struct {
    Arena scratch;
    LIST(TrainingWord) words;
    LIST(MergeCandidate) candidates;
    Map candidate_of; /* EntryPair to its place in `candidates` */
} Trainer;

static uint32_t add_entry(Arena *arena, Vocabulary *vocabulary, const char *spelling)
{
    size_t fresh = vocabulary->entries.count;
    size_t id = *map_slot(arena, &vocabulary->ids, spelling, strlen(spelling), fresh);
    if (id == fresh)
        LIST_PUSH(arena, &vocabulary->entries, spelling);
    return (uint32_t)id;
}

static void count_words(Trainer *trainer, const Vocabulary *vocabulary, const char *const *texts,
                        size_t count)
{
    Map seen = {0};
    for (size_t i = 0; i < count; i++) {
        size_t length;
        for (const char *text = texts[i]; (length = vocabulary_word_length(text)); text += length) {
            size_t index = *map_slot(&trainer->scratch, &seen, text, length, trainer->words.count);
            if (index == trainer->words.count) {
                uint32_t *parts = ARENA_NEW(&trainer->scratch, uint32_t, length);
                for (size_t j = 0; j < length; j++)
                    parts[j] = vocabulary->byte_ids[(unsigned char)text[j]];
                LIST_PUSH(&trainer->scratch, &trainer->words, (TrainingWord){parts, length, 0});
            }
            trainer->words.items[index].frequency++;
        }
    }
}

static MergeCandidate *find_candidate(Trainer *trainer, EntryPair pair)
{
    size_t fresh = trainer->candidates.count;
    size_t index = *map_slot(&trainer->scratch, &trainer->candidate_of, &pair, sizeof pair, fresh);
    if (index == fresh)
        LIST_PUSH(&trainer->scratch, &trainer->candidates, (MergeCandidate){.pair = pair});
    return &trainer->candidates.items[index];
}

/* Records that one place in a word now holds the pair. */
static void gain_pair(Trainer *trainer, uint32_t word, uint32_t left, uint32_t right)
{
    MergeCandidate *candidate = find_candidate(trainer, (EntryPair){left, right});
    candidate->frequency += trainer->words.items[word].frequency;
    size_t listed = candidate->words.count;
    if (listed == 0 || candidate->words.items[listed - 1] != word)
        LIST_PUSH(&trainer->scratch, &candidate->words, word);
}

static void lose_pair(Trainer *trainer, uint32_t word, uint32_t left, uint32_t right)
{
    find_candidate(trainer, (EntryPair){left, right})->frequency -=
        trainer->words.items[word].frequency;
}

static void count_pairs(Trainer *trainer)
{
    for (uint32_t index = 0; index < trainer->words.count; index++) {
        const TrainingWord *word = &trainer->words.items[index];
        for (size_t i = 0; i + 1 < word->count; i++)
            gain_pair(trainer, index, word->parts[i], word->parts[i + 1]);
    }
}

static void merge_in_word(Trainer *trainer, uint32_t index, Merge merge)
{
    TrainingWord *word = &trainer->words.items[index];
    uint32_t *parts = word->parts, left = merge.pair.left, right = merge.pair.right;
    size_t kept = 0;
    for (size_t i = 0; i < word->count; i++) {
        if (i + 1 == word->count || parts[i] != left || parts[i + 1] != right) {
            parts[kept++] = parts[i];
            continue;
        }
        lose_pair(trainer, index, left, right);
        if (kept > 0) {
            lose_pair(trainer, index, parts[kept - 1], left);
            gain_pair(trainer, index, parts[kept - 1], merge.joined);
        }
        if (i + 2 < word->count) {
            lose_pair(trainer, index, right, parts[i + 2]);
            gain_pair(trainer, index, merge.joined, parts[i + 2]);
        }
        parts[kept++] = merge.joined;
        i++;
    }
    word->count = kept;
}

/* Ties go to the older entries, so the order of the texts does not matter. */
static bool is_better(const MergeCandidate *a, const MergeCandidate *b)
{
    if (a->frequency != b->frequency)
        return a->frequency > b->frequency;
    return a->pair.left != b->pair.left ? a->pair.left < b->pair.left
                                        : a->pair.right < b->pair.right;
}

static MergeCandidate best_candidate(const Trainer *trainer)
{
    MergeCandidate best = {0};
    for (size_t i = 0; i < trainer->candidates.count; i++)
        if (is_better(&trainer->candidates.items[i], &best))
            best = trainer->candidates.items[i];
    return best;
}

const Vocabulary *vocabulary_train(Arena *arena, const char *const *texts, size_t count,
                                   size_t size)
{
    Vocabulary *vocabulary = ARENA_NEW(arena, Vocabulary, 1);
    for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
        vocabulary->byte_ids[byte] =
            add_entry(arena, vocabulary, vocabulary_spell_byte(arena, byte));
    Trainer trainer = {0};
    count_words(&trainer, vocabulary, texts, count);
    count_pairs(&trainer);
    while (vocabulary->entries.count < size) {
        MergeCandidate best = best_candidate(&trainer);
        if (best.frequency < LEAST_FREQUENCY)
            break;
        const char *const *entries = vocabulary->entries.items;
        const char *spelling =
            arena_format(arena, "%s%s", entries[best.pair.left], entries[best.pair.right]);
        Merge merge = {best.pair, add_entry(arena, vocabulary, spelling)};
        vocabulary_add_merge(arena, vocabulary, merge);
        for (size_t i = 0; i < best.words.count; i++)
            merge_in_word(&trainer, best.words.items[i], merge);
    }
    arena_free(&trainer.scratch);
    return vocabulary;
}
