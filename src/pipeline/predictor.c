/* A small predictor in the manner of TAGE. Tagged tables are indexed by ever longer histories of
 * taken branches; the longest that matches decides, and a mistake claims an entry in a longer one.
 * Indirect targets are predicted in the same way. */
#include "pipeline/predictor.h"

static const uint64_t MIXER = UINT64_C(0x9e3779b97f4a7c15);
static const uint64_t HISTORY_BASE = UINT64_C(0xbf58476d1ce4e5b5);

enum { TAKEN_BITS = 15, DIRECTION_LIMIT = 4, COUNTER_LIMIT = 2, USEFUL_LIMIT = 3 };

void predictor_init(Predictor *predictor, Arena *arena, const BranchTable *table)
{
    assert(table->return_stack <= MAX_RETURN_STACK);
    *predictor = (Predictor){
        .table = *table,
        .counters = ARENA_NEW(arena, int8_t, (size_t)1 << table->counter_bits),
        .quick_counters = ARENA_NEW(arena, int8_t, (size_t)1 << table->counter_bits),
        .was_taken = ARENA_NEW(arena, bool, 1 << TAKEN_BITS),
        .target_buffer = cache_create(arena, table->target_buffer),
        .near_targets = cache_create(arena, table->near_targets),
    };
    for (size_t i = 0; i < (size_t)1 << table->counter_bits; i++)
        predictor->counters[i] = -1;
    for (int i = 0; i < TARGET_TABLES; i++)
        predictor->targets[i] = ARENA_NEW(arena, TargetEntry, (size_t)1 << table->indirect_bits);
    for (int i = 0; i < HISTORY_TABLES; i++) {
        assert(table->history_lengths[i] <= MAX_HISTORY);
        predictor->directions[i] =
            ARENA_NEW(arena, DirectionEntry, (size_t)1 << table->history_bits);
        predictor->oldest_weight[i] = 1;
        for (uint32_t age = 0; age < table->history_lengths[i]; age++)
            predictor->oldest_weight[i] *= HISTORY_BASE;
    }
}

static void extend_history(Predictor *predictor, uint64_t pc_hash, uint64_t target)
{
    uint64_t step = (pc_hash >> 32) ^ target;
    uint32_t end = ++predictor->path_end;
    predictor->path[end & MAX_HISTORY] = step;
#pragma GCC unroll 4
    for (int i = 0; i < HISTORY_TABLES; i++) {
        if (i >= TARGET_TABLES - 1 && (uint32_t)i >= predictor->table.history_tables)
            break;
        uint64_t oldest =
            predictor->path[(end - predictor->table.history_lengths[i]) & MAX_HISTORY];
        predictor->history[i] =
            predictor->history[i] * HISTORY_BASE + step - oldest * predictor->oldest_weight[i];
    }
}

/* Moves a counter in [-limit, limit) one step, and tells whether it was right before. */
static bool train(int8_t *counter, bool taken, int limit)
{
    bool right = (*counter >= 0) == taken;
    *counter += (taken & (*counter < limit - 1)) - (!taken & (*counter > -limit));
    return right;
}

static void claim_direction(DirectionEntry *const *entries, const uint16_t *tags, unsigned first,
                            unsigned count, bool taken)
{
    for (unsigned i = first; i < count; i++) {
        if (!entries[i]->useful) {
            *entries[i] = (DirectionEntry){tags[i], taken ? 0 : -1};
            return;
        }
    }
    for (unsigned i = first; i < count; i++)
        entries[i]->useful--;
}

