/* The working tree goes first, since it is the likelier to fail. */
#include "project/gate/gate.h"

#include "base/progress.h"
#include "base/text.h"
#include "measure/measure.h"
#include "project/gate/base_cache.h"
#include "project/gate/commands.h"
#include "project/git.h"

#include <string.h>

static bool measure_base(const Gate *gate, const char *tree, const Version *new, Version *base)
{
    DiskCache *cache = NULL;
    if (!gate->request->skips_cache && !disk_cache_open(gate->arena, &cache, gate->error))
        return false;
    Sha256 key = cache ? base_cache_key(gate, tree, new) : (Sha256){0};
    if (cache && base_cache_find(gate, cache, &key, base)) {
        progress_note("perfcast: %s was measured before; --no-cache does it again", base->name);
        return true;
    }
    bool ok = version_measure(gate, base);
    if (ok && cache)
        base_cache_store(gate, cache, &key, base);
    disk_cache_close(cache);
    return ok;
}

static void bring_home(const Gate *gate, const char **file)
{
    if (*file && path_is_within(*file, gate->stage.copy))
        *file = paths_replace(gate->arena, *file, gate->stage.copy, gate->stage.root);
}

/* Its source files become the user's. Its programs do not, since the user's may be other builds. */
static Result take_run(const Gate *gate, const Version *version, size_t workload)
{
    Result run = version->runs[workload].result;
    run.read_from = version->name;
    for (size_t i = 0; i < run.functions.count; i++) {
        FunctionResult *function = &run.functions.items[i];
        bring_home(gate, &function->file);
        for (size_t k = 0; k < function->findings.count; k++)
            bring_home(gate, &function->findings.items[k].file);
    }
    for (size_t i = 0; i < run.skipped.count; i++)
        bring_home(gate, &run.skipped.items[i].file);
    for (size_t i = 0; i < run.data.count; i++)
        bring_home(gate, &run.data.items[i].file);
    for (size_t i = 0; run.calls && i < run.calls->functions.count; i++)
        bring_home(gate, &run.calls->functions.items[i].file);
    for (size_t i = 0; run.assembly && i < run.assembly->functions.count; i++)
        bring_home(gate, &run.assembly->functions.items[i].file);
    return run;
}

static bool check_same_job(const Gate *gate, const Diff *diff)
{
    for (size_t i = 0; i < diff->warnings.count; i++) {
        const DiffWarning *warning = &diff->warnings.items[i];
        if (!warning->is_unfit)
            continue;
        error_at(gate->error, arena_format(gate->arena, "`%s`", diff->workload), 0, "%.*s",
                 (int)strlen(warning->message) - 1, warning->message);
        return error_hint(gate->error, "to compare them all the same, add --accept %s%s",
                          warning->kind,
                          strcmp(warning->kind, "different_output") == 0
                              ? ", or name the lines that may differ with --ignore"
                              : "");
    }
    return true;
}

static bool compare_workload(const Gate *gate, const Version *base, const Version *new,
                             size_t index, const Tolerance *tolerance, GateResult *result)
{
    const GateRequest *request = gate->request;
    const char *difference;
    Diff diff;
    result->old[index] = take_run(gate, base, index);
    result->new[index] = take_run(gate, new, index);
    if (!run_diff_compare(gate->arena, &result->old[index], &result->new[index], &request->terms,
                          &diff, gate->error) ||
        !outputs_compare(gate->arena, &gate->stage, &base->runs[index].outputs,
                         &new->runs[index].outputs, tolerance, &difference, gate->error))
        return false;
    diff.workload = request->workloads.items[index];
    diff.base = request->revision;
    diff.commit = base->commit;
    if (difference) {
        DiffWarning *warning = diff_warn(gate->arena, &diff, "different_output", "%s", difference);
        warning->is_unfit = !warning_is_accepted(warning->kind, &request->terms.accepted);
    }
    LIST_PUSH(gate->arena, &result->diffs, diff);
    return check_same_job(gate, &diff);
}

static bool compare_versions(Gate *gate, const Tolerance *tolerance, GateResult *result)
{
    Arena *arena = gate->arena;
    const GateRequest *request = gate->request;
    Git git = {arena, gate->stage.folder, gate->error};
    Version new = {"the working tree"};
    Version base = {text_printable(arena, request->revision),
                    git_resolve(&git, request->revision, "commit")};
    const char *tree = base.commit ? git_resolve(&git, base.commit, "tree") : NULL;
    if (!tree)
        return error_hint(gate->error, "a shallow clone, as in CI, must fetch it first");
    gate->inputs = commands_find_inputs(arena, &gate->stage, request);
    *result = (GateResult){.old = ARENA_NEW(arena, Result, request->workloads.count),
                           .new = ARENA_NEW(arena, Result, request->workloads.count)};
    bool ok = commands_check(arena, &gate->stage, request, gate->error) &&
              version_measure(gate, &new) && measure_base(gate, tree, &new, &base);
    for (size_t i = 0; ok && i < request->workloads.count; i++)
        ok = compare_workload(gate, &base, &new, i, tolerance, result);
    return ok;
}

bool gate_run(Arena *arena, const GateRequest *request, GateResult *result, Error *error)
{
    Gate gate = {arena, request, .error = error};
    Tolerance tolerance = {0};
    bool ok =
        (!request->ignored || tolerance_ignore(&tolerance, "--ignore", request->ignored, error)) &&
        measure_check(arena, &request->measure, error) && stage_open(arena, &gate.stage, error) &&
        compare_versions(&gate, &tolerance, result);
    stage_close(&gate.stage);
    tolerance_free(&tolerance);
    return ok;
}
