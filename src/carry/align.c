/* The best stretch is found after Smith and Waterman, with Gotoh's gaps, and then what lies on
 * either side of it. Spans that are too long for that are first cut at runs that each has once. */
#include "carry/align.h"

#include "base/map.h"

#include <stdlib.h>

enum { GAP_START = 5, GAP_STEP = 1, MISMATCH = 4, REPLACEMENT = 1 };
enum { LEAST_SCORE = 14, LEAST_NEARBY_SCORE = 3, NEARBY = 16, ANCHOR = 12 };
/* How a cell was reached, and whether each kind of gap through it is older than it. */
enum { FROM_START, FROM_BOTH, FROM_FIRST, FROM_SECOND, FROM_MASK = 3 };
enum { FIRST_GOES_ON = 4, SECOND_GOES_ON = 8 };

static uint32_t length_of(AlignSpan span)
{
    return span.end - span.first;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int score_of(AlignItem a, AlignItem b)
{
    if (a.symbol == b.symbol)
        return a.worth < b.worth ? a.worth : b.worth;
    return a.sort && a.sort == b.sort ? -REPLACEMENT : -MISMATCH;
}

/* Fills `steps`, and returns the best score, with the cell after its last pair in `end`. */
static int fill_table(const Aligner *aligner, const AlignSpan spans[2], uint8_t *steps,
                      uint32_t end[2])
{
    const AlignItem *a = aligner->items[0] + spans[0].first,
                    *b = aligner->items[1] + spans[1].first;
    uint32_t rows = length_of(spans[0]), columns = length_of(spans[1]);
    int *above = heap_alloc(2 * (size_t)columns + 1, sizeof *above), *downs = above + columns;
    int best = 0;
    for (uint32_t i = 0; i < rows; i++)
        for (int j = 0, diagonal = 0, left = 0, across = 0; j < (int)columns; j++) {
            int flags = (downs[j] - GAP_STEP > above[j] - GAP_START ? FIRST_GOES_ON : 0) |
                        (across - GAP_STEP > left - GAP_START ? SECOND_GOES_ON : 0);
            downs[j] = larger(downs[j] - GAP_STEP, above[j] - GAP_START);
            across = larger(across - GAP_STEP, left - GAP_START);
            int both = diagonal + score_of(a[i], b[j]);
            diagonal = above[j];
            above[j] = left = larger(larger(both, 0), larger(downs[j], across));
            *steps++ = (uint8_t)(flags | (left == 0          ? FROM_START
                                          : left == both     ? FROM_BOTH
                                          : left == downs[j] ? FROM_FIRST
                                                             : FROM_SECOND));
            if (left > best) {
                best = left;
                end[0] = i + 1;
                end[1] = (uint32_t)j + 1;
            }
        }
    free(above);
    return best;
}

static void add_pair(Aligner *aligner, uint32_t first, uint32_t second)
{
    LIST_PUSH(aligner->arena, &aligner->pairs, (AlignPair){{first, second}});
}

static void trace_back(Aligner *aligner, AlignSpan spans[2], const uint8_t *steps,
                       const uint32_t end[2], bool keeps)
{
    uint32_t columns = length_of(spans[1]), i = end[0], j = end[1];
    for (int gap = FROM_START; i > 0 && j > 0;) {
        uint8_t step = steps[(size_t)(i - 1) * columns + j - 1];
        int move = gap != FROM_START ? gap : step & FROM_MASK;
        if (move == FROM_START)
            break;
        i -= move != FROM_SECOND;
        j -= move != FROM_FIRST;
        if (move == FROM_BOTH && keeps)
            add_pair(aligner, spans[0].first + i, spans[1].first + j);
        bool goes_on = step & (move == FROM_FIRST ? FIRST_GOES_ON : SECOND_GOES_ON);
        gap = move != FROM_BOTH && goes_on ? move : FROM_START;
    }
    spans[0] = (AlignSpan){spans[0].first + i, spans[0].first + end[0]};
    spans[1] = (AlignSpan){spans[1].first + j, spans[1].first + end[1]};
}

int align_best(Aligner *aligner, AlignSpan spans[2], int least)
{
    uint8_t *steps = heap_alloc((size_t)length_of(spans[0]) * length_of(spans[1]) + 1, 1);
    uint32_t end[2] = {0};
    int score = fill_table(aligner, spans, steps, end);
    trace_back(aligner, spans, steps, end, score >= least);
    free(steps);
    return score;
}

uint64_t align_hash(const AlignItem *items, uint32_t length)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < length; i++)
        hash = (hash + items[i].symbol + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

/* The pairs of runs that each span has once, in the order of the second. */
static AlignPairs find_anchors(Arena *scratch, const Aligner *aligner, const AlignSpan spans[2])
{
    const size_t repeated = SIZE_MAX;
    Map places[2] = {0};
    for (int side = 0; side < 2; side++)
        for (uint32_t i = spans[side].first; i + ANCHOR <= spans[side].end; i++) {
            uint64_t hash = align_hash(aligner->items[side] + i, ANCHOR);
            size_t *place = map_slot(scratch, &places[side], &hash, sizeof hash, i);
            *place = *place == i ? i : repeated;
        }
    AlignPairs anchors = {0};
    for (uint32_t i = spans[1].first; i + ANCHOR <= spans[1].end; i++) {
        uint64_t hash = align_hash(aligner->items[1] + i, ANCHOR);
        size_t own, other;
        if (map_find(&places[1], &hash, sizeof hash, &own) && own == i &&
            map_find(&places[0], &hash, sizeof hash, &other) && other != repeated)
            LIST_PUSH(scratch, &anchors, (AlignPair){{(uint32_t)other, i}});
    }
    return anchors;
}

/* The middle one of the longest chain of anchors that is in order in both spans. */
static AlignPair middle_of_chain(Arena *scratch, const AlignPairs *anchors)
{
    size_t *tails = ARENA_NEW(scratch, size_t, anchors->count);
    size_t *before = ARENA_NEW(scratch, size_t, anchors->count), longest = 0;
    for (size_t i = 0; i < anchors->count; i++) {
        size_t low = 0, high = longest;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (anchors->items[tails[middle]].at[0] < anchors->items[i].at[0])
                low = middle + 1;
            else
                high = middle;
        }
        before[i] = low > 0 ? tails[low - 1] : i;
        tails[low] = i;
        longest += low == longest;
    }
    size_t at = tails[longest - 1];
    for (size_t i = 0; i < longest / 2; i++)
        at = before[at];
    return anchors->items[at];
}

