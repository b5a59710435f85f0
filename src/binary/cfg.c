/* Every function is first taken to return. One that turns out not to changes its callers, so those
 * are explored again until nothing changes. */
#include "binary/cfg.h"

#include "binary/explore.h"
#include "binary/loops.h"

const char *feature_key(BlockFeature feature)
{
    static const char *const keys[] = {
#define X(constant, key) key,
        BLOCK_FEATURES(X)
#undef X
    };
    return keys[feature];
}

const char *flow_name(FlowKind kind)
{
    static const char *const names[] = {
#define X(constant, key) key,
        FLOW_KINDS(X)
#undef X
    };
    return names[kind];
}

bool cfg_loop_holds(const CfgFunction *function, uint32_t loop, uint32_t block)
{
    uint32_t around = function->blocks.items[block].loop;
    while (around != CFG_NONE && around > loop)
        around = function->loops.items[around].parent;
    return around == loop;
}

typedef LIST(uint32_t) Indexes;

typedef struct {
    Indexes callers;
    bool is_stale; /* it waits to be explored again */
    bool never_returns;
} CalleeState;

typedef struct {
    Arena *arena;
    LIST(CalleeState) callees;
    Indexes stale;
} Worklist;

static void note_exploration(Worklist *worklist, const Cfg *cfg, uint32_t index)
{
    while (worklist->callees.count < cfg->functions.count)
        LIST_PUSH(worklist->arena, &worklist->callees, (CalleeState){0});
    CalleeState *callees = worklist->callees.items, *own = &callees[index];
    const CfgFunction *function = &cfg->functions.items[index];
    own->is_stale = false;
    for (size_t i = 0; i < function->calls.count; i++)
        if (function->calls.items[i].function != CFG_NONE)
            LIST_PUSH(worklist->arena, &callees[function->calls.items[i].function].callers, index);
    if (function->returns || own->never_returns)
        return;
    own->never_returns = true;
    for (size_t i = 0; i < own->callers.count; i++) {
        uint32_t caller = own->callers.items[i];
        if (!callees[caller].is_stale)
            LIST_PUSH(worklist->arena, &worklist->stale, caller);
        callees[caller].is_stale = true;
    }
}

static bool explore_all(Arena *scratch, Explorer *explorer, Cfg *cfg, Error *error)
{
    Worklist worklist = {scratch};
    for (uint32_t fresh = 0, again = 0;
         fresh < cfg->functions.count || again < worklist.stale.count;) {
        uint32_t index = fresh < cfg->functions.count ? fresh++ : worklist.stale.items[again++];
        if (!explorer_explore(explorer, index, error))
            return false;
        note_exploration(&worklist, cfg, index);
    }
    return true;
}

static bool find_functions(Arena *arena, Arena *scratch, const Image *image, Cfg *cfg, Error *error)
{
    Explorer *explorer = explorer_create(arena, image, cfg);
    for (size_t i = 0; i < image->ranges.count; i++)
        if (!image->ranges.items[i].is_cold)
            explorer_function(explorer, image->ranges.items[i].start);
    bool ok = explore_all(scratch, explorer, cfg, error);
    explorer_destroy(explorer);
    if (ok && cfg->functions.count == 0) {
        error_set(error, "holds no machine code of any function");
        return error_hint(error, "an object built with -flto needs -ffat-lto-objects");
    }
    return ok;
}

bool cfg_from_image(Arena *arena, const char *path, const Image *image, Cfg *cfg, Error *error)
{
    *cfg = (Cfg){0};
    Arena scratch = {0};
    bool ok = find_functions(arena, &scratch, image, cfg, error) || error_place(error, path, 0);
    for (size_t i = 0; ok && i < cfg->functions.count; i++) {
        arena_reset(&scratch);
        CfgFunction *function = &cfg->functions.items[i];
        ok =
            loops_find(arena, &scratch, function) ||
            error_at(error, path, 0, "the loops of %s are too deep or too tangled", function->name);
    }
    arena_free(&scratch);
    return ok;
}

bool cfg_build(Arena *arena, const char *path, Bytes file, Cfg *cfg, Error *error)
{
    Arena scratch = {0};
    Image image;
    bool ok = image_load(&scratch, path, file, &image, error) &&
              cfg_from_image(arena, path, &image, cfg, error);
    arena_free(&scratch);
    return ok;
}
