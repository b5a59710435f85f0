/* Declarations and types. The grammar takes one type and one name, so where unknown macros leave
 * several candidates, their spelling decides and the others are dropped. */
#include "source/repair/rewrite.h"

enum { LONGEST_RUN = 64 };

typedef enum {
    PLACE_BLOCK,
    PLACE_PARAMETER, /* the name is optional */
    PLACE_TYPE,      /* there is no name */
} DeclarationPlace;

static void member_declarations(Rewriter *r);
static void declarator(Rewriter *r, DeclarationPlace place);

static bool is_word(const Token *token)
{
    return token_is_name(token) || token_is_specifier(token);
}

/* Where the word at `ahead` ends, with what belongs to it: a tag and its body, or the arguments of
 * typeof or of a macro that more of the declaration follows. */
static size_t word_end(const Rewriter *r, size_t ahead)
{
    const Token *token = rewrite_peek(r, ahead);
    size_t next = ahead + 1;
    if (token_kind(token) == WORD_TAG) {
        size_t body = next;
        while (body - ahead < 4 && token_is_name(rewrite_peek(r, body)))
            body++;
        if (token_is(token, "enum") && token_symbol(rewrite_peek(r, body)) == ':')
            while (body - ahead < 8 && is_word(rewrite_peek(r, ++body)))
                continue;
        if (token_symbol(rewrite_peek(r, body)) == '{')
            return rewrite_after(r, body);
        return next + token_is_name(rewrite_peek(r, next));
    }
    if (token_symbol(rewrite_peek(r, next)) != '(')
        return next;
    size_t end = rewrite_after(r, next);
    if (end == next + 1)
        return next;
    if (token_kind(token) == WORD_TYPEOF || token_is(token, "_Atomic"))
        return end;
    const Token *after = rewrite_peek(r, end);
    bool continues = is_word(after) || token_symbol(after) == '*';
    return token_is_name(token) && continues && token_symbol(rewrite_peek(r, next + 1)) != '*'
               ? end
               : next;
}

static bool sees_pointer_group(const Rewriter *r, size_t ahead)
{
    if (token_symbol(rewrite_peek(r, ahead)) != '(')
        return false;
    bool convention = token_looks_like_macro(rewrite_peek(r, ahead + 1));
    return token_symbol(rewrite_peek(r, ahead + 1 + convention)) == '*' &&
           token_in(rewrite_peek(r, rewrite_after(r, ahead)), "([");
}

bool rewrite_sees_type(const Rewriter *r, size_t ahead)
{
    if (!token_is_name(rewrite_peek(r, ahead)))
        return token_is_specifier(rewrite_peek(r, ahead));
    size_t end = ahead, words = 0, stars = 0;
    for (; end - ahead < LONGEST_RUN && token_is_name(rewrite_peek(r, end)); words++)
        end = word_end(r, end);
    if (token_is_specifier(rewrite_peek(r, end)))
        return true;
    for (; stars < LONGEST_RUN && token_symbol(rewrite_peek(r, end)) == '*'; stars++)
        end++;
    const Token *next = rewrite_peek(r, end);
    if (token_kind(next) == WORD_END || token_in(next, "),"))
        return stars || (words > 1 && end - ahead == words);
    if (token_symbol(next) == '[')
        return stars || token_symbol(rewrite_peek(r, end + 1)) == ']';
    return token_kind(next) == WORD_QUALIFIER ||
           (token_symbol(next) == '(' && token_symbol(rewrite_peek(r, end + 1)) == '*' &&
            token_symbol(rewrite_peek(r, end + 2)) == ')');
}

static bool was_named(const Rewriter *r, const Token *name)
{
    enum { FURTHEST = 2000 };
    for (size_t back = 1; back <= r->at && back < FURTHEST; back++)
        if (r->tokens.items[r->at - back].word == name->word)
            return true;
    return false;
}

