#include "source/cpp/preprocess.h"

#include "base/buffer.h"
#include "source/cpp/condition.h"
#include "source/cpp/expand.h"
#include "source/cpp/include_folders.h"
#include "source/cpp/lexer.h"
#include "source/cpp/macro.h"
#include "source/cpp/predefined.h"

enum {
    DEEPEST_INCLUDE = 64,
    MOST_INCLUDES = 20000,
    MOST_NOTED = 1000,
    HEADER_BYTES = 64 << 20,  /* of all headers together */
    DIRECTIVE_FUEL = 8 << 20, /* tokens, for headers and again for expansions in directives */
    MOST_JOINED_LINES = 1 << 30,
};

typedef struct {
    const char *path;
    size_t next_folder; /* where #include_next goes on */
    bool is_system, is_loaded, once;
    uint64_t stamp;
    size_t size;
    TokenSpan directives;
    TokenSpan written; /* all its tokens, if its code is to be joined */
    int readings;
} IncludedHeader;

typedef struct {
    Word *name;
    const Macro *macro;
} PushedMacro;

typedef struct {
    Arena *arena, scratch;
    Source *source;
    Words *words;
    StringList folders;
    size_t user_folders;
    Map header_places, path_places;
    LIST(IncludedHeader *) headers, found;
    LIST(PushedMacro) pushed;
    RegionList regions;
    int line; /* in the user's file */
    int depth;
    size_t includes, header_bytes, header_tokens, fuel;
    const SourceOptions *options;
    JoinedCode *joined; /* or NULL. With it, `line` is a joined line */
    /* For a header that is read through a file that includes it: */
    IncludedHeader *awaited;
    TokenSpan awaited_tokens;
    bool is_done;
} Preprocessor;

typedef struct {
    size_t outer; /* the region around it */
    bool taken;
} Conditional;

/* The reading of one file. */
typedef struct {
    IncludedHeader *header;
    LIST(Conditional) open;
    size_t region;
    JoinCursor cursor; /* it has no inclusion unless the code is joined */
} FileScan;

static void read_file(Preprocessor *state, IncludedHeader *header, TokenSpan tokens);

static TokenSpan expand_directive(Preprocessor *state, TokenSpan tokens)
{
    TokenList here = {0}, expanded = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        LIST_PUSH(&state->scratch, &here, tokens.items[i]);
        here.items[i].line = state->line;
    }
    expand_macros(&state->scratch, state->words, TOKEN_SPAN(here), EXPAND_ALL, &state->fuel,
                  &expanded);
    return TOKEN_SPAN(expanded);
}

static void read_builtin(Preprocessor *state, const Buffer *directives, bool is_system)
{
    IncludedHeader header = {.path = "", .is_system = is_system};
    TokenSpan tokens =
        lex_directives(state->arena, lexer_start_text(state->words, buffer_text(directives)));
    state->depth++;
    read_file(state, &header, tokens);
    state->depth--;
}

/* Only a regular file with something in it is ever opened: a pipe or a device might never end. */
static IncludedHeader *look_at(Preprocessor *state, const char *path, size_t next_folder,
                               bool is_system)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    uint64_t key[] = {status.st_dev, status.st_ino};
    size_t place =
        *map_slot(state->arena, &state->header_places, key, sizeof key, state->headers.count);
    if (place == state->headers.count) {
        IncludedHeader *header = ARENA_NEW(state->arena, IncludedHeader, 1);
        *header = (IncludedHeader){arena_string(state->arena, path), next_folder, is_system,
                                   .stamp = file_stamp_of(&status), (size_t)status.st_size};
        Source *source = state->source;
        if (!is_system)
            LIST_PUSH(&source->arena, &source->headers.list,
                      (Stamp){arena_string(&source->arena, path), header->stamp});
        LIST_PUSH(state->arena, &state->headers, header);
    }
    return state->headers.items[place];
}

/* The system is asked about each path once. */
static IncludedHeader *header_at(Preprocessor *state, const char *path, size_t next_folder,
                                 bool is_system)
{
    size_t place =
        *map_slot(state->arena, &state->path_places, path, strlen(path), state->found.count);
    if (place == state->found.count)
        LIST_PUSH(state->arena, &state->found, look_at(state, path, next_folder, is_system));
    return state->found.items[place];
}

typedef struct {
    const char *name;
    bool quoted, next;
} Include;

static const char *path_beside(Preprocessor *state, const IncludedHeader *from, const char *name)
{
    const char *slash = strrchr(from->path, '/');
    int folder = slash ? (int)(slash + 1 - from->path) : 0;
    return arena_format(&state->scratch, "%.*s%s", folder, from->path, name);
}

