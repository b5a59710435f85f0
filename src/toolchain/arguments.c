/* Each word is a macro, a folder, a header, the level, the target, or an option whose fate
 * option_rules.c tells. A flag of two words, as "-mllvm -disable-lsr" is, is kept as one. */
#include "toolchain/arguments.h"

#include "base/files/file.h"
#include "base/text.h"
#include "toolchain/command_line.h"
#include "toolchain/option_rules.h"

#include <string.h>

static const char LEVELS[] = "-O -O[0-9szg] -Ofast";

#define LLVM_PREFIX "-mllvm "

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
} ArgumentSorter;

static bool starts_with(const char *word, const char *start)
{
    return strncmp(word, start, strlen(start)) == 0;
}

static bool is_folder(ArgumentKind kind)
{
    return kind >= ARGUMENT_QUOTE_FOLDER && kind <= ARGUMENT_LATE_FOLDER;
}

/* The place in OPTIONS of the one that `word` starts with, or -1. */
static int find_option(const char *word)
{
    for (int i = 0; i < (int)COUNT_OF(OPTIONS); i++)
        if (starts_with(word, OPTIONS[i].name))
            return i;
    return -1;
}

/* Other spellings, each with the usual one. The = may also be a break between two words. */
static const char *const SPELLINGS[][2] = {
    {"--include=", "-include"}, {"--std=", "-std="},       {"--sysroot=", "--sysroot="},
    {"--target=", "--target="}, {"-target=", "--target="},
};

/* The option at `*index` in its usual spelling. Steps over its value if that is a word apart. */
static const char *usual_spelling(Arena *arena, const StringList *words, size_t *index)
{
    const char *word = words->items[*index];
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        const char *theirs = SPELLINGS[i][0], *ours = SPELLINGS[i][1];
        if (starts_with(word, theirs))
            return arena_format(arena, "%s%s", ours, word + strlen(theirs));
        if (strlen(word) + 1 == strlen(theirs) && starts_with(theirs, word) &&
            *index + 1 < words->count)
            return arena_format(arena, "%s%s", ours, words->items[++*index]);
    }
    if (strcmp(word, "-isysroot") == 0 && *index + 1 < words->count)
        return arena_format(arena, "%s%s", word, words->items[++*index]);
    return word;
}

static void pass(ArgumentSorter *sorter, const char *flag)
{
    LIST_PUSH(sorter->arena, &sorter->arguments->of[ARGUMENT_FLAG], flag);
}

static void leave_out(ArgumentSorter *sorter, const char *word)
{
    LIST_PUSH(sorter->arena, &sorter->arguments->left_out, word);
}

static void drop(ArgumentSorter *sorter, const char *option)
{
    LIST_PUSH(sorter->arena, &sorter->arguments->dropped, option);
}

/* After -fno-lto, say, an earlier -flto no longer matters. */
static void cancel_dropped(StringList *dropped, const char *word)
{
    if (!starts_with(word, "-fno-"))
        return;
    const char *name = word + strlen("-fno-");
    size_t kept = 0;
    for (size_t i = 0; i < dropped->count; i++) {
        const char *option = dropped->items[i];
        if (!starts_with(option, "-f") || !starts_with(option + 2, name) ||
            !strchr("=", option[2 + strlen(name)]))
            dropped->items[kept++] = option;
    }
    dropped->count = kept;
}

static void add_value(ArgumentSorter *sorter, int option, const char *value)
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
    else if (is_folder(kind) && *value != '=' && !starts_with(value, "$SYSROOT"))
        value = command_line_path(arena, sorter->folder, value);
    LIST_PUSH(arena, &sorter->arguments->of[kind], value);
}

/* Only compiles get it, never a link: Clang would look there for a linker. */
static void add_sysroot(ArgumentSorter *sorter, const char *word)
{
    const char *name = word[1] == '-' ? "--sysroot=" : "-isysroot", *root = word + strlen(name);
    if (*root)
        pass(sorter, arena_format(sorter->arena, "%s%s", name,
                                  command_line_path(sorter->arena, sorter->folder, root)));
}

static void set_target(ArgumentSorter *sorter, const char *word, const char *triple)
{
    sorter->arguments->triple = triple;
    if (text_matches(word, "--target=*") && text_matches(triple, "x86_64*") &&
        target_is_elf(triple))
        pass(sorter, word);
    else
        leave_out(sorter, word);
}

/* `value` is the next word if the option takes that, or else NULL. */
static void add_option(ArgumentSorter *sorter, const char *word, const char *value)
{
    Arena *arena = sorter->arena;
    OptionHandling handling = option_handling(arena, word, value);
    const char *whole = value ? arena_format(arena, "%s %s", word, value) : word;
    if (handling == OPTION_PASSED) {
        pass(sorter, !value || starts_with(whole, LLVM_PREFIX)
                         ? whole
                         : arena_format(arena, word[1] == 'X' ? "-Wa,%s" : "--param=%s", value));
        return;
    }
    leave_out(sorter, word);
    if (value)
        leave_out(sorter, value);
    if (handling == OPTION_DROPPED)
        drop(sorter, whole);
    cancel_dropped(&sorter->arguments->dropped, word);
}

