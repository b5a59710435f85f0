/* A line is still there when a loop comes back to it, if all that one iteration of that loop
 * touches fits in the cache. So an access misses once for each line that it touches in a run of the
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
} AccessShape;

typedef struct {
    WalkTrace *trace;
    const SyntheticInputs *synthetic;
    uint32_t *joins; /* for each access: the depth of the loop by which it reuses another's lines */
    double (*footprints)[2]; /* for each loop: the lines and the pages that one iteration touches */
} MissModel;

/* An odd jump, as where a ring wraps around, is left out of steps that are otherwise even. */
static double stride_of(const AccessFacts *access, const StrideSample *sample,
                        const SyntheticInputs *synthetic)
{
    if (sample->steps == 0)
        return 0;
    double mean = sample->distance / sample->steps;
    bool is_even = sample->steps > 1 ? 2 * sample->repeats >= sample->steps - 1
                                     : !(access->address.fields & synthetic->arrays);
    bool wanders = !is_even && sample->distance > WANDERING * (double)access->span;
    if (wanders)
        return INFINITY;
    if (mean <= LINE_SIZE)
        return mean;
    if (is_even && sample->repeats > 0)
        return sample->repeated_distance / sample->repeats;
    return is_even || mean <= PREFETCH_REACH ? mean : INFINITY;
}

/* The iterations of the loop at `depth` in which it is made. */
static double visits(const WalkTrace *trace, const AccessFacts *access, uint32_t depth)
{
    const LoopFacts *loop =
        &trace->facts.loops.items[loop_ancestor(&trace->facts, access->loop, depth)];
    bool is_own = depth == access_depth(&trace->facts, access) && loop->iterations > 0;
    return fmax(loop->trips * (is_own ? fmin(access->executions / loop->iterations, 1) : 1), 1);
}

static void widen(AccessShape *shape, double stride, double count)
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
static AccessShape shape_of(const WalkTrace *trace, const AccessFacts *access, uint32_t depth)
{
    AccessShape shape = {access->op->size, 1};
    uint32_t own = access_depth(&trace->facts, access), done = 0;
    while (depth <= own) {
        uint32_t least = MAX_LOOP_DEPTH;
        for (uint32_t i = depth ? depth : 1; i <= own; i++)
            if (!(done >> i & 1) && access->strides[i] > 0 &&
                (least == MAX_LOOP_DEPTH || access->strides[i] < access->strides[least]))
                least = i;
        if (least == MAX_LOOP_DEPTH)
            break;
        done |= 1U << least;
        widen(&shape, access->strides[least], visits(trace, access, least));
    }
    return shape;
}

static double range_of(const WalkTrace *trace, const SyntheticInputs *synthetic,
                       const AccessFacts *access)
{
    double size = (double)synthetic->regions.items[access->object].size;
    double seen = (double)access->span + access->op->size;
    if (size > 0)
        return size;
    return synthetic->keeps_bounds ? fmin(seen, bounds_of_scatter(trace, synthetic, access)) : seen;
}

static double units_of(const WalkTrace *trace, const SyntheticInputs *synthetic,
                       const AccessFacts *access, AccessShape shape, double unit)
{
    double each =
        shape.extent <= unit && shape.pieces > 1 && shape.spacing < unit && !shape.scatters
            ? shape.spacing / unit
            : ceil(shape.extent / unit);
    bool is_bounded = shape.scatters || synthetic->regions.items[access->object].size > 0;
    double most = is_bounded ? ceil(range_of(trace, synthetic, access) / unit) : INFINITY;
    return fmax(fmin(shape.pieces * each, most), 1);
}

static double footprint(const WalkTrace *trace, const SyntheticInputs *synthetic,
                        const AccessFacts *access, uint32_t depth)
{
    return LINE_SIZE *
           units_of(trace, synthetic, access, shape_of(trace, access, depth), LINE_SIZE);
}

/* ---- Accesses that share lines ---- */

static uint32_t common_depth(const WalkTrace *trace, const AccessFacts *a, const AccessFacts *b)
{
    uint32_t depth = access_depth(&trace->facts, a);
    while (!loop_is_within(&trace->facts, b->loop, loop_ancestor(&trace->facts, a->loop, depth)))
        depth--;
    return depth;
}

static bool is_alike(double a, double b)
{
    return a == b || fabs(a - b) < 0.4 * fmin(a, b);
}

/* The depth of the loop in which it reuses the lines of `leader`, as a stencil's rows do, or a
 * second loop over the same row. FACTS_NONE if it does not. */
