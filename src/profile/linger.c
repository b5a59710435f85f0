#include "profile/linger.h"

#include "base/clock.h"
#include "profile/signals.h"

enum { LINGER_SECONDS = 10, IDLE_SECONDS = 1 };

Linger linger_start(void)
{
    double now = clock_seconds();
    return (Linger){now, now};
}

bool linger_goes_on(Linger *linger, uint64_t work)
{
    double now = clock_seconds();
    if (work != linger->work)
        *linger = (Linger){linger->start, now, work};
    return now < linger->start + LINGER_SECONDS && now < linger->last_work + IDLE_SECONDS &&
           !signals_received().signal;
}
