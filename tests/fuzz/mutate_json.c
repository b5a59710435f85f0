/* Changing bytes of JSON mostly tests Jansson. Changing its values tests our readers. */
#include "mutate.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    json_t *parent;
    const char *key; /* or NULL, in an array */
    size_t index;
} Slot;

typedef LIST(Slot) Slots;

static void list_slots(Arena *arena, json_t *parent, Slots *slots)
{
    const char *key;
    size_t index;
    json_t *child;
    json_object_foreach(parent, key, child) {
        LIST_PUSH(arena, slots, (Slot){parent, arena_string(arena, key)});
        list_slots(arena, child, slots);
    }
    json_array_foreach(parent, index, child) {
        LIST_PUSH(arena, slots, (Slot){parent, NULL, index});
        list_slots(arena, child, slots);
    }
}

static json_t *value_in(Slot slot)
{
    return slot.key ? json_object_get(slot.parent, slot.key)
                    : json_array_get(slot.parent, slot.index);
}

static json_t *parse(const char *text)
{
    return json_loads(text, JSON_DECODE_ANY, NULL);
}

/* Mostly of the old value's type. NULL if the change leaves no valid UTF-8. */
static json_t *other_value(Arena *arena, Random *random, const json_t *old, const Slots *slots,
                           const StringList *words)
{
    static const char *const odd[] = {"null", "true", "false", "\"\"", "[]", "{}", "[[]]", "[{}]"};
    size_t choice = random_below(random, 8);
    if (choice == 0)
        return parse(odd[random_below(random, COUNT_OF(odd))]);
    if (choice == 1)
        return json_deep_copy(value_in(slots->items[random_below(random, slots->count)]));
    if (!json_is_string(old))
        return parse(mutate_number(random));
    if (choice == 2)
        return json_string(words->items[random_below(random, words->count)]);
    Bytes text = {(char *)json_string_value(old), json_string_length(old)};
    return json_string(mutate(arena, random, text, words).bytes);
}

static void change(Arena *arena, Random *random, const Slots *slots, const StringList *words)
{
    Slot slot = slots->items[random_below(random, slots->count)];
    size_t choice = random_below(random, 8);
    if (choice == 0 && slot.key)
        json_object_del(slot.parent, slot.key);
    else if (choice == 0)
        json_array_remove(slot.parent, slot.index);
    else if (choice == 1 && !slot.key)
        json_array_append_new(slot.parent, json_deep_copy(value_in(slot)));
    else if (slot.key)
        json_object_set_new(slot.parent, slot.key,
                            other_value(arena, random, value_in(slot), slots, words));
    else
        json_array_set_new(slot.parent, slot.index,
                           other_value(arena, random, value_in(slot), slots, words));
}

/* The first object that opens at `*start` or later. */
static json_t *next_object(Bytes input, size_t *start, size_t *size)
{
    const char *brace = memchr(input.bytes + *start, '{', input.size - *start);
    if (!brace)
        return NULL;
    *start = (size_t)(brace - input.bytes);
    json_error_t end;
    json_t *object = json_loadb(brace, input.size - *start, JSON_DISABLE_EOF_CHECK, &end);
    *size = (size_t)end.position;
    return object;
}

bool mutate_json(Arena *arena, Random *random, Bytes *input, const StringList *words)
{
    json_t *chosen = NULL, *object;
    size_t start = 0, size = 0;
    for (size_t at = 0, length, seen = 1; (object = next_object(*input, &at, &length));
         at += length) {
        if (random_below(random, seen++) == 0) {
            json_decref(chosen);
            chosen = json_incref(object), start = at, size = length;
        }
        json_decref(object);
    }
    Slots slots = {0};
    list_slots(arena, chosen, &slots);
    if (slots.count) {
        change(arena, random, &slots, words);
        char *text = json_dumps(chosen, JSON_COMPACT);
        *input = mutate_splice(arena, *input, start, size, (Bytes){text, strlen(text)});
        free(text);
    }
    json_decref(chosen);
    return slots.count > 0;
}
