#include "source/cpp/joined.h"

void joined_resume(Arena *arena, JoinedCode *code, JoinCursor *cursor, int line, int joined_line)
{
    cursor->stretch.start = joined_line + 1;
    cursor->stretch.shift = joined_line - line;
    LIST_PUSH(arena, &code->stretches, cursor->stretch);
}

void joined_take(Arena *arena, JoinedCode *code, const JoinCursor *cursor, size_t end)
{
    for (size_t i = cursor->next; i < end; i++) {
        Token token = cursor->stretch.inclusion->written.items[i];
        token.line += cursor->stretch.shift;
        LIST_PUSH(arena, &code->tokens, token);
    }
}

const Stretch *joined_stretch(const JoinedCode *code, int joined_line)
{
    size_t low = 1, high = code->stretches.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (code->stretches.items[middle].start <= joined_line)
            low = middle + 1;
        else
            high = middle;
    }
    return &code->stretches.items[low - 1];
}

void joined_renumber(const JoinedCode *code, const Inclusion *inclusion, Token *tokens,
                     size_t count, size_t name)
{
    Token last = tokens[name];
    last.line -= joined_stretch(code, last.line)->shift;
    for (Token *token = tokens; token < tokens + count; token++) {
        const Stretch *stretch = joined_stretch(code, token->line);
        if (stretch->inclusion == inclusion) {
            token->line -= stretch->shift;
            last = *token;
        }
        token->line = last.line;
        token->index = last.index;
    }
}
