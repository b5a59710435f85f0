#include "source/language.h"

#include "base/files/file.h"
#include "base/text.h"

/* Those with text that the reader could mistake for C functions. */
static const struct {
    const char *name, *files;
} OTHER_LANGUAGES[] = {
    {"C++", "*.cc *.cpp *.cxx *.c++ *.hh *.hpp *.hxx"},
    {"C#", "*.cs"},
    {"Go", "*.go"},
    {"HTML", "*.html *.htm"},
    {"Java", "*.java"},
    {"JavaScript", "*.js *.mjs"},
    {"Markdown", "*.md"},
    {"PHP", "*.php"},
    {"Python", "*.py"},
    {"Rust", "*.rs"},
    {"TypeScript", "*.ts"},
    {"a shell script", "*.sh *.bash"},
};

bool language_is_c(const char *path)
{
    return text_matches(file_name(path), "*.[chi] *.inc *.inl *.def");
}

const char *language_other_than_c(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(OTHER_LANGUAGES); i++)
        if (text_matches(file_name(path), OTHER_LANGUAGES[i].files))
            return OTHER_LANGUAGES[i].name;
    return NULL;
}

static bool starts_statement(TokenSpan code, size_t at)
{
    return at == 0 || token_in(span_at(code, at - 1), ";{}");
}

static bool is_cpp_at(TokenSpan code, size_t at)
{
    const Token *first = span_at(code, at), *second = span_at(code, at + 1);
    const Token *third = span_at(code, at + 2);
    if (token_symbol(second) == ':' && token_symbol(third) == ':')
        return !second->spaced && !third->spaced && token_is_name(span_at(code, at + 3));
    if (!starts_statement(code, at))
        return false;
    if (token_is(first, "template"))
        return token_symbol(second) == '<';
    if (token_is(first, "using"))
        return token_is(second, "namespace");
    return token_among(first, "class namespace") && token_is_name(second) &&
           (token_symbol(third) == '{' ||
            token_among(span_at(code, at + 3), "public private protected"));
}

bool language_has_cpp(TokenSpan code)
{
    for (size_t i = 0; i < code.count; i++)
        if (token_is_name(&code.items[i]) && is_cpp_at(code, i))
            return true;
    return false;
}