/* A name that starts a line after a macro more likely starts the next statement. */
bool rewrite_sees_declaration(const Rewriter *r)
{
    const Token *first = rewrite_peek(r, 0);
    if (!token_is_name(first))
        return token_is_specifier(first);
    size_t end = word_end(r, 0), stars = 0;
    const Token *second = rewrite_peek(r, end);
    if (token_is_specifier(second))
        return end == 1 && (!second->starts_line || token_kind(second) == WORD_QUALIFIER);
    if (token_is_name(second)) {
        const Token *third = rewrite_peek(r, end + 1);
        if (token_symbol(third) == '(')
            return end == 1 && !token_in_capitals(first) && !second->starts_line;
        return (is_word(third) || token_in(third, ";,=[*")) &&
               !(second->starts_line && token_in(third, "=[") && token_looks_like_macro(first) &&
                 was_named(r, second));
    }
    for (; stars < LONGEST_RUN && token_symbol(rewrite_peek(r, end)) == '*'; stars++)
        end++;
    if (sees_pointer_group(r, end))
        return token_in(rewrite_peek(r, rewrite_after(r, rewrite_after(r, end))), ";,=[") &&
               (token_symbol(rewrite_peek(r, rewrite_after(r, end))) == '(' ||
                rewrite_peek(r, end)->spaced);
    const Token *next = rewrite_peek(r, end + 1);
    return stars &&
           (token_kind(rewrite_peek(r, end)) == WORD_QUALIFIER ||
            (token_is_name(rewrite_peek(r, end)) && (is_word(next) || token_in(next, ";,=[("))));
}

static bool is_type_keyword(const Rewriter *r, size_t ahead)
{
    const Token *token = rewrite_peek(r, ahead);
    return token_kind(token) >= WORD_SIZE ||
           (token_is(token, "_Atomic") && word_end(r, ahead) > ahead + 1);
}

/* Of two names, whether the later is the better guess for a type or for the declared name. */
static bool is_better_name(const Token *later, const Token *earlier)
{
    return !token_looks_like_macro(later) || token_looks_like_macro(earlier);
}

/* How many of the next tokens are specifiers, the rest being the declarator. */
static size_t specifiers_length(const Rewriter *r, DeclarationPlace place)
{
    size_t end = 0, name = NO_TOKEN, last = NO_TOKEN;
    bool typed = false;
    for (size_t words = 0; words < LONGEST_RUN && is_word(rewrite_peek(r, end)); words++) {
        const Token *token = rewrite_peek(r, end);
        size_t next = word_end(r, end);
        if (place != PLACE_TYPE && name != NO_TOKEN && token_is_specifier(token) &&
            token->starts_line && !token_looks_like_macro(rewrite_peek(r, name)))
            return name; /* the semicolon is missing */
        if (token_is_specifier(token))
            name = NO_TOKEN;
        else if (typed && (name == NO_TOKEN || is_better_name(token, rewrite_peek(r, name))) &&
                 (next == end + 1 || !token_looks_like_macro(token)))
            name = end;
        typed |= token_is_name(token) || is_type_keyword(r, end);
        last = end;
        end = next;
    }
    bool pointer_follows = token_symbol(rewrite_peek(r, end)) == '*' ||
                           (token_symbol(rewrite_peek(r, end)) == '(' &&
                            token_symbol(rewrite_peek(r, end + 1)) == '*');
    if (place == PLACE_TYPE || pointer_follows || sees_pointer_group(r, end))
        return end;
    if (name != NO_TOKEN)
        return name;
    bool implicit_int = place == PLACE_BLOCK && last != NO_TOKEN && last > 0 &&
                        token_is_name(rewrite_peek(r, last)) &&
                        token_in(rewrite_peek(r, end), ";,=[");
    return implicit_int ? last : end;
}

static void enumerators(Rewriter *r)
{
    while (!rewrite_at_end(r)) {
        if (!token_is_name(rewrite_peek(r, 0))) {
            r->at += rewrite_after(r, 0);
            continue;
        }
        rewrite_copy(r);
        if (rewrite_accept(r, "="))
            rewrite_assignment(r);
        if (!rewrite_at_end(r))
            rewrite_expect(r, ",");
    }
}

static void tagged_type(Rewriter *r)
{
    bool is_enum = token_is(rewrite_peek(r, 0), "enum");
    rewrite_copy(r);
    while (token_is_name(rewrite_peek(r, 0)) && token_is_name(rewrite_peek(r, 1)))
        r->at++;
    if (token_is_name(rewrite_peek(r, 0)))
        rewrite_copy(r);
    else if (rewrite_at_end(r))
        rewrite_put(r, "_");
    while (!rewrite_at_end(r) && !rewrite_sees(r, '{'))
        r->at++;
    if (!rewrite_at_end(r))
        rewrite_group(r, "{}", is_enum ? enumerators : member_declarations);
}

