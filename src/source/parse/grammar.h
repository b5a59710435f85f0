/* The parts of the C grammar that the graph builder knows by name. Private to src/source. */
#pragma once

#include <stdint.h>
#include <tree_sitter/api.h>

/* A role, then the names of the node types that play it. */
#define ROLES(X)                                                                                   \
    X(PUNCTUATION, "(", ")", "{", "}", "[", "]", ";", ",", "comment")                              \
    X(QUOTED, "string_literal", "char_literal")                                                    \
    X(UNEVALUATED, "sizeof_expression", "alignof_expression", "offsetof_expression",               \
      "attribute_specifier", "attribute_declaration", "ms_declspec_modifier", "alignas_qualifier", \
      "macro_type_specifier", "concatenated_string", "struct_specifier", "union_specifier",        \
      "enum_specifier")                                                                            \
    X(IDENTIFIER, "identifier")                                                                    \
    X(LABEL_NAME, "statement_identifier")                                                          \
    X(NUMBER, "number_literal")                                                                    \
    X(TRUE, "true")                                                                                \
    X(FALSE, "false")                                                                              \
    X(AND, "&&")                                                                                   \
    X(OR, "||")                                                                                    \
    X(NOT, "!")                                                                                    \
    X(EQUALS, "=")                                                                                 \
    X(DEFAULT, "default")                                                                          \
    X(FUNCTION, "function_definition")                                                             \
    X(PARAMETERS, "parameter_list")                                                                \
    X(PARAMETER, "parameter_declaration")                                                          \
    X(DECLARATION, "declaration")                                                                  \
    X(STORAGE_CLASS, "storage_class_specifier")                                                    \
    X(INIT_DECLARATOR, "init_declarator")                                                          \
    X(FUNCTION_DECLARATOR, "function_declarator")                                                  \
    X(DERIVED_DECLARATOR, "pointer_declarator", "array_declarator")                                \
    X(WRAPPED_DECLARATOR, "parenthesized_declarator", "attributed_declarator")                     \
    X(ENUMERATOR, "enumerator")                                                                    \
    X(BLOCK, "compound_statement")                                                                 \
    X(EXPRESSION_STATEMENT, "expression_statement")                                                \
    X(IF, "if_statement")                                                                          \
    X(SWITCH, "switch_statement")                                                                  \
    X(CASE, "case_statement")                                                                      \
    X(WHILE, "while_statement")                                                                    \
    X(DO, "do_statement")                                                                          \
    X(FOR, "for_statement")                                                                        \
    X(BREAK, "break_statement")                                                                    \
    X(CONTINUE, "continue_statement")                                                              \
    X(RETURN, "return_statement")                                                                  \
    X(GOTO, "goto_statement")                                                                      \
    X(LABELED, "labeled_statement")                                                                \
    X(ASM_LABELS, "gnu_asm_goto_list")                                                             \
    X(PARENTHESES, "parenthesized_expression")                                                     \
    X(COMMA, "comma_expression")                                                                   \
    X(CONDITIONAL, "conditional_expression")                                                       \
    X(BINARY, "binary_expression")                                                                 \
    X(UNARY, "unary_expression")                                                                   \
    X(ASSIGNMENT, "assignment_expression")                                                         \
    X(UPDATE, "update_expression")                                                                 \
    X(ACCESS, "subscript_expression", "field_expression", "pointer_expression")                    \
    X(CAST, "cast_expression")                                                                     \
    X(CALL, "call_expression")

#define FIELDS(X)                                                                                  \
    X(ALTERNATIVE, "alternative")                                                                  \
    X(ARGUMENT, "argument")                                                                        \
    X(ARGUMENTS, "arguments")                                                                      \
    X(BODY, "body")                                                                                \
    X(CONDITION, "condition")                                                                      \
    X(CONSEQUENCE, "consequence")                                                                  \
    X(DECLARATOR, "declarator")                                                                    \
    X(FUNCTION, "function")                                                                        \
    X(GOTO_LABELS, "goto_labels")                                                                  \
    X(INITIALIZER, "initializer")                                                                  \
    X(LABEL, "label")                                                                              \
    X(LEFT, "left")                                                                                \
    X(NAME, "name")                                                                                \
    X(OPERATOR, "operator")                                                                        \
    X(PARAMETERS, "parameters")                                                                    \
    X(RIGHT, "right")                                                                              \
    X(SYMBOL, "symbol")                                                                            \
    X(TYPE, "type")                                                                                \
    X(UPDATE, "update")                                                                            \
    X(VALUE, "value")

/* What a node is. */
typedef enum {
    ROLE_OTHER,
#define X(constant, ...) ROLE_##constant,
    ROLES(X)
#undef X
} GrammarRole;

/* What a node is to its parent. */
typedef enum {
    FIELD_OTHER,
#define X(constant, name) FIELD_##constant,
    FIELDS(X)
#undef X
} GrammarField;

typedef struct {
    uint16_t type; /* as in GraphNode */
    GrammarRole role;
} GrammarSymbol;

/* Any thread may call these. */
GrammarSymbol grammar_symbol(TSSymbol symbol);
/* That of a node type that the grammar has. */
GrammarSymbol grammar_symbol_named(const char *name);
GrammarField grammar_field(TSFieldId field);
