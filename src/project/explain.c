#include "project/explain.h"

#include "forecast/suppress.h"
#include "project/inputs.h"
#include "project/rank.h"

#include <math.h>
#include <string.h>

static const double largest_count = 1e18;

typedef struct {
    const Premises *premises;
    Arena *arena; /* for results */
    const Translation *translation;
    Result *result;
    StringList *used;
    Explanation *explanations; /* for each function of the object */
} Job;

static FunctionResult *function_at(const Result *result, int line)
{
    for (size_t i = 0; i < result->functions.count; i++)
        if (line >= result->functions.items[i].line && line <= result->functions.items[i].end_line)
            return &result->functions.items[i];
    return NULL;
}

static FunctionResult *function_named(const Result *result, const char *name)
{
    for (size_t i = 0; i < result->functions.count; i++)
        if (strcmp(result->functions.items[i].name, name) == 0)
            return &result->functions.items[i];
    return NULL;
}

static void take_portion(FunctionResult *function, const Portion *portion, const char *assumes)
{
    function->origin = ORIGIN_SIMULATED;
    function->basis = BASIS_COMPILED;
    function->shares = portion->shares;
    function->lines = portion->lines;
    function->instructions = COUNT_UNKNOWN;
    function->cycles = (uint64_t)fmin(portion->cycles, largest_count);
    function->assumes = assumes;
}

static void replay(Job *job, size_t index)
{
    const Compiled *compiled = &job->translation->compiled;
    const CfgFunction *function = &job->translation->object.cfg.functions.items[index];
    Explanation *explanation = &job->explanations[index];
    const char *reason;
    if (!translation_line(job->translation, function) ||
        !code_function(compiled->code, function)->has_loops)
        return;
    FunctionResult *own = function_named(job->result, function->name);
    if (!explain_function(job->arena, compiled, job->premises, function, explanation, &reason)) {
        if (own)
            own->note = arena_format(job->arena, "not replayed: %s", reason);
        return;
    }
    strings_append(job->arena, job->used, &explanation->used);
    if (own) {
        take_portion(own, &explanation->own, explanation->assumes);
        own->instructions = (uint64_t)fmin(explanation->instructions, largest_count);
    }
}

/* A function with no code of its own gets its part of the costliest replay that it is in. */
static void share_with_inlined(Job *job, const Explanation *explanation)
{
    for (const Portion *portion = explanation->inlined.items;
         portion < explanation->inlined.items + explanation->inlined.count; portion++) {
        FunctionResult *own = function_named(job->result, portion->name);
        if (!own || object_function(&job->translation->object, portion->name) ||
            (double)own->cycles >= portion->cycles)
            continue;
        take_portion(own, portion, explanation->assumes);
        own->note = arena_format(job->arena, "as a part of %s", explanation->own.name);
    }
}

/* Its callers know its real sizes, and nobody else can call it. */
static bool is_seen_from_callers(const Job *job, const CfgFunction *function)
{
    const Object *object = &job->translation->object;
    const Signature *signature = types_signature(object->types, function->name);
    for (size_t i = 0; signature && !signature->is_exported && i < object->cfg.functions.count; i++)
        for (size_t j = 0; j < job->explanations[i].entered.count; j++)
            if (job->explanations[i].entered.items[j] == function)
                return true;
    return false;
}

/* A finding belongs to the function that holds its line, wherever that was inlined or called. */
static void add_finding(Job *job, const Finding *finding)
{
    FunctionResult *function = function_at(job->result, finding->line);
    for (size_t i = 0; function && i < function->findings.count; i++) {
        Finding *other = &function->findings.items[i];
        if (other->line == finding->line && other->rule == finding->rule) {
            *other = finding->saved > other->saved ? *finding : *other;
            return;
        }
    }
    if (function)
        LIST_PUSH(job->arena, &function->findings, *finding);
}

