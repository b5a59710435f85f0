/* Where a function's text is now, for a view that puts its figures beside it. A saved result may be
 * older than the file. */
#pragma once

#include "records/result.h"
#include "report/sources.h"

typedef struct {
    int first, count;    /* its lines in the file as it is now */
    const char *refusal; /* why none may be shown, as a sentence; or NULL */
} Quote;

Quote quote_open(Sources *sources, const Result *result, const FunctionResult *function);
/* The printable text of what the result calls `line`; or NULL if that is outside the quote. */
const char *quote_line(Sources *sources, const FunctionResult *function, Quote quote, int line);
