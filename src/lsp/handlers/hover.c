/* The card on a function's name, as Markdown or as plain text. It holds all that a lens, a hint and
 * the diagnostics say, for the editors that show none of those. */
#include "lsp/carried.h"
#include "lsp/handlers/handlers.h"
#include "lsp/wording.h"

#include "base/text.h"
#include "records/json.h"
#include "report/prose.h"
#include "report/share_style.h"

#include <math.h>
#include <string.h>

enum { BAR_CELLS = 20, QUOTE_WIDTH = 56 };

typedef struct {
    Arena *arena;
    Document *document;
    const FunctionInfo *info;
    Buffer text;
    bool is_markdown;
} Card;

/* The size of the `quoted name` that starts at `at`, or 0. */
static size_t quoted_size(const char *at)
{
    const char *close = *at == '`' ? strchr(at + 1, '`') : NULL;
    return close && close > at + 1 && close[1] != '`' ? (size_t)(close + 1 - at) : 0;
}

/* A paragraph. Names in backquotes stay code, and nothing else in it is markup. */
__attribute__((format(printf, 2, 3))) static void say(Card *card, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_printable(card->arena, arena_vformat(card->arena, format, arguments));
    va_end(arguments);
    for (size_t size; *text; text += size) {
        size = quoted_size(text);
        if (size == 0 && card->is_markdown && strchr("\\`*_[]<>&~|#", *text))
            buffer_put_char(&card->text, '\\');
        size += size == 0;
        buffer_append(&card->text, text, size);
    }
    buffer_put(&card->text, "\n\n");
}

static void open_block(Card *card)
{
    buffer_put(&card->text, card->is_markdown ? "```text\n" : "");
}

static void close_block(Card *card)
{
    buffer_put(&card->text, card->is_markdown ? "```\n\n" : "\n");
}

/* `confidence` may be NULL. */
static void put_bars(Card *card, const Shares *shares, const Confidence *confidence)
{
    Shares stored = shares_as_stored(shares);
    int percents[SHARE_COUNT];
    shares_round(&stored, 100, percents);
    open_block(card);
    for (Share share = 0; share < SHARE_COUNT; share++) {
        const char *interval =
            confidence ? arena_format(card->arena, "%.0f-%.0f", 100 * confidence->low[share],
                                      100 * confidence->high[share])
                       : "";
        buffer_format(&card->text, "%-9s %3d%% %-*s|", level_1_columns[share].heading,
                      percents[share], confidence ? (int)sizeof "100-100" : 0, interval);
        for (long cell = 0; cell < lround(stored.of[share] * BAR_CELLS); cell++)
            buffer_put(&card->text, "█");
        buffer_put_char(&card->text, '\n');
    }
    close_block(card);
}

static void put_run(Card *card, const Measured *measured)
{
    Share stall = shares_bottleneck(&measured->shares, card->document->context.workload_class);
    say(card, "`%s`: %s, in the saved run%s", card->info->function.name,
        wording_bottleneck(card->arena, stall, true), measured->is_unfit ? ", which is unfit" : "");
    put_bars(card, &measured->shares, NULL);
    say(card,
        "These figures are %s, on %s, and no forecast. The function took %.1f%% of that run, and "
        "%s.",
        origin_name(measured->origin), measured->cpu, 100 * fraction_as_stored(measured->weight),
        measured->is_checked
            ? "its machine code is still that which ran"
            : "its source is as it was then; its machine code has not been checked");
}

static void put_forecast(Card *card)
{
    const FunctionResult *function = &card->info->function;
    const char *verdict =
        wording_bottleneck(card->arena, function->confidence.leaning, function->confidence.is_sure);
    if (function->measured)
        say(card, "The forecast: %s", verdict);
    else
        say(card, "`%s`: %s (%s)", function->name, verdict,
            wording_origin(card->arena, card->document, function));
    put_bars(card, &function->shares, &function->confidence);
}

