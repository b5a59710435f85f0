#include "source/repair/head.h"

enum {
    DEEPEST_DECLARATOR = 16,
    LONGEST_HEAD = 256,
    MOST_OLD_DECLARATIONS = 64,
    LONGEST_OLD_HEAD = 2048
};

static size_t skip_forward(const HeadFinder *finder, size_t index)
{
    bool opens = token_in(finder_at(finder, index), "([{") && finder->partners[index] != NO_TOKEN;
    return (opens ? finder->partners[index] : index) + 1;
}

static ListKind classify_list(const HeadFinder *finder, size_t open)
{
    size_t close = finder->partners[open];
    if (close == open + 1 || (close == open + 2 && token_is(finder_at(finder, open + 1), "void")))
        return LIST_PROTOTYPE;
    ListKind kind = LIST_NAMES;
    for (size_t i = open + 1; i < close; i = skip_forward(finder, i)) {
        const Token *token = finder_at(finder, i), *before = finder_at(finder, i - 1);
        bool first = token_in(before, "(,");
        if (token_is_name(token) ? !first && token_kind(before) != WORD_TAG
                                 : token_is(token, "..."))
            kind = LIST_PROTOTYPE;
        else if (token_is_specifier(token) || (token_in(token, "*([{") && !first))
            kind = kind == LIST_NAMES ? LIST_TYPES : kind;
        else if (!token_is_name(token) && !token_in(token, ",;"))
            return LIST_INVALID;
    }
    return kind;
}

static bool may_end_type(const Token *token)
{
    return token_is_name(token) || token_is_specifier(token) || token_symbol(token) == '*';
}

/* In `X (a)(...)`, whether X is a macro that makes the name, rather than the type. */
static bool is_name_macro(const HeadFinder *finder, size_t open)
{
    size_t close = finder->partners[open];
    const Token *before = finder_at(finder, open - 2);
    if (close == open + 3 && token_looks_like_macro(finder_at(finder, open + 1)))
        return !token_is_name(finder_at(finder, open + 2)); /* `(CALLCONV name)` */
    if (close != open + 2)
        return true;
    return token_in_capitals(finder_at(finder, open - 1)) && may_end_type(before) &&
           token_kind(before) != WORD_STORAGE && !token_looks_like_macro(before);
}

/* Whether the parentheses at `open` are those of `type MACRO(name(...))`. */
static bool wraps_declarator(const HeadFinder *finder, size_t open)
{
    return token_looks_like_macro(finder_at(finder, open - 1)) &&
           may_end_type(finder_at(finder, open - 2)) &&
           token_is_name(finder_at(finder, open + 1)) &&
           !token_looks_like_macro(finder_at(finder, open + 1)) &&
           finder_partner(finder, open + 2, '(') == finder->partners[open] - 1 &&
           classify_list(finder, open + 2) == LIST_PROTOTYPE;
}

/* The name in `((name))`, however many parentheses end at `close`; or NO_TOKEN. */
static size_t enclosed_name(const HeadFinder *finder, size_t close)
{
    size_t open = finder_partner(finder, close, ')');
    if (open == NO_TOKEN || close - open > DEEPEST_DECLARATOR)
        return NO_TOKEN;
    for (; finder_partner(finder, open, '(') == close; close--)
        open++;
    return open == close && token_is_name(finder_at(finder, open)) ? open : NO_TOKEN;
}

/* Finds the name that goes with the parameters at `head->parameters`: `name(...)`, `(name)(...)`,
 * `NAME(x)(...)`, `name ARGS((...))` or `MACRO(name(...))`. */
