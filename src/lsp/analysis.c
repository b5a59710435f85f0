#include "lsp/analysis.h"

#include "forecast/forecast.h"
#include "lsp/changes.h"
#include "project/build_review.h"
#include "project/diff/revision.h"
#include "project/explain.h"
#include "project/inputs.h"
#include "records/json.h"

#include <string.h>

enum { BUFFER_NUMBER, SAVED_NUMBER, COMMITTED_NUMBER };

typedef struct {
    Arena *arena;
    Document *document;
    MessageSink sink;
    Compiler compiler;
    bool has_compiler;
    BuildCommand command; /* the document's, less what the compiler refuses */
    Assumptions assumptions;
    const char *refusal;
} Analysis;

/* The compiler calls a buffer by the name of its copy. */
static const char *describe_refusal(const Analysis *analysis, const Error *error)
{
    const char *copy = arena_format(
        analysis->arena,
        "%s:", compiled_unit_copy(analysis->arena, &analysis->compiler, BUFFER_NUMBER));
    const char *message = error->message, *found = strstr(message, copy);
    if (found)
        message = arena_format(analysis->arena, "%.*s%s:%s", (int)(found - message), message,
                               file_name(document_name(analysis->document)), found + strlen(copy));
    return arena_format(analysis->arena, "it does not compile: %s", message);
}

/* The compiler reads the header from its file, so only the saved text can be compiled. */
static bool compile_includer(Analysis *analysis, FileVersion *version, CompileRequest request,
                             Error *error)
{
    Arena *arena = analysis->arena;
    const char *header = request.path;
    request.path = analysis->document->context.options.includer;
    if (request.is_unsaved) {
        analysis->refusal =
            analysis->refusal ? analysis->refusal : "a header is compiled once it is saved";
        return false;
    }
    if (!input_read(arena, request.path, &request.text, error) ||
        !compiled_unit_open(arena, &request, &version->unit, error))
        return false;
    EmittedFunctions emitted = compiled_unit_functions(arena, &version->unit);
    compiled_unit_add_file(arena, &version->unit, &emitted, header, version->text.bytes);
    return true;
}

static bool compile(Analysis *analysis, FileVersion *version, size_t number, bool is_unsaved)
{
    const Document *document = analysis->document;
    CompileRequest request = {&analysis->compiler,     document_name(document),
                              version->text,           analysis->command.arguments,
                              .number = number,        .wants_remarks = number != COMMITTED_NUMBER,
                              .is_unsaved = is_unsaved};
    Error error;
    version->is_compiled =
        analysis->has_compiler &&
        (document->context.options.includer
             ? compile_includer(analysis, version, request, &error)
             : compiled_unit_open(analysis->arena, &request, &version->unit, &error));
    if (!version->is_compiled && !analysis->refusal)
        analysis->refusal = describe_refusal(analysis, &error);
    return version->is_compiled;
}

static bool read_version(const Analysis *analysis, FileVersion *version)
{
    const Document *document = analysis->document;
    version->source = source_parse(document->path, version->text.bytes, version->text.size,
                                   &document->context.options, &(Error){0});
    return version->source;
}

static bool have_same_text(const FileVersion *a, const FileVersion *b)
{
    return b->text.bytes && a->text.size == b->text.size &&
           memcmp(a->text.bytes, b->text.bytes, a->text.size) == 0;
}

static json_t *forecast_all(const Analysis *analysis, FileVersion *version)
{
    const DocumentContext *context = &analysis->document->context;
    json_t *forecasts = json_object();
    if (!version->is_compiled || !model_knows(context->model, BASIS_COMPILED, context->level))
        return forecasts;
    Arena own = {0}, scratch = {0};
    Error ignored;
    LineGraphBuilder *builder = line_graph_builder_open(
        &own, &version->unit.compiled, model_needs(context->model), build_bytes(&context->build));
    for (size_t i = 0; i < source_function_count(version->source); i++) {
        const SourceFunction *function = source_function(version->source, i);
        FunctionResult result = result_for("", function);
        SourceFunction placed = *function;
        placed.file = context->options.includer ? analysis->document->path : NULL;
        arena_reset(&scratch);
        FunctionGraphs graphs = {graph_build(&scratch, version->source, i, &ignored),
                                 function->line};
        if (!graphs.graph ||
            !(graphs.line_graph = line_graph_build(&scratch, builder, &placed, graphs.graph)))
            continue;
        forecast_function(&scratch, &scratch, context->model, &graphs, context->level,
                          context->workload_class, &result);
        json_object_set_new(forecasts, digest_key(source_digest(version->source, i)).text,
                            analysis_json_of_forecast(&result));
    }
    arena_free(&own);
    arena_free(&scratch);
    return forecasts;
}

static json_t *check_saved_run(const Analysis *analysis, const FileVersion *version)
{
    const DocumentContext *context = &analysis->document->context;
    json_t *found = json_object();
    if (!version->is_compiled || !saved_run_has_unit(context->run, context->real_path))
        return found;
    Bytes checks = saved_run_check_code(analysis->arena, context->run, context->real_path,
                                        &version->unit.object);
    for (size_t i = 0; i < source_function_count(version->source); i++) {
        const SavedFunction *saved = saved_run_find(context->run, context->real_path,
                                                    source_function(version->source, i)->hash);
        uint64_t key = document_saved_key(analysis->document, source_digest(version->source, i));
        if (saved)
            json_object_set_new(found, digest_key(key).text,
                                json_integer(checks.bytes[saved_function_number(saved)]));
    }
    return found;
}

