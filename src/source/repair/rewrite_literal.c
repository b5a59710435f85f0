/* Numbers, characters and strings, in the forms that the grammar knows. */
#include "source/repair/rewrite.h"

static size_t digits_length(const char *text, const char *digits)
{
    size_t size = strspn(text, digits);
    while (size && text[size] == '\'' && strspn(text + size + 1, digits))
        size += 1 + strspn(text + size + 1, digits);
    return size;
}

/* Cuts off a suffix that the grammar lacks, such as that of 2.0i. */
void rewrite_number(Rewriter *r)
{
    static const char DECIMAL[] = "0123456789", HEX[] = "0123456789abcdefABCDEF";
    const char *text = rewrite_peek(r, 0)->word->text, *at = text, *digits = DECIMAL;
    if (at[0] == '0' && at[1] && strchr("xXbB", at[1])) {
        const char *based = (at[1] | 0x20) == 'x' ? HEX : DECIMAL;
        if (strspn(at + 2, based)) {
            digits = based;
            at += 2;
        }
    }
    at += digits_length(at, digits);
    if (*at == '.')
        at += 1 + digits_length(at + 1, digits);
    if (*at && strchr("eEpP", *at)) {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (strspn(exponent, DECIMAL))
            at = exponent + digits_length(exponent, DECIMAL);
    }
    at += strspn(at, "uUlLfFdD");
    rewrite_replace(r, *at ? arena_copy(r->arena, text, (size_t)(at - text)) : text);
}

static bool has_plain_escapes(const char *text)
{
    for (const char *at = text; (at = strchr(at, '\\')); at += 2) {
        size_t wanted = at[1] == 'x' ? 1 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        if (strspn(at + 2, "0123456789abcdefABCDEF") < wanted)
            return false;
    }
    return true;
}

/* A raw string, or a literal that is malformed, becomes an empty one. */
void rewrite_quoted(Rewriter *r)
{
    const Token *token = rewrite_peek(r, 0);
    const char *text = token->word->text, *quote = strpbrk(text, "\"'");
    bool raw = quote > text && quote[-1] == 'R';
    if (raw || !has_plain_escapes(quote) || strcmp(quote, "''") == 0)
        text = token_kind(token) == WORD_STRING ? "\"\"" : "'\\0'";
    rewrite_replace(r, text);
}

static bool is_string(const Token *token)
{
    return token_kind(token) == WORD_STRING;
}

/* How many tokens the string, or the macro for one, takes at `ahead`; 0 if there is none. */
static size_t string_piece(const Rewriter *r, size_t ahead)
{
    const Token *token = rewrite_peek(r, ahead);
    if (token_is_name(token) && token_symbol(rewrite_peek(r, ahead + 1)) == '(')
        return rewrite_after(r, ahead + 1) - ahead;
    return token_is_name(token) || is_string(token);
}

bool rewrite_sees_strings(const Rewriter *r)
{
    enum { MOST_MACROS = 8 };
    for (size_t ahead = 0, i = 0; i < MOST_MACROS; ahead += string_piece(r, ahead), i++)
        if (is_string(rewrite_peek(r, ahead)))
            return true;
    return false;
}

/* `"%" PRIu64 STR(x)`. The grammar wants a literal among the first two, and no calls. */
void rewrite_strings(Rewriter *r)
{
    bool literal = false;
    for (size_t length; (length = string_piece(r, 0));) {
        size_t next = r->at + length;
        if (is_string(rewrite_peek(r, 0))) {
            rewrite_quoted(r);
            literal = true;
        } else if (literal && !token_looks_like_macro(rewrite_peek(r, 0)) &&
                   rewrite_peek(r, 0)->starts_line && !is_string(rewrite_peek(r, length))) {
            break; /* the next statement, after a missing semicolon */
        } else if (literal || is_string(rewrite_peek(r, length))) {
            rewrite_copy(r);
        }
        r->at = next;
    }
}
