#include "project/diff/file_choice.h"

#include "project/inputs.h"

#include <string.h>

const char *change_latest_path(const FileChange *file)
{
    return file->now ? file->now : file->then;
}

bool change_is_unit(const FileChange *file)
{
    return file_has_suffix(change_latest_path(file), ".c");
}

FilePlan *comparison_plan(const ComparedFiles *comparison, const FileChange *file)
{
    return &comparison->plans[file - comparison->changes.files.items];
}

void comparison_skip(ComparedFiles *comparison, const char *path, const char *reason)
{
    LIST_PUSH(comparison->arena, &comparison->diff->skipped, (Skipped){path, NULL, reason});
}

static bool ask_for(ComparedFiles *comparison, const Input *input)
{
    Arena *arena = comparison->arena;
    bool is_inside = revision_path(arena, &comparison->revision, input->path);
    if (!is_inside && input->named)
        return error_at(comparison->error, input_name(input->path), 0,
                        "not in this git repository");
    const FileChange *file = file_changes_at(arena, &comparison->changes, input->path);
    if (file) {
        FilePlan *plan = comparison_plan(comparison, file);
        *plan = (FilePlan){input->path, input->named, true, plan->is_built};
    } else if (input->problem) {
        comparison_skip(comparison, input->path, input->problem);
        comparison->diff->uncompared++;
    } else if (is_inside && (input->named || file_has_suffix(input->path, ".c"))) {
        comparison_skip(comparison, input->path, "git does not track it here");
        comparison->diff->uncompared += input->named;
    }
    return true;
}

bool path_lies_below(const char *path, const char *folder)
{
    size_t size = folder && strcmp(folder, "/") != 0 ? strlen(folder) : 0;
    return path && folder && strncmp(path, folder, size) == 0 && path[size] == '/';
}

/* What is gone from a folder, or has moved out of it, is among its changes. */
static void ask_below(ComparedFiles *comparison, const char *folder)
{
    const char *whole = file_resolve(comparison->arena, folder);
    for (size_t i = 0; i < comparison->changes.files.count; i++) {
        const FileChange *file = &comparison->changes.files.items[i];
        comparison->plans[i].is_asked |=
            path_lies_below(file->now, whole) || path_lies_below(file->then, whole);
    }
}

static void note_build(ComparedFiles *comparison, const StringList *sources)
{
    for (size_t i = 0; i < comparison->changes.files.count; i++) {
        const FileChange *file = &comparison->changes.files.items[i];
        comparison->plans[i].is_built =
            change_is_unit(file) && !comparison->request->build.database;
    }
    for (size_t i = 0; i < sources->count; i++) {
        const FileChange *file =
            file_changes_at(comparison->arena, &comparison->changes, sources->items[i]);
        if (file)
            comparison_plan(comparison, file)->is_built = true;
    }
}

/* A database may be older than a rename. */
static void ask_beside_build(ComparedFiles *comparison)
{
    for (size_t i = 0; i < comparison->changes.files.count; i++) {
        const FileChange *file = &comparison->changes.files.items[i];
        FilePlan *plan = &comparison->plans[i];
        if (plan->is_asked || !file->differs || !file->then)
            continue;
        plan->is_asked = file->is_included || file->now != file->then;
        if (!plan->is_asked && change_is_unit(file))
            comparison_skip(comparison, path_from_here(comparison->arena, file->now),
                            "it has changed, but the build does not compile it");
    }
}

bool comparison_choose_files(ComparedFiles *comparison, const StringList *paths)
{
    Arena *arena = comparison->arena;
    StringList sources = build_sources(arena, &comparison->request->build, &(StringList){0});
    InputList inputs = {0};
    note_build(comparison, &sources);
    if (!inputs_find(arena, paths->count > 0 ? paths : &sources, &inputs, comparison->error))
        return false;
    for (size_t i = 0; i < inputs.count; i++) {
        inputs.items[i].named &= paths->count > 0;
        if (!ask_for(comparison, &inputs.items[i]))
            return false;
    }
    for (size_t i = 0; i < paths->count; i++)
        ask_below(comparison, paths->items[i]);
    if (paths->count == 0 && comparison->request->build.database)
        ask_beside_build(comparison);
    else if (paths->count == 0)
        ask_below(comparison, ".");
    return true;
}

bool comparison_follow_headers(ComparedFiles *comparison)
{
    const FileChanges *changes = &comparison->changes;
    bool any_differs = false;
    for (size_t i = 0; i < changes->files.count; i++) {
        const FileChange *file = &changes->files.items[i];
        if (change_is_unit(file) && !file->is_included)
            continue;
        any_differs |= file->differs && file->then;
        if (!file->differs || !comparison->plans[i].is_asked)
            continue;
        const bool *includes = file_changes_includers(comparison->arena, changes, file);
        for (size_t k = 0; k < changes->files.count; k++)
            comparison->plans[k].is_asked |= includes[k] && comparison->plans[k].is_built;
    }
    return any_differs;
}
