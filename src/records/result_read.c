/* Each field is read in turn. The first that is missing or wrong is remembered and reads as zero,
 * so that the code has the shape of the format. */
#include "records/result_read.h"

#include "records/function_names.h"
#include "records/json.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *part;  /* the one being read, as "functions[3]." */
    const char *fault; /* the first bad field, or NULL */
    Origin origin;
} ResultReader;

static bool expect(ResultReader *reader, bool holds, const char *key)
{
    if (!holds && !reader->fault)
        reader->fault = arena_format(reader->arena, "%s%s", reader->part, key);
    return holds;
}

static bool is_null(const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key));
}

static const char *read_string(ResultReader *reader, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    expect(reader, text != NULL, key);
    return arena_string(reader->arena, text ? text : "");
}

static const char *read_nullable(ResultReader *reader, const json_t *object, const char *key)
{
    return is_null(object, key) ? NULL : read_string(reader, object, key);
}

static const char *read_optional(ResultReader *reader, const json_t *object, const char *key)
{
    return json_object_get(object, key) ? read_nullable(reader, object, key) : NULL;
}

static uint64_t read_hash(ResultReader *reader, const json_t *object, const char *key)
{
    const char *hash = read_optional(reader, object, key);
    return hash ? strtoull(hash, NULL, 16) : 0;
}

static uint64_t read_count(ResultReader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    expect(reader, json_is_integer(value) && json_integer_value(value) >= 0, key);
    return (uint64_t)json_integer_value(value);
}

static uint64_t read_kernel_cycles(ResultReader *reader, const json_t *object)
{
    return json_object_get(object, "kernel_cycles") ? read_count(reader, object, "kernel_cycles")
                                                    : 0;
}

static int read_int(ResultReader *reader, const json_t *object, const char *key)
{
    uint64_t value = read_count(reader, object, key);
    return expect(reader, value <= INT_MAX, key) ? (int)value : 0;
}

static double read_up_to(ResultReader *reader, const json_t *object, const char *key, double most)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    expect(reader, json_is_number(value) && number >= 0 && number <= most, key);
    return number;
}

static double read_fraction(ResultReader *reader, const json_t *object, const char *key)
{
    return read_up_to(reader, object, key, 1);
}

/* Goes into the part `key` of the one being read. Returns the name to go back to. */
static const char *enter(ResultReader *reader, const char *key)
{
    const char *outer = reader->part;
    reader->part = arena_format(reader->arena, "%s%s.", outer, key);
    return outer;
}

static const json_t *read_array(ResultReader *reader, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    expect(reader, json_is_array(array), key);
    return array;
}

static double read_subshare(ResultReader *reader, const json_t *subshares, Subshare subshare,
                            const Shares *shares)
{
    const char *key = subshare_key(subshare);
    return is_null(subshares, key)
               ? NAN
               : read_up_to(reader, subshares, key, shares->of[subshare_parent(subshare)]);
}

static void read_level_2(ResultReader *reader, const json_t *subshares, Shares *shares)
{
    const char *outer = enter(reader, "level_2");
    shares->has_level_2 = true;
    shares->fetch_latency = read_subshare(reader, subshares, SUBSHARE_FETCH_LATENCY, shares);
    shares->memory = read_subshare(reader, subshares, SUBSHARE_MEMORY, shares);
    reader->part = outer;
}

/* Rounding may have left the bottleneck level with its threshold or with another stall. A nudge
 * far below the last decimal keeps it in front. */
static Shares read_shares(ResultReader *reader, const json_t *object)
{
    Shares shares = {0};
    expect(reader, json_read_shares(json_object_get(object, "shares"), &shares), "shares");
    if (json_object_get(object, "level_2"))
        read_level_2(reader, json_object_get(object, "level_2"), &shares);
    const char *bottleneck = json_string_value(json_object_get(object, "bottleneck"));
    for (Share stall = SHARE_FRONT_END; bottleneck && stall < SHARE_COUNT; stall++)
        if (strcmp(bottleneck, share_key(stall)) == 0)
            shares.of[stall] += 1e-12;
    return shares;
}

