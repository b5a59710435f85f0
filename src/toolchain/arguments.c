/* Each word is an option with a value, the level, an allowed flag, or left out. The tables list
 * shell patterns with spaces between. */
#include "toolchain/arguments.h"

#include "base/file.h"
#include "base/text.h"
#include "toolchain/command_line.h"

#include <string.h>

static const char LEVELS[] = "-O -O[0-9szg] -Ofast";

/* These choose the dialect, the instruction set or an optimization. -fno-X and -mno-X go with -fX
 * and -mX. A pattern must match no option that takes a file or a separate value. */
static const char FLAGS[] =
    "-std=c[0-9]* -std=gnu[0-9]* -std=iso9899:* -ansi -pthread -nostdinc "
    "-fopenmp -fopenmp-simd -ffreestanding -fhosted -fbuiltin -fbuiltin-* -fcommon -fasm "
    "-fgnu89-inline -fms-extensions -fplan9-extensions -fsigned-char -funsigned-char "
    "-fshort-enums -fshort-wchar -fwrapv -ftrapv -fstrict-aliasing -fstrict-overflow "
    "-fdelete-null-pointer-checks -fexceptions "
    "-fpic -fPIC -fpie -fPIE -fplt -fvisibility=* -fsemantic-interposition -ftls-model=* "
    "-fomit-frame-pointer -fstack-protector* -fstack-clash-protection -fcf-protection* "
    "-ftrivial-auto-var-init=* "
    "-ffast-math -fmath-errno -ffinite-math-only -funsafe-math-optimizations -fassociative-math "
    "-freciprocal-math -fsigned-zeros -ftrapping-math -frounding-math -fsignaling-nans "
    "-ffp-contract=* -fexcess-precision=* -ffloat-store -fcx-limited-range "
    "-finline -finline-functions* -finline-small-functions -finline-limit=* -funroll-loops "
    "-funroll-all-loops -fpeel-loops -funswitch-loops -fsplit-loops -floop-* -ftree-* -fipa-* "
    "-fvectorize -fslp-vectorize -fvect-cost-model=* -falign-* -fgcse* -fivopts -fjump-tables "
    "-fif-conversion* -fguess-branch-probability -foptimize-sibling-calls -fschedule-insns* "
    "-fprefetch-loop-arrays -fpredictive-commoning "
    "-march=* -mtune=* -mcpu=* -m32 -m64 -mfpmath=* -mcmodel=* -mprefer-vector-width=* -mmmx "
    "-msse* -mssse3 -mavx* -mfma -mf16c -mbmi -mbmi2 -mpopcnt -mlzcnt -mmovbe -madx -mcx16 "
    "-mcrc32 -maes -mvaes -mpclmul -mvpclmulqdq -msha -mgfni -mrdrnd -mrdseed -mred-zone "
    "-momit-leaf-frame-pointer";

/* Their value is the next word, which could pass for an option of ours, as in -Xlinker -O1. */
static const char LEFT_OUT_WITH_VALUE[] =
    "-o -x -B -L -M[FJQT] -Xlinker -Xassembler -Xanalyzer -Xarch_* -mllvm -wrapper -specs --param "
    "-include-pch -isystem-after";

/* The value is joined to the name, or is the next word. */
static const struct {
    const char *name;
    ArgumentKind kind;
} OPTIONS[] = {
    {"-D", ARGUMENT_MACRO},
    {"-U", ARGUMENT_MACRO},
    {"-iquote", ARGUMENT_QUOTE_FOLDER},
    {"-I", ARGUMENT_FOLDER},
    {"-isystem", ARGUMENT_SYSTEM_FOLDER},
    {"-idirafter", ARGUMENT_LATE_FOLDER},
    {"-imacros", ARGUMENT_MACRO_HEADER},
    {"-include", ARGUMENT_HEADER},
};

typedef struct {
    Arena *arena;
    const char *folder;
    CompileArguments *arguments;
    Error *error;
} Sorter;

static bool is_allowed_flag(Arena *arena, const char *word)
{
    if (text_matches(word, "-[fm]no-*"))
        word = arena_format(arena, "%.2s%s", word, word + strlen("-fno-"));
    return word[0] == '-' && text_matches(word, FLAGS);
}

static bool is_folder(ArgumentKind kind)
{
    return kind >= ARGUMENT_QUOTE_FOLDER && kind <= ARGUMENT_LATE_FOLDER;
}

/* The place in OPTIONS of the one that `word` starts with, or -1. */
static int find_option(const char *word)
{
    for (int i = 0; i < (int)COUNT_OF(OPTIONS); i++)
        if (strncmp(word, OPTIONS[i].name, strlen(OPTIONS[i].name)) == 0)
            return i;
    return -1;
}

/* GCC and Clang also take --std=X, --include=X and --include X. */
static const char *usual_spelling(Arena *arena, const char *word)
{
    if (strncmp(word, "--include=", strlen("--include=")) == 0)
        return arena_format(arena, "-include%s", word + strlen("--include="));
    return text_matches(word, "--std=* --include") ? word + 1 : word;
}

static void leave_out(Sorter *sorter, const char *word)
{
    LIST_PUSH(sorter->arena, &sorter->arguments->left_out, word);
}

