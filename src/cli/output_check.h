/* Refusing an output that would replace one of the user's inputs. */
#pragma once

#include "cli/command.h"

/* Fails unless `path`, which the option `name` gave, can be written and is named nowhere else on
 * the command line. From then on the file is guarded, as base/files/output_guard.h says. `options`
 * are the command's own, once they have been parsed. */
bool output_check(Invocation *invocation, const Option *options, size_t count, const char *name,
                  const char *path);