/* The build may yet make it. */
static void note_missing(Preprocessor *state, const IncludedHeader *from, Include include)
{
    Source *source = state->source;
    if (include.quoted && source->headers.list.count < MOST_NOTED)
        stamps_add(&source->arena, &source->headers, path_beside(state, from, include.name));
    for (size_t i = 0; i < state->user_folders && source->headers.list.count < MOST_NOTED; i++)
        stamps_add(&source->arena, &source->headers,
                   arena_format(&state->scratch, "%s/%s", state->folders.items[i], include.name));
}

static IncludedHeader *find_header(Preprocessor *state, const IncludedHeader *from, Include include)
{
    if (++state->includes > MOST_INCLUDES)
        return NULL;
    if (include.name[0] == '/')
        return header_at(state, include.name, 0, false);
    IncludedHeader *header = NULL;
    if (include.quoted && !include.next)
        header = header_at(state, path_beside(state, from, include.name), from->next_folder,
                           from->is_system);
    for (size_t i = include.next ? from->next_folder : 0; !header && i < state->folders.count; i++)
        header = header_at(
            state, arena_format(&state->scratch, "%s/%s", state->folders.items[i], include.name),
            i + 1, i >= state->user_folders);
    return header;
}

/* Reads "NAME" or <NAME>. The name is NULL if `tokens` start with neither. */
static Include read_include(Preprocessor *state, TokenSpan tokens, bool next)
{
    const char *first = span_at(tokens, 0)->word->text;
    if (token_kind(span_at(tokens, 0)) == WORD_STRING)
        return (Include){arena_copy(&state->scratch, first + 1, strlen(first) - 2), true, next};
    if (token_symbol(span_at(tokens, 0)) != '<')
        return (Include){0};
    Buffer text = {0};
    for (size_t i = 1; i < tokens.count && token_symbol(&tokens.items[i]) != '>'; i++)
        buffer_put(&text, tokens.items[i].word->text);
    Include include = {arena_string(&state->scratch, buffer_text(&text)), false, next};
    buffer_free(&text);
    return include;
}

static void load_header(Preprocessor *state, IncludedHeader *header)
{
    bool is_joined =
        state->joined && !header->is_system &&
        header_is_own(header->path, state->source->path, &state->options->system_folders);
    HeaderText text = {0};
    if (state->header_bytes < HEADER_BYTES && header->size > 0 && header->size <= LARGEST_HEADER) {
        state->header_bytes += header->size;
        text = header_text(&state->source->cache, header->path, header->stamp, is_joined);
    }
    if (is_joined && header->size > 0 && !text.is_read)
        LIST_PUSH(state->arena, &state->joined->unread, header->path);
    header->directives = text.directives;
    header->written = text.written;
    header->is_loaded = true;
}

/* What the including file does afterwards has no bearing on it. */
static void read_awaited(Preprocessor *state)
{
    int depth = state->depth;
    state->depth = 0;
    read_file(state, state->awaited, state->awaited_tokens);
    state->depth = depth;
    state->is_done = true;
}

static void include_header(Preprocessor *state, const IncludedHeader *from, Include include)
{
    if (!include.name || state->depth >= DEEPEST_INCLUDE || state->header_tokens > DIRECTIVE_FUEL)
        return;
    IncludedHeader *header = find_header(state, from, include);
    Buffer builtin = {0};
    if ((!header || header->is_system) && predefined_header(&builtin, include.name))
        read_builtin(state, &builtin, true);
    else if (!header && !from->is_system)
        note_missing(state, from, include);
    buffer_free(&builtin);
    if (!header || header->once)
        return;
    if (header == state->awaited && header->readings == state->options->earlier_inclusions) {
        read_awaited(state);
        return;
    }
    if (!header->is_loaded)
        load_header(state, header);
    state->depth++;
    read_file(state, header, header->directives);
    state->depth--;
}

static bool is_feature_test(const Token *token)
{
    return token->word->text[0] == '_' &&
           token_among(token, "__has_include __has_include_next __has_attribute __has_c_attribute "
                              "__has_cpp_attribute __has_builtin");
}

static bool is_defined(const Preprocessor *state, const Token *name)
{
    return macro_find(name->word, state->line) || is_feature_test(name);
}

static bool answer_test(Preprocessor *state, const IncludedHeader *from, const Token *test,
                        TokenSpan operand)
{
    if (token_is(test, "defined"))
        return is_defined(state, span_at(operand, 0));
    if (!token_among(test, "__has_include __has_include_next"))
        return predefined_has(test->word->text, span_at(operand, 0)->word->text);
    Include include = read_include(state, operand, token_is(test, "__has_include_next"));
    Buffer builtin = {0};
    bool found = include.name &&
                 (predefined_header(&builtin, include.name) || find_header(state, from, include));
    buffer_free(&builtin);
    return found;
}

