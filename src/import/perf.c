/* The output of `perf report --stdio --group`. Each group of events has a section: a comment that
 * names them, the headings, a rule of dots that gives each column's extent, and rows.
 *
 * Only Period holds counts. Overhead is a percentage of each event's own total, and the section's
 * "Event count" is the sum of those totals, so no ratio of two events can be had from them. */
#include "import/events.h"
#include "import/perf_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int line; /* of the comment that opens it */
    const char *title;
    LIST(TopDownEvent) events;
    const EventFormula *formula;
    const char *missing;
    PerfColumns columns;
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

/* Reads a count for each event, and returns how far the line's later columns are pushed to the
 * right by counts too wide for theirs. Negative if the counts are not there. */
static ptrdiff_t read_counts(const PerfSection *section, const char *line,
                             double counts[EVENT_COUNT])
{
    const char *at = line + strnlen(line, section->columns.period.start);
    if (at == line + section->columns.period.start && at[-1] != ' ')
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
    size_t end = (size_t)(at - line),
           due = section->columns.period.start + section->columns.period.width;
    return end > due ? (ptrdiff_t)(end - due) : 0;
}

static ColumnSpan shifted(const PerfSection *section, ColumnSpan span, ptrdiff_t shift)
{
    span.start += span.start > section->columns.period.start ? shift : 0;
    return span;
}

static bool read_row(Import *import, const PerfSection *section, const char *line, int number)
{
    Arena *arena = import->arena;
    if (section->columns.symbol.width == 0)
        return perf_refuse(import, section->line, "the report has no aligned Symbol column");
    if (section->columns.period.width == 0)
        return perf_refuse(
            import, section->line,
            "the report has no Period column, and percentages of different events cannot "
            "be compared");
    double counts[EVENT_COUNT];
    for (TopDownEvent event = 0; event < EVENT_COUNT; event++)
        counts[event] = NAN;
    ptrdiff_t shift = read_counts(section, line, counts);
    const char *symbol = perf_cut(arena, line, shifted(section, section->columns.symbol, shift));
    if (shift < 0 || strlen(symbol) < strlen("[.] f") || symbol[0] != '[' || symbol[2] != ']')
        return perf_refuse(
            import, number,
            "the row does not have a Period for each event and a symbol under their headings");
    ImportRow row = {.name = symbol + strlen("[.] "), .line = number};
    const char *object = perf_cut(arena, line, shifted(section, section->columns.object, shift));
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
    bool reading = false, has_top_down = false;
    char *rest = arena_string(arena, import->text);
    const char *previous = "";
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (import_starts_with(line, PERF_SECTION_MARK)) {
            section = open_section(arena, line, number);
            for (size_t i = 0; i < section.events.count; i++)
                has_top_down |= section.events.items[i] != EVENT_NONE &&
                                section.events.items[i] != EVENT_CYCLES;
            reading = section.formula && !import->note.source;
            if (reading)
                import->note = event_note(arena, section.formula, "perf");
            else
                skip_section(import, &section);
            if (section.events.count > fullest.events.count)
                fullest = section;
        } else if (perf_is_rule(line)) {
            section.columns = perf_find_columns(arena, previous, line);
        } else if (reading && *line != '#' && perf_has_symbol(line) &&
                   !read_row(import, &section, line, number)) {
            return false;
        }
        previous = line;
    }
    if (fullest.line == 0)
        return perf_refuse(import, 0, "the report's lines do not start as perf wrote them");
    if (!has_top_down && perf_has_times(import))
        return perf_read_times(import);
    if (!import->note.source)
        return refuse_events(import, &fullest);
    return section.columns.symbol.width > 0 || import->rows.count > 0 ||
           perf_refuse(import, section.line, "the report has no rows with a symbol");
}
