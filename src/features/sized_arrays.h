/* How the caches of inputs store arrays: in this machine's own layout, each after its size. */
#pragma once

#include "base/buffer.h"
#include "base/files/file.h"

#include <string.h>

static inline void sized_array_put(Buffer *out, const void *items, size_t size)
{
    buffer_append(out, &size, sizeof size);
    if (size > 0)
        buffer_append(out, items, size);
}

/* The array lies in the bytes. Once they have run out, `rest` stays NULL. */
static inline void *sized_array_take(Bytes *rest, size_t *size)
{
    if (rest->size >= sizeof *size)
        memcpy(size, rest->bytes, sizeof *size);
    if (rest->size < sizeof *size || *size > rest->size - sizeof *size) {
        *size = 0;
        *rest = (Bytes){0};
        return NULL;
    }
    char *items = rest->bytes + sizeof *size;
    *rest = (Bytes){items + *size, rest->size - sizeof *size - *size};
    return items;
}

#define SIZED_LIST_PUT(out, list)                                                                  \
    sized_array_put(out, (list)->items, (list)->count * sizeof *(list)->items)

#define SIZED_LIST_TAKE(rest, list)                                                                \
    do {                                                                                           \
        (list)->items = sized_array_take(rest, &(list)->count);                                    \
        (list)->count /= sizeof *(list)->items;                                                    \
    } while (0)
