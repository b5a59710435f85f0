/* A failed read stops most commands before their work. But a header that cannot be read is no
 * error, so the attempt is remembered too. */
#include "base/files/output_guard.h"

#include <assert.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

enum { MOST_OUTPUTS = 4 };

typedef struct {
    const char *option, *path;
    struct stat status;
    atomic_bool is_input;
} GuardedOutput;

static GuardedOutput outputs[MOST_OUTPUTS];
static size_t output_count;

void output_guard_add(const char *option, const char *path)
{
    assert(output_count < MOST_OUTPUTS);
    GuardedOutput *output = &outputs[output_count];
    output->option = option;
    output->path = path;
    /* It stays open, so that no new file gets its inode once it is replaced. */
    int held = open(path, O_PATH | O_CLOEXEC);
    if (held >= 0 && fstat(held, &output->status) == 0 && S_ISREG(output->status.st_mode))
        output_count++;
    else if (held >= 0)
        close(held);
}

static GuardedOutput *find_output(const struct stat *file)
{
    for (GuardedOutput *output = outputs; output < outputs + output_count; output++)
        if (output->status.st_dev == file->st_dev && output->status.st_ino == file->st_ino)
            return output;
    return NULL;
}

static bool refuse(const GuardedOutput *output, Error *error)
{
    return error_set(error, "%s would overwrite %s, which is also an input", output->option,
                     output->path);
}

bool output_guard_allows_reading(const struct stat *file, Error *error)
{
    GuardedOutput *output = find_output(file);
    if (!output)
        return true;
    output->is_input = true;
    return refuse(output, error);
}

bool output_guard_allows_writing(const char *path, Error *error)
{
    struct stat status;
    const GuardedOutput *output = stat(path, &status) == 0 ? find_output(&status) : NULL;
    return !output || !output->is_input || refuse(output, error);
}
