#include "source/lines.h"

#include "source/decode.h"

#include <ctype.h>
#include <string.h>

static void split_lines(Arena *arena, const SourceText *text, SourceLines *lines)
{
    size_t start = 0, join = 0;
    for (size_t at = 0; at <= text->size; at++) {
        for (; join < text->joins.count && text->joins.items[join] == at; join++, start = at)
            LIST_PUSH(arena, &lines->lines,
                      arena_format(arena, "%.*s\\", (int)(at - start), text->text + start));
        if (text->text[at] == '\n' || (at == text->size && at > start)) {
            LIST_PUSH(arena, &lines->lines, arena_copy(arena, text->text + start, at - start));
            start = at + 1;
        }
    }
}

typedef struct {
    const SourceText *text;
    size_t at, join;
    int line;
} Cursor;

static void move_to(Cursor *cursor, size_t end)
{
    const SourceText *text = cursor->text;
    for (; cursor->at < end && cursor->at < text->size; cursor->at++)
        cursor->line += text->text[cursor->at] == '\n';
    for (; cursor->join < text->joins.count && text->joins.items[cursor->join] <= cursor->at;
         cursor->join++)
        cursor->line++;
}

static size_t literal_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == *text);
}

static void find_comments(Arena *arena, const SourceText *text, SourceLines *lines)
{
    int code_line = 0;
    for (Cursor cursor = {text, .line = 1}; cursor.at < text->size;) {
        const char *here = text->text + cursor.at;
        if (here[0] != '/' || (here[1] != '/' && here[1] != '*')) {
            code_line = isspace((unsigned char)*here) ? code_line : cursor.line;
            move_to(&cursor,
                    cursor.at + (*here == '"' || *here == '\'' ? literal_length(here) : 1));
            continue;
        }
        const char *end = strstr(here + 2, here[1] == '/' ? "\n" : "*/");
        size_t length = end ? (size_t)(end - here) : strlen(here);
        Comment comment = {arena_copy(arena, here + 2, length - 2), cursor.line,
                           .follows_code = code_line == cursor.line};
        move_to(&cursor, cursor.at + length + (here[1] == '*' ? 2 : 0));
        comment.end_line = cursor.line;
        LIST_PUSH(arena, &lines->comments, comment);
    }
}

bool source_lines_read(Arena *arena, const char *bytes, size_t size, SourceLines *lines)
{
    Arena scratch = {0};
    SourceText text;
    *lines = (SourceLines){0};
    bool is_text = decode_source(&scratch, "", bytes, size, &text, &(Error){0});
    if (is_text) {
        split_lines(arena, &text, lines);
        find_comments(arena, &text, lines);
    }
    arena_free(&scratch);
    return is_text;
}
