/* Functions of one name are aligned first. Each stretch that is left is then looked for anywhere in
 * the other version, since code moves, is copied and is merged. Copies all become kin. */
#include "carry/kinship.h"

#include "carry/align.h"

#include <math.h>
#include <string.h>

enum { SORT_NAME = 1, SORT_NUMBER, SORT_COMPARISON };
enum { SEED = 4, MOST_SEED_PLACES = 24, CANDIDATES = 3, BAND = 32, LONGEST_STRETCH = 600 };
enum { LEAST_STRETCH = 6, LEAST_MOVED_SCORE = 30 };

typedef struct {
    Arena *arena;
    CarryProgram *programs;
    AlignItem *items[2];
    uint32_t *parents; /* of a forest of all words, the old ones first */
    Map seeds[2];
    CarryIndexes *seed_places[2]; /* by what `seeds` gives */
} KinFinder;

static uint8_t sort_of(const ExpandedToken *token)
{
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "==", "!="};
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (token_is(token, comparisons[i]))
            return SORT_COMPARISON;
    return token_is_number(token) ? SORT_NUMBER : token_is_name(token) ? SORT_NAME : 0;
}

/* A symbol is worth about the bits that it takes to name it. */
static void make_items(KinFinder *finder)
{
    const double least = 1, most = 8, scale = 0.8;
    Map symbols = {0};
    size_t all = finder->programs[0].words.count + finder->programs[1].words.count;
    double *uses = ARENA_NEW(finder->arena, double, all);
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++) {
        const CarryProgram *program = &finder->programs[side];
        finder->items[side] = ARENA_NEW(finder->arena, AlignItem, program->words.count);
        for (size_t i = 0; i < program->words.count; i++) {
            const ExpandedToken *token = program->words.items[i].token;
            size_t symbol =
                *map_slot(finder->arena, &symbols, token->text, token->size, symbols.count);
            uses[symbol]++;
            finder->items[side][i] = (AlignItem){(uint32_t)symbol, .sort = sort_of(token)};
        }
    }
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        for (size_t i = 0; i < finder->programs[side].words.count; i++) {
            AlignItem *item = &finder->items[side][i];
            item->worth =
                (uint8_t)fmin(fmax(scale * log2((double)all / uses[item->symbol]), least), most);
        }
}

static uint32_t find_root(const KinFinder *finder, int side, uint32_t word)
{
    uint32_t *parents = finder->parents;
    uint32_t at = word + (side == CARRY_NEW ? (uint32_t)finder->programs[0].words.count : 0);
    while (parents[at] != at)
        at = parents[at] = parents[parents[at]];
    return at;
}

/* A word that has kin is worth less from then on, so that a copy must be longer than a move. */
static void join_pairs(KinFinder *finder, const AlignPairs *pairs)
{
    EACH_OF(pair, pairs) {
        bool differs = finder->items[0][pair->at[0]].symbol != finder->items[1][pair->at[1]].symbol;
        finder->parents[find_root(finder, 1, pair->at[1])] = find_root(finder, 0, pair->at[0]);
        for (int side = CARRY_OLD; side <= CARRY_NEW; side++) {
            CarryWord *word = &finder->programs[side].words.items[pair->at[side]];
            AlignItem *item = &finder->items[side][pair->at[side]];
            if (word->is_matched)
                continue;
            word->is_matched = true;
            word->is_replaced = differs;
            item->worth = (uint8_t)((item->worth + 1) / 2);
        }
    }
}

static AlignSpan span_of(const CarryBody *body)
{
    return (AlignSpan){body->first_word, body->end_word};
}

/* Files may each have a static function of one name, and those pair up in order. */
static void align_namesakes(KinFinder *finder)
{
    Aligner aligner = {finder->arena, {finder->items[0], finder->items[1]}};
    Map olds = {0}, copies[2] = {0};
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        EACH_OF(body, &finder->programs[side].bodies) {
            size_t size = strlen(body->name),
                   old = (size_t)(body - finder->programs[side].bodies.items);
            uint64_t key = hash_bytes(HASH_START, body->name, size) +
                           (*map_slot(finder->arena, &copies[side], body->name, size, 0))++;
            if (side == CARRY_OLD)
                map_slot(finder->arena, &olds, &key, sizeof key, old);
            else if (map_find(&olds, &key, sizeof key, &old))
                align_in_order(&aligner, span_of(&finder->programs[0].bodies.items[old]),
                               span_of(body));
        }
    join_pairs(finder, &aligner.pairs);
}

/* ---- What has moved ---- */

static void index_seeds(KinFinder *finder, int side)
{
    finder->seed_places[side] =
        ARENA_NEW(finder->arena, CarryIndexes, finder->programs[side].words.count);
    EACH_OF(body, &finder->programs[side].bodies)
        for (uint32_t i = body->first_word; i + SEED <= body->end_word; i++) {
            uint64_t hash = align_hash(finder->items[side] + i, SEED);
            Map *seeds = &finder->seeds[side];
            size_t place = *map_slot(finder->arena, seeds, &hash, sizeof hash, seeds->count);
            LIST_PUSH(finder->arena, &finder->seed_places[side][place], i);
        }
}

