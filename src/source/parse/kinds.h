/* The tokens and the nodes that the direct parser knows, each with the grammar's name for it. */
#pragma once

#include <stdbool.h>

/* clang-format off */
/* Tokens that are spelled as they are named. The order within each list sets the ranges below. */
#define SYNTAX_SIGNS(X)                                                                            \
    X(OPEN, "(") X(CLOSE, ")") X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}") X(OPEN_SQUARE, "[")          \
    X(CLOSE_SQUARE, "]") X(SEMICOLON, ";") X(COMMA, ",") X(COLON, ":") X(QUESTION, "?")            \
    X(DOT, ".") X(ARROW, "->") X(ELLIPSIS, "...") X(NOT, "!") X(TILDE, "~") X(INCREMENT, "++")     \
    X(DECREMENT, "--") X(PLUS, "+") X(MINUS, "-") X(STAR, "*") X(SLASH, "/") X(PERCENT, "%")       \
    X(OR, "||") X(AND, "&&") X(BAR, "|") X(CARET, "^") X(AMPERSAND, "&") X(EQUAL, "==")            \
    X(UNEQUAL, "!=") X(GREATER, ">") X(AT_LEAST, ">=") X(AT_MOST, "<=") X(LESS, "<")               \
    X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") X(ASSIGN, "=") X(MULTIPLY_BY, "*=")                   \
    X(DIVIDE_BY, "/=") X(MODULO_BY, "%=") X(ADD_TO, "+=") X(SUBTRACT_FROM, "-=")                   \
    X(SHIFT_LEFT_BY, "<<=") X(SHIFT_RIGHT_BY, ">>=") X(AND_WITH, "&=") X(XOR_WITH, "^=")           \
    X(OR_WITH, "|=")

#define SYNTAX_KEYWORDS(X)                                                                         \
    X(IF, "if") X(ELSE, "else") X(SWITCH, "switch") X(CASE, "case") X(DEFAULT, "default")          \
    X(WHILE, "while") X(DO, "do") X(FOR, "for") X(RETURN, "return") X(BREAK, "break")              \
    X(CONTINUE, "continue") X(GOTO, "goto") X(TYPEDEF, "typedef") X(EXTERN, "extern")              \
    X(STATIC, "static") X(AUTO, "auto") X(REGISTER, "register") X(INLINE, "inline")                \
    X(THREAD, "__thread") X(CONST, "const") X(VOLATILE, "volatile") X(RESTRICT, "restrict")        \
    X(ATOMIC, "_Atomic") X(SIGNED, "signed") X(UNSIGNED, "unsigned") X(LONG, "long")               \
    X(SHORT, "short") X(STRUCT, "struct") X(UNION, "union") X(ENUM, "enum")

/* Keywords of expressions alone, which are plain names in a type or a declarator. */
#define SYNTAX_VALUE_WORDS(X)                                                                      \
    X(SIZEOF, "sizeof") X(NULL, "NULL") X(NULLPTR, "nullptr") X(TRUE, "true") X(FALSE, "false")

