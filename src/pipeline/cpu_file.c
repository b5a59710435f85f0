/* A file names itself, starts from a shipped table and overrides some of its fields. Every number
 * is read as a real, so that one of any size reaches the check that names its field. */
#include "pipeline/cpu_file.h"

#include "base/files/file.h"
#include "base/text.h"
#include "pipeline/cpu_fields.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = 1 << 20, NAME_LIMIT = 64 };

static bool read_whole(const json_t *json, uint32_t most, uint32_t *value)
{
    double number = json_number_value(json);
    if (!json_is_number(json) || number < 0 || number > most || number != floor(number))
        return false;
    *value = (uint32_t)number;
    return true;
}

static bool read_ports(const json_t *json, uint32_t *mask)
{
    *mask = 0;
    for (size_t i = 0; i < json_array_size(json); i++) {
        uint32_t port;
        if (!read_whole(json_array_get(json, i), MAX_PORTS - 1, &port) || *mask >> port & 1)
            return false;
        *mask |= 1U << port;
    }
    return json_is_array(json);
}

static bool read_value(const json_t *json, FieldKind kind, uint32_t *value)
{
    if (kind == FIELD_FLAG) {
        *value = json_is_true(json);
        return json_is_boolean(json);
    }
    return kind == FIELD_PORTS ? read_ports(json, value) : read_whole(json, UINT32_MAX, value);
}

static const CpuField *find_field(const CpuFields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strcmp(fields->items[i].name, name) == 0)
            return &fields->items[i];
    return NULL;
}

static bool read_fields(Arena *arena, json_t *overrides, Cpu *cpu, Error *error)
{
    if (!json_is_object(overrides))
        return error_set(error, "\"fields\" must be an object, such as {\"memory.l2.ways\": 8}");
    CpuFields fields = cpu_fields(arena, cpu);
    for (void *at = json_object_iter(overrides); at; at = json_object_iter_next(overrides, at)) {
        const CpuField *field = find_field(&fields, json_object_iter_key(at));
        if (!field) {
            error_set(error, "there is no field called '%.100s'", json_object_iter_key(at));
            return error_hint(error, "`perfcast measure --show-cpu` lists them");
        }
        uint32_t value;
        if (!read_value(json_object_iter_value(at), field->kind, &value) ||
            !cpu_field_allows(field, value))
            return error_set(error, "%s must be %s", field->name, cpu_field_range(arena, field));
        cpu_field_set(cpu, field, value);
    }
    return cpu_check_order(cpu, error);
}

/* A result is known by its table's name, so a changed table cannot pass for a shipped one. */
static bool read_name(Arena *arena, const json_t *json, Cpu *cpu, Error *error)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
    const char *name = json_string_value(json);
    if (!name || !*name || strlen(name) > NAME_LIMIT || name[strspn(name, allowed)])
        return error_set(error, "\"name\" must be 1 to %d letters, digits, '.', '_' or '-'",
                         NAME_LIMIT);
    Error absence;
    if (cpu_find(arena, name, &absence)) {
        error_set(error, "\"name\" is %s, which is a shipped table's", name);
        return error_hint(error, "give yours another");
    }
    cpu->name = arena_string(arena, name);
    return true;
}

static Cpu *read_base(Arena *arena, const json_t *json, Error *error)
{
    Cpu *cpu = cpu_find(arena, json_is_string(json) ? json_string_value(json) : "", error);
    if (!cpu) {
        const char *choices = arena_string(arena, error->hint);
        error_set(error, "\"base\" must be the name of a shipped table");
        error_hint(error, "%s", choices);
    }
    return cpu;
}

static bool check_outline(json_t *root, Error *error)
{
    if (json_number_value(json_object_get(root, "schema")) != CPU_FILE_SCHEMA)
        return error_set(error,
                         "\"schema\" must be %d, the kind of CPU table that this version reads",
                         CPU_FILE_SCHEMA);
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        if (strcmp(key, "schema") != 0 && strcmp(key, "name") != 0 && strcmp(key, "base") != 0 &&
            strcmp(key, "host") != 0 && strcmp(key, "fields") != 0) {
            error_set(error, "unknown key '%.100s'", key);
            return error_hint(error, "a CPU table has schema, name, base, host and fields");
        }
    }
    return true;
}

