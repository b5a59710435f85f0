#include "project/gate/stage.h"

#include "base/buffer.h"
#include "base/files/lock.h"
#include "base/process.h"
#include "project/git.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_LENGTH = 56, MOST_STAGES = 100 };

static bool continues_name(char c)
{
    return isalnum((unsigned char)c) || (c & 0x80) || (c && strchr("._-+~", c));
}

/* As in "-I/path", an option may come just before it. */
static bool starts_path(const char *text, const char *at)
{
    const char *word = at;
    while (word > text && (continues_name(word[-1]) || word[-1] == '/'))
        word--;
    return word == at || (*word == '-' && at - word == 2);
}

const char *paths_replace(Arena *arena, const char *text, const char *from, const char *to)
{
    Buffer out = {0};
    size_t length = strlen(from);
    const char *rest = text;
    for (const char *at; (at = strstr(rest, from)); rest = at + length) {
        buffer_append(&out, rest, (size_t)(at - rest));
        buffer_put(&out, starts_path(text, at) && !continues_name(at[length]) ? to : from);
    }
    const char *replaced = arena_format(arena, "%s%s", buffer_text(&out), rest);
    buffer_free(&out);
    return replaced;
}

/* The shell's name for the current folder may go through a link. */
const char *stage_redirect(Arena *arena, const GateStage *stage, const char *text)
{
    const char *named = getenv("PWD"), *whole = named ? file_resolve(arena, named) : NULL;
    if (whole && *named == '/' && strcmp(whole, named) != 0 && path_is_within(whole, stage->root))
        text = paths_replace(arena, text, named, whole);
    return paths_replace(arena, text, stage->root, stage->copy);
}

const char *stage_fresh_file(Arena *arena, const GateStage *stage, const char *name)
{
    const char *path = arena_format(arena, "%s/%s", stage->folder, name);
    unlink(path);
    return path;
}

/* Its name is no secret, so another user may have made it first. */
static const char *own_folder(Arena *arena, Error *error)
{
    const char *named = getenv("TMPDIR");
    const char *parent = file_resolve(arena, named && *named ? named : "/tmp");
    if (!parent) {
        error_system(error, named ? named : "/tmp", "use the folder for temporary files");
        return NULL;
    }
    const char *folder = arena_format(arena, "%s/perfcast-%u", parent, geteuid());
    struct stat status;
    if ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || lstat(folder, &status) != 0) {
        error_system(error, folder, "create");
        return NULL;
    }
    if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return folder;
    error_at(error, folder, 0, "is not a folder of yours alone");
    error_hint(error, "remove it, or set TMPDIR to another folder");
    return NULL;
}

/* The lock is ours, and then our janitor's, until both have ended. */
static const char *take_folder(Arena *arena, const char *parent, Error *error)
{
    const double janitor_seconds = 0.2;
    for (int number = 0; number < MOST_STAGES; number++) {
        const char *folder = arena_format(arena, "%s/%02d", parent, number);
        int lock = open(arena_format(arena, "%s.lock", folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        LockStatus status =
            lock < 0 ? LOCK_FAILED : lock_descriptor(lock, LOCK_EXCLUSIVE, janitor_seconds);
        if (status == LOCK_HELD)
            return folder_remove(folder, error) && folder_create(folder, error) ? folder : NULL;
        if (status == LOCK_FAILED) {
            error_system(error, folder, "lock");
            return NULL;
        }
        close(lock);
    }
    error_at(error, parent, 0, "is in use by %d other comparisons", MOST_STAGES);
    return NULL;
}

static void empty_stage(const void *stage)
{
    stage_close(stage);
}

bool stage_open(Arena *arena, GateStage *stage, Error *error)
{
    const char *parent = own_folder(arena, error);
    *stage = (GateStage){parent ? take_folder(arena, parent, error) : NULL};
    if (!stage->folder || !process_guard(empty_stage, stage, error) ||
        !(stage->root = git_root(&(Git){arena, stage->folder, error})))
        return false;
    const char *here = file_resolve(arena, ".");
    if (!here || !path_is_within(here, stage->root))
        return error_at(error, stage->root, 0,
                        "git's working tree does not hold the current folder");
    if (path_is_within(stage->folder, stage->root)) {
        error_at(error, parent, 0, "lies in the working tree, which must not change");
        return error_hint(error, "set TMPDIR to a folder outside it");
    }
    stage->subfolder = here + strlen(stage->root);
    stage->builds = arena_format(arena, "%s/in", stage->folder);
    for (stage->copy = arena_format(arena, "%s/tree", stage->builds);
         strlen(stage->copy) < PATH_LENGTH;)
        stage->copy = arena_format(arena, "%s_", stage->copy);
    return true;
}

void stage_close(const GateStage *stage)
{
    if (stage->folder)
        folder_remove(stage->folder, &(Error){0});
}