#define SYNTAX_NODES(X)                                                                            \
    X(NUMBER, "number_literal") X(CHARACTER, "char_literal") X(STRING, "string_literal")           \
    X(STRINGS, "concatenated_string") X(NULL_VALUE, "null") X(TYPE_NAME, "type_identifier")        \
    X(FIELD_NAME, "field_identifier") X(LABEL_NAME, "statement_identifier")                        \
    X(DEFINITION, "function_definition") X(DECLARATION, "declaration")                             \
    X(TYPE_DEFINITION, "type_definition") X(STORAGE_CLASS, "storage_class_specifier")              \
    X(QUALIFIER, "type_qualifier") X(SIZED_TYPE, "sized_type_specifier")                           \
    X(MACRO_TYPE, "macro_type_specifier") X(STRUCT_TYPE, "struct_specifier")                       \
    X(UNION_TYPE, "union_specifier") X(ENUM_TYPE, "enum_specifier")                                \
    X(MEMBERS, "field_declaration_list") X(MEMBER, "field_declaration")                            \
    X(BITFIELD, "bitfield_clause") X(ENUMERATORS, "enumerator_list") X(ENUMERATOR, "enumerator")   \
    X(TYPE, "type_descriptor") X(PARAMETERS, "parameter_list")                                     \
    X(PARAMETER, "parameter_declaration") X(VARIADIC, "variadic_parameter")                        \
    X(INIT_DECLARATOR, "init_declarator") X(POINTER_TO, "pointer_declarator")                      \
    X(ABSTRACT_POINTER, "abstract_pointer_declarator") X(FUNCTION_OF, "function_declarator")       \
    X(ABSTRACT_FUNCTION, "abstract_function_declarator") X(ARRAY_OF, "array_declarator")           \
    X(ABSTRACT_ARRAY, "abstract_array_declarator") X(GROUP, "parenthesized_declarator")            \
    X(ABSTRACT_GROUP, "abstract_parenthesized_declarator") X(INITIALIZERS, "initializer_list")     \
    X(DESIGNATED, "initializer_pair") X(INDEX_DESIGNATOR, "subscript_designator")                  \
    X(RANGE_DESIGNATOR, "subscript_range_designator") X(FIELD_DESIGNATOR, "field_designator")      \
    X(BLOCK, "compound_statement") X(EXPRESSION_STATEMENT, "expression_statement")                 \
    X(IF_STATEMENT, "if_statement") X(ELSE_CLAUSE, "else_clause")                                  \
    X(SWITCH_STATEMENT, "switch_statement") X(CASE_STATEMENT, "case_statement")                    \
    X(WHILE_STATEMENT, "while_statement") X(DO_STATEMENT, "do_statement")                          \
    X(FOR_STATEMENT, "for_statement") X(RETURN_STATEMENT, "return_statement")                      \
    X(BREAK_STATEMENT, "break_statement") X(CONTINUE_STATEMENT, "continue_statement")              \
    X(GOTO_STATEMENT, "goto_statement") X(LABELED_STATEMENT, "labeled_statement")                  \
    X(SEQUENCE, "comma_expression") X(CONDITIONAL, "conditional_expression")                       \
    X(ASSIGNMENT, "assignment_expression") X(BINARY, "binary_expression")                          \
    X(UNARY, "unary_expression") X(UPDATE, "update_expression") X(CAST, "cast_expression")         \
    X(SIZE, "sizeof_expression") X(COMPOUND_LITERAL, "compound_literal_expression")                \
    X(ARGUMENTS, "argument_list") X(CALL, "call_expression") X(ACCESS, "field_expression")         \
    X(POINTER, "pointer_expression") X(SUBSCRIPT, "subscript_expression")                          \
    X(PARENTHESES, "parenthesized_expression")

#define SYNTAX_KINDS(X)                                                                            \
    SYNTAX_SIGNS(X) SYNTAX_KEYWORDS(X) X(PRIMITIVE, "primitive_type") SYNTAX_VALUE_WORDS(X)        \
    X(NAME, "identifier") SYNTAX_NODES(X)
/* clang-format on */

typedef enum {
    KIND_END,     /* past the last token */
    KIND_FOREIGN, /* a token that only the grammar knows */
#define X(constant, name) KIND_##constant,
    SYNTAX_KINDS(X)
#undef X
        KIND_COUNT
} SyntaxKind;

static inline bool kind_among(SyntaxKind kind, SyntaxKind first, SyntaxKind last)
{
    return kind >= first && kind <= last;
}

static inline bool kind_is_word(SyntaxKind kind)
{
    return kind_among(kind, KIND_IF, KIND_NAME);
}

/* Whether a type or a declarator takes it for a name. */
static inline bool kind_is_name(SyntaxKind kind)
{
    return kind_among(kind, KIND_SIZEOF, KIND_NAME);
}

/* Whether it is a keyword that starts a type. */
static inline bool kind_starts_type(SyntaxKind kind)
{
    return kind_among(kind, KIND_CONST, KIND_PRIMITIVE);
}
