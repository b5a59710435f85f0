/* The estimate holds for one version of the whole text, so any edit takes it away. */
#include "lsp/carried.h"

#include "project/build_review.h"
#include "project/diff/revision.h"
#include "records/json.h"
#include "report/diff/carried_words.h"

#include <math.h>
#include <string.h>

#define ANALYSIS_CARRIED "carried"

enum { COMPILE_THREADS = 2 };

bool carried_applies(const Document *document)
{
    return carried_run_has_unit(saved_run_carried(document->context.run),
                                document->context.real_path);
}

/* ---- In the worker ---- */

static bool are_equal(Bytes a, Bytes b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

typedef LIST(Bytes) Texts;

/* Without the copy that was kept, the run may be of the saved file or of the last commit. */
static Texts find_texts_that_ran(Arena *arena, const Document *document, const Compiler *compiler)
{
    const char *path = document->context.real_path;
    Texts texts = {0};
    Error ignored;
    Bytes text;
    if (carried_run_find_text(arena, saved_run_carried(document->context.run), path, &text)) {
        LIST_PUSH(arena, &texts, text);
        return texts;
    }
    if (file_read(arena, path, LARGEST_DOCUMENT, &text, &ignored))
        LIST_PUSH(arena, &texts, text);
    if (revision_read(arena, "HEAD", path, compiler->folder, &text, &ignored))
        LIST_PUSH(arena, &texts, text);
    return texts;
}

static const CarriedDiff *compare_with(Arena *arena, const Document *document,
                                       const Compiler *compiler, Bytes old)
{
    const CarriedRun *run = saved_run_carried(document->context.run);
    BuildCommand command = document->context.command;
    build_review(arena, &(BuildReview){compiler}, document_name(document), &command);
    CompileRequest sides[] = {
        {compiler, document_name(document), old, command.arguments},
        {compiler, document_name(document), document->text, command.arguments}};
    CarryUnits units = {0};
    carried_run_add_unit(arena, run, document->context.real_path, sides, &units);
    return carried_run_compare(arena, run, &units, NULL, COMPILE_THREADS);
}

/* If the text itself has the code that ran, there is nothing to carry. */
static const CarriedDiff *carry_to_text(Arena *arena, const Document *document,
                                        const Compiler *compiler)
{
    Texts texts = find_texts_that_ran(arena, document, compiler);
    EACH_OF(text, &texts) {
        const CarriedDiff *carried = are_equal(*text, document->text)
                                         ? NULL
                                         : compare_with(arena, document, compiler, *text);
        if (carried && carried->functions.count > 0)
            return carried->is_of_new ? NULL : carried;
    }
    return NULL;
}

static const char *brief_effect(Arena *arena, const CarriedDiff *carried)
{
    if (carried->verdict >= VERDICT_UNCLEAR)
        return carried->verdict == VERDICT_UNCLEAR ? "effect on the program unclear"
                                                   : "program unchanged";
    return arena_format(arena, "program about %+.0f%% cycles", 100 * carried->change.value);
}

static const char *sentence(Arena *arena, const char *opening, const char *text)
{
    return text ? arena_format(arena, " %s %s.", opening, text) : "";
}

static ChangeSummary summarize(Arena *arena, const CarriedDiff *carried,
                               const CarriedFunction *function, bool is_to_blame)
{
    bool is_known = !isnan(function->after);
    double part = is_known ? function->after / (1 + carried->change.value) : function->before;
    const char *brief =
        arena_format(arena, "%s%.0f%% of the run%s%s (carried)", is_known ? "" : "was ", 100 * part,
                     is_to_blame ? ", " : "", is_to_blame ? brief_effect(arena, carried) : "");
    return (ChangeSummary){
        brief, arena_format(arena,
                            "With this file's edits since the saved run, " CARRIED_SUBJECT
                            " is %s%s.%s%s This function: %s. %s",
                            verdict_name(carried->verdict), carried_size(arena, carried),
                            sentence(arena, "Why:", carried->reason),
                            sentence(arena, "It assumes that", carried->assumes),
                            carried_parts(arena, function), carried_method(arena, carried))};
}

/* An edit to a type or a variable changes no function's text, so the most affected one shows it. */
static json_t *summarize_all(Arena *arena, const Document *document, const CarriedDiff *carried)
{
    json_t *summaries = json_object();
    bool has_edited = false;
    EACH_OF(function, &carried->functions)
        has_edited |= function->code == CHANGE_EDITED || function->code == CHANGE_ADDED;
    EACH_OF(function, &carried->functions) {
        if (function->code == CHANGE_REMOVED ||
            strcmp(function->file, document_name(document)) != 0)
            continue;
        bool is_to_blame =
            has_edited ? function->code != CHANGE_SAME : json_object_size(summaries) == 0;
        json_object_set_new(
            summaries, function->name,
            json_pack("[ob]",
                      analysis_json_of_change(summarize(arena, carried, function, is_to_blame)),
                      is_to_blame));
    }
    return summaries;
}

void carried_analyze(const Document *document, const Compiler *compiler, MessageSink sink)
{
    Arena arena = {0};
    const CarriedDiff *carried = carry_to_text(&arena, document, compiler);
    sink.send(sink.context,
              json_pack("{so}", ANALYSIS_CARRIED,
                        carried ? summarize_all(&arena, document, carried) : json_object()));
    arena_free(&arena);
}

/* ---- In the server ---- */

void carried_forget(Document *document)
{
    json_object_del(document->analysis, ANALYSIS_CARRIED);
}

/* While a function's machine code is that which ran, the run's own figure for it is the better. */
ChangeSummary carried_describe(Arena *arena, const Document *document,
                               const FunctionResult *function)
{
    const json_t *entry =
        json_object_get(json_object_get(document->analysis, ANALYSIS_CARRIED), function->name);
    if (entry && (!function->measured || json_is_true(json_array_get(entry, 1))))
        return analysis_json_read_change(json_array_get(entry, 0));
    return (ChangeSummary){function->measured ? arena_format(arena, "%.0f%% of the run",
                                                             100 * function->measured->weight)
                                              : NULL};
}
