/* perfcast lsp: serves an editor over standard input and output. */
#include "base/progress.h"
#include "cli/command.h"
#include "lsp/server.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An editor starts us in the project's folder, where "." on PATH would find the project's `cc`. */
static void drop_relative_folders(Arena *arena)
{
    const char *path = getenv("PATH");
    if (!path)
        return;
    Buffer kept = {0};
    for (char *rest = arena_string(arena, path); rest;) {
        const char *folder = strsep(&rest, ":");
        if (*folder == '/')
            buffer_format(&kept, "%s%s", kept.size ? ":" : "", folder);
    }
    setenv("PATH", kept.size ? kept.bytes : "/usr/bin:/bin", true);
    buffer_free(&kept);
}

static bool run(Invocation *invocation)
{
    ServerOptions server = {0};
    bool ignored = false;
    const Option options[] = {
        {"--cc", "COMMAND", "the compiler (default: $CC, or the build's kind)",
         .text = &server.compiler},
        {"--source-only", NULL, "run neither a compiler nor git", .flag = &server.is_source_only},
        {"--stdio", NULL, "changes nothing; some editors pass it", .flag = &ignored},
    };
    if (!invocation_parse(invocation, options, COUNT_OF(options)) ||
        !invocation_refuse_operands(invocation))
        return false;
    if (invocation->output)
        return invocation_usage_error(invocation,
                                      "the server answers on standard output, so -o has no use");
    if (isatty(STDIN_FILENO))
        progress_note("perfcast: this is for an editor to start; Ctrl-D ends it");
    drop_relative_folders(invocation->arena);
    heap_keep_freed();
    invocation->gate_failed = !server_run(STDIN_FILENO, STDOUT_FILENO, server);
    return true;
}

const CliCommand lsp_command = {"lsp", "[OPTIONS]",
                                "Show forecasts in an editor, as its language server", "json", run};
