#include "flags/sample_profile.h"
#include "project/advise/advise.h"
#include "project/advise/job.h"
#include "project/project_dir.h"
#include "project/saved_run/saved_run.h"
#include "toolchain/option_rules.h"

#include <string.h>

#define PROFILE_OPTIONS "-fprofile-use* -fprofile-instr-use* -fprofile-sample-use* -fauto-profile*"
#define WHOLE_PROGRAM "-O3 -flto"
enum { FIRST_INFERRING_CLANG = 15 };

static bool read_run(Arena *arena, const char *path, Result *run, Error *error)
{
    if (!path || !file_exists(path))
        error_set(error, "--profile needs a saved run");
    else if (!saved_run_read(arena, path, run, error))
        return false;
    else if (!run->assembly || run->inside)
        error_at(error, path, 0, "it does not count the instructions of the whole program");
    else
        return true;
    return error_hint(error, "build with -g, and run `perfcast measure --backend simulated --save "
                             "-- PROGRAM` on a typical input");
}

/* Those that hold code of the file at `path`. The run may have been made in another folder. */
static void add_objects(Arena *arena, const Result *run, const char *path, StringList *objects)
{
    const FunctionPlaces *functions = &run->assembly->functions;
    for (size_t i = 0; i < functions->count; i++)
        if (strcmp(file_name(functions->items[i].file), file_name(path)) == 0)
            strings_add_once(arena, objects, functions->items[i].object);
}

static bool check_program(AdviceJob *job, const Result *run, const char *saved, StringList *objects,
                          Error *error)
{
    const char *edited = NULL;
    for (size_t i = 0; i < job->program->units.count; i++) {
        const ProgramUnit *unit = &job->program->units.items[i];
        const char *own = options_find_last(&unit->choices, PROFILE_OPTIONS);
        if (own) {
            error_at(error, unit->path, 0, "the build has a profile already: %s", own);
            return error_hint(error, "ask about the build without it");
        }
        add_objects(job->arena, run, unit->path, objects);
        edited = !edited && file_is_newer(unit->path, saved) ? unit->path : edited;
    }
    if (objects->count == 0) {
        error_at(error, saved, 0, "no code of these files is in the run");
        return error_hint(error, "build them with -g, and save a run of that program");
    }
    const Warning *flaw = warnings_unfit(&run->warnings);
    if (flaw)
        ADVICE_NOTE(job, "The saved run is in doubt: %s", flaw->message);
    if (edited)
        ADVICE_NOTE(job,
                    "%s is newer than the run. An edited function gets wrong counts, which "
                    "may slow it, so save the run again.",
                    edited);
    return true;
}

static bool write_profile(Arena *arena, const Result *run, const StringList *objects,
                          const char *path, Error *error)
{
    ProfiledFunctions functions = sample_profile_gather(arena, run, objects);
    Buffer text = {0};
    sample_profile_put(&text, &functions);
    bool ok = file_write(path, buffer_text(&text), text.size, error);
    buffer_free(&text);
    return ok;
}

/* Inference makes the counts consistent, which those from another compiler's lines are not. */
static bool choose(AdviceJob *job, const char *path, Error *error)
{
    job->advice->chosen.flags = arena_format(
        job->arena, "%s -fprofile-sample-use=%s%s",
        allowed_flags_filter(&job->allowed_flags, WHOLE_PROGRAM), path,
        job->program->compiler->major >= FIRST_INFERRING_CLANG ? " -fsample-profile-use-profi"
                                                               : "");
    ADVICE_NOTE(job, "The profile has the saved run's counts, so code that did not run there "
                     "may get slower. The build needs that file.");
    return advice_job_build(job, job->advice->chosen.flags, error) != NULL;
}

bool project_advise_by_profile(Arena *arena, Program *program, const char *project_dir,
                               const char *path, Advice *advice, Error *error)
{
    const Compiler *compiler = program->compiler;
    if (!compiler->is_clang) {
        error_set(error, "--profile needs Clang, since %s gains little from it", compiler->name);
        return error_hint(error, "add --cc clang, or use `perfcast tune --pgo`");
    }
    const char *whole =
        *path == '/' ? path : arena_format(arena, "%s/%s", file_resolve(arena, "."), path);
    if (whole[strspn(whole, PLAIN_CHARACTERS)]) {
        error_at(error, whole, 0, "a profile's path goes into the flags, so it must be plain");
        return error_hint(error, "name a file whose whole path has no spaces or signs");
    }
    AdviceJob job = advice_job_begin(arena, program, 0, advice);
    const char *saved =
        project_dir ? arena_format(arena, "%s/" PROJECT_DIR_MEASUREMENT, project_dir) : NULL;
    Result run;
    StringList objects = {0};
    if (!read_run(arena, saved, &run, error) ||
        !check_program(&job, &run, saved, &objects, error) || !program_preprocess(program, error) ||
        !write_profile(arena, &run, &objects, whole, error) || !choose(&job, whole, error))
        return false;
    advice_job_finish(&job, "profile", compiler->name);
    return true;
}