static void read_lines(ResultReader *reader, const json_t *lines, FunctionResult *function)
{
    enter(reader, "lines[]");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *object = json_array_get(lines, i);
        LineResult line = {.line = read_int(reader, object, "line")};
        line.weight = read_fraction(reader, object, "weight");
        if (function->origin != ORIGIN_PREDICTED)
            line.shares = read_shares(reader, object);
        line.kernel_cycles = read_kernel_cycles(reader, object);
        line.hash = read_hash(reader, object, "hash");
        LIST_PUSH(reader->arena, &function->lines, line);
    }
}

static uint64_t read_cost(ResultReader *reader, const json_t *object, const char *key)
{
    bool unknown = reader->origin != ORIGIN_SIMULATED && is_null(object, key);
    return unknown ? COUNT_UNKNOWN : read_count(reader, object, key);
}

static const Inclusive *read_inclusive(ResultReader *reader, const json_t *object)
{
    if (!object)
        return NULL;
    const char *outer = enter(reader, "inclusive");
    Inclusive *inclusive = ARENA_NEW(reader->arena, Inclusive, 1);
    inclusive->shares = read_shares(reader, object);
    inclusive->instructions = read_cost(reader, object, "instructions");
    inclusive->cycles = read_count(reader, object, "cycles");
    inclusive->kernel_cycles = read_kernel_cycles(reader, object);
    reader->part = outer;
    return inclusive;
}

static const Spread *read_spread(ResultReader *reader, const json_t *object)
{
    if (!object)
        return NULL;
    const char *outer = enter(reader, "spread");
    Spread *spread = ARENA_NEW(reader->arena, Spread, 1);
    spread->runs = read_int(reader, object, "runs");
    spread->kept = read_int(reader, object, "kept");
    expect(reader, spread->kept <= spread->runs, "kept");
    spread->cycles = read_up_to(reader, object, "cycles", INT_MAX);
    enter(reader, "shares");
    for (Share share = 0; share < SHARE_COUNT; share++)
        spread->shares[share] =
            read_fraction(reader, json_object_get(object, "shares"), share_key(share));
    reader->part = outer;
    return spread;
}

static Confidence read_confidence(ResultReader *reader, const json_t *object)
{
    Confidence confidence = {.leaning = SHARE_NONE};
    for (Share share = 0; share < SHARE_COUNT; share++) {
        json_t *ends = json_object_get(json_object_get(object, "interval"), share_key(share));
        double *low = &confidence.low[share], *high = &confidence.high[share];
        expect(reader,
               ends && json_unpack(ends, "[FF]", low, high) == 0 && 0 <= *low && *low <= *high &&
                   *high <= 1,
               "interval");
    }
    const char *leaning = read_nullable(reader, object, "leaning");
    for (Share stall = SHARE_FRONT_END; leaning && stall < SHARE_COUNT; stall++)
        confidence.leaning = strcmp(leaning, share_key(stall)) == 0 ? stall : confidence.leaning;
    expect(reader, !leaning || confidence.leaning != SHARE_NONE, "leaning");
    confidence.is_sure = json_is_false(json_object_get(object, "depends_on_data"));
    confidence.chance = read_fraction(reader, object, "chance");
    confidence.cost = read_fraction(reader, object, "cost");
    return confidence;
}

static const Measured *read_measured(ResultReader *reader, const json_t *object)
{
    if (!object)
        return NULL;
    const char *outer = enter(reader, "measurement");
    Measured *measured = ARENA_NEW(reader->arena, Measured, 1);
    expect(reader, origin_parse(read_string(reader, object, "origin"), &measured->origin),
           "origin");
    measured->cpu = read_string(reader, object, "cpu");
    measured->shares = read_shares(reader, object);
    measured->weight = read_fraction(reader, object, "weight");
    measured->is_checked = json_is_true(json_object_get(object, "code_checked"));
    reader->part = outer;
    return measured;
}

