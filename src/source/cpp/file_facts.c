#include "source/cpp/file_facts.h"

#include "base/files/file.h"
#include "base/files/stamp.h"

#include <string.h>

static FileFact *find(FileFacts *facts, const char *path)
{
    size_t place = *map_slot(&facts->arena, &facts->places, path, strlen(path), facts->all.count);
    if (place == facts->all.count) {
        FileFact *fact = ARENA_NEW(&facts->arena, FileFact, 1);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            *fact = (FileFact){true,
                               {status.st_dev, status.st_ino},
                               file_stamp_of(&status),
                               (size_t)status.st_size};
        LIST_PUSH(&facts->arena, &facts->all, fact);
    }
    return facts->all.items[place];
}

const FileFact *file_facts_find(FileFacts *facts, const char *path)
{
    return find(facts, path);
}

const char *file_facts_resolve(FileFacts *facts, const char *path)
{
    FileFact *fact = find(facts, path);
    if (!fact->is_resolved)
        fact->resolved = file_resolve(&facts->arena, path);
    fact->is_resolved = true;
    return fact->resolved;
}

void file_facts_forget(FileFacts *facts)
{
    arena_free(&facts->arena);
    *facts = (FileFacts){0};
}
