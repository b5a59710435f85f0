#include "toolchain/compiler.h"

#include "base/file.h"
#include "base/process.h"
#include "toolchain/command_line.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EMPTY_PROGRAM "int main(void) { return 0; }\n"
enum { COMPILE_SECONDS = 1800, LARGEST_ANSWER = 16 << 20 };

static const char *in_folder(Arena *arena, const Compiler *compiler, const char *name)
{
    return arena_format(arena, "%s/%s", compiler->folder, name);
}

/* The first line that tells of an error, or else the first line. */
static const char *first_complaint(Arena *arena, const char *log)
{
    Bytes text;
    Error ignored;
    if (!file_read(arena, log, LARGEST_ANSWER, &text, &ignored))
        return "";
    const char *line = strstr(text.bytes, "error: ");
    if (!line || strstr(line, "error: ld returned") == line)
        line = text.bytes;
    while (line > text.bytes && line[-1] != '\n')
        line--;
    return arena_copy(arena, line, strcspn(line, "\n"));
}

const char *compiler_run(Arena *arena, const Compiler *compiler, const StringList *arguments,
                         const char *output, Error *error)
{
    const char *path = in_folder(arena, compiler, output),
               *log = arena_format(arena, "%s.log", path);
    StringList words = {0};
    strings_append(arena, &words, &compiler->command);
    strings_append(arena, &words, arguments);
    LIST_PUSH(arena, &words, "-o");
    LIST_PUSH(arena, &words, path);
    LIST_PUSH(arena, &words, NULL);
    const char *environment[] = {"LC_ALL=C", arena_format(arena, "TMPDIR=%s", compiler->folder),
                                 NULL};
    unlink(log);
    Outcome outcome;
    if (!process_run(
            &(Command){words.items, environment, .errors = log, .seconds = COMPILE_SECONDS},
            &outcome, error))
        return NULL;
    if (outcome.status == 0)
        return path;
    const char *complaint = first_complaint(arena, log);
    if (outcome.timed_out)
        error_set(error, "%s took more than %d s", words.items[0], COMPILE_SECONDS);
    else if (*complaint)
        error_set(error, "%s says: %s", words.items[0], complaint);
    else
        error_set(error, "%s failed with status %d", words.items[0], outcome.status);
    return NULL;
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
    const char *path =
        compiler_run(arena, compiler, &(StringList){words, COUNT_OF(words)}, "macros", error);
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
                  ? process_start_janitor(remove_folder, compiler->folder, &compiler->janitor,
                                          &compiler->lifeline, error)
                  : error_system(error, temporary, "create a folder");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

bool compiler_open(Arena *arena, const char *chosen, Compiler *compiler, Error *error)
{
    *compiler = (Compiler){0};
    chosen = chosen ? chosen : setting_or("CC", "cc");
    if (strchr(chosen, '/') && file_exists(chosen))
        LIST_PUSH(arena, &compiler->command, chosen);
    else if (!command_line_split(arena, chosen, &compiler->command, error))
        return false;
    if (compiler->command.count == 0)
        return error_set(error, "the compiler's name is empty");
    return make_folder(arena, compiler, error) &&
           file_write(in_folder(arena, compiler, "empty.c"), EMPTY_PROGRAM, strlen(EMPTY_PROGRAM),
                      error) &&
           identify(arena, compiler, error);
}

void compiler_close(const Compiler *compiler)
{
    int status;
    if (compiler->janitor != 0)
        close(compiler->lifeline);
    if (compiler->janitor > 0)
        process_reap(compiler->janitor, 0, &status);
}

bool compiler_accepts(const Compiler *compiler, const StringList *flags)
{
    Arena arena = {0};
    StringList words = {0};
    strings_append(&arena, &words, flags);
    LIST_PUSH(&arena, &words, "-Werror");
    LIST_PUSH(&arena, &words, in_folder(&arena, compiler, "empty.c"));
    Error ignored;
    bool accepts = compiler_run(&arena, compiler, &words, "empty", &ignored);
    arena_free(&arena);
    return accepts;
}
