#include "carry/constants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_CONTROL = 200, LARGEST_RATIO = 1000 };

static bool is_literal(const ExpandedToken *token)
{
    return token_is_number(token) ||
           (!token->is_opaque && strchr("\"'", token->text[token->size - 1]) &&
            !token_names_source_file(token));
}

/* 16 and 0x10U are one number. */
static bool are_same_literal(const ExpandedToken *a, const ExpandedToken *b)
{
    if (token_is_number(a) && token_is_number(b))
        return strtod(a->text, NULL) == strtod(b->text, NULL);
    return a->size == b->size && memcmp(a->text, b->text, a->size) == 0;
}

/* 1 unless both are sizes. 0 and 1 are mostly truth values. */
static double ratio_of(const ExpandedToken *a, const ExpandedToken *b)
{
    if (!token_is_number(a) || !token_is_number(b))
        return 1;
    double first = fmax(strtod(a->text, NULL), 1), second = fmax(strtod(b->text, NULL), 1);
    return fmin(fmax(first / second, second / first), LARGEST_RATIO);
}

/* The `for` or `while` whose parentheses hold the word; or CARRY_NONE. */
static uint32_t find_loop_control(const CarryProgram *program, uint32_t word)
{
    uint32_t first = program->bodies.items[program->words.items[word].body].first_word;
    int depth = 0;
    for (uint32_t at = word; at-- > first + 1 && word - at < LONGEST_CONTROL;) {
        const ExpandedToken *token = program->words.items[at].token;
        if (token_is(token, "{") || token_is(token, "}"))
            break;
        depth += token_is(token, ")");
        if (!token_is(token, "(") || depth-- > 0)
            continue;
        depth = 0;
        if (token_is(token - 1, "for") || token_is(token - 1, "while"))
            return at - 1;
    }
    return CARRY_NONE;
}

static bool are_alike(const CarryWord *a, const CarryWord *b)
{
    return a->kin == b->kin && !a->is_replaced;
}

/* Its neighbours must match too, or else a whole expression has been replaced. A number
 * that follows __FILE__ is taken for __LINE__. */
static bool is_replaced_literal(const CarryProgram programs[2], uint32_t word, uint32_t old)
{
    const CarryWord *own = &programs[CARRY_NEW].words.items[word];
    const CarryWord *other = &programs[CARRY_OLD].words.items[old];
    return is_literal(other->token) && !token_names_source_file(own[-2].token) &&
           !are_same_literal(own->token, other->token) && are_alike(own - 2, other - 2) &&
           are_alike(own - 1, other - 1) && are_alike(own + 1, other + 1);
}

/* For each kin, an old word that stands in a function that ran; or 0. */
static const uint32_t *index_old_words(Arena *arena, const CarryProgram programs[2])
{
    const CarryProgram *old = &programs[CARRY_OLD];
    uint32_t *olds = ARENA_NEW(arena, uint32_t, old->words.count + programs[CARRY_NEW].words.count);
    EACH_OF(body, &old->bodies)
        for (uint32_t i = body->first_word + 2; body->has_run && i + 1 < body->end_word; i++)
            olds[old->words.items[i].kin] = i;
    return olds;
}

static void compare_words(Arena *arena, const CarryProgram programs[2], ChangedConstants *found)
{
    const CarryProgram *new = &programs[CARRY_NEW];
    const uint32_t *olds = index_old_words(arena, programs);
    EACH_OF(body, &new->bodies)
        for (uint32_t i = body->first_word + 2; i + 1 < body->end_word; i++) {
            const CarryWord *word = &new->words.items[i];
            if (!word->is_replaced || !is_literal(word->token) || !olds[word->kin] ||
                !is_replaced_literal(programs, i, olds[word->kin]))
                continue;
            uint32_t loop = find_loop_control(new, i);
            found->anywhere = found->anywhere == CARRY_NONE ? i : found->anywhere;
            double ratio =
                ratio_of(word->token, programs[CARRY_OLD].words.items[olds[word->kin]].token);
            if (loop != CARRY_NONE && ratio > 1)
                LIST_PUSH(arena, &found->bounds, (ChangedBound){loop, i, ratio});
        }
}

/* Of the initializers and the numbers outside functions, such as those of enums and arrays. */
static uint64_t hash_data(const ExpandedUnit *unit)
{
    uint64_t hash = HASH_START;
    size_t depth = 0;
    bool is_data = false, is_code = false;
    EACH_OF(token, &unit->tokens) {
        if (depth == 0 && (token_is(token, "=") || token_is(token, ";")))
            is_data = token_is(token, "=");
        if (depth == 0)
            is_code = token_is(token, "{") && token > unit->tokens.items && !is_data &&
                      (token_is(token - 1, ")") || token_is(token - 1, ";"));
        depth += token_is(token, "{");
        depth -= depth > 0 && token_is(token, "}");
        if (is_data ? !token_names_source_file(token) : !is_code && token_is_number(token))
            hash = hash_bytes(hash, token->text, token->size);
    }
    return hash;
}

ChangedConstants constants_compare(Arena *arena, const CarryProgram programs[2])
{
    ChangedConstants found = {.anywhere = CARRY_NONE};
    compare_words(arena, programs, &found);
    for (size_t i = 0; i < programs[CARRY_OLD].units.count; i++) {
        const ExpandedUnit *old = programs[CARRY_OLD].units.items[i],
                           *new = programs[CARRY_NEW].units.items[i];
        found.data_differs |= old && (!new || hash_data(old) != hash_data(new));
    }
    return found;
}
