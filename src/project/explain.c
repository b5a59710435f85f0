#include "project/explain.h"

#include "explain/suppress.h"
#include "project/included.h"
#include "project/inputs.h"
#include "project/predict/rank.h"
#include "project/predict/whole_program.h"
#include "project/saved_run/run_findings.h"
#include "source/decode.h"
#include "whatif/passed_values.h"

#include <math.h>
#include <string.h>

static const double largest_count = 1e18;
/* A function whose forecast cost in the whole program is less than this is taken to be cold. */
static const double least_hot_cost = 0.22;

typedef struct {
    const Assumptions *assumptions;
    Arena *arena; /* for results */
    const CompiledUnit *unit;
    const SourceLines *lines;
    Result *result;
    StringList *used;
    Explanation *explanations;      /* for each function of the object */
    const PassedValues *parameters; /* likewise; or NULL */
} ExplainJob;

/* One line may hold several: a macro's, or those of a header that is included again and again. */
static FunctionResult *function_at(const Result *result, const CompiledFile *file, int line,
                                   const char *likely)
{
    FunctionResult *found = NULL;
    for (FunctionResult *function = result->functions.items;
         function < result->functions.items + result->functions.count; function++)
        if (line >= function->line && line <= function->end_line &&
            strcmp(function->file, input_name(file->name)) == 0 &&
            (!found || (likely && strcmp(function->name, likely) == 0)))
            found = function;
    return found;
}

static FunctionResult *function_named(const Result *result, const char *name)
{
    for (size_t i = 0; i < result->functions.count; i++)
        if (strcmp(result->functions.items[i].name, name) == 0)
            return &result->functions.items[i];
    return NULL;
}

static void take_cost(FunctionResult *function, const FunctionCost *cost, const char *assumes)
{
    function->origin = ORIGIN_WHAT_IF;
    function->basis = BASIS_COMPILED;
    function->shares = cost->shares;
    function->lines = cost->lines;
    function->instructions = COUNT_UNKNOWN;
    function->cycles = (uint64_t)fmin(cost->cycles, largest_count);
    function->assumes = assumes;
}

static void replay(ExplainJob *job, size_t index)
{
    const CompiledCode *compiled = &job->unit->compiled;
    const CfgFunction *function = &job->unit->object.cfg.functions.items[index];
    Explanation *explanation = &job->explanations[index];
    const char *reason;
    int line = compiled->files.count > 1 ? compiled_unit_place(job->unit, function).function_line
                                         : compiled_unit_line(job->unit, function);
    if (line == 0 || !code_function(compiled->code, function)->has_loops)
        return;
    FunctionResult *own = function_named(job->result, function->name);
    Assumptions assumptions = *job->assumptions;
    const Signature *signature = types_signature(job->unit->object.types, function->name);
    if (job->parameters && signature)
        assumptions.values = passed_values_assume(job->arena, signature, &job->parameters[index],
                                                  &assumptions.values);
    if (!explain_function(job->arena, compiled, &assumptions, function, explanation, &reason)) {
        if (own)
            own->note = arena_format(job->arena, "not replayed: %s", reason);
        return;
    }
    for (size_t i = 0; i < explanation->used.count; i++) /* some are the unit's, which goes first */
        LIST_PUSH(job->arena, job->used, arena_string(job->arena, explanation->used.items[i]));
    if (own) {
        take_cost(own, &explanation->own, explanation->assumes);
        own->instructions = (uint64_t)fmin(explanation->instructions, largest_count);
    }
}

/* A function with no code of its own gets its part of the costliest replay that it is in. */
static void share_with_inlined(ExplainJob *job, const Explanation *explanation)
{
    for (const FunctionCost *cost = explanation->inlined.items;
         cost < explanation->inlined.items + explanation->inlined.count; cost++) {
        FunctionResult *own = function_named(job->result, cost->name);
        if (!own || object_function(&job->unit->object, cost->name) ||
            (double)own->cycles >= cost->cycles)
            continue;
        take_cost(own, cost, explanation->assumes);
        own->note = arena_format(job->arena, "as a part of %s", explanation->own.name);
    }
}

/* Its callers know its real sizes, and nobody else can call it. */
static bool is_seen_from_callers(const ExplainJob *job, const CfgFunction *function)
{
    const Object *object = &job->unit->object;
    const Signature *signature = types_signature(object->types, function->name);
    for (size_t i = 0; signature && !signature->is_exported && i < object->cfg.functions.count; i++)
        for (size_t j = 0; j < job->explanations[i].entered.count; j++)
            if (job->explanations[i].entered.items[j] == function)
                return true;
    return false;
}

static bool is_suppressed_at_call(const ExplainJob *job, const PlacedFinding *placed)
{
    const FunctionResult *caller =
        function_at(job->result, job->unit->compiled.files.items, placed->call_line, NULL);
    return job->lines && caller &&
           suppress_holds(job->lines, caller, &(Finding){placed->finding.rule, placed->call_line});
}

