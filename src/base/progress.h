/* Progress messages and warnings. They are discarded until a sink is set, so the library prints
 * nothing. Any thread may report. */
#pragma once

#include <stdbool.h>

/* A transient line replaces the previous transient one, and an empty one only erases it. Several
 * threads may call a sink at once. */
typedef void ProgressSink(const char *text, bool is_transient);
/* Call it before any thread starts. */
void progress_set_sink(ProgressSink *sink);
/* Prints to standard error. Transient lines are shown only on a terminal. */
ProgressSink progress_to_stderr;

/* A line that the next message overwrites. */
void progress_status(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Erases that line. */
void progress_clear(void);
/* A line that stays. */
void progress_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
