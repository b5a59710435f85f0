#include "project/advise.h"

#include "base/clock.h"
#include "base/file.h"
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
    AllowedFlags offer;
    GcnGraph graph;
} Inquiry;

#define NOTE(inquiry, ...)                                                                         \
    LIST_PUSH((inquiry)->arena, &(inquiry)->advice->notes,                                         \
              arena_format((inquiry)->arena, __VA_ARGS__))

/* ---- Both methods ---- */

static Inquiry begin(Arena *arena, Program *program, unsigned allowed, Advice *advice)
{
    *advice = (Advice){.chosen = {BASELINE_SET, {NAN, NAN, NAN}}, .warnings = program->warnings};
    return (Inquiry){arena, program, advice, allowed_flags_open(arena, program, allowed)};
}

static const char *build_with(Inquiry *inquiry, const char *set, Error *error)
{
    StringList flags = flag_set_split(inquiry->arena, allowed_flags_complete(&inquiry->offer, set));
    const char *executable = program_build(inquiry->arena, inquiry->program, &flags, error);
    if (executable)
        allowed_flags_inspect(&inquiry->offer, executable);
    return executable;
}

static void withdraw(Inquiry *inquiry)
{
    Advice *advice = inquiry->advice;
    advice->chosen = (AdvisedSet){allowed_flags_own_level(&inquiry->offer), {NAN, NAN, NAN}};
    advice->candidates.count = advice->loops.count = advice->notes.count = 0;
    NOTE(inquiry, "%s", inquiry->offer.obstacle);
}

