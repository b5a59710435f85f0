/* The reader's stages: decode, lex, carry out the directives, expand the macros that supply
 * syntax, and find the definitions. Parsing waits until a function is asked for (syntax.c). */
#include "source/source.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "base/random.h"
#include "source/cpp/expand.h"
#include "source/cpp/preprocess.h"
#include "source/language.h"
#include "source/patch.h"
#include "source/usage.h"

#include <assert.h>
#include <stdlib.h>

enum { BASE_FUEL = 4 << 20, SPARE_BYTES = 4 << 20 };

typedef struct {
    Source *source;
    Arena scratch;
    TokenList written;
} SourceReader;

static bool lex_file(SourceReader *reader, const char *bytes, size_t size, Error *error)
{
    const char *path = reader->source->path;
    if (size > LARGEST_SOURCE)
        return error_at(error, path, 0, "too large to read: over %d MB", LARGEST_SOURCE >> 20);
    SourceText text;
    if (!decode_source(&reader->scratch, path, bytes, size, &text, error))
        return false;
    Source *source = reader->source;
    if (!lexed_update(&source->lexed, &source->words, &reader->scratch, text))
        return error_at(error, path, 0, "too large to read: over %d tokens", MOST_TOKENS);
    reader->written = source->lexed.tokens;
    return true;
}

/* Label files store this: FNV-1a over each token's spelling and a NUL. */
uint64_t entry_hash(TokenSpan written, const SourceEntry *entry)
{
    uint64_t hash = HASH_START;
    for (size_t i = entry->first; i <= entry->last; i++) {
        const Word *word = span_at(written, i)->word;
        hash = hash_bytes(hash, word->text, word->size + 1);
    }
    /* One use of a macro may make several functions. */
    TokenSpan tokens = entry->definition.tokens;
    if (tokens.items[entry->definition.name].from_macro &&
        tokens.items[tokens.count - 1].from_macro)
        hash = hash_bytes(hash, entry->function.name, strlen(entry->function.name));
    return hash;
}

/* `TEST(parse, empty)`, for want of the name that the macro would make. */
static const char *macro_use_text(Arena *arena, const Definition *definition)
{
    enum { MOST_SHOWN = 16 };
    const char *text = "";
    int depth = 0;
    for (size_t i = definition->name; i < definition->body; i++) {
        const Token *token = &definition->tokens.items[i];
        if (i - definition->name == MOST_SHOWN)
            return arena_format(arena, "%s...)", text);
        bool spaced = token_symbol(token) == ',' ||
                      (token_is_identifier(token) && token_is_identifier(token + 1));
        text = arena_format(arena, "%s%s%s", text, token->word->text, spaced ? " " : "");
        depth += token_symbol(token) == '(';
        if (token_symbol(token) == ')' && --depth <= 0)
            break;
    }
    return text;
}

void entry_describe_inactive(Source *source, SourceEntry *entry)
{
    entry->function.skipped = arena_format(
        &source->arena, "in an inactive branch (the directive on line %d)", entry->off_line);
}

static SourceEntry *add_entry(Source *source, const Definition *definition,
                              const ActiveRegion *region)
{
    const Token *name = &definition->tokens.items[definition->name];
    const Token *last = &definition->tokens.items[definition->tokens.count - 1];
    SourceEntry entry = {
        .function = {name->word->text, name->line,
                     last->line > name->line ? last->line : name->line},
        .definition = *definition,
        .first = name->index,
        .last = last->index > name->index ? last->index : name->index,
        .order = source->entries.count,
        .off_line = region->line,
    };
    if (definition->macro_named) {
        entry.function.name = macro_use_text(&source->arena, definition);
        entry.function.skipped = arena_format(
            &source->arena, "its name comes from the macro %s, which is not defined here",
            name->word->text);
    }
    if (entry.off_line > 0)
        entry_describe_inactive(source, &entry);
    LIST_PUSH(&source->arena, &source->entries, entry);
    return &source->entries.items[source->entries.count - 1];
}

