/* Programs are independent, so each is a job of its own, in WORK/programs/NAME. */
#include "base/file.h"
#include "base/progress.h"
#include "learn/collect_job.h"
#include "learn/fetch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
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

static bool lock_job(Job *job, Error *error)
{
    if (!folder_create(job_path(job, "steps"), error))
        return false;
    job->lock = open(job->folder, O_RDONLY | O_CLOEXEC);
    if (job->lock < 0)
        return error_system(error, job->folder, "open");
    flock(job->lock, LOCK_EX);
    return true;
}

/* Scripts reach the corpus's own files as ../corpus. */
static bool link_corpus(const Job *job, Error *error)
{
    const char *link = job_path(job, "corpus");
    unlink(link);
    return symlink(job->recipe->corpus, link) == 0 || error_system(error, link, "create the link");
}

bool job_open(Arena *arena, const Workshop *workshop, const Recipe *recipe, Job *job, Error *error)
{
    *job = (Job){arena,
                 recipe,
                 workshop->settings,
                 workshop->tools,
                 workshop->compiler,
                 arena_format(arena, "%s/programs/%s", workshop->folder, recipe->name),
                 .lock = -1};
    if (!lock_job(job, error))
        return false;
    progress_status("%s: fetch", recipe->name);
    job->source = fetch_source(arena, recipe, workshop->folder, error);
    if (!job->source)
        return false;
    job->build_key =
        job_key(job, job_key(job, job_source_key(job), recipe->configure), recipe->build);
    return link_corpus(job, error);
}

void job_close(Job *job)
{
    if (job->lock >= 0)
        close(job->lock);
}
