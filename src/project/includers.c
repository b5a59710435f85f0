#include "project/includers.h"

#include "base/files/file.h"
#include "project/inputs.h"

#include <string.h>

typedef struct {
    size_t header, line;
} Start;

typedef struct {
    Arena *arena, lasting, scratch; /* the last for one file */
    const Build *build;
    StringList headers;
    bool *is_included; /* for each of them */
    Source *source;
    Bytes text;
    SourceOptions options;
    Map covered;        /* by header, line and name */
    Map covered_lines;  /* by Start */
    LIST(Start) starts; /* of the functions that the headers show when read alone */
    IncluderList found;
} IncluderScan;

static bool load(IncluderScan *search, const char *path)
{
    arena_reset(&search->scratch);
    return file_is_regular(path) && input_read(&search->scratch, path, &search->text, &(Error){0});
}

static bool read_loaded(IncluderScan *search, const char *path)
{
    Arena *scratch = &search->scratch;
    BuildCommand command;
    Error ignored;
    if (!build_command(scratch, search->build, path, &command, &ignored))
        return false;
    search->options = (SourceOptions){0};
    return build_source_options(scratch, &command.arguments, NULL, &search->options, &ignored) &&
           source_read(search->source, path, search->text.bytes, search->text.size,
                       &search->options, &ignored);
}

static bool names_a_header(const IncluderScan *search)
{
    for (size_t i = 0; i < search->headers.count; i++)
        if (strstr(search->text.bytes, file_name(search->headers.items[i])))
            return true;
    return false;
}

/* Its place among the headers, or their count. */
static size_t find_header(const IncluderScan *search, const char *path)
{
    size_t i = 0;
    while (i < search->headers.count && !file_is_same(path, search->headers.items[i]))
        i++;
    return i;
}

static void try_loaded(IncluderScan *search, const char *path)
{
    if (!read_loaded(search, path))
        return;
    size_t own = source_function_count(search->source), known = search->covered.count, header = 0;
    source_add_included(search->source, search->text.bytes, search->text.size, &search->options);
    Includer includer = {path};
    const char *last = NULL;
    for (size_t i = own; i < source_function_count(search->source); i++) {
        const SourceFunction *function = source_function(search->source, i);
        header = function->file == last ? header : find_header(search, function->file);
        last = function->file;
        if (header == search->headers.count)
            continue;
        search->is_included[header] = true;
        if (includer.functions++ == 0)
            includer.earlier_inclusions = function->earlier_inclusions;
        const char *key =
            arena_format(&search->scratch, "%zu %d %s", header, function->line, function->name);
        map_slot(&search->lasting, &search->covered, key, strlen(key), 0);
        map_slot(&search->lasting, &search->covered_lines, &(Start){header, (size_t)function->line},
                 sizeof(Start), 0);
    }
    if (search->covered.count > known)
        LIST_PUSH(search->arena, &search->found, includer);
}

static void add_header(IncluderScan *search, const char *path)
{
    if (!load(search, path) || !read_loaded(search, path) ||
        source_function_count(search->source) == 0)
        return;
    for (size_t i = 0; i < source_function_count(search->source); i++)
        LIST_PUSH(&search->lasting, &search->starts,
                  (Start){search->headers.count, (size_t)source_function(search->source, i)->line});
    LIST_PUSH(&search->lasting, &search->headers, path);
}

/* Returns false if it had to stop at `most`. Only a header is included through other files. */
static bool try_candidates(IncluderScan *search, const StringList *candidates, size_t most)
{
    bool may_be_indirect = false;
    for (size_t i = 0; i < search->headers.count; i++)
        may_be_indirect |= !file_has_suffix(search->headers.items[i], ".c");
    for (int is_indirect = 0; search->headers.count && is_indirect <= may_be_indirect;
         is_indirect++)
        for (size_t i = 0; i < candidates->count; i++) {
            if (!load(search, candidates->items[i]) || names_a_header(search) == is_indirect)
                continue;
            if (most-- == 0)
                return false;
            try_loaded(search, candidates->items[i]);
        }
    return true;
}

static const char *find_unfinished(const IncluderScan *search)
{
    for (const Start *start = search->starts.items;
         start < search->starts.items + search->starts.count; start++)
        if (!map_find(&search->covered_lines, start, sizeof *start, NULL))
            return search->headers.items[start->header];
    return NULL;
}

IncluderSearch includers_find(Arena *arena, const Build *build, const StringList *headers,
                              const StringList *candidates, size_t most)
{
    IncluderScan search = {arena, .build = build, .source = source_create()};
    for (size_t i = 0; i < headers->count; i++)
        add_header(&search, headers->items[i]);
    search.is_included = ARENA_NEW(&search.lasting, bool, search.headers.count);
    bool is_whole = try_candidates(&search, candidates, most);
    IncluderSearch result = {search.found,
                             .unfinished = is_whole ? NULL : find_unfinished(&search)};
    for (size_t i = 0; i < search.headers.count; i++)
        if (search.is_included[i])
            LIST_PUSH(arena, &result.included, search.headers.items[i]);
    source_close(search.source);
    arena_free(&search.lasting);
    arena_free(&search.scratch);
    return result;
}
