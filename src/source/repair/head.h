/* Reads a function's head backward from the brace of its body, so that no damage earlier in the
 * file can hide it. */
#pragma once

#include "source/cpp/token.h"

typedef struct {
    TokenSpan tokens;
    const size_t *partners;
    size_t floor; /* no head starts before it */
} HeadFinder;

static inline const Token *finder_at(const HeadFinder *finder, size_t index)
{
    return span_at(finder->tokens, index < finder->floor ? NO_TOKEN : index);
}

/* The partner of the bracket `symbol` at `index`, or NO_TOKEN if there is no such pair. */
static inline size_t finder_partner(const HeadFinder *finder, size_t index, char symbol)
{
    if (token_symbol(finder_at(finder, index)) != symbol || finder->partners[index] < finder->floor)
        return NO_TOKEN;
    return finder->partners[index];
}

typedef enum {
    LIST_INVALID,
    LIST_NAMES, /* (a, b) */
    LIST_TYPES, /* (int, char *) */
    LIST_PROTOTYPE
} ListKind;

typedef struct {
    size_t start, name, parameters;
    size_t end; /* where K&R declarations start, or else the body */
    ListKind list;
    bool macro_named;
    int score; /* 0 for no head */
} Head;

/* Whether a head stands before the brace at `body`. Among statements `each(x, y) {` is a loop, so
 * there a head must leave no doubt. */
bool head_find(const HeadFinder *finder, size_t body, bool among_statements, Head *head);
