/* The file is JSON under Zstandard, with a column for each field. Rates keep two digits, which is
 * more than their samples give, and lets a corpus's millions of instructions fit in a checkout. */
#include "records/fact_labels.h"

#include "base/files/file.h"
#include "records/json.h"
#include "records/traced/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define FORMAT_NAME "perfcast-fact-labels"
enum { FORMAT_VERSION = 1, LARGEST_FILE = 1 << 30, COMPRESSION = 15 };
enum { RATE_UNIT = 1000, CYCLE_UNIT = 100 };

const SymbolLabels *fact_labels_find(const FactLabels *labels, const char *key)
{
    size_t index;
    return map_find(&labels->indexes, key, strlen(key), &index) ? &labels->symbols.items[index]
                                                                : NULL;
}

static int by_offset(const void *left, const void *right)
{
    const InstructionLabel *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

const InstructionLabel *symbol_labels_at(const SymbolLabels *symbol, uint32_t offset)
{
    return bsearch(&(InstructionLabel){offset}, symbol->instructions.items,
                   symbol->instructions.count, sizeof(InstructionLabel), by_offset);
}

static void move_rates(double *rates, const double *towards, size_t count, double part)
{
    for (size_t i = 0; i < count; i++)
        rates[i] += part * (towards[i] - rates[i]);
}

static void join(InstructionLabel *label, const InstructionLabel *more)
{
    double before = label->samples > 0 ? label->executions : 0;
    double part = more->samples > 0 ? more->executions / (before + more->executions) : 0;
    move_rates(&label->taken, &more->taken, 1, part);
    move_rates(&label->mispredicts, &more->mispredicts, 1, part);
    move_rates(label->misses, more->misses, MISS_LEVELS, part);
    move_rates(label->cycles, more->cycles, SHARE_COUNT, part);
    label->executions += more->executions;
    label->samples += more->samples;
}

static SymbolLabels *symbol_for(Arena *arena, FactLabels *labels, const char *key)
{
    size_t index = *map_slot(arena, &labels->indexes, key, strlen(key), labels->symbols.count);
    if (index == labels->symbols.count)
        LIST_PUSH(arena, &labels->symbols, (SymbolLabels){arena_string(arena, key)});
    return &labels->symbols.items[index];
}

void fact_labels_add(Arena *arena, FactLabels *labels, const SymbolLabels *more)
{
    SymbolLabels *symbol = symbol_for(arena, labels, more->key);
    size_t known = symbol->instructions.count, at = 0;
    for (size_t i = 0; i < more->instructions.count; i++) {
        const InstructionLabel *label = &more->instructions.items[i];
        while (at < known && symbol->instructions.items[at].offset < label->offset)
            at++;
        if (at < known && symbol->instructions.items[at].offset == label->offset)
            join(&symbol->instructions.items[at], label);
        else
            LIST_PUSH(arena, &symbol->instructions, *label);
    }
    if (symbol->instructions.count > 1)
        qsort(symbol->instructions.items, symbol->instructions.count, sizeof(InstructionLabel),
              by_offset);
}

const char *fact_labels_path(Arena *arena, const char *labels_path)
{
    return arena_format(arena, "%.*s.facts.zst", (int)(strlen(labels_path) - strlen(".jsonl")),
                        labels_path);
}

/* ---- The file ---- */

typedef struct {
    int64_t step; /* from the offset of the row before, in its symbol */
    int64_t executions, samples, taken, mispredicts, misses[MISS_LEVELS], cycles[SHARE_COUNT];
} StoredInstruction;

#define COLUMN(key, member, most)                                                                  \
    {                                                                                              \
        key, offsetof(StoredInstruction, member), 0, most                                          \
    }
static const JsonColumn columns[] = {
    COLUMN("step", step, INT32_MAX),
    COLUMN("executions", executions, LARGEST_COUNT),
    COLUMN("samples", samples, LARGEST_COUNT),
    COLUMN("taken", taken, RATE_UNIT),
    COLUMN("mispredicts", mispredicts, RATE_UNIT),
    COLUMN("l1_misses", misses[0], RATE_UNIT),
    COLUMN("l2_misses", misses[1], RATE_UNIT),
    COLUMN("l3_misses", misses[2], RATE_UNIT),
    COLUMN("retiring", cycles[SHARE_RETIRING], LARGEST_COUNT),
    COLUMN("front_end", cycles[SHARE_FRONT_END], LARGEST_COUNT),
    COLUMN("bad_speculation", cycles[SHARE_BAD_SPECULATION], LARGEST_COUNT),
    COLUMN("back_end", cycles[SHARE_BACK_END], LARGEST_COUNT),
};
#undef COLUMN
static const JsonLayout layout = {columns, COUNT_OF(columns), sizeof(StoredInstruction)};

static int64_t two_digits(double value)
{
    double unit = value >= 100 ? pow(10, floor(log10(value)) - 1) : 1;
    return llround(round(value / unit) * unit);
}

static int64_t stored_rate(double rate)
{
    return two_digits(fmin(rate, 1) * RATE_UNIT);
}

static StoredInstruction to_stored(const InstructionLabel *label, uint32_t previous)
{
    StoredInstruction row = {label->offset - previous, llround(label->executions),
                             two_digits(label->samples), llround(label->taken * RATE_UNIT),
                             stored_rate(label->mispredicts)};
    for (size_t level = 0; level < MISS_LEVELS; level++)
        row.misses[level] = stored_rate(label->misses[level]);
    for (Share share = 0; share < SHARE_COUNT; share++)
        row.cycles[share] = two_digits(label->cycles[share] * CYCLE_UNIT);
    return row;
}

static InstructionLabel from_stored(const StoredInstruction *row, uint32_t previous)
{
    InstructionLabel label = {previous + (uint32_t)row->step, (double)row->executions,
                              (double)row->samples, (double)row->taken / RATE_UNIT,
                              (double)row->mispredicts / RATE_UNIT};
    for (size_t level = 0; level < MISS_LEVELS; level++)
        label.misses[level] = (double)row->misses[level] / RATE_UNIT;
    for (Share share = 0; share < SHARE_COUNT; share++)
        label.cycles[share] = (double)row->cycles[share] / CYCLE_UNIT;
    return label;
}

static json_t *to_json(Arena *scratch, const FactLabels *labels)
{
    json_t *symbols = json_array();
    LIST(StoredInstruction) rows = {0};
    for (size_t i = 0; i < labels->symbols.count; i++) {
        const SymbolLabels *symbol = &labels->symbols.items[i];
        const InstructionLabel *instructions = symbol->instructions.items;
        json_array_append_new(symbols, json_pack("[oI]", json_text(symbol->key),
                                                 (json_int_t)symbol->instructions.count));
        for (size_t j = 0; j < symbol->instructions.count; j++)
            LIST_PUSH(scratch, &rows,
                      to_stored(&instructions[j], j > 0 ? instructions[j - 1].offset : 0));
    }
    return json_pack("{ss si so so so so}", "format", FORMAT_NAME, "version", FORMAT_VERSION,
                     "recipe_hash", json_text(labels->recipe_hash), "objects",
                     json_texts(&labels->objects), "symbols", symbols, "instructions",
                     columns_to_json(layout, rows.items, rows.count));
}

bool fact_labels_write(const char *path, const FactLabels *labels, Error *error)
{
    Arena scratch = {0};
    json_t *root = to_json(&scratch, labels);
    char *text = json_dumps(root, JSON_COMPACT);
    size_t room = ZSTD_compressBound(strlen(text));
    char *packed = arena_alloc(&scratch, room, 1);
    size_t size = ZSTD_compress(packed, room, text, strlen(text), COMPRESSION);
    bool ok = ZSTD_isError(size) ? error_at(error, path, 0, "%s", ZSTD_getErrorName(size))
                                 : file_write(path, packed, size, error);
    free(text);
    json_decref(root);
    arena_free(&scratch);
    return ok;
}

static json_t *unpack(Arena *scratch, Bytes file, Error *error)
{
    unsigned long long size = ZSTD_getFrameContentSize(file.bytes, file.size);
    char *text = size <= LARGEST_FILE ? arena_alloc(scratch, size, 1) : NULL;
    if (!text || ZSTD_decompress(text, size, file.bytes, file.size) != size) {
        error_set(error, "not a file of fact labels, or one that is cut short");
        return NULL;
    }
    json_error_t why;
    json_t *root = json_loadb(text, size, 0, &why);
    if (!root)
        error_set(error, "damaged fact labels: %s", why.text);
    return root;
}

static bool read_symbols(Arena *arena, json_t *symbols, const StoredInstruction *rows, size_t left,
                         FactLabels *labels)
{
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        const char *key;
        json_int_t count;
        if (json_unpack(json_array_get(symbols, i), "[sI!]", &key, &count) != 0 || count < 1 ||
            (size_t)count > left)
            return false;
        SymbolLabels *symbol = symbol_for(arena, labels, key);
        InstructionLabel *instructions = ARENA_NEW(arena, InstructionLabel, (size_t)count);
        for (json_int_t j = 0; j < count; j++, left--)
            instructions[j] = from_stored(rows++, j > 0 ? instructions[j - 1].offset : 0);
        symbol->instructions.items = instructions;
        symbol->instructions.count = symbol->instructions.capacity = (size_t)count;
    }
    return left == 0;
}

