#include "tune/request.h"

#include "toolchain/command_line.h"
#include "toolchain/installed.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS " \t\n;&|()<>"

/* ${cc} is the shell's. */
static const char *find_mark(const char *script, const char *from, const char *mark)
{
    const char *found = strstr(from, mark);
    while (found && found > script && found[-1] == '$')
        found = strstr(found + 1, mark);
    return found;
}

static const char *fill_in(Arena *arena, const char *script, const char *mark, const char *text)
{
    const char *done = "", *rest = script;
    for (const char *at; (at = find_mark(script, rest, mark)); rest = at + strlen(mark))
        done = arena_format(arena, "%s%.*s%s", done, (int)(at - rest), rest, text);
    return arena_format(arena, "%s%s", done, rest);
}

static const char *setting_or(const char *name, const char *usual)
{
    const char *value = getenv(name);
    return value && *value ? value : usual;
}

bool request_names_compiler(const TuneRequest *request)
{
    return find_mark(request->build, request->build, CC_MARK) ||
           find_mark(request->build, request->build, CXX_MARK);
}

const char *request_build_command(Arena *arena, const TuneRequest *request, const char *compiler,
                                  const char *flags)
{
    const char *own = request->compiler ? request->compiler : setting_or("CC", "cc");
    const char *cxx = compiler ? compiler_cxx_command(arena, compiler) : setting_or("CXX", "c++");
    const char *script = fill_in(arena, request->build, FLAGS_MARK, flags);
    script =
        fill_in(arena, fill_in(arena, script, CC_MARK, compiler ? compiler : own), CXX_MARK, cxx);
    return compiler && !request_names_compiler(request)
               ? arena_format(arena, "export CC=%s CXX=%s; %s", compiler, cxx, script)
               : script;
}

/* The length of the shell word at the start of `text`. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    for (char quote = 0; text[length] && (quote || !strchr(SEPARATORS, text[length])); length++) {
        char c = text[length];
        if (c == '\\' && quote != '\'' && text[length + 1])
            length++;
        else if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = quote ? '\0' : c;
    }
    return length;
}

/* Whether `script` expands the variable that `setting` sets. */
static bool is_expanded(const char *script, const char *setting)
{
    size_t length = strcspn(setting, "=");
    for (const char *at = script; (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{');
        if (strncmp(at, setting, length) == 0 && !isalnum((unsigned char)at[length]) &&
            at[length] != '_')
            return true;
    }
    return false;
}

/* A setting that may name a folder must stay, or `rm -r "$OUT"/build` would delete something
 * else. */
static bool is_setting(const char *word, const char *rest)
{
    const char *mark = strstr(word, FLAGS_MARK);
    if (!mark || mark == word || !strchr("= \"'", mark[-1]) ||
        !strchr(" \"'", mark[strlen(FLAGS_MARK)]) || is_expanded(rest, word))
        return false;
    const char *name = word + strspn(word, "\"'");
    name += strncmp(name, "-D", 2) == 0 ? 2 + strspn(name + 2, " ") : 0;
    return *name != '-' && name[strspn(name, PLAIN_CHARACTERS ":")] == '=';
}

const char *request_plain_build(Arena *arena, const TuneRequest *request)
{
    TuneRequest plain = {.build = "", .compiler = request->compiler};
    for (const char *rest = request->build; *rest;) {
        size_t length =
            strncmp(rest, "-D ", 3) == 0 ? 3 + word_length(rest + 3) : word_length(rest);
        const char *word = arena_copy(arena, rest, length ? length : 1);
        rest += strlen(word);
        /* A command that only sets a variable must not become empty. $() expands to nothing. */
        bool ends_command = strchr(";&|)", rest[strspn(rest, " \t")]);
        plain.build = arena_format(arena, "%s%s", plain.build,
                                   !is_setting(word, rest) ? word
                                   : ends_command          ? "$()"
                                                           : "");
    }
    return strcmp(plain.build, request->build) == 0
               ? NULL
               : request_build_command(arena, &plain, NULL, BASELINE_SET);
}

bool request_check_build(Arena *arena, const TuneRequest *request, Error *error)
{
    StringList words = {0};
    Error ignored;
    command_line_split(arena, request_build_command(arena, request, NULL, "\1 \2"), &words,
                       &ignored);
    bool falls_apart = false;
    for (size_t i = 0; i < words.count; i++)
        falls_apart =
            falls_apart || (strstr(words.items[i], "=\1") && !strchr(words.items[i], '\2'));
    if (!find_mark(request->build, request->build, FLAGS_MARK))
        error_set(error, "--build has no " FLAGS_MARK " to put the flags in");
    else if (falls_apart)
        error_set(error, FLAGS_MARK " stands for several words, so it needs quotes after a =");
    else
        return true;
    return error_hint(error, "as in --build 'make clean all CFLAGS=\"" FLAGS_MARK "\"'");
}
