#include "project/diff/revision.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/map.h"
#include "base/text.h"
#include "project/git.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CODE_FILES "*.c *.h *.inc *.inl *.def"

/* Git itself refuses to check out such a path, but a tree can hold one. */
static bool stays_inside(const char *path)
{
    return *path != '/' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../");
}

typedef struct {
    const char *path, *object;
    bool is_link, is_put;
    const char *target; /* of a link that is put */
} TreeEntry;

typedef struct {
    const Git *git;
    Revision *revision;
    LIST(TreeEntry) entries;
    Map included; /* the names that #include lines end in */
} Export;

/* Each entry is "MODE TYPE OBJECT\tPATH". Submodules are left to the working tree. */
static bool list_files(Export *export, const char *tree)
{
    Arena *arena = export->git->arena;
    Bytes listing;
    if (!git_run(export->git,
                 (const char *[]){"git", "ls-tree", "-r", "-z", "--full-tree", tree, NULL}, NULL,
                 &listing))
        return false;
    for (const char *entry = listing.bytes; entry < listing.bytes + listing.size;
         entry += strlen(entry) + 1) {
        const char *tab = strchr(entry, '\t'), *object = entry + strlen("100644 blob ");
        bool is_link = strncmp(entry, "120", 3) == 0;
        if (tab && (is_link || strncmp(entry, "100", 3) == 0) && stays_inside(tab + 1))
            LIST_PUSH(
                arena, &export->entries,
                (TreeEntry){tab + 1, arena_copy(arena, object, (size_t)(tab - object)), is_link});
    }
    return true;
}

static bool is_wanted(const Export *export, const TreeEntry *entry)
{
    const char *name = file_name(entry->path);
    return !entry->is_put && (entry->is_link || text_matches(name, CODE_FILES) ||
                              map_find(&export->included, name, strlen(name), NULL));
}

StringList revision_list_includes(Arena *arena, Bytes text)
{
    StringList names = {0};
    const char *end = text.bytes + text.size;
    for (const char *at = text.bytes;
         (at = memmem(at, (size_t)(end - at), "include", strlen("include")));) {
        at += strlen("include");
        at += strspn(at, " \t");
        if (at >= end || (*at != '"' && *at != '<'))
            continue;
        const char *last = at + 1 + strcspn(at + 1, "\">\n"), *name = last;
        while (name > at + 1 && name[-1] != '/')
            name--;
        LIST_PUSH(arena, &names, arena_copy(arena, name, (size_t)(last - name)));
    }
    return names;
}

static size_t root_length(const Revision *revision)
{
    return strcmp(revision->root, "/") == 0 ? 0 : strlen(revision->root);
}

static const char *in_tree(Arena *arena, const Revision *revision, const char *path)
{
    return arena_format(arena, "%.*s/%s", (int)root_length(revision), revision->root, path);
}

static bool put_file(Export *export, TreeEntry *entry, Bytes contents)
{
    Revision *revision = export->revision;
    Error *error = export->git->error;
    Arena scratch = {0};
    const char *target = arena_format(&scratch, "%s/%s", revision->copy, entry->path);
    bool ok = folder_create(dirname(arena_string(&scratch, target)), error);
    if (entry->is_link) {
        entry->target = arena_copy(export->git->arena, contents.bytes, contents.size);
    } else if (ok) {
        FILE *file = fopen(target, "wbx");
        ok = file && fwrite(contents.bytes, 1, contents.size, file) == contents.size;
        ok = (file && fclose(file) == 0 && ok) || error_system(error, target, "write");
        StringList names = revision_list_includes(&scratch, contents);
        for (size_t i = 0; i < names.count; i++)
            map_slot(export->git->arena, &export->included, names.items[i], strlen(names.items[i]),
                     0);
    }
    if (!entry->is_link)
        LIST_PUSH(export->git->arena, &revision->then,
                  in_tree(export->git->arena, revision, entry->path));
    arena_free(&scratch);
    return ok;
}

/* Puts those that are wanted so far. Each object is "OBJECT TYPE SIZE\n", its bytes and a newline.
 */
