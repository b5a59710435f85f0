#include "tune/compilers.h"

#include "base/process.h"
#include "flags/fma.h"
#include "toolchain/installed.h"
#include "toolchain/option_rules.h"
#include "tune/workspace/paths.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define FUSING_TARGETS "-march=* -mfma* -mavx512* -mavx10* -mxop"

/* The C library's start-up code names GCC in every program, so Clang is looked for first. */
bool tuned_compiler_made(const TunedCompiler *compiler, const char *comments)
{
    bool by_clang = strstr(comments, "clang version ");
    return !*comments ||
           (compiler->is_clang == by_clang && strstr(comments, strchr(compiler->name, ' ')));
}

TunedCompiler *tuned_compilers_find(const TunedCompilers *compilers, const char *command)
{
    for (size_t i = 1; command && i < compilers->count; i++)
        if (strcmp(compilers->items[i].command, command) == 0)
            return &compilers->items[i];
    assert(!command);
    return compilers->items;
}

static StringList likely_compilers(Arena *arena, const TuneRequest *request, const char *comments)
{
    StringList names = {0};
    const char *clang = strstr(comments, "clang version "), *family = clang ? "clang" : "gcc";
    const char *setting = getenv("CC");
    if (request->compiler || (setting && *setting))
        LIST_PUSH(arena, &names, request->compiler ? request->compiler : setting);
    if (request->compiler)
        return names;
    LIST_PUSH(arena, &names, family);
    if (clang)
        LIST_PUSH(
            arena, &names,
            arena_format(arena, "clang-%ld", strtol(clang + strlen("clang version "), NULL, 10)));
    for (const char *at = comments; !clang && (at = strstr(at, ") ")); at++)
        LIST_PUSH(arena, &names, arena_format(arena, "gcc-%ld", strtol(at + 1, NULL, 10)));
    LIST_PUSH(arena, &names, "cc");
    return names;
}

static const char *find_profdata_tool(Arena *arena, const Compiler *compiler)
{
    const char *name = arena_format(arena, "llvm-profdata-%d", compiler->major),
               *arguments[] = {name, "--help", NULL};
    ProcessResult outcome;
    Error ignored;
    return process_run(&(Command){arguments, .seconds = 5}, &outcome, &ignored) ? name
                                                                                : "llvm-profdata";
}

static TunedCompiler describe(Arena *arena, const TuneRequest *request, const Compiler *compiler)
{
    bool needs_tool = compiler->is_clang && request->allowed & NEEDS_PROFILE;
    return (TunedCompiler){NULL, compiler->name, compiler->is_clang,
                           needs_tool ? find_profdata_tool(arena, compiler) : NULL, true};
}

/* The project's flag that allows fused multiply-adds while results must stay; or NULL. */
static const char *fusing_target(const TuneRequest *request, const StringList *own)
{
    return request->allowed & NEEDS_UNSAFE_MATH || options_find_last(own, "-ffast-math")
               ? NULL
               : options_find_last(own, FUSING_TARGETS);
}

/* Equal output on the timed input says nothing of how other inputs would round. */
static bool check_rounding(Arena *arena, const char *target, const Compiler *compiler,
                           const StringList *own, const StringList *artifacts, Error *error)
{
    for (size_t i = 0; target && i < artifacts->count; i++)
        if (fma_is_optimizers_choice(artifacts->items[i], compiler, own)) {
            error_at(error, path_shown(arena, artifacts->items[i]), 0,
                     "under %s the optimizer fuses multiplies with adds, so any other flags may "
                     "change floating-point results",
                     target);
            return error_hint(error,
                              "build with -ffp-contract=off, or allow it with --unsafe-math");
        }
    return true;
}

/* The newest of each family, unless the build's own is as new. Compilers differ in what they fuse,
 * so none is added where that could happen. */
static void add_others(Arena *arena, const TuneRequest *request, const Compiler *first,
                       const StringList *own, TunedCompilers *compilers, FlagSpace *space)
{
    const char *contraction = options_find_last(own, "-ffp-contract=*");
    if (fusing_target(request, own) &&
        !(contraction && strcmp(contraction, "-ffp-contract=off") == 0))
        return;
    for (int is_clang = 0; is_clang < 2; is_clang++) {
        Compiler other;
        if (compiler_open_newest(arena, is_clang, &other, &(Error){0}) &&
            (other.is_clang != first->is_clang || other.major > first->major)) {
            TunedCompiler added = describe(arena, request, &other);
            added.command = other.command.items[0];
            added.is_reached = request_names_compiler(request);
            LIST_PUSH(arena, compilers, added);
            flag_space_add_compiler(arena, space, &other, request->allowed);
        }
        compiler_close(&other);
    }
}

bool tuned_compilers_open(Arena *arena, const TuneRequest *request, const char *comments,
                          const StringList *own, const StringList *artifacts,
                          TunedCompilers *compilers, FlagSpace *space, Error *error)
{
    StringList names = likely_compilers(arena, request, comments);
    bool ok = true;
    for (size_t i = 0; i < names.count && compilers->count == 0; i++) {
        Compiler compiler;
        if (compiler_open(arena, names.items[i], &compiler, error) &&
            (request->compiler ||
             tuned_compiler_made(&(TunedCompiler){NULL, compiler.name, compiler.is_clang},
                                 comments))) {
            LIST_PUSH(arena, compilers, describe(arena, request, &compiler));
            *space = flag_space_open(arena, &compiler, request->allowed);
            if (request->allowed & NEEDS_ALL)
                add_others(arena, request, &compiler, own, compilers, space);
            flag_space_drop_conflicts(space, own);
            flag_space_add_partial(arena, space);
            ok = check_rounding(arena, fusing_target(request, own), &compiler, own, artifacts,
                                error);
        }
        compiler_close(&compiler);
    }
    if (compilers->count > 0 || request->compiler)
        return compilers->count > 0 && ok;
    error_set(error, "cannot tell which GCC or Clang for x86-64 the build uses");
    return error_hint(error, "name it with --cc");
}
