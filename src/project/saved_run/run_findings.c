#include "project/saved_run/run_findings.h"

#include "base/files/file.h"
#include "explain/suppress.h"
#include "records/function_names.h"
#include "source/excerpt.h"
#include "source/source.h"

#include <string.h>

/* The line of `function` that the finding is on now, or 0. The function may have moved, to any line
 * that has its name. */
static int find_line(Arena *arena, const SourceLines *source, const Finding *finding,
                     FunctionResult *function)
{
    const char *name = name_unqualified(arena, function->name);
    int old = function->line, line = 0;
    for (function->line = 1; finding->anchor && (size_t)function->line <= source->lines.count;
         function->line++)
        if ((function->line == old || strstr(source->lines.items[function->line - 1], name)) &&
            (line = excerpt_find_anchor(&source->lines, function->line, finding->anchor)))
            break;
    return line;
}

/* `line` is 0 if it is lost. */
static void move_finding(Arena *arena, Finding *finding, int line)
{
    if (line == finding->line || !finding->anchor)
        return;
    finding->message =
        arena_format(arena, "%s; line numbers here are those of the run, %s", finding->message,
                     line ? arena_format(arena, "in which this was line %d", finding->line)
                          : "and the function has been edited since");
    finding->line = line ? line : finding->line;
}

void run_findings_check(Arena *arena, Result *run, bool moves)
{
    Arena scratch = {0};
    for (FunctionResult *function = run->functions.items;
         function < run->functions.items + run->functions.count; function++) {
        Findings *findings = &function->findings;
        Bytes text;
        SourceLines source;
        arena_reset(&scratch);
        if (findings->count == 0 || !file_is_regular(function->file) ||
            !file_read(&scratch, function->file, LARGEST_SOURCE, &text, &(Error){0}) ||
            !source_lines_read(&scratch, text.bytes, text.size, &source))
            continue;
        size_t kept = 0;
        int first = function->line;
        for (size_t i = 0; i < findings->count; i++) {
            FunctionResult moved = *function;
            Finding finding = findings->items[i], now = finding;
            now.line = find_line(&scratch, &source, &finding, &moved);
            if (now.line > 0 && suppress_holds(&source, &moved, &now))
                continue;
            if (moves)
                move_finding(arena, &finding, now.line);
            first = moves && now.line > 0 ? moved.line : first;
            findings->items[kept++] = finding;
        }
        findings->count = kept;
        function->line = first;
    }
    arena_free(&scratch);
}

bool run_findings_choose(Result *run, const char *function, Error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < run->functions.count; i++)
        if (name_matches(run->functions.items[i].name, function))
            run->functions.items[kept++] = run->functions.items[i];
    run->functions.count = kept;
    if (kept > 0)
        return true;
    error_at(error, run->read_from, 0, "no function called '%s' has figures in this run", function);
    return error_hint(error, "`perfcast show --top 0` lists those that have");
}

Findings run_findings_carry(Arena *arena, const SavedFindings *saved, const SourceLines *source,
                            const FunctionResult *function)
{
    FunctionResult carried = *function;
    carried.findings = (Findings){0};
    for (size_t i = 0; i < saved->findings.count; i++) {
        Finding finding = saved->findings.items[i];
        finding.evidence = saved->evidence;
        int line = finding.file
                       ? finding.line
                       : excerpt_find_anchor(&source->lines, function->line, finding.anchor);
        if (line == 0)
            continue;
        move_finding(arena, &finding, line);
        LIST_PUSH(arena, &carried.findings, finding);
    }
    suppress_findings(source, &carried);
    return carried.findings;
}
