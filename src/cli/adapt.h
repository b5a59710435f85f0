/* `perfcast train --from`: adapts the advisor to the dataset that `perfcast tune` has filled. */
#pragma once

#include "cli/command.h"

#define FROM_OPTION(target)                                                                        \
    {                                                                                              \
        "--from", "FILE", "adapt the advisor of flags to this dataset of `tune`; may be repeated", \
            .list = (target)                                                                       \
    }

bool adapt_run(Invocation *invocation);
