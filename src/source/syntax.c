/* Lays a rewritten definition out as text, a row for each run of tokens from one line, and hands
 * it to the grammar. */
#include "source/syntax.h"

#include "base/buffer.h"
#include "source/reader.h"
#include "source/repair/rewrite.h"

#include <assert.h>

enum { LARGEST_FUNCTION = 16 << 20 };

static bool is_too_large(TokenSpan tokens)
{
    size_t size = 0;
    for (size_t i = 0; i < tokens.count && size <= LARGEST_FUNCTION; i++)
        size += strlen(tokens.items[i].word->text);
    return tokens.count > MOST_FUNCTION_TOKENS || size > LARGEST_FUNCTION;
}

bool source_check_sizes(const Source *source, Error *error)
{
    for (size_t i = 0; i < source->entries.count; i++) {
        const SourceEntry *entry = &source->entries.items[i];
        if (entry->off_line == 0 && is_too_large(entry->definition.tokens))
            return error_set(error, "%s is too large to compile: over %d tokens or %d MB",
                             entry->function.name, MOST_FUNCTION_TOKENS, LARGEST_FUNCTION >> 20);
    }
    return true;
}

static void lay_out(Arena *arena, LexemeList lexemes, Syntax *syntax)
{
    Buffer text = {0};
    LIST(int) lines = {0};
    for (size_t i = 0; i < lexemes.count; i++) {
        bool new_row = i == 0 || lexemes.items[i].line != lexemes.items[i - 1].line;
        if (new_row)
            LIST_PUSH(arena, &lines, lexemes.items[i].line);
        if (i)
            buffer_put_char(&text, new_row ? '\n' : ' ');
        buffer_put(&text, lexemes.items[i].text);
    }
    *syntax = (Syntax){.text = arena_string(arena, buffer_text(&text)), .lines = lines.items};
    buffer_free(&text);
}

static bool rewrite(Arena *arena, const Definition *definition, Syntax *syntax, Error *error)
{
    if (is_too_large(definition->tokens))
        return error_set(error, "too large: over %d tokens or %d MB", MOST_FUNCTION_TOKENS,
                         LARGEST_FUNCTION >> 20);
    Arena scratch = {0};
    LexemeList lexemes;
    bool ok = rewrite_definition(&scratch, definition, &lexemes);
    if (ok)
        lay_out(arena, lexemes, syntax);
    arena_free(&scratch);
    return ok || error_set(error, "nested too deeply");
}

static bool parse(Source *source, Syntax *syntax, Error *error)
{
    if (!source->parser) {
        source->parser = ts_parser_new();
        ts_parser_set_language(source->parser, tree_sitter_c());
    }
    syntax->tree =
        ts_parser_parse_string(source->parser, NULL, syntax->text, (uint32_t)strlen(syntax->text));
    assert(syntax->tree);
    TSNode root = ts_tree_root_node(syntax->tree);
    syntax->definition = ts_node_child(root, 0);
    if (ts_node_child_count(root) == 1 &&
        strcmp(ts_node_type(syntax->definition), "function_definition") == 0)
        return true;
    ts_tree_delete(syntax->tree);
    return error_set(error, "its syntax is too broken to read");
}

bool syntax_write(Arena *arena, const Source *source, size_t index, Syntax *syntax, Error *error)
{
    const SourceFunction *function = source_function(source, index);
    if (function->skipped)
        return error_at(error, source->path, function->line, "%s", function->skipped);
    return rewrite(arena, &source->entries.items[index].definition, syntax, error) ||
           error_place(error, source->path, function->line);
}

bool syntax_parse_written(Source *source, size_t index, Syntax *syntax, Error *error)
{
    return parse(source, syntax, error) ||
           error_place(error, source->path, source_function(source, index)->line);
}

bool syntax_parse(Arena *arena, Source *source, size_t index, Syntax *syntax, Error *error)
{
    return syntax_write(arena, source, index, syntax, error) &&
           syntax_parse_written(source, index, syntax, error);
}
