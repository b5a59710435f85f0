#include "project/git.h"

#include "base/process.h"

#include <string.h>
#include <unistd.h>

static const size_t largest_answer = (size_t)4 << 30;

bool git_run(const Git *git, const char *const *arguments, const char *input, Bytes *answer)
{
    const char *output = arena_format(git->arena, "%s/git.out", git->folder);
    const char *errors = arena_format(git->arena, "%s/git.err", git->folder);
    const char *environment[] = {"LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", NULL};
    ProcessResult outcome;
    unlink(output);
    unlink(errors);
    if (!process_run(&(Command){arguments, environment, NULL, input, output, errors}, &outcome,
                     git->error) ||
        !file_read(git->arena, outcome.status == 0 ? output : errors, largest_answer, answer,
                   git->error))
        return false;
    return outcome.status == 0 || error_set(git->error, "git says: %.*s",
                                            (int)strcspn(answer->bytes, "\n"), answer->bytes);
}

const char *git_run_line(const Git *git, const char *const *arguments)
{
    Bytes answer;
    return git_run(git, arguments, NULL, &answer)
               ? arena_copy(git->arena, answer.bytes, answer.size - (answer.size > 0))
               : NULL;
}

const char *git_root(const Git *git)
{
    const char *root =
        git_run_line(git, (const char *[]){"git", "rev-parse", "--show-toplevel", NULL});
    const char *whole = root ? file_resolve(git->arena, root) : NULL;
    if (root && !whole)
        error_system(git->error, root, "open");
    return whole;
}

const char *git_resolve(const Git *git, const char *name, const char *type)
{
    const char *object =
        git_run_line(git, (const char *[]){"git", "rev-parse", "--verify", "--end-of-options",
                                           arena_format(git->arena, "%s^{%s}", name, type), NULL});
    if (!object)
        error_set(git->error, "git knows no revision '%s' here", name);
    return object;
}
