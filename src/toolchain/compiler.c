#include "toolchain/compiler.h"

#include "base/files/file.h"
#include "base/process.h"
#include "toolchain/command_line.h"
#include "toolchain/compiler_limits.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define EMPTY_PROGRAM "int main(void) { return 0; }\n"
enum { LARGEST_ANSWER = 16 << 20 };

static const char *in_folder(Arena *arena, const Compiler *compiler, const char *name)
{
    return arena_format(arena, "%s/%s", compiler->folder, name);
}

/* The first line that tells of an error, or else the first line. */
static const char *first_error_line(Arena *arena, const char *log)
{
    const char *line = strstr(log, "error: ");
    if (!line || strstr(line, "error: ld returned") == line)
        line = log;
    while (line > log && line[-1] != '\n')
        line--;
    return arena_copy(arena, line, strcspn(line, "\n"));
}

static void explain_failure(Arena *arena, const Compiler *compiler, const ProcessResult *outcome,
                            const char *log, Error *error)
{
    Bytes text;
    const char *name = compiler->command.items[0];
    const char *said = file_read(arena, log, LARGEST_ANSWER, &text, &(Error){0}) ? text.bytes : "";
    const char *error_text = first_error_line(arena, said);
    /* After an error in the code, the log quotes source lines, which may say anything. */
    bool blames_code = fnmatch("*:[0-9]*: *error: *", error_text, 0) == 0;
    if (compiler_limits_were_reached(&compiler->limits, name, outcome, blames_code ? "" : said,
                                     error))
        return;
    if (*error_text)
        error_set(error, "%s says: %s", name, error_text);
    else
        error_set(error, "%s failed with status %d", name, outcome->status);
}

/* A precompiled header is a dump of the compiler's memory. It may be stale, or made to run code.
 * Only the first header of a compile can be one, so an empty one goes first. */
static void shut_out_precompiled_headers(Arena *arena, const Compiler *compiler, StringList *words)
{
    LIST_PUSH(arena, words, compiler->is_clang ? "-include" : "-imacros");
    LIST_PUSH(arena, words, "/dev/null");
}

/* `words` are those that go before the compiler's own. */
static const char *run_after(Arena *arena, const Compiler *compiler, StringList words,
                             const StringList *arguments, const char *output, Error *error)
{
    const char *path = in_folder(arena, compiler, output),
               *log = arena_format(arena, "%s.log", path);
    strings_append(arena, &words, &compiler->command);
    shut_out_precompiled_headers(arena, compiler, &words);
    strings_append(arena, &words, arguments);
    if (compiler->is_clang) /* or it starts over when it reaches a cap, to write a report */
        LIST_PUSH(arena, &words, "-fno-crash-diagnostics");
    LIST_PUSH(arena, &words, "-o");
    LIST_PUSH(arena, &words, path);
    LIST_PUSH(arena, &words, NULL);
    const char *environment[] = {"LC_ALL=C", arena_format(arena, "TMPDIR=%s", compiler->folder),
                                 NULL};
    unlink(log);
    ProcessResult outcome;
    if (!process_run(&(Command){words.items, environment, .errors = log,
                                .seconds = compiler_limits_wall_seconds(&compiler->limits)},
                     &outcome, error))
        return NULL;
    if (outcome.status != 0)
        explain_failure(arena, compiler, &outcome, log, error);
    return outcome.status == 0 ? path : NULL;
}

const char *compiler_run(Arena *arena, const Compiler *compiler, const StringList *arguments,
                         const char *output, Error *error)
{
    return run_after(arena, compiler, compiler_limits_prefix(arena, &compiler->limits), arguments,
                     output, error);
}

/* The value of a predefined macro, or -1. */
static long macro_value(Arena *arena, const char *macros, const char *name)
{
    const char *line = arena_format(arena, "#define %s ", name), *found = strstr(macros, line);
    return found ? strtol(found + strlen(line), NULL, 10) : -1;
}

