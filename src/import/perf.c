/* The output of `perf report --stdio --group`. Each group of events has a section: a comment that
 * names them, the headings, a rule of dots that gives each column's extent, and rows.
 *
 * Only Period holds counts. Overhead is a percentage of each event's own total, and the section's
 * "Event count" is the sum of those totals, so no ratio of two events can be had from them. */
#include "import/events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    size_t start, width; /* a width of 0 means that there is no such column */
} ColumnSpan;

typedef struct {
    int line; /* of the comment that opens it */
    const char *title;
    LIST(TopDownEvent) events;
    const EventFormula *formula;
    const char *missing;
    ColumnSpan period, object, symbol;
} PerfSection;

/* After the quote comes "anon group { a, b }", or "a, b" if the events were recorded apart. */
static PerfSection open_section(Arena *arena, const char *comment, int line)
{
    const char *list = comment + strcspn(comment, "'");
    list += *list != '\0';
    if (strchr(list, '{'))
        list = strchr(list, '{') + 1;
    PerfSection section = {line, import_trim(arena, list, strcspn(list, "}'"))};
    unsigned present = 0;
    for (const char *name = section.title; name;) {
        const char *comma = strstr(name, ", ");
        TopDownEvent event =
            event_find(arena, comma ? arena_copy(arena, name, comma - name) : name);
        LIST_PUSH(arena, &section.events, event);
        present |= 1U << event;
        name = comma ? comma + 2 : NULL;
    }
    section.formula = event_formula(arena, present, &section.missing);
    return section;
}

static char *cut(Arena *arena, const char *line, ColumnSpan span)
{
    size_t start = strnlen(line, span.start);
    return import_trim(arena, line + start, strnlen(line + start, span.width));
}

static bool is_rule(const char *line)
{
    return import_starts_with(line, "# .") && line[strspn(line, "#. ")] == '\0';
}

static void find_columns(Arena *arena, const char *headings, const char *rule, PerfSection *section)
{
    for (size_t at = strcspn(rule, "."); rule[at]; at += strcspn(rule + at, ".")) {
        ColumnSpan span = {at, strspn(rule + at, ".")};
        at += span.width;
        const char *heading = cut(arena, headings, span);
        if (!strchr(rule + at, '.'))
            span.width = SIZE_MAX / 2;
        if (strcasecmp(heading, "Period") == 0)
            section->period = span;
        else if (strcasecmp(heading, "Shared Object") == 0)
            section->object = span;
        else if (strcasecmp(heading, "Symbol") == 0)
            section->symbol = span;
    }
}

/* Reads a count for each event, and returns how far the line's later columns are pushed to the
 * right by counts too wide for theirs. Negative if the counts are not there. */
static ptrdiff_t read_counts(const PerfSection *section, const char *line,
                             double counts[EVENT_COUNT])
{
    const char *at = line + strnlen(line, section->period.start);
    if (at == line + section->period.start && at[-1] != ' ')
        return -1;
    for (size_t i = 0; i < section->events.count; i++) {
        at += strspn(at, " ");
        size_t digits = strspn(at, "0123456789");
        if (digits == 0 || digits > 20 || (at[digits] && at[digits] != ' '))
            return -1;
        TopDownEvent event = section->events.items[i];
        if (event != EVENT_NONE && isnan(counts[event]))
            counts[event] = strtod(at, NULL);
        at += digits;
    }
    size_t end = (size_t)(at - line), due = section->period.start + section->period.width;
    return end > due ? (ptrdiff_t)(end - due) : 0;
}

/* A symbol follows a mark such as [.] or [k]. The lines of a call graph have none. */
static bool has_symbol(const char *line)
{
    for (const char *mark = line; (mark = strstr(mark, " [")); mark++)
        if (mark[2] && strchr(".kguH", mark[2]) && mark[3] == ']')
            return true;
    return false;
}

static ColumnSpan shifted(const PerfSection *section, ColumnSpan span, ptrdiff_t shift)
{
    span.start += span.start > section->period.start ? shift : 0;
    return span;
}

static bool refuse(const Import *import, int line, const char *problem)
{
    error_at(import->error, import->name, line, "%s", problem);
    return error_hint(import->error, "run `" PERF_REPORT_COMMAND "`");
}

static bool read_row(Import *import, const PerfSection *section, const char *line, int number)
{
    Arena *arena = import->arena;
    if (section->symbol.width == 0)
        return refuse(import, section->line, "the report has no aligned Symbol column");
    if (section->period.width == 0)
        return refuse(import, section->line,
                      "the report has no Period column, and percentages of different events cannot "
                      "be compared");
    double counts[EVENT_COUNT];
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
        counts[event] = NAN;
    ptrdiff_t shift = read_counts(section, line, counts);
    const char *symbol = cut(arena, line, shifted(section, section->symbol, shift));
    if (shift < 0 || strlen(symbol) < strlen("[.] f") || symbol[0] != '[' || symbol[2] != ']')
        return refuse(
            import, number,
            "the row does not have a Period for each event and a symbol under their headings");
    ImportRow row = {.name = symbol + strlen("[.] "), .line = number};
    const char *object = cut(arena, line, shifted(section, section->object, shift));
    row.object = *object && strcmp(object, "[unknown]") != 0 ? object : NULL;
    event_fill_row(arena, section->formula, counts, &row);
    LIST_PUSH(&import->scratch, &import->rows, row);
    return true;
}

static void skip_section(Import *import, const PerfSection *section)
{
    const char *problem =
        arena_format(import->arena, "the section of %s %s", section->title,
                     section->formula ? "repeats the Top-Down events" : "gives no Top-Down shares");
    LIST_PUSH(&import->scratch, &import->rows,
              (ImportRow){.line = section->line, .problem = problem});
}

static bool refuse_events(const Import *import, const PerfSection *section)
{
    error_at(import->error, import->name, section->line, "the events lack %s", section->missing);
    return error_hint(import->error,
                      "record each with `perf record -e A,B,...`, for long enough to "
                      "sample it, and run `" PERF_REPORT_COMMAND "`");
}

bool perf_read(Import *import)
{
    Arena *arena = import->arena;
    PerfSection section = {0}, fullest = {0};
    bool reading = false;
    char *rest = arena_string(arena, import->text);
    const char *previous = "";
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (import_starts_with(line, PERF_SECTION_MARK)) {
            section = open_section(arena, line, number);
            reading = section.formula && !import->note.source;
            if (reading)
                import->note = event_note(arena, section.formula, "perf");
            else
                skip_section(import, &section);
            if (section.events.count > fullest.events.count)
                fullest = section;
        } else if (is_rule(line)) {
            find_columns(arena, previous, line, &section);
        } else if (reading && *line != '#' && has_symbol(line) &&
                   !read_row(import, &section, line, number)) {
            return false;
        }
        previous = line;
    }
    if (fullest.line == 0)
        return refuse(import, 0, "the report's lines do not start as perf wrote them");
    if (!import->note.source)
        return refuse_events(import, &fullest);
    return section.symbol.width > 0 || import->rows.count > 0 ||
           refuse(import, section.line, "the report has no rows with a symbol");
}
