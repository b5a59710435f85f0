/* A copy is complete before its record is written, and the record before the file may change. So
 * the log is consistent wherever a kill cuts it, and restoring can be repeated safely. */
#include "tune/workspace/undo.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/files/stamp.h"
#include "base/hash.h"
#include "timing/output_compare.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>
#include <unistd.h>

#define HEADER "perfcast-undo 1"
enum { LARGEST_LOG = 1 << 30, PERMISSIONS = 07777 };

typedef struct {
    char text[PATH_MAX];
} LogPath;

static LogPath log_path(const UndoLog *log)
{
    LogPath path;
    snprintf(path.text, sizeof path.text, "%s/log", log->folder);
    return path;
}

const char *undo_copy_path(Arena *arena, const UndoLog *log, const char *path)
{
    return arena_format(arena, "%s/%.32s", log->folder, hash_sha256(path, strlen(path)).hex);
}

uint64_t undo_stamp(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? file_stamp_of(&status) : 0;
}

const SavedFile *undo_find(const UndoLog *log, const char *path)
{
    size_t index;
    bool found = map_find(&log->by_path, path, strlen(path), &index) && index < log->files.count &&
                 strcmp(log->files.items[index].path, path) == 0;
    return found ? &log->files.items[index] : NULL;
}

static void remember(UndoLog *log, SavedFile file)
{
    file.path = arena_string(log->arena, file.path);
    *map_slot(log->arena, &log->by_path, file.path, strlen(file.path), 0) = log->files.count;
    LIST_PUSH(log->arena, &log->files, file);
}

void undo_forget(UndoLog *log, size_t count)
{
    Arena scratch = {0};
    while (log->files.count > count)
        unlink(undo_copy_path(&scratch, log, log->files.items[--log->files.count].path));
    arena_free(&scratch);
}

/* ---- The log ---- */

