/* Submissions are not recorded, so there is no state to go stale. The data folder shows what is
 * done, the queue what is under way, and the logs why the rest failed. A job's name holds a hash of
 * what it collects, and a hash of how that was split. */
#include "cluster/submit.h"

#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/hash.h"
#include "base/text.h"
#include "corpus/provenance.h"
#include "records/json.h"
#include "toolchain/command_line.h"

#include <string.h>

enum { LARGEST_LOG = 64 << 20 };

typedef struct {
    Arena *arena;
    const ClusterRequest *request;
    ClusterStatus *status;
    Folders folders;    /* absolute */
    const char *prefix; /* of the name of any job that collects the same data */
    SlurmTasks tasks;
} Cluster;

const char *shard_state_name(ShardState state)
{
    static const char *const names[] = {
#define X(constant, name) name,
        SHARD_STATES(X)
#undef X
    };
    return names[state];
}

/* ---- Names ---- */

static const char *absolute_folder(Arena *arena, const char *folder, Error *error)
{
    if (!folder_create(folder, error))
        return NULL;
    const char *path = file_resolve(arena, folder);
    if (!path)
        error_system(error, folder, "open");
    return path;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t hash_split(const Cluster *cluster)
{
    const ClusterRequest *request = cluster->request;
    const char *kernels = request->sweep && request->sweep->kernels ? request->sweep->kernels : "";
    uint64_t hash =
        hash_text(HASH_START, arena_format(cluster->arena, "%d %s", request->shards, kernels));
    uint64_t names = 0; /* a sum, so the order does not matter */
    for (size_t i = 0; i < request->recipes->count; i++)
        names += hash_text(hash, request->recipes->items[i].name);
    return names;
}

static bool choose_names(Cluster *cluster, Error *error)
{
    Arena *arena = cluster->arena;
    const ClusterRequest *request = cluster->request;
    Folders *folders = &cluster->folders;
    folders->corpus = request->recipes->items->corpus;
    folders->data = absolute_folder(arena, request->collect->folders.data, error);
    folders->work =
        folders->data ? absolute_folder(arena, request->collect->folders.work, error) : NULL;
    if (!folders->work)
        return false;
    cluster->prefix = arena_format(arena, "perfcast-%s-%08x-",
                                   request->sweep ? space_name(request->sweep->space) : "labels",
                                   (unsigned)hash_text(HASH_START, folders->data));
    cluster->status->name =
        arena_format(arena, "%s%08x", cluster->prefix, (unsigned)hash_split(cluster));
    cluster->status->folder =
        arena_format(arena, "%s/slurm/%s", folders->work, cluster->status->name);
    return true;
}

/* ---- What is done ---- */

static bool count_recipe(const Cluster *cluster, const Recipe *recipe, int owner, Error *error)
{
    const ClusterRequest *request = cluster->request;
    UpToDateList up_to_date = {0};
    if (!request->sweep)
        LIST_PUSH(cluster->arena, &up_to_date, collect_is_current(&cluster->folders, recipe));
    else if (!sweep_list_current(cluster->arena, recipe, request->collect, request->sweep,
                                 &up_to_date, error))
        return *error->place ? false : error_place(error, recipe->name, 0);
    for (size_t i = 0; i < up_to_date.count; i++) {
        int index = owner ? owner : shard_of_kernel(request->shards, i);
        ShardStatus *shard = &cluster->status->shards[index - 1];
        StringList *missing = &shard->missing;
        shard->programs++;
        shard->left += !up_to_date.items[i];
        if (!up_to_date.items[i] &&
            (missing->count == 0 || missing->items[missing->count - 1] != recipe->name))
            LIST_PUSH(cluster->arena, missing, recipe->name);
    }
    return true;
}

static bool count_progress(const Cluster *cluster, Error *error)
{
    Arena *arena = cluster->arena;
    const ClusterRequest *request = cluster->request;
    const char *folder = request->sweep ? timings_folder(arena, cluster->folders.data,
                                                         space_name(request->sweep->space))
                                        : folders_labels(arena, &cluster->folders);
    Provenance known = {0};
    if (!provenance_join_folder(arena, &known, folder, NULL, error))
        return false;
    cluster->status->provenance = known.cpu ? provenance_text(arena, &known) : NULL;
    const int *owners = shard_assign(arena, request->shards, request->recipes, request->sweep);
    for (size_t i = 0; i < request->recipes->count; i++)
        if (!count_recipe(cluster, &request->recipes->items[i], owners[i], error))
            return false;
    return true;
}

/* ---- What is under way, and what failed ---- */

static bool check_other_jobs(const Cluster *cluster, Error *error)
{
    for (size_t i = 0; i < cluster->tasks.count; i++) {
        const SlurmTask *task = &cluster->tasks.items[i];
        if (slurm_has_ended(task) || strcmp(task->name, cluster->status->name) == 0 ||
            strncmp(task->name, cluster->prefix, strlen(cluster->prefix)) != 0)
            continue;
        error_at(error, cluster->folders.data, 0,
                 "job %ld is collecting here, with other recipes, --kernels or --shards",
                 task->job);
        return error_hint(error, "repeat that command, wait, or run `scancel --name %s`",
                          task->name);
    }
    return true;
}

static void consider_job(const Cluster *cluster, long job, int index)
{
    if (index < 1 || index > cluster->request->shards)
        return;
    ShardStatus *shard = &cluster->status->shards[index - 1];
    shard->job = job > shard->job ? job : shard->job;
}

static bool find_latest_jobs(const Cluster *cluster, Error *error)
{
    StringList names = {0};
    const char *folder = cluster->status->folder;
    if (file_is_folder(folder) && !folder_list(cluster->arena, folder, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        long job;
        int index;
        if (slurm_parse_log_name(names.items[i], &job, &index))
            consider_job(cluster, job, index);
    }
    for (size_t i = 0; i < cluster->tasks.count; i++)
        if (strcmp(cluster->tasks.items[i].name, cluster->status->name) == 0)
            consider_job(cluster, cluster->tasks.items[i].job, cluster->tasks.items[i].index);
    return true;
}

/* A live task is preferred, since Slurm's job IDs wrap around. */
static const SlurmTask *find_task(const Cluster *cluster, long job, int index)
{
    const SlurmTask *latest = NULL;
    for (size_t i = 0; i < cluster->tasks.count; i++) {
        const SlurmTask *task = &cluster->tasks.items[i];
        if (task->index != index || strcmp(task->name, cluster->status->name) != 0)
            continue;
        if (!slurm_has_ended(task))
            return task;
        latest = task->job == job ? task : latest;
    }
    return latest;
}

/* Whether the shard finished and wrote its summary. If so, `*failure` is the first error in it. */
static bool read_summary(Arena *arena, const char *stem, const char **failure)
{
    json_t *summary = json_load_file(arena_format(arena, "%s.json", stem), 0, NULL);
    const json_t *programs = json_object_get(summary, "programs");
    for (size_t i = 0; i < json_array_size(programs) && !*failure; i++) {
        const char *name, *why;
        if (json_unpack(json_array_get(programs, i), "{ss ss}", "name", &name, "error", &why) == 0)
            *failure = arena_format(arena, "%s: %s", name, why);
    }
    bool found = summary != NULL;
    json_decref(summary);
    return found;
}

static const char *read_log(Arena *arena, const char *path)
{
    Bytes log;
    Error ignored;
    if (!file_read(arena, path, LARGEST_LOG, &log, &ignored))
        return NULL;
    while (log.size > 0 && log.bytes[log.size - 1] == '\n')
        log.bytes[--log.size] = '\0';
    return log.bytes;
}

/* Why a shard failed, or NULL if it did all the work that there was at the time. Slurm's state is
 * checked first, since the steps that Slurm kills are also logged as failures. */
static const char *explain_end(Arena *arena, const char *stem, const char *log_path,
                               const SlurmTask *task)
{
    if (task && !text_matches(task->state, "FAILED COMPLETED"))
        return arena_format(arena, "Slurm ended it as %s", task->state);
    const char *log = read_log(arena, log_path), *failure = NULL;
    if (!log)
        return "it left no log; the nodes must see the work folder";
    const char *notice = strstr(log, "*** JOB "), *newline = strrchr(log, '\n');
    if (notice)
        return arena_copy(arena, notice, strcspn(notice, "\n"));
    if (read_summary(arena, stem, &failure))
        return failure;
    return newline ? newline + 1 : *log ? log : "it ended without a word";
}

static void find_shard_state(const Cluster *cluster, int index)
{
    ShardStatus *shard = &cluster->status->shards[index - 1];
    const SlurmTask *task = find_task(cluster, shard->job, index);
    shard->job = task ? task->job : shard->job;
    const char *stem = slurm_stem(cluster->arena, cluster->status->folder, shard->job, index);
    shard->log = shard->job ? arena_format(cluster->arena, "%s.log", stem) : NULL;
    if (task && !slurm_has_ended(task)) {
        shard->state = slurm_is_waiting(task) ? SHARD_QUEUED : SHARD_RUNNING;
        shard->reason = strcmp(task->reason, "None") != 0 ? task->reason : NULL;
    } else if (shard->left == 0) {
        shard->state = SHARD_DONE;
    } else {
        shard->reason = shard->job ? explain_end(cluster->arena, stem, shard->log, task) : NULL;
        shard->state = shard->reason ? SHARD_FAILED : SHARD_NOT_RUN;
    }
}

/* The queue is read before the data, or a job that ends in between would seem to have failed. */
static bool read_status(Cluster *cluster, Error *error)
{
    if (!slurm_list(cluster->arena, &cluster->tasks, error) || !check_other_jobs(cluster, error) ||
        !count_progress(cluster, error) || !find_latest_jobs(cluster, error))
        return false;
    for (int index = 1; index <= cluster->request->shards; index++)
        find_shard_state(cluster, index);
    return true;
}

/* ---- Submitting ---- */

static void add_option(Arena *arena, StringList *words, const char *name, const char *value)
{
    LIST_PUSH(arena, words, name);
    LIST_PUSH(arena, words, value);
}

static const char *shard_command(const Cluster *cluster)
{
    Arena *arena = cluster->arena;
    const ClusterRequest *request = cluster->request;
    const SweepSettings *sweep = request->sweep;
    StringList words = {0};
    add_option(arena, &words, request->collect->perfcast, "collect");
    add_option(arena, &words, "--corpus", cluster->folders.corpus);
    add_option(arena, &words, "--data", cluster->folders.data);
    add_option(arena, &words, "--work", cluster->folders.work);
    add_option(arena, &words, "--timeout", arena_format(arena, "%.10g", request->collect->seconds));
    if (request->collect->jobs > 0 || !sweep)
        add_option(arena, &words, "--jobs",
                   arena_format(arena, "%d", request->collect->jobs ? request->collect->jobs : 1));
    if (sweep) {
        add_option(arena, &words, "--sweep", space_name(sweep->space));
        add_option(arena, &words, "--runs", arena_format(arena, "%d", sweep->runs));
        add_option(arena, &words, "--patience", arena_format(arena, "%.10g", sweep->patience));
    }
    if (sweep && sweep->kernels)
        add_option(arena, &words, "--kernels", sweep->kernels);
    for (size_t i = 0; i < request->recipes->count; i++)
        LIST_PUSH(arena, &words, request->recipes->items[i].name);
    return arena_format(arena, "%s --shard \"$index/%d\" --format json -o \"$stem.json\"",
                        command_line_join(arena, &words), request->shards);
}

/* A sweep needs the whole node, since it waits until nothing else runs there. */
static StringList sbatch_options(Arena *arena, const ClusterRequest *request)
{
    StringList options = {0};
    LIST_PUSH(arena, &options, "--ntasks=1");
    if (request->sweep)
        LIST_PUSH(arena, &options, "--exclusive");
    if (request->collect->jobs > 0)
        LIST_PUSH(arena, &options,
                  arena_format(arena, "--cpus-per-task=%d", request->collect->jobs));
    strings_append(arena, &options, &request->options);
    return options;
}

static bool submit(const Cluster *cluster, Error *error)
{
    Arena *arena = cluster->arena;
    ClusterStatus *status = cluster->status;
    SlurmArray array = {status->name, status->folder, shard_command(cluster),
                        .options = sbatch_options(arena, cluster->request)};
    for (int i = 0; i < cluster->request->shards; i++)
        if (status->shards[i].state == SHARD_FAILED || status->shards[i].state == SHARD_NOT_RUN)
            LIST_PUSH(arena, &array.indexes, i + 1);
    if (array.indexes.count == 0)
        return true;
    if (!folder_create(status->folder, error) || !slurm_submit(arena, &array, &status->job, error))
        return false;
    for (size_t i = 0; i < array.indexes.count; i++) {
        int index = array.indexes.items[i];
        ShardStatus *shard = &status->shards[index - 1];
        shard->state = SHARD_SUBMITTED;
        shard->job = status->job;
        shard->log =
            arena_format(arena, "%s.log", slurm_stem(arena, status->folder, status->job, index));
    }
    return true;
}

bool cluster_run(Arena *arena, const ClusterRequest *request, ClusterStatus *status, Error *error)
{
    *status = (ClusterStatus){.shards = ARENA_NEW(arena, ShardStatus, (size_t)request->shards)};
    Cluster cluster = {arena, request, status};
    if (!slurm_check_options(&request->options, error) || !choose_names(&cluster, error))
        return false;
    /* Two calls at once must not both find a shard missing from the queue. */
    int lock = lock_folder(arena_format(arena, "%s/slurm", cluster.folders.work), error);
    bool ok = lock >= 0 && read_status(&cluster, error) &&
              (request->is_status_only || submit(&cluster, error));
    lock_release(lock);
    return ok;
}
