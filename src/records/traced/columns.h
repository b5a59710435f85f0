/* A long list of structs as JSON: an object with an array for each field, which is many times
 * smaller and quicker than an object for each row. */
#pragma once

#include "base/arena.h"

#include <jansson.h>
#include <stdint.h>

/* In a field, for what is unknown or does not apply. It is null in JSON. */
enum { NO_VALUE = -1 };

/* An int64_t field. */
typedef struct {
    const char *key;
    size_t offset;
    int64_t least, most;
} JsonColumn;

/* The most that a count may be, so that JavaScript holds it exactly. */
#define LARGEST_COUNT (INT64_C(1) << 53)

typedef struct {
    const JsonColumn *columns;
    size_t count, row_size;
} JsonLayout;

json_t *columns_to_json(JsonLayout layout, const void *rows, size_t count);
/* The rows, in `arena`. NULL unless each column is as long as the first and in its bounds. A column
 * that may hold NO_VALUE may also be absent. */
void *columns_from_json(Arena *arena, JsonLayout layout, const json_t *object, size_t *count);
