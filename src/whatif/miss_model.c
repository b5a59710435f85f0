/* A line is still there when a loop comes back to it, if all that one round of that loop touches
 * fits in the cache. So an access misses once for each line that it touches in a run of the
 * outermost such loop. */
#include "whatif/miss_model.h"

#include "whatif/bounds.h"

#include <math.h>
#include <stdlib.h>

enum {
    PAGE_SIZE = 1 << PAGE_BITS,
    PREFETCH_REACH = 256,
    LEAST_PREFETCHED_RUN = 1024,
    NEIGHBOURS = 8,
    WANDERING = 4 /* times its range, that an access goes to and fro */
};
static const double usable = 0.8; /* of a cache */

/* Runs of bytes, at even distances. */
typedef struct {
    double extent, pieces, spacing;
    bool scatters;
} Shape;

typedef struct {
    WalkTrace *trace;
    const SyntheticInputs *synthetic;
    uint32_t *joins; /* for each stream: the depth of the loop by which it reuses another's lines */
    double (*rounds)[2]; /* for each nest: the lines and the pages that one round touches */
} Judge;

uint32_t stream_depth(const WalkTrace *trace, const Stream *stream)
{
    return trace->nests.items[stream->nest].depth;
}

uint32_t stream_moving_depth(const WalkTrace *trace, const Stream *stream)
{
    uint32_t depth = stream_depth(trace, stream);
    while (depth > 0 && stream->strides[depth] == 0)
        depth--;
    return depth;
}

bool stream_follows(const Stream *stream)
{
    return 2 * stream->shared > stream->seen;
}

/* An odd jump, as where a ring wraps around, is left out of steps that are otherwise even. */
static double stride_of(const Stream *stream, const Motion *motion,
                        const SyntheticInputs *synthetic)
{
    if (motion->steps == 0)
        return 0;
    double mean = motion->distance / motion->steps;
    bool is_even = motion->steps > 1 ? 2 * motion->repeats >= motion->steps - 1
                                     : !(stream->origins & synthetic->arrays);
    bool wanders =
        !is_even && motion->distance > WANDERING * (double)(stream->highest - stream->lowest);
    if (wanders)
        return INFINITY;
    if (mean <= LINE_SIZE)
        return mean;
    if (is_even && motion->repeats > 0)
        return motion->repeated_distance / motion->repeats;
    return is_even || mean <= PREFETCH_REACH ? mean : INFINITY;
}

/* The rounds of the loop at `depth` in which it is made. */
static double visits(const WalkTrace *trace, const Stream *stream, uint32_t depth)
{
    const Nest *nest = &trace->nests.items[trace_ancestor(trace, stream->nest, depth)];
    bool is_own = depth == stream_depth(trace, stream) && nest->iterations > 0;
    return fmax(nest->trips * (is_own ? fmin(stream->executions / nest->iterations, 1) : 1), 1);
}

static void widen(Shape *shape, double stride, double count)
{
    if (isinf(stride)) {
        shape->pieces *= count;
        shape->scatters = true;
    } else if (shape->pieces == 1 && stride <= fmax(shape->extent, LINE_SIZE)) {
        shape->extent += stride * (count - 1);
    } else if (shape->pieces > 1 && stride <= shape->spacing * shape->pieces) {
        shape->pieces += (count - 1) * stride / shape->spacing;
    } else {
        shape->spacing = shape->pieces == 1 ? stride : shape->spacing;
        shape->pieces *= count;
    }
}

/* Over the loops from `depth` inwards, the smallest step first. */
static Shape shape_of(const WalkTrace *trace, const Stream *stream, uint32_t depth)
{
    Shape shape = {stream->op->size, 1};
    uint32_t own = stream_depth(trace, stream), done = 0;
    while (depth <= own) {
        uint32_t least = DEEPEST_NEST;
        for (uint32_t i = depth ? depth : 1; i <= own; i++)
            if (!(done >> i & 1) && stream->strides[i] > 0 &&
                (least == DEEPEST_NEST || stream->strides[i] < stream->strides[least]))
                least = i;
        if (least == DEEPEST_NEST)
            break;
        done |= 1U << least;
        widen(&shape, stream->strides[least], visits(trace, stream, least));
    }
    return shape;
}

static double range_of(const SyntheticInputs *synthetic, const Stream *stream)
{
    double size = (double)synthetic->regions.items[stream->region].size;
    double seen = (double)(stream->highest - stream->lowest) + stream->op->size;
    if (size > 0)
        return size;
    return synthetic->keeps_bounds ? fmin(seen, bounds_of_scatter(synthetic, stream)) : seen;
}

static double units_of(const SyntheticInputs *synthetic, const Stream *stream, Shape shape,
                       double unit)
{
    double each =
        shape.extent <= unit && shape.pieces > 1 && shape.spacing < unit && !shape.scatters
            ? shape.spacing / unit
            : ceil(shape.extent / unit);
    bool is_bounded = shape.scatters || synthetic->regions.items[stream->region].size > 0;
    double most = is_bounded ? ceil(range_of(synthetic, stream) / unit) : INFINITY;
    return fmax(fmin(shape.pieces * each, most), 1);
}

