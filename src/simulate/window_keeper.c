/* A window of the tracer's is kept whole, unless another stack takes over in it. The startup, which
 * is timed in full, is cut into windows of the same length. */
#include "simulate/window_keeper.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)KEPT_VALUE_LIMIT == (int)LARGE_VALUE, "values are kept as they come");

enum {
    USUAL_LENGTH = 6750, /* in instructions, with the tracer's overrun */
    MOST_INSTRUCTIONS = 8192,
    MOST_ACCESSES = 2 * MOST_INSTRUCTIONS,
    MOST_FRAMES = 128,
};

typedef struct {
    uint64_t stack_slot;
    CodeToKeep *caller, *callee;
} OpenCall;

struct WindowKeeper {
    Profile *profile;
    const ThreadCores *cores;
    const AllocationSites *allocations;
    Arena arena;
    double scale;          /* of the current passes; 0 if they are not timed */
    uint32_t instructions; /* in the current window, kept or not */
    uint32_t pass;         /* of the current message */
    bool is_kept, has_allocations, has_dirty_upper;
    KeptWindow window; /* its lists are in `arena`, and are copied at its end */
    LIST(MessageValue) values;
    size_t next_value;
    size_t depth;
    OpenCall calls[MAX_FRAMES];
    uint64_t addresses[MOST_ACCESSES];
    uint8_t hits[MOST_ACCESSES];
    FetchOutcome fetches[MOST_INSTRUCTIONS];
};

WindowKeeper *window_keeper_create(Profile *profile, const ThreadCores *cores,
                                   const AllocationSites *allocations)
{
    WindowKeeper *keeper = heap_alloc(1, sizeof *keeper);
    keeper->profile = profile;
    keeper->cores = cores;
    keeper->allocations = allocations;
    return keeper;
}

#define COPY(arena, items, count) ((void *)arena_copy(arena, items, (count) * sizeof *(items)))

static const KeptBlock *keep_block(Profile *profile, CodeToKeep *code)
{
    if (!code || code->kept)
        return code ? code->kept : NULL;
    Arena *arena = &profile->arena;
    BlockShape shape = code->shape;
    size_t size = 0;
    for (size_t i = 0; i < shape.instruction_count; i++)
        size += shape.lengths[i];
    shape.code = COPY(arena, shape.code, size);
    shape.lengths = COPY(arena, shape.lengths, shape.instruction_count);
    shape.accesses = COPY(arena, shape.accesses, shape.access_count);
    KeptBlock *block = ARENA_NEW(arena, KeptBlock, 1);
    *block = (KeptBlock){
        shape, (void *)arena_copy(arena, code->sites, shape.instruction_count * sizeof(void *)),
        profile->kept.block_count++, code->ends_in_call};
    return code->kept = block;
}

static void close_window(WindowKeeper *keeper)
{
    KeptWindow window = keeper->window;
    if (keeper->is_kept && window.passes.count > 0) {
        Arena *arena = &window.arena;
        window.passes.items = COPY(arena, window.passes.items, window.passes.count);
        window.addresses.items = COPY(arena, keeper->addresses, window.addresses.count);
        window.hits = COPY(arena, keeper->hits, window.addresses.count);
        window.fetches.items = COPY(arena, keeper->fetches, window.fetches.count);
        window.values.items = COPY(arena, window.values.items, window.values.count);
        window.allocations.items = COPY(arena, window.allocations.items, window.allocations.count);
        window.frames.items = COPY(arena, window.frames.items, window.frames.count);
        window.shared.items = COPY(arena, window.shared.items, window.shared.count);
        kept_windows_add(&keeper->profile->kept, window);
    }
    keeper->instructions = 0;
    keeper->is_kept = false;
}

static void open_window(WindowKeeper *keeper)
{
    KeptWindow *window = &keeper->window;
    window->number++;
    window->own_scale = keeper->scale;
    keeper->is_kept = kept_windows_want(&keeper->profile->kept, window);
    if (!keeper->is_kept)
        return;
    keeper->has_allocations = false;
    window->has_dirty_upper = keeper->has_dirty_upper;
    window->frames.count = window->shared.count = window->passes.count = 0;
    window->addresses.count = window->fetches.count = 0;
    window->values.count = window->allocations.count = 0;
    for (size_t i = 0; i < keeper->cores->shared.count; i++)
        LIST_PUSH(&keeper->arena, &window->shared, keeper->cores->shared.items[i]);
    for (size_t i = keeper->depth > MOST_FRAMES ? keeper->depth - MOST_FRAMES : 0;
         i < keeper->depth; i++) {
        const OpenCall *call = &keeper->calls[i];
        LIST_PUSH(&keeper->arena, &window->frames,
                  (KeptFrame){call->stack_slot, keep_block(keeper->profile, call->caller),
                              keep_block(keeper->profile, call->callee)});
    }
}

