/* Accesses that miss the caches. Those of one kind in a loop are idealized together, as one fix
 * would, and the costliest gives the line. */
#include "explain/gain.h"
#include "explain/priors.h"
#include "explain/rules/rules.h"
#include "explain/source_line.h"
#include "explain/wording.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_STRIDE = 2 * LINE_SIZE,
    LEAST_STRUCT = 32,
    SPARSENESS = 4,
    LEAST_REUSE = 16,
    LARGEST_TILE = 64,
    MOST_UNROLLED = 8
};

static const double sparse_share = 0.4;  /* of a struct */
static const double least_misses = 1e-3; /* of an access that comes to a line only once */

typedef struct {
    const RuleContext *context;
    uint32_t loop;
    Rule rule;
} RuleMatch;

static const Type *element_of(const RuleContext *context, const AccessFacts *access)
{
    return context->facts->objects.items[access->object].element;
}

/* The load in the same loop that gives `access` its next address, or NULL. */
static const AccessFacts *find_link(const RuleContext *context, const AccessFacts *access)
{
    EACH_ACCESS(other, context->facts)
        if (other->loop == access->loop && other->object == access->object && other->op->loads &&
            other->field >= 0 &&
            field_bit((size_t)other->field) & access->address.fields & other->address.fields &
                ~FIELD_UNNAMED)
            return other;
    return NULL;
}

static double bytes_used(const RuleContext *context, const AccessFacts *access)
{
    double used = 0;
    FieldSet counted = 0;
    EACH_ACCESS(other, context->facts)
        if (other->object == access->object && other->field >= 0 &&
            loop_is_within(context->facts, other->loop, access->loop)) {
            FieldSet origin = field_bit((size_t)other->field);
            bool is_array = strstr(context->facts->fields.items[other->field].name, "[]");
            used += is_array && other->loop != access->loop ? INFINITY
                    : origin & counted                      ? 0
                                                            : other->op->size;
            counted |= origin;
        }
    return used;
}

/* For an access that goes down a column: the nearest loop in which it moves along a row. Or 0. */
static uint32_t row_depth(const Facts *facts, const AccessFacts *access)
{
    if (access->strides[access_moving_depth(facts, access)] < LINE_SIZE)
        return 0;
    for (uint32_t depth = access_moving_depth(facts, access); depth-- > 1;)
        if (access->strides[depth] > 0 && access->strides[depth] < LINE_SIZE)
            return depth;
    return 0;
}

static bool is_tiled(const Facts *facts, const AccessFacts *access)
{
    uint32_t outer = loop_ancestor(facts, access->loop, row_depth(facts, access));
    return facts->loops.items[access->loop].trips <= LARGEST_TILE &&
           facts->loops.items[outer].trips <= LARGEST_TILE;
}

/* Whether swapping two loops would only make another access go down the columns. */
static const AccessFacts *find_opposite(const Facts *facts, const AccessFacts *access)
{
    uint32_t inner = access_moving_depth(facts, access), outer = row_depth(facts, access);
    EACH_ACCESS(other, facts)
        if (other->loop == access->loop && other->executions > 0 && other->strides[inner] > 0 &&
            other->strides[inner] < LINE_SIZE && other->strides[outer] >= LEAST_STRIDE)
            return other;
    return NULL;
}

/* The nearest loop that goes over the access again while it moves on through other data, or 0. */
static uint32_t reuse_depth(const Facts *facts, const AccessFacts *access)
{
    for (uint32_t depth = access_moving_depth(facts, access); depth-- > 1;) {
        uint32_t loop = loop_ancestor(facts, access->loop, depth);
        if (access->strides[depth] > 0 || facts->loops.items[loop].trips < LEAST_REUSE)
            continue;
        EACH_ACCESS(other, facts)
            if (loop_is_within(facts, other->loop, loop) && other->strides[depth] > 0)
                return depth;
    }
    return 0;
}

static Rule classify_scatter(const RuleContext *context, const AccessFacts *access)
{
    if (access->executions < rule_loop(context, access->loop)->iterations / 2)
        return RULE_COUNT;
    if (find_link(context, access))
        return prior_chases_pointers(context, access) ? RULE_POINTER_CHASING : RULE_COUNT;
    return access->address.on_data && prior_gathers(context, access) ? RULE_RANDOM_GATHER
                                                                     : RULE_COUNT;
}

/* The loop reads a row or a record, which the loop around it picks by an index from data. */
static bool is_picked_row(const RuleContext *context, const AccessFacts *access)
{
    uint32_t depth = access_depth(context->facts, access);
    return depth > 1 && access->strides[depth] <= LINE_SIZE && isinf(access->strides[depth - 1]) &&
           access->address.is_unknown && prior_picks_rows(context, access);
}

