#include "records/traced/columns.h"

#include <string.h>

json_t *columns_to_json(JsonLayout layout, const void *rows, size_t count)
{
    json_t *object = json_object();
    for (const JsonColumn *column = layout.columns; column < layout.columns + layout.count;
         column++) {
        json_t *array = json_array();
        for (size_t i = 0; i < count; i++) {
            int64_t value;
            memcpy(&value, (const char *)rows + i * layout.row_size + column->offset, sizeof value);
            json_array_append_new(array, value == NO_VALUE ? json_null() : json_integer(value));
        }
        json_object_set_new(object, column->key, array);
    }
    return object;
}

void *columns_from_json(Arena *arena, JsonLayout layout, const json_t *object, size_t *count)
{
    *count = json_array_size(json_object_get(object, layout.columns->key));
    char *rows = arena_alloc(arena, *count, layout.row_size);
    for (const JsonColumn *column = layout.columns; column < layout.columns + layout.count;
         column++) {
        const json_t *array = json_object_get(object, column->key);
        if (array ? !json_is_array(array) || json_array_size(array) != *count
                  : column->least != NO_VALUE)
            return NULL;
        for (size_t i = 0; i < *count; i++) {
            const json_t *item = array ? json_array_get(array, i) : json_null();
            int64_t value = json_is_null(item) ? NO_VALUE : json_integer_value(item);
            if (!(json_is_null(item) || json_is_integer(item)) || value < column->least ||
                value > column->most)
                return NULL;
            memcpy(rows + i * layout.row_size + column->offset, &value, sizeof value);
        }
    }
    return rows;
}
