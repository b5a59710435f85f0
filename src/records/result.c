#include "records/result.h"

#include "records/json.h"

#include <string.h>

const char *origin_name(Origin origin)
{
    static const char *const names[] = {
        [ORIGIN_PREDICTED] = "predicted", [ORIGIN_SIMULATED] = "simulated",
        [ORIGIN_IMPORTED] = "imported",   [ORIGIN_COUNTED] = "counted",
        [ORIGIN_CLOCK] = "clock",         [ORIGIN_WHAT_IF] = "what-if"};
    return names[origin];
}

bool origin_parse(const char *name, Origin *origin)
{
    for (*origin = ORIGIN_PREDICTED; *origin <= ORIGIN_COUNTED; ++*origin)
        if (strcmp(name, origin_name(*origin)) == 0)
            return true;
    return false;
}

Origin result_origin(const Result *result)
{
    const RunTotal *total = result->total;
    if (!total && result->clock)
        return ORIGIN_CLOCK;
    if (!total)
        return result->import ? ORIGIN_IMPORTED : ORIGIN_PREDICTED;
    if (result->functions.count > 0)
        return result->functions.items[0].origin;
    bool counted = total->samples > 0 || (total->cycles > 0 && total->detailed_instructions == 0);
    return counted ? ORIGIN_COUNTED : ORIGIN_SIMULATED;
}

const char *basis_name(Basis basis)
{
    return basis == BASIS_SOURCE ? "source" : "compiled";
}

bool result_is_undersampled(const FunctionResult *function)
{
    if (function->origin == ORIGIN_COUNTED)
        return fraction_as_stored(function->sampling_error) > UNDERSAMPLED_ERROR;
    return function->origin == ORIGIN_SIMULATED &&
           function->detailed_instructions < UNDERSAMPLED_INSTRUCTIONS &&
           function->detailed_instructions < function->instructions / 2;
}

Share result_bottleneck_of(const Result *result, const Shares *shares, uint64_t cycles,
                           uint64_t kernel_cycles)
{
    return warnings_unfit(&result->warnings) || kernel_cycles > cycles
               ? SHARE_NONE
               : shares_bottleneck(shares, result->workload_class);
}

Share measured_bottleneck(const Measured *measured, WorkloadClass workload_class)
{
    return measured->is_unfit ? SHARE_NONE : shares_bottleneck(&measured->shares, workload_class);
}

double result_kernel_weight(const Result *result)
{
    const SystemTime *time = result->total ? result->total->system_time : NULL;
    return time && warnings_find(&result->warnings, WARNING_SYSTEM_TIME) ? time->weight : 0;
}

bool result_check_facts(const Result *result, Error *error)
{
    if (result->has_facts)
        return true;
    error_at(error, result->read_from ? result->read_from : "the run", 0,
             "has no observed facts, which only a traced run gives");
    return error_hint(error, "measure again with `--backend simulated`, and without --no-findings");
}

FunctionPlace result_place_of(const FunctionResult *function)
{
    return (FunctionPlace){function->name, function->file, function->object ? function->object : "",
                           function->line};
}

RunCost result_total_cost(const RunTotal *total)
{
    return run_cost_from_shares(&total->shares, total->cycles, total->kernel_cycles,
                                total->instructions == COUNT_UNKNOWN ? 0 : total->instructions);
}

bool result_has_kernel(const Result *result)
{
    return result->total && result->total->timing_model > 1;
}

double result_weight(const Result *result, uint64_t cycles, uint64_t kernel_cycles)
{
    double whole = (double)result->total->cycles + (double)result->total->kernel_cycles;
    return (1 - result_kernel_weight(result)) * ((double)cycles + (double)kernel_cycles) /
           (whole > 0 ? whole : 1);
}

Share result_bottleneck(const Result *result, const FunctionResult *function)
{
    if (function->is_blurred)
        return SHARE_NONE;
    if (function->origin != ORIGIN_PREDICTED)
        return result_bottleneck_of(result, &function->shares, function->cycles,
                                    function->kernel_cycles);
    return function->confidence.is_sure ? function->confidence.leaning : SHARE_NONE;
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key,
                        count == COUNT_UNKNOWN ? json_null() : json_integer((json_int_t)count));
}

