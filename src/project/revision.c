#include "project/revision.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INCLUDED "*.h *.inc *.inl *.def *.ipp *.tbl *.tab *.i"
static const size_t largest_answer = (size_t)4 << 30;

typedef struct {
    Arena *arena;
    const char *folder;
    Error *error;
} Git;

static bool ask(const Git *git, const char *const *arguments, const char *input, Bytes *answer)
{
    const char *output = arena_format(git->arena, "%s/git.out", git->folder);
    const char *errors = arena_format(git->arena, "%s/git.err", git->folder);
    const char *environment[] = {"LC_ALL=C", "GIT_NO_LAZY_FETCH=1", NULL};
    Outcome outcome;
    unlink(output);
    unlink(errors);
    if (!process_run(&(Command){arguments, environment, NULL, input, output, errors}, &outcome,
                     git->error) ||
        !file_read(git->arena, outcome.status == 0 ? output : errors, largest_answer, answer,
                   git->error))
        return false;
    return outcome.status == 0 || error_set(git->error, "git says: %.*s",
                                            (int)strcspn(answer->bytes, "\n"), answer->bytes);
}

static const char *ask_line(const Git *git, const char *const *arguments)
{
    Bytes answer;
    return ask(git, arguments, NULL, &answer)
               ? arena_copy(git->arena, answer.bytes, answer.size - (answer.size > 0))
               : NULL;
}

/* Git itself refuses to check out such a path, but a tree can hold one. */
static bool stays_inside(const char *path)
{
    return *path != '/' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../");
}

/* Each entry is "MODE TYPE OBJECT\tPATH". Links and submodules are left to the working tree. */
static bool list_files(const Git *git, const char *tree, StringList *paths, Buffer *objects)
{
    Bytes listing;
    if (!ask(git, (const char *[]){"git", "ls-tree", "-r", "-z", "--full-tree", tree, NULL}, NULL,
             &listing))
        return false;
    for (const char *entry = listing.bytes; entry < listing.bytes + listing.size;
         entry += strlen(entry) + 1) {
        const char *tab = strchr(entry, '\t'), *object = entry + strlen("100644 blob ");
        if (!tab || strncmp(entry, "100", 3) != 0 ||
            !text_matches(file_name(tab + 1), "*.c " INCLUDED) || !stays_inside(tab + 1))
            continue;
        LIST_PUSH(git->arena, paths, tab + 1);
        buffer_format(objects, "%.*s\n", (int)(tab - object), object);
    }
    return true;
}

static bool put_file(const Git *git, Revision *revision, const char *path, Bytes contents)
{
    Arena scratch = {0};
    Bytes now;
    Error ignored;
    const char *target = arena_format(&scratch, "%s/%s", revision->copy, path);
    FILE *file = folder_create(dirname(arena_string(&scratch, target)), git->error)
                     ? fopen(target, "wbx")
                     : NULL;
    bool ok = file && fwrite(contents.bytes, 1, contents.size, file) == contents.size;
    ok = (file && fclose(file) == 0 && ok) || error_system(git->error, target, "write");
    if (!revision->headers_differ && !file_has_suffix(path, ".c"))
        revision->headers_differ =
            !file_read(&scratch, arena_format(&scratch, "%s/%s", revision->root, path),
                       largest_answer, &now, &ignored) ||
            now.size != contents.size || memcmp(now.bytes, contents.bytes, now.size) != 0;
    arena_free(&scratch);
    return ok;
}

/* Each object is "OBJECT TYPE SIZE\n", its bytes and a newline. */
static bool put_files(const Git *git, Revision *revision, const StringList *paths,
                      const Buffer *objects)
{
    const char *list = arena_format(git->arena, "%s/git.in", git->folder);
    Arena scratch = {0};
    Bytes all;
    bool ok = file_write(list, buffer_text(objects), objects->size, git->error) &&
              ask(&(Git){&scratch, git->folder, git->error},
                  (const char *[]){"git", "cat-file", "--batch", NULL}, list, &all);
    for (size_t i = 0, at = 0; ok && i < paths->count; i++) {
        char *header = all.bytes + at, *start = header + strcspn(header, "\n");
        const char *type = memmem(header, (size_t)(start - header), " blob ", strlen(" blob "));
        size_t size = type ? strtoull(type + strlen(" blob "), NULL, 10) : 0;
        ok = type && size < all.size - (size_t)(start - all.bytes) - 1
                 ? put_file(git, revision, paths->items[i], (Bytes){start + 1, size})
                 : error_set(git->error, "git does not have the old %s", paths->items[i]);
        at = (size_t)(start - all.bytes) + size + 2;
    }
    arena_free(&scratch);
    return ok;
}

bool revision_export(Arena *arena, const char *name, const char *folder, Revision *revision,
                     Error *error)
{
    Git git = {arena, folder, error};
    const char *root =
        ask_line(&git, (const char *[]){"git", "rev-parse", "--show-toplevel", NULL});
    const char *here =
        root ? ask_line(&git, (const char *[]){"git", "rev-parse", "--show-prefix", NULL}) : NULL;
    if (!here)
        return false;
    const char *tree =
        ask_line(&git, (const char *[]){"git", "rev-parse", "--verify", "--end-of-options",
                                        arena_format(arena, "%s^{tree}", name), NULL});
    if (!tree)
        return error_set(error, "git knows no revision '%s' here", name);
    *revision = (Revision){file_resolve(arena, root), arena_format(arena, "%s/old", folder)};
    StringList paths = {0};
    Buffer objects = {0};
    bool ok = (revision->root || error_system(error, root, "open")) &&
              list_files(&git, tree, &paths, &objects) &&
              put_files(&git, revision, &paths, &objects);
    buffer_free(&objects);
    for (size_t i = 0; i < paths.count; i++)
        if (file_has_suffix(paths.items[i], ".c") &&
            strncmp(paths.items[i], here, strlen(here)) == 0)
            LIST_PUSH(arena, &revision->sources, paths.items[i] + strlen(here));
    return ok;
}

const char *revision_path(Arena *arena, const Revision *revision, const char *path)
{
    const char *whole = file_resolve(arena, path);
    size_t length = strcmp(revision->root, "/") == 0 ? 0 : strlen(revision->root);
    bool is_inside = whole && strncmp(whole, revision->root, length) == 0 &&
                     (whole[length] == '/' || !whole[length]);
    return is_inside ? arena_format(arena, "%s%s", revision->copy, whole + length) : NULL;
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
