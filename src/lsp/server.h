/* The language server. docs/editor.md says what it offers. */
#pragma once

#include <stdbool.h>

/* What only the user's own command line decides. */
typedef struct {
    const char *compiler; /* as for compiler_open */
    bool is_source_only;  /* it starts no other process */
} ServerOptions;

/* Serves one client until that says `exit` or goes away, and returns whether it asked for a
 * shutdown first. SIGPIPE must not end the process. Unless it is source-only it forks, so it must
 * be the process's only thread. */
bool server_run(int input, int output, ServerOptions options);
