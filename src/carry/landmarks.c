#include "carry/landmarks.h"

#include <math.h>
#include <string.h>

enum { KIND_BRANCH = 1, KIND_CALL, KIND_STORE, KIND_LOAD, KIND_ADD, KIND_COMPARE, KIND_MNEMONIC };

bool op_touches_data(const Op *op)
{
    return (op->loads || op->stores) && op->base != RSP;
}

uint32_t landmark_kind(const Op *op)
{
    if (op_is_conditional_jump(op))
        return KIND_BRANCH;
    if (op_calls(op))
        return KIND_CALL;
    if (op_touches_data(op))
        return op->stores ? KIND_STORE : KIND_LOAD;
    if (op_is_copy(op) || op->clears || op->operation == OPERATION_NOP ||
        (op_branches(op) && !op_is_indirect(op)) || op->writes & REGISTER_BIT(RSP))
        return 0;
    switch (op->mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_LEA:
        return KIND_ADD;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
        return KIND_COMPARE;
    default:
        return KIND_MNEMONIC + op->mnemonic;
    }
}

typedef struct {
    uint64_t kind, kin, caller;
} LandmarkKey;

typedef struct {
    Arena *arena;
    const CarryProgram *programs;
    Map places;
    LIST(Landmark) found;
} Surveyor;

static void add_sighting(Surveyor *surveyor, int side, uint32_t site, LandmarkKey key)
{
    const CarrySite *sites = surveyor->programs[side].sites.items;
    size_t place =
        *map_slot(surveyor->arena, &surveyor->places, &key, sizeof key, surveyor->found.count);
    bool is_firm = key.kind <= KIND_STORE;
    if (place == surveyor->found.count)
        LIST_PUSH(surveyor->arena, &surveyor->found, (Landmark){.weight = is_firm ? 1 : 0.4});
    CarryIndexes *own = &surveyor->found.items[place].sites[side];
    if (own->count == 0 || sites[own->items[own->count - 1]].node != sites[site].node)
        LIST_PUSH(surveyor->arena, own, site);
}

/* An operation is a landmark by its phrase, by its word, and at each call that inlines it. Those
 * of one width are listed together, so that the narrowest come last. */
static void survey(Surveyor *surveyor, int side, int depth)
{
    const CarryProgram *program = &surveyor->programs[side];
    for (uint32_t i = 0; i < program->sites.count; i++) {
        const CarrySite *site = &program->sites.items[i];
        const CarryNode *node = &program->nodes.items[site->node];
        bool calls = node->code->call && i + 1 == node->end_site;
        LandmarkKey key = {calls ? KIND_CALL : landmark_kind(site->op),
                           (depth < 0 ? shared_phrase : shared_kin)(program, site->word),
                           depth > 0 ? shared_kin(program, site_word(site, (size_t)depth))
                                     : UINT64_MAX};
        if (key.kind && key.kin != CARRY_NONE && key.caller != CARRY_NONE)
            add_sighting(surveyor, side, i, key);
    }
}

/* A long block has many landmarks, but they are hardly more witnesses than one. */
static void weigh(Arena *arena, const CarryProgram programs[2], const Landmarks *landmarks)
{
    const CarrySite *sites = programs[CARRY_NEW].sites.items;
    double *crowds = ARENA_NEW(arena, double, programs[CARRY_NEW].nodes.count);
    EACH_OF(landmark, &landmarks->all)
        EACH_OF(site, &landmark->sites[CARRY_NEW])
            crowds[sites[*site].node] += landmark->weight;
    EACH_OF(landmark, &landmarks->all) {
        double crowd = 0, copies = (double)landmark->sites[CARRY_NEW].count;
        EACH_OF(site, &landmark->sites[CARRY_NEW])
            crowd += crowds[sites[*site].node] / copies;
        bool has_as_many = landmark->sites[CARRY_OLD].count == landmark->sites[CARRY_NEW].count;
        landmark->weight *= (has_as_many ? 1 : 0.5) / sqrt(fmax(crowd, 1));
    }
}

