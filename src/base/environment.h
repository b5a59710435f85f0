/* Settings from environment variables. */
#pragma once

#include "base/error.h"

/* Reads the whole number in $`name`, or gives `usual` if that is unset or empty. Fails unless it is
 * from `least` to `most`. */
bool environment_number(const char *name, long usual, long least, long most, long *value,
                        Error *error);
