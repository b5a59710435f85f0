/* It has each field that GitHub's code scanning requires. */
#include "report/findings/sarif.h"

#include "base/files/file.h"
#include "base/files/resource.h"
#include "base/files/uri.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "records/json.h"
#include "report/findings/finding_text.h"
#include "report/findings/line_marks.h"
#include "source/decode.h"
#include "source/source.h"

#include <inttypes.h>
#include <string.h>

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define BASE "SRCROOT"

enum { LARGEST_RULE_PAGE = 1 << 20 };

typedef struct {
    Arena *arena;
    Map places; /* of each file in `marks` */
    LIST(LineMarks) marks;
} SarifRun;

/* Review tools know a file by its path from the checkout, which is taken to be the current folder.
 */
static json_t *artifact(Arena *arena, const char *path)
{
    const char *whole = file_resolve(arena, path);
    path = whole ? file_from_here(arena, whole) : path;
    return json_pack("{ss ss*}", "uri", uri_from_path(arena, path), "uriBaseId",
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

/* The rule's section of docs/rules.md, if that is installed. */
static json_t *help_of(Arena *arena, Rule rule, const char *description)
{
    Error ignored;
    Bytes page;
    const char *path =
        resource_find(arena, arena_format(arena, "rules/%s.md", rule_name(rule)), &ignored);
    if (!path || !text_read(arena, path, LARGEST_RULE_PAGE, TEXT_UTF8, &page, &ignored))
        return json_pack("{ss}", "text", description);
    return json_pack("{ss ss}", "text", page.bytes, "markdown", page.bytes);
}

static json_t *rule_of(Arena *arena, Rule rule)
{
    const char *description =
        arena_format(arena, "%s. In a Top-Down analysis, the time that this costs counts as %s.",
                     rule_summary(rule), rule_stall_title(rule));
    return json_pack("{ss so so so s{ss} s{s[ss]}}", "id", rule_name(rule), "shortDescription",
                     message(rule_summary(rule)), "fullDescription", message(description), "help",
                     help_of(arena, rule, description), "defaultConfiguration", "level", "note",
                     "properties", "tags", "performance", rule_stall_key(rule));
}

static json_t *rules(Arena *arena)
{
    json_t *array = json_array();
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        json_array_append_new(array, rule_of(arena, rule));
    return array;
}

/* A line that cannot be read again, as from a pipe, is known by its function's name. */
static LineMark mark_of(SarifRun *run, const char *path, int line, const char *function)
{
    Arena *arena = run->arena, scratch = {0};
    size_t place = *map_slot(arena, &run->places, path, strlen(path), run->marks.count);
    if (place == run->marks.count) {
        Bytes text;
        bool is_read = file_is_regular(path) &&
                       file_read(&scratch, path, LARGEST_SOURCE, &text, &(Error){0}) &&
                       decode_c(&scratch, path, &text, &(Error){0});
        LIST_PUSH(arena, &run->marks, is_read ? line_marks(arena, text) : (LineMarks){0});
        arena_free(&scratch);
    }
    const LineMarks *marks = &run->marks.items[place];
    if (line >= 1 && (size_t)line <= marks->count)
        return marks->items[line - 1];
    return (LineMark){1, 1, hash_bytes(HASH_START, function, strlen(function)), 1};
}

static json_t *result_of(SarifRun *run, const FunctionResult *function, const Finding *finding)
{
    Arena *arena = run->arena;
    const char *file = finding->file ? finding->file : function->file;
    const char *text = arena_format(
        arena, "%s: %s. Fix: %s. Estimated gain: %s. Evidence: %s. Assumes: %s.",
        rule_stall_title(finding->rule), finding->message, finding->fix,
        finding_gain(arena, finding), evidence_name(finding->evidence), finding->assumes);
    LineMark mark = mark_of(run, file, finding->line, function->name);
    json_t *region =
        json_pack("{si si si si}", "startLine", finding->line, "startColumn", mark.start_column,
                  "endLine", finding->line, "endColumn", mark.end_column);
    json_t *location = json_pack("{s{so so} s[{so ss}]}", "physicalLocation", "artifactLocation",
                                 artifact(arena, file), "region", region, "logicalLocations",
                                 "name", json_text(function->name), "kind", "function");
    return json_pack("{ss si ss so* s{ss} so s[o] s{ss}}", "ruleId", rule_name(finding->rule),
                     "ruleIndex", (int)finding->rule, "level", "note", "rank",
                     finding_is_from_run(finding) ? json_fraction(100 * finding->saved) : NULL,
                     "properties", "evidence", evidence_name(finding->evidence), "message",
                     message(text), "locations", location, "partialFingerprints",
                     "primaryLocationLineHash",
                     arena_format(arena, "%" PRIx64 ":%zu", mark.hash, mark.occurrence));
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
    SarifRun own = {&arena};
    json_t *results = json_array();
    RankedFindings ranked = findings_rank(&arena, result);
    for (size_t i = 0; i < ranked.count; i++)
        json_array_append_new(results,
                              result_of(&own, ranked.items[i].function, ranked.items[i].finding));
    json_t *run = json_pack("{s{s{ss ss so}} s{s{ss}} s[{sb so}] ss so}", "tool", "driver", "name",
                            "perfcast", "version", PERFCAST_VERSION, "rules", rules(&arena),
                            "originalUriBaseIds", BASE, "uri", uri_from_path(&arena, root),
                            "invocations", "executionSuccessful", true,
                            "toolExecutionNotifications", notifications(&arena, result, warnings),
                            "columnKind", "utf16CodeUnits", "results", results);
    json_t *log = json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
    json_put_document(out, log);
    arena_free(&arena);
}
