/* A plain `perf report`, of one event that stands for time. Its percentages are all that it has.
 * A clock's "Event count" is in nanoseconds. */
#include "base/map.h"
#include "base/text.h"
#include "binary/clone_names.h"
#include "import/perf_table.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CLOCKS "cpu-clock cpu-clock[:/]* task-clock task-clock[:/]*"
#define CYCLES "cycles cycles[:/]* cpu-cycles cpu-cycles[:/]* cpu*/cycles[:/]* cpu*/cpu-cycles[:/]*"
#define COUNT_MARK "# Event count (approx.):"

typedef struct {
    const char *start, *event; /* both NULL if there is none */
    double count;
} TimeSection;

static TimeSection find_section(const Import *import)
{
    TimeSection largest = {0};
    for (const char *at = import->text; (at = strstr(at, PERF_SECTION_MARK)); at++) {
        size_t length = strcspn(at, "\n");
        const char *quote = memchr(at, '\'', length), *next = at + length + (at[length] != '\0');
        const char *event =
            quote ? arena_copy(import->arena, quote + 1, strcspn(quote + 1, "'\n")) : "";
        double count =
            import_starts_with(next, COUNT_MARK) ? strtod(next + strlen(COUNT_MARK), NULL) : 0;
        if (!strchr(event, ' ') && text_matches(event, CLOCKS " " CYCLES) &&
            (!largest.start || count > largest.count))
            largest = (TimeSection){at, event, count};
    }
    return largest;
}

bool perf_has_times(const Import *import)
{
    return find_section(import).start != NULL;
}

/* perf writes the decimal mark of its user's locale. NAN if the cell is no percentage. */
static double read_part(Arena *arena, const char *line, ColumnSpan span)
{
    char *cell = perf_cut(arena, line, span), *end;
    if (strchr(cell, ','))
        *strchr(cell, ',') = '.';
    double percent = strtod(cell, &end);
    return end > cell && strcmp(end, "%") == 0 && percent >= 0 && percent < 1e4 ? percent / 100
                                                                                : NAN;
}

/* A function has a row for each command that ran it, and so does each of its clones. */
static bool add_row(Import *import, Map *indexes, const PerfColumns *columns, const char *line)
{
    Arena *scratch = &import->scratch;
    ClockProfile *clock = import->clock;
    char *symbol = perf_cut(scratch, line, columns->symbol);
    const char *object = perf_cut(scratch, line, columns->object);
    double own = read_part(scratch, line, columns->own);
    if (isnan(own) || strlen(symbol) < strlen("[.] f") || symbol[0] != '[' || symbol[2] != ']')
        return false;
    char *name = symbol + strlen("[.] ");
    name[clone_printed_length(name)] = '\0';
    const char *key = arena_format(scratch, "%s\n%s", name, object);
    size_t index = *map_slot(scratch, indexes, key, strlen(key), clock->functions.count);
    if (index == clock->functions.count)
        LIST_PUSH(import->arena, &clock->functions,
                  (ClockFunction){{arena_string(import->arena, name), "",
                                   arena_string(import->arena, object)}});
    ClockFunction *function = &clock->functions.items[index];
    double inclusive = function->inclusive + read_part(scratch, line, columns->children);
    function->inclusive = inclusive > 1 ? 1 : inclusive;
    function->weight.all = fmin(function->weight.all + own, 1);
    if (symbol[1] == 'k') {
        function->weight.kernel = function->weight.all;
        clock->kernel = fmin(clock->kernel + own, 1);
    }
    return true;
}

static ClockProfile *describe(Arena *arena, TimeSection section)
{
    char *unit;
    double samples = strtod(section.start + strlen(PERF_SECTION_MARK), &unit);
    samples *= *unit == 'K' ? 1e3 : *unit == 'M' ? 1e6 : 1;
    bool is_timed =
        text_matches(section.event, CLOCKS) && section.count > 0 && section.count < 1e18;
    ClockProfile *clock = ARENA_NEW(arena, ClockProfile, 1);
    *clock = (ClockProfile){arena_format(arena, "perf report of %s", section.event),
                            "unknown",
                            is_timed ? section.count * 1e-9 : NAN,
                            NAN,
                            .places_kernel = true,
                            .is_imported = true,
                            .samples = samples > 0 && samples < 1e18 ? (uint64_t)samples : 0,
                            .runs = 1};
    return clock;
}

bool perf_read_times(Import *import)
{
    TimeSection section = find_section(import);
    assert(section.start);
    import->clock = describe(import->arena, section);
    int number = 1;
    for (const char *at = import->text; at < section.start; at++)
        number += *at == '\n';
    int first = number;
    Map indexes = {0};
    PerfColumns columns = {0};
    const char *previous = "";
    for (char *rest = arena_string(&import->scratch, section.start); rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (number > first && import_starts_with(line, PERF_SECTION_MARK))
            break;
        if (perf_is_rule(line))
            columns = perf_find_columns(&import->scratch, previous, line);
        else if (*line != '#' && perf_has_symbol(line) &&
                 !add_row(import, &indexes, &columns, line))
            return perf_refuse(
                import, number,
                "the row does not have a percentage and a symbol under their headings");
        previous = line;
    }
    clock_profile_sort(import->clock);
    return import->clock->functions.count > 0 ||
           perf_refuse(import, first, "the report has no rows with a symbol");
}
