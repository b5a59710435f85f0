#include "lsp/analysis_json.h"

#include "records/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

DigestKey digest_key(uint64_t digest)
{
    DigestKey key;
    snprintf(key.text, sizeof key.text, "%016" PRIx64, digest);
    return key;
}

json_t *analysis_json_find(const json_t *analysis, const char *part, uint64_t digest)
{
    return json_object_get(json_object_get(analysis, part), digest_key(digest).text);
}

json_t *analysis_json_of_forecast(const FunctionResult *function)
{
    const Confidence *confidence = &function->confidence;
    json_t *shares = json_array(), *lines = json_array();
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_array_append_new(shares, json_pack("[fff]", function->shares.of[share],
                                                confidence->low[share], confidence->high[share]));
    for (size_t i = 0; i < function->lines.count; i++)
        json_array_append_new(lines,
                              json_pack("[if]", function->lines.items[i].line - function->line,
                                        function->lines.items[i].weight));
    return json_pack("[oo b f i f b f]", shares, lines, function->basis == BASIS_COMPILED,
                     function->error, confidence->leaning, confidence->chance, confidence->is_sure,
                     confidence->cost);
}

void analysis_json_read_forecast(Arena *arena, json_t *entry, FunctionResult *function)
{
    Confidence *confidence = &function->confidence;
    json_t *shares = NULL, *lines = NULL;
    int is_compiled = 0, leaning = SHARE_NONE, is_sure = 0;
    json_unpack(entry, "[oo b F i F b F]", &shares, &lines, &is_compiled, &function->error,
                &leaning, &confidence->chance, &is_sure, &confidence->cost);
    function->basis = is_compiled ? BASIS_COMPILED : BASIS_SOURCE;
    confidence->leaning = (Share)leaning;
    confidence->is_sure = is_sure;
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_unpack(json_array_get(shares, share), "[FFF]", &function->shares.of[share],
                    &confidence->low[share], &confidence->high[share]);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        LineResult line = {0};
        json_unpack(json_array_get(lines, i), "[iF]", &line.line, &line.weight);
        line.line += function->line;
        LIST_PUSH(arena, &function->lines, line);
    }
}

/* JSON has no infinity. */
static double bounded(double value)
{
    return fmax(fmin(value, 1e30), -1e30);
}

json_t *analysis_json_of_findings(const FunctionResult *function)
{
    json_t *entry = json_array();
    for (size_t i = 0; i < function->findings.count; i++) {
        const Finding *finding = &function->findings.items[i];
        json_array_append_new(
            entry, json_pack("[ii ooo fff]", finding->rule, finding->line - function->line,
                             json_text(finding->message), json_text(finding->fix),
                             json_text(finding->assumes ? finding->assumes : ""),
                             bounded(finding->low_gain), bounded(finding->high_gain),
                             bounded(finding->saved)));
    }
    return entry;
}

void analysis_json_read_findings(Arena *arena, json_t *entry, FunctionResult *function)
{
    for (size_t i = 0; i < json_array_size(entry); i++) {
        Finding finding = {0};
        int rule;
        if (json_unpack(json_array_get(entry, i), "[ii sss FFF]", &rule, &finding.line,
                        &finding.message, &finding.fix, &finding.assumes, &finding.low_gain,
                        &finding.high_gain, &finding.saved) != 0)
            continue;
        finding.rule = (Rule)rule;
        finding.line += function->line;
        LIST_PUSH(arena, &function->findings, finding);
    }
}

json_t *analysis_json_of_change(ChangeSummary change)
{
    return json_pack("[oo]", json_text(change.brief), json_text(change.text));
}

ChangeSummary analysis_json_read_change(const json_t *entry)
{
    return (ChangeSummary){json_string_value(json_array_get(entry, 0)),
                           json_string_value(json_array_get(entry, 1))};
}
