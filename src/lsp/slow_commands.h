/* The slow commands, for a worker to do. Each returns the command's result, which has a "message"
 * for the user; or fails. The document must have been read. */
#pragma once

#include "lsp/session.h"

typedef json_t *SlowCommandTask(Arena *arena, const Session *session, Document *document,
                                Error *error);

/* Writes the HTML report of the text as it is, to the user's cache folder. */
SlowCommandTask slow_command_report;
/* Recommends flags for the saved program: that of the compile commands, or else this file. */
SlowCommandTask slow_command_flags;
