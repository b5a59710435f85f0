/* A recipe is lines of `key: value`. An indented line continues the value above it, which is how
 * scripts are written. Lines are first gathered into fields, and then the fields are checked. */
#include "corpus/recipe.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"

#include <string.h>

#define FORMAT_VERSION "1"
#define SUFFIX ".recipe"
#define WORKLOAD_KEY "workload "
#define ALIKE_KEY "alike "
#define BUILD_PREFIX "build/"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+-_~"
enum { LARGEST_RECIPE = 1 << 20 };

typedef struct {
    const char *key, *value;
    int line;
} RecipeField;

typedef LIST(RecipeField) RecipeFields;

static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t", text[length - 1]))
        text[--length] = '\0';
    return text;
}

typedef struct {
    Arena *arena;
    RecipeFields *entries;
    Map keys;
    char *end; /* of the last value, which is extended in place in the file's text */
} RecipeReader;

static bool read_line(RecipeReader *reader, char *line, int number, Error *error)
{
    RecipeFields *entries = reader->entries;
    bool indented = *line == ' ' || *line == '\t';
    line = trim(line);
    if (!*line || *line == '#')
        return true;
    if (indented && entries->count > 0) {
        if (*entries->items[entries->count - 1].value)
            *reader->end++ = '\n';
        size_t length = strlen(line);
        reader->end = (char *)memmove(reader->end, line, length + 1) + length;
        return true;
    }
    const char *key = trim(strsep(&line, ":"));
    if (!line)
        return error_set(error, "expected 'key: value'");
    if (++*map_slot(reader->arena, &reader->keys, key, strlen(key), 0) > 1)
        return error_set(error, "'%s' is given twice", key);
    char *value = trim(line);
    LIST_PUSH(reader->arena, entries, (RecipeField){key, value, number});
    reader->end = value + strlen(value);
    return true;
}

static bool read_entries(Arena *arena, const char *path, RecipeFields *entries, Error *error)
{
    Bytes file;
    if (!text_read(arena, path, LARGEST_RECIPE, TEXT_BYTES, &file, error))
        return false;
    char *rest = file.bytes;
    text_unify_line_ends(rest);
    RecipeReader reader = {arena, entries};
    for (int number = 1; rest; number++)
        if (!read_line(&reader, strsep(&rest, "\n"), number, error))
            return error_place(error, path, number);
    return true;
}

/* Names end up in paths and arguments, so they may not have a slash or look like an option. */
static bool check_name(const char *name, const char *allowed, Error *error)
{
    if (*name && !strchr(".-", *name) && !name[strspn(name, allowed)])
        return true;
    error_set(error, "'%s' cannot be a name", name);
    return error_hint(error, "use letters, digits and .+-_~ and start with a letter or a digit");
}

static bool check_checksum(const char *text, Error *error)
{
    return (strlen(text) == SHA256_HEX_LENGTH && !text[strspn(text, "0123456789abcdef")]) ||
           error_set(error, "sha256 must be %d lower-case hexadecimal digits", SHA256_HEX_LENGTH);
}

static bool check_split(const char *split, Error *error)
{
    return strcmp(split, "train") == 0 || strcmp(split, "validation") == 0 ||
           strcmp(split, "test") == 0 ||
           error_set(error, "split must be train, validation or test, not '%s'", split);
}

static bool check_plain_name(const char *name, Error *error)
{
    return check_name(name, NAME_CHARACTERS, error);
}

static bool check_package_names(const char *names, Error *error)
{
    return check_name(names, NAME_CHARACTERS " ", error);
}

static bool add_workload(Arena *arena, Recipe *recipe, const RecipeField *entry, Error *error)
{
    Workload workload = {entry->key + strlen(WORKLOAD_KEY), entry->value};
    if (strchr(workload.command, '\n'))
        return error_set(error, "a workload is one line");
    LIST_PUSH(arena, &recipe->workloads, workload);
    return check_name(workload.name, NAME_CHARACTERS "*", error);
}

const char *workload_executable(Arena *arena, const Workload *workload)
{
    if (strncmp(workload->command, BUILD_PREFIX, strlen(BUILD_PREFIX)) != 0)
        return NULL;
    const char *path = workload->command + strlen(BUILD_PREFIX);
    return arena_copy(arena, path, strcspn(path, " \t<>"));
}

static bool add_timed(Arena *arena, Recipe *recipe, const char *name, Error *error)
{
    const Workload *workload = NULL;
    for (size_t i = 0; i < recipe->workloads.count && !workload; i++)
        if (strcmp(recipe->workloads.items[i].name, name) == 0)
            workload = &recipe->workloads.items[i];
    if (!workload)
        return error_set(error, "no workload '%s' stands above this line", name);
    LIST_PUSH(arena, &recipe->timed, *workload);
    const char *executable = workload_executable(arena, workload);
    if (executable && strcmp(executable, workload_executable(arena, recipe->timed.items)) == 0)
        return true;
    return error_set(error, "timed workloads must all start the same program of " BUILD_PREFIX);
}

