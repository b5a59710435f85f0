/* The labels are one section of a data folder, and each space of timings is another. A section is
 * merged in memory, starting from what the target has. Its lock is held until it is written. */
#include "cluster/merge.h"

#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/map.h"
#include "corpus/provenance.h"
#include "flags/space.h"
#include "records/fact_labels.h"

#include <string.h>

enum { LARGEST_FILE = 256 << 20, SECTIONS = 1 + SPACE_COUNT };

/* A file of the target, as it will be after the merge. */
typedef struct {
    const char *path;
    const char *first; /* the file that it was first read from */
    Bytes labels;      /* as they were read, so that the copy is exact */
    Bytes facts;       /* those beside the labels, if they have any */
    Provenance provenance;
    Timings timings;
    bool is_changed;
} MergedFile;

typedef struct {
    Arena *arena;
    const char *name; /* its folder, within a data folder */
    bool holds_labels, replaces;
    MergeCounts *counts;
    LIST(MergedFile) files;
    Map offers; /* from each item of the sources to an index in `offerers` */
    StringList offerers;
} MergeSection;

/* An item of a source: one label file, or one program's times. */
typedef struct {
    const char *what, *path; /* the item's name, and the file that has it */
    bool is_new, is_same;    /* compared with what is merged so far */
} Offer;

static const char *offer_key(const MergeSection *section, const MergedFile *file, const char *what)
{
    return arena_format(section->arena, "%s/%s", file->path, what);
}

static const char *times_name(const MergeSection *section, const Sweep *sweep)
{
    return arena_format(section->arena, "times for %s", sweep->program);
}

static bool accept_offer(MergeSection *section, MergedFile *file, Offer offer, Error *error)
{
    const char *key = offer_key(section, file, offer.what);
    size_t fresh = section->offerers.count;
    size_t first = *map_slot(section->arena, &section->offers, key, strlen(key), fresh);
    if (first == fresh)
        LIST_PUSH(section->arena, &section->offerers, offer.path);
    if (offer.is_same) {
        section->counts->same += first == fresh;
        return true;
    }
    if (first != fresh) {
        error_at(error, offer.path, 0, "has other %s than %s", offer.what,
                 section->offerers.items[first]);
        return error_hint(error, "keep one of the two, and start shards with empty --data folders");
    }
    if (!offer.is_new && !section->replaces) {
        error_at(error, offer.path, 0, "has other %s than %s", offer.what, file->path);
        return error_hint(error, "replace those with --force");
    }
    ++*(offer.is_new ? &section->counts->added : &section->counts->replaced);
    file->is_changed = true;
    return true;
}

static bool read_file(MergeSection *section, const char *path, MergedFile *file, Error *error)
{
    *file = (MergedFile){path, path};
    if (!section->holds_labels)
        return timings_read(section->arena, path, &file->timings, error);
    LabelSet set;
    if (!labels_read(section->arena, path, &set, error))
        return false;
    file->provenance = provenance_of_labels(&set);
    const char *facts = fact_labels_path(section->arena, path);
    return file_read(section->arena, path, LARGEST_FILE, &file->labels, error) &&
           (!file_exists(facts) ||
            file_read(section->arena, facts, LARGEST_FILE, &file->facts, error));
}

static bool offer_labels(MergeSection *section, MergedFile *file, const MergedFile *source,
                         Error *error)
{
    Bytes old = file->labels, new = source->labels;
    bool is_same = old.bytes && old.size == new.size &&memcmp(old.bytes, new.bytes, new.size) == 0;
    file->is_changed |= source->facts.bytes && !file->facts.bytes;
    file->labels = new;
    file->facts = is_same && !source->facts.bytes ? file->facts : source->facts;
    file->provenance = source->provenance;
    return accept_offer(section, file, (Offer){"labels", source->path, !old.bytes, is_same}, error);
}

static bool offer_timings(MergeSection *section, MergedFile *file, const MergedFile *source,
                          Error *error)
{
    Timings *timings = &file->timings;
    if (timings->sets.count == 0)
        timings->sets = source->timings.sets;
    if (!timings_have_sets(timings, &source->timings.sets))
        return error_at(error, source->path, 1, "holds times for other sets of flags than %s",
                        file->first);
    for (size_t i = 0; i < source->timings.sweeps.count; i++) {
        const Sweep *sweep = &source->timings.sweeps.items[i];
        const Sweep *old = timings_find(timings, sweep->program);
        Offer offer = {times_name(section, sweep), source->path, !old,
                       old && sweep_equals(old, sweep, timings->sets.count)};
        if (!accept_offer(section, file, offer, error))
            return false;
        timings_put(section->arena, timings, sweep);
    }
    return true;
}

static MergedFile *find_file(MergeSection *section, const char *path, const char *source)
{
    for (size_t i = 0; i < section->files.count; i++)
        if (strcmp(section->files.items[i].path, path) == 0)
            return &section->files.items[i];
    LIST_PUSH(section->arena, &section->files, (MergedFile){path, source});
    return &section->files.items[section->files.count - 1];
}

