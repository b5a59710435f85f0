/* Memory that is allocated piece by piece and freed all at once.
 *
 * A zeroed Arena is empty and ready. One thread uses an arena at a time. Running out of memory
 * aborts the process: readers bound what they allocate before they ask. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    ArenaChunk *chunks;
} Arena;

/* Returns `count * size` zeroed bytes, aligned for any type. Never NULL, even for no bytes. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Copies `size` bytes and adds a NUL. */
char *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vformat(Arena *arena, const char *format, va_list arguments);

/* The bytes that have been allocated from it. */
size_t arena_size(const Arena *arena);
/* Takes over all that `other` holds, and leaves it empty. */
void arena_adopt(Arena *arena, Arena *other);
/* Forgets every allocation but keeps the memory, so that a loop settles at no calls to malloc. */
void arena_reset(Arena *arena);
/* Returns all memory. The arena is empty and may be used again. */
void arena_free(Arena *arena);

/* A growing array in an arena: `typedef LIST(int) IntList;`. Zeroed is empty. A push may move the
 * items, and evaluates `list` more than once. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }
#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items =                                                                        \
                arena_grow(arena, (list)->items, &(list)->capacity, sizeof *(list)->items);        \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/* For LIST_PUSH: returns a copy of the full array `items` with a larger `*capacity`. */
void *arena_grow(Arena *arena, const void *items, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

typedef LIST(const char *) StringList;

void strings_append(Arena *arena, StringList *list, const StringList *more);
bool strings_contain(const StringList *list, const char *text);
/* Appends `text` unless the list has it already. */
void strings_add_once(Arena *arena, StringList *list, const char *text);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* calloc and realloc that abort when memory runs out, for what no arena's lifetime fits. */
void *heap_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *heap_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Has malloc keep some tens of megabytes that are freed, for a command that takes and frees as much
 * again and again. Otherwise the system must clear each page anew. */
void heap_keep_freed(void);
