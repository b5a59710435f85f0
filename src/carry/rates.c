/* An instruction takes the rates of its landmark. But an edit does not change the data: what made
 * the old code miss is still there when that code is gone. So the misses and mispredicts that found
 * no heir go to the accesses and branches that are new. */
#include "carry/rates.h"

#include <math.h>
#include <string.h>

static double count_of(const CarryProgram *program, const CarrySite *site)
{
    return program->nodes.items[site->node].count;
}

static void take_rates(CarrySite *site, const CarrySite *old, double part)
{
    for (size_t level = 0; level < MISS_LEVELS; level++)
        site->misses[level] += part * old->misses[level];
    site->outside += part * old->outside;
}

/* Twins may differ in their padding. */
static void copy_twin_node(const CarryProgram programs[2], const CarryNode *node, bool *is_known)
{
    const CarryNode *twin = &programs[CARRY_OLD].nodes.items[node->counterpart];
    const CarrySite *old = programs[CARRY_OLD].sites.items + twin->first_site;
    const CarrySite *end = old + node_size(twin);
    EACH_SITE(site, &programs[CARRY_NEW], node) {
        while (old < end && old->op->operation == OPERATION_NOP)
            old++;
        if (old < end && site->op->operation != OPERATION_NOP)
            take_rates(site, old++, 1);
        is_known[site - programs[CARRY_NEW].sites.items] = true;
    }
}

static const char *outside_name(const CarryProgram *program, const CarrySite *site)
{
    const CarryNode *node = &program->nodes.items[site->node];
    if (site->op->is_repeated)
        return ZydisMnemonicGetString(site->op->mnemonic);
    if (site->op != node->code->last || !node_calls_out(node))
        return NULL;
    return node->code->call->name ? node->code->call->name : "";
}