/* A finding belongs to the function that holds its line, wherever that was inlined or called. */
static void add_finding(ExplainJob *job, const PlacedFinding *placed)
{
    const Finding *finding = &placed->finding;
    FunctionResult *function =
        function_at(job->result, placed->file, finding->line, placed->function);
    if (!function || is_suppressed_at_call(job, placed))
        return;
    for (size_t i = 0; i < function->findings.count; i++) {
        Finding *other = &function->findings.items[i];
        if (other->line == finding->line && other->rule == finding->rule) {
            *other = finding->saved > other->saved ? *finding : *other;
            return;
        }
    }
    LIST_PUSH(job->arena, &function->findings, *finding);
}

static void explain_unit(ExplainJob *job)
{
    Arena scratch = {0};
    const Cfg *cfg = &job->unit->object.cfg;
    job->explanations = ARENA_NEW(&scratch, Explanation, cfg->functions.count);
    for (size_t i = 0; i < cfg->functions.count; i++)
        replay(job, i);
    for (size_t i = 0; i < cfg->functions.count; i++) {
        const PlacedFindings *findings = &job->explanations[i].findings;
        share_with_inlined(job, &job->explanations[i]);
        for (size_t j = 0;
             j < findings->count && !is_seen_from_callers(job, &cfg->functions.items[i]); j++)
            add_finding(job, &findings->items[j]);
    }
    arena_free(&scratch);
}

void explain_compiled_unit(Arena *arena, const Assumptions *assumptions, const CompiledUnit *unit,
                           const SourceLines *lines, Result *result, StringList *used)
{
    explain_unit(&(ExplainJob){assumptions, arena, unit, lines, result, used});
}

/* What a file's task leaves beside its result. */
typedef struct {
    StringList warnings, used;
    const char *compile_error,
        *note; /* the warning if it does not compile, and its functions' note */
} FileNotes;

static void note_all(Result *result, const char *note)
{
    for (size_t i = 0; i < result->functions.count; i++)
        result->functions.items[i].note = note;
}

/* The explained file, or one that it includes. */
typedef struct {
    const char *name;
    Bytes text;
    SourceLines lines;
} FileText;

typedef LIST(FileText) FileTexts;

static const FileText *find_text(const FileTexts *texts, const char *name)
{
    for (size_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i].name, name) == 0)
            return &texts->items[i];
    return NULL;
}

/* One that cannot be read is empty. */
static FileText read_text(Arena *arena, const char *name)
{
    FileText text = {name};
    if (!input_read(arena, name, &text.text, &(Error){0}) ||
        !decode_c(arena, name, &text.text, &(Error){0}))
        text.text = (Bytes){""};
    source_lines_read(arena, text.text.bytes, text.text.size, &text.lines);
    return text;
}

/* The file's own comes first. */
static FileTexts read_texts(Arena *arena, const PredictedFile *file)
{
    FileTexts texts = {0};
    LIST_PUSH(arena, &texts, (FileText){input_name(file->path), file->text});
    source_lines_read(arena, file->text.bytes, file->text.size, &texts.items->lines);
    for (size_t i = 0; i < file->result->functions.count; i++)
        if (!find_text(&texts, file->result->functions.items[i].file))
            LIST_PUSH(arena, &texts, read_text(arena, file->result->functions.items[i].file));
    return texts;
}

static bool compile_and_replay(const ExplainRequest *request, const PredictedFile *file,
                               const FileTexts *texts, StringList *used, Error *error)
{
    Arena scratch = {0};
    CompiledUnit unit;
    CompileRequest compile = {request->compiler,
                              file->path,
                              file->text,
                              file->command->arguments,
                              .number = file->number,
                              .wants_remarks = true,
                              .verbose = request->files.verbose};
    ProgramPlace place = whole_program_find(request->files.hook->program, &compile);
    bool ok = compiled_unit_open(&scratch, &compile, &unit, error);
    if (ok) {
        saved_check_fill(file->arena, file->saved, &unit);
        EmittedFunctions emitted = compiled_unit_functions(&scratch, &unit);
        for (const FileText *text = texts->items + 1; text < texts->items + texts->count; text++)
            compiled_unit_add_file(&scratch, &unit, &emitted, text->name, text->text.bytes);
        ExplainJob job = {&request->assumptions, file->arena,  &unit,
                          &texts->items->lines,  file->result, used};
        if (place.flow && place.function_count == unit.object.cfg.functions.count)
            job.parameters = place.parameters;
        explain_unit(&job);
        SkippedList missed = included_missed(&scratch, &unit, &emitted, file->source);
        if (!file_has_suffix(file->path, ".h"))
            included_skip(file->arena, &missed, texts->items->name, request->files.function,
                          file->result);
    }
    compiled_unit_close(&unit);
    arena_free(&scratch);
    return ok;
}

