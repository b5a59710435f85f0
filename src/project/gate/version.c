#include "project/gate/version.h"

#include "base/progress.h"
#include "base/text.h"
#include "binary/identity.h"
#include "measure/measure.h"
#include "project/gate/commands.h"
#include "project/gate/tree_copy.h"
#include "project/saved_run/run_findings.h"
#include "project/saved_run/run_inputs.h"
#include "timing/folder_outputs.h"
#include "timing/shell.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STREAM_COUNT = 3, LOG_LINES = 20 };

static const char *working_folder(const Gate *gate)
{
    return arena_format(gate->arena, "%s%s", gate->stage.copy, gate->stage.subfolder);
}

/* The stage is about to go, so this is all that the user will see of it. */
static void show_log(const Gate *gate, const char *path, size_t most_lines)
{
    Bytes log;
    StringList lines = {0};
    if (!file_read(gate->arena, path, (size_t)1 << 30, &log, &(Error){0}))
        return;
    for (char *line, *rest = log.bytes; (line = strsep(&rest, "\n"));)
        if (*line)
            LIST_PUSH(gate->arena, &lines, line);
    for (size_t i = lines.count > most_lines ? lines.count - most_lines : 0; i < lines.count; i++)
        progress_note("  %s", text_printable(gate->arena, lines.items[i]));
}

/* ---- Building ---- */

/* Under a hook, git's variables would lead the build's own git commands to the user's repository.
 */
static bool build(const Gate *gate, const Version *version)
{
    Arena *arena = gate->arena;
    if (!gate->request->build)
        return true;
    progress_note("perfcast: building %s", version->name);
    const char *log = stage_fresh_file(arena, &gate->stage, "build.log");
    const char *words[] = {"env",
                           "-uGIT_DIR",
                           "-uGIT_WORK_TREE",
                           "-uGIT_INDEX_FILE",
                           "sh",
                           "-c",
                           stage_redirect(arena, &gate->stage, gate->request->build),
                           NULL};
    StringList settings = commands_build_variables(arena, &gate->stage);
    LIST_PUSH(arena, &settings, NULL);
    Command command = {words, settings.items, working_folder(gate), NULL, log, log};
    ProcessResult outcome;
    if (!shell_run(&command, &outcome, gate->error))
        return false;
    if (outcome.status != 0 || gate->request->verbose)
        show_log(gate, log, gate->request->verbose ? SIZE_MAX : LOG_LINES);
    if (outcome.status == 0)
        return true;
    const char *failure = shell_failure(arena, &command, outcome);
    error_set(gate->error, "the build of %s %s", version->name, failure);
    if (strstr(failure, "error: ") && !strstr(failure, "No such file"))
        return false;
    return error_hint(gate->error,
                      "it ran in a copy of that version, with no .git, no file that git "
                      "ignores, and no untracked file that names the tree's path");
}

/* ---- One workload ---- */

static const char *stream_file(const Gate *gate, int stream)
{
    return arena_format(gate->arena, "%s/stream-%d", gate->stage.folder, stream);
}

static bool redirect_streams(const Gate *gate, const Launch *launch)
{
    const char *paths[] = {launch->input ? launch->input : "/dev/null",
                           launch->output ? launch->output : stream_file(gate, STDOUT_FILENO),
                           stream_file(gate, STDERR_FILENO)};
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        const char *path = paths[stream];
        int file =
            open(path, stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC, 0666);
        if (file < 0)
            return error_system(gate->error, path, "open");
        dup2(file, stream);
        close(file);
    }
    return true;
}

static bool measure_launch(Arena *arena, const Gate *gate, const Launch *launch, Result *result,
                           int *interruption)
{
    MeasureRequest request = gate->request->measure;
    request.arguments = launch->words.items;
    request.variables = commands_run_variables(arena, &gate->stage, gate->request);
    request.is_steady = request.explains = true;
    if (!redirect_streams(gate, launch))
        return false;
    Stamps before = run_inputs_watch(arena, request.arguments);
    if (!measure_run(arena, &request, result, interruption, gate->error))
        return false;
    run_inputs_note(arena, &before, result);
    run_findings_check(arena, result, false);
    return true;
}

/* The traced program inherits our folder and our streams. */
static bool measure_in_copy(Arena *arena, const Gate *gate, const Launch *launch, Result *result)
{
    int home = open(".", O_PATH | O_CLOEXEC), saved[STREAM_COUNT], interruption = 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        saved[stream] = fcntl(stream, F_DUPFD_CLOEXEC, STREAM_COUNT);
    bool ok = (chdir(working_folder(gate)) == 0 ||
               error_system(gate->error, working_folder(gate), "enter")) &&
              measure_launch(arena, gate, launch, result, &interruption);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
    ok = (fchdir(home) == 0 || error_system(gate->error, ".", "return to")) && ok;
    close(home);
    if (interruption)
        raise(interruption);
    return ok && (!interruption || error_set(gate->error, "interrupted"));
}

