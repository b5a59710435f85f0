#include "base/streams.h"

#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <unistd.h>

/* Unlike SIG_IGN, a handler is not passed on to other programs. */
static void ignore_signal(int signal_number)
{
    (void)signal_number;
}

static void replace_handler(int signal_number, void (*old)(int), void (*new)(int))
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == old)
        sigaction(signal_number, &(struct sigaction){.sa_handler = new, .sa_flags = SA_RESTART},
                  NULL);
}

void streams_guard(void)
{
    replace_handler(SIGPIPE, SIG_DFL, ignore_signal);
    replace_handler(SIGXFSZ, SIG_DFL, ignore_signal);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void streams_end_by_pipe(void)
{
    replace_handler(SIGPIPE, ignore_signal, SIG_DFL);
    raise(SIGPIPE);
}
