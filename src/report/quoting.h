/* Where a function's text is now, for a view that puts its figures beside it. A saved result may be
 * older than the file. */
#pragma once

#include "records/result.h"

typedef struct {
    int first, count;    /* its lines in the file as it is now */
    const char *refusal; /* why none may be shown, as a sentence; or NULL */
} Quote;

/* `lines` are those of the function's file. */
Quote quote_find(const Result *result, const FunctionResult *function, const StringList *lines);
