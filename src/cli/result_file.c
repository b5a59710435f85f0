#include "cli/result_file.h"

#include "import/import.h"
#include "project/project_dir.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 << 20 };

bool result_file_read(Invocation *invocation, const StringList *paths, const char *cpu,
                      Result *result)
{
    if (paths->count != 1)
        return invocation_usage_error(invocation, "name one file, or - for standard input");
    Arena *arena = invocation->arena;
    Error *error = invocation->error;
    const char *path = paths->items[0];
    if (file_is_folder(path))
        path = arena_format(arena, "%s/" PROJECT_DIR_MEASUREMENT, path);
    bool piped = strcmp(path, "-") == 0;
    const char *name = piped ? "<stdin>" : path;
    Bytes bytes;
    bool read = piped ? file_read_descriptor(arena, STDIN_FILENO, name, LARGEST_FILE, &bytes, error)
                      : file_read(arena, path, LARGEST_FILE, &bytes, error);
    if (!read || !import_result(arena, name, bytes, result, error))
        return false;
    if (cpu && !result->import && !(result->clock && result->clock->is_imported) &&
        strcmp(cpu, result->cpu) != 0)
        return invocation_usage_error(
            invocation, "--cpu cannot change a result that was made for %s", result->cpu);
    if (cpu)
        result->cpu = cpu;
    result->read_from = name;
    return true;
}

bool result_file_check_fit(Invocation *invocation, const Result *result, const StringList *accepted)
{
    if (result_origin(result) == ORIGIN_CLOCK)
        return error_at(invocation->error, result->read_from, 0,
                        "it has times, but no shares to learn from");
    for (size_t i = 0; i < result->warnings.count; i++) {
        const Warning *warning = &result->warnings.items[i];
        const char *kind = warning_key(warning->kind);
        if (warning_is_unfit(warning->kind) && !warning_is_accepted(kind, accepted)) {
            error_at(invocation->error, result->read_from, 0, "unfit to learn from: %.*s",
                     (int)strlen(warning->message) - file_has_suffix(warning->message, "."),
                     warning->message);
            return error_hint(invocation->error, "`--accept %s` takes it all the same", kind);
        }
    }
    return true;
}
