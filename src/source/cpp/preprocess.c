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
    Directives directives;
    bool is_joined; /* its directives then come with its code */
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
    FileFacts *files;
    Map header_places;
    LIST(IncludedHeader *) headers;
    LIST(PushedMacro) pushed;
    RegionList regions;
    int line; /* in the user's file */
    int depth;
    size_t includes, header_bytes, header_tokens, fuel;
    const SourceOptions *options;
    JoinedCode *joined; /* or NULL. With it, `line` is a joined line */
    /* For a header that is read through a file that includes it: */
    IncludedHeader *awaited;
    Directives awaited_directives;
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

static void read_file(Preprocessor *state, IncludedHeader *header, Directives directives);

static TokenSpan expand_directive(Preprocessor *state, TokenSpan tokens)
{
    Token *here = ARENA_NEW(&state->scratch, Token, tokens.count);
    for (size_t i = 0; i < tokens.count; i++) {
        here[i] = tokens.items[i];
        here[i].line = state->line;
    }
    TokenList expanded = {0};
    expand_macros(&state->scratch, state->words, (TokenSpan){here, tokens.count}, EXPAND_ALL,
                  &state->fuel, &expanded);
    return TOKEN_SPAN(expanded);
}

static void read_builtin(Preprocessor *state, const Buffer *directives, bool is_system)
{
    IncludedHeader header = {.path = "", .is_system = is_system};
    state->depth++;
    read_file(state, &header, header_builtin(&state->source->cache, buffer_text(directives)));
    state->depth--;
}

/* Only a regular file with something in it is ever opened: a pipe or a device might never end. */
static IncludedHeader *header_at(Preprocessor *state, const char *path, size_t next_folder,
                                 bool is_system)
{
    const FileFact *file = file_facts_find(state->files, path);
    if (!file->is_regular)
        return NULL;
    size_t place = *map_slot(state->arena, &state->header_places, file->identity,
                             sizeof file->identity, state->headers.count);
    if (place == state->headers.count) {
        IncludedHeader *header = ARENA_NEW(state->arena, IncludedHeader, 1);
        *header = (IncludedHeader){arena_string(state->arena, path), next_folder, is_system,
                                   .stamp = file->stamp, file->size};
        Source *source = state->source;
        if (!is_system)
            LIST_PUSH(&source->arena, &source->headers.list,
                      (Stamp){arena_string(&source->arena, path), header->stamp});
        LIST_PUSH(state->arena, &state->headers, header);
    }
    return state->headers.items[place];
}

typedef struct {
    const char *name;
    bool quoted, next;
} Include;

static const char *path_in(Preprocessor *state, size_t folder, const char *name)
{
    const char *start = state->folders.items[folder];
    char *path = arena_alloc(&state->scratch, strlen(start) + 1 + strlen(name) + 1, 1);
    stpcpy(stpcpy(stpcpy(path, start), "/"), name);
    return path;
}

static const char *path_beside(Preprocessor *state, const IncludedHeader *from, const char *name)
{
    const char *slash = strrchr(from->path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - from->path) : 0;
    char *path = arena_alloc(&state->scratch, folder + strlen(name) + 1, 1);
    stpcpy(mempcpy(path, from->path, folder), name);
    return path;
}

/* The build may yet make it. */
static void note_missing(Preprocessor *state, const IncludedHeader *from, Include include)
{
    Source *source = state->source;
    if (include.quoted && source->headers.list.count < MOST_NOTED)
        stamps_add(&source->arena, &source->headers, path_beside(state, from, include.name));
    for (size_t i = 0; i < state->user_folders && source->headers.list.count < MOST_NOTED; i++)
        stamps_add(&source->arena, &source->headers, path_in(state, i, include.name));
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
        header = header_at(state, path_in(state, i, include.name), i + 1, i >= state->user_folders);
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
    bool is_joined = state->joined && !header->is_system &&
                     header_is_own_by(state->files, header->path, state->source->path,
                                      &state->options->system_folders);
    HeaderText text = {0};
    if (state->header_bytes < HEADER_BYTES && header->size > 0 && header->size <= LARGEST_HEADER) {
        state->header_bytes += header->size;
        text = header_text(&state->source->cache, header->path, header->stamp, is_joined);
    }
    if (is_joined && header->size > 0 && !text.is_read)
        LIST_PUSH(state->arena, &state->joined->unread, header->path);
    header->directives = text.directives;
    header->is_joined = is_joined;
    header->is_loaded = true;
}

/* What the including file does afterwards has no bearing on it. */
static void read_awaited(Preprocessor *state)
{
    int depth = state->depth;
    state->depth = 0;
    read_file(state, state->awaited, state->awaited_directives);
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

static bool branch_holds(Preprocessor *state, const IncludedHeader *from, DirectiveKind kind,
                         TokenSpan rest)
{
    if (kind == DIRECTIVE_ELSE)
        return true;
    if (kind == DIRECTIVE_IF || kind == DIRECTIVE_ELIF)
        return evaluate(state, from, rest);
    return is_defined(state, span_at(rest, 0)) ==
           (kind == DIRECTIVE_IFDEF || kind == DIRECTIVE_ELIFDEF);
}

static void enter_branch(Preprocessor *state, FileScan *reading, DirectiveKind kind, TokenSpan rest)
{
    Conditional *conditional = &reading->open.items[reading->open.count - 1];
    size_t outer = conditional->outer;
    if (!conditional->taken && (outer ? !token_is(span_at(rest, 0), "0")
                                      : branch_holds(state, reading->header, kind, rest))) {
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
            macro_restore(&state->source->arena, state->words, name.word, pushed->macro,
                          state->line);
            memmove(pushed, pushed + 1, (--state->pushed.count - i) * sizeof *pushed);
            return;
        }
    }
}

