/* Reading and writing a vocabulary's two files.
 *
 * vocab.json is an object from each entry to its id. merges.txt has a "#version" line, then a merge
 * a line, best first: two entries with a space between. Both spell a byte as one printable
 * character, so that neither holds white space or broken UTF-8. */
#include "base/files/file.h"
#include "base/text.h"
#include "source/bpe/vocabulary_internal.h"

#include <assert.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MAX_ID = (1 << 20) - 1, MAX_FILE_BYTES = 64 << 20 };

static bool spells_itself(unsigned byte)
{
    return (byte >= '!' && byte <= '~') || (byte >= 0xA1 && byte != 0xAD);
}

const char *vocabulary_spell_byte(Arena *arena, unsigned char byte)
{
    /* The other bytes take the characters from U+0100 on, in order. */
    utf8proc_int32_t stand_in = BYTE_VALUES;
    for (unsigned below = 0; below < byte; below++)
        stand_in += !spells_itself(below);
    utf8proc_uint8_t text[4];
    utf8proc_ssize_t size = utf8proc_encode_char(spells_itself(byte) ? byte : stand_in, text);
    return arena_copy(arena, text, (size_t)size);
}

static bool read_entry(Arena *arena, Vocabulary *vocabulary, const char *spelling,
                       const json_t *value, Error *error)
{
    json_int_t id = json_is_integer(value) ? json_integer_value(value) : -1;
    if (id < 0 || id > MAX_ID)
        return error_set(error, "in vocab.json, the id of '%.40s' is not a number from 0 to %d",
                         spelling, MAX_ID);
    while (vocabulary->entries.count <= (size_t)id)
        LIST_PUSH(arena, &vocabulary->entries, NULL);
    if (vocabulary->entries.items[id])
        return error_set(error, "in vocab.json, '%.40s' and '%.40s' have the same id",
                         vocabulary->entries.items[id], spelling);
    vocabulary->entries.items[id] = arena_string(arena, spelling);
    map_slot(arena, &vocabulary->ids, spelling, strlen(spelling), id);
    return true;
}

static bool read_entries(Arena *arena, Vocabulary *vocabulary, const char *text, Error *error)
{
    json_error_t problem;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return error_set(error, "vocab.json is damaged at line %d: %s", problem.line, problem.text);
    bool ok = json_is_object(root) || error_set(error, "vocab.json is not a JSON object");
    const char *spelling;
    const json_t *value;
    json_object_foreach(root, spelling, value)
        ok = ok && read_entry(arena, vocabulary, spelling, value, error);
    json_decref(root);
    return ok;
}

static bool find_entry(const Vocabulary *vocabulary, const char *spelling, size_t length,
                       uint32_t *id)
{
    size_t found = 0;
    bool present = map_find(&vocabulary->ids, spelling, length, &found);
    *id = (uint32_t)found;
    return present;
}

static bool find_bytes(Arena *arena, Vocabulary *vocabulary, Error *error)
{
    for (unsigned byte = 0; byte < BYTE_VALUES; byte++) {
        const char *spelling = vocabulary_spell_byte(arena, byte);
        if (!find_entry(vocabulary, spelling, strlen(spelling), &vocabulary->byte_ids[byte]))
            return error_set(error, "vocab.json is not byte-level: it has no entry for byte 0x%02X",
                             byte);
    }
    return true;
}

/* Reads one line of merges.txt, which it overwrites. */
static bool read_merge(Arena *arena, Vocabulary *vocabulary, char *line, int number, Error *error)
{
    char *space = strchr(line, ' ');
    if (!space || space == line || !space[1] || strchr(space + 1, ' '))
        return error_set(error, "line %d of merges.txt is not two entries with a space between",
                         number);
    Merge merge;
    bool known = find_entry(vocabulary, line, space - line, &merge.pair.left) &&
                 find_entry(vocabulary, space + 1, strlen(space + 1), &merge.pair.right);
    memmove(space, space + 1, strlen(space));
    if (!known || !find_entry(vocabulary, line, strlen(line), &merge.joined)) {
        error_set(error, "line %d of merges.txt makes '%.40s', but vocab.json lacks it or a part",
                  number, line);
        return error_hint(error, "take both files from the same tokenizer");
    }
    vocabulary_add_merge(arena, vocabulary, merge);
    return true;
}

static bool read_merges(Arena *arena, Vocabulary *vocabulary, const char *text, Error *error)
{
    if (!*text)
        return error_set(error, "merges.txt is empty");
    char *rest = arena_string(arena, text);
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        size_t length = strlen(line);
        if (length > 0 && line[length - 1] == '\r')
            line[--length] = '\0';
        bool is_header = number == 1 && strncmp(line, "#version", strlen("#version")) == 0;
        if (length > 0 && !is_header && !read_merge(arena, vocabulary, line, number, error))
            return false;
    }
    return true;
}

const Vocabulary *vocabulary_parse(Arena *arena, const char *vocab_json, const char *merges_txt,
                                   const char *place, Error *error)
{
    Vocabulary *vocabulary = ARENA_NEW(arena, Vocabulary, 1);
    if (read_entries(arena, vocabulary, vocab_json, error) &&
        find_bytes(arena, vocabulary, error) && read_merges(arena, vocabulary, merges_txt, error))
        return vocabulary;
    error_place(error, place, 0);
    return NULL;
}

static bool read_text_file(Arena *arena, const char *folder, const char *name, Bytes *contents,
                           Error *error)
{
    const char *path = arena_format(arena, "%s/%s", folder, name);
    return text_read(arena, path, MAX_FILE_BYTES, TEXT_UTF8, contents, error);
}

const Vocabulary *vocabulary_open(Arena *arena, const char *folder, Error *error)
{
    Arena scratch = {0};
    Bytes entries, merges;
    const Vocabulary *vocabulary = NULL;
    if (read_text_file(&scratch, folder, "vocab.json", &entries, error) &&
        read_text_file(&scratch, folder, "merges.txt", &merges, error))
        vocabulary = vocabulary_parse(arena, entries.bytes, merges.bytes, folder, error);
    arena_free(&scratch);
    return vocabulary;
}

void vocabulary_format(const Vocabulary *vocabulary, Buffer *vocab_json, Buffer *merges_txt)
{
    const char *const *entries = vocabulary->entries.items;
    json_t *root = json_object();
    for (size_t id = 0; id < vocabulary->entries.count; id++)
        if (entries[id])
            json_object_set_new(root, entries[id], json_integer((json_int_t)id));
    char *text = json_dumps(root, JSON_COMPACT);
    assert(text);
    buffer_format(vocab_json, "%s\n", text);
    free(text);
    json_decref(root);

    buffer_put(merges_txt, "#version: 0.2\n");
    for (size_t rank = 0; rank < vocabulary->merges.count; rank++) {
        EntryPair pair = vocabulary->merges.items[rank].pair;
        buffer_format(merges_txt, "%s %s\n", entries[pair.left], entries[pair.right]);
    }
}
