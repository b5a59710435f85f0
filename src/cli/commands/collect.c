/* perfcast collect: follows the corpus's recipes, and sums up what became of each. */
#include "corpus/collect.h"
#include "base/files/file.h"
#include "base/parallel.h"
#include "cli/shared_options.h"
#include "corpus/sweep.h"
#include "corpus/sweep_build.h"
#include "pipeline/host_cpu.h"
#include "records/json.h"
#include "report/collect_view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_RUNS = 4, MOST_RUNS = 1000, DEFAULT_PATIENCE = 600 };
enum { DEFAULT_SECONDS = 900, MOST_JOBS = 256, MOST_SECONDS = 1000000 };
enum { USUAL_ARRAY = 1000 }; /* the largest index that Slurm allows by default */

static const char *const stage_names[] = {"fetch", "build", "label"};

static bool suits(const Recipe *recipe, bool sweeps)
{
    return sweeps ? recipe_is_swept(recipe) : recipe->workloads.count > 0;
}

static bool choose_recipes(Invocation *invocation, const char *corpus, bool sweeps,
                           RecipeList *chosen)
{
    RecipeList all = {0};
    if (!recipes_load(invocation->arena, corpus, &all, invocation->error))
        return false;
    for (size_t i = 0; i < all.count && invocation->operands.count == 0; i++)
        if (suits(&all.items[i], sweeps))
            LIST_PUSH(invocation->arena, chosen, all.items[i]);
    const char *needed = sweeps ? "'timed' or 'suite'" : "'workload'";
    for (size_t i = 0; i < invocation->operands.count; i++) {
        const char *name = invocation->operands.items[i];
        const Recipe *recipe = recipes_find(&all, name);
        if (!recipe)
            return error_set(invocation->error, "no recipe '%s' in %s/packages", name, corpus);
        if (!suits(recipe, sweeps))
            return error_set(invocation->error, "the recipe '%s' has no %s", name, needed);
        if (!recipes_find(chosen, name))
            LIST_PUSH(invocation->arena, chosen, *recipe);
    }
    return chosen->count > 0 ||
           error_set(invocation->error, "no recipe in %s/packages has a %s", corpus, needed);
}

static const char *own_executable(Invocation *invocation)
{
    const char *path = file_resolve(invocation->arena, "/proc/self/exe");
    if (!path)
        error_system(invocation->error, "", "find the perfcast executable");
    return path;
}

static const char *state_name(bool failed, int steps, Stage until, const char *finished)
{
    if (failed)
        return "failed";
    if (until == STAGE_FETCH)
        return "fetched";
    if (steps == 0)
        return "up to date";
    return until == STAGE_BUILD ? "built" : finished;
}

static json_t *json_failure(bool failed, const Error *error)
{
    return failed ? json_text(error_line(error).text) : json_null();
}

static void put_programs(Buffer *out, json_t *programs)
{
    json_t *root = json_pack("{si so}", "schema", RESULT_SCHEMA, "programs", programs);
    json_put_document(out, root);
}

static void put_table(Buffer *out, const CollectResult *results, size_t count, Stage until)
{
    size_t totals[LEVEL_COUNT] = {0};
    if (until == STAGE_LABEL)
        buffer_format(out, "%-20s %6s %6s\n", "Labelled functions", "-O0", "-O2");
    for (const CollectResult *result = results; result < results + count; result++) {
        buffer_format(out, "%-20s", result->recipe->name);
        for (Level level = 0; level < LEVEL_COUNT && until == STAGE_LABEL; level++) {
            buffer_format(out, " %6zu", result->functions[level]);
            totals[level] += result->functions[level];
        }
        buffer_format(out, "  %s\n", state_name(result->failed, result->steps, until, "labelled"));
    }
    if (until == STAGE_LABEL)
        buffer_format(out, "%-20s %6zu %6zu\n", "Total", totals[LEVEL_O0], totals[LEVEL_O2]);
}

static void put_json(Buffer *out, const CollectResult *results, size_t count, Stage until)
{
    json_t *programs = json_array();
    for (const CollectResult *result = results; result < results + count; result++) {
        json_t *why = json_failure(result->failed, &result->error);
        json_array_append_new(
            programs,
            json_pack("{ss ss so s{sI sI}}", "name", result->recipe->name, "state",
                      state_name(result->failed, result->steps, until, "labelled"), "error", why,
                      "functions", "O0", (json_int_t)result->functions[LEVEL_O0], "O2",
                      (json_int_t)result->functions[LEVEL_O2]));
    }
    put_programs(out, programs);
}