static bool call_alike(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* An access that has become far busier than its landmark is not of the same data. */
static bool follow_landmark(const CarryProgram programs[2], const Landmark *landmark,
                            CarrySite *site, double count)
{
    const double least_part = 0.05;
    if (landmark->count < least_part * count && !outside_name(&programs[CARRY_NEW], site))
        return false;
    const CarryProgram *old = &programs[CARRY_OLD];
    const char *name = outside_name(&programs[CARRY_NEW], site);
    double sum = 0;
    for (int pass = 0; pass < 2; pass++)
        EACH_OF(place, &landmark->sites[CARRY_OLD]) {
            const CarrySite *other = &old->sites.items[*place];
            if (!call_alike(name, outside_name(old, other)))
                continue;
            if (pass == 0)
                sum += count_of(old, other);
            else if (sum > 0)
                take_rates(site, other, count_of(old, other) / sum);
        }
    return sum > 0;
}

/* By the mean of the run's calls of that name, those that have no heir before all others. */
static double price_new_call(const CarryProgram *old, const Landmarks *landmarks, const char *name)
{
    const double of_heirless = 1000;
    double cycles = 0, calls = 0;
    EACH_OF(site, &old->sites) {
        if (site->outside == 0 || !call_alike(name, outside_name(old, site)))
            continue;
        bool has_heir = landmarks->of_site[CARRY_OLD][site - old->sites.items] != CARRY_NONE;
        double weight = count_of(old, site) * (has_heir ? 1 : of_heirless);
        cycles += weight * site->outside;
        calls += weight;
    }
    return calls > 0 ? cycles / calls : libc_cost_find(name)->cycles;
}

/* Accesses that look alike are likely to be of the same array or field. With `closeness` 0 all
 * are alike. */
static uint64_t shape_of(const Op *op, int closeness)
{
    uint64_t parts[] = {op->stores, op->size, op->index != NO_REGISTER,
                        op->index != NO_REGISTER ? op->scale : 0,
                        op->is_absolute || closeness < 2 ? 0 : (uint64_t)op->displacement};
    return closeness > 0 ? hash_bytes(HASH_START, parts, sizeof parts) : 0;
}

/* The misses of one shape that have no heir yet, and the executions that may inherit them. */
typedef struct {
    double left[MISS_LEVELS], heirs;
} Estate;

typedef struct {
    Map places;
    LIST(Estate) all;
} Estates;

static Estate *estate_of(Arena *arena, Estates *estates, const Op *op, int closeness)
{
    uint64_t shape = shape_of(op, closeness);
    size_t place = *map_slot(arena, &estates->places, &shape, sizeof shape, estates->all.count);
    if (place == estates->all.count)
        LIST_PUSH(arena, &estates->all, (Estate){0});
    return &estates->all.items[place];
}

static void share_misses(Arena *arena, const CarryProgram programs[2], bool *is_known,
                         int closeness)
{
    const double least_rate = 0.01;
    const CarryProgram *new = &programs[CARRY_NEW];
    Estates estates = {0};
    double left[MISS_LEVELS] = {0};
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
        EACH_OF(site, &programs[side].sites) {
            double count = count_of(&programs[side], site);
            if (count == 0 || !op_touches_data(site->op))
                continue;
            Estate *estate = estate_of(arena, &estates, site->op, closeness);
            for (size_t level = 0; level < MISS_LEVELS; level++) {
                estate->left[level] += (side ? -count : count) * site->misses[level];
                left[level] += (side ? -count : count) * site->misses[level];
            }
            estate->heirs += side && !is_known[site - new->sites.items] ? count : 0;
        }
    EACH_OF(site, &new->sites) {
        if (is_known[site - new->sites.items] || count_of(new, site) == 0 ||
            !op_touches_data(site->op))
            continue;
        const Estate *estate = estate_of(arena, &estates, site->op, closeness);
        for (size_t level = 0; level < MISS_LEVELS; level++)
            site->misses[level] =
                fmin(fmax(fmin(estate->left[level], left[level]), 0) / estate->heirs,
                     level > 0 ? site->misses[level - 1] : 1);
        is_known[site - new->sites.items] = site->misses[0] >= least_rate;
        if (closeness > 0 && site->misses[0] < least_rate)
            memset(site->misses, 0, sizeof site->misses);
    }
}

double node_surprise(const CarryProgram *program, const CarryNode *node)
{
    double likeliest = node_ways(node) > 1 ? 0 : 1;
    EACH_EDGE(edge, program, node)
        likeliest = fmax(likeliest, edge->chance);
    return node_size(node) > 0 && node->code->call && op_is_indirect(node->code->last)
               ? 0.1
               : 1 - likeliest;
}

static void share_mispredicts(const CarryProgram programs[2])
{
    const CarryProgram *old = &programs[CARRY_OLD], *new = &programs[CARRY_NEW];
    double left = 0, heirs = 0;
    EACH_OF(node, &old->nodes)
        left += node->count * node->mispredicts;
    EACH_OF(node, &new->nodes) {
        if (node_ways(node) == 2 && !node_has_twin(new, node))
            node->mispredicts = fmin(node->mispredicts, 2 * node_surprise(new, node));
        left -= node->count * node->mispredicts;
        heirs += node->counterpart == CARRY_NONE ? node->count * node_surprise(new, node) : 0;
    }
    EACH_OF(node, &new->nodes)
        if (node->counterpart == CARRY_NONE && heirs > 0)
            node->mispredicts = node_surprise(new, node) * fmin(fmax(left / heirs, 0), 1.2);
}

void rates_carry(Arena *arena, CarryProgram programs[2], const Landmarks *landmarks)
{
    const double least_count = 0.01;
    const CarryProgram *new = &programs[CARRY_NEW];
    bool *is_known = ARENA_NEW(arena, bool, new->sites.count);
    EACH_OF(node, &new->nodes)
        if (node_has_twin(new, node) && node->trust > 0)
            copy_twin_node(programs, node, is_known);
    for (size_t i = 0; i < new->sites.count; i++) {
        CarrySite *site = &new->sites.items[i];
        uint32_t place = landmarks->of_site[CARRY_NEW][i];
        if (is_known[i] || count_of(new, site) < least_count)
            continue;
        is_known[i] = place != CARRY_NONE && follow_landmark(programs, &landmarks->all.items[place],
                                                             site, count_of(new, site));
        if (!is_known[i] && outside_name(new, site))
            site->outside =
                price_new_call(&programs[CARRY_OLD], landmarks, outside_name(new, site));
    }
    for (int closeness = 2; closeness >= 0; closeness--)
        share_misses(arena, programs, is_known, closeness);
    share_mispredicts(programs);
}