static void finish(Inquiry *inquiry, const char *method, const char *learned_from)
{
    Advice *advice = inquiry->advice;
    advice->method = method;
    advice->compiler = inquiry->program->compiler->name;
    advice->learned_from = learned_from;
    advice->builds = inquiry->program->builds;
    if (inquiry->offer.obstacle) {
        withdraw(inquiry);
        return;
    }
    if (strcmp(advice->compiler, learned_from) != 0)
        NOTE(inquiry,
             "The model learned from %s, not from %s, so time these flags before you trust them.",
             learned_from, advice->compiler);
    advice->chosen.flags = allowed_flags_complete(&inquiry->offer, advice->chosen.flags);
    for (AdvisedSet *set = advice->candidates.items;
         set < advice->candidates.items + advice->candidates.count; set++)
        set->flags = allowed_flags_complete(&inquiry->offer, set->flags);
    allowed_flags_describe(&inquiry->offer, advice->chosen.flags, &advice->notes);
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
    return loop->widening >= 1.5 ? arena_format(arena, "%s, to about %.0f times the work a round",
                                                how, loop->widening)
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
static void name_loops(Inquiry *inquiry, const Advisor *advisor, const BuildFeatures *chosen)
{
    Advice *advice = inquiry->advice;
    for (size_t i = 0; i < chosen->loops.count; i++) {
        const LoopChange *loop = &chosen->loops.items[i];
        double speedup = exp(advisor_loop_gain(advisor, chosen, loop));
        if (speedup >= least_loop_speedup && loop->after * least_loop_speedup <= loop->before &&
            loop->place.line > 0 && !is_named(advice, loop))
            LIST_PUSH(inquiry->arena, &advice->loops,
                      (AdvisedLoop){users_name(inquiry->program, loop->place.file), loop->function,
                                    loop->place.line, loop->share, speedup,
                                    describe_change(inquiry->arena, loop), loop->before,
                                    loop->after});
    }
    if (advice->loops.count > 0)
        qsort(advice->loops.items, advice->loops.count, sizeof(AdvisedLoop), by_falling_saving);
    advice->loops.count = advice->loops.count < SHOWN_LOOPS ? advice->loops.count : SHOWN_LOOPS;
}

static bool survey_build(Inquiry *inquiry, const Advisor *advisor, const char *set,
                         LoopSurvey *survey, Error *error)
{
    *survey = (LoopSurvey){0};
    const char *path = build_with(inquiry, set, error);
    double start = clock_seconds();
    bool ok = path && loop_survey_take(path, advisor->cpu, survey, error);
    inquiry->advice->analysis_seconds += clock_seconds() - start;
    return ok;
}

/* Sets that differ only in what is not on offer are built once. */
static size_t compare_candidates(Inquiry *inquiry, const Advisor *advisor, LoopSurvey *baseline,
                                 BuildFeatures *comparisons)
{
    size_t count = 0;
    Map tried = {0};
    for (size_t i = 0; i < CANDIDATES && !inquiry->offer.obstacle; i++) {
        const char *set =
            allowed_flags_filter(&inquiry->offer, space_candidate(inquiry->offer.allowed, i));
        if (*map_slot(inquiry->arena, &tried, set, strlen(set), i) != i)
            continue;
        LoopSurvey candidate;
        Error error;
        bool built = survey_build(inquiry, advisor, set, &candidate, &error);
        double start = clock_seconds();
        if (built)
            comparisons[count++] =
                build_features_compare(inquiry->arena, baseline, &candidate, set);
        else
            NOTE(inquiry, "Passed over %s: %s", set, error.message);
        loop_survey_free(&candidate);
        inquiry->advice->analysis_seconds += clock_seconds() - start;
    }
    return count;
}

static void choose_by_loops(Inquiry *inquiry, const Advisor *advisor, LoopSurvey *baseline)
{
    Advice *advice = inquiry->advice;
    BuildFeatures comparisons[CANDIDATES];
    size_t count = compare_candidates(inquiry, advisor, baseline, comparisons);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(inquiry->arena, &advice->candidates,
                  (AdvisedSet){comparisons[i].set, advisor_speedup(advisor, &comparisons[i])});
    const BuildFeatures *chosen = advisor_choose(advisor, comparisons, count);
    if (chosen) {
        advice->chosen = (AdvisedSet){chosen->set, advisor_speedup(advisor, chosen)};
        name_loops(inquiry, advisor, chosen);
    }
}

/* The build only shows that the flags work. */
static void choose_as_usual(Inquiry *inquiry, const Advisor *advisor)
{
    AdvisedSet usual;
    Error error;
    const char *set = advisor_usual_set(advisor, inquiry->offer.allowed, &usual.speedup);
    if (!set)
        return;
    usual.flags = allowed_flags_filter(&inquiry->offer, set);
    if (strcmp(usual.flags, set) != 0)
        usual.speedup = inquiry->advice->chosen.speedup;
    if (!build_with(inquiry, usual.flags, &error)) {
        NOTE(inquiry, "Passed over %s: %s", usual.flags, error.message);
        return;
    }
    inquiry->advice->chosen = usual;
    NOTE(inquiry,
         "These are the flags that suited applications best on the whole: among %zu blocks, the "
         "code does not show which loops are hot.",
         inquiry->advice->blocks);
}

bool project_advise(Arena *arena, Program *program, const Advisor *advisor, unsigned allowed,
                    Advice *advice, Error *error)
{
    Inquiry inquiry = begin(arena, program, allowed, advice);
    LoopSurvey baseline;
    bool ok = survey_build(&inquiry, advisor, BASELINE_SET, &baseline, error);
    advice->blocks = baseline.blocks;
    if (ok && baseline.blocks < LARGE_BLOCKS)
        choose_by_loops(&inquiry, advisor, &baseline);
    else if (ok && !inquiry.offer.obstacle)
        choose_as_usual(&inquiry, advisor);
    loop_survey_free(&baseline);
    if (!ok)
        return false;
    if (strcmp(advice->chosen.flags, BASELINE_SET) == 0)
        NOTE(&inquiry, "No candidate is likely enough to beat " BASELINE_SET ".");
    if (flag_set_needs(advice->chosen.flags) & NEEDS_NATIVE)
        NOTE(&inquiry, "The gain from -march=native was learned on %s.", advisor->host);
    finish(&inquiry, "advisor", advisor->compiler);
    return true;
}

/* ---- The paper's way ---- */

static const GcnGraph *build_graph(void *context, unsigned *combination, Error *error)
{
    Inquiry *inquiry = context;
    const char *set =
        allowed_flags_filter(&inquiry->offer, paper_set(inquiry->arena, *combination));
    const char *path = build_with(inquiry, set, error);
    double start = clock_seconds();
    if (!path || !paper_graph_read(inquiry->arena, path, &inquiry->graph, error))
        return NULL;
    inquiry->advice->analysis_seconds += clock_seconds() - start;
    if (inquiry->program->builds == 1)
        inquiry->advice->blocks = inquiry->graph.nodes;
    return &inquiry->graph;
}

bool project_advise_as_paper(Arena *arena, Program *program, const PaperModel *model,
                             unsigned allowed, Advice *advice, Error *error)
{
    Inquiry inquiry = begin(arena, program, allowed, advice);
    unsigned flags = PAPER_SETS - 1, combination;
    if (!(inquiry.offer.allowed & NEEDS_UNSAFE_MATH))
        flags &= ~(1U << PAPER_UNSAFE_FLAG);
    if (!paper_choose(model, flags, build_graph, &inquiry, &combination, error))
        return false;
    advice->chosen.flags = allowed_flags_filter(&inquiry.offer, paper_set(arena, combination));
    NOTE(&inquiry, "This is the paper's method, which predicts no gain and may lose to -O2.");
    finish(&inquiry, "paper", model->compiler);
    return true;
}
