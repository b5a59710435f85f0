/* An explanation, for people. */
#pragma once

#include "base/buffer.h"
#include "records/result.h"

/* With `lists_all`, functions that have no finding are shown too. */
void report_findings(Buffer *out, const Result *result, bool lists_all, bool colour);
/* Those of a run, the greatest gain first. With `lists_facts`, each function's facts follow. */
void report_run_findings(Buffer *out, const Result *run, bool lists_facts, bool colour);
/* The best few, for the end of a run's table. It appends nothing unless the run has facts. */
void report_best_findings(Buffer *out, const Result *run, bool colour);
/* Where its figures come from, as sentences in `arena`. */
StringList findings_notes(Arena *arena, const Result *result);
/* Each rule's name, stall and summary. */
void report_rules(Buffer *out, const char *format);