static bool explain_file(const void *context, const PredictedFile *file, void *output)
{
    const ExplainRequest *request = context;
    FileNotes *notes = output;
    FunctionResult *functions = file->result->functions.items;
    size_t count = file->result->functions.count;
    if (!file->is_compiled_alone || (count == 0 && request->files.function))
        return true;
    if (arguments_target(&file->command->arguments).cpu) {
        note_all(file->result, "not replayed: it is built for another CPU");
        return true;
    }
    Arena scratch = {0};
    Error error;
    FileTexts texts = read_texts(&scratch, file);
    if (!compile_and_replay(request, file, &texts, &notes->used, &error)) {
        notes->compile_error =
            arena_format(file->arena, "%s does not compile, so it has only a forecast: %s",
                         texts.items->name, error_line(&error).text);
        notes->note = arena_string(file->arena, "not replayed: the file does not compile");
        note_all(file->result, notes->note);
    }
    for (const FileText *text = texts.items; text < texts.items + texts.count; text++)
        suppress_check(file->arena, &text->lines, text->name, &notes->warnings);
    for (size_t i = 0; i < count; i++) {
        suppress_findings(&find_text(&texts, functions[i].file)->lines, &functions[i]);
        findings_sort(&functions[i].findings);
    }
    arena_free(&scratch);
    return !notes->compile_error;
}

/* Another file may have compiled all its functions, by including it. */
static bool has_uncompiled_functions(const Result *result, const FileNotes *notes)
{
    for (size_t i = 0; notes->note && i < result->functions.count; i++)
        if (result->functions.items[i].note == notes->note)
            return true;
    return false;
}

/* ---- All files ---- */

bool assumptions_check_used(const Assumptions *assumptions, const StringList *used, Error *error)
{
    for (size_t i = 0; i < assumptions->values.count; i++) {
        const char *name = assumptions->values.items[i].name;
        if (!strings_contain(used, name)) {
            error_set(error, "--assume names '%s', but no replayed function reads such an integer",
                      name);
            return error_hint(error, "name it as the assumptions do, as in 'image->width=640'");
        }
    }
    return true;
}

/* What a run has shown takes the place of every guess. */
static void take_saved_findings(Arena *arena, Result *result)
{
    Arena scratch = {0};
    for (FunctionResult *function = result->functions.items;
         function < result->functions.items + result->functions.count; function++) {
        if (!function->saved)
            continue;
        arena_reset(&scratch);
        FileText text = function->saved->findings.count > 0 ? read_text(&scratch, function->file)
                                                            : (FileText){0};
        function->findings = run_findings_carry(arena, function->saved, &text.lines, function);
        function->limit = function->saved->limit;
    }
    arena_free(&scratch);
}

/* A saved run knows better, and has had its say. */
static void drop_cold_findings(Arena *arena, Result *result, StringList *warnings)
{
    size_t dropped = 0;
    for (FunctionResult *function = result->functions.items;
         function < result->functions.items + result->functions.count; function++)
        if (!function->saved && function->confidence.cost < least_hot_cost) {
            dropped += function->findings.count;
            function->findings.count = 0;
        }
    if (dropped > 0)
        LIST_PUSH(
            arena, warnings,
            arena_format(arena,
                         "%zu finding(s) are in code that is unlikely to be hot; --all shows them",
                         dropped));
}

bool project_explain(Arena *arena, const ExplainRequest *asked, Result *result,
                     StringList *warnings, Error *error)
{
    ExplainRequest settled = *asked, *request = &settled;
    FileHook hook = {explain_file, request, sizeof(FileNotes), request->compiler};
    StringList used = {0};
    request->files.hook = &hook;
    if (!project_predict(arena, &request->files, result, warnings, error))
        return false;
    for (size_t i = 0; i < hook.count; i++) {
        const FileNotes *notes = (const FileNotes *)hook.outputs + i;
        if (has_uncompiled_functions(result, notes)) {
            LIST_PUSH(arena, warnings, notes->compile_error);
            warnings_add(arena, &result->warnings, WARNING_NOT_COMPILED, "%s.",
                         notes->compile_error);
        }
        for (size_t j = 0; j < notes->warnings.count; j++)
            strings_add_once(arena, warnings, notes->warnings.items[j]);
        strings_append(arena, &used, &notes->used);
    }
    result->what_if_cpu = cpu_name(request->assumptions.cpu);
    result->what_if_assumptions = assumptions_describe(&request->assumptions);
    take_saved_findings(arena, result);
    if (hook.program && !request->keeps_cold)
        drop_cold_findings(arena, result, warnings);
    rank_by_findings(arena, result);
    return assumptions_check_used(&request->assumptions, &used, error);
}
