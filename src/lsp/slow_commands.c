#include "lsp/slow_commands.h"

#include "base/files/file.h"
#include "base/files/uri.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "explain/explain.h"
#include "lsp/analysis.h"
#include "lsp/handlers/handlers.h"
#include "project/advise/advise.h"
#include "project/predict/rank.h"
#include "records/json.h"
#include "report/advice_view.h"
#include "report/report.h"

#include <string.h>
#include <sys/stat.h>

static void keep_analysis(void *analysis, json_t *more)
{
    json_object_update_new(analysis, more);
}

static Result gather(Arena *arena, Document *document)
{
    const DocumentContext *context = &document->context;
    const Model *model = context->model;
    Result result = {model->cpu, level_name(context->level), .is_adapted = model->is_adapted,
                     .learned_from = model->learned_from,
                     .workload_class = context->workload_class};
    for (size_t i = 0; i < document->count; i++) {
        FunctionInfo info = document_function_info(arena, document, i);
        const FunctionResult *function = &info.function;
        if (info.skipped)
            LIST_PUSH(arena, &result.skipped,
                      (Skipped){function->file, function->name, info.skipped, function->line});
        else
            LIST_PUSH(arena, &result.functions, *function);
        if (function->findings.count > 0)
            result.what_if_assumptions = assumptions_describe(&(Assumptions){0});
    }
    rank_by_cost(arena, &result);
    return result;
}

/* The page holds the user's source, so its folder is theirs alone. A document has one page. */
static const char *place_report(Arena *arena, const Document *document, Error *error)
{
    const char *folder = arena_format(arena, "%s/reports", folder_user_cache(arena));
    if (!folder_create(folder, error))
        return NULL;
    const char *whole = chmod(folder, S_IRWXU) == 0 ? file_resolve(arena, folder) : NULL;
    if (!whole) {
        error_system(error, folder, "use");
        return NULL;
    }
    return arena_format(
        arena, "%s/%.64s-%s.html", whole, file_name(document_name(document)),
        digest_key(hash_bytes(HASH_START, document->uri, strlen(document->uri))).text);
}

json_t *slow_command_report(Arena *arena, const Session *session, Document *document, Error *error)
{
    if (document->count == 0) {
        error_set(error, "%s",
                  document->problem ? document->problem : "there are no functions here");
        return NULL;
    }
    if (background_is_pending(session, document))
        analyze(document, session->options.compiler, false,
                (MessageSink){keep_analysis, document->analysis});
    Result result = gather(arena, document);
    Buffer page = {0};
    report_view(&page, &result, (View){.text = &document->text}, "html", false);
    const char *path = place_report(arena, document, error);
    bool is_written = path && file_write(path, page.bytes, page.size, error);
    buffer_free(&page);
    return is_written ? json_pack("{ss so}", "uri", uri_from_path(arena, path), "message",
                                  json_text(arena_format(arena, "the report is in %s", path)))
                      : NULL;
}

static json_t *describe_advice(Arena *arena, const Program *program, const Advice *advice)
{
    Buffer text = {0};
    size_t count = program->units.count;
    buffer_format(&text, "%s, for %s as saved.\n", advice->chosen.flags,
                  count == 1 ? file_name(program->units.items[0].path)
                             : arena_format(arena, "the build's %zu files", count));
    report_advice(&text, advice, false);
    text.bytes[text.size - 1] = '\0';
    json_t *result =
        json_pack("{ss so}", "flags", advice->chosen.flags, "message", json_text(text.bytes));
    buffer_free(&text);
    return result;
}

json_t *slow_command_flags(Arena *arena, const Session *session, Document *document, Error *error)
{
    const DocumentContext *context = &document->context;
    const char *path = document->path;
    bool is_listed = context->build.database && path &&
                     (!context->command.choice.borrowed_from || file_has_suffix(path, ".h"));
    if (session->options.is_source_only || !(is_listed || (path && file_is_regular(path)))) {
        error_set(error, session->options.is_source_only
                             ? "flags need a compiler, and the server runs with --source-only"
                             : "flags are for saved files, so save this one first");
        return NULL;
    }
    Compiler compiler;
    Program program = {&compiler, .threads = parallel_cores()};
    Advice advice;
    const Advisor *advisor = advisor_open(arena, NULL, error);
    if (!advisor)
        return NULL;
    bool ok =
        build_open_compiler(arena, &context->build, session->options.compiler, &compiler, error) &&
        program_open(arena, &context->build, &(StringList){&path, !is_listed}, &program, error) &&
        project_advise(arena, &program, advisor, 0, &advice, error);
    compiler_close(&compiler);
    return ok ? describe_advice(arena, &program, &advice) : NULL;
}