static void find_name(const HeadFinder *finder, Head *head)
{
    size_t open = head->parameters, inner = finder_partner(finder, open - 1, ')');
    head->name = open - 1;
    if (inner != NO_TOKEN) {
        head->macro_named = is_name_macro(finder, inner);
        head->name = head->macro_named ? inner - 1 : open - 2;
        head->start = inner;
        if (token_symbol(finder_at(finder, open - 2)) == ')') {
            head->name = enclosed_name(finder, open - 1);
            head->macro_named = false;
        }
    } else if (wraps_declarator(finder, open)) {
        head->start = open - 1;
        head->name = open + 1;
        head->parameters = open + 2;
    } else if (finder_partner(finder, open + 1, '(') == finder->partners[open] - 1 &&
               token_is_name(finder_at(finder, open - 2))) {
        head->name = open - 2;
        head->parameters = open + 1;
    }
}

/* After a type's name, whether the parentheses at `open` are those of `type (*name(...))` or of
 * `type (name(...))`, and so hold no parameters. */
static bool groups_declarator(const HeadFinder *finder, size_t open)
{
    size_t first = open + 1;
    while (token_symbol(finder_at(finder, first)) == '(' && first - open < DEEPEST_DECLARATOR)
        first++;
    const Token *name = finder_at(finder, first), *before = finder_at(finder, open - 2);
    bool lacks_type = !may_end_type(before) || token_kind(before) == WORD_STORAGE ||
                      token_kind(before) == WORD_TAG;
    return token_symbol(name) == '*' ||
           (lacks_type && token_is_name(name) && !token_looks_like_macro(name) &&
            finder_partner(finder, first + 1, '(') == finder->partners[open] - 1 &&
            classify_list(finder, first + 1) == LIST_PROTOTYPE);
}

/* Reads the declarator whose last suffix closes at `close`, going inward through such forms as
 * `(*name(...))(...)`, `(*name(...))[4]` and `(name(...))`. */
static Head read_declarator(const HeadFinder *finder, size_t close)
{
    size_t end = close + 1, outermost = NO_TOKEN;
    for (int depth = 0; depth < DEEPEST_DECLARATOR; depth++) {
        while (finder_partner(finder, close, ']') != NO_TOKEN)
            close = finder->partners[close] - 1;
        size_t open = finder_partner(finder, close, ')'),
               inner = finder_partner(finder, open - 1, ')');
        if (open == NO_TOKEN)
            break;
        bool suffixed = inner != NO_TOKEN && token_in(finder_at(finder, open - 2), ")]") &&
                        enclosed_name(finder, open - 1) == NO_TOKEN;
        bool enclosed = token_in(finder_at(finder, close - 1), ")]") &&
                        (groups_declarator(finder, open) ||
                         (inner == NO_TOKEN && !token_is_name(finder_at(finder, open - 1))));
        if (suffixed || enclosed) {
            if (outermost == NO_TOKEN)
                outermost = suffixed ? inner : open;
            close = suffixed ? open - 2 : close - 1;
            continue;
        }
        Head head = {.start = NO_TOKEN, .parameters = open, .end = end, .score = 1};
        find_name(finder, &head);
        if (!token_is_name(finder_at(finder, head.name)) ||
            token_kind(finder_at(finder, head.name - 1)) == WORD_TAG)
            break;
        head.start = head.name < head.start ? head.name : head.start;
        head.start = outermost < head.start ? outermost : head.start;
        head.list = classify_list(finder, head.parameters);
        return head;
    }
    return (Head){0};
}

/* Macros around a declarator look like declarators too. The real one has parameters, a type before
 * it and a name in small letters, or the most of these. */
static int score_head(const HeadFinder *finder, const Head *head)
{
    const Token *before = finder_at(finder, head->start - 1), *name = finder_at(finder, head->name);
    if (head->list == LIST_INVALID)
        return token_in_capitals(name);
    int type = may_end_type(before) ? 3 : token_symbol(before) == ')' ? 2 : 0;
    return 1 + type + (head->list == LIST_PROTOTYPE ? 4 : 0) +
           (head->macro_named || !token_looks_like_macro(name) ? 3 : 0);
}

