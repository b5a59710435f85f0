/* Accesses that miss the caches. Those of one kind in a loop are eased together, as one fix would,
 * and the costliest gives the line. */
#include "explain/rule_context.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_STRIDE = 2 * LINE_SIZE,
    LEAST_STRUCT = 32,
    SPARSENESS = 4,
    LEAST_REUSE = 16,
    LARGEST_TILE = 64,
    LEAST_HASHES = 1 << 16,
    MOST_UNROLLED = 8
};

static const double sparse_share = 0.4;  /* of a struct */
static const double whole_job = 0.8;     /* of a call */
static const double least_misses = 1e-3; /* of an access that comes to a line only once */

typedef struct {
    RuleContext *inquiry;
    uint32_t nest;
    Rule rule;
} Suspicion;

#define EACH_STREAM(stream, trace)                                                                 \
    for (const Stream *(stream) = (trace)->streams.items;                                          \
         (stream) < (trace)->streams.items + (trace)->streams.count; (stream)++)

static const Type *element_of(const RuleContext *inquiry, const Stream *stream)
{
    return inquiry->synthetic->regions.items[stream->region].element;
}

/* The load in the same loop that gives `stream` its next address, or NULL. */
static const Stream *find_link(const RuleContext *inquiry, const Stream *stream)
{
    EACH_STREAM(other, inquiry->trace)
    if (other->nest == stream->nest && other->region == stream->region && other->op->loads &&
        other->input >= 0 &&
        synthetic_origin((size_t)other->input) & stream->origins & other->origins & ~ORIGIN_NOISE)
        return other;
    return NULL;
}

static double bytes_used(const RuleContext *inquiry, const Stream *stream)
{
    double used = 0;
    uint64_t counted = 0;
    EACH_STREAM(other, inquiry->trace)
    if (other->region == stream->region && other->input >= 0 &&
        trace_within(inquiry->trace, other->nest, stream->nest)) {
        uint64_t origin = synthetic_origin((size_t)other->input);
        bool is_array = strstr(inquiry->synthetic->inputs.items[other->input].name, "[]");
        used += is_array && other->nest != stream->nest ? INFINITY
                : origin & counted                      ? 0
                                                        : other->op->size;
        counted |= origin;
    }
    return used;
}

/* For a stream that goes down a column: the nearest loop in which it moves along a row. Or 0. */
static uint32_t row_depth(const WalkTrace *trace, const Stream *stream)
{
    if (stream->strides[stream_moving_depth(trace, stream)] < LINE_SIZE)
        return 0;
    for (uint32_t depth = stream_moving_depth(trace, stream); depth-- > 1;)
        if (stream->strides[depth] > 0 && stream->strides[depth] < LINE_SIZE)
            return depth;
    return 0;
}

static bool is_tiled(const WalkTrace *trace, const Stream *stream)
{
    uint32_t outer = trace_ancestor(trace, stream->nest, row_depth(trace, stream));
    return trace->nests.items[stream->nest].trips <= LARGEST_TILE &&
           trace->nests.items[outer].trips <= LARGEST_TILE;
}

/* Whether swapping two loops would only make another access go down the columns. */
static const Stream *find_opposite(const WalkTrace *trace, const Stream *stream)
{
    uint32_t inner = stream_moving_depth(trace, stream), outer = row_depth(trace, stream);
    EACH_STREAM(other, trace)
    if (other->nest == stream->nest && other->executions > 0 && other->strides[inner] > 0 &&
        other->strides[inner] < LINE_SIZE && other->strides[outer] >= LEAST_STRIDE)
        return other;
    return NULL;
}

/* The nearest loop that goes over the stream again while it moves on through other data, or 0. */
static uint32_t reuse_depth(const WalkTrace *trace, const Stream *stream)
{
    for (uint32_t depth = stream_moving_depth(trace, stream); depth-- > 1;) {
        uint32_t nest = trace_ancestor(trace, stream->nest, depth);
        if (stream->strides[depth] > 0 || trace->nests.items[nest].trips < LEAST_REUSE)
            continue;
        EACH_STREAM(other, trace)
        if (trace_within(trace, other->nest, nest) && other->strides[depth] > 0)
            return depth;
    }
    return 0;
}

