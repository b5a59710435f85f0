/* Finds function definitions among tokens, by their brackets and the shape of their heads. */
#pragma once

#include "source/cpp/token.h"

/* The places count from the start of `tokens`. */
typedef struct {
    TokenSpan tokens; /* from the first specifier to the last token of the body */
    size_t name;
    size_t parameters;       /* the parenthesis that opens them; `body` if there is none */
    size_t old_declarations; /* where K&R parameter declarations start; `body` if there are none */
    size_t body;
    bool closed;      /* whether the body has its closing brace */
    bool macro_named; /* `name` is a macro that we do not know, and it makes the real name */
} Definition;

typedef LIST(Definition) DefinitionList;

/* Takes attributes and other words without effect out of `tokens`, in place. */
void definitions_drop_noise(Arena *scratch, TokenList *tokens);

typedef struct {
    bool is_news; /* a word has become a type, or ceased to be one */
    bool ends_in_typedef;
} TypeCount;

/* Adds `step`, 1 or -1, to a word's count for each use of it as a type, as of `T` in `T x;` and in
 * `typedef int T;`. */
TypeCount definitions_count_types(Words *words, TokenSpan tokens, int step);
/* Returns the definitions in order. They point into `tokens`. */
DefinitionList definitions_find(Arena *arena, TokenSpan tokens);