static void cut_in_two(Aligner *aligner, const AlignSpan spans[2])
{
    Arena scratch = {0};
    AlignPairs anchors = find_anchors(&scratch, aligner, spans);
    AlignPair cut = anchors.count > 0 ? middle_of_chain(&scratch, &anchors) : (AlignPair){0};
    arena_free(&scratch);
    if (anchors.count == 0)
        return;
    add_pair(aligner, cut.at[0], cut.at[1]);
    align_in_order(aligner, (AlignSpan){spans[0].first, cut.at[0]},
                   (AlignSpan){spans[1].first, cut.at[1]});
    align_in_order(aligner, (AlignSpan){cut.at[0] + 1, spans[0].end},
                   (AlignSpan){cut.at[1] + 1, spans[1].end});
}

static bool are_equal(const Aligner *aligner, uint32_t first, uint32_t second)
{
    return aligner->items[0][first].symbol == aligner->items[1][second].symbol;
}

/* It stops short of the first difference, where an insertion may start like what follows it. */
static void pair_equal_ends(Aligner *aligner, AlignSpan spans[2])
{
    enum { MARGIN = 24 };
    uint32_t most = length_of(spans[length_of(spans[1]) < length_of(spans[0])]), head = 0, tail = 0;
    while (head < most && are_equal(aligner, spans[0].first + head, spans[1].first + head))
        head++;
    while (head + tail < most &&
           are_equal(aligner, spans[0].end - 1 - tail, spans[1].end - 1 - tail))
        tail++;
    for (; head > MARGIN; head--)
        add_pair(aligner, spans[0].first++, spans[1].first++);
    for (; tail > MARGIN; tail--)
        add_pair(aligner, --spans[0].end, --spans[1].end);
}

/* What lies between two matched stretches needs little else to match. */
void align_in_order(Aligner *aligner, AlignSpan first, AlignSpan second)
{
    AlignSpan whole[] = {first, second};
    pair_equal_ends(aligner, whole);
    size_t cells = (size_t)length_of(whole[0]) * length_of(whole[1]);
    if (cells == 0)
        return;
    if (cells > ALIGN_MOST_CELLS) {
        cut_in_two(aligner, whole);
        return;
    }
    AlignSpan found[] = {whole[0], whole[1]};
    int least = cells <= (size_t)NEARBY * NEARBY ? LEAST_NEARBY_SCORE : LEAST_SCORE;
    if (align_best(aligner, found, least) < least)
        return;
    align_in_order(aligner, (AlignSpan){whole[0].first, found[0].first},
                   (AlignSpan){whole[1].first, found[1].first});
    align_in_order(aligner, (AlignSpan){found[0].end, whole[0].end},
                   (AlignSpan){found[1].end, whole[1].end});
}
