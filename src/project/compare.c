#include "project/compare.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "forecast/translation.h"
#include "project/explain.h"
#include "project/inputs.h"
#include "project/revision.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* These count for the functions that call them. */
#define CLONES "*.part.* *.isra.* *.constprop.* *.cold* *.localalias* *.specialized.*"

enum { OLD, NEW };

/* One file in both versions. Its task has an arena of its own. */
typedef struct {
    TranslationRequest sides[2];
    bool may_fail[2]; /* a side that does not compile is skipped */
    Arena arena;
    Diff diff;
    StringList used;
    bool failed;
    Error error;
} Part;

typedef struct {
    const CompareRequest *request;
    LIST(Part) parts;
} Job;

static void skip(Part *part, const char *name, int line, const char *reason)
{
    LIST_PUSH(&part->arena, &part->diff.skipped,
              (Skipped){input_name(part->sides[NEW].path),
                        name ? arena_string(&part->arena, name) : NULL, reason, line});
}

/* A static function may have lost its symbol, or gained one, only by being inlined. */
static void compare_function(const CompareRequest *request, Part *part, const Translation sides[2],
                             int side, const CfgFunction *function)
{
    int line = translation_line(&sides[side], function);
    const CfgFunction *other = object_function(&sides[!side].object, function->name);
    if (text_matches(function->name, CLONES) || (!line && !other) ||
        (request->function && strcmp(function->name, request->function) != 0) ||
        (other && side == OLD))
        return;
    if (!other) {
        skip(part, function->name, side == NEW ? line : 0,
             side == NEW ? "only the new version has it as a function of its own"
                         : "only the old version has it as a function of its own");
        return;
    }
    FunctionDiff diff = {input_name(part->sides[NEW].path),
                         arena_string(&part->arena, function->name), line};
    compare_versions(&part->arena, &request->premises, (Version){sides[OLD].compiled.code, other},
                     (Version){sides[NEW].compiled.code, function}, &diff, &part->used);
    LIST_PUSH(&part->arena, &part->diff.functions, diff);
}

static int by_line(const void *left, const void *right)
{
    const FunctionDiff *a = left, *b = right;
    return a->line != b->line ? a->line - b->line : strcmp(a->name, b->name);
}

static void compare_part(void *context, size_t item, int worker)
{
    (void)worker;
    const Job *job = context;
    Part *part = &job->parts.items[item];
    Arena scratch = {0};
    Translation sides[2] = {0};
    int side = NEW;
    progress_status("comparing file %zu of %zu", item + 1, job->parts.count);
    while (side >= OLD &&
           translation_open(&scratch, &part->sides[side], &sides[side], &part->error))
        side--;
    if (side >= OLD && part->may_fail[side])
        skip(part, NULL, 0,
             arena_format(&part->arena, "%s: %s",
                          side == OLD ? "the old version does not compile" : "it does not compile",
                          part->error.message));
    part->failed = side >= OLD && !part->may_fail[side];
    for (int own = NEW; side < OLD && own >= OLD; own--)
        for (size_t i = 0; i < sides[own].object.cfg.functions.count; i++)
            compare_function(job->request, part, sides, own,
                             &sides[own].object.cfg.functions.items[i]);
    if (part->diff.functions.count > 1)
        qsort(part->diff.functions.items, part->diff.functions.count, sizeof(FunctionDiff),
              by_line);
    translation_close(&sides[OLD]);
    translation_close(&sides[NEW]);
    arena_free(&scratch);
}

static bool run_job(Arena *arena, Job *job, Diff *diff, Error *error)
{
    const CompareRequest *request = job->request;
    StringList used = {0};
    const Part *failed = NULL;
    parallel_for(job->parts.count, request->threads, compare_part, job);
    progress_clear();
    for (Part *part = job->parts.items; part < job->parts.items + job->parts.count; part++) {
        arena_adopt(arena, &part->arena);
        failed = !failed && part->failed ? part : failed;
        strings_append(arena, &used, &part->used);
        for (size_t i = 0; i < part->diff.functions.count; i++)
            LIST_PUSH(arena, &diff->functions, part->diff.functions.items[i]);
        for (size_t i = 0; i < part->diff.skipped.count; i++)
            LIST_PUSH(arena, &diff->skipped, part->diff.skipped.items[i]);
    }
    if (failed) {
        *error = failed->error;
        return false;
    }
    if (request->function && job->parts.count > 0 &&
        diff->functions.count + diff->skipped.count == 0) {
        error_set(error, "no function named '%s' is compiled there", request->function);
        return error_hint(error, "a static function may be inlined: name its caller");
    }
    return diff_count(diff, VERDICT_UNCHANGED) == diff->functions.count ||
           premises_check_used(&request->premises, &used, error);
}

