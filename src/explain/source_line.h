/* The line that a finding belongs on. Lines are those of the context's current file, or 0. */
#pragma once

#include "explain/rule_context.h"

/* The file and function in which `loop` was written. */
PlacedFinding place_of_loop(const RuleContext *context, uint32_t loop);

int line_of_loop(const RuleContext *context, uint32_t loop);
/* The innermost, where code is inlined. */
int line_of_op(const RuleContext *context, const Op *op);
/* The same, but a line of the loop's own function comes first: the call of an accessor. */
int line_in_loop(const RuleContext *context, const Op *op, uint32_t loop);

/* A compiler may give an instruction the line that uses its result, or that of its loop. These look
 * for the nearest line whose text shows the access, or a division. */
int line_of_access(const RuleContext *context, const AccessFacts *access);
int line_of_division(const RuleContext *context, const Op *op, uint32_t loop);