static void run_active_directive(Preprocessor *state, IncludedHeader *header, DirectiveKind kind,
                                 TokenSpan rest)
{
    Arena *arena = &state->source->arena;
    if (kind == DIRECTIVE_DEFINE) {
        if (state->depth == 0) /* an edit replaces the file's own tokens */
            rest.items = (Token *)arena_copy(arena, rest.items, rest.count * sizeof(Token));
        macro_define(arena, state->words, rest, state->line, header->is_system);
    } else if (kind == DIRECTIVE_UNDEF) {
        macro_remove(arena, state->words, rest, state->line);
    } else if (kind == DIRECTIVE_PRAGMA) {
        run_pragma(state, header, rest);
    } else if (kind == DIRECTIVE_INCLUDE || kind == DIRECTIVE_INCLUDE_NEXT) {
        if (token_is_name(span_at(rest, 0)))
            rest = expand_directive(state, rest);
        include_header(state, header, read_include(state, rest, kind == DIRECTIVE_INCLUDE_NEXT));
    }
}

static void run_directive(Preprocessor *state, FileScan *reading, DirectiveKind kind,
                          TokenSpan line)
{
    TokenSpan rest = span_slice(line, 2, line.count);
    arena_reset(&state->scratch);
    if (directive_opens_conditional(kind))
        LIST_PUSH(state->arena, &reading->open, (Conditional){.outer = reading->region});
    if (reading->open.count && directive_opens_branch(kind))
        enter_branch(state, reading, kind, rest);
    else if (reading->open.count && kind == DIRECTIVE_ENDIF)
        reading->region = reading->open.items[--reading->open.count].outer;
    else if (reading->region == 0)
        run_active_directive(state, reading->header, kind, rest);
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
                             header->directives.tokens, header->readings};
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

static void run_joined_directive(Preprocessor *state, FileScan *reading, DirectiveKind kind,
                                 TokenSpan directive)
{
    const Token *last = &directive.items[directive.count - 1];
    size_t stretches = state->joined->stretches.count;
    join_code(state, reading, directive.items->index, last->line);
    reading->cursor.next = (size_t)last->index + 1;
    run_directive(state, reading, kind, directive);
    if (state->joined->stretches.count > stretches)
        joined_resume(state->arena, state->joined, &reading->cursor, last->line, state->line);
}

/* Only the user's file has its code kept in regions. */
static void keep_code(Preprocessor *state, const FileScan *reading, TokenSpan code)
{
    for (size_t i = 0; state->depth == 0 && i < code.count; i++)
        LIST_PUSH(state->arena, &state->regions.items[reading->region].tokens, code.items[i]);
}

static void read_file(Preprocessor *state, IncludedHeader *header, Directives directives)
{
    FileScan reading = {.header = header};
    TokenSpan tokens = directives.tokens;
    if (header->is_joined && tokens.count > 0)
        start_joining(state, &reading);
    header->readings++;
    state->header_tokens += state->depth ? directives.size : 0;
    size_t code = 0;
    for (size_t i = 0; i < directives.count && !state->is_done;) {
        const IndexedDirective *directive = &directives.items[i];
        TokenSpan line = span_slice(tokens, directive->start, directive->end);
        keep_code(state, &reading, span_slice(tokens, code, directive->start));
        code = directive->end;
        if (state->depth == 0)
            state->line = line.items->line;
        if (reading.cursor.stretch.inclusion)
            run_joined_directive(state, &reading, directive->kind, line);
        else
            run_directive(state, &reading, directive->kind, line);
        i = reading.region == NO_TOKEN ? directive->branch_end : i + 1;
    }
    if (!state->is_done)
        keep_code(state, &reading, span_slice(tokens, code, tokens.count));
    if (reading.cursor.stretch.inclusion)
        join_code(state, &reading, tokens.count, tokens.items[tokens.count - 1].line);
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
static bool read_through_includer(Preprocessor *state, Directives directives)
{
    IncludedHeader *includer = header_at(state, state->options->includer, 0, false);
    state->awaited = header_at(state, state->source->path, 0, false);
    state->awaited_directives = directives;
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
    return (Preprocessor){
        arena,  .source = source, &source->words, .files = source->files, .fuel = DIRECTIVE_FUEL,
        options};
}

RegionList preprocess(Arena *arena, Source *source, TokenSpan tokens, const SourceOptions *options)
{
    Preprocessor state = start(arena, source, options);
    TokenList active = {ARENA_NEW(arena, Token, tokens.count), .capacity = tokens.count};
    LIST_PUSH(arena, &state.regions, (ActiveRegion){active});
    read_options(&state, options);
    Directives directives = directives_find(arena, tokens);
    if (!options->includer || !read_through_includer(&state, directives))
        read_file(&state, &(IncludedHeader){.path = source->path}, directives);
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
    IncludedHeader file = {source->path, .directives = directives_find(arena, tokens),
                           .is_joined = true};
    read_file(&state, &file, file.directives);
    arena_free(&state.scratch);
    return joined;
}
