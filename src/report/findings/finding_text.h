/* What the views of findings share. */
#pragma once

#include "base/buffer.h"
#include "records/result.h"
#include "report/sources.h"

typedef struct {
    const FunctionResult *function;
    const Finding *finding;
} RankedFinding;

typedef LIST(RankedFinding) RankedFindings;

/* All of a result's. Those from a run come first, by their gain, and the others keep their order.
 */
RankedFindings findings_rank(Arena *arena, const Result *result);

typedef struct {
    Buffer *out;
    Arena *arena;
    Sources sources;
    bool colour;
} FindingsPage;

void page_put_bold(const FindingsPage *page, const char *text);
/* "" if there is no such line. */
const char *page_quote(FindingsPage *page, const char *file, int line);
/* `line_now` is the line to quote, or 0. */
void page_put_finding(FindingsPage *page, const FunctionResult *function, const Finding *finding,
                      int line_now);
