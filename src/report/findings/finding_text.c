#include "report/findings/finding_text.h"

#include "base/text.h"
#include "report/labels.h"
#include "report/prose.h"

#include <stdlib.h>
#include <string.h>

enum { QUOTE_WIDTH = 76, LABEL_WIDTH = 13 };

static double gain_in_run(const Finding *finding)
{
    return finding_is_from_run(finding) ? finding->saved : -1;
}

static int by_falling_gain(const void *left, const void *right)
{
    const RankedFinding *a = left, *b = right;
    if (gain_in_run(a->finding) != gain_in_run(b->finding))
        return gain_in_run(a->finding) < gain_in_run(b->finding) ? 1 : -1;
    return a->function != b->function ? (a->function > b->function) - (a->function < b->function)
                                      : (a->finding > b->finding) - (a->finding < b->finding);
}

RankedFindings findings_rank(Arena *arena, const Result *result)
{
    RankedFindings ranked = {0};
    for (const FunctionResult *function = result->functions.items;
         function < result->functions.items + result->functions.count; function++)
        for (size_t i = 0; i < function->findings.count; i++)
            LIST_PUSH(arena, &ranked, (RankedFinding){function, &function->findings.items[i]});
    if (ranked.count > 1)
        qsort(ranked.items, ranked.count, sizeof *ranked.items, by_falling_gain);
    return ranked;
}

void page_put_bold(const FindingsPage *page, const char *text)
{
    buffer_format(page->out, "%s%s%s", page->colour ? BOLD : "", text_printable(page->arena, text),
                  page->colour ? PLAIN : "");
}

const char *page_quote(FindingsPage *page, const char *file, int line)
{
    const char *text = line > 0 ? sources_line(&page->sources, file, line) : NULL;
    return prose_quote(page->arena, text ? text + strspn(text, " \t") : "", QUOTE_WIDTH);
}

static void put_field(const FindingsPage *page, const char *label, const char *text)
{
    prose_put(page->out, LABEL_WIDTH,
              arena_format(page->arena, "    %-*s%s", LABEL_WIDTH - 4, label, text));
}

void page_put_finding(FindingsPage *page, const FunctionResult *function, const Finding *finding,
                      int line_now)
{
    Arena *arena = page->arena;
    const char *file = finding->file ? finding->file : function->file;
    bool is_of_run = function->origin == ORIGIN_SIMULATED;
    buffer_put(page->out, "\n  ");
    page_put_bold(page,
                  arena_format(arena, "%s:%d: %s", is_of_run ? file_from_here(arena, file) : file,
                               finding->line, rule_name(finding->rule)));
    buffer_format(
        page->out, " (%s)%s%s\n", rule_stall_title(finding->rule), is_of_run ? ", in " : "",
        is_of_run ? prose_quote(arena, label_of(arena, function->name, false), QUOTE_WIDTH / 2)
                  : "");
    if (*page_quote(page, file, line_now))
        buffer_format(page->out, "%*d | %s\n", LABEL_WIDTH - 3, line_now,
                      page_quote(page, file, line_now));
    put_field(page, "why", finding->message);
    put_field(page, "fix", finding->fix);
    put_field(page, "gain", finding_gain(arena, finding));
    put_field(page, "evidence", evidence_name(finding->evidence));
    if (!finding_is_from_run(finding))
        put_field(page, "assumes", finding->assumes);
}
