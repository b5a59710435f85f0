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

typedef struct {
    size_t explored; /* when it last was, in explorations from 1; 0 for never */
    size_t stopped;  /* when it was found not to return, or 0 */
} History;

static bool is_stale(const CfgFunction *function, const History *histories, size_t index)
{
    for (size_t i = 0; i < function->calls.count; i++) {
        uint32_t callee = function->calls.items[i].function;
        if (callee != CFG_NONE && histories[callee].stopped >= histories[index].explored)
            return true;
    }
    return histories[index].explored == 0;
}

static bool explore_all(Arena *scratch, Explorer *explorer, Cfg *cfg, Error *error)
{
    LIST(History) histories = {0};
    size_t now = 0;
    for (size_t before = SIZE_MAX; before != now;) {
        before = now;
        for (size_t i = 0; i < cfg->functions.count; i++) {
            while (histories.count < cfg->functions.count)
                LIST_PUSH(scratch, &histories, (History){0});
            if (!is_stale(&cfg->functions.items[i], histories.items, i))
                continue;
            histories.items[i].explored = ++now;
            if (!explorer_explore(explorer, (uint32_t)i, error))
                return false;
            if (!cfg->functions.items[i].returns && !histories.items[i].stopped)
                histories.items[i].stopped = now;
        }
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
        loops_find(arena, &scratch, &cfg->functions.items[i]);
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
