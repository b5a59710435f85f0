#include "project/inputs.h"

#include "base/files/file.h"
#include "base/map.h"
#include "source/language.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    InputList *inputs;
    Map seen;     /* of device and inode numbers */
    size_t found; /* files, counting repeats */
} InputSearch;

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static void add_file(InputSearch *search, const char *path, const struct stat *status, bool named)
{
    uint64_t identity[] = {status->st_dev, status->st_ino};
    size_t index = search->inputs->count;
    search->found++;
    index = *map_slot(search->arena, &search->seen, identity, sizeof identity, index);
    if (index == search->inputs->count)
        LIST_PUSH(search->arena, search->inputs, (Input){path});
    search->inputs->items[index].named |= named;
}

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool add_folder(InputSearch *search, const char *folder, Error *error)
{
    Arena *arena = search->arena;
    StringList names = {0};
    if (!folder_list(arena, folder, &names, error))
        return false;
    const char *slash = file_has_suffix(folder, "/") ? "" : "/";
    for (size_t i = 0; i < names.count; i++) {
        if (names.items[i][0] == '.')
            continue;
        const char *path = strcmp(folder, ".") == 0 && strcmp(names.items[i], "-") != 0
                               ? names.items[i]
                               : arena_format(arena, "%s%s%s", folder, slash, names.items[i]);
        struct stat status;
        if (is_real_folder(path)) {
            if (!add_folder(search, path, error))
                LIST_PUSH(arena, search->inputs,
                          (Input){path, false, arena_string(arena, error->message)});
        } else if (file_has_suffix(path, ".c") || file_has_suffix(path, ".h")) {
            if (stat(path, &status) != 0) /* a dead link: opening it will give the reason */
                LIST_PUSH(arena, search->inputs, (Input){path});
            else if (S_ISREG(status.st_mode))
                add_file(search, path, &status, false);
        }
    }
    return true;
}

static bool add_path(InputSearch *search, const char *path, Error *error)
{
    struct stat status = {0};
    if (!is_standard_input(path) && stat(path, &status) != 0)
        return error_system(error, path, "open");
    if (!S_ISDIR(status.st_mode)) {
        add_file(search, path, &status, true);
        return true;
    }
    size_t before = search->found;
    return add_folder(search, path, error) &&
           (search->found > before || error_at(error, path, 0, "holds no .c or .h files"));
}

bool inputs_find(Arena *arena, const StringList *paths, InputList *inputs, Error *error)
{
    InputSearch search = {arena, inputs};
    for (size_t i = 0; i < paths->count; i++)
        if (!add_path(&search, paths->items[i], error))
            return false;
    return true;
}

bool inputs_below(Arena *arena, const char *folder, const char **absolute, StringList *files,
                  Error *error)
{
    *absolute = file_is_folder(folder) ? file_resolve(arena, folder) : NULL;
    if (!*absolute)
        return error_at(error, folder, 0, "no such folder");
    InputList inputs = {0};
    if (!inputs_find(arena, &(StringList){absolute, 1, 1}, &inputs, error))
        return false;
    for (size_t i = 0; i < inputs.count; i++)
        LIST_PUSH(arena, files, inputs.items[i].path);
    return true;
}

bool inputs_check_found(const StringList *paths, const Result *result, Error *error)
{
    bool ok = result->functions.count > 0 || result->skipped.count > 0;
    for (size_t i = 0; i < paths->count; i++)
        ok = ok || language_is_c(paths->items[i]) || file_is_folder(paths->items[i]);
    if (ok)
        return true;
    error_at(error, input_name(paths->items[0]), 0, "no functions found");
    return error_hint(error, "perfcast reads C, and loose statements need a function around them");
}

const char *input_name(const char *path)
{
    return is_standard_input(path) ? "<stdin>" : path;
}

bool input_read(Arena *arena, const char *path, Bytes *text, Error *error)
{
    return is_standard_input(path) ? file_read_descriptor(arena, STDIN_FILENO, input_name(path),
                                                          LARGEST_SOURCE, text, error)
                                   : file_read(arena, path, LARGEST_SOURCE, text, error);
}

Source *input_open(const char *path, const SourceOptions *options, Error *error)
{
    Arena arena = {0};
    Bytes text;
    Source *source = input_read(&arena, path, &text, error)
                         ? source_parse(input_name(path), text.bytes, text.size, options, error)
                         : NULL;
    arena_free(&arena);
    return source;
}
