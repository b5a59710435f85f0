/* What is known of a function, in words. Each form says where its figures come from. Results live
 * in `arena`. */
#pragma once

#include "lsp/document.h"

enum { LONGEST_HINT = 43 };

/* One line: the shares, the bottleneck, the findings' count, its part of a run and the change. */
const char *wording_line(Arena *arena, const Document *document, const FunctionInfo *info);
/* At most LONGEST_HINT characters. The function must have a forecast. */
const char *wording_hint(Arena *arena, const Document *document, const FunctionInfo *info);
/* For a notification: the line, with the intervals, the first finding and the change in full. */
const char *wording_message(Arena *arena, const Document *document, const FunctionInfo *info);
/* Its cause, fix, gain and assumptions, with `gap` between them. */
const char *wording_finding(Arena *arena, const Finding *finding, const char *gap);
/* As in "predicted from source". */
const char *wording_origin(Arena *arena, const Document *document, const FunctionResult *function);
/* A stall's name, or what stands for none. */
const char *wording_bottleneck(Arena *arena, Share stall, bool is_sure);
