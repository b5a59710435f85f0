/* `perfcast train --from`: adapts the forecast to a project's measurements, or the advisor of flags
 * to the dataset that `perfcast tune` has filled. */
#pragma once

#include "cli/command.h"

#define FROM_OPTION(target)                                                                        \
    {                                                                                              \
        "--from", "FILE", "adapt to this run, export or dataset of `tune`; may be repeated",       \
            .list = (target)                                                                       \
    }

bool adapt_run(Invocation *invocation);

/* Its second form, once the options are read. */
bool adapt_advisor(Invocation *invocation, const StringList *paths, const char *model);
