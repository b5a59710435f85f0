#include "report/collect_view.h"

#include "base/text.h"
#include "records/json.h"

static json_t *counts_json(const MergeCounts *counts)
{
    return json_pack("{sI sI sI}", "added", (json_int_t)counts->added, "replaced",
                     (json_int_t)counts->replaced, "same", (json_int_t)counts->same);
}

static void put_counts(Buffer *out, const char *what, const MergeCounts *counts)
{
    buffer_format(out, "%-16s %6zu %9zu %6zu\n", what, counts->added, counts->replaced,
                  counts->same);
}

void report_merged(Buffer *out, const MergeResult *merged, bool as_json)
{
    if (as_json) {
        json_put_document(out, json_pack("{si so so}", "schema", RESULT_SCHEMA, "labels",
                                         counts_json(&merged->labels), "timings",
                                         counts_json(&merged->timings)));
        return;
    }
    buffer_format(out, "%-16s %6s %9s %6s\n", "", "Added", "Replaced", "Same");
    put_counts(out, "Label files", &merged->labels);
    put_counts(out, "Timed programs", &merged->timings);
}

static json_t *job_json(long job)
{
    return job ? json_integer(job) : json_null();
}

static json_t *cluster_json(const ClusterStatus *status, int count)
{
    json_t *shards = json_array();
    for (int i = 0; i < count; i++) {
        const ShardStatus *shard = &status->shards[i];
        json_array_append_new(
            shards, json_pack("{si ss sI sI so so so so}", "shard", i + 1, "state",
                              shard_state_name(shard->state), "programs",
                              (json_int_t)shard->programs, "left", (json_int_t)shard->left,
                              "missing", json_texts(&shard->missing), "job", job_json(shard->job),
                              "log", json_text(shard->log), "reason", json_text(shard->reason)));
    }
    return json_pack("{si ss so so so so}", "schema", RESULT_SCHEMA, "name", status->name, "logs",
                     json_text(status->folder), "data_from", json_text(status->provenance),
                     "submitted", job_json(status->job), "shards", shards);
}

static void put_shard(Arena *arena, Buffer *out, const ShardStatus *shard, int index)
{
    enum { MOST_NAMES = 4 };
    buffer_format(out, "%5d  %-9s  %-12s %9s ", index, shard_state_name(shard->state),
                  shard->job ? arena_format(arena, "%ld_%d", shard->job, index) : "-",
                  arena_format(arena, "%zu/%zu", shard->programs - shard->left, shard->programs));
    for (size_t i = 0; i < shard->missing.count && i <= MOST_NAMES; i++)
        buffer_format(out, " %s", i < MOST_NAMES ? shard->missing.items[i] : "...");
    buffer_put_char(out, '\n');
    if (shard->reason)
        buffer_format(out, "%7s%s%s\n", "", shard->state == SHARD_SUBMITTED ? "last time: " : "",
                      text_printable(arena, shard->reason));
}

static void put_totals(Buffer *out, const ClusterStatus *status, int count)
{
    int totals[SHARD_STATE_COUNT] = {0};
    for (int i = 0; i < count; i++)
        totals[status->shards[i].state]++;
    buffer_format(out, "%d shard%s", count, count == 1 ? "" : "s");
    const char *joint = ":";
    for (ShardState state = 0; state < SHARD_STATE_COUNT; state++)
        if (totals[state] > 0) {
            buffer_format(out, "%s %d %s", joint, totals[state], shard_state_name(state));
            joint = ",";
        }
    buffer_put(out, ".\n");
}

/* Shards that are done get no row. */
void report_cluster(Arena *arena, Buffer *out, const ClusterStatus *status, int shards,
                    bool as_json)
{
    if (as_json) {
        json_put_document(out, cluster_json(status, shards));
        return;
    }
    bool has_rows = false, has_logs = false;
    for (int i = 0; i < shards; i++) {
        has_logs |= status->shards[i].job != 0;
        if (status->shards[i].state == SHARD_DONE)
            continue;
        if (!has_rows)
            buffer_format(out, "Shard  %-9s  %-12s %9s  Missing\n", "State", "Job", "Programs");
        has_rows = true;
        put_shard(arena, out, &status->shards[i], i + 1);
    }
    buffer_put(out, has_rows ? "\n" : "");
    put_totals(out, status, shards);
    if (status->provenance)
        buffer_format(out, "The data is from %s.\n", text_printable(arena, status->provenance));
    if (has_logs)
        buffer_format(out, "Logs: %s/shard-SHARD.JOB.log\n", text_printable(arena, status->folder));
}