/* Where a stretch may lie in the other version. */
typedef struct {
    uint32_t body;
    int64_t start;
    double votes;
} Sighting;

typedef LIST(Sighting) Sightings;

static Sightings find_sightings(Arena *scratch, const KinFinder *finder, int side, AlignSpan span)
{
    Sightings sightings = {0};
    Map known = {0};
    for (uint32_t i = span.first; i + SEED <= span.end; i++) {
        uint64_t hash = align_hash(finder->items[side] + i, SEED);
        size_t place;
        if (!map_find(&finder->seeds[!side], &hash, sizeof hash, &place) ||
            finder->seed_places[!side][place].count > MOST_SEED_PLACES)
            continue;
        const CarryIndexes *places = &finder->seed_places[!side][place];
        EACH_OF(at, places) {
            const CarryWord *word = &finder->programs[!side].words.items[*at];
            int64_t start = (int64_t)*at - (i - span.first), key[] = {word->body, start / BAND};
            size_t own = *map_slot(scratch, &known, key, sizeof key, sightings.count);
            double vote = (word->is_matched ? 1.0 : 2.0) / (double)places->count;
            if (own < sightings.count)
                sightings.items[own].votes += vote;
            else
                LIST_PUSH(scratch, &sightings, (Sighting){word->body, start, vote});
        }
    }
    return sightings;
}

static AlignSpan take_best_window(const CarryProgram *other, const Sightings *sightings,
                                  int64_t length)
{
    Sighting *best = sightings->items;
    EACH_OF(sighting, sightings)
        best = sighting->votes > best->votes ? sighting : best;
    const CarryBody *body = &other->bodies.items[best->body];
    int64_t first = best->start - length / 2 - BAND, end = best->start + length * 3 / 2 + BAND;
    best->votes = 0;
    return (AlignSpan){first > body->first_word ? (uint32_t)first : body->first_word,
                       end < body->end_word ? (uint32_t)end : body->end_word};
}

static void look_for(KinFinder *finder, int side, AlignSpan span)
{
    if (span.end - span.first < LEAST_STRETCH)
        return;
    Arena scratch = {0};
    Sightings sightings = find_sightings(&scratch, finder, side, span);
    AlignPairs best = {0};
    AlignSpan found = {0};
    int least = LEAST_MOVED_SCORE;
    for (size_t i = 0; i < CANDIDATES && i < sightings.count; i++) {
        Aligner aligner = {&scratch, {finder->items[0], finder->items[1]}};
        AlignSpan spans[2];
        spans[side] = span;
        spans[!side] =
            take_best_window(&finder->programs[!side], &sightings, span.end - span.first);
        int score = align_best(&aligner, spans, least);
        if (score < least)
            continue;
        least = score + 1;
        best = aligner.pairs;
        found = spans[side];
    }
    join_pairs(finder, &best);
    arena_free(&scratch);
    if (best.count > 0) {
        look_for(finder, side, (AlignSpan){span.first, found.first});
        look_for(finder, side, (AlignSpan){found.end, span.end});
    }
}

static void find_moves(KinFinder *finder, int side)
{
    const CarryProgram *program = &finder->programs[side];
    index_seeds(finder, !side);
    EACH_OF(body, &program->bodies)
        for (uint32_t first = body->first_word, end; first < body->end_word; first = end + 1) {
            end = first;
            while (end < body->end_word && end - first < LONGEST_STRETCH &&
                   !program->words.items[end].is_matched)
                end++;
            if (side == CARRY_NEW || body->has_run)
                look_for(finder, side, (AlignSpan){first, end});
        }
}

/* Kin share the phrase of their old word, which is numbered after all kin. */
static void find_phrases(KinFinder *finder, uint32_t kin_count)
{
    enum { REACH = 5 };
    Map phrases = {0};
    uint32_t *of_kin = ARENA_NEW(finder->arena, uint32_t, kin_count);
    EACH_OF(body, &finder->programs[CARRY_OLD].bodies)
        for (uint32_t i = body->first_word + REACH; i + REACH < body->end_word; i++) {
            uint64_t key[] = {body->first_word,
                              align_hash(finder->items[CARRY_OLD] + i - REACH, 2 * REACH + 1)};
            of_kin[finder->programs[CARRY_OLD].words.items[i].kin] = (uint32_t)*map_slot(
                finder->arena, &phrases, key, sizeof key, kin_count + phrases.count);
        }
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        EACH_OF(word, &finder->programs[side].words)
            word->phrase = of_kin[word->kin] ? of_kin[word->kin] : word->kin;
}

void kinship_find(Arena *arena, CarryProgram programs[2])
{
    size_t count = programs[CARRY_OLD].words.count + programs[CARRY_NEW].words.count;
    KinFinder finder = {arena, programs, .parents = ARENA_NEW(arena, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        finder.parents[i] = i;
    make_items(&finder);
    align_namesakes(&finder);
    find_moves(&finder, CARRY_NEW);
    find_moves(&finder, CARRY_OLD);
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        for (uint32_t i = 0; i < programs[side].words.count; i++)
            programs[side].words.items[i].kin = find_root(&finder, side, i);
    find_phrases(&finder, (uint32_t)count);
}
