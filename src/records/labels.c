/* JSON Lines: a header, then a label a line, so that a change to the labels reads well in a diff.
 */
#include "records/labels.h"

#include "base/files/file.h"
#include "base/text.h"
#include "records/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_NAME "perfcast-labels"
enum { FORMAT_VERSION = 1, LARGEST_FILE = 256 << 20, HASH_DIGITS = 16 };

/* Lines are stored in thousandths, and only from this part of their function up. */
static const double line_parts = 1000, least_line = 0.01;

const char *level_name(Level level)
{
    return level == LEVEL_O0 ? "O0" : "O2";
}

bool level_parse(const char *name, Level *level)
{
    for (*level = 0; *level < LEVEL_COUNT; ++*level)
        if (strcmp(name, level_name(*level)) == 0)
            return true;
    return false;
}

const char *labels_path(Arena *arena, const char *folder, const char *program, Level level)
{
    return arena_format(arena, "%s/%s.%s.jsonl", folder, program, level_name(level));
}

LineLabels line_labels(Arena *arena, const FunctionResult *function, int line)
{
    LineLabels labels = {0};
    for (size_t i = 0; i < function->lines.count; i++) {
        const LineResult *own = &function->lines.items[i];
        LineLabel label = {own->line - line};
        for (Share share = 0; share < SHARE_COUNT; share++)
            label.slots[share] = (float)(own->weight * own->shares.of[share]);
        if (label.offset >= 0 && own->weight >= least_line)
            LIST_PUSH(arena, &labels, label);
    }
    return labels;
}

static json_t *lines_to_json(const LineLabels *lines)
{
    json_t *rows = lines->count ? json_array() : NULL;
    for (size_t i = 0; i < lines->count; i++) {
        json_t *row = json_pack("[i]", lines->items[i].offset);
        for (Share share = 0; share < SHARE_COUNT; share++)
            json_array_append_new(row,
                                  json_integer(lround(line_parts * lines->items[i].slots[share])));
        json_array_append_new(rows, row);
    }
    return rows;
}

static bool read_lines(Arena *arena, json_t *rows, LineLabels *lines)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        LineLabel line;
        int parts[SHARE_COUNT];
        if (json_unpack(json_array_get(rows, i), "[iiiii!]", &line.offset, &parts[0], &parts[1],
                        &parts[2], &parts[3]) != 0 ||
            line.offset < 0)
            return false;
        for (Share share = 0; share < SHARE_COUNT; share++) {
            if (parts[share] < 0 || parts[share] > line_parts)
                return false;
            line.slots[share] = (float)(parts[share] / line_parts);
        }
        LIST_PUSH(arena, lines, line);
    }
    return !rows || json_is_array(rows);
}

static json_t *header_to_json(const LabelSet *set)
{
    return json_pack("{ss si so so so ss ss so so sI so* ss*}", "format", FORMAT_NAME,
                     "format_version", FORMAT_VERSION, "program", json_text(set->program),
                     "version", json_text(set->version), "recipe_hash", json_text(set->recipe_hash),
                     "level", level_name(set->level), "origin", origin_name(set->origin), "cpu",
                     json_text(set->cpu), "compiler", json_text(set->compiler), "labels",
                     (json_int_t)set->labels.count, "source",
                     set->source ? json_text(set->source) : NULL, "side", set->side);
}

static json_t *label_to_json(const Label *label)
{
    char hash[HASH_DIGITS + 1];
    snprintf(hash, sizeof hash, "%016" PRIx64, label->hash);
    return json_pack("{so so si ss so sI sI so so*}", "file", json_text(label->file), "function",
                     json_text(label->function), "line", label->line, "hash", hash, "workload",
                     json_text(label->workload), "instructions", (json_int_t)label->instructions,
                     "cycles", (json_int_t)label->cycles, "shares", json_shares(&label->shares),
                     "lines", lines_to_json(&label->lines));
}

bool labels_write(const char *path, const LabelSet *set, Error *error)
{
    Buffer out = {0};
    json_put_line(&out, header_to_json(set));
    for (size_t i = 0; i < set->labels.count; i++)
        json_put_line(&out, label_to_json(&set->labels.items[i]));
    bool ok = file_write(path, out.bytes, out.size, error);
    buffer_free(&out);
    return ok;
}

