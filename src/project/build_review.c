#include "project/build_review.h"

#include "base/buffer.h"

#include <string.h>

enum { MOST_NAMED = 6, LONGEST_NAMED = 60 };

static void gather(Arena *arena, StringList *all, const StringList *more)
{
    for (size_t i = 0; i < more->count && all->count <= MOST_NAMED; i++)
        strings_add_once(arena, all, more->items[i]);
}

/* A compiler that the user named is their choice, whatever the build uses. */
static bool is_substitute(const Compiler *ours, const CommandCompiler *theirs)
{
    if (ours->is_named || theirs->family == FAMILY_UNKNOWN)
        return false;
    return theirs->family != (ours->is_clang ? FAMILY_CLANG : FAMILY_GCC) ||
           (theirs->major != 0 && theirs->major != ours->major);
}

void build_review(Arena *arena, BuildReview *review, const char *file, BuildCommand *command)
{
    CompileArguments *arguments = &command->arguments;
    ForeignTarget target = arguments_target(arguments);
    review->files++;
    if (target.cpu && review->foreign_files++ == 0) {
        review->foreign_file = file;
        review->foreign = target;
    }
    if (target.cpu || !review->compiler)
        return;
    flag_filter_apply(arena, review->compiler, &review->filter, arguments);
    gather(arena, &review->dropped, &arguments->dropped);
    gather(arena, &review->refused, &arguments->refused);
    if (arguments->triple && !target_is_elf(arguments->triple))
        review->other_system = arguments->triple;
    if (!review->replaced.name && is_substitute(review->compiler, &arguments->compiler))
        review->replaced = arguments->compiler;
}

static const char *name_some(Arena *arena, const StringList *options)
{
    Buffer text = {0};
    for (size_t i = 0; i < options->count && i < MOST_NAMED; i++)
        buffer_format(&text, "%s%.*s%s", i ? ", " : "", LONGEST_NAMED, options->items[i],
                      strlen(options->items[i]) > LONGEST_NAMED ? "..." : "");
    buffer_put(&text, options->count > MOST_NAMED ? " and more" : "");
    const char *names = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return names;
}

static void warn_of_cpu(Arena *arena, const BuildReview *review, Warnings *warnings)
{
    size_t count = review->foreign_files;
    const char *part =
        count == review->files ? ""
        : count == 1           ? arena_format(arena, " of %s", review->foreign_file)
                     : arena_format(arena, " of %s and %zu more", review->foreign_file, count - 1);
    warnings_add(
        arena, warnings, WARNING_OTHER_CPU,
        "The build%s is for another CPU: %s, as %s shows. perfcast models only x86-64, so "
        "it has no advice for that code. Any forecast of it is from source, and for x86-64.",
        part, review->foreign.cpu, review->foreign.sign);
}

static void warn_of_compiler(Arena *arena, const BuildReview *review, Warnings *warnings)
{
    const Compiler *ours = review->compiler;
    const char *why =
        ours->missing ? arena_format(arena, ", since the PATH has no %s that works", ours->missing)
                      : "";
    warnings_add(arena, warnings, WARNING_OTHER_COMPILER,
                 "The build uses %s, but %s stands in for it%s. To choose the compiler, use --cc.",
                 review->replaced.name, ours->name, why);
}

void build_review_warn(Arena *arena, const BuildReview *review, Warnings *warnings)
{
    if (review->foreign_files > 0)
        warn_of_cpu(arena, review, warnings);
    if (review->replaced.name)
        warn_of_compiler(arena, review, warnings);
    if (review->other_system)
        warnings_add(arena, warnings, WARNING_OTHER_COMPILER,
                     "The build is for %s, but its code is compiled here for Linux.",
                     review->other_system);
    if (review->dropped.count > 0)
        warnings_add(arena, warnings, WARNING_DROPPED_ARGUMENTS,
                     "The build's code may differ, since perfcast compiles without %s.",
                     name_some(arena, &review->dropped));
    if (review->refused.count > 0)
        warnings_add(arena, warnings, WARNING_DROPPED_ARGUMENTS,
                     "The build's code may differ, since %s does not accept %s.",
                     review->compiler->name, name_some(arena, &review->refused));
}
