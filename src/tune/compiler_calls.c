#include "tune/compiler_calls.h"

#include "base/files/file.h"
#include "base/text.h"
#include "flags/conflicts.h"
#include "flags/space.h"
#include "toolchain/command_line.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define COMPILERS "cc *-cc gcc* *-gcc* clang* *-clang* c++ *-c++ g++* *-g++* c89* c99*"
#define CONFIGURE_PROBES "*:CMakeFiles:* *:meson-private:* *:conftest.*"
#define WITH_VALUE                                                                                 \
    "-[DUILlxzuBo] -M[FTQJ] -include -imacros -isystem -iquote -idirafter -isysroot --sysroot "    \
    "-target --param -mllvm -Xlinker -Xclang -Xassembler -Xpreprocessor"
#define IRRELEVANT                                                                                 \
    "-O* -g* -M* -o* -[cESsvw] -pipe -pedantic* -W -W[!alp]* -W[alp][!,]* -Wp,-M* "                \
    "-f*diagnostics* "                                                                             \
    "-fmessage-length* -fmax-errors* -ferror-limit* -f*-prefix-map* -fpch-preprocess "             \
    "-frandom-seed*"

bool compiler_word_matches(const char *word, const char *patterns)
{
    char flat[PATH_MAX];
    snprintf(flat, sizeof flat, "%s", word);
    for (char *slash = flat; (slash = strchr(slash, '/'));)
        *slash = ':';
    return text_matches(flat, patterns);
}

bool compiler_option_takes_value(const char *word)
{
    return compiler_word_matches(word, WITH_VALUE);
}

StringList compiler_call_arguments(Arena *arena, const StartedProgram *program, const char **name)
{
    const StringList *words = &program->words;
    size_t first =
        words->count > 1 && compiler_word_matches(file_name(words->items[0]), "*ccache distcc");
    StringList expanded = {0};
    if (words->count < first + 2 ||
        !compiler_word_matches(file_name(words->items[first]), COMPILERS) ||
        compiler_word_matches(words->items[first + 1], "-cc1*"))
        return expanded;
    *name = words->items[first];
    StringList given = {words->items + first + 1, words->count - first - 1};
    return command_line_expand(arena, &given, program->folder, &expanded, &(Error){0}) ? expanded
                                                                                       : given;
}

static const char *join_value(Arena *arena, const char *flag, const char *value)
{
    const char *between = compiler_word_matches(flag, "-[DUILlBo]") ? ""
                          : flag[1] == '-'                          ? "="
                                                                    : " ";
    return arena_format(arena, "%s%s%s", flag, between, value);
}

/* An -O level cancels the fast math of an earlier -Ofast. In Clang it also turns the vectorizers
 * back on. */
static void add_flags(Arena *arena, CompilerCall *call, const StringList *flags, bool is_clang)
{
    size_t level = 0;
    for (size_t i = 0; i < flags->count; i++)
        level = compiler_word_matches(flags->items[i], "-O*") ? i : level;
    for (size_t i = 0; i < flags->count; i++) {
        bool is_fast = strcmp(flags->items[i], "-Ofast") == 0;
        const char *flag = is_fast ? "-ffast-math" : flags->items[i];
        bool is_undone_by_level =
            is_fast || compiler_word_matches(flag, "-fno-vectorize -fno-slp-vectorize") ||
            (is_clang && compiler_word_matches(flag, "-fno-tree-*vectorize"));
        if (!compiler_word_matches(flag, IRRELEVANT))
            strings_add_once(arena, is_undone_by_level && i < level ? &call->undone : &call->flags,
                             flag);
    }
}

