#include "project/advise/advise.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "project/advise/job.h"
#include "toolchain/installed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_LOOPS = 5 };
static const double least_loop_speedup = 1.03;
static const double large_source = 100e3; /* bytes of C, which all but surely give LARGE_BLOCKS */

static const char *describe_change(Arena *arena, const LoopChange *loop)
{
    if (loop->after == 0)
        return loop->inputs[LOOP_PEELED] > 0 ? "written out in full"
                                             : "no longer a loop of its own";
    const char *how = loop->inputs[LOOP_VECTORIZING] > 0.2F ? "vectorized"
                      : loop->widening >= 1.5               ? "unrolled"
                                                            : "compiled differently";
    return loop->widening >= 1.5
               ? arena_format(arena, "%s, to about %.0f times the work per iteration", how,
                              loop->widening)
               : how;
}

/* A path as the user gave it, if it is one of their files. */
static const char *users_name(const Program *program, const char *path)
{
    for (size_t i = 0; i < program->units.count; i++)
        if (file_is_same(program->units.items[i].path, path))
            return program->units.items[i].path;
    return path;
}

static int by_falling_saving(const void *left, const void *right)
{
    const AdvisedLoop *a = left, *b = right;
    double x = a->share * (1 - 1 / a->speedup), y = b->share * (1 - 1 / b->speedup);
    return (x < y) - (x > y);
}

/* A loop that was inlined twice is two loops to the advisor. */
static bool is_named(const Advice *advice, const LoopChange *loop)
{
    for (size_t i = 0; i < advice->loops.count; i++)
        if (advice->loops.items[i].line == loop->place.line &&
            strcmp(advice->loops.items[i].function, loop->function) == 0)
            return true;
    return false;
}

/* A loop is named only if the replay does not contradict the network. */
static void name_loops(AdviceJob *job, const Advisor *advisor, const BuildFeatures *chosen)
{
    Advice *advice = job->advice;
    for (size_t i = 0; i < chosen->loops.count; i++) {
        const LoopChange *loop = &chosen->loops.items[i];
        double speedup = exp(advisor_loop_gain(advisor, chosen, loop));
        if (speedup >= least_loop_speedup && loop->after * least_loop_speedup <= loop->before &&
            loop->place.line > 0 && !is_named(advice, loop))
            LIST_PUSH(job->arena, &advice->loops,
                      (AdvisedLoop){users_name(job->program, loop->place.file), loop->function,
                                    loop->place.line, loop->share, speedup,
                                    describe_change(job->arena, loop), loop->before, loop->after});
    }
    if (advice->loops.count > 0)
        qsort(advice->loops.items, advice->loops.count, sizeof(AdvisedLoop), by_falling_saving);
    advice->loops.count = advice->loops.count < SHOWN_LOOPS ? advice->loops.count : SHOWN_LOOPS;
}

static bool survey_build(AdviceJob *job, const Advisor *advisor, const char *set,
                         LoopSurvey *survey, Error *error)
{
    *survey = (LoopSurvey){0};
    const char *path = advice_job_build(job, set, error);
    double start = clock_seconds();
    bool ok = path && loop_survey_take(path, advisor->cpu, survey, error);
    job->advice->analysis_seconds += clock_seconds() - start;
    return ok;
}

/* Sets that differ only in what is not on offer are built once. */
static size_t compare_candidates(AdviceJob *job, const Advisor *advisor, LoopSurvey *baseline,
                                 BuildFeatures *comparisons)
{
    size_t count = 0;
    Map tried = {0};
    for (size_t i = 0; i < CANDIDATES && !job->allowed_flags.obstacle; i++) {
        const char *set = allowed_flags_filter(&job->allowed_flags,
                                               space_candidate(job->allowed_flags.allowed, i));
        if (*map_slot(job->arena, &tried, set, strlen(set), i) != i)
            continue;
        LoopSurvey candidate;
        Error error;
        bool built = survey_build(job, advisor, set, &candidate, &error);
        double start = clock_seconds();
        if (built)
            comparisons[count++] = build_features_compare(job->arena, baseline, &candidate, set);
        else
            ADVICE_NOTE(job, "Passed over %s: %s", set, error.message);
        loop_survey_free(&candidate);
        job->advice->analysis_seconds += clock_seconds() - start;
    }
    return count;
}

/* The newest Clang, for a build by GCC. Its build is only compared, so the flags need no filter. It
 * fuses multiplies with adds where GCC does not, and so is left out wherever that is possible. */
