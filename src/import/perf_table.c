#include "import/perf_table.h"

#include <string.h>
#include <strings.h>

char *perf_cut(Arena *arena, const char *line, ColumnSpan span)
{
    size_t start = strnlen(line, span.start);
    return import_trim(arena, line + start, strnlen(line + start, span.width));
}

bool perf_is_rule(const char *line)
{
    return import_starts_with(line, "# .") && line[strspn(line, "#. ")] == '\0';
}

PerfColumns perf_find_columns(Arena *arena, const char *headings, const char *rule)
{
    PerfColumns columns = {0};
    for (size_t at = strcspn(rule, "."); rule[at]; at += strcspn(rule + at, ".")) {
        ColumnSpan span = {at, strspn(rule + at, ".")};
        at += span.width;
        const char *heading = perf_cut(arena, headings, span);
        if (!strchr(rule + at, '.'))
            span.width = SIZE_MAX / 2;
        if (strcasecmp(heading, "Period") == 0)
            columns.period = span;
        else if (strcasecmp(heading, "Shared Object") == 0)
            columns.object = span;
        else if (strcasecmp(heading, "Symbol") == 0)
            columns.symbol = span;
        else if (strcasecmp(heading, "Overhead") == 0 || strcasecmp(heading, "Self") == 0)
            columns.own = span;
        else if (strcasecmp(heading, "Children") == 0)
            columns.children = span;
    }
    return columns;
}

/* A symbol follows a mark such as [.] or [k]. The lines of a call graph have none. */
bool perf_has_symbol(const char *line)
{
    for (const char *mark = line; (mark = strstr(mark, " [")); mark++)
        if (mark[2] && strchr(".kguH", mark[2]) && mark[3] == ']')
            return true;
    return false;
}

bool perf_refuse(const Import *import, int line, const char *problem)
{
    error_at(import->error, import->name, line, "%s", problem);
    return error_hint(import->error, "run `" PERF_REPORT_COMMAND "`");
}