double stream_bytes(const WalkTrace *trace, const SyntheticInputs *synthetic, const Stream *stream,
                    uint32_t depth)
{
    return LINE_SIZE * units_of(synthetic, stream, shape_of(trace, stream, depth), LINE_SIZE);
}

double stream_range(const WalkTrace *trace, const SyntheticInputs *synthetic, const Stream *stream)
{
    return shape_of(trace, stream, 0).scatters ? range_of(synthetic, stream)
                                               : stream_bytes(trace, synthetic, stream, 0);
}

double stream_share(const WalkTrace *trace, const Stream *stream)
{
    double used = 0;
    for (const Stream *other = trace->streams.items;
         other < trace->streams.items + trace->streams.count; other++)
        if (other->region == stream->region && trace_within(trace, other->nest, stream->nest))
            used += other->op->size * other->executions / stream->executions;
    return used / stream->strides[stream_depth(trace, stream)];
}

/* ---- Streams that share lines ---- */

static uint32_t common_depth(const WalkTrace *trace, const Stream *a, const Stream *b)
{
    uint32_t depth = stream_depth(trace, a);
    while (!trace_within(trace, b->nest, trace_ancestor(trace, a->nest, depth)))
        depth--;
    return depth;
}

static bool is_alike(double a, double b)
{
    return a == b || fabs(a - b) < 0.4 * fmin(a, b);
}

/* As a stencil's rows do, or a second loop over the same row. Returns TRACE_NONE if it does not. */
static uint32_t joining_depth(const Judge *judge, const Stream *stream, const Stream *leader)
{
    const WalkTrace *trace = judge->trace;
    uint32_t depth = common_depth(trace, stream, leader);
    double gap = fabs((double)stream->first - (double)leader->first);
    for (uint32_t i = 1; i <= depth; i++)
        if (!is_alike(stream->strides[i], leader->strides[i]) || isinf(stream->strides[i]))
            return TRACE_NONE;
    if (stream->nest != leader->nest)
        return gap <= PAGE_SIZE && stream_bytes(trace, judge->synthetic, stream, depth + 1) <=
                                       2 * stream_bytes(trace, judge->synthetic, leader, depth + 1)
                   ? depth
                   : TRACE_NONE;
    for (; depth > 0; depth--) {
        double stride = stream->strides[depth], steps = stride > 0 ? round(gap / stride) : 0;
        bool is_unrolled =
            steps == 0 || (stride > LINE_SIZE && fabs(gap - steps * stride) >= LINE_SIZE);
        if (steps <= NEIGHBOURS && !is_unrolled)
            return depth;
    }
    return TRACE_NONE;
}

/* Whether it comes to each line in an earlier round of the loop at `depth` than `other` does. */
static bool is_ahead(const Stream *stream, const Stream *other, uint32_t depth)
{
    int64_t gap = (int64_t)(stream->first - other->first), step = stream->motions[depth].step;
    return stream->nest == other->nest && llabs(gap) >= LINE_SIZE && step != 0 &&
           (gap > 0) == (step > 0) && stream->executions >= other->executions;
}

static void find_leader(Judge *judge, size_t index)
{
    const Stream *streams = judge->trace->streams.items, *stream = &streams[index];
    for (size_t j = index; j-- > 0;) {
        if (streams[j].region != stream->region || streams[j].executions == 0 ||
            stream_follows(&streams[j]))
            continue;
        uint32_t depth = joining_depth(judge, stream, &streams[j]);
        if (depth == TRACE_NONE)
            continue;
        bool leads = judge->joins[j] == TRACE_NONE && is_ahead(stream, &streams[j], depth);
        judge->joins[leads ? j : index] = depth;
        return;
    }
}

static void find_joins(Judge *judge)
{
    const Stream *streams = judge->trace->streams.items;
    for (size_t i = 0; i < judge->trace->streams.count; i++) {
        judge->joins[i] =
            stream_follows(&streams[i]) ? stream_depth(judge->trace, &streams[i]) + 1 : TRACE_NONE;
        if (judge->joins[i] == TRACE_NONE)
            find_leader(judge, i);
    }
}

static void sum_rounds(Judge *judge)
{
    const WalkTrace *trace = judge->trace;
    for (size_t i = 0; i < trace->streams.count; i++) {
        const Stream *stream = &trace->streams.items[i];
        for (uint32_t depth = 0; depth <= stream_depth(trace, stream) && stream->executions > 0;
             depth++) {
            if (judge->joins[i] != TRACE_NONE && judge->joins[i] > depth)
                continue;
            Shape shape = shape_of(trace, stream, depth + 1);
            double *round = judge->rounds[trace_ancestor(trace, stream->nest, depth)];
            round[0] += units_of(judge->synthetic, stream, shape, LINE_SIZE);
            round[1] += units_of(judge->synthetic, stream, shape, PAGE_SIZE);
        }
    }
}

/* ---- Misses ---- */

