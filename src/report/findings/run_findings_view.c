/* A run's findings, what limits its other hot functions, and its facts. */
#include "report/findings/findings_view.h"

#include "base/number_text.h"
#include "report/findings/finding_text.h"
#include "report/labels.h"
#include "report/prose.h"
#include "report/quoting.h"
#include "report/report.h"

#include <math.h>

enum { BEST_FINDINGS = 3, BEST_LIMITS = 3, NAME_WIDTH = 40 };

static void put_findings(FindingsPage *page, const Result *run, const RankedFindings *ranked,
                         size_t count)
{
    for (const RankedFinding *each = ranked->items; each < ranked->items + count; each++) {
        const FunctionResult *function = each->function;
        Quote quote = quote_open(&page->sources, run, function);
        bool is_quoted = !quote.refusal && !each->finding->file;
        page_put_finding(page, function, each->finding,
                         is_quoted ? each->finding->line + quote.first - function->line : 0);
    }
}

static void put_limits(const FindingsPage *page, const Result *run, size_t most)
{
    size_t count = 0;
    for (const FunctionResult *function = run->functions.items;
         function < run->functions.items + run->functions.count && count < most; function++) {
        if (!function->limit)
            continue;
        buffer_put(page->out, count++ == 0 ? "\nHot functions with no finding:\n" : "");
        prose_put(
            page->out, 4,
            arena_format(
                page->arena, "  %s (%.1f%%) is limited by %s.",
                prose_quote(page->arena, label_of(page->arena, function->name, false), NAME_WIDTH),
                100 * result_weight(run, function->cycles, function->kernel_cycles),
                function->limit));
    }
}

static const char *describe_scope(Arena *arena, const Result *run)
{
    return arena_format(arena,
                        "Gains are from replaying the run%s%s%s on the model with one cause "
                        "removed, and do not add up.",
                        run->inside ? " inside `" : "", run->inside ? run->inside : "",
                        run->inside ? "`" : "");
}

void report_best_findings(Buffer *out, const Result *run, bool colour)
{
    Arena arena = {0};
    FindingsPage page = {out, &arena, {&arena}, colour};
    RankedFindings ranked = findings_rank(&arena, run);
    size_t count = ranked.count < BEST_FINDINGS ? ranked.count : BEST_FINDINGS;
    put_limits(&page, run, BEST_LIMITS);
    if (count > 0) {
        buffer_put_char(out, '\n');
        prose_put(out, 0,
                  arena_format(&arena, "%s. %s",
                               count < ranked.count
                                   ? arena_format(&arena,
                                                  "The best %zu of %zu findings; `perfcast explain "
                                                  "RUN.json` gives them all",
                                                  count, ranked.count)
                                   : "Findings",
                               describe_scope(&arena, run)));
    }
    put_findings(&page, run, &ranked, count);
    arena_free(&arena);
}

static void add_percent(Buffer *text, double part, const char *what)
{
    if (part >= 0.005)
        buffer_format(text, ", %.0f%% %s", 100 * part, what);
}

static const char *describe_facts(Arena *arena, const InstructionFacts *facts, double cycles)
{
    const double *of = facts->of;
    Buffer text = {0};
    buffer_format(&text, "%s%s%s%s: %s times", facts->mnemonic, facts->target ? " `" : "",
                  facts->target ? facts->target : "", facts->target ? "`" : "",
                  text_count(arena, isnan(of[FACT_EXECUTIONS]) ? 0 : of[FACT_EXECUTIONS]));
    if (!isnan(of[FACT_TRIPS]))
        buffer_format(&text, ", heads a loop of %.*f trips", of[FACT_TRIPS] < 100, of[FACT_TRIPS]);
    add_percent(&text, of[FACT_CALL_CYCLES] / cycles, "of the run in its calls");
    add_percent(&text, of[FACT_CRITICAL_CYCLES] / cycles, "of the run on the critical path");
    add_percent(&text, of[FACT_TAKEN], "taken");
    add_percent(&text, of[FACT_MISPREDICTS], "mispredicted");
    if (!isnan(of[FACT_STRIDE]))
        buffer_format(&text, ", stride %s", text_count(arena, of[FACT_STRIDE]));
    if (!isnan(of[FACT_FOOTPRINT]))
        buffer_format(&text, ", covers %s", text_bytes(arena, of[FACT_FOOTPRINT]));
    add_percent(&text, of[FACT_L2], "from L2");
    add_percent(&text, of[FACT_L3], "from L3");
    add_percent(&text, of[FACT_DRAM], "from DRAM");
    add_percent(&text, of[FACT_PAGE_WALKS], "page walks");
    add_percent(&text, of[FACT_FAILED_FORWARDS], "failed forwards");
    add_percent(&text, of[FACT_RECURS], "with the value of the time before");
    if (!isnan(of[FACT_DIVISOR]))
        buffer_format(&text, ", mostly by %s", text_count(arena, of[FACT_DIVISOR]));
    const char *described = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return described;
}

static void put_facts(const FindingsPage *page, const Result *run, const FunctionResult *function)
{
    enum { HANGING = 16 };
    double cycles = fmax((double)run->total->cycles + (double)run->total->kernel_cycles, 1);
    if (function->facts.count > 0)
        buffer_format(
            page->out,
            "\nThe costly instructions of %s, each with its line and its part of the run:\n",
            prose_quote(page->arena, label_of(page->arena, function->name, false), NAME_WIDTH));
    for (const InstructionFacts *facts = function->facts.items;
         facts < function->facts.items + function->facts.count; facts++)
        prose_put(page->out, HANGING,
                  arena_format(page->arena, "%7d %5.1f%%  %s", facts->line,
                               100 * facts->of[FACT_CYCLES] / cycles,
                               describe_facts(page->arena, facts, cycles)));
}

void report_run_findings(Buffer *out, const Result *run, bool lists_facts, bool colour)
{
    Arena arena = {0};
    FindingsPage page = {out, &arena, {&arena}, colour};
    RankedFindings ranked = findings_rank(&arena, run);
    prose_put(out, 0,
              arena_format(&arena, "%zu finding%s, from a run simulated on %s. %s", ranked.count,
                           ranked.count == 1 ? "" : "s", run->cpu,
                           ranked.count > 0
                               ? describe_scope(&arena, run)
                               : "Findings need a build with -g, and a fix that gains 0.5%."));
    report_warnings(out, &run->warnings);
    put_findings(&page, run, &ranked, ranked.count);
    put_limits(&page, run, SIZE_MAX);
    for (size_t i = 0; lists_facts && i < run->functions.count; i++)
        put_facts(&page, run, &run->functions.items[i]);
    arena_free(&arena);
}
