/* The page holds its figures as JSON, and the scripts in page/ draw them. Every text in there has
 * been made printable, since a control character could reorder a line in a browser too. */
#include "report/html/page_data.h"

#include "base/text.h"
#include "page_template.h"
#include "records/function_names.h"
#include "records/json.h"
#include "report/diff/diff_words.h"
#include "report/findings/findings_view.h"
#include "report/stacks/run_stacks.h"
#include "toolchain/command_line.h"

#include <string.h>

static json_t *arcs_of(Arena *arena, const Result *run)
{
    static const JsonColumn columns[] = {
        {"caller", offsetof(CallArc, caller)},      {"line", offsetof(CallArc, line)},
        {"callee", offsetof(CallArc, callee)},      {"count", offsetof(CallArc, count)},
        {"inlined", offsetof(CallArc, is_inlined)}, {"rough", offsetof(CallArc, is_rough)},
        RUN_COST_COLUMNS(CallArc, "instructions"),
    };
    CallSums graph = run_sum_calls(arena, run, run->calls);
    return columns_to_json((JsonLayout){columns, COUNT_OF(columns), sizeof(CallArc)},
                           graph.arcs.items, graph.arcs.count);
}

/* Its functions become places in the index. */
static json_t *with_index(PageIndex *index, json_t *object, const FunctionPlaces *places)
{
    json_object_set_new(object, "functions", page_index_add(index, places));
    return object;
}

static json_t *calls_of(PageIndex *index)
{
    const CallTree *tree = index->listing->result->calls;
    Arena scratch = {0};
    json_t *calls = call_tree_to_json(stacks_merge_lines(&scratch, tree));
    json_object_set_new(calls, "arcs", arcs_of(&scratch, index->listing->result));
    arena_free(&scratch);
    return with_index(index, calls, &tree->functions);
}

static json_t *describe_result(Arena *arena, const Result *result)
{
    const char *command = command_line_join(arena, &result->command);
    return json_pack("{so* so*}", "command", *command ? json_text(command) : NULL, "total",
                     result->total ? page_total(result) : NULL);
}

/* The page says of each function what the text does. */
static void add_words(Arena *arena, const Diff *diff, const FunctionDiff *function, json_t *object)
{
    DiffFields fields = {0};
    if (!function->change || function->change->is_named)
        fields = diff_fields(arena, diff, function);
    json_t *array = json_array();
    for (size_t i = 0; i < fields.count; i++)
        json_array_append_new(
            array, json_pack("[so]", fields.items[i].label, json_text(fields.items[i].text)));
    json_object_update_new(object,
                           json_pack("{ss ss so}", "outcome", diff_outcome(function), "size",
                                     diff_size(arena, diff, function), "fields", array));
}

static json_t *comparison_of(Arena *arena, const Result *new, const PageComparison *comparison)
{
    const Result *old = comparison->old;
    const Diff *diff = diffs_worst(comparison->diffs);
    json_t *object = diff_to_json(diff), *before = describe_result(arena, old);
    json_t *workloads = json_array();
    for (size_t i = 0; i < comparison->diffs->count && comparison->diffs->count > 1; i++) {
        const Diff *each = &comparison->diffs->items[i];
        json_array_append_new(workloads, json_pack("{so ss ss}", "run", json_text(each->workload),
                                                   "verdict", verdict_name(each->total->verdict),
                                                   "size", diff_size(arena, each, each->total)));
    }
    for (size_t i = 0; i < diff->functions.count; i++)
        add_words(arena, diff, &diff->functions.items[i],
                  json_array_get(json_object_get(object, "functions"), i));
    if (diff->total)
        add_words(arena, diff, diff->total, json_object_get(object, "total"));
    json_object_update_new(object, json_pack("{so so}", "workloads", workloads, "method",
                                             json_text(diff_method(arena, diff))));
    if (old->calls && new->calls)
        json_object_set_new(before, "calls",
                            call_tree_to_json(stacks_merge_lines(arena, old->calls)));
    json_object_update_new(object, json_pack("{so so so}", "old", before, "oldName",
                                             json_text(old->read_from), "newName",
                                             json_text(new->read_from)));
    return object;
}

