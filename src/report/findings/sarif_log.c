/* It has each field that GitHub's code scanning requires. */
#include "report/findings/sarif_log.h"

#include "base/files/file.h"
#include "base/files/uri.h"
#include "base/hash.h"
#include "records/json.h"
#include "source/decode.h"
#include "source/source.h"

#include <inttypes.h>
#include <string.h>

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define BASE "SRCROOT"

SarifLog sarif_begin(Arena *arena)
{
    return (SarifLog){arena, json_array(), json_array(), json_array()};
}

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
json_t *sarif_message(const char *text)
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

/* A line that cannot be read again, as from a pipe, is known by its function's name. */
static LineMark mark_of(SarifLog *log, const char *path, int line, const char *function)
{
    Arena *arena = log->arena, scratch = {0};
    size_t place = *map_slot(arena, &log->places, path, strlen(path), log->marks.count);
    if (place == log->marks.count) {
        Bytes text;
        bool is_read = file_is_regular(path) &&
                       file_read(&scratch, path, LARGEST_SOURCE, &text, &(Error){0}) &&
                       decode_c(&scratch, path, &text, &(Error){0});
        LIST_PUSH(arena, &log->marks, is_read ? line_marks(arena, text) : (LineMarks){0});
        arena_free(&scratch);
    }
    const LineMarks *marks = &log->marks.items[place];
    if (line >= 1 && (size_t)line <= marks->count)
        return marks->items[line - 1];
    return (LineMark){1, 1, hash_bytes(HASH_START, function, strlen(function)), 1};
}

json_t *sarif_add_result(SarifLog *log, size_t rule, const char *level, const char *text,
                         FunctionPlace place)
{
    LineMark mark = mark_of(log, place.file, place.line, place.name);
    json_t *region =
        json_pack("{si si si si}", "startLine", place.line, "startColumn", mark.start_column,
                  "endLine", place.line, "endColumn", mark.end_column);
    json_t *location =
        json_pack("{s{so so} s[{so ss}]}", "physicalLocation", "artifactLocation",
                  artifact(log->arena, place.file), "region", region, "logicalLocations", "name",
                  json_text(place.name), "kind", "function");
    json_t *result =
        json_pack("{sO si ss so s[o] s{ss}}", "ruleId",
                  json_object_get(json_array_get(log->rules, rule), "id"), "ruleIndex", (int)rule,
                  "level", level, "message", sarif_message(text), "locations", location,
                  "partialFingerprints", "primaryLocationLineHash",
                  arena_format(log->arena, "%" PRIx64 ":%zu", mark.hash, mark.occurrence));
    json_array_append_new(log->results, result);
    return result;
}

void sarif_notify(SarifLog *log, const char *text)
{
    json_array_append_new(log->notifications,
                          json_pack("{ss so}", "level", "warning", "message", sarif_message(text)));
}

void sarif_notify_skipped(SarifLog *log, const Skipped *skipped, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sarif_notify(log, arena_format(log->arena, "%s: %s is skipped: %s", skipped[i].file,
                                       skipped[i].name ? skipped[i].name : "the file",
                                       skipped[i].reason));
}

void sarif_finish(Buffer *out, SarifLog *log)
{
    const char *here = file_resolve(log->arena, ".");
    const char *root = here && here[1] ? arena_format(log->arena, "%s/", here) : "/";
    json_t *run =
        json_pack("{s{s{ss ss so}} s{s{ss}} s[{sb so}] ss so}", "tool", "driver", "name",
                  "perfcast", "version", PERFCAST_VERSION, "rules", log->rules,
                  "originalUriBaseIds", BASE, "uri", uri_from_path(log->arena, root), "invocations",
                  "executionSuccessful", true, "toolExecutionNotifications", log->notifications,
                  "columnKind", "utf16CodeUnits", "results", log->results);
    json_put_document(
        out, json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run));
}