static bool identify(Arena *arena, Compiler *compiler, Error *error)
{
    const char *words[] = {"-E", "-dM", in_folder(arena, compiler, "empty.c")};
    const char *path = run_after(arena, compiler, (StringList){0},
                                 &(StringList){words, COUNT_OF(words)}, "macros", error);
    Bytes text;
    if (!path || !file_read(arena, path, LARGEST_ANSWER, &text, error))
        return error_hint(error, "install gcc, or name a C compiler with --cc or $CC");
    compiler->is_clang = macro_value(arena, text.bytes, "__clang_major__") >= 0;
    static const char *const names[2][3] = {
        {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"},
        {"__clang_major__", "__clang_minor__", "__clang_patchlevel__"}};
    long version[3];
    for (size_t i = 0; i < COUNT_OF(version); i++)
        version[i] = macro_value(arena, text.bytes, names[compiler->is_clang][i]);
    if (version[0] < 0)
        return error_set(error, "%s is neither GCC nor Clang", compiler->command.items[0]);
    compiler->major = (int)version[0];
    compiler->name = arena_format(arena, "%s %ld.%ld.%ld", compiler->is_clang ? "clang" : "gcc",
                                  version[0], version[1], version[2]);
    return macro_value(arena, text.bytes, "__x86_64__") >= 0 ||
           error_set(error, "%s does not make code for x86-64, which this needs",
                     compiler->command.items[0]);
}

static const char *setting_or(const char *name, const char *usual)
{
    const char *value = getenv(name);
    return value && *value ? value : usual;
}

static void remove_folder(const void *folder)
{
    Error ignored;
    folder_remove(folder, &ignored);
}

/* No signal may end us between the folder and its janitor, nor end the janitor. */
static bool make_folder(Arena *arena, Compiler *compiler, Error *error)
{
    const char *temporary = setting_or("TMPDIR", "/tmp");
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    compiler->folder = mkdtemp(arena_format(arena, "%s/perfcast-XXXXXX", temporary));
    bool ok = compiler->folder
                  ? process_start_cleaner(remove_folder, compiler->folder, &compiler->cleaner,
                                          &compiler->lifeline, error)
                  : error_system(error, temporary, "create a folder");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool try_command(Arena *arena, const char *command, Compiler *compiler, Error *error)
{
    compiler->command = (StringList){0};
    compiler->is_clang = false;
    if (strchr(command, '/') && file_exists(command))
        LIST_PUSH(arena, &compiler->command, command);
    else if (!command_line_split(arena, command, &compiler->command, error))
        return false;
    return compiler->command.count > 0 ? identify(arena, compiler, error)
                                       : error_set(error, "the compiler's name is empty");
}

bool compiler_open_like(Arena *arena, const char *chosen, CompilerFamily family, Compiler *compiler,
                        Error *error)
{
    static const char *const usual_names[FAMILY_COUNT] = {
        [FAMILY_GCC] = "gcc", [FAMILY_CLANG] = "clang"};
    chosen = chosen ? chosen : setting_or("CC", NULL);
    *compiler = (Compiler){.is_named = chosen != NULL};
    if (!compiler_limits_read(&compiler->limits, &compiler->preprocessing_limits, error) ||
        !make_folder(arena, compiler, error) ||
        !file_write(in_folder(arena, compiler, "empty.c"), EMPTY_PROGRAM, strlen(EMPTY_PROGRAM),
                    error))
        return false;
    const char *alike = chosen ? NULL : usual_names[family];
    if (alike && try_command(arena, alike, compiler, &(Error){0}))
        return true;
    compiler->missing = alike;
    return try_command(arena, chosen ? chosen : "cc", compiler, error);
}

bool compiler_open(Arena *arena, const char *chosen, Compiler *compiler, Error *error)
{
    return compiler_open_like(arena, chosen, FAMILY_UNKNOWN, compiler, error);
}

void compiler_close(const Compiler *compiler)
{
    int status;
    if (compiler->cleaner != 0) {
        shutdown(compiler->lifeline, SHUT_WR); /* a later compiler's cleaner holds it open too */
        close(compiler->lifeline);
    }
    if (compiler->cleaner > 0)
        process_reap(compiler->cleaner, 0, &status);
}

static bool builds_empty_program(const Compiler *compiler, const StringList *flags,
                                 const char *mode)
{
    Arena arena = {0};
    StringList words = {0};
    strings_append(&arena, &words, flags);
    LIST_PUSH(&arena, &words, mode);
    LIST_PUSH(&arena, &words, in_folder(&arena, compiler, "empty.c"));
    bool builds = compiler_run(&arena, compiler, &words, "empty", &(Error){0});
    arena_free(&arena);
    return builds;
}

bool compiler_accepts(const Compiler *compiler, const StringList *flags)
{
    return builds_empty_program(compiler, flags, "-Werror");
}

bool compiler_tolerates(const Compiler *compiler, const StringList *flags)
{
    return builds_empty_program(compiler, flags, "-c");
}