/* Where each element of one array meets each of another, both are often small. */
static bool is_surely_large(const RuleContext *inquiry, const Stream *stream)
{
    int dimensions = 0;
    for (uint32_t depth = 1; depth <= stream_depth(inquiry->trace, stream); depth++)
        dimensions += stream->strides[depth] > 0;
    return dimensions > 1 || inquiry->synthetic->regions.items[stream->region].size > 0 ||
           inquiry->synthetic->assumed->count > 0;
}

static bool only_follows_chains(const RuleContext *inquiry, uint32_t nest)
{
    const ReplayCost *cost = &inquiry->hostile->hostile;
    return inquiry_is_simple_inner(inquiry, nest) &&
           slots_total(cost->nests[nest]) > whole_job * slots_total(cost->slots);
}

/* Most hash tables fit a cache, unless a bare loop does many look-ups. So do most tables in which a
 * loop looks up what it branches on, and it then waits for that branch. Short chains, such as a
 * hash table's, are a fault only where a loop does little but follow them. */
static Rule classify_scatter(const RuleContext *inquiry, const Stream *stream)
{
    const WalkTrace *trace = inquiry->trace;
    const Nest *nest = &trace->nests.items[stream->nest];
    if (stream->executions < nest->iterations / 2)
        return RULE_COUNT;
    if (find_link(inquiry, stream))
        return nest->kind != TRIPS_SHORT || only_follows_chains(inquiry, stream->nest)
                   ? RULE_POINTER_CHASING
                   : RULE_COUNT;
    bool is_known_large = inquiry->synthetic->regions.items[stream->region].size > 0;
    for (const Branch *branch = trace->branches.items;
         branch < trace->branches.items + trace->branches.count && !is_known_large; branch++)
        if (branch->nest == stream->nest && branch->doubt > 0 && stream->input >= 0 &&
            branch->origins & synthetic_origin((size_t)stream->input))
            return RULE_COUNT;
    bool is_hashed = stream->origins & ORIGIN_NOISE && !is_known_large &&
                     (inquiry_instructions(inquiry, stream->nest) > BARE_BODY ||
                      nest->iterations < LEAST_HASHES);
    return stream->origins & inquiry->synthetic->arrays && !is_hashed &&
                   inquiry_instructions(inquiry, stream->nest) <= SIMPLE_BODY
               ? RULE_RANDOM_GATHER
               : RULE_COUNT;
}

/* The loop reads a row or a record, which the loop around it picks by an index from data. */
static bool is_picked_row(const RuleContext *inquiry, const Stream *stream)
{
    uint32_t depth = stream_depth(inquiry->trace, stream);
    return depth > 1 && stream->strides[depth] <= LINE_SIZE && isinf(stream->strides[depth - 1]) &&
           stream->flags & VALUE_IS_UNSURE && inquiry_is_simple_inner(inquiry, stream->nest);
}

static uint32_t scattering_nest(const RuleContext *inquiry, const Stream *stream)
{
    return is_picked_row(inquiry, stream) ? inquiry->trace->nests.items[stream->nest].parent
                                          : stream->nest;
}

/* RULE_COUNT if nothing is wrong with it. */
static Rule classify(const RuleContext *inquiry, const Stream *stream)
{
    const WalkTrace *trace = inquiry->trace;
    double stride = stream->strides[stream_moving_depth(trace, stream)];
    const Type *element = element_of(inquiry, stream);
    if (stream->executions == 0 || stream->misses[0] == 0 ||
        stream_moving_depth(trace, stream) < stream_depth(trace, stream))
        return RULE_COUNT;
    if (isinf(stride) || is_picked_row(inquiry, stream))
        return classify_scatter(inquiry, stream);
    if (element->kind == TYPE_STRUCT && element->size >= LEAST_STRUCT &&
        stride >= (double)element->size && stride <= MOST_UNROLLED * (double)element->size)
        return bytes_used(inquiry, stream) <= sparse_share * (double)element->size
                   ? RULE_SPARSE_FIELDS
                   : RULE_COUNT;
    if (row_depth(trace, stream) && is_tiled(trace, stream))
        return RULE_COUNT;
    if (row_depth(trace, stream))
        return find_opposite(trace, stream) ? RULE_MISSING_TILING : RULE_COLUMN_ORDER;
    if (stream->origins &
        inquiry->synthetic->arrays) /* the distance between rows is only assumed */
        return RULE_COUNT;
    if (stride >= LINE_SIZE && SPARSENESS * bytes_used(inquiry, stream) <= LINE_SIZE &&
        stream_share(trace, stream) < 0.25)
        return RULE_STRIDED_ACCESS;
    return stream->misses[1] > least_misses && reuse_depth(trace, stream) &&
                   is_surely_large(inquiry, stream)
               ? RULE_MISSING_TILING
               : RULE_COUNT;
}

