/* What follows an edit only moves. The edited body is expanded again, and takes the old one's
 * place.
 *
 * That equals a fresh reading if nothing else could tell the two bodies apart. A body reaches the
 * rest of the file in four ways, and each is checked: by its directives, by brackets that it leaves
 * open, by being the first to ask for a macro's shape, and by the names that it uses as types. The
 * last changes only digests. */
#include "source/patch.h"

#include "source/cpp/macro.h"
#include "source/language.h"

#include <stdlib.h>

/* ---- Moving what follows ---- */

static uint32_t moved_index(LexedChange change, uint32_t index)
{
    return index < change.old_end ? index : index - change.old_end + change.new_end;
}

static int moved_line(LexedChange change, int line)
{
    return line < change.old_line ? line : line + change.added_lines;
}

static void move_entry(Source *source, SourceEntry *entry, LexedChange change)
{
    SourceFunction *function = &entry->function;
    Token *tokens = (Token *)entry->definition.tokens.items;
    int old_line = function->line, old_off_line = entry->off_line;
    function->line = moved_line(change, function->line);
    function->end_line = moved_line(change, function->end_line);
    for (Token *token = tokens; token < tokens + entry->definition.tokens.count; token++) {
        int line = moved_line(change, token->line);
        entry->has_digest &= line - token->line == function->line - old_line;
        token->line = line;
        token->index = moved_index(change, token->index);
    }
    entry->first = moved_index(change, entry->first);
    entry->last = moved_index(change, entry->last);
    entry->braces.open = moved_index(change, entry->braces.open);
    entry->braces.close = moved_index(change, entry->braces.close);
    entry->off_line = moved_line(change, entry->off_line);
    if (entry->off_line != old_off_line)
        entry_describe_inactive(source, entry);
}

static void move_macros(const Words *words, LexedChange change)
{
    for (size_t i = 0; i < words->noted.count; i++) {
        const Word *word = words->noted.items[i];
        for (size_t k = 0; k < word->macros.count; k++)
            word->macros.items[k]->line = moved_line(change, word->macros.items[k]->line);
    }
}

/* A run that starts where an edit ends takes in the edit. */
static void move_all(Source *source, LexedChange change)
{
    for (size_t i = 0; i < source->entries.count; i++)
        move_entry(source, &source->entries.items[i], change);
    for (size_t i = 0; i < source->active.count; i++) {
        TokenRun *run = &source->active.items[i];
        run->start = run->start <= change.start ? run->start : moved_index(change, run->start);
        run->end = moved_index(change, run->end);
    }
    if (change.added_lines != 0)
        move_macros(&source->words, change);
}

/* ---- The edited body ---- */

static bool is_active(const Source *source, LexedChange change)
{
    for (size_t i = 0; i < source->active.count; i++)
        if (source->active.items[i].start <= change.start &&
            change.old_end <= source->active.items[i].end)
            return true;
    return false;
}

/* With a macro for its parameters, a function's head is judged by its body. */
static SourceEntry *find_edited(const Source *source, LexedChange change)
{
    for (size_t i = 0; i < source->entries.count; i++) {
        SourceEntry *entry = &source->entries.items[i];
        if (entry->braces.open < change.start && change.old_end <= entry->braces.close)
            return entry->definition.parameters < entry->definition.body ? entry : NULL;
    }
    return NULL;
}

static TokenSpan active_between(Arena *arena, const Source *source, OuterBraces braces)
{
    Token *tokens = ARENA_NEW(arena, Token, braces.close + 1 - braces.open), *end = tokens;
    for (size_t i = 0; i < source->active.count; i++) {
        TokenRun run = source->active.items[i];
        for (uint32_t at = run.start > braces.open ? run.start : braces.open;
             at < run.end && at <= braces.close; at++)
            *end++ = source->lexed.tokens.items[at];
    }
    return (TokenSpan){tokens, (size_t)(end - tokens)};
}

/* Makes the macros as they were when the body was first reached. Returns the shapes that it took.
 */
static const MacroShape *forget_shapes(Arena *arena, const Words *words, size_t first)
{
    MacroShape *shapes = ARENA_NEW(arena, MacroShape, words->shaped.count - first);
    for (size_t i = first; i < words->shaped.count; i++) {
        shapes[i - first] = words->shaped.items[i]->shape;
        words->shaped.items[i]->shape = SHAPE_UNKNOWN;
    }
    return shapes;
}

