/* The handler only sets flags, which the loop that waits for the program reads. */
#include "profile/signals.h"

#include "base/arena.h"
#include "base/clock.h"

#include <signal.h>

/* `timeout` signals its child and then its whole group, so signals this close count as one. */
static const double ECHO_SECONDS = 0.25;

static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

static struct {
    struct sigaction saved[COUNT_OF(endings)];
    volatile sig_atomic_t signal, from_terminal, urgent;
    double first_time; /* only the handler uses it */
} watch;

static void note_signal(int number, siginfo_t *origin, void *context)
{
    (void)context;
    double now = clock_seconds();
    if (!watch.signal) {
        watch.first_time = now;
        watch.from_terminal = origin->si_code == SI_KERNEL;
        watch.signal = number;
    }
    if (number == SIGHUP || now - watch.first_time > ECHO_SECONDS)
        watch.urgent = true;
}

void signals_hold(void)
{
    watch.signal = watch.from_terminal = watch.urgent = 0;
    struct sigaction ours = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO};
    sigfillset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (sigaction(endings[i], NULL, &watch.saved[i]) == 0 &&
            watch.saved[i].sa_handler != SIG_IGN)
            sigaction(endings[i], &ours, NULL);
}

Interruption signals_received(void)
{
    int number = watch.signal;
    return (Interruption){number, watch.from_terminal, watch.urgent};
}

int signals_release(void)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &watch.saved[i], NULL);
    if (watch.urgent)
        raise(watch.signal);
    return watch.signal;
}
