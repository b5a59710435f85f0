/* Workloads run in the folder "run", which `prepare` fills afresh. It always uses the -O2 build, so
 * that every build gets the same inputs. */
#include "corpus/job.h"

#include <string.h>

#define GENERATOR_SOURCE "../corpus/inputs/generate.c"

/* Builds the input generator once for all programs, in the folder $tools. It is never replaced,
 * since another machine may be running it. */
#define GENERATOR_SCRIPT                                                                           \
    "mkdir -p \"$tools\"\n"                                                                        \
    "if ! [ -x \"$tools/generate\" ]; then\n"                                                      \
    "    draft=$(mktemp -u -p \"$tools\")\n"                                                       \
    "    $CC -o \"$draft\" " GENERATOR_SOURCE " -lm\n"                                             \
    "    ln \"$draft\" \"$tools/generate\" || test -x \"$tools/generate\"\n"                       \
    "    rm \"$draft\"\n"                                                                          \
    "fi\n"                                                                                         \
    "PATH=$tools:$PATH\n"

static bool uses_generator(const Recipe *recipe)
{
    return strstr(recipe->prepare, "generate ") != NULL;
}

const char *collect_inputs_key(const CorpusJob *job)
{
    const char *key = job_key(job, job->build_key, job->recipe->prepare);
    return uses_generator(job->recipe) ? job_key(job, key, GENERATOR_SOURCE) : key;
}

bool collect_prepare(CorpusJob *job, Level level, Error *error)
{
    const char *generator = "";
    if (uses_generator(job->recipe))
        generator = arena_format(job->arena, "tools=${PATH%%%%:*}/%s\n%s",
                                 job_key(job, "", GENERATOR_SOURCE), GENERATOR_SCRIPT);
    const char *script =
        arena_format(job->arena,
                     "rm -rf run\nmkdir run\ncd run\nln -s ../O2 build\n%s(\n:\n%s\n)\n"
                     "ln -sfn ../%s build",
                     generator, job->recipe->prepare, level_name(level));
    return job_run(job, &(JobStep){"prepare", script, ".", LEVEL_O2}, error);
}
