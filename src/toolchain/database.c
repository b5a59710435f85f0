/* Entries are grouped by the file that they lead to, however they spell it. For borrowing, every
 * folder above a C file remembers the nearest one below it, overall and of each name; a file
 * without an entry walks up its own folders until one remembers something. */
#include "toolchain/database.h"

#include "base/files/file.h"
#include "base/map.h"
#include "toolchain/command_line.h"
#include "toolchain/database_entries.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    bool is_c;
    LIST(const DatabaseEntry *) entries;
} ListedFile;

struct CompileDatabase {
    const char *path;
    LIST(ListedFile) files;
    /* Each gives a place in `files`. */
    Map by_name;       /* a link to a file is a name of its own: it may be built in its own way */
    Map by_target;     /* with every link followed */
    Map nearest_files; /* by "FOLDER/" and by "FOLDER/STEM" */
};

/* `path` with the links among its folders followed. */
static const char *name_of(Arena *arena, const char *path)
{
    const char *folder = file_resolve(arena, dirname(arena_string(arena, path)));
    return folder ? command_line_path(arena, folder, basename(arena_string(arena, path))) : path;
}

static size_t depth(const char *path)
{
    size_t slashes = 0;
    for (; *path; path++)
        slashes += *path == '/';
    return slashes;
}

/* The keys of `nearest_files` for `path`, best first. */
static StringList nearest_keys(Arena *arena, const char *path)
{
    const char *name = basename(arena_string(arena, path)), *dot = strrchr(name, '.');
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    StringList keys = {0};
    for (int length = (int)strlen(path); length > 0; length--) {
        if (path[length - 1] != '/')
            continue;
        LIST_PUSH(arena, &keys, arena_format(arena, "%.*s%.*s", length, path, stem, name));
        LIST_PUSH(arena, &keys, arena_copy(arena, path, (size_t)length));
    }
    return keys;
}

static void add_to_nearest(Arena *arena, Arena *scratch, CompileDatabase *database, size_t index)
{
    const ListedFile *files = database->files.items;
    StringList keys = nearest_keys(scratch, files[index].path);
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = keys.items[i];
        size_t *nearest = map_slot(arena, &database->nearest_files, key, strlen(key), index);
        if (depth(files[index].path) < depth(files[*nearest].path))
            *nearest = index;
    }
}

/* An entry whose file is gone, or is yet to be generated, is passed over. */
static void add_entry(Arena *arena, Arena *scratch, CompileDatabase *database,
                      const DatabaseEntry *entry)
{
    const char *path = command_line_path(scratch, entry->directory, entry->file);
    const char *target = file_resolve(scratch, path);
    if (!target)
        return;
    const char *name = name_of(scratch, path);
    size_t index = *map_slot(arena, &database->by_name, name, strlen(name), database->files.count);
    if (index == database->files.count) {
        LIST_PUSH(arena, &database->files,
                  (ListedFile){arena_string(arena, target), file_has_suffix(name, ".c")});
        map_slot(arena, &database->by_target, target, strlen(target), index);
        if (database->files.items[index].is_c)
            add_to_nearest(arena, scratch, database, index);
    }
    LIST_PUSH(arena, &database->files.items[index].entries, entry);
}

static bool refuse_without_c(Arena *arena, const char *path, const DatabaseEntries *entries,
                             Error *error)
{
    for (size_t i = 0; i < entries->count; i++) {
        const DatabaseEntry *entry = &entries->items[i];
        if (!file_has_suffix(entry->file, ".c"))
            continue;
        error_at(error, path, entry->line, "none of its C files exists, such as %s",
                 command_line_path(arena, entry->directory, entry->file));
        return error_hint(error, "if the project has moved, configure the build again");
    }
    error_at(error, path, 0, "lists no C files");
    return error_hint(error, "if Bear wrote it, run Bear on a clean build");
}

