/* Each line is tried with each separator until one reads as a header. Headings are compared by
 * their letters alone, so case, spaces, hyphens and "(%)" make no difference. */
#include "import/columns.h"

#include <ctype.h>
#include <string.h>

#define COLLECT_HINT                                                                               \
    "run `vtune -collect uarch-exploration -- PROGRAM`, then `vtune -report hotspots -format csv`"

static const struct {
    const char *key;
    int field;
} known[] = {
    {"function", FIELD_NAME},
    {"sourcefunction", FIELD_NAME},
    {"functionfull", FIELD_SIGNATURE},
    {"sourcefile", FIELD_FILE},
    {"module", FIELD_OBJECT},
    {"cputime", FIELD_TIME},
    {"cputimes", FIELD_TIME}, /* "CPU Time (s)" */
    {"clockticks", FIELD_EVENTS + EVENT_CYCLES},
    {"instructionsretired", FIELD_EVENTS + EVENT_INSTRUCTIONS},
    {"retiring", FIELD_SHARES + SHARE_RETIRING},
    {"frontendbound", FIELD_SHARES + SHARE_FRONT_END},
    {"badspeculation", FIELD_SHARES + SHARE_BAD_SPECULATION},
    {"backendbound", FIELD_SHARES + SHARE_BACK_END},
};

/* On a hybrid CPU, in order of preference. */
static const struct {
    const char *prefix, *title;
} core_kinds[] = {{"performancecorepcore", "P-cores"}, {"efficientcoreecore", "E-cores"}};

/* The letters of `heading` up to any of `stops`, in lower case. */
static const char *key_of(Arena *arena, const char *heading, const char *stops)
{
    char *key = arena_copy(arena, heading, strcspn(heading, stops)), *to = key;
    for (const char *from = key; *from; from++)
        if (isalpha((unsigned char)*from))
            *to++ = (char)tolower((unsigned char)*from);
    *to = '\0';
    return key;
}

/* What follows the first colon, if what precedes it reads as `key`; or else NULL. */
static const char *after_prefix(Arena *arena, const char *heading, const char *key)
{
    const char *colon = strchr(heading, ':');
    return colon && strcmp(key_of(arena, heading, ":"), key) == 0 ? colon + 1 : NULL;
}

/* Newer versions of VTune put the shares in a group of columns, and its name before each. */
static const char *skip_group(Arena *arena, const char *heading)
{
    static const char *const groups[] = {"topdownmicroarchitectureanalysistma",
                                         "topdownmicroarchitectureanalysis"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const char *rest = after_prefix(arena, heading, groups[i]);
        if (rest)
            return rest;
    }
    return heading;
}

/* Cuts "(K)" or the like from the end of `heading`, and returns what it stands for. */
static double take_scale(char *heading)
{
    char *mark = strrchr(heading, '(');
    if (!mark || !mark[1] || strcmp(mark + 2, ")") != 0 || !strchr("kKmM", mark[1]))
        return 1;
    *mark = '\0';
    return tolower((unsigned char)mark[1]) == 'k' ? 1e3 : 1e6;
}

/* FIELD_COUNT for a column that we have no use for. */
static int find_field(Arena *arena, const char *heading)
{
    const char *event = after_prefix(arena, heading, "hardwareeventcount");
    if (event)
        return FIELD_EVENTS + (int)event_find(arena, event);
    const char *key = key_of(arena, heading, "/");
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(key, known[i].key) == 0)
            return known[i].field;
    return FIELD_COUNT;
}

/* Takes the columns that have `prefix`, in place of any found so far, or with NULL those that have
 * none. Returns how many. */
static size_t assign_columns(Arena *arena, const char *prefix, VtuneHeader *header)
{
    size_t found = 0;
    for (size_t i = header->record.filled; i-- > 0;) {
        const char *whole = header->record.cells.items[i];
        const char *own = prefix ? after_prefix(arena, skip_group(arena, whole), prefix) : whole;
        if (!own)
            continue;
        char *heading = arena_string(arena, skip_group(arena, own));
        double scale = take_scale(heading);
        int field = find_field(arena, heading);
        if (field < FIELD_COUNT) {
            header->columns[field] = (Column){whole, i, scale};
            found++;
        }
    }
    return found;
}

