#include "source/cpp/token.h"

#include "base/hash.h"

/* "A=B" gives keyword A the standard spelling B. */
static const struct {
    WordKind kind;
    const char *words;
} KEYWORDS[] = {
    {WORD_STATEMENT, "if else for while do switch case default return break continue goto"},
    {WORD_SIZEOF, "sizeof _Alignof __alignof__=_Alignof __alignof=_Alignof"},
    {WORD_ASM, "asm __asm=asm __asm__=asm"},
    {WORD_NOISE, "__extension__ _Noreturn _Complex __complex__ __complex _Imaginary __real__ "
                 "__imag__ __real __imag __cdecl __stdcall __fastcall __vectorcall _Nonnull "
                 "_Nullable __unaligned"},
    {WORD_ATTRIBUTE, "__attribute__ __attribute __declspec _Pragma __pragma _Alignas alignas "
                     "_Static_assert static_assert"},
    {WORD_STORAGE, "typedef static extern auto register inline __inline=inline __inline__=inline "
                   "__forceinline=inline __thread _Thread_local=__thread thread_local=__thread"},
    {WORD_QUALIFIER, "const __const=const __const__=const constexpr=const volatile "
                     "__volatile=volatile __volatile__=volatile restrict __restrict=restrict "
                     "__restrict__=restrict _Atomic"},
    {WORD_SIZE, "signed __signed=signed __signed__=signed unsigned short long"},
    {WORD_TYPE, "void char int float double _Bool __int128 __auto_type _Float16 _Float32 _Float64 "
                "_Float128 _Float32x _Float64x __float80 __float128 _Decimal32 _Decimal64 "
                "_Decimal128"},
    {WORD_TAG, "struct union enum"},
    {WORD_TYPEOF, "typeof __typeof=typeof __typeof__=typeof typeof_unqual=typeof "
                  "__typeof_unqual__=typeof _BitInt"},
};

void words_init(Words *words, Arena *arena)
{
    *words = (Words){.arena = arena};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++) {
        for (const char *at = KEYWORDS[i].words; *at; at += strspn(at, " ")) {
            size_t size = strcspn(at, " ="), entry = strcspn(at, " ");
            Word *word = words_add(words, at, size, KEYWORDS[i].kind);
            if (entry > size)
                word->standard = arena_copy(arena, at + size + 1, entry - size - 1);
            at += entry;
        }
    }
}

struct WordSlot {
    Word *word; /* NULL in a free slot */
    uint64_t hash;
};

static void grow(Words *words)
{
    size_t capacity = words->capacity ? 4 * words->capacity : 1024;
    struct WordSlot *slots = ARENA_NEW(words->arena, struct WordSlot, capacity);
    for (size_t i = 0; i < words->capacity; i++) {
        if (!words->slots[i].word)
            continue;
        size_t place = words->slots[i].hash & (capacity - 1);
        while (slots[place].word)
            place = (place + 1) & (capacity - 1);
        slots[place] = words->slots[i];
    }
    words->slots = slots;
    words->capacity = capacity;
}

/* Its text follows it, so that one cache miss brings both. */
static Word *new_word(Arena *arena, const char *text, size_t size, WordKind kind)
{
    Word *word = arena_alloc(arena, sizeof *word + size + 1, 1);
    word->standard = word->text = memcpy(word + 1, text, size);
    word->hash = hash_bytes(HASH_START, text, size);
    word->size = size;
    word->kind = kind;
    if (kind == WORD_PUNCTUATOR && size == 1)
        word->symbol = text[0];
    return word;
}

static Word *look_up(Words *words, const char *text, size_t size, WordKind kind)
{
    if (2 * words->count >= words->capacity)
        grow(words);
    uint64_t hash = hash_quickly(text, size);
    for (size_t place = hash;; place++) {
        struct WordSlot *slot = &words->slots[place & (words->capacity - 1)];
        if (!slot->word) {
            *slot = (struct WordSlot){new_word(words->arena, text, size, kind), hash};
            words->count++;
            return slot->word;
        }
        if (slot->hash == hash && slot->word->size == size &&
            memcmp(slot->word + 1, text, size) == 0)
            return slot->word;
    }
}

Word *words_add(Words *words, const char *text, size_t size, WordKind kind)
{
    if (size != 1)
        return look_up(words, text, size, kind);
    Word **letter = &words->letters[(unsigned char)*text];
    if (!*letter)
        *letter = look_up(words, text, size, kind);
    return *letter;
}

void words_note(Words *words, Word *word)
{
    if (!word->is_noted)
        LIST_PUSH(words->arena, &words->noted, word);
    word->is_noted = true;
}

void words_forget_reading(Words *words)
{
    for (size_t i = 0; i < words->noted.count; i++) {
        Word *word = words->noted.items[i];
        *word =
            (Word){word->text, word->standard, word->hash, word->size, word->kind, word->symbol};
    }
    words->noted.count = words->shaped.count = 0;
}

static const Word no_word = {.text = "", .standard = "", .kind = WORD_END};
const Token token_past_end = {.word = (Word *)&no_word};

TokenSpan span_slice(TokenSpan span, size_t start, size_t end)
{
    if (end > span.count)
        end = span.count;
    return start < end ? (TokenSpan){span.items + start, end - start} : (TokenSpan){0};
}

/* Where the opener of `closer` stands among the open brackets, or NO_TOKEN. */
static size_t find_opener(TokenSpan span, const size_t *open, size_t count, char closer)
{
    enum { MOST_UNCLOSED = 8 };
    int opener = closer == ')' ? '(' : closer == ']' ? '[' : '{';
    for (size_t i = count; i-- > 0;) {
        char symbol = token_symbol(&span.items[open[i]]);
        if (symbol == opener)
            return i;
        if (closer != '}' && (symbol == '{' || count - i > MOST_UNCLOSED))
            break;
    }
    return NO_TOKEN;
}

size_t *span_pair_brackets(Arena *arena, TokenSpan span)
{
    size_t *partners = ARENA_NEW(arena, size_t, span.count);
    LIST(size_t) open = {0};
    for (size_t i = 0; i < span.count; i++) {
        char symbol = token_symbol(&span.items[i]);
        partners[i] = NO_TOKEN;
        if (symbol == '(' || symbol == '[' || symbol == '{') {
            LIST_PUSH(arena, &open, i);
        } else if ((symbol == ')' || symbol == ']' || symbol == '}') && open.count) {
            size_t place = find_opener(span, open.items, open.count, symbol);
            if (place != NO_TOKEN) {
                partners[i] = open.items[place];
                partners[open.items[place]] = i;
                open.count = place;
            } else if (symbol == '}') {
                open.count = 0;
            }
        }
    }
    return partners;
}

bool token_among(const Token *token, const char *list)
{
    const char *text = token->word->standard;
    for (const char *at = list; *text && *at; at++) {
        if (*at != *text || (at > list && at[-1] != ' '))
            continue;
        size_t size = 1;
        while (text[size] && text[size] == at[size])
            size++;
        if (!text[size] && (at[size] == ' ' || !at[size]))
            return true;
    }
    return false;
}

bool token_in_capitals(const Token *token)
{
    const char *text = token->word->text;
    for (const char *at = text; *at; at++)
        if (*at >= 'a' && *at <= 'z')
            return false;
    return token_is_name(token) && text[0] > 0 && text[1];
}

bool token_looks_like_macro(const Token *token)
{
    return token_in_capitals(token) ||
           (token_is_name(token) && strncmp(token->word->text, "__", 2) == 0);
}
