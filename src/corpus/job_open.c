/* Programs are independent, so each is a job of its own, in WORK/programs/NAME. */
#include "base/files/file.h"
#include "base/files/lock.h"
#include "base/progress.h"
#include "corpus/download.h"
#include "corpus/job.h"

#include <string.h>
#include <unistd.h>

/* Scripts run in other folders, and debug information holds real paths, so the work folder is
 * resolved once, here. */
bool job_context_open(Arena *arena, const CollectSettings *settings, JobContext *context,
                      Error *error)
{
    if (!folder_create(settings->folders.work, error))
        return false;
    *context = (JobContext){settings, file_resolve(arena, settings->folders.work)};
    if (!context->folder)
        return error_system(error, settings->folders.work, "open");
    if (strchr(context->folder, ':'))
        return error_at(error, context->folder, 0,
                        "the work folder goes on PATH, so it cannot have a ':'");
    context->tools = arena_format(arena, "%s/tools", context->folder);
    if (settings->until == STAGE_FETCH)
        return true;
    context->compiler = collect_install_compiler(arena, context->tools, error);
    return context->compiler != NULL;
}

/* Scripts reach the corpus's own files as ../corpus. */
static bool link_corpus(const CorpusJob *job, Error *error)
{
    const char *link = job_path(job, "corpus");
    unlink(link);
    return symlink(job->recipe->corpus, link) == 0 || error_system(error, link, "create the link");
}

CorpusJob job_for_keys(Arena *arena, const Recipe *recipe)
{
    CorpusJob job = {arena, recipe, .lock = -1};
    if (recipe->ours)
        job.source = arena_format(arena, "%s/%s", recipe->corpus, recipe->folder);
    job.build_key =
        job_key(&job, job_key(&job, job_source_key(&job), recipe->configure), recipe->build);
    return job;
}

bool job_open_in(Arena *arena, const JobContext *context, const Recipe *recipe, const char *name,
                 CorpusJob *job, Error *error)
{
    *job = job_for_keys(arena, recipe);
    job->settings = context->settings;
    job->tools = context->tools;
    job->compiler = context->compiler;
    job->folder = arena_format(arena, "%s/programs/%s", context->folder, name);
    job->lock = lock_folder(job_path(job, "steps"), error);
    if (job->lock < 0)
        return false;
    progress_status("%s: fetch", recipe->name);
    job->source = download_source(arena, recipe, context->folder, error);
    return job->source && link_corpus(job, error);
}

bool job_open(Arena *arena, const JobContext *context, const Recipe *recipe, CorpusJob *job,
              Error *error)
{
    return job_open_in(arena, context, recipe, recipe->name, job, error);
}

void job_close(CorpusJob *job)
{
    lock_release(job->lock);
}