static uint32_t joining_depth(const MissModel *model, const AccessFacts *access,
                              const AccessFacts *leader)
{
    const WalkTrace *trace = model->trace;
    uint32_t depth = common_depth(trace, access, leader);
    double gap = fabs((double)access->first_address - (double)leader->first_address);
    for (uint32_t i = 1; i <= depth; i++)
        if (!is_alike(access->strides[i], leader->strides[i]) || isinf(access->strides[i]))
            return FACTS_NONE;
    if (access->loop != leader->loop)
        return gap <= PAGE_SIZE && footprint(trace, model->synthetic, access, depth + 1) <=
                                       2 * footprint(trace, model->synthetic, leader, depth + 1)
                   ? depth
                   : FACTS_NONE;
    for (; depth > 0; depth--) {
        double stride = access->strides[depth], steps = stride > 0 ? round(gap / stride) : 0;
        bool is_unrolled =
            steps == 0 || (stride > LINE_SIZE && fabs(gap - steps * stride) >= LINE_SIZE);
        if (steps <= NEIGHBOURS && !is_unrolled)
            return depth;
    }
    return FACTS_NONE;
}

/* Whether it comes to each line in an earlier iteration of the loop at `depth` than `other` does.
 */
static bool is_ahead(const WalkTrace *trace, const AccessFacts *access, const AccessFacts *other,
                     uint32_t depth)
{
    int64_t gap = (int64_t)(access->first_address - other->first_address),
            step = trace_access_notes(trace, access)->strides[depth].step;
    return access->loop == other->loop && llabs(gap) >= LINE_SIZE && step != 0 &&
           (gap > 0) == (step > 0) && access->executions >= other->executions;
}

static void find_leader(MissModel *model, size_t index)
{
    const AccessFacts *accesses = model->trace->facts.accesses.items, *access = &accesses[index];
    for (size_t j = index; j-- > 0;) {
        if (accesses[j].object != access->object || accesses[j].executions == 0 ||
            accesses[j].shares_line)
            continue;
        uint32_t depth = joining_depth(model, access, &accesses[j]);
        if (depth == FACTS_NONE)
            continue;
        bool leads =
            model->joins[j] == FACTS_NONE && is_ahead(model->trace, access, &accesses[j], depth);
        model->joins[leads ? j : index] = depth;
        return;
    }
}

static void find_joins(MissModel *model)
{
    const AccessFacts *accesses = model->trace->facts.accesses.items;
    for (size_t i = 0; i < model->trace->facts.accesses.count; i++) {
        model->joins[i] = accesses[i].shares_line
                              ? access_depth(&model->trace->facts, &accesses[i]) + 1
                              : FACTS_NONE;
        if (model->joins[i] == FACTS_NONE)
            find_leader(model, i);
    }
}

static void sum_footprints(MissModel *model)
{
    const WalkTrace *trace = model->trace;
    for (size_t i = 0; i < trace->facts.accesses.count; i++) {
        const AccessFacts *access = &trace->facts.accesses.items[i];
        for (uint32_t depth = 0;
             depth <= access_depth(&trace->facts, access) && access->executions > 0; depth++) {
            if (model->joins[i] != FACTS_NONE && model->joins[i] > depth)
                continue;
            AccessShape shape = shape_of(trace, access, depth + 1);
            double *sums = model->footprints[loop_ancestor(&trace->facts, access->loop, depth)];
            sums[0] += units_of(model->trace, model->synthetic, access, shape, LINE_SIZE);
            sums[1] += units_of(model->trace, model->synthetic, access, shape, PAGE_SIZE);
        }
    }
}

/* ---- Misses ---- */

/* Pieces at the same place in their pages compete for a few sets. */
static double crowded_lines(AccessShape shape)
{
    uint64_t spacing = (uint64_t)shape.spacing | PAGE_SIZE;
    return shape.scatters ? 0 : shape.pieces * (double)(spacing & -spacing) / LINE_SIZE;
}

/* A search keeps its first steps in cache. */
static double scattered_misses(const MissModel *model, const AccessFacts *access, double bytes)
{
    double range = range_of(model->trace, model->synthetic, access);
    const LoopFacts *loop = &model->trace->facts.loops.items[access->loop];
    bool searches =
        loop->kind == TRIPS_TREE ||
        (loop->trips <= LONGEST_SEARCH && !(access->address.fields & model->synthetic->arrays));
    return range <= bytes ? 0
           : searches     ? log2(range / bytes) / log2(range / access->op->size)
                          : 1 - bytes / range;
}