static void add_value(Sorter *sorter, int option, const char *value)
{
    Arena *arena = sorter->arena;
    const char *name = OPTIONS[option].name;
    ArgumentKind kind = OPTIONS[option].kind;
    /* GCC's driver passes the value on as a word of its own, where @ would name a response file.
     * A wrapper such as ccache might take a dash for an option. */
    if (!*value || strcmp(value, "-") == 0 || (strchr("@-", *value) && !is_folder(kind))) {
        leave_out(sorter, arena_format(arena, "%s%s", name, value));
        return;
    }
    if (kind == ARGUMENT_MACRO)
        value = arena_format(arena, "%s%s", name, value);
    else if (is_folder(kind))
        value = command_line_path(arena, sorter->folder, value);
    LIST_PUSH(arena, &sorter->arguments->of[kind], value);
}

static bool sort_words(Sorter *sorter, const StringList *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = usual_spelling(sorter->arena, words->items[i]);
        int option = find_option(word);
        if (text_matches(word, LEFT_OUT_WITH_VALUE)) {
            leave_out(sorter, word);
            if (++i < words->count)
                leave_out(sorter, words->items[i]);
        } else if (option >= 0) {
            const char *joined = word + strlen(OPTIONS[option].name);
            if (!*joined && ++i == words->count)
                return error_set(sorter->error, "the compiler argument %s needs a value", word);
            add_value(sorter, option, *joined ? joined : words->items[i]);
        } else if (text_matches(word, LEVELS)) {
            sorter->arguments->level = word + strlen("-O");
        } else if (is_allowed_flag(sorter->arena, word)) {
            LIST_PUSH(sorter->arena, &sorter->arguments->of[ARGUMENT_FLAG], word);
        } else {
            leave_out(sorter, words->items[i]);
        }
    }
    return true;
}

/* What -Wp, -Xpreprocessor and -Xclang carry reaches the preprocessor after the other words. */
static void unwrap(Arena *arena, const StringList *words, StringList *direct, StringList *carried)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (strncmp(word, "-Wp,", strlen("-Wp,")) == 0) {
            char *rest = arena_string(arena, word + strlen("-Wp,"));
            while (rest)
                LIST_PUSH(arena, carried, strsep(&rest, ","));
        } else if (text_matches(word, "-Xpreprocessor -Xclang") && i + 1 < words->count) {
            LIST_PUSH(arena, carried, words->items[++i]);
        } else {
            LIST_PUSH(arena, direct, word);
        }
    }
}

static const char *header_in(Arena *arena, const char *folder, const char *name)
{
    const char *path = command_line_path(arena, folder, name);
    return file_exists(path) ? path : NULL;
}

/* A forced header is looked for where the command runs, then in its folders. One that is in none
 * of them keeps its bare name: it may be the system's. */
static void locate_headers(const Sorter *sorter, StringList *headers)
{
    const StringList *of = sorter->arguments->of;
    for (size_t i = 0; i < headers->count; i++) {
        const char *path = header_in(sorter->arena, sorter->folder, headers->items[i]);
        for (ArgumentKind kind = ARGUMENT_QUOTE_FOLDER; is_folder(kind); kind++)
            for (size_t k = 0; !path && k < of[kind].count; k++)
                path = header_in(sorter->arena, of[kind].items[k], headers->items[i]);
        if (path)
            headers->items[i] = path;
    }
}

bool arguments_read(Arena *arena, const StringList *words, const char *folder,
                    CompileArguments *arguments, Error *error)
{
    *arguments = (CompileArguments){0};
    Sorter sorter = {arena, folder, arguments, error};
    StringList expanded = {0}, direct = {0}, carried = {0};
    if (!command_line_expand(arena, words, folder, &expanded, error))
        return false;
    unwrap(arena, &expanded, &direct, &carried);
    if (!sort_words(&sorter, &direct) || !sort_words(&sorter, &carried))
        return false;
    locate_headers(&sorter, &arguments->of[ARGUMENT_MACRO_HEADER]);
    locate_headers(&sorter, &arguments->of[ARGUMENT_HEADER]);
    return true;
}

static StringList concatenate(Arena *arena, const StringList *first, const StringList *second)
{
    StringList both = {0};
    for (size_t i = 0; i < first->count; i++)
        LIST_PUSH(arena, &both, first->items[i]);
    for (size_t i = 0; i < second->count; i++)
        LIST_PUSH(arena, &both, second->items[i]);
    return both;
}

CompileArguments arguments_merge(Arena *arena, const CompileArguments *base,
                                 const CompileArguments *winner)
{
    CompileArguments merged = {winner->level ? winner->level : base->level};
    for (ArgumentKind kind = 0; kind < ARGUMENT_KIND_COUNT; kind++)
        merged.of[kind] = is_folder(kind) ? concatenate(arena, &winner->of[kind], &base->of[kind])
                                          : concatenate(arena, &base->of[kind], &winner->of[kind]);
    merged.left_out = concatenate(arena, &base->left_out, &winner->left_out);
    return merged;
}

bool arguments_optimize(const CompileArguments *arguments)
{
    return arguments->level && strcmp(arguments->level, "0") != 0;
}

StringList arguments_list(Arena *arena, const CompileArguments *arguments)
{
    const StringList *of = arguments->of;
    StringList words = concatenate(arena, &of[ARGUMENT_FLAG], &of[ARGUMENT_MACRO]);
    for (size_t option = 0; option < COUNT_OF(OPTIONS); option++) {
        ArgumentKind kind = OPTIONS[option].kind;
        for (size_t i = 0; kind != ARGUMENT_MACRO && i < of[kind].count; i++) {
            LIST_PUSH(arena, &words, OPTIONS[option].name);
            LIST_PUSH(arena, &words, of[kind].items[i]);
        }
    }
    if (arguments->level)
        LIST_PUSH(arena, &words, arena_format(arena, "-O%s", arguments->level));
    return words;
}
