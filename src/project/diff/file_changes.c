/* A file that is gone and one that is new are the same file if they share half of their lines. Git
 * is not asked, since it sees no rename until that is staged, and would run the user's filters. */
#include "project/diff/file_changes.h"

#include "source/excerpt.h"
#include "source/source.h"

#include <string.h>

static const double least_likeness = 0.5, same_name_bonus = 0.25;

static bool read_code(Arena *arena, const char *path, Bytes *text)
{
    return file_is_regular(path) && file_read(arena, path, LARGEST_SOURCE, text, &(Error){0});
}

static void add_file(Arena *arena, const Revision *revision, FileChanges *changes, FileChange file)
{
    Arena scratch = {0};
    Bytes then, now;
    file.differs = true;
    if (file.now && read_code(&scratch, file.now, &now)) {
        file.includes = revision_list_includes(arena, now);
        file.differs =
            !file.then ||
            !read_code(&scratch, revision_copy_of(&scratch, revision, file.then), &then) ||
            then.size != now.size || memcmp(then.bytes, now.bytes, now.size) != 0;
    }
    LIST_PUSH(arena, &changes->files, file);
    arena_free(&scratch);
}

static Snippets lines_of(Arena *arena, const char *path)
{
    Bytes text;
    return read_code(arena, path, &text) ? excerpt_lines(arena, text.bytes) : (Snippets){0};
}

typedef struct {
    FileChange *file;
    Snippets lines;
} RenameCandidate;

typedef LIST(RenameCandidate) Candidates;

static double likeness(const RenameCandidate *gone, const RenameCandidate *fresh)
{
    if (!gone->file->then || fresh->file->then ||
        file_has_suffix(gone->file->then, ".c") != file_has_suffix(fresh->file->now, ".c"))
        return 0;
    bool same_name = strcmp(file_name(gone->file->then), file_name(fresh->file->now)) == 0;
    return excerpt_likeness(&gone->lines, &fresh->lines) + same_name * same_name_bonus;
}

static bool has_better(const Candidates *gone, const RenameCandidate *fresh, double score)
{
    for (size_t i = 0; i < gone->count; i++)
        if (likeness(&gone->items[i], fresh) > score)
            return true;
    return false;
}

/* The entry of a file that is found again is left with neither path. */
static void follow_renames(const Revision *revision, FileChanges *changes)
{
    Arena scratch = {0};
    Candidates gone = {0}, fresh = {0};
    FileChange *files = changes->files.items, *end = files + changes->files.count;
    for (FileChange *file = files; file < end; file++)
        if (!file->now)
            LIST_PUSH(
                &scratch, &gone,
                (RenameCandidate){
                    file, lines_of(&scratch, revision_copy_of(&scratch, revision, file->then))});
    for (FileChange *file = files; gone.count > 0 && file < end; file++)
        if (!file->then)
            LIST_PUSH(&scratch, &fresh, (RenameCandidate){file, lines_of(&scratch, file->now)});
    for (size_t i = 0; i < gone.count; i++) {
        const RenameCandidate *best = NULL;
        double most = 0;
        for (size_t k = 0; k < fresh.count; k++) {
            double score = likeness(&gone.items[i], &fresh.items[k]);
            best = score > most ? &fresh.items[k] : best;
            most = score > most ? score : most;
        }
        if (best && most >= least_likeness && !has_better(&gone, best, most)) {
            best->file->then = gone.items[i].file->then;
            gone.items[i].file->then = NULL;
        }
    }
    arena_free(&scratch);
}

static void index_files(Arena *arena, FileChanges *changes)
{
    Map included = {0};
    size_t kept = 0;
    for (size_t i = 0; i < changes->files.count; i++) {
        FileChange file = changes->files.items[i];
        for (size_t k = 0; k < file.includes.count; k++)
            map_slot(arena, &included, file.includes.items[k], strlen(file.includes.items[k]), 0);
        if (file.now)
            map_slot(arena, &changes->places, file.now, strlen(file.now), kept);
        if (file.now || file.then)
            changes->files.items[kept++] = file;
    }
    changes->files.count = kept;
    for (size_t i = 0; i < kept; i++) {
        FileChange *file = &changes->files.items[i];
        const char *name = file_name(file->now ? file->now : file->then);
        file->is_included = map_find(&included, name, strlen(name), NULL);
    }
}

FileChanges file_changes_find(Arena *arena, const Revision *revision)
{
    FileChanges changes = {0};
    Map known = {0};
    for (size_t i = 0; i < revision->then.count; i++) {
        const char *path = revision->then.items[i];
        map_slot(arena, &known, path, strlen(path), 1);
        add_file(arena, revision, &changes, (FileChange){path, file_exists(path) ? path : NULL});
    }
    for (size_t i = 0; i < revision->now.count; i++) {
        const char *path = revision->now.items[i];
        if (++*map_slot(arena, &known, path, strlen(path), 0) == 1)
            add_file(arena, revision, &changes, (FileChange){NULL, path});
    }
    follow_renames(revision, &changes);
    index_files(arena, &changes);
    return changes;
}

const FileChange *file_changes_at(Arena *arena, const FileChanges *changes, const char *path)
{
    const char *whole = file_resolve(arena, path);
    size_t place;
    return whole && map_find(&changes->places, whole, strlen(whole), &place)
               ? &changes->files.items[place]
               : NULL;
}

bool *file_changes_includers(Arena *arena, const FileChanges *changes, const FileChange *header)
{
    bool *includes = ARENA_NEW(arena, bool, changes->files.count);
    Map names = {0};
    const char *name = file_name(header->now ? header->now : header->then);
    map_slot(arena, &names, name, strlen(name), 0);
    for (size_t before = 0; before < names.count;) {
        before = names.count;
        for (size_t i = 0; i < changes->files.count; i++) {
            const FileChange *file = &changes->files.items[i];
            for (size_t k = 0; !includes[i] && k < file->includes.count; k++)
                includes[i] = map_find(&names, file->includes.items[k],
                                       strlen(file->includes.items[k]), NULL);
            if (includes[i])
                map_slot(arena, &names, file_name(file->now), strlen(file_name(file->now)), 0);
        }
    }
    return includes;
}
