/* Paragraphs and colours for a terminal. */
#pragma once

#include "base/buffer.h"
#include "records/result.h"

enum { REPORT_WIDTH = 100 };

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define PLAIN "\033[0m"

/* Appends `text`, made printable and wrapped to REPORT_WIDTH. Its later lines are indented by
 * `hanging`. */
void prose_put(Buffer *out, int hanging, const char *text);
/* As in "41% Retiring, 59% Back-End", less the shares that round to nothing. */
const char *prose_shares(Arena *arena, const Shares *shares);
/* A line of code, made printable and cut to `width` characters. */
const char *prose_quote(Arena *arena, const char *code, int width);
/* A list headed "Skipped:", if there are any. `rest` says where to see those that it leaves out. */
void prose_put_skipped(Buffer *out, const Skipped *skipped, size_t count, bool wraps,
                       const char *rest);
