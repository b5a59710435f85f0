#include "project/advise/job.h"

#include "flags/space.h"

#include <math.h>
#include <string.h>

AdviceJob advice_job_begin(Arena *arena, Program *program, unsigned allowed, Advice *advice)
{
    *advice = (Advice){.chosen = {BASELINE_SET, {NAN, NAN, NAN}}, .warnings = program->warnings};
    return (AdviceJob){arena, program, advice, allowed_flags_open(arena, program, allowed)};
}

const char *advice_job_build(AdviceJob *job, const char *set, Error *error)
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
    advice->other_compiler = (OtherCompiler){0};
    advice->candidates.count = advice->loops.count = advice->notes.count = 0;
    ADVICE_NOTE(job, "%s", job->allowed_flags.obstacle);
}

void advice_job_finish(AdviceJob *job, const char *method, const char *learned_from)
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
        ADVICE_NOTE(
            job,
            "The model learned from %s, not from %s, so time these flags before you trust them.",
            learned_from, advice->compiler);
    advice->chosen.flags = allowed_flags_complete(&job->allowed_flags, advice->chosen.flags);
    for (AdvisedSet *set = advice->candidates.items;
         set < advice->candidates.items + advice->candidates.count; set++)
        set->flags = allowed_flags_complete(&job->allowed_flags, set->flags);
    allowed_flags_describe(&job->allowed_flags, advice->chosen.flags, &advice->notes);
}
