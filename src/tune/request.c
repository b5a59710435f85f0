#include "tune/request.h"

#include "toolchain/command_line.h"

#include <string.h>

const char *request_build_command(Arena *arena, const TuneRequest *request, const char *flags)
{
    const char *script = "", *rest = request->build;
    for (const char *mark; (mark = strstr(rest, FLAGS_MARK)); rest = mark + strlen(FLAGS_MARK))
        script = arena_format(arena, "%s%.*s%s", script, (int)(mark - rest), rest, flags);
    return arena_format(arena, "%s%s", script, rest);
}

bool request_check_build(Arena *arena, const TuneRequest *request, Error *error)
{
    StringList words = {0};
    Error ignored;
    command_line_split(arena, request_build_command(arena, request, "\1 \2"), &words, &ignored);
    bool falls_apart = false;
    for (size_t i = 0; i < words.count; i++)
        falls_apart =
            falls_apart || (strstr(words.items[i], "=\1") && !strchr(words.items[i], '\2'));
    if (!strstr(request->build, FLAGS_MARK))
        error_set(error, "--build has no " FLAGS_MARK " to put the flags in");
    else if (falls_apart)
        error_set(error, FLAGS_MARK " stands for several words, so it needs quotes after a =");
    else
        return true;
    return error_hint(error, "as in --build 'make clean all CFLAGS=\"" FLAGS_MARK "\"'");
}