static uint32_t scattering_loop(const RuleContext *context, const AccessFacts *access)
{
    return is_picked_row(context, access) ? rule_loop(context, access->loop)->parent : access->loop;
}

/* RULE_COUNT if nothing is wrong with it. */
static Rule classify(const RuleContext *context, const AccessFacts *access)
{
    const Facts *facts = context->facts;
    double stride = access->strides[access_moving_depth(facts, access)];
    const Type *element = element_of(context, access);
    if (access->executions == 0 || access->misses[0] == 0 ||
        access_moving_depth(facts, access) < access_depth(facts, access))
        return RULE_COUNT;
    if (isinf(stride) || is_picked_row(context, access))
        return classify_scatter(context, access);
    if (element->kind == TYPE_STRUCT && element->size >= LEAST_STRUCT &&
        stride >= (double)element->size && stride <= MOST_UNROLLED * (double)element->size)
        return bytes_used(context, access) <= sparse_share * (double)element->size
                   ? RULE_SPARSE_FIELDS
                   : RULE_COUNT;
    if (row_depth(facts, access) && is_tiled(facts, access))
        return RULE_COUNT;
    if (row_depth(facts, access))
        return find_opposite(facts, access) ? RULE_MISSING_TILING : RULE_COLUMN_ORDER;
    if (!prior_trusts_stride(access))
        return RULE_COUNT;
    if (stride >= LINE_SIZE && SPARSENESS * bytes_used(context, access) <= LINE_SIZE &&
        access_density(facts, access) < 0.25)
        return RULE_STRIDED_ACCESS;
    return access->misses[1] > least_misses && reuse_depth(facts, access) &&
                   prior_outgrows_cache(context, access)
               ? RULE_MISSING_TILING
               : RULE_COUNT;
}

/* After the fix it goes through its data in order, or finds it in L2. */
static void fix_access(const void *data, const AccessFacts *access, AccessFacts *fixed)
{
    const RuleMatch *match = data;
    const RuleContext *context = match->context;
    if (access->loop != match->loop || classify(context, access) != match->rule)
        return;
    double step = match->rule == RULE_SPARSE_FIELDS     ? bytes_used(context, access)
                  : match->rule == RULE_POINTER_CHASING ? (double)element_of(context, access)->size
                                                        : 0;
    for (size_t i = 0; i < CACHE_LEVELS; i++)
        fixed->misses[i] = fmin(access->misses[i], fmax(step, access->op->size) / LINE_SIZE);
    if (match->rule == RULE_MISSING_TILING && !row_depth(context->facts, access))
        fixed->misses[1] = fixed->misses[2] = 0;
    if (is_picked_row(context, access))
        fixed->misses[1] = fixed->misses[2] = 0;
    fixed->is_prefetched = true;
}

/* ---- Words ---- */

static const char *loop_at(const RuleContext *context, const AccessFacts *access, uint32_t depth)
{
    return wording_of_loop(context, loop_ancestor(context->facts, access->loop, depth));
}

/* In the source's iterations, of which the compiler may have put several in one. */
static double source_stride(const Facts *facts, const AccessFacts *access)
{
    double whole = access_stride(facts, access), least = whole;
    EACH_ACCESS(other, facts) {
        double gap = fabs((double)other->first_address - (double)access->first_address);
        if (other->loop == access->loop && other->object == access->object && gap >= LINE_SIZE &&
            fmod(whole, gap) == 0)
            least = fmin(least, gap);
    }
    return least;
}

static void word_stride(const RuleContext *context, const AccessFacts *access, Finding *finding)
{
    const Facts *facts = context->facts;
    uint32_t inner = access_depth(facts, access), outer = row_depth(facts, access);
    finding->message = SAY(
        context, "each iteration of %s steps %s bytes through %s, and uses %d of a cache line's %d",
        loop_at(context, access, inner), text_count(context->arena, source_stride(facts, access)),
        wording_of_object(context, access->object), access->op->size, LINE_SIZE);
    if (finding->rule == RULE_COLUMN_ORDER) {
        const char *around = loop_at(context, access, outer),
                   *own = loop_at(context, access, inner);
        finding->fix = SAY(context, "swap %s with %s, so that the inner one runs along a row",
                           around, strcmp(around, own) == 0 ? "the one inside it" : own);
    } else if (finding->rule == RULE_MISSING_TILING) {
        finding->message =
            SAY(context, "%s; swapping the loops would do the same to %s", finding->message,
                wording_of_object(context, find_opposite(facts, access)->object));
        finding->fix = SAY(context, "split %s and %s into tiles of 16 by 16 or so",
                           loop_at(context, access, outer), loop_at(context, access, inner));
    } else {
        finding->fix = "store the elements that the loop needs side by side, or use their "
                       "neighbours in the same pass";
    }
}