/* Whether it is the user's own file, where the copy has one too. */
static bool is_original(const Gate *gate, const char *path)
{
    Arena scratch = {0};
    const char *whole = *path == '/' ? file_resolve(&scratch, path) : NULL;
    bool has_copy = whole && path_is_within(whole, gate->stage.root) &&
                    file_exists(stage_redirect(&scratch, &gate->stage, whole));
    arena_free(&scratch);
    return has_copy;
}

/* NULL if what ran was what the copy holds. Otherwise both versions might run the same program. */
static const char *find_stray_code(const Gate *gate, const Result *run)
{
    bool has_own = false;
    for (size_t i = 0; i < run->functions.count; i++) {
        const FunctionResult *function = &run->functions.items[i];
        has_own |= path_is_within(function->object, gate->stage.builds);
        if (is_original(gate, function->object))
            return arena_format(gate->arena, "It ran %s from your tree, and not from the copy.",
                                function->object);
        if (is_original(gate, function->file))
            return arena_format(gate->arena,
                                "It was built from %s in your tree, and not from the copy.",
                                function->file);
    }
    return has_own ? NULL : "It ran no program or library from the copy that was built.";
}

static bool refuse_run(const Gate *gate, const char *kind, const char *message)
{
    if (warning_is_accepted(kind, &gate->request->terms.accepted))
        return true;
    show_log(gate, stream_file(gate, STDERR_FILENO), LOG_LINES);
    error_set(gate->error, "%.*s", (int)strlen(message) - 1, message);
    return error_hint(gate->error, "to compare them all the same, add --accept %s", kind);
}

static bool check_run(const Gate *gate, const Result *run)
{
    for (size_t i = 0; i < run->warnings.count; i++) {
        const Warning *warning = &run->warnings.items[i];
        if (warning_is_unfit(warning->kind) &&
            !refuse_run(gate, warning_key(warning->kind), warning->message))
            return false;
    }
    const char *stray = find_stray_code(gate, run);
    return !stray || refuse_run(gate, "not_built", stray);
}

static void note_makers(const Gate *gate, const Result *run, Version *version)
{
    Identity identity;
    for (const RunFile *file = run->files.items; file && file < run->files.items + run->files.count;
         file++)
        if (file->role == FILE_CODE && path_is_within(file->path, gate->stage.builds) &&
            identity_read(gate->arena, file->path, &identity))
            strings_add_once(gate->arena, &version->makers, identity.comments);
}

static bool gather_outputs(const Gate *gate, const FolderSnapshot *before, const char *printed,
                           Outputs *outputs)
{
    Arena *arena = gate->arena;
    StringList paths = {0};
    bool ok = folder_snapshot_written(arena, before, &paths, gate->error) &&
              (!printed || outputs_add(arena, outputs, "standard output", printed, gate->error));
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = outputs_add(arena, outputs,
                         arena_format(arena, "`%s`", paths.items[i] + strlen(gate->stage.copy) + 1),
                         paths.items[i], gate->error);
    return ok;
}

static bool run_workload(const Gate *gate, Version *version, size_t index)
{
    Arena *arena = gate->arena, scratch = {0};
    const char *workload = gate->request->workloads.items[index];
    progress_note("perfcast: measuring `%s` in %s", text_printable(arena, workload), version->name);
    Launch launch = commands_plan_launch(arena, &gate->stage, workload);
    FolderSnapshot before;
    Result *result = &version->runs[index].result;
    bool ok = tree_copy_prepare_run(&gate->stage, &gate->inputs, gate->error) &&
              folder_snapshot_take(&scratch, gate->stage.copy, &before, gate->error) &&
              measure_in_copy(arena, gate, &launch, result) && check_run(gate, result) &&
              gather_outputs(gate, &before, launch.output ? NULL : stream_file(gate, STDOUT_FILENO),
                             &version->runs[index].outputs);
    if (ok) {
        note_makers(gate, result, version);
    } else {
        if (!gate->request->build && !*gate->error->hint)
            error_hint(gate->error, "the copy has no program until --build makes one");
        const char *place = gate->error->place;
        error_place(gate->error,
                    arena_format(arena, "`%s` in %s%s%s", workload, version->name,
                                 *place ? ": " : "", place),
                    0);
    }
    arena_free(&scratch);
    return ok;
}

bool version_measure(const Gate *gate, Version *version)
{
    size_t count = gate->request->workloads.count;
    version->runs = ARENA_NEW(gate->arena, MeasuredWorkload, count);
    bool ok = tree_copy_fill(&gate->stage, version->commit, gate->error) && build(gate, version);
    for (size_t i = 0; ok && i < count; i++)
        ok = run_workload(gate, version, i);
    return ok;
}