static Excerpt read_excerpt(ResultReader *reader, const json_t *object)
{
    if (!object)
        return (Excerpt){0};
    const char *outer = enter(reader, "excerpt");
    Excerpt excerpt = {read_int(reader, object, "lines")};
    excerpt.hash = read_hash(reader, object, "hash");
    reader->part = outer;
    return excerpt;
}

static FunctionResult read_function(ResultReader *reader, const json_t *object,
                                    const Result *result)
{
    Origin origin = reader->origin;
    FunctionResult function = {.origin = origin};
    function.file = read_string(reader, object, "file");
    function.name = read_string(reader, object, "name");
    function.line = read_int(reader, object, "line");
    function.end_line = read_int(reader, object, "end_line");
    expect(reader, strcmp(read_string(reader, object, "origin"), origin_name(origin)) == 0,
           "origin");
    const char *basis = read_string(reader, object, "basis");
    function.basis = strcmp(basis, basis_name(BASIS_SOURCE)) == 0 ? BASIS_SOURCE : BASIS_COMPILED;
    expect(reader, strcmp(basis, basis_name(function.basis)) == 0, "basis");
    function.shares = read_shares(reader, object);
    if (origin == ORIGIN_PREDICTED) {
        function.error = read_fraction(reader, object, "error");
        function.confidence = read_confidence(reader, object);
        function.measured = read_measured(reader, json_object_get(object, "measurement"));
        if (json_object_get(object, "level"))
            function.level = read_string(reader, object, "level");
    } else {
        /* The first release left symbols mangled. */
        function.name = name_demangle(reader->arena, function.name);
        function.hash = read_hash(reader, object, "hash");
        function.excerpt = read_excerpt(reader, json_object_get(object, "excerpt"));
        function.code_hash = read_hash(reader, object, "code_hash");
        expect(reader, batches_read(reader->arena, object, &function.batches), "batches");
        function.object = read_nullable(reader, object, "object");
        function.instructions = read_cost(reader, object, "instructions");
        function.cycles = result->import ? read_cost(reader, object, "cycles")
                                         : read_count(reader, object, "cycles");
        function.kernel_cycles = read_kernel_cycles(reader, object);
        function.inclusive = read_inclusive(reader, json_object_get(object, "inclusive"));
        function.spread = read_spread(reader, json_object_get(object, "spread"));
    }
    if (origin == ORIGIN_SIMULATED)
        function.detailed_instructions = read_count(reader, object, "detailed_instructions");
    if (origin == ORIGIN_COUNTED)
        function.samples = read_count(reader, object, "samples");
    if (json_object_get(object, "sampling_error"))
        function.sampling_error = read_fraction(reader, object, "sampling_error");
    function.is_blurred = json_is_true(json_object_get(object, "blurred"));
    if (result->import && result->import->weighted_by)
        function.weight = read_fraction(reader, object, "weight");
    if (result->import && json_object_get(object, "scaled_from"))
        function.scaled_from = read_up_to(reader, object, "scaled_from", SHARE_COUNT);
    if (result->has_facts) {
        expect(reader,
               findings_from_json(reader->arena, json_object_get(object, "findings"),
                                  &function.findings),
               "findings");
        expect(reader,
               instruction_facts_from_json(reader->arena, json_object_get(object, "facts"),
                                           &function.facts),
               "facts");
        function.limit = read_optional(reader, object, "limit");
    }
    read_lines(reader, read_array(reader, object, "lines"), &function);
    return function;
}

static Skipped read_skipped(ResultReader *reader, const json_t *object)
{
    Skipped skipped = {.file = read_string(reader, object, "file")};
    skipped.name = read_nullable(reader, object, "name");
    skipped.line = read_int(reader, object, "line");
    skipped.reason = read_string(reader, object, "reason");
    return skipped;
}

static const SystemTime *read_system_time(ResultReader *reader, const json_t *object)
{
    if (!object)
        return NULL;
    const char *outer = enter(reader, "system_time");
    SystemTime *time = ARENA_NEW(reader->arena, SystemTime, 1);
    time->seconds = read_up_to(reader, object, "seconds", INT_MAX);
    time->weight = read_fraction(reader, object, "weight");
    reader->part = outer;
    return time;
}

