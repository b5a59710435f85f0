#include "lsp/settings.h"

#include "base/text.h"

#include <string.h>

enum { USUAL_DELAY_MS = 500, LONGEST_DELAY_MS = 3600000 };

typedef struct {
    Arena *arena;
    const json_t *object;
    StringList *warnings;
} SettingsReader;

/* Lua's empty table, which becomes either, counts as no value. */
static const json_t *value_of(const SettingsReader *reader, const char *key)
{
    const json_t *value = json_object_get(reader->object, key);
    bool is_empty = json_is_null(value) || (json_is_object(value) && !json_object_size(value));
    return is_empty ? NULL : value;
}

static bool expect(const SettingsReader *reader, const char *key, bool holds, const char *wanted)
{
    if (!holds && value_of(reader, key))
        LIST_PUSH(reader->arena, reader->warnings,
                  arena_format(reader->arena, "the setting perfcast.%s must be %s; it is ignored",
                               key, wanted));
    return holds;
}

static bool read_switch(const SettingsReader *reader, const char *key, bool usual)
{
    const json_t *value = value_of(reader, key);
    return expect(reader, key, json_is_boolean(value), "true or false") ? json_is_true(value)
                                                                        : usual;
}

static const char *read_path(const SettingsReader *reader, const char *key)
{
    const char *text = json_string_value(value_of(reader, key));
    expect(reader, key, text, "a path");
    return text && *text ? arena_string(reader->arena, text) : NULL;
}

static const char *read_level(const SettingsReader *reader)
{
    const char *text = json_string_value(value_of(reader, "level"));
    expect(reader, "level", text && text_matches(text, "auto O0 O2"), "auto, O0 or O2");
    return text && text_matches(text, "O0 O2") ? arena_string(reader->arena, text + 1) : NULL;
}

static WorkloadClass read_workload_class(const SettingsReader *reader)
{
    const char *text = json_string_value(value_of(reader, "workload"));
    WorkloadClass workload_class;
    return expect(reader, "workload", text && workload_class_parse(text, &workload_class),
                  "one of " WORKLOAD_CLASS_NAMES)
               ? workload_class
               : WORKLOAD_CLASS_ANY;
}

static StringList read_words(const SettingsReader *reader, const char *key)
{
    const json_t *array = value_of(reader, key);
    StringList words = {0};
    for (const char *word; (word = json_string_value(json_array_get(array, words.count)));)
        LIST_PUSH(reader->arena, &words, arena_string(reader->arena, word));
    bool is_list = json_is_array(array) && words.count == json_array_size(array);
    return expect(reader, key, is_list, "a list of strings") ? words : (StringList){0};
}

static double read_delay(const SettingsReader *reader)
{
    const json_t *value = value_of(reader, "delay");
    double delay = json_number_value(value);
    bool is_valid = json_is_number(value) && delay >= 0 && delay <= LONGEST_DELAY_MS;
    return 1e-3 * (expect(reader, "delay", is_valid, "milliseconds, up to an hour")
                       ? delay
                       : USUAL_DELAY_MS);
}

Settings settings_read(Arena *arena, const json_t *object, StringList *warnings)
{
    const SettingsReader *reader = &(SettingsReader){arena, object, warnings};
    return (Settings){.level = read_level(reader),
                      .database = read_path(reader, "compileCommands"),
                      .model = read_path(reader, "model"),
                      .arguments = read_words(reader, "compilerArguments"),
                      .workload_class = read_workload_class(reader),
                      .delay = read_delay(reader),
                      .compiles = read_switch(reader, "compile", true),
                      .shows_lenses = read_switch(reader, "codeLens", true),
                      .shows_hints = read_switch(reader, "inlayHints", false),
                      .shows_findings = read_switch(reader, "diagnostics", true),
                      .shows_changes = read_switch(reader, "sinceCommit", true)};
}
