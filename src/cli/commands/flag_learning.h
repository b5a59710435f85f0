/* What `train` and `eval` do under --flags, where they have options of their own. */
#pragma once

#include "cli/command.h"

/* For the help of the two commands' usual options. */
#define FLAGS_OPTION(target)                                                                       \
    {                                                                                              \
        "--flags", "advisor|paper", "a model of compiler flags; add --help for its options",       \
            .text = (target)                                                                       \
    }

bool flag_learning_train(Invocation *invocation);
bool flag_learning_eval(Invocation *invocation);
