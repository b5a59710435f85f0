/* A macro's replacement is pushed back on the input and read again, as in a compiler. The macro
 * is switched off until the last token of its replacement has been read. */
#include "source/cpp/expand.h"

#include "base/buffer.h"
#include "source/cpp/lexer.h"
#include "source/cpp/macro.h"

enum { LARGEST_USE = 1 << 19, DEEPEST_ARGUMENT = 200 };

/* What the expansion of one use shares with those of its arguments. */
typedef struct {
    Words *words;
    Arena scratch;
    size_t *fuel;
    size_t spent; /* on the current use */
    bool overflowed;
} Work;

typedef struct {
    Macro *macro;
    size_t height; /* of the pending tokens below its replacement */
} Replacement;

typedef struct {
    Work *work;
    ExpandMode mode;
    int depth;
    TokenSpan input;
    size_t at;
    TokenList pending; /* to be read before the input, last first */
    LIST(Replacement) replacements;
    int braces, squares; /* that are open; the latter outside all braces */
    size_t seen;         /* how far into the input it has looked for arguments */
    OuterBraces outer;   /* those that are open, if `is_in_outer` */
    bool is_in_outer;
    Expansion result;
    Arena *arena;
    TokenList *out;
} Expander;

typedef struct {
    TokenList written, expanded;
    bool is_expanded;
} Argument;

typedef struct {
    Macro *macro;
    Token name, last;
    LIST(Argument) arguments;
    size_t length; /* in tokens, after the name */
    bool has_rest; /* whether `...` got any tokens */
} MacroUse;

static void expand_next(Expander *expander);

static bool spend(Work *work, size_t amount)
{
    work->spent += amount;
    work->overflowed |= work->spent > LARGEST_USE || amount > *work->fuel;
    *work->fuel -= amount < *work->fuel ? amount : *work->fuel;
    return !work->overflowed;
}

static const Token *peek(const Expander *expander, size_t ahead)
{
    size_t pending = expander->pending.count;
    return ahead < pending ? &expander->pending.items[pending - 1 - ahead]
                           : span_at(expander->input, expander->at + ahead - pending);
}

static void end_replacements(Expander *expander, size_t height)
{
    while (expander->replacements.count &&
           expander->replacements.items[expander->replacements.count - 1].height >= height)
        expander->replacements.items[--expander->replacements.count].macro->expanding = false;
}

static Token take(Expander *expander)
{
    end_replacements(expander, expander->pending.count);
    Token token = *peek(expander, 0);
    if (expander->pending.count)
        expander->pending.count--;
    else
        expander->at++;
    return token;
}

/* A square bracket that is left open in a body has no effect past it. */
static void count_bracket(Expander *expander, char symbol)
{
    if (symbol == '{' || symbol == '}')
        expander->braces += symbol == '{' ? 1 : -(expander->braces > 0);
    else if (expander->braces == 0)
        expander->squares += symbol == '[' ? 1 : -(expander->squares > 0);
    expander->is_in_outer &= expander->braces > 0;
}

static inline void emit(Expander *expander, Token token)
{
    if (token_in(&token, "{}[]"))
        count_bracket(expander, token_symbol(&token));
    LIST_PUSH(expander->arena, expander->out, token);
}

static ExpandMode current_mode(const Expander *expander)
{
    if (expander->mode != EXPAND_FILE_SCOPE)
        return expander->mode;
    return expander->braces || expander->squares ? EXPAND_SYNTAX : EXPAND_ALL;
}