static const RunTotal *read_total(ResultReader *reader, const json_t *object)
{
    reader->part = "total.";
    RunTotal *total = ARENA_NEW(reader->arena, RunTotal, 1);
    /* The first releases only simulated, and did not say so here. */
    const char *origin = read_optional(reader, object, "origin");
    bool counted = origin && strcmp(origin, origin_name(ORIGIN_COUNTED)) == 0;
    reader->origin = counted ? ORIGIN_COUNTED : ORIGIN_SIMULATED;
    expect(reader, !origin || strcmp(origin, origin_name(reader->origin)) == 0, "origin");
    total->shares = read_shares(reader, object);
    total->instructions = read_cost(reader, object, "instructions");
    total->cycles = read_count(reader, object, "cycles");
    expect(reader, batches_read(reader->arena, object, &total->batches), "batches");
    if (counted) {
        total->samples = read_count(reader, object, "samples");
    } else {
        total->detailed_instructions = read_count(reader, object, "detailed_instructions");
        total->unknown_instructions = read_count(reader, object, "unknown_instructions");
        total->kernel_cycles = read_kernel_cycles(reader, object);
        total->timing_model =
            json_object_get(object, "timing_model") ? read_int(reader, object, "timing_model") : 1;
    }
    total->spread = read_spread(reader, json_object_get(object, "spread"));
    total->exit_status = read_int(reader, object, "exit_status");
    total->system_time = read_system_time(reader, json_object_get(object, "system_time"));
    return total;
}

static const ImportNote *read_note(ResultReader *reader, const json_t *object)
{
    reader->part = "import.";
    reader->origin = ORIGIN_IMPORTED;
    ImportNote *note = ARENA_NEW(reader->arena, ImportNote, 1);
    note->source = read_string(reader, object, "source");
    note->weighted_by = read_nullable(reader, object, "weighted_by");
    return note;
}

static void read_command(ResultReader *reader, const json_t *root, Result *result)
{
    const json_t *words = json_object_get(root, "command");
    expect(reader, !words || json_is_array(words), "command");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (expect(reader, word != NULL, "command"))
            LIST_PUSH(reader->arena, &result->command, arena_string(reader->arena, word));
    }
}

static void read_files(ResultReader *reader, const json_t *root, Result *result)
{
    const json_t *files = json_object_get(root, "files");
    expect(reader, !files || json_is_array(files), "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *object = json_array_get(files, i);
        reader->part = arena_format(reader->arena, "files[%zu].", i);
        RunFile file = {read_string(reader, object, "path")};
        const char *role = read_string(reader, object, "role");
        while (file.role < FILE_OUTPUT && strcmp(role, file_role_name(file.role)) != 0)
            file.role++;
        expect(reader, strcmp(role, file_role_name(file.role)) == 0, "role");
        file.hash = read_hash(reader, object, "hash");
        LIST_PUSH(reader->arena, &result->files, file);
    }
    reader->part = "";
}

/* A run of the first release has no warnings, but it does say how it ended. */
static void read_warnings(ResultReader *reader, const json_t *root, Result *result)
{
    const json_t *warnings = json_object_get(root, "warnings");
    if (!warnings && result->total)
        warnings_add_ending(reader->arena, &result->warnings, result->total->exit_status,
                            result->partial);
    expect(reader, !warnings || json_is_array(warnings), "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *object = json_array_get(warnings, i);
        reader->part = arena_format(reader->arena, "warnings[%zu].", i);
        Warning warning = {warning_parse(read_string(reader, object, "kind"))};
        warning.message = read_string(reader, object, "message");
        LIST_PUSH(reader->arena, &result->warnings, warning);
    }
}

static const ClockProfile *read_clock(ResultReader *reader, json_t *object)
{
    const char *fault;
    const ClockProfile *clock = clock_profile_from_json(reader->arena, object, &fault);
    expect(reader, clock != NULL, fault);
    return clock;
}