static bool evaluate(Preprocessor *state, const IncludedHeader *from, TokenSpan condition)
{
    TokenSpan tokens = expand_directive(state, condition);
    TokenList answered = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        Token token = tokens.items[i];
        if (token_is(&token, "defined") || is_feature_test(&token)) {
            bool enclosed = token_symbol(span_at(tokens, ++i)) == '(';
            size_t start = i + enclosed;
            while (enclosed && i < tokens.count && token_symbol(&tokens.items[i]) != ')')
                i++;
            bool answer = answer_test(state, from, &token, span_slice(tokens, start, i + 1));
            token.word = words_add(state->words, answer ? "1" : "0", 1, WORD_NUMBER);
        }
        LIST_PUSH(&state->scratch, &answered, token);
    }
    return condition_holds(TOKEN_SPAN(answered));
}

static bool branch_holds(Preprocessor *state, const IncludedHeader *from, const Token *name,
                         TokenSpan rest)
{
    if (token_is(name, "else"))
        return true;
    if (token_among(name, "if elif"))
        return evaluate(state, from, rest);
    return is_defined(state, span_at(rest, 0)) == token_among(name, "ifdef elifdef");
}

static void enter_branch(Preprocessor *state, FileScan *reading, const Token *name, TokenSpan rest)
{
    Conditional *conditional = &reading->open.items[reading->open.count - 1];
    size_t outer = conditional->outer;
    if (!conditional->taken && (outer ? !token_is(span_at(rest, 0), "0")
                                      : branch_holds(state, reading->header, name, rest))) {
        conditional->taken = true;
        reading->region = outer;
    } else if (state->depth) {
        reading->region = NO_TOKEN; /* a header's code is not kept */
    } else {
        int line = outer ? state->regions.items[outer].line : state->line;
        reading->region = state->regions.count;
        LIST_PUSH(state->arena, &state->regions, (ActiveRegion){.line = line});
    }
}

static void run_pragma(Preprocessor *state, IncludedHeader *header, TokenSpan rest)
{
    enum { MOST_PUSHED = 256 };
    const Token *pragma = span_at(rest, 0), *quoted = span_at(rest, 2);
    header->once |= token_is(pragma, "once");
    if (!token_among(pragma, "push_macro pop_macro") || token_kind(quoted) != WORD_STRING)
        return;
    Lexer lexer = lexer_start_text(state->words, quoted->word->text + 1);
    Token name;
    if (!lexer_next(&lexer, &name))
        return;
    if (token_is(pragma, "push_macro")) {
        if (state->pushed.count < MOST_PUSHED)
            LIST_PUSH(state->arena, &state->pushed,
                      (PushedMacro){name.word, macro_find(name.word, state->line)});
        return;
    }
    for (size_t i = state->pushed.count; i-- > 0;) {
        PushedMacro *pushed = &state->pushed.items[i];
        if (pushed->name == name.word) {
            macro_restore(&state->source->arena, name.word, pushed->macro, state->line);
            memmove(pushed, pushed + 1, (--state->pushed.count - i) * sizeof *pushed);
            return;
        }
    }
}

static void run_active_directive(Preprocessor *state, IncludedHeader *header, const Token *name,
                                 TokenSpan rest)
{
    if (token_is(name, "define")) {
        macro_define(&state->source->arena, rest, state->line, header->is_system);
    } else if (token_is(name, "undef")) {
        macro_remove(&state->source->arena, rest, state->line);
    } else if (token_is(name, "pragma")) {
        run_pragma(state, header, rest);
    } else if (token_among(name, "include include_next")) {
        if (token_is_name(span_at(rest, 0)))
            rest = expand_directive(state, rest);
        include_header(state, header, read_include(state, rest, token_is(name, "include_next")));
    }
}

static void run_directive(Preprocessor *state, FileScan *reading, TokenSpan line)
{
    const Token *name = span_at(line, 1);
    TokenSpan rest = span_slice(line, 2, line.count);
    if (reading->region != 0 && *name->word->text != 'i' && *name->word->text != 'e')
        return; /* it is switched off, and no conditional */
    arena_reset(&state->scratch);
    if (token_among(name, "if ifdef ifndef")) {
        LIST_PUSH(state->arena, &reading->open, (Conditional){.outer = reading->region});
        enter_branch(state, reading, name, rest);
    } else if (reading->open.count && token_among(name, "elif elifdef elifndef else")) {
        enter_branch(state, reading, name, rest);
    } else if (reading->open.count && token_is(name, "endif")) {
        reading->region = reading->open.items[--reading->open.count].outer;
    } else if (reading->region == 0) {
        run_active_directive(state, reading->header, name, rest);
    }
}