/* Looks ahead for the arguments, and takes nothing. False if they are not there or do not fit. */
static bool find_arguments(Expander *expander, MacroUse *use)
{
    Arena *scratch = &expander->work->scratch;
    size_t wanted = use->macro->parameters.count;
    if (token_symbol(peek(expander, 0)) != '(')
        return false;
    LIST_PUSH(scratch, &use->arguments, (Argument){0});
    for (size_t i = 1, nesting = 0;; i++) {
        const Token *token = peek(expander, i);
        if (expander->at + i >= expander->seen + expander->pending.count)
            expander->seen = expander->at + i + 1 - expander->pending.count;
        if (token_kind(token) == WORD_END || !spend(expander->work, 1))
            return false;
        if (nesting == 0 && token_symbol(token) == ')') {
            use->last = *token;
            use->length = i + 1;
            break;
        }
        nesting += (token_symbol(token) == '(') - (token_symbol(token) == ')');
        bool in_rest = use->macro->variadic && use->arguments.count == wanted;
        if (nesting == 0 && token_symbol(token) == ',' && !in_rest)
            LIST_PUSH(scratch, &use->arguments, (Argument){0});
        else
            LIST_PUSH(scratch, &use->arguments.items[use->arguments.count - 1].written, *token);
    }
    if (use->macro->variadic && use->arguments.count + 1 == wanted)
        LIST_PUSH(scratch, &use->arguments, (Argument){0});
    use->has_rest = use->arguments.items[use->arguments.count - 1].written.count > 0;
    if (wanted == 0 && use->length == 2)
        use->arguments.count = 0;
    return use->arguments.count == wanted;
}

static bool has_plain_arguments(Words *words, const MacroUse *use)
{
    for (size_t i = 0; i + use->macro->variadic < use->arguments.count; i++) {
        MacroShape shape = macro_argument_shape(words, TOKEN_SPAN(use->arguments.items[i].written),
                                                use->name.line);
        if (shape != SHAPE_EXPRESSION)
            return false;
    }
    return true;
}

/* Whether the use, left as written, reads as the name or the call that it stands for. */
static bool reads_as_written(const Expander *expander, const MacroUse *use)
{
    const Token *next = peek(expander, use->length);
    const Token *previous = span_at(TOKEN_SPAN(*expander->out), expander->out->count - 1);
    bool is_statement = token_symbol(next) == ';' && !token_is_operand(previous);
    Macro *macro = use->macro;
    if (!has_plain_arguments(expander->work->words, use))
        return false;
    switch (macro_shape(expander->work->words, macro, use->name.line)) {
    case SHAPE_EMPTY:
        return macro->takes_arguments && is_statement;
    case SHAPE_EXPRESSION:
        if (macro->body.count == 1 && !macro->takes_arguments)
            return true;
        return !token_is_identifier(next) && token_kind(next) != WORD_NUMBER &&
               token_symbol(next) != '{' && !token_is_name(previous) &&
               token_kind(previous) != WORD_NUMBER && token_symbol(previous) != ']' &&
               !token_is_specifier(previous);
    case SHAPE_STATEMENT:
        return is_statement && token_symbol(previous) != '=';
    case SHAPE_CONTROL:
        return macro->from_system && is_statement;
    default:
        return false;
    }
}

static TokenSpan expanded_argument(Expander *outer, Argument *argument)
{
    Work *work = outer->work;
    work->overflowed |= outer->depth >= DEEPEST_ARGUMENT;
    if (!argument->is_expanded) {
        Expander inner = {.work = work,
                          .mode = current_mode(outer),
                          .depth = outer->depth + 1,
                          .input = TOKEN_SPAN(argument->written),
                          .arena = &work->scratch,
                          .out = &argument->expanded};
        while (!work->overflowed && token_kind(peek(&inner, 0)) != WORD_END)
            expand_next(&inner);
        end_replacements(&inner, 0);
        argument->is_expanded = true;
    }
    return TOKEN_SPAN(argument->expanded);
}

static Word *stringify(Work *work, TokenSpan tokens)
{
    Buffer text = {0};
    buffer_put_char(&text, '"');
    for (size_t i = 0; i < tokens.count && spend(work, strlen(tokens.items[i].word->text)); i++) {
        if (i && tokens.items[i].spaced)
            buffer_put_char(&text, ' ');
        for (const char *at = tokens.items[i].word->text; *at; at++) {
            if (*at == '"' || *at == '\\')
                buffer_put_char(&text, '\\');
            buffer_put_char(&text, *at);
        }
    }
    buffer_put_char(&text, '"');
    Word *word = words_add(work->words, text.bytes, text.size, WORD_STRING);
    buffer_free(&text);
    return word;
}

