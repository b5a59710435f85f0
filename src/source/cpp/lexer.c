#include "source/cpp/lexer.h"

#include <utf8proc.h>

Lexer lexer_start(Words *words, SourceText source)
{
    return (Lexer){.words = words, .source = source, .at = source.text, .line = 1};
}

Lexer lexer_start_text(Words *words, const char *text)
{
    return lexer_start(words, (SourceText){.text = text, .size = strlen(text)});
}

/* Pasted code comes with no-break and zero-width spaces, and other characters that do not show. */
static size_t wide_space_length(const char *at)
{
    if ((unsigned char)at[0] < 0x80)
        return 0;
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &character);
    utf8proc_category_t kind = utf8proc_category(character);
    return kind == UTF8PROC_CATEGORY_ZS || kind == UTF8PROC_CATEGORY_CF ? (size_t)size : 0;
}

static const char *skip_comment(Lexer *lexer, const char *at)
{
    const char *end = strstr(at + 2, "*/");
    end = end ? end + 2 : strchr(at, '\0');
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        lexer->line++;
    return end;
}

static void skip_space(Lexer *lexer)
{
    const char *at = lexer->at;
    while (*at) {
        if (*at == '\n') {
            lexer->line++;
            lexer->in_line = false;
            at++;
        } else if ((unsigned char)*at <= ' ') {
            at++;
        } else if (at[0] == '/' && at[1] == '*') {
            at = skip_comment(lexer, at);
        } else if (at[0] == '/' && at[1] == '/') {
            at = strchrnul(at, '\n');
        } else if (wide_space_length(at)) {
            at += wide_space_length(at);
        } else {
            break;
        }
    }
    lexer->at = at;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool continues_name(const char *at)
{
    unsigned char c = (unsigned char)*at;
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(*at) || c == '_' || c == '$' ||
           (c >= 0x80 && !wide_space_length(at)) || (c == '\\' && (at[1] | 0x20) == 'u');
}

static const char *scan_number(const char *at)
{
    for (at++;; at++) {
        bool sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool separator = *at == '\'' && continues_name(at + 1);
        if (!sign && !separator && *at != '.' && !continues_name(at))
            return at;
    }
}

/* An unclosed string takes the rest of its line. An unclosed ' is more likely an apostrophe. */
static const char *scan_quoted(const char *quote, WordKind *kind)
{
    enum { LONGEST_CHARACTER = 64 };
    const char *at = quote + 1;
    while (*at && *at != '\n' && *at != *quote && (*quote == '"' || at - quote < LONGEST_CHARACTER))
        at += at[0] == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    if (*at != *quote) {
        *kind = WORD_STRAY;
        return *quote == '"' ? at : quote + 1;
    }
    *kind = *quote == '"' ? WORD_STRING : WORD_CHARACTER;
    return at + 1;
}

/* GNU C has R"tag(...)tag". */
static const char *scan_raw_string(const char *quote, WordKind *kind)
{
    enum { LONGEST_TAG = 16 };
    size_t tag = strcspn(quote + 1, "()\\\" \n");
    if (tag > LONGEST_TAG || quote[1 + tag] != '(')
        return scan_quoted(quote, kind);
    const char *at = quote + tag + 2;
    while (*at && !(*at == ')' && strncmp(at + 1, quote + 1, tag) == 0 && at[1 + tag] == '"'))
        at++;
    *kind = *at ? WORD_STRING : WORD_STRAY;
    return *at ? at + tag + 2 : at;
}

static const char *scan_name(const char *start, WordKind *kind)
{
    const char *at = start;
    while (continues_name(at))
        at++;
    *kind = WORD_NAME;
    if (*at != '"' && *at != '\'')
        return at;
    bool raw = at[-1] == 'R' && *at == '"';
    size_t prefix = (size_t)(at - start) - raw;
    if (prefix == 0 || (prefix == 1 && strchr("LuU", *start)) ||
        (prefix == 2 && strncmp(start, "u8", 2) == 0))
        return raw ? scan_raw_string(at, kind) : scan_quoted(at, kind);
    return at;
}

static size_t punctuator_length(const char *at)
{
    char first = at[0], second = at[1];
    if (first == '.')
        return second == '.' && at[2] == '.' ? 3 : 1;
    if (first == second && strchr("<>", first))
        return at[2] == '=' ? 3 : 2;
    if ((first == second && strchr("+-&|#", first)) || (first == '-' && second == '>') ||
        (second == '=' && strchr("+-*/%&|^<>=!", first)))
        return 2;
    return 1;
}

typedef struct {
    const char *text;
    size_t size;
    WordKind kind;
} Spelling;

static Spelling scan_token(Lexer *lexer)
{
    static const char *const DIGRAPHS[][2] = {{"%:%:", "##"}, {"%:", "#"}, {"<%", "{"},
                                              {"%>", "}"},    {"<:", "["}, {":>", "]"}};
    const char *start = lexer->at;
    for (size_t i = 0; (*start == '%' || *start == '<' || *start == ':') && i < COUNT_OF(DIGRAPHS);
         i++) {
        if (strncmp(start, DIGRAPHS[i][0], strlen(DIGRAPHS[i][0])) == 0) {
            lexer->at += strlen(DIGRAPHS[i][0]);
            return (Spelling){DIGRAPHS[i][1], strlen(DIGRAPHS[i][1]), WORD_PUNCTUATOR};
        }
    }
    WordKind kind = WORD_NUMBER;
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]))) {
        lexer->at = scan_number(start);
    } else if (continues_name(start)) {
        lexer->at = scan_name(start, &kind);
    } else if (*start == '"' || *start == '\'') {
        lexer->at = scan_quoted(start, &kind);
    } else {
        kind = strchr("@`\\\x7f", *start) ? WORD_STRAY : WORD_PUNCTUATOR;
        lexer->at += punctuator_length(start);
    }
    return (Spelling){start, (size_t)(lexer->at - start), kind};
}

static void count_joined_lines(Lexer *lexer)
{
    size_t offset = (size_t)(lexer->at - lexer->source.text);
    while (lexer->joins_passed < lexer->source.joins.count &&
           lexer->source.joins.items[lexer->joins_passed] <= offset) {
        lexer->joins_passed++;
        lexer->line++;
    }
}

bool lexer_next(Lexer *lexer, Token *token)
{
    for (;;) {
        const char *before = lexer->at;
        skip_space(lexer);
        if (!*lexer->at)
            return false;
        count_joined_lines(lexer);
        *token = (Token){
            .line = lexer->line, .spaced = lexer->at > before, .starts_line = !lexer->in_line};
        lexer->start = lexer->at;
        Spelling spelling = scan_token(lexer);
        for (size_t i = 1; spelling.kind == WORD_STRING && i < spelling.size; i++)
            lexer->line += spelling.text[i] == '\n';
        if (token->starts_line)
            lexer->in_directive = spelling.size == 1 && spelling.text[0] == '#';
        lexer->in_line = true;
        if (lexer->in_directive || !lexer->directives_only) {
            token->word = words_add(lexer->words, spelling.text, spelling.size, spelling.kind);
            return true;
        }
    }
}