static bool predict_direction(Predictor *predictor, uint64_t pc_hash, bool taken)
{
    DirectionEntry *entries[HISTORY_TABLES] = {0};
    uint16_t tags[HISTORY_TABLES] = {0};
    unsigned matches = 0;
    unsigned count = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < HISTORY_TABLES; i++, count++) {
        if (i >= predictor->table.history_tables)
            break;
        uint64_t hash = (predictor->history[i] ^ pc_hash) * MIXER;
        entries[i] = &predictor->directions[i][hash >> (64 - predictor->table.history_bits)];
        tags[i] = (uint16_t)(hash >> 32);
        matches |= (unsigned)(entries[i]->tag == tags[i]) << i;
    }

    size_t place = pc_hash >> (64 - predictor->table.counter_bits);
    int8_t *counter = &predictor->counters[place];
    if (predictor->table.late_delay)
        predictor->overruled = !train(&predictor->quick_counters[place], taken, COUNTER_LIMIT);
    if (!matches) {
        bool right = train(counter, taken, COUNTER_LIMIT);
        if (!right)
            claim_direction(entries, tags, 0, count, taken);
        return right;
    }

    int longest = 31 - __builtin_clz(matches);
    DirectionEntry *entry = entries[longest];
    unsigned others = matches ^ 1U << longest;
    int8_t *fallback = others ? &entries[31 - __builtin_clz(others)]->counter : counter;
    bool fallback_right = (*fallback >= 0) == taken;
    bool unproven = !entry->useful && (entry->counter == 0 || entry->counter == -1);
    bool right = train(&entry->counter, taken, DIRECTION_LIMIT);
    if (unproven)
        train(fallback, taken, others ? DIRECTION_LIMIT : COUNTER_LIMIT);
    if (right != fallback_right)
        entry->useful += right ? entry->useful < USEFUL_LIMIT : -(entry->useful > 0);
    if (!right && !(unproven && fallback_right))
        claim_direction(entries, tags, longest + 1, count, taken);
    return unproven ? fallback_right : right;
}

/* The first table of targets uses no history. */
static bool predict_target(Predictor *predictor, uint64_t pc_hash, uint32_t target)
{
    TargetEntry *entries[TARGET_TABLES];
    uint32_t tags[TARGET_TABLES];
    int longest = -1;
    for (int i = 0; i < TARGET_TABLES; i++) {
        uint64_t hash = ((i ? predictor->history[i - 1] : 0) ^ pc_hash) * MIXER;
        entries[i] = &predictor->targets[i][hash >> (64 - predictor->table.indirect_bits)];
        tags[i] = (uint32_t)(hash >> 20);
        if (entries[i]->tag == tags[i])
            longest = i;
    }
    if (longest >= 0) {
        TargetEntry *entry = entries[longest];
        bool right = entry->target == target;
        if (!entry->confident)
            entry->target = target;
        entry->confident = right;
        predictor->overruled = longest > 0;
        if (right)
            return true;
    }
    for (int i = longest + 1; i < TARGET_TABLES; i++) {
        if (!entries[i]->confident) {
            *entries[i] = (TargetEntry){tags[i], target};
            break;
        }
        entries[i]->confident = false;
    }
    return false;
}

static void push_return(Predictor *predictor, uint64_t address)
{
    predictor->returns[++predictor->return_top % MAX_RETURN_STACK] = address;
    predictor->return_count += predictor->return_count < predictor->table.return_stack;
}

/* With an empty stack, a return is predicted like any indirect jump. */
static bool predict_return(Predictor *predictor, uint64_t pc_hash, uint64_t target)
{
    if (!predictor->return_count)
        return predict_target(predictor, pc_hash, (uint32_t)target);
    predictor->return_count--;
    return predictor->returns[predictor->return_top-- % MAX_RETURN_STACK] == target;
}

BranchOutcome predictor_resolve(Predictor *predictor, BranchKind kind, uint64_t fall_through,
                                uint64_t next)
{
    uint64_t pc_hash = fall_through * MIXER;
    bool right = true;
    predictor->overruled = false;
    if (kind == BRANCH_CONDITIONAL) {
        /* A branch that has never been taken is in no table, and is not even looked for. */
        bool *was_taken = &predictor->was_taken[pc_hash >> (64 - TAKEN_BITS)];
        if (!(*was_taken |= next != fall_through))
            return PREDICTED;
        right = predict_direction(predictor, pc_hash, next != fall_through);
        if (next == fall_through)
            return !right ? MISPREDICTED : predictor->overruled ? PREDICTED_LATE : PREDICTED;
    } else if (kind == BRANCH_RETURN) {
        right = predict_return(predictor, pc_hash, next);
    } else {
        if (kind == BRANCH_INDIRECT_JUMP || kind == BRANCH_INDIRECT_CALL)
            right = predict_target(predictor, pc_hash, (uint32_t)next);
        if (kind == BRANCH_CALL || kind == BRANCH_INDIRECT_CALL)
            push_return(predictor, fall_through);
    }
    extend_history(predictor, pc_hash, next);
    bool known = cache_use(&predictor->target_buffer, pc_hash >> 32, 0);
    bool near =
        !predictor->table.late_delay || cache_use(&predictor->near_targets, pc_hash >> 32, 0);
    if (!right)
        return MISPREDICTED;
    return !known ? FOUND_BY_DECODER : near && !predictor->overruled ? PREDICTED : PREDICTED_LATE;
}
