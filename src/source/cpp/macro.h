/* Macros, with their history: a definition holds from a line of the user's file, so any part of
 * the file can be expanded after all of it was read. */
#pragma once

#include "source/cpp/token.h"

/* What a run of tokens is, as far as its own looks tell. Later ones override earlier ones. */
typedef enum {
    SHAPE_UNKNOWN,
    SHAPE_EMPTY,
    SHAPE_EXPRESSION,
    SHAPE_STATEMENT, /* whole statements that run from top to bottom */
    SHAPE_CONTROL,   /* the same with a loop, or a jump out of them */
    SHAPE_SYNTAX,    /* anything else: a type, an operator, the head of a loop */
} MacroShape;

struct Macro {
    int line; /* a header's macros have the line of the #include */
    bool removed, takes_arguments, variadic;
    bool from_system;
    TokenList parameters;
    TokenSpan body;

    MacroShape shape; /* found on first use */
    bool expanding;   /* so that it does not expand inside itself */
    bool runaway;     /* it passed the size limit once, and now stays as written */
};

/* These take what follows the directive's name, and ignore a malformed directive. A macro lives in
 * `arena`, and points into `definition`. */
void macro_define(Arena *arena, Words *words, TokenSpan definition, int line, bool from_system);
void macro_remove(Arena *arena, Words *words, TokenSpan name, int line);
/* Makes an earlier definition, or none if NULL, hold again. */
void macro_restore(Arena *arena, Words *words, Word *name, const Macro *earlier, int line);

/* The macro that `name` means on `line`, or NULL. */
Macro *macro_find(const Word *name, int line);
/* Which parameter `token` is, or NO_TOKEN. */
size_t macro_parameter(const Macro *macro, const Token *token);

/* The shape of a macro's body or of an argument, given the macros that hold on `line`. */
MacroShape macro_shape(Words *words, Macro *macro, int line);
MacroShape macro_argument_shape(Words *words, TokenSpan argument, int line);
