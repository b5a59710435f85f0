#include "project/predict/saved.h"

#include <string.h>

const SavedRun *predict_open_saved_run(Arena *arena, const char *project_dir, FileTask *tasks,
                                       size_t count, StringList *warnings)
{
    const SavedRun *run = saved_run_open(arena, project_dir, warnings);
    for (size_t i = 0; run && i < count; i++) {
        const char *unit = file_resolve(arena, tasks[i].input->path);
        if (saved_run_has_unit(run, unit))
            tasks[i].saved = (SavedCheck){run, unit};
    }
    return run;
}

static CodeCheck check_of(const FileTask *tasks, size_t count, const SavedFunction *function)
{
    CodeCheck worst = CODE_UNKNOWN;
    size_t number = saved_function_number(function);
    for (size_t i = 0; i < count; i++) {
        Bytes checks = tasks[i].saved.checks;
        if (number < checks.size && (CodeCheck)checks.bytes[number] > worst)
            worst = (CodeCheck)checks.bytes[number];
    }
    return worst;
}

/* The last file that was read, for the functions that have no machine code to go by. */
typedef struct {
    const char *path;
    Arena arena;
    Source *source; /* NULL if it could not be read */
    BuildCommand command;
    SourceState state;
} ReadFile;

static bool read_file(ReadFile *file, const Build *build, const char *path)
{
    if (file->path && strcmp(file->path, path) == 0)
        return file->source;
    source_close(file->source);
    arena_free(&file->arena);
    *file = (ReadFile){path};
    Arena *arena = &file->arena;
    Error ignored;
    SourceOptions options = {0};
    Bytes text = {0};
    if (!build_command(arena, build, path, &file->command, &ignored))
        return false;
    if (build_source_options(arena, &file->command.arguments, NULL, &options, &ignored) &&
        input_read(arena, path, &text, &ignored))
        file->source = source_parse(path, text.bytes, text.size, &options, &ignored);
    if (file->source)
        file->state = source_state_read(file->source, text, build, &file->command);
    return file->source;
}

/* The functions whose own text is unchanged, and that get no figures all the same. */
typedef struct {
    size_t count;
    const char *name;
    const SavedFunction *first;
} LeftOut;

static void warn(Arena *arena, const LeftOut *left, const char *reason, StringList *warnings)
{
    if (left->count == 0)
        return;
    const char *others =
        left->count > 1 ? arena_format(arena, " and %zu more", left->count - 1) : "";
    LIST_PUSH(arena, warnings,
              arena_format(arena, "the saved run is not shown for %s%s: %s (it was built by %s)",
                           left->name, others, reason, saved_function_producer(left->first)));
}

void predict_add_saved_run(Arena *arena, const SavedRun *run, const Build *build,
                           const FileTask *tasks, size_t count, Result *forecast,
                           StringList *warnings)
{
    if (!run)
        return;
    ReadFile file = {0};
    LeftOut changed = {0}, doubtful = {0};
    const char *path = NULL;
    for (size_t i = 0; i < forecast->functions.count; i++) {
        FunctionResult *function = &forecast->functions.items[i];
        if (i == 0 || function->file != function[-1].file)
            path = file_resolve(arena, function->file);
        const SavedFunction *saved = saved_run_find(run, path, function->hash);
        if (!saved) {
            function->saved = saved_run_find_idle(run, path, function->hash);
            continue;
        }
        CodeCheck code = check_of(tasks, count, saved);
        if (code != CODE_UNKNOWN || read_file(&file, build, function->file)) {
            function->measured = saved_function_figures(saved, code, &file.state);
            function->saved = saved_function_findings(saved, code, &file.state);
        }
        LeftOut *left = code == CODE_UNKNOWN ? &doubtful : &changed;
        if (!function->measured && saved_function_has_figures(saved) && left->count++ == 0)
            *left = (LeftOut){1, function->name, saved};
    }
    source_close(file.source);
    arena_free(&file.arena);
    warn(arena, &changed,
         "other machine code ran; measure again, or give the build's arguments with -p or after --",
         warnings);
    warn(arena, &doubtful,
         "other code may have run, and there is no machine code here to check that against",
         warnings);
}