/* False unless the new body found the shapes that the old one did. */
static bool restore_shapes(Words *words, const MacroShape *shapes, OuterBraces old, OuterBraces new)
{
    Macro **shaped = words->shaped.items;
    if (new.shapes_end - new.shapes_start != old.shapes_end - old.shapes_start)
        return false;
    for (size_t i = 0; i < old.shapes_end - old.shapes_start; i++)
        if (shaped[new.shapes_start + i] != shaped[old.shapes_start + i] ||
            shaped[new.shapes_start + i]->shape != shapes[i])
            return false;
    words->shaped.count = new.shapes_start;
    for (size_t i = old.shapes_start; i < words->shaped.count; i++)
        shaped[i]->shape = shapes[i - old.shapes_start];
    return true;
}

static bool expand_body(Arena *arena, Source *source, OuterBraces braces, TokenList *body)
{
    const MacroShape *shapes = forget_shapes(arena, &source->words, braces.shapes_start);
    TokenSpan written = active_between(arena, source, braces);
    body->capacity = 2 * written.count;
    body->items = ARENA_NEW(arena, Token, body->capacity);
    Expansion expansion =
        expand_macros(arena, &source->words, written, EXPAND_FILE_SCOPE, &source->fuel, body);
    const OuterBraces *found = expansion.braces.items;
    if (expansion.has_overflowed || expansion.braces.count != 1 || found->open != braces.open ||
        found->close != braces.close || !restore_shapes(&source->words, shapes, braces, *found))
        return false;
    definitions_drop_noise(arena, body);
    return true;
}

static bool count_types_anew(Source *source, TokenSpan old, TokenSpan new)
{
    TypeCount added = definitions_count_types(&source->words, new, 1);
    TypeCount removed = definitions_count_types(&source->words, old, -1);
    for (size_t i = 0; (added.is_news || removed.is_news) && i < source->entries.count; i++)
        source->entries.items[i].has_digest = false;
    return !added.ends_in_typedef && !removed.ends_in_typedef;
}

/* On the heap, so that a long session of edits piles nothing up. */
static void replace_body(SourceEntry *entry, TokenSpan body)
{
    Definition *definition = &entry->definition;
    Token *tokens = heap_resize(NULL, definition->body + body.count, sizeof *tokens);
    memcpy(tokens, definition->tokens.items, definition->body * sizeof *tokens);
    memcpy(tokens + definition->body, body.items, body.count * sizeof *tokens);
    free(entry->patched_tokens);
    entry->patched_tokens = tokens;
    entry->has_digest = false;
    definition->tokens = (TokenSpan){tokens, definition->body + body.count};
}

static bool is_still_one_function(Arena *arena, const Definition *old)
{
    DefinitionList found = definitions_find(arena, old->tokens);
    const Definition *new = found.items;
    return found.count == 1 &&
           new->closed &&new->tokens.count == old->tokens.count &&new->name ==
               old->name &&new->parameters == old->parameters &&new->old_declarations ==
               old->old_declarations &&new->body == old->body &&new->macro_named ==
               old->macro_named &&
           !language_has_cpp(old->tokens);
}

static bool patch_body(Arena *arena, Source *source, SourceEntry *entry)
{
    const Definition *definition = &entry->definition;
    TokenSpan old = span_slice(definition->tokens, definition->body, definition->tokens.count);
    TokenList body = {0};
    if (!expand_body(arena, source, entry->braces, &body) ||
        !count_types_anew(source, old, TOKEN_SPAN(body)))
        return false;
    replace_body(entry, TOKEN_SPAN(body));
    entry->function.hash = entry_hash(TOKEN_SPAN(source->lexed.tokens), entry);
    return is_still_one_function(arena, definition);
}

bool source_patch(Source *source, LexedChange change)
{
    if (change.start == change.old_end && change.start == change.new_end) {
        move_all(source, change);
        return true;
    }
    SourceEntry *entry = find_edited(source, change);
    size_t lost_fuel = FUEL_PER_TOKEN * (size_t)(change.old_end - change.start);
    if (!entry || change.has_directive || !is_active(source, change) || source->fuel < lost_fuel)
        return false;
    source->fuel -= lost_fuel;
    move_all(source, change);
    Arena scratch = {0};
    bool ok = patch_body(&scratch, source, entry);
    arena_free(&scratch);
    return ok;
}