static bool report(Invocation *invocation, Buffer *out, size_t failures, size_t count)
{
    return invocation_write_output(invocation, STDOUT_FILENO, out) &&
           (failures == 0 ||
            error_set(invocation->error, "%zu of %zu programs failed", failures, count));
}

static bool label(Invocation *invocation, const RecipeList *recipes,
                  const CollectSettings *settings)
{
    CollectResult *results = ARENA_NEW(invocation->arena, CollectResult, recipes->count);
    if (!collect_run(recipes, settings, results, invocation->error))
        return false;
    Buffer out = {0};
    (invocation_format_is(invocation, "json") ? put_json : put_table)(&out, results, recipes->count,
                                                                      settings->until);
    size_t failures = 0;
    for (size_t i = 0; i < recipes->count; i++)
        failures += results[i].failed;
    return report(invocation, &out, failures, recipes->count);
}

static bool sweep(Invocation *invocation, const RecipeList *recipes,
                  const CollectSettings *settings, const SweepSettings *sweeps)
{
    SweepResult *results = ARENA_NEW(invocation->arena, SweepResult, recipes->count);
    if (!sweep_run(recipes, settings, sweeps, results, invocation->error))
        return false;
    Buffer table = {0}, out = {0};
    json_t *programs = json_array();
    size_t failures = 0;
    buffer_format(&table, "%-20s %8s %8s %8s %9s\n", "", "Programs", "Binaries", "Rejected",
                  "A/A error");
    for (const SweepResult *result = results; result < results + recipes->count; result++) {
        const char *state = state_name(result->failed, result->steps, settings->until, "timed");
        buffer_format(&table, "%-20s %8zu %8zu %8zu %8.1f%%  %s\n", result->recipe->name,
                      result->programs, result->binaries, result->rejected,
                      100 * result->control_error, state);
        json_array_append_new(
            programs,
            json_pack("{ss ss so sI sI sI so}", "name", result->recipe->name, "state", state,
                      "error", json_failure(result->failed, &result->error), "programs",
                      (json_int_t)result->programs, "binaries", (json_int_t)result->binaries,
                      "rejected", (json_int_t)result->rejected, "control_error",
                      json_fraction(result->control_error)));
        failures += result->failed;
    }
    put_programs(&out, programs);
    bool json = invocation_format_is(invocation, "json");
    buffer_free(json ? &table : &out);
    return report(invocation, json ? &out : &table, failures, recipes->count);
}

typedef struct {
    CollectSettings settings;
    SweepSettings sweeps;
    const char *until, *space, *shard;
    int shards;
    bool merges, uses_slurm, is_status_only;
} CollectOptions;

static bool merge(Invocation *invocation, const CollectOptions *request)
{
    if (invocation->operands.count == 0)
        return invocation_usage_error(invocation, "--merge needs the data folders to take from");
    MergeResult merged;
    if (!merge_data(&invocation->operands, request->settings.folders.data, request->settings.force,
                    &merged, invocation->error))
        return false;
    Buffer out = {0};
    report_merged(&out, &merged, invocation_format_is(invocation, "json"));
    return invocation_write_output(invocation, STDOUT_FILENO, &out);
}

static bool use_slurm(Invocation *invocation, const RecipeList *recipes,
                      const CollectOptions *request)
{
    CollectSettings settings = request->settings;
    settings.jobs = invocation_was_given(invocation, "--jobs") ? settings.jobs : 0;
    int shards = request->shards ? request->shards : (int)fmin((double)recipes->count, USUAL_ARRAY);
    ClusterRequest cluster = {recipes, &settings,        request->space ? &request->sweeps : NULL,
                              shards,  invocation->rest, request->is_status_only};
    ClusterStatus status;
    if (!cluster_run(invocation->arena, &cluster, &status, invocation->error))
        return false;
    for (int i = 0; i < shards; i++)
        invocation->gate_failed |= request->is_status_only && status.shards[i].state != SHARD_DONE;
    Buffer out = {0};
    report_cluster(invocation->arena, &out, &status, shards,
                   invocation_format_is(invocation, "json"));
    return invocation_write_output(invocation, STDOUT_FILENO, &out);
}

