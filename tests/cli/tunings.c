#include "tunings.h"

#include <string.h>

/* The search thinks less once its own time passes a share of the budget, which load must not do. */
Run tune_in(const char *folder, const char *settings, const char *arguments)
{
    need_x86_64();
    return run_shell("export XDG_CACHE_HOME=$PWD/cache; cd '%s' && "
                     "%s sh -c 'echo $$ > ../pid; exec perfcast tune \"$@\"' - --budget 2h %s",
                     folder, settings, arguments);
}

const json_t *tune_json_in(const char *folder, const char *settings, const char *arguments)
{
    Run run = tune_in(folder, settings, arena_format(test_arena(), "--format json %s", arguments));
    REQUIRE(run.status == 0, "%s", run.err);
    return parse_json(run.out);
}

const json_t *json_at(const json_t *value, const char *path)
{
    for (char *rest = arena_string(test_arena(), path); rest;) {
        const char *key = strsep(&rest, ".");
        value = json_is_array(value) ? json_array_get(value, (size_t)(*key - '0'))
                                     : json_object_get(value, key);
        REQUIRE(value, "the result has no %s", path);
    }
    return value;
}

const char *tuning_warnings(const json_t *result, const char *kind)
{
    const char *text = "";
    size_t index;
    const json_t *warning;
    json_array_foreach(json_at(result, "warnings"), index, warning)
        if (strcmp(TEXT(warning, "kind"), kind) == 0)
            text = arena_format(test_arena(), "%s%s", text, TEXT(warning, "message"));
    return text;
}

const char *tuning_notes(const json_t *result)
{
    const json_t *notes = json_at(result, "notes");
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(notes); i++)
        joined = arena_format(test_arena(), "%s%s\n", joined,
                              json_string_value(json_array_get(notes, i)));
    return joined;
}
