/* The reader's tokens. Each spelling is stored once, as a Word, so that tokens compare by pointer
 * and a name leads straight to its macros. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <string.h>

typedef enum {
    WORD_END, /* stands for what lies past the last token */
    WORD_STRAY,
    WORD_PUNCTUATOR,
    WORD_NUMBER,
    WORD_CHARACTER,
    WORD_STRING,
    WORD_NAME, /* an identifier that is no keyword; the keywords follow */
    WORD_STATEMENT,
    WORD_SIZEOF,
    WORD_ASM,
    WORD_NOISE,     /* says nothing about what the code does, such as __extension__ */
    WORD_ATTRIBUTE, /* the same, with arguments */
    WORD_STORAGE,   /* from here on, what may start a declaration */
    WORD_QUALIFIER,
    WORD_SIZE, /* signed, unsigned, short and long */
    WORD_TYPE,
    WORD_TAG,
    WORD_TYPEOF,
} WordKind;

typedef struct Macro Macro;

typedef struct {
    const char *text;
    const char *standard; /* the spelling that the grammar knows: "const" for "__const__" */
    uint64_t hash;        /* of its text */
    size_t size;          /* likewise */
    WordKind kind;
    char symbol; /* a punctuator of one character, or 0 */
    /* Of the latest reading: */
    bool is_noted;        /* among the words that it has changed */
    uint32_t type_uses;   /* how often the file uses it as a type */
    LIST(Macro *) macros; /* each #define and #undef of this name, in order */
} Word;

typedef struct {
    Word *word;
    int line;
    unsigned index : 28; /* among the file's tokens; of the macro's use, if a macro made it */
    unsigned spaced : 1; /* follows white space */
    unsigned starts_line : 1;
    unsigned from_macro : 1;
    unsigned frozen : 1; /* never to be expanded */
} Token;

typedef LIST(Token) TokenList;

typedef struct {
    const Token *items;
    size_t count;
} TokenSpan;

#define TOKEN_SPAN(list) ((TokenSpan){(list).items, (list).count})
#define NO_TOKEN SIZE_MAX

typedef struct {
    Arena *arena;
    struct WordSlot *slots; /* open addressing, at most half full */
    size_t count, capacity;
    Word *letters[256]; /* those of one byte, which half of all tokens are */
    /* Of the latest reading: */
    LIST(Word *) noted;
    LIST(Macro *) shaped; /* in the order in which their shapes were found */
} Words;

/* Starts a table that knows the keywords. Its words live in `arena`. */
void words_init(Words *words, Arena *arena);
/* The one word with this spelling. `kind` counts only if it is new. */
Word *words_add(Words *words, const char *text, size_t size, WordKind kind);

/* To be called before a word gets a macro or a use as a type. */
void words_note(Words *words, Word *word);
/* Takes those from all words again. */
void words_forget_reading(Words *words);

/* The token at `index`, or one of kind WORD_END for any index outside the span. */
static inline const Token *span_at(TokenSpan span, size_t index)
{
    extern const Token token_past_end;
    return index < span.count ? &span.items[index] : &token_past_end;
}

TokenSpan span_slice(TokenSpan span, size_t start, size_t end);
/* For each token, the index of the bracket that pairs with it, or NO_TOKEN. Braces pair whatever
 * lies between them, so one unclosed parenthesis upsets nothing else. */
size_t *span_pair_brackets(Arena *arena, TokenSpan span);

static inline WordKind token_kind(const Token *token)
{
    return token->word->kind;
}

static inline char token_symbol(const Token *token)
{
    return token->word->symbol;
}

static inline bool token_is(const Token *token, const char *text)
{
    return token->word->standard[0] == text[0] && strcmp(token->word->standard, text) == 0;
}

/* Whether it is one of the punctuators in `symbols`. */
static inline bool token_in(const Token *token, const char *symbols)
{
    bool found = false;
    size_t count = strlen(symbols);
#pragma GCC unroll 16 /* `symbols` is a constant, so this is a few comparisons and no branch */
    for (size_t i = 0; i < count; i++)
        found |= token->word->symbol == symbols[i];
    return found;
}

static inline bool token_is_name(const Token *token)
{
    return token->word->kind == WORD_NAME;
}

/* A name or a keyword: the preprocessor knows no difference. */
static inline bool token_is_identifier(const Token *token)
{
    return token->word->kind >= WORD_NAME;
}

static inline bool token_is_specifier(const Token *token)
{
    return token->word->kind >= WORD_STORAGE;
}

/* A name or a literal. */
static inline bool token_is_operand(const Token *token)
{
    return token->word->kind >= WORD_NUMBER && token->word->kind <= WORD_NAME;
}

/* Whether it is among the words of `list`, which single spaces separate. */
bool token_among(const Token *token, const char *list);
/* Whether it is spelled as macros usually are: in capitals, or with two underscores first. */
bool token_looks_like_macro(const Token *token);
bool token_in_capitals(const Token *token);