static double misses_of(const MissModel *model, size_t index, CacheGeometry geometry, bool by_page)
{
    const WalkTrace *trace = model->trace;
    const AccessFacts *access = &trace->facts.accesses.items[index];
    double unit = by_page ? PAGE_SIZE : LINE_SIZE, room = usable * geometry.sets * geometry.ways;
    uint32_t own = access_depth(&trace->facts, access), depth = 0, scattering = own + 1;
    while (depth < own &&
           (model->footprints[loop_ancestor(&trace->facts, access->loop, depth)][by_page] > room ||
            (!by_page && crowded_lines(shape_of(trace, access, depth + 1)) > room)))
        depth++;
    if (model->joins[index] != FACTS_NONE && model->joins[index] >= depth)
        return 0;
    for (uint32_t i = 0; i <= own; i++)
        scattering = isinf(access->strides[i]) ? i : scattering;
    uint32_t from = scattering <= own && scattering >= depth ? scattering + 1 : depth;
    double executions = 1;
    for (uint32_t i = from ? from : 1; i <= own; i++)
        executions *= visits(trace, access, i);
    double misses =
        fmin(units_of(model->trace, model->synthetic, access, shape_of(trace, access, from), unit) /
                 executions,
             1);
    if (scattering <= own)
        return misses * scattered_misses(model, access, room * unit);
    return depth == 0 ? 0 : misses;
}

/* Of the same region, in the access's loop or in one around it. */
static bool has_prefetch(const WalkTrace *trace, const AccessFacts *access)
{
    EACH_ACCESS(other, &trace->facts)
        if (other->op->operation == OPERATION_PREFETCH && other->object == access->object &&
            other->loop > 0 && loop_is_within(&trace->facts, access->loop, other->loop))
            return true;
    return false;
}

static bool is_prefetched(const MissModel *model, const AccessFacts *access)
{
    const WalkTrace *trace = model->trace;
    double run = 0;
    for (uint32_t depth = access_moving_depth(&trace->facts, access); depth > 0; depth--) {
        double stride = access->strides[depth];
        if (stride > run + PREFETCH_REACH)
            break;
        run += stride * (visits(trace, access, depth) - 1);
    }
    return run >= LEAST_PREFETCHED_RUN ||
           (access->misses[1] > 0 && !(access->address.fields & model->synthetic->links) &&
            has_prefetch(trace, access));
}

static void estimate_misses(const MissModel *model, size_t index, const MemoryTable *table)
{
    const CacheGeometry caches[CACHE_LEVELS] = {table->l1.geometry, table->l2.geometry,
                                                table->l3.geometry};
    AccessFacts *access = &model->trace->facts.accesses.items[index];
    for (size_t i = 0; i < CACHE_LEVELS; i++)
        access->misses[i] =
            fmin(misses_of(model, index, caches[i], false), i ? access->misses[i - 1] : 1);
    access->page_misses[0] = misses_of(model, index, table->tlb, true);
    access->page_misses[1] =
        fmin(misses_of(model, index, table->second_tlb, true), access->page_misses[0]);
    access->is_prefetched = is_prefetched(model, access);
    access->footprints[0] = footprint(model->trace, model->synthetic, access, 0);
}

void miss_model_apply(WalkTrace *trace, const SyntheticInputs *synthetic, const Cpu *cpu)
{
    Arena scratch = {0};
    MissModel model = {trace, synthetic, ARENA_NEW(&scratch, uint32_t, trace->facts.accesses.count),
                       arena_alloc(&scratch, trace->facts.loops.count, sizeof *model.footprints)};
    for (AccessFacts *access = trace->facts.accesses.items;
         access < trace->facts.accesses.items + trace->facts.accesses.count; access++)
        for (uint32_t depth = 0; depth <= access_depth(&trace->facts, access); depth++)
            access->strides[depth] =
                stride_of(access, &trace_access_notes(trace, access)->strides[depth], synthetic);
    find_joins(&model);
    sum_footprints(&model);
    for (size_t i = 0; i < trace->facts.accesses.count; i++)
        if (trace->facts.accesses.items[i].executions > 0)
            estimate_misses(&model, i, &cpu->memory);
    arena_free(&scratch);
}

void miss_model_add_footprints(WalkTrace *trace, const SyntheticInputs *synthetic)
{
    for (size_t i = 0; i < trace->facts.accesses.count; i++) {
        AccessFacts *access = &trace->facts.accesses.items[i];
        for (uint32_t depth = 0; depth <= access_depth(&trace->facts, access) + 1; depth++)
            access->footprints[depth] = footprint(trace, synthetic, access, depth);
        access->range = shape_of(trace, access, 0).scatters ? range_of(trace, synthetic, access)
                                                            : access->footprints[0];
    }
}