/* The word that names the type: a keyword, else the likeliest name. NO_TOKEN for `unsigned`. */
static size_t find_base_type(const Rewriter *r, size_t length)
{
    size_t keyword = NO_TOKEN, name = NO_TOKEN;
    bool sized = false;
    for (size_t i = 0; i < length; i = word_end(r, i)) {
        const Token *token = rewrite_peek(r, i);
        if (token_kind(token) == WORD_SIZE)
            sized = true;
        else if (is_type_keyword(r, i))
            keyword = i;
        else if (token_is_name(token) &&
                 (name == NO_TOKEN || is_better_name(token, rewrite_peek(r, name))))
            name = i;
    }
    return keyword != NO_TOKEN || sized ? keyword : name;
}

static void copy_words(Rewriter *r, size_t length, WordKind kind)
{
    for (size_t i = 0; i < length; i = word_end(r, i)) {
        const Token *token = rewrite_peek(r, i);
        if (token_kind(token) == kind && word_end(r, i) == i + 1 && !token_is(token, "typedef"))
            LIST_PUSH(r->arena, &r->out, (Lexeme){token->word->standard, token->line});
    }
}

/* Writes the next `length` tokens in the order storage, qualifiers, size, type. */
static void specifiers(Rewriter *r, size_t length, bool with_storage)
{
    size_t end = r->at + length, base = find_base_type(r, length);
    bool is_typedef = false;
    for (size_t i = 0; with_storage && !is_typedef && i < length; i = word_end(r, i)) {
        is_typedef = token_is(rewrite_peek(r, i), "typedef");
        if (is_typedef)
            LIST_PUSH(r->arena, &r->out, (Lexeme){"typedef", rewrite_peek(r, i)->line});
    }
    if (with_storage && !is_typedef)
        copy_words(r, length, WORD_STORAGE);
    copy_words(r, length, WORD_QUALIFIER);
    size_t written = r->out.count;
    if (base == NO_TOKEN || token_kind(rewrite_peek(r, base)) == WORD_TYPE)
        copy_words(r, length, WORD_SIZE);
    if (base != NO_TOKEN) {
        r->at += base;
        if (token_kind(rewrite_peek(r, 0)) == WORD_TAG)
            rewrite_part(r, word_end(r, 0), tagged_type);
        else if (token_is(rewrite_peek(r, 0), "_Atomic"))
            rewrite_replace(r, "_Atomic int");
        else
            rewrite_copy(r);
    }
    if (r->out.count == written)
        rewrite_put(r, "int");
    r->at = end;
}

static void parameter(Rewriter *r)
{
    if (!rewrite_accept(r, "...")) {
        specifiers(r, specifiers_length(r, PLACE_PARAMETER), true);
        declarator(r, PLACE_PARAMETER);
    }
}

void rewrite_parameters(Rewriter *r)
{
    for (bool first = true; !rewrite_at_end(r) && !rewrite_sees(r, '{'); first = false) {
        if (!first)
            rewrite_expect(r, ",");
        parameter(r);
        while (!rewrite_at_end(r) && !token_in(rewrite_peek(r, 0), ",;{"))
            r->at += rewrite_after(r, 0);
        if (rewrite_sees(r, ';'))
            break;
    }
}

static void array_size(Rewriter *r)
{
    while (token_kind(rewrite_peek(r, 0)) == WORD_QUALIFIER ||
           token_is(rewrite_peek(r, 0), "static"))
        rewrite_copy(r);
    if (rewrite_sees_expression(r) && token_kind(rewrite_peek(r, rewrite_sees(r, '*'))) != WORD_END)
        rewrite_assignment(r);
}

static void pointers(Rewriter *r, DeclarationPlace place)
{
    for (bool starred = false;;) {
        const Token *token = rewrite_peek(r, 0), *next = rewrite_peek(r, 1);
        bool is_macro =
            token_is_name(token) &&
            (place == PLACE_TYPE || token_symbol(next) == '*' ||
             token_kind(next) == WORD_QUALIFIER ||
             (token_is_name(next) && is_better_name(next, token) && !next->starts_line));
        starred |= token_symbol(token) == '*';
        if (token_symbol(token) == '*' || (starred && token_kind(token) == WORD_QUALIFIER))
            rewrite_copy(r);
        else if (is_macro || token_kind(token) == WORD_QUALIFIER)
            r->at++;
        else
            return;
    }
}

