#include "base/clock.h"
#include "project/advise/advise.h"
#include "project/advise/job.h"

typedef struct {
    AdviceJob *job;
    GcnGraph graph;
} PaperJob;

static const GcnGraph *build_graph(void *context, unsigned *combination, Error *error)
{
    PaperJob *paper = context;
    AdviceJob *job = paper->job;
    const char *set =
        allowed_flags_filter(&job->allowed_flags, paper_set(job->arena, *combination));
    const char *path = advice_job_build(job, set, error);
    double start = clock_seconds();
    if (!path || !paper_graph_read(job->arena, path, &paper->graph, error))
        return NULL;
    job->advice->analysis_seconds += clock_seconds() - start;
    if (job->program->builds == 1)
        job->advice->blocks = paper->graph.nodes;
    return &paper->graph;
}

bool project_advise_as_paper(Arena *arena, Program *program, const PaperModel *model,
                             unsigned allowed, Advice *advice, Error *error)
{
    AdviceJob job = advice_job_begin(arena, program, allowed, advice);
    unsigned flags = PAPER_SETS - 1, combination;
    if (!(job.allowed_flags.allowed & NEEDS_UNSAFE_MATH))
        flags &= ~(1U << PAPER_UNSAFE_FLAG);
    if (!program_preprocess(program, error) ||
        !paper_choose(model, flags, build_graph, &(PaperJob){&job}, &combination, error))
        return false;
    advice->chosen.flags = allowed_flags_filter(&job.allowed_flags, paper_set(arena, combination));
    ADVICE_NOTE(&job, "This is the paper's method, which predicts no gain and may lose to -O2.");
    advice_job_finish(&job, "paper", model->compiler);
    return true;
}
