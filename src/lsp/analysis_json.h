/* What the background work found, as the JSON in which it travels from a worker and is kept. An
 * object of insights has these parts, and the first four hold an entry for each function's digest.
 * Lines count from the function's name, so an entry holds wherever the function moves. */
#pragma once

#include "records/result.h"

#define ANALYSIS_FORECASTS "forecasts"
#define ANALYSIS_FINDINGS "findings"
#define ANALYSIS_PLACES "places" /* its first and last line when the findings were worded */
#define ANALYSIS_CHANGES "changes"
#define ANALYSIS_SAVED_CODE "savedCode" /* a CodeCheck, by document_saved_key */
#define ANALYSIS_REFUSAL "refusal"      /* why the text has no machine code, or null */
#define ANALYSIS_WARNINGS "warnings"    /* how its compile differs from the build's */

typedef struct {
    char text[17];
} DigestKey;

DigestKey digest_key(uint64_t digest);
/* NULL if there is none. */
json_t *analysis_json_find(const json_t *analysis, const char *part, uint64_t digest);

/* The readers fill in a function that has its line, in `arena`, and point into the entry. */
json_t *analysis_json_of_forecast(const FunctionResult *function);
void analysis_json_read_forecast(Arena *arena, json_t *entry, FunctionResult *function);
json_t *analysis_json_of_findings(const FunctionResult *function);
void analysis_json_read_findings(Arena *arena, json_t *entry, FunctionResult *function);

/* How a function differs from its last commit, in words. Either may be NULL. */
typedef struct {
    const char *brief, *text;
} ChangeSummary;

json_t *analysis_json_of_change(ChangeSummary change);
ChangeSummary analysis_json_read_change(const json_t *entry);
