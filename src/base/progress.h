/* Progress and warnings, on standard error. Any thread may call these. */
#pragma once

/* A line that the next message overwrites. Shown only on a terminal. */
void progress_status(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Erases that line. */
void progress_clear(void);
/* A line that stays. */
void progress_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
