#include "flags/model_file.h"

#include "base/files/resource.h"
#include "records/json.h"

/* Goes up when a model's inputs change their meaning. */
enum { INPUTS_VERSION = 1 };

bool flags_model_write(const char *path, const char *kind, const char *compiler, WeightFile *file,
                       Error *error)
{
    json_object_update_new(file->description,
                           json_pack("{ss si so}", "kind", kind, "version", INPUTS_VERSION,
                                     "compiler", json_text(compiler)));
    bool ok = weight_file_write(path, file, error);
    json_decref(file->description);
    return ok;
}

const char *flags_model_read(Arena *arena, const char *path, const char *shipped, const char *kind,
                             const char **compiler, WeightFile *file, Error *error)
{
    path = path ? path : resource_find(arena, shipped, error);
    if (!path || !weight_file_read(arena, path, kind, file, error))
        return NULL;
    int version = 0;
    if (json_unpack(file->description, "{si ss}", "version", &version, "compiler", compiler) == 0 &&
        version == INPUTS_VERSION) {
        *compiler = arena_string(arena, *compiler);
        return path;
    }
    json_decref(file->description);
    error_at(error, path, 0, "a %s of version %d, but this perfcast reads %d", kind, version,
             INPUTS_VERSION);
    error_hint(error, "use the perfcast that made it, or train it again");
    return NULL;
}
