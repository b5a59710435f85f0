/* Jansson parses one entry at a time. So each has a line number, a large database is never a tree
 * in memory, and the last may be followed by a comma, as the fragments of `clang -MJ` are. */
#include "toolchain/database_entries.h"

#include "base/text.h"

#include <jansson.h>
#include <string.h>

enum { LARGEST_DATABASE = 1 << 30 };

typedef struct {
    Arena *arena;
    const char *path, *at, *end;
    int line;
    Error *error;
} EntriesReader;

static void advance(EntriesReader *reader, size_t count)
{
    for (; count > 0; count--)
        reader->line += *reader->at++ == '\n';
}

/* Steps over white space, and then over `symbol` if that comes next. */
static bool accept(EntriesReader *reader, char symbol)
{
    advance(reader, strspn(reader->at, " \t\r\n"));
    if (*reader->at != symbol)
        return false;
    advance(reader, 1);
    return true;
}

static bool refuse(const EntriesReader *reader, const char *expected)
{
    if (reader->at == reader->end)
        return error_at(reader->error, reader->path, reader->line,
                        "the file ends where %s should be", expected);
    return error_at(reader->error, reader->path, reader->line,
                    "not a compilation database: expected %s", expected);
}

static bool read_string(const EntriesReader *reader, const json_t *value, const char *name,
                        const char **text)
{
    if (!json_is_string(value))
        return error_at(reader->error, reader->path, reader->line, "this entry needs %s as text",
                        name);
    *text = arena_string(reader->arena, json_string_value(value));
    return true;
}

static bool read_fields(const EntriesReader *reader, const json_t *object, DatabaseEntry *entry)
{
    if (!read_string(reader, json_object_get(object, "directory"), "`directory`",
                     &entry->directory) ||
        !read_string(reader, json_object_get(object, "file"), "`file`", &entry->file))
        return false;
    const json_t *arguments = json_object_get(object, "arguments");
    if (json_array_size(arguments) == 0)
        return read_string(reader, json_object_get(object, "command"),
                           "`arguments` as a list or `command`", &entry->command);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = NULL;
        if (!read_string(reader, json_array_get(arguments, i), "each of its `arguments`", &word))
            return false;
        LIST_PUSH(reader->arena, &entry->arguments, word);
    }
    return true;
}

static bool read_entry(EntriesReader *reader, DatabaseEntries *entries)
{
    if (*reader->at != '{')
        return refuse(reader, "an entry in braces");
    json_error_t problem;
    json_t *object = json_loadb(reader->at, (size_t)(reader->end - reader->at),
                                JSON_DISABLE_EOF_CHECK, &problem);
    if (!object)
        return error_at(reader->error, reader->path, reader->line + problem.line - 1,
                        "not valid JSON: %s", problem.text);
    DatabaseEntry entry = {reader->line};
    bool ok = read_fields(reader, object, &entry);
    json_decref(object);
    if (ok && (!entry.command || *entry.command)) /* Ninja lists its phony targets too */
        LIST_PUSH(reader->arena, entries, entry);
    advance(reader, (size_t)problem.position);
    return ok;
}

static bool read_list(EntriesReader *reader, DatabaseEntries *entries)
{
    if (!accept(reader, '['))
        return refuse(reader, "a list of entries in [ ]");
    while (!accept(reader, ']')) {
        if (!read_entry(reader, entries))
            return false;
        if (!accept(reader, ',') && *reader->at != ']')
            return refuse(reader, "a comma or ]");
    }
    return !reader->at[strspn(reader->at, " \t\r\n")] || refuse(reader, "nothing after the ]");
}

bool database_entries_read(Arena *arena, const char *path, DatabaseEntries *entries, Error *error)
{
    Arena scratch = {0};
    Bytes text;
    bool ok = text_read(&scratch, path, LARGEST_DATABASE, TEXT_UTF8, &text, error) &&
              read_list(&(EntriesReader){arena, path, text.bytes, text.bytes + text.size, 1, error},
                        entries);
    arena_free(&scratch);
    return ok;
}
