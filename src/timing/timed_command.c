#include "timing/timed_command.h"

#include "base/clock.h"
#include "timing/activity.h"

#include <math.h>

static const double hang_grace_seconds =
    2; /* so that a brief run survives a stall of the machine */

double timed_command_limit(const TimedCommandOptions *options, const Command *command)
{
    return fmin(command->seconds,
                options->baseline_seconds * options->hang_factor + hang_grace_seconds);
}

bool timed_command_run(const TimedCommandOptions *options, Command command, Lap *lap, Error *error)
{
    *lap = (Lap){0};
    command.seconds = timed_command_limit(options, &command);
    double start = clock_seconds();
    bool ok = options->mode == RUN_SLICED ? stopwatch_run(&options->stopwatch, &command, lap, error)
              : options->mode == RUN_SAMPLED ? activity_run(&command, lap, error)
                                             : process_run(&command, &lap->outcome, error);
    process_end_orphans();
    if (options->mode != RUN_SLICED)
        lap->seconds = clock_seconds() - start;
    return ok;
}