static TokenList prepare_code(Source *source, TokenSpan tokens, Arena *scratch,
                              Expansion *expansion)
{
    size_t room = tokens.count + tokens.count / 4;
    TokenList code = {ARENA_NEW(&source->arena, Token, room), .capacity = room};
    *expansion = expand_macros(&source->arena, &source->words, tokens, EXPAND_FILE_SCOPE,
                               &source->fuel, &code);
    definitions_drop_noise(scratch, &code);
    definitions_count_types(&source->words, TOKEN_SPAN(code), 1);
    arena_reset(scratch);
    return code;
}

/* Keeps what a patch needs to know of the active code, whose functions are all the entries yet. */
static void note_active(Source *source, TokenSpan tokens, const Expansion *expansion)
{
    for (size_t i = 0; i < tokens.count; i++) {
        uint32_t index = tokens.items[i].index;
        if (i == 0 || index != tokens.items[i - 1].index + 1U)
            LIST_PUSH(&source->arena, &source->active, (TokenRun){index});
        source->active.items[source->active.count - 1].end = index + 1;
    }
    for (size_t i = 0, k = 0; i < source->entries.count && k < expansion->braces.count; i++) {
        SourceEntry *entry = &source->entries.items[i];
        const OuterBraces *braces = expansion->braces.items;
        uint32_t open = entry->definition.tokens.items[entry->definition.body].index;
        while (k + 1 < expansion->braces.count && braces[k].open < open)
            k++;
        if (entry->definition.closed && braces[k].open == open && braces[k].close == entry->last)
            entry->braces = braces[k];
    }
}

static bool find_functions(Source *source, RegionList regions, Error *error)
{
    Arena scratch = {0};
    const char *other = language_other_than_c(source->path);
    bool has_overflowed = false;
    for (size_t i = 0; i < regions.count && !other; i++) {
        Expansion expansion;
        TokenSpan written = TOKEN_SPAN(regions.items[i].tokens);
        TokenList code = prepare_code(source, written, &scratch, &expansion);
        DefinitionList found = definitions_find(&scratch, TOKEN_SPAN(code));
        if (i == 0 && language_has_cpp(TOKEN_SPAN(code)))
            other = "C++";
        /* An inactive head without its body is only another spelling of an active one. */
        for (size_t k = 0; k < found.count; k++)
            if (i == 0 || found.items[k].closed)
                add_entry(source, &found.items[k], &regions.items[i]);
        if (i == 0)
            note_active(source, written, &expansion);
        has_overflowed |= expansion.has_overflowed;
    }
    arena_free(&scratch);
    source->can_be_patched = !other && !has_overflowed;
    return !other || error_at(error, source->path, 0, "not C source: it looks like %s", other);
}

