#include "report/labels.h"

#include "base/files/file.h"
#include "base/text.h"
#include "records/function_names.h"

#include <string.h>

typedef enum {
    WITH_INSTANCE,
    WITH_SCOPES,
    WITH_WHOLE_NAME,
    WITH_FILE,
    WITH_LINE,
    DETAIL_COUNT
} LabelDetail;

const char *label_of(Arena *arena, const char *name, bool full_names)
{
    return text_printable(arena,
                          full_names ? name : name_drop_outer_scopes(name_shorten(arena, name)));
}

/* Code with no name goes by that of its object, which is not to be taken for a function's. */
static const char *label_of_place(Arena *arena, FunctionPlace place, bool full_names)
{
    bool is_unnamed = !*place.file && strcmp(place.name, file_name(place.object)) == 0;
    return label_of(arena, is_unnamed ? arena_format(arena, "[%s]", place.name) : place.name,
                    full_names || is_unnamed);
}

const char *label_place(Arena *arena, FunctionPlace place, int line)
{
    if (line > 0 && *place.file)
        return text_printable(arena, arena_format(arena, "%s:%d", file_name(place.file), line));
    return text_printable(arena, file_name(*place.file ? place.file : place.object));
}

static const char *add_detail(Arena *arena, const char *name, FunctionPlace place,
                              LabelDetail detail)
{
    if (detail < WITH_FILE)
        return text_printable(arena,
                              detail == WITH_INSTANCE
                                  ? name_drop_outer_scopes(name_shorten_instance(arena, place.name))
                              : detail == WITH_SCOPES ? name_shorten_instance(arena, place.name)
                                                      : place.name);
    const char *where = label_place(arena, place, detail == WITH_LINE ? place.line : 0);
    return *where ? arena_format(arena, "%s (%s)", name, where) : name;
}

static size_t *uses_of(Arena *arena, Map *uses, const char *label)
{
    return map_slot(arena, uses, label, strlen(label), 0);
}

/* A detail goes to the functions that share a label, if it tells some of them apart. */
const char **labels_make(Arena *arena, const FunctionPlace *places, size_t count, bool full_names)
{
    Arena scratch = {0};
    const char **labels = ARENA_NEW(arena, const char *, count);
    const char **names = ARENA_NEW(&scratch, const char *, count);
    const char **longer = ARENA_NEW(&scratch, const char *, count);
    for (size_t i = 0; i < count; i++)
        labels[i] = names[i] = label_of_place(arena, places[i], full_names);
    for (LabelDetail detail = full_names ? WITH_FILE : 0; detail < DETAIL_COUNT; detail++) {
        Map before = {0}, after = {0};
        for (size_t i = 0; i < count; i++)
            ++*uses_of(&scratch, &before, labels[i]);
        for (size_t i = 0; i < count; i++) {
            bool is_shared = *uses_of(&scratch, &before, labels[i]) > 1;
            longer[i] = is_shared ? add_detail(arena, names[i], places[i], detail) : labels[i];
            ++*uses_of(&scratch, &after, longer[i]);
        }
        for (size_t i = 0; i < count; i++) {
            size_t sharing = *uses_of(&scratch, &after, longer[i]);
            if (sharing < *uses_of(&scratch, &before, labels[i]))
                labels[i] = longer[i];
            names[i] = detail < WITH_FILE ? labels[i] : names[i];
        }
    }
    arena_free(&scratch);
    return labels;
}
