/* Text that a test writes and holds against its pinned copy in data/. */
#pragma once

/* Starts a paragraph. The text is wrapped, and only its words count. */
void pinned_heading(const char *format, ...) __attribute__((format(printf, 1, 2)));
void pinned_word(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Writes the word NAME=VALUE, or nothing for an exact 0. */
void pinned_number(const char *name, double value);

/* Fails unless the text so far is that of data/`name`, with each number within `tolerance`. The
 * failure says `meaning`, and how to pin the new text. Either way the
 * next text starts empty. */
void pinned_check(const char *name, double tolerance, const char *meaning);