static const Cpu *read_file(Arena *arena, const char *path, Error *error)
{
    Bytes text;
    if (!text_read(arena, path, FILE_LIMIT, TEXT_UTF8, &text, error))
        return NULL;
    json_error_t problem;
    json_t *root = json_loadb(text.bytes, text.size,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    if (!root) {
        error_at(error, path, problem.line, "not valid JSON: %s", problem.text);
        return NULL;
    }
    Cpu *cpu =
        check_outline(root, error) ? read_base(arena, json_object_get(root, "base"), error) : NULL;
    bool ok = cpu && read_name(arena, json_object_get(root, "name"), cpu, error) &&
              read_fields(arena, json_object_get(root, "fields"), cpu, error);
    const json_t *host = json_object_get(root, "host");
    ok = ok &&
         (!host || json_is_string(host) || error_set(error, "\"host\" must be the name of a CPU"));
    if (ok && host)
        cpu->host = arena_string(arena, json_string_value(host));
    json_decref(root);
    if (!ok)
        error_place(error, path, 0);
    return ok ? cpu : NULL;
}

const Cpu *cpu_choose(Arena *arena, const char *choice, Error *error)
{
    const Cpu *cpu = cpu_find(arena, choice, error);
    bool is_path = strchr(choice, '/') || file_has_suffix(choice, ".json") || file_exists(choice);
    return cpu || !is_path ? cpu : read_file(arena, choice, error);
}

/* As JSON, which is how a file gives it. */
static const char *value_text(Arena *arena, const Cpu *cpu, const CpuField *field)
{
    uint32_t value = cpu_field_get(cpu, field);
    if (field->kind == FIELD_FLAG)
        return value ? "true" : "false";
    if (field->kind != FIELD_PORTS)
        return arena_format(arena, "%u", value);
    const char *ports = "";
    for (; value; value &= value - 1)
        ports = arena_format(arena, "%s%s%d", ports, *ports ? ", " : "", __builtin_ctz(value));
    return arena_format(arena, "[%s]", ports);
}

void cpu_put_text(Buffer *out, const Cpu *cpu)
{
    Arena arena = {0};
    CpuFields fields = cpu_fields(&arena, cpu);
    buffer_format(out, "%-40s %-14s %s\n", "Field", cpu->name, "May be");
    for (const CpuField *field = fields.items; field < fields.items + fields.count; field++)
        buffer_format(out, "%-40s %-14s %s\n", field->name, value_text(&arena, cpu, field),
                      cpu_field_range(&arena, field));
    arena_free(&arena);
}

/* Formatted here, not by Jansson, to keep each field on one line. No name has a character that
 * needs escaping. */
void cpu_put_json(Buffer *out, const Cpu *cpu)
{
    Arena arena = {0};
    CpuFields fields = cpu_fields(&arena, cpu);
    buffer_format(out, "{\n  \"schema\": %d,\n  \"name\": \"%s\",\n", CPU_FILE_SCHEMA, cpu->name);
    if (cpu->host) {
        json_t *host = json_string(cpu->host);
        char *quoted = json_dumps(host, JSON_ENCODE_ANY);
        buffer_format(out, "  \"host\": %s,\n", quoted ? quoted : "\"\"");
        free(quoted);
        json_decref(host);
    }
    buffer_format(out, "  \"base\": \"%s\",\n  \"fields\": {\n", cpu->base);
    for (size_t i = 0; i < fields.count; i++)
        buffer_format(out, "    \"%s\": %s%s\n", fields.items[i].name,
                      value_text(&arena, cpu, &fields.items[i]), i + 1 < fields.count ? "," : "");
    buffer_put(out, "  }\n}\n");
    arena_free(&arena);
}
