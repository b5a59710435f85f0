#include "report/sarif.h"

#include "base/file.h"
#include "records/json.h"

#include <ctype.h>
#include <string.h>

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define BASE "SRCROOT"

static const char *uri_of(Arena *arena, const char *path)
{
    Buffer uri = {0};
    buffer_put(&uri, *path == '/' ? "file://" : "");
    for (; *path; path++)
        if (isalnum((unsigned char)*path) || strchr("/-._~", *path))
            buffer_put_char(&uri, *path);
        else
            buffer_format(&uri, "%%%02X", (unsigned char)*path);
    const char *text = arena_string(arena, buffer_text(&uri));
    buffer_free(&uri);
    return text;
}

/* Review tools know a file by its path from the checkout, which is taken to be the current folder.
 */
static json_t *artifact(Arena *arena, const char *root, const char *path)
{
    const char *whole = file_resolve(arena, path);
    if (whole)
        path = strncmp(whole, root, strlen(root)) == 0 ? whole + strlen(root) : whole;
    return json_pack("{ss ss*}", "uri", uri_of(arena, path), "uriBaseId",
                     *path == '/' ? NULL : BASE);
}

/* In a message, braces make a placeholder and "](" is the middle of a link. */
static json_t *message(const char *text)
{
    Buffer plain = {0};
    for (; *text; text++) {
        buffer_put_char(&plain, *text);
        if (strchr("{}", *text))
            buffer_put_char(&plain, *text);
        else if (text[0] == ']' && text[1] == '(')
            buffer_put_char(&plain, ' ');
    }
    json_t *object = json_pack("{so}", "text", json_text(buffer_text(&plain)));
    buffer_free(&plain);
    return object;
}

static json_t *rules(void)
{
    json_t *array = json_array();
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        json_array_append_new(
            array, json_pack("{ss so s{ss} s{s[ss]}}", "id", rule_name(rule), "shortDescription",
                             message(rule_summary(rule)), "defaultConfiguration", "level", "note",
                             "properties", "tags", "performance", share_key(rule_stall(rule))));
    return array;
}

static json_t *result_of(Arena *arena, const char *root, const FunctionResult *function,
                         const Finding *finding)
{
    const char *text =
        arena_format(arena, "%s: %s. Fix: %s. Simulated gain for the loop: %s. Assumes: %s.",
                     share_title(rule_stall(finding->rule)), finding->message, finding->fix,
                     finding_gain(arena, finding), finding->assumes);
    json_t *location =
        json_pack("{s{so s{si}} s[{so ss}]}", "physicalLocation", "artifactLocation",
                  artifact(arena, root, function->file), "region", "startLine", finding->line,
                  "logicalLocations", "name", json_text(function->name), "kind", "function");
    return json_pack("{ss si ss so s[o]}", "ruleId", rule_name(finding->rule), "ruleIndex",
                     (int)finding->rule, "level", "note", "message", message(text), "locations",
                     location);
}

static json_t *notifications(Arena *arena, const Result *result, const StringList *warnings)
{
    StringList texts = {0};
    strings_append(arena, &texts, warnings);
    for (const Skipped *each = result->skipped.items;
         each < result->skipped.items + result->skipped.count; each++)
        LIST_PUSH(arena, &texts,
                  arena_format(arena, "%s: %s is skipped: %s", each->file,
                               each->name ? each->name : "the file", each->reason));
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(
            array, json_pack("{ss so}", "level", "warning", "message", message(texts.items[i])));
    return array;
}

void report_sarif(Buffer *out, const Result *result, const StringList *warnings)
{
    Arena arena = {0};
    const char *here = file_resolve(&arena, ".");
    const char *root = here && here[1] ? arena_format(&arena, "%s/", here) : "/";
    json_t *results = json_array();
    for (const FunctionResult *function = result->functions.items;
         function < result->functions.items + result->functions.count; function++)
        for (size_t i = 0; i < function->findings.count; i++)
            json_array_append_new(results,
                                  result_of(&arena, root, function, &function->findings.items[i]));
    json_t *run = json_pack("{s{s{ss ss so}} s{s{ss}} s[{sb so}] so}", "tool", "driver", "name",
                            "perfcast", "version", PERFCAST_VERSION, "rules", rules(),
                            "originalUriBaseIds", BASE, "uri", uri_of(&arena, root), "invocations",
                            "executionSuccessful", true, "toolExecutionNotifications",
                            notifications(&arena, result, warnings), "results", results);
    json_t *log = json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
    json_put(out, log, true);
    json_decref(log);
    arena_free(&arena);
}
