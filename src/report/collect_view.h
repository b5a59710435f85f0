/* What `collect` prints after a merge and after a look at the cluster. */
#pragma once

#include "base/buffer.h"
#include "cluster/merge.h"
#include "cluster/submit.h"

void report_merged(Buffer *out, const MergeResult *merged, bool as_json);
void report_cluster(Arena *arena, Buffer *out, const ClusterStatus *status, int shards,
                    bool as_json);
