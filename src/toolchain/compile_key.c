#include "toolchain/compile_key.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/files/stamp.h"
#include "base/process.h"
#include "toolchain/preprocessed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RULE_TARGET "inputs"
enum { LARGEST_RULE = 64 << 20, COARSEST_CLOCK_SECONDS = 2 };

/* Those that change the code and not the preprocessor's output. */
static const char *const settings[] = {"GCC_EXEC_PREFIX", "COMPILER_PATH", "GCC_COMPARE_DEBUG",
                                       "CCC_OVERRIDE_OPTIONS"};

static void put_word(Buffer *out, const char *word)
{
    buffer_append(out, word, strlen(word) + 1);
}

/* Of the program that `name` would start, or 0. */
static uint64_t program_stamp(Arena *arena, const char *name)
{
    const char *path = strchr(name, '/') ? name : process_find(arena, name);
    return path ? file_stamp(path) : 0;
}

static Sha256 digest(Arena *arena, const Compiler *compiler, const StringList *arguments,
                     Bytes preprocessed)
{
    Buffer facts = {0};
    put_word(&facts, hash_sha256(preprocessed.bytes, preprocessed.size).hex);
    put_word(&facts, compiler->name);
    for (size_t i = 0; i < compiler->command.count; i++) {
        put_word(&facts, compiler->command.items[i]);
        buffer_format(&facts, "%" PRIx64 " ", program_stamp(arena, compiler->command.items[i]));
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = getenv(settings[i]);
        put_word(&facts, value ? value : "");
    }
    const char *here = file_resolve(arena, ".");
    put_word(&facts, here ? here : "");
    for (size_t i = 0; i < arguments->count; i++)
        put_word(&facts, arguments->items[i]);
    Sha256 sum = hash_sha256(facts.bytes, facts.size);
    buffer_free(&facts);
    return sum;
}

void compile_key_add_arguments(Arena *arena, const CompileKey *compile_key, StringList *arguments)
{
    const char *words[] = {"-MD", "-MT", RULE_TARGET, "-MF", compile_key->rule_file};
    strings_append(arena, arguments, &(StringList){words, COUNT_OF(words)});
}

static bool take_file(Arena *arena, const char *path, Bytes *contents)
{
    bool ok = file_read(arena, path, LARGEST_RULE, contents, &(Error){0});
    unlink(path);
    return ok;
}

static bool mentions(Bytes text, const char *word)
{
    return memmem(text.bytes, text.size, word, strlen(word)) != NULL;
}

/* The text has the predefined macros, which tell the compiler's build and what -march=native means.
 */
bool compile_key_compute(Arena *arena, const Compiler *compiler, const StringList *arguments,
                         size_t number, CompileKey *compile_key, Error *error)
{
    *compile_key =
        (CompileKey){.rule_file = arena_format(arena, "%s/%zu.d", compiler->folder, number)};
    clock_gettime(CLOCK_REALTIME_COARSE, &compile_key->started); /* the clock that dates files */
    Arena scratch = {0};
    StringList words = {0};
    strings_append(&scratch, &words, arguments);
    compile_key_add_arguments(&scratch, compile_key, &words);
    Bytes text, rule;
    bool ok = preprocessed_read(&scratch, compiler, &words, number, &text, error) &&
              preprocessed_check_size(text, error);
    if (ok && take_file(arena, compile_key->rule_file, &rule) && !mentions(text, ".incbin") &&
        !mentions(text, ".include \\\"")) {
        compile_key->digest = digest(&scratch, compiler, arguments, text);
        compile_key->inputs = rule.bytes;
    }
    arena_free(&scratch);
    return ok;
}

/* The time of its last change cannot be set back. One with no fraction may have been rounded down.
 */
static bool is_older(const char *path, struct timespec moment)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    struct timespec changed = status.st_ctim;
    changed.tv_sec += changed.tv_nsec == 0 ? COARSEST_CLOCK_SECONDS : 0;
    return changed.tv_sec != moment.tv_sec ? changed.tv_sec < moment.tv_sec
                                           : changed.tv_nsec < moment.tv_nsec;
}

/* A name that is misread is not found, which errs on the safe side. */
static bool all_are_older(Arena *arena, const char *rule, struct timespec moment)
{
    if (strncmp(rule, RULE_TARGET ":", strlen(RULE_TARGET ":")) != 0)
        return false;
    char *name = arena_alloc(arena, strlen(rule), 1), *end = name;
    for (const char *at = rule + strlen(RULE_TARGET ":"); *at; at++) {
        bool is_escape =
            (at[0] == '\\' && at[1] && strchr(" #\n", at[1])) || (at[0] == '$' && at[1] == '$');
        at += is_escape;
        if (*at != '\n' && (*at != ' ' || is_escape)) {
            *end++ = *at;
            continue;
        }
        *end = '\0';
        if (end > name && !is_older(name, moment))
            return false;
        end = name;
    }
    return end == name;
}

bool compile_key_is_valid(const CompileKey *compile_key)
{
    Arena scratch = {0};
    Bytes rule;
    bool holds = take_file(&scratch, compile_key->rule_file, &rule) &&
                 strcmp(rule.bytes, compile_key->inputs) == 0 &&
                 all_are_older(&scratch, rule.bytes, compile_key->started);
    arena_free(&scratch);
    return holds;
}