static json_t *notes_of(const Listing *listing)
{
    const Result *result = listing->result;
    StringList notes =
        result->what_if_cpu ? findings_notes(listing->arena, result) : notes_on_origin(listing);
    if (!result->what_if_cpu && result->what_if_assumptions)
        LIST_PUSH(listing->arena, &notes,
                  arena_format(listing->arena, "Findings are from a what-if replay, with %s.",
                               result->what_if_assumptions));
    return json_texts(&notes);
}

static json_t *opening_of(const PageIndex *index)
{
    const View *view = &index->listing->view;
    json_t *chosen = NULL;
    for (size_t i = 0; view->function && !chosen && i < index->places.count; i++)
        if (name_matches(index->places.items[i].name, view->function))
            chosen = json_integer((json_int_t)i);
    return json_pack("{ss so* sb sb sb}", "by", view_by_name(view->by), "function", chosen,
                     "level2", view->level_2, "inclusive", view->inclusive, "fullNames",
                     view->full_names);
}

static json_t *data_of(const Listing *listing, const PageComparison *comparison)
{
    const Result *result = listing->result;
    WorkloadClass workload = result->workload_class;
    PageIndex index = page_index_rows(listing);
    json_t *root = describe_result(listing->arena, result);
    if (result->calls)
        json_object_set_new(root, "calls", calls_of(&index));
    if (result->assembly && !listing->view.hides_source)
        json_object_set_new(
            root, "assembly",
            with_index(&index, assembly_to_json(result->assembly), &result->assembly->functions));
    json_t *functions = page_functions(&index);
    if (!listing->view.hides_source)
        page_add_sources(listing, functions);
    json_object_update_new(
        root, json_pack("{ss so so so so so so s[ifff] sb sb so*}", "kind",
                        result->what_if_cpu ? "explanation"
                        : result->total     ? "run"
                        : result->import    ? "import"
                                            : "forecast",
                        "functions", functions, "notes", notes_of(listing), "warnings",
                        warnings_to_json(&result->warnings), "skipped",
                        skipped_to_json(result->skipped.items, result->skipped.count), "data",
                        data_costs_to_json(&result->data), "opening", opening_of(&index),
                        "thresholds", 1, share_threshold(SHARE_FRONT_END, workload),
                        share_threshold(SHARE_BAD_SPECULATION, workload),
                        share_threshold(SHARE_BACK_END, workload), "hasFacts", result->has_facts,
                        "hidesSource", listing->view.hides_source, "comparison",
                        comparison ? comparison_of(listing->arena, result, comparison) : NULL));
    return root;
}

static void make_printable(json_t *value)
{
    const char *key;
    json_t *inner;
    if (json_is_string(value)) {
        Buffer text = {0};
        text_put_printable_lines(&text, json_string_value(value));
        if (text.size != json_string_length(value))
            json_string_set(value, buffer_text(&text));
        buffer_free(&text);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        make_printable(json_array_get(value, i));
    json_object_foreach(value, key, inner)
        make_printable(inner);
}

/* Appends the template up to `mark`, and returns what follows that. */
static const char *put_up_to(Buffer *out, const char *template, const char *mark)
{
    const char *end = strstr(template, mark);
    buffer_append(out, template, (size_t)(end - template));
    return end + strlen(mark);
}

/* In JSON a "<" can stand only in a string, and without one nothing can end the script element. */
void report_html(Buffer *out, const Listing *listing, const PageComparison *comparison)
{
    json_t *root = data_of(listing, comparison);
    Buffer data = {0};
    make_printable(root);
    json_put_line(&data, root);
    const char *page = put_up_to(out, (const char *)page_template, "@DATA@");
    for (const char *rest = buffer_text(&data); *rest;) {
        size_t plain = strcspn(rest, "<");
        buffer_append(out, rest, plain);
        buffer_put(out, rest[plain] ? "\\u003c" : "");
        rest += plain + (rest[plain] != '\0');
    }
    page = put_up_to(out, page, "@LIBRARIES@");
    buffer_put(out, listing->result->calls ? (const char *)flame_libraries : "");
    buffer_put(out, page);
    buffer_free(&data);
}

void report_comparison_page(Buffer *out, const Result *new, const PageComparison *comparison,
                            View view)
{
    Arena arena = {0};
    Listing listing = rows_list(&arena, new, view);
    report_html(out, &listing, comparison);
    arena_free(&arena);
}