static void put_origin(Card *card)
{
    const FunctionResult *function = &card->info->function;
    const DocumentContext *context = &card->document->context;
    const Model *model = context->model;
    say(card,
        "Predicted from %s for -%s on %s%s; nothing was run. Ranges are 80%% intervals, against %s "
        "runs.",
        function->basis == BASIS_SOURCE ? "source" : "machine code", level_name(context->level),
        model->cpu, model->is_adapted ? ", by this project's model" : "",
        origin_name(model->learned_from == ORIGIN_PREDICTED ? ORIGIN_SIMULATED
                                                            : model->learned_from));
    if (context->level == LEVEL_O0 && !context->build.own.level)
        say(card, "The build does not optimize this file. Set `perfcast.level` to `O2` for a "
                  "release build's forecast.");
}

static const char *quote(Card *card, int line)
{
    Contents *contents = &card->document->contents;
    TextRange span = contents_code(contents, (size_t)line - 1);
    char *code = arena_copy(card->arena, contents->bytes + span.start, span.end - span.start);
    return prose_quote(card->arena, code, QUOTE_WIDTH);
}

static void put_lines(Card *card)
{
    const LineResults *lines = &card->info->function.lines;
    if (lines->count == 0)
        return;
    say(card, "The lines that are predicted to lose most:");
    open_block(card);
    for (size_t i = 0; i < lines->count; i++)
        buffer_format(&card->text, "%3.0f%% %5d | %s\n", 100 * lines->items[i].weight,
                      lines->items[i].line, quote(card, lines->items[i].line));
    close_block(card);
}

static void put_findings(Card *card)
{
    const Findings *findings = &card->info->function.findings;
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        say(card, "Line %d, `%s`: %s", finding->line, rule_name(finding->rule),
            wording_finding(card->arena, finding, ". "));
    }
}

/* What is said nowhere else comes first, since an editor may show only the top. */
static void put_card(Card *card)
{
    const FunctionInfo *info = card->info;
    const char *refusal = json_string_value(json_at(card->document->analysis, ANALYSIS_REFUSAL));
    if (info->skipped) {
        say(card, "`%s` has no forecast: %s.", info->function.name, info->skipped);
        return;
    }
    const char *carried = carried_describe(card->arena, card->document, &info->function).text;
    if (carried)
        say(card, "%s", carried);
    if (info->function.measured)
        put_run(card, info->function.measured);
    put_forecast(card);
    if (info->change.brief)
        say(card, "%s", info->change.text);
    put_lines(card);
    put_findings(card);
    if (info->change.text && !info->change.brief)
        say(card, "%s", info->change.text);
    put_origin(card);
    if (refusal && info->function.basis == BASIS_SOURCE)
        say(card, "There is no machine code for this file: %s", refusal);
    else if (refusal)
        say(card, "The machine code is that of the saved file. As for this text, %s", refusal);
}

json_t *handle_hover(Request *request)
{
    Document *document = request_document(request);
    TextRange place;
    if (!document)
        return NULL;
    if (!contents_locate(&document->contents, json_at(request->params, "position"), &place))
        return request_refuse(request, RPC_INVALID_PARAMS, "the position is not valid");
    for (size_t i = 0; i < document->count; i++) {
        if ((size_t)document->entries[i].source->line - 1 != place.line)
            continue;
        TextRange name = document_name_span(document, i);
        if (place.start < name.start || place.start > name.end)
            continue;
        FunctionInfo info = document_function_info(request->arena, document, i);
        Card card = {request->arena, document, &info,
                     .is_markdown = client_lists(request->session,
                                                 "textDocument.hover.contentFormat", "markdown")};
        put_card(&card);
        card.text.bytes[card.text.size - 2] = '\0';
        json_t *hover = json_pack("{s{ss so} so}", "contents", "kind",
                                  card.is_markdown ? "markdown" : "plaintext", "value",
                                  json_text(card.text.bytes), "range",
                                  contents_range(&document->contents, name));
        buffer_free(&card.text);
        return hover;
    }
    return json_null();
}
