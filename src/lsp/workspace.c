#include "lsp/workspace.h"

#include "base/files/uri.h"
#include "base/hash.h"
#include "project/build_review.h"
#include "project/includers.h"

#include <libgen.h>
#include <string.h>

#define DATABASE_NAME "compile_commands.json"
enum { LARGEST_GIT_LINK = 8 << 10, MOST_INCLUDERS_TRIED = 12 };

void workspace_free(EditorWorkspace *workspace)
{
    arena_free(&workspace->arena);
    *workspace = (EditorWorkspace){0};
}

void workspace_reset(EditorWorkspace *workspace, const json_t *settings, const json_t *folders)
{
    workspace_free(workspace);
    Arena *arena = &workspace->arena;
    workspace->since = time(NULL);
    workspace->settings = settings_read(arena, settings, &workspace->warnings);
    for (size_t i = 0; i < json_array_size(folders); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(folders, i), "uri"));
        const char *root = uri ? uri_to_path(arena, uri) : NULL;
        if (root)
            LIST_PUSH(arena, &workspace->roots, root);
    }
}

static void warn(EditorWorkspace *workspace, const Error *error, const char *outcome)
{
    LIST_PUSH(&workspace->arena, &workspace->warnings,
              arena_format(&workspace->arena, "%s; %s", error_line(error).text, outcome));
}

/* ---- Files that are read once ---- */

typedef const void *FileLoader(EditorWorkspace *workspace, const char *path);

static const void *load_once(EditorWorkspace *workspace, FileLoader *loader, const char *path)
{
    Arena *arena = &workspace->arena;
    uint64_t key = hash_bytes(hash_bytes(HASH_START, (const void *)&loader, sizeof loader), path,
                              strlen(path));
    size_t place = *map_slot(arena, &workspace->places, &key, sizeof key, workspace->loaded.count);
    if (place == workspace->loaded.count) {
        const void *loaded = loader(workspace, path);
        LIST_PUSH(arena, &workspace->loaded, loaded);
    }
    return workspace->loaded.items[place];
}

/* A pipe or a device might never end. */
static bool watch_regular(EditorWorkspace *workspace, const char *path, Error *error)
{
    stamps_add(&workspace->arena, &workspace->watched, path);
    return !file_exists(path) || file_is_regular(path) ||
           error_at(error, path, 0, "not a regular file");
}

static const void *load_database(EditorWorkspace *workspace, const char *path)
{
    Error error;
    Arena *arena = &workspace->arena;
    const CompileDatabase *database = watch_regular(workspace, path, &error)
                                          ? database_open(arena, arena_string(arena, path), &error)
                                          : NULL;
    if (!database)
        warn(workspace, &error, "going on without compile commands");
    return database;
}

/* An empty path is the shipped one's. */
static const void *load_model(EditorWorkspace *workspace, const char *path)
{
    Error error;
    const Model *model = !*path || watch_regular(workspace, path, &error)
                             ? model_open(&workspace->arena, *path ? path : NULL, &error)
                             : NULL;
    if (!model)
        warn(workspace, &error, *path ? "using the shipped model" : "there can be no forecast");
    return model;
}

static const void *load_run(EditorWorkspace *workspace, const char *project_dir)
{
    return saved_run_open(&workspace->arena, project_dir, &workspace->warnings);
}

/* ---- The folders above a file ---- */

typedef struct {
    EditorWorkspace *workspace;
    DocumentContext *context;
    Arena *arena; /* the context's */
    const char *path, *folder, *root;
} ContextSearch;

static const char *join(const ContextSearch *search, const char *folder, const char *name)
{
    return *name == '/'
               ? name
               : arena_format(search->arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name);
}

static const char *watch(const ContextSearch *search, const char *folder, const char *name)
{
    const char *path = join(search, folder, name);
    stamps_add(&search->workspace->arena, &search->workspace->watched, path);
    return path;
}