/* For each kin: 0 if the old version has no code from it, 1 if none of that ran, and else 2. */
static const uint8_t *find_activity(Arena *arena, const CarryProgram programs[2])
{
    const CarryProgram *old = &programs[CARRY_OLD];
    uint8_t *activity =
        ARENA_NEW(arena, uint8_t, old->words.count + programs[CARRY_NEW].words.count);
    EACH_OF(site, &old->sites)
        for (size_t depth = 0; depth <= DEEPEST_CONTEXT; depth++) {
            uint32_t kin = shared_kin(old, site_word(site, depth));
            if (kin != CARRY_NONE && activity[kin] != 2)
                activity[kin] = old->nodes.items[site->node].count > 0 ? 2 : 1;
        }
    return activity;
}

/* Whatever kind of code an idle word now gives, or inlines, is likely to be idle too. */
static void add_idle(Arena *arena, const CarryProgram programs[2], Landmarks *landmarks)
{
    const CarryProgram *new = &programs[CARRY_NEW];
    const uint8_t *activity = find_activity(arena, programs);
    for (uint32_t i = 0; i < new->sites.count; i++) {
        const CarrySite *site = &new->sites.items[i];
        bool is_idle = false;
        for (size_t depth = 0; depth <= DEEPEST_CONTEXT; depth++) {
            uint32_t kin = shared_kin(new, site_word(site, depth));
            is_idle |= kin != CARRY_NONE && activity[kin] == 1;
        }
        uint32_t *own = &landmarks->of_site[CARRY_NEW][i];
        if (!is_idle || !landmark_kind(site->op) ||
            (*own != CARRY_NONE && landmarks->all.items[*own].count == 0))
            continue;
        Landmark idle = {.weight = 0.5};
        LIST_PUSH(arena, &idle.sites[CARRY_NEW], i);
        *own = *own == CARRY_NONE ? (uint32_t)landmarks->all.count : *own;
        LIST_PUSH(arena, &landmarks->all, idle);
    }
}

Landmarks landmarks_find(Arena *arena, const CarryProgram programs[2])
{
    enum { DEPTHS = 3 };
    Surveyor surveyor = {arena, programs};
    Landmarks landmarks = {0};
    for (int depth = -1; depth < DEPTHS; depth++)
        for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
            survey(&surveyor, side, depth);
    for (int side = CARRY_OLD; side <= CARRY_NEW; side++) {
        landmarks.of_site[side] = ARENA_NEW(arena, uint32_t, programs[side].sites.count);
        memset(landmarks.of_site[side], 0xff, programs[side].sites.count * sizeof(uint32_t));
    }
    const CarryProgram *old = &programs[CARRY_OLD];
    EACH_OF(landmark, &surveyor.found) {
        if (landmark->sites[CARRY_OLD].count == 0 || landmark->sites[CARRY_NEW].count == 0)
            continue;
        EACH_OF(site, &landmark->sites[CARRY_OLD])
            landmark->count += old->nodes.items[old->sites.items[*site].node].count;
        for (int side = CARRY_OLD; side <= CARRY_NEW; side++)
            EACH_OF(site, &landmark->sites[side])
                landmarks.of_site[side][*site] = (uint32_t)landmarks.all.count;
        LIST_PUSH(arena, &landmarks.all, *landmark);
    }
    add_idle(arena, programs, &landmarks);
    weigh(arena, programs, &landmarks);
    return landmarks;
}

double landmark_fitted_count(const CarryProgram *new, const Landmark *landmark)
{
    double count = 0;
    EACH_OF(site, &landmark->sites[CARRY_NEW])
        count += new->nodes.items[new->sites.items[*site].node].count;
    return count;
}

double landmarks_expect(const Landmarks *landmarks, const CarryNode *node)
{
    double sum = 0, weights = 0;
    for (uint32_t site = node->first_site; site < node->end_site; site++) {
        uint32_t place = landmarks->of_site[CARRY_NEW][site];
        if (place == CARRY_NONE)
            continue;
        const Landmark *landmark = &landmarks->all.items[place];
        double weight = landmark->weight / (double)landmark->sites[CARRY_NEW].count;
        sum += weight * log1p(landmark->count);
        weights += weight;
    }
    return weights > 0 ? expm1(sum / weights) : NAN;
}
