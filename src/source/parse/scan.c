/* One space or newline follows each token, and the rewriter has made the literals well formed. So a
 * token ends at the first of those outside quotes, and its first character nearly tells its kind.
 */
#include "source/parse/scan.h"

#include "source/parse/tree.h"

#include <pthread.h>
#include <string.h>

enum { TABLE_BITS = 10, TABLE_SIZE = 1 << TABLE_BITS, HASH_FACTOR = 33 };

static const struct {
    SyntaxKind kind;
    const char *spellings;
} SPELLINGS[] = {
#define X(constant, name) {KIND_##constant, name},
    SYNTAX_SIGNS(X) SYNTAX_KEYWORDS(X) SYNTAX_VALUE_WORDS(X)
#undef X
        {KIND_TRUE, "TRUE"},
    {KIND_FALSE, "FALSE"},
    {KIND_PRIMITIVE, "bool char int float double void size_t ssize_t ptrdiff_t intptr_t uintptr_t "
                     "charptr_t nullptr_t max_align_t int8_t int16_t int32_t int64_t uint8_t "
                     "uint16_t uint32_t uint64_t char8_t char16_t char32_t char64_t"},
    /* The grammar's other keywords. */
    {KIND_FOREIGN, "asm __asm __asm__ _Generic offsetof alignof _alignof _Alignof __alignof "
                   "__alignof__ alignas _Alignas noreturn _Noreturn _Nonnull constexpr "
                   "thread_local __inline __inline__ __forceinline __restrict __restrict__ "
                   "__volatile__ __extension__ __attribute __attribute__ __declspec __based "
                   "__cdecl __clrcall __stdcall __fastcall __thiscall __vectorcall __uptr __sptr "
                   "_unaligned __unaligned __try __except __finally __leave"},
};

/* Open addressing. It is filled once, and never changes. */
static struct {
    const char *text;
    uint16_t size, kind;
} table[TABLE_SIZE];

static size_t slot_of(const char *text, size_t size)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * HASH_FACTOR + (unsigned char)text[i];
    size_t slot = hash * UINT32_C(0x9e3779b1) >> (32 - TABLE_BITS);
    while (table[slot].text && (table[slot].size != size || table[slot].text[0] != text[0] ||
                                (size > 1 && memcmp(table[slot].text, text, size) != 0)))
        slot = (slot + 1) % TABLE_SIZE;
    return slot;
}

static void fill_table(void)
{
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        for (const char *at = SPELLINGS[i].spellings; *at; at += strspn(at, " ")) {
            size_t size = strcspn(at, " "), slot = slot_of(at, size);
            table[slot].text = at;
            table[slot].size = (uint16_t)size;
            table[slot].kind = SPELLINGS[i].kind;
            at += size;
        }
    }
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_name(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

static bool ends_token(char c)
{
    return (unsigned char)c <= ' ';
}

/* The scan_ functions move `*at` to the token's end. Among several characters in single quotes, the
 * grammar would find comments. */
static SyntaxKind scan_quoted(char **at)
{
    char *quote = *at, *end = quote + 1;
    for (; *end != *quote; end += *end == '\\' ? 2 : 1)
        if (!end[0] || !end[1] || *end == '\n' ||
            (*quote == '\'' && end[0] == '/' && end[1] != '\''))
            return KIND_FOREIGN;
    *at = end + 1;
    return *quote == '"' ? KIND_STRING : KIND_CHARACTER;
}

static SyntaxKind scan_token(char **at)
{
    char *start = *at, *end = start;
    bool is_number = is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]));
    while (!is_number && is_in_name(*end))
        end++;
    *at = end;
    if (*end == '"' || *end == '\'')
        return scan_quoted(at);
    bool is_word = end > start;
    while (!is_word && !ends_token(*end))
        end++;
    *at = end;
    if (is_number)
        return KIND_NUMBER;
    size_t slot = slot_of(start, (size_t)(end - start));
    return table[slot].text ? table[slot].kind : is_word ? KIND_NAME : KIND_FOREIGN;
}

/* While a bracket is open, its `after` leads to the one around it. */
static bool pair_bracket(SyntaxToken *tokens, uint32_t index, uint32_t *open)
{
    SyntaxKind kind = tokens[index].kind;
    if (kind == KIND_OPEN || kind == KIND_OPEN_BRACE || kind == KIND_OPEN_SQUARE) {
        tokens[index].after = *open;
        *open = index;
        return true;
    }
    if (*open == NONE)
        return false;
    SyntaxToken *opener = &tokens[*open];
    *open = opener->after;
    opener->after = index + 1;
    return true;
}

const SyntaxToken *scan_tokens(Arena *arena, Arena *scratch, const Syntax *syntax, uint32_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    char *text = arena_string(arena, syntax->text);
    size_t most = 1;
    for (const char *at = text; *at; at++)
        most += ends_token(*at);
    SyntaxToken *tokens = ARENA_NEW(scratch, SyntaxToken, most + SCAN_LOOKAHEAD);
    const int *line = syntax->lines;
    uint32_t open = NONE, index = 0;
    for (char *at = text; *at; index++) {
        const char *start = at;
        SyntaxKind kind = scan_token(&at);
        tokens[index] = (SyntaxToken){kind, *line, start};
        if (kind == KIND_FOREIGN || !ends_token(*at) ||
            (kind <= KIND_CLOSE_SQUARE && !pair_bracket(tokens, index, &open)))
            return NULL;
        line += *at == '\n';
        if (*at)
            *at++ = '\0';
    }
    *count = index;
    return open == NONE ? tokens : NULL;
}