static json_t *explain_all(const Analysis *analysis, const FileVersion *version)
{
    json_t *findings = json_object(), *places = json_object();
    json_t *found = json_pack("{so so}", ANALYSIS_FINDINGS, findings, ANALYSIS_PLACES, places);
    if (!version->is_compiled)
        return found;
    Arena *arena = analysis->arena;
    Result result = {0};
    LIST(uint64_t) digests = {0};
    for (size_t i = 0; i < source_function_count(version->source); i++) {
        if (source_function(version->source, i)->skipped)
            continue;
        LIST_PUSH(
            arena, &result.functions,
            result_for(document_name(analysis->document), source_function(version->source, i)));
        LIST_PUSH(arena, &digests, source_digest(version->source, i));
    }
    explain_compiled_unit(arena, &analysis->assumptions, &version->unit, NULL, &result,
                          &(StringList){0});
    for (size_t i = 0; i < digests.count; i++) {
        FunctionResult *function = &result.functions.items[i];
        DigestKey key = digest_key(digests.items[i]);
        findings_sort(&function->findings);
        json_object_set_new(places, key.text,
                            json_pack("[ii]", function->line, function->end_line));
        if (function->findings.count > 0)
            json_object_set_new(findings, key.text, analysis_json_of_findings(function));
    }
    return found;
}

/* Half-typed code does not compile. The saved file then speaks for the functions that are still as
 * it has them, so that the rest of the screen stays as it was; unless a type or a macro differs. */
static void analyze_buffer(Analysis *analysis, FileVersion *buffer)
{
    const char *path = analysis->document->path;
    FileVersion saved = {0}, *version = buffer;
    if (path && file_is_regular(path) &&
        !file_read(analysis->arena, path, LARGEST_DOCUMENT, &saved.text, &(Error){0}))
        saved.text = (Bytes){0};
    bool is_saved = have_same_text(buffer, &saved);
    if (!compile(analysis, buffer, BUFFER_NUMBER, !is_saved) && !is_saved && saved.text.bytes &&
        read_version(analysis, &saved) &&
        source_context_hash(saved.source) == source_context_hash(buffer->source) &&
        compile(analysis, &saved, SAVED_NUMBER, false))
        version = &saved;
    MessageSink sink = analysis->sink;
    sink.send(sink.context,
              json_pack("{so so so}", ANALYSIS_FORECASTS, forecast_all(analysis, version),
                        ANALYSIS_SAVED_CODE, check_saved_run(analysis, version), ANALYSIS_REFUSAL,
                        json_text(analysis->refusal)));
    sink.send(sink.context, explain_all(analysis, version));
    compiled_unit_close(&saved.unit);
    source_close(saved.source);
}

/* The old text is read and compiled with today's headers. */
static json_t *compare_with_commit(Analysis *analysis, FileVersion *buffer)
{
    const Document *document = analysis->document;
    FileVersion old = {0};
    const char *path = document->context.real_path;
    if (!path || !analysis->compiler.folder ||
        !revision_read(analysis->arena, "HEAD", path, analysis->compiler.folder, &old.text,
                       &(Error){0}) ||
        !read_version(analysis, &old))
        return json_object();
    if (buffer->is_compiled && !have_same_text(buffer, &old))
        compile(analysis, &old, COMMITTED_NUMBER, true);
    json_t *changes = changes_find(&document->context, &analysis->assumptions, &old, buffer);
    compiled_unit_close(&old.unit);
    source_close(old.source);
    return changes;
}

static void review_command(Analysis *analysis)
{
    BuildReview review = {&analysis->compiler};
    Warnings warnings = {0};
    StringList texts = {0};
    build_review(analysis->arena, &review, document_name(analysis->document), &analysis->command);
    build_review_warn(analysis->arena, &review, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        LIST_PUSH(analysis->arena, &texts, warnings.items[i].message);
    analysis->sink.send(analysis->sink.context,
                        json_pack("{so}", ANALYSIS_WARNINGS, json_texts(&texts)));
}

/* Says why if the document is not to be compiled. */
static const char *open_compiler(Analysis *analysis, const char *chosen)
{
    const CompileArguments *arguments = &analysis->command.arguments;
    Error error;
    bool works = compiler_open_like(analysis->arena, chosen, arguments->compiler.family,
                                    &analysis->compiler, &error);
    if (file_has_suffix(document_name(analysis->document), ".h") &&
        !analysis->document->context.options.includer)
        return "no file is known that compiles this header's functions";
    if (!arguments_check_target(arguments, &error) || !works)
        return arena_string(analysis->arena, error_line(&error).text);
    review_command(analysis);
    return NULL;
}

void analyze(Document *document, const char *compiler, bool wants_changes, MessageSink sink)
{
    Arena arena = {0};
    Error error;
    Analysis analysis = {&arena, document, sink, .command = document->context.command,
                         .assumptions = {cpu_find(&arena, CPU_DEFAULT, &error)}};
    analysis.refusal = open_compiler(&analysis, compiler);
    analysis.has_compiler = !analysis.refusal;
    FileVersion buffer = {document->text, document->source};
    analyze_buffer(&analysis, &buffer);
    json_t *changes = wants_changes ? compare_with_commit(&analysis, &buffer) : json_object();
    sink.send(sink.context, json_pack("{so}", ANALYSIS_CHANGES, changes));
    compiled_unit_close(&buffer.unit);
    compiler_close(&analysis.compiler);
    arena_free(&arena);
}