/* Pieces at the same place in their pages compete for a few sets. */
static double crowded_lines(Shape shape)
{
    uint64_t spacing = (uint64_t)shape.spacing | PAGE_SIZE;
    return shape.scatters ? 0 : shape.pieces * (double)(spacing & -spacing) / LINE_SIZE;
}

/* A search keeps its first steps in cache. */
static double scattered_misses(const Judge *judge, const Stream *stream, double bytes)
{
    double range = range_of(judge->synthetic, stream);
    const Nest *nest = &judge->trace->nests.items[stream->nest];
    bool searches = nest->kind == TRIPS_TREE || (nest->trips <= LONGEST_SEARCH &&
                                                 !(stream->origins & judge->synthetic->arrays));
    return range <= bytes ? 0
           : searches     ? log2(range / bytes) / log2(range / stream->op->size)
                          : 1 - bytes / range;
}

static double misses_of(const Judge *judge, size_t index, CacheGeometry geometry, bool by_page)
{
    const WalkTrace *trace = judge->trace;
    const Stream *stream = &trace->streams.items[index];
    double unit = by_page ? PAGE_SIZE : LINE_SIZE, room = usable * geometry.sets * geometry.ways;
    uint32_t own = stream_depth(trace, stream), depth = 0, scattering = own + 1;
    while (depth < own &&
           (judge->rounds[trace_ancestor(trace, stream->nest, depth)][by_page] > room ||
            (!by_page && crowded_lines(shape_of(trace, stream, depth + 1)) > room)))
        depth++;
    if (judge->joins[index] != TRACE_NONE && judge->joins[index] >= depth)
        return 0;
    for (uint32_t i = 0; i <= own; i++)
        scattering = isinf(stream->strides[i]) ? i : scattering;
    uint32_t from = scattering <= own && scattering >= depth ? scattering + 1 : depth;
    double executions = 1;
    for (uint32_t i = from ? from : 1; i <= own; i++)
        executions *= visits(trace, stream, i);
    double misses = fmin(
        units_of(judge->synthetic, stream, shape_of(trace, stream, from), unit) / executions, 1);
    if (scattering <= own)
        return misses * scattered_misses(judge, stream, room * unit);
    return depth == 0 ? 0 : misses;
}

/* Of the same region, in the stream's loop or in one around it. */
static bool has_prefetch(const WalkTrace *trace, const Stream *stream)
{
    for (const Stream *other = trace->streams.items;
         other < trace->streams.items + trace->streams.count; other++)
        if (other->op->operation == OPERATION_PREFETCH && other->region == stream->region &&
            other->nest > 0 && trace_within(trace, stream->nest, other->nest))
            return true;
    return false;
}

static bool is_prefetched(const Judge *judge, const Stream *stream)
{
    const WalkTrace *trace = judge->trace;
    double run = 0;
    for (uint32_t depth = stream_moving_depth(trace, stream); depth > 0; depth--) {
        double stride = stream->strides[depth];
        if (stride > run + PREFETCH_REACH)
            break;
        run += stride * (visits(trace, stream, depth) - 1);
    }
    return run >= LEAST_PREFETCHED_RUN ||
           (stream->misses[1] > 0 && !(stream->origins & judge->synthetic->links) &&
            has_prefetch(trace, stream));
}

static void judge_stream(const Judge *judge, size_t index, const MemoryTable *table)
{
    const CacheGeometry caches[CACHE_LEVELS] = {table->l1.geometry, table->l2.geometry,
                                                table->l3.geometry};
    Stream *stream = &judge->trace->streams.items[index];
    for (size_t i = 0; i < CACHE_LEVELS; i++)
        stream->misses[i] =
            fmin(misses_of(judge, index, caches[i], false), i ? stream->misses[i - 1] : 1);
    stream->page_misses[0] = misses_of(judge, index, table->tlb, true);
    stream->page_misses[1] =
        fmin(misses_of(judge, index, table->second_tlb, true), stream->page_misses[0]);
    stream->is_prefetched = is_prefetched(judge, stream);
    stream->bytes = stream_bytes(judge->trace, judge->synthetic, stream, 0);
}

void locality_judge(WalkTrace *trace, const SyntheticInputs *synthetic, const Cpu *cpu)
{
    Arena scratch = {0};
    Judge judge = {trace, synthetic, ARENA_NEW(&scratch, uint32_t, trace->streams.count),
                   arena_alloc(&scratch, trace->nests.count, sizeof *judge.rounds)};
    for (Stream *stream = trace->streams.items;
         stream < trace->streams.items + trace->streams.count; stream++)
        for (uint32_t depth = 0; depth <= stream_depth(trace, stream); depth++)
            stream->strides[depth] = stride_of(stream, &stream->motions[depth], synthetic);
    find_joins(&judge);
    sum_rounds(&judge);
    for (size_t i = 0; i < trace->streams.count; i++)
        if (trace->streams.items[i].executions > 0)
            judge_stream(&judge, i, &cpu->memory);
    arena_free(&scratch);
}
