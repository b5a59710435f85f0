#include "flags/sample_profile.h"
#include "project/advise/advise.h"
#include "project/advise/job.h"
#include "project/project_dir.h"
#include "project/saved_run/saved_run.h"
#include "toolchain/installed.h"
#include "toolchain/option_rules.h"

#include <string.h>

#define PROFILE_OPTIONS "-fprofile-use* -fprofile-instr-use* -fprofile-sample-use* -fauto-profile*"
#define WHOLE_PROGRAM "-O3 -flto"
enum { FIRST_GCC = 12, FIRST_INFERRING_CLANG = 15 };

static bool read_run(Arena *arena, const char *project_dir, Result *run, Error *error)
{
    const char *path =
        project_dir ? arena_format(arena, "%s/" PROJECT_DIR_MEASUREMENT, project_dir) : NULL;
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

/* The run may have been made in another folder. */
static bool ran(const Result *run, const char *path)
{
    const FunctionPlaces *functions = &run->assembly->functions;
    for (size_t i = 0; i < functions->count; i++)
        if (strcmp(file_name(functions->items[i].file), file_name(path)) == 0)
            return true;
    return false;
}

static bool check_program(AdviceJob *job, const Result *run, const char *project_dir, Error *error)
{
    const char *saved = arena_format(job->arena, "%s/" PROJECT_DIR_MEASUREMENT, project_dir);
    const char *edited = NULL;
    bool has_run = false;
    for (size_t i = 0; i < job->program->units.count; i++) {
        const ProgramUnit *unit = &job->program->units.items[i];
        const char *own = options_find_last(&unit->choices, PROFILE_OPTIONS);
        if (own) {
            error_at(error, unit->path, 0, "the build has a profile already: %s", own);
            return error_hint(error, "ask about the build without it");
        }
        has_run |= ran(run, unit->path);
        edited = !edited && file_is_newer(unit->path, saved) ? unit->path : edited;
    }
    if (!has_run) {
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

static bool write_profile(Arena *arena, const Result *run, bool is_clang, const char *path,
                          Error *error)
{
    ProfiledFunctions functions = sample_profile_gather(arena, run);
    Buffer bytes = {0};
    (is_clang ? sample_profile_put_llvm : sample_profile_put_gcc)(&bytes, &functions);
    bool ok = file_write(path, buffer_text(&bytes), bytes.size, error);
    buffer_free(&bytes);
    return ok;
}

/* Inference makes the counts consistent, which those from another compiler's lines are not. */
static const char *profile_flags(Arena *arena, const Compiler *compiler, const char *path)
{
    return !compiler->is_clang
               ? arena_format(arena, "-fauto-profile=%s", path)
               : arena_format(
                     arena, "-fprofile-sample-use=%s%s", path,
                     compiler->major >= FIRST_INFERRING_CLANG ? " -fsample-profile-use-profi" : "");
}

static void suggest_clang(AdviceJob *job)
{
    if (job->program->compiler->is_clang || job->program->may_fuse ||
        !allowed_flags_suit_any_compiler(&job->allowed_flags))
        return;
    Compiler clang;
    if (compiler_open_newest(job->arena, true, &clang, &(Error){0}) &&
        clang.major >= FIRST_INFERRING_CLANG)
        ADVICE_NOTE(job, "Clang makes more of a profile, on the whole. To try it, add --cc %s.",
                    clang.command.items[0]);
    compiler_close(&clang);
}

/* GCC 12 crashes on some profiles, so the build is tried. */
static bool choose(AdviceJob *job, const char *usual, const char *path, Error *error)
{
    const char *plain = allowed_flags_filter(&job->allowed_flags, usual);
    const char *set = arena_format(job->arena, "%s %s", plain,
                                   profile_flags(job->arena, job->program->compiler, path));
    Error failure;
    if (advice_job_build(job, set, &failure)) {
        job->advice->chosen.flags = set;
        ADVICE_NOTE(job, "The profile has the saved run's counts, so code that did not run there "
                         "may get slower. The build needs that file.");
        return true;
    }
    job->advice->chosen.flags = plain;
    ADVICE_NOTE(job, "The profile is left out, since the compiler fails on it: %s",
                failure.message);
    return advice_job_build(job, plain, error);
}

bool project_advise_by_profile(Arena *arena, Program *program, const Advisor *advisor,
                               unsigned allowed, const char *project_dir, const char *path,
                               Advice *advice, Error *error)
{
    const Compiler *compiler = program->compiler;
    if (!compiler->is_clang && compiler->major < FIRST_GCC)
        return error_set(error, "--profile needs Clang, or GCC %d or later, and not %s", FIRST_GCC,
                         compiler->name);
    const char *whole =
        *path == '/' ? path : arena_format(arena, "%s/%s", file_resolve(arena, "."), path);
    if (whole[strspn(whole, PLAIN_CHARACTERS)]) {
        error_at(error, whole, 0, "a profile's path goes into the flags, so it must be plain");
        return error_hint(error, "name a file whose whole path has no spaces or signs");
    }
    AdviceJob job = advice_job_begin(arena, program, allowed, advice);
    Result run;
    Estimate ignored;
    const char *usual = advisor_usual_set(advisor, job.allowed_flags.allowed, &ignored);
    if (!read_run(arena, project_dir, &run, error) ||
        !check_program(&job, &run, project_dir, error) || !program_preprocess(program, error) ||
        !write_profile(arena, &run, compiler->is_clang, whole, error) ||
        !choose(&job, usual ? usual : WHOLE_PROGRAM, whole, error))
        return false;
    suggest_clang(&job);
    advice_job_finish(&job, "profile", compiler->name);
    return true;
}
