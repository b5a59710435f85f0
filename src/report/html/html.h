/* A result as one page that needs no other file. */
#pragma once

#include "records/diff.h"
#include "report/rows.h"

typedef struct {
    const Result *old;
    const Diffs *diffs; /* the worst of them is from that to the page's result */
} PageComparison;

/* The listing is by function. Its view says where the page opens. `comparison` may be NULL. */
void report_html(Buffer *out, const Listing *listing, const PageComparison *comparison);
void report_comparison_page(Buffer *out, const Result *new, const PageComparison *comparison,
                            View view);
