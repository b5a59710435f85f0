#include "report/sources.h"

#include "base/text.h"
#include "source/source.h"

#include <string.h>

bool sources_read(const Sources *sources, Arena *arena, const char *path, Bytes *text)
{
    if (sources->text)
        *text = *sources->text;
    return sources->text ||
           (file_is_regular(path) && file_read(arena, path, LARGEST_SOURCE, text, &(Error){0}));
}

/* A control character could reorder the line, in a browser too. Generated code may have all of its
 * functions on one line, which each of them would show. */
static const char *prepare_line(Arena *arena, const char *line)
{
    enum { WIDEST = 2000 };
    Buffer shown = {0};
    text_put_printable_lines(&shown, line);
    const char *text = buffer_text(&shown);
    size_t size = text_prefix_size(text, WIDEST);
    if (text[size] || strcmp(text, line) != 0)
        line = arena_format(arena, "%.*s%s", (int)size, text, text[size] ? " ..." : "");
    buffer_free(&shown);
    return line;
}

const SourceLines *sources_open(Sources *sources, const char *path)
{
    size_t place =
        *map_slot(sources->arena, &sources->places, path, strlen(path), sources->files.count);
    if (place == sources->files.count) {
        Arena scratch = {0};
        SourceLines lines = {0};
        Bytes text;
        if (sources_read(sources, &scratch, path, &text))
            source_lines_read(sources->arena, text.bytes, text.size, &lines);
        LIST_PUSH(sources->arena, &sources->files, lines);
        arena_free(&scratch);
    }
    return &sources->files.items[place];
}

const char *sources_line(Sources *sources, const char *path, int line)
{
    const StringList *lines = &sources_open(sources, path)->lines;
    return line >= 1 && (size_t)line <= lines->count
               ? prepare_line(sources->arena, lines->items[line - 1])
               : NULL;
}