static bool set_timed(Arena *arena, Recipe *recipe, const char *names, Error *error)
{
    for (char *rest = arena_string(arena, names); rest;) {
        const char *name = strsep(&rest, " \t\n");
        if (*name && !add_timed(arena, recipe, name, error))
            return false;
    }
    return true;
}

static bool set_entry(Arena *arena, Recipe *recipe, const RecipeField *entry, Error *error)
{
    const struct {
        const char *key, **target;
        bool (*check)(const char *value, Error *error);
    } fields[] = {
        {"package", &recipe->package, check_plain_name},
        {"version", &recipe->version},
        {"tarball", &recipe->tarball, check_plain_name},
        {"sha256", &recipe->sha256, check_checksum},
        {"folder", &recipe->folder},
        {"domain", &recipe->domain},
        {"family", &recipe->family, check_plain_name},
        {"split", &recipe->split, check_split},
        {"needs", &recipe->needs, check_package_names},
        {"configure", &recipe->configure},
        {"build", &recipe->build},
        {"prepare", &recipe->prepare},
        {"suite", &recipe->suite},
    };
    if (!*entry->value)
        return error_set(error, "'%s' has no value", entry->key);
    if (strncmp(entry->key, WORKLOAD_KEY, strlen(WORKLOAD_KEY)) == 0)
        return add_workload(arena, recipe, entry, error);
    if (strcmp(entry->key, "timed") == 0)
        return set_timed(arena, recipe, entry->value, error);
    if (strncmp(entry->key, ALIKE_KEY, strlen(ALIKE_KEY)) == 0) {
        LIST_PUSH(arena, &recipe->kernel_groups,
                  (KernelGroup){entry->key + strlen(ALIKE_KEY), entry->value});
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (strcmp(entry->key, fields[i].key) == 0) {
            *fields[i].target = entry->value;
            return !fields[i].check || fields[i].check(entry->value, error);
        }
    }
    return error_set(error, "unknown key '%s'", entry->key);
}

static bool check_format(const RecipeFields *entries, Error *error)
{
    if (entries->count == 0 || strcmp(entries->items[0].key, "format") != 0)
        return error_set(error, "a recipe starts with 'format: " FORMAT_VERSION "'");
    if (strcmp(entries->items[0].value, FORMAT_VERSION) == 0)
        return true;
    error_set(error, "recipe format %s, but this perfcast reads " FORMAT_VERSION,
              entries->items[0].value);
    return error_hint(error, "use a newer perfcast");
}

static bool check_complete(const Recipe *recipe, Error *error)
{
    int download_keys = !!recipe->package + !!recipe->tarball + !!recipe->sha256;
    if (download_keys != (recipe->ours ? 0 : 3))
        return error_set(error, "needs either 'folder', or 'package', 'tarball' and 'sha256'");
    if (!recipe->version)
        return error_set(error, "'version' is missing");
    if (recipe->suite && recipe->timed.count > 0)
        return error_set(error, "has both 'suite' and 'timed'");
    if (recipe->suite && recipe->workloads.count == 0)
        return true;
    if (!*recipe->build)
        return error_set(error, "'build' is missing");
    return recipe->workloads.count > 0 || error_set(error, "has no 'workload NAME: COMMAND'");
}

static bool read_recipe(Arena *arena, const char *path, Recipe *recipe, Error *error)
{
    RecipeFields entries = {0};
    if (!read_entries(arena, path, &entries, error))
        return false;
    if (!check_plain_name(recipe->name, error) || !check_format(&entries, error))
        return error_place(error, path, 0);
    recipe->family = recipe->name;
    recipe->domain = recipe->needs = recipe->configure = recipe->build = recipe->prepare = "";
    for (size_t i = 1; i < entries.count; i++)
        if (!set_entry(arena, recipe, &entries.items[i], error))
            return error_place(error, path, entries.items[i].line);
    recipe->ours = recipe->folder != NULL;
    recipe->is_cxx = strstr(recipe->build, "$CXX") != NULL;
    return check_complete(recipe, error) || error_place(error, path, 0);
}

bool recipes_load(Arena *arena, const char *corpus_folder, RecipeList *recipes, Error *error)
{
    const char *folder = arena_format(arena, "%s/packages", corpus_folder);
    StringList names = {0};
    if (!folder_list(arena, folder, &names, error))
        return error_hint(error, "name the folder of the corpus with --corpus");
    const char *corpus = file_resolve(arena, corpus_folder);
    if (!corpus)
        return error_system(error, corpus_folder, "open");

    size_t before = recipes->count;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (*name == '.' || !file_has_suffix(name, SUFFIX))
            continue;
        Recipe recipe = {.name = arena_copy(arena, name, strlen(name) - strlen(SUFFIX)),
                         .corpus = corpus};
        if (!read_recipe(arena, arena_format(arena, "%s/%s", folder, name), &recipe, error))
            return false;
        LIST_PUSH(arena, recipes, recipe);
    }
    return recipes->count > before || error_at(error, folder, 0, "holds no " SUFFIX " file");
}

const Recipe *recipes_find(const RecipeList *recipes, const char *name)
{
    for (size_t i = 0; i < recipes->count; i++)
        if (strcmp(recipes->items[i].name, name) == 0)
            return &recipes->items[i];
    return NULL;
}
