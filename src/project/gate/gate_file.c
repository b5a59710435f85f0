#include "project/gate/gate_file.h"

#include "base/text.h"

#include <string.h>

enum { GATE_FILE_SCHEMA = 1, LARGEST_GATE_FILE = 1 << 20 };

/* One of the targets is set. */
typedef struct {
    const char *key, **text;
    StringList *list;
} GateField;

static const char *text_of(Arena *arena, const json_t *value)
{
    return json_string_length(value) > 0 ? arena_string(arena, json_string_value(value)) : NULL;
}

/* A list of one may be just that. */
static bool read_field(Arena *arena, GateField field, const json_t *value)
{
    bool is_list = field.list && json_is_array(value);
    for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++) {
        const char *text = text_of(arena, is_list ? json_array_get(value, i) : value);
        if (!text)
            return false;
        if (field.list)
            LIST_PUSH(arena, field.list, text);
        else if (!*field.text)
            *field.text = text;
    }
    return true;
}

static bool read_fields(Arena *arena, json_t *root, GateRequest *request, const char **threshold,
                        Error *error)
{
    const GateField fields[] = {
        {"build", &request->build},
        {"run", .list = request->workloads.count > 0 ? &(StringList){0} : &request->workloads},
        {"threshold", threshold},
        {"ignore", &request->ignored},
        {"cpu", &request->measure.cpu},
        {"env", .list = &request->measure.variables},
        {"accept", .list = &request->terms.accepted},
    };
    if (json_integer_value(json_object_get(root, "schema")) != GATE_FILE_SCHEMA)
        return error_set(error, "needs \"schema\": %d", GATE_FILE_SCHEMA);
    json_object_del(root, "schema");
    for (const GateField *field = fields; field < fields + COUNT_OF(fields); field++) {
        const json_t *value = json_object_get(root, field->key);
        if (value && !read_field(arena, *field, value))
            return error_set(error, "\"%s\" takes %s", field->key,
                             field->list ? "a list of strings, none of them empty"
                                         : "a string that is not empty");
        json_object_del(root, field->key);
    }
    if (json_object_size(root) == 0)
        return true;
    error_set(error, "has an unknown field, \"%s\"", json_object_iter_key(json_object_iter(root)));
    return error_hint(error, "the fields are build, run, threshold, ignore, cpu, env and accept");
}

bool gate_file_read(Arena *arena, const char *path, GateRequest *request, const char **threshold,
                    Error *error)
{
    Bytes text;
    json_error_t fault;
    if (!text_read(arena, path, LARGEST_GATE_FILE, TEXT_UTF8, &text, error))
        return false;
    json_t *root = json_loads(text.bytes, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return error_at(error, path, fault.line, "is not valid JSON: %s", fault.text);
    bool ok = read_fields(arena, root, request, threshold, error) || error_place(error, path, 0);
    json_decref(root);
    return ok;
}