/* Joins `right` to `left`, if together they spell one token. */
static bool paste(Work *work, const MacroUse *use, Token *left, const Token *right)
{
    if (!spend(work, strlen(left->word->text) + strlen(right->word->text)))
        return false;
    Lexer lexer = lexer_start_text(
        work->words, arena_format(&work->scratch, "%s%s", left->word->text, right->word->text));
    Token joined;
    if (!lexer_next(&lexer, &joined) || *lexer.at)
        return false;
    left->word = joined.word;
    left->line = use->name.line;
    left->from_macro = true;
    left->frozen = false;
    return true;
}

/* A token of the body, moved to the use. A closing brace goes to its end, where a definition that
 * the macro makes should end. */
static Token place_token(const MacroUse *use, Token token)
{
    const Token *place = token_symbol(&token) == '}' ? &use->last : &use->name;
    token.line = place->line;
    token.index = place->index;
    token.from_macro = true;
    return token;
}

static size_t closing_parenthesis(TokenSpan span, size_t open)
{
    size_t at = open;
    for (int nesting = 0; at < span.count; at++) {
        nesting += (token_symbol(&span.items[at]) == '(') - (token_symbol(&span.items[at]) == ')');
        if (nesting <= 0)
            break;
    }
    return at;
}

static void substitute(Expander *expander, MacroUse *use, TokenSpan body, TokenList *result);

static Argument *argument_for(const MacroUse *use, const Token *token)
{
    size_t index = macro_parameter(use->macro, token);
    return index < use->arguments.count ? &use->arguments.items[index] : NULL;
}

/* What the body's element at `*at` stands for. Moves `*at` to the element's last token. */
static TokenSpan substitute_one(Expander *expander, MacroUse *use, TokenSpan body, size_t *at)
{
    Work *work = expander->work;
    const Token *token = span_at(body, *at), *next = span_at(body, *at + 1);
    Argument *argument = argument_for(use, token), *following = argument_for(use, next);
    if (argument && (token_is(next, "##") || token_is(span_at(body, *at - 1), "##")))
        return TOKEN_SPAN(argument->written);
    if (argument)
        return expanded_argument(expander, argument);
    if (use->macro->variadic && token_is(token, "__VA_OPT__") &&
        body.items == use->macro->body.items) {
        size_t close = closing_parenthesis(body, *at + 1);
        TokenList optional = {0};
        if (use->has_rest)
            substitute(expander, use, span_slice(body, *at + 2, close), &optional);
        *at = close;
        return TOKEN_SPAN(optional);
    }
    Token *placed = ARENA_NEW(&work->scratch, Token, 1);
    *placed = place_token(use, *token);
    if (token_symbol(token) == '#' && following) {
        placed->word = stringify(work, TOKEN_SPAN(following->written));
        ++*at;
    }
    return (TokenSpan){placed, 1};
}

static void substitute(Expander *expander, MacroUse *use, TokenSpan body, TokenList *result)
{
    Work *work = expander->work;
    bool has_left = false;
    for (size_t i = 0; i < body.count && !work->overflowed; i++) {
        bool pasting = token_is(&body.items[i], "##") && i + 1 < body.count;
        i += pasting;
        bool is_rest = use->macro->variadic &&
                       macro_parameter(use->macro, &body.items[i]) == use->arguments.count - 1;
        TokenSpan piece = substitute_one(expander, use, body, &i);
        size_t first = 0;
        if (pasting && has_left && result->count) {
            Token *left = &result->items[result->count - 1];
            if (is_rest && token_symbol(left) == ',')
                result->count -= piece.count == 0; /* GNU's `, ## __VA_ARGS__` */
            else if (piece.count)
                first = paste(work, use, left, &piece.items[0]);
        }
        has_left = piece.count || (pasting && has_left);
        spend(work, piece.count + 1);
        for (size_t k = first; k < piece.count; k++)
            LIST_PUSH(&work->scratch, result, piece.items[k]);
    }
}

static void replace(Expander *expander, MacroUse *use)
{
    Arena *scratch = &expander->work->scratch;
    for (size_t i = 0; i < use->length; i++)
        take(expander);
    TokenList result = {0};
    substitute(expander, use, use->macro->body, &result);
    if (result.count)
        result.items[0].spaced = use->name.spaced;
    LIST_PUSH(scratch, &expander->replacements, (Replacement){use->macro, expander->pending.count});
    use->macro->expanding = true;
    for (size_t i = result.count; i-- > 0;)
        LIST_PUSH(scratch, &expander->pending, result.items[i]);
}

