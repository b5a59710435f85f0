/* The compiler wrapper writes a file for each call, with its folder and its arguments, each ended
 * by a NUL. The files have random names, so the entries are sorted. */
#include "base/files/file.h"
#include "corpus/job.h"
#include "records/json.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_CALL = 16 << 20 };

const char *collect_commands_path(const CorpusJob *job, Level level)
{
    return job_path(job, arena_format(job->arena, "%s.commands.json", level_name(level)));
}

/* Adds an entry for each C file that the call compiles. */
static void add_entries(Arena *arena, Bytes call, StringList *entries)
{
    StringList words = {0}, files = {0};
    for (const char *word = call.bytes + strlen(call.bytes) + 1; word < call.bytes + call.size;
         word += strlen(word) + 1) {
        if (strcmp(word, "-E") == 0 || strcmp(word, "-M") == 0 || strcmp(word, "-MM") == 0)
            return;
        StringList *list = file_has_suffix(word, ".c") && *word != '-' ? &files : &words;
        LIST_PUSH(arena, list, word);
    }
    for (size_t i = 0; i < files.count; i++) {
        json_t *arguments = json_texts(&words);
        json_array_append_new(arguments, json_text(files.items[i]));
        json_t *entry = json_pack("{so so so}", "directory", json_text(call.bytes), "file",
                                  json_text(files.items[i]), "arguments", arguments);
        LIST_PUSH(arena, entries, json_string_in(arena, entry));
        json_decref(entry);
    }
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool collect_write_commands(const char *calls, const char *path, Error *error)
{
    Arena arena = {0};
    StringList names = {0}, entries = {0};
    bool ok = folder_list(&arena, calls, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        Bytes call;
        ok = file_read(&arena, arena_format(&arena, "%s/%s", calls, names.items[i]), LARGEST_CALL,
                       &call, error);
        if (ok)
            add_entries(&arena, call, &entries);
    }
    if (entries.count > 1)
        qsort(entries.items, entries.count, sizeof *entries.items, by_text);
    Buffer out = {0};
    buffer_put_char(&out, '[');
    for (size_t i = 0; i < entries.count; i++)
        buffer_format(&out, "%s\n%s", i ? "," : "", entries.items[i]);
    buffer_put(&out, "\n]\n");
    ok = ok && file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    arena_free(&arena);
    return ok;
}