/* The best declarator among the names and groups that stand just before `end`. */
static Head choose_declarator(const HeadFinder *finder, size_t end)
{
    Head best = {0};
    for (size_t i = end - 1, steps = 0; steps < LONGEST_HEAD; i--, steps++) {
        bool numbered = token_kind(finder_at(finder, i)) == WORD_NUMBER; /* `interrupt 1` */
        if (token_is_name(finder_at(finder, i - numbered)))
            continue;
        if (!token_in(finder_at(finder, i), ")]") || finder->partners[i] == NO_TOKEN)
            break;
        Head head = read_declarator(finder, i);
        head.score = head.score ? score_head(finder, &head) : 0;
        if (head.score > best.score || (head.score == best.score && head.list != LIST_PROTOTYPE))
            best = head;
        i = head.score ? head.start : finder->partners[i];
    }
    return best;
}

static bool lists_name(const HeadFinder *finder, const Head *head, const Token *name)
{
    for (size_t i = head->parameters + 1; i < finder->partners[head->parameters]; i += 2)
        if (finder_at(finder, i)->word == name->word)
            return true;
    return false;
}

/* Whether each declaration from the head to the body names a parameter. */
static bool declares_parameters(const HeadFinder *finder, const Head *head, size_t body)
{
    bool named = false;
    for (size_t i = head->end; i < body; i++) {
        if (finder_partner(finder, i, '{') != NO_TOKEN)
            i = finder->partners[i];
        if (token_symbol(finder_at(finder, i)) == ';' && !named)
            return false;
        named = token_symbol(finder_at(finder, i)) != ';' &&
                (named || (token_is_name(finder_at(finder, i)) &&
                           lists_name(finder, head, finder_at(finder, i))));
    }
    return true;
}

/* The opening brace of `struct tag {...}`, if that ends at `close`; or else `close`. */
static size_t skip_members_backward(const HeadFinder *finder, size_t close)
{
    size_t open = finder_partner(finder, close, '}');
    if (open == NO_TOKEN)
        return close;
    size_t tag = open - 1 - token_is_name(finder_at(finder, open - 1));
    return token_kind(finder_at(finder, tag)) == WORD_TAG ? open : close;
}

/* K&R: `name(a, b) int a; char *b; {`. */
static Head find_old_head(const HeadFinder *finder, size_t body)
{
    size_t declarations = 0;
    for (size_t i = body - 1; body - i < LONGEST_OLD_HEAD; i--) {
        size_t members = skip_members_backward(finder, i);
        i = members < i ? members - 1 : i;
        const Token *token = finder_at(finder, i), *next = finder_at(finder, i + 1);
        declarations += token_symbol(token) == ';';
        if (token_kind(token) == WORD_END || token_kind(token) == WORD_STATEMENT ||
            token_in(token, "{}=") || declarations > MOST_OLD_DECLARATIONS)
            break;
        if (!token_in(token, ")]") || !(token_is_name(next) || token_is_specifier(next)))
            continue;
        Head head = read_declarator(finder, i);
        if (head.score && head.list == LIST_NAMES && body - head.start < LONGEST_OLD_HEAD &&
            declares_parameters(finder, &head, body))
            return head;
    }
    return (Head){0};
}

/* K&R with macros for its punctuation: `name ARGS((a, b)) int a SEPARATOR char *b END {`. */
static Head find_macro_old_head(const HeadFinder *finder, size_t body)
{
    if (!token_in_capitals(finder_at(finder, body - 1)))
        return (Head){0};
    for (size_t i = body - 1; body - i < LONGEST_HEAD; i--) {
        if (token_in(finder_at(finder, i), ")]") && finder->partners[i] != NO_TOKEN) {
            Head head = read_declarator(finder, i);
            if (head.score && head.list == LIST_NAMES && head.parameters == head.name + 3)
                for (size_t k = head.end; k < body; k++)
                    if (lists_name(finder, &head, finder_at(finder, k)))
                        return head;
            i = finder->partners[i];
        } else if (!may_end_type(finder_at(finder, i)) && !token_in(finder_at(finder, i), ",")) {
            break;
        }
    }
    return (Head){0};
}

