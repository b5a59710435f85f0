/* Functions are paired only where the match is unambiguous. */
#include "diff/runs/pairing.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "records/function_names.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const Result *run;
    const char **names; /* in the form that they are now paired by */
    Map name_counts;    /* how many functions have each name */
    Map lines;          /* for each name, a digest of the lines that its functions start on */
    const FunctionResult **partners;
} IndexedRun;

/* What two functions of one name may have in common, surest first. */
typedef enum {
    SAME_TEXT,
    SAME_PATH,
    SAME_FOLDER,
    SAME_FILE,
    SAME_LINE,
    SAME_NAME,
    SAME_CODE /* under another name */
} Pairing;

static size_t look_up(const Map *map, const char *name)
{
    size_t value = 0;
    map_find(map, name, strlen(name), &value);
    return value;
}

typedef const char *NameFormer(Arena *arena, const char *name);

/* `form` is NULL for whole names. A function that has a partner has no short one. */
static void index_names(Arena *arena, IndexedRun *side, NameFormer *form)
{
    side->name_counts = side->lines = (Map){0};
    for (size_t i = 0; i < side->run->functions.count; i++) {
        const FunctionResult *function = &side->run->functions.items[i];
        const char *name = side->names[i] = form ? form(arena, function->name) : function->name;
        if (side->partners[i] && strcmp(name, function->name) != 0)
            continue;
        ++*map_slot(arena, &side->name_counts, name, strlen(name), 0);
        *map_slot(arena, &side->lines, name, strlen(name), 0) +=
            hash_bytes(HASH_START, &function->line, sizeof function->line);
    }
}

static IndexedRun index_run(Arena *arena, const Result *run)
{
    return (IndexedRun){run, ARENA_NEW(arena, const char *, run->functions.count),
                        .partners = ARENA_NEW(arena, const FunctionResult *, run->functions.count)};
}

static const char *last_folder(const char *path)
{
    const char *start = file_name(path);
    start -= start > path;
    while (start > path && start[-1] != '/')
        start--;
    return start;
}

/* NULL if the function cannot be paired in this way. Its line is used only if no function of that
 * name has moved. */
static const char *key_of(Arena *arena, const IndexedRun *side, size_t index, Pairing pairing)
{
    const FunctionResult *function = &side->run->functions.items[index];
    const char *name = side->names[index];
    const char *path = *function->file || !function->object ? function->file : function->object;
    if (side->partners[index])
        return NULL;
    if (pairing == SAME_CODE)
        return function->code_hash ? arena_format(arena, "%" PRIx64 " %" PRIu64,
                                                  function->code_hash, function->instructions)
                                   : NULL;
    if (pairing == SAME_NAME)
        return look_up(&side->name_counts, name) == 1 ? name : NULL;
    if (pairing == SAME_TEXT)
        return function->excerpt.hash ? arena_format(arena, "%s %s %" PRIx64, name, file_name(path),
                                                     function->excerpt.hash)
                                      : NULL;
    if (pairing == SAME_LINE)
        return arena_format(arena, "%s %s %d %zx", name, file_name(path), function->line,
                            look_up(&side->lines, name));
    return arena_format(arena, "%s %s", name,
                        pairing == SAME_PATH     ? path
                        : pairing == SAME_FOLDER ? last_folder(path)
                                                 : file_name(path));
}

/* Pairs the functions whose key is unique in both runs. */
static void pair_by(IndexedRun sides[2], Pairing pairing)
{
    Arena scratch = {0};
    Map counts[2] = {0}, places = {0};
    for (int side = OLD; side <= NEW; side++)
        for (size_t i = 0; i < sides[side].run->functions.count; i++) {
            const char *key = key_of(&scratch, &sides[side], i, pairing);
            if (key)
                ++*map_slot(&scratch, &counts[side], key, strlen(key), 0);
            if (key && side == OLD)
                map_slot(&scratch, &places, key, strlen(key), i);
        }
    for (size_t i = 0; i < sides[NEW].run->functions.count; i++) {
        const char *key = key_of(&scratch, &sides[NEW], i, pairing);
        if (!key || look_up(&counts[OLD], key) != 1 || look_up(&counts[NEW], key) != 1)
            continue;
        size_t place = look_up(&places, key);
        sides[NEW].partners[i] = &sides[OLD].run->functions.items[place];
        sides[OLD].partners[place] = &sides[NEW].run->functions.items[i];
    }
    arena_free(&scratch);
}

FunctionPairs pair_functions(Arena *arena, const Result *const runs[SIDE_COUNT])
{
    IndexedRun sides[] = {index_run(arena, runs[OLD]), index_run(arena, runs[NEW])};
    /* A function is still the same one after its parameters or its types have changed. */
    static NameFormer *const forms[] = {NULL, name_shorten_instance, name_shorten};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        index_names(arena, &sides[OLD], forms[i]);
        index_names(arena, &sides[NEW], forms[i]);
        for (Pairing pairing = 0; pairing < SAME_CODE; pairing++)
            pair_by(sides, pairing);
    }
    pair_by(sides, SAME_CODE);
    FunctionPairs pairs = {0};
    for (int side = NEW; side >= OLD; side--)
        for (size_t i = 0; i < runs[side]->functions.count; i++) {
            FunctionPair pair = {0};
            pair.of[side] = &runs[side]->functions.items[i];
            pair.of[!side] = sides[side].partners[i];
            pair.is_ambiguous =
                !pair.of[!side] && look_up(&sides[!side].name_counts, sides[side].names[i]) > 0;
            if (side == NEW || !pair.of[NEW])
                LIST_PUSH(arena, &pairs, pair);
        }
    return pairs;
}
