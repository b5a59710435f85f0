#include "source/excerpt.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FUNCTION = 50000 /* lines */ };

/* Goes through the words and signs of a function, and leaves out its comments. */
typedef struct {
    const StringList *lines;
    size_t line, end; /* the next one to read, from 0; and the one to stop at */
    const char *at;
    int depth, parentheses;
    int body;                  /* the line of its first brace, or 0 */
    int conditionals, skipped; /* how many `#if` are open, and which is in a later branch, or 0 */
    bool in_comment, is_closed;
    bool has_initializers; /* as a C++ constructor, whose braces may come before its body */
    char last_sign;
} Scanner;

static Scanner scanner_at(const StringList *lines, int first)
{
    size_t start = first > 0 ? (size_t)first - 1 : lines->count, end = start + LONGEST_FUNCTION;
    return (Scanner){lines, start, end < lines->count ? end : lines->count, ""};
}

/* As Rust's `'a`. */
static bool is_lifetime(const char *quote)
{
    const char *end = quote + 1;
    while (isalpha((unsigned char)*end) || *end == '_')
        end++;
    return end > quote + 1 && *end != '\'';
}

static size_t token_size(const char *text)
{
    size_t size = 1;
    if (*text == '"' || (*text == '\'' && !is_lifetime(text))) {
        while (text[size] && text[size] != *text)
            size += text[size] == '\\' && text[size + 1] ? 2 : 1;
        return text[size] ? size + 1 : 1;
    }
    for (size = 0; isalnum((unsigned char)text[size]) || text[size] == '_';)
        size++;
    return size > 0 ? size : 1;
}

/* Each branch of an `#if` may open the same block, so only the first one's braces count. */
static void follow_directive(Scanner *scanner, const char *line)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, "if", strlen("if")) == 0) {
        scanner->conditionals++;
    } else if (strncmp(line, "el", strlen("el")) == 0 && !scanner->skipped) {
        scanner->skipped = scanner->conditionals;
    } else if (strncmp(line, "endif", strlen("endif")) == 0 && scanner->conditionals > 0) {
        scanner->skipped = scanner->skipped == scanner->conditionals ? 0 : scanner->skipped;
        scanner->conditionals--;
    }
}

static void follow_brackets(Scanner *scanner, const char *at)
{
    bool is_outside = scanner->depth == 0 && scanner->parentheses == 0;
    bool is_head = !scanner->body;
    scanner->has_initializers |= is_head && is_outside && *at == ':' && scanner->last_sign == ')';
    bool initializes = scanner->has_initializers && !strchr(")}", scanner->last_sign);
    bool is_closure = is_head && scanner->depth == 0 && strchr(")]|", scanner->last_sign);
    if (*at == '{' && (is_closure || (is_head && is_outside && !initializes)))
        scanner->body = (int)scanner->line;
    scanner->parentheses += is_head * ((*at == '(') - (*at == ')' && scanner->parentheses > 0));
    scanner->depth += (*at == '{') - (*at == '}');
    scanner->is_closed = *at == '}' && scanner->depth < !is_head;
    scanner->last_sign = *at;
}

/* Returns NULL after the closing brace, or at the end of the text. */
static const char *next_token(Scanner *scanner, size_t *size)
{
    while (!scanner->is_closed && (*scanner->at || scanner->line < scanner->end)) {
        const char *at = scanner->at;
        if (!*at) {
            scanner->at = scanner->lines->items[scanner->line++];
            if (!scanner->in_comment)
                follow_directive(scanner, scanner->at);
        } else if (scanner->in_comment) {
            const char *end = strstr(at, "*/");
            scanner->in_comment = !end;
            scanner->at = end ? end + 2 : "";
        } else if (at[0] == '/' && (at[1] == '*' || at[1] == '/')) {
            scanner->in_comment = at[1] == '*';
            scanner->at = scanner->in_comment ? at + 2 : "";
        } else if (isspace((unsigned char)*at)) {
            scanner->at++;
        } else {
            if (!scanner->skipped)
                follow_brackets(scanner, at);
            scanner->at += *size = token_size(at);
            return at;
        }
    }
    return NULL;
}

