#include "project/advise.h"

#include "base/clock.h"
#include "base/files/file.h"
#include "project/allowed_flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_LOOPS = 5 };
static const double least_loop_speedup = 1.03;

typedef struct {
    Arena *arena;
    Program *program;
    Advice *advice;
    AllowedFlags allowed_flags;
    GcnGraph graph;
} AdviceJob;

#define NOTE(job, ...)                                                                             \
    LIST_PUSH((job)->arena, &(job)->advice->notes, arena_format((job)->arena, __VA_ARGS__))

/* ---- Both methods ---- */

static AdviceJob begin(Arena *arena, Program *program, unsigned allowed, Advice *advice)
{
    *advice = (Advice){.chosen = {BASELINE_SET, {NAN, NAN, NAN}}, .warnings = program->warnings};
    return (AdviceJob){arena, program, advice, allowed_flags_open(arena, program, allowed)};
}

static const char *build_with(AdviceJob *job, const char *set, Error *error)
{
    StringList flags = flag_set_split(job->arena, allowed_flags_complete(&job->allowed_flags, set));
    const char *executable = program_build(job->arena, job->program, &flags, error);
    if (executable)
        allowed_flags_inspect(&job->allowed_flags, executable);
    return executable;
}

static void withdraw(AdviceJob *job)
{
    Advice *advice = job->advice;
    advice->chosen = (AdvisedSet){allowed_flags_own_level(&job->allowed_flags), {NAN, NAN, NAN}};
    advice->candidates.count = advice->loops.count = advice->notes.count = 0;
    NOTE(job, "%s", job->allowed_flags.obstacle);
}

static void finish(AdviceJob *job, const char *method, const char *learned_from)
{
    Advice *advice = job->advice;
    advice->method = method;
    advice->compiler = job->program->compiler->name;
    advice->learned_from = learned_from;
    advice->builds = job->program->builds;
    if (job->allowed_flags.obstacle) {
        withdraw(job);
        return;
    }
    if (strcmp(advice->compiler, learned_from) != 0)
        NOTE(job,
             "The model learned from %s, not from %s, so time these flags before you trust them.",
             learned_from, advice->compiler);
    advice->chosen.flags = allowed_flags_complete(&job->allowed_flags, advice->chosen.flags);
    for (AdvisedSet *set = advice->candidates.items;
         set < advice->candidates.items + advice->candidates.count; set++)
        set->flags = allowed_flags_complete(&job->allowed_flags, set->flags);
    allowed_flags_describe(&job->allowed_flags, advice->chosen.flags, &advice->notes);
}

/* ---- The advisor ---- */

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
    const char *path = build_with(job, set, error);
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
            NOTE(job, "Passed over %s: %s", set, error.message);
        loop_survey_free(&candidate);
        job->advice->analysis_seconds += clock_seconds() - start;
    }
    return count;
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
}

/* The build only shows that the flags work. */
static void choose_as_usual(AdviceJob *job, const Advisor *advisor)
{
    AdvisedSet usual;
    Error error;
    const char *set = advisor_usual_set(advisor, job->allowed_flags.allowed, &usual.speedup);
    if (!set)
        return;
    usual.flags = allowed_flags_filter(&job->allowed_flags, set);
    if (strcmp(usual.flags, set) != 0)
        usual.speedup = job->advice->chosen.speedup;
    if (!build_with(job, usual.flags, &error)) {
        NOTE(job, "Passed over %s: %s", usual.flags, error.message);
        return;
    }
    job->advice->chosen = usual;
    NOTE(job,
         "These are the flags that suited applications best on the whole: among %zu blocks, the "
         "code does not show which loops are hot.",
         job->advice->blocks);
}

bool project_advise(Arena *arena, Program *program, const Advisor *advisor, unsigned allowed,
                    Advice *advice, Error *error)
{
    AdviceJob job = begin(arena, program, allowed, advice);
    LoopSurvey baseline;
    bool ok = survey_build(&job, advisor, BASELINE_SET, &baseline, error);
    advice->blocks = baseline.blocks;
    if (ok && baseline.blocks < LARGE_BLOCKS)
        choose_by_loops(&job, advisor, &baseline);
    else if (ok && !job.allowed_flags.obstacle)
        choose_as_usual(&job, advisor);
    loop_survey_free(&baseline);
    if (!ok)
        return false;
    if (strcmp(advice->chosen.flags, BASELINE_SET) == 0)
        NOTE(&job, "No candidate is likely enough to beat " BASELINE_SET ".");
    if (flag_set_needs(advice->chosen.flags) & NEEDS_NATIVE)
        NOTE(&job, "The gain from -march=native was learned on %s.", advisor->host);
    finish(&job, "advisor", advisor->compiler);
    return true;
}

/* ---- The paper's way ---- */

static const GcnGraph *build_graph(void *context, unsigned *combination, Error *error)
{
    AdviceJob *job = context;
    const char *set =
        allowed_flags_filter(&job->allowed_flags, paper_set(job->arena, *combination));
    const char *path = build_with(job, set, error);
    double start = clock_seconds();
    if (!path || !paper_graph_read(job->arena, path, &job->graph, error))
        return NULL;
    job->advice->analysis_seconds += clock_seconds() - start;
    if (job->program->builds == 1)
        job->advice->blocks = job->graph.nodes;
    return &job->graph;
}

bool project_advise_as_paper(Arena *arena, Program *program, const PaperModel *model,
                             unsigned allowed, Advice *advice, Error *error)
{
    AdviceJob job = begin(arena, program, allowed, advice);
    unsigned flags = PAPER_SETS - 1, combination;
    if (!(job.allowed_flags.allowed & NEEDS_UNSAFE_MATH))
        flags &= ~(1U << PAPER_UNSAFE_FLAG);
    if (!paper_choose(model, flags, build_graph, &job, &combination, error))
        return false;
    advice->chosen.flags = allowed_flags_filter(&job.allowed_flags, paper_set(arena, combination));
    NOTE(&job, "This is the paper's method, which predicts no gain and may lose to -O2.");
    finish(&job, "paper", model->compiler);
    return true;
}