static bool read_root(Arena *arena, Arena *scratch, json_t *root, FactLabels *labels, Error *error)
{
    const char *hash;
    json_t *objects, *symbols, *instructions;
    json_error_t why;
    if (!json_check_format(root, FORMAT_NAME, FORMAT_VERSION, "a file of fact labels", error))
        return false;
    if (json_unpack_ex(root, &why, 0, "{ss so so so}", "recipe_hash", &hash, "objects", &objects,
                       "symbols", &symbols, "instructions", &instructions) != 0)
        return error_set(error, "damaged fact labels: %s", why.text);
    labels->recipe_hash = arena_string(arena, hash);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const char *object = json_string_value(json_array_get(objects, i));
        if (!object)
            return error_set(error, "damaged fact labels: an object is not a path");
        LIST_PUSH(arena, &labels->objects, arena_string(arena, object));
    }
    size_t count;
    const StoredInstruction *rows = columns_from_json(scratch, layout, instructions, &count);
    return (rows && read_symbols(arena, symbols, rows, count, labels)) ||
           error_set(error, "damaged fact labels: the instructions do not fit the symbols");
}

bool fact_labels_read(Arena *arena, const char *path, FactLabels *labels, Error *error)
{
    Arena scratch = {0};
    Bytes file;
    *labels = (FactLabels){0};
    json_t *root = NULL;
    bool ok = file_read(&scratch, path, LARGEST_FILE, &file, error) &&
              (((root = unpack(&scratch, file, error)) &&
                read_root(arena, &scratch, root, labels, error)) ||
               error_place(error, path, 0));
    json_decref(root);
    arena_free(&scratch);
    return ok;
}
