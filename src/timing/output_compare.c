#include "timing/output_compare.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_OUTPUT = 256 << 20 };

typedef struct {
    const char *path;
    size_t changed;
} FileTime;

typedef LIST(FileTime) FileTimes;

static bool list_files(Arena *arena, const char *folder, FileTimes *entries, Error *error)
{
    StringList names = {0};
    if (!folder_list(arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folder, names.items[i]);
        struct stat status;
        if (lstat(path, &status) != 0)
            return error_system(error, path, "look at");
        if (S_ISDIR(status.st_mode) && !list_files(arena, path, entries, error))
            return false;
        size_t changed =
            (size_t)status.st_mtim.tv_sec * 1000000000 + (size_t)status.st_mtim.tv_nsec;
        if (S_ISREG(status.st_mode))
            LIST_PUSH(arena, entries, (FileTime){path, changed});
    }
    return true;
}

bool folder_snapshot_take(Arena *arena, const char *folder, FolderSnapshot *inventory, Error *error)
{
    *inventory = (FolderSnapshot){folder};
    FileTimes entries = {0};
    if (!list_files(arena, folder, &entries, error))
        return false;
    for (const FileTime *entry = entries.items; entry < entries.items + entries.count; entry++)
        map_slot(arena, &inventory->changed, entry->path, strlen(entry->path), entry->changed);
    return true;
}

bool outputs_gather(Arena *arena, const FolderSnapshot *before, OutputList *outputs, Error *error)
{
    FileTimes entries = {0};
    if (!list_files(arena, before->folder, &entries, error))
        return false;
    for (const FileTime *entry = entries.items; entry < entries.items + entries.count; entry++) {
        size_t changed;
        bool is_old = map_find(&before->changed, entry->path, strlen(entry->path), &changed);
        if (outputs && (!is_old || changed != entry->changed)) {
            Output output = {entry->path};
            if (!file_read(arena, entry->path, LARGEST_OUTPUT, &output.contents, error))
                return false;
            LIST_PUSH(arena, outputs, output);
        }
        if (!is_old && unlink(entry->path) != 0)
            return error_system(error, entry->path, "delete");
    }
    return true;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr(".+-", text[length])))
        length++;
    return length;
}

static bool read_number(const char *word, size_t length, double *value)
{
    char *end;
    *value = strtod(word, &end);
    return length > 0 && end == word + length && isfinite(*value);
}

/* Whole numbers are counts and checksums, which rounding should not touch. */
static bool numbers_agree(const char *a, size_t a_length, const char *b, size_t b_length,
                          double tolerance)
{
    double x, y;
    return (memchr(a, '.', a_length) || memchr(b, '.', b_length)) && read_number(a, a_length, &x) &&
           read_number(b, b_length, &y) && fabs(x - y) <= tolerance * fmax(fabs(x), fabs(y));
}

bool contents_agree(Bytes expected, Bytes found, double tolerance)
{
    if (expected.size == found.size && memcmp(expected.bytes, found.bytes, found.size) == 0)
        return true;
    const char *a = expected.bytes, *a_end = a + expected.size;
    const char *b = found.bytes, *b_end = b + found.size;
    while (tolerance > 0 && a < a_end && b < b_end) {
        size_t a_length = word_length(a), b_length = word_length(b);
        if (a_length == 0 && b_length == 0)
            a_length = b_length = 1;
        if ((a_length != b_length || memcmp(a, b, a_length) != 0) &&
            !numbers_agree(a, a_length, b, b_length, tolerance))
            return false;
        a += a_length;
        b += b_length;
    }
    return a == a_end && b == b_end;
}

const char *outputs_differ(const OutputList *expected, const OutputList *found, double tolerance)
{
    size_t i = 0;
    for (; i < expected->count && i < found->count; i++) {
        const Output *a = &expected->items[i], *b = &found->items[i];
        if (strcmp(a->path, b->path) != 0)
            return expected->count < found->count ? b->path : a->path;
        if (!contents_agree(a->contents, b->contents, tolerance))
            return a->path;
    }
    if (i < expected->count)
        return expected->items[i].path;
    return i < found->count ? found->items[i].path : NULL;
}