static void keep_strings(Arena *arena, const char **strings[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        *strings[i] = *strings[i] ? arena_string(arena, *strings[i]) : NULL;
}

static bool read_header(Arena *arena, json_t *header, LabelSet *set, json_int_t *count,
                        Error *error)
{
    const char *format, *level, *origin;
    int version;
    if (json_unpack(header, "{ss si}", "format", &format, "format_version", &version) != 0 ||
        strcmp(format, FORMAT_NAME) != 0)
        return error_set(error, "not a perfcast label file");
    if (version != FORMAT_VERSION) {
        error_set(error, "label format %d, but this perfcast reads %d", version, FORMAT_VERSION);
        return error_hint(error, "use a newer perfcast");
    }
    json_error_t why;
    if (json_unpack_ex(header, &why, 0, "{ss ss ss ss ss ss ss sI s?s s?s}", "program",
                       &set->program, "version", &set->version, "recipe_hash", &set->recipe_hash,
                       "level", &level, "origin", &origin, "cpu", &set->cpu, "compiler",
                       &set->compiler, "labels", count, "source", &set->source, "side",
                       &set->side) != 0)
        return error_set(error, "bad header: %s", why.text);
    if (!level_parse(level, &set->level))
        return error_set(error, "unknown level '%s'", level);
    if (!origin_parse(origin, &set->origin) || set->origin == ORIGIN_PREDICTED)
        return error_set(error, "labels must come from a run, but their origin is '%s'", origin);
    const char **strings[] = {&set->program,  &set->version, &set->recipe_hash, &set->cpu,
                              &set->compiler, &set->source,  &set->side};
    keep_strings(arena, strings, COUNT_OF(strings));
    return true;
}

static bool read_label(Arena *arena, json_t *object, LabelSet *set, Error *error)
{
    Label label = {0};
    const char *hash;
    json_int_t instructions, cycles;
    json_t *shares;
    json_error_t why;
    if (json_unpack_ex(object, &why, 0, "{ss ss si ss ss sI sI so}", "file", &label.file,
                       "function", &label.function, "line", &label.line, "hash", &hash, "workload",
                       &label.workload, "instructions", &instructions, "cycles", &cycles, "shares",
                       &shares) != 0)
        return error_set(error, "bad label: %s", why.text);
    if (strlen(hash) != HASH_DIGITS || strspn(hash, "0123456789abcdef") != HASH_DIGITS)
        return error_set(error, "bad label: the hash is not %d hexadecimal digits", HASH_DIGITS);
    int least = set->origin == ORIGIN_SIMULATED; /* an export may lack the counts */
    if (instructions < least || cycles < least)
        return error_set(error, "bad label: instructions and cycles must be positive");
    if (!json_read_shares(shares, &label.shares))
        return error_set(error, "bad label: expected four shares that add up to 1");
    if (!read_lines(arena, json_object_get(object, "lines"), &label.lines))
        return error_set(error, "bad label: each line is an offset and four thousandths");
    label.hash = strtoull(hash, NULL, 16);
    label.instructions = (uint64_t)instructions;
    label.cycles = (uint64_t)cycles;
    const char **strings[] = {&label.file, &label.function, &label.workload};
    keep_strings(arena, strings, COUNT_OF(strings));
    LIST_PUSH(arena, &set->labels, label);
    return true;
}

typedef struct {
    Arena *arena;
    LabelSet *set;
    json_int_t count; /* as the header has it */
} LabelReader;

static bool read_line(void *context, json_t *line, Error *error)
{
    LabelReader *reader = context;
    return reader->set->program
               ? read_label(reader->arena, line, reader->set, error)
               : read_header(reader->arena, line, reader->set, &reader->count, error);
}

bool labels_read(Arena *arena, const char *path, LabelSet *set, Error *error)
{
    *set = (LabelSet){0};
    LabelReader reader = {arena, set};
    Bytes file;
    if (!text_read(arena, path, LARGEST_FILE, TEXT_UTF8, &file, error) ||
        !json_read_lines(path, file.bytes, read_line, &reader, error))
        return false;
    if (!set->program)
        return error_at(error, path, 0, "not a perfcast label file");
    if ((json_int_t)set->labels.count != reader.count)
        return error_at(error, path, 0, "has %zu labels, but its header promises %lld",
                        set->labels.count, reader.count);
    return true;
}
