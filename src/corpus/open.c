/* Programs are independent, so each is a job of its own, in WORK/programs/NAME. */
#include "base/file.h"
#include "base/lock.h"
#include "base/progress.h"
#include "corpus/download.h"
#include "corpus/job.h"

#include <string.h>
#include <unistd.h>

/* Scripts run in other folders, and debug information holds real paths, so the work folder is
 * resolved once, here. */
bool workshop_open(Arena *arena, const CollectSettings *settings, Workshop *workshop, Error *error)
{
    if (!folder_create(settings->folders.work, error))
        return false;
    *workshop = (Workshop){settings, file_resolve(arena, settings->folders.work)};
    if (!workshop->folder)
        return error_system(error, settings->folders.work, "open");
    if (strchr(workshop->folder, ':'))
        return error_at(error, workshop->folder, 0,
                        "the work folder goes on PATH, so it cannot have a ':'");
    workshop->tools = arena_format(arena, "%s/tools", workshop->folder);
    if (settings->until == STAGE_FETCH)
        return true;
    workshop->compiler = collect_install_compiler(arena, workshop->tools, error);
    return workshop->compiler != NULL;
}

/* Scripts reach the corpus's own files as ../corpus. */
static bool link_corpus(const Job *job, Error *error)
{
    const char *link = job_path(job, "corpus");
    unlink(link);
    return symlink(job->recipe->corpus, link) == 0 || error_system(error, link, "create the link");
}

Job job_outline(Arena *arena, const Recipe *recipe)
{
    Job job = {arena, recipe, .lock = -1};
    if (recipe->ours)
        job.source = arena_format(arena, "%s/%s", recipe->corpus, recipe->folder);
    job.build_key =
        job_key(&job, job_key(&job, job_source_key(&job), recipe->configure), recipe->build);
    return job;
}

bool job_open_in(Arena *arena, const Workshop *workshop, const Recipe *recipe, const char *name,
                 Job *job, Error *error)
{
    *job = job_outline(arena, recipe);
    job->settings = workshop->settings;
    job->tools = workshop->tools;
    job->compiler = workshop->compiler;
    job->folder = arena_format(arena, "%s/programs/%s", workshop->folder, name);
    job->lock = lock_folder(job_path(job, "steps"), error);
    if (job->lock < 0)
        return false;
    progress_status("%s: fetch", recipe->name);
    job->source = fetch_source(arena, recipe, workshop->folder, error);
    return job->source && link_corpus(job, error);
}

bool job_open(Arena *arena, const Workshop *workshop, const Recipe *recipe, Job *job, Error *error)
{
    return job_open_in(arena, workshop, recipe, recipe->name, job, error);
}

void job_close(Job *job)
{
    lock_release(job->lock);
}