static bool list_files(const MergeSection *section, const char *data, StringList *paths,
                       Error *error)
{
    const char *folder = arena_format(section->arena, "%s/%s", data, section->name);
    StringList names = {0};
    if (file_exists(folder) && !folder_list(section->arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.' && file_has_suffix(names.items[i], ".jsonl"))
            LIST_PUSH(section->arena, paths,
                      arena_format(section->arena, "%s/%s", folder, names.items[i]));
    return true;
}

/* The file that the item `what` came from. */
static const char *origin_of(const MergeSection *section, const MergedFile *file, const char *what)
{
    const char *key = offer_key(section, file, what);
    size_t place;
    return map_find(&section->offers, key, strlen(key), &place) ? section->offerers.items[place]
                                                                : file->path;
}

static bool check_provenance(const MergeSection *section, Error *error)
{
    Provenance known = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < section->files.count; i++) {
        const MergedFile *file = &section->files.items[i];
        ok = provenance_join(section->arena, &known, file->provenance,
                             origin_of(section, file, "labels"), error);
        for (size_t j = 0; ok && j < file->timings.sweeps.count; j++) {
            const Sweep *sweep = &file->timings.sweeps.items[j];
            ok = provenance_join(section->arena, &known, provenance_of_sweep(sweep),
                                 origin_of(section, file, times_name(section, sweep)), error);
        }
    }
    return ok;
}

static bool merge_section(MergeSection *section, const StringList *offered, const char *target,
                          Error *error)
{
    StringList own = {0};
    if (!list_files(section, target, &own, error))
        return false;
    for (size_t i = 0; i < own.count; i++)
        if (!read_file(section, own.items[i], find_file(section, own.items[i], NULL), error))
            return false;
    for (size_t i = 0; i < offered->count; i++) {
        const char *from = offered->items[i];
        const char *to =
            arena_format(section->arena, "%s/%s/%s", target, section->name, file_name(from));
        MergedFile source;
        if (!read_file(section, from, &source, error) ||
            !(section->holds_labels ? offer_labels : offer_timings)(
                section, find_file(section, to, from), &source, error))
            return false;
    }
    return check_provenance(section, error);
}

/* Sets `*lock` unless the sources have nothing of this section. */
static bool plan_section(MergeSection *section, const StringList *sources, const char *target,
                         int *lock, Error *error)
{
    StringList offered = {0};
    for (size_t i = 0; i < sources->count; i++)
        if (!list_files(section, sources->items[i], &offered, error))
            return false;
    if (offered.count == 0)
        return true;
    *lock = lock_folder(arena_format(section->arena, "%s/%s", target, section->name), error);
    return *lock >= 0 && merge_section(section, &offered, target, error);
}

/* Facts never stay beside labels of another run. */
static bool write_labels(Arena *arena, const MergedFile *file, Error *error)
{
    const char *facts = fact_labels_path(arena, file->path);
    return (file->facts.bytes ? file_write(facts, file->facts.bytes, file->facts.size, error)
                              : folder_remove(facts, error)) &&
           file_write(file->path, file->labels.bytes, file->labels.size, error);
}

static bool write_section(const MergeSection *section, Error *error)
{
    for (size_t i = 0; i < section->files.count; i++) {
        const MergedFile *file = &section->files.items[i];
        if (file->is_changed &&
            !(section->holds_labels ? write_labels(section->arena, file, error)
                                    : timings_write(file->path, &file->timings, error)))
            return false;
    }
    return true;
}

static bool check_sources(Arena *arena, const StringList *sources, Error *error)
{
    for (size_t i = 0; i < sources->count; i++) {
        const char *source = sources->items[i];
        if (!file_is_folder(source))
            return error_at(error, source, 0, "no such folder");
        if (!file_is_folder(arena_format(arena, "%s/labels", source)) &&
            !file_is_folder(arena_format(arena, "%s/timings", source))) {
            error_at(error, source, 0, "holds neither labels nor timings");
            return error_hint(error, "name the folders that the shards had as --data");
        }
    }
    return true;
}

bool merge_data(const StringList *sources, const char *target, bool replaces, MergeResult *merged,
                Error *error)
{
    Arena arena = {0};
    *merged = (MergeResult){0};
    MergeSection sections[SECTIONS] = {{&arena, "labels", true, replaces, &merged->labels}};
    for (Space space = 0; space < SPACE_COUNT; space++)
        sections[1 + space] =
            (MergeSection){&arena, arena_format(&arena, "timings/%s", space_name(space)), false,
                           replaces, &merged->timings};
    int locks[SECTIONS];
    bool ok = check_sources(&arena, sources, error);
    for (size_t i = 0; i < SECTIONS; i++) {
        locks[i] = -1;
        ok = ok && plan_section(&sections[i], sources, target, &locks[i], error);
    }
    for (size_t i = 0; i < SECTIONS; i++) {
        ok = ok && write_section(&sections[i], error);
        lock_release(locks[i]);
    }
    arena_free(&arena);
    return ok;
}