static bool sort_words(ArgumentSorter *sorter, const StringList *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = usual_spelling(sorter->arena, words, &i);
        int option = find_option(word);
        if (strcmp(word, "-arch") == 0 && i + 1 < words->count) {
            i++;
            set_target(sorter, arena_format(sorter->arena, "-arch %s", words->items[i]),
                       arena_format(sorter->arena, "%s-apple", words->items[i]));
        } else if (option_takes_next(word)) {
            add_option(sorter, word, ++i < words->count ? words->items[i] : "");
        } else if (starts_with(word, "-mllvm=")) {
            add_option(sorter, "-mllvm", word + strlen("-mllvm="));
        } else if (starts_with(word, "--sysroot=") || starts_with(word, "-isysroot")) {
            add_sysroot(sorter, word);
        } else if (starts_with(word, "--target=")) {
            set_target(sorter, word, word + strlen("--target="));
        } else if (option >= 0) {
            const char *joined = word + strlen(OPTIONS[option].name);
            if (!*joined && ++i == words->count)
                return error_set(sorter->error, "the compiler argument %s needs a value", word);
            add_value(sorter, option, *joined ? joined : words->items[i]);
        } else if (text_matches(word, LEVELS)) {
            sorter->arguments->level = word + strlen("-O");
        } else {
            add_option(sorter, word, NULL);
        }
    }
    return true;
}

/* What -Wp, -Xpreprocessor and -Xclang carry reaches the preprocessor after the other words. */
static void unwrap(Arena *arena, const StringList *words, StringList *direct, StringList *carried)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (starts_with(word, "-Wp,")) {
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
static void locate_headers(const ArgumentSorter *sorter, StringList *headers)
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
    ArgumentSorter sorter = {arena, folder, arguments, error};
    StringList expanded = {0}, direct = {0}, carried = {0};
    if (!command_line_expand(arena, words, folder, &expanded, error))
        return false;
    arguments->compiler = command_compiler(arena, &expanded);
    arguments->triple = arguments->compiler.triple;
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
    strings_append(arena, &both, first);
    strings_append(arena, &both, second);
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
    strings_append(arena, &merged.dropped, &base->dropped);
    for (size_t i = 0; i < winner->left_out.count; i++)
        cancel_dropped(&merged.dropped, winner->left_out.items[i]);
    strings_append(arena, &merged.dropped, &winner->dropped);
    merged.refused = concatenate(arena, &base->refused, &winner->refused);
    merged.compiler = winner->compiler.name ? winner->compiler : base->compiler;
    merged.triple = winner->triple ? winner->triple : base->triple;
    return merged;
}

bool arguments_optimize(const CompileArguments *arguments)
{
    return arguments->level && strcmp(arguments->level, "0") != 0;
}

ForeignTarget arguments_target(const CompileArguments *arguments)
{
    ForeignTarget target = target_identify(arguments->triple, &arguments->of[ARGUMENT_FLAG]);
    if (target.cpu && target.sign == arguments->compiler.triple)
        target.sign = arguments->compiler.name;
    return target;
}

bool arguments_check_target(const CompileArguments *arguments, Error *error)
{
    ForeignTarget target = arguments_target(arguments);
    if (!target.cpu)
        return true;
    error_set(error, "the build is for another CPU: %s, as %s shows", target.cpu, target.sign);
    return error_hint(error, "perfcast models only x86-64, so use a build for that");
}

const char *arguments_sysroot(const CompileArguments *arguments)
{
    const StringList *flags = &arguments->of[ARGUMENT_FLAG];
    for (size_t i = flags->count; i-- > 0;)
        if (starts_with(flags->items[i], "--sysroot="))
            return flags->items[i] + strlen("--sysroot=");
    return NULL;
}

/* The first of `options` without which a file may fail to compile in that way, or NULL. */
static const char *find_suspect(const StringList *options, bool lacks_header)
{
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (lacks_header ? starts_with(option, "-i") || starts_with(option, "--include")
                         : !starts_with(option, "-flto") && !strstr(option, "profile") &&
                               !strstr(option, "coverage") && !starts_with(option, "-fsanitize"))
            return option;
    }
    return NULL;
}

bool arguments_hint(const CompileArguments *arguments, Error *error)
{
    bool lacks_header =
        strstr(error->message, "No such file") || strstr(error->message, "not found");
    const char *refused = find_suspect(&arguments->refused, lacks_header),
               *dropped = find_suspect(&arguments->dropped, lacks_header);
    if (*error->hint)
        return false;
    if (arguments->triple && !target_is_elf(arguments->triple))
        return error_hint(error, "it is for %s, and was compiled for Linux", arguments->triple);
    if (refused)
        return error_hint(error, "it may need %s, so name a compiler that takes that with --cc",
                          refused);
    if (dropped)
        return error_hint(error, "it may need %s, which is not passed on", dropped);
    return error_hint(error, "give the -I and -D that it needs after --, or use -p");
}

/* The level comes first, since to Clang a later one undoes -fno-vectorize. */
StringList arguments_list(Arena *arena, const CompileArguments *arguments)
{
    const StringList *of = arguments->of;
    StringList words = {0};
    if (arguments->level)
        LIST_PUSH(arena, &words, arena_format(arena, "-O%s", arguments->level));
    for (size_t i = 0; i < of[ARGUMENT_FLAG].count; i++) {
        const char *flag = of[ARGUMENT_FLAG].items[i];
        bool is_pair = starts_with(flag, LLVM_PREFIX);
        if (is_pair)
            LIST_PUSH(arena, &words, "-mllvm");
        LIST_PUSH(arena, &words, flag + (is_pair ? strlen(LLVM_PREFIX) : 0));
    }
    strings_append(arena, &words, &of[ARGUMENT_MACRO]);
    for (size_t option = 0; option < COUNT_OF(OPTIONS); option++) {
        ArgumentKind kind = OPTIONS[option].kind;
        for (size_t i = 0; kind != ARGUMENT_MACRO && i < of[kind].count; i++) {
            LIST_PUSH(arena, &words, OPTIONS[option].name);
            LIST_PUSH(arena, &words, of[kind].items[i]);
        }
    }
    return words;
}