void window_keeper_destroy(WindowKeeper *keeper)
{
    close_window(keeper);
    arena_free(&keeper->arena);
    free(keeper);
}

void window_keeper_begin(WindowKeeper *keeper)
{
    keeper->window.process = keeper->profile->kept.process_count++;
}

void window_keeper_clear_stack(WindowKeeper *keeper)
{
    close_window(keeper);
    keeper->depth = 0;
}

void window_keeper_push(WindowKeeper *keeper, uint64_t stack_slot, CodeToKeep *caller,
                        CodeToKeep *callee)
{
    if (keeper->depth < MAX_FRAMES)
        keeper->calls[keeper->depth++] = (OpenCall){stack_slot, caller, callee};
}

void window_keeper_set_upper(WindowKeeper *keeper, bool is_dirty)
{
    keeper->has_dirty_upper = is_dirty;
}

void window_keeper_expect_values(WindowKeeper *keeper, const MessageValue *values, size_t count)
{
    keeper->values.count = keeper->next_value = 0;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&keeper->arena, &keeper->values, values[i]);
}

void window_keeper_begin_runs(WindowKeeper *keeper, const MessageRuns *head)
{
    double scale = head->phase == PHASE_WINDOW
                       ? (double)head->weight * SHORTEST_PERIOD / USUAL_LENGTH
                       : head->phase == PHASE_STARTUP;
    if (scale != keeper->scale)
        close_window(keeper);
    keeper->scale = keeper->profile->keeps_windows ? scale : 0;
    keeper->has_allocations = false;
    keeper->pass = 0;
}

static void follow_calls(WindowKeeper *keeper, CodeToKeep *code, uint64_t stack_slot)
{
    if (keeper->depth > 0 && !keeper->calls[keeper->depth - 1].callee)
        keeper->calls[keeper->depth - 1].callee = code;
    while (stack_slot && keeper->depth > 0 &&
           keeper->calls[keeper->depth - 1].stack_slot <= stack_slot)
        keeper->depth--;
    if (stack_slot && code->ends_in_call)
        window_keeper_push(keeper, stack_slot, code, NULL);
}

static void take_values(WindowKeeper *keeper, const BlockRun *run)
{
    KeptWindow *window = &keeper->window;
    for (; keeper->next_value < keeper->values.count; keeper->next_value++) {
        const MessageValue *sent = &keeper->values.items[keeper->next_value];
        if (sent->pass > keeper->pass)
            return;
        if (keeper->is_kept && sent->instruction < run->instructions)
            LIST_PUSH(&keeper->arena, &window->values,
                      (KeptValue){(uint32_t)window->fetches.count + sent->instruction,
                                  {sent->words[0], sent->words[1], sent->words[2]}});
    }
}

static KeptPass *keep_pass(WindowKeeper *keeper, CodeToKeep *code, BlockRun *run,
                           uint64_t stack_slot)
{
    KeptWindow *window = &keeper->window;
    for (size_t i = 0; !keeper->has_allocations && i < keeper->allocations->blocks.count; i++)
        LIST_PUSH(&keeper->arena, &window->allocations, keeper->allocations->blocks.items[i]);
    keeper->has_allocations = true;
    memcpy(keeper->addresses + window->addresses.count, run->addresses,
           run->access_count * sizeof *run->addresses);
    run->noted_hits = memset(keeper->hits + window->addresses.count, 0, run->access_count);
    run->noted_fetches = memset(keeper->fetches + window->fetches.count, 0,
                                run->instructions * sizeof(FetchOutcome));
    window->addresses.count += run->access_count;
    window->fetches.count += run->instructions;
    LIST_PUSH(&keeper->arena, &window->passes,
              (KeptPass){keep_block(keeper->profile, code), stack_slot, 0,
                         (uint16_t)run->access_count, (uint8_t)run->instructions});
    return &window->passes.items[window->passes.count - 1];
}

KeptPass *window_keeper_add_pass(WindowKeeper *keeper, CodeToKeep *code, BlockRun *run,
                                 uint64_t stack_slot, uint64_t next)
{
    KeptPass *pass = NULL;
    if (keeper->scale > 0 && run->instructions <= UINT8_MAX &&
        run->access_count <= MOST_PASS_ACCESSES) {
        if (keeper->instructions + run->instructions > MOST_INSTRUCTIONS ||
            (keeper->is_kept && keeper->window.addresses.count + run->access_count > MOST_ACCESSES))
            close_window(keeper);
        if (keeper->instructions == 0)
            open_window(keeper);
        keeper->instructions += run->instructions;
        keeper->window.next = next;
        take_values(keeper, run);
        pass = keeper->is_kept ? keep_pass(keeper, code, run, stack_slot) : NULL;
    }
    keeper->pass++;
    follow_calls(keeper, code, stack_slot);
    return pass;
}