static bool may_take_operand(const Token *token)
{
    return token->word->text[0] == '_' || token_is(token, "defined");
}

/* Passes on what `defined` or a `__has_...` test asks about. */
static void keep_operand(Expander *expander, const Token *test)
{
    bool is_include = strncmp(test->word->text, "__has_include", 13) == 0;
    if (!token_is(test, "defined") && !(is_include && token_symbol(peek(expander, 1)) == '<'))
        return;
    bool enclosed = token_symbol(peek(expander, 0)) == '(';
    while (token_kind(peek(expander, 0)) != WORD_END) {
        Token token = take(expander);
        token.frozen = true;
        emit(expander, token);
        if (!enclosed || token_symbol(&token) == ')')
            break;
    }
}

static void expand_next(Expander *expander)
{
    Token token = take(expander);
    Macro *macro = token.frozen ? NULL : macro_find(token.word, token.line);
    if (macro && (macro->expanding || macro->runaway)) {
        token.frozen = true;
    } else if (macro) {
        MacroUse use = {.macro = macro, .name = token, .last = token};
        if ((!macro->takes_arguments || find_arguments(expander, &use)) &&
            (current_mode(expander) == EXPAND_ALL || !reads_as_written(expander, &use))) {
            replace(expander, &use);
            return;
        }
    }
    emit(expander, token);
    if (expander->mode == EXPAND_ALL && may_take_operand(&token))
        keep_operand(expander, &token);
}

/* Handles the next token of the input and all that comes of it, or else passes it on unchanged. */
static void expand_use(Expander *expander)
{
    Work *work = expander->work;
    Expander before = *expander;
    size_t written = expander->out->count;
    do
        expand_next(expander);
    while (expander->pending.count && !work->overflowed);
    end_replacements(expander, 0);
    if (work->overflowed) {
        *expander = before;
        expander->out->count = written;
        Token token = take(expander);
        macro_find(token.word, token.line)->runaway = true;
        expander->result.has_overflowed = true;
        emit(expander, token);
    }
    arena_reset(&work->scratch);
    expander->pending = before.pending;
    expander->replacements = before.replacements;
    work->spent = 0;
    work->overflowed = false;
}

static bool is_inert(const Token *token, ExpandMode mode)
{
    return token->word->macros.count == 0 && (mode != EXPAND_ALL || !may_take_operand(token));
}

/* Passes on the next token of the input, which is a brace. */
static void pass_brace(Expander *expander)
{
    Token brace = expander->input.items[expander->at++];
    bool was_outside = expander->braces == 0, was_in_outer = expander->is_in_outer;
    emit(expander, brace);
    if (expander->squares > 0 || expander->seen > expander->at)
        return;
    size_t shapes = expander->work->words->shaped.count;
    if (was_outside && expander->braces > 0) {
        expander->outer = (OuterBraces){brace.index, .shapes_start = shapes};
        expander->is_in_outer = true;
    } else if (was_in_outer && expander->braces == 0) {
        expander->outer.close = brace.index;
        expander->outer.shapes_end = shapes;
        LIST_PUSH(expander->arena, &expander->result.braces, expander->outer);
    }
}

Expansion expand_macros(Arena *arena, Words *words, TokenSpan tokens, ExpandMode mode, size_t *fuel,
                        TokenList *out)
{
    Work work = {.words = words, .fuel = fuel};
    Expander expander = {.work = &work, .mode = mode, .input = tokens, .arena = arena, .out = out};
    while (expander.at < tokens.count)
        if (!is_inert(&tokens.items[expander.at], mode))
            expand_use(&expander);
        else if (mode == EXPAND_FILE_SCOPE && token_in(&tokens.items[expander.at], "{}"))
            pass_brace(&expander);
        else
            emit(&expander, tokens.items[expander.at++]);
    arena_free(&work.scratch);
    return expander.result;
}