static int compare_entries(const void *left, const void *right)
{
    const SourceEntry *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Sorts the entries, less what only looked like a definition in a branch inside a function. */
static void settle_entries(SourceReader *reader)
{
    Source *source = reader->source;
    if (source->entries.count)
        qsort(source->entries.items, source->entries.count, sizeof(SourceEntry), compare_entries);
    size_t kept = 0, covered = 0;
    for (size_t i = 0; i < source->entries.count; i++) {
        SourceEntry entry = source->entries.items[i];
        if (entry.off_line > 0 && entry.last < covered)
            continue;
        covered = entry.last > covered ? entry.last : covered;
        entry.function.hash = entry_hash(TOKEN_SPAN(reader->written), &entry);
        source->entries.items[kept++] = entry;
    }
    source->entries.count = kept;
}

static uint64_t mix(uint64_t digest, uint64_t hash)
{
    return random_next(&(Random){digest ^ hash});
}

static uint64_t hash_context(const SourceReader *reader)
{
    const SourceEntry *entry = reader->source->entries.items;
    size_t left = reader->source->entries.count;
    uint64_t hash = HASH_START;
    bool in_directive = false;
    for (size_t i = 0; i < reader->written.count; i++) {
        const Token *token = &reader->written.items[i];
        for (; left > 0 && entry->last < i; left--)
            entry++;
        in_directive = token->starts_line ? token_symbol(token) == '#' : in_directive;
        if (in_directive || left == 0 || i < entry->definition.tokens.items[0].index)
            hash = mix(hash, token->word->hash);
    }
    return hash;
}

Source *source_create(void)
{
    Source *source = heap_alloc(1, sizeof(Source));
    source->files = &source->own_files;
    return source;
}

Source *source_create_for_steady_files(void)
{
    Source *source = source_create();
    source->has_steady_files = true;
    return source;
}

static void free_patches(Source *source)
{
    for (size_t i = 0; i < source->entries.count; i++)
        free(source->entries.items[i].patched_tokens);
}

/* Half-typed names and old versions of headers pile up among the words. */
static void forget_reading(Source *source)
{
    free_patches(source);
    arena_reset(&source->arena);
    memset(&source->entries, 0, sizeof source->entries);
    memset(&source->active, 0, sizeof source->active);
    source->can_be_patched = false;
    source->headers = (Stamps){0};
    if (!source->has_steady_files || arena_size(&source->own_files.arena) > SPARE_BYTES)
        file_facts_forget(&source->own_files);
    if (arena_size(&source->lasting) >= source->allowance) {
        arena_free(&source->lasting);
        lexed_free(&source->lexed);
        words_init(&source->words, &source->lasting);
        source->cache = (HeaderCache){&source->words};
        source->allowance = 0;
    }
    words_forget_reading(&source->words);
}

static void end_reading(SourceReader *reader)
{
    Source *source = reader->source;
    if (!source->allowance)
        source->allowance = 2 * arena_size(&source->lasting) + SPARE_BYTES;
    arena_free(&reader->scratch);
}

bool source_read(Source *source, const char *path, const char *bytes, size_t size,
                 const SourceOptions *options, Error *error)
{
    forget_reading(source);
    source->path = arena_string(&source->arena, path);
    SourceReader reader = {.source = source};
    bool ok = lex_file(&reader, bytes, size, error);
    if (ok) {
        RegionList regions = preprocess(&reader.scratch, source, TOKEN_SPAN(reader.written),
                                        options ? options : &(SourceOptions){0});
        source->fuel = BASE_FUEL + FUEL_PER_TOKEN * reader.written.count;
        ok = find_functions(source, regions, error);
    }
    if (ok)
        settle_entries(&reader);
    else
        source->entries.count = 0;
    source->context_hash = hash_context(&reader);
    source->patch_allowance = arena_size(&source->arena) + SPARE_BYTES;
    end_reading(&reader);
    return ok;
}

bool source_take_edit(Source *source, const char *bytes, size_t size)
{
    SourceReader reader = {.source = source};
    source->can_be_patched =
        source->can_be_patched && arena_size(&source->lasting) < source->allowance &&
        arena_size(&source->arena) < source->patch_allowance &&
        stamps_unchanged(&source->headers) && lex_file(&reader, bytes, size, &(Error){0}) &&
        source_patch(source, source->lexed.change);
    arena_free(&reader.scratch);
    return source->can_be_patched;
}

static void add_used(Source *source, SourceReader *reader, const JoinedCode *joined,
                     bool optimizing)
{
    Arena scratch = {0};
    reader->source->fuel =
        BASE_FUEL + FUEL_PER_TOKEN * (reader->written.count + joined->tokens.count);
    TokenList code =
        prepare_code(reader->source, TOKEN_SPAN(joined->tokens), &scratch, &(Expansion){0});
    DefinitionList found = definitions_find(&scratch, TOKEN_SPAN(code));
    const bool *used =
        usage_find(&scratch, &reader->source->words, joined, TOKEN_SPAN(code), found, optimizing);
    for (const Definition *own = found.items; own < found.items + found.count; own++) {
        const Inclusion *inclusion =
            joined_stretch(joined, own->tokens.items[own->name].line)->inclusion;
        if (!inclusion->path || !used[own - found.items])
            continue;
        joined_renumber(joined, inclusion, code.items + (own->tokens.items - code.items),
                        own->tokens.count, own->name);
        SourceEntry *entry = add_entry(source, own, &(ActiveRegion){0});
        entry->function.hash = entry_hash(inclusion->written, entry);
        entry->function.file = inclusion->path;
        entry->function.earlier_inclusions = inclusion->earlier;
    }
    arena_free(&scratch);
}

StringList source_add_included(Source *source, const char *bytes, size_t size,
                               const SourceOptions *options)
{
    if (source->headers.list.count == 0)
        return (StringList){0};
    source->can_be_patched = false;
    Source *joining = source->joining = source->joining ? source->joining : source_create();
    forget_reading(joining);
    joining->path = source->path;
    joining->files = source->files;
    SourceReader reader = {.source = joining};
    JoinedCode joined = {0};
    if (lex_file(&reader, bytes, size, &(Error){0}))
        joined = preprocess_joined(&joining->arena, joining, TOKEN_SPAN(reader.written), options);
    if (joined.stretches.count > 1)
        add_used(source, &reader, &joined, options->optimizing);
    end_reading(&reader);
    return joined.unread;
}

Source *source_parse(const char *path, const char *bytes, size_t size, const SourceOptions *options,
                     Error *error)
{
    Source *source = source_create();
    if (source_read(source, path, bytes, size, options, error))
        return source;
    source_close(source);
    return NULL;
}

Source *source_open(const char *path, const SourceOptions *options, Error *error)
{
    Arena arena = {0};
    Bytes contents;
    Source *source = file_read(&arena, path, LARGEST_SOURCE, &contents, error)
                         ? source_parse(path, contents.bytes, contents.size, options, error)
                         : NULL;
    arena_free(&arena);
    return source;
}

void source_close(Source *source)
{
    if (!source)
        return;
    source_close(source->joining);
    free_patches(source);
    if (source->parser)
        ts_parser_delete(source->parser);
    arena_free(&source->arena);
    arena_free(&source->lasting);
    lexed_free(&source->lexed);
    file_facts_forget(&source->own_files);
    free(source);
}

uint64_t source_context_hash(const Source *source)
{
    return source->context_hash;
}

const Stamps *source_headers(const Source *source)
{
    return &source->headers;
}

size_t source_function_count(const Source *source)
{
    return source->entries.count;
}

const SourceFunction *source_function(const Source *source, size_t index)
{
    assert(index < source->entries.count);
    return &source->entries.items[index].function;
}

/* It takes in all that the rewriter looks at. */
static uint64_t digest_entry(const SourceEntry *entry)
{
    const SourceFunction *function = &entry->function;
    const Definition *definition = &entry->definition;
    uint64_t shape[] = {
        function->hash,   function->skipped != NULL,    definition->name,  definition->parameters,
        definition->body, definition->old_declarations, definition->closed};
    uint64_t digest = hash_bytes(HASH_START, shape, sizeof shape);
    for (size_t i = 0; i < definition->tokens.count; i++) {
        const Token *token = &definition->tokens.items[i];
        uint32_t place = (uint32_t)(token->line - function->line) << 3 | token->spaced << 2 |
                         token->starts_line << 1 | (token->word->type_uses > 0);
        digest = mix(digest + place, token->word->hash);
    }
    return digest;
}

uint64_t source_digest(const Source *source, size_t index)
{
    assert(index < source->entries.count);
    SourceEntry *entry = &source->entries.items[index];
    if (!entry->has_digest)
        entry->digest = digest_entry(entry);
    entry->has_digest = true;
    return entry->digest;
}