static void block_declarator(Rewriter *r)
{
    declarator(r, PLACE_BLOCK);
}

static void parameter_declarator(Rewriter *r)
{
    declarator(r, PLACE_PARAMETER);
}

static void type_declarator(Rewriter *r)
{
    declarator(r, PLACE_TYPE);
}

static void declarator_suffixes(Rewriter *r)
{
    while (token_in(rewrite_peek(r, 0), "([")) {
        if (rewrite_sees(r, '('))
            rewrite_group(r, "()", rewrite_parameters);
        else
            rewrite_group(r, "[]", array_size);
    }
}

static void declarator(Rewriter *r, DeclarationPlace place)
{
    static RewriteRule *const INNER[] = {block_declarator, parameter_declarator, type_declarator};
    pointers(r, place);
    bool grouped =
        rewrite_sees(r, '(') && (place == PLACE_BLOCK || token_symbol(rewrite_peek(r, 1)) == '*' ||
                                 sees_pointer_group(r, 0));
    if (token_is_name(rewrite_peek(r, 0)))
        rewrite_copy(r);
    else if (grouped)
        rewrite_group(r, "()", INNER[place]);
    else if (place == PLACE_BLOCK)
        rewrite_put(r, "_");
    declarator_suffixes(r);
}

/* Drops attribute macros and `asm("name")` after a declarator. */
static void skip_trailers(Rewriter *r)
{
    size_t end = 0;
    for (size_t words = 0; words < LONGEST_RUN; words++) {
        const Token *token = rewrite_peek(r, end);
        if (!token_looks_like_macro(token) && token_kind(token) != WORD_ASM)
            break;
        end = token_symbol(rewrite_peek(r, end + 1)) == '(' ? rewrite_after(r, end + 1) : end + 1;
    }
    if (token_in(rewrite_peek(r, end), ";,={"))
        r->at += end;
}

static void declaration(Rewriter *r, bool is_member)
{
    size_t written = r->out.count;
    specifiers(r, specifiers_length(r, PLACE_BLOCK), !is_member);
    const char *first = written < r->out.count ? r->out.items[written].text : "";
    bool tag_alone =
        rewrite_sees(r, ';') &&
        (strcmp(first, "struct") == 0 || strcmp(first, "union") == 0 || strcmp(first, "enum") == 0);
    bool is_typedef = strcmp(first, "typedef") == 0;
    for (size_t count = 0; !tag_alone && (count == 0 || rewrite_accept(r, ",")); count++) {
        declarator(r, PLACE_BLOCK);
        bool is_function = r->at && token_symbol(span_at(r->tokens, r->at - 1)) == ')';
        skip_trailers(r);
        if (is_member ? rewrite_accept(r, ":") : !is_typedef && rewrite_accept(r, "=")) {
            (is_member ? rewrite_assignment : rewrite_initializer)(r);
        } else if (is_function && count == 0 && !is_member && !is_typedef && rewrite_sees(r, '{')) {
            rewrite_block(r);
            return;
        }
    }
    rewrite_expect(r, ";");
}

static void member_declarations(Rewriter *r)
{
    while (!rewrite_at_end(r)) {
        size_t start = r->at;
        if (is_word(rewrite_peek(r, 0)))
            declaration(r, true);
        r->at += r->at == start;
    }
}

void rewrite_declaration(Rewriter *r)
{
    declaration(r, false);
}

void rewrite_type(Rewriter *r)
{
    specifiers(r, specifiers_length(r, PLACE_TYPE), false);
    declarator(r, PLACE_TYPE);
}

void rewrite_specifiers(Rewriter *r)
{
    specifiers(r, specifiers_length(r, PLACE_TYPE), true);
}

bool rewrite_old_parameter(Rewriter *r, const Word *name)
{
    size_t written = r->out.count;
    specifiers(r, specifiers_length(r, PLACE_BLOCK), true);
    for (size_t typed = r->out.count; !rewrite_at_end(r) && !rewrite_sees(r, ';');) {
        declarator(r, PLACE_BLOCK);
        for (size_t i = typed; i < r->out.count; i++)
            if (r->out.items[i].text == name->standard)
                return true;
        r->out.count = typed;
        while (!rewrite_at_end(r) && !token_in(rewrite_peek(r, 0), ",;"))
            r->at += rewrite_after(r, 0);
        r->at += rewrite_sees(r, ',');
    }
    r->at++;
    r->out.count = written;
    return false;
}
