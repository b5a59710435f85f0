#include "records/warning.h"

#include "records/json.h"

#include <string.h>

static const struct {
    const char *key;
    bool is_unfit;
} kinds[] = {
#define X(name, key, is_unfit) {key, is_unfit},
    WARNING_KINDS(X)
#undef X
};

const char *warning_key(WarningKind kind)
{
    return kinds[kind].key;
}

WarningKind warning_parse(const char *key)
{
    for (WarningKind kind = 0; kind < COUNT_OF(kinds); kind++)
        if (strcmp(key, kinds[kind].key) == 0)
            return kind;
    return WARNING_OTHER;
}

bool warning_is_unfit(WarningKind kind)
{
    return kinds[kind].is_unfit;
}

bool warning_is_accepted(const char *key, const StringList *accepted)
{
    for (size_t i = 0; i < accepted->count; i++)
        if (strcmp(accepted->items[i], key) == 0)
            return true;
    return false;
}

void warnings_add(Arena *arena, Warnings *warnings, WarningKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings->items[i].kind == kind && strcmp(warnings->items[i].message, message) == 0)
            return;
    LIST_PUSH(arena, warnings, (Warning){kind, message});
}

const char *warning_name_signal(Arena *arena, int number)
{
    const char *name = sigabbrev_np(number);
    return name ? arena_format(arena, "SIG%s (%s)", name, sigdescr_np(number)) : NULL;
}

/* A shell that runs the program for us passes on its signal as a status, so the two are alike. */
void warnings_add_ending(Arena *arena, Warnings *warnings, int status, bool was_interrupted)
{
    const char *signal = status > 128 ? warning_name_signal(arena, status - 128) : NULL;
    if (was_interrupted)
        warnings_add(arena, warnings, WARNING_INTERRUPTED,
                     "The run was interrupted, so this is only a part of it.");
    else if (signal)
        warnings_add(arena, warnings, WARNING_CRASH,
                     "The program crashed or was killed: its exit status, %d, stands for %s. The "
                     "figures cover only what ran until then.",
                     status, signal);
    else if (status != 0)
        warnings_add(arena, warnings, WARNING_EXIT_STATUS,
                     "The program ended with exit status %d, so it may not have done its work. "
                     "If that is how it should end, measure with --normal-status %d.",
                     status, status);
}

const Warning *warnings_find(const Warnings *warnings, WarningKind kind)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings->items[i].kind == kind)
            return &warnings->items[i];
    return NULL;
}

const Warning *warnings_unfit(const Warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (warning_is_unfit(warnings->items[i].kind))
            return &warnings->items[i];
    return NULL;
}

const Warning *warnings_cut_short(const Warnings *warnings)
{
    static const WarningKind endings[] = {WARNING_CRASH, WARNING_INTERRUPTED, WARNING_CHILD_KILLED,
                                          WARNING_CHILD_RUNNING};
    const Warning *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(endings); i++)
        found = warnings_find(warnings, endings[i]);
    return found;
}

json_t *warnings_to_json(const Warnings *warnings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning *warning = &warnings->items[i];
        json_array_append_new(array, json_pack("{ss so sb}", "kind", warning_key(warning->kind),
                                               "message", json_text(warning->message), "unfit",
                                               warning_is_unfit(warning->kind)));
    }
    return array;
}
