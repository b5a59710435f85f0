#include "records/traced/batches.h"

#include <math.h>

double batches_margin(const Batches *old, const Batches *new)
{
    const double students_t = 2.365; /* for BATCH_COUNT - 1 degrees of freedom */
    double squares = 0;
    for (int i = 0; i < BATCH_COUNT; i++)
        squares += pow((new ? new->errors[i] : 0) - (old ? old->errors[i] : 0), 2);
    return students_t * sqrt(squares / (BATCH_COUNT * (BATCH_COUNT - 1)));
}

void batches_set(json_t *object, const Batches *batches)
{
    if (!batches)
        return;
    json_t *array = json_array();
    for (int i = 0; i < BATCH_COUNT; i++)
        json_array_append_new(array, json_integer(llround(batches->errors[i])));
    json_object_set_new(object, "batches", array);
}

bool batches_read(Arena *arena, const json_t *object, const Batches **batches)
{
    const json_t *array = json_object_get(object, "batches");
    Batches *read = array ? ARENA_NEW(arena, Batches, 1) : NULL;
    *batches = read;
    for (size_t i = 0; read && i < BATCH_COUNT; i++) {
        if (!json_is_integer(json_array_get(array, i)))
            return false;
        read->errors[i] = json_number_value(json_array_get(array, i));
    }
    return true;
}
