/* A search from the code that is surely emitted. Its macros are expanded in full, since they may
 * hide a call or paste its name together. */
#include "source/usage.h"

#include "base/map.h"
#include "source/cpp/expand.h"

enum { FUEL = 16 << 20 };

typedef struct {
    Arena *arena, scratch;
    Words *words;
    Map optional; /* from a name's word to its definition */
    bool *used;
    LIST(size_t) pending;
    size_t left, fuel;
} UsageSearch;

static bool is_optional(const Definition *definition, bool optimizing)
{
    bool is_static = false, is_inline = false, is_extern = false;
    for (const Token *token = definition->tokens.items;
         token < definition->tokens.items + definition->name; token++) {
        is_static |= token_is(token, "static");
        is_inline |= token_is(token, "inline");
        is_extern |= token_is(token, "extern");
    }
    return is_inline ? !is_extern : is_static && optimizing;
}

static void note_name(UsageSearch *usage, TokenSpan tokens, size_t at)
{
    size_t index;
    uintptr_t word = (uintptr_t)tokens.items[at].word;
    if (!token_is_name(&tokens.items[at]) ||
        !map_find(&usage->optional, &word, sizeof word, &index) || usage->used[index] ||
        token_among(span_at(tokens, at - 1), ". ->"))
        return;
    usage->used[index] = true;
    usage->left--;
    LIST_PUSH(usage->arena, &usage->pending, index);
}

static void note_names(UsageSearch *usage, TokenSpan tokens)
{
    TokenList expanded = {0};
    arena_reset(&usage->scratch);
    expand_macros(&usage->scratch, usage->words, tokens, EXPAND_ALL, &usage->fuel, &expanded);
    for (size_t i = 0; i < expanded.count; i++)
        note_name(usage, TOKEN_SPAN(expanded), i);
}

/* Between functions, a name is used only after `=`, or where `extern` asks for an inline function's
 * one real copy. */
static void note_declarations(UsageSearch *usage, TokenSpan tokens)
{
    for (size_t i = 0; i < tokens.count && usage->left > 0; i++) {
        if (token_symbol(&tokens.items[i]) != '=' && !token_is(&tokens.items[i], "extern"))
            continue;
        size_t start = i;
        while (i < tokens.count && token_symbol(&tokens.items[i]) != ';')
            i++;
        note_names(usage, span_slice(tokens, start, i));
    }
}

const bool *usage_find(Arena *arena, Words *words, const JoinedCode *joined, TokenSpan code,
                       DefinitionList definitions, bool optimizing)
{
    UsageSearch usage = {arena, .words = words, .used = ARENA_NEW(arena, bool, definitions.count),
                         .fuel = FUEL};
    for (size_t i = 0; i < definitions.count; i++) {
        const Definition *definition = &definitions.items[i];
        const Token *name = &definition->tokens.items[definition->name];
        uintptr_t word = (uintptr_t)name->word;
        usage.used[i] = !joined_stretch(joined, name->line)->inclusion->path ||
                        !is_optional(definition, optimizing);
        if (usage.used[i])
            LIST_PUSH(arena, &usage.pending, i);
        else
            usage.left += *map_slot(arena, &usage.optional, &word, sizeof word, i) == i;
    }
    for (size_t i = 0, start = 0; i <= definitions.count; i++) {
        TokenSpan next = i < definitions.count ? definitions.items[i].tokens : (TokenSpan){0};
        size_t end = next.items ? (size_t)(next.items - code.items) : code.count;
        note_declarations(&usage, span_slice(code, start, end));
        start = end + next.count;
    }
    while (usage.pending.count > 0 && usage.left > 0) {
        const Definition *user = &definitions.items[usage.pending.items[--usage.pending.count]];
        note_names(&usage, span_slice(user->tokens, user->body, user->tokens.count));
    }
    arena_free(&usage.scratch);
    return usage.used;
}
