#include "corpus/provenance.h"

#include "base/files/file.h"
#include "base/files/lock.h"
#include "pipeline/host_cpu.h"

#include <stdio.h>
#include <string.h>

Provenance provenance_of_labels(const LabelSet *set)
{
    return (Provenance){set->cpu, .compiler = set->compiler};
}

Provenance provenance_of_sweep(const Sweep *sweep)
{
    return (Provenance){sweep->cpu, sweep->cpu_model, sweep->compiler};
}

/* Processors with the same core differ in caches and memory, and so in what flags gain. Linux names
 * an Arm core by its part number. */
static const char *processor_model(Arena *arena)
{
    FILE *stream = fopen("/proc/cpuinfo", "re");
    char line[256], name[128];
    bool found = false;
    while (stream && !found && fgets(line, sizeof line, stream))
        found = sscanf(line, "model name : %127[^\n]", name) == 1 ||
                sscanf(line, "CPU part : %127[^\n]", name) == 1;
    if (stream)
        fclose(stream);
    return found ? arena_string(arena, name) : NULL;
}

Provenance provenance_of_host(Arena *arena, const char *compiler)
{
    return (Provenance){arena_string(arena, host_detect().name), processor_model(arena), compiler};
}

static bool is_known(const char *part)
{
    return part && *part;
}

const char *provenance_text(Arena *arena, const Provenance *provenance)
{
    const char *text = is_known(provenance->cpu) ? provenance->cpu : "an unknown CPU";
    if (is_known(provenance->model))
        text = arena_format(arena, "%s (%s)", text, provenance->model);
    if (is_known(provenance->compiler))
        text = arena_format(arena, "%s with %s", text, provenance->compiler);
    return text;
}

static bool join_part(Arena *arena, const char **known, const char *other)
{
    if (!is_known(*known) && is_known(other))
        *known = arena_string(arena, other);
    return !is_known(other) || strcmp(*known, other) == 0;
}

bool provenance_join(Arena *arena, Provenance *known, Provenance other, const char *path,
                     Error *error)
{
    Provenance before = *known;
    if (join_part(arena, &known->cpu, other.cpu) && join_part(arena, &known->model, other.model) &&
        join_part(arena, &known->compiler, other.compiler))
        return true;
    error_at(error, path, 0, "figures from %s cannot be mixed with figures from %s",
             provenance_text(arena, &other), provenance_text(arena, &before));
    return error_hint(error, "give each CPU and compiler a --data folder of its own");
}

/* Trying both readers is cheap, since each rejects the other's format at the first line. */
static bool join_file(Arena *arena, Provenance *known, const char *path, Error *error)
{
    Arena scratch = {0};
    Error ignored;
    LabelSet set;
    Timings timings;
    bool ok = true;
    if (labels_read(&scratch, path, &set, &ignored))
        ok = provenance_join(arena, known, provenance_of_labels(&set), path, error);
    else if (timings_read(&scratch, path, &timings, &ignored))
        for (size_t i = 0; ok && i < timings.sweeps.count; i++)
            ok = provenance_join(arena, known, provenance_of_sweep(&timings.sweeps.items[i]), path,
                                 error);
    arena_free(&scratch);
    return ok;
}

static bool is_of_recipes(Arena *arena, const char *name, const RecipeList *recipes)
{
    static const char *const suffixes[] = {".O0.jsonl", ".O2.jsonl", ".jsonl"};
    for (size_t i = 0; recipes && i < COUNT_OF(suffixes); i++)
        if (file_has_suffix(name, suffixes[i]))
            return recipes_find(recipes,
                                arena_copy(arena, name, strlen(name) - strlen(suffixes[i])));
    return false;
}

bool provenance_join_folder(Arena *arena, Provenance *known, const char *folder,
                            const RecipeList *except, Error *error)
{
    StringList names = {0};
    if (file_is_folder(folder) && !folder_list(arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (file_has_suffix(name, ".jsonl") && !is_of_recipes(arena, name, except) &&
            !join_file(arena, known, arena_format(arena, "%s/%s", folder, name), error))
            return false;
    }
    return true;
}

bool data_owner_check(DataOwner *owner, Error *error)
{
    Arena arena = {0};
    Provenance known = owner->ours;
    bool ok = owner->is_ours ||
              provenance_join_folder(&arena, &known, owner->folder, owner->replaced, error);
    arena_free(&arena);
    return ok;
}

int data_owner_enter(DataOwner *owner, Error *error)
{
    int lock = lock_folder(owner->folder, error);
    if (lock < 0 || data_owner_check(owner, error))
        return lock;
    lock_release(lock);
    return -1;
}

void data_owner_leave(DataOwner *owner, int lock, bool wrote)
{
    if (wrote)
        owner->is_ours = true;
    lock_release(lock);
}