static void put_record(Buffer *text, const SavedFile *file)
{
    const struct stat *status = &file->status;
    buffer_format(text, "%" PRIu64 " %ju %ju %ju %ju %jd %jd %ld %s", file->stamp,
                  (uintmax_t)status->st_mode, (uintmax_t)status->st_uid, (uintmax_t)status->st_gid,
                  (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                  (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec, file->path);
    buffer_put_char(text, '\0');
}

static SavedFile read_record(char *rest)
{
    SavedFile file = {.stamp = strtoull(rest, &rest, 10)};
    file.status.st_mode = (mode_t)strtoul(rest, &rest, 10);
    file.status.st_uid = (uid_t)strtoul(rest, &rest, 10);
    file.status.st_gid = (gid_t)strtoul(rest, &rest, 10);
    file.status.st_ino = strtoull(rest, &rest, 10);
    file.status.st_size = strtoll(rest, &rest, 10);
    file.status.st_mtim.tv_sec = strtoll(rest, &rest, 10);
    file.status.st_mtim.tv_nsec = strtol(rest, &rest, 10);
    file.path = rest + strspn(rest, " ");
    return file;
}

/* Frees `text`. */
static bool write_log(const UndoLog *log, int how, Buffer *text, Error *error)
{
    int file = open(log_path(log).text, O_WRONLY | O_CLOEXEC | how, 0600);
    bool ok = (file >= 0 && descriptor_write(file, text->bytes, text->size)) ||
              error_system(error, log_path(log).text, "write");
    if (file >= 0)
        close(file);
    buffer_free(text);
    return ok;
}

/* A last record without its NUL was torn. */
static bool read_records(UndoLog *log, Bytes text, Error *error)
{
    for (size_t start = 0, end; start < text.size; start = end + 1) {
        char *at = text.bytes + start;
        if ((end = start + strlen(at)) == text.size)
            break;
        SavedFile file = read_record(at);
        if (start == 0 ? strcmp(at, HEADER) != 0 : *file.path != '/')
            return error_at(error, log_path(log).text, 0, "damaged, or of a later perfcast");
        if (start > 0 && !undo_find(log, file.path))
            remember(log, file);
    }
    return true;
}

bool undo_load(UndoLog *log, Error *error)
{
    Arena scratch = {0};
    Bytes text;
    bool ok = file_read(&scratch, log_path(log).text, LARGEST_LOG, &text, error) &&
              read_records(log, text, error);
    arena_free(&scratch);
    return ok;
}

bool undo_is_pending(const UndoLog *log)
{
    return file_exists(log_path(log).text);
}

time_t undo_last_used(const UndoLog *log)
{
    struct stat status;
    return stat(log_path(log).text, &status) == 0 ? status.st_mtime : 0;
}

void undo_end(const UndoLog *log)
{
    unlink(log_path(log).text);
}

/* ---- Saving ---- */

static bool copy_link(const char *from, const char *to)
{
    char target[PATH_MAX] = "";
    unlink(to);
    return readlink(from, target, sizeof target - 1) >= 0 && symlink(target, to) == 0;
}

static bool take_copy(const UndoLog *log, SavedFile *file, Error *error)
{
    if (lstat(file->path, &file->status) != 0)
        file->status = (struct stat){0};
    mode_t mode = file->status.st_mode;
    file->stamp = mode ? file_stamp_of(&file->status) : 0;
    Arena scratch = {0};
    const char *copy = undo_copy_path(&scratch, log, file->path);
    bool ok = S_ISREG(mode) ? file_copy(file->path, copy, error)
                            : !S_ISLNK(mode) || copy_link(file->path, copy) ||
                                  error_system(error, copy, "write");
    arena_free(&scratch);
    return ok ||
           error_hint(error, "a copy of %s is needed before a command may change it", file->path);
}

/* A file may have been changed already, through another hard link. */
static bool share_copy(const UndoLog *log, SavedFile *file, Error *error)
{
    const struct stat *own = &file->status;
    for (size_t i = 0; S_ISREG(own->st_mode) && own->st_nlink > 1 && i < log->files.count; i++) {
        const SavedFile *other = &log->files.items[i];
        if (other->status.st_ino != own->st_ino || !file_is_same(other->path, file->path))
            continue;
        *file = (SavedFile){file->path, other->status, other->stamp};
        return file_copy(undo_copy_path(log->arena, log, other->path),
                         undo_copy_path(log->arena, log, file->path), error);
    }
    return true;
}

bool undo_save(UndoLog *log, const char *path, Error *error)
{
    SavedFile file = {path};
    if (undo_find(log, path)) {
        utimensat(AT_FDCWD, log_path(log).text, NULL, 0);
        return true;
    }
    if (!take_copy(log, &file, error) || !share_copy(log, &file, error))
        return false;
    mode_t mode = file.status.st_mode;
    if (S_ISCHR(mode) || S_ISBLK(mode) || S_ISSOCK(mode))
        return true;
    remember(log, file);
    Buffer text = {0};
    put_record(&text, &file);
    return write_log(log, O_APPEND, &text, error);
}

bool undo_begin(UndoLog *log, Error *error)
{
    if (!folder_create(log->folder, error))
        return false;
    for (size_t i = 0; i < log->files.count; i++) {
        SavedFile *file = &log->files.items[i];
        if (undo_stamp(file->path) != file->stamp && !take_copy(log, file, error))
            return false;
    }
    Buffer text = {0};
    buffer_append(&text, HEADER, sizeof HEADER);
    for (size_t i = 0; i < log->files.count; i++)
        put_record(&text, &log->files.items[i]);
    return write_log(log, O_CREAT | O_TRUNC, &text, error);
}

/* ---- Restoring ---- */

void undo_date_changes(const UndoLog *log)
{
    Arena scratch = {0};
    for (size_t i = 0; i < log->files.count; i++) {
        const SavedFile *file = &log->files.items[i];
        struct statfs system;
        if (S_ISREG(file->status.st_mode) && statfs(file->path, &system) == 0 &&
            system.f_type == TMPFS_MAGIC && undo_stamp(file->path) == file->stamp &&
            output_difference(&scratch, undo_copy_path(&scratch, log, file->path), file->path,
                              &(Tolerance){0}, &(Map){0}))
            utimensat(AT_FDCWD, file->path, NULL, 0);
    }
    arena_free(&scratch);
}

/* False if a link has replaced one of its parent folders. */
static bool is_where_it_was(Arena *arena, const char *path)
{
    const char *folder = arena_copy(arena, path, (size_t)(strrchr(path, '/') - path));
    const char *resolved = file_resolve(arena, folder);
    return !resolved || strcmp(resolved, folder) == 0;
}

/* A system crash may have truncated the copy, so it is checked before anything is deleted. */
static bool check_copy(Arena *arena, const UndoLog *log, const SavedFile *file, Error *error)
{
    const char *copy = undo_copy_path(arena, log, file->path);
    struct stat status;
    return !S_ISREG(file->status.st_mode) ||
           (stat(copy, &status) == 0 && status.st_size == file->status.st_size) ||
           error_at(error, file->path, 0, "cannot be put back: its copy %s is not whole", copy);
}

/* A file with the same inode is rewritten in place, which keeps its hard links and attributes. */
static void clear_place(const SavedFile *file)
{
    struct stat now;
    if (lstat(file->path, &now) == 0 &&
        ((now.st_mode & S_IFMT) != (file->status.st_mode & S_IFMT) ||
         (S_ISREG(now.st_mode) && now.st_ino != file->status.st_ino)))
        remove(file->path);
}

static bool write_back(const char *copy, const char *path)
{
    int how = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    int from = open(copy, O_RDONLY | O_CLOEXEC), to = from < 0 ? -1 : open(path, how, 0600);
    if (from >= 0 && to < 0 && unlink(path) == 0) /* it is read-only, or is being run */
        to = open(path, how, 0600);
    ssize_t sent = -1;
    while (to >= 0 && (sent = sendfile(to, from, NULL, 1 << 30)) > 0)
        continue;
    if (from >= 0)
        close(from);
    return to >= 0 && close(to) == 0 && sent == 0;
}

static bool put_back(Arena *arena, const UndoLog *log, SavedFile *file, Error *error)
{
    const char *path = file->path, *copy = undo_copy_path(arena, log, path);
    const struct stat *status = &file->status;
    mode_t mode = status->st_mode;
    if (!mode)
        return !undo_stamp(path) || file_is_folder(path) ||
               error_at(error, path, 0, "cannot be deleted");
    size_t length = S_ISDIR(mode) ? strlen(path) : (size_t)(file_name(path) - path);
    if (!folder_create(arena_copy(arena, path, length), error))
        return false;
    if ((S_ISREG(mode) && !write_back(copy, path)) || (S_ISLNK(mode) && !copy_link(copy, path)) ||
        (S_ISFIFO(mode) && mkfifo(path, 0600) != 0 && errno != EEXIST))
        return error_system(error, path, "put it back");
    (void)!lchown(path, status->st_uid, status->st_gid);
    if (!S_ISLNK(mode))
        chmod(path, mode & PERMISSIONS);
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, status->st_mtim};
    if (!S_ISDIR(mode))
        utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
    if (lstat(path, &file->status) == 0)
        file->stamp = file_stamp_of(&file->status);
    return true;
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(SavedFile *const *)a)->path, (*(SavedFile *const *)b)->path);
}

/* A folder's contents are deleted before it, and restored after it. */
bool undo_restore(UndoLog *log, UndoFilter *filter, const void *context, Error *error)
{
    Arena scratch = {0};
    SavedFile **changed = ARENA_NEW(&scratch, SavedFile *, log->files.count);
    size_t count = 0;
    bool ok = true;
    undo_date_changes(log);
    for (size_t i = 0; i < log->files.count; i++) {
        SavedFile *file = &log->files.items[i];
        if (undo_stamp(file->path) == file->stamp || (filter && !filter(file, context)))
            continue;
        if (check_copy(&scratch, log, file, error))
            changed[count++] = file;
        else
            ok = false;
    }
    qsort(changed, count, sizeof *changed, by_path);
    for (size_t i = count; i-- > 0;)
        if (is_where_it_was(&scratch, changed[i]->path))
            clear_place(changed[i]);
    for (size_t i = 0; i < count; i++)
        if (is_where_it_was(&scratch, changed[i]->path))
            ok = put_back(&scratch, log, changed[i], error) && ok;
    arena_free(&scratch);
    return ok;
}