static void start_joining(Preprocessor *state, FileScan *reading)
{
    const IncludedHeader *header = reading->header;
    if (state->joined->tokens.count > MOST_TOKENS || state->line > MOST_JOINED_LINES) {
        LIST_PUSH(state->arena, &state->joined->unread, header->path);
        return;
    }
    Inclusion *inclusion = ARENA_NEW(state->arena, Inclusion, 1);
    *inclusion = (Inclusion){header->path == state->source->path ? NULL : header->path,
                             header->written, header->readings};
    reading->cursor.stretch.inclusion = inclusion;
    joined_resume(state->arena, state->joined, &reading->cursor, 0, state->line);
}

/* Takes the code before the file's token `end`, which is on `line`. */
static void join_code(Preprocessor *state, const FileScan *reading, size_t end, int line)
{
    if (reading->region == 0)
        joined_take(state->arena, state->joined, &reading->cursor, end);
    state->line = line + reading->cursor.stretch.shift;
}

static void run_joined_directive(Preprocessor *state, FileScan *reading, TokenSpan directive)
{
    const Token *last = &directive.items[directive.count - 1];
    size_t stretches = state->joined->stretches.count;
    join_code(state, reading, directive.items->index, last->line);
    reading->cursor.next = (size_t)last->index + 1;
    run_directive(state, reading, directive);
    if (state->joined->stretches.count > stretches)
        joined_resume(state->arena, state->joined, &reading->cursor, last->line, state->line);
}

static void read_file(Preprocessor *state, IncludedHeader *header, TokenSpan tokens)
{
    FileScan reading = {.header = header};
    TokenSpan written = header->written;
    if (written.count > 0)
        start_joining(state, &reading);
    header->readings++;
    state->header_tokens += state->depth ? tokens.count : 0;
    for (size_t i = 0; i < tokens.count && !state->is_done;) {
        const Token *token = &tokens.items[i];
        size_t start = i++;
        if (token->starts_line && token_symbol(token) == '#') {
            while (i < tokens.count && !tokens.items[i].starts_line)
                i++;
            if (state->depth == 0)
                state->line = token->line;
            if (reading.cursor.stretch.inclusion)
                run_joined_directive(state, &reading, span_slice(tokens, start, i));
            else
                run_directive(state, &reading, span_slice(tokens, start, i));
        } else if (state->depth == 0) {
            LIST_PUSH(state->arena, &state->regions.items[reading.region].tokens, *token);
        }
    }
    if (written.count > 0 && reading.cursor.stretch.inclusion)
        join_code(state, &reading, written.count, written.items[written.count - 1].line);
}

static void read_options(Preprocessor *state, const SourceOptions *options)
{
    for (size_t i = 0; i < options->include_folders.count; i++)
        LIST_PUSH(state->arena, &state->folders, options->include_folders.items[i]);
    state->user_folders = state->folders.count;
    strings_append(state->arena, &state->folders, &standard_folders);

    Buffer directives = {0};
    predefined_macros(&directives, options);
    read_builtin(state, &directives, false);
    buffer_free(&directives);
    for (size_t i = 0; i < options->forced_headers.count; i++)
        include_header(state, &(IncludedHeader){.path = ""},
                       (Include){options->forced_headers.items[i], .quoted = true});
}

/* False if the includer never comes to the file, as after an edit. */
static bool read_through_includer(Preprocessor *state, TokenSpan tokens)
{
    IncludedHeader *includer = header_at(state, state->options->includer, 0, false);
    state->awaited = header_at(state, state->source->path, 0, false);
    state->awaited_tokens = tokens;
    if (includer && state->awaited) {
        load_header(state, includer);
        state->depth++;
        read_file(state, includer, includer->directives);
        state->depth--;
    }
    state->awaited = NULL;
    return state->is_done;
}

static Preprocessor start(Arena *arena, Source *source, const SourceOptions *options)
{
    return (Preprocessor){arena, .source = source, &source->words, .fuel = DIRECTIVE_FUEL, options};
}

RegionList preprocess(Arena *arena, Source *source, TokenSpan tokens, const SourceOptions *options)
{
    Preprocessor state = start(arena, source, options);
    TokenList active = {ARENA_NEW(arena, Token, tokens.count), .capacity = tokens.count};
    LIST_PUSH(arena, &state.regions, (ActiveRegion){active});
    read_options(&state, options);
    if (!options->includer || !read_through_includer(&state, tokens))
        read_file(&state, &(IncludedHeader){.path = source->path}, tokens);
    arena_free(&state.scratch);
    return state.regions;
}

/* The file is read as its headers are, so that no branch is kept that the compiler leaves out. */
JoinedCode preprocess_joined(Arena *arena, Source *source, TokenSpan tokens,
                             const SourceOptions *options)
{
    JoinedCode joined = {0};
    Preprocessor state = start(arena, source, options);
    state.joined = &joined;
    state.depth = 1;
    read_options(&state, options);
    read_file(&state, &(IncludedHeader){.path = source->path, .written = tokens},
              directives_among(arena, tokens));
    arena_free(&state.scratch);
    return joined;
}
