/* How a finding names loops and data. The texts live in the context's arena. */
#pragma once

#include "base/number_text.h"
#include "explain/rule_context.h"

#define SAY(context, ...) arena_format((context)->arena, __VA_ARGS__)

/* As in "the loop on line 8", or for another file "the loop at main.c:8". */
const char *wording_of_loop(const RuleContext *context, uint32_t loop);
/* These give a name in backquotes, or a plain phrase where there is none. */
const char *wording_of_object(const RuleContext *context, uint16_t object);
/* The first array among `fields`. */
const char *wording_of_data(const RuleContext *context, FieldSet fields);