ExcerptExtent excerpt_extent(const StringList *lines, int first)
{
    Scanner scanner = scanner_at(lines, first);
    for (size_t size; next_token(&scanner, &size);)
        continue;
    return scanner.is_closed && scanner.body ? (ExcerptExtent){scanner.body, (int)scanner.line}
                                             : (ExcerptExtent){0};
}

uint64_t excerpt_hash(const StringList *lines, int first, int count)
{
    if (first < 1 || count < 1 || (size_t)first - 1 + (size_t)count > lines->count)
        return 0;
    uint64_t hash = HASH_START;
    for (int i = 0; i < count; i++) {
        for (const char *at = lines->items[first - 1 + i]; *at; at++)
            hash = isspace((unsigned char)*at) ? hash : hash_bytes(hash, at, 1);
        hash = hash_bytes(hash, "\n", 1);
    }
    return hash | 1;
}

static uint64_t hash_tokens(const StringList *lines, int first)
{
    Scanner scanner = scanner_at(lines, first);
    uint64_t hash = HASH_START;
    size_t size;
    for (const char *token; (token = next_token(&scanner, &size));)
        hash = hash_bytes(hash, token, size);
    return hash;
}

/* Stops at the first token that is on `*line` or has the anchor `*anchor`, and fills in both. */
static bool seek_token(const StringList *lines, int first, int *line, uint64_t *anchor)
{
    uint64_t whole = hash_tokens(lines, first);
    Scanner scanner = scanner_at(lines, first);
    size_t size;
    for (uint64_t index = 0; next_token(&scanner, &size); index++) {
        uint64_t own = hash_bytes(whole, &index, sizeof index) | 1;
        if (own == *anchor || (int)scanner.line == *line) {
            *anchor = own;
            *line = (int)scanner.line;
            return true;
        }
    }
    return false;
}

uint64_t excerpt_anchor(const StringList *lines, int first, int line)
{
    uint64_t anchor = 0;
    return seek_token(lines, first, &line, &anchor) ? anchor : 0;
}

int excerpt_find_anchor(const StringList *lines, int first, uint64_t anchor)
{
    int line = 0;
    return seek_token(lines, first, &line, &anchor) ? line : 0;
}

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static Snippets sorted(Snippets snippets)
{
    if (snippets.count > 1)
        qsort(snippets.items, snippets.count, sizeof *snippets.items, by_value);
    return snippets;
}

Snippets excerpt_pairs(Arena *arena, const StringList *lines, int first)
{
    Snippets pairs = {0};
    Scanner scanner = scanner_at(lines, first);
    uint64_t last = HASH_START;
    size_t size;
    for (const char *token; (token = next_token(&scanner, &size));) {
        LIST_PUSH(arena, &pairs, hash_bytes(last, token, size));
        last = ~hash_bytes(HASH_START, token, size);
    }
    return sorted(pairs);
}

Snippets excerpt_lines(Arena *arena, const char *text)
{
    Snippets lines = {0};
    for (; *text; text += *text == '\n') {
        uint64_t hash = HASH_START;
        bool has_word = false;
        for (; *text && *text != '\n'; text++) {
            hash = isspace((unsigned char)*text) ? hash : hash_bytes(hash, text, 1);
            has_word |= isalnum((unsigned char)*text) != 0;
        }
        if (has_word)
            LIST_PUSH(arena, &lines, hash);
    }
    return sorted(lines);
}

double excerpt_likeness(const Snippets *a, const Snippets *b)
{
    size_t shared = 0;
    for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
        int order = by_value(&a->items[i], &b->items[k]);
        shared += order == 0;
        i += order <= 0;
        k += order >= 0;
    }
    return shared > 0 ? 2.0 * (double)shared / (double)(a->count + b->count) : 0;
}