static bool make_part(Arena *arena, const Job *job, const char *old, const char *new, Part *part,
                      Error *error)
{
    const CompareRequest *request = job->request;
    BuildCommand command;
    *part = (Part){0};
    if (!build_command(arena, &request->build, new, &command, error))
        return false;
    for (int side = OLD; side <= NEW; side++) {
        TranslationRequest *own = &part->sides[side];
        *own = (TranslationRequest){
            request->compiler, side == OLD ? old : new, .arguments = command.arguments,
            .number = 2 * job->parts.count + (size_t)side, .verbose = request->verbose};
        if (!input_read(arena, own->path, &own->text, error))
            return false;
    }
    return true;
}

/* An old version that was saved elsewhere still needs the headers beside the new one. */
bool project_compare_files(Arena *arena, const CompareRequest *request, const char *old,
                           const char *new, Diff *diff, Error *error)
{
    Job job = {request};
    Part part;
    *diff = (Diff){cpu_name(request->premises.cpu), ORIGIN_SIMULATED,
                   premises_describe(&request->premises)};
    if (!make_part(arena, &job, old, new, &part, error))
        return false;
    CompileArguments beside = {0};
    LIST_PUSH(arena, &beside.of[ARGUMENT_QUOTE_FOLDER], dirname(arena_string(arena, new)));
    part.sides[OLD].arguments = arguments_merge(arena, &beside, &part.sides[OLD].arguments);
    LIST_PUSH(arena, &job.parts, part);
    return run_job(arena, &job, diff, error);
}

static bool list_inputs(Arena *arena, const CompareRequest *request, const Revision *revision,
                        const StringList *paths, InputList *inputs, Diff *diff, Error *error)
{
    if (paths->count > 0)
        return inputs_find(arena, paths, inputs, error);
    StringList listed =
        request->build.database ? build_sources(arena, &request->build, paths) : revision->sources;
    for (size_t i = 0; i < listed.count; i++)
        if (file_exists(listed.items[i]))
            LIST_PUSH(arena, inputs, (Input){listed.items[i]});
        else
            LIST_PUSH(arena, &diff->skipped,
                      (Skipped){listed.items[i], NULL, "it has been deleted or renamed"});
    return true;
}

static bool add_part(Arena *arena, Job *job, const Revision *revision, const Input *input,
                     Diff *diff, Error *error)
{
    const char *old = revision_path(arena, revision, input->path);
    Part part;
    if (!old && input->named)
        return error_at(error, input_name(input->path), 0, "not in this git repository");
    if (!old || input->problem || (!input->named && !file_has_suffix(input->path, ".c")))
        return true;
    if (!file_exists(old)) {
        LIST_PUSH(arena, &diff->skipped,
                  (Skipped){input->path, NULL, "the revision does not have this file"});
        return true;
    }
    if (!make_part(arena, job, old, input->path, &part, error))
        return false;
    Bytes then = part.sides[OLD].text, now = part.sides[NEW].text;
    bool is_same = then.size == now.size && memcmp(then.bytes, now.bytes, now.size) == 0;
    part.sides[OLD].arguments =
        revision_arguments(arena, revision, input->path, &part.sides[NEW].arguments);
    part.may_fail[OLD] = true;
    part.may_fail[NEW] = is_same && !input->named;
    bool includes_source = strstr(now.bytes, ".c\"");
    if (!is_same || includes_source || revision->headers_differ || input->named)
        LIST_PUSH(arena, &job->parts, part);
    return true;
}

bool project_compare_revision(Arena *arena, const CompareRequest *request, const char *name,
                              const StringList *paths, Diff *diff, Error *error)
{
    Job job = {request};
    Revision revision;
    InputList inputs = {0};
    *diff = (Diff){cpu_name(request->premises.cpu), ORIGIN_SIMULATED,
                   premises_describe(&request->premises)};
    if (!revision_export(arena, name, request->compiler->folder, &revision, error) ||
        !list_inputs(arena, request, &revision, paths, &inputs, diff, error))
        return false;
    for (size_t i = 0; i < inputs.count; i++)
        if (!add_part(arena, &job, &revision, &inputs.items[i], diff, error))
            return false;
    return run_job(arena, &job, diff, error);
}