static void add_call(Arena *arena, CompilerCalls *calls, const StartedProgram *program)
{
    const char *compiler = "", *source = NULL, *output = NULL;
    StringList words = compiler_call_arguments(arena, program, &compiler), flags = {0};
    size_t sources = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (compiler_option_takes_value(word) && i + 1 < words.count)
            word = join_value(arena, word, words.items[++i]);
        if (*word == '-')
            LIST_PUSH(arena, &flags, word);
        else if (compiler_word_matches(word, C_SOURCES) && sources++ == 0)
            source = word;
        output = compiler_word_matches(word, "-o?*") ? word + strlen("-o") : output;
    }
    const char *file = source ? source : output;
    file = file ? file_resolve(arena, command_line_path(arena, program->folder, file)) : NULL;
    if (!file || !file_is_regular(file) || compiler_word_matches(file, CONFIGURE_PROBES))
        return;
    size_t index = *map_slot(arena, &calls->by_file, file, strlen(file), calls->list.count);
    if (index == calls->list.count)
        LIST_PUSH(arena, &calls->list, (CompilerCall){file, program->folder});
    calls->has_several_sources |= sources > 1 || (sources > 0 && index > 0);
    add_flags(arena, &calls->list.items[index], &flags, strstr(file_name(compiler), "clang"));
}

bool compiler_call_has_source(const CompilerCall *call)
{
    return compiler_word_matches(call->file, C_SOURCES);
}

CompilerCalls compiler_calls_find(Arena *arena, const StartedPrograms *programs)
{
    CompilerCalls calls = {0};
    for (size_t i = 0; i < programs->count; i++)
        add_call(arena, &calls, &programs->items[i]);
    return calls;
}

/* Only code generation options can conflict with ours. */
StringList compiler_calls_flags(Arena *arena, const CompilerCalls *calls)
{
    StringList all = {0};
    for (size_t i = 0; i < calls->list.count; i++) {
        const StringList *flags = &calls->list.items[i].flags;
        for (size_t j = 0; j < flags->count; j++)
            if (!compiler_word_matches(flags->items[j], "-[DUILl]*"))
                strings_add_once(arena, &all, flags->items[j]);
    }
    return all;
}

static const CompilerCall *find_call(const CompilerCalls *calls, const char *file)
{
    size_t index;
    return map_find(&calls->by_file, file, strlen(file), &index) ? &calls->list.items[index] : NULL;
}

size_t compiler_calls_paired(const CompilerCalls *ours, const CompilerCalls *theirs)
{
    size_t count = 0;
    for (size_t i = 0; i < ours->list.count; i++)
        count += find_call(theirs, ours->list.items[i].file) != NULL;
    return count;
}

/* For example, a user's -std=c11 replaces a Makefile's -std=c99, and -UDEBUG its -DDEBUG. */
static bool is_replaced(Arena *arena, const char *flag, const StringList *ours,
                        const StringList *theirs)
{
    const char *conflict = flag_conflict(flag, ours);
    return (conflict && !strings_contain(theirs, conflict)) ||
           (compiler_word_matches(flag, "-D*") &&
            strings_contain(ours,
                            arena_format(arena, "-U%.*s", (int)strcspn(flag + 2, "="), flag + 2)));
}

MissingFlags compiler_calls_missing(Arena *arena, const CompilerCalls *ours,
                                    const CompilerCalls *theirs, const char *excused)
{
    MissingFlags missing = {0};
    for (size_t i = 0; i < ours->list.count; i++) {
        const CompilerCall *own = &ours->list.items[i], *other = find_call(theirs, own->file);
        StringList wanted = other ? other->flags : own->undone;
        for (size_t j = 0; j < wanted.count; j++) {
            const char *flag = wanted.items[j];
            if (strings_contain(&own->flags, flag) || flag_set_has(excused, flag) ||
                is_replaced(arena, flag, &own->flags, &wanted))
                continue;
            strings_add_once(arena, &missing.flags, flag);
            missing.file = missing.file ? missing.file : own->file;
        }
    }
    return missing;
}

/* Linker flags do not affect a compilation, and most other flags do not affect a link. */
bool compiler_calls_spread(const CompilerCalls *ours, const CompilerCalls *theirs,
                           const StringList *flags)
{
    for (size_t i = 0; i < ours->list.count; i++) {
        const CompilerCall *own = &ours->list.items[i], *other = find_call(theirs, own->file);
        for (size_t j = 0; other && compiler_call_has_source(own) && j < flags->count; j++)
            if (strings_contain(&own->flags, flags->items[j]) &&
                !strings_contain(&other->flags, flags->items[j]) &&
                !compiler_word_matches(flags->items[j], "-Wl,* -[Ll]* -pie -rdynamic"))
                return true;
    }
    return false;
}