static void set_text_if_any(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

static void set_shares(json_t *object, const Shares *shares)
{
    json_object_set_new(object, "shares", json_shares(shares));
    if (!shares->has_level_2)
        return;
    int parts[SUBSHARE_COUNT];
    shares_round_subshares(shares, STORED_PARTS, parts);
    json_t *subshares = json_object();
    for (Subshare subshare = 0; subshare < SUBSHARE_COUNT; subshare++)
        json_object_set_new(
            subshares, subshare_key(subshare),
            parts[subshare] < 0 ? json_null() : json_real((double)parts[subshare] / STORED_PARTS));
    json_object_set_new(object, "level_2", subshares);
}

static void set_breakdown(json_t *object, const Shares *shares, Share bottleneck)
{
    set_shares(object, shares);
    json_object_set_new(object, "bottleneck", json_stall(bottleneck));
}

static void set_confidence(json_t *object, const Confidence *confidence)
{
    json_t *interval = json_object();
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_object_set_new(interval, share_key(share),
                            json_pack("[oo]", json_fraction(confidence->low[share]),
                                      json_fraction(confidence->high[share])));
    json_object_set_new(object, "interval", interval);
    json_object_set_new(object, "depends_on_data", json_boolean(!confidence->is_sure));
    json_object_set_new(object, "leaning", json_stall(confidence->leaning));
    json_object_set_new(object, "chance", json_fraction(confidence->chance));
    json_object_set_new(object, "cost", json_fraction(confidence->cost));
}

static json_t *measured_to_json(const Measured *measured, WorkloadClass workload_class)
{
    json_t *object = json_pack("{ss so so}", "origin", origin_name(measured->origin), "cpu",
                               json_text(measured->cpu), "weight", json_fraction(measured->weight));
    set_breakdown(object, &measured->shares, measured_bottleneck(measured, workload_class));
    json_object_set_new(object, "code_checked", json_boolean(measured->is_checked));
    if (measured->is_unfit)
        json_object_set_new(object, "unfit", json_true());
    return object;
}

static void set_spread(json_t *object, const Spread *spread)
{
    if (!spread)
        return;
    json_t *shares = json_object();
    for (Share share = 0; share < SHARE_COUNT; share++)
        json_object_set_new(shares, share_key(share), json_fraction(spread->shares[share]));
    json_object_set_new(object, "spread",
                        json_pack("{si si so so}", "runs", spread->runs, "kept", spread->kept,
                                  "shares", shares, "cycles", json_fraction(spread->cycles)));
}

static json_t *inclusive_to_json(const Result *result, const Inclusive *inclusive)
{
    json_t *object = json_object();
    set_breakdown(object, &inclusive->shares,
                  result_bottleneck_of(result, &inclusive->shares, inclusive->cycles,
                                       inclusive->kernel_cycles));
    set_count(object, "instructions", inclusive->instructions);
    set_count(object, "cycles", inclusive->cycles);
    if (result_has_kernel(result))
        set_count(object, "kernel_cycles", inclusive->kernel_cycles);
    return object;
}

static json_t *lines_to_json(const FunctionResult *function)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < function->lines.count; i++) {
        const LineResult *line = &function->lines.items[i];
        json_t *object =
            json_pack("{si so}", "line", line->line, "weight", json_fraction(line->weight));
        if (function->origin != ORIGIN_PREDICTED)
            set_shares(object, &line->shares);
        if (line->kernel_cycles > 0)
            set_count(object, "kernel_cycles", line->kernel_cycles);
        if (line->hash)
            json_object_set_new(object, "hash", json_hash(line->hash));
        json_array_append_new(lines, object);
    }
    return lines;
}