/* After the fix it goes through its data in order, or finds it in the second cache. */
static void ease(const void *context, const Stream *stream, Stream *eased)
{
    const Suspicion *suspicion = context;
    const RuleContext *inquiry = suspicion->inquiry;
    if (stream->nest != suspicion->nest || classify(inquiry, stream) != suspicion->rule)
        return;
    double step = suspicion->rule == RULE_SPARSE_FIELDS ? bytes_used(inquiry, stream)
                  : suspicion->rule == RULE_POINTER_CHASING
                      ? (double)element_of(inquiry, stream)->size
                      : 0;
    for (size_t i = 0; i < CACHE_LEVELS; i++)
        eased->misses[i] = fmin(stream->misses[i], fmax(step, stream->op->size) / LINE_SIZE);
    if (suspicion->rule == RULE_MISSING_TILING && !row_depth(inquiry->trace, stream))
        eased->misses[1] = eased->misses[2] = 0;
    if (is_picked_row(inquiry, stream))
        eased->misses[1] = eased->misses[2] = 0;
    eased->is_prefetched = true;
}

/* ---- Words ---- */

static const char *loop_at(const RuleContext *inquiry, const Stream *stream, uint32_t depth)
{
    return inquiry_loop(inquiry, trace_ancestor(inquiry->trace, stream->nest, depth));
}

/* In the source's rounds, of which the compiler may have put several in one. */
static double source_stride(const WalkTrace *trace, const Stream *stream)
{
    double whole = stream->strides[stream_depth(trace, stream)], least = whole;
    EACH_STREAM(other, trace)
    {
        double gap = fabs((double)other->first - (double)stream->first);
        if (other->nest == stream->nest && other->region == stream->region && gap >= LINE_SIZE &&
            fmod(whole, gap) == 0)
            least = fmin(least, gap);
    }
    return least;
}

static void word_stride(const RuleContext *inquiry, const Stream *stream, Finding *finding)
{
    const WalkTrace *trace = inquiry->trace;
    uint32_t inner = stream_depth(trace, stream), outer = row_depth(trace, stream);
    finding->message = SAY(
        inquiry, "each round of %s steps %s bytes through %s, and uses %d of a cache line's %d",
        loop_at(inquiry, stream, inner), text_count(inquiry->arena, source_stride(trace, stream)),
        inquiry_region(inquiry, stream->region), stream->op->size, LINE_SIZE);
    if (finding->rule == RULE_COLUMN_ORDER) {
        const char *around = loop_at(inquiry, stream, outer),
                   *own = loop_at(inquiry, stream, inner);
        finding->fix = SAY(inquiry, "swap %s with %s, so that the inner one runs along a row",
                           around, strcmp(around, own) == 0 ? "the one inside it" : own);
    } else if (finding->rule == RULE_MISSING_TILING) {
        finding->message =
            SAY(inquiry, "%s; swapping the loops would do the same to %s", finding->message,
                inquiry_region(inquiry, find_opposite(trace, stream)->region));
        finding->fix = SAY(inquiry, "split %s and %s into tiles of 16 by 16 or so",
                           loop_at(inquiry, stream, outer), loop_at(inquiry, stream, inner));
    } else {
        finding->fix = "store the elements that the loop needs side by side, or use their "
                       "neighbours in the same pass";
    }
}

static void word_reuse(const RuleContext *inquiry, const Stream *stream, Finding *finding)
{
    uint32_t depth = reuse_depth(inquiry->trace, stream);
    finding->message =
        SAY(inquiry, "each round of %s reads the same %s of %s again, from beyond the second cache",
            loop_at(inquiry, stream, depth),
            text_bytes(inquiry->arena,
                       stream_bytes(inquiry->trace, inquiry->synthetic, stream, depth + 1)),
            inquiry_region(inquiry, stream->region));
    finding->fix = SAY(
        inquiry,
        "split the inner loops into tiles that fit the cache, and run %s for one tile at a time",
        loop_at(inquiry, stream, depth));
}