static void word_reuse(const RuleContext *context, const AccessFacts *access, Finding *finding)
{
    uint32_t depth = reuse_depth(context->facts, access);
    finding->message = SAY(
        context, "each iteration of %s reads the same %s of %s again, and misses L2 for it",
        loop_at(context, access, depth), text_bytes(context->arena, access->footprints[depth + 1]),
        wording_of_object(context, access->object));
    finding->fix = SAY(
        context,
        "split the inner loops into tiles that fit the cache, and run %s for one tile at a time",
        loop_at(context, access, depth));
}

static void word(const RuleContext *context, const AccessFacts *access, Finding *finding)
{
    const char *name = wording_of_object(context, access->object);
    double stride = access_stride(context->facts, access);
    double copies =
        isinf(stride) || stride <= LINE_SIZE ? 1 : stride / source_stride(context->facts, access);
    const char *size = text_bytes(context->arena, copies * access->range);
    double cycles = loop_iteration_cycles(context, scattering_loop(context, access), false);
    finding->assumes = SAY(context, "%s takes %s", name, size);
    if (finding->rule == RULE_POINTER_CHASING) {
        const AccessFacts *link = find_link(context, access);
        finding->line = line_in_loop(context, link->op, access->loop);
        finding->message = SAY(context,
                               "each load of %s waits for the one before, so cache misses cannot "
                               "overlap: %.0f cycles a step",
                               wording_of_data(context, field_bit((size_t)link->field)), cycles);
        finding->fix = "keep the elements in an array, in the order in which they are visited; or "
                       "follow several chains at once";
        finding->assumes = SAY(context, "the elements lie scattered over %s", size);
    } else if (finding->rule == RULE_RANDOM_GATHER) {
        finding->message =
            SAY(context,
                "%s decides which part of %s is used, and %.0f%% of those accesses miss L2: "
                "%.0f cycles per iteration",
                wording_of_data(context, access->address.fields), name, 100 * access->misses[1],
                cycles);
        finding->fix =
            "sort or group the work by address, keep the data in the order of use, make it "
            "smaller, or prefetch some iterations ahead";
        finding->assumes = SAY(context, "the accesses scatter over %s", size);
    } else if (finding->rule == RULE_SPARSE_FIELDS) {
        finding->message = SAY(
            context,
            "the loop uses %.0f of the %s bytes of each struct in %s, but memory comes in lines of "
            "%d",
            bytes_used(context, access),
            text_count(context->arena, (double)element_of(context, access)->size), name, LINE_SIZE);
        finding->fix = "move the fields that it uses to an array of their own";
    } else if (finding->rule == RULE_MISSING_TILING && !row_depth(context->facts, access)) {
        word_reuse(context, access, finding);
    } else {
        word_stride(context, access, finding);
    }
}

static double miss_cost(const AccessFacts *access)
{
    return access->executions *
           (access->misses[0] + 4 * access->misses[1] + 16 * access->misses[2]);
}

/* Of the fields of one struct, the source's first brings the cache line in, in whatever order the
 * compiler loads them. */
static int first_line(const RuleContext *context, const AccessFacts *access)
{
    int first = line_of_access(context, access);
    EACH_ACCESS(other, context->facts) {
        if (other->loop != access->loop || other->object != access->object ||
            element_of(context, access)->kind != TYPE_STRUCT || !other->shares_line ||
            other->address.fields != access->address.fields ||
            other->executions < access->executions)
            continue;
        int line = line_of_access(context, other);
        first = line > 0 && line < first ? line : first;
    }
    return first;
}

void check_memory(RuleContext *context, uint32_t loop)
{
    const AccessFacts *worst[RULE_COUNT + 1] = {0};
    EACH_ACCESS(access, context->facts) {
        Rule rule = access->loop == loop ? classify(context, access) : RULE_COUNT;
        if (!worst[rule] || miss_cost(access) > 1.1 * miss_cost(worst[rule]))
            worst[rule] = access;
    }
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        if (!worst[rule])
            continue;
        Finding finding = {rule, first_line(context, worst[rule])};
        uint32_t replayed = scattering_loop(context, worst[rule]);
        word(context, worst[rule], &finding);
        rule_report(context, finding,
                    gain_from_experiment(
                        context, replayed,
                        (Idealization){fix_access, .context = &(RuleMatch){context, loop, rule}}));
    }
}
