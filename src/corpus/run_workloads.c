/* Each workload's report is kept, so adding or changing one workload remeasures only that one. */
#include "base/files/file.h"
#include "corpus/job.h"

#include <fnmatch.h>
#include <string.h>

/* The environment lies above the stack, so its size moves the stack, and that changes the labels. A
 * workload gets a fixed list of variables, padded to a fixed size, and so has the same addresses in
 * any work folder, shell or batch system. `nice` keeps `env` from reading a path with a '=' as one
 * more variable. */
static const char fixed_environment[] =
    "set -- \"PATH=$PATH\" \"PWD=$PWD\" \"LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}\" "
    "\"HOME=${HOME:-/}\" \"TMPDIR=${TMPDIR:-/tmp}\" \"WORKLOAD=$WORKLOAD\" LC_ALL=C\n"
    "used=$(printf %s \"$@\" | wc -c)\n"
    "env -i \"$@\" \"PADDING=$(printf \"%$((16384 - used))s\" '')\" nice -n 0 ";

/* The same work takes over twice the instructions at -O0, so both levels time about as many. */
static const int densities[LEVEL_COUNT] = {[LEVEL_O0] = 2, [LEVEL_O2] = 4};

const char *collect_labels_key(const CorpusJob *job)
{
    const char *key = collect_inputs_key(job);
    for (size_t i = 0; i < job->recipe->workloads.count; i++) {
        const Workload *workload = &job->recipe->workloads.items[i];
        key = job_key(job, job_key(job, key, workload->name), workload->command);
    }
    return key;
}

/* A name with a '*' becomes one workload for each matching file, named without its extension. */
static bool expand_workload(const CorpusJob *job, Workload workload, WorkloadList *all,
                            Error *error)
{
    if (!strchr(workload.name, '*')) {
        LIST_PUSH(job->arena, all, workload);
        return true;
    }
    StringList files = {0};
    if (!folder_list(job->arena, job->source, &files, error))
        return false;
    size_t before = all->count;
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        if (fnmatch(workload.name, file, FNM_PERIOD) == 0)
            LIST_PUSH(
                job->arena, all,
                (Workload){arena_copy(job->arena, file, strcspn(file, ".")), workload.command});
    }
    return all->count > before || error_set(error, "no file matches workload '%s'", workload.name);
}

/* `*prepared` tells whether the inputs are in place. */
static bool label_workload(CorpusJob *job, Workload workload, bool *prepared, LabelSet *set,
                           FactLabels *facts, Error *error)
{
    Arena *arena = job->arena;
    const char *name = arena_format(arena, "measure-%s-%s", level_name(set->level), workload.name);
    const char *report = job_path(job, arena_format(arena, "steps/%s.json", name));
    const char *key =
        job_key(job, job_key(job, collect_inputs_key(job), job->compiler), workload.command);
    if (!job_is_done(job, name, key) || !file_exists(report)) {
        const char *script = arena_format(
            arena,
            "%s\"$PERFCAST\" measure --backend simulated --density %d --cold-code "
            "--format json -o \"../steps/measure-$PERFCAST_LEVEL-$WORKLOAD.json\" -- %s",
            fixed_environment, densities[set->level], workload.command);
        *prepared = *prepared || collect_prepare(job, set->level, error);
        if (!*prepared ||
            !job_run(job, &(JobStep){name, script, "run", set->level, workload.name}, error))
            return false;
    }
    return collect_read_report(job, report, workload.name, set, facts, error) &&
           job_mark_done(job, name, key, error);
}

bool collect_label(CorpusJob *job, Level level, LabelSet *set, FactLabels *facts, Error *error)
{
    const Recipe *recipe = job->recipe;
    *set = (LabelSet){recipe->name, recipe->version,  collect_labels_key(job),
                      level,        ORIGIN_SIMULATED, .compiler = job->compiler};
    *facts = (FactLabels){set->recipe_hash};
    WorkloadList workloads = {0};
    for (size_t i = 0; i < recipe->workloads.count; i++)
        if (!expand_workload(job, recipe->workloads.items[i], &workloads, error))
            return false;
    bool prepared = false;
    for (size_t i = 0; i < workloads.count; i++)
        if (!label_workload(job, workloads.items[i], &prepared, set, facts, error))
            return false;
    if (set->labels.count > 0)
        return true;
    error_set(error, "no function of its source ran long enough at -%s", level_name(level));
    return error_hint(error, "give it a larger workload, and build it with $CC");
}
