/* The operand of the commands that read a saved result or a profiler's export. */
#pragma once

#include "cli/command.h"
#include "records/result.h"

/* An entry of an Option table, which fills the string at `cpu`. */
#define RESULT_CPU_OPTION(cpu)                                                                     \
    {                                                                                              \
        "--cpu", "NAME", "the CPU that an export was recorded on", .text = (cpu)                   \
    }

/* Likewise, for the StringList at `kinds`. */
#define ACCEPT_OPTION(kinds)                                                                       \
    {                                                                                              \
        "--accept", "KIND", "use a run in spite of a warning of this kind", .list = (kinds)        \
    }

/* Reads the one file in `paths`, or standard input for "-". `cpu`, unless it is NULL, names an
 * export's CPU; it must agree with that of any other result. */
bool result_file_read(Invocation *invocation, const StringList *paths, const char *cpu,
                      Result *result);
/* For the commands that learn from it. Fails if a warning that is not `accepted` makes it unfit. */
bool result_file_check_fit(Invocation *invocation, const Result *result,
                           const StringList *accepted);