/* Whether `line` is a header, even one that lacks some columns. */
static bool read_header(Arena *arena, CsvCursor line, VtuneHeader *header)
{
    *header = (VtuneHeader){0};
    if (!csv_read_record(arena, &line, &header->record))
        return false;
    size_t found = assign_columns(arena, NULL, header);
    for (size_t i = 0; i < COUNT_OF(core_kinds) && !header->cores; i++)
        if (assign_columns(arena, core_kinds[i].prefix, header) > 0)
            header->cores = core_kinds[i].title;
    return header->record.filled > 1 && (found > 1 || header->columns[FIELD_NAME].heading);
}

/* Says what the header lacks, or returns NULL. */
static const char *check_header(Arena *arena, VtuneHeader *header)
{
    if (!header->columns[FIELD_NAME].heading)
        return "the table has no Function column";
    const char *missing = NULL;
    bool any_share = false;
    for (Share share = 0; share < SHARE_BACK_END; share++) {
        if (header->columns[FIELD_SHARES + share].heading)
            any_share = true;
        else
            missing = share_title(share);
    }
    if (!missing)
        return NULL;
    if (any_share)
        return arena_format(arena, "the table has no %s column", missing);
    unsigned events = 0;
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
        events |= header->columns[FIELD_EVENTS + event].heading ? 1U << event : 0;
    header->formula = event_formula(arena, events, &missing);
    if (header->formula)
        return NULL;
    if (events >> EVENT_NOT_DELIVERED)
        return arena_format(arena, "the table has no count of %s", missing);
    return "the table has no Top-Down columns";
}

static bool refuse(const Import *import, int line, const char *problem)
{
    if (problem) {
        error_at(import->error, import->name, line, "%s", problem);
        return error_hint(import->error, COLLECT_HINT);
    }
    error_at(import->error, import->name, 0,
             "found no header with a Function column between tabs, commas or semicolons");
    return error_hint(import->error,
                      "give a VTune report in CSV format, the output of `" PERF_REPORT_COMMAND
                      "` or a result saved as JSON");
}

/* The separator with which the `size` bytes at `at` head a table, or 0. `problem` is set if they
 * head one that lacks something. */
static char try_separators(Arena *arena, const char *at, size_t size, const char **problem)
{
    Arena scratch = {0};
    const char *separator = "\t,;|";
    for (VtuneHeader header; *separator; separator++) {
        arena_reset(&scratch);
        CsvCursor line = {arena_copy(&scratch, at, size), .separator = *separator};
        if (!read_header(&scratch, line, &header))
            continue;
        const char *lack = check_header(&scratch, &header);
        if (!lack)
            break;
        *problem = arena_string(arena, lack);
    }
    arena_free(&scratch);
    return *separator;
}

bool columns_find_header(const Import *import, CsvCursor *cursor, VtuneHeader *header)
{
    enum { DEEPEST_HEADER = 1000, LONGEST_HEADER = 1 << 20 };
    Arena *arena = import->arena;
    const char *at = import->text, *problem = NULL;
    int problem_line = 0;
    for (int line = 1; *at && line <= DEEPEST_HEADER; line++) {
        size_t size = strcspn(at, "\n");
        const char *start = at, *lack = NULL;
        at += size + (at[size] != '\0');
        if (size > LONGEST_HEADER)
            continue;
        char separator = try_separators(arena, start, size, &lack);
        if (separator) {
            *cursor = (CsvCursor){at, line + 1, separator};
            read_header(arena, (CsvCursor){arena_copy(arena, start, size), line, separator},
                        header);
            return !check_header(arena, header);
        }
        problem = lack ? lack : problem;
        problem_line = lack ? line : problem_line;
    }
    return refuse(import, problem_line, problem);
}