void explain_translation(Arena *arena, const Premises *premises, const Translation *translation,
                         Result *result, StringList *used)
{
    Arena scratch = {0};
    const Cfg *cfg = &translation->object.cfg;
    Job *job = &(Job){premises, arena, translation,
                      result,   used,  ARENA_NEW(&scratch, Explanation, cfg->functions.count)};
    for (size_t i = 0; i < cfg->functions.count; i++)
        replay(job, i);
    for (size_t i = 0; i < cfg->functions.count; i++) {
        const Findings *findings = &job->explanations[i].findings;
        share_with_inlined(job, &job->explanations[i]);
        for (size_t j = 0;
             j < findings->count && !is_seen_from_callers(job, &cfg->functions.items[i]); j++)
            add_finding(job, &findings->items[j]);
    }
    arena_free(&scratch);
}

/* What a file's task leaves beside its result. */
typedef struct {
    StringList warnings, used;
} Aside;

static void note_all(Result *result, const char *note)
{
    for (size_t i = 0; i < result->functions.count; i++)
        result->functions.items[i].note = note;
}

static void explain_file(const void *context, const PredictedFile *file, void *aside_bytes)
{
    const ExplainRequest *request = context;
    Aside *aside = aside_bytes;
    Arena scratch = {0};
    Translation translation;
    Error error;
    SourceLines lines;
    const char *name = input_name(file->path);
    if (file->result->functions.count == 0 ||
        (!file->is_named && file_has_suffix(file->path, ".h")))
        return;
    if (arguments_target(&file->command->arguments).cpu) {
        note_all(file->result, "not replayed: it is built for another CPU");
        return;
    }
    TranslationRequest compile = {request->compiler,
                                  file->path,
                                  file->text,
                                  file->command->arguments,
                                  .number = file->number,
                                  .wants_remarks = true,
                                  .verbose = request->files.verbose};
    if (translation_open(&scratch, &compile, &translation, &error)) {
        explain_translation(file->arena, &request->premises, &translation, file->result,
                            &aside->used);
    } else {
        LIST_PUSH(file->arena, &aside->warnings,
                  arena_format(file->arena, "%s does not compile, so it has only a forecast: %s",
                               name, error_line(&error).text));
        note_all(file->result, "not replayed: the file does not compile");
    }
    translation_close(&translation);
    source_lines_read(&scratch, file->text.bytes, file->text.size, &lines);
    suppress_check(file->arena, &lines, name, &aside->warnings);
    for (size_t i = 0; i < file->result->functions.count; i++) {
        suppress_findings(&lines, &file->result->functions.items[i]);
        findings_sort(&file->result->functions.items[i].findings);
    }
    arena_free(&scratch);
}

/* ---- All files ---- */

bool premises_check_used(const Premises *premises, const StringList *used, Error *error)
{
    for (size_t i = 0; i < premises->values.count; i++) {
        const char *name = premises->values.items[i].name;
        size_t j = 0;
        while (j < used->count && strcmp(used->items[j], name) != 0)
            j++;
        if (j == used->count) {
            error_set(error, "--assume names '%s', but no replayed function reads such an integer",
                      name);
            return error_hint(error, "name it as the assumptions do, as in 'image->width=640'");
        }
    }
    return true;
}

bool project_explain(Arena *arena, const ExplainRequest *request, Result *result,
                     StringList *warnings, Error *error)
{
    PredictRequest files = request->files;
    FileSequel sequel = {explain_file, request, sizeof(Aside), request->compiler};
    StringList used = {0};
    files.sequel = &sequel;
    if (!project_predict(arena, &files, result, warnings, error))
        return false;
    for (size_t i = 0; i < sequel.count; i++) {
        const Aside *aside = (const Aside *)sequel.asides + i;
        strings_append(arena, warnings, &aside->warnings);
        strings_append(arena, &used, &aside->used);
    }
    result->what_if_cpu = cpu_name(request->premises.cpu);
    result->what_if_terms = premises_describe(&request->premises);
    rank_by_findings(arena, result);
    return premises_check_used(&request->premises, &used, error);
}
