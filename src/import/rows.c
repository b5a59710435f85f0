/* Rows of one function, such as a compiler's clones, add up as amounts of slots, so each counts by
 * its weight. */
#include "import/rows.h"

#include "base/buffer.h"
#include "base/map.h"
#include "binary/clone_names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Events are sampled at different moments, so a function's shares rarely add up exactly.
 * Past the tolerance a function is marked as scaled, and past the widest factor it is skipped. */
static const double sum_tolerance = 0.1, widest_factor = 2;

typedef LIST(ImportRow) Rows;

bool import_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t blank_length(const char *text, size_t size)
{
    if (size >= 2 && memcmp(text, "\xc2\xa0", 2) == 0)
        return 2;
    return size > 0 && isspace((unsigned char)*text);
}

char *import_trim(Arena *arena, const char *text, size_t size)
{
    for (size_t blank; (blank = blank_length(text, size)) > 0; size -= blank)
        text += blank;
    size_t end = 0;
    for (size_t at = 0; at < size;) {
        size_t blank = blank_length(text + at, size - at);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    return arena_copy(arena, text, end);
}

const char *rows_check_sum(Arena *arena, double sum)
{
    if (sum >= 1 / widest_factor && sum <= widest_factor)
        return NULL;
    return arena_format(arena, "its shares add up to %.1f%%", 100 * sum);
}

static const char *strip_clone(Arena *arena, const char *name)
{
    size_t length = clone_printed_length(name);
    return name[length] ? arena_copy(arena, name, length) : name;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* The index of the row's function: `fresh`, unless an earlier row was of it. */
static size_t find_function(Arena *scratch, Map *indexes, const ImportRow *row, size_t fresh)
{
    Buffer key = {0};
    buffer_format(&key, "%s\n%s\n%s\n%s", row->name, strip_clone(scratch, or_empty(row->signature)),
                  or_empty(row->file), or_empty(row->object));
    size_t index = *map_slot(scratch, indexes, key.bytes, key.size, fresh);
    buffer_free(&key);
    return index;
}

static void add_to(ImportRow *sum, const ImportRow *row)
{
    sum->weight += row->weight;
    sum->cycles += row->cycles;
    sum->instructions += row->instructions;
    sum->scaled_away += row->scaled_away;
    for (Share share = 0; share < SHARE_COUNT; share++)
        sum->amounts[share] += row->amounts[share];
}

/* The functions reuse the rows' memory. Without weights nothing can be averaged, and each row stays
 * as it is. */
static Rows merge_rows(Import *import)
{
    Arena scratch = {0};
    Map indexes = {0};
    Rows functions = {import->rows.items};
    for (size_t i = 0; i < import->rows.count; i++) {
        ImportRow row = import->rows.items[i];
        size_t index = functions.count;
        if (import->note.weighted_by && !row.problem) {
            row.name = strip_clone(import->arena, row.name);
            index = find_function(&scratch, &indexes, &row, index);
        }
        if (index == functions.count)
            functions.items[functions.count++] = row;
        else
            add_to(&functions.items[index], &row);
    }
    arena_free(&scratch);
    return functions;
}

/* What its shares add up to in the file, ideally 1. */
static double share_sum(const ImportRow *row)
{
    double sum = row->scaled_away;
    for (Share share = 0; share < SHARE_COUNT; share++)
        sum += row->amounts[share];
    return isnan(row->weight) ? sum : sum / row->weight;
}

/* Raises negative amounts to zero, and says why they give no shares, if so. */
static const char *clamp_amounts(Arena *arena, ImportRow *row)
{
    if (row->weight <= 0)
        return "it has no samples of cycles";
    for (Share share = 0; share < SHARE_COUNT; share++)
        row->amounts[share] = fmax(row->amounts[share], 0);
    return rows_check_sum(arena, share_sum(row));
}

static void set_aside_unusable(const Import *import, Rows *functions, Result *result)
{
    size_t kept = 0;
    for (size_t i = 0; i < functions->count; i++) {
        ImportRow row = functions->items[i];
        const char *problem = row.problem ? row.problem : clamp_amounts(import->arena, &row);
        if (problem)
            LIST_PUSH(import->arena, &result->skipped,
                      (Skipped){import->name, row.name, problem, row.line});
        else
            functions->items[kept++] = row;
    }
    functions->count = kept;
}

static int compare_rows(const void *left, const void *right)
{
    const ImportRow *a = left, *b = right;
    double more = (isnan(b->weight) ? 0 : b->weight) - (isnan(a->weight) ? 0 : a->weight);
    return more > 0 ? 1 : more < 0 ? -1 : a->line - b->line;
}

static uint64_t to_count(double value)
{
    return value >= 0 && value < 0x1p63 ? (uint64_t)llround(value) : COUNT_UNKNOWN;
}

static FunctionResult to_function(const ImportRow *row, double whole)
{
    double sum = share_sum(row);
    return (FunctionResult){.file = or_empty(row->file),
                            .name = row->name,
                            .origin = ORIGIN_IMPORTED,
                            .basis = BASIS_COMPILED,
                            .shares = shares_from_amounts(row->amounts),
                            .object = row->object,
                            .instructions = to_count(row->instructions),
                            .cycles = to_count(row->cycles),
                            .weight = whole > 0 ? row->weight / whole : 0,
                            .scaled_from = fabs(sum - 1) > sum_tolerance + 1e-9 ? sum : 0};
}

static bool refuse_empty(const Import *import, const Result *result)
{
    if (result->skipped.count == 0)
        return error_at(import->error, import->name, 0, "there are no rows below the header");
    const Skipped *first = result->skipped.items;
    return error_at(import->error, import->name, first->line, "no row is usable, as here: %s",
                    first->reason);
}

bool rows_fold(Import *import, Result *result)
{
    Arena *arena = import->arena;
    double whole = 0;
    for (size_t i = 0; i < import->rows.count; i++)
        whole += fmax(import->rows.items[i].weight, 0);
    Rows functions = merge_rows(import);
    ImportNote *note = ARENA_NEW(arena, ImportNote, 1);
    *note = import->note;
    *result = (Result){.cpu = "unknown", .import = note};
    set_aside_unusable(import, &functions, result);
    if (functions.count > 1)
        qsort(functions.items, functions.count, sizeof(ImportRow), compare_rows);
    result->functions.items = ARENA_NEW(arena, FunctionResult, functions.count);
    result->functions.capacity = functions.count;
    for (size_t i = 0; i < functions.count; i++)
        LIST_PUSH(arena, &result->functions, to_function(&functions.items[i], whole));
    return result->functions.count > 0 || refuse_empty(import, result);
}