static bool put_files(Export *export, size_t *count)
{
    const Git *git = export->git;
    Arena scratch = {0};
    LIST(TreeEntry *) wanted = {0};
    Buffer objects = {0};
    for (TreeEntry *entry = export->entries.items;
         entry < export->entries.items + export->entries.count; entry++)
        if (is_wanted(export, entry)) {
            entry->is_put = true;
            LIST_PUSH(&scratch, &wanted, entry);
            buffer_format(&objects, "%s\n", entry->object);
        }
    const char *list = arena_format(&scratch, "%s/git.in", git->folder);
    Bytes all;
    bool ok = file_write(list, buffer_text(&objects), objects.size, git->error) &&
              git_run(&(Git){&scratch, git->folder, git->error},
                      (const char *[]){"git", "cat-file", "--batch", NULL}, list, &all);
    for (size_t i = 0, at = 0; ok && i < wanted.count; i++) {
        char *header = all.bytes + at, *start = header + strcspn(header, "\n");
        const char *type = memmem(header, (size_t)(start - header), " blob ", strlen(" blob "));
        size_t size = type ? strtoull(type + strlen(" blob "), NULL, 10) : 0;
        ok = type && size < all.size - (size_t)(start - all.bytes) - 1
                 ? put_file(export, wanted.items[i], (Bytes){start + 1, size})
                 : error_set(git->error, "git does not have the old %s", wanted.items[i]->path);
        at = (size_t)(start - all.bytes) + size + 2;
    }
    *count = wanted.count;
    buffer_free(&objects);
    arena_free(&scratch);
    return ok;
}

/* Links come last, when all folders are real ones, so nothing is written through one. */
static bool put_tree(Export *export, const char *tree)
{
    bool ok = list_files(export, tree);
    for (size_t count = 1; ok && count > 0;)
        ok = put_files(export, &count);
    for (const TreeEntry *entry = export->entries.items;
         ok && entry < export->entries.items + export->entries.count; entry++) {
        const char *path =
            arena_format(export->git->arena, "%s/%s", export->revision->copy, entry->path);
        ok = !entry->is_link || symlink(entry->target, path) == 0 ||
             error_system(export->git->error, path, "make a link");
    }
    return ok;
}

/* The setting would have git run a program that the repository names. */
static bool list_working_files(const Git *git, Revision *revision)
{
    const char *words[] = {
        "git",      "-C",       revision->root,       "-c", "core.fsmonitor=", "ls-files", "-z",
        "--cached", "--others", "--exclude-standard", NULL};
    Bytes listing;
    if (!git_run(git, words, NULL, &listing))
        return false;
    for (const char *entry = listing.bytes; entry < listing.bytes + listing.size;
         entry += strlen(entry) + 1) {
        struct stat status;
        const char *path = text_matches(file_name(entry), CODE_FILES)
                               ? in_tree(git->arena, revision, entry)
                               : NULL;
        if (path && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
            LIST_PUSH(git->arena, &revision->now, path);
    }
    return true;
}

bool revision_export(Arena *arena, const char *name, const char *folder, Revision *revision,
                     Error *error)
{
    Git git = {arena, folder, error};
    const char *root = git_root(&git), *tree = root ? git_resolve(&git, name, "tree") : NULL;
    if (!tree)
        return false;
    const char *whole = file_resolve(arena, folder);
    *revision = (Revision){root, arena_format(arena, "%s/old", whole ? whole : folder)};
    return put_tree(&(Export){&git, revision}, tree) && list_working_files(&git, revision);
}

bool revision_read(Arena *arena, const char *name, const char *path, const char *folder,
                   Bytes *text, Error *error)
{
    const char *object = arena_format(arena, "%s:./%s", name, file_name(path));
    const char *words[] = {"git",  "-C", dirname(arena_string(arena, path)), "cat-file", "blob",
                           object, NULL};
    return git_run(&(Git){arena, folder, error}, words, NULL, text);
}

const char *revision_copy_of(Arena *arena, const Revision *revision, const char *path)
{
    return arena_format(arena, "%s%s", revision->copy, path + root_length(revision));
}

const char *revision_original(Arena *arena, const Revision *revision, const char *path)
{
    size_t length = strlen(revision->copy);
    return strncmp(path, revision->copy, length) == 0 && path[length] == '/'
               ? in_tree(arena, revision, path + length + 1)
               : path;
}

const char *revision_path(Arena *arena, const Revision *revision, const char *path)
{
    const char *whole = file_resolve(arena, path);
    bool is_inside = whole && path_is_within(whole, revision->root);
    return is_inside ? revision_copy_of(arena, revision, whole) : NULL;
}

CompileArguments revision_arguments(Arena *arena, const Revision *revision, const char *path,
                                    const CompileArguments *arguments)
{
    CompileArguments old = *arguments;
    for (ArgumentKind kind = ARGUMENT_QUOTE_FOLDER; kind < ARGUMENT_KIND_COUNT; kind++) {
        old.of[kind] = (StringList){0};
        if (kind == ARGUMENT_QUOTE_FOLDER)
            LIST_PUSH(arena, &old.of[kind], dirname(arena_string(arena, path)));
        for (size_t i = 0; i < arguments->of[kind].count; i++) {
            const char *now = arguments->of[kind].items[i],
                       *then = revision_path(arena, revision, now);
            bool has_old = then && file_exists(then);
            if (has_old)
                LIST_PUSH(arena, &old.of[kind], then);
            if (!has_old || kind <= ARGUMENT_LATE_FOLDER)
                LIST_PUSH(arena, &old.of[kind], now);
        }
    }
    return old;
}