/* In a linked working tree or a submodule, .git is a file that names the real folder. */
static void watch_commits(const ContextSearch *search, const char *folder)
{
    static const char LINK[] = "gitdir: ";
    const char *git = join(search, folder, ".git");
    Bytes link;
    if (file_is_regular(git) &&
        file_read(search->arena, git, LARGEST_GIT_LINK, &link, &(Error){0}) &&
        strncmp(link.bytes, LINK, strlen(LINK)) == 0) {
        link.bytes[strcspn(link.bytes, "\r\n")] = '\0';
        git = join(search, folder, link.bytes + strlen(LINK));
    }
    watch(search, git, "HEAD");
    watch(search, git, "logs/HEAD");
}

/* Watches for all that may appear there. Returns the nearest compile commands, or NULL. */
static const char *watch_ancestors(const ContextSearch *search, const char *start)
{
    static const char *const PLACES[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    const char *nearest = NULL;
    for (const char *folder = start, *last = ""; strcmp(folder, last) != 0;
         last = folder, folder = dirname(arena_string(search->arena, folder))) {
        for (size_t i = 0; i < COUNT_OF(PLACES) && !nearest; i++) {
            const char *path = watch(search, folder, PLACES[i]);
            nearest = file_exists(path) ? path : NULL;
        }
        watch(search, folder, PROJECT_DIR_NAME "/" PROJECT_DIR_MODEL);
        watch(search, folder, PROJECT_DIR_NAME "/" PROJECT_DIR_MEASUREMENT);
        watch_commits(search, folder);
    }
    return nearest;
}

/* The innermost of the editor's folders that holds `path`, or else the first, or else NULL. */
static const char *find_root(const StringList *roots, const char *path)
{
    const char *found = roots->count ? roots->items[0] : NULL;
    for (size_t i = 0, longest = 0; path && i < roots->count; i++) {
        size_t length = strlen(roots->items[i]) - file_has_suffix(roots->items[i], "/");
        if (length > longest && strncmp(path, roots->items[i], length) == 0 &&
            path[length] == '/') {
            longest = length;
            found = roots->items[i];
        }
    }
    return found;
}

/* ---- A file's context ---- */

static bool plan(const ContextSearch *search, Error *error)
{
    DocumentContext *context = search->context;
    if (!build_command(search->arena, &context->build, search->path, &context->command, error))
        return false;
    const CompileArguments *arguments = &context->command.arguments;
    StringList words = arguments_list(search->arena, arguments);
    context->level = build_level(&context->command);
    LIST_PUSH(search->arena, &words, arguments->compiler.name ? arguments->compiler.name : "");
    LIST_PUSH(search->arena, &words, arguments->triple ? arguments->triple : "");
    context->key = HASH_START;
    for (size_t i = 0; i < words.count; i++)
        context->key = hash_bytes(context->key, words.items[i], strlen(words.items[i]) + 1);
    return build_source_options(search->arena, arguments, NULL, &context->options, error);
}

static void choose_command(const ContextSearch *search, const char *nearest)
{
    EditorWorkspace *workspace = search->workspace;
    const Settings *settings = &workspace->settings;
    Build *build = &search->context->build;
    Error error;
    bool is_valid =
        arguments_read(search->arena, &settings->arguments, search->root, &build->own, &error);
    build->own.level = settings->level ? settings->level : build->own.level;
    if (!is_valid || !plan(search, &error)) {
        warn(workspace, &error, "going on without perfcast.compilerArguments");
        build->own = (CompileArguments){settings->level};
    }
    const char *path =
        settings->database ? join(search, search->root, settings->database) : nearest;
    if (path && settings->database && !file_has_suffix(path, ".json"))
        path = join(search, path, DATABASE_NAME);
    build->database = path ? load_once(workspace, load_database, path) : NULL;
    if (plan(search, &error))
        return;
    warn(workspace, &error, "going on without compile commands");
    build->database = NULL;
    plan(search, &error);
}

/* What else the build is worth a word for takes a compiler to find out. */
static void warn_of_target(const ContextSearch *search)
{
    EditorWorkspace *workspace = search->workspace;
    BuildReview review = {0};
    Warnings warnings = {0};
    build_review(search->arena, &review, search->path, &search->context->command);
    build_review_warn(search->arena, &review, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        LIST_PUSH(&workspace->arena, &workspace->warnings,
                  arena_string(&workspace->arena, warnings.items[i].message));
}

static StringList list_neighbours(const ContextSearch *search)
{
    StringList names = {0}, sources = {0};
    folder_list(search->arena, search->folder, &names, &(Error){0});
    for (size_t i = 0; i < names.count; i++)
        if (file_has_suffix(names.items[i], ".c"))
            LIST_PUSH(search->arena, &sources, join(search, search->folder, names.items[i]));
    return sources;
}

/* A file that is only included takes the command of the one that compiles most of its functions. */
static void choose_includer(ContextSearch search)
{
    DocumentContext *context = search.context;
    const CompileDatabase *database = context->build.database;
    const char *path = search.path;
    if (!context->real_path ||
        (database ? !context->command.choice.borrowed_from : file_has_suffix(path, ".c")))
        return;
    StringList sources =
        database ? database_sources(search.arena, database) : list_neighbours(&search);
    IncluderSearch outcome = includers_find(search.arena, &context->build, &(StringList){&path, 1},
                                            &sources, MOST_INCLUDERS_TRIED);
    IncluderList found = outcome.includers;
    EditorWorkspace *workspace = search.workspace;
    if (found.count == 0 && outcome.unfinished)
        LIST_PUSH(&workspace->arena, &workspace->warnings,
                  arena_format(&workspace->arena,
                               "%s is read alone, since none of the first %d C files compiles its "
                               "functions. `perfcast explain -p` searches more.",
                               file_name(path), MOST_INCLUDERS_TRIED));
    const Includer *best = NULL;
    for (size_t i = 0; i < found.count; i++)
        best = !best || found.items[i].functions > best->functions ? &found.items[i] : best;
    if (!best)
        return;
    search.path = best->path;
    plan(&search, &(Error){0});
    context->options.includer = watch(&search, "/", best->path);
    context->options.earlier_inclusions = best->earlier_inclusions;
    context->key = hash_bytes(context->key, best->path, strlen(best->path));
}

static void choose_model(const ContextSearch *search, const char *project_dir)
{
    EditorWorkspace *workspace = search->workspace;
    DocumentContext *context = search->context;
    const char *named = workspace->settings.model;
    const char *path =
        named ? join(search, search->root, named) : project_dir_model(search->arena, project_dir);
    const Model *own = path ? load_once(workspace, load_model, path) : NULL;
    Error error;
    if (own && !model_check_level(own, context->level, &error)) {
        error_place(&error, path, 0);
        warn(workspace, &error, "using the shipped model");
        own = NULL;
    }
    context->model = own ? own : load_once(workspace, load_model, "");
    uint64_t facts[] = {own ? file_stamp(path) : 0, context->workload_class,
                        workspace->settings.compiles};
    context->key = hash_bytes(context->key, facts, sizeof facts);
}

DocumentContext workspace_context(EditorWorkspace *workspace, const char *path)
{
    DocumentContext context = {.workload_class = workspace->settings.workload_class};
    ContextSearch search = {workspace, &context, &context.arena};
    const char *root = find_root(&workspace->roots, path);
    search.folder = path ? dirname(arena_string(&context.arena, path)) : root ? root : "/";
    search.root = root ? root : search.folder;
    search.path = path ? path : join(&search, search.folder, "untitled.c");
    context.real_path = path ? file_resolve(&context.arena, path) : NULL;
    const char *real_folder = context.real_path
                                  ? dirname(arena_string(&context.arena, context.real_path))
                                  : search.folder;
    const char *nearest = watch_ancestors(&search, search.folder),
               *beyond = watch_ancestors(&search, real_folder);
    choose_command(&search, nearest ? nearest : beyond);
    choose_includer(search);
    warn_of_target(&search);
    const char *project_dir =
        file_is_folder(real_folder) ? project_dir_find(&context.arena, real_folder) : NULL;
    choose_model(&search, project_dir);
    context.run = project_dir ? load_once(workspace, load_run, project_dir) : NULL;
    return context;
}

bool workspace_predates(const EditorWorkspace *workspace, const DocumentContext *context)
{
    struct stat status;
    return context->command.choice.borrowed_from && context->real_path &&
           file_has_suffix(context->real_path, ".c") && stat(context->real_path, &status) == 0 &&
           status.st_ctime >= workspace->since;
}
