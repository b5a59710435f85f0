#include "binary/object.h"

#include <string.h>

static bool open_with(Arena *arena, const char *path, bool reads_types, Object *object,
                      Error *error)
{
    *object = (Object){0};
    Bytes file;
    if (!file_read(arena, path, LARGEST_EXECUTABLE, &file, error) ||
        !image_load_with_debug(arena, path, file, &object->image, error))
        return false;
    object->elf = elf_memory(file.bytes, file.size);
    object->types = reads_types ? types_read(arena, object->elf) : types_create(arena);
    object->debug = debug_open(arena, object->elf);
    return object->image.ranges.count == 0 ||
           cfg_from_image(arena, path, &object->image, &object->cfg, error);
}

bool object_open(Arena *arena, const char *path, Object *object, Error *error)
{
    return open_with(arena, path, true, object, error);
}

bool object_open_linked(Arena *arena, const char *path, Object *object, Error *error)
{
    return open_with(arena, path, false, object, error);
}

void object_close(Object *object)
{
    debug_close(object->debug);
    elf_end(object->elf);
    *object = (Object){0};
}

const CfgFunction *object_function(const Object *object, const char *name)
{
    for (size_t i = 0; i < object->cfg.functions.count; i++)
        if (strcmp(object->cfg.functions.items[i].name, name) == 0)
            return &object->cfg.functions.items[i];
    return NULL;
}

CodePlaces object_locate(const Object *object, uint64_t address)
{
    CodePlaces places = {{{.file = ""}}, 1};
    if (object->debug)
        debug_locate(object->debug, address, &places);
    return places;
}