static void read_root(ResultReader *reader, json_t *root, Result *result)
{
    const json_t *functions = read_array(reader, root, "functions");
    const json_t *skipped = read_array(reader, root, "skipped");
    *result = (Result){.cpu = read_string(reader, root, "cpu")};
    result->cpu_note = read_optional(reader, root, "cpu_note");
    result->host = read_optional(reader, root, "host");
    result->host_table = read_optional(reader, root, "host_table");
    result->inside = read_optional(reader, root, "inside");
    const char *workload_class = read_optional(reader, root, "workload");
    expect(reader, !workload_class || workload_class_parse(workload_class, &result->workload_class),
           "workload");
    result->is_adapted = json_is_true(json_object_get(root, "adapted"));
    result->is_steady = json_is_true(json_object_get(root, "steady"));
    result->partial = json_is_true(json_object_get(root, "partial"));
    if (clock_profile_is_in(root)) {
        result->clock = read_clock(reader, root);
        functions = NULL;
    } else if (json_object_get(root, "import")) {
        result->import = read_note(reader, json_object_get(root, "import"));
    } else if (json_object_get(root, "total")) {
        result->total = read_total(reader, json_object_get(root, "total"));
        reader->part = "clock.";
        if (json_object_get(root, "clock"))
            result->clock = read_clock(reader, json_object_get(root, "clock"));
    } else {
        result->level = read_string(reader, root, "level");
        expect(reader, strcmp(result->level, "O0") == 0 || strcmp(result->level, "O2") == 0,
               "level");
        const char *labels = read_optional(reader, root, "label_origin");
        expect(reader, !labels || origin_parse(labels, &result->learned_from), "label_origin");
    }
    reader->part = "";
    result->has_facts = result->total && json_object_get(root, "facts_version");
    if (result->has_facts &&
        expect(reader, read_int(reader, root, "facts_version") == FACTS_VERSION, "facts_version"))
        expect(reader,
               data_costs_from_json(reader->arena, json_object_get(root, "data"), &result->data),
               "data");
    if (result->total && json_object_get(root, "calls")) {
        result->calls = call_tree_from_json(reader->arena, json_object_get(root, "calls"));
        expect(reader, result->calls != NULL, "calls");
    }
    if (result->total && json_object_get(root, "assembly")) {
        result->assembly = assembly_from_json(reader->arena, json_object_get(root, "assembly"));
        expect(reader, result->assembly != NULL, "assembly");
    }
    read_command(reader, root, result);
    read_files(reader, root, result);
    read_warnings(reader, root, result);
    for (size_t i = 0; i < json_array_size(functions); i++) {
        reader->part = arena_format(reader->arena, "functions[%zu].", i);
        LIST_PUSH(reader->arena, &result->functions,
                  read_function(reader, json_array_get(functions, i), result));
    }
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        reader->part = arena_format(reader->arena, "skipped[%zu].", i);
        LIST_PUSH(reader->arena, &result->skipped,
                  read_skipped(reader, json_array_get(skipped, i)));
    }
}

bool result_read(Arena *arena, const char *name, const char *text, Result *result, Error *error)
{
    json_error_t problem;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return error_at(error, name, problem.line, "not valid JSON: %s", problem.text);
    if (json_object_get(root, "what_if")) {
        json_decref(root);
        error_at(error, name, 0,
                 "this is from `explain` or `diff`, whose results are not read back");
        return error_hint(error, "run that again, with the --format that you want");
    }
    ResultReader reader = {arena, "", .origin = ORIGIN_PREDICTED};
    int schema = read_int(&reader, root, "schema");
    if (schema == RESULT_SCHEMA)
        read_root(&reader, root, result);
    json_decref(root);
    if (reader.fault)
        return error_at(error, name, 0, "not a saved result: `%s` is missing or wrong",
                        reader.fault);
    return schema == RESULT_SCHEMA ||
           error_at(error, name, 0, "the result has schema %d, and this version reads schema %d",
                    schema, RESULT_SCHEMA);
}
