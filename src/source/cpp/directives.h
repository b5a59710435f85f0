/* An index of a file's directives. A header is read many times, and with this neither are their
 * names compared again, nor are those in a branch that is switched off even looked at. */
#pragma once

#include "source/cpp/token.h"

#define DIRECTIVE_KINDS(X)                                                                         \
    X(IF, "if")                                                                                    \
    X(IFDEF, "ifdef")                                                                              \
    X(IFNDEF, "ifndef")                                                                            \
    X(ELIF, "elif")                                                                                \
    X(ELIFDEF, "elifdef")                                                                          \
    X(ELIFNDEF, "elifndef")                                                                        \
    X(ELSE, "else")                                                                                \
    X(ENDIF, "endif")                                                                              \
    X(DEFINE, "define")                                                                            \
    X(UNDEF, "undef")                                                                              \
    X(PRAGMA, "pragma")                                                                            \
    X(INCLUDE, "include")                                                                          \
    X(INCLUDE_NEXT, "include_next")

typedef enum {
#define X(constant, name) DIRECTIVE_##constant,
    DIRECTIVE_KINDS(X)
#undef X
        DIRECTIVE_OTHER
} DirectiveKind;

typedef struct {
    DirectiveKind kind;
    uint32_t start, end; /* its tokens, from the # on */
    /* If it opens a branch: the directive that ends that, or else their count. */
    uint32_t branch_end;
} IndexedDirective;

typedef struct {
    TokenSpan tokens; /* with or without the code between the directives */
    const IndexedDirective *items;
    size_t count;
    size_t size; /* the tokens in all of them */
} Directives;

/* The index lives in `arena`, and points to `tokens`. */
Directives directives_find(Arena *arena, TokenSpan tokens);

static inline bool token_starts_directive(const Token *token)
{
    return token->starts_line && token_symbol(token) == '#';
}

static inline bool directive_opens_conditional(DirectiveKind kind)
{
    return kind <= DIRECTIVE_IFNDEF;
}

static inline bool directive_opens_branch(DirectiveKind kind)
{
    return kind <= DIRECTIVE_ELSE;
}