static void consider_clang(AdviceJob *job, const Advisor *advisor, LoopSurvey *baseline,
                           const BuildFeatures *chosen)
{
    if (job->program->compiler->is_clang || job->program->may_fuse ||
        !allowed_flags_suit_any_compiler(&job->allowed_flags))
        return;
    Compiler clang;
    Program program = *job->program;
    program.compiler = &clang;
    StringList flags = flag_set_split(job->arena, flag_set_flags(CLANG_CANDIDATE));
    LoopSurvey survey = {0};
    Error error;
    const char *path = compiler_open_newest(job->arena, true, &clang, &error)
                           ? program_build(job->arena, &program, &flags, &error)
                           : NULL;
    if (path && loop_survey_take(path, advisor->cpu, &survey, &error)) {
        BuildFeatures other =
            build_features_compare(job->arena, baseline, &survey, CLANG_CANDIDATE);
        if (advisor_prefers_compiler(advisor, &other, chosen))
            job->advice->other_compiler = (OtherCompiler){
                clang.command.items[0],
                clang.name,
                {flag_set_flags(CLANG_CANDIDATE), advisor_speedup(advisor, &other)}};
    }
    loop_survey_free(&survey);
    compiler_close(&clang);
}

static void choose_by_loops(AdviceJob *job, const Advisor *advisor, LoopSurvey *baseline)
{
    Advice *advice = job->advice;
    BuildFeatures comparisons[CANDIDATES];
    size_t count = compare_candidates(job, advisor, baseline, comparisons);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(job->arena, &advice->candidates,
                  (AdvisedSet){comparisons[i].set, advisor_speedup(advisor, &comparisons[i])});
    const BuildFeatures *chosen = advisor_choose(advisor, comparisons, count);
    if (chosen) {
        advice->chosen = (AdvisedSet){chosen->set, advisor_speedup(advisor, chosen)};
        name_loops(job, advisor, chosen);
    }
    consider_clang(job, advisor, baseline, chosen);
}

/* A build would only show that the flags work. */
static void choose_as_usual(AdviceJob *job, const Advisor *advisor, bool builds)
{
    AdvisedSet usual;
    Error error;
    const char *set = advisor_usual_set(advisor, job->allowed_flags.allowed, &usual.speedup);
    if (!set)
        return;
    usual.flags = allowed_flags_filter(&job->allowed_flags, set);
    if (strcmp(usual.flags, set) != 0)
        usual.speedup = job->advice->chosen.speedup;
    if (builds && !advice_job_build(job, usual.flags, &error)) {
        ADVICE_NOTE(job, "Passed over %s: %s", usual.flags, error.message);
        return;
    }
    job->advice->chosen = usual;
    ADVICE_NOTE(job, "It has no opinion of a program this large, whose code does not show what is "
                     "hot. These flags suited applications best on the whole. To gain more, use "
                     "`perfcast tune`.");
}

static bool choose(AdviceJob *job, const Advisor *advisor, Error *error)
{
    Program *program = job->program;
    if (!program_preprocess(program, error))
        return false;
    if (program->bytes >= large_source && !program->may_fuse) {
        choose_as_usual(job, advisor, false);
        return true;
    }
    LoopSurvey baseline;
    bool ok = survey_build(job, advisor, BASELINE_SET, &baseline, error);
    job->advice->blocks = baseline.blocks;
    if (ok && baseline.blocks < LARGE_BLOCKS)
        choose_by_loops(job, advisor, &baseline);
    else if (ok && !job->allowed_flags.obstacle)
        choose_as_usual(job, advisor, true);
    loop_survey_free(&baseline);
    return ok;
}

bool project_advise(Arena *arena, Program *program, const Advisor *advisor, unsigned allowed,
                    Advice *advice, Error *error)
{
    AdviceJob job = advice_job_begin(arena, program, allowed, advice);
    if (!choose(&job, advisor, error))
        return false;
    if (strcmp(advice->chosen.flags, BASELINE_SET) == 0)
        ADVICE_NOTE(&job, "No candidate is likely enough to beat " BASELINE_SET ".");
    if (flag_set_needs(advice->chosen.flags) & NEEDS_NATIVE)
        ADVICE_NOTE(&job, "The gain from -march=native was learned on %s.", advisor->host);
    advice_job_finish(&job, "advisor", advisor->compiler);
    return true;
}
