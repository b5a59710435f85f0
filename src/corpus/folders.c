#include "corpus/folders.h"

#include "base/files/file.h"

Folders folders_default(Arena *arena)
{
    return (Folders){"corpus", "data", folder_user_cache(arena)};
}

const char *folders_labels(Arena *arena, const Folders *folders)
{
    return arena_format(arena, "%s/labels", folders->data);
}
