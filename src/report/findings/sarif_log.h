/* A SARIF 2.1.0 log, as it is being made. */
#pragma once

#include "base/buffer.h"
#include "records/result.h"
#include "report/findings/line_marks.h"

typedef struct {
    Arena *arena;
    json_t *rules; /* which the caller appends to */
    json_t *results, *notifications;
    Map places; /* of each file in `marks` */
    LIST(LineMarks) marks;
} SarifLog;

/* The caller must call sarif_finish. */
SarifLog sarif_begin(Arena *arena);
json_t *sarif_message(const char *text);
/* `rule` is an index into the log's. Returns the result, which the log owns. */
json_t *sarif_add_result(SarifLog *log, size_t rule, const char *level, const char *text,
                         FunctionPlace place);
void sarif_notify(SarifLog *log, const char *text);
void sarif_notify_skipped(SarifLog *log, const Skipped *skipped, size_t count);
void sarif_finish(Buffer *out, SarifLog *log);