static json_t *function_to_json(const Result *result, const FunctionResult *function)
{
    bool predicted = function->origin == ORIGIN_PREDICTED;
    json_t *object = json_object();
    json_object_set_new(object, "file", json_text(function->file));
    json_object_set_new(object, "name", json_text(function->name));
    json_object_set_new(object, "line", json_integer(function->line));
    json_object_set_new(object, "end_line", json_integer(function->end_line));
    json_object_set_new(object, "origin", json_string(origin_name(function->origin)));
    json_object_set_new(object, "basis", json_string(basis_name(function->basis)));
    set_shares(object, &function->shares);
    json_object_set_new(object, "bottleneck", json_stall(result_bottleneck(result, function)));
    json_object_set_new(object, "error", predicted ? json_fraction(function->error) : json_null());
    if (predicted)
        set_confidence(object, &function->confidence);
    if (function->measured)
        json_object_set_new(object, "measurement",
                            measured_to_json(function->measured, result->workload_class));
    if (function->hash && !predicted && !function->assumes)
        json_object_set_new(object, "hash", json_hash(function->hash));
    if (function->excerpt.hash)
        json_object_set_new(object, "excerpt",
                            json_pack("{si so}", "lines", function->excerpt.lines, "hash",
                                      json_hash(function->excerpt.hash)));
    if (function->code_hash)
        json_object_set_new(object, "code_hash", json_hash(function->code_hash));
    if (function->level)
        json_object_set_new(object, "level", json_string(function->level));
    set_text_if_any(object, "assumes", function->assumes);
    set_text_if_any(object, "note", function->note);
    if (!predicted && !function->assumes)
        json_object_set_new(object, "object", json_text(function->object));
    if (!predicted) {
        set_count(object, "instructions", function->instructions);
        set_count(object, "cycles", function->cycles);
    }
    if (result_has_kernel(result))
        set_count(object, "kernel_cycles", function->kernel_cycles);
    if (function->origin == ORIGIN_SIMULATED)
        set_count(object, "detailed_instructions", function->detailed_instructions);
    if (result_is_undersampled(function))
        json_object_set_new(object, "thin_sample", json_true());
    if (function->origin == ORIGIN_COUNTED)
        set_count(object, "samples", function->samples);
    if (function->origin == ORIGIN_COUNTED && fraction_as_stored(function->sampling_error) > 0)
        json_object_set_new(object, "sampling_error", json_fraction(function->sampling_error));
    if (function->is_blurred)
        json_object_set_new(object, "blurred", json_true());
    if (function->inclusive)
        json_object_set_new(object, "inclusive", inclusive_to_json(result, function->inclusive));
    set_spread(object, function->spread);
    batches_set(object, function->batches);
    if (result->import)
        json_object_set_new(object, "weight",
                            result->import->weighted_by ? json_fraction(function->weight)
                                                        : json_null());
    if (function->scaled_from > 0)
        json_object_set_new(object, "scaled_from", json_fraction(function->scaled_from));
    json_object_set_new(object, "lines", lines_to_json(function));
    json_object_set_new(object, "findings", findings_to_json(&function->findings));
    set_text_if_any(object, "limit", function->limit);
    if (function->facts.count > 0)
        json_object_set_new(object, "facts", instruction_facts_to_json(&function->facts));
    return object;
}

json_t *skipped_to_json(const Skipped *skipped, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array,
                              json_pack("{so so si so}", "file", json_text(skipped[i].file), "name",
                                        json_text(skipped[i].name), "line", skipped[i].line,
                                        "reason", json_text(skipped[i].reason)));
    return array;
}

static json_t *total_to_json(const Result *result)
{
    const RunTotal *total = result->total;
    Origin origin = result_origin(result);
    json_t *object = json_pack("{ss}", "origin", origin_name(origin));
    set_breakdown(
        object, &total->shares,
        result_bottleneck_of(result, &total->shares, total->cycles, total->kernel_cycles));
    set_count(object, "instructions", total->instructions);
    set_count(object, "cycles", total->cycles);
    if (result_has_kernel(result)) {
        set_count(object, "kernel_cycles", total->kernel_cycles);
        set_count(object, "timing_model", (uint64_t)total->timing_model);
    }
    if (origin == ORIGIN_COUNTED) {
        set_count(object, "samples", total->samples);
    } else {
        set_count(object, "detailed_instructions", total->detailed_instructions);
        set_count(object, "unknown_instructions", total->unknown_instructions);
    }
    set_spread(object, total->spread);
    batches_set(object, total->batches);
    json_object_set_new(object, "exit_status", json_integer(total->exit_status));
    if (total->system_time)
        json_object_set_new(object, "system_time",
                            json_pack("{so so}", "seconds",
                                      json_fraction(total->system_time->seconds), "weight",
                                      json_fraction(total->system_time->weight)));
    return object;
}

