#include "project/saved_run/run_inputs.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "binary/identity.h"
#include "source/excerpt.h"
#include "source/lines.h"
#include "source/source.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A larger file is known by its size and its start. */
enum { PIECE = 64 << 10, MOST_HASHED = 256 << 20 };

/* The program itself counts among the code, under the path that its functions have. */
Stamps run_inputs_watch(Arena *arena, const char *const *command)
{
    Stamps stamps = {0};
    for (const char *const *argument = command + 1; *argument; argument++) {
        StringList parts = run_files_split(arena, *argument);
        stamps_add(arena, &stamps, *argument);
        for (size_t i = 0; i < parts.count && !file_is_regular(*argument); i++)
            stamps_add(arena, &stamps, parts.items[i]);
    }
    return stamps;
}

/* 0 unless it is a regular file. */
static uint64_t hash_contents(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    char piece[PIECE];
    uint64_t hash = hash_bytes(HASH_START, &status.st_size, sizeof status.st_size);
    ssize_t got;
    for (off_t at = 0; at < MOST_HASHED && (got = pread(descriptor, piece, PIECE, at)) > 0;
         at += got)
        hash = hash_bytes(hash, piece, (size_t)got);
    return hash;
}

uint64_t run_inputs_hash_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint64_t hash = hash_contents(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return hash;
}

static void note_code(Arena *arena, Result *run)
{
    for (size_t i = 0; i < run->functions.count; i++) {
        const char *path = run->functions.items[i].object;
        Identity identity;
        if (path && !run_files_find(&run->files, path) && identity_read(arena, path, &identity))
            LIST_PUSH(arena, &run->files, (RunFile){path, FILE_CODE, identity.digest});
    }
}

/* The kernel's own files, such as those in /proc, change as they please. */
static void note_argument(Arena *arena, const Stamp *before, Result *run)
{
    const char *path = before->path, *whole = file_resolve(arena, path);
    if (!whole || !file_is_regular(path) || run_files_find(&run->files, path) ||
        strncmp(whole, "/proc/", strlen("/proc/")) == 0)
        return;
    const RunFile *code = run_files_find(&run->files, whole);
    RunFile file = {path, FILE_OUTPUT};
    if (code) {
        file = (RunFile){path, code->role, code->hash};
    } else if (file_stamp(path) == before->stamp) {
        file = (RunFile){path, FILE_INPUT, run_inputs_hash_file(path)};
        if (!file.hash)
            return;
    }
    LIST_PUSH(arena, &run->files, file);
}

bool run_has_source(const FunctionResult *function)
{
    return function->object && file_is_regular(function->object) &&
           file_is_regular(function->file) && !file_is_newer(function->file, function->object);
}

/* Debug information gives a function stray lines of others, so those say nothing of where it ends.
 * But if the next braces hold none of its lines, and do not follow on from its head, they are a
 * neighbour's: it was written by a macro, or is a closure with none. */
static Excerpt take_excerpt(const StringList *lines, const FunctionResult *function)
{
    enum { LONGEST_WITHOUT_BRACES = 20 };
    ExcerptExtent extent = excerpt_extent(lines, function->line);
    int limit = function->line + LONGEST_WITHOUT_BRACES, last = function->line;
    bool is_inside = extent.opening > 0 && function->lines.count == 0;
    for (size_t i = 0; i < function->lines.count; i++) {
        int line = function->lines.items[i].line;
        is_inside |= line >= extent.opening && line <= extent.closing;
        if (line > last && line < limit && (line < extent.opening || !extent.opening))
            last = line;
    }
    bool follows = extent.opening > 0;
    for (int line = function->line; line < extent.opening; line++)
        follows &= !strchr(lines->items[line - 1], ';') && strspn(lines->items[line], " \t{") > 0;
    int count = (is_inside || follows ? extent.closing : last) - function->line + 1;
    return (Excerpt){count, excerpt_hash(lines, function->line, count)};
}

/* By these, `diff` finds a line again after an edit. */
static void hash_lines(const StringList *lines, FunctionResult *function)
{
    for (size_t i = 0; i < function->lines.count; i++)
        function->lines.items[i].hash = excerpt_hash(lines, function->lines.items[i].line, 1);
}

void run_inputs_note_excerpts(Result *run)
{
    const double least_weight = 0.0005; /* for the hashes of its lines */
    Arena scratch = {0};
    Map places = {0};
    SourceLines *files = ARENA_NEW(&scratch, SourceLines, run->functions.count);
    for (size_t i = 0; i < run->functions.count; i++) {
        FunctionResult *function = &run->functions.items[i];
        if (!run_has_source(function))
            continue;
        size_t place = *map_slot(&scratch, &places, function->file, strlen(function->file), i);
        Bytes text;
        if (place == i && file_read(&scratch, function->file, LARGEST_SOURCE, &text, &(Error){0}))
            source_lines_read(&scratch, text.bytes, text.size, &files[i]);
        function->excerpt = take_excerpt(&files[place].lines, function);
        if (run->total &&
            result_weight(run, function->cycles, function->kernel_cycles) >= least_weight)
            hash_lines(&files[place].lines, function);
        for (Finding *finding = function->findings.items;
             finding < function->findings.items + function->findings.count; finding++)
            finding->anchor =
                finding->file ? 0
                              : excerpt_anchor(&files[place].lines, function->line, finding->line);
    }
    arena_free(&scratch);
}

void run_inputs_note(Arena *arena, const Stamps *before, Result *run)
{
    note_code(arena, run);
    uint64_t input = hash_contents(STDIN_FILENO);
    if (input)
        LIST_PUSH(arena, &run->files, (RunFile){STANDARD_INPUT_PATH, FILE_INPUT, input});
    for (size_t i = 0; i < before->list.count; i++)
        note_argument(arena, &before->list.items[i], run);
    run_inputs_note_excerpts(run);
}
