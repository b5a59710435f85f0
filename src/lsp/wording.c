#include "lsp/wording.h"

#include "base/text.h"
#include "lsp/carried.h"
#include "report/share_style.h"

/* A saved run's figures, or else the forecast's. */
typedef struct {
    int percents[SHARE_COUNT];
    Share stall;
    bool is_sure;
} Figures;

static Figures figures_of(const Document *document, const FunctionResult *function)
{
    const Measured *measured = function->measured;
    Shares shares = shares_as_stored(measured ? &measured->shares : &function->shares);
    Figures figures = {.stall = function->confidence.leaning,
                       .is_sure = function->confidence.is_sure};
    if (measured)
        figures = (Figures){
            .stall = shares_bottleneck(&measured->shares, document->context.workload_class),
            .is_sure = true};
    shares_round(&shares, 100, figures.percents);
    return figures;
}

const char *wording_bottleneck(Arena *arena, Share stall, bool is_sure)
{
    if (!is_sure || stall == SHARE_NONE)
        return is_sure ? "no bottleneck" : "depends on data";
    return arena_format(arena, "%s%s", share_title(stall),
                        stall == SHARE_BAD_SPECULATION ? "" : " Bound");
}

const char *wording_origin(Arena *arena, const Document *document, const FunctionResult *function)
{
    if (function->measured)
        return arena_format(arena, "%ssaved run, %s", function->measured->is_unfit ? "unfit " : "",
                            origin_name(function->measured->origin));
    return arena_format(arena, "predicted%s%s",
                        function->basis == BASIS_SOURCE ? " from source" : "",
                        document->context.level == LEVEL_O0 ? ", -O0" : "");
}

const char *wording_line(Arena *arena, const Document *document, const FunctionInfo *info)
{
    const FunctionResult *function = &info->function;
    if (info->skipped)
        return text_printable(arena, arena_format(arena, "no forecast: %s", info->skipped));
    Figures figures = figures_of(document, function);
    Buffer line = {0};
    buffer_format(&line, "%s (%s):", wording_bottleneck(arena, figures.stall, figures.is_sure),
                  wording_origin(arena, document, function));
    for (Share share = 0; share < SHARE_COUNT; share++)
        buffer_format(&line, "%s %d%% %s", share ? "," : "", figures.percents[share],
                      level_1_columns[share].heading);
    if (function->findings.count > 0)
        buffer_format(&line, " | %zu finding%s", function->findings.count,
                      function->findings.count == 1 ? "" : "s");
    const char *part = carried_describe(arena, document, function).brief;
    if (part)
        buffer_format(&line, " | %s", part);
    if (info->change.brief)
        buffer_format(&line, " | %s", info->change.brief);
    const char *text = arena_string(arena, line.bytes);
    buffer_free(&line);
    return text;
}

const char *wording_hint(Arena *arena, const Document *document, const FunctionInfo *info)
{
    const Measured *measured = info->function.measured;
    Figures figures = figures_of(document, &info->function);
    const int *percents = figures.percents;
    const char *verdict = !figures.is_sure              ? "unsure"
                          : figures.stall == SHARE_NONE ? "none"
                                                        : level_1_columns[figures.stall].heading;
    return arena_format(arena, "%s%s R%d F%d S%d B%d: %s", measured ? "saved " : "",
                        origin_name(measured ? measured->origin : ORIGIN_PREDICTED),
                        percents[SHARE_RETIRING], percents[SHARE_FRONT_END],
                        percents[SHARE_BAD_SPECULATION], percents[SHARE_BACK_END], verdict);
}

const char *wording_message(Arena *arena, const Document *document, const FunctionInfo *info)
{
    const FunctionResult *function = &info->function;
    Buffer text = {0};
    buffer_format(&text, "%s: %s.", function->name, wording_line(arena, document, info));
    for (Share share = 0; !info->skipped && !function->measured && share < SHARE_COUNT; share++)
        buffer_format(&text, "%s %.0f-%.0f%s",
                      share ? "," : " The 80% intervals:", 100 * function->confidence.low[share],
                      100 * function->confidence.high[share], share + 1 == SHARE_COUNT ? "." : "");
    if (function->findings.count > 0)
        buffer_format(&text, " Line %d: %s.", function->findings.items[0].line,
                      wording_finding(arena, &function->findings.items[0], ". "));
    const char *carried = carried_describe(arena, document, function).text;
    if (carried)
        buffer_format(&text, " %s", carried);
    if (info->change.brief)
        buffer_format(&text, " %s", info->change.text);
    const char *message = text_printable(arena, text.bytes);
    buffer_free(&text);
    return message;
}

const char *wording_finding(Arena *arena, const Finding *finding, const char *gap)
{
    const char *assumes = text_printable(arena, finding->assumes);
    return arena_format(arena, "%s%sFix: %s%sEstimated gain: %s%sEvidence: %s%s",
                        text_printable(arena, finding->message), gap,
                        text_printable(arena, finding->fix), gap, finding_gain(arena, finding), gap,
                        evidence_name(finding->evidence),
                        *assumes ? arena_format(arena, "%sAssumes: %s", gap, assumes) : "");
}
