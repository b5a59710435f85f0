/* A list of chunks, newest first, each filled from its start. Under AddressSanitizer the unused
 * bytes are poisoned and allocations are kept apart, so overruns inside a chunk are caught. */
#include "base/arena.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* GCC defines the macro, and Clang has the feature. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier) */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { ALIGNMENT = alignof(max_align_t), FIRST_CHUNK = 16 << 10, LARGEST_STEP = 8 << 20 };

struct ArenaChunk {
    ArenaChunk *next;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("perfcast: out of memory\n", stderr);
    abort();
}

static size_t product(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        out_of_memory();
    return bytes;
}

void *heap_alloc(size_t count, size_t size)
{
    size_t bytes = product(count, size);
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        out_of_memory();
    return memory;
}

void *heap_resize(void *memory, size_t count, size_t size)
{
    size_t bytes = product(count, size);
    void *resized = realloc(memory, bytes ? bytes : 1);
    if (!resized)
        out_of_memory();
    return resized;
}

void heap_keep_freed(void)
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 2 * LARGEST_STEP);
    mallopt(M_TRIM_THRESHOLD, 8 * LARGEST_STEP);
#endif
}

static void add_chunk(Arena *arena, size_t at_least)
{
    size_t size = arena->chunks ? 2 * arena->chunks->size : FIRST_CHUNK;
    if (size > LARGEST_STEP)
        size = LARGEST_STEP;
    if (size < at_least)
        size = at_least;
    ArenaChunk *chunk = heap_resize(NULL, sizeof *chunk + size, 1);
    chunk->next = arena->chunks;
    chunk->used = 0;
    chunk->size = size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    arena->chunks = chunk;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes = product(count, size);
    size_t padded = (bytes + GAP + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->chunks || arena->chunks->size - arena->chunks->used < padded)
        add_chunk(arena, padded);
    void *memory = arena->chunks->bytes + arena->chunks->used;
    arena->chunks->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memset(memory, 0, bytes);
}

char *arena_copy(Arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1, 1);
    if (size)
        memcpy(copy, bytes, size);
    return copy;
}

char *arena_string(Arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text));
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = arena_alloc(arena, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow(Arena *arena, const void *items, size_t *capacity, size_t size)
{
    size_t larger = *capacity ? 2 * *capacity : 8;
    void *copy = arena_alloc(arena, larger, size);
    if (*capacity)
        memcpy(copy, items, *capacity * size);
    *capacity = larger;
    return copy;
}

void arena_adopt(Arena *arena, Arena *other)
{
    ArenaChunk **end = &other->chunks;
    while (*end)
        end = &(*end)->next;
    *end = arena->chunks;
    arena->chunks = other->chunks;
    other->chunks = NULL;
}

size_t arena_size(const Arena *arena)
{
    size_t total = 0;
    for (const ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->next)
        total += chunk->used;
    return total;
}

void arena_reset(Arena *arena)
{
    ArenaChunk *first = arena->chunks;
    if (!first)
        return;
    if (!first->next) {
        first->used = 0;
        ASAN_POISON_MEMORY_REGION(first->bytes, first->size);
        return;
    }
    size_t total = arena_size(arena);
    arena_free(arena);
    add_chunk(arena, total);
}

void arena_free(Arena *arena)
{
    while (arena->chunks) {
        ArenaChunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
}

void strings_append(Arena *arena, StringList *list, const StringList *more)
{
    for (size_t i = 0; i < more->count; i++)
        LIST_PUSH(arena, list, more->items[i]);
}

bool strings_contain(const StringList *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void strings_add_once(Arena *arena, StringList *list, const char *text)
{
    if (!strings_contain(list, text))
        LIST_PUSH(arena, list, text);
}