static bool check_combination(Invocation *invocation, const CollectOptions *request)
{
    static const char *const clashes[][2] = {
        {"--merge", "--slurm"}, {"--merge", "--shard"}, {"--merge", "--sweep"},
        {"--merge", "--until"}, {"--slurm", "--shard"}, {"--slurm", "--until"},
    };
    for (size_t i = 0; i < COUNT_OF(clashes); i++)
        if (invocation_was_given(invocation, clashes[i][0]) &&
            invocation_was_given(invocation, clashes[i][1]))
            return invocation_usage_error(invocation, "%s does not go with %s", clashes[i][0],
                                          clashes[i][1]);
    if (request->uses_slurm && request->settings.force) {
        error_set(invocation->error, "--slurm submits what is missing, so it takes no --force");
        return error_hint(invocation->error,
                          "to start again, name empty --data and --work folders");
    }
    if (!request->uses_slurm && (request->shards || request->is_status_only))
        return invocation_usage_error(invocation, "--shards and --status go with --slurm");
    return request->uses_slurm || invocation->rest.count == 0 ||
           invocation_usage_error(invocation, "name recipes without --");
}

static bool parse(Invocation *invocation, CollectOptions *request)
{
    *request = (CollectOptions){
        {folders_default(invocation->arena), .jobs = parallel_cores(), .seconds = DEFAULT_SECONDS},
        {.runs = DEFAULT_RUNS, .patience = DEFAULT_PATIENCE},
        stage_names[STAGE_LABEL]};
    CollectSettings *settings = &request->settings;
    SweepSettings *sweeps = &request->sweeps;
    const Option options[] = {
        FOLDER_OPTIONS(&settings->folders),
        {"--jobs", "N", "programs or builds at a time", .integer = &settings->jobs, .least = 1,
         .most = MOST_JOBS},
        {"--until", "fetch|build|label", "the last stage to run", .text = &request->until},
        {"--force", NULL, "build and measure again what is up to date", .flag = &settings->force},
        {"--timeout", "SECONDS", "the time limit of each step", .real = &settings->seconds,
         .least = 0.1, .most = MOST_SECONDS},
        {"--sweep", SPACE_NAMES, "time these sets of flags, in place of labelling",
         .text = &request->space},
        {"--kernels", "PATTERNS", "sweep only these kernels of a suite", .text = &sweeps->kernels},
        {"--runs", "N", "how often a sweep times each binary, at least", .integer = &sweeps->runs,
         .least = 2, .most = MOST_RUNS},
        {"--patience", "SECONDS", "how long a timed run may wait for quiet",
         .real = &sweeps->patience, .most = MOST_SECONDS},
        {"--shard", "I/N", "do only part I of N, from 1", .text = &request->shard},
        {"--merge", NULL, "take the NAMEs as data folders, and add them to --data",
         .flag = &request->merges},
        {"--slurm", NULL, "submit the missing shards as a job array", .flag = &request->uses_slurm},
        {"--shards", "N", "how many --slurm makes; by default as many as recipes",
         .integer = &request->shards, .least = 1, .most = MOST_SHARDS},
        {"--status", NULL, "with --slurm: tell where they stand, and submit nothing",
         .flag = &request->is_status_only},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !check_combination(invocation, request))
        return false;
    while (settings->until < STAGE_LABEL &&
           strcmp(request->until, stage_names[settings->until]) != 0)
        settings->until++;
    if (request->space)
        space_parse(request->space, &sweeps->space);
    return !request->shard || shard_parse(request->shard, &settings->shard) ||
           invocation_usage_error(invocation, "--shard takes I/N with 1 <= I <= N <= %d, not '%s'",
                                  MOST_SHARDS, request->shard);
}

static bool run_collect(Invocation *invocation)
{
    CollectOptions request;
    if (!parse(invocation, &request))
        return false;
    if (request.merges)
        return merge(invocation, &request);
    CollectSettings *settings = &request.settings;
    bool sweeps = request.space != NULL;
    RecipeList recipes = {0};
    settings->perfcast = own_executable(invocation);
    if (!settings->perfcast ||
        !choose_recipes(invocation, settings->folders.corpus, sweeps, &recipes))
        return false;
    if (request.uses_slurm)
        return use_slurm(invocation, &recipes, &request);
    if (settings->until == STAGE_LABEL && !host_check_x86_64("collecting", invocation->error))
        return false;
    recipes = shard_recipes(invocation->arena, settings->shard, &recipes, sweeps);
    return sweeps ? sweep(invocation, &recipes, settings, &request.sweeps)
                  : label(invocation, &recipes, settings);
}

const CliCommand collect_command = {"collect", "[NAME...] [-- SBATCH_OPTIONS]",
                                    "Build and run the corpus's programs, to label or to time them",
                                    "text|json", run_collect};