/* `type name MACRO {`, where the macro stands for the parameters. */
static Head find_bare_head(const HeadFinder *finder, size_t body)
{
    size_t name = body - 2;
    const Token *before = finder_at(finder, name - 1);
    if (!token_in_capitals(finder_at(finder, body - 1)) ||
        !token_is_name(finder_at(finder, name)) ||
        token_looks_like_macro(finder_at(finder, name)) || !may_end_type(before) ||
        token_kind(before) == WORD_TAG || token_kind(finder_at(finder, name - 2)) == WORD_TAG)
        return (Head){0};
    return (Head){name, name, body, body, LIST_PROTOTYPE, .score = 1};
}

static bool holds_statements(const HeadFinder *finder, size_t body)
{
    for (size_t i = body + 1; i - body < LONGEST_HEAD; i++) {
        if (token_kind(finder_at(finder, i)) == WORD_STATEMENT)
            return true;
        if (i == finder->partners[body])
            break;
    }
    return false;
}

/* The last resort before a block of statements: `int f(int a {`, or parameters that declarations
 * follow with no semicolon. */
static Head find_damaged_head(const HeadFinder *finder, size_t body)
{
    for (size_t i = body - 1; body - i < LONGEST_HEAD; i--) {
        const Token *token = finder_at(finder, i);
        if (token_symbol(token) == '(' && token_is_name(finder_at(finder, i - 1)))
            return (Head){i - 1, i - 1, i, body, LIST_PROTOTYPE, .score = 1};
        if (token_in(token, ")]") && finder->partners[i] != NO_TOKEN) {
            Head head = read_declarator(finder, i);
            if (head.score && head.list == LIST_NAMES)
                return head;
            i = finder->partners[i];
        } else if (!may_end_type(token) && token_symbol(token) != ',') {
            break;
        }
    }
    return (Head){0};
}

static size_t find_specifiers(const HeadFinder *finder, size_t declarator)
{
    size_t start = declarator;
    for (size_t steps = 0; steps < LONGEST_HEAD; steps++) {
        size_t open = finder_partner(finder, start - 1, ')');
        if (may_end_type(finder_at(finder, start - 1)))
            start--;
        else if (open != NO_TOKEN && token_kind(finder_at(finder, open - 1)) != WORD_STATEMENT &&
                 token_is_identifier(finder_at(finder, open - 1)))
            start = open - 1;
        else
            break;
    }
    return start;
}

/* The heads that would be too doubtful among statements. */
static Head find_unusual_head(const HeadFinder *finder, size_t body)
{
    Head head = holds_statements(finder, body) ? find_damaged_head(finder, body) : (Head){0};
    return head.score ? head : find_bare_head(finder, body);
}

bool head_find(const HeadFinder *finder, size_t body, bool among_statements, Head *head)
{
    /* The `va_dcl` of <varargs.h> brings its own semicolon. */
    size_t last = body - 1 - token_is(finder_at(finder, body - 1), "va_dcl");
    bool old_style = token_symbol(finder_at(finder, last)) == ';';
    *head = old_style ? find_old_head(finder, body) : find_macro_old_head(finder, body);
    if (!head->score && !old_style)
        *head = choose_declarator(finder, body);
    if (!head->score && !among_statements)
        *head = find_unusual_head(finder, body);
    if (!head->score)
        return false;
    const Token *before = finder_at(finder, head->start - 1);
    bool typed = may_end_type(before) || token_symbol(before) == ')';
    if (!old_style) {
        head->end = body;
        head->macro_named |= token_in_capitals(finder_at(finder, head->name)) &&
                             (head->list != LIST_PROTOTYPE || !typed);
    }
    if (token_kind(before) == WORD_STATEMENT || token_among(before, "= , . -> :") ||
        (head->macro_named && token_is(before, "typedef")))
        return false;
    bool certain = token_is_specifier(before) || (typed && head->list == LIST_PROTOTYPE) ||
                   (old_style && may_end_type(before));
    head->start = find_specifiers(finder, head->start);
    return certain || !among_statements;
}