static void word(RuleContext *inquiry, const Stream *stream, Finding *finding)
{
    const char *name = inquiry_region(inquiry, stream->region);
    double stride = stream->strides[stream_depth(inquiry->trace, stream)];
    double copies =
        isinf(stride) || stride <= LINE_SIZE ? 1 : stride / source_stride(inquiry->trace, stream);
    const char *size = text_bytes(
        inquiry->arena, copies * stream_range(inquiry->trace, inquiry->synthetic, stream));
    double cycles = inquiry_round_cycles(inquiry, scattering_nest(inquiry, stream), false);
    finding->assumes = SAY(inquiry, "%s takes %s", name, size);
    if (finding->rule == RULE_POINTER_CHASING) {
        const Stream *link = find_link(inquiry, stream);
        finding->line = inquiry_line_in(inquiry, link->op, stream->nest);
        finding->message =
            SAY(inquiry,
                "each load of %s waits for the one before, so cache misses cannot "
                "overlap: %.0f cycles a step",
                inquiry_data(inquiry, synthetic_origin((size_t)link->input)), cycles);
        finding->fix = "keep the elements in an array, in the order in which they are visited; or "
                       "follow several chains at once";
        finding->assumes = SAY(inquiry, "the elements lie scattered over %s", size);
    } else if (finding->rule == RULE_RANDOM_GATHER) {
        finding->message =
            SAY(inquiry,
                "%s decides which part of %s is used, and %.0f%% of those accesses miss the second "
                "cache: %.0f cycles a round",
                inquiry_data(inquiry, stream->origins), name, 100 * stream->misses[1], cycles);
        finding->fix =
            "sort or group the work by address, keep the data in the order of use, make it "
            "smaller, or prefetch some rounds ahead";
        finding->assumes = SAY(inquiry, "the accesses scatter over %s", size);
    } else if (finding->rule == RULE_SPARSE_FIELDS) {
        finding->message = SAY(
            inquiry,
            "the loop uses %.0f of the %s bytes of each struct in %s, but memory comes in lines of "
            "%d",
            bytes_used(inquiry, stream),
            text_count(inquiry->arena, (double)element_of(inquiry, stream)->size), name, LINE_SIZE);
        finding->fix = "move the fields that it uses to an array of their own";
    } else if (finding->rule == RULE_MISSING_TILING && !row_depth(inquiry->trace, stream)) {
        word_reuse(inquiry, stream, finding);
    } else {
        word_stride(inquiry, stream, finding);
    }
}

static double burden(const Stream *stream)
{
    return stream->executions *
           (stream->misses[0] + 4 * stream->misses[1] + 16 * stream->misses[2]);
}

/* Of the fields of one struct, the source's first brings the cache line in, in whatever order the
 * compiler loads them. */
static int line_of(const RuleContext *inquiry, const Stream *stream)
{
    int first =
        inquiry_access_line(inquiry, stream, inquiry_line_in(inquiry, stream->op, stream->nest));
    EACH_STREAM(other, inquiry->trace)
    {
        if (other->nest != stream->nest || other->region != stream->region ||
            element_of(inquiry, stream)->kind != TYPE_STRUCT || !stream_follows(other) ||
            other->origins != stream->origins || other->executions < stream->executions)
            continue;
        int line =
            inquiry_access_line(inquiry, other, inquiry_line_in(inquiry, other->op, other->nest));
        first = line > 0 && line < first ? line : first;
    }
    return first;
}

void check_memory(RuleContext *inquiry, uint32_t nest)
{
    const Stream *worst[RULE_COUNT + 1] = {0};
    EACH_STREAM(stream, inquiry->trace)
    {
        Rule rule = stream->nest == nest ? classify(inquiry, stream) : RULE_COUNT;
        if (!worst[rule] || burden(stream) > 1.1 * burden(worst[rule]))
            worst[rule] = stream;
    }
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        if (!worst[rule])
            continue;
        Finding finding = {rule, line_of(inquiry, worst[rule])};
        uint32_t replayed = scattering_nest(inquiry, worst[rule]);
        word(inquiry, worst[rule], &finding);
        inquiry_report(
            inquiry, finding,
            inquiry_gain(inquiry, replayed,
                         (Idealization){ease, .context = &(Suspicion){inquiry, nest, rule}}));
    }
}