const CompileDatabase *database_open(Arena *arena, const char *path, Error *error)
{
    if (file_is_folder(path))
        path = command_line_path(arena, path, "compile_commands.json");
    DatabaseEntries entries = {0};
    if (!database_entries_read(arena, path, &entries, error)) {
        if (!file_exists(path))
            error_hint(error, "run CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or "
                              "`bear -- make`, to write one");
        return NULL;
    }
    const char *target = file_resolve(arena, path);
    const char *home = target ? dirname(arena_string(arena, target)) : ".";

    CompileDatabase *database = ARENA_NEW(arena, CompileDatabase, 1);
    database->path = arena_string(arena, path);
    Arena scratch = {0};
    for (size_t i = 0; i < entries.count; i++) {
        entries.items[i].directory = command_line_path(arena, home, entries.items[i].directory);
        add_entry(arena, &scratch, database, &entries.items[i]);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return database->nearest_files.count > 0 || refuse_without_c(arena, path, &entries, error)
               ? database
               : NULL;
}

StringList database_sources(Arena *arena, const CompileDatabase *database)
{
    StringList paths = {0};
    for (size_t i = 0; i < database->files.count; i++)
        if (database->files.items[i].is_c)
            LIST_PUSH(arena, &paths, database->files.items[i].path);
    return paths;
}

bool database_has_only_c(const CompileDatabase *database)
{
    for (size_t i = 0; i < database->files.count; i++)
        if (!database->files.items[i].is_c)
            return false;
    return true;
}

const char *database_path(const CompileDatabase *database)
{
    return database->path;
}

static bool find(const Map *map, const char *key, size_t *index)
{
    return map_find(map, key, strlen(key), index);
}

static const ListedFile *find_file(Arena *arena, const CompileDatabase *database, const char *path,
                                   bool *borrowed)
{
    const char *name = name_of(arena, path), *target = file_resolve(arena, path);
    target = target ? target : name;
    size_t index = 0;
    *borrowed =
        !find(&database->by_name, name, &index) && !find(&database->by_target, target, &index);
    if (*borrowed) {
        StringList keys = nearest_keys(arena, target);
        LIST_PUSH(arena, &keys, "/");
        for (size_t i = 0; !find(&database->nearest_files, keys.items[i], &index);)
            i++;
    }
    return &database->files.items[index];
}

static bool read_arguments(Arena *arena, const DatabaseEntry *entry, CompileArguments *arguments,
                           Error *error)
{
    StringList words = entry->arguments;
    return (!entry->command || command_line_split(arena, entry->command, &words, error)) &&
           arguments_read(arena, &words, entry->directory, arguments, error);
}

/* An entry that cannot be read has no vote, and neither has one for another CPU. */
CompilerFamily database_family(const CompileDatabase *database)
{
    enum { MOST_VOTERS = 200 };
    size_t votes[FAMILY_COUNT] = {0}, count = database->files.count;
    Arena scratch = {0};
    for (size_t i = 0; i < count; i += 1 + count / MOST_VOTERS) {
        const ListedFile *file = &database->files.items[i];
        CompileArguments arguments;
        if (file->is_c && read_arguments(&scratch, file->entries.items[0], &arguments, &(Error){0}))
            votes[arguments.compiler.family] += !arguments_target(&arguments).cpu;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    CompilerFamily best = FAMILY_UNKNOWN;
    for (CompilerFamily family = 0; family < FAMILY_COUNT; family++)
        best = votes[family] > votes[best] ? family : best;
    return best;
}

double database_bytes(const CompileDatabase *database)
{
    Arena scratch = {0};
    StringList sources = database_sources(&scratch, database);
    double bytes = 0;
    struct stat status;
    for (size_t i = 0; i < sources.count; i++)
        bytes += stat(sources.items[i], &status) == 0 ? (double)status.st_size : 0;
    arena_free(&scratch);
    return bytes;
}

bool database_find(Arena *arena, const CompileDatabase *database, const char *path, bool optimized,
                   CompileArguments *arguments, DatabaseChoice *choice, Error *error)
{
    bool borrowed;
    const ListedFile *file = find_file(arena, database, path, &borrowed);
    for (size_t i = 0; i < file->entries.count; i++) {
        const DatabaseEntry *entry = file->entries.items[i];
        CompileArguments read;
        if (!read_arguments(arena, entry, &read, error))
            return error_place(error, database->path, entry->line);
        bool agrees = arguments_optimize(&read) == optimized;
        if (i == 0 || agrees) {
            *arguments = read;
            *choice =
                (DatabaseChoice){entry->line, file->entries.count, borrowed ? file->path : NULL};
        }
        if (agrees)
            break;
    }
    return true;
}