static json_t *files_to_json(const RunFiles *files)
{
    json_t *array = json_array();
    for (size_t i = 0; i < files->count; i++) {
        const RunFile *file = &files->items[i];
        json_array_append_new(array,
                              json_pack("{so ss so*}", "path", json_text(file->path), "role",
                                        file_role_name(file->role), "hash", json_hash(file->hash)));
    }
    return array;
}

json_t *result_to_json(const Result *result)
{
    json_t *root = json_pack("{si so}", "schema", RESULT_SCHEMA, "cpu",
                             json_text(result->what_if_cpu ? result->what_if_cpu : result->cpu));
    if (result->what_if_cpu) {
        set_text_if_any(root, "what_if", result->what_if_assumptions);
        set_text_if_any(root, "forecast_cpu", result->cpu);
    }
    set_text_if_any(root, "level", result->level);
    if (result->workload_class != WORKLOAD_CLASS_ANY)
        set_text_if_any(root, "workload", workload_class_name(result->workload_class));
    if (result->learned_from == ORIGIN_IMPORTED || result->learned_from == ORIGIN_COUNTED)
        set_text_if_any(root, "label_origin", origin_name(result->learned_from));
    set_text_if_any(root, "cpu_note", result->cpu_note);
    set_text_if_any(root, "host", result->host);
    set_text_if_any(root, "host_table", result->host_table);
    set_text_if_any(root, "inside", result->inside);
    if (result->is_adapted)
        json_object_set_new(root, "adapted", json_true());
    if (result->is_steady)
        json_object_set_new(root, "steady", json_true());
    if (result->partial)
        json_object_set_new(root, "partial", json_true());
    if (result->total)
        json_object_set_new(root, "total", total_to_json(result));
    if (result->import)
        json_object_set_new(root, "import",
                            json_pack("{so so}", "source", json_text(result->import->source),
                                      "weighted_by", json_text(result->import->weighted_by)));
    if (result->command.count > 0)
        json_object_set_new(root, "command", json_texts(&result->command));
    if (result->total || result->clock || result->warnings.count > 0)
        json_object_set_new(root, "warnings", warnings_to_json(&result->warnings));
    if (result->files.count > 0)
        json_object_set_new(root, "files", files_to_json(&result->files));
    if (result->has_facts) {
        set_count(root, "facts_version", FACTS_VERSION);
        json_object_set_new(root, "data", data_costs_to_json(&result->data));
    }
    json_t *functions = json_array();
    for (size_t i = 0; i < result->functions.count; i++)
        json_array_append_new(functions, function_to_json(result, &result->functions.items[i]));
    json_object_set_new(root, "functions", functions);
    if (result->clock && result->total)
        json_object_set_new(root, "clock", clock_profile_to_json(result->clock));
    else if (result->clock)
        json_object_update_new(root, clock_profile_to_json(result->clock));
    json_object_set_new(root, "skipped",
                        skipped_to_json(result->skipped.items, result->skipped.count));
    if (result->calls)
        json_object_set_new(root, "calls", call_tree_to_json(result->calls));
    if (result->assembly)
        json_object_set_new(root, "assembly", assembly_to_json(result->assembly));
    return root;
}

void result_put_json(Buffer *out, json_t *root)
{
    static const char *const dense_keys[] = {"calls", "assembly"};
    Buffer dense = {0};
    for (size_t i = 0; i < COUNT_OF(dense_keys); i++) {
        if (!json_object_get(root, dense_keys[i]))
            continue;
        buffer_format(&dense, ",\n  \"%s\": ", dense_keys[i]);
        json_put(&dense, json_object_get(root, dense_keys[i]), false);
        dense.size--;
        json_object_del(root, dense_keys[i]);
    }
    json_put_document(out, root);
    out->size -= strlen("\n}\n");
    buffer_append(out, buffer_text(&dense), dense.size);
    buffer_put(out, "\n}\n");
    buffer_free(&dense);
}
